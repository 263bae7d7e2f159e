//! Gathers the files of a link for sic's own linker, and says when they are beyond it.

use std::env;
use std::path::Path;

use super::failure::Failure;
use super::plan::Plan;
use super::signals;
use crate::link::dynamic::{self, Request};
use crate::link::input::{Input, InputFile, LibrarySearch, Makers};

/// The files that the command names, then its libraries, then libm and libc.
pub struct LinkFiles<'a> {
    plan: &'a Plan<'a>,
    files: Vec<InputFile>,
    /// How many were given by their paths.
    named: Vec<usize>,
}

const NO_GLIBC: &str = "sic links by itself only on a system with glibc";

impl<'a> LinkFiles<'a> {
    /// `object` goes first.
    pub fn open(plan: &'a Plan, object: Option<&Path>) -> Result<Self, Failure> {
        if !plan.linker_inputs.is_empty() {
            signals::explain_bus_errors();
        }
        let open = |path: &Path| InputFile::open(path).map_err(|error| Failure::io("read", path, &error));
        let named = object.into_iter().chain(plan.linker_inputs.iter().copied());
        let mut files = named.map(open).collect::<Result<Vec<_>, _>>()?;
        let named = (0..files.len()).collect();

        let mut search = LibrarySearch { folders: plan.arguments.library_dirs.clone() };
        search.folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
        let glibc = search.find_glibc().ok_or_else(|| Failure::system(NO_GLIBC.into()))?;
        for name in &plan.arguments.libraries {
            let missing = || Failure::system(format!("cannot find the library `-l{name}`; name its folder with `-L`"));
            files.push(search.find(name).ok_or_else(missing)?);
        }
        files.extend(glibc);
        Ok(LinkFiles { plan, files, named })
    }

    pub fn read(&self, makers: Makers) -> Result<Vec<Input<'_>>, Failure> {
        let inputs = self.files.iter().map(|file| Input::read(file, makers).map_err(Failure::system));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        if inputs.last().is_some_and(dynamic::is_glibc) { Ok(inputs) } else { Err(Failure::system(NO_GLIBC.into())) }
    }

    pub fn request<'i>(&'i self, is_executable: bool, inputs: &'i [Input<'i>]) -> Request<'i> {
        let whole_archives = if self.plan.takes_whole_archives(is_executable) { &self.named[..] } else { &[] };
        Request {
            is_executable,
            refuses_undefined: self.plan.arguments.no_undefined,
            inputs,
            whole_archives,
            ..Request::default()
        }
    }
}

/// Whether one of the `externs`, or an import of the objects, may be in a C compiler's own libraries, as
/// `__popcountdi2` is. Such names begin with `_`.
pub fn may_need_compiler_support<'a>(externs: impl Iterator<Item = &'a [u8]>, inputs: &'a [Input]) -> bool {
    let imports = inputs.iter().flat_map(Input::objects).flat_map(|object| &object.imports);
    let mut reserved =
        externs.chain(imports.map(|import| &*import.name)).filter(|name| name.starts_with(b"_")).peekable();
    if reserved.peek().is_none() {
        return false;
    }
    let exports = inputs.iter().flat_map(Input::objects).flat_map(|object| &object.exports);
    let exports: foldhash::HashSet<&[u8]> = exports.map(|export| export.name.declared).collect();
    let is_in_library = |name| inputs.iter().filter_map(Input::shared_library).any(|it| it.find(name).is_some());
    reserved.any(|name| !exports.contains(name) && !is_in_library(name))
}
