"""For each seed, a function with a random signature and a call of it. Each side checks what the other sent."""

import random
from typing import NamedTuple

from abi_types import DOUBLE, FLOAT, Leaf, Record, Scalar, Types, leaves

PRELUDE = """#include <stdarg.h>
long opaque(long);
void same(const char *, long, long), same_real(const char *, double, double), attempt(int, void (*)(void));
"""


class Sides(NamedTuple):
    shared: str
    caller: str
    callee: str


class Value(NamedTuple):
    name: str
    type: Scalar | Record
    leaves: list[Leaf]

    def declared(self) -> str:
        return f"{self.type.name} {self.name}"

    def made(self) -> list[str]:
        return [f"{self.declared()};", *(f"{leaf.path} = {leaf.made};" for leaf in self.leaves)]

    def checked(self) -> list[str]:
        return [leaf.checked for leaf in self.leaves]

    def fetched(self) -> list[str]:
        return [f"{self.declared()} = va_arg(list, {promoted(self.type).name});", *self.checked()]


def promoted(of: Scalar | Record) -> Scalar | Record:
    if isinstance(of, Scalar) and 0 < of.bits < 32:
        return Scalar("signed int", 32)
    return DOUBLE if of == FLOAT else of


def function(head: str, statements: list[str]) -> str:
    return f"{head} {{\n" + "".join(f"    {statement}\n" for statement in statements) + "}\n"


def sides(seed: int) -> Sides:
    rng = random.Random(seed)
    types = Types(rng, f"t{seed}")
    share_of_records = rng.choice([0.15, 0.5, 0.9])
    kinds = [types.any(share_of_records) for _ in range(rng.choice([0, 1, 2, 3, 5, 7, 9, 12, 20]))]
    is_variadic = bool(kinds) and rng.random() < 0.35
    n_fixed = rng.randint(1, min(len(kinds), 9)) if is_variadic else len(kinds)
    if is_variadic:
        # `va_start` may not name a type that would be promoted.
        kinds[n_fixed - 1] = promoted(kinds[n_fixed - 1])

    def value(name: str, of: Scalar | Record) -> Value:
        return Value(name, of, list(leaves(rng, name, of)))

    arguments = [value(f"a{i}", kind) for i, kind in enumerate(kinds)]
    result = value("result", types.any(0.7)) if rng.random() < 0.9 else None
    fixed, extra = arguments[:n_fixed], arguments[n_fixed:]
    parameters = ", ".join([argument.declared() for argument in fixed] + ["..."] * is_variadic) or "void"
    head = f"{result.type.name if result else 'void'} f{seed}({parameters})"
    shared = [*types.definitions, f"{head};", f"extern const long layout{seed}[];"]

    body = [check for argument in fixed for check in argument.checked()]
    helper = ""
    if is_variadic:
        n_here = rng.choice([len(extra), len(extra), rng.randint(0, len(extra))])
        body += ["va_list list;", f"va_start(list, {fixed[-1].name});"]
        body += [line for argument in extra[:n_here] for line in argument.fetched()]
        if extra[n_here:]:
            # The list itself goes back to the other compiler.
            shared.append(f"void rest{seed}(va_list);")
            rest = [line for argument in extra[n_here:] for line in argument.fetched()]
            helper = function(f"void rest{seed}(va_list list)", rest)
            body.append(f"rest{seed}(list);")
        body.append("va_end(list);")
    if result:
        body += [*result.made(), "return result;"]

    layout = [f"{measure}({record.name})" for record in types.records for measure in ("sizeof", "_Alignof")]
    steps = [f'same("{figure}", {figure}, layout{seed}[{i}]);' for i, figure in enumerate(layout)]
    steps += [line for argument in arguments for line in argument.made()]
    target = f"f{seed}"
    if rng.random() < 0.3:
        steps.append(f"__typeof__({target}) *volatile pointer = {target};")
        target = "pointer"
    call = f"{target}({', '.join(argument.name for argument in arguments)});"
    steps += [f"{result.declared()} = {call}", *result.checked()] if result else [call]
    return Sides(
        "\n".join(shared) + "\n",
        helper + function(f"void call{seed}(void)", steps),
        f"const long layout{seed}[] = {{{', '.join([*layout, '0'])}}};\n" + function(head, body),
    )


def files(seeds: range) -> dict[str, str]:
    shared, callers, callees = ("\n".join(texts) for texts in zip(*map(sides, seeds), strict=True))
    main = function("int main(void)", [f"attempt({seed}, call{seed});" for seed in seeds])
    include = '#include "shared.h"\n\n'
    return {"shared.h": PRELUDE + shared, "caller.c": include + callers + main, "callee.c": include + callees}
