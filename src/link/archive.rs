//! A static library: one object and the index of its symbols, in the GNU format, with no dates or owners.

use object::write::WritableBuffer;

use super::Image;
use super::elf::ElfFile;
use super::stream::Stream;

const MAGIC: &[u8] = b"!<arch>\n";
const MEMBER_HEADER_SIZE: usize = 60;
const MEMBER_ALIGNMENT: usize = 2;

/// The index holds a count, then for each symbol the offset of its member, then the names, each with a NUL.
const INDEX_WORD_SIZE: usize = size_of::<u32>();

/// `object` is the object of `image`.
pub fn write(image: &Image, object: &ElfFile, stream: &mut Stream) {
    let names = || image.exports().map(|export| export.name);
    let count = names().count();
    let names_size: usize = names().map(|name| name.size() + 1).sum();
    let index_size = ((1 + count) * INDEX_WORD_SIZE + names_size).next_multiple_of(MEMBER_ALIGNMENT);
    let object_offset = MAGIC.len() + MEMBER_HEADER_SIZE + index_size;

    stream.append(MAGIC);
    write_member_header("/", 0, index_size as u64, stream);
    stream.append(&(count as u32).to_be_bytes());
    for _ in 0..count {
        stream.append(&(object_offset as u32).to_be_bytes());
    }
    for name in names() {
        stream.write_bytes(name.prefix);
        stream.write_bytes(name.declared);
        stream.append(&[0]);
    }
    stream.pad(object_offset as u64, 0);
    // An ELF file's size is a multiple of 8, so no padding follows it.
    write_member_header("si.o/", 0o644, object.size(), stream);
    object.write(stream);
}

fn write_member_header(name: &str, mode: u32, size: u64, stream: &mut Stream) {
    let (date, owner, group) = (0, 0, 0);
    stream.append(format!("{name:<16}{date:<12}{owner:<6}{group:<6}{mode:<8o}{size:<10}`\n").as_bytes());
}
