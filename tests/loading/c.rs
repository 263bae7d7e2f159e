//! Programs in C.

use std::sync::Mutex;

use sic::load::{Library, Value};
use sic::{Compiler, Error, FileLoader, OptLevel, Source};

use crate::{LEVELS, call, failure, options};

fn try_load(level: OptLevel, text: &str, symbols: &[(&str, *const ())]) -> Result<Library, Error> {
    let mut compiler = Compiler::new(options(level)).unwrap();
    let mut program = compiler.open(Source::new("model.c", text.to_owned()), &mut FileLoader::default())?;
    // SAFETY: each test calls its functions as they expect.
    unsafe { program.load(symbols) }
}

fn load(level: OptLevel, text: &str, symbols: &[(&str, *const ())]) -> Library {
    try_load(level, text, symbols).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn a_pointer_takes_memory_an_address_or_null() {
    let text = "#include <string.h>
        void scale(double *out, const double xs[][2], int n) { while (n--) out[n] = xs ? 2 * xs[n][1] : -1; }
        const char *find(const char *text, char wanted) { return strchr(text, wanted); }
        void clear(void *bytes, unsigned long size) { memset(bytes, 0, size); }";
    for level in LEVELS {
        let (library, xs, mut out) = (load(level, text, &[]), &[1.0, 2.0, 3.0, 4.0][..], [0.0; 2]);
        assert_eq!(call(&library, "scale", [out.as_mut_slice().into(), xs.into(), 2.into()]), Ok(Value::Void));
        let address = Value::Address(out.as_mut_ptr().expose_provenance());
        assert_eq!(call(&library, "scale", [address, Value::Address(0), 1.into()]), Ok(Value::Void));
        assert_eq!(out, [-1.0, 8.0]);
        call(&library, "clear", [out.as_mut_slice().into(), 8_u64.into()]).unwrap();
        assert_eq!(out, [0.0, 8.0]);
        let word = c"word".to_bytes_with_nul();
        let find = |wanted: u8| call(&library, "find", [word.into(), (wanted as i8).into()]);
        assert_eq!([find(b'r'), find(b'x')], [word[2..].as_ptr().addr(), 0].map(|at| Ok(Value::Address(at))));
    }
}

#[test]
fn an_unfit_call_is_refused() {
    let text = "long f(double *out, const void *in, long n) { return n; } int sum(int n, ...) { return n; }
        char **rest(char **words) { return words + 1; } static void hidden(void) {}";
    let library = load(OptLevel::O1, text, &[]);
    let signatures = "{fn f(out: *double, in: *const void, n: long): long, fn sum(n: int, ...): int, \
        fn rest(words: *void): *void}";
    assert_eq!(format!("{library:?}"), signatures);
    let refusal = |out, n| failure(&library, "f", [out, Value::Address(0), n]);
    let takes = "`f` takes `out: *double`, but the argument";
    assert_eq!(refusal([1.0_f64].as_slice().into(), 1_i64.into()), format!("{takes} is read-only"));
    assert_eq!(refusal([1.0_f32; 2].as_slice().into(), 1_i64.into()), format!("{takes} holds the type `float`"));
    assert_eq!(refusal(0_u64.into(), 1_i64.into()), format!("{takes} is of type `ulong`"));
    assert_eq!(refusal(Value::Address(0), Value::Address(0)), "`f` takes `n: long`, but the argument is an address");
    assert_eq!(failure(&library, "sum", [1.into()]), "`sum` is variadic, so only its address can call it");
}

#[test]
fn structs_go_by_value_as_their_bytes() {
    let text = "typedef struct { double x; long n; } Mixed;
        typedef struct { long all[3]; } Large;
        typedef struct { _Alignas(16) long n; } Padded;
        Mixed mixed(Mixed m, Large l) { m.n += l.all[2]; return m; }
        Large large(double x, long a, long b, long c, long d, Padded p) { return (Large){{x, a + b + c + d, p.n}}; }";
    let bytes = |words: &[i64]| Ok(Value::Struct(words.iter().flat_map(|word| word.to_le_bytes()).collect()));
    for level in LEVELS {
        let (library, [one, two]) = (load(level, text, &[]), [1_i64, 2]);
        assert_eq!(call(&library, "mixed", [[7_i64, 8][..].into(), [1_i64, 2, 3][..].into()]), bytes(&[7, 11]));
        let arguments = [4.0.into(), one.into(), one.into(), one.into(), two.into(), [6_i64, 0][..].into()];
        assert_eq!(call(&library, "large", arguments), bytes(&[4, 5, 6]));
        let refusal = failure(&library, "mixed", [[7_i64][..].into(), Value::Address(0)]);
        assert!(refusal.starts_with("`mixed` takes `m: struct of 16 bytes`, but"), "{refusal}");
    }
}

#[test]
fn data_is_imported_and_pointers_are_filled_in() {
    static RATES: [i32; 2] = [1000, 2000];
    let text = r#"#include <errno.h>
        #include <stdio.h>
        #include <stdlib.h>
        extern const int rates[];
        extern int absent(void) __attribute__((weak)), absent_data __attribute__((weak));
        __attribute__((weak)) int replaceable = 30;
        __attribute__((weak)) int fallback(void) { return replaceable; }
        _Alignas(4096) char aligned[1];
        static const struct { const int *rate; const char *text; int (*own)(void), (*parse)(const char *); }
            table = {rates + 1, "400", fallback, atoi}, *volatile pointer = &table;
        int total(void) { return *pointer->rate + pointer->parse(pointer->text) + pointer->own() + fileno(stdout); }
        int overflows(void) { errno = 0; strtol("99999999999999999999", 0, 10); return errno == ERANGE; }
        int zeros(void) { char *volatile at = aligned; return !absent && !&absent_data && (long)at % 4096 == 0; }"#;
    for level in LEVELS {
        let library = load(level, text, &[("rates", RATES.as_ptr().cast())]);
        let results = ["total", "overflows", "zeros"].map(|name| call(&library, name, []));
        assert_eq!(results, [2431, 1, 1].map(|result| Ok(Value::I32(result))));
    }
    assert!(try_load(OptLevel::O1, text, &[]).unwrap_err().to_string().contains("no library defines `rates`"));
}

#[test]
fn constructors_run_at_the_start_and_destructors_at_the_end() {
    static NOTES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(number: i32) {
        NOTES.lock().unwrap().push(number);
    }
    let text = "void note(int); int atexit(void (*)(void));
        static void handler(void) { note(4); }
        __attribute__((constructor)) static void first(void) { note(1); atexit(handler); }
        __attribute__((constructor)) static void second(void) { note(2); }
        __attribute__((destructor)) static void last(void) { note(6); }
        __attribute__((destructor)) static void before_last(void) { note(5); }
        void work(void) { note(3); }";
    let work = load(OptLevel::O2, text, &[("note", note as _)]).function("work").unwrap();
    work.call(&mut []).unwrap();
    assert_eq!(*NOTES.lock().unwrap(), [1, 2, 3]);
    drop(work);
    assert_eq!(*NOTES.lock().unwrap(), [1, 2, 3, 4, 5, 6]);

    let text = "int zero; __attribute__((constructor)) void start(void) { zero = 1 / zero; }";
    let error = try_load(OptLevel::O1, text, &[]).unwrap_err().to_string();
    assert!(error.contains("a constructor has failed: division by zero"), "{error}");
}

#[test]
fn a_division_or_a_stack_overflow_is_a_trap() {
    let text = "int divide(int x) {\n#line 70 \"model.y\"\n return 6 / x; }
        int deep(volatile int *n) { volatile int next = *n + 1; return deep(&next) + next; }
        int take(long n) { volatile char bytes[n]; return bytes[0] = 1; }";
    for level in LEVELS {
        let library = load(level, text, &[]);
        assert_eq!(failure(&library, "divide", [0.into()]), "division by zero\n  at model.y:70");
        assert_eq!(failure(&library, "deep", [[0].as_mut_slice().into()]), "stack overflow");
        assert_eq!(failure(&library, "take", [(1_i64 << 40).into()]), "stack overflow");
        assert_eq!(call(&library, "take", [9_i64.into()]), Ok(Value::I32(1)));
    }
}
