//! The names of a program's structs, and of their fields.

use foldhash::HashMap;

use super::name_table::{Key, NameTable};
use crate::ir::ShapeId;

#[derive(Default)]
pub struct Structs {
    /// One has the error type's shape until it is laid out, and for good if it has an error.
    pub names: NameTable<ShapeId>,
    /// Those of every struct's fields, each once.
    field_names: NameTable<()>,
    /// A field's place among its struct's, by the struct and the index of its name.
    fields: HashMap<(ShapeId, u32), u32>,
}

impl Structs {
    pub fn clear(&mut self) {
        self.names.truncate(0);
        self.field_names.truncate(0);
        self.fields.clear();
    }

    /// Names the field at `place`, and says whether the name is new to its struct.
    pub fn add_field(&mut self, record: ShapeId, name: Key, place: u32) -> bool {
        let known = self.field_names.find(name).map(|(index, _)| index);
        let index = known.unwrap_or(self.field_names.len());
        if known.is_none() {
            self.field_names.push(name, ());
        }
        *self.fields.entry((record, index as u32)).or_insert(place) == place
    }

    /// The place of a field among those of `record`.
    #[inline]
    pub fn field(&self, record: ShapeId, name: Key) -> Option<u32> {
        self.fields.get(&(record, self.field_names.find(name)?.0 as u32)).copied()
    }
}
