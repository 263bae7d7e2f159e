//! Builds the example projects with the real tools, and installs sic as a user would.

#[path = "../common/mod.rs"]
mod common;

mod cargo;
mod cmake;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use common::{TempDir, repo_path, require, run, run_executable, sic_path, temp_dir, write_file};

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

    fn write(&self, name: &str, text: &str) {
        write_file(&self.folder, name, text);
    }

    fn output_of(&self, executable: &str) -> String {
        run_executable(self.folder.join(executable), b"").expect_success().stdout_text()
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

    /// `c_object` is what the example makes of `main.c`, if it compiles that on its own.
    fn check_rebuilds(&self, build: &[&str], executable: &str, c_object: &[&str]) {
        assert_eq!(self.written_by(build), [c_object, &["price.o", "shop", "total.o"]].concat());
        assert_eq!(self.output_of(executable), "1200\n");
        assert_eq!(self.written_by(build), [""; 0]);
        self.edit("rates.si", "20", "25");
        assert_eq!(self.written_by(build), ["price.o", "shop"]);
        assert_eq!(self.output_of(executable), "1250\n");
        assert_eq!(self.written_by(build), [""; 0]);
        self.edit("total.si", "sum = 0", "sum = 1000");
        assert_eq!(self.written_by(build), ["shop", "total.o"]);
        assert_eq!(self.output_of(executable), "2500\n");
        assert_eq!(self.written_by(build), [""; 0]);
        self.edit("price.si", "pub fn", "pub fn changes_the_header() {}\npub fn");
        assert_eq!(self.written_by(build), [c_object, &["price.o", "shop"]].concat());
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
        } else if ["main.o", "main.c.o", "price.o", "total.o", "shop"].contains(&name.as_str()) {
            found.insert(name, entry.metadata().unwrap().modified().unwrap());
        }
    }
    found
}

#[test]
fn make() {
    if require("make") && require("cc") {
        Example::copy("make").check_rebuilds(&["make", "-j2"], "build/shop", &[]);
    }
}

#[test]
fn ninja() {
    if require("ninja") && require("cc") {
        Example::copy("ninja").check_rebuilds(&["ninja"], "build/shop", &["main.o"]);
    }
}
