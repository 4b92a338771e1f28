"""What people type: page ranges, options and settings."""

from pathlib import Path

import pytest

from layout.errors import BadOption, RefusedFile
from workers.config.options import Options
from workers.config.settings import load_settings

ENV = "# Zoë's server\nOTHER=1\nwhiteout_vlm_url = http://gpu:8001 \nexport WHITEOUT_MODE='Auto'\nWHITEOUT_MODEL=\n"


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("1-3,7", [1, 2, 3, 7]), (" 7 , 1 – 3, ", [1, 2, 3, 7]), ("1\u20142;4", [1, 2, 4]), ("1 4 9", [1, 4, 9]),
        ("8-", [8, 9]), ("8 to END", [8, 9]), ("8-99", [8, 9]), ("2..3", [2, 3]), ("\uff12\uff0c03", [2, 3]),
        ("1-5,2-3,5,1", [1, 2, 3, 4, 5]), ("All", list(range(1, 10))),
    ],
)  # fmt: skip
def test_pages_are_read_as_people_write_them(typed, numbers):
    assert Options(pages=typed).page_numbers(9) == numbers


@pytest.mark.parametrize("typed", ["", ",", "0", "3-1", "-3", "1-0", "1-2-3", "1.5", "x", "1--2", "9" * 5000, "1²"])
def test_pages_that_could_mean_something_else_are_refused(typed):
    with pytest.raises(BadOption, match="--pages cannot read") as refusal:
        Options(pages=typed)
    assert len(refusal.value.detail) < 200


def test_a_range_may_not_start_past_the_end():
    with pytest.raises(RefusedFile, match="page 10, and the file has 9"):
        Options(pages="1,10-").page_numbers(9)


def test_a_value_is_taken_in_any_case_and_a_misspelt_one_is_refused_with_the_right_one():
    assert (Options(" Native ").mode, load_settings(dialect="DocTags ").dialect) == ("native", "doctags")
    with pytest.raises(BadOption, match=r"Did you mean native\?"):
        Options("nativ")
    with pytest.raises(BadOption, match=r"--dialect .* Did you mean qwen\?"):
        load_settings(dialect="quen")


@pytest.mark.parametrize(
    "content",
    [ENV.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8", "utf-8-sig")]
    + [ENV.replace("\n", "\r").encode()],
    ids=["crlf", "bom", "cr"],
)
def test_an_env_file_in_utf8_is_read_with_any_line_ends(content, monkeypatch):
    Path(".env").write_bytes(content)
    settings = load_settings()
    assert (settings.vlm_url, settings.mode, settings.model) == ("http://gpu:8001/v1", "auto", None)
    monkeypatch.setenv("WHITEOUT_MODE", "native\r")
    assert (load_settings().mode, load_settings(mode="model").mode) == ("native", "model")


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"A=1\n\nset WHITEOUT_MODE=auto\n", "Line 3"), (b"WHITEOUT_MODE: auto", "WHITEOUT_NAME=value"),
     (b"A=1\n" + ENV.encode("utf-16"), "not UTF-8"), (ENV.encode("cp1252"), "not UTF-8"),
     (ENV.encode("utf-16"), "not UTF-8"), ("WHITEOUT_MODE=auto".encode("utf-16-le"), "not UTF-8")],
)  # fmt: skip
def test_a_setting_in_an_env_file_is_never_passed_over(content, says):
    Path(".env").write_bytes(content)
    with pytest.raises(BadOption, match=says):
        load_settings()


@pytest.mark.parametrize("end", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1/models", "/v1, "])
@pytest.mark.parametrize("start", ["http://", ""])
def test_a_model_url_is_taken_with_or_without_its_ends(start, end):
    assert load_settings(vlm_url=f"{start}gpu:8001{end}").vlm_url == "http://gpu:8001/v1"
