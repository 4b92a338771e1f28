import pytest
from PIL import Image

from workers.engines.profiles import is_vision_model, profile_for


@pytest.mark.parametrize(
    ("name", "dialect"),
    [
        ("datalab-to/chandra-ocr-2", "chandra"), ("rednote-hilab/dots.ocr", "dots"), ("deepseek-ocr:3b", "deepseek"),
        ("allenai/olmOCR-2-7B-1025", "markdown"), ("PaddleOCR-VL", "markdown"), ("openai/gpt-4o", "markdown"),
        ("gemini-2.5-pro", "markdown"), ("qwen2.5vl:7b", "qwen"), ("qwen3-vl:8b", "qwen"), ("gemma3:12b", "qwen"),
    ],
)  # fmt: skip
def test_a_vision_model_is_known_by_its_name(name, dialect):
    assert is_vision_model(name)
    assert profile_for(name).dialect == dialect


@pytest.mark.parametrize(
    "name", ["qwen3:8b", "qwen3:4b", "gpt-oss:20b", "gemini-embedding-001", "gemma3:1b", "o3-mini"]
)
def test_other_models_are_not(name):
    assert not is_vision_model(name)


def test_earlier_qwens_have_smaller_blocks_and_boxes_in_pixels():
    profile = profile_for("Qwen/Qwen2.5-VL-7B-Instruct", "qwen")
    assert profile.fit(Image.new("RGB", (290, 570))).size == (280, 560)
    assert profile.parser((280, 560)).push('<p data-bbox="0 0 140 560">a')[0].box == (0, 0, 0.5, 1)


def test_a_prompt_replaces_the_strips_only_where_they_share_the_pages():
    assert profile_for("", "dots", "Read.").table_prompt == "Read."
    granite = profile_for("", "doctags", "Read.")
    assert (granite.page_prompt, granite.table_prompt) == ("Read.", "Convert table to OTSL.")
