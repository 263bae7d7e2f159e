//! `-march`, for both commands.

use crate::common::Outcome;
use crate::{Project, expect_failure};

fn project() -> Project {
    Project::new(&[
        ("a.si", "pub fn f(x: double, y: double): double { return y / x; }"),
        ("a.c", "double f(double x, double y) { return y / x; }\n#ifdef __AVX2__\n#error\n#endif\n"),
    ])
}

#[track_caller]
fn is_v3(assembly: Outcome) -> bool {
    assembly.expect_success().stdout_text().contains("vdivsd")
}

#[test]
fn sic_takes_a_level_or_native() {
    let project = project();
    let uses_v3 = |flags: &str| is_v3(project.sic(&format!("-O2 -S a.si -o - {flags}")));
    for flags in ["", "-march=x86-64-v2", "-march=x86-64-v3 -march=x86-64-v2"] {
        assert!(!uses_v3(flags), "{flags}");
    }
    for flags in ["-march=x86-64-v3", "--march x86-64-v3", "--march=x86-64-v4"] {
        assert!(uses_v3(flags), "{flags}");
    }
    assert_eq!(uses_v3("-march=native"), is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2"));
    for name in ["x86-64", "haswell"] {
        expect_failure(&project.sic(&format!("a.si -c -march={name}")), 2, "x86-64-v2, x86-64-v3, x86-64-v4, native");
    }
}

#[test]
fn wasm_ignores_the_level() {
    let project = project();
    let module = |flags: &str| project.sic(&format!("-O2 --emit=wasm a.si -o - {flags}")).expect_success();
    assert!(module("-march=x86-64-v3") == module(""));
}

#[test]
fn sic_cc_takes_the_names_of_processors() {
    let project = project();
    let uses_v3 = |flags: &str| is_v3(project.cc(&format!("-O2 -S a.c -o - {flags}")));
    for flags in [
        "",
        "-march=x86-64",
        "-march=sandybridge",
        "-march=unheard-of",
        "-march=haswell -march=core2",
        "-mavx2 -mbmi2 -mlzcnt",
        "-march=haswell -mno-avx",
        "-mno-avx2 -march=haswell",
        "-march=znver2 -mno-bmi2",
    ] {
        assert!(!uses_v3(flags), "{flags}");
    }
    for flags in [
        "-march=x86-64-v3",
        "-march=core2 -march=skylake-avx512",
        "-march=znver2 -mno-avx512f -mno-fma",
        "-march=haswell -mno-avx2 -mavx2",
    ] {
        assert!(uses_v3(flags), "{flags}");
    }
}
