//! The C twins of the [deep](crate::deep) programs, and shapes that only C has.

use crate::common::route::{Route, Target};
use crate::deep::{self, Program, check_growth, each, repeat, shapes, sum};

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
    variables_in_a_chain,
    #[ignore = "slow: a large program"]
    variables_declared_first,
    #[ignore = "slow: a large program"]
    arrays_in_a_chain,
    #[ignore = "slow: a large program"]
    variables_live_at_once,
    #[ignore = "slow: a large program"]
    variables_carried_by_a_loop,
    #[ignore = "slow: a large program"]
    functions_in_a_call_chain,
    constants_in_a_chain,
    structs_in_a_chain,
    fields_of_one_struct,
    dimensions_of_one_array,
    #[ignore = "slow: a large program"]
    run_time_arrays_and_returns,
    casts,
    nested_dead_code,
    macros_in_a_chain,
    nested_conditionals,
    pointers_in_a_chain,
    #[ignore = "slow: a large program"]
    jumps_past_declarations,
    #[ignore = "slow: a large program"]
    addresses_taken,
}

fn c(body: String, printed: i64) -> Program {
    Program::new(body, printed).in_c()
}

fn terms_in_a_sum(n: i64) -> Program {
    deep::terms_in_a_sum(n).in_c()
}

fn unused_terms(n: i64) -> Program {
    c(format!("int unused = one{}; out(one);", each(n, |i| format!(" + one * {i}"))), 1)
}

fn nested_parentheses(n: i64) -> Program {
    deep::nested_parentheses(n).in_c()
}

fn operands_nested_to_the_right(n: i64) -> Program {
    deep::operands_nested_to_the_right(n).in_c()
}

fn unary_operators(n: i64) -> Program {
    deep::unary_operators(n).in_c()
}

fn nested_calls(n: i64) -> Program {
    c(format!("out({}one{});", repeat(n, "next("), repeat(n, ")")), n + 1)
        .with_declarations("static int next(int x) { return x + 1; }".into())
}

fn short_circuit_terms(n: i64) -> Program {
    c(format!("out({}1);", each(n, |i| format!("one != {} &&\n", i + 2))), 1)
}

fn conditional_arms(n: i64) -> Program {
    let arms = each(n, |i| format!("x == {i} ? {} :\n", 2 * i));
    c(format!("int x = one * {}; out({arms}-1);", n - 1), 2 * n - 2)
}

fn nested_blocks(n: i64) -> Program {
    c(format!("{}out(one);{}", repeat(n, "{ int outer = one, one = outer + 1;\n"), repeat(n, "}")), n + 1)
}

fn nested_ifs(n: i64) -> Program {
    let open = each(n, |i| format!("if (x > {i}) {{ x = x + one;\n"));
    c(format!("int x = one; {open}{} out(x);", repeat(n, "}")), n + 1)
}

fn nested_whiles(n: i64) -> Program {
    let open = each(n, |i| format!("while (x == {i}) {{ x = x + one;\n"));
    c(format!("int x = one - 1; {open}{} out(x);", repeat(n, "}")), n)
}

fn else_if_arms(n: i64) -> Program {
    let arms = each(n, |i| format!("if (x == {i}) y = {}; else\n", 2 * i));
    c(format!("int x = one * {}, y = 0; {arms} y = -1; out(y);", n - 1), 2 * n - 2)
}

fn switch_cases(n: i64) -> Program {
    let cases = each(n, |i| format!("case {i}: y = {}; break;\n", 2 * i));
    c(format!("int y = 0; switch (one * {}) {{ {cases} }} out(y);", n - 1), 2 * n - 2)
}

fn cases_that_share_arms(n: i64) -> Program {
    let [even, odd] = [0, 1].map(|parity| each(n, |i| format!("case {}: ", 2 * i + parity)));
    let (locals, sets) = (each(n, |i| format!("int v{i} = one;\n")), each(n, |i| format!("v{i} = one * {i};\n")));
    c(format!("{locals} switch (one) {{ {even} break; {odd} {sets} }} out({}0);", terms(n)), sum(n))
}

fn edges_into_dead_code(n: i64) -> Program {
    let cases = each(n, |i| format!("case {i}: if (one > z) y = {i}; break;\n"));
    let dead = each(n, |i| format!("z = one * {};\n", i + 3));
    c(format!("int y = 0, z = 0; switch (one) {{ {cases} }} {dead} z = y; out(z);"), 1)
}

fn variables_in_a_chain(n: i64) -> Program {
    c(format!("int v0 = 0; {} out(v{n});", each(n, |i| format!("int v{} = v{i} + one;\n", i + 1))), n)
}

fn variables_declared_first(n: i64) -> Program {
    let arms = each(n, |i| format!("if (one > 0) v{i} = {i}; else v{i} = getchar();\n"));
    c(format!("{} {arms} out({}0);", each(n, |i| format!("int v{i};\n")), terms(n)), sum(n))
}

