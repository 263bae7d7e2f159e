"""The output of the generators in examples/generators, each with a `main` that calls it many times."""

import subprocess
import sys
import tempfile
from pathlib import Path

from paths import ROOT
from workloads.files import Twins, cached_twins

FOLDER = ROOT / "examples" / "generators"

LINES = 200_000

# How often `main` calls each function: enough to dwarf the start of the process.
CALLS = {"boosted_trees": 5_000, "jacobian": 5_000}

# Fresh inputs for each call keep the branch predictor from learning one path.
MAIN_SI = """
fn main(): int {
    let input: [double; INPUTS];
    let output: [double; OUTPUTS];
    let seed: uint = 1;
    let sum = 0.0;
    for (call in 0..CALLS) {
        for (i in 0..INPUTS) {
            seed = seed * 1664525 + 1013904223;
            input[i] = (seed >> 8) as double / 16777216.0;
        }
        evaluate(input, output);
        sum += output[call % OUTPUTS];
    }
    out((sum * 1e12) as long);
    return 0;
}
"""
MAIN_C = r"""
int printf(const char *, ...);
int main(void) {
    double input[INPUTS], output[OUTPUTS];
    unsigned seed = 1;
    double sum = 0.0;
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < INPUTS; i++) {
            seed = seed * 1664525 + 1013904223;
            input[i] = (double)(seed >> 8) / 16777216.0;
        }
        evaluate(input, output);
        sum += output[call % OUTPUTS];
    }
    printf("%ld\n", (long)(sum * 1e12));
    return 0;
}
"""


def twins(name: str, lines: int) -> Twins:
    """Needs the packages in examples/generators/requirements.txt, unless the files are cached."""
    script = FOLDER / f"{name}.py"

    def generate() -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, script, f"--lines={lines}", "--out-dir", folder, "--write-only"], check=True
            )
            si, c = (Path(folder, f"{name}.{suffix}").read_text() for suffix in ("si", "c"))
        calls = str(CALLS[name])
        return si + MAIN_SI.replace("CALLS", calls), c + MAIN_C.replace("CALLS", calls)

    return cached_twins(f"{name}-{lines}", [Path(__file__), script, FOLDER / "twins.py"], generate)
