//! The lives of local arrays, found by following their addresses. An array that is never read goes, with its stores.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::places::{Life, Places};
use crate::ir::{Function, Inst, Linkage, Module, Op, ParameterKind, Table, Type, Value, Variable, index};

/// In place of an array's number: a value or a variable that points into none that is followed.
const NONE: u32 = u32::MAX;
/// A variable that has not been stored yet.
const UNSET: u32 = NONE - 1;

#[derive(Clone, Copy)]
struct Array {
    life: Life,
    is_read: bool,
    new_offset: u32,
}

#[derive(Default)]
pub struct Arrays {
    arrays: Vec<Array>,
    /// By offset and size. Arrays of different scopes that agree in both count as one.
    numbers: FxHashMap<(u32, u32), u32>,
    /// The array that each value or variable points into.
    of_value: Table<Inst, u32>,
    of_variable: Table<Variable, u32>,
    /// The instructions that give an array's address or write to it, each with the array's number.
    mentions: Vec<(Value, u32)>,
}

impl Arrays {
    pub fn pack(&mut self, function: &mut Function, flow: &mut Flow, places: &mut Places, module: &Module) {
        self.follow_addresses(function, module);
        places.lives.clear();
        places.lives.extend(self.arrays.iter().filter(|array| array.is_read).map(|array| array.life));
        places.span_loops(flow);
        let Some(bytes) = places.assign(function.array_bytes) else { return };
        function.array_bytes = bytes;
        places.offsets().for_each(|(owner, offset)| self.arrays[owner as usize].new_offset = offset);
        for &(value, number) in &self.mentions {
            let (inst, Array { is_read, new_offset, .. }) = (function.insts[value], self.arrays[number as usize]);
            if inst.op == Op::ArrayAddress {
                function.insts[value] = Inst::array_address(new_offset, if is_read { inst.array_size() } else { 0 });
            } else if !is_read {
                function.insts[value] = Inst::NOP;
                inst.operands().for_each(|operand| function.form.note_unused(operand));
            }
        }
    }

    fn follow_addresses(&mut self, function: &Function, module: &Module) {
        self.arrays.clear();
        self.numbers.clear();
        self.mentions.clear();
        self.of_value.reset(function.insts.len(), NONE);
        self.of_variable.reset(function.parameter_count as usize, NONE);
        self.of_variable.resize(function.variables.len(), UNSET);
        for (value, &inst) in function.insts.entries() {
            match inst.op {
                Op::ArrayAddress if inst.shared_array_offset().is_none() => self.add_address(value, inst),
                Op::Element => self.of_value[value] = self.of_value[inst.base()],
                Op::Load => self.of_value[value] = self.of_variable[inst.variable()],
                Op::Store if self.of_variable[inst.variable()] == UNSET => {
                    self.of_variable[inst.variable()] = self.of_value[inst.stored()];
                }
                Op::LoadElement => self.access(inst.base(), value, true),
                Op::Zero | Op::StoreElement => {
                    self.access(inst.base(), value, false);
                    if inst.op == Op::StoreElement {
                        self.lose_track(inst.stored_element());
                    }
                }
                Op::Copy => {
                    self.access(inst.source(), value, true);
                    self.access(inst.base(), value, false);
                }
                Op::Call => self.pass_arguments(function, module, value),
                // No operand of these is an address, and the inputs of phis come below.
                op if op == Op::Phi || (op.is_binary() && !op.is_comparison() && inst.ty != Type::Ptr) => {}
                _ => function.for_each_operand(inst, |operand| self.lose_track(operand)),
            }
        }
        function.phi_inputs.iter().for_each(|input| self.lose_track(input.value));
    }

    fn pass_arguments(&mut self, function: &Function, module: &Module, call: Value) {
        let inst = function.insts[call];
        let is_built_in = module.functions[inst.callee()].linkage == Linkage::Runtime;
        for (&argument, parameter) in function.arguments[inst.run()].iter().zip(module.parameters_of(inst.callee())) {
            let may_be_kept = !is_built_in && parameter.kind.referent().is_some_and(|shape| module.may_lend(shape));
            if may_be_kept || parameter.kind == ParameterKind::Value {
                self.lose_track(argument);
            } else {
                self.access(argument, call, true);
            }
        }
    }

    fn add_address(&mut self, value: Value, inst: Inst) {
        let number = *self.numbers.entry((inst.array_offset(), inst.array_size())).or_insert_with(|| {
            let bytes = inst.array_size().max(1).next_multiple_of(Function::ARRAY_ALIGNMENT);
            let life = Life { first: u32::MAX, last: 0, bytes, owner: self.arrays.len() as u32 };
            self.arrays.push(Array { life, is_read: false, new_offset: 0 });
            life.owner
        });
        self.of_value[value] = number;
        self.mentions.push((value, number));
    }

    #[inline]
    fn access(&mut self, address: Value, user: Value, reads: bool) {
        let (number, at) = (self.of_value[address], index(user) as u32);
        if let Some(Array { life, is_read, .. }) = self.arrays.get_mut(number as usize) {
            (life.first, life.last, *is_read) = (life.first.min(at), life.last.max(at), *is_read | reads);
            self.mentions.extend((!reads).then_some((user, number)));
        }
    }

    /// The address goes where it cannot be followed, so its array is live throughout.
    #[inline]
    fn lose_track(&mut self, address: Value) {
        if let Some(Array { life, is_read, .. }) = self.arrays.get_mut(self.of_value[address] as usize) {
            (life.first, life.last, *is_read) = (0, u32::MAX, true);
        }
    }
}
