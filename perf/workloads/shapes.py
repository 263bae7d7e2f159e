"""Four shapes of large program, each in core Si and, line for line, in C.

Both twins print the same numbers (build the C with -fwrapv). Every function is reachable
and every result feeds the output, so no compiler may skip work.
"""

import random
from collections.abc import Callable
from pathlib import Path

from workloads.files import Twins, cached_twins

WORDS = "acc count delta index left limit mask offset right scale state step total value width".split()


class Program:
    """Collects the two spellings of one program."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.si: list[str] = []
        self.c: list[str] = ["int printf(const char *, ...);", 'static void out(int v) { printf("%d\\n", v); }']
        self.depth = 0
        self.locals = 0

    def fresh(self, stem: str) -> str:
        self.locals += 1
        return f"{stem}{self.locals}"

    def line(self, si: str, c: str | None = None) -> None:
        pad = "    " * self.depth
        self.si.append(pad + si)
        self.c.append(pad + (si if c is None else c))

    def open(self, si: str, c: str | None = None) -> None:
        self.line(si + " {", None if c is None else c + " {")
        self.depth += 1

    def otherwise(self) -> None:
        self.depth -= 1
        self.open("} else")

    def close(self) -> None:
        self.depth -= 1
        self.line("}")

    def function(self, name: str, params: list[str]) -> None:
        self.locals = 0
        si = ", ".join(f"{p}: int" for p in params)
        c = ", ".join(f"int {p}" for p in params) or "void"
        self.open(f"fn {name}({si}): int", f"int {name}({c})")

    def let(self, name: str, value: str) -> None:
        self.line(f"let {name}: int = {value};", f"int {name} = {value};")

    def expression(self, names: list[str], depth: int = 2) -> str:
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            return rng.choice(names) if rng.random() < 0.7 else str(rng.randint(1, 999))
        left = self.expression(names, depth - 1)
        if rng.random() < 0.08:
            return f"({left}) / {rng.randint(2, 31)}"
        text = f"{left} {rng.choice('++--*')} {self.expression(names, depth - 1)}"
        return f"({text})" if depth == 1 and rng.random() < 0.4 else text

    def statements(self, names: list[str], leaves: list[str], count: int, nesting: int = 0) -> None:
        """Mixed statements; each one updates names[0], which the caller returns."""
        rng, names, result = self.rng, list(names), names[0]
        for _ in range(count):
            visible = names[:3] + names[max(3, len(names) - 12) :]
            roll = rng.random()
            if roll < 0.30:
                name = self.fresh(rng.choice(WORDS))
                self.let(name, self.expression(visible))
                self.line(f"{result} = {result} * 3 + {name};")
                names.append(name)
            elif roll < 0.50 and nesting < 2:
                self.open(
                    f"if ({rng.choice(visible)} {rng.choice(['<', '<=', '>', '>=', '!='])} {self.expression(visible, 1)})"
                )
                self.statements(visible, leaves, rng.randint(1, 2), nesting + 1)
                if rng.random() < 0.5:
                    self.otherwise()
                    self.statements(visible, leaves, rng.randint(1, 2), nesting + 1)
                self.close()
            elif roll < 0.58 and nesting < 2:
                counter = self.fresh("i")
                self.let(counter, "0")
                self.open(f"while ({counter} < {rng.randint(5, 40)})")
                self.line(f"{result} = {result} * 5 + {counter};")
                self.statements(visible, [], 1, 2)
                self.line(f"{counter} = {counter} + 1;")
                self.close()
            elif roll < 0.68 and leaves:
                args = ", ".join(self.expression(visible, 1) for _ in range(3))
                self.line(f"{result} = {result} + {rng.choice(leaves)}({args});")
            else:
                target = rng.choice(visible)
                self.line(f"{target} = {result} + {self.expression(visible)};")

    def main_calling(self, functions: list[str]) -> None:
        """Threads one value through every function, 200 calls to a driver."""
        drivers = []
        for start in range(0, len(functions), 200):
            drivers.append(f"drive_{start}")
            self.function(drivers[-1], ["h"])
            for i, name in enumerate(functions[start : start + 200]):
                self.line(f"h = h * 31 + {name}(h, h / {i + 2}, h / 65536 + {i});")
            self.line("return h;")
            self.close()
        self.function("main", [])
        self.let("h", "1")
        for name in drivers:
            self.line(f"h = {name}(h);")
            self.line("out(h);")
        self.line("return 0;")
        self.close()


def functions(p: Program, lines: int) -> None:
    """Tens of thousands of ordinary functions."""
    names: list[str] = []
    leaves: list[str] = []
    while len(p.si) < lines:
        name, leaf = f"{p.rng.choice(WORDS)}_fn_{len(names)}", len(names) % 4 == 0
        p.function(name, ["a", "b", "c"])
        p.statements(
            ["a", "b", "c"], [] if leaf else leaves[-500:], p.rng.randint(1, 4) if leaf else p.rng.randint(6, 16)
        )
        p.line("return a + b - c;")
        p.close()
        names.append(name)
        if leaf:
            leaves.append(name)
    p.main_calling(names)


def giant(p: Program, lines: int) -> None:
    """One function that holds the whole program."""
    p.function("body", ["a", "b", "c"])
    p.statements(["a", "b", "c"], [], int(lines / 3.19))
    p.line("return a + b - c;")
    p.close()
    p.main_calling(["body"])


def trees(p: Program, lines: int) -> None:
    """Decision trees: nothing but comparisons, branches and returns."""

    def node(depth: int) -> None:
        if depth == 0 or (depth < 6 and p.rng.random() < 0.2):
            p.line(f"return {p.rng.randint(-99999, 99999)};")
            return
        p.open(f"if ({p.rng.choice('abc')} < {p.rng.randint(-(2**30), 2**30)})")
        node(depth - 1)
        p.otherwise()
        node(depth - 1)
        p.close()

    names: list[str] = []
    while len(p.si) < lines:
        names.append(f"tree_{len(names)}")
        p.function(names[-1], ["a", "b", "c"])
        node(9)
        p.close()
    p.main_calling(names)


def foldable(p: Program, lines: int) -> None:
    """Template output: constant expressions, switched-off branches and long unused chains."""
    names: list[str] = []
    constants = [str(n) for n in range(1, 40)]
    while len(p.si) < lines:
        names.append(f"config_{len(names)}")
        p.function(names[-1], ["a", "b", "c"])
        for _ in range(p.rng.randint(4, 10)):
            p.line(f"a = a * 3 + {p.expression(constants, 3)};")
            p.open(f"if ({p.expression(constants, 1)} < {p.expression(constants, 1)})")
            p.statements(["a", "b", "c"], [], 2, 2)
            p.otherwise()
            p.statements(["a", "b", "c"], [], 1, 2)
            p.close()
        p.open("while (false)", "while (0)")
        p.line("out(a);")
        p.close()
        p.line(" + ".join(p.rng.choice("abc") for _ in range(p.rng.randint(10, 60))) + ";")
        p.line("return a + b - c;")
        p.close()
    p.main_calling(names)


SHAPES: dict[str, Callable[[Program, int], None]] = {f.__name__: f for f in (functions, giant, trees, foldable)}


def generate(shape: str, lines: int, seed: int = 1) -> tuple[str, str]:
    """The Si text and the C text."""
    program = Program(seed)
    SHAPES[shape](program, lines)
    return "\n".join(program.si) + "\n", "\n".join(program.c) + "\n"


def twins(shape: str, lines: int) -> Twins:
    return cached_twins(f"{shape}-{lines}", [Path(__file__)], lambda: generate(shape, lines))
