"""The `functions` workload in other layouts. Each change is made to both twins."""

import re
from collections.abc import Callable
from pathlib import Path

from workloads import shapes
from workloads.files import Twins, cached_twins

# Keywords of either language, the names that the twins must keep, and the letters of "%d\n".
KEPT = frozenset("fn let if else while return int void static const char printf out main d n".split())
NAME = re.compile(r"[A-Za-z_]\w*")


def crlf(text: str) -> str:
    return text.replace("\n", "\r\n")


def comments(text: str) -> str:
    """Braces and quotes in the comments defeat any shortcut that does not track them."""
    return text.replace("\n", ' // from node "root.left" of the model\n// rule {7}: don\'t edit; see the template\n')


def long_names(text: str) -> str:
    """The padding comes first, so that names differ only at the end."""
    padding = "generated_model_subsystem_block_signal__"
    return NAME.sub(lambda name: name[0] if name[0] in KEPT else padding[: 40 - len(name[0])] + name[0], text)


def one_line(text: str) -> str:
    return re.sub(r"\n *", " ", text)


STYLES: dict[str, Callable[[str], str]] = {f.__name__: f for f in (crlf, comments, long_names, one_line)}


def twins(style: str, lines: int) -> Twins:
    plain, change = shapes.twins("functions", lines), STYLES[style]
    makers = [Path(__file__), plain.si]
    return cached_twins(f"{style}-{lines}", makers, lambda: (change(plain.si.read_text()), change(plain.c.read_text())))
