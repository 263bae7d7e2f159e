//! Makes each kind of output: by the compiler alone, or with `nasm`, `ld`, `ar` or `$CC` after it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::arguments::{Assembler, Linker, OutputKind};
use super::failure::Failure;
use super::linker::{self, LinkFiles};
use super::plan::Plan;
use super::signals::InterruptDelay;
use super::stopwatch::Stopwatch;
use super::system_cc;
use crate::link::input::Makers;
use crate::link::{Image, dynamic};
use crate::support::crew::Crew;
use crate::{Emit, Program};

// Tools record the names of their inputs, so these never vary.
const ASSEMBLY: &str = "program.asm";
const OBJECT: &str = "program.o";
const LINKED: &str = "program";

type Writer<'a> = &'a mut (dyn Write + Send);

/// Makes the outputs of one program.
pub struct Toolchain<'a, 'c> {
    plan: &'a Plan<'a>,
    program: &'a mut Program<'c>,
    stopwatch: &'a mut Stopwatch,
    /// What the tools printed although they succeeded.
    warnings: &'a mut String,
}

impl<'a, 'c> Toolchain<'a, 'c> {
    pub fn new(
        plan: &'a Plan,
        program: &'a mut Program<'c>,
        stopwatch: &'a mut Stopwatch,
        warnings: &'a mut String,
    ) -> Self {
        // The `main` of C may come from a library, as flex's does.
        if plan.link.has_code() || (program.is_c() && !plan.link.items.is_empty()) {
            program.expect_foreign_code();
        }
        Toolchain { plan, program, stopwatch, warnings }
    }

    /// Writes an output to `writer`, which messages call `name`.
    pub fn make(&mut self, kind: OutputKind, writer: Writer, name: &Path) -> Result<(), Failure> {
        if let Some(emit) = self.builtin_emit(kind) {
            return self.program.write(emit, writer).map_err(|error| Failure::writing(name, error));
        }
        if !kind.is_linked() || self.plan.arguments.assembler == Assembler::Nasm {
            return self.make_through_folder(kind, writer, name);
        }
        match self.plan.arguments.linker {
            Some(Linker::Builtin) => self.link(kind, writer, name),
            Some(Linker::Cc) => self.make_through_folder(kind, writer, name),
            Some(Linker::Either) => self.link_either_way(kind, false, writer, name),
            None => self.link_either_way(kind, system_cc::is_chosen(), writer, name),
        }
    }

    fn link(&mut self, kind: OutputKind, writer: Writer, name: &Path) -> Result<(), Failure> {
        let files = LinkFiles::open(self.plan, None)?;
        let inputs = files.read(Makers::Any)?;
        let linked = self.program.link(&files.request(kind == OutputKind::Exe, &inputs), |_| true, writer);
        linked.map(drop).map_err(|error| Failure::writing(name, error))
    }

    /// Leaves to `cc` any link that it might do differently, unless there is no `cc`.
    fn link_either_way(
        &mut self,
        kind: OutputKind,
        prefers_cc: bool,
        writer: Writer,
        name: &Path,
    ) -> Result<(), Failure> {
        if !(prefers_cc || self.plan.link.options.prefers_cc || env::var_os("LD_RUN_PATH").is_some())
            && let Ok(files) = LinkFiles::open(self.plan, None)
            && let Ok(inputs) = files.read(Makers::Sic)
        {
            let is_fit = |image: &Image| !linker::may_need_compiler_support(image, &inputs);
            let linked = self.program.link(&files.request(kind == OutputKind::Exe, &inputs), is_fit, writer);
            if linked.map_err(|error| Failure::writing(name, error))? {
                return Ok(());
            }
        }
        let by_cc = self.make_through_folder(kind, writer, name);
        if by_cc.is_ok() || matches!(by_cc, Err(Failure::Program(_))) || system_cc::exists() {
            return by_cc;
        }
        self.link(kind, writer, name).map_err(|failure| match failure {
            Failure::System { message, .. } => {
                Failure::System { message, details: "There is no `cc` to try instead.".into() }
            }
            other => other,
        })
    }

    fn make_through_folder(&mut self, kind: OutputKind, writer: Writer, name: &Path) -> Result<(), Failure> {
        let unwritable = |error: io::Error| Failure::io("make a temporary folder in", &env::temp_dir(), &error);
        let delay = InterruptDelay::new().map_err(unwritable)?;
        let folder = tempfile::Builder::new().prefix("sic-").tempdir().map_err(unwritable)?;
        let path = self.make_with_tools(kind, folder.path())?;
        let mut result = File::open(&path).map_err(|error| Failure::io("read the linker's result", &path, &error))?;
        // The copy may block on a pipe, so interrupts must no longer be delayed.
        drop((folder, delay));
        io::copy(&mut result, writer).map(drop).map_err(|error| Failure::io("write", name, &error))
    }

    /// What to ask the compiler for, if no other program is needed.
    fn builtin_emit(&self, kind: OutputKind) -> Option<Emit> {
        let is_builtin = self.plan.arguments.assembler == Assembler::Builtin;
        match kind {
            OutputKind::Exe => (is_builtin && !self.needs_libc()).then_some(Emit::Executable),
            OutputKind::Obj => is_builtin.then_some(Emit::Object),
            OutputKind::Staticlib => is_builtin.then_some(Emit::StaticLibrary),
            OutputKind::Shared => None,
            OutputKind::Asm => Some(Emit::Assembly),
            OutputKind::Header => Some(Emit::Header),
            OutputKind::Wasm => Some(Emit::Wasm),
            OutputKind::Wat => Some(Emit::Wat),
            OutputKind::Ir => Some(Emit::Ir),
            OutputKind::Ast => Some(Emit::Ast),
            OutputKind::Tokens => Some(Emit::Tokens),
            OutputKind::Preprocessed => Some(Emit::Preprocessed),
        }
    }

