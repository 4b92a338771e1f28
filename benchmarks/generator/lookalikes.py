"""Blocks whose words line up, or that have rules, and that are not tables."""

from collections.abc import Callable
from html import escape

from benchmarks.generator import blocks, charts, drawings
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box

BULLETS, NUMBERINGS = "•–▪◦", ("{n}.", "({n})", "{a})", "({a})", "4.{n}", "[{n}]")
LETTERS = ("x", "y", "w", "L", "p", "&alpha;", "&beta;", "&lambda;", "&theta;", "&sigma;")


def some(draft: Draft, topic: str = "letter", likelihood: float = 0.5) -> list[Block]:
    """None, one or two lookalikes for the whole width of a page. `topic` is the key of their sentences."""
    makers: list[Callable[[], Box]] = [
        lambda: prose_columns(draft, topic),
        lambda: bullets(draft, topic),
        lambda: charts.figure(draft),
        lambda: signatures(draft),
        lambda: notice(draft),
    ]
    count = draft.chance.randint(1, 2) if draft.chance.maybe(likelihood) else 0
    return [Box("optional", [make()]) for make in draft.chance.sample(makers, count)]


def prose_columns(draft: Draft, topic: str) -> Box:
    """Two or three columns of paragraphs, perhaps with titles and with rules between the columns."""
    chance, words = draft.chance, draft.words
    count, has_titles = chance.randint(2, 3), chance.maybe(0.5)
    parts: list[Block] = []
    for n in range(chance.randint(count, 2 * count)):
        if has_titles:
            parts.append(Box("bold", [escape(f"{n + 1}. {words.any('parts')}")], "break-after:avoid"))
        sentences = words.sentences(chance.choice([topic, "small_print"]), chance.randint(2, 5))
        parts.append(Box("", [escape(sentences)], "margin-bottom:0.5em"))
    css = f"columns:{count};column-gap:{chance.choice([1, 1.5, 2.5])}em;font-size:max(6pt,{chance.choice([0.8, 1])}em)"
    align, frame = chance.weighted({"justified": 4, "": 1}), chance.choice(["", "", "overlined", "boxed"])
    is_ruled = frame != "boxed" and chance.maybe(0.3)  # ruled and boxed, they would be a table of one row
    return Box(f"{align} {frame}", parts, css + ";column-rule:0.5pt solid" * is_ruled)


def bullets(draft: Draft, topic: str = "small_print") -> Box:
    """A list with hanging indents, under bullets or numbers."""
    chance = draft.chance
    mark = chance.choice(BULLETS if chance.maybe(0.5) else NUMBERINGS)
    longest, gap = chance.choice([1, 2, 4]), chance.choice([0, 0.3, 0.6])
    items = [
        Box(
            "item",
            [
                blocks.text(mark.format(n=n + 1, a="abcdefg"[n])),
                blocks.text(draft.words.sentences(topic, chance.randint(1, longest))),
            ],
            f"margin-top:{gap}em",
        )
        for n in range(chance.randint(3, 7))
    ]
    hang = chance.uniform(1, 2.2) + 1.2 * (mark in NUMBERINGS)
    return Box(chance.choice(["", "justified"]), items, f"--hang:{hang:.1f}em;padding-left:{chance.choice([0, 1.5])}em")


def authors(draft: Draft) -> Box:
    """An article's title, over rows of names with their affiliations."""
    chance, words = draft.chance, draft.words

    def author() -> Box:
        lines = [words.any("affiliations"), words.any("postal"), f"{words.name().lower()}@mail.example"]
        return Box("", [blocks.text(words.person(), classes=weight), blocks.text(*lines[:depth])])

    weight, depth = chance.choice(["bold", "large", ""]), chance.randint(1, 3)
    rows = [blocks.beside(*(author() for _ in range(chance.randint(2, 4)))) for _ in range(chance.randint(1, 2))]
    return Box("center stack", [blocks.text(words.any("captions").rstrip("."), classes="title"), *rows])


def equations(draft: Draft) -> Box:
    """Equations aligned on their signs, each with its number at the right."""
    chance = draft.chance

    def symbol() -> str:
        return f"<i>{chance.choice(LETTERS)}</i>" + chance.choice(
            ["", "<sub>i</sub>", "<sub>t+1</sub>", "<sup>2</sup>"]
        )

    def term() -> str:
        fraction = f'<span class="fraction"><span>{symbol()}</span><span>1 + {symbol()}</span></span>'
        return chance.choice([symbol(), f"0.{chance.randint(1, 99)} {symbol()}", f"log({symbol()})", fraction])

    first, lines = chance.randint(1, 14), []
    for n in range(first, first + chance.randint(1, 4)):
        terms = chance.choice([" + ", " − "]).join(term() for _ in range(chance.randint(2, 3)))
        sides = [Box("", [html]) for html in (symbol(), f"= {terms}", f"({n})")]
        lines.append(Box("equation", sides, "margin:0.35em 0"))
    return Box("", lines)


def running(draft: Draft, likelihood: float = 0.5, rule: str = "ruled-below") -> list[Block]:
    """Perhaps a running head or foot, of two or three parts."""
    chance, words = draft.chance, draft.words
    if not chance.maybe(likelihood):
        return []
    texts = [words["company"], draft.day().text, f"{words['reference']} {words['serial']}"]
    parts = [*map(escape, chance.sample(texts, chance.randint(1, 2))), f"{words['page']} {blocks.PAGE_NUMBER}"]
    if chance.maybe(0.25):
        parts = [
            f"{part}<br>{escape(words[key])}" for part, key in zip(parts, ("postal", "code", "phone"), strict=False)
        ]
    classes = f"spread {chance.choice(['', rule])} {chance.choice(['', 'italic'])}"
    return [Box(classes, [Box("", [part]) for part in parts], "font-size:max(6pt,0.85em)")]


def signatures(draft: Draft) -> Box:
    """One or two rows of lines to sign on, each over its caption."""
    chance, words = draft.chance, draft.words
    captions, typed, named = chance.some(words.all("signing"), 2, 4), chance.maybe(0.3), chance.maybe(0.3)

    def line(caption: str) -> Box:
        above = Box("", [drawings.signature(chance)] if chance.maybe(0.15) else [], "height:32pt")
        under = blocks.text(caption, *[words.person()] * named, classes="" if typed else "overlined")
        return Box("", [above, Box("divider", ["_" * 90]) if typed else "", under])

    return Box("", [blocks.beside(*map(line, captions)) for _ in range(chance.weighted({1: 3, 2: 1}))])


def notice(draft: Draft) -> Box:
    """A title and some sentences in a frame."""
    chance, words = draft.chance, draft.words
    body = bullets(draft) if chance.maybe(0.3) else blocks.text(words.sentences("letter", chance.randint(2, 5)))
    title = blocks.text(words.any("notices"), classes="band " + chance.choice(["", "light", "dark", "center"]))
    if chance.maybe(0.5):
        return Box("part", [title, Box("", [body], "padding:0.5em")])
    return Box(chance.choice(["boxed", "boxed tinted"]), [blocks.text(words.any("notices"), classes="subtitle"), body])
