//! Parts laid end to end, with each import led to its definition or to a stub.
//!
//! This serves static executables, files for the system's loader, and memory. Whoever gives the sections addresses
//! gets a [`Placement`], with which they are written.

use foldhash::HashMap;

use super::Image;
use super::glue::{self, ENTRY_BYTES};
use super::image::{Binding, CODE_PADDING, Definition, Import, MAX_IMAGE_BYTES};
use super::part::{Object, Part};
use super::section::{
    Addresses, BySection, ImportAddresses, Place, Protection, Referent, RelocationKind, SectionId, SectionRelocation,
};
use super::stream::Stream;
use crate::support::output::WriteError;

/// Padding would end `.eh_frame` for a reader that has no index, and its entries need no more than this.
const FRAME_ALIGNMENT: u64 = 4;
/// An entry of no length ends `.eh_frame`.
const FRAME_TERMINATOR: [u8; 4] = [0; 4];

/// Which part exports each name, and where in it.
pub type Exports<'a> = HashMap<&'a [u8], (usize, Place)>;

/// The parts' sections of one kind.
#[derive(Clone, Copy)]
pub struct MergedSection {
    pub id: SectionId,
    pub size: u64,
    pub alignment: u64,
}

/// A symbol that no part defines.
pub struct External<'a> {
    /// The first import of it that is not weak, if there is one.
    pub import: &'a Import<'a>,
    pub importer: Part<'a>,
}

/// What an import leads to.
#[derive(Clone, Copy)]
enum Target<'a> {
    Defined {
        name: &'a [u8],
        part: usize,
        place: Place,
        slot: Option<u32>,
    },
    /// An index into the externals, the GOT and the stubs alike.
    External(u32),
    /// Nothing refers to the import.
    Unused,
}

#[derive(Default)]
struct Member<'a> {
    /// Of each of the part's sections, within the merged one.
    offsets: BySection<u64>,
    /// By import.
    targets: Vec<Target<'a>>,
}

pub struct Linked<'a> {
    /// In the order of [`SectionId::ALL`].
    pub sections: Vec<MergedSection>,
    pub externals: Vec<External<'a>>,
    parts: Vec<Part<'a>>,
    /// The GOT and the stubs, as a last part.
    stubs: Object<'static>,
    /// By part.
    members: Vec<Member<'a>>,
}

/// The addresses for each of [`Linked::parts`].
pub type Placement = Vec<Addresses>;

/// Eight bytes of data that hold an address.
pub struct Pointer<'a> {
    pub part: usize,
    pub section: SectionId,
    pub relocation: SectionRelocation,
    /// Which of the externals it points to, if any.
    pub external: Option<u32>,
    /// Of the symbol that another part defines, if it points to one. Otherwise it is empty.
    pub name: &'a [u8],
}

impl<'a> Linked<'a> {
    pub fn alone(image: &'a Image<'a>) -> Result<Self, WriteError> {
        // Only a weak symbol is both imported and defined.
        let weak = image.exports().filter(|export| export.binding.is_weak());
        Linked::new(vec![Part::Image(image)], &weak.map(|export| (export.name.declared, (0, export.place))).collect())
    }

    /// An image of C with no library. It gets the [`glue::handler_registration`] if it calls that.
    pub fn with_handlers(image: &'a Image<'a>, registration: &'a Object<'a>) -> Result<Self, WriteError> {
        let mut exports: Exports = image.exports().map(|export| (export.name.declared, (0, export.place))).collect();
        let mut parts = vec![Part::Image(image)];
        for &Definition { name, place, .. } in &registration.exports {
            if !exports.contains_key(name.declared) && image.imports().iter().any(|it| it.name == name.declared) {
                exports.insert(name.declared, (1, place));
                parts.resize(2, Part::Object(registration));
            }
        }
        Linked::new(parts, &exports)
    }

    /// # Errors
    /// The parts are too large together.
    pub fn new(parts: Vec<Part<'a>>, exports: &Exports) -> Result<Self, WriteError> {
        let (members, stubs) = (Vec::new(), Object::default());
        let mut linked = Linked { sections: Vec::new(), externals: Vec::new(), parts, stubs, members };
        linked.find_targets(exports);
        linked.add_stubs();
        linked.merge_sections();
        let loaded = linked.sections.iter().filter(|section| section.id.protection().is_some());
        let code_and_data = loaded.filter(|section| section.id != SectionId::EhFrame);
        if linked.parts.len() > 1 && code_and_data.map(|section| section.size).sum::<u64>() > MAX_IMAGE_BYTES {
            return Err(WriteError::Link("the linked code and data take more than 2 GiB".into()));
        }
        Ok(linked)
    }

    fn find_targets(&mut self, exports: &Exports) {
        let mut by_name = HashMap::default();
        for &importer in &self.parts {
            let target = |import: &'a Import<'a>| {
                if import.binding == Binding::Sought {
                    return Target::Unused;
                }
                if let Some(&(part, place)) = exports.get(&*import.name) {
                    return Target::Defined { name: &import.name, part, place, slot: None };
                }
                let index = *by_name.entry(&*import.name).or_insert_with(|| {
                    self.externals.push(External { import, importer });
                    self.externals.len() - 1
                });
                if self.externals[index].import.binding == Binding::Weak {
                    self.externals[index] = External { import, importer };
                }
                Target::External(index as u32)
            };
            self.members.push(Member { targets: importer.imports().iter().map(target).collect(), ..Member::default() });
        }
    }

