//! Building one region of a function. The front end numbers what regions can share, starting with
//! the parameters.

use super::{Builder, LocalArray};
use crate::ir::{FirstUse, Inst, Name, Op, Part, SharedArray, SharedVariable, Type, Variable, VariableId, id};

impl Builder {
    /// Makes a region of the function that has just been begun.
    pub fn begin_region(&mut self, part: Part) {
        self.function.region.part = part;
        let first_use = if part == Part::First { FirstUse::Declaration } else { FirstUse::Load };
        for number in 0..self.function.parameter_count {
            self.function.variables[id(number)].is_live_in = true;
            let shared = SharedVariable { number, variable: id(number), first_use };
            self.function.region.variables.push(shared);
        }
    }

    /// This region's variable for the one that an earlier region has exported as `number`. Only the first call's
    /// `first_use` counts.
    #[inline]
    pub fn import(&mut self, number: u32, ty: Type, first_use: FirstUse) -> VariableId {
        let variables = &mut self.function.region.variables;
        let place = place_of(&mut self.imports, number);
        if let Some(known) = variables.get(*place as usize).filter(|known| known.number == number) {
            return known.variable;
        }
        let variable =
            self.function.variables.alloc(Variable { is_live_in: true, ..Variable::new(Name::default(), ty, 0) });
        *place = variables.len() as u32;
        variables.push(SharedVariable { number, variable, first_use });
        variable
    }

    /// Says that the import `number` is about to be stored. That becomes its first use, unless it has had one.
    pub fn note_store_to_import(&mut self, number: u32, first_use: FirstUse) {
        let shared = &mut self.function.region.variables[self.imports[number as usize] as usize];
        if let Variable { loads: 0, stores: 0, .. } = self.function.variables[shared.variable] {
            shared.first_use = first_use;
        }
    }

    /// As [`Builder::import`].
    pub fn import_array(&mut self, number: u32, size: u32, may_be_lent: bool) -> LocalArray {
        let (arrays, offset) = (&mut self.function.region.arrays, SharedArray::FLAG | number);
        let place = place_of(&mut self.imports, number);
        if arrays.get(*place as usize).is_none_or(|known| known.number != number) {
            *place = arrays.len() as u32;
            arrays.push(SharedArray { number, offset, size, may_be_lent });
        }
        self.add_array(Inst::array_address(offset, size))
    }

    /// Lets later regions import a variable that is in scope at the end of this one.
    pub fn export(&mut self, number: u32, variable: VariableId) {
        self.function.region.variables.push(SharedVariable { number, variable, first_use: FirstUse::Declaration });
    }

    /// As [`Builder::export`].
    pub fn export_array(&mut self, number: u32, array: LocalArray, may_be_lent: bool) {
        let (offset, size) = (self.address_of(array).array_offset(), self.address_of(array).array_size());
        self.function.region.arrays.push(SharedArray { number, offset, size, may_be_lent });
    }

    /// Lets control go on to the next region, if it can be here.
    pub fn end_region(&mut self) {
        if self.has_block() {
            self.terminate(Inst::bare(Op::NextRegion));
        }
    }
}

/// Where the import `number` is listed, if it is. Stale entries are harmless, so the table is never cleared.
#[inline]
fn place_of(imports: &mut Vec<u32>, number: u32) -> &mut u32 {
    if imports.len() <= number as usize {
        imports.resize(number as usize + 1, 0);
    }
    &mut imports[number as usize]
}