fn arrays_in_a_chain(n: i64) -> Program {
    let link = |i| format!("int a{}[2] = {{0, a{i}[one] + 1}};\n", i + 1);
    c(format!("int a0[2] = {{0}}; {} out(a{n}[one]);", each(n, link)), n)
}

fn variables_live_at_once(n: i64) -> Program {
    c(format!("{} out({}0);", each(n, |i| format!("int v{i} = one * {i};\n")), terms(n)), sum(n))
}

fn variables_carried_by_a_loop(n: i64) -> Program {
    let (locals, steps) = (each(n, |i| format!("int v{i} = {i};\n")), each(n, |i| format!("v{i} += i;\n")));
    c(format!("{locals} for (int i = 0; i < one + 2; i++) {{ {steps} }} out({}0);", terms(n)), sum(n) + 3 * n)
}

fn functions_in_a_call_chain(n: i64) -> Program {
    let link = |i| format!("static int f{}(int x) {{ return x == 1000 ? x : f{i}(x + 1) + 1; }}\n", i + 1);
    c(format!("out(f{n}(one));"), 1999)
        .with_declarations(format!("static int f0(int x) {{ return x; }}\n{}", each(n, link)))
}

fn constants_in_a_chain(n: i64) -> Program {
    c(format!("out(C{n});"), n)
        .with_declarations(format!("enum {{ C0, {} }};", each(n, |i| format!("C{} = C{i} + 1,\n", i + 1))))
}

fn structs_in_a_chain(n: i64) -> Program {
    let (link, path) = (|i| format!("struct S{} {{ struct S{i} s; }};\n", i + 1), repeat(n, ".s"));
    let list = |x| format!("{}{{{x}}}{}", repeat(n, "{"), repeat(n, "}"));
    let declarations = format!("struct S0 {{ int x; }};\n{} const struct S{n} C = {};", each(n, link), list("2"));
    c(format!("struct S{n} s = {}; out(s{path}.x + C{path}.x);", list("one")), 3).with_declarations(declarations)
}

fn fields_of_one_struct(n: i64) -> Program {
    let (fields, values) = (each(n, |i| format!("int f{i};\n")), each(n, |i| format!(".f{} = one,\n", n - 1 - i)));
    c(format!("struct Wide w = {{ {values} }}; out({}0);", each(n, |i| format!("w.f{i} + "))), n)
        .with_declarations(format!("struct Wide {{ {fields} }};"))
}

fn dimensions_of_one_array(n: i64) -> Program {
    let (lengths, path) = (repeat(n, "[1]"), repeat(n, "[0]"));
    let list = |x| format!("{}{x}{}", repeat(n, "{"), repeat(n, "}"));
    c(format!("int a{lengths} = {}; out(a{path} + C{path});", list("one")), 3)
        .with_declarations(format!("const int C{lengths} = {};", list("2")))
}

fn run_time_arrays_and_returns(n: i64) -> Program {
    c(format!("{} out(sizeof a0);", each(n, |i| format!("char a{i}[one]; if (one > 1) return 1;\n"))), 1)
}

fn casts(n: i64) -> Program {
    c(format!("out({}one);", repeat(n, "(int)(long)")), 1)
}

fn nested_dead_code(n: i64) -> Program {
    c(format!("{}one = 2;{} out(one);", repeat(n, "if (0) { one += sizeof one;\n"), repeat(n, "}")), 1)
}

fn macros_in_a_chain(n: i64) -> Program {
    let link = |i| format!("#define M{}(x) M{i}(x)\n", i + 1);
    c(format!("out(M{n}(one));"), 1).with_declarations(format!("#define M0(x) x\n{}", each(n, link)))
}

fn nested_conditionals(n: i64) -> Program {
    c(format!("\n{}out(one);\n{}", repeat(n, "#if 1\n"), repeat(n, "#else\nout(0);\n#endif\n")), 1)
}

fn pointers_in_a_chain(n: i64) -> Program {
    c(format!("void *self = &self; out({0}(void {0}*)self == self);", repeat(n, "*")), 1)
}

fn jumps_past_declarations(n: i64) -> Program {
    let jumps = each(n, |i| format!("if (one == {i}) goto L{i};\n"));
    c(format!("int y = 0; {jumps} {} out(y);", each(n, |i| format!("int v{i}; L{i}: v{i} = one; y += v{i};\n"))), n - 1)
}

fn addresses_taken(n: i64) -> Program {
    c(format!("int y = 0; {} out(y);", each(n, |i| format!("int v{i} = one; y += *&v{i};\n"))), n)
}

fn terms(n: i64) -> String {
    each(n, |i| format!("v{i} + "))
}
