//! Streams the bytes of each kind of section, applying relocations on the way.

use object::write::WritableBuffer;

use super::constants::Cursor;
use super::imports::Imports;
use super::layout::{Layout, Resolved};
use crate::ir::Pointer;
use crate::link::code::{PlacedFunction, Relocation, Symbol};
use crate::link::section::{Addresses, Referent, RelocationKind, SectionId, SectionRelocation};
use crate::link::stream::{CAPACITY, Stream};

/// `int3`, between functions.
pub const CODE_PADDING: u8 = 0xCC;
/// `nop`, since control passes from one region to the next.
const REGION_PADDING: u8 = 0x90;

/// A longer function is copied in pieces of about this size, each of which fits the stream's buffer.
const PIECE_BYTES: usize = CAPACITY / 2;

pub fn write_text(layout: &Layout, imports: &Imports, addresses: Option<&Addresses>, stream: &mut Stream) {
    let (start, mut cursor) = (stream.position(), Cursor::default());
    for function in layout.functions() {
        stream.pad(start + u64::from(function.offset), if function.lead == 0 { CODE_PADDING } else { REGION_PADDING });
        let (bytes, mut relocations, mut done) = (function.code.bytes, function.code.relocations, 0);
        while done < bytes.len() {
            let (end, inside) = next_piece(done, bytes.len(), &mut relocations);
            let copy = stream.append(&bytes[done..end]);
            for relocation in inside {
                let value =
                    expand(layout, imports, &function, relocation, &mut cursor).value(SectionId::Text, addresses);
                let field = &mut copy[relocation.offset as usize - done..][..Relocation::SIZE];
                field.copy_from_slice(&(value.unwrap_or(0) as u32).to_le_bytes());
            }
            done = end;
        }
    }
}

/// Where the piece that begins at `start` ends, so that it splits no relocation, and the relocations inside it,
/// which are taken from `rest`.
#[inline]
fn next_piece<'a>(start: usize, len: usize, rest: &mut &'a [Relocation]) -> (usize, &'a [Relocation]) {
    let end = start + PIECE_BYTES;
    if len <= end {
        return (len, rest);
    }
    let inside;
    (inside, *rest) = rest.split_at(rest.partition_point(|relocation| (relocation.offset as usize) < end));
    (inside.last().map_or(end, |last| end.max(last.offset as usize + Relocation::SIZE)), inside)
}

/// Visits the references that lead out of the text.
pub fn for_each_text_relocation(layout: &Layout, imports: &Imports, mut visit: impl FnMut(SectionRelocation)) {
    let mut cursor = Cursor::default();
    for function in layout.functions() {
        for relocation in function.code.relocations {
            let relocation = expand(layout, imports, &function, relocation, &mut cursor);
            if relocation.referent != Referent::Section(SectionId::Text) {
                visit(relocation);
            }
        }
    }
}

/// A function's compact relocation, as one of the text.
#[inline(always)]
fn expand(
    layout: &Layout,
    imports: &Imports,
    function: &PlacedFunction,
    &Relocation { offset, symbol }: &Relocation,
    cursor: &mut Cursor,
) -> SectionRelocation {
    let (kind, referent, start) = match layout.resolve(symbol, cursor) {
        Resolved::Defined(place) => (RelocationKind::Relative32, Referent::Section(place.section), place.offset),
        Resolved::Imported(import) => {
            let is_got = matches!(symbol, Symbol::Got(_));
            let kind = if is_got { RelocationKind::GotRelative32 } else { RelocationKind::PltRelative32 };
            (kind, Referent::Import(imports.index_of(layout, import)), 0)
        }
    };
    let field = function.code.bytes[offset as usize..].first_chunk().expect("a relocation lies within its function");
    // The processor measures from the field's end, and a relocation from its start.
    let addend = i64::from(start) + i64::from(i32::from_le_bytes(*field)) - Relocation::SIZE as i64;
    SectionRelocation { offset: function.offset + offset, kind, referent, addend }
}

/// Writes `.rodata` or `.data`.
pub fn write_globals(
    layout: &Layout,
    imports: &Imports,
    section: SectionId,
    addresses: Option<&Addresses>,
    stream: &mut Stream,
) {
    let start = stream.position();
    if section == SectionId::ReadOnlyData {
        layout.literals.write(stream);
    }
    for global in layout.globals().filter(|global| global.place.section == section) {
        stream.pad(start + u64::from(global.place.offset), 0);
        write_relocated(section, global.bytes, relocations_of(layout, imports, global.pointers), addresses, stream);
    }
}

/// Those of `.data`, by ascending offset.
pub fn data_relocations(layout: &Layout, imports: &Imports) -> impl Iterator<Item = SectionRelocation> {
    layout.globals().flat_map(move |global| {
        let moved = move |it: SectionRelocation| SectionRelocation { offset: global.place.offset + it.offset, ..it };
        relocations_of(layout, imports, global.pointers).map(moved)
    })
}

/// Their offsets are from the start of the global.
fn relocations_of(layout: &Layout, imports: &Imports, pointers: &[Pointer]) -> impl Iterator<Item = SectionRelocation> {
    pointers.iter().map(move |&Pointer { offset, referent, addend }| {
        let (referent, start) = match layout.resolve(referent.into(), &mut Cursor::default()) {
            Resolved::Defined(place) => (Referent::Section(place.section), place.offset),
            Resolved::Imported(import) => (Referent::Import(imports.index_of(layout, import)), 0),
        };
        let addend = i64::from(start) + i64::from(addend);
        SectionRelocation { offset, kind: RelocationKind::Absolute64, referent, addend }
    })
}

/// Writes [`Contents::Bytes`](crate::link::section::Contents::Bytes).
pub fn write_bytes(
    section: SectionId,
    bytes: &[u8],
    relocations: &[SectionRelocation],
    addresses: Option<&Addresses>,
    stream: &mut Stream,
) {
    write_relocated(section, bytes, relocations.iter().copied(), addresses, stream);
}

fn write_relocated(
    section: SectionId,
    bytes: &[u8],
    relocations: impl Iterator<Item = SectionRelocation>,
    addresses: Option<&Addresses>,
    stream: &mut Stream,
) {
    let mut done = 0;
    for relocation in relocations {
        if let Some(value) = relocation.value(section, addresses) {
            stream.write_bytes(&bytes[done..relocation.offset as usize]);
            stream.append(&value.to_le_bytes()[..relocation.kind.size()]);
            done = relocation.offset as usize + relocation.kind.size();
        }
    }
    stream.write_bytes(&bytes[done..]);
}
