//! Builds the example projects with the real tools, and installs sic as a user would.

mod common;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use common::{Outcome, Status, TempDir, repo_path, require, run, run_executable, run_with, sic_path, temp_dir};

/// Time enough to build sic itself.
const CARGO_LIMIT: Duration = Duration::from_secs(1800);

/// A copy of an example, in a folder with a space in its name.
struct Example {
    folder: PathBuf,
    _root: TempDir,
}

impl Example {
    fn copy(name: &str) -> Example {
        let root = temp_dir();
        let top = root.path().join("my project");
        let folder = top.join("examples").join(name);
        copy_sources(&repo_path("cmake"), &top.join("cmake"));
        copy_sources(&repo_path("examples").join(name), &folder);
        Example { folder, _root: root }
    }

    /// A command in the example's folder, with the sic under test first on `PATH`.
    fn command(&self, words: &[&str]) -> Command {
        let path = env::var_os("PATH").unwrap_or_default();
        let path = [sic_path().parent().unwrap().to_owned()].into_iter().chain(env::split_paths(&path));
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.folder).env("PATH", env::join_paths(path).unwrap());
        command.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS").env_remove("MFLAGS");
        command
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        // File times move in steps of some milliseconds, and the edit must be later than the build.
        std::thread::sleep(Duration::from_millis(50));
        let text = fs::read_to_string(self.folder.join(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old}");
        fs::write(self.folder.join(name), text.replace(old, new)).unwrap();
    }

    /// Runs `build`, and returns the names of the watched files that it wrote.
    fn written_by(&self, build: &[&str]) -> Vec<String> {
        let before = times(&self.folder);
        run(&mut self.command(build)).expect_success();
        times(&self.folder).into_iter().filter(|(name, time)| before.get(name) != Some(time)).map(|it| it.0).collect()
    }

    fn check_rebuilds(&self, build: &[&str], executable: &str) {
        let result = || run_executable(self.folder.join(executable), b"").expect_success().stdout_text();
        assert_eq!(self.written_by(build), ["price.o", "shop", "total.o"]);
        assert_eq!(result(), "1200\n");
        assert_eq!(self.written_by(build), [""; 0]);
        self.edit("rates.si", "20", "25");
        assert_eq!(self.written_by(build), ["price.o", "shop"]);
        assert_eq!(result(), "1250\n");
        assert_eq!(self.written_by(build), [""; 0]);
    }
}

/// Leaves out what an earlier build in the repository wrote.
fn copy_sources(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        } else if entry.file_name() != "build" && entry.file_name() != "target" {
            copy_sources(&entry.path(), &to.join(entry.file_name()));
        }
    }
}

/// When each watched file under `folder` was written.
fn times(folder: &Path) -> BTreeMap<String, SystemTime> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(times(&entry.path()));
        } else if ["price.o", "total.o", "shop"].contains(&name.as_str()) {
            found.insert(name, entry.metadata().unwrap().modified().unwrap());
        }
    }
    found
}

#[test]
fn make() {
    if require("make") && require("cc") {
        Example::copy("make").check_rebuilds(&["make", "-j2"], "build/shop");
    }
}

#[test]
fn ninja() {
    if require("ninja") && require("cc") {
        Example::copy("ninja").check_rebuilds(&["ninja"], "build/shop");
    }
}

#[test]
fn cmake() {
    if !["cmake", "make", "ninja", "cc"].into_iter().all(require) {
        return;
    }
    for (generator, build_type, executable) in [
        ("Unix Makefiles", "", "build/shop"),
        ("Ninja", "Release", "build/shop"),
        ("Ninja Multi-Config", "", "build/Debug/shop"),
    ] {
        let example = Example::copy("cmake");
        let build_type = format!("-DCMAKE_BUILD_TYPE={build_type}");
        run(&mut example.command(&["cmake", "-B", "build", "-G", generator, &build_type])).expect_success();
        example.check_rebuilds(&["cmake", "--build", "build"], executable);
    }
}

