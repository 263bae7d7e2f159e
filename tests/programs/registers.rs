//! At -O2, small structs and local arrays with constant indices need no memory.

use crate::common::{TIME_LIMIT, run_with, sic};

const VECTORS: &str = "struct V { x: double, y: double, z: double }
    struct Pair { low: int, high: int }
    fn add(a: V, b: V): V { return V { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z }; }
    fn twice(v: V): V { return add(v, v); }
    fn stretch(v: &V, by: double) { v.x *= by; }
    fn norm(v: &const V): double { return v.x * v.x + v.y * v.y + v.z * v.z; }
    fn sorted(p: Pair): Pair { return p.low > p.high ? Pair { low: p.high, high: p.low } : p; }
    fn trace(m: [const [double; 2]; 2]): double { return m[0][0] + m[1][1]; }";

/// The code of `f`, which is `function`.
fn code_of(function: &str) -> String {
    let source = format!("{VECTORS}\n{function}");
    let outcome = run_with(sic().args(["-O2", "-S", "-o", "-", "-"]), source.as_bytes(), TIME_LIMIT).expect_success();
    let text = outcome.stdout_text();
    // The runtime's functions follow it.
    text.split_once("$f:\n").expect("`f` is written").1.split("\nstatic ").next().unwrap_or_default().to_owned()
}

#[track_caller]
fn expect_no_stack(function: &str) {
    let code = code_of(function);
    assert!(code.contains("ret") && !code.contains("rsp]") && !code.contains("[rsp"), "{code}");
}

#[test]
fn a_struct_that_comes_in_memory_is_only_read_there() {
    let body = "for (i in 0..n) { v.x += v.y; v.y *= v.z; } return v.x; }";
    for start in ["pub fn f(v: V, n: int): double {", "extern fn make(): V; pub fn f(n: int): double { let v = make();"]
    {
        let code = code_of(&format!("{start} {body}"));
        assert!(code.contains("mulsd") && !code.contains("movsd ["), "{code}");
    }
}

#[test]
fn a_struct_that_inlined_calls_take_and_give() {
    expect_no_stack(
        "pub fn f(n: int, step: double): double {
            let v = V { x: step };
            for (i in 0..n) { v = add(twice(v), V { y: step }); stretch(v, step); }
            return norm(v);
        }",
    );
}

#[test]
fn a_struct_that_c_passes_and_gets_back() {
    expect_no_stack("pub fn f(p: Pair): Pair { return sorted(p); }");
    expect_no_stack("struct Mixed { a: float, b: float, n: long } pub fn f(m: Mixed): Mixed { m.n += 1; return m; }");
}

#[test]
fn a_copy_of_an_element() {
    expect_no_stack("pub fn f(vs: [V], i: int) { let v = vs[i]; v.y = v.x; vs[0] = v; }");
}

#[test]
fn arrays_with_constant_indices() {
    expect_no_stack(
        "pub fn f(x: double): double {
            let m: [[double; 2]; 2] = [[x, 1], [2, x]];
            let w: [double; 500];
            w[499] = m[0][1] * x;
            m[1][1] += w[499] + w[7];
            return trace(m);
        }",
    );
}
