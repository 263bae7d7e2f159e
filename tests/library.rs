//! The library, through its public interface alone.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{self, Write};
use std::path::Path;
use std::{fs, thread};

use sic::{Build, Compiler, Emit, Error, FileLoader, OptLevel, Options, Source};

const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];

thread_local! {
    /// Counted by thread, so that the other tests do not disturb it.
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[expect(unsafe_code, reason = "a global allocator")]
// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn compiler(level: OptLevel) -> Compiler {
    let mut options = Options::default();
    options.opt_level = level;
    Compiler::new(options).unwrap()
}

/// A program whose names, strings and constants differ from every other's. One in seven is invalid.
fn program(n: usize) -> Source {
    let result = if n % 7 == 6 { "missing" } else { "0" };
    let text = format!(
        "const scale_{n:05}: double = {n}.5; let table_{n:05}: [int; 4] = [1, 2, 3, {n}];
         fn helper_{n:05}(value_{n:05}: int): int {{ return table_{n:05}[value_{n:05}] / value_{n:05}; }}
         fn main(): int {{
             for (i in 1..4) {{ out(helper_{n:05}(i)); }}
             print(\"text {n:05}\");
             if (table_{n:05}[0] as double > scale_{n:05}) {{ put(10); }}
             return {result};
         }}"
    );
    Source::new(format!("{n:05}.si"), text)
}

/// Each kind in turn, so that one target's leftovers would reach another.
fn compile(compiler: &mut Compiler, n: usize) -> Result<Vec<u8>, String> {
    let kinds = [Emit::Executable, Emit::Wasm, Emit::Object, Emit::Assembly, Emit::Ir];
    compiler.compile(program(n), kinds[n % kinds.len()]).map_err(|error| error.to_string())
}

#[test]
fn memory_does_not_grow_over_10000_programs() {
    for (level, count) in [(OptLevel::O1, 10_000), (OptLevel::O2, 2_000)] {
        let mut compiler = compiler(level);
        let mut live_after = |programs: std::ops::Range<usize>| {
            programs.for_each(|n| assert_eq!(compile(&mut compiler, n).is_err(), n % 7 == 6));
            LIVE_BYTES.get()
        };
        let warm = live_after(0..350);
        // A leak of one byte a program would exceed this.
        let growth = live_after(350..350 + count / 35 * 35) - warm;
        assert!(growth < 1024, "{growth} bytes at {level:?}");
    }
}

#[test]
fn output_does_not_depend_on_earlier_programs_or_the_thread() {
    for level in LEVELS {
        let fresh: Vec<_> = (0..35).map(|n| compile(&mut compiler(level), n)).collect();
        thread::scope(|scope| {
            for step in 1..=4 {
                let (mut compiler, fresh) = (compiler(level), &fresh);
                compiler.set_threads(step);
                scope.spawn(move || {
                    for n in (0..35).map(|n| n * step % 35) {
                        assert!(compile(&mut compiler, n) == fresh[n], "program {n} at {level:?}");
                    }
                });
            }
        });
    }
}

#[test]
fn imports_come_from_the_callers_loader() {
    let mut requests = Vec::new();
    let mut loader = |importer: &Path, path: &Path| {
        requests.push(format!("{} {}", importer.display(), path.display()));
        Ok(Source::new(path, "import \"root.si\"; pub fn one(): int { return 1; }"))
    };
    let mut compiler = compiler(OptLevel::O1);
    let mut program = compiler.open(Source::new("root.si", "import \"part.si\";"), &mut loader).unwrap();
    let mut header = Vec::new();
    program.write(Emit::Header, &mut header).unwrap();
    assert!(String::from_utf8(header).unwrap().contains("int32_t one(void);"));
    assert!(program.files().eq(["root.si", "part.si"].map(Path::new)));
    assert_eq!(requests, ["root.si part.si", "part.si root.si"]);
}

#[test]
fn diagnostics_are_structured() {
    let source = Source::new("a.si", "fn f(count: int): int {\n    return cuont;\n}\n");
    let error = compiler(OptLevel::O1).compile(source, Emit::Object).unwrap_err();
    assert!(error.to_string().starts_with("a.si:2:12: error: "), "{error}");
    let Error::Program(diagnostics) = error else { panic!("{error}") };
    let [only] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert_eq!((only.path.as_path(), only.line, only.column, only.range.clone()), (Path::new("a.si"), 2, 12, 35..40));
    assert!(only.help.as_ref().is_some_and(|help| help.contains("count")));
}

#[test]
fn bad_options_and_writers_are_errors() {
    let mut options = Options::default();
    options.disabled_passes = vec!["magic".into()];
    assert!(matches!(Compiler::new(options), Err(Error::Options(reason)) if reason.contains("magic")));

    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut compiler = compiler(OptLevel::O1);
    let mut program = compiler.open(program(0), &mut FileLoader::default()).unwrap();
    use Emit::{Assembly, Ast, Executable, Header, Ir, Object, RustDeclarations, StaticLibrary, Tokens, Wasm, Wat};
    for emit in [Executable, Assembly, Object, StaticLibrary, Header, RustDeclarations, Wasm, Wat, Ir, Ast, Tokens] {
        let result = program.write(emit, &mut Full);
        assert!(matches!(result, Err(Error::Io(error)) if error.kind() == io::ErrorKind::StorageFull), "{emit:?}");
    }
}

#[test]
fn a_panic_is_an_internal_error_after_which_the_compiler_still_works() {
    let mut compiler = compiler(OptLevel::O1);
    let expected = compile(&mut compiler, 0);
    let mut loader = |_: &Path, _: &Path| -> io::Result<Source> { panic!("planted") };
    let error = compiler.open(Source::new("a.si", "import \"b.si\";"), &mut loader).err().unwrap();
    assert!(matches!(&error, Error::Internal(text) if text.contains("outline") && text.contains("planted")), "{error}");
    assert!(compile(&mut compiler, 0) == expected);
}

#[test]
fn timings_are_given_on_request() {
    for wanted in [false, true] {
        let mut options = Options::default();
        options.timings = wanted;
        let mut compiler = Compiler::new(options).unwrap();
        let mut program = compiler.open(program(0), &mut FileLoader::default()).unwrap();
        program.write(Emit::Object, &mut io::sink()).unwrap();
        let has_fold = |timings: sic::Timings| timings.passes.iter().any(|pass| pass.name == "constant-fold");
        assert_eq!(program.take_timings().map(has_fold), wanted.then_some(true));
    }
}

#[test]
fn a_build_that_fails_says_why_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out_dir) = (folder.path().join("a.si"), folder.path().join("out"));
    let reason = |build: &Build, name| build.try_compile(name).unwrap_err().to_string();
    let mut build = Build::new();
    assert!(reason(build.out_dir(&out_dir), "a").contains("nothing to compile"));
    assert!(reason(build.file(&source), "../a").contains("no name for a library"));
    assert!(reason(&build, "a").starts_with(&format!("cannot read {}", source.display())));
    fs::write(&source, "pub fn f() { g(); }").unwrap();
    assert!(reason(&build, "a").contains("a.si:1:14: error: "));
    assert_eq!(fs::read_dir(out_dir).unwrap().count(), 0);
}

#[test]
fn a_program_of_very_many_functions_is_built_twice() {
    let functions: String =
        (0..12_000).map(|n| format!("pub fn f{n}(x: long): long {{ return x + {n}; }}\n")).collect();
    let source = || Source::new("many.si", format!("{functions}fn main(): int {{ return f7(0) as int; }}"));
    let (mut shared, mut fresh) = (compiler(OptLevel::O1), compiler(OptLevel::O1));
    let mut program = shared.open(source(), &mut FileLoader::default()).unwrap();
    for emit in [Emit::Object, Emit::Assembly, Emit::Wasm] {
        let mut bytes = Vec::new();
        program.write(emit, &mut bytes).unwrap();
        assert!(bytes == fresh.compile(source(), emit).unwrap(), "{emit:?}");
    }
}
