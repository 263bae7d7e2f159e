"""What each pass of -O2 is worth."""

from pathlib import Path
from statistics import geometric_mean

import measure
from bench import Bench, execution
from sections.code import kernel_sources


def worth(bench: Bench) -> None:
    """Run time of the kernels and the everyday loops without each pass of -O2, as a multiple of that with all."""
    listing = measure.run([bench.sic_path, "--list-passes"]).stdout.decode().splitlines()
    names = [name for name, level, *_ in map(str.split, listing) if level == "-O2"]
    sources = [*kernel_sources(bench), *kernel_sources(bench, "everyday")]
    by_kernel = {source.stem: slowdowns(bench, source, names) for source in sources}
    rows = []
    for name in names:
        changed = {kernel: ratios[name] for kernel, ratios in by_kernel.items() if name in ratios}
        mean = geometric_mean(ratios.get(name, 1.0) for ratios in by_kernel.values())
        # A kernel that runs faster without the pass counts too.
        most = max(changed.items(), key=lambda item: max(item[1], 1 / item[1]), default=None)
        rows.append([f"`{name}`", str(len(changed)), f"{mean:.2f}", f"{most[0]} ({most[1]:.2f})" if most else "none"])
    caption = f"Run time of {len(by_kernel)} programs without a pass, as a multiple of that with every pass."
    bench.show(caption, ["Disabled", "Programs changed", "Geometric mean", "Most affected"], rows)


def slowdowns(bench: Bench, source: Path, names: list[str]) -> dict[str, float]:
    """The ratio for each pass that changes this kernel's executable. Any other would measure only noise."""
    expected = source.with_suffix(".out").read_bytes()
    builds = {"all": bench.sic(source, "-O2")}
    builds |= {name: bench.sic(source, f"-O2 --disable-pass={name}") for name in names}
    measure.race(builds, rounds=1)
    code = {name: build.product.read_bytes() for name, build in builds.items() if build.product}
    changing = [name for name in names if code[name] != code["all"]]
    samples = bench.race(source.stem, {name: execution(builds[name], expected) for name in ["all", *changing]}, 3)
    return {name: samples[name].seconds / samples["all"].seconds for name in changing}
