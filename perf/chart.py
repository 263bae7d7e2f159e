"""Compile time against run time on the real generators' output, as SVG."""

import math
from typing import Any, NamedTuple

from report import duration
from workloads import generated

TITLES = {"boosted_trees": "LightGBM model as nested ifs", "jacobian": "CasADi Jacobian, straight-line code"}
SIC, OTHERS, INK, GRID = "#d1410c", "#44607f", "#24292f", "#e3e6ea"
SHOWN = ["sic -O1 -j1", "sic -O2 -j1", "tcc", "gcc -O0", "gcc -O2", "clang -O0", "clang -O2"]

PANEL_WIDTH, HEIGHT = 450, 370
LEFT, RIGHT, TOP, BOTTOM = 78, 428, 72, 310
FONT_SIZE = 13
# A generous guess at the width of a character.
CHARACTER = 7


class Point(NamedTuple):
    label: str
    compile_seconds: float
    call_seconds: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


def draw(real: dict[str, Any], lines: int) -> str:
    """`real` is that section's saved result."""
    width = PANEL_WIDTH * len(TITLES)
    heading = f"Compile time against run time, about {lines:,} generated lines, one thread. Lower left is better."
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {HEIGHT}" width="{width}" role="img"'
            f' font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" fill="{INK}">'
        ),
        f"<title>{heading}</title>",
        f'<rect width="{width}" height="{HEIGHT}" fill="white"/>',
        text(width / 2, 24, heading, "middle", 'font-size="15"'),
    ]
    for i, (name, title) in enumerate(TITLES.items()):
        builds, runs = real["samples"][f"{name} compile"], real["samples"][f"{name} run"]
        calls = generated.CALLS[name]
        points = [Point(by.removesuffix(" -j1"), builds[by]["seconds"], runs[by]["seconds"] / calls) for by in SHOWN]
        parts += [f'<g transform="translate({i * PANEL_WIDTH})">', *panel(title, points), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def panel(title: str, points: list[Point]) -> list[str]:
    first = math.floor(math.log10(min(point.compile_seconds for point in points)))
    last = math.ceil(math.log10(max(point.compile_seconds for point in points)))
    slowest = 1.1 * max(point.call_seconds for point in points)
    step = round_step(slowest / 5)
    n_steps = math.ceil(slowest / step)

    def x(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(seconds) - first) / (last - first)

    def y(seconds: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * seconds / (n_steps * step)

    parts = [
        text((LEFT + RIGHT) / 2, TOP - 14, title, "middle", 'font-weight="bold"'),
        text((LEFT + RIGHT) / 2, BOTTOM + 42, "Source to executable (log scale)", "middle"),
        text(-(TOP + BOTTOM) / 2, 20, "Run time of one call", "middle", 'transform="rotate(-90)"'),
    ]
    for tick in (10.0**power for power in range(first, last + 1)):
        parts.append(f'<path d="M{x(tick):.1f} {TOP}V{BOTTOM}" stroke="{GRID}"/>')
        parts.append(text(x(tick), BOTTOM + 19, duration(tick), "middle"))
    for tick in (i * step for i in range(n_steps + 1)):
        parts.append(f'<path d="M{LEFT} {y(tick):.1f}H{RIGHT}" stroke="{GRID}"/>')
        parts.append(text(LEFT - 7, y(tick) + 4, duration(tick) if tick else "0", "end"))
    return parts + markers({point.label: (x(point.compile_seconds), y(point.call_seconds)) for point in points})


def markers(centres: dict[str, tuple[float, float]]) -> list[str]:
    """Each label takes the first place around its dot that is free."""
    taken = [Box(x - 6, y - 6, x + 6, y + 6) for x, y in centres.values()]
    parts = []
    for label, (x, y) in centres.items():
        half = CHARACTER * len(label) / 2
        places = [(x, y - 15), (x + 9 + half, y), (x, y + 16), (x - 9 - half, y)]
        places += [(x + side * (3 + half), y + rise) for side in (1, -1) for rise in (-15, 16)]
        boxes = [Box(px - half, py - 7, px + half, py + 7) for px, py in places]
        inside = [box for box in boxes if LEFT <= box.left and box.right <= PANEL_WIDTH and box.bottom <= BOTTOM]
        box = min(inside or boxes, key=lambda box: sum(map(box.overlaps, taken)))
        taken.append(box)
        style = f'fill="{SIC}" font-weight="bold"' if label.startswith("sic") else f'fill="{OTHERS}"'
        parts.append(f'<g {style}><circle cx="{x:.1f}" cy="{y:.1f}" r="5"/>')
        parts.append(text(box.left + half, box.bottom - 2.5, label, "middle") + "</g>")
    return parts


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, ... (at any power of ten) that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def text(x: float, y: float, content: str, anchor: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {attributes}'.rstrip() + f">{content}</text>"
