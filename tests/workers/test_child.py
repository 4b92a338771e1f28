"""Calls in a child process that can be killed."""

import json
import os
import subprocess
import sys
import threading
import traceback
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from layout.errors import RenderFailed
from tests.support.faults import after_marking, after_restart, quote, survive_a_grandchild
from tests.support.programs import until
from workers.child import Child, ChildCrashed, ChildRaised, run_in_child
from workers.extraction.validate import validate_data
from workers.monitoring.logs import JsonLines
from workers.render.processes import Renderers

ROOT = Path(__file__).parents[2]
SECRET = "Account 48207315"


def service_log(caplog):
    return [json.loads(JsonLines().format(record)) for record in caplog.records]


def test_the_caller_gets_the_traceback_and_the_log_gets_the_stack_without_the_message(caplog):
    with pytest.raises(ChildRaised) as failure:
        run_in_child(quote, SECRET, seconds=60)
    assert str(failure.value) == "its process raised KeyError"
    assert f"raise KeyError(text)\nKeyError: '{SECRET}'" in str(failure.value.__cause__)
    (line,) = service_log(caplog)
    assert (line["exception"], line["stack"][-1].split(":")[0]) == ("KeyError", "support/faults.py")
    assert SECRET not in json.dumps(line)


def test_a_renderers_error_has_the_childs_traceback_among_its_causes():
    with closing(Renderers(1, 60)) as renderers, pytest.raises(RenderFailed) as failure:
        renderers.run(quote, SECRET)
    assert "in quote" in "".join(traceback.format_exception(failure.value))


def test_a_child_may_have_children_whose_failures_are_logged_too(caplog):
    assert run_in_child(survive_a_grandchild, SECRET, seconds=60) == len(SECRET)
    assert [line["exception"] for line in service_log(caplog)] == ["KeyError"]


def test_patterns_are_checked_from_within_a_child():
    assert [flag.code for flag in run_in_child(validate_data, {"pattern": "^[0-9]+$"}, "a", seconds=60)] == ["invalid"]


def test_a_module_that_cannot_be_preloaded_and_a_result_that_cannot_be_pickled_print_nothing(capfd):
    with closing(Child()) as child:
        child.start(["no_such_module"])
        with pytest.raises(ChildRaised, match="TypeError"):
            child.run(threading.RLock, seconds=60)
        assert child.run(abs, -2, seconds=60) == 2
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("fault", "tries"), [(partial(os._exit, 9), 2), (partial(after_restart, partial(os._exit, 9)), 1)]
)
def test_a_crash_gets_a_second_try_unless_the_timeout_was_restarted(fault, tries):
    with pytest.raises(ChildCrashed):
        run_in_child(after_marking, Path("tries").absolute(), fault, seconds=60)
    assert len(Path("tries").read_text()) == tries


def test_a_hung_child_ends_itself_once_its_parent_is_killed():
    code = f"""
import functools, os, time
from tests.support.faults import after_marking
from workers.child import Child
child = Child()
child.run(exec, "import tests.support.faults, workers.child; workers.child.ORPHAN_SECONDS = 0", seconds=60)
print(child.run(os.getpid, seconds=60), flush=True)
child.run(after_marking, {str(Path("began").absolute())!r}, functools.partial(time.sleep, 120), seconds=3)
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        until(Path("began").exists)
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        until(lambda: orphan.status() == "zombie")
