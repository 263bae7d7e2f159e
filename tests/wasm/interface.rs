//! Exports, imports and the memory that a host sees.

use std::process::Command;

use wasmi::{Caller, TrapCode, Val};

use crate::common::route::LEVELS;
use crate::common::{Status, require, run, sic, temp_dir, wasi, write_file};
use crate::host::{Host, exports, imports};
use crate::{compile, expect_refusal, try_compile};

#[test]
fn only_pub_functions_are_exported() {
    let library = "pub fn shown(): int { return hidden(); } fn hidden(): int { return 1; }";
    for level in LEVELS {
        assert_eq!(exports(&compile(library, level)), ["__heap_base", "memory", "shown"]);
        let command = compile(&format!("{library} fn main(): int {{ return 0; }}"), level);
        assert_eq!(exports(&command), ["__heap_base", "_start", "main", "memory", "shown"]);
    }
}

#[test]
fn library_that_only_traps_imports_nothing() {
    let text = "pub fn f(a: int, b: int): int { let table: [int; 4]; table[a] = 8; return table[1] % b; }";
    for level in LEVELS {
        let module = compile(text, level);
        assert_eq!(imports(&module), [""; 0]);
        let mut host = Host::new(&module);
        assert_eq!(host.call::<_, i32>("f", (1, 5)).unwrap(), 3);
        for arguments in [(4, 1), (-1, 1), (1, 0)] {
            let error = host.call::<_, i32>("f", arguments).unwrap_err();
            assert_eq!(error.as_trap_code(), Some(TrapCode::UnreachableCodeReached));
        }
    }
}

#[test]
fn library_that_uses_wasi_writes_the_line_of_a_trap() {
    for call in ["put(10)", "read(buffer)"] {
        let text = format!("let buffer: [byte; 1]; pub fn _start() {{ {call}; buffer[buffer[0] + 1] = 0; }}");
        let module = compile(&text, "-O1");
        assert_eq!(imports(&module).iter().filter(|name| name.ends_with(".fd_write")).count(), 1);
        let outcome = wasi::run(&module, b"");
        assert_eq!((outcome.status, &*outcome.stderr_text()), (Status::Unreachable, "error: index out of range\n"));
    }
}

