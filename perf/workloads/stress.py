"""Programs that are extreme in one direction, each with the number it must print.

Each defines `f(x)`, and `main` passes it a value that no optimiser can know.
"""

from collections.abc import Callable
from pathlib import Path

from workloads.files import cached

X = 3
MAIN = f"fn main(): int {{\nlet nothing: [byte; 1];\nout(f(read(nothing) + {X}));\nreturn 0;\n}}\n"


def function(body: str) -> str:
    return f"fn f(x: int): int {{\n{body}\n}}\n"


def sum_terms(n: int) -> tuple[str, int]:
    return function("return " + " + ".join(f"x * {i}" for i in range(n)) + ";"), X * sum(range(n))


def unused_terms(n: int) -> tuple[str, int]:
    return function(" + ".join(f"x * {i}" for i in range(n)) + ";\nreturn x;"), X


def nested_parentheses(n: int) -> tuple[str, int]:
    value = X
    for i in reversed(range(n)):
        value = X * i - value
    return function("return " + "".join(f"(x * {i} - " for i in range(n)) + "x" + ")" * n + ";"), value


def nested_ifs(n: int) -> tuple[str, int]:
    opening = "".join(f"if (x < {i + X + 1}) {{ s = s + x;\n" for i in range(n))
    return function("let s: int = 0;\n" + opening + "s = s + 1; }\n" * n + "return s;"), n * (X + 1)


def nested_whiles(n: int) -> tuple[str, int]:
    opening = "".join(f"let i{i}: int = 2; while (i{i} < x) {{ s = s + x;\n" for i in range(n))
    closing = "".join(f"i{i} = i{i} + 1; }}\n" for i in reversed(range(n)))
    return function("let s: int = 0;\n" + opening + closing + "return s;"), n * X


def else_if_arms(n: int) -> tuple[str, int]:
    arms = " else ".join(f"if (x == {n - i}) {{ s = x * {i}; }}\n" for i in range(n))
    return function("let s: int = 0;\n" + arms + "return s;"), X * (n - X)


def live_variables(n: int) -> tuple[str, int]:
    lets = "".join(f"let v{i}: int = x * {i};\n" for i in range(n))
    uses = "".join(f"x = x + v{i};\n" for i in range(n))
    return function(lets + uses + "return x;"), X + X * sum(range(n))


def call_chain(n: int) -> tuple[str, int]:
    """Only the first few calls run, so the stack stays shallow."""
    link = "fn g{0}(x: int): int {{ if (x == 0) {{ return {0}; }} return g{1}(x - 1) * 3; }}\n"
    links = "".join(link.format(i, i + 1) for i in range(n))
    return function("return g0(x);") + links + f"fn g{n}(x: int): int {{ return x; }}\n", X * 3**X


def loop_variables(n: int) -> tuple[str, int]:
    values = list(range(n))
    for _ in range(X):
        for i in range(n):
            values[i] += values[(i + 1) % n]
    lets = "".join(f"let v{i}: int = {i};\n" for i in range(n))
    updates = "".join(f"v{i} = v{i} + v{(i + 1) % n};\n" for i in range(n))
    uses = "".join(f"x = x + v{i};\n" for i in range(n))
    return function(lets + "while (x > 0) {\n" + updates + "x = x - 1;\n}\n" + uses + "return x;"), sum(values)


SHAPES: dict[str, Callable[[int], tuple[str, int]]] = {
    shape.__name__: shape
    for shape in (
        sum_terms,
        unused_terms,
        nested_parentheses,
        nested_ifs,
        nested_whiles,
        else_if_arms,
        live_variables,
        call_chain,
        loop_variables,
    )
}


def program(shape: str, n: int) -> tuple[Path, bytes]:
    """The file, and its output."""
    text, value = SHAPES[shape](n)
    return cached(f"{shape}-{n}.si", [Path(__file__)], lambda: text + MAIN), printed(value)


def printed(value: int) -> bytes:
    """As an `int`, which wraps."""
    return f"{(value + 2**31) % 2**32 - 2**31}\n".encode()
