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
    ("let b: [[int; x]; 2];", "made of literals", "let b: [[int; 1]; 2];"),
    ("let b: [int; x] = [1];", "assign its elements", "let b: [int; x]; b[0] = 1;"),
    ("let b: [int; x as long];", "`as int`", "let b: [int; x as long as int];"),
    ("let b: [int; x]; b = a;", "a[i] = x", "let b: [int; x]; b[0] = a[0];"),
    ("let b: [[int; 0]; 2];", "1 or more", "let b: [[int; 1]; 2];"),
    ("let b: [[int]; 2];", "constant length", "let b: [[int; 4]; 2];"),
    ("let b: [[int; 3]; 1]; b[0] = a;", "a[i] = x", "let b: [[int; 3]; 1]; b[0][0] = a[0];"),
    ("let b: [[int; 3]; 1] = [a];", "[a[0], a[1]]", "let b: [[int; 3]; 1] = [[a[0], a[1], a[2]]];"),
    ("let b: [[int; 2]; 1] = [[1]];", "every element", "let b: [[int; 2]; 1] = [[1, 0]];"),
    ("let b: [int; 4]; f(x, b);", "a[..3]", "let b: [int; 4]; f(x, b[..3]);"),
    ("let b: [[int; 2]; 2] = [1, 2, 3, 4];", "[[1, 2], [3, 4]]", "let b: [[int; 2]; 2] = [[1, 2], [3, 4]];"),
    ("let b: [int; 3][2];", "[[int; 3]; 2]", "let b: [[int; 3]; 2];"),
    ("out(INFINITY);", "`inf`", "out(inf);"),
    ("out(0x1.8);", "`0x1.8p3`", "out(0x1.8p0);"),
    ("out(a.len());", "len(a)", "out(len(a));"),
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

const STRUCT_PRELUDE: &str = "struct Point { x: int, y: int, near: [int; 2] }
    const ORIGIN: Point = Point {};
    fn make(): Point { return ORIGIN; }
    fn shift(p: &Point) { }
    fn clear(a: [int]) { }";

const STRUCTS: &[Mend] = &[
    ("out(p.z);", "`x`", "out(p.x);"),
    ("out(p.Near[0]);", "did you mean `near`", "out(p.near[0]);"),
    ("out(p.height);", "`x`, `y`, `near`", "out(p.y);"),
    ("out(p->x);", "`p.x`", "out(p.x);"),
    ("out(p);", "out(p.x)", "out(p.x);"),
    ("out(p == p);", "one field at a time", "out(p.x == p.x);"),
    ("p += p;", "one field at a time", "p.x += p.x;"),
    ("out(p as long);", "p.x as long", "out(p.x as long);"),
    ("let n: int = p;", "p.x", "let n: int = p.x;"),
    ("p = 1 as Point;", "Point { field: value }", "p = Point { x: 1 };"),
    ("p = Point(1, 2);", "Point { field: value }", "p = Point { x: 1, y: 2 };"),
    ("p = Point;", "Point { field: value }", "p = Point {};"),
    ("p = Point { 1, 2 };", "names its fields", "p = Point { x: 1, y: 2 };"),
    ("let x = 1;\np = Point {\n x,\n y: 1,\n};\nout(x);", "names its fields", "p = Point { x: 1 };"),
    ("let q = Point { x = 1 };", "Point { x: 1, y: 2 }", "let q = Point { x: 1 };"),
    ("let q: Point = [1, 2];", "Point { field: value }", "let q: Point = Point { x: 1, y: 2 };"),
    ("p = Pont { x: 1 };", "did you mean `Point`", "p = Point { x: 1 };"),
    ("p = Point { x: 1, x: 2 };", "remove one", "p = Point { x: 2 };"),
    ("p = Point { near: p.near };", "[a[0], a[1]]", "p = Point { near: [p.near[0], p.near[1]] };"),
    ("p.near = p.near;", "a[i] = x", "p.near[0] = p.near[0];"),
    ("ps.x = 1;", "a[i].x", "ps[0].x = 1;"),
    ("shift(ps);", "a[0]", "shift(ps[0]);"),
    ("shift(&p);", "leave out the `&`", "shift(p);"),
    ("shift(seen);", "copy made with `let`", "let q = seen; shift(q);"),
    ("shift(make());", "with `let`", "let q = make(); shift(q);"),
    ("clear(make().near);", "with `let`", "let q = make(); clear(q.near);"),
    ("seen.x = 1;", "copy made with `let`", "let q = seen; q.x = 1;"),
    ("seen = p;", "leave the `const` out", "let q = seen; q = p;"),
    ("ORIGIN.near[0] = 1;", "declared with `let`", "let q = ORIGIN; q.near[0] = 1;"),
    ("make().x = 1;", "with `let`", "let q = make(); q.x = 1;"),
    ("let s = make().near;", "with `let`", "let q = make(); let s = q.near;"),
    ("let s: [const int] = p.x > 0 ? p.near : make().near[1..];", "with `let`", "let s: [const int] = p.near;"),
    ("let r: &Point = p;", "only a parameter", "let r: Point = p;"),
    ("Point q;", "let name: type", "let q: Point;"),
    ("struct Point q;", "let name: type", "let q: Point;"),
    ("let q: struct Point;", "just its name", "let q: Point;"),
    ("out((*seen).x);", "no pointers", "out(seen.x);"),
    ("let q = &p;", "no pointers", "let q = p;"),
    ("p = Point { near: [0; 2] };", "left out", "p = Point {};"),
    ("switch (1) {\n case Point { x: 1 }.x {\n}\n}", "case (Point", "switch (1) { case (Point { x: 1 }).x { } }"),
    ("struct Local { x: int }", "top level", ""),
];

