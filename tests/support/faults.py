"""Calls that break in a child process. They are here so that the child can import them."""

from contextlib import suppress
from pathlib import Path

from workers.child import ChildError, restart_timeout, run_in_child


def after_restart(fault, *_):
    restart_timeout()
    fault()


def after_marking(path, fault):
    """Adds a mark to a file, which so counts the tries."""
    with Path(path).open("a") as file:
        file.write("x")
    fault()


def quote(text):
    raise KeyError(text)


def survive_a_grandchild(text):
    with suppress(ChildError):
        run_in_child(quote, text, seconds=60)
    return run_in_child(len, text, seconds=60)
