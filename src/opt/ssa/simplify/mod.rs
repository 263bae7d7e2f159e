//! `simplify`, `number-values` and `reuse-loads`, which share one walk through the layout.
//!
//! Each instruction is rewritten once its operands have been, so nothing is repeated to a fixed point.

mod algebra;
mod history;
mod numbering;
mod rewriter;

use std::hash::BuildHasher;

use algebra::Rewrite;
use history::{History, Origin};
use numbering::ValueTable;
use rewriter::Rewriter;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{BlockId, Editor, Effect, Function, Inst, Linkage, Module, Op, Value, eval, id, index};
use crate::opt::alias;
use crate::opt::analyses::Analyses;
use crate::opt::purity::PureFunctions;

/// One rewrite may open the way to another, this many times.
const MOST_REWRITES: usize = 4;
/// How far up a branch looks for one that has decided it.
const DOMINATORS_SEEN: usize = 12;
/// The most instructions between a store and the one that makes it needless.
const FURTHEST_OVERWRITE: usize = 64;

/// Which of the three passes the walk runs.
#[derive(Clone, Copy)]
pub struct Parts {
    algebra: bool,
    numbering: bool,
    loads: bool,
}

impl Parts {
    pub const NONE: Parts = Parts { algebra: false, numbering: false, loads: false };
    pub const ALGEBRA: Parts = Parts { algebra: true, ..Parts::NONE };
    pub const NUMBERING: Parts = Parts { numbering: true, ..Parts::NONE };
    pub const LOADS: Parts = Parts { loads: true, ..Parts::NONE };

    pub fn union(self, other: Parts) -> Parts {
        Parts {
            algebra: self.algebra | other.algebra,
            numbering: self.numbering | other.numbering,
            loads: self.loads | other.loads,
        }
    }
}

#[derive(Default)]
pub struct Scratch {
    table: ValueTable,
    history: History,
    late_numbers: FxHashMap<Inst, u32>,
}

struct Walk<'a> {
    out: Rewriter<'a>,
    module: &'a Module,
    pure: PureFunctions<'a>,
    analyses: &'a Analyses,
    history: &'a mut History,
    /// The addresses of late declarations, numbered as they are met.
    late_numbers: &'a mut FxHashMap<Inst, u32>,
    parts: Parts,
    changes_flow: bool,
    /// Whether a constant lies outside the entry. Any block may reuse it, so a commit must move it there.
    has_stray_constant: bool,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    scratch: &mut Scratch,
    module: &Module,
    pure: PureFunctions,
    mut parts: Parts,
) {
    analyses.need_dominators(editor, function);
    let Scratch { table, history, late_numbers } = scratch;
    late_numbers.clear();
    parts.loads =
        parts.loads && (function.has_any(&[Op::LoadElement, Op::LoadGlobal, Op::StoreGlobal]) || !pure.0.is_empty());
    if parts.loads {
        analyses.need_loops(editor, function);
        history.begin(module, function, &analyses.loops, pure);
    }
    let old_count = function.insts.len();
    table.reset(old_count, may_recurse(module, function));
    let (block, current) = (Function::ENTRY, function.blocks[Function::ENTRY].terminator());
    let (dominators, numbers_values) = (&analyses.dominators, parts.numbering);
    let out = Rewriter { function, editor, dominators, table, numbers_values, current, block };
    let mut walk = Walk {
        out,
        module,
        pure,
        analyses,
        history,
        late_numbers,
        parts,
        changes_flow: false,
        has_stray_constant: false,
    };
    for at in 0..walk.out.function.layout.len() {
        let block = walk.out.function.layout[at];
        walk.out.block = block;
        if parts.loads {
            walk.history.enter(analyses, block);
        }
        walk.block(block);
        if parts.loads {
            walk.history.leave(block);
        }
    }
    if walk.changes_flow {
        editor.commit(function);
    } else if walk.has_stray_constant || function.insts.len() > old_count {
        editor.commit_instructions(function);
    } else {
        editor.commit_replacements(function);
    }
}

