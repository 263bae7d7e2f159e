"""Random C types, and random values of them."""

import random
from collections.abc import Iterator
from typing import NamedTuple


class Scalar(NamedTuple):
    name: str
    # Of an integer or a bit-field. Floats have 0.
    bits: int


class Array(NamedTuple):
    element: "Type"
    length: int


class Record(NamedTuple):
    name: str
    members: dict[str, "Type"]


Type = Scalar | Array | Record

INTEGERS = [
    Scalar(f"{sign} {name}", bits)
    for sign in ("signed", "unsigned")
    for name, bits in (("char", 8), ("short", 16), ("int", 32), ("long", 64))
] + [Scalar("_Bool", 1)]
FLOAT, DOUBLE, POINTER = Scalar("float", 0), Scalar("double", 0), Scalar("void *", 64)


class Leaf(NamedTuple):
    """One scalar within a value."""

    path: str
    made: str
    checked: str


class Types:
    """Makes types, and collects their definitions."""

    def __init__(self, rng: random.Random, prefix: str) -> None:
        self.rng = rng
        self.prefix = prefix
        self.definitions: list[str] = []
        self.records: list[Record] = []
        # Either kind of register must sometimes run out first.
        self.share_of_floats = rng.choice([0.1, 0.5, 0.5, 0.9])

    def scalar(self) -> Scalar:
        return self.rng.choice([FLOAT, DOUBLE] if self.rng.random() < self.share_of_floats else [*INTEGERS, POINTER])

    def any(self, share_of_records: float, depth: int = 2) -> Scalar | Record:
        return self.record(depth - 1) if depth and self.rng.random() < share_of_records else self.scalar()

    def record(self, depth: int) -> Record:
        rng = self.rng
        members: dict[str, Type] = {}
        share_of_bit_fields = rng.choice([0, 0, 0, 0.4, 0.9])
        # Most are small, since only those of up to 16 bytes go in registers.
        count = rng.choices([0, 1, 2, 3, 4, 7], [1, 12, 16, 8, 4, 2])[0]
        body = " ".join(
            (self.bit_field(members) if rng.random() < share_of_bit_fields else self.member(members, depth)) + ";"
            for _ in range(count)
        )
        # C wants a named member beside unnamed bit-fields.
        if share_of_bit_fields and not any(isinstance(member, Scalar) for member in members.values()):
            members["named"] = named = self.scalar()
            body += f" {named.name} named;"
        record = Record(f"{'union' if rng.random() < 0.2 else 'struct'} {self.prefix}_{len(self.records)}", members)
        # Alignment can leave an eightbyte with nothing in it.
        attributes = ["", "packed", "aligned(16)", "packed, aligned(4)", "aligned(32)"]
        attribute = rng.choices(attributes, [80, 10, 6, 3, 1])[0]
        # clang's `va_arg` loses its place after an aligned record that is empty.
        attribute = attribute if members else ""
        text = f"{record.name} {{ {body} }}" + (f" __attribute__(({attribute}));" if attribute else ";")
        if rng.random() < 0.06:
            text = f"#pragma pack(push, {rng.choice([1, 2, 4])})\n{text}\n#pragma pack(pop)"
        self.definitions.append(text)
        self.records.append(record)
        return record

    def member(self, members: dict[str, Type], depth: int) -> str:
        rng = self.rng
        element = self.any(0.25, depth)
        name = f"m{len(members)}"
        lengths = rng.choices([[], [rng.randint(1, 4)], [2, rng.randint(1, 2)], [rng.randint(5, 17)]], [40, 8, 2, 1])[0]
        # clang 14 can crash on an array of empty records.
        lengths = [] if isinstance(element, Record) and not element.members else lengths
        members[name] = element
        for length in reversed(lengths):
            members[name] = Array(members[name], length)
        attribute = rng.choices(["", " __attribute__((aligned(8)))", " __attribute__((packed))"], [40, 1, 1])[0]
        return f"{element.name} {name}{''.join(f'[{length}]' for length in lengths)}{attribute}"

    def bit_field(self, members: dict[str, Type]) -> str:
        base = self.rng.choice(INTEGERS)
        width = self.rng.choice([self.rng.randint(1, base.bits), self.rng.randint(1, min(base.bits, 7)), base.bits])
        if self.rng.random() < 0.2:
            return f"{base.name} : {self.rng.choice([0, width])}"
        name = f"m{len(members)}"
        members[name] = Scalar(base.name, width)
        return f"{base.name} {name} : {width}"


def leaves(rng: random.Random, path: str, of: Type) -> Iterator[Leaf]:
    """A random value. A union holds one of its members."""
    if isinstance(of, Array):
        for i in sorted({0, rng.randrange(of.length), of.length // 2, of.length - 1}):
            yield from leaves(rng, f"{path}[{i}]", of.element)
    elif isinstance(of, Record):
        names = list(of.members)
        for name in [rng.choice(names)] if names and of.name.startswith("union") else names:
            yield from leaves(rng, f"{path}.{name}", of.members[name])
    elif of.bits == 0:
        real = rng.randrange(-(1 << 23), 1 << 23) / 64 if of == FLOAT else rng.uniform(-1e9, 1e9)
        yield Leaf(path, f"({of.name}){real.hex()}", f'same_real("{path}", {path}, {real.hex()});')
    else:
        # It is cut from a wider number, so a register may hold rubbish above it.
        wide = rng.getrandbits(1 if of.name == "_Bool" else 64)
        value = wide % (1 << of.bits)
        if of.name.startswith("signed") and value >> (of.bits - 1):
            value += (1 << 64) - (1 << of.bits)
        yield Leaf(path, f"({of.name})opaque({wide:#x})", f'same("{path}", (long){path}, {value:#x});')