/// This also shows that the library builds without its default features.
#[test]
fn cargo() {
    let example = Example::copy("cargo");
    example.edit("Cargo.toml", "\"../..\"", &format!("{:?}", repo_path("")));
    fs::copy(repo_path("Cargo.lock"), example.folder.join("Cargo.lock")).unwrap();
    // The dependencies are kept from one run to the next, and are quicker to build unoptimised.
    let target_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo example");
    let cargo_run = || {
        let mut cargo = example.command(&[env!("CARGO"), "run", "--offline", "--verbose", "--color=never"]);
        cargo.env("CARGO_TARGET_DIR", &target_dir).env("CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL", "0");
        run_with(&mut cargo, b"", CARGO_LIMIT)
    };
    let result_and_rebuilt = |outcome: Outcome| {
        let outcome = outcome.expect_success();
        assert!(!outcome.stderr_text().contains("pricing.rs"), "the declarations cause a warning: {outcome:?}");
        (outcome.stdout_text(), outcome.stderr_text().contains("Compiling shop"))
    };
    assert_eq!(result_and_rebuilt(cargo_run()), ("1200\n".into(), true));
    example.edit("total.si", "sum", "sum");
    assert_eq!(result_and_rebuilt(cargo_run()), ("1200\n".into(), true));
    common::write_file(&example.folder, "unrelated.si", "");
    assert_eq!(result_and_rebuilt(cargo_run()), ("1200\n".into(), false));
    example.edit("rates.si", "20", "25");
    assert_eq!(result_and_rebuilt(cargo_run()), ("1250\n".into(), true));

    check_build_script_settings(&example, &target_dir);
    example.edit("rates.si", "25", "true");
    assert!(cargo_run().stderr_text().contains("rates.si:1:26: error: "));
}

/// Runs the example's build script as Cargo would under other profiles and targets.
fn check_build_script_settings(example: &Example, target_dir: &Path) {
    let scripts = fs::read_dir(target_dir.join("debug/build")).unwrap().map(Result::unwrap);
    let scripts = scripts.filter(|entry| entry.file_name().to_string_lossy().starts_with("shop-"));
    let scripts = scripts.map(|entry| entry.path().join("build-script-build")).filter(|path| path.is_file());
    let script = scripts.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
    let run_script = |settings: &[(&str, &str)]| {
        run(example.command(&[script.to_str().unwrap()]).env("OUT_DIR", "out").envs(settings.iter().copied()))
    };
    for (level, debug, options) in [("0", "true", "-O0 -g"), ("1", "false", "-O1"), ("3", "false", "-O2")] {
        run_script(&[("OPT_LEVEL", level), ("DEBUG", debug), ("TARGET", "x86_64-unknown-linux-gnu")]).expect_success();
        let mut sic = example.command(&["sic", "total.si", "--emit=staticlib", "-o", "-"]);
        let expected = run(sic.args(options.split(' '))).expect_success().stdout;
        assert!(fs::read(example.folder.join("out/libpricing-2.a")).unwrap() == expected, "{options}");
    }
    for target in ["aarch64-unknown-linux-gnu", "x86_64-apple-darwin", "x86_64-unknown-linux-gnux32"] {
        let outcome = run_script(&[("TARGET", target)]);
        assert!(outcome.status != Status::Exit(0) && outcome.stderr_text().contains("not supported"), "{outcome:?}");
    }
}

#[test]
#[ignore = "slow: builds sic for release, twice"]
fn cargo_install_gives_a_sic_that_works_anywhere() {
    let repository = repo_path("").display().to_string();
    for source in [["--path", &repository], ["--git", &format!("file://{repository}")]] {
        let root = temp_dir();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["install", "--locked", "si-compiler"]).args(source).arg("--root").arg(root.path());
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
        run_with(&mut cargo, b"", CARGO_LIMIT).expect_success();
        let mut sic = Command::new(root.path().join("bin/sic"));
        let outcome =
            run_with(sic.current_dir(&root).args(["--run", "-"]), b"fn main(): int { return 7; }", CARGO_LIMIT);
        assert_eq!(outcome.status, Status::Exit(7), "{outcome:?}");
    }
}
