//! A static library: one object and the index of its symbols, in the GNU format, with no dates or owners.

use object::write::WritableBuffer;

use super::elf::ElfFile;
use super::layout::Layout;
use super::stream::Stream;

const MAGIC: &[u8] = b"!<arch>\n";
const MEMBER_HEADER_SIZE: usize = 60;

pub fn write(layout: &Layout, object: &ElfFile, stream: &mut Stream) {
    let names = || layout.exports().map(|body| layout.name(body.function));
    let count = names().count();
    let index_size = (4 + names().map(|name| 4 + name.len() + 1).sum::<usize>()).next_multiple_of(2);
    let object_offset = MAGIC.len() + MEMBER_HEADER_SIZE + index_size;

    stream.append(MAGIC);
    write_member_header("/", 0, index_size as u64, stream);
    stream.append(&(count as u32).to_be_bytes());
    for _ in 0..count {
        stream.append(&(object_offset as u32).to_be_bytes());
    }
    for name in names() {
        stream.write_bytes(name);
        stream.append(&[0]);
    }
    stream.pad(object_offset as u64, 0);
    // An ELF file's size is a multiple of 8, so no padding follows it.
    write_member_header("si.o/", 0o644, object.size(), stream);
    object.write(stream);
}

fn write_member_header(name: &str, mode: u32, size: u64, stream: &mut Stream) {
    stream.append(format!("{name:<16}{:<12}{:<6}{:<6}{mode:<8o}{size:<10}`\n", 0, 0, 0).as_bytes());
}
