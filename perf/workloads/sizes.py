"""Programs that matter for their size alone: tiny, numerous, huge, all data, or all errors."""

import random
from pathlib import Path

from paths import INPUTS, is_fresh
from workloads import shapes
from workloads.files import Twins, cached, cached_twins, write_whole

THIS = Path(__file__)

TEN_LINES_SI = """fn main(): int {
    let sum: int = 0;
    let i: int = 1;
    while (i <= 10) {
        sum = sum + i;
        i = i + 1;
    }
    out(sum);
    return 0;
}
"""
TEN_LINES_C = r"""int printf(const char *, ...);
int main(void) {
    int sum = 0, i = 1;
    while (i <= 10) {
        sum = sum + i;
        i = i + 1;
    }
    printf("%d\n", sum);
    return 0;
}
"""
TEN_LINES_WITH_HEADERS = r"""#include <math.h>
#include <stdio.h>
int main(void) {
    double sum = 0;
    for (int i = 1; i <= 10; i++) {
        sum += sqrt(i) * sin(i);
    }
    printf("%.6f\n", sum);
    return 0;
}
"""


def ten_lines() -> Twins:
    return cached_twins("ten-lines", [THIS], lambda: (TEN_LINES_SI, TEN_LINES_C))


def ten_lines_with_headers() -> Path:
    return cached("ten-lines-with-headers.c", [THIS], lambda: TEN_LINES_WITH_HEADERS)


def batch(n_files: int) -> list[Twins]:
    """Different programs of about fifty lines each."""
    files = [Twins(INPUTS / "batch" / f"p{i}.si", INPUTS / "batch" / f"p{i}.c") for i in range(n_files)]
    for seed, twins in enumerate(files):
        if not is_fresh(twins.c, [THIS, Path(shapes.__file__)]):
            for path, text in zip(twins, shapes.generate("functions", 20, seed), strict=True):
                write_whole(path, text)
    return files


def repeated(lines: int, copies: int) -> Path:
    """Renamed copies of the `functions` workload in one file. It prints the original's output once for each."""
    original = shapes.twins("functions", lines).si

    def generate() -> str:
        text = original.read_text()
        parts = [
            text.replace("_fn_", f"_f{k}_").replace("drive_", f"part{k}_").replace("fn main", f"fn main{k}")
            for k in range(copies)
        ]
        calls = "".join(f"    main{k}();\n" for k in range(copies))
        return "".join(parts) + f"fn main(): int {{\n{calls}    return 0;\n}}\n"

    return cached(f"functions-{lines}x{copies}.si", [THIS, original], generate)


def repeated_statement(name: str, statement: str, count: int) -> Path:
    """`count` copies of a statement on `a` and `b`, fifty to a function."""

    def generate() -> str:
        body = f"    {statement}\n" * 50
        functions = (f"pub fn f{i}(a: int, b: int): int {{\n{body}    return a;\n}}\n" for i in range(count // 50))
        return "".join(functions) + "fn main(): int { return 0; }\n"

    return cached(f"{name}-{count}.si", [THIS], generate)


def table(count: int) -> Twins:
    """A constant table of doubles at full precision. Both twins print a checksum of it."""

    def generate() -> tuple[str, str]:
        rng = random.Random(1)
        rows = "".join(", ".join(repr(rng.uniform(-1, 1)) for _ in range(5)) + ",\n" for _ in range(count // 5))
        si = f"""const TABLE: [double; {count}] = [\n{rows}];
fn main(): int {{
    let sum = 0.0;
    for (i in 0..len(TABLE)) {{ sum += TABLE[i]; }}
    out((sum * 1e12) as long);
    return 0;
}}
"""
        c = f"""int printf(const char *, ...);
static const double TABLE[{count}] = {{\n{rows}}};
int main(void) {{
    double sum = 0.0;
    for (int i = 0; i < {count}; i++) sum += TABLE[i];
    printf("%ld\\n", (long)(sum * 1e12));
    return 0;
}}
"""
        return si, c

    return cached_twins(f"table-{count}", [THIS], generate)


def struct_table(count: int) -> Twins:
    """A constant table of a tree model's nodes. Both twins print a checksum of it."""

    def generate() -> tuple[str, str]:
        rng = random.Random(1)
        nodes = [(rng.randrange(100), rng.uniform(-1, 1), *rng.sample(range(1 << 16), 2)) for _ in range(count)]
        si_rows = "".join(f"Node {{ feature: {f}, threshold: {t!r}, kids: [{a}, {b}] }},\n" for f, t, a, b in nodes)
        c_rows = "".join(f"{{ .feature = {f}, .threshold = {t!r}, .kids = {{{a}, {b}}} }},\n" for f, t, a, b in nodes)
        si = f"""struct Node {{ feature: int, threshold: double, kids: [ushort; 2] }}
const NODES: [const Node] = [\n{si_rows}];
fn main(): int {{
    let sum = 0.0;
    for (i in 0..len(NODES)) {{ sum += NODES[i].threshold * NODES[i].kids[NODES[i].feature & 1] as double; }}
    out(sum as long);
    return 0;
}}
"""
        c = f"""int printf(const char *, ...);
struct Node {{ int feature; double threshold; unsigned short kids[2]; }};
static const struct Node NODES[{count}] = {{\n{c_rows}}};
int main(void) {{
    double sum = 0.0;
    for (int i = 0; i < {count}; i++) sum += NODES[i].threshold * NODES[i].kids[NODES[i].feature & 1];
    printf("%ld\\n", (long)sum);
    return 0;
}}
"""
        return si, c

    return cached_twins(f"struct-table-{count}", [THIS], generate)
