"""Maps a tag, a class or a model's label to a kind of element."""

from layout.result import ElementKind

_KINDS: dict[str, ElementKind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "title", "heading", "sub-title", "section-header"), "heading"),
    **dict.fromkeys(("img", "image", "picture", "figure", "chart", "diagram"), "picture"),
    **dict.fromkeys(("header", "footer", "page-header", "page-footer", "page-number"), "furniture"),
    **dict.fromkeys(("formula", "math", "equation", "equation-block"), "formula"),
    **dict.fromkeys(("li", "list-item", "list-group"), "list_item"),
    "table": "table",
}


def element_kind(*names: str) -> ElementKind | None:
    """Returns the kind for the first name that is known."""
    keys = (name.strip().lower().replace("_", "-") for name in names)
    return next((_KINDS[key] for key in keys if key in _KINDS), None)
