//! A static library: objects and the index of their symbols, in the GNU format, with no dates or owners.

use std::io::{self, ErrorKind, Write};

use object::read::archive::ArchiveFile;
use object::write::WritableBuffer;

use super::Image;
use super::elf::ElfFile;
use super::stream::{self, Stream};
use crate::support::crew::Crew;

const MAGIC: &[u8] = b"!<arch>\n";
const MEMBER_HEADER_SIZE: usize = 60;
const MEMBER_ALIGNMENT: usize = 2;

/// The index holds a count, then for each symbol the offset of its member, then the names, each with a NUL.
const INDEX_WORD_SIZE: usize = size_of::<u32>();

/// A symbol of the index.
struct Export<'a> {
    name_parts: [&'a [u8]; 2],
    /// From the first member's header to that of the member which defines it.
    member_offset: usize,
}

/// `object` is the object of `image`.
pub fn write(image: &Image, object: &ElfFile, stream: &mut Stream) {
    let names = || image.exports().map(|export| export.name);
    write_index(|| names().map(|name| Export { name_parts: [name.prefix, name.declared], member_offset: 0 }), stream);
    write_object_header(0, object.size(), stream);
    object.write(stream);
}

/// Writes one archive with the objects of `archives`, which [`write`] made. A linker searches an archive until it has
/// all that it needs from it, so those objects may call each other in any order.
pub fn merge(archives: &[Vec<u8>], sink: &mut (dyn Write + Send)) -> io::Result<()> {
    let size: u64 = archives.iter().map(|archive| archive.len() as u64).sum();
    if size > u32::MAX.into() {
        return Err(io::Error::new(ErrorKind::FileTooLarge, "an archive must be under 4 GiB"));
    }
    let (names, objects): (Vec<_>, Vec<_>) =
        archives.iter().map(|archive| read(archive)).collect::<Result<_, _>>().map_err(io::Error::other)?;
    let exports = || {
        let mut end = 0;
        names.iter().zip(&objects).flat_map(move |(names, object)| {
            let member_offset = end;
            end += MEMBER_HEADER_SIZE + object.len();
            names.iter().map(move |name| Export { name_parts: [name, b""], member_offset })
        })
    };
    let fill = |stream: &mut Stream| {
        write_index(exports, stream);
        for (index, object) in objects.iter().enumerate() {
            write_object_header(index, object.len() as u64, stream);
            stream.write_bytes(object);
        }
    };
    Crew::unmetered(1, |crew| stream::write(sink, size, crew, fill))
}

/// The exported names and the one object of an archive.
fn read(bytes: &[u8]) -> object::Result<(Vec<&[u8]>, &[u8])> {
    let archive = ArchiveFile::parse(bytes)?;
    let names = archive.symbols()?.into_iter().flatten().map(|symbol| Ok(symbol?.name()));
    let member = archive.members().next().expect("`write` gives every archive a member")?;
    Ok((names.collect::<object::Result<_>>()?, member.data(bytes)?))
}

/// Writes all that comes before the first object's header.
fn write_index<'a, I: Iterator<Item = Export<'a>>>(exports: impl Fn() -> I, stream: &mut Stream) {
    let count = exports().count();
    let names_size = count + exports().flat_map(|export| export.name_parts).map(<[u8]>::len).sum::<usize>();
    let index_size = ((1 + count) * INDEX_WORD_SIZE + names_size).next_multiple_of(MEMBER_ALIGNMENT);
    let index_end = MAGIC.len() + MEMBER_HEADER_SIZE + index_size;

    stream.append(MAGIC);
    write_member_header("/", 0, index_size as u64, stream);
    stream.append(&(count as u32).to_be_bytes());
    for export in exports() {
        stream.append(&((index_end + export.member_offset) as u32).to_be_bytes());
    }
    for export in exports() {
        export.name_parts.into_iter().for_each(|part| stream.write_bytes(part));
        stream.append(&[0]);
    }
    stream.pad(index_end as u64, 0);
}

/// An ELF file's size is a multiple of 8, so no padding follows the object.
fn write_object_header(index: usize, size: u64, stream: &mut Stream) {
    let name = if index == 0 { "si.o/".into() } else { format!("si-{}.o/", index + 1) };
    write_member_header(&name, 0o644, size, stream);
}

fn write_member_header(name: &str, mode: u32, size: u64, stream: &mut Stream) {
    let (date, owner, group) = (0, 0, 0);
    stream.append(format!("{name:<16}{date:<12}{owner:<6}{group:<6}{mode:<8o}{size:<10}`\n").as_bytes());
}
