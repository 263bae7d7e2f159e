//! Arrays of run-time length, in memory that a host shares.

use std::process::Command;

use wasmi::{Caller, Val};

use crate::common::route::LEVELS;
use crate::common::{Status, repo_path, require, run, temp_dir, wasi, write_file};
use crate::compile;
use crate::host::{Host, exports};

/// More bytes than the reserve holds.
const LARGE: i32 = 20 << 20;

/// Each function gives 0 if its array starts as zeros and keeps what it is given.
const LIBRARY: &str = "
    extern fn visit(bytes: [byte]);
    const STEP: int = 4000;
    fn dirty(a: [byte]): int {
        let sum = 0;
        for (i in 0..len(a) / STEP) { sum += a[i * STEP] as int; a[i * STEP] = 1; }
        return sum;
    }
    pub fn scratch(n: int): int { let a: [byte; n]; return dirty(a); }
    pub fn untouched(n: int): int { let a: [byte; n]; return a[n - 1] as int; }
    pub fn fail(n: int): int { let a: [byte; n]; return a[dirty(a) - 1] as int; }
    pub fn deeper(n: int): int { let frame: [byte; 8000]; return dirty(frame) + scratch(n); }
    pub fn results(xs: [byte], n: int): int {
        let a: [byte; n];
        for (i in 0..len(xs) / STEP) { xs[i * STEP] = 9; }
        return dirty(a);
    }
    pub fn lend(n: int): int { let a: [byte; n]; visit(a); return dirty(a) - n / STEP; }
    pub fn mark(xs: [byte], n: int): int { return dirty(xs) + scratch(n); }";

/// Its import calls back in, with the array that it is given.
fn host(level: &str) -> Host {
    Host::with_imports(&compile(LIBRARY, level), |linker| {
        let visit = |mut caller: Caller<Vec<u8>>, address: i32, len: i32| {
            let mark = caller.get_export("mark").unwrap().into_func().unwrap();
            assert_eq!(mark.typed::<_, i32>(&caller).unwrap().call(&mut caller, (address, len, len)).unwrap(), 0);
        };
        linker.func_wrap("env", "visit", visit).unwrap();
    })
}

#[track_caller]
fn check(host: &mut Host, name: &str, n: i32) {
    assert_eq!(host.call::<_, i32>(name, n).unwrap(), 0);
}

#[test]
fn ordinary_arrays_stay_below_the_heap() {
    for level in LEVELS {
        let mut host = host(level);
        host.heap(1 << 20).fill(7);
        let size = host.memory().len();
        [0, 1, 100, 5000, 16 << 20, 16 << 20].into_iter().for_each(|n| check(&mut host, "scratch", n));
        assert!(host.memory().len() == size && host.heap(1 << 20).iter().all(|&byte| byte == 7));
    }
}

#[test]
fn grown_pages_are_used_again() {
    let mut host = host("-O2");
    check(&mut host, "lend", LARGE);
    let size = host.memory().len();
    for name in ["lend", "scratch", "deeper", "lend"] {
        check(&mut host, name, LARGE);
    }
    assert_eq!(host.memory().len(), size);
}

#[test]
fn a_host_may_write_over_the_grown_pages() {
    let mut host = host("-O1");
    for len in [1 << 20, LARGE as usize + (2 << 20)] {
        check(&mut host, "scratch", LARGE);
        let size = host.memory().len();
        host.heap(len).fill(7);
        assert_eq!(host.memory().len(), size);
        check(&mut host, "scratch", LARGE);
        assert!(host.heap(len).iter().all(|&byte| byte == 7));
    }
}

#[test]
fn a_host_may_pass_the_grown_pages_for_results() {
    let mut host = host("-O1");
    check(&mut host, "untouched", LARGE);
    let address = host.global("__heap_base");
    assert_eq!(host.call::<_, i32>("results", (address, LARGE, LARGE)).unwrap(), 0);
    let is_result = |chunk: &[u8]| chunk[0] == 9 && !chunk.contains(&1);
    assert!(host.heap(LARGE as usize).chunks_exact(4000).all(is_result));
}

#[test]
fn restoring_the_stack_pointer_frees_arrays() {
    let mut host = host("-O1");
    check(&mut host, "scratch", LARGE);
    let (size, saved) = (host.memory().len(), Val::I32(host.global("__stack_pointer")));
    for n in [LARGE, 10 << 20, 10 << 20, LARGE] {
        host.call::<_, i32>("fail", n).unwrap_err();
        let stack_pointer = host.instance.get_global(&host.store, "__stack_pointer").unwrap();
        stack_pointer.set(&mut host.store, saved.clone()).unwrap();
        check(&mut host, "deeper", n);
    }
    assert_eq!(host.memory().len(), size);
}

#[test]
fn a_module_with_no_such_array_has_no_reserve() {
    let module = compile("fn unused(n: int) { let a: [int; n]; } pub fn f() {}", "-O1");
    assert_eq!(exports(&module), ["__heap_base", "f", "memory"]);
    assert_eq!(Host::new(&module).global("__heap_base"), 16);
}

#[test]
fn an_array_larger_than_memory_traps() {
    for (element, n) in [("double", 1 << 29), ("byte", i32::MAX), ("[long; 1000000]", i32::MAX)] {
        let text = format!("let n: int = {n}; fn main(): int {{ let a: [[{element}; 2]; n]; return len(a); }}");
        let outcome = wasi::run(&compile(&text, "-O0"), b"");
        assert_eq!((outcome.status, &*outcome.stderr_text()), (Status::Unreachable, "error: out of memory\n"));
    }
}

/// Under Node, pages that are never touched cost nothing.
#[test]
fn an_array_may_take_most_of_memory() {
    let text = "struct Cell { a: int, b: [short; 3] }
        let n: int = 300000000;
        fn main(): int {
            let cells: [Cell; n];
            let after: [byte; n / 10];
            cells[n - 1].b[2] = -5;
            cells[1] = cells[n - 1];
            after[0] = 1;
            out(cells[1].b[2] + cells[n / 2].b[0] + after[0] as short);
            return 0;
        }";
    if require("node") {
        let folder = temp_dir();
        for level in LEVELS {
            let module = write_file(&folder, "large.wasm", compile(text, level));
            let outcome = run(Command::new("node").arg(repo_path("tests/common/wasi.mjs")).arg(module));
            assert_eq!(outcome.expect_success().stdout_text(), "-4\n");
        }
    }
}