/// Other bodies are out of sight, so any call of the program's own functions counts.
fn may_recurse(module: &Module, function: &Function) -> bool {
    let is_own = |call: &Inst| matches!(module.functions[call.callee()].linkage, Linkage::Private | Linkage::Exported);
    function.form.contents().may_have(&[Op::Call])
        && function.insts.values().any(|inst| inst.op == Op::Call && is_own(inst))
}

impl Walk<'_> {
    #[inline]
    fn block(&mut self, block: BlockId) {
        let range = self.out.function.blocks[block];
        for value in (range.start..range.end - 1).map(id) {
            let inst = self.out.function.insts[value];
            let same = if inst.op.is_binary() {
                self.binary(value)
            } else if inst.op == Op::Const {
                self.has_stray_constant |= block != Function::ENTRY;
                self.out.table.find_or_add(inst, value, Function::ENTRY, self.out.dominators)
            } else {
                self.other(value)
            };
            if let Some(same) = same {
                self.out.editor.replace(self.out.function, value, same);
            }
        }
        let exit = Editor::resolve_operands(self.out.function, range.terminator());
        if self.parts.algebra && exit.op.is_among(&[Op::Branch, Op::Switch]) {
            self.test(range.terminator(), exit);
        }
    }

    /// Like the methods below, it gives the earlier value that can stand for `value`.
    #[inline(always)]
    fn binary(&mut self, value: Value) -> Option<Value> {
        let inst = Editor::resolve_operands(self.out.function, value);
        if algebra::may_rewrite_binary(self.out.function, inst) {
            return self.compute(value, inst);
        }
        debug_assert!(algebra::rewrite(&mut self.out, inst).is_none(), "`may_rewrite_binary` lacks a rule");
        self.out.number(inst, value)
    }

    #[inline(never)]
    fn other(&mut self, value: Value) -> Option<Value> {
        let inst = Editor::resolve_operands(self.out.function, value);
        match inst.op {
            Op::Nop => None,
            Op::Phi => self.only_input(value),
            Op::LoadElement | Op::LoadGlobal => self.load(value, inst),
            Op::GlobalAddress if self.module.globals.is_late(inst.global()) => self.late_address(value, inst),
            Op::FunctionAddress if self.module.functions.is_late(inst.callee()) => self.late_address(value, inst),
            op if matches!(op.effect(), Effect::Pure | Effect::Traps) => self.compute(value, inst),
            _ if !self.parts.loads => None,
            Op::Call if self.pure.reads(inst).is_some() => self.pure_call(value, inst),
            _ => {
                if let Some(earlier) = self.history.last_store_like(self.out.function, inst) {
                    self.overwrite(earlier, value);
                }
                self.history.change(alias::writes(self.module, self.out.function, inst), inst, value);
                None
            }
        }
    }

    /// Removes the store `earlier`, if nothing can see it before `later` overwrites it. A host sees what a trap leaves.
    #[inline(never)]
    fn overwrite(&mut self, earlier: Value, later: Value) {
        let function = &mut *self.out.function;
        let (between, store) = (&function.all_insts()[index(earlier) + 1..index(later)], function.insts[later]);
        let is_blind = |&inst: &Inst| match inst.op {
            Op::LoadElement | Op::LoadGlobal => !alias::may_share_memory(self.module, function, store, inst),
            op => op.is_among(&[Op::StoreElement, Op::StoreGlobal]) || function.is_removable(inst),
        };
        if between.len() <= FURTHEST_OVERWRITE && between.iter().all(is_blind) {
            function.insts[earlier] = Inst::NOP;
        }
    }

    /// An equal call that dominates this one has returned, so this one would too.
    #[cold]
    fn pure_call(&mut self, value: Value, call: Inst) -> Option<Value> {
        let version = self.history.version_of(self.pure.reads_if_reusable(self.module, call)?);
        let hash = FxBuildHasher.hash_one(&self.out.function.arguments[call.run()]) as u32;
        let same = self.out.number(call.with_run_at(hash as usize).with_version(version), value)?;
        let Function { arguments, insts, .. } = &*self.out.function;
        (arguments[insts[same].run()] == arguments[call.run()]).then_some(same)
    }

    #[inline(always)]
    fn compute(&mut self, value: Value, mut inst: Inst) -> Option<Value> {
        self.out.current = value;
        for _ in 0..if self.parts.algebra { MOST_REWRITES } else { 0 } {
            match algebra::rewrite(&mut self.out, inst) {
                None => break,
                Some(Rewrite::Value(same)) => return Some(same),
                Some(Rewrite::Inst(better)) => (inst, self.out.function.insts[value]) = (better, better),
            }
            if inst.op.is_binary() && !algebra::may_rewrite_binary(self.out.function, inst) {
                break;
            }
        }
        self.out.number(inst, value)
    }

    /// What the table forgets depends on its keys, so these must not hold an id that depends on the threads.
    #[cold]
    fn late_address(&mut self, value: Value, address: Inst) -> Option<Value> {
        let next = self.late_numbers.len() as u32 + 1;
        let number = *self.late_numbers.entry(address).or_insert(next);
        self.out.number(Inst::bare(address.op).with_type(address.ty).with_version(number), value)
    }

    /// The value that a phi merely copies.
    fn only_input(&self, phi: Value) -> Option<Value> {
        let inputs = &self.out.function.phi_inputs[self.out.function.insts[phi].run()];
        let mut others = inputs.iter().map(|input| input.value).filter(|&input| input != phi);
        others.next().filter(|&first| self.parts.algebra && others.all(|input| input == first))
    }

    #[inline]
    fn load(&mut self, value: Value, load: Inst) -> Option<Value> {
        if let Some(bits) = self.table_entry(load).filter(|_| self.parts.algebra) {
            return Some(self.out.constant(load.ty, bits));
        }
        if !self.parts.loads {
            return None;
        }
        match self.history.origin_of(self.module, self.out.function, load) {
            Origin::Stored(stored) => Some(stored),
            Origin::Version(version) => {
                let key = load.with_version(version);
                self.out.table.find_or_add(key, value, self.out.block, self.out.dominators)
            }
        }
    }

    /// What a load from a constant table at a constant index gives.
    fn table_entry(&self, load: Inst) -> Option<u64> {
        let function = &*self.out.function;
        let scaled = |inst: Inst, size: u32| function.constant(inst.index())?.checked_mul(size.into());
        let mut offset = (load.op == Op::LoadElement).then(|| scaled(load, load.ty.size()))??;
        for part in alias::address_parts(function, load.base()) {
            match part.op {
                Op::Element => offset = offset.checked_add(scaled(part, part.element_size())?)?,
                Op::GlobalAddress if !self.module.globals[part.global()].writable => {
                    return eval::read(load.ty, self.module.data_of(part.global()), offset.try_into().ok()?);
                }
                _ => break,
            }
        }
        None
    }

    #[inline]
    fn test(&mut self, value: Value, inst: Inst) {
        let tested = self.out.function.insts[inst.condition()];
        let target = match (inst.op, tested.op) {
            (_, Op::Const) => self.out.function.target_for(inst, tested.bits()),
            (Op::Branch, _) if inst.target() == inst.other_target() => inst.target(),
            (Op::Branch, Op::Not) => {
                let inverse = Inst::branch(tested.operand(), inst.other_target(), inst.target());
                self.out.function.insts[value] = inverse;
                let Some(target) = self.known_target(inverse) else { return };
                target
            }
            (Op::Branch, _) if let Some(target) = self.known_target(inst) => target,
            _ => return,
        };
        self.out.function.insts[value] = Inst::jump(target);
        self.changes_flow = true;
    }

    /// Where `branch` goes, if the only way to it is one side of a branch on the same condition.
    #[inline]
    fn known_target(&self, branch: Inst) -> Option<BlockId> {
        let (function, condition) = (&*self.out.function, branch.condition());
        // It can have been tested only if it comes from an earlier block.
        (index(condition) < function.blocks[self.out.block].start as usize).then_some(())?;
        self.analyses.dominating_edges(self.out.block, DOMINATORS_SEEN).find_map(|(from, side)| {
            let earlier = function.terminator(from);
            let is_same_test = earlier.op == Op::Branch && earlier.condition() == condition;
            is_same_test.then(|| if earlier.target() == side { branch.target() } else { branch.other_target() })
        })
    }
}
