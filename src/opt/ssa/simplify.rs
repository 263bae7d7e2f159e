//! `simplify`, `number-values` and `reuse-loads`, which share one walk through the layout.
//!
//! Each instruction is rewritten once its operands have been, so nothing is repeated to a fixed point.

use super::algebra::{self, Rewrite};
use super::memory::{self, History, Source};
use super::numbering::ValueTable;
use crate::ir::{BlockId, Dominators, Editor, Effect, Function, Inst, Module, Op, Type, Value};
use crate::opt::optimizer::{PassContext, Scratch};

/// The parts of the walk, as bits.
pub const ALGEBRA: u8 = 1;
pub const NUMBERING: u8 = 2;
pub const LOADS: u8 = 4;

/// One rewrite may open the way to another, this many times.
const MOST_REWRITES: usize = 4;

pub struct Walk<'a> {
    pub function: &'a mut Function,
    editor: &'a mut Editor,
    module: &'a Module,
    dominators: &'a Dominators,
    table: &'a mut ValueTable,
    history: &'a mut History,
    parts: u8,
    block: BlockId,
    current: Value,
    changes_flow: bool,
}

pub fn run(scratch: &mut Scratch, job: &PassContext, function: &mut Function, mut parts: u8) {
    let Scratch { editor, analyses, ssa, .. } = scratch;
    analyses.need_dominators(editor, function);
    let module = job.context.module;
    if !function.has_any(&[Op::LoadElement, Op::LoadGlobal]) {
        parts &= !LOADS;
    } else if parts & LOADS != 0 {
        ssa.history.begin(module, function, &analyses.loops);
    }
    ssa.table.reset(function.insts.len());
    let (table, history, dominators) = (&mut ssa.table, &mut ssa.history, &analyses.dominators);
    let (block, current) = (Function::ENTRY, function.blocks[Function::ENTRY].terminator());
    let mut walk =
        Walk { function, editor, module, dominators, table, history, parts, block, current, changes_flow: false };
    for at in 0..walk.function.layout.len() {
        walk.block = walk.function.layout[at];
        if parts & LOADS != 0 {
            walk.history.enter(analyses, walk.block);
        }
        walk.function.blocks[walk.block].values().for_each(|value| walk.visit(value));
        if parts & LOADS != 0 {
            walk.history.leave(walk.block);
        }
    }
    if walk.changes_flow { editor.commit(function) } else { editor.commit_instructions(function) }
}

impl Walk<'_> {
    #[inline]
    fn visit(&mut self, value: Value) {
        self.current = value;
        let op = self.function.insts[value].op;
        if op == Op::Nop {
            return;
        }
        self.editor.resolve_operands(self.function, value);
        let same = match op {
            Op::Const => self.table.find_or_add(self.function.insts[value], value, Function::ENTRY, self.dominators),
            Op::Phi => self.only_input(value),
            Op::LoadElement | Op::LoadGlobal => self.load(value),
            Op::Branch | Op::Switch => return self.test(value),
            _ if matches!(op.effect(), Effect::Pure | Effect::Traps) => self.compute(value),
            _ => {
                let inst = self.function.insts[value];
                if self.parts & LOADS != 0 {
                    self.history.change(memory::writes(self.module, self.function, inst), inst);
                }
                None
            }
        };
        if let Some(same) = same {
            self.editor.replace(self.function, value, same);
        }
    }

    #[inline]
    fn compute(&mut self, value: Value) -> Option<Value> {
        for _ in 0..if self.parts & ALGEBRA != 0 { MOST_REWRITES } else { 0 } {
            match algebra::rewrite(self, self.function.insts[value]) {
                None => break,
                Some(Rewrite::Value(same)) => return Some(same),
                Some(Rewrite::Inst(better)) => self.function.insts[value] = better,
            }
        }
        self.number(self.function.insts[value], value)
    }

    /// An equal check or division that dominates this one has already trapped, if this one would.
    #[inline]
    fn number(&mut self, inst: Inst, value: Value) -> Option<Value> {
        if self.parts & NUMBERING == 0 || inst.op == Op::Nop {
            return None;
        }
        self.table.find_or_add(inst, value, self.block, self.dominators)
    }

    /// The value that a phi merely copies.
    fn only_input(&self, phi: Value) -> Option<Value> {
        let inputs = &self.function.phi_inputs[self.function.insts[phi].run()];
        let mut others = inputs.iter().map(|input| input.value).filter(|&input| input != phi);
        others.next().filter(|&first| self.parts & ALGEBRA != 0 && others.all(|input| input == first))
    }

    fn load(&mut self, value: Value) -> Option<Value> {
        let load = self.function.insts[value];
        if let Some(bits) = self.table_entry(load).filter(|_| self.parts & ALGEBRA != 0) {
            return Some(self.constant(load.ty, bits));
        }
        if self.parts & LOADS == 0 {
            return None;
        }
        match self.history.source_of(self.module, self.function, load) {
            Source::Stored(stored) => Some(stored),
            Source::Version(version) => {
                let key = Inst { args: [load.args[0], load.args[1], version], ..load };
                self.table.find_or_add(key, value, self.block, self.dominators)
            }
        }
    }

    /// What a load from a constant table at a constant index gives.
    fn table_entry(&self, load: Inst) -> Option<u64> {
        let base = (load.op == Op::LoadElement)
            .then(|| self.function.insts[load.value(0)])
            .filter(|base| base.op == Op::GlobalAddress)?;
        let (global, size) = (&self.module.globals[base.global()], load.ty.size() as usize);
        let index = self.function.constant(load.value(1)).filter(|_| !global.writable && global.ty == load.ty)?;
        let bytes = self.module.data_of(base.global()).chunks_exact(size).nth(usize::try_from(index).ok()?)?;
        Some(load.ty.wrap(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    }

    fn test(&mut self, value: Value) {
        if self.parts & ALGEBRA == 0 {
            return;
        }
        let inst = self.function.insts[value];
        let tested = self.function.insts[inst.value(0)];
        let target = match (inst.op, tested.op) {
            (_, Op::Const) => self.function.target_for(inst, tested.bits()),
            (Op::Branch, _) if inst.target() == inst.other_target() => inst.target(),
            (Op::Branch, Op::Not) => {
                self.function.insts[value] = Inst::branch(tested.value(0), inst.other_target(), inst.target());
                return;
            }
            _ => return,
        };
        self.function.insts[value] = Inst::jump(target);
        self.changes_flow = true;
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let (inst, next) = (Inst::constant(ty, ty.wrap(bits)), crate::ir::id(self.function.insts.len() as u32));
        let known = self.table.find_or_add(inst, next, Function::ENTRY, self.dominators);
        known.unwrap_or_else(|| self.function.new_constant(ty, bits))
    }

    /// A value for `inst`, which cannot trap, ahead of the current instruction.
    pub fn add(&mut self, inst: Inst) -> Value {
        let next = crate::ir::id(self.function.insts.len() as u32);
        self.number(inst, next).unwrap_or_else(|| self.editor.insert(self.function, self.current, inst))
    }
}
