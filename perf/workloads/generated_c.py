"""The models of examples/generators, in the C of CasADi's and tl2cgen's own generators. `main` has its own file."""

import contextlib
import itertools
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from paths import INPUTS, is_fresh
from workloads import generated
from workloads.files import write_whole

CALLS = 5_000

CASADI_CALL = """int jacobian(const double **, double **, long long *, double *, int);
static void evaluate(const double *input, double *output) {
    static long long integers[1 + N_INTEGERS];
    static double work[1 + N_DOUBLES];
    jacobian(&input, &output, integers, work, 0);
}
"""
TL2CGEN_CALL = """#include "header.h"
static void evaluate(const double *input, double *output) {
    union Entry row[INPUTS];
    for (int i = 0; i < INPUTS; i++) row[i].fvalue = input[i];
    *output = 0;
    predict(row, 0, output);
}
"""


def sources(name: str, write: Callable[[Path], tuple[str, dict[str, int]]]) -> list[Path]:
    """`write` fills a folder, and gives the text of `evaluate` and the macros that it and `main` need."""
    folder = INPUTS / name
    main = folder / "calls.c"
    if not is_fresh(main, [Path(__file__), Path(generated.__file__), *generated.FOLDER.glob("*.py")]):
        print(f"generating {name}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        sys.path.append(str(generated.FOLDER))
        with contextlib.redirect_stdout(sys.stderr):
            evaluate, macros = write(folder)
        defines = "".join(f"#define {macro} {value}\n" for macro, value in {**macros, "CALLS": CALLS}.items())
        write_whole(main, defines + evaluate + generated.MAIN_C)
    return sorted(folder.glob("*.c"))


def from_casadi(lines: int) -> list[Path]:
    def write(folder: Path) -> tuple[str, dict[str, int]]:
        import casadi

        import jacobian

        sizes = (jacobian.jacobian(*jacobian.MODELS["chain"], steps) for steps in itertools.count(1))
        f = next(f for f in sizes if f.n_instructions() >= lines)
        generator = casadi.CodeGenerator("jacobian.c")
        generator.add(f)
        generator.generate(f"{folder}/")
        return CASADI_CALL, {
            "INPUTS": f.nnz_in(0),
            "OUTPUTS": f.nnz_out(0),
            "N_INTEGERS": f.sz_iw(),
            "N_DOUBLES": f.sz_w(),
        }

    return sources(f"casadi-{lines}", write)


def from_tl2cgen(lines: int) -> list[Path]:
    def write(folder: Path) -> tuple[str, dict[str, int]]:
        import numpy as np
        import tl2cgen
        import treelite

        import boosted_trees

        rows = np.random.default_rng(1).random((5000, boosted_trees.FEATURES))
        booster = boosted_trees.train(rows, max(1, lines // boosted_trees.LINES_PER_TREE))
        tl2cgen.generate_c_code(treelite.frontend.from_lightgbm(booster), folder, {"parallel_comp": 8})
        return TL2CGEN_CALL, {"INPUTS": boosted_trees.FEATURES, "OUTPUTS": 1}

    return sources(f"tl2cgen-{lines}", write)


GENERATORS = {"CasADi": from_casadi, "tl2cgen": from_tl2cgen}
