//! Builds and runs the programs in `examples/`, and those that `perf/` times. Those in Python are in `python/tests/`.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Status, repo_path, require, run, run_executable, sic, temp_dir, wasi, write_file};

const LEVELS: [&str; 3] = ["-O0", "-O1", "-O2"];

/// Compiles a file of the repository to `folder/name`.
fn build(source: impl AsRef<Path>, options: &[&str], folder: &Path, name: &str) -> PathBuf {
    let output = folder.join(name);
    run(sic().current_dir(repo_path("")).args(options).arg(source.as_ref()).arg("-o").arg(&output)).expect_success();
    output
}

#[test]
fn hello() {
    let outcome = run(sic().arg("--run").arg(repo_path("examples/hello.si"))).expect_success();
    assert_eq!(outcome.stdout_text(), "Hello from Si. The sum of the first 100 squares is 338350\n");
}

#[test]
fn filter_refills_paragraphs() {
    let folder = temp_dir();
    // Eight of these fill 71 columns. The long word outgrows both the word buffer and one read.
    let (word, long_word) = ("déjà-vus", "x".repeat(70_000));
    let input = format!("  {}\r\n\r\n\r\na\tb\n{long_word} c", [word; 9].join("\n"));
    let expected = format!("{}\n{word}\n\na b\n{long_word}\nc\n", [word; 8].join(" "));
    for level in LEVELS {
        let wrap = build("examples/filter/wrap.si", &[level], folder.path(), "wrap");
        assert_eq!(run_executable(&wrap, input.as_bytes()).expect_success().stdout_text(), expected, "{level}");
        assert_eq!(run_executable(&wrap, b"").expect_success().stdout_text(), "", "{level}");
    }
}

#[test]
fn kernel_is_called_from_c() {
    if !require("cc") {
        return;
    }
    let folder = temp_dir();
    let (kernel, host) = (repo_path("examples/from_c/solve.si"), repo_path("examples/from_c/main.c"));
    for level in LEVELS {
        run(sic().current_dir(&folder).args([level, "--emit=obj,header"]).arg(&kernel)).expect_success();
        run(Command::new("cc").current_dir(&folder).arg(&host).args(["-I.", "solve.o", "-o", "solve"]))
            .expect_success();
        let text = run_executable(folder.path().join("solve"), b"").expect_success().stdout_text();
        assert!(text.starts_with("x = 2.000, y = 3.000, z = -1.000\ntrapped: "), "{level}: {text}");
        assert!(text.ends_with("\nstill running\n"), "{level}: {text}");
    }
}

#[test]
fn forest_scores_a_batch_from_c() {
    if !require("cc") {
        return;
    }
    let folder = temp_dir();
    run(sic().current_dir(&folder).args(["-O2", "--emit=obj,header"]).arg(repo_path("examples/forest/forest.si")))
        .expect_success();
    let host = repo_path("examples/forest/main.c");
    run(Command::new("cc").current_dir(&folder).arg(&host).args(["-I.", "forest.o", "-o", "forest"])).expect_success();
    let text = run_executable(folder.path().join("forest"), b"").expect_success().stdout_text();
    assert_eq!(text, "scores: 0.75 3.5 1.5 -0.75 1.5\nlowest -0.75, median 1.5, highest 3.5\n");
}

const SELF_HOSTING: &str = "examples/selfhost/compiler.si";

#[test]
fn self_hosting_compiler_reproduces_itself() {
    let folder = temp_dir();
    let source = fs::read(repo_path(SELF_HOSTING)).unwrap();
    let mut outputs = Vec::new();
    for level in LEVELS {
        let native = build(SELF_HOSTING, &[level], folder.path(), "stage1");
        outputs.push((level, "native", run_executable(native, &source)));
        let module = build(SELF_HOSTING, &[level, "--emit=wasm"], folder.path(), "stage1.wasm");
        outputs.push((level, "wasm", wasi::run(&fs::read(module).unwrap(), &source)));
    }

    let stage2 = outputs[0].2.stdout.clone();
    for (level, target, outcome) in outputs {
        assert!(outcome.expect_success().stdout == stage2, "the {target} build at {level} writes another stage 2");
    }
    let stage3 = run_executable(write_executable(folder.path(), &stage2), &source).expect_success().stdout;
    assert!(stage3 == stage2, "stage 3 differs from stage 2");
}

#[test]
fn self_hosting_compiler_compiles_other_programs() {
    let folder = temp_dir();
    let compiler = build(SELF_HOSTING, &[], folder.path(), "stage1");
    let source = "fn main(): int { print(\"hi\\n\"); return gcd(1071, 462) ^ 64; }
                  fn gcd(a: int, b: int): int { if (b == 0) { return a; } return gcd(b, a % b); }";
    let program = run_executable(&compiler, source.as_bytes()).expect_success().stdout;
    let outcome = run_executable(write_executable(folder.path(), &program), b"");
    assert_eq!((outcome.stdout_text().as_str(), outcome.status), ("hi\n", Status::Exit(85)));

    let refusal = run_executable(&compiler, b"fn main(): int {\n    return missing();\n}\n");
    assert_eq!(refusal.stdout_text(), "line 2: error: unknown name missing\n");
    assert_eq!(refusal.status, Status::Exit(1));
}

fn write_executable(folder: &Path, bytes: &[u8]) -> PathBuf {
    let plain = write_file(folder, "bytes", bytes);
    fs::set_permissions(&plain, fs::Permissions::from_mode(0o755)).unwrap();
    // A file that this process wrote may still be open in another test's forked child, and so too busy to run.
    let copy = folder.join("program");
    run(Command::new("cp").arg(plain).arg(&copy)).expect_success();
    copy
}

/// Builds every program of `perf/{set}` with `options`, and checks what `execute` makes it print.
fn check_timed(set: &str, options: &[&str], execute: impl Fn(&Path) -> common::Outcome) {
    let folder = temp_dir();
    let files = fs::read_dir(repo_path("perf").join(set)).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "si")).collect();
    assert!(!sources.is_empty());
    for source in sources {
        let outcome = execute(&build(&source, options, folder.path(), "kernel"));
        let expected = fs::read_to_string(source.with_extension("out")).unwrap();
        assert_eq!((outcome.stdout_text(), outcome.status), (expected, Status::Exit(0)), "{source:?} {options:?}");
    }
}

#[test]
#[ignore = "slow"]
fn kernels_run_natively() {
    for level in LEVELS {
        check_timed("kernels", &[level, "--verify-each"], |program| run_executable(program, b""));
    }
}

#[test]
#[ignore = "slow"]
fn everyday_and_untuned_programs_run_natively() {
    for set in ["everyday", "untuned"] {
        for options in [&["-O2", "--verify-each"][..], &["-O2", "--verify-each", "-march=native"]] {
            check_timed(set, options, |program| run_executable(program, b""));
        }
    }
}

#[test]
#[ignore = "slow"]
fn kernels_run_under_node() {
    if !require("node") {
        return;
    }
    for level in LEVELS {
        check_timed("kernels", &[level, "--emit=wasm"], |module| {
            run(Command::new("node").arg(repo_path("perf/wasi.mjs")).arg(module))
        });
    }
}
