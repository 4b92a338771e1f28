"""What serve, worker, doctor and vllm say before any job is involved."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from layout.errors import BadOption
from service.cli import flags
from service.cli.settings import check_names
from service.cli.vllm import MODEL, SEQUENCES, arguments
from tests.support.model_server import Refuse
from tests.support.programs import free_port
from tests.support.running import WHITEOUT, at_scale, environment
from workers.config.service_settings import ServiceSettings
from workers.config.settings import Settings, load

ROOT = Path(__file__).parents[3]


def whiteout(*given, **settings):
    env = environment(**{"data_dir": "data", **settings})
    done = subprocess.run([WHITEOUT, *given], env=env, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done


def test_every_setting_has_a_flag_and_a_line_in_the_manual():
    assert (set(flags.READING), {*flags.READING, *flags.SERVICE}) == (
        set(Settings.model_fields),
        set(ServiceSettings.model_fields),
    )
    manual = (ROOT / "docs/settings.md").read_text()
    assert [name for name in ServiceSettings.model_fields if f"`WHITEOUT_{name.upper()}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("api_keys", "hunter2"), ("api_keys", "a:hunter2,b:hunter2"), ("api_keys", ","),
        ("webhook_secret", "whsec_hunter2!"), ("database_url", "mysql://me:hunter2@db"),
        ("broker_url", "amqp://me:hunter2@mq"), ("storage_url", "ftp://files"),
        ("webhook_allow", "10.0.0.0/99"), ("webhook_waits", "1,soon"), ("public_url", "example.com"), ("mode", "fast"),
    ],
)  # fmt: skip
def test_a_bad_setting_is_named_and_not_echoed(name, value, monkeypatch):
    monkeypatch.setenv(f"WHITEOUT_{name.upper()}", value)
    with pytest.raises(BadOption, match=f"WHITEOUT_{name.upper()} is not valid") as refusal:
        load(ServiceSettings, {})
    assert "hunter2" not in str(refusal.value)


def test_a_misspelt_setting_is_refused_and_a_strangers_is_not(monkeypatch, capsys):
    for name in ("HOME", "API_SERVICE_HOST", "PORT_8000_TCP_PORT", "URL", "LOG_LEVEL"):
        monkeypatch.setenv(f"WHITEOUT_{name}", "1")
    check_names()
    assert capsys.readouterr().err == "whiteout: There is no setting WHITEOUT_HOME, so it has no effect.\n"
    Path(".env").write_text("WHITEOUT_VLLM_URL=http://gpu:8001")
    done = whiteout("parse", "a.pdf")
    assert (done.returncode, "Did you mean WHITEOUT_VLM_URL?" in done.stderr) == (2, True)


def test_a_commands_own_settings_can_be_in_the_env_file():
    Path(".env").write_text("WHITEOUT_HOST=0.0.0.0\nWHITEOUT_URL=ftp://127.0.0.1")
    assert "--host is 0.0.0.0" in whiteout("serve").stderr
    assert "must be the service's address" in whiteout("submit", "a.pdf").stderr


@pytest.mark.parametrize("command", ["", "parse", "serve", "worker", "submit", "vllm", "doctor"])
def test_help_has_an_example_and_loads_none_of_the_pipeline(command):
    given = [sys.executable, "-X", "importtime", WHITEOUT, *command.split(), "--help"]
    done = subprocess.run(given, capture_output=True, text=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert f"\n  whiteout {command}" in done.stdout
    assert loaded & {"typer", "workers", "layout", "numpy", "fastapi"} == {"typer"}


@pytest.mark.parametrize(
    ("given", "says"),
    [
        (["serve", "--host", "0.0.0.0"], "WHITEOUT_API_KEYS"),
        (["worker", "--broker-url", "redis://127.0.0.1:1"], "WHITEOUT_VLM_URL"),
        (["worker", "--vlm-url", "embedded"], "WHITEOUT_BROKER_URL"),
    ],
)
def test_an_unsafe_or_useless_start_is_refused(given, says):
    done = whiteout(*given)
    assert (done.returncode, says in done.stderr, Path("data").exists()) == (2, True, False)


def test_the_doctor_passes_sound_parts(serve, redis, postgres, seaweed):
    done = whiteout("doctor", vlm_url=serve(lambda call: "a").url, **at_scale(redis, postgres, seaweed))
    assert (done.returncode, [line.split()[0] for line in done.stdout.splitlines()]) == (0, ["ok"] * 6)


def test_the_doctor_says_how_to_mend_each_part(serve, seaweed):
    def dead(call):
        raise Refuse(500, "the engine is dead")

    nowhere = f"me:hunter2@127.0.0.1:{free_port()}"
    done = whiteout(
        "doctor", vlm_url=f"{serve(lambda call: 'a').url},{serve(dead).url}", broker_url=f"redis://{nowhere}",
        database_url=f"postgresql://{nowhere}/db", storage_url="s3://documents",
        **seaweed.environment | {"AWS_SECRET_ACCESS_KEY": "hunter2"},
    )  # fmt: skip
    advice = ["restart it", "WHITEOUT_BROKER_URL", "WHITEOUT_DATABASE_URL", "WHITEOUT_STORAGE_URL"]
    for line, words in zip(done.stdout.splitlines()[:4], advice, strict=True):
        assert (line.split()[0], words in line, "hunter2" in line) == ("FAILED", True, False)
    assert done.returncode == 1


def test_vllm_gets_our_flags_then_the_users_and_its_key_in_private():
    dry = whiteout("vllm", "--dry-run", "--port", "9", "--gpu-memory-utilization", "0.8", vlm_api_key="hunter2")
    setting, command = dry.stdout.splitlines()
    expected = ["vllm", "serve", *arguments(MODEL, "127.0.0.1", 9, SEQUENCES), "--gpu-memory-utilization", "0.8"]
    assert (setting, shlex.split(command)) == ("WHITEOUT_VLM_URL=http://127.0.0.1:9/v1", expected)


def test_vllm_gets_qwens_image_size_and_context_only_for_qwen():
    qwen, other = (set(arguments(model, "localhost", 9, 1)[1:]) for model in (MODEL, "ibm-granite/granite-docling"))
    assert qwen - other == {"--max-model-len=12288", '--mm-processor-kwargs={"max_pixels":2097152}'}
    assert "--mm-processor-cache-gb=0" in other


@pytest.mark.parametrize(("model", "dialect"), [("datalab-to/chandra-ocr-2", None), ("/models/qwen-tuned", "chandra")])
def test_vllm_gets_room_for_chandras_image_and_answer(model, dialect):
    given = arguments(model, "localhost", 9, 1, dialect)
    assert {"--max-model-len=20480", '--mm-processor-kwargs={"max_pixels":6291456}'} < set(given)


def test_vllm_runs_the_code_of_dots_only_at_the_users_word():
    command = ["vllm", "--dry-run", "--model", "rednote-hilab/dots.ocr"]
    refused = whiteout(*command)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "run Python code from the model's repository" in refused.stderr
    assert "add --trust-remote-code" in refused.stderr
    given = whiteout(*command, "--trust-remote-code").stdout.split()
    assert (given.count("--trust-remote-code"), given.count("--chat-template-content-format=string")) == (1, 1)


def test_compose_starts_vllm_as_the_command_does_and_its_settings_are_real():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    assert services["vllm"]["command"] == arguments(f"${{WHITEOUT_MODEL:-{MODEL}}}", "0.0.0.0", 8001, SEQUENCES)
    used = {name for one in services.values() for name in one.get("environment", {}) if name.startswith("WHITEOUT_")}
    assert used <= {f"WHITEOUT_{name.upper()}" for name in ServiceSettings.model_fields}
    assert "HF_TOKEN" in services["vllm"]["environment"]
    assert all("healthcheck" in one for one in services.values())
