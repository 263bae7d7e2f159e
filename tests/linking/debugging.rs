//! Line tables and unwinding, as gdb uses them.

use crate::common::{self, route::LEVELS};
use crate::project::{ASSEMBLERS, Project, require_all};

const MAIN: &str = r#"import "lib/inner.si";
fn outer(n: int): int {
    let big: [int; 5000];
    big[n] = inner(n);
    return big[n] + 1;
}
fn main(): int {
    out(outer(3));
    return 0;
}
"#;

const INNER: &str = "// A comment, so that lines differ from statements.
fn inner(n: int): int {
    out(n);

    out(n * 2);
    out(n * 3);
    return n;
}
";

fn project() -> Project {
    Project::new(&[("main.si", MAIN), ("lib/inner.si", INNER)])
}

pub fn gdb(project: &Project, program: &str, commands: &[&str]) -> String {
    let mut gdb = project.command("gdb -batch -nx");
    gdb.env_remove("DEBUGINFOD_URLS").args(commands.iter().flat_map(|command| ["-ex", command])).arg(program);
    common::run(&mut gdb).expect_success().stdout_text()
}

#[track_caller]
pub fn expect_in_order(transcript: &str, parts: &[&str]) {
    let mut rest = transcript;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{transcript}")).1;
    }
}

fn breaks_steps_and_backtraces(project: &Project) {
    let transcript = gdb(project, "./main", &["break inner.si:5", "run", "backtrace", "step", "finish", "continue"]);
    let frames = ["#0  inner () at lib/inner.si:5", "in outer () at main.si:4", "in main () at main.si:8"];
    expect_in_order(
        &transcript,
        &[&["5\t    out(n * 2);"], &frames[..], &["6\t    out(n * 3);", "exited normally"]].concat(),
    );
    assert!(!transcript.contains("??"), "{transcript}");
}

#[test]
fn gdb_breaks_steps_and_backtraces_at_each_level() {
    if require_all(&["gdb"]) {
        let project = project();
        for (level, cut) in LEVELS.into_iter().flat_map(|level| [(level, ""), (level, " --region-size=1")]) {
            project.run(&format!("sic -g {level}{cut} --inline-threshold=0 main.si"));
            breaks_steps_and_backtraces(&project);
        }
    }
}

#[test]
fn gdb_does_so_in_a_linked_object_from_either_assembler() {
    if require_all(&["gdb", "gcc", "nasm"]) {
        let project = project();
        std::fs::write(project.path("first.c"), "int first(void) { return 1; }").unwrap();
        for assembler in ASSEMBLERS {
            project.run(&format!("sic -g -c {assembler} main.si"));
            // Another unit comes first, so that offsets into the debug sections must be relocated.
            project.run("gcc -g first.c main.o -o main");
            breaks_steps_and_backtraces(&project);
        }
    }
}

#[test]
fn gdb_breaks_on_a_line_of_an_inlined_function() {
    if require_all(&["gdb"]) {
        let project = project();
        project.run("sic -g -O2 --inline-threshold=1000 main.si");
        expect_in_order(&gdb(&project, "./main", &["break inner.si:5", "run"]), &["Breakpoint 1, ", "out(n * 2);"]);
    }
}

#[test]
fn every_instruction_can_be_unwound() {
    // A profiler's sample may land anywhere: in a prologue, in the probing of a large frame, at a cut, or in an epilogue.
    let script = "break *outer\nrun\nset $top = $sp\nwhile $sp <= $top\n  backtrace\n  stepi\nend\n";
    if !require_all(&["gdb"]) {
        return;
    }
    let program = "fn many(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int): int {
            if (a > 0) { return many(a - 1, c, d, e, f, g, h, b) * b + c + d + e; }
            return g - h;
        }
        fn outer(n: int): int {
            let shared: [int; 9] = [n, n, n, n, n, n, n, n, n];
            if (n > 9) { let big: [int; 9000]; big[n] = n; return big[n + 1]; }
            for (i in 0..n) { n = shared[i]; }
            return many(n, 2, 3, 4, 5, 6, 7, 8) + n;
        }
        fn main(): int { let input: [byte; 1]; return outer(read(input[..0]) + 1) & 1; }";
    let project = Project::new(&[("main.si", program), ("script", script)]);
    for level in LEVELS.into_iter().chain(["-O1 --region-size=1", "-O2 --region-size=1"]) {
        project.run(&format!("sic -g {level} --inline-threshold=0 main.si"));
        let transcript = gdb(&project, "./main", &["source script"]);
        let steps = transcript.matches("#0 ").count();
        assert!(steps > 30 && !transcript.contains("??"), "{transcript}");
        let reaching_main = transcript.lines().filter(|line| line.starts_with('#') && line.contains(" in main ()"));
        assert_eq!(reaching_main.count(), steps, "{level}\n{transcript}");
    }
}

#[test]
fn an_executable_indexes_its_frames_for_profilers() {
    if !require_all(&["readelf", "objcopy"]) {
        return;
    }
    let project = project();
    project.run("sic -g main.si");
    let hex = |text: &str| i64::from_str_radix(text.trim_start_matches("0x"), 16).unwrap();
    let field = |table: &str, name: &str, after: usize| {
        hex(table.split_whitespace().skip_while(|&word| word != name).nth(after).unwrap())
    };
    let index = field(&project.run("readelf -lW main"), "GNU_EH_FRAME", 2);
    let frames = field(&project.run("readelf -SW main"), ".eh_frame", 2);
    let listing = project.run("readelf --debug-dump=frames main");
    let entries = listing.lines().filter(|line| line.contains(" FDE "));
    let pair = |line: &str| [hex(&line.split_once("pc=").unwrap().1[..16]) - index, frames + hex(&line[..8]) - index];
    let pairs: Vec<i64> = entries.flat_map(pair).collect();
    project.run("objcopy --dump-section .eh_frame_hdr=index main copy");
    let bytes = project.read("index");
    let words: Vec<i64> = bytes[4..].as_chunks().0.iter().map(|&word| i32::from_le_bytes(word).into()).collect();
    assert_eq!(words, [&[frames - index - 4, pairs.len() as i64 / 2], &pairs[..]].concat());
}

#[test]
fn paths_are_recorded_as_given_or_as_mapped() {
    let (here, elsewhere) = (project(), project());
    for project in [&here, &elsewhere] {
        project.run("sic -g main.si -o relative");
        let map = format!("-ffile-prefix-map={}=/src", project.path("").display());
        common::run(project.command("sic -g -o mapped").arg(map).arg(project.path("main.si"))).expect_success();
    }
    assert!(here.read("relative") == elsewhere.read("relative") && here.read("mapped") == elsewhere.read("mapped"));
    assert!(String::from_utf8_lossy(&here.read("mapped")).contains("\0/src/lib/inner.si\0"));
    here.run("sic main.si -o plain");
    assert!(!String::from_utf8_lossy(&here.read("plain")).contains(".debug_"));
}
