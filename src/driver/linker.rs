//! Gathers the files of a link for sic's own linker, and says when they are beyond it.

use std::env;
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::link_line::Item;
use super::linker_options::Manner;
use super::plan::Plan;
use super::report::KeptObject;
use super::signals;
use crate::link::dynamic::{self, Request};
use crate::link::image::{Binding, Image};
use crate::link::input::{Input, InputFile, LibrarySearch, Makers};

/// The files and libraries that the command names, then libm and libc.
pub struct LinkFiles<'a> {
    plan: &'a Plan<'a>,
    files: Vec<LinkFile<'a>>,
    /// Positions among the files, as a [`Request`] has them.
    whole_archives: Vec<usize>,
    kept_libraries: Vec<usize>,
}

enum LinkFile<'a> {
    Mapped(InputFile),
    InMemory(&'a KeptObject),
}

const NO_GLIBC: &str = "sic links by itself only on a system with glibc";

impl<'a> LinkFiles<'a> {
    /// `object` goes first.
    pub fn open(plan: &'a Plan, object: Option<&Path>) -> Result<Self, Failure> {
        if let Some(argument) = &plan.link.options.only_for_cc {
            return Err(Failure::system(format!("sic's own linker does not take `{argument}`")));
        }
        if plan.link.files().next().is_some() {
            signals::explain_bus_errors();
        }
        let open = |path: &Path| InputFile::open(path).map_err(|error| Failure::io("read", path, &error));
        let search = LibrarySearch { folders: plan.link.library_dirs.iter().cloned().chain(library_path()).collect() };
        let glibc = search.find_glibc().ok_or_else(|| Failure::system(NO_GLIBC.into()))?;
        let mut all = LinkFiles { plan, files: Vec::new(), whole_archives: Vec::new(), kept_libraries: Vec::new() };
        all.files.extend(object.map(open).transpose()?.map(LinkFile::Mapped));
        for item in &plan.link.items {
            match item {
                Item::File(path, manner) => all.add(open(path)?, *manner),
                Item::Library(name, manner) => {
                    let missing = || format!("cannot find the library `-l{name}`; name its folder with `-L`");
                    all.add(search.find(name).ok_or_else(|| Failure::system(missing()))?, *manner);
                }
                Item::Object(index) => all.files.push(LinkFile::InMemory(&plan.objects[*index])),
                Item::ForCc(_) => {}
            }
        }
        all.files.extend(glibc.map(LinkFile::Mapped));
        Ok(all)
    }

    fn add(&mut self, file: InputFile, manner: Manner) {
        self.whole_archives.extend(manner.is_whole.then_some(self.files.len()));
        self.kept_libraries.extend(manner.is_kept.then_some(self.files.len()));
        self.files.push(LinkFile::Mapped(file));
    }

    pub fn read(&self, makers: Makers) -> Result<Vec<Input<'_>>, Failure> {
        let inputs = self.files.iter().map(|file| match file {
            LinkFile::Mapped(file) => Input::read(file, makers),
            LinkFile::InMemory(object) => Input::read_object(&object.source, &object.bytes),
        });
        let inputs = inputs.collect::<Result<Vec<_>, _>>().map_err(Failure::system)?;
        if inputs.last().is_some_and(dynamic::is_glibc) { Ok(inputs) } else { Err(Failure::system(NO_GLIBC.into())) }
    }

    pub fn request<'i>(&'i self, is_executable: bool, inputs: &'i [Input<'i>]) -> Request<'i> {
        let options = &self.plan.link.options;
        Request {
            is_executable,
            refuses_undefined: options.refuses_undefined,
            inputs,
            whole_archives: &self.whole_archives,
            kept_libraries: &self.kept_libraries,
            loading: options.loading(),
        }
    }
}

/// The folders in `$LIBRARY_PATH`.
pub fn library_path() -> Vec<PathBuf> {
    env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths).collect()
}

/// Whether an import of the program, or of the objects, may be in a C compiler's own libraries, as
/// `__popcountdi2` is. Such names begin with `_`.
pub fn may_need_compiler_support(image: &Image, inputs: &[Input]) -> bool {
    let own = image.imports().iter().filter(|import| import.binding == Binding::Global);
    let imports = own.chain(inputs.iter().flat_map(Input::objects).flat_map(|object| &object.imports));
    let mut reserved = imports.map(|import| &*import.name).filter(|name| name.starts_with(b"_")).peekable();
    if reserved.peek().is_none() {
        return false;
    }
    let exports = inputs.iter().flat_map(Input::objects).flat_map(|object| &object.exports);
    let exports: foldhash::HashSet<&[u8]> =
        image.exports().chain(exports.copied()).map(|export| export.name.declared).collect();
    let is_in_library = |name| inputs.iter().filter_map(Input::shared_library).any(|it| it.find(name).is_some());
    reserved.any(|name| !exports.contains(name) && !is_in_library(name))
}
