"""Charts and diagrams whose labels stand in rows and columns, as inline SVG. Sizes are in points."""

from html import escape
from math import cos, sin, tau

from benchmarks.generator import blocks, headers
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box

COLOURS = ("#8fb4d4", "#f0b060", "#a8cf9a", "#c9c9c9", "#e39a9a", "#c3b0dd")
SIZE = 8  # of the labels' type


def figure(draft: Draft, most: int = 2) -> Box:
    """Returns up to `most` drawings side by side, with a caption above or below."""
    chance, words = draft.chance, draft.words
    draw = chance.weighted({_bars: 3, _columns: 4, _pie: 1.5, _boxes: 2.5})
    count, plots = chance.randint(1, most), []
    for _ in range(count):
        width, height = chance.randint(300, 460) if count == most - 1 else 270, chance.randint(100, 190)
        frame = ";outline:0.5pt solid #999;padding:6pt" * chance.maybe(0.25)
        style = f'style="max-width:{width * chance.uniform(0.85, 1.2):.0f}pt{frame}"'
        body = "".join(draw(draft, width, height))
        plots.append(f'<svg class="plot" viewBox="0 0 {width} {height + 36}" {style} font-size="{SIZE}">{body}</svg>')
    caption = f"{words['figure']} {chance.randint(1, 9)}. " * chance.maybe(0.7) + words.any("register_titles")
    parts: list[Block] = [blocks.beside(*plots)]
    parts.insert(chance.randint(0, 1), blocks.text(caption, classes="caption " + chance.choice(["bold", "center", ""])))
    return Box("", parts + [blocks.text(f"{words['source']}: {words.company()}", classes="small")] * chance.maybe(0.4))


def _text(x: float, y: float, text: object, anchor: str = "middle") -> str:
    """Returns a label whose lines are centred on `y`."""
    lines = str(text).split("\n")
    top = y + SIZE * (0.35 - 0.6 * (len(lines) - 1))
    return "".join(
        f'<text x="{x:.1f}" y="{top + 1.2 * SIZE * n:.1f}" text-anchor="{anchor}">{escape(line)}</text>'
        for n, line in enumerate(lines)
    )


def _rect(x: float, y: float, width: float, height: float, fill: str, more: str = "") -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{fill}" {more}/>'


def _line(points: list[tuple[float, float]], colour: str = "#bbb", width: float = 0.5) -> str:
    path = "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
    return f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _legend(draft: Draft, count: int, width: int, y: float) -> list[str]:
    places = [(n, 30 + (width - 30) * n / count) for n in range(count if count > 1 else 0)]
    return [_rect(x, y - 3, 6, 6, COLOURS[n]) + _text(x + 9, y, draft.words.name(), "start") for n, x in places]


def _shares(draft: Draft, count: int, whole: float) -> list[float]:
    weights = [draft.chance.uniform(1, 3) for _ in range(count)]
    return [whole * weight / sum(weights) for weight in weights]


