//! A frame follows what is live, at every level. Each program runs on a stack that its declarations would overflow.

use std::process::Command;

use crate::common::route::LEVELS;
use crate::common::{each, require, run, sic, temp_dir, write_file};

const STACK_KIB: usize = 128;
/// Slots for this many variables take twice that.
const MANY: usize = 32_000;

/// `f` is given a 1 that no optimiser can know.
#[track_caller]
fn expect_output(functions: &str, expected: &str) {
    let (folder, main) = (temp_dir(), "fn main(): int { let none: [byte; 1]; out(f(read(none) + 1)); return 0; }");
    write_file(&folder, "test.si", format!("{functions}\n{main}"));
    for level in LEVELS {
        run(sic().current_dir(&folder).args([level, "--verify-each", "test.si", "-o", "test"])).expect_success();
        let script = format!("ulimit -s {STACK_KIB} && exec ./test");
        let outcome = run(Command::new("sh").current_dir(&folder).args(["-c", &script]));
        assert_eq!((outcome.stdout_text().trim_end(), outcome.stderr_text().as_str()), (expected, ""), "{level}");
    }
}

/// Statements that take `t0` to the `t` of `MANY`, which is 2.0 if `t0` is 1.0.
fn chain(keyword: &str) -> String {
    each(MANY, |i| format!("{keyword} t{} = t{i} * 0.5 + x;\n", i + 1))
}

fn declarations() -> String {
    each(MANY, |i| format!("let t{}: double;\n", i + 1))
}

#[track_caller]
fn expect_two(body: &str) {
    expect_output(&format!("fn f(one: int): double {{ let x = one as double; let t0 = x;\n{body} }}"), "2.0");
}

#[test]
fn variables_that_die_share_slots() {
    expect_two(&format!("{} return t{MANY};", chain("let")));
    expect_two(&format!("for (i in 0..one + 1) {{ {} t0 = t{MANY}; }} return t0;", chain("let")));
}

#[test]
fn variables_declared_at_the_top_share_slots() {
    expect_two(&format!("{} {} return t{MANY};", declarations(), chain("")));
    let copies = each(MANY, |i| format!("let t{} = x / -t0;\n", i + 1));
    expect_two(&format!("{copies} {} return t{MANY};", chain("")));
    expect_two(&format!("{} for (i in 0..one + 1) {{ {} t0 = t{MANY}; }} return t0;", declarations(), chain("")));
    let arms = each(MANY, |i| format!("if (t{i} < 9.0) {{ t{0} = t{i} * 0.5 + x; }} else {{ t{0} = 0.0; }}\n", i + 1));
    expect_two(&format!("{} for (i in 0..one + 1) {{ {arms} t0 = t{MANY}; }} return t0;", declarations()));
}

#[test]
fn the_choices_in_one_expression_share_slots() {
    expect_two(&format!("return x{} + t0;", each(MANY, |i| format!(" * (one > {} ? 3.0 : x)", i + 1))));
}

#[test]
fn a_loaded_variable_keeps_its_slot_across_a_choice() {
    expect_two(&format!(
        "{} let last = x; return last + (one > 0 ? t0 : 7.0) * (one > 0 ? 1.0 : 5.0);",
        declarations()
    ));
    expect_two(&format!("{} let last = x * 5.0; return last - (one > 0 ? 3.0 : 7.0);", declarations()));
}

#[test]
fn a_first_value_stays_if_any_path_reads_it() {
    let start = "let early = 0.5; let carried = 0.25; let sum = 0.0;";
    let uses = "if (one > 1) { early = 9.0; } sum += early; \
        for (i in 0..one + 1) { if (i == 1) { carried = 1.25; } let other = x * 7.0; sum += carried + other - 7.0; }";
    expect_two(&format!("{start} {} {} {uses} return sum * t{MANY} / 2.0;", declarations(), chain("")));
}

#[test]
fn dead_arrays_take_no_room() {
    expect_two("let unread: [double; 99999]; unread[one] = x; let part = unread[5..]; part[one] = x; return x + t0;");
    let writes = each(MANY, |i| format!("unread[{i}] = x - t0;\n"));
    expect_two(&format!("let unread: [double; 99999]; {writes} {writes} return x + t0;"));
    expect_two("let unused: [double; 99999]; let used: [double; 99]; used[one] = x; return used[1] + t0;");
}

#[test]
fn structs_that_die_share_room() {
    let declarations = "struct V { x: double, y: double, z: double }
        fn step(v: V, x: double): V { return V { x: v.x * 0.5 + x, z: v.y }; }";
    let chain = each(MANY / 4, |i| format!("let v{} = step(v{i}, x);\n", i + 1));
    let body = format!("let x = one as double; let v0 = V {{ x: x }}; {chain} return v{}.x;", MANY / 4);
    expect_output(&format!("{declarations} fn f(one: int): double {{ {body} }}"), "2.0");
}

#[test]
fn arrays_of_run_time_length_take_no_room() {
    expect_two("let a: [double; one * 9999999]; a[9999998] = x; return a[9999998] + a[5] + t0;");
}

