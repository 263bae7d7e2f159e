//! `.eh_frame_hdr`, the sorted index of `.eh_frame` that `perf` needs to unwind. For an object, the linker makes it.

use gimli::{DW_EH_PE_datarel, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_udata4};

use crate::link::annex::{Annex, Purpose};

const VERSION_AND_ENCODINGS: [u8; 4] =
    [1, DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0, DW_EH_PE_udata4.0, DW_EH_PE_datarel.0 | DW_EH_PE_sdata4.0];

/// A frame's entry has one fixup, its function's address, after its length and its pointer to the common entry.
const FIXUP_IN_ENTRY: u64 = 8;

/// The section, with its size but not yet its contents.
pub fn reserve(frames: &Annex) -> Annex {
    let bytes = vec![0; 12 + 8 * frames.fixups.len()];
    Annex { name: ".eh_frame_hdr", purpose: Purpose::Unwinding, bytes, fixups: Vec::new() }
}

/// The contents, given the addresses of the index itself, of the frames and of the text.
pub fn contents(frames: &Annex, [index, frames_address, text]: [u64; 3]) -> Vec<u8> {
    let distance = |address: u64| address.wrapping_sub(index) as u32;
    let entries = frames.fixups.iter().flat_map(|fixup| {
        [text + u64::from(fixup.addend), frames_address + fixup.offset as u64 - FIXUP_IN_ENTRY].map(distance)
    });
    let words = [distance(frames_address - 4), frames.fixups.len() as u32].into_iter().chain(entries);
    VERSION_AND_ENCODINGS.into_iter().chain(words.flat_map(u32::to_le_bytes)).collect()
}