const CONVERSIONS: &[Mend] = &[
    ("out((long) x);", "x as long", "out(x as long);"),
    ("out(double(x));", "x as double", "out(x as double);"),
    ("out(a[1.5]);", "as int", "out(a[1.5 as int]);"),
    ("x = 1.5;", "`1.5 as int`", "x = 1.5 as int;"),
    ("out(x as bool);", "x != 0", "out(x != 0);"),
    ("out((x > 0) as bool);", "leave out", "out(x > 0);"),
    ("let d: double = x > 0;", "`as double`, with the whole", "let d: double = (x > 0) as double;"),
    ("out(copysign(1, -1));", "`as double`", "out(copysign(1 as double, -1));"),
    ("out(popcount(1.5));", "`as int`", "out(popcount(1.5 as int));"),
    ("x = inf;", "`inf as int`", "x = inf as int;"),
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
    ("let y: float = 1000000000000000000000000000000000000001;", "`inf`", "let y: float = inf;"),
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
    ("struct P { }", "one at least", "struct P { x: int }"),
    ("struct P { int x; }", "struct Point { x: int", "struct P { x: int }"),
    ("struct P { x: int };", "remove this `;`", "struct P { x: int }"),
    ("struct P { x: int, x: int }", "rename", "struct P { x: int, y: int }"),
    ("struct P { next: P }", "index", "struct P { next: int }"),
    ("struct P { next: &P }", "only a parameter", "struct P { next: int }"),
    ("struct P { xs: [int] }", "constant length", "struct P { xs: [int; 4] }"),
    ("struct P { xs: [const int; 4] }", "leave out this `const`", "struct P { xs: [int; 4] }"),
    ("struct long { x: int }", "another name", "struct Long { x: int }"),
    ("struct P { x: int } fn f(p: &mut P) { }", "`&T`", "struct P { x: int } fn f(p: &P) { }"),
    ("struct P { x: int } fn f(p: &P): &P { }", "only a parameter", "struct P { x: int } fn f(p: &P): P { return p; }"),
    ("struct P { x: int } fn f(p: *P) { }", "`p: &Point`", "struct P { x: int } fn f(p: &P) { }"),
    ("struct P { x: int } fn f(p: const &P) { }", "&const Point", "struct P { x: int } fn f(p: &const P) { }"),
    ("struct P { x: int } const G: P = { x: 1 };", "Point { x: 1", "struct P { x: int } const G: P = P { x: 1 };"),
    ("const M: [[int; 2]; 2] = [1, 2, 3, 4];", "[[1, 2], [3, 4]]", "const M: [[int; 2]; 2] = [[1, 2], [3, 4]];"),
    ("fn f(n: int, a: [int; n]) { }", "`[int]`", "fn f(a: [int]) { }"),
    ("fn f(n: &int) { }", "[int; 1]", "fn f(n: [int; 1]) { }"),
    ("fn f(a: &[int]) { }", "leave out the `&`", "fn f(a: [int]) { }"),
    ("fn f(a: [[const int; 2]]) { }", "leave out this `const`", "fn f(a: [const [int; 2]]) { }"),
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
fn with_structs() {
    let in_function = |statement: &str| {
        format!("{STRUCT_PRELUDE}\nfn f(p: Point, ps: [Point], seen: &const Point) {{\n{statement}\n}}\n")
    };
    expect_none(STRUCTS.iter().filter_map(|&mend| check(mend, in_function)));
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
