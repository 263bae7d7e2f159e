//! Programs near or beyond what engines accept.

use std::process::Command;

use wasmparser::{FunctionBody, Operator, Parser, Payload};

use crate::common::route::LEVELS;
use crate::common::{repo_path, require, run, temp_dir, wasi, write_file};
use crate::{compile, each, expect_refusal, run_ir};

/// `f` gets a 3 that no optimiser can know. Node runs the module too, as its limits differ from wasmi's.
#[track_caller]
fn expect_result(functions: &str, expected: i64) {
    let main = "fn main(): int { let none: [byte; 1]; out(f(read(none) as long + 3)); return 0; }";
    let (folder, has_node) = (temp_dir(), require("node"));
    for level in LEVELS {
        let module = compile(&format!("{functions}\n{main}"), level);
        assert_eq!(wasi::run(&module, b"").expect_success().stdout_text(), format!("{expected}\n"), "{level}");
        if has_node {
            let file = write_file(&folder, "test.wasm", module);
            let outcome =
                run(Command::new("node").arg("--no-warnings").arg(repo_path("tests/common/wasi.mjs")).arg(file));
            assert_eq!(outcome.expect_success().stdout_text(), format!("{expected}\n"), "{level} under Node");
        }
    }
}

fn first_body(module: &[u8]) -> FunctionBody<'_> {
    let body = Parser::new(0).parse_all(module).find_map(|payload| match payload.unwrap() {
        Payload::CodeSectionEntry(body) => Some(body),
        _ => None,
    });
    body.unwrap()
}

