//! The program headers of an executable.

use object::elf::{self, ProgramFlags};
use object::write::elf::ProgramHeader;

use super::sections::{PAGE_SIZE, Payload, SectionTable, address_of};
use crate::link::section::Protection;

const STACK_ALIGNMENT: u64 = 16;
const FRAME_INDEX_ALIGNMENT: u64 = 4;

/// The loaded segments, one that keeps the stack from being executable, and perhaps one for the index of frames.
/// How many there are does not depend on where the sections lie.
pub fn headers(sections: &SectionTable) -> impl Iterator<Item = ProgramHeader> {
    let blank = |p_type, p_flags: ProgramFlags, p_align| ProgramHeader {
        p_type,
        p_flags,
        p_align,
        p_offset: 0,
        p_vaddr: 0,
        p_paddr: 0,
        p_filesz: 0,
        p_memsz: 0,
    };
    let load = |protection, flags| {
        let mut header = blank(elf::PT_LOAD, flags, PAGE_SIZE);
        let members = || sections.with_protection(Some(protection));
        // The first segment holds the file's headers too, which tools that read a live process look for.
        if protection != Protection::Executable {
            header.p_offset = members().next().map_or(0, |first| first.header.sh_offset);
        }
        header.p_vaddr = address_of(header.p_offset, protection);
        header.p_paddr = header.p_vaddr;
        if let Some(last) = members().last() {
            header.p_filesz = last.file_end() - header.p_offset;
            header.p_memsz = last.header.sh_offset + last.header.sh_size - header.p_offset;
        }
        header
    };
    let frame_index = sections.entries.iter().find(|entry| matches!(entry.payload, Payload::FrameIndex(_)));
    let frame_index = frame_index.map(|entry| ProgramHeader {
        p_offset: entry.header.sh_offset,
        p_vaddr: entry.header.sh_addr,
        p_paddr: entry.header.sh_addr,
        p_filesz: entry.header.sh_size,
        p_memsz: entry.header.sh_size,
        ..blank(elf::PT_GNU_EH_FRAME, elf::PF_R, FRAME_INDEX_ALIGNMENT)
    });
    let always = [
        load(Protection::Executable, elf::PF_R | elf::PF_X),
        load(Protection::ReadOnly, elf::PF_R),
        load(Protection::Writable, elf::PF_R | elf::PF_W),
        blank(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, STACK_ALIGNMENT),
    ];
    always.into_iter().chain(frame_index)
}
