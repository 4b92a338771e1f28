"""Judging data by a schema. One with patterns gets a process that can be killed: no thread can interrupt `re`."""

import faulthandler
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from layout.extraction.schema import has_patterns
from layout.extraction.validation import violations
from layout.result import Flag

SECONDS = 30
_PACKAGES = Path(__file__).parents[2]  # so the child imports this code, and nothing from the user's folder


def judged(schema: dict[str, Any], data: Any) -> list[Flag]:
    if not has_patterns(schema):
        return violations(schema, data)
    command, given = [sys.executable, "-m", __name__], json.dumps([schema, data]).encode()
    try:
        child = subprocess.run(command, input=given, capture_output=True, cwd=_PACKAGES, timeout=SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return [_unchecked(f"it took over {SECONDS:g} s. Simplify its patterns")]
    except (subprocess.CalledProcessError, OSError):
        return [_unchecked("the process that checks it failed")]
    return [Flag(**flag) for flag in json.loads(child.stdout)]


def _unchecked(why: str) -> Flag:
    return Flag(pointer="", code="unchecked", detail=f"The data was not checked against the schema: {why}.")


if __name__ == "__main__":
    faulthandler.dump_traceback_later(2 * SECONDS, exit=True)  # in case the parent has been killed
    json.dump([flag.model_dump() for flag in violations(*json.load(sys.stdin))], sys.stdout)
