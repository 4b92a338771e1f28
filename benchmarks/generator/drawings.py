"""Pictures with no text in them, as inline SVG. Sizes are in points."""

from itertools import product
from math import cos, sin, tau

from benchmarks.generator.chance import Chance

ICONS = (  # an envelope, a clock, a padlock, a tick and a house
    "M2 5h20v14H2zM2 5l10 8l10-8",
    "M12 2a10 10 0 1 0 .01 0M12 6v6l4 3",
    "M5 11h14v11H5zM8 11V7a4 4 0 0 1 8 0v4",
    "M12 2a10 10 0 1 0 .01 0M7 12l4 4l6-8",
    "M2 12L12 2l10 10M5 10v12h14V10",
)


def _svg(width: float, height: float, view: tuple[int, int], body: str) -> str:
    size = f'width="{width}pt" height="{height}pt" viewBox="0 0 {view[0]} {view[1]}"'
    return f'<svg {size} preserveAspectRatio="none">{body}</svg>'


def logo(chance: Chance, colour: str) -> str:
    count = chance.randint(3, 7)
    ring = [(50 + 30 * cos(tau * i / count), 50 + 30 * sin(tau * i / count)) for i in range(count)]
    corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in ring)
    shapes = [
        "".join(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="18" opacity=".8"/>' for x, y in ring),
        f'<circle cx="50" cy="50" r="44" fill="none" stroke="{colour}" stroke-width="9"/><polygon points="{corners}"/>',
        "".join(f'<rect x="{25 * i}" y="{chance.randint(0, 70)}" width="18" height="100"/>' for i in range(4)),
        '<path fill-rule="evenodd" d="M50 0L100 50L50 100L0 50zM35 35h30v30H35z"/>',
        '<path d="M5 95C0 30 40 5 95 5C95 60 70 100 5 95"/>',
    ]
    side = chance.randint(24, 50)
    return _svg(side, side, (100, 100), f'<g fill="{colour}">{chance.choice(shapes)}</g>')


def icon(chance: Chance, colour: str) -> str:
    side = chance.randint(11, 22)
    path = f'<path d="{chance.choice(ICONS)}" fill="none" stroke="{colour}" stroke-width="2"/>'
    return _svg(side, side, (24, 24), path)


def barcode(chance: Chance) -> str:
    x, bars = 0, []
    for _ in range(chance.randint(28, 44)):
        width = chance.choice([1, 1, 2, 3])
        bars.append(f"M{x} 0h{width}v1h-{width}z")
        x += width + chance.choice([1, 1, 2, 3])
    return _svg(chance.randint(90, 135), chance.randint(16, 34), (x, 1), f'<path d="{"".join(bars)}"/>')


def matrix_code(chance: Chance) -> str:
    """Looks like a QR code, and encodes nothing."""
    count = chance.choice([21, 25, 29])

    def is_dark(x: int, y: int) -> bool:
        ring = min(max(abs(x - a), abs(y - b)) for a, b in ((3, 3), (count - 4, 3), (3, count - 4)))
        return ring in (0, 1, 3) if ring <= 4 else chance.maybe(0.5)

    path = "".join(f"M{x} {y}h1v1h-1z" for x, y in product(range(count), repeat=2) if is_dark(x, y))
    side = chance.randint(42, 72)
    return _svg(side, side, (count, count), f'<path d="{path}"/>')


def signature(chance: Chance) -> str:
    between = chance.randint
    loops = (f"S{x + between(-14, 22)} {between(0, 50)} {x} {between(18, 36)}" for x in range(20, 150, between(9, 15)))
    path = f'<path d="M8 38{"".join(loops)}" fill="none" stroke="#1b2670" stroke-width="1.3"/>'
    return _svg(100, 32, (160, 50), path)


def chart(chance: Chance, colour: str) -> str:
    """Bars over grid lines, which a finder of rules may take for a table."""
    lines = "".join(f"M0 {y}h200" for y in range(1, 100, 20)) + "M1 0v99h199"
    bars = "".join(f"M{x} 99v-{chance.randint(15, 92)}h14V99z" for x in range(10, 190, chance.randint(20, 34)))
    body = f'<path d="{lines}" fill="none" stroke="#888" stroke-width=".5"/><path d="{bars}" fill="{colour}"/>'
    return _svg(190, chance.randint(70, 110), (200, 100), body)
