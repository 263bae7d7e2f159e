//! The work budgets, and the limit on code.

use serde_json::Value;

use crate::common::{Status, each, run, sic, temp_dir, write_file};

/// The budgets that run out when `source` is compiled.
fn fallbacks(level: &str, source: String) -> Vec<Value> {
    let folder = temp_dir();
    write_file(&folder, "test.si", source);
    let timings = run(sic().current_dir(&folder).args([level, "-c", "--time-passes=json", "test.si"]));
    let timings: Value = serde_json::from_slice(&timings.expect_success().stderr).unwrap();
    timings["fallbacks"].as_array().unwrap().clone()
}

#[test]
fn each_budget_that_runs_out_is_reported() {
    const N: usize = 3000;
    let (lets, sum) = (each(N, |i| format!("let v{i}: int;\n")), each(N, |i| format!("x += v{i};\n")));
    let loops = each(N, |i| format!("while (x == {i}) {{ x += 1; v{i} = x * 3;\n")) + &"}".repeat(N);
    let arms = each(N, |i| format!("if (x > {i}) {{ v{i} = 3; }} else {{ v{i} = 0; }}\n"));
    let exits = each(N, |i| format!("v{i} = x * {i}; if (v{i} == -1) {{ return {i}; }}\n"));
    let cases = each(N, |i| format!("case {i} {{ v0 = x / {}; out(x); }}\n", i + 3));
    let cases = format!("switch (x) {{ {cases} }}");
    for (budget, level, body) in
        [("ssa", "-O2", loops), ("liveness", "-O2", exits), ("coalesce", "-O2", cases), ("pack-frame", "-O1", arms)]
    {
        let fallbacks = fallbacks(level, format!("pub fn f(x: int): int {{ {lets} {body} {sum} return x; }}"));
        assert!(fallbacks.iter().any(|it| it["function"] == "f" && it["pass"] == budget), "{budget}: {fallbacks:?}");
    }
}

#[test]
fn the_many_exits_of_a_long_loop_are_within_the_budgets() {
    let states = each(5000, |i| format!("s += {i}; x -= 1; if (x < 0) {{ return s; }}\n"));
    let source = format!("pub fn f(x: int, s: int): int {{ while (true) {{ {states} }} }}");
    assert_eq!(fallbacks("-O2", source), Vec::<Value>::new());
}

#[test]
#[ignore = "slow: makes 2 GiB of code, twice"]
fn too_much_code_is_refused_with_no_output() {
    // Each `/b` takes some 35 bytes of code, with its checks.
    let statement = format!("a = a{};\n", "/b".repeat(1000));
    let function =
        |name, statements| format!("pub fn f{name}(a: long, b: long) {{ {} }}\n", statement.repeat(statements));
    for (source, message) in [
        (each(1000, |name| function(name, 100)), "code and data take more than 2 GiB"),
        (function(0, 100_000), "this function's code is too large"),
    ] {
        let folder = temp_dir();
        write_file(&folder, "test.si", source);
        let outcome = run(sic().current_dir(&folder).args(["-c", "test.si"]));
        let error = outcome.stderr_text();
        assert!(
            outcome.status == Status::Exit(1) && error.contains(message) && error.contains("test.si:1:8"),
            "{error:.500}"
        );
        assert!(!folder.path().join("test.o").exists());
    }
}
