//! `split-arrays`: gives each scalar of a local array or record a variable, if every access is at a constant place.
//! In a function that is already in SSA, the variables then become values.

mod cells;

use self::cells::{Cell, Cells};
use crate::ir::{Editor, Function, Inst, Leaf, Module, Op, Table, Type, Value, Variable, id};
use crate::opt::analyses::Analyses;
use crate::opt::outcome::Outcome;
use crate::opt::quick::dead_instructions;
use crate::opt::ssa::construct;

#[derive(Default)]
pub struct Scratch {
    cells: Cells,
    states: Table<Variable, State>,
}

/// What the walk has seen of a cell's variable.
#[derive(Clone, Copy, Default)]
struct State {
    /// Its latest store: the number of the block, and the value.
    stored: Option<(u32, Value)>,
    /// Whether the entry block stores it.
    has_first_value: bool,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    scratch: &mut Scratch,
    construct: &mut construct::Scratch,
    dead_instructions: &mut dead_instructions::Scratch,
    module: &Module,
) -> Outcome {
    let Scratch { cells, states } = scratch;
    if function.array_bytes == 0 || !cells.find(function, module) {
        return Outcome::Done;
    }
    let is_in_ssa = function.is_in_ssa();
    cells.add_variables(function);
    states.reset(function.variables.len(), State::default());
    let count = function.insts.len() as u32;
    let mut walk = Walk { function, editor, cells, states, block: 0, at: id(0) };
    (0..count).for_each(|at| walk.rewrite(module, id(at)));
    function.array_bytes = cells.remaining_bytes();
    editor.commit(function);
    if is_in_ssa {
        return match construct::run(function, editor, analyses, construct) {
            Outcome::Done => Outcome::Leftovers(function.insts.len()),
            other => other,
        };
    }
    // Indices are left unused, and most variables unread. They would count against inlining.
    dead_instructions::run(function, dead_instructions);
    Outcome::Done
}

struct Walk<'a> {
    function: &'a mut Function,
    editor: &'a mut Editor,
    cells: &'a Cells,
    states: &'a mut Table<Variable, State>,
    /// How many blocks come before the instruction `at`.
    block: u32,
    at: Value,
}

impl Walk<'_> {
    fn rewrite(&mut self, module: &Module, at: Value) {
        let (inst, cells) = (self.function.insts[at], self.cells);
        self.at = at;
        match inst.op {
            Op::LoadElement if let Some(cell) = cells.element(inst, inst.ty) => {
                let value = self.load(cell, inst.ty);
                return self.editor.replace(self.function, at, value);
            }
            Op::StoreElement if cells.spot(inst.base()).is_some() => {
                let value = Editor::resolve(self.function, inst.stored_element());
                self.store(cells.element(inst, self.function.ty(value)).expect("each access has a cell"), value);
            }
            Op::Zero if let Some(start) = cells.spot(inst.base()) => {
                for &cell in cells.within(start, self.function.constant(inst.byte_count()).unwrap_or_default() as u32) {
                    let zero = self.function.new_constant(cell.ty, 0);
                    self.store(cell, zero);
                }
            }
            Op::Copy if cells.spot(inst.base()).or(cells.spot(inst.source())).is_some() => {
                module.shapes[inst.shape()].leaves().unwrap_or_default().iter().for_each(|&leaf| self.copy(inst, leaf));
            }
            Op::Store if cells.spot(inst.stored()).is_some() => {}
            _ if cells.spot(at).is_some() => {}
            op => return self.block += u32::from(op.is_terminator()),
        }
        self.function.insts[at] = Inst::NOP;
    }

    fn copy(&mut self, copy: Inst, Leaf { offset, ty }: Leaf) {
        let [to, from] =
            [copy.base(), copy.source()].map(|it| Some(self.cells.cell(self.cells.spot(it)?.plus(offset))));
        let index = self.function.new_constant(Type::I32, (offset / ty.size()).into());
        let value = match from {
            Some(cell) => self.load(cell, ty),
            None => self.add(Inst::binary(Op::LoadElement, ty, copy.source(), index)),
        };
        match to {
            Some(cell) => self.store(cell, value),
            None => _ = self.add(Inst::ternary(Op::StoreElement, Type::Void, copy.base(), index, value)),
        }
    }

    fn load(&mut self, cell: Cell, ty: Type) -> Value {
        let value = self.value_of(cell);
        self.convert(value, ty)
    }

    fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.add(Inst::unary(Op::Convert, to, value)) }
    }

    /// A value that this block has stored needs no load.
    fn value_of(&mut self, Cell { ty, variable, .. }: Cell) -> Value {
        let state = &mut self.states[variable];
        if let Some((_, value)) = state.stored.filter(|&(block, _)| block == self.block) {
            return value;
        }
        // Nothing checks that memory is written before it is read, but a variable must be.
        if !std::mem::replace(&mut state.has_first_value, true) {
            let (first, zero) = (self.after_parameters(), self.function.new_constant(ty, 0));
            self.editor.insert(self.function, first, Inst::write(Op::Store, zero, variable));
        }
        self.add(Inst::read(Op::Load, ty, variable))
    }

    fn store(&mut self, Cell { ty, variable, .. }: Cell, value: Value) {
        let value = self.convert(value, ty);
        self.add(Inst::write(Op::Store, value, variable));
        let state = &mut self.states[variable];
        (state.stored, state.has_first_value) = (Some((self.block, value)), state.has_first_value || self.block == 0);
    }

    fn after_parameters(&self) -> Value {
        let mut entry = self.function.blocks[Function::ENTRY].values();
        entry.find(|&value| self.function.insts[value].op != Op::Param).expect("a block has a terminator")
    }

    fn add(&mut self, inst: Inst) -> Value {
        self.editor.insert(self.function, self.at, inst)
    }
}
