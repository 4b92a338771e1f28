"""Whiteout reads PDFs and images. A page is complete, or the result says which part is not.

result = whiteout.parse("statement.pdf", mode="native")
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from layout.errors import WhiteoutError
    from layout.version import __version__ as __version__
    from whiteout.client import Client, verify_webhook
    from whiteout.local import parse
    from whiteout.options import Progress
    from whiteout.results import Result, Table, mark_duplicates

__all__ = ["Client", "Progress", "Result", "Table", "WhiteoutError", "mark_duplicates", "parse", "verify_webhook"]

# Each is imported when it is first used, so that importing the package costs next to nothing.
_MODULES = {
    "Client": "whiteout.client",
    "Progress": "whiteout.options",
    "Result": "whiteout.results",
    "Table": "whiteout.results",
    "WhiteoutError": "layout.errors",
    "mark_duplicates": "whiteout.results",
    "parse": "whiteout.local",
    "verify_webhook": "whiteout.client",
    "__version__": "layout.version",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'whiteout' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