#[test]
fn called_externs_are_imported_from_env() {
    let text = "extern fn unused(); extern fn fd_write(text: [const byte], scale: double): long;
        pub fn f(): long { return fd_write(\"hello\"[1..], 2.5) + 1; }";
    for level in LEVELS {
        let module = compile(text, level);
        assert_eq!(imports(&module), ["env.fd_write"]);
        let mut host = Host::with_imports(&module, |linker| {
            let keep = |mut caller: Caller<Vec<u8>>, address: u32, length: u32, scale: f64| {
                let memory = caller.get_export("memory").unwrap().into_memory().unwrap();
                *caller.data_mut() = memory.data(&caller)[address as usize..][..length as usize].to_vec();
                (scale * 4.0) as i64
            };
            linker.func_wrap("env", "fd_write", keep).unwrap();
        });
        assert_eq!(host.call::<_, i64>("f", ()).unwrap(), 11);
        assert_eq!(host.store.data(), b"ello");
    }
}

#[test]
fn bytes_and_bools_from_the_host_are_narrowed() {
    let text = "extern fn a_byte(): byte; extern fn a_bool(): bool;
        pub fn given(x: byte, y: bool): int { return x as int * 10 + y as int; }
        pub fn fetched(): int { return a_byte() as int * 10 + a_bool() as int; }";
    for level in LEVELS {
        let mut host = Host::with_imports(&compile(text, level), |linker| {
            linker.func_wrap("env", "a_byte", || -1).unwrap().func_wrap("env", "a_bool", || 256).unwrap();
        });
        assert_eq!(host.call::<_, i32>("given", (0x107, 2)).unwrap(), 71);
        assert_eq!(host.call::<_, i32>("fetched", ()).unwrap(), 2551);
    }
}

#[test]
fn heap_is_left_to_the_host() {
    let text = "let counts: [long; 100000]; const STEP: [long; 2] = [1, 2];
        pub fn sum(xs: [const byte]): long {
            let local: [long; 1000];
            for (i in 0..len(counts)) { counts[i] = -1; local[i % 1000] = -1; }
            let total = local[len(xs) % 1000] + counts[len(xs) % 1000];
            for (i in 0..len(xs)) { total += xs[i] as long * STEP[i % 2]; }
            return total;
        }";
    for level in LEVELS {
        let mut host = Host::new(&compile(text, level));
        let address = host.put_on_heap(&[3; 200_000]);
        assert_eq!(address % 16, 0);
        assert_eq!(host.call::<_, i64>("sum", (address, 200_000)).unwrap(), 900_000 - 2);
    }
}

#[test]
fn host_restores_the_stack_after_a_trap() {
    let text = "pub fn f(i: int): int { let big: [int; 1500000]; big[i] = 7; return big[i / 2]; }";
    let mut host = Host::new(&compile(text, "-O1"));
    let saved = host.global("__stack_pointer");
    assert_eq!(host.call::<_, i32>("f", 0).unwrap(), 7);
    assert_eq!(host.global("__stack_pointer"), saved);
    host.call::<_, i32>("f", -1).unwrap_err();
    host.call::<_, i32>("f", 0).unwrap_err();
    host.instance.get_global(&host.store, "__stack_pointer").unwrap().set(&mut host.store, Val::I32(saved)).unwrap();
    assert_eq!(host.call::<_, i32>("f", 0).unwrap(), 7);
}

#[test]
fn frame_larger_than_the_stack_overflows() {
    let text = "fn main(): int { let huge: [byte; 1000000000]; return read(huge); }";
    let outcome = wasi::run(&compile(text, "-O1"), b"");
    assert_eq!((outcome.status, &*outcome.stderr_text()), (Status::Unreachable, "error: stack overflow\n"));
}

#[test]
fn export_names_do_not_clash() {
    for name in ["memory", "_start", "__heap_base", "__stack_pointer"] {
        let text = format!("fn main(): int {{ out(1); return 0; }}\npub fn {name}() {{}}");
        expect_refusal("test.si", &text, "2:8", &format!("already exports `{name}`"));
        assert!(try_compile("test.si", &text.replace("pub ", ""), &[]).is_ok());
    }
}

#[test]
fn text_shows_temporaries_on_the_stack_and_a_table() {
    let folder = temp_dir();
    let text = "pub fn f(a: int, b: int): int {
        switch (a * b - (a + 1) * (b + 2)) { case 1 { return 5; } case 2 { return a; } case 3 { return b; } }
        return 0;
    }";
    let wat = run(sic().args(["--emit=wat", "-o", "-"]).arg(write_file(&folder, "f.si", text))).expect_success();
    let wat = wat.stdout_text();
    assert!(wat.contains("(func $f") && wat.contains("br_table") && !wat.contains("(local "), "{wat}");
}

#[test]
fn wabt_assembles_the_text_whatever_the_names() {
    if !require("wat2wasm") {
        return;
    }
    let long = "x".repeat(2000);
    let names = ["scale", "start", "trap_index", "fd_write", "proc_exit", &format!("{long}a"), &format!("{long}b")];
    let functions = names.map(|name| format!("let {name}: int = 1; fn {name}(): int {{ return {name}; }}\n")).concat();
    let sum = names.map(|name| format!("{name}()")).join(" + ");
    let folder = temp_dir();
    let assemble = |text: String| {
        write_file(&folder, "names.si", text);
        run(sic().current_dir(&folder).args(["--emit=wat", "names.si"])).expect_success();
        run(Command::new("wat2wasm").current_dir(&folder).args(["names.wat", "-o", "names.wasm"])).expect_success();
        std::fs::read(folder.path().join("names.wasm")).unwrap()
    };
    let command = assemble(format!("{functions} fn main(): int {{ out(({sum}) as double); return 0; }}"));
    assert_eq!(wasi::run(&command, b"").expect_success().stdout_text(), "7.0\n");
    let library =
        assemble("extern fn fd_write(); extern fn describe(); pub fn f() { fd_write(); describe(); put(1); }".into());
    assert_eq!(imports(&library)[..3], ["env.fd_write", "env.describe", "wasi_snapshot_preview1.fd_write"]);
}
