//! Moves to the shared frame those arrays whose elements pass from one region to another. The rest stay in their
//! region's own part, where packing can reuse their room or remove them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::SharedFrame;
use crate::ir::{Function, Inst, Op, SharedArray, Table, Type, Variable};

#[derive(Default)]
pub struct Arrays {
    /// New offsets, by the old offset and the size.
    moves: FxHashMap<(u32, u32), u32>,
    /// The offsets of the imported arrays that are used for more than to be written.
    read: FxHashSet<u32>,
    /// The offsets and sizes of the arrays that a variable may point into when it is passed on.
    pointed_into: FxHashSet<(u32, u32)>,
    /// Whether each value and variable may be, or lead to, such an address.
    values_passed_on: Table<Inst, bool>,
    variables_passed_on: Table<Variable, bool>,
}

impl Arrays {
    pub fn place(&mut self, function: &mut Function, frame: &mut SharedFrame) {
        self.moves.clear();
        if function.region.arrays.is_empty() {
            return;
        }
        self.find_pointed_into(function);
        if function.region.arrays.iter().any(|array| array.is_imported() && frame.place_of(array.number).is_none()) {
            self.find_read(function);
        }
        for &array @ SharedArray { number, offset, size, may_be_lent } in &function.region.arrays {
            let room = size.next_multiple_of(Function::ARRAY_ALIGNMENT);
            // A later region may reach such an array with no mention of it.
            let is_pinned = may_be_lent || function.region.may_share_addresses;
            let is_needed = if array.is_imported() {
                is_pinned || self.read.contains(&offset)
            } else {
                may_be_lent || self.pointed_into.contains(&(offset, size))
            };
            if is_needed || frame.place_of(number).is_some() {
                let place = if is_pinned { frame.place_apart(number, room) } else { frame.place(number, room) };
                self.moves.insert((offset, size), SharedArray::FLAG | place);
                if !array.is_imported() {
                    frame.release(number, room);
                }
            } else if array.is_imported() {
                self.moves.insert((offset, size), function.array_bytes);
                function.array_bytes += room;
            }
        }
    }

    /// One backward walk is enough, since a variable that holds an address is stored only where it is declared.
    fn find_pointed_into(&mut self, function: &Function) {
        let Arrays { pointed_into, values_passed_on: values, variables_passed_on: variables, .. } = self;
        pointed_into.clear();
        variables.clear();
        variables.extend(function.variables.values().map(|variable| variable.is_live_out && variable.ty == Type::Ptr));
        if !variables.iter().skip(function.parameter_count as usize).any(|&is_passed_on| is_passed_on) {
            return;
        }
        values.reset(function.insts.len(), false);
        for (value, &inst) in function.insts.entries().rev() {
            match inst.op {
                Op::Store => values[inst.stored()] |= variables[inst.variable()],
                _ if !values[value] || inst.ty != Type::Ptr => {}
                Op::Load => variables[inst.variable()] = true,
                Op::ArrayAddress => _ = pointed_into.insert((inst.array_offset(), inst.array_size())),
                _ => function.for_each_operand(inst, |operand| values[operand] = true),
            }
        }
    }

    fn find_read(&mut self, function: &Function) {
        self.read.clear();
        for &user in function.insts.values().filter(|inst| !inst.op.is_among(&[Op::StoreElement, Op::Zero])) {
            function.for_each_operand(user, |operand| {
                let address = function.insts[operand];
                if address.op == Op::ArrayAddress && address.shared_array_offset().is_some() {
                    self.read.insert(address.array_offset());
                }
            });
        }
    }

    /// An array of a scope that has closed may move along with a later one that has its offset and size.
    pub fn move_addresses(&self, function: &mut Function) {
        if self.moves.is_empty() {
            return;
        }
        for inst in function.insts.iter_mut().filter(|inst| inst.op == Op::ArrayAddress) {
            if let Some(&offset) = self.moves.get(&(inst.array_offset(), inst.array_size())) {
                *inst = Inst::array_address(offset, inst.array_size());
            }
        }
    }
}
