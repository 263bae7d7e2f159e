"""wasm2c's output, with its runtime, prints what gcc's build prints."""

from pathlib import Path

from tools import HERE, ROOT, SIC, assert_same_as_gcc, run

RUNTIME = Path("/usr/share/wabt/wasm2c")


def check(folder: Path, host: str, stdin: str = "") -> None:
    run("wasm2c", "module.wasm", "--module-name=module", "-o", "module.c", cwd=folder)
    sources: list[str | Path] = ["module.c", HERE / "generators" / host, RUNTIME / "wasm-rt-impl.c"]
    assert_same_as_gcc(folder, ["-I.", f"-I{RUNTIME}", *sources, "-lm"], stdin)


def test_tables_and_traps(tmp_path: Path) -> None:
    run("wat2wasm", HERE / "generators" / "machine.wat", "-o", tmp_path / "module.wasm")
    check(tmp_path, "machine_host.c")


def test_the_self_hosting_compiler_compiles_itself(tmp_path: Path) -> None:
    source = ROOT / "examples" / "selfhost" / "compiler.si"
    run(SIC, "-O2", "--emit=wasm", source, "-o", tmp_path / "module.wasm")
    check(tmp_path, "wasi_host.c", source.read_text())
