//! `sic::Build` in a package's build script, and `cargo install`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Example;
use crate::common::{Outcome, Status, repo_path, require, run, run_with, temp_dir};

/// Time enough to build sic itself.
const CARGO_LIMIT: Duration = Duration::from_secs(1800);

/// A copy of the example under `name`, which builds against this sic.
fn package(name: &str) -> Example {
    let example = Example::copy("cargo");
    example.edit("Cargo.toml", "\"../..\"", &format!("{:?}", repo_path("")));
    example.edit("Cargo.toml", "\"shop\"", &format!("{name:?}"));
    fs::copy(repo_path("Cargo.lock"), example.folder.join("Cargo.lock")).unwrap();
    example
}

/// The packages share it, and it keeps their dependencies from one run to the next.
fn target_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo example")
}

fn cargo_run(example: &Example, arguments: &[&str]) -> Outcome {
    let mut cargo = example.command(&[env!("CARGO"), "run", "--offline", "--verbose", "--color=never"]);
    // The dependencies are quicker to build unoptimised.
    cargo.env("CARGO_TARGET_DIR", target_dir()).env("CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL", "0");
    run_with(cargo.args(arguments), b"", CARGO_LIMIT)
}

/// What the program printed, and whether its build script ran.
fn result_and_rebuilt(outcome: Outcome) -> (String, bool) {
    let outcome = outcome.expect_success();
    assert!(!outcome.stderr_text().contains("pricing.rs"), "the declarations cause a warning: {outcome:?}");
    (outcome.stdout_text(), outcome.stderr_text().contains("build-script-build`"))
}

