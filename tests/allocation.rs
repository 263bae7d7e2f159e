//! A warmed compiler takes a function from text to machine code or WebAssembly with no allocation.
//!
//! Declaring a program costs a few allocations, for the runtime's sources and the top-level values. So these tests
//! show that functions add nothing to that count, however many and however long they are.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io;

use sic::{Compiler, Emit, FileLoader, OptLevel, Options, Source};

thread_local! {
    /// Counted by thread, so that the other tests do not disturb it.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[expect(unsafe_code, reason = "a global allocator")]
// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` and `alloc_zeroed` call `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Functions that give every pass some work. `#` stands for the number of the group, and `STATEMENTS` for those below.
const GROUP: &str = "
    let state#: [long; 64];
    let count#: int;
    fn square#(x: int): int { return x * x; }
    fn norm#(x: int, y: int): int { return square#(x) + square#(y); }
    fn sum#(n: int): int { if (n == 0) { return 0; } return sum#(n - 1) + n; }
    fn fib#(n: int): int { if (n < 2) { return n; } return fib#(n - 1) + fib#(n - 2); }
    fn spread#(a: int, b: long, c: double, d: int, e: int, f: int, g: int, h: int, i: float, j: byte): int {
        if (a > 0) { return spread#(a - 1, b, c, e, d, g, f, h, i, j) ^ h; }
        return fib#(d + e + f + g + h + j as int + (b as double * c + i as double) as int);
    }
    fn pick#(n: int): int { let r = 0; if (n > 0) { r = fib#(n); } return r; }
    pub fn forward#(xs: [int]): int { return work#(xs, 2); }
    fn unused#() { state#[0] = 1; }
    fn work#(xs: [int], n: int): int {
        let total = 2 * 3;
        let mean = 0.5;
        let local: [int; 40];
        STATEMENTS
        return sum#(total + mean as int + local[n]) + pick#(n);
    }";