    /// Gives an entry in the GOT to each external, and to each other import whose address is loaded from there.
    fn add_stubs(&mut self) {
        let stub_count = self.externals.len() as u32;
        let mut slots: Vec<Target> = (0..stub_count).map(Target::External).collect();
        for (part, member) in self.parts.iter().zip(&mut self.members) {
            if member.targets.iter().any(|target| matches!(target, Target::Defined { .. })) {
                part.for_each_relocation(SectionId::Text, |relocation| {
                    if let (RelocationKind::GotRelative32, Referent::Import(at)) =
                        (relocation.kind, relocation.referent)
                        && let Target::Defined { slot: slot @ None, .. } = &mut member.targets[at as usize]
                    {
                        *slot = Some(slots.len() as u32);
                        slots.push(member.targets[at as usize]);
                    }
                });
            }
        }
        let has_unwind_tables = self.parts.iter().any(|part| part.section(SectionId::EhFrame).is_some());
        self.stubs = glue::stubs(slots.len() as u32, stub_count, has_unwind_tables);
        self.members.push(Member { targets: slots, ..Member::default() });
    }

    fn merge_sections(&mut self) {
        let parts = self.parts.iter().copied().chain([Part::Object(&self.stubs)]);
        for id in SectionId::ALL {
            let mut merged = None;
            for (part, member) in parts.clone().zip(&mut self.members) {
                let Some(section) = part.section(id) else { continue };
                let merged = merged.get_or_insert(MergedSection { id, size: 0, alignment: 1 });
                let alignment = if id == SectionId::EhFrame { FRAME_ALIGNMENT } else { section.alignment };
                member.offsets[id] = merged.size.next_multiple_of(alignment);
                merged.size = member.offsets[id] + section.size;
                merged.alignment = merged.alignment.max(section.alignment);
            }
            if let (Some(frames), SectionId::EhFrame) = (&mut merged, id) {
                frames.size += FRAME_TERMINATOR.len() as u64;
            }
            self.sections.extend(merged);
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> + Clone {
        self.parts.iter().copied().chain([Part::Object(&self.stubs)])
    }

    /// Given where each merged section starts, and the address of each external as far as it is known.
    pub fn place(&self, starts: &BySection<u64>, address_of_external: impl Fn(usize) -> u64) -> Placement {
        let start_of = |member: &Member, section| starts[section] + member.offsets[section];
        let entry = |section, index: u32| starts[section] + u64::from(index * ENTRY_BYTES);
        let import = |&target: &Target| match target {
            Target::Defined { part, place, slot, .. } => {
                let own = start_of(&self.members[part], place.section) + u64::from(place.offset);
                ImportAddresses { own, callee: own, slot: slot.map_or(0, |slot| entry(SectionId::Got, slot)) }
            }
            Target::External(index) => ImportAddresses {
                own: address_of_external(index as usize),
                callee: entry(SectionId::Plt, index),
                slot: entry(SectionId::Got, index),
            },
            Target::Unused => ImportAddresses { own: 0, callee: 0, slot: 0 },
        };
        let addresses = |member: &Member| {
            let mut sections = BySection::default();
            SectionId::ALL.into_iter().for_each(|section| sections[section] = start_of(member, section));
            Addresses { sections, imports: member.targets.iter().map(import).collect() }
        };
        self.members.iter().map(addresses).collect()
    }

    /// Writes nothing for `.bss`.
    pub fn write_section(&self, id: SectionId, placement: &Placement, stream: &mut Stream) {
        let (start, is_code) = (stream.position(), id.protection() == Some(Protection::Executable));
        for ((part, member), addresses) in self.parts().zip(&self.members).zip(placement) {
            if let Some(section) = part.section(id).filter(|_| id != SectionId::Bss) {
                stream.pad(start + member.offsets[id], if is_code { CODE_PADDING } else { 0 });
                part.write_section(section, addresses, stream);
            }
        }
        if id == SectionId::EhFrame {
            stream.append(&FRAME_TERMINATOR);
        }
    }

    /// What the system's loader must fill in. Only data that it can write has any.
    pub fn pointers(&self) -> Vec<Pointer<'a>> {
        let mut pointers = Vec::new();
        for section in [SectionId::InitArray, SectionId::FiniArray, SectionId::Got, SectionId::Data] {
            for (index, (part, member)) in self.parts().zip(&self.members).enumerate() {
                part.for_each_relocation(section, |relocation| {
                    let target = match relocation.referent {
                        Referent::Import(at) => member.targets[at as usize],
                        Referent::Section(_) => Target::Unused,
                    };
                    let (external, name) = match target {
                        Target::External(index) => (Some(index), &[][..]),
                        Target::Defined { name, .. } => (None, name),
                        Target::Unused => (None, &[][..]),
                    };
                    pointers.push(Pointer { part: index, section, relocation, external, name });
                });
            }
        }
        pointers
    }
}
