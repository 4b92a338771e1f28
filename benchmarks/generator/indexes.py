"""Lists of contents and indexes, whose page numbers line up but which are no tables."""

from html import escape

from benchmarks.generator import blocks
from benchmarks.generator.draft import Draft
from benchmarks.generator.markup import leader
from benchmarks.generator.model import Block, Box

TOPICS = ("parts", "sections", "text_heads", "register_titles", "costs_lines", "assets_lines", "income_lines")


def contents(draft: Draft, length: int) -> Box:
    """Returns a list of contents or of figures, with leaders or without."""
    chance, words = draft.chance, draft.words
    mark, gap = chance.choice([".", ".", ". ", "_", "", "", ""]), chance.choice([0, 0.15, 0.4, 0.8])
    prefix = chance.weighted({"": 6, f"{words['part']} ": 1, f"{words['figure']} ": 1, f"{words['table']} ": 1})
    numbered, nested = bool(prefix) or chance.maybe(0.6), not prefix and chance.maybe(0.6)
    hang = chance.choice([0, 0.62 * len(prefix) + chance.uniform(2.8, 4.5)])
    weight, indent, place = chance.choice(["", "bold"]) * nested, chance.choice([0, 1, 2.5]), chance.maybe(0.08)
    lines: list[Block] = [blocks.text(words["page"], classes="right")] * (not place and chance.maybe(0.2))
    chapter, part, folio = 0, 0, chance.randint(1, 5)
    for n in range(length):
        is_minor = nested and n > 0 and chance.maybe(0.7)
        chapter, part = (chapter, part + 1) if is_minor else (chapter + 1, 0)
        folio += chance.choice([0, 1, 1, 2, 3, 9])
        number = f"{prefix}{chapter}" + f".{part}" * is_minor if numbered else ""
        title = words.any(chance.choice(TOPICS)) + f" {words.any('qualifiers')}" * chance.maybe(0.25)
        text = escape(title if hang else f"{number} {title}") + (leader(mark) if mark and not place else "")
        parts = [Box("", [number], f"flex:none;width:{hang:.1f}em")] * (numbered and hang > 0)
        parts.append(Box("led", [text], "flex:1"))
        at = Box("" if place else "right", [str(folio)], f"flex:none;width:{3 if place else 1.9}em;align-self:end")
        above = gap + 0.5 * (bool(weight) and not is_minor)
        css = f"display:flex;break-inside:avoid;margin:{above}em 0 0 {indent * is_minor}em"
        lines.append(Box("" if is_minor else weight, [at, *parts] if place else [*parts, at], css))
    title_look = chance.choice(["title", "bold large", "bold center", "bold"])
    heading = [blocks.text(words["contents"], classes=f"caption {title_look}")] * chance.maybe(0.75)
    shape = chance.weighted({"": 5, "width:70%": 1.5, "margin:0 12%": 1.5, "columns:2;column-gap:3em": 1})
    return Box("", [*heading, Box("", lines, shape)])


def index(draft: Draft, length: int) -> Box:
    """Returns an alphabetical index in columns of about `length` lines."""
    chance, words = draft.chance, draft.words
    count, lettered = chance.randint(2, 3), chance.maybe(0.6)
    joint = chance.choice([", ", ", ", "&emsp;", "leader", "apart"])
    terms = {words.name() if chance.maybe(0.6) else words.any(chance.choice(TOPICS[4:])) for _ in range(count * length)}
    lines: list[Block] = []
    initial = ""
    for term in sorted(terms):
        if lettered and term[0] != initial:
            lines.append(Box("bold", [initial := term[0]], "margin-top:0.7em;break-after:avoid"))
        for n, text in enumerate([term, *(words.any("qualifiers") for _ in range(chance.choice([0, 0, 0, 0, 2])))]):
            folios = ", ".join(map(str, sorted(chance.sample(range(1, 400), chance.choice([1, 1, 2, 3])))))
            parts: list[Block] = [escape(text) + joint + folios]
            if joint in ("leader", "apart"):
                parts = [Box("led", [escape(text) + leader(".") * (joint == "leader")], "flex:1"), Box("", [folios])]
            lines.append(Box("", parts, f"display:flex;align-items:end;break-inside:avoid;margin-left:{bool(n):d}em"))
    heading = [blocks.text(words["index"], classes="caption title")] * chance.maybe(0.6)
    return Box("", [*heading, Box("", lines, f"columns:{count};column-gap:{chance.choice([1.5, 3])}em")])