/// How deep the labels nest, and how many locals there are, in a function of `x` and `s` that ends by returning `s`.
fn depth_and_locals(statements: &str, level: &str) -> (i32, u32) {
    let module = compile(&format!("pub fn f(x: int, s: int): int {{ {statements} return s; }}"), level);
    let (body, mut depth, mut deepest) = (first_body(&module), 0, 0);
    for operator in body.get_operators_reader().unwrap() {
        match operator.unwrap() {
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } => depth += 1,
            Operator::End => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    (deepest, body.get_locals_reader().unwrap().into_iter().map(|run| run.unwrap().0).sum())
}

#[test]
fn variables_beyond_the_locals_spill() {
    const COUNT: usize = 60_000;
    let types = ["long", "int", "double", "float"];
    let lets = each(COUNT, |i| format!("let v{i} = (x + {i}) as {};\n", types[i % 4]));
    let uses = each(COUNT, |i| format!("sum += v{i} as long;\n"));
    // The inner call has a frame of its own.
    let text = format!("fn f(x: long): long {{ {lets} let sum = x == 3 ? f(4) : 0; {uses} return sum; }}");
    expect_result(&text, (0..COUNT as i64).map(|i| 7 + 2 * i).sum());
}

#[test]
fn deep_expression_leaves_the_operand_stack() {
    const DEPTH: usize = 70_000;
    let text =
        format!("fn f(x: long): long {{ return {}x{}; }}", each(DEPTH, |i| format!("(x * {i} - ")), ")".repeat(DEPTH));
    expect_result(&text, (0..DEPTH as i64).rev().fold(3, |inner, i| 3 * i - inner));
}

#[test]
fn many_phis_move_at_once() {
    const COUNT: usize = 40_000;
    let constants = each(COUNT, |i| format!("%c{i} = const_int {i}\n"));
    let phis = each(COUNT, |i| format!("%p{i} = phi int entry: %c{i}, again: %p{}\n", (i + 1) % COUNT));
    let last = COUNT - 1;
    let text = format!(
        "fn main(): int {{\nentry:\n{constants}jump again\nagain:\n{phis}%more = less %p0, %c3\n\
         branch %more, again, done\ndone:\ncall out(%p0)\ncall out(%p30000)\ncall out(%p{last})\nreturn %c0\n}}\n"
    );
    assert_eq!(run_ir(&text).expect_success().stdout_text(), "3\n30003\n2\n");
}

#[test]
fn arguments_beyond_a_thousand_go_through_memory() {
    const COUNT: usize = 1500;
    let ty = |i: usize| ["long", "byte", "double"][i % 3];
    let parameters = each(COUNT, |i| format!("p{i}: {}, ", ty(i)));
    let sum = each(COUNT, |i| format!(" + p{i} as long * {i}"));
    let call = |last: &str| format!("g({}{last})", each(COUNT, |i| format!("(x + {}) as {}, ", i % 100, ty(i))));
    let text = format!(
        "fn g({parameters}last: long): long {{ return last{sum}; }} fn f(x: long): long {{ return {}; }}",
        call(&call("x"))
    );
    expect_result(&text, 3 + 2 * (0..COUNT as i64).map(|i| (3 + i % 100) * i).sum::<i64>());
}

#[test]
fn wide_switch_takes_several_tables() {
    let cases =
        each(3, |rest| format!("case {} {{ sum += {rest}; }}", each(50_000, |i| format!("{}, ", 3 * i + rest + 1))));
    let cases = cases.replace(",  {", " {");
    let body = format!(
        "let sum: long = 0; for (i in -x..150000 + x) {{ switch (i) {{ {cases} else {{ sum += 1000000; }} }} }}"
    );
    expect_result(&format!("fn f(x: long): long {{ {body} return sum; }}"), 150_000 + 6_000_000);
}

#[test]
fn consecutive_statements_neither_nest_nor_add_locals() {
    let statement =
        "for (i in 0..x) { if (i == s) { break; } let t = s * i; s = t + t / x; } if (s < 0) { return 1; }\n";
    for level in LEVELS {
        let (depth, locals) = depth_and_locals(&statement.repeat(300), level);
        assert!(depth < 12 && locals < 20, "{level}: {depth} deep, with {locals} locals");
    }
}

#[test]
fn values_that_die_share_locals() {
    const COUNT: usize = 300;
    let chain = each(COUNT, |i| format!("let v{0} = v{i} * 3; if (v{0} > x) {{ v{0} = x / s; }}\n", i + 1));
    let nest = |close: &str| each(COUNT, |i| format!("if (s > {i}) {{ s += x;\n")) + &close.repeat(COUNT);
    for statements in [format!("let v0 = s; {chain} s = v{COUNT};"), nest("}"), nest("s /= x; }")] {
        for level in LEVELS {
            let (_, locals) = depth_and_locals(&statements, level);
            assert!(locals < 8, "{level}: {locals} locals for {statements:.80}");
        }
    }
}

/// V8's memory for a function grows as its locals times its labels.
#[test]
fn many_branches_leave_few_locals() {
    const COUNT: usize = 6000;
    let lets = each(COUNT, |i| format!("let v{i} = x; if (x > {i}) {{ v{i} = x / s; }}\n"));
    let statements = format!("{lets} s = {}0;", each(COUNT, |i| format!("v{i} + ")));
    for level in LEVELS {
        let (_, locals) = depth_and_locals(&statements, level);
        assert!(locals < 200, "{level}: {locals} locals");
    }
    expect_result(&format!("fn f(x: long): long {{ let s = x; {statements} return s; }}"), 3 * COUNT as i64 - 6);
}

#[test]
fn a_loop_gets_locals_before_the_code_after_it() {
    const COUNT: usize = 6000;
    let lets = each(COUNT, |i| format!("let v{i} = x; if (x > {i}) {{ v{i} = x / s; }}\n"));
    let sum = each(COUNT, |i| format!("v{i} + "));
    let hot = "let h = x * s; let k = h / 3; for (i in 0..x) { h = (h * k + i) / s; }";
    let text = format!("pub fn f(x: int, s: int): int {{ {lets} {hot} return h + k + {sum}0; }}");
    for level in LEVELS {
        let module = compile(&text, level);
        let operators = first_body(&module).get_operators_reader().unwrap().into_iter().map(Result::unwrap);
        let from_loop = operators.skip_while(|operator| !matches!(operator, Operator::Loop { .. }));
        let in_loop: Vec<_> = from_loop.take_while(|operator| !matches!(operator, Operator::I32DivS)).collect();
        let is_slot = |operator: &Operator| matches!(operator, Operator::I32Load { .. } | Operator::I32Store { .. });
        assert!(!in_loop.is_empty() && !in_loop.iter().any(is_slot), "{level}: {in_loop:?}");
    }
    expect_result(
        &format!("fn f(x: long): long {{ let s = x; {lets} {hot} return h + k + {sum}0; }}"),
        3 * COUNT as i64 + 6,
    );
}

#[test]
fn locals_come_back_if_slots_would_make_a_function_too_large() {
    const COUNT: usize = 4000;
    let lets = each(COUNT, |i| format!("let v{i} = x; if (x > {i}) {{ v{i} = s; }}\n"));
    let round = each(COUNT - 1, |i| format!("v{i} = v{};", i + 1));
    let statements = format!("{lets} {} s = {}0;", round.repeat(150), each(COUNT, |i| format!("v{i} + ")));
    assert!(depth_and_locals(&statements, "-O1").1 >= COUNT as u32);
}

#[test]
fn huge_function_is_refused() {
    let text = format!("\npub fn f(x: double): double {{ {} return x; }}", "x = x * 1.5 + 2.5;".repeat(350_000));
    expect_refusal("test.si", &text, "2:8", "limit of 7654321 bytes");
}

#[test]
fn too_many_parameters_cannot_cross_to_the_host() {
    let slices = each(501, |i| format!("p{i}: [byte], "));
    expect_refusal("test.si", &format!("\npub fn f({slices}) {{}}"), "2:8", "limit of 1000 parameters");
    let text = format!("\nextern fn f({slices}); pub fn g(s: [byte]) {{ f({}); }}", "s, ".repeat(501));
    expect_refusal("test.si", &text, "2:11", "limit of 1000 parameters");
}

#[test]
fn too_large_an_interface_is_refused() {
    expect_refusal(
        "test.si",
        &each(100_001, |i| format!("pub fn f{i}() {{}}\n")),
        "99999:8",
        "limit of 100000 exports",
    );
    let externs = each(100_001, |i| format!("extern fn f{i}();\n"));
    let text = format!("{externs} pub fn g() {{ {} }}", each(100_001, |i| format!("f{i}();")));
    expect_refusal("test.si", &text, "100001:11", "limit of 100000 imports");

    let wide = each(998, |i| format!("p{i}: int, "));
    let functions = |count| each(count, |i| format!("pub fn f{i}({wide}) {{}}\n"));
    compile(&functions(999), "-O0");
    expect_refusal("test.si", &functions(1000), "1000:8", "parts in the types");
}

#[test]
fn long_name_is_refused_only_where_it_is_exported() {
    let name = "n".repeat(100_001);
    compile(&format!("fn {name}() {{}} pub fn f() {{ {name}(); }}"), "-O0");
    expect_refusal("test.si", &format!("pub fn {name}() {{}}"), "1:8", "limit of 100000 bytes in the name");
}
