//! The other files of a link: objects, archives of them, and shared libraries.

mod object;
mod search;
mod shared;

use ::object::read::archive::ArchiveFile;
use ::object::read::elf::FileHeader;
use ::object::{LittleEndian, archive, elf};

pub use self::search::{InputFile, LibrarySearch};
pub use self::shared::{SharedLibrary, SharedSymbol};
use super::part::Object;

type Elf = elf::FileHeader64<LittleEndian>;

pub enum Input<'a> {
    Object(Object<'a>),
    Archive(Vec<Object<'a>>),
    Shared(Box<SharedLibrary<'a>>),
}

/// Whose objects to take. Another compiler's may need its support libraries, even if their form is one that sic reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Makers {
    Sic,
    #[cfg(feature = "cli")]
    Any,
}

/// Why a file cannot be linked, as words that follow its name.
struct Refusal(String);

impl From<::object::Error> for Refusal {
    fn from(error: ::object::Error) -> Refusal {
        Refusal(format!("is damaged: {error}"))
    }
}

impl From<&str> for Refusal {
    fn from(reason: &str) -> Refusal {
        Refusal(reason.into())
    }
}

impl<'a> Input<'a> {
    /// # Errors
    /// Why sic cannot link the file.
    pub fn read(file: &'a InputFile, makers: Makers) -> Result<Input<'a>, String> {
        let (bytes, name) = (file.bytes(), file.path.display().to_string());
        let read = || {
            if bytes.starts_with(&archive::MAGIC) {
                return read_archive(&name, bytes, makers).map(Input::Archive);
            }
            if bytes.starts_with(&archive::THIN_MAGIC) {
                return Err("is a thin archive".into());
            }
            match header(bytes)?.e_type(LittleEndian) {
                elf::ET_DYN => Ok(Input::Shared(Box::new(SharedLibrary::read(file.needed_name(), bytes)?))),
                _ => object::read(name.clone(), bytes, makers).map(Input::Object),
            }
        };
        read().map_err(|Refusal(reason)| format!("{name} {reason}"))
    }

    /// Reads an object that sic has just made of the source `name`.
    #[cfg(feature = "cli")]
    pub fn read_object(name: &str, bytes: &'a [u8]) -> Result<Input<'a>, String> {
        let object = object::read(name.into(), bytes, Makers::Sic);
        object.map(Input::Object).map_err(|Refusal(reason)| format!("{name} {reason}"))
    }

    pub fn objects(&self) -> &[Object<'a>] {
        match self {
            Input::Object(object) => std::slice::from_ref(object),
            Input::Archive(members) => members,
            Input::Shared(_) => &[],
        }
    }

    pub fn shared_library(&self) -> Option<&SharedLibrary<'a>> {
        if let Input::Shared(library) = self { Some(library) } else { None }
    }
}

fn header(bytes: &[u8]) -> Result<&Elf, Refusal> {
    let is_x86 = |header: &&Elf| header.is_little_endian() && header.e_machine(LittleEndian) == elf::EM_X86_64;
    Elf::parse(bytes).ok().filter(is_x86).ok_or("is not an object or a library for x86-64".into())
}

fn read_archive<'a>(name: &str, bytes: &'a [u8], makers: Makers) -> Result<Vec<Object<'a>>, Refusal> {
    let read_member = |member: ::object::Result<::object::read::archive::ArchiveMember<'a>>| {
        let member = member?;
        let member_name = String::from_utf8_lossy(member.name());
        let object = object::read(format!("{name}({member_name})"), member.data(bytes)?, makers);
        object.map_err(|Refusal(reason)| Refusal(format!("holds {member_name}, which {reason}")))
    };
    ArchiveFile::parse(bytes)?.members().map(read_member).collect()
}
