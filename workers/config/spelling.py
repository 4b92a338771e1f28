"""What someone typed, against what they could have meant."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from layout.errors import BadOption

SHOWN = 100  # characters of a wrong word
FORMAT_NAMES = {"markdown": "md", "excel": "xlsx", "ndjson": "jsonl"}


def nearest(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_key = {_key(name): name for name in known}
    return next((by_key[key] for key in get_close_matches(_key(typed[:SHOWN]), by_key, 1, cutoff)), None)


def no_such(typed: str, known: Collection[str]) -> str:
    """The rest of a sentence such as "--mode has", less its full stop."""
    near = nearest(typed, known)
    return f"no {typed[:SHOWN]!r}.{f' Did you mean {near}?' if near else ''} Choose from {', '.join(known)}"


def setting_choice(typed: object, known: Collection[str]) -> object:
    """As `choice`, for a Pydantic validator."""
    if isinstance(typed, str) and typed.strip().lower() not in known:
        raise ValueError(f"there is {no_such(typed, known)}")
    return typed.strip().lower() if isinstance(typed, str) else typed


def choice(typed: str, known: Collection[str], option: str) -> str:
    """One of `known`, in whatever case it was typed."""
    if (word := typed.strip().lower()) not in known:
        raise BadOption("bad_option", f"{option} has {no_such(typed, known)}.")
    return word


def format_names(typed: str, known: Collection[str], option: str) -> list[str]:
    """From a list with commas, each once."""
    words = [word.lstrip(".") for word in typed.replace(",", " ").lower().split()] or [""]
    return list(dict.fromkeys(choice(FORMAT_NAMES.get(word, word), known, option) for word in words))


def _key(name: str) -> str:
    return name.strip().lower().replace("-", "_")
