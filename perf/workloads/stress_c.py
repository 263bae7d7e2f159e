"""The stress shapes as C, and shapes that only C has. As there, each defines `f(x)` and gives what it returns."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from workloads import stress
from workloads.files import cached
from workloads.stress import X

THIS = Path(__file__)

# Structs and statement expressions nest only so far, so their shapes repeat a nest this deep.
NEST = 100

MAIN = rf"""long read(int, void *, unsigned long);
int printf(const char *, ...);
int main(void) {{ char nothing; printf("%d\n", f(read(0, &nothing, 1) + {X})); return 0; }}
"""


def twin(shape: str, n: int) -> tuple[str, int]:
    """The Si shapes differ from C only in their declarations."""
    text, value = stress.SHAPES[shape](n)
    head = re.compile(r"fn (\w+)\(x: int\): int")
    prototypes = "".join(f"static int {name}(int);\n" for name in head.findall(text))
    return prototypes + re.sub(r"let (\w+): int", r"int \1", head.sub(r"static int \1(int x)", text)), value


def function(body: str) -> str:
    return f"static int f(int x) {{\n{body}\n}}\n"


def each(n: int, piece: str) -> str:
    """`n` copies, in which `@` is the copy's number and `$` the next one's."""
    return "".join(piece.replace("@", str(i)).replace("$", str(i + 1)) for i in range(n))


def macros(n: int) -> tuple[str, int]:
    return each(n, "#define M@(a) ((a) + @)\n") + function(each(n, "x = M@(x);\n") + "return x;"), X + sum(range(n))


def redefined_macro(n: int) -> tuple[str, int]:
    return function(each(n, "#define M @\nx += M;\n#undef M\n") + "return x;"), X + sum(range(n))


def macro_chain(n: int) -> tuple[str, int]:
    return each(n, "#define M@ x + M$\n") + f"#define M{n} 0\n" + function("return M0;"), n * X


def function_macro_chain(n: int) -> tuple[str, int]:
    return each(n, "#define M@(a) a + M$(a)\n") + f"#define M{n}(a) 0\n" + function("return M0(x);"), n * X


def macros_in_arguments(n: int) -> tuple[str, int]:
    """Each level of a nest rescans those within it, as the standard says. So the nests grow in number, not depth."""
    depth = 20
    nest = f"x = {'NEXT(' * depth}x{')' * depth};\n"
    return "#define NEXT(a) (a + 1)\n" + function(nest * (n // depth) + "return x;"), X + n // depth * depth


def macro_parameters(n: int) -> tuple[str, int]:
    definition = f"#define SUM({each(n, 'p@, ')}...) {each(n, 'p@ + ')}__VA_ARGS__\n"
    return definition + function(f"return SUM({each(n, 'x * @, ')}0);"), X * sum(range(n))


def pasted_names(n: int) -> tuple[str, int]:
    step = "#define STEP(a, b) int v##b = v##a + sizeof #a;\n"
    body = "int v0 = x;\n" + each(n, "STEP(@, $)\n") + f"return v{n};"
    return step + function(body), X + sum(len(str(i)) + 1 for i in range(n))


def nested_conditionals(n: int) -> tuple[str, int]:
    taken, skipped = each(n, "#if $ > @\nx++;\n") + "#endif\n" * n, "#if 0\nx--;\n" * n + "#endif\n" * n
    return function(taken + skipped + "return x;"), X + n


def elif_arms(n: int) -> tuple[str, int]:
    return function("#if 0\n" + each(n, f"#elif $ == {n}\nreturn x + @;\n") + "#endif"), X + n - 1


def includes(n: int) -> tuple[str, int]:
    """Each header is included ten times, and half of them rely on `#pragma once`."""
    count = n // 10
    for i in range(count):
        text = f"#pragma once\nx += {i};\n" if i % 2 else f"#ifndef H{i}\n#define H{i}\nx += {i};\n#endif\n"
        cached(f"headers/{i}.h", [THIS], functools.partial(str, text))
    return function(each(count, '#include "headers/@.h"\n') * 10 + "return x;"), X + sum(range(count))


def line_markers(n: int) -> tuple[str, int]:
    return function(each(n, '#line $ "part@.y"\nx += __LINE__;\n') + "return x;"), X + sum(range(n + 1))


def typedef_chain(n: int) -> tuple[str, int]:
    return "typedef int T0;\n" + each(n, "typedef T@ T$;\n") + function(each(n, "x += (T$)1;\n") + "return x;"), X + n


def pointer_chain(n: int) -> tuple[str, int]:
    body = "T0 p0 = x;\n" + each(n, "T$ p$ = &p@;\n") + f"return {'*' * n}p{n};"
    return "typedef int T0;\n" + each(n, "typedef T@ *T$;\n") + function(body), X


def nested_declarator(n: int) -> tuple[str, int]:
    return function(f"int {'(*' * n}p{')' * n} = 0;\nreturn x + sizeof p;"), X + 8


def structs(n: int) -> tuple[str, int]:
    uses = each(n, "{ struct S@ s = {1, x}; x = s.a + s.b; }\n")
    return each(n, "struct S@ { char a; int b; };\n") + function(uses + "return x;"), X + n


def nested_structs(n: int) -> tuple[str, int]:
    declaration = "struct {\n" * NEST + "int x;\n" + "} s;\n" * (NEST - 1) + f"}} s = {'{' * NEST}x{'}' * NEST};\n"
    return function(f"{{ {declaration}x = {'s.' * NEST}x + 1; }}\n" * (n // NEST) + "return x;"), X + n // NEST


def members(n: int) -> tuple[str, int]:
    declaration = "struct Wide {\n" + each(n, "int m@;\n") + "};\n"
    values = "".join(f".m{i} = x + {i},\n" for i in reversed(range(n)))
    body = f"struct Wide w = {{\n{values}}};\nreturn " + each(n, "w.m@ +\n") + "0;"
    return declaration + function(body), n * X + sum(range(n))


def bit_fields(n: int) -> tuple[str, int]:
    declaration = "static struct {\n" + each(n, "unsigned m@ : 5;\n") + "} w;\n"
    body = each(n, "w.m@ = x + @;\n") + "return " + each(n, "w.m@ +\n") + "0;"
    return declaration + function(body), sum((X + i) % 32 for i in range(n))


def enum_cases(n: int) -> tuple[str, int]:
    """Each case falls into the next."""
    body = "int s = 0;\nswitch (x) {\n" + each(n, "case E@: s += E@;\n") + "}\nreturn s;"
    return "enum {\n" + each(n, "E@,\n") + "};\n" + function(body), sum(range(X, n))


def nested_scopes(n: int) -> tuple[str, int]:
    return function("{ int y = x + 1; int x = y;\n" * n + "return x;" + "}" * n), X + n


def nested_statement_expressions(n: int) -> tuple[str, int]:
    nest = "({ x++;\n" * NEST + "x" + "; })" * NEST + ";\n"
    return function(nest * (n // NEST) + "return x;"), X + n // NEST * NEST


def labels(n: int) -> tuple[str, int]:
    """They run from the last to the first."""
    steps = each(n, "L$: x += @; goto L@;\n")
    return function(f"goto L{n};\nL0: return x;\n{steps}"), X + sum(range(n))


def gotos_to_one_label(n: int) -> tuple[str, int]:
    steps = each(n, f"s += x; if (s == {(n - 1) * X}) goto done;\n")
    return function(f"int s = 0;\n{steps}done: return s;"), (n - 1) * X


def state_machine(n: int) -> tuple[str, int]:
    """As a scanner's: jumps in every direction, which make loops with many entries."""
    states = "".join(
        f"S{i}: s += {i}; if (--x < -1000) return s; if (s & 1) goto S{(7 * i + 1) % n};\n" for i in range(n)
    )
    total = state = 0
    for _ in range(X + 1001):
        total += state
        state = (7 * state + 1 if total & 1 else state + 1) % n
    return function(f"int s = 0;\n{states}goto S0;"), total