#[test]
fn arrays_that_die_share_room() {
    let step =
        |i| format!("let a{i}: [double; {}]; let s{i} = a{i}[1..]; fill(s{i}, t0); t0 = a{i}[2] + x;\n", 900 + i);
    let fill = "extern fn atoi(text: [const byte; 2]): int; fn fill(s: [double], t: double) { for (i in 0..len(s)) { s[i] += t * 0.5; } }";
    // The longer one is cut into regions.
    for steps in [each(200, step), each(9000, |i| step(i).replace(&format!("; {}]", 900 + i), "; 900]"))] {
        let body = format!("let x = one as double; let t0 = x; let kept: [double; 999]; kept[one] = x; {steps}");
        expect_output(&format!("{fill} fn f(one: int): double {{ {body} return t0 * kept[1]; }}"), "2.0");
    }
}

#[test]
fn arrays_that_die_after_a_cut_share_room() {
    let filler = "t0 = t0 * 0.5 + x; ".repeat(3000);
    for (opening, growth) in [("let name = \"a slice\";", 0), ("", 2)] {
        let step = |i| format!("let a{}: [double; {}]; a{0}[one] = a{i}[1]; {filler}\n", i + 1, 2000 + growth * i);
        expect_two(&format!("{opening} let a0: [double; 2]; a0[1] = x; {} return t0 * a12[1];", each(12, step)));
    }
}

#[test]
fn an_array_lasts_while_a_loop_or_a_choice_may_read_it() {
    let (arrays, later) =
        ("let unread: [int; 999]; let a: [double; 99]; let b: [double; 99];", "let c: [double; 99]; c[one] = 7.0;");
    expect_two(&format!("{arrays} b[one] = 9.0; let s = one > 1 ? a : b; {later} return s[1] - c[1];"));
    expect_two(&format!(
        "{arrays} a[one] = 7.5; for (i in 0..one + 1) {{ t0 += a[1]; {later} t0 -= c[1]; }} return t0;"
    ));
}

#[test]
fn an_array_lent_to_c_lasts_to_the_end_of_its_scope() {
    if !require("cc") {
        return;
    }
    let folder = temp_dir();
    let keeper = "static int *kept; void keep(int *array) { kept = array; } int peek(void) { return kept[3]; }";
    let program = "extern fn keep(array: [int; 99]); extern fn peek(): int;
        fn pass_on(array: [int; 99]) { keep(array); }
        fn overwrite(): int { let other: [int; 99]; other[peek() & 3] = 5; return peek() * 10 + other[3]; }
        fn lend_and_leave(): int { let lent: [int; 99]; lent[3] = 7; keep(lent); return overwrite(); }
        fn lend_and_recur(n: int): int {
            let lent: [int; 99]; lent[3] = n;
            if (n == 0) { return peek(); }
            keep(lent); return lend_and_recur(n - 1);
        }
        fn main(): int {
            out(lend_and_leave()); out(lend_and_recur(3));
            let lent: [int; 99]; lent[3] = 7; pass_on(lent);
            let later: [int; 99]; later[3] = 5; out(peek() * 10 + later[peek() - 4]);
            return 0;
        }";
    write_file(&folder, "keeper.c", keeper);
    write_file(&folder, "test.si", program);
    run(Command::new("cc").current_dir(&folder).args(["-c", "keeper.c"])).expect_success();
    for (level, size) in LEVELS.into_iter().flat_map(|level| [(level, "--region-size=1"), (level, "--region-size=999")])
    {
        let outcome = run(sic().current_dir(&folder).args([level, size, "--run", "test.si", "keeper.o"]));
        assert_eq!(outcome.expect_success().stdout_text(), "75\n1\n75\n", "{level} {size}");
    }
}

/// `f` goes round `g` 150 times, which leaves each frame under a kilobyte.
#[track_caller]
fn expect_recursion_to_fit(body: &str) {
    let g = format!(
        "fn g(d: int, k: int, a: [const long]): long {{ let s: long = 0; let x = d as double;\n{body} return s; }}"
    );
    let h = "fn h(d: int, k: int, a: [const long]): long { return d > 0 ? g(d - 1, k, a) + 1 : 0; }";
    let f = "fn f(one: int): long { return g(150 * one, 2 * one, ZEROS); }";
    expect_output(&format!("let ZEROS: [long; 1000];\n{g}\n{h}\n{f}"), "150");
}

#[test]
fn hoisting_keeps_a_frame_small() {
    let integers = each(1000, |i| format!("s ^= (d as long + {}) * {};\n", i + 1, 2 * i + 3));
    let floats = each(1000, |i| format!("s ^= ((x + {i}.5) * {i}.25 + i as double * 0.0) as long;\n"));
    let loads = each(1000, |i| format!("s ^= ZEROS[{i}];\n"));
    let chained = each(1000, |i| format!("let c{} = c{i} * 3 + 1; s ^= c{i};\n", i + 1));
    for terms in [integers, floats, loads, format!("let c0 = d as long; {chained}")] {
        expect_recursion_to_fit(&format!("for (i in 0..k) {{ {terms} }} s += h(d, k, a);"));
    }
}

#[test]
fn reuse_keeps_a_frame_small() {
    for terms in
        [each(1000, |i| format!("s ^= (d as long ^ {i}) * {i};\n")), each(1000, |i| format!("s ^= a[{i}] ^ {i};\n"))]
    {
        expect_recursion_to_fit(&format!("{terms} {terms} s += h(d, k, a);"));
    }
}
