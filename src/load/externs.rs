//! Finds the functions that a loaded program calls.

use std::ffi::CString;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::runtime;
use crate::link::dynamic::undefined_extern;
use crate::link::image::Import;
use crate::link::input::{Input, LibrarySearch, Makers};
use crate::link::linked::External;
use crate::support::output::WriteError;
use crate::support::source::MAX_PROBLEMS;

/// The address of each of the `externals`.
pub fn resolve(externals: &[External], symbols: &[(&str, *const ())]) -> Result<Vec<u64>, WriteError> {
    let given: HashMap<&[u8], *const ()> = symbols.iter().map(|&(name, address)| (name.as_bytes(), address)).collect();
    let find = |import: &Import| match import.runtime_function() {
        Some(function) => runtime::address_of(function),
        None => given.get(&*import.name).copied().or_else(|| find_in_process(&import.name)),
    };
    let addresses: Vec<u64> = externals.iter().map(|it| find(it.import).map_or(0, |at| at.addr() as u64)).collect();
    let unmet = externals.iter().zip(&addresses).filter(|&(it, &address)| address == 0 && !may_be_absent(it.import));
    let unmet: Vec<&Import> = unmet.map(|(external, _)| external.import).collect();
    if unmet.is_empty() { Ok(addresses) } else { Err(refusal(unmet, symbols)) }
}

fn may_be_absent(import: &Import) -> bool {
    import.binding.is_weak() && import.runtime_function().is_none()
}

#[expect(unsafe_code, reason = "asking the system's loader")]
fn find_in_process(name: &[u8]) -> Option<*const ()> {
    // A host need not have linked it.
    static LIBM: OnceLock<usize> = OnceLock::new();
    // SAFETY: libm runs nothing harmful as it is loaded. It is never closed.
    let libm =
        || *LIBM.get_or_init(|| unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_NOW) }.expose_provenance());
    let name = CString::new(name).ok()?;
    // SAFETY: the handle is libm's, or null, which stands for the whole process.
    let find = |handle| Some(unsafe { libc::dlsym(handle, name.as_ptr()) }).filter(|address| !address.is_null());
    let address = find(libc::RTLD_DEFAULT).or_else(|| find(std::ptr::with_exposed_provenance_mut(libm())))?;
    Some(address.cast_const().cast())
}

fn refusal(mut unmet: Vec<&Import>, symbols: &[(&str, *const ())]) -> WriteError {
    let files = LibrarySearch::default().find_glibc();
    let inputs: Vec<Input> = files.iter().flatten().filter_map(|file| Input::read(file, Makers::Sic).ok()).collect();
    let mut known: Vec<&[u8]> =
        symbols.iter().filter(|(_, at)| !at.is_null()).map(|(name, _)| name.as_bytes()).collect();
    known.extend(inputs.iter().filter_map(Input::shared_library).flat_map(|library| library.functions()));
    unmet.sort_by_key(|import| import.span);
    let problem = |import| undefined_extern(import, &known, "give its address among the `symbols`");
    WriteError::Symbols(unmet.into_iter().take(MAX_PROBLEMS + 1).map(problem).collect())
}
