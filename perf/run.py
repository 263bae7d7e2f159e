#!/usr/bin/env python3
"""Measures sic against C compilers, checks every output, and prints each figure beside its goal."""

import argparse
import datetime
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chart
import measure
from bench import Bench
from paths import CACHE, ROOT
from sections import c, code, loading, memory, passes, scaling, throughput, trees
from workloads import generated

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "compile": throughput.six_programs,
    "memory": memory.budgets,
    "small": throughput.small,
    "loading": loading.loading,
    "scaling": scaling.scaling,
    "table": throughput.table,
    "styles": throughput.layouts,
    "kernels": code.kernels,
    "everyday": code.everyday,
    "untuned": code.untuned,
    "passes": passes.worth,
    "real": code.real,
    "trees": trees.race,
    "others": throughput.others,
    "c-compile": c.six_programs,
    "c-small": c.small,
    "c-generators": c.generators,
    "c-programs": c.real_programs,
    "c-scaling": scaling.scaling_of_c,
}
SECTIONS_HELP = "default: all; `c` means every one that begins with `c-`"
CHART_HELP = "Draws docs/compile-vs-run.svg from the saved results of `real`."


def main() -> int:
    options = parse_arguments()
    CACHE.mkdir(parents=True, exist_ok=True)
    saved = CACHE / ("results-quick.json" if options.quick else "results.json")
    results = json.loads(saved.read_text()) if saved.exists() else {}
    to_measure = [name for name in options.sections if name != "chart"]
    sic = Path(options.sic).resolve() if options.sic else build_sic() if to_measure else Path()
    if options.quick:
        print("These sizes check the harness. The goals are for the full sizes.\n")

    failed = []
    for name in options.sections:
        print(f"## {name}\n", flush=True)
        bench = Bench(sic, options.quick)
        try:
            if name == "chart":
                draw_chart(bench, results)
                continue
            SECTIONS[name](bench)
        except (measure.CheckError, subprocess.CalledProcessError, OSError) as error:
            print(f"error: {error}\n", file=sys.stderr)
            failed.append(name)
        else:
            results[name] = record(bench)
            saved.write_text(json.dumps(results, indent=1) + "\n")
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def parse_arguments() -> argparse.Namespace:
    summaries = {**{name: section.__doc__ for name, section in SECTIONS.items()}, "chart": CHART_HELP}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="sections:\n" + "\n".join(f"  {name:14}{summary}" for name, summary in summaries.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=list(summaries), help=SECTIONS_HELP)
    parser.add_argument("--sic", metavar="PATH", help="the compiler to measure; default: a fresh release build")
    parser.add_argument("--quick", action="store_true", help="small sizes and single runs, to try the harness")
    options = parser.parse_args()
    of_c = [name for name in SECTIONS if name.startswith("c-")]
    options.sections = [name for given in options.sections for name in (of_c if given == "c" else [given])]
    for name in options.sections:
        if name not in summaries:
            parser.error(f"unknown section {name}; choose from {', '.join(summaries)}")
    return options


def build_sic() -> Path:
    target = ROOT / "target"
    if subprocess.run(["cargo", "build", "--release", "--target-dir", target], cwd=ROOT, check=False).returncode:
        sys.exit("error: sic did not build")
    return target / "release" / "sic"


def record(bench: Bench) -> dict[str, Any]:
    return {
        "date": datetime.date.today().isoformat(),
        "processor": measure.processor(),
        "cores": len(os.sched_getaffinity(0)),
        "versions": [measure.version(tool) for tool in ("tcc", "gcc", "clang", "node") if shutil.which(tool)],
        "samples": {
            workload: {name: sample._asdict() for name, sample in samples.items()}
            for workload, samples in bench.samples.items()
        },
        "goals": [{**goal._asdict(), "met": goal.is_met()} for goal in bench.goals],
        "markdown": "\n\n".join(bench.markdown),
    }


def draw_chart(bench: Bench, results: dict[str, Any]) -> None:
    if "real" not in results:
        raise measure.CheckError("the chart needs the results of the section `real`: run that first")
    path = (CACHE if bench.quick else ROOT / "docs") / "compile-vs-run.svg"
    path.write_text(chart.draw(results["real"], bench.size(generated.LINES)), encoding="utf-8")
    print(f"Wrote {path.relative_to(ROOT)}.\n")


if __name__ == "__main__":
    sys.exit(main())
