//! Where the members of a struct or a union lie, as gcc places them.

use super::{ANONYMOUS, Member, Passing, Ty, Types};
use crate::front::c::lex::{Spot, Symbol};

/// A member as it is declared.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: Symbol,
    pub spot: Spot,
    pub ty: Ty,
    pub width: Option<u8>,
    /// The least that is asked for, or zero.
    pub alignment: u32,
    pub is_packed: bool,
}

impl Field {
    pub fn plain(name: Symbol, ty: Ty) -> Field {
        Field { name, spot: Spot::default(), ty, width: None, alignment: 0, is_packed: false }
    }
}

/// What is asked of a whole record.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub is_packed: bool,
    pub alignment: u32,
    /// The greatest alignment that `#pragma pack` allows, or zero.
    pub packing: u32,
}

impl Types {
    /// Gives a record its members.
    ///
    /// # Errors
    /// A name that two members have, or else none if the record is too large.
    pub fn complete(&mut self, ty: Ty, fields: &[Field], layout: Layout) -> Result<(), Option<Symbol>> {
        let mut record = *self.record(ty).expect("it is a record");
        let limited = |alignment: u32| if layout.packing == 0 { alignment } else { alignment.min(layout.packing) };
        // In bits.
        let (mut next, mut end, mut whole_alignment) = (0u64, 0, layout.alignment.max(1));
        let (first_member, mut passing) = (self.members.len() as u32, Passing::default());
        for field in fields {
            let (size, natural) = (self[field.ty].size, self[field.ty].alignment);
            let is_packed = field.is_packed || layout.is_packed;
            let alignment = limited(field.alignment.max(if is_packed { 1 } else { natural }));
            let aligned = |bits: u64, alignment: u32| bits.next_multiple_of(8 * u64::from(alignment));
            let start = match field.width.map(u64::from) {
                _ if record.is_union => 0,
                None => aligned(next, alignment),
                Some(0) => aligned(next, natural.max(field.alignment)),
                Some(width) => {
                    let start = if field.alignment > 0 { aligned(next, limited(field.alignment)) } else { next };
                    let straddles = start % (8 * u64::from(natural)) + width > 8 * size.max(natural.into());
                    if straddles && !is_packed && layout.packing == 0 { aligned(start, natural) } else { start }
                }
            };
            if size > Types::MAX_SIZE || start / 8 + size > Types::MAX_SIZE {
                return Err(None);
            }
            next = start + field.width.map_or(8 * size, u64::from);
            end = end.max(next);
            let (offset, first_bit, width) = ((start / 8) as u32, (start % 8) as u8, field.width.unwrap_or(0));
            let member = Member {
                name: field.name,
                ty: field.ty,
                offset,
                first_bit,
                width,
                log_alignment: alignment.ilog2() as u8,
            };
            if field.width != Some(0) {
                let fills_integer = width.is_power_of_two() && start.is_multiple_of(width.into()) && !is_packed;
                passing.add(self, member, record.is_union || fills_integer);
            } else if record.is_union {
                // gcc takes it for an integer of one byte.
                passing.add(self, Member { width: 1, ..member }, true);
            }
            if field.width.is_none() || field.name != ANONYMOUS {
                // Under `#pragma pack`, `packed` does not lower what a bit-field asks of its record.
                let asked = if field.width.is_some() && layout.packing != 0 {
                    limited(natural).max(alignment)
                } else {
                    alignment
                };
                whole_alignment = whole_alignment.max(asked);
                self.members.push(member);
            }
            let inner = self.record(self.innermost(field.ty)).map_or(0, |inner| inner.inner_qualifiers);
            record.inner_qualifiers |= field.ty.qualifiers() | inner;
        }
        let size = end.div_ceil(8).next_multiple_of(whole_alignment.into());
        let passing = if size == 0 { Passing::default() } else { passing };
        (record.members, record.passing, record.is_open) = ([first_member, self.members.len() as u32], passing, false);
        self.list_leaves(&mut record, size);
        let repeated = self.make_index(&mut record);
        *self.record_mut(ty).expect("it is a record") = record;
        let info = &mut self.all[ty.index()];
        (info.size, info.alignment, info.is_complete) = (size, whole_alignment, true);
        repeated.map_err(Some)
    }

    /// What `ty` is an array of, in any number of dimensions.
    pub fn innermost(&self, mut ty: Ty) -> Ty {
        while let Some((element, _)) = self.element(ty) {
            ty = element;
        }
        ty
    }
}
