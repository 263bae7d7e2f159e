//! `.eh_frame_hdr`, the sorted index of `.eh_frame` that `perf` needs to unwind. For an object, the linker makes it.

use gimli::{DW_EH_PE_datarel, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_udata4};

use crate::link::Image;
use crate::link::dwarf::FUNCTION_ADDRESS_IN_FDE;
use crate::link::section::{Addresses, Section, SectionId};
use crate::link::stream::Stream;

pub const NAME: &str = ".eh_frame_hdr";

/// The version, then how the address of `.eh_frame`, the count and the entries are encoded.
const PREAMBLE: [u8; 4] =
    [1, DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0, DW_EH_PE_udata4.0, DW_EH_PE_datarel.0 | DW_EH_PE_sdata4.0];

/// Two words: the address of `.eh_frame` and the count, or the address of a function and that of its FDE.
const PAIR_SIZE: usize = 2 * size_of::<u32>();

/// `frames` is `.eh_frame`, which has one relocation for each function.
pub fn size(image: &Image, frames: &Section) -> u64 {
    (PREAMBLE.len() + PAIR_SIZE * (1 + image.relocation_count(frames))) as u64
}

/// Writes the index that is loaded at `own_address`.
pub fn write(image: &Image, frames: &Section, addresses: &Addresses, own_address: u64, stream: &mut Stream) {
    let (text_address, frames_address) = (addresses[SectionId::Text], addresses[SectionId::EhFrame]);
    let distance = |address: u64| (address.wrapping_sub(own_address) as u32).to_le_bytes();
    stream.append(&PREAMBLE);
    stream.append(&distance(frames_address - PREAMBLE.len() as u64));
    stream.append(&(image.relocation_count(frames) as u32).to_le_bytes());
    image.for_each_relocation(frames, |relocation| {
        let function = text_address.wrapping_add_signed(relocation.addend);
        let fde = frames_address + u64::from(relocation.offset - FUNCTION_ADDRESS_IN_FDE);
        stream.append([distance(function), distance(fde)].as_flattened());
    });
}
