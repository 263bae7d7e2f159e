"""Scanners from re2c and flex, and parsers from Bison, print what gcc's builds print."""

import random
from pathlib import Path

import pytest

from tools import HERE, assert_same_as_gcc, run

GRAMMARS = HERE / "generators"

TOKENS = 'if else while SeLeCt fn x größe λ 漢字 v1.25 v3. 12 0xFFul 1.5e-3 .5 1.e "a\\"b" " //note (* *) <<= ... ; € @'


def expression(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["a", "b", "c", "0", "7", "2.5", "1e-3", f"{rng.random():.9f}"])
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "-({})", "({} <= {} ? {} : 1)", "max({}, {},\n{})"]
    return rng.choice(forms).format(*(expression(rng, rng.randrange(depth)) for _ in range(3)))


def statements() -> str:
    rng = random.Random(1)
    forms = ["{};", "{};", "a = {};", "b = {};", "c = (* one (* two *) *) {};", "{} 3;", "({};", "1 < 2 < {};"]
    lines = [rng.choice(forms).format(expression(rng, 6)) for _ in range(2000)]
    # These outgrow the parser's first stack and the scanner's first buffer.
    return "\n".join([*lines, "(" * 3000 + "a" + ")" * 3000 + ";", "0" * 40_000 + "1;"])


@pytest.mark.parametrize("style", ["", "--nested-ifs", "--bit-vectors", "--computed-gotos", "--case-ranges"])
def test_re2c(style: str, tmp_path: Path) -> None:
    run("re2c", *style.split(), GRAMMARS / "tokens.re", "-o", tmp_path / "tokens.c")
    assert ("goto *" in (tmp_path / "tokens.c").read_text()) == (style == "--computed-gotos")
    rng = random.Random(1)
    text = "".join(rng.choice(TOKENS.split()) + rng.choice(["", " ", "\n"]) for _ in range(50_000))
    assert_same_as_gcc(tmp_path, ["tokens.c"], text)


@pytest.mark.parametrize(
    ("tables", "parser"),
    [("-Cem", "-Dlr.type=lalr"), ("-Cf", "-Dparse.lac=full"), ("-CF", "--skeleton=glr.c")],
)
def test_flex_with_bison(tables: str, parser: str, tmp_path: Path) -> None:
    run("bison", parser, "--header=parser.h", "-o", "parser.c", GRAMMARS / "calculator.y", cwd=tmp_path)
    run("flex", tables, "-o", "scanner.c", GRAMMARS / "calculator.l", cwd=tmp_path)
    assert_same_as_gcc(tmp_path, ["parser.c", "scanner.c", "-lm"], statements())