const STATEMENTS: &str = r#"
    for (i in 0..len(xs)) { total += norm#(xs[i], n) / 7 + xs[i] % 10; }
    for (i in 0..n) { for (j in 0..n) { xs[i * n + j] += local[j] * (n * n + 1); } }
    for (i in 0..n) { if (xs[i] >= 48 && xs[i] <= 57) { count# += 1; } }
    for (i in 0..40) { local[i] = 0; }
    for (i in 0..n) { total += i * i; }
    for (i in 0..n) { out(i * n + 1); }
    while (total > 100 && n != 3 || total < 0) { total = total % 2 == 0 ? total / 2 : 3 * total + 1; }
    if (1 > 2) { print("never #"); } else if (xs[0] < xs[1]) { total = xs[0]; } else { total = xs[1]; }
    mean = sqrt(abs(mean * #.25 - total as double)) + min(mean, 1e3);
    switch (total) {
        case 0, 1 { total += 5; }
        case 2 { state#[n] += 1 << 40; }
        case 3 { put('a'); }
        case 4 { print("four"); }
        case 5, 1000, 70000 { out(mean); }
        else { total -= spread#(n, state#[3], mean, 1, 2, 3, total, xs[2], 1.5, 7); }
    }
    { let constant = 1; for (i in 0..n) { if (constant != 1) { constant = i; } } out(constant); }"#;

/// `groups` copies of [`GROUP`], each with `repeats` copies of [`STATEMENTS`].
fn program(groups: usize, repeats: usize) -> String {
    let group = GROUP.replace("STATEMENTS", &STATEMENTS.repeat(repeats));
    let numbered = |text: &str| (0..groups).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    format!("{} fn main(): int {{ let xs: [int; 9]; {} return 0; }}", numbered(&group), numbered("work#(xs, 3);"))
}

const C_GROUP: &str = "
    static long state@[64];
    static struct pair swap@(struct pair p) { return (struct pair){.second = p.first, .first = p.second}; }
    int work@(int *xs, int n, double (*scale)(double)) {
        int total = SQUARE(n), local[40] = {1, 2, [9] = 3};
        struct pair pair = {n, 0.5};
        STATEMENTS
        return total + local[n] + pair.first;
    }";

const C_STATEMENTS: &str = r#"
    for (int i = 0; i < n; i++) { if (xs[i] >= 48 && xs[i] <= 57) continue; total += SQUARE(xs[i]) / 7; }
    do { total = total % 2 ? 3 * total + 1 : total / 2; } while (total > 100 || !n);
    if (sizeof(long) < 4) printf("never"); else printf("%d %f", total, scale(pair.second));
    switch (total) { case 0: case 1: total += 5; case 2: state@[n] += 1L << 40; break; default: pair = swap@(pair); }
    { int held = total, *pointer = &held; pair.flags ^= ({ int copy = *pointer; copy + 1; }); }
    { __label__ again; again: if (xs[total++]) goto again; }"#;

/// As [`program`], in C.
fn c_program(groups: usize, repeats: usize) -> String {
    let head = "#define SQUARE(x) ((x) * (x))\nint printf(const char *, ...);\nstruct pair { int first; double second; unsigned flags : 3; };";
    let group = C_GROUP.replace("STATEMENTS", &C_STATEMENTS.repeat(repeats));
    (0..groups).fold(head.into(), |text: String, n| text + &group.replace('@', &n.to_string()))
}

/// The allocations of a compile, less those that lay out and write its file.
fn allocations(compiler: &mut Compiler, name: &str, text: &str, emit: Emit) -> usize {
    let (source, mut loader) = (Source::new(name, text.to_owned()), FileLoader::default());
    let start = ALLOCATIONS.get();
    let mut program = compiler.open(source, &mut loader).unwrap();
    // The second write reuses the code, and so costs only the writer's share.
    let [first, second] = [(); 2].map(|()| {
        program.write(emit, &mut io::sink()).unwrap();
        ALLOCATIONS.get()
    });
    (first - start) - (second - first)
}

fn assert_functions_allocate_nothing(level: OptLevel) {
    let si = [Emit::Executable, Emit::Object, Emit::Wasm]
        .map(|emit| ("program.si", program as fn(usize, usize) -> String, emit));
    for (name, program, emit) in si.into_iter().chain([("program.c", c_program as _, Emit::Object)]) {
        let (small, many, long) = (program(1, 1), program(50, 1), program(1, 50));
        let mut options = Options::default();
        options.opt_level = level;
        let mut compiler = Compiler::new(options).unwrap();
        let mut round = || [&small, &many, &long].map(|text| allocations(&mut compiler, name, text, emit));
        // Buffers that swap roles, and bump arenas that keep only their last chunk, take a few rounds to settle.
        let [.., warm]: [_; 4] = std::array::from_fn(|_| round());
        assert_eq!(
            warm, [warm[0]; 3],
            "allocations for a small program, many functions and a long one, {name} as {emit:?}"
        );
    }
}

#[test]
fn functions_allocate_nothing_at_o0() {
    assert_functions_allocate_nothing(OptLevel::O0);
}

#[test]
fn functions_allocate_nothing_at_o1() {
    assert_functions_allocate_nothing(OptLevel::O1);
}

#[test]
fn functions_allocate_nothing_at_o2() {
    assert_functions_allocate_nothing(OptLevel::O2);
}

/// Dumps allocate for each function, so this fails if the count stops covering the work on functions.
#[test]
fn an_allocation_for_each_function_would_show() {
    let mut options = Options::default();
    options.dump_after = vec!["constant-fold".into()];
    let mut compiler = Compiler::new(options).unwrap();
    let [_, many, few] =
        [50, 50, 1].map(|groups| allocations(&mut compiler, "program.si", &program(groups, 1), Emit::Executable));
    assert!(many > few + 50, "{many} and {few}");
}
