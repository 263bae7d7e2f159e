//! A common misuse gets one error, whose help names the mend.

use crate::common::{TIME_LIMIT, expect_none, run_with, sic};

const STATEMENTS: &[(&str, &str)] = &[
    ("x++;", "x += 1"),
    ("x--;", "x -= 1"),
    ("int y = 1;", "let name: type"),
    ("let mut y = 1;", "leave out `mut`"),
    ("const N = 1;", "top level"),
    ("let b: int[3];", "[int; 3]"),
    ("for (let i = 0; i < 9; i += 1) { }", "for (i in 0..n)"),
    ("if x > 1 { }", "parentheses"),
    ("if (x = 1) { }", "`==`"),
    ("if (x > 1)\n out(1);\n else\n out(2);", "braces"),
    ("if (true) { } elif (true) { }", "`else if`"),
    ("switch (x) {\n case 1:\n out(1);\n break;\n }", "case 1, 2 {"),
    ("out(true and false);", "`&&`"),
    ("out(true & false);", "`&&`"),
    ("out((long) x);", "x as long"),
    ("out(double(x));", "x as double"),
    ("out(3000000000);", "wider type"),
    ("let b: byte = 256;", "256 as byte"),
    ("put(\"a\");", "single quotes"),
    ("out(\u{a0}1);", "ordinary space"),
    ("out(sin(1.0));", "extern fn sin"),
    ("out(True);", "did you mean `true`"),
    ("out(a.len);", "len(a)"),
    ("out(a[0:1]);", "a[i..j]"),
    ("out(a == a);", "a[i]"),
    ("out(a[1.5]);", "as int"),
    ("a = a;", "a[i] = x"),
    ("print(x);", "`out` prints a number"),
    ("print('hi');", "double quotes"),
    ("/* a /* b */ c */", "do not nest"),
];

const DECLARATIONS: &[(&str, &str)] = &[
    ("int main() { return 0; }", "fn name(a: int): int"),
    ("fn f() -> int { return 0; }", "follows a `:`"),
    ("fn f();", "extern fn"),
    ("const N = 1;", "type is always written"),
    ("pub let g: int;", "only a function"),
    ("#include <stdio.h>", "import"),
    ("out(1);", "inside a function"),
];

#[test]
fn in_statements() {
    let in_function = |statement| format!("fn f(x: int, a: [int; 3]) {{\n{statement}\n}}\n");
    expect_none(STATEMENTS.iter().filter_map(|(statement, mend)| check(&in_function(statement), mend)));
}

#[test]
fn in_declarations() {
    expect_none(DECLARATIONS.iter().filter_map(|(source, mend)| check(source, mend)));
}

fn check(source: &str, mend: &str) -> Option<String> {
    let stderr = run_with(sic().args(["--check", "-"]), source.as_bytes(), TIME_LIMIT).stderr_text();
    let has_mend = stderr.split_once("= help: ").is_some_and(|(_, help)| help.contains(mend));
    (!has_mend || stderr.matches(": error: ").count() != 1)
        .then(|| format!("{source}\nshould suggest {mend}:\n{stderr}"))
}
