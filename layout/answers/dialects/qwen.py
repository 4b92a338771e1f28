"""Qwen's HTML: `<div class="text" data-bbox="x1 y1 x2 y2">`, or Markdown where the model falls back on that."""

from layout.answers.dialects.markdown import MarkdownParser


class QwenParser(MarkdownParser):
    """Qwen3-VL's boxes run from 0 to 1000. Earlier models give pixels: pass the image's size as the scale."""