    /// Otherwise an executable is static.
    fn needs_libc(&self) -> bool {
        let Plan { arguments, link, .. } = self.plan;
        let is_forced = match arguments.linker {
            Some(Linker::Cc) => true,
            // sic makes a static executable only of its own code.
            Some(Linker::Builtin) => arguments.assembler == Assembler::Nasm,
            Some(Linker::Either) | None => !link.options.are_all_known(),
        };
        is_forced || self.program.has_externs() || link.has_code()
    }

    /// Returns the path of the result, in `folder`.
    fn make_with_tools(&mut self, kind: OutputKind, folder: &Path) -> Result<PathBuf, Failure> {
        let is_static_executable = kind == OutputKind::Exe && !self.needs_libc();
        let (object, assembly) = match kind {
            // `Assembly` treats a program with no `main` as a library. The next arm makes that an error.
            OutputKind::Exe if is_static_executable && self.program.has_main() => (Emit::Executable, Emit::Assembly),
            OutputKind::Exe => (Emit::ExecutableObject, Emit::ExecutableObjectAssembly),
            _ => (Emit::Object, Emit::ObjectAssembly),
        };
        let in_folder = |program: &str, arguments: &[&str]| {
            let mut command = Command::new(program);
            command.args(arguments).current_dir(folder);
            command
        };
        if self.plan.arguments.assembler == Assembler::Nasm {
            self.write_file(assembly, &folder.join(ASSEMBLY))?;
            self.run_tool("assembler", in_folder("nasm", &["-f", "elf64", ASSEMBLY, "-o", OBJECT]))?;
        } else {
            self.write_file(object, &folder.join(OBJECT))?;
        }
        match kind {
            OutputKind::Obj => return Ok(folder.join(OBJECT)),
            OutputKind::Staticlib => self.run_tool("archiver", in_folder("ar", &["rcsD", LINKED, OBJECT]))?,
            _ if is_static_executable => self.run_tool("linker", in_folder("ld", &[OBJECT, "-o", LINKED]))?,
            _ if self.plan.arguments.linker == Some(Linker::Builtin) => self.link_assembled(kind, folder)?,
            _ => self.link_by_cc(kind, folder)?,
        }
        Ok(folder.join(LINKED))
    }

    fn write_file(&mut self, emit: Emit, path: &Path) -> Result<(), Failure> {
        let mut file = File::create(path).map_err(|error| Failure::io("write", path, &error))?;
        self.program.write(emit, &mut file).map_err(|error| Failure::writing(path, error))
    }

    fn link_assembled(&mut self, kind: OutputKind, folder: &Path) -> Result<(), Failure> {
        let (files, path) = (LinkFiles::open(self.plan, Some(&folder.join(OBJECT)))?, folder.join(LINKED));
        let inputs = files.read(Makers::Any)?;
        let mut file = File::create(&path).map_err(|error| Failure::io("write", &path, &error))?;
        let request = files.request(kind == OutputKind::Exe, &inputs);
        let linked = Crew::unmetered(1, |crew| dynamic::write(None, &request, crew, &mut file));
        linked.map_err(|error| Failure::writing(&path, self.program.unwritten(error)))
    }

    fn link_by_cc(&mut self, kind: OutputKind, folder: &Path) -> Result<(), Failure> {
        let path_of = |index: usize| {
            let source = Path::new(&self.plan.objects[index].source).file_stem().unwrap_or_default();
            folder.join(format!("{index}-{}.o", source.display()))
        };
        for (index, object) in self.plan.objects.iter().enumerate() {
            fs::write(path_of(index), &object.bytes).map_err(|error| Failure::io("write", &path_of(index), &error))?;
        }
        let mut words: Vec<OsString> = (kind == OutputKind::Shared).then(|| "-shared".into()).into_iter().collect();
        words.extend(["-o".into(), folder.join(LINKED).into(), folder.join(OBJECT).into()]);
        words.extend(self.plan.link.words_for_cc(path_of));
        let run = self.stopwatch.time("linker", || system_cc::run(&words, Stdio::null));
        self.conclude("linker", &run.name, run.output)
    }

    fn run_tool(&mut self, role: &'static str, mut command: Command) -> Result<(), Failure> {
        let output = self.stopwatch.time(role, || command.stdin(Stdio::null()).output());
        self.conclude(role, command.get_program(), output)
    }

    fn conclude(&mut self, role: &str, program: &OsStr, output: io::Result<Output>) -> Result<(), Failure> {
        let tool = format!("the {role} `{}`", program.display());
        let output = output.map_err(|error| Failure::io("run", Path::new(&tool), &error))?;
        let details = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !output.status.success() {
            let root = self.program.files().next().unwrap_or(Path::new("")).display();
            return Err(Failure::System { message: format!("{tool} failed on {root} ({})", output.status), details });
        }
        self.warnings.push_str(&details);
        Ok(())
    }
}
