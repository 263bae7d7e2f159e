//! The memory that holds a loaded program. No page of it is ever both writable and executable.
#![expect(unsafe_code, reason = "mapping and protecting memory")]

use std::io;
use std::ops::Range;

use memmap2::MmapMut;

use crate::link::linked::{Linked, MergedSection};
use crate::link::section::{BySection, PAGE_SIZE, Protection, SectionId};
use crate::link::stream;
use crate::support::crew::Crew;

pub struct Pages {
    map: MmapMut,
    /// The offset of each section in the map, and its size.
    sections: BySection<(usize, usize)>,
    /// Whether the program has globals that it may write.
    pub has_variables: bool,
}

impl Pages {
    /// `externals` has the address of each.
    pub fn new(linked: &Linked, externals: &[u64], crew: &mut Crew) -> io::Result<Pages> {
        let (mut offsets, mut end) = (BySection::default(), 0_u64);
        let mut runs: Vec<(Range<u64>, libc::c_int)> = Vec::new();
        for run in linked.sections.chunk_by(|one, next| access(one) == access(next)) {
            let start = end;
            for section in run {
                offsets[section.id] = end.next_multiple_of(section.alignment);
                end = offsets[section.id] + section.size;
            }
            end = end.next_multiple_of(PAGE_SIZE);
            runs.push((start..end, access(&run[0])));
        }
        let mut map = MmapMut::map_anon(end as usize)?;
        let (base, mut starts) = (map.as_ptr().addr() as u64, offsets);
        SectionId::ALL.into_iter().for_each(|section| starts[section] += base);
        let placement = linked.place(&starts, |external| externals[external]);
        stream::write(&mut &mut map[..], offsets[SectionId::Bss], crew, |stream| {
            for section in linked.sections.iter().filter(|section| section.size > 0 && section.id != SectionId::Bss) {
                stream.pad(offsets[section.id], 0);
                linked.write_section(section.id, &placement, stream);
            }
        })?;

        runs.retain(|(run, _)| !run.is_empty());
        for (run, access) in runs.iter().filter(|(_, access)| access & libc::PROT_WRITE == 0) {
            let pages = &mut map[run.start as usize..run.end as usize];
            // SAFETY: the pages are the map's own, and it is never written through again.
            if unsafe { libc::mprotect(pages.as_mut_ptr().cast(), pages.len(), *access) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        let mut sections = BySection::default();
        linked.sections.iter().for_each(|it| sections[it.id] = (offsets[it.id] as usize, it.size as usize));
        Ok(Pages { map, sections, has_variables: runs.iter().any(|(_, access)| access & libc::PROT_WRITE != 0) })
    }

    /// Of a place in the text, which comes first.
    pub fn address_of(&self, offset: u32) -> *const () {
        self.map.as_ptr().wrapping_add(offset as usize).cast()
    }

    /// The addresses in the array of constructors, or in that of destructors.
    pub fn functions_in(&self, array: SectionId) -> Vec<usize> {
        let (offset, size) = self.sections[array];
        self.map[offset..][..size].as_chunks().0.iter().map(|&bytes| usize::from_le_bytes(bytes)).collect()
    }
}

fn access(section: &MergedSection) -> libc::c_int {
    match section.id.protection() {
        Some(Protection::Executable) => libc::PROT_READ | libc::PROT_EXEC,
        Some(Protection::Writable) => libc::PROT_READ | libc::PROT_WRITE,
        _ => libc::PROT_READ,
    }
}
