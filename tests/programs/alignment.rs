//! The speed of a loop around a `switch` must not depend on the length of the code before it.

use object::{Object, ObjectSection};

use crate::common::{TIME_LIMIT, run_with, sic};

const JMP_RAX: [u8; 2] = [0xFF, 0xE0];

/// Where in its cache line the jump through the table lies, when `calls` calls come before the loop.
fn place_of_dispatch(calls: usize) -> usize {
    let cases: String = (0..8).map(|op| format!("case {op} {{ acc = acc * {} - pc; }}", 2 * op + 11)).collect();
    let source = format!(
        "extern fn tick();
        pub fn run(ops: [const byte; 100]): int {{
            {} let acc = 0;
            for (pc in 0..100) {{ switch (ops[pc]) {{ {cases} }} }}
            return acc;
        }}",
        "tick();".repeat(calls)
    );
    let outcome = run_with(sic().args(["-O2", "-c", "-o", "-", "-"]), source.as_bytes(), TIME_LIMIT).expect_success();
    let file = object::File::parse(&*outcome.stdout).unwrap();
    let text = file.section_by_name(".text").unwrap();
    assert_eq!(text.align(), 64);
    text.data().unwrap().windows(2).position(|bytes| bytes == JMP_RAX).unwrap() % 64
}

#[test]
fn a_loop_that_starts_with_a_switch_starts_a_cache_line() {
    let places: Vec<usize> = (1..14).map(place_of_dispatch).collect();
    assert!(places.iter().all(|&place| place == places[0]), "{places:?}");
}