/// A package with no library, whose build script's `main` has `script` and whose program prints `expression`.
fn program(name: &str, script: &str, expression: &str) -> Example {
    let example = package(name);
    fs::remove_file(example.folder.join("src/lib.rs")).unwrap();
    example.write("build.rs", &format!("fn main() {{ {script} }}"));
    let include = r#"include!(concat!(env!("OUT_DIR"), "/pricing.rs"));"#;
    example.write("src/main.rs", &format!(r#"{include} fn main() {{ println!("{{}}", unsafe {{ {expression} }}); }}"#));
    example
}

/// This also shows that the library builds without its default features.
#[test]
fn example() {
    let example = package("shop");
    let cargo_run = || cargo_run(&example, &["--example", "shop"]);
    assert_eq!(result_and_rebuilt(cargo_run()), ("1200\n".into(), true));
    example.edit("total.si", "sum", "sum");
    assert_eq!(result_and_rebuilt(cargo_run()), ("1200\n".into(), true));
    example.write("unrelated.si", "");
    assert_eq!(result_and_rebuilt(cargo_run()), ("1200\n".into(), false));
    example.edit("rates.si", "20", "25");
    assert_eq!(result_and_rebuilt(cargo_run()), ("1250\n".into(), true));

    check_build_script_settings(&example);
    example.edit("rates.si", "25", "true");
    assert!(cargo_run().stderr_text().contains("rates.si:1:26: error: "));
}

/// Runs the example's build script as Cargo would under other profiles and targets.
fn check_build_script_settings(example: &Example) {
    let scripts = fs::read_dir(target_dir().join("debug/build")).unwrap().map(Result::unwrap);
    let scripts = scripts.filter(|entry| entry.file_name().to_string_lossy().starts_with("shop-"));
    let scripts = scripts.map(|entry| entry.path().join("build-script-build")).filter(|path| path.is_file());
    let script = scripts.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
    let run_script = |settings: &[(&str, &str)]| {
        run(example.command(&[script.to_str().unwrap()]).env("OUT_DIR", "out").envs(settings.iter().copied()))
    };
    for (level, debug, features, options) in [
        ("0", "true", "", "-O0 -g"),
        ("1", "false", "", "-O1"),
        ("3", "false", "avx,avx2,sse2", "-O2"),
        ("3", "false", "avx,avx2,bmi1,bmi2,lzcnt,sse2", "-O2 -march=x86-64-v3"),
    ] {
        let target = [("TARGET", "x86_64-unknown-linux-gnu"), ("CARGO_CFG_TARGET_FEATURE", features)];
        run_script(&[[("OPT_LEVEL", level), ("DEBUG", debug)], target].concat()).expect_success();
        let mut sic = example.command(&["sic", "total.si", "--emit=staticlib", "-o", "-"]);
        let expected = run(sic.args(options.split(' '))).expect_success().stdout;
        assert!(fs::read(example.folder.join("out/libpricing-2.a")).unwrap() == expected, "{options}");
    }
    let declarations_time = || example.folder.join("out/pricing.rs").metadata().unwrap().modified().unwrap();
    let before = declarations_time();
    example.edit("total.si", "sum = 0", "sum = 1");
    run_script(&[]).expect_success();
    assert_eq!(declarations_time(), before);
    example.edit("total.si", "pub fn", "pub fn added() {}\npub fn");
    run_script(&[]).expect_success();
    assert_ne!(declarations_time(), before);
    for target in ["aarch64-unknown-linux-gnu", "x86_64-apple-darwin", "x86_64-unknown-linux-gnux32"] {
        let outcome = run_script(&[("TARGET", target)]);
        assert!(outcome.status != Status::Exit(0) && outcome.stderr_text().contains("not supported"), "{outcome:?}");
    }
}

#[test]
fn sources_generated_into_out_dir_stay_fresh() {
    // Without the pause, the files may seem no newer than the start of the script.
    let script = r#"let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::write(out.join("root.si"), "import \"part.si\";").unwrap();
        std::fs::write(out.join("part.si"), include_str!("price.si")).unwrap();
        sic::Build::new().file(out.join("root.si")).include(".").compile("pricing");"#;
    let example = program("generated", script, "with_tax(1000)");
    let cargo_run = || result_and_rebuilt(cargo_run(&example, &[]));
    assert_eq!(cargo_run(), ("1200\n".into(), true));
    assert_eq!(cargo_run(), ("1200\n".into(), false));
    example.edit("rates.si", "20", "25");
    assert_eq!(cargo_run(), ("1250\n".into(), true));
    assert_eq!(cargo_run(), ("1250\n".into(), false));
}

#[test]
fn programs_call_each_other_in_any_order() {
    if !require("ld.bfd") {
        return;
    }
    // Unlike lld, GNU ld never goes back to an earlier archive.
    let script = r#"println!("cargo::rustc-link-arg=-fuse-ld=bfd");
        sic::Build::new().file("a.si").file("empty.si").file("b.si").file("c.si").compile("pricing");"#;
    let example = program("calling", script, "c(3)");
    example.write("empty.si", "");
    for (name, callee, digit) in [("c", "a", 3), ("a", "b", 1), ("b", "c", 2)] {
        let body = format!("if (n < 0) {{ return 0; }} return 10 * {callee}(n - 1) + {digit};");
        let text = format!("extern fn {callee}(n: int): int; pub fn {name}(n: int): int {{ {body} }}");
        example.write(&format!("{name}.si"), &text);
    }
    assert_eq!(cargo_run(&example, &[]).expect_success().stdout_text(), "3213\n");
}

/// With `--git`, Cargo reads every manifest outside a hidden folder, and gives up if more than one has a binary.
#[test]
#[ignore = "slow: builds sic twice"]
fn cargo_install_gives_a_sic_that_works_anywhere() {
    let repository = repo_path("").display().to_string();
    for source in [["--path", &repository], ["--git", &format!("file://{repository}")]] {
        let root = temp_dir();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["install", "--locked", "--debug"]).args(source).arg("--root").arg(root.path());
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
        run_with(cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0"), b"", CARGO_LIMIT).expect_success();
        let mut sic = Command::new(root.path().join("bin/sic"));
        let outcome =
            run_with(sic.current_dir(&root).args(["--run", "-"]), b"fn main(): int { return 7; }", CARGO_LIMIT);
        assert_eq!(outcome.status, Status::Exit(7), "{outcome:?}");
    }
}
