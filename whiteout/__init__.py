"""Whiteout reads PDFs and images. A page is whole, or the result says which part is not.

result = whiteout.parse("statement.pdf", mode="native")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from layout.errors import WhiteoutError
from layout.version import __version__ as __version__

if TYPE_CHECKING:
    from whiteout.client import Client, verify_webhook
    from whiteout.local import parse
    from whiteout.options import Progress
    from whiteout.results import Result, Table

__all__ = ["Client", "Progress", "Result", "Table", "WhiteoutError", "parse", "verify_webhook"]

# Each is imported when it is first used, so that importing the package costs next to nothing.
_HOMES = {
    "Client": "client", "verify_webhook": "client", "parse": "local", "Progress": "options", "Result": "results",
    "Table": "results",
}  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'whiteout' has no attribute {name!r}")
        return getattr(import_module(f"whiteout.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
