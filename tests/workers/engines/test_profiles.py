import pytest
from PIL import Image

from workers.engines.profiles import is_vision_model, profile_for

IMAGE_TOKENS = "<|img|><|imgpad|><|endofimg|>"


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
    assert profile_for("", "chandra", "Read.").table_prompt == "Read."
    granite = profile_for("", "doctags", "Read.")
    assert (granite.page_prompt, granite.table_prompt) == ("Read.", "Convert table to OTSL.")


@pytest.mark.parametrize("prompt", [None, "Read.", f"{IMAGE_TOKENS}Read."])
def test_every_prompt_for_dots_starts_with_its_image_tokens_once(prompt):
    profile = profile_for("rednote-hilab/dots.ocr", prompt=prompt)
    for sent in (profile.page_prompt, profile.table_prompt):
        assert sent.removeprefix(IMAGE_TOKENS).startswith("Read." if prompt else "Please output")
        assert sent.startswith(IMAGE_TOKENS)


@pytest.mark.parametrize(
    ("name", "page_tokens", "cap"), [("chandra", 16_000, 12_384), ("chandra", 9000, 9000), ("qwen3.5", 16_000, 6144)]
)
def test_a_request_is_capped_by_its_profile_and_the_pages_budget(read, five_table_page, name, page_tokens, cap):
    _, calls = read(five_table_page, lambda call: "", name, max_retries=0, page_tokens=page_tokens)
    assert calls[0].body["max_tokens"] == cap
