//! The bytes of the code and data sections.

use object::write::WritableBuffer;

use super::layout::{Area, Layout, Place};
use super::stream::{CAPACITY, Stream};
use crate::link::code::Relocation;

/// `int3`, between functions.
const CODE_PADDING: u8 = 0xCC;

/// What the four bytes of a relocation hold before it is applied.
#[inline]
pub fn stored_offset(code: &[u8], at: usize) -> i32 {
    i32::from_le_bytes(*code[at..].first_chunk().expect("a relocation lies within its function"))
}

/// Writes the code. With the address of each area, it resolves every reference. Without, it resolves those within
/// the code, and leaves zeros for the linker.
pub fn write_text(layout: &Layout, addresses: Option<[u64; Area::ALL.len()]>, stream: &mut Stream) {
    let start = stream.position();
    let distances = addresses.map(|addresses| addresses.map(|address| (address - addresses[0]) as u32));
    let mut unseen = 0;
    for body in layout.bodies {
        let (code, position) = (layout.code(body), layout.positions[body.function]);
        stream.pad(start + u64::from(position), CODE_PADDING);
        let (mut done, mut relocations) = (0, code.relocations);
        while done < code.bytes.len() {
            let (end, inside) = piece(done, code.bytes.len(), &mut relocations);
            let copy = stream.append(&code.bytes[done..end]);
            for relocation in inside {
                let target = match (layout.place(relocation.symbol, &mut unseen), distances) {
                    (Some(Place { area: Area::Text, offset }), _) => Some(offset),
                    (Some(Place { area, offset }), Some(distances)) => Some(distances[area as usize] + offset),
                    _ => None,
                };
                let stored = stored_offset(code.bytes, relocation.offset as usize);
                let distance = |target: u32| target.wrapping_sub(position + relocation.offset + 4);
                let value = target.map_or(0, |target| distance(target).wrapping_add_signed(stored));
                copy[relocation.offset as usize - done..][..4].copy_from_slice(&value.to_le_bytes());
            }
            done = end;
        }
    }
}

/// Where the piece of a function that begins at `start` ends, so that it fits the buffer and splits no relocation,
/// and the relocations inside it, which are taken from `rest`.
#[inline]
fn piece<'a>(start: usize, len: usize, rest: &mut &'a [Relocation]) -> (usize, &'a [Relocation]) {
    let end = start + CAPACITY / 2;
    if len <= end {
        return (len, rest);
    }
    let inside;
    (inside, *rest) = rest.split_at(rest.partition_point(|relocation| (relocation.offset as usize) < end));
    (inside.last().map_or(end, |last| end.max(last.offset as usize + 4)), inside)
}

/// Writes [`Area::ReadOnly`] or [`Area::Data`].
pub fn write_data(layout: &Layout, area: Area, stream: &mut Stream) {
    let start = stream.position();
    if area == Area::ReadOnly {
        for value in layout.masks.iter().flat_map(|mask| [mask, mask]).chain(layout.constants.values()) {
            stream.append(&value.to_le_bytes());
        }
        for &literal in &layout.strings {
            stream.write_bytes(layout.module.strings.read().bytes(literal));
        }
    }
    for (global, place) in layout.globals().filter(|(_, place)| place.area == area) {
        stream.pad(start + u64::from(place.offset), 0);
        stream.write_bytes(layout.module.data_of(global));
    }
}
