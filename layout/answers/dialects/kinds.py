"""The kind of element that a tag, a class or a model's label names."""

from layout.result import ElementKind

_KINDS: dict[str, ElementKind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "title", "heading", "sub-title", "section-header"), "heading"),
    **dict.fromkeys(("img", "image", "picture", "figure", "chart", "diagram"), "picture"),
    **dict.fromkeys(("header", "footer", "page-header", "page-footer", "page-number"), "furniture"),
    **dict.fromkeys(("formula", "math", "equation", "equation-block"), "formula"),
    **dict.fromkeys(("li", "list-item", "list-group"), "list_item"),
    "table": "table",
}


def kind_of(*names: str) -> ElementKind | None:
    """By the first name that is known."""
    keys = (name.strip().lower().replace("_", "-") for name in names)
    return next((_KINDS[key] for key in keys if key in _KINDS), None)
