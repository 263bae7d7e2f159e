//! Structs and unions, and finding their members.

use super::{ANONYMOUS, Passing, Ty, TypeKind, Types};
use crate::front::c::lex::Symbol;
use crate::ir::ShapeId;

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Symbol,
    pub ty: Ty,
    pub offset: u32,
    /// Of a bit-field: how many bits into that byte it starts, and how many it has. Any other has none.
    pub first_bit: u8,
    pub width: u8,
    /// What `__alignof__` gives of it, as a power of two.
    pub log_alignment: u8,
}

impl Member {
    /// An object or an element, seen as a member with no name.
    #[inline]
    pub fn at(offset: u32, ty: Ty) -> Member {
        Member { name: ANONYMOUS, ty, offset, first_bit: 0, width: 0, log_alignment: 0 }
    }
}

/// A member by its name. It is, or lies within, the record's own member `position`.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub member: Member,
    pub position: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub tag: Option<Symbol>,
    pub is_union: bool,
    /// Whether its members are being read.
    pub is_open: bool,
    /// Those that any member has, at any depth.
    pub inner_qualifiers: u32,
    /// Whether a parameter of this type is passed as its first member is.
    pub is_transparent: bool,
    /// Runs of the table's pools. Bit-fields with no name are no members.
    pub(super) members: [u32; 2],
    pub(super) index: [u32; 2],
    pub(super) leaves: [u32; 2],
    pub passing: Passing,
    /// Once a function has needed it.
    pub shape: Option<ShapeId>,
}

impl Types {
    /// It is incomplete until [`Types::complete`].
    pub fn add_record(&mut self, tag: Option<Symbol>, is_union: bool) -> Ty {
        self.records.push(Record { tag, is_union, ..Record::default() });
        let ty = self.add(TypeKind::Record(self.records.len() as u32 - 1), 0, 1);
        self.all[ty.index()].is_complete = false;
        ty
    }

    #[inline]
    pub fn record(&self, ty: Ty) -> Option<&Record> {
        if let TypeKind::Record(index) = self[ty].kind { Some(&self.records[index as usize]) } else { None }
    }

    pub fn record_mut(&mut self, ty: Ty) -> Option<&mut Record> {
        if let TypeKind::Record(index) = self[ty].kind { Some(&mut self.records[index as usize]) } else { None }
    }

    pub fn members(&self, record: &Record) -> &[Member] {
        &self.members[record.members[0] as usize..record.members[1] as usize]
    }

    pub(super) fn index_of(&self, record: &Record) -> &[Found] {
        &self.index[record.index[0] as usize..record.index[1] as usize]
    }

    /// The member, with its offset from the start of `record`, and the position of the record's own that it is or is in.
    #[inline]
    pub fn find_member(&self, record: &Record, name: Symbol) -> Option<(Member, u32)> {
        let index = self.index_of(record);
        let found = &index[index.binary_search_by_key(&name.0, |found| found.member.name.0).ok()?];
        Some((found.member, found.position))
    }

    pub fn member_names(&self, record: &Record) -> impl Iterator<Item = Symbol> {
        self.members(record).iter().map(|member| member.name).filter(|&name| name != ANONYMOUS)
    }

    /// Lists the names in `record`, whose members are in place.
    ///
    /// # Errors
    /// A name that two have.
    pub(super) fn make_index(&mut self, record: &mut Record) -> Result<(), Symbol> {
        let start = self.index.len();
        for (position, at) in (0..).zip(record.members[0]..record.members[1]) {
            let member = self.members[at as usize];
            let Some(inner) = self.record(member.ty).filter(|_| member.name == ANONYMOUS) else {
                self.index.push(Found { member, position });
                continue;
            };
            for at in inner.index[0]..inner.index[1] {
                let Member { offset, ty, .. } = self.index[at as usize].member;
                let (offset, ty) = (member.offset + offset, ty.with(member.ty.qualifiers()));
                self.index.push(Found { member: Member { offset, ty, ..self.index[at as usize].member }, position });
            }
        }
        record.index = [start as u32, self.index.len() as u32];
        self.index[start..].sort_unstable_by_key(|found| (found.member.name.0, found.position));
        let repeats = self.index[start..].array_windows().filter(|[one, next]| one.member.name == next.member.name);
        repeats
            .min_by_key(|[_, next]| (next.position, next.member.offset))
            .map_or(Ok(()), |[_, next]| Err(next.member.name))
    }
}
