"""Seeded looks for a page and for its tables. page.css says what each choice draws."""

from dataclasses import dataclass, replace

from benchmarks.generator.chance import Chance

SANS, SERIF, MONO = "sans-serif", "serif", "monospace"
FONTS = {  # family: generic fallback, weight
    "Liberation Sans": (SANS, 8),
    "Liberation Sans Narrow": (SANS, 1.5),
    "DejaVu Sans": (SANS, 2),
    "DejaVu Sans Condensed": (SANS, 2),
    "Liberation Serif": (SERIF, 3),
    "DejaVu Serif": (SERIF, 0.7),
    "DejaVu Serif Condensed": (SERIF, 0.7),
    "Liberation Mono": (MONO, 1),
    "DejaVu Sans Mono": (MONO, 0.7),
}
SIZES = {6: 1, 6.5: 1, 7: 3, 7.5: 3, 8: 6, 8.5: 5, 9: 7, 9.5: 3, 10: 5, 11: 2, 12: 1}  # points: weight
RULES = {"grid": 4, "rows": 4, "header": 4, "booktabs": 2, "columns": 2, "frame": 1, "none": 3, "dashed": 1}
VERTICAL_RULES = ("grid", "columns")
COLOURS = (  # dark, light
    ("#000000", "#e4e4e4"),
    ("#3a3a3a", "#f1f1f1"),
    ("#14365c", "#dfeaf6"),
    ("#0b66b2", "#cfe8fb"),
    ("#1d5c3a", "#e2f1e5"),
    ("#8a1c24", "#f8e7e5"),
    ("#4c2a78", "#ece6f5"),
    ("#b35400", "#fdefdc"),
    ("#0d6870", "#dcf1f1"),
)


@dataclass(frozen=True)
class Theme:
    font: str
    size: float
    leading: float
    margin: int
    gap: float  # between blocks, in ems
    ink: str
    dark: str
    light: str


@dataclass(frozen=True)
class TableStyle:
    """The defaults are a bare table. Padding is in ems, and `rule_width` in points."""

    rules: str = "none"
    rule_width: float = 0.5
    rule_colour: str = "#000"
    head: str = "plain"  # or bold, italic, coloured, shaded, dark
    head_align: str = ""  # its column's, if empty
    head_valign: str = "bottom"
    head_spans_down: bool = False  # whether a short heading spans the header's rows, or has blanks above it
    head_wraps: bool = False
    head_capitals: bool = False
    head_repeats: bool = True
    valign: str = "top"
    zebra: bool = False
    pad_x: float = 0.5
    pad_y: float = 0.1
    totals: str = "plain"  # or bold, ruled, double, shaded
    sections: str = "bold"  # or italic, shaded, plain
    small_details: bool = False  # whether the lines after a forced break are small and grey
    full_width: bool = True
    text_share: int = 0  # the percentage of the width for the first column that wraps; 0 leaves it to the browser
    blank_foot: float = 0  # ems of empty columns under the last item, as on a printed form
    leaders: str = ""  # repeated from each label of the first column to its edge, and no part of the cell's text
    head_aligns_text: bool = False  # whether `head_align` holds for the columns that wrap too


def choose_font(chance: Chance, *generics: str) -> str:
    allowed = generics or (SANS, SERIF, MONO)
    return chance.weighted({family: weight for family, (generic, weight) in FONTS.items() if generic in allowed})


def choose_theme(chance: Chance) -> Theme:
    dark, light = chance.choice(COLOURS)
    return Theme(
        font=choose_font(chance),
        size=chance.weighted(SIZES),
        leading=chance.choice([1.1, 1.15, 1.2, 1.25, 1.4]),
        margin=chance.randint(26, 60),
        gap=chance.choice([0.9, 1.2, 1.6, 2, 2.6]),
        ink=chance.weighted({"#000": 6, "#222": 2, "#484848": 1}),
        dark=dark,
        light=light,
    )


def choose_table_style(chance: Chance, theme: Theme, rules: str = "") -> TableStyle:
    rules = rules or chance.weighted(RULES)
    least_pad = 0.2 if rules in VERTICAL_RULES else 0.6 if FONTS[theme.font][0] == MONO else 0.35
    spans_down = rules in VERTICAL_RULES or chance.maybe(0.3)
    return TableStyle(
        rules=rules,
        rule_width=chance.weighted({0.25: 2, 0.5: 5, 0.75: 3, 1: 1}),
        rule_colour=chance.weighted({"#000": 5, "#777": 2, "#c8c8c8": 2, theme.dark: 2}),
        head=chance.weighted({"plain": 1.5, "bold": 4, "coloured": 1, "shaded": 3, "dark": 2.5}),
        head_align=chance.weighted({"": 6, "center": 2.5, "left": 1.2, "right": 0.4}),
        head_aligns_text=chance.maybe(0.4),
        head_valign="middle" if spans_down else chance.weighted({"bottom": 3, "top": 1}),
        head_spans_down=spans_down,
        head_wraps=chance.maybe(0.4),
        head_capitals=chance.maybe(0.2),
        head_repeats=chance.maybe(0.8),
        valign=chance.weighted({"top": 6, "middle": 2.5, "bottom": 1.5}),
        zebra=chance.maybe(0.2),
        pad_x=max(least_pad, chance.choice([0.2, 0.35, 0.5, 0.7, 1])),
        pad_y=chance.weighted({0: 1, 0.1: 3, 0.2: 3, 0.35: 3, 0.55: 2, 0.8: 0.7}),
        totals=chance.choice(["plain", "bold", "ruled", "ruled", "double", "shaded"]),
        sections=chance.choice(["bold", "bold", "italic", "shaded"]),
        small_details=chance.maybe(0.4),
        text_share=chance.choice([0, 0, 30, 40, 50, 70]),
    )


def tightened(style: TableStyle, theme: Theme) -> TableStyle:
    """The style with only one space between the widest cells of neighbouring columns."""
    return replace(style, pad_x=0.3 if FONTS[theme.font][0] == MONO else 0.16, full_width=False, text_share=0)
