//! A loaded program, with the sources to compile it again for a file.

use std::path::{Path, PathBuf};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::{PyTraverseError, PyVisit};
use sic::load::Library;
use sic::{Compiler, Emit, OptLevel, Options, Processor, Source};

use crate::errors;
use crate::function::Function;
use crate::sources::Sources;

#[pyclass(frozen, module = "si_compiler._native")]
pub struct Program {
    library: Library,
    options: Options,
    root: Source,
    imports: Sources,
    /// What keeps the caller's `extern` functions alive.
    owners: Py<PyAny>,
}

#[pymethods]
impl Program {
    #[new]
    #[expect(unsafe_code, reason = "as with ctypes, the caller vouches for `extern` functions")]
    fn new(
        root: (PathBuf, PyBackedBytes, PathBuf, Option<String>),
        level: usize,
        threads: usize,
        include: Vec<PathBuf>,
        defines: Vec<String>,
        symbols: Vec<(String, usize)>,
        owners: Bound<PyAny>,
    ) -> PyResult<Program> {
        let levels = [OptLevel::O0, OptLevel::O1, OptLevel::O2];
        let mut options = Options::default();
        options.opt_level = *levels.get(level).ok_or_else(|| PyValueError::new_err("there is no such level"))?;
        options.threads = threads;
        options.c.defines = defines;
        let (name, text, identity, language) = root;
        let (mut root, mut imports) = (Source::new(name, text).with_identity(identity), Sources::new(include));
        if let Some(language) = language {
            root = root.with_ending(if language == "c" { "c" } else { "si" });
        }
        let library = owners.py().detach(|| {
            let symbols: Vec<_> = symbols.iter().map(|(name, address)| (&**name, *address as *const ())).collect();
            let mut compiler = Compiler::new(options.clone())?;
            // SAFETY: the manual leaves it to the caller to declare `extern` functions truly, and to use C soundly.
            unsafe { compiler.open(root.clone(), &mut imports)?.load(&symbols) }
        });
        Ok(Program { library: library.map_err(errors::of_compile)?, options, root, imports, owners: owners.unbind() })
    }

    fn function(&self, py: Python, name: &str) -> Option<Function> {
        let function = self.library.function(name)?;
        Some(Function::new(function, self.library.uses_streams(), self.owners.clone_ref(py)))
    }

    fn names(&self) -> Vec<String> {
        self.library.functions().map(|function| function.name().into()).collect()
    }

    fn files(&self) -> Vec<&Path> {
        self.imports.names().chain([self.root.name()]).collect()
    }

    fn shared_library(&self, py: Python, march: &str) -> PyResult<Vec<u8>> {
        let mut options = self.options.clone();
        options.processor = match march {
            "x86-64-v2" => Processor::X86_64V2,
            "x86-64-v3" | "x86-64-v4" => Processor::X86_64V3,
            "native" => Processor::Native,
            _ => {
                let known = "'x86-64-v2', 'x86-64-v3', 'x86-64-v4' or 'native'";
                return Err(PyValueError::new_err(format!("march must be {known}, not '{march}'")));
            }
        };
        let (mut loader, mut bytes) = (self.imports.replay(), Vec::new());
        let written = py.detach(|| {
            let mut compiler = Compiler::new(options)?;
            compiler.open(self.root.clone(), &mut loader)?.write(Emit::SharedLibrary, &mut bytes)
        });
        written.map(|()| bytes).map_err(errors::of_compile)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.owners)
    }
}
