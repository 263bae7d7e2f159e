"""Markdown tables, and figures beside their goals."""

import operator
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

RELATIONS = {"at least": operator.ge, "at most": operator.le, "over": operator.gt}


class Goal(NamedTuple):
    subject: str
    value: float
    relation: Literal["at least", "at most", "over"]
    bound: float

    def is_met(self) -> bool:
        return bool(RELATIONS[self.relation](self.value, self.bound))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is aligned left and the others right, in the text as well as when rendered."""
    cells = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def goal_table(goals: Iterable[Goal]) -> str:
    rows = (
        [goal.subject, f"{goal.value:.3g}", f"{goal.relation} {goal.bound:g}", "yes" if goal.is_met() else "NO"]
        for goal in goals
    )
    return table(["Figure", "Measured", "Goal", "Met"], rows)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def megabytes(n_bytes: int) -> str:
    return f"{n_bytes / 1e6:,.1f} MB"
