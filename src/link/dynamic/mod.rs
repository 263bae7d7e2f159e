//! Links a shared library, or an executable that calls shared libraries.

mod select;
mod undefined;

use std::io::Write;

use self::select::Selection;
pub use self::undefined::undefined_extern;
pub use super::elf::Loading;
use super::elf::{DynamicInterface, ElfFile};
use super::image::Binding;
use super::input::Input;
use super::linked::Linked;
use super::part::Part;
use super::section::SectionId;
use super::{Image, glue};
use crate::support::crew::Crew;
use crate::support::output::WriteError;

/// What to make of an image.
#[derive(Default)]
pub struct Request<'a> {
    pub is_executable: bool,
    /// Whether a shared library may not leave functions to its host.
    pub refuses_undefined: bool,
    /// In the order in which they are searched. libm and libc are the last two.
    pub inputs: &'a [Input<'a>],
    /// The positions among the inputs of the archives that give every member, not just those that are needed.
    pub whole_archives: &'a [usize],
    /// The same for the libraries that are loaded even if nothing refers to them.
    pub kept_libraries: &'a [usize],
    pub loading: Loading<'a>,
}

/// Whether `libc` is glibc, and not another library that stands in under its name, and its loader is in its usual
/// place.
#[cfg(feature = "cli")]
pub fn is_glibc(libc: &Input) -> bool {
    let version = libc.shared_library().and_then(|libc| libc.find(glue::START_MAIN)?.version);
    version.is_some_and(|version| version.starts_with(b"GLIBC_"))
        && std::path::Path::new(super::elf::INTERPRETER).exists()
}

/// Without an `image`, the inputs are the whole program.
pub fn write(
    image: Option<&Image>,
    request: &Request,
    crew: &mut Crew,
    sink: &mut (dyn Write + Send),
) -> Result<(), WriteError> {
    let registration = glue::handler_registration();
    let Selection { mut parts, mut exports, libraries, .. } = Selection::new(image, request, &registration)?;
    let startup;
    if request.is_executable {
        let constructors = parts.iter().filter_map(|part| part.section(SectionId::InitArray));
        startup = glue::startup(constructors.map(|array| array.size as u32 / glue::ENTRY_BYTES).sum());
        parts.insert(0, Part::Object(&startup));
        exports.values_mut().for_each(|(part, _)| *part += 1);
    }
    let linked = Linked::new(parts, &exports)?;

    let find = |name: &[u8]| {
        let mut found = libraries.iter().enumerate().filter_map(|(at, library)| Some((at, library.find(name)?)));
        found.find(|(_, symbol)| !symbol.is_thread_local)
    };
    let providers: Vec<_> = linked.externals.iter().map(|external| find(&external.import.name)).collect();
    if request.is_executable || request.refuses_undefined {
        let unmet = linked.externals.iter().zip(&providers).filter(|(_, provider)| provider.is_none());
        let unmet = unmet.map(|(external, _)| external).filter(|external| external.import.binding != Binding::Weak);
        undefined::refuse(unmet, &linked, request.inputs)?;
    }
    if request.is_executable {
        undefined::refuse_for_libraries(&libraries, &exports, request.inputs)?;
    }
    let interface = DynamicInterface {
        is_executable: request.is_executable,
        loading: request.loading,
        chosen: &exports,
        libraries,
        providers,
    };
    ElfFile::dynamic(&linked, &interface).stream(crew, sink)
}
