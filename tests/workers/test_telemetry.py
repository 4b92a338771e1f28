"""What `whiteout` sends and leaves behind when its caller has turned nothing off."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.documents import Layout, Table, draw, save, scan
from tests.support.programs import free_port, program
from tests.support.running import WHITEOUT, environment
from workers.telemetry import OPT_OUTS

DEPLOY = Path(__file__).parents[2] / "deploy"


def traced(home, *command):
    """Runs a command with a new home folder, and returns the Internet addresses that any of its processes sent to."""
    env = {name: value for name, value in environment().items() if name not in OPT_OUTS and "XDG_" not in name}
    trace = [program("strace"), "-f", "--seccomp-bpf", "-o", "trace", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    done = subprocess.run([*trace, *command], env=env | {"HOME": str(home)}, capture_output=True, text=True)
    return done, re.findall(r"AF_INET6?, ([^}]*)", Path("trace").read_text())


@pytest.mark.slow
def test_native_mode_opens_no_connection_and_leaves_only_its_own_networks(tmp_path):
    page = scan(draw(Layout([Table("Fares", [["Item", "Price"], ["Night train", "184.20"]])])))
    done, addresses = traced(tmp_path / "home", WHITEOUT, "parse", save(page, tmp_path / "scan.pdf"))
    assert ("184.20" in done.stdout, addresses) == (True, []), done.stderr
    left = {(path.parent.name, path.suffix) for path in (tmp_path / "home").rglob("*") if path.is_file()}
    assert left == {("whiteout", ".onnx")}


def test_the_trace_shows_a_connection_that_is_asked_for(tmp_path):
    port = free_port()
    _, addresses = traced(tmp_path, WHITEOUT, "submit", __file__, "--url", f"http://127.0.0.1:{port}")
    assert [address for address in addresses if f"htons({port})" in address]


def test_the_hub_client_and_vllm_are_told_too_even_if_the_caller_says_otherwise():
    check = (
        "import os, workers.engines.embedded.checkpoint, huggingface_hub.constants as hub;"
        "print(hub.HF_HUB_DISABLE_TELEMETRY, os.environ['VLLM_NO_USAGE_STATS'])"
    )
    done = subprocess.run([sys.executable, "-c", check], env=os.environ | dict.fromkeys(OPT_OUTS, "0"), stdout=-1)
    assert done.stdout.split() == [b"True", b"1"]


def test_the_image_and_the_vllm_container_have_every_opt_out():
    vllm = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["vllm"]
    assert OPT_OUTS.items() <= vllm["environment"].items()
    assert OPT_OUTS.items() <= set(re.findall(r"(\w+)=(\S+)", (DEPLOY / "Dockerfile").read_text()))
