"""What is worked out once: a property, or a function of a page's words."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, ParamSpec, TypeVar, cast

Args = ParamSpec("Args")
T = TypeVar("T")

_clearings: list[Callable[[], None]] = []


class cached(Generic[T]):
    """As `functools.cached_property`, without the lock that it has in Python 3.11, which is slow to take."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = self._compute(instance)
        setattr(instance, self._name, value)
        return value


def page_cache(size: int) -> Callable[[Callable[Args, T]], Callable[Args, T]]:
    """As `lru_cache`, for a function whose arguments hold words. Once their page is read, its entries are of no use."""

    def decorate(function: Callable[Args, T]) -> Callable[Args, T]:
        remembering = lru_cache(size)(function)
        _clearings.append(remembering.cache_clear)
        return cast(Callable[Args, T], remembering)

    return decorate


def forget_pages() -> None:
    """For a process that reads one page at a time to call after each. Full, the caches hold tens of megabytes."""
    for clear in _clearings:
        clear()
