//! The names of a program's structs, and of their fields.

use foldhash::HashMap;

use crate::front::name_table::{Key, NameTable};
use crate::ir::ShapeId;

#[derive(Default)]
pub struct Structs {
    /// One has the error type's shape until it is laid out, and for good if it has an error.
    pub names: NameTable<ShapeId>,
    /// The name of every field, with the first struct that has it and its place there.
    field_names: NameTable<(ShapeId, u32)>,
    /// Its place in each other struct, by that and the index of the name.
    namesakes: HashMap<(ShapeId, u32), u32>,
}

impl Structs {
    pub fn clear(&mut self) {
        self.names.truncate(0);
        self.field_names.truncate(0);
        self.namesakes.clear();
    }

    /// Names the field at `place`, and says whether the name is new to its struct.
    pub fn add_field(&mut self, record: ShapeId, name: Key, place: u32) -> bool {
        let Some((index, &(first, _))) = self.field_names.find(name) else {
            self.field_names.push(name, (record, place));
            return true;
        };
        first != record && *self.namesakes.entry((record, index as u32)).or_insert(place) == place
    }

    /// The place of a field among those of `record`.
    #[inline(always)]
    pub fn field(&self, record: ShapeId, name: Key) -> Option<u32> {
        let (index, &(first, place)) = self.field_names.find(name)?;
        if first == record { Some(place) } else { self.namesake(record, index as u32) }
    }

    #[inline(never)]
    fn namesake(&self, record: ShapeId, name: u32) -> Option<u32> {
        self.namesakes.get(&(record, name)).copied()
    }
}
