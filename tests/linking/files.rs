//! What an executable and its NASM text hold.

use crate::project::{ASSEMBLERS, Project, require_all};

fn occurrences(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).filter(|&window| window == part).count()
}

#[test]
fn data_is_stored_once_and_only_if_needed() {
    let program = r#"
        const GREETING: [const byte] = "a rare \x67reeting\n";
        const UNUSED: [long; 1] = [0x4142434445464748];
        let zeros: [long; 10000000];
        fn scale(x: double): double { print("a rare greeting\n"); return x * 1.2345678e-9; }
        fn main(): int {
            print(GREETING); print(""); zeros[9999999] = 3;
            out(scale(zeros[9999999] as double) / 1.2345678e-9 > 2.9);
            return 0;
        }"#;
    let project = Project::new(&[("data.si", program)]);
    project.run("sic data.si");
    assert_eq!(project.run("./data"), "a rare greeting\na rare greeting\ntrue\n");
    let file = project.read("data");
    assert_eq!(occurrences(&file, b"a rare greeting"), 1);
    assert_eq!(occurrences(&file, &1.2345678e-9_f64.to_le_bytes()), 1);
    assert_eq!(occurrences(&file, b"HGFEDCBA"), 0);
    assert!(file.len() < 20_000, "{} bytes", file.len());
}

#[test]
fn an_executable_is_well_formed_and_names_its_functions() {
    if !require_all(&["readelf", "nm", "strip"]) {
        return;
    }
    let program = "let n: int = 3; fn twice(): int { return n * 2; } fn main(): int { out(twice()); return 0; }";
    let project = Project::new(&[("small.si", program)]);
    for flags in ["", "-g"] {
        project.run(&format!("sic {flags} small.si"));
        assert!(!project.run("readelf --all --debug-dump -W small").contains("RWE"));
        let symbols = project.run("nm small");
        assert!([" t twice\n", " T main\n", " t sic.print\n"].iter().all(|line| symbols.contains(line)), "{symbols}");
        project.run("strip small");
        assert_eq!(project.run("./small"), "6\n");
    }
}

#[test]
fn a_function_longer_than_the_buffer_keeps_every_reference() {
    let lines = (0..30_000).map(|n| format!("if (total >= 0) {{ total += {n}.5; count += step(); }}\n"));
    let program = format!(
        "let total: double; let count: int; fn step(): int {{ return 1; }}
        fn main(): int {{ {} out(total); out(count); return 0; }}",
        lines.collect::<String>()
    );
    let project = Project::new(&[("long.si", &program)]);
    project.run("sic long.si");
    assert_eq!(project.run("./long"), "450000000.0\n30000\n");
    assert!(project.run("sic -S -j1 long.si -o -") == project.run("sic -S -j3 long.si -o -"));
    if require_all(&["nasm", "ld"]) {
        project.run("sic -j3 --assembler=nasm long.si");
        assert_eq!(project.run("./long"), "450000000.0\n30000\n");
    }
}

#[test]
fn any_name_and_any_string_survive_nasm() {
    if !require_all(&["nasm", "ld", "gcc"]) {
        return;
    }
    let long = "x".repeat(5000);
    let words = "rax section _start _end __LINE__ __utf16__ dword wrt rel align sic string k start L0 _ A0h \
        scale flush stdout fflush fflush_unlocked _GLOBAL_OFFSET_TABLE_";
    let names: Vec<String> =
        words.split(' ').map(String::from).chain([format!("{long}a"), format!("{long}b")]).collect();
    let define =
        |(n, name)| format!("let {name}: int = {n}; fn {name}(): int {{ while ({name} < 0) {{}} return {name}; }}\n");
    let mut program: String = names.iter().enumerate().map(define).collect();
    let calls: String = names.iter().map(|name| format!("out({name}());")).collect();
    program += &format!(r#"fn main(): int {{ {calls} print("\"'`%1 ;\\\n\0é\\"); return 0; }}"#);
    let expected = (0..names.len()).map(|n| format!("{n}\n")).collect::<String>() + "\"'`%1 ;\\\n\0é\\";
    let project = Project::new(&[("names.si", &program)]);
    project.run("sic -S names.si");
    project.run("nasm -f elf64 names.asm");
    project.run("ld names.o -o names");
    assert_eq!(project.run("./names"), expected);
    for assembler in ASSEMBLERS {
        project.run(&format!("sic -c {assembler} names.si"));
        project.run("gcc names.o -o names");
        assert_eq!(project.run("./names"), expected);
    }
}

#[test]
fn an_exported_name_too_long_for_nasm_is_an_error() {
    let project = Project::new(&[("long.si", &format!("pub fn {}() {{}}", "x".repeat(5000)))]);
    project.run("sic -c long.si");
    let message = project.attempt("sic -S long.si").stderr_text();
    assert!(message.starts_with("long.si:1:8: error: NASM cannot link a name"), "{message}");
    assert!(!project.path("long.asm").exists());
}

#[test]
fn every_jump_in_the_text_has_its_size() {
    let program = "fn main(): int { for (i in 0..9) { if (i % 2 == 0) { out(0.5 * i as double); } } return 0; }";
    let text = Project::new(&[("loop.si", program)]).run("sic -S loop.si -o -");
    let jumps: Vec<&str> = text.lines().filter(|line| line.starts_with("\tj")).collect();
    assert!(jumps.len() > 3 && jumps.iter().all(|line| line.contains(" short ") || line.contains(" strict near ")));
}
