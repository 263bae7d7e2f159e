//! Programs with very many of one thing. They compile with a small stack, and in close to linear work.
//!
//! Each shape is run with 100,000 of its thing, where recursion on depth would crash. Work is the number of
//! instructions that the compiler executes under Valgrind, which does not depend on how busy the machine is.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::common::case::{Behaviour, End};
use crate::common::route::{LEVELS, Route, Target, Trial};
use crate::common::{TIME_LIMIT, TempDir, expect_none, require, run_with, sic_path, temp_dir, write_file};

/// The size at which each shape is run.
pub const DEEP: i64 = 100_000;

/// The sizes between which work is compared.
const SMALL: i64 = 500;
const LARGE: i64 = 8_000;

/// How much the work for each item may grow from `SMALL` to `LARGE`. It grows 1.45 times if the whole is n log n, and
/// 16 times if it is quadratic.
const MAX_GROWTH: f64 = 1.5;

/// Makes a program with `n` of one thing.
pub type Shape = fn(n: i64) -> Program;

/// Lists the shapes in `SHAPES`, gives each a test that runs it, and checks the growth of all as native code.
macro_rules! shapes {
    ($($(#[$slow:meta])? $shape:ident,)*) => {
        const SHAPES: &[(&str, crate::deep::Shape)] = &[$((stringify!($shape), $shape)),*];

        #[test]
        fn work_is_close_to_linear_at_o1() {
            check_growth(&Route::new(Target::Native, "-O1"), SHAPES);
        }

        #[test]
        #[ignore = "slow: runs the compiler under Valgrind again"]
        fn work_is_close_to_linear_at_o2() {
            check_growth(&Route::new(Target::Native, "-O2"), SHAPES);
        }

        mod runs {
            $(#[test]
            $(#[$slow])?
            fn $shape() {
                crate::deep::check_result(&super::$shape(crate::deep::DEEP));
            })*
        }
    };
}
pub(crate) use shapes;

shapes! {
    terms_in_a_sum,
    unused_terms,
    nested_parentheses,
    operands_nested_to_the_right,
    unary_operators,
    nested_calls,
    short_circuit_terms,
    conditional_arms,
    nested_blocks,
    nested_ifs,
    nested_whiles,
    else_if_arms,
    switch_cases,
    #[ignore = "slow: a large program"]
    cases_that_share_arms,
    #[ignore = "slow: a large program"]
    edges_into_dead_code,
    #[ignore = "slow: a large program"]
    cases_that_set_many_variables,
    #[ignore = "slow: a large program"]
    loops_with_their_own_constants,
    variables_in_a_chain,
    #[ignore = "slow: a large program"]
    variables_declared_first,
    #[ignore = "slow: a large program"]
    arrays_in_a_chain,
    variables_live_at_once,
    variables_carried_by_a_loop,
    functions_in_a_call_chain,
    constants_in_a_chain,
    structs_in_a_chain,
    fields_of_one_struct,
    dimensions_of_one_array,
    #[ignore = "slow: a large program"]
    run_time_arrays_and_returns,
}

#[test]
#[ignore = "slow: runs the compiler under Valgrind again"]
fn work_is_close_to_linear_for_wasm_at_o1() {
    check_growth(&Route::new(Target::Wasm, "-O1"), SHAPES);
}

#[test]
#[ignore = "slow: runs the compiler under Valgrind again"]
fn work_is_close_to_linear_for_wasm_at_o2() {
    check_growth(&Route::new(Target::Wasm, "-O2"), SHAPES);
}

pub fn terms_in_a_sum(n: i64) -> Program {
    Program::new(format!("out({}0);", repeat(n, "one + ")), n)
}

fn unused_terms(n: i64) -> Program {
    Program::new(format!("let unused: int = one{}; out(one);", each(n, |i| format!(" + one * {i}"))), 1)
}

pub fn nested_parentheses(n: i64) -> Program {
    Program::new(format!("out({}one{});", repeat(n, "("), repeat(n, ")")), 1)
}

pub fn operands_nested_to_the_right(n: i64) -> Program {
    Program::new(format!("out({}0{});", each(n, |i| format!("one * {i} + (")), repeat(n, ")")), sum(n))
}

pub fn unary_operators(n: i64) -> Program {
    Program::new(format!("out({}one);", repeat(n, "-~")), n + 1)
}

fn nested_calls(n: i64) -> Program {
    Program::new(format!("out({}one{});", repeat(n, "next("), repeat(n, ")")), n + 1)
        .with_declarations("fn next(x: int): int { return x + 1; }".into())
}

fn short_circuit_terms(n: i64) -> Program {
    Program::new(format!("out(({}true) as int);", each(n, |i| format!("one != {} &&\n", i + 2))), 1)
}

fn conditional_arms(n: i64) -> Program {
    let arms = each(n, |i| format!("x == {i} ? {} :\n", 2 * i));
    Program::new(format!("let x = one * {}; out({arms}-1);", n - 1), 2 * n - 2)
}

fn nested_blocks(n: i64) -> Program {
    Program::new(format!("{}out(one);{}", repeat(n, "{ let one = one + 1;\n"), repeat(n, "}")), n + 1)
}

fn nested_ifs(n: i64) -> Program {
    let open = each(n, |i| format!("if (x > {i}) {{ x = x + one;\n"));
    Program::new(format!("let x: int = one; {open}{} out(x);", repeat(n, "}")), n + 1)
}

fn nested_whiles(n: i64) -> Program {
    let open = each(n, |i| format!("while (x == {i}) {{ x = x + one;\n"));
    Program::new(format!("let x: int = one - 1; {open}{} out(x);", repeat(n, "}")), n)
}

fn else_if_arms(n: i64) -> Program {
    let arms = each(n, |i| format!("if (x == {i}) {{ y = {}; }} else\n", 2 * i));
    Program::new(format!("let x: int = one * {}; let y: int = 0; {arms}{{ y = -1; }} out(y);", n - 1), 2 * n - 2)
}

fn switch_cases(n: i64) -> Program {
    let cases = each(n, |i| format!("case {i} {{ y = {}; }}\n", 2 * i));
    Program::new(format!("let y = 0; switch (one * {}) {{ {cases} }} out(y);", n - 1), 2 * n - 2)
}

/// Each of many edges leads to a block with many phis.
fn cases_that_share_arms(n: i64) -> Program {
    let [even, odd] = [0, 1].map(|parity| each(n, |i| format!(", {}", 2 * i + 2 + parity)));
    let (lets, sets) = (each(n, |i| format!("let v{i} = one;\n")), each(n, |i| format!("v{i} = one * {i};\n")));
    let terms = each(n, |i| format!("v{i} + "));
    Program::new(
        format!("{lets} switch (one) {{ case 0{even} {{ }} case 1{odd} {{ {sets} }} }} out({terms}0);"),
        sum(n),
    )
}

/// No arm does anything but choose, as for a table.
fn cases_that_set_many_variables(n: i64) -> Program {
    let (lets, sets) = (each(n, |i| format!("let v{i} = 0;\n")), each(n, |i| format!("v{i} = one;\n")));
    let (cases, terms) = (each(n, |i| format!(", {}", 3 * i + 3)), each(n, |i| format!("v{i} + ")));
    Program::new(format!("{lets} switch (one) {{ case 0{cases} {{ {sets} }} case 1 {{ {sets} }} }} out({terms}0);"), n)
}

/// Each is vectorised, and so needs its constant in every lane.
fn loops_with_their_own_constants(n: i64) -> Program {
    let loops = each(n, |i| format!("for (k in 0..32) {{ row[k] += {i}; }}\n"));
    Program::new(format!("let row: [int; 32]; {loops} out(row[one]);"), sum(n))
}

/// Each of many edges leads to a block that opens with many instructions that only -O2 removes.
fn edges_into_dead_code(n: i64) -> Program {
    let cases = each(n, |i| format!("case {i} {{ if (one > z) {{ y = {i}; }} }}\n"));
    let dead = each(n, |i| format!("z = one * {};\n", i + 3));
    Program::new(format!("let y = 0; let z = 0; switch (one) {{ {cases} }} {dead} z = y; out(z);"), 1)
}

fn variables_in_a_chain(n: i64) -> Program {
    Program::new(format!("let v0 = 0; {} out(v{n});", each(n, |i| format!("let v{} = v{i} + one;\n", i + 1))), n)
}

/// The first value of each is unread, which takes a search across the rest to show.
fn variables_declared_first(n: i64) -> Program {
    let (lets, terms) = (each(n, |i| format!("let v{i}: int;\n")), each(n, |i| format!("v{i} + ")));
    let arms = each(n, |i| format!("if (one > 0) {{ v{i} = {i}; }} else {{ v{i} = read(buffer); }}\n"));
    Program::new(format!("{lets} {arms} out({terms}0);"), sum(n))
}

fn arrays_in_a_chain(n: i64) -> Program {
    let link = |i| format!("let a{}: [int; 2] = [0, a{i}[one] + 1];\n", i + 1);
    Program::new(format!("let a0: [int; 2]; {} out(a{n}[one]);", each(n, link)), n)
}

fn variables_live_at_once(n: i64) -> Program {
    let (lets, terms) = (each(n, |i| format!("let v{i}: int = one * {i};\n")), each(n, |i| format!("v{i} + ")));
    Program::new(format!("{lets} out({terms}0);"), sum(n))
}

fn variables_carried_by_a_loop(n: i64) -> Program {
    let (lets, terms) = (each(n, |i| format!("let v{i}: int = {i};\n")), each(n, |i| format!("v{i} + ")));
    let steps = each(n, |i| format!("v{i} = v{i} + i;\n"));
    Program::new(format!("{lets} for (i in 0..one + 2) {{ {steps} }} out({terms}0);"), sum(n) + 3 * n)
}

fn functions_in_a_call_chain(n: i64) -> Program {
    // All are compiled, but the run stops 1,000 deep, since only 1 MiB of stack is promised.
    let link = |i| format!("fn f{i}(x: int): int {{ if (x == 1000) {{ return x; }} return f{}(x + 1) + 1; }}\n", i + 1);
    Program::new("out(f0(one));".into(), 1999)
        .with_declarations(format!("{}fn f{n}(x: int): int {{ return x; }}", each(n, link)))
}

fn constants_in_a_chain(n: i64) -> Program {
    let link = |i| format!("const C{i}: int = C{} + 1;\n", i + 1);
    Program::new("out(C0);".into(), n).with_declarations(format!("{}const C{n}: int = 0;", each(n, link)))
}

/// Each holds the one declared after it.
fn structs_in_a_chain(n: i64) -> Program {
    let (link, open) = (|i| format!("struct S{i} {{ s: S{} }}\n", i + 1), each(n, |i| format!("S{i} {{ s: ")));
    let (literal, path) = (|x| format!("{open}S{n} {{ x: {x} }}{}", repeat(n, "}")), repeat(n, ".s"));
    let declarations = format!("{}struct S{n} {{ x: int }} const C: S0 = {};", each(n, link), literal("2"));
    Program::new(format!("let s = {}; out(s{path}.x + C{path}.x);", literal("one")), 3).with_declarations(declarations)
}

fn fields_of_one_struct(n: i64) -> Program {
    let (fields, values) = (each(n, |i| format!("f{i}: int,\n")), each(n, |i| format!("f{}: one,\n", n - 1 - i)));
    let terms = each(n, |i| format!("w.f{i} + "));
    Program::new(format!("let w = Wide {{ {values} }}; out({terms}0);"), n)
        .with_declarations(format!("struct Wide {{ {fields} }}"))
}

fn dimensions_of_one_array(n: i64) -> Program {
    let (ty, path) = (format!("{}int{}", repeat(n, "["), repeat(n, "; 1]")), repeat(n, "[0]"));
    let list = |x| format!("{}{x}{}", repeat(n, "["), repeat(n, "]"));
    Program::new(format!("let a: {ty} = {}; out(a{path} + C{path});", list("one")), 3)
        .with_declarations(format!("const C: {ty} = {};", list("2")))
}

/// Each `return` must release all the arrays before it.
fn run_time_arrays_and_returns(n: i64) -> Program {
    let step = |i| format!("let a{i}: [int; one]; if (one > 1) {{ return 1; }}\n");
    Program::new(format!("{} out(len(a0));", each(n, step)), 1)
}

pub fn each(n: i64, piece: impl Fn(i64) -> String) -> String {
    (0..n).map(piece).collect()
}

pub fn repeat(n: i64, piece: &str) -> String {
    piece.repeat(n as usize)
}

/// The sum of `0..n`, wrapped to an `int`.
pub fn sum(n: i64) -> i64 {
    (n * (n - 1) / 2) as i32 as i64
}

pub struct Program {
    is_c: bool,
    declarations: String,
    /// The statements of `main`, where the variable `one` is known only at run time.
    body: String,
    printed: i64,
}

impl Program {
    pub fn new(body: String, printed: i64) -> Program {
        Program { is_c: false, declarations: String::new(), body, printed }
    }

    pub fn in_c(self) -> Program {
        Program { is_c: true, ..self }
    }

    pub fn with_declarations(self, declarations: String) -> Program {
        Program { declarations, ..self }
    }

    fn write(&self, folder: &TempDir, name: &str) -> PathBuf {
        let Program { declarations, body, .. } = self;
        if self.is_c {
            let head =
                "int printf(const char *, ...), getchar(void);\nstatic void out(int x) { printf(\"%d\\n\", x); }";
            let main = format!("int main(void) {{\nint one = getchar() > 0;\n{body}\n}}");
            return write_file(folder, &format!("{name}.c"), format!("{head}\n{declarations}\n{main}\n"));
        }
        let start = "let buffer: [byte; 2];\nlet one: int = read(buffer);";
        write_file(
            folder,
            &format!("{name}.si"),
            format!("{declarations}\nfn main(): int {{\n{start}\n{body}\nreturn 0;\n}}\n"),
        )
    }
}

pub fn check_result(program: &Program) {
    let folder = temp_dir();
    let expected = Behaviour { stdout: format!("{}\n", program.printed).into(), end: End::Exit(0) };
    let trials = [Trial { path: &program.write(&folder, "deep"), input: b"x", expected: &expected }];
    let routes = LEVELS.map(|level| Route::new(Target::Native, level)).into_iter();
    expect_none(
        routes
            .chain((!program.is_c).then(|| Route::new(Target::Wasm, "-O2")))
            .flat_map(|route| route.failures(&trials)),
    );
}

pub fn check_growth(route: &Route, shapes: &[(&str, Shape)]) {
    if !require("valgrind") {
        return;
    }
    let is_c = shapes[0].1(1).is_c;
    // The first empty program warms the compiler, and the second shows what any program costs.
    let mut programs = Vec::from([(); 2].map(|()| Program { is_c, ..Program::new("out(one);".into(), 1) }));
    programs.extend([SMALL, LARGE].into_iter().flat_map(|n| shapes.iter().map(move |(_, shape)| shape(n))));
    let counts = count_instructions(route, &programs);
    let (fixed_cost, (small, large)) = (counts[1], counts[2..].split_at(shapes.len()));
    expect_none(shapes.iter().enumerate().filter_map(|(index, (name, _))| {
        let per_item = |counts: &[i64], n| (counts[index] - fixed_cost) / n;
        let (small, large) = (per_item(small, SMALL), per_item(large, LARGE));
        let report = format!("sic {route}, {name}: {small} instructions an item for {SMALL}, and {large} for {LARGE}");
        println!("{report}");
        (large as f64 > MAX_GROWTH * small as f64).then_some(report)
    }));
}

/// How many instructions sic executes for each of `programs`.
///
/// Valgrind takes a second to start, so they are compiled as one batch, on one thread. sic calls `realpath` once as it
/// reads each file of Si, and outlines each of C. Callgrind then writes the count so far to `counts.1`, `counts.2` and so on,
/// and starts again. The last count goes to `counts`.
fn count_instructions(route: &Route, programs: &[Program]) -> Vec<i64> {
    let folder = temp_dir();
    let mut valgrind = Command::new("valgrind");
    let start = if programs[0].is_c { "--dump-before=*::C as *>::outline" } else { "--dump-before=realpath*" };
    valgrind.current_dir(&folder).args(["--tool=callgrind", start, "--callgrind-out-file=counts"]);
    valgrind.arg(sic_path()).arg("-j1").args(&route.flags);
    valgrind.args(programs.iter().enumerate().map(|(index, program)| program.write(&folder, &index.to_string())));
    // This is a whole batch, at a small fraction of the usual speed.
    run_with(&mut valgrind, b"", 10 * TIME_LIMIT).expect_success();

    let numbered = (1..).map(|part| folder.path().join(format!("counts.{part}"))).take_while(|path| path.exists());
    // The first part ends before the first file is compiled.
    let parts: Vec<PathBuf> = numbered.skip(1).chain([folder.path().join("counts")]).collect();
    assert_eq!(parts.len(), programs.len(), "`{start}` no longer marks the start of each file");
    let total = |text: String| text.lines().find_map(|line| line.strip_prefix("totals:")?.trim().parse().ok());
    parts.iter().map(|path| total(fs::read_to_string(path).unwrap()).expect("a part has a total")).collect()
}
