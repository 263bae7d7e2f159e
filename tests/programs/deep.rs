//! Programs with 100,000 of one thing. Recursion on depth would crash here, and a quadratic step would hang.

use crate::common::case::{Behaviour, End};
use crate::common::route::{LEVELS, Route, Target, Trial};
use crate::common::{expect_none, temp_dir, write_file};

const N: i64 = 100_000;

/// The sum of `0..N`, wrapped to an `int`.
const SUM: i64 = (N * (N - 1) / 2) as i32 as i64;

#[test]
fn terms_in_a_sum() {
    check("", &format!("out(one{});", " + one".repeat(N as usize - 1)), N);
}

#[test]
fn unused_terms() {
    check("", &format!("let unused: int = one{}; out(one);", each(|n| format!(" + one * {n}"))), 1);
}

#[test]
fn nested_parentheses() {
    check("", &format!("out({}one{});", repeat("("), repeat(")")), 1);
}

#[test]
fn operands_nested_to_the_right() {
    check("", &format!("out({}0{});", each(|n| format!("one * {n} + (")), repeat(")")), SUM);
}

#[test]
fn unary_operators() {
    check("", &format!("out({}one);", repeat("-~")), N + 1);
}

#[test]
fn nested_calls() {
    check("fn next(x: int): int { return x + 1; }", &format!("out({}one{});", repeat("next("), repeat(")")), N + 1);
}

#[test]
fn short_circuit_terms() {
    check("", &format!("out(({}true) as int);", each(|n| format!("one != {} &&\n", n + 2))), 1);
}

#[test]
fn conditional_arms() {
    check(
        "",
        &format!("let x = one * {}; out({}-1);", N - 1, each(|n| format!("x == {n} ? {} :\n", 2 * n))),
        2 * N - 2,
    );
}

#[test]
fn nested_blocks() {
    check("", &format!("{}out(one);{}", repeat("{ let one = one + 1;\n"), repeat("}")), N + 1);
}

#[test]
fn nested_ifs() {
    let open = each(|n| format!("if (x > {n}) {{ x = x + one;\n"));
    check("", &format!("let x: int = one; {open}{} out(x);", repeat("}")), N + 1);
}

#[test]
fn nested_whiles() {
    let open = each(|n| format!("while (x == {n}) {{ x = x + one;\n"));
    check("", &format!("let x: int = one - 1; {open}{} out(x);", repeat("}")), N);
}

#[test]
fn else_if_arms() {
    let arms = each(|n| format!("if (x == {n}) {{ y = {}; }} else\n", 2 * n));
    check("", &format!("let x: int = one * {}; let y: int = 0; {arms}{{ y = -1; }} out(y);", N - 1), 2 * N - 2);
}

#[test]
fn switch_cases() {
    let cases = each(|n| format!("case {n} {{ y = {}; }}\n", 2 * n));
    check("", &format!("let y = 0; switch (one * {}) {{ {cases} }} out(y);", N - 1), 2 * N - 2);
}

#[test]
fn variables_live_at_once() {
    let (lets, sum) = (each(|n| format!("let v{n}: int = one * {n};\n")), each(|n| format!("v{n} + ")));
    check("", &format!("{lets} out({sum}0);"), SUM);
}

#[test]
fn variables_carried_by_a_loop() {
    let (lets, sum) = (each(|n| format!("let v{n}: int = {n};\n")), each(|n| format!("v{n} + ")));
    let steps = each(|n| format!("v{n} = v{n} + i;\n"));
    check("", &format!("{lets} for (i in 0..one + 2) {{ {steps} }} out({sum}0);"), SUM + 3 * N);
}

#[test]
fn functions_in_a_call_chain() {
    // All are compiled, but the run stops 1,000 deep, since only 1 MiB of stack is promised.
    let link = |n| format!("fn f{n}(x: int): int {{ if (x == 1000) {{ return x; }} return f{}(x + 1) + 1; }}\n", n + 1);
    check(&format!("{}fn f{N}(x: int): int {{ return x; }}", each(link)), "out(f0(one));", 1999);
}

#[test]
fn constants_in_a_chain() {
    let link = |n| format!("const C{n}: int = C{} + 1;\n", n + 1);
    check(&format!("{}const C{N}: int = 0;", each(link)), "out(C0);", N);
}

fn each(piece: impl Fn(i64) -> String) -> String {
    (0..N).map(piece).collect()
}

fn repeat(piece: &str) -> String {
    piece.repeat(N as usize)
}

/// Runs `body` as `main`, where the variable `one` is known only at run time.
fn check(items: &str, body: &str, printed: i64) {
    let start = "let buffer: [byte; 2];\nlet one: int = read(buffer);";
    let folder = temp_dir();
    let path = write_file(&folder, "deep.si", format!("{items}\nfn main(): int {{\n{start}\n{body}\nreturn 0;\n}}\n"));
    let expected = Behaviour { stdout: format!("{printed}\n").into(), end: End::Exit(0) };
    let trials = [Trial { path: &path, input: b"x", expected: &expected }];
    let routes = LEVELS.map(|level| Route::new(Target::Native, level)).into_iter();
    expect_none(routes.chain([Route::new(Target::Wasm, "-O2")]).flat_map(|route| route.failures(&trials)));
}
