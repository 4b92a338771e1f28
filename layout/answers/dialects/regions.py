"""A region is what a model gives one box and label to. It may hold several elements."""

from dataclasses import dataclass

from layout.answers.dialects.events import Open
from layout.boxes import Box
from layout.result import ElementKind


@dataclass
class AnswerRegion:
    kind: ElementKind = "text"
    box: Box | None = None
    tag: str = ""  # that opened it
    depth: int = 1  # of that tag
    is_used: bool = False
    is_description: bool = False  # its text is the model's description of a picture
    table_box: Box | None = None  # of a table that is still to come

    def place(self, kind: ElementKind) -> Open:
        """Returns the event that opens an element in the region.

        Text only has to lie inside its box, so all text gets the region's. A table, a formula or a picture is taken to
        fill its box, and gets it only if the region is of its kind or starts with it.
        """
        is_first, self.is_used = not self.is_used, True
        if kind == "table" and self.table_box:
            box, self.table_box = self.table_box, None
            return Open(kind, box)
        if kind in ("table", "formula", "picture"):
            fills_region = kind == self.kind or (is_first and kind != "picture")
            return Open(kind, self.box if fills_region else None)
        if self.kind in ("heading", "furniture") or (kind == "text" and self.kind != "table"):
            is_spent = self.kind in ("formula", "picture") and not is_first
            return Open(kind if is_spent else self.kind, self.box)
        return Open(kind, self.box)