def computed_gotos(n: int) -> tuple[str, int]:
    """As an interpreter's: each label ends in a jump that could reach them all."""
    table = "static void *const next[] = {\n" + each(n + 1, "&&L@,\n") + "};\n"
    steps = each(n, "L@: s += @; goto *next[++x];\n")
    return function(f"{table}int s = 0;\ngoto *next[x];\n{steps}L{n}: return s;"), sum(range(X, n))


def statics(n: int) -> tuple[str, int]:
    steps = each(n, "{ static int *p = &g@; x += (*p)++; }\n")
    return each(n, "static int g@;\nstatic int g@ = @;\n") + function(steps + "return x;"), X + sum(range(n))


def parameters(n: int) -> tuple[str, int]:
    callee = "static int g(" + each(n, "int p@,\n") + "int last) { return " + each(n, "p@ +\n") + "last; }\n"
    return callee + function("return g(" + each(n, "x + @,\n") + "0);"), n * X + sum(range(n))


def long_string(n: int) -> tuple[str, int]:
    text = "static const char text[] =\n" + each(n, '"piece\\t@\\x21"\n') + ";\n"
    body = "int s = 0;\nfor (const char *p = text + x; *p; p++) s += *p;\nreturn s;"
    return text + function(body), sum(each(n, "piece\t@!").encode()[X:])


def string_table(n: int) -> tuple[str, int]:
    table = "static const char *const names[] = {\n" + each(n, '"name@",\n') + "};\n"
    body = f"for (int i = 0; i < {n}; i++) x += names[i][4];\nreturn x;"
    return table + function(body), X + sum(ord(str(i)[0]) for i in range(n))


def designated_table(n: int) -> tuple[str, int]:
    """From the last element to the first, and then each again."""
    first = "".join(f"[{i}] = {{1, 2}},\n" for i in reversed(range(n)))
    table = f"static const struct {{ int a, b; }} table[] = {{\n{first}" + each(n, "[@].b = @,\n") + "};\n"
    body = f"for (int i = 0; i < {n}; i++) x += table[i].a + table[i].b;\nreturn x;"
    return table + function(body), X + n + sum(range(n))


SHAPES: dict[str, Callable[[int], tuple[str, int]]] = {
    **{shape: functools.partial(twin, shape) for shape in stress.SHAPES},
    **{
        shape.__name__: shape
        for shape in (
            macros,
            redefined_macro,
            macro_chain,
            function_macro_chain,
            macros_in_arguments,
            macro_parameters,
            pasted_names,
            nested_conditionals,
            elif_arms,
            includes,
            line_markers,
            typedef_chain,
            pointer_chain,
            nested_declarator,
            structs,
            nested_structs,
            members,
            bit_fields,
            enum_cases,
            nested_scopes,
            nested_statement_expressions,
            labels,
            gotos_to_one_label,
            state_machine,
            computed_gotos,
            statics,
            parameters,
            long_string,
            string_table,
            designated_table,
        )
    },
}


def program(shape: str, n: int) -> tuple[Path, bytes]:
    """The file, and its output."""
    text, value = SHAPES[shape](n)
    return cached(f"{shape}-{n}.c", [THIS, Path(stress.__file__)], lambda: text + MAIN), stress.printed(value)
