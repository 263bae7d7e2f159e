//! A common misuse gets one error, whose help names the mend, and the mended code compiles.

use crate::common::{Status, TIME_LIMIT, expect_none, run_with, sic};

/// The misuse, a part of its help, and the code of someone who follows that.
type Mend = (&'static str, &'static str, &'static str);

const STATEMENTS: &[Mend] = &[
    ("x++;", "x += 1", "x += 1;"),
    ("x--;", "x -= 1", "x -= 1;"),
    ("int y = 1;", "let name: type", "let y: int = 1;"),
    ("let mut y = 1;", "leave out `mut`", "let y = 1;"),
    ("const N = 1;", "use `let`", "let N = 1;"),
    ("let b: int[3];", "[int; 3]", "let b: [int; 3];"),
    ("let b: [int; f];", "made of literals", "let b: [int; 1];"),
    ("let b: [int];", "[int; 10]", "let b: [int; 10];"),
    ("let b: [int] = [1, 2, 3];", "[int; 3]", "let b: [int; 3] = [1, 2, 3];"),
    ("let b: [int; 3] = a;", "let s = array", "let b = a;"),
    ("for (let i = 0; i < 9; i += 1) { }", "for (i in 0..n)", "for (i in 0..9) { }"),
    ("if x > 1 { }", "parentheses", "if (x > 1) { }"),
    ("if (x = 1) { }", "`==`", "if (x == 1) { }"),
    ("if (x & 1) { }", "x != 0", "if (x & 1 != 0) { }"),
    ("if (x > 1)\n out(1);\n else\n out(2);", "braces", "if (x > 1) { out(1); } else { out(2); }"),
    ("if (true) { } elif (true) { }", "`else if`", "if (true) { } else if (true) { }"),
    ("switch (x) {\n case 1:\n out(1);\n break;\n }", "case 1, 2 {", "switch (x) { case 1 { out(1); } }"),
    ("out(true and false);", "`&&`", "out(true && false);"),
    ("out(true & false);", "`&&`", "out(true && false);"),
    ("put(\"a\");", "single quotes", "put('a');"),
    ("out(\u{a0}1);", "ordinary space", "out( 1);"),
    ("out(True);", "did you mean `true`", "out(true);"),
    ("out(a.len);", "len(a)", "out(len(a));"),
    ("out(a[0:1]);", "a[i..j]", "let b = a[0..1];"),
    ("out(a == a);", "a[i]", "out(a[x] == a[x]);"),
    ("x = a;", "a[0]", "x = a[0];"),
    ("a = a;", "a[i] = x", "a[0] = a[0];"),
    ("read(\"text\");", "declared with `let`", "let text: [byte; 4]; read(text);"),
    ("print(x);", "`out` prints a number", "out(x);"),
    ("print('hi');", "double quotes", "print(\"hi\");"),
    ("/* a /* b */ c */", "do not nest", "/* a b c */"),
];

const CONVERSIONS: &[Mend] = &[
    ("out((long) x);", "x as long", "out(x as long);"),
    ("out(double(x));", "x as double", "out(x as double);"),
    ("out(a[1.5]);", "as int", "out(a[1.5 as int]);"),
    ("x = 1.5;", "`1.5 as int`", "x = 1.5 as int;"),
    ("out(x as bool);", "x != 0", "out(x != 0);"),
    ("out((x > 0) as bool);", "leave out", "out(x > 0);"),
    ("out(true as float);", "`as int as float`", "out(true as int as float);"),
    ("let d: double = x > 0;", "`as int as double`, with the whole", "let d: double = (x > 0) as int as double;"),
    ("let d: double = x * x;", "`as double`, with the whole", "let d: double = (x * x) as double;"),
    ("out(sqrt(x + x));", "`as double`, with the whole", "out(sqrt((x + x) as double));"),
    ("out(abs(x as uint));", "`as int`", "out(abs(x as uint as int));"),
];

const LITERALS: &[Mend] = &[
    ("out(3000000000);", "`3000000000 as long`", "out(3000000000 as long);"),
    ("out(-3000000000);", "`-3000000000 as long`", "out(-3000000000 as long);"),
    ("out(10000000000000000000);", "000 as ulong`", "out(10000000000000000000 as ulong);"),
    ("out(100000000000000000000);", "`1e20`", "out(1e20);"),
    ("x = 3000000000;", "`3000000000 as int`", "x = 3000000000 as int;"),
    ("let b: byte = 256;", "`256 as byte`", "let b: byte = 256 as byte;"),
    ("let b: ulong = -1;", "`-1 as ulong`", "let b: ulong = -1 as ulong;"),
    ("out(9007199254740993 * 0.5);", "`9007199254740992.0`", "out(9007199254740992.0 * 0.5);"),
    ("out(0.5 / -100000000000000000001);", "`-1e20`", "out(0.5 / -1e20);"),
    ("out(100000000000000000001 as double);", "`1e20`", "out(1e20 as double);"),
    ("let y: float = 0x1000001;", "`16777216.0`", "let y: float = 16777216.0;"),
    ("out(0x10000000000000000000000000000000001 * 1.0);", "`8.711228593176025e40`", "out(8.711228593176025e40);"),
    ("let y: float = 1000000000000000000000000000000000000001;", "`1.0 / 0.0`", "let y: float = 1.0 / 0.0;"),
];

const DECLARATIONS: &[Mend] = &[
    ("int main() { return 0; }", "fn name(a: int): int", "fn main(): int { return 0; }"),
    ("fn f() -> int { return 0; }", "follows a `:`", "fn f(): int { return 0; }"),
    ("fn f() { return 0; }", "fn f(): int", "fn f(): int { return 0; }"),
    ("fn f(): int { }", "while (true)", "fn f(): int { while (true) { } }"),
    ("fn f();", "extern fn", "extern fn f();"),
    (
        "fn f() { out(sin(1.0)); }",
        "`extern fn sin(x: double): double;`",
        "extern fn sin(x: double): double; fn f() { out(sin(1.0)); }",
    ),
    ("const N = 1;", "type is always written", "const N: int = 1;"),
    ("const N: int = 1; fn f() { N = 2; }", "with `let`", "let N: int = 1; fn f() { N = 2; }"),
    ("let A: [const int; 1] = [1];", "with `const`", "const A: [const int; 1] = [1];"),
    ("let A: [int] = [1];", "const NAME: [const int]", "const A: [const int] = [1];"),
    ("const S: [const byte] = \"a\"; fn f() { S = S; }", "copy", "fn f() { let s: [byte; 1]; s[0] = 'a'; }"),
    ("const A: [int; 1] = [1]; fn f() { A = A; }", "copy", "fn f() { let a: [int; 1]; a[0] = 1; }"),
    ("fn f(a: [const int; 1]) { a = a; }", "copy", "fn f(a: [const int; 1]) { let b: [int; 1]; b[0] = a[0]; }"),
    ("pub let g: int;", "only a function", "let g: int;"),
    ("#include <stdio.h>", "`//`", "// include <stdio.h>"),
    ("out(1);", "inside a function", "fn f() { out(1); }"),
];

#[test]
fn in_statements() {
    let in_function = |statement: &str| format!("fn f(x: int, a: [int; 3]) {{\n{statement}\n}}\n");
    expect_none([STATEMENTS, CONVERSIONS, LITERALS].concat().into_iter().filter_map(|mend| check(mend, in_function)));
}

#[test]
fn in_declarations() {
    expect_none(DECLARATIONS.iter().filter_map(|&mend| check(mend, str::to_owned)));
}

fn check((misuse, advice, mended): Mend, program: impl Fn(&str) -> String) -> Option<String> {
    let compile = |code| run_with(sic().args(["--check", "-"]), program(code).as_bytes(), TIME_LIMIT);
    let (stderr, after) = (compile(misuse).stderr_text(), compile(mended));
    let has_advice = stderr.split_once("= help: ").is_some_and(|(_, help)| help.contains(advice));
    (!has_advice || stderr.matches(": error: ").count() != 1 || after.status != Status::Exit(0))
        .then(|| format!("{misuse}\nshould suggest {advice}, and {mended} compile:\n{stderr}{}", after.stderr_text()))
}
