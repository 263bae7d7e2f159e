//! The versions of memory, which tell `reuse-loads` what a load reads.

use crate::ir::{Block, BlockId, Function, Inst, Loops, Module, Op, Table, Value};
use crate::opt::alias::{Classes, EVERYTHING, find_loop_writes, reads};
use crate::opt::analyses::Analyses;

/// How many writes back a load looks.
const REACH: usize = 12;

/// One state of memory: an earlier one, changed by a store or by whatever a loop or some branches do.
#[derive(Clone, Copy)]
struct Version {
    changed: Classes,
    /// The store, or a `Nop`.
    store: Inst,
    earlier: u32,
}

/// The versions so far, during a walk through the layout.
#[derive(Default)]
pub struct History {
    versions: Vec<Version>,
    at_end: Table<Block, u32>,
    loop_writes: Vec<Classes>,
    current: u32,
}

pub enum Origin {
    /// The load reads what a store wrote.
    Stored(Value),
    /// It reads the same as any equal load with this version.
    Version(u32),
}

impl History {
    pub fn begin(&mut self, module: &Module, function: &Function, loops: &Loops) {
        self.versions.clear();
        self.versions.push(Version { changed: EVERYTHING, store: Inst::NOP, earlier: 0 });
        self.at_end.reset(function.blocks.len(), 0);
        self.current = 0;
        find_loop_writes(module, function, loops, &mut self.loop_writes);
    }

    pub fn enter(&mut self, analyses: &Analyses, block: BlockId) {
        let dominator = analyses.dominators.parent(block);
        self.current = self.at_end[dominator];
        let mut changed = analyses.loops.headed_by(block).map_or(0, |headed| self.loop_writes[headed.number as usize]);
        for &from in analyses.cfg.predecessors(block) {
            if from < block {
                changed |= self.changes_since(self.current, self.at_end[from]);
            } else if !analyses.dominators.dominates(block, from) {
                changed = EVERYTHING;
            }
        }
        self.change(changed, Inst::NOP);
    }

    fn changes_since(&self, earlier: u32, mut version: u32) -> Classes {
        let mut changed = 0;
        for _ in 0..REACH {
            if version == earlier {
                return changed;
            }
            changed |= self.versions[version as usize].changed;
            version = self.versions[version as usize].earlier;
        }
        EVERYTHING
    }

    pub fn leave(&mut self, block: BlockId) {
        self.at_end[block] = self.current;
    }

    #[inline]
    pub fn change(&mut self, changed: Classes, store: Inst) {
        if changed != 0 {
            self.versions.push(Version { changed, store, earlier: self.current });
            self.current = self.versions.len() as u32 - 1;
        }
    }

    pub fn origin_of(&self, module: &Module, function: &Function, load: Inst) -> Origin {
        let (needed, mut version) = (reads(module, function, load), self.current);
        if needed == 0 {
            return Origin::Version(0);
        }
        for _ in 0..REACH {
            let Version { changed, store, earlier } = self.versions[version as usize];
            let is_same_array = store.op == Op::StoreElement
                && load.op == Op::LoadElement
                && store.base() == load.base()
                && function.ty(store.stored_element()) == load.ty;
            if store.op == Op::StoreGlobal && load.op == Op::LoadGlobal && store.global() == load.global() {
                return Origin::Stored(store.stored());
            } else if is_same_array && store.index() == load.index() {
                return Origin::Stored(store.stored_element());
            } else if changed & needed != 0 && !(is_same_array && are_distinct(function, store.index(), load.index())) {
                break;
            }
            version = earlier;
        }
        Origin::Version(version)
    }
}

/// Whether two indices are different constants, or one value plus different constants.
fn are_distinct(function: &Function, one: Value, other: Value) -> bool {
    let split = |value: Value| match function.insts[value] {
        inst if inst.op == Op::Const => (None, inst.bits()),
        inst if inst.op == Op::Add
            && let Some(bits) = function.constant(inst.right()) =>
        {
            (Some(inst.left()), bits)
        }
        _ => (Some(value), 0),
    };
    let ((base, offset), (other_base, other_offset)) = (split(one), split(other));
    base == other_base && offset != other_offset
}
