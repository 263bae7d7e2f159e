//! Sections, and the relocations by which code and data refer to other sections and to imports.

use std::ops::{Index, IndexMut};

/// An image has at most one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionId {
    Text,
    /// Literals, then constant tables.
    ReadOnlyData,
    Data,
    Bss,
    InitArray,
    FiniArray,
    EhFrame,
    DebugAbbrev,
    DebugLine,
    DebugInfo,
}

impl SectionId {
    /// The sections that hold globals.
    pub const DATA: [SectionId; 3] = [SectionId::ReadOnlyData, SectionId::Data, SectionId::Bss];

    /// `DebugInfo` must stay the last.
    const COUNT: usize = SectionId::DebugInfo as usize + 1;

    pub fn name(self) -> &'static str {
        match self {
            SectionId::Text => ".text",
            SectionId::ReadOnlyData => ".rodata",
            SectionId::Data => ".data",
            SectionId::Bss => ".bss",
            SectionId::InitArray => ".init_array",
            SectionId::FiniArray => ".fini_array",
            SectionId::EhFrame => ".eh_frame",
            SectionId::DebugAbbrev => ".debug_abbrev",
            SectionId::DebugLine => ".debug_line",
            SectionId::DebugInfo => ".debug_info",
        }
    }

    /// `None` if the section is not loaded.
    pub fn protection(self) -> Option<Protection> {
        match self {
            SectionId::Text => Some(Protection::Executable),
            SectionId::ReadOnlyData | SectionId::EhFrame => Some(Protection::ReadOnly),
            SectionId::Data | SectionId::Bss | SectionId::InitArray | SectionId::FiniArray => {
                Some(Protection::Writable)
            }
            SectionId::DebugAbbrev | SectionId::DebugLine | SectionId::DebugInfo => None,
        }
    }
}

/// What a program may do with memory, besides reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    Executable,
    ReadOnly,
    Writable,
}

/// A `T` for each section.
#[derive(Clone, Copy, Default)]
pub struct BySection<T>([T; SectionId::COUNT]);

impl<T> Index<SectionId> for BySection<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, section: SectionId) -> &T {
        &self.0[section as usize]
    }
}

impl<T> IndexMut<SectionId> for BySection<T> {
    #[inline(always)]
    fn index_mut(&mut self, section: SectionId) -> &mut T {
        &mut self.0[section as usize]
    }
}

/// Where each section is loaded. Zero for one that is not.
pub type Addresses = BySection<u64>;

#[derive(Clone, Copy)]
pub struct Place {
    pub section: SectionId,
    pub offset: u32,
}

pub struct Section {
    pub id: SectionId,
    pub size: u64,
    pub alignment: u64,
    pub contents: Contents,
}

pub enum Contents {
    /// The compiled functions, which stay where the back ends left them.
    Functions,
    /// Literals and the globals' first values, which stay in the module.
    Globals,
    Zeros,
    /// Made for the image. The relocations ascend by offset, and their fields hold zeros.
    Bytes {
        bytes: Vec<u8>,
        relocations: Vec<SectionRelocation>,
    },
}

impl Section {
    pub fn from_bytes(id: SectionId, alignment: u64, bytes: Vec<u8>, relocations: Vec<SectionRelocation>) -> Section {
        Section { id, size: bytes.len() as u64, alignment, contents: Contents::Bytes { bytes, relocations } }
    }
}

/// How a field is computed from the referent's address S, the addend A, and the field's own address P.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// S + A
    Absolute64,
    /// S + A. Debug sections are not loaded, so for them this is an offset.
    Absolute32,
    /// S + A - P
    Relative32,
    /// As `Relative32`, where S may be a stub that jumps to the referent.
    PltRelative32,
    /// As `Relative32`, where S is a slot that holds the referent's address.
    GotRelative32,
}

impl RelocationKind {
    /// Of the field, in bytes.
    pub const fn size(self) -> usize {
        if matches!(self, RelocationKind::Absolute64) { 8 } else { 4 }
    }

    pub fn is_relative(self) -> bool {
        !matches!(self, RelocationKind::Absolute64 | RelocationKind::Absolute32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// The start of the section.
    Section(SectionId),
    /// An index into the image's imports.
    Import(u32),
}

/// A field of a section, of code or of data, that depends on an address.
#[derive(Clone, Copy, Debug)]
pub struct SectionRelocation {
    /// Of the field, from the start of its section.
    pub offset: u32,
    pub kind: RelocationKind,
    pub referent: Referent,
    pub addend: i64,
}

impl SectionRelocation {
    /// The field's value, given the section that it is in, or `None` if that is left to a linker. Without addresses,
    /// only a distance within that section is known.
    #[inline(always)]
    pub fn value(&self, within: SectionId, addresses: Option<&Addresses>) -> Option<u64> {
        let Referent::Section(referent) = self.referent else { return None };
        let base = match (addresses, self.kind.is_relative()) {
            (_, true) if referent == within => 0,
            (Some(addresses), true) => addresses[referent].wrapping_sub(addresses[within]),
            (Some(addresses), false) => addresses[referent],
            (None, _) => return None,
        };
        let origin = if self.kind.is_relative() { self.offset } else { 0 };
        Some(base.wrapping_add_signed(self.addend).wrapping_sub(origin.into()))
    }
}
