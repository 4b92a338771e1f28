"""Bar and line charts as inline SVG, with grid lines, and with their labels as real text."""

from html import escape

from benchmarks.generator import blocks
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Box

WIDTH, LEFT, TOP = 240, 32, 20  # points: the chart's width, and the corner of its plot


def figure(draft: Draft, most: int = 2) -> Box:
    """Up to `most` charts side by side, over a caption."""
    chance, words = draft.chance, draft.words
    plots = blocks.beside(*(_chart(draft) for _ in range(chance.randint(1, most))))
    caption = f"{words['figure']} {chance.randint(1, 9)}. {words.any('captions')}"
    return Box("", [plots, blocks.text(caption, classes="caption center")])


def _label(x: float, y: float, text: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(str(text))}</text>'


def _chart(draft: Draft) -> str:
    chance, words = draft.chance, draft.words
    count, steps, step = chance.randint(4, 8), chance.randint(4, 7), chance.choice([1, 5, 10, 20, 250])
    height, pitch = chance.randint(70, 130), (WIDTH - LEFT - 4) / count
    right, bottom = WIDTH - 4, TOP + height
    middles = [LEFT + pitch * (i + 0.5) for i in range(count)]
    names = chance.choice([words.all("months"), range(draft.today.year - count, draft.today.year), range(1, 9)])
    levels = [bottom - height * i / steps for i in range(steps + 1)]

    grid = "".join(f"M{LEFT} {y:.1f}H{right}" for y in levels)
    if chance.maybe(0.5):
        grid += "".join(f"M{LEFT + pitch * i:.1f} {TOP}V{bottom}" for i in range(count + 1))
    axes = f"M{LEFT} {TOP}V{bottom}H{right}" + f"V{TOP}z" * chance.maybe(0.5)
    parts = [
        f'<path d="{grid}" fill="none" stroke="{chance.choice(["#ccc", "#888", "#000"])}" stroke-width=".4"/>',
        f'<path d="{axes}" fill="none" stroke="#000" stroke-width=".6"/>',
        *(_label(LEFT - 3, y + 2, draft.number(i * step).text, "end") for i, y in enumerate(levels)),
        *(_label(x, bottom + 9, name) for x, name in zip(middles, names, strict=False)),
        _label((LEFT + right) / 2, bottom + 19, words["period"]),
        f'<g transform="rotate(-90)">{_label(-TOP - height / 2, 7, words.any("long_measures"))}</g>',
    ]

    colours = [draft.theme.dark, "#e08a1e", "#8fb4d4"][: chance.randint(1, 3)]
    has_bars, legend_inside = chance.maybe(0.55), chance.maybe(0.4)
    has_figures = len(colours) * count <= 14 and chance.maybe(0.5)
    bar, legend = pitch * 0.75 / len(colours), []
    for n, colour in enumerate(colours):
        shares = [chance.uniform(0.1, 0.6 if legend_inside else 0.92) for _ in middles]
        shift = bar * (n - (len(colours) - 1) / 2) * has_bars
        points = [(x + shift, bottom - height * share) for x, share in zip(middles, shares, strict=True)]
        if has_bars:
            path = "".join(f"M{x - bar / 2:.1f} {y:.1f}h{bar:.1f}V{bottom}h-{bar:.1f}z" for x, y in points)
            parts.append(f'<path d="{path}" fill="{colour}"/>')
        else:
            path = "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
            parts.append(f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="1.2"/>')
        if has_figures:
            parts += [_label(x, y - 2, round(s * steps * step)) for (x, y), s in zip(points, shares, strict=True)]
        x, y = (right - 66, TOP + 6 + 9 * n) if legend_inside else (LEFT + 68 * n, 6)
        legend += [f'<path d="M{x} {y}h8v5h-8z" fill="{colour}"/>', _label(x + 11, y + 5, words.name(), "start")]
    if legend_inside:
        frame = f"M{right - 69} {TOP + 3}h66v{9 * len(colours) + 3}h-66z"
        parts.append(f'<path d="{frame}" fill="#fff" stroke="#888" stroke-width=".4"/>')
    size = f'viewBox="0 0 {WIDTH} {bottom + 22}" style="max-width:{chance.randint(230, 300)}pt"'
    return f'<svg class="plot" {size} font-size="6.5">{"".join(parts + legend)}</svg>'
