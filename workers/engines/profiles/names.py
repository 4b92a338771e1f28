"""What a model's name says of it, as Hugging Face, Ollama and gateways spell it."""

import re

from workers.config.settings import DialectName
from workers.engines.profiles.base import Profile
from workers.engines.profiles.chandra import CHANDRA
from workers.engines.profiles.deepseek import DEEPSEEK
from workers.engines.profiles.doctags import DOCTAGS
from workers.engines.profiles.dots import DOTS
from workers.engines.profiles.markdown import GLM_OCR, MARKDOWN, OLMOCR, PADDLE_OCR
from workers.engines.profiles.qwen import QWEN, QWEN2

PROFILES: dict[DialectName, Profile] = {
    profile.dialect: profile for profile in (QWEN, DOCTAGS, CHANDRA, DOTS, DEEPSEEK, MARKDOWN)
}

# Patterns for a name in lower case, with a dash for each `_`, `.`, `:` and space. The first that fits is taken.
_HOSTED = r"gpt-?(4o|4-[15](?!\d)|4-turbo|4-vision|[5-9])|(^|/)o(1|3|4-mini)(?!-mini|-preview|\w)|gemini|claude"
_BY_NAME = {
    r"docling": DOCTAGS,
    r"chandra": CHANDRA,
    r"dots-?m?ocr": DOTS,
    r"deepseek-?ocr": DEEPSEEK,
    r"olm-?ocr": OLMOCR,
    r"glm-?ocr": GLM_OCR,
    r"paddle-?ocr": PADDLE_OCR,
    r"qwen-?2(-?5|p5)?-?vl": QWEN2,
    r"qwen": QWEN,
    _HOSTED: MARKDOWN,
}
_VISION = re.compile(
    rf"{_HOSTED}|docling|chandra|ocr|vision|(-|\d|intern|qwen|smol)vl|llava|pixtral|moondream|minicpm-?[vo]|molmo"
    r"|idefics|paligemma|gemma-?[34](?!n|\d|b|-1b|-270m)|llama-?4(?!\d|b)|mistral-?small-?3-[12]|glm-?4(-\d)?v"
    r"|qwen-?3-[56](?!\d|b)|qwen.*omni|multimodal|nova-(lite|pro)|grok-4"
)
_OTHER_WORK = re.compile(r"embed|rerank|audio|realtime|tts|transcribe|moderation|-image|search|guard")


def profile_for(model: str, dialect: DialectName | None = None, prompt: str | None = None) -> Profile:
    """Returns a model's profile. `dialect` wins over the name, which still chooses among that dialect's profiles."""
    fitting = (profile for pattern, profile in _BY_NAME.items() if re.search(pattern, _plain(model)))
    profile = next((found for found in fitting if dialect in (None, found.dialect)), PROFILES[dialect or "qwen"])
    return profile.with_prompt(prompt) if prompt else profile


def is_vision_model(name: str) -> bool:
    """Returns whether a model is known, by its name, to read images and answer in text."""
    return bool(_VISION.search(_plain(name))) and not _OTHER_WORK.search(_plain(name).rpartition("/")[2])


def _plain(name: str) -> str:
    return re.sub(r"[_.: ]", "-", name.lower())
