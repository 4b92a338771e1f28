"""Exit statuses, and the one line that a command says when it fails."""

import os
import sys
from collections.abc import Callable

from layout.errors import BadOption, WhiteoutError
from service.cli.settings import check_names
from service.cli.terminal import plain

FAILURE, BAD_CALL, NOT_WHOLE, INTERRUPTED = 1, 2, 3, 130


def guarded(command: Callable[[], int], on_interrupt: str = "") -> int:
    try:
        check_names()
        return command()
    except KeyboardInterrupt:
        print(f"whiteout: stopped. {on_interrupt}".strip(), file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # a normal exit would wait for the requests in flight
    except (WhiteoutError, OSError) as error:
        print(f"whiteout: {plain(str(error))}", file=sys.stderr)
        return BAD_CALL if isinstance(error, BadOption) else FAILURE