def _bars(draft: Draft, width: int, height: int) -> list[str]:
    """Draws bars that lie flat, each between its name and its value, or in labelled parts."""
    chance, words = draft.chance, draft.words
    count, series, left = chance.randint(4, height // 13), chance.choice([1, 1, 2, 3, 4]), chance.randint(85, 110)
    pitch, reach, unit = height / count, width - left - 28, chance.choice(["", "%"])
    is_full, anchor = series > 1 and chance.maybe(0.6), chance.choice(["end", "end", "start"])
    ticks = [(left + reach * i / 5, f"{20 * i}{unit}") for i in range(6)] * chance.maybe(0.65)
    parts = [_text(x, height + 8, text) for x, text in ticks]
    parts += [_line([(x, 0), (x, height)]) for x, _ in ticks] * chance.maybe(0.6)
    topic = chance.choice(["stop", "tax_names", "parts"])
    for i, whole in enumerate(sorted((1 if is_full else chance.uniform(0.3, 1) for _ in range(count)), reverse=True)):
        x, y = float(left), pitch * (i + 0.5)
        name = headers.broken(words.any(topic), 18, 1 + (pitch > 20))
        parts.append(_text(left - 4 if anchor == "end" else 0, y, name, anchor))
        for colour, share in zip(COLOURS, _shares(draft, series, whole), strict=False):
            parts.append(_rect(x, y - pitch * 0.35, reach * share, pitch * 0.7, colour))
            parts.append(
                _text(x + reach * share / 2 if series > 1 else x + reach * share + 13, y, f"{share * 100:.0f}{unit}")
            )
            x += reach * share
    return parts + _legend(draft, series, width, height + 24)


def _columns(draft: Draft, width: int, height: int) -> list[str]:
    """Draws stacked columns or lines, with their values, between one axis or two."""
    chance, words = draft.chance, draft.words
    count, series, steps = chance.randint(3, width // 38), chance.randint(1, 4), chance.randint(4, 8)
    pitch, step, has_lines = (width - 64) / count, chance.choice([2, 10, 50, 500]), chance.maybe(0.35)
    levels = [height - (height - 6) * i / steps for i in range(steps + 1)]
    parts = [_line([(32, y), (width - 32, y)]) for y in levels[: chance.choice([1, 9, 9])]]
    parts += [_text(29, y, draft.number(i * step).text, "end") for i, y in enumerate(levels)] * chance.maybe(0.8)
    parts += [_text(width - 29, y, f"{5 * i}%", "start") for i, y in enumerate(levels)] * chance.maybe(0.3)
    years = [str(draft.today.year - count + i) for i in range(count)]
    names = chance.choice([years, years, words.all("months"), [f"Q{i % 4 + 1}\n{years[i // 4]}" for i in range(count)]])
    middles = [32 + pitch * (i + 0.5) for i in range(count)]
    parts += [_text(x, height + 12, name) for x, name in zip(middles, names, strict=False)]
    least, has_values, places = chance.choice([0.45, 0.8, 0.95]), chance.maybe(0.8), chance.randint(0, 1)
    stacks = [_shares(draft, series, chance.uniform(least, 0.95) * (height - 6)) for _ in middles]
    for n, colour in enumerate(COLOURS[:series]):
        tops = [(x, height - sum(stack[: n + 1])) for x, stack in zip(middles, stacks, strict=True)]
        parts += [_line(tops, colour, 1.5)] * has_lines
        for (x, y), stack in zip(tops, stacks, strict=True):
            parts += [_rect(x - pitch * 0.35, y, pitch * 0.7, stack[n], colour)] * (not has_lines)
            value = f"{stack[n] * steps * step / height:.{places}f}"
            parts += [_text(x, y - 6 if has_lines or series == 1 else y + stack[n] / 2, value)] * has_values
    return parts + _legend(draft, series, width, height + 30)


def _pie(draft: Draft, width: int, height: int) -> list[str]:
    """Draws a pie with its shares on the slices, beside a legend."""
    chance = draft.chance
    radius, angle, parts = min(height / 2, width / 4.5), 0.0, []
    centre, pitch = radius + 22, chance.randint(11, 18)

    def point(turn: float, reach: float) -> tuple[float, float]:
        return centre + reach * sin(tau * turn), centre - reach * cos(tau * turn) - 4

    reach = chance.choice([radius * 0.65, radius + 11])
    for n, share in enumerate(_shares(draft, chance.randint(4, 6), 1)):
        (x0, y0), (x1, y1), (x, y) = point(angle, radius), point(angle + share, radius), point(0, 0)
        parts.append(f'<path d="M{x} {y}L{x0} {y0}A{radius} {radius} 0 0 1 {x1} {y1}z" fill="{COLOURS[n]}"/>')
        parts.append(_text(*point(angle + share / 2, reach), f"{share:.0%}"))
        x, y = 2 * centre + 8, centre - radius / 1.5 + pitch * n
        parts.append(_rect(x, y - 3, 6, 6, COLOURS[n]) + _text(x + 9, y, draft.words.name(), "start"))
        angle += share
    return parts


def _boxes(draft: Draft, width: int, height: int) -> list[str]:
    """Draws a flow chart or an organisation chart: tiers of labelled boxes, joined by lines."""
    chance, words = draft.chance, draft.words
    tiers, most, is_tree = chance.randint(2, height // 40 + 1), chance.randint(3, width // 85), chance.maybe(0.5)
    pitch, wide = (height + 30) / tiers, width / most * chance.uniform(0.75, 0.88)
    tall, fill = (
        min(pitch - 10, chance.randint(24, 44)),
        chance.choice(["#fff", "#fff", draft.theme.light, *COLOURS[:2]]),
    )
    look = f'rx="{chance.choice([0, 0, 4, 12])}" stroke="{chance.choice(["#000", draft.theme.dark])}" stroke-width=".7"'
    links, boxes, above = [], [], [width / 2]
    for tier in range(tiers):
        count, y = (1 if not tier else chance.randint(2, most)) if is_tree else most, pitch * (tier + 0.5)
        middles = [width * (i + 0.5) / count for i in range(count)]
        if not is_tree:
            links.append(_line([(middles[0], y), (middles[-1], y)], "#000"))
        for x in middles:
            if tier and (is_tree or chance.maybe(0.5)):
                parent = min(above, key=lambda other: abs(other - x))
                links.append(_line([(parent, y - pitch), (parent, y - pitch / 2), (x, y - pitch / 2), (x, y)], "#000"))
            label = headers.broken(words.any(chance.choice(["parts", "text_heads", "groups"])), int(wide / 5), 2)
            boxes.append(_rect(x - wide / 2, y - tall / 2, wide, tall, fill, look) + _text(x, y, label))
        above = middles
    return links + boxes
