//! Runs the function that a constant expression has been lowered to.

use crate::ir::{BlockId, Function, GlobalId, Inst, Module, Op, Value, eval, id, index};

/// An address is an offset, in the frame or, with its number plus one in the upper half, in a global.
const GLOBAL_SHIFT: u32 = 32;

#[derive(Default)]
pub struct Machine {
    /// The bits of each value, and then of each variable.
    words: Vec<u64>,
    pub frame: Vec<u8>,
}

impl Machine {
    pub fn bits(&self, value: Value) -> u64 {
        self.words[index(value)]
    }

    /// Runs the function, which has no loop, to the end of its instructions. `None` means that it trapped.
    pub fn run(&mut self, function: &Function, module: &Module) -> Option<()> {
        self.words.clear();
        self.words.resize(function.insts.len() + function.variables.len(), 0);
        self.frame.clear();
        self.frame.resize(function.array_bytes as usize, 0);
        let start_of = |block: BlockId| function.blocks[block].start as usize;
        let variable_of = |inst: Inst| function.insts.len() + index(inst.variable());
        let mut next = 0;
        while let Some(&inst) = function.all_insts().get(next) {
            let at = next;
            next += 1;
            match inst.op {
                Op::Const => self.words[at] = inst.bits(),
                Op::Load => self.words[at] = self.words[variable_of(inst)],
                Op::Store => self.words[variable_of(inst)] = self.bits(inst.stored()),
                Op::Jump => next = start_of(inst.target()),
                Op::Branch => next = start_of(function.target_for(inst, self.bits(inst.condition()))),
                op if op.is_binary() => {
                    let (left, right) = (self.bits(inst.left()), self.bits(inst.right()));
                    self.words[at] = eval::binary(op, function.ty(inst.left()), left, right)?;
                }
                op if op.is_unary() => {
                    self.words[at] = eval::unary(op, function.ty(inst.operand()), inst.ty, self.bits(inst.operand()));
                }
                _ => self.words[at] = self.access(function, module, inst),
            }
        }
        Some(())
    }

    /// The result of an instruction that concerns memory.
    fn access(&mut self, function: &Function, module: &Module, inst: Inst) -> u64 {
        let element = |size: u32| self.bits(inst.base()) + self.bits(inst.index()) * u64::from(size);
        match inst.op {
            Op::ArrayAddress => return inst.array_offset().into(),
            Op::GlobalAddress => return (index(inst.global()) as u64 + 1) << GLOBAL_SHIFT,
            Op::Element => return element(inst.element_size()),
            Op::LoadElement => {
                let (global, offset) = split(element(inst.ty.size()));
                let bytes = global.map_or(&self.frame[..], |global| module.data_of(global));
                return eval::read(inst.ty, bytes, offset).unwrap_or(0);
            }
            Op::StoreElement => {
                let size = function.ty(inst.stored_element()).size();
                let (offset, bytes) = (element(size) as usize, self.bits(inst.stored_element()).to_le_bytes());
                self.frame[offset..][..size as usize].copy_from_slice(&bytes[..size as usize]);
            }
            Op::Copy => {
                let (to, size) = (self.bits(inst.base()) as usize, module.shapes.size(inst.shape()) as usize);
                match split(self.bits(inst.source())) {
                    (None, from) => self.frame.copy_within(from..from + size, to),
                    // A global of zeros has no data.
                    (Some(global), from) => match module.data_of(global).get(from..from + size) {
                        Some(bytes) => self.frame[to..to + size].copy_from_slice(bytes),
                        None => self.frame[to..to + size].fill(0),
                    },
                }
            }
            // Each temporary has room of its own, which starts as zeros.
            Op::Zero => {}
            op => unreachable!("a constant expression has no `{}`", op.name()),
        }
        0
    }
}

fn split(address: u64) -> (Option<GlobalId>, usize) {
    (((address >> GLOBAL_SHIFT) as u32).checked_sub(1).map(id), address as u32 as usize)
}
