//! C that would take without end meets a stated limit, within a cap on memory.

use std::process::Command;

use crate::common::{Status, run, sic_path, temp_dir, write_file};

const MEMORY_CAP_KIB: u32 = 1 << 20;

#[track_caller]
fn expect_limit(text: &str, message: &str) {
    let folder = temp_dir();
    write_file(&folder, "bad.c", text);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v {MEMORY_CAP_KIB} && exec \"$@\""), "sh"]).arg(sic_path());
    let outcome = run(shell.args(["-j1", "--emit=obj", "--error-format=short", "bad.c"]).current_dir(&folder));
    let errors = outcome.stderr_text();
    assert!(
        outcome.status == Status::Exit(1) && errors.starts_with("bad.c:") && errors.contains(message),
        "{outcome:?}"
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

/// `M40` stands for 2 to the 40 of `M0`.
fn doubling(first: &str) -> String {
    (0..40).fold(format!("#define M0 {first}\n"), |text, i| text + &format!("#define M{} M{i} M{i}\n", i + 1))
}

#[test]
fn a_macro_that_explodes() {
    for (first, used) in
        [("", "M40"), ("1,", "int a[] = {M40};"), ("x++;", "void f(int x) { M40 }"), ("+1", "#if M40\n#endif")]
    {
        expect_limit(&format!("{}{used}\n", doubling(first)), "grows too large: the limit is");
    }
}

#[test]
fn arguments_that_explode() {
    let (open, close) = ("TWICE(".repeat(40), ")".repeat(40));
    expect_limit(&format!("#define TWICE(x) x x\nint a[] = {{{open}1,{close}}};"), "TWICE");
    expect_limit(&format!("#define TWICE(x) x x\nint a = {open}+1{close};"), "the limit is");
    expect_limit(&format!("#define JOIN(a, b) a##b\n#define TWICE(x) JOIN(x, x)\nint {open}a{close};"), "the limit is");
    expect_limit(
        &format!("#define QUOTE(x) #x\n#define TWICE(x) QUOTE(x)\nchar *s = {open}\"\"{close};"),
        "the limit is",
    );
}

#[test]
fn a_file_that_includes_itself() {
    expect_limit("#include \"bad.c\"\n", "the limit is");
    expect_limit("#include __FILE__\n#include __FILE__\n", "the limit is");
    expect_limit("#if __INCLUDE_LEVEL__ < 40\n#include __FILE__\n#include __FILE__\n#endif\n", "the limit is");
}

#[test]
fn constructs_that_hold_each_other_too_deeply() {
    let shapes = [
        ("sizeof(int[", "])"),
        ("({", ";})"),
        ("(int){", "}"),
        ("_Generic(0, int: ", ")"),
        ("sizeof(struct { int a: ", "; })"),
    ];
    for (open, close) in shapes {
        expect_limit(
            &format!("int f(void) {{ return {}1{}; }}", open.repeat(100_000), close.repeat(100_000)),
            "too deeply: the limit is",
        );
    }
    expect_limit(
        &format!("{}int x;{}", "struct {".repeat(100_000), "} x;".repeat(100_000)),
        "too deeply: the limit is",
    );
    expect_limit(
        &format!("void f({}{});", "void (*)(".repeat(100_000), ")".repeat(100_000)),
        "too deeply: the limit is",
    );
}

#[test]
fn objects_that_are_too_large() {
    expect_limit("char a[1L << 40];", "too large: the limit is");
    expect_limit("void f(void) { char a[1 << 29], b[1 << 29], c[1 << 29]; }", "over 1 GiB");
    expect_limit("char a[1 << 30], b[1 << 30], c[1 << 30];", "more than 2 GiB");
}
