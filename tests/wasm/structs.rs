//! Structs and narrow integers across imports and exports.

use std::process::Command;

use crate::common::route::LEVELS;
use crate::common::{require, run, sic, temp_dir, write_file};
use crate::compile;
use crate::host::Host;

#[test]
fn narrow_values_from_the_host_are_narrowed() {
    let text = "struct Flag { on: [bool; 1] }
        extern fn a_short(): short; extern fn a_flag(): Flag;
        pub fn given(a: sbyte, b: short, c: ushort, d: Flag): long {
            return a as long + b as long + c as long + d.on[0] as long;
        }
        pub fn fetched(): long { return a_short() as long + a_flag().on[0] as long; }";
    for level in LEVELS {
        let mut host = Host::with_imports(&compile(text, level), |linker| {
            linker.func_wrap("env", "a_short", || 0x1_8000).unwrap().func_wrap("env", "a_flag", || -2).unwrap();
        });
        assert_eq!(host.call::<_, i64>("given", (0x1FF, 0x2_FFFE, -1, -1)).unwrap(), -1 - 2 + 65535 + 1);
        assert_eq!(host.call::<_, i64>("fetched", ()).unwrap(), -32768);
    }
}

#[test]
fn narrow_values_keep_their_sign_in_memory() {
    let parameters: Vec<String> = (0..1100).map(|at| format!("p{at}: {}", ["sbyte", "short"][at % 2])).collect();
    let text = format!(
        "fn last({}): int {{ return p1098 as int * p1099 as int; }}
        pub fn f(a: sbyte, b: short): int {{ return last({}); }}",
        parameters.join(", "),
        "a, b, ".repeat(550)
    );
    assert_eq!(Host::new(&compile(&text, "-O0")).call::<_, i32>("f", (-2, -300)).unwrap(), 600);
}

/// The two modules share no memory, so the script copies the structs between them.
#[test]
fn structs_cross_as_clang_passes_them() {
    let library = "
        struct One { only: [[double; 1]; 1] }
        struct Mixed { a: sbyte, b: long, c: [ushort; 3] }
        extern fn twist(one: One, mixed: Mixed): Mixed;
        pub fn relay(mixed: Mixed, one: One, kept: &Mixed): Mixed {
            kept = twist(one, mixed);
            return Mixed { a: kept.a - 1, b: kept.b + mixed.b, c: [kept.c[2], 0, mixed.c[2]] };
        }
        pub fn halve(one: One): One { one.only[0][0] /= 2; return one; }";
    let c = "
        #include \"library.h\"
        Mixed twist(One one, Mixed mixed) { mixed.a *= 2; mixed.b = one.only[0][0]; mixed.c[2]++; return mixed; }
        double check(void) {
            Mixed mixed = {-3, 1000, {0, 0, 65534}}, kept;
            Mixed got = relay(mixed, halve((One){{{40}}}), &kept);
            return got.a == -7 && got.c[0] == 65535 && got.c[2] == 65534 && kept.a == -6 ? got.b : -1;
        }";
    let script = r#"
        import { readFileSync } from "node:fs";
        const load = (name, env) => new WebAssembly.Instance(new WebAssembly.Module(readFileSync(name)), { env }).exports;
        const SIZE = 24;
        // Calls `to[name]`, with the structs at the addresses in `places` copied there and back.
        const cross = (from, to, name, values, places) => {
            const view = (side, address) => new Uint8Array(side.memory.buffer, address, SIZE);
            const start = to.memory.grow(1) * 65536;
            places.forEach((at) => view(to, start + at * SIZE).set(view(from, values[at])));
            to[name](...values.map((value, at) => (places.includes(at) ? start + at * SIZE : value)));
            places.forEach((at) => view(from, values[at]).set(view(to, start + at * SIZE)));
        };
        const si = load("library.wasm", { twist: (...values) => cross(si, c, "twist", values, [0, 2]) });
        const c = load("c.wasm", { halve: si.halve, relay: (...values) => cross(c, si, "relay", values, [0, 1, 3]) });
        console.log(c.check());"#;
    if !["clang", "wasm-ld", "node"].into_iter().all(require) {
        return;
    }
    let folder = temp_dir();
    for (name, text) in [("library.si", library), ("c.c", c), ("host.mjs", script)] {
        write_file(&folder, name, text);
    }
    let run =
        |command: &mut Command, line: &str| run(command.current_dir(&folder).args(line.split(' '))).expect_success();
    run(&mut sic(), "--emit=header library.si");
    let linking = "-nostdlib -Wl,--no-entry,--export-all,--allow-undefined";
    run(&mut Command::new("clang"), &format!("--target=wasm32 -ffreestanding {linking} c.c -o c.wasm"));
    for level in LEVELS {
        run(&mut sic(), &format!("{level} --emit=wasm library.si"));
        assert_eq!(run(&mut Command::new("node"), "host.mjs").stdout_text(), "1020\n", "{level}");
    }
}
