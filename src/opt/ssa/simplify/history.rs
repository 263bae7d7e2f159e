//! The versions of memory, which tell `reuse-loads` what a load reads.

use crate::ir::{Block, BlockId, Function, Inst, Loops, Module, Op, Table, Value, id};
use crate::opt::alias::{Classes, EVERYTHING, find_loop_writes, may_share_memory, reads};
use crate::opt::analyses::Analyses;
use crate::opt::place::{Place, stored_value};
use crate::opt::purity::PureFunctions;

/// How many writes back a load looks.
const REACH: usize = 12;
/// And how many a store looks, for one that it overwrites.
const STORES_SEEN: usize = 4;

/// One state of memory: an earlier one, changed by a store or by whatever a loop or some branches do.
#[derive(Clone, Copy)]
struct Version {
    changed: Classes,
    /// The store and where it stands, or a `Nop`.
    store: Inst,
    at: Value,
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
    pub fn begin(&mut self, module: &Module, function: &Function, loops: &Loops, pure: PureFunctions) {
        self.versions.clear();
        self.versions.push(Version { changed: EVERYTHING, store: Inst::NOP, at: id(0), earlier: 0 });
        self.at_end.reset(function.blocks.len(), 0);
        self.current = 0;
        find_loop_writes(module, function, loops, |inst| pure.reads(inst).is_some(), &mut self.loop_writes);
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
        self.change(changed, Inst::NOP, id(0));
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
    pub fn change(&mut self, changed: Classes, store: Inst, at: Value) {
        if changed != 0 {
            self.versions.push(Version { changed, store, at, earlier: self.current });
            self.current = self.versions.len() as u32 - 1;
        }
    }

    pub fn origin_of(&self, module: &Module, function: &Function, load: Inst) -> Origin {
        let (needed, mut version) = (reads(module, function, load), self.current);
        if needed == 0 {
            return Origin::Version(0);
        }
        let mut place = None;
        for _ in 0..REACH {
            let Version { changed, store, earlier, .. } = self.versions[version as usize];
            if changed & needed != 0 {
                let Some(stored) = stored_value(store) else { break };
                let place = place.get_or_insert_with(|| Place::of(module, function, load));
                let written = Place::of(module, function, store);
                if written == *place && function.ty(stored) == load.ty {
                    return Origin::Stored(stored);
                } else if !written.is_beside(place) && may_share_memory(module, function, store, load) {
                    break;
                }
            }
            version = earlier;
        }
        Origin::Version(version)
    }

    /// The version that a pure call reads, which is the same wherever no write to `needed` lies between.
    pub fn version_of(&self, needed: Classes) -> u32 {
        let mut versions = std::iter::successors(Some(self.current), |&it| Some(self.versions[it as usize].earlier));
        let found = versions.by_ref().take(REACH).find(|&it| self.versions[it as usize].changed & needed != 0);
        if needed == 0 { 0 } else { found.or(versions.next()).unwrap_or_default() }
    }

    /// One of the last few stores, if it has the same operands as `store` but for what it writes.
    #[inline]
    pub fn last_store_like(&self, function: &Function, store: Inst) -> Option<Value> {
        let is_like = |old: Inst| match (old.op, store.op) {
            (Op::StoreGlobal, Op::StoreGlobal) => old.global() == store.global(),
            (Op::StoreElement, Op::StoreElement) => {
                (old.base(), old.index()) == (store.base(), store.index())
                    && function.ty(old.stored_element()) == function.ty(store.stored_element())
            }
            _ => false,
        };
        self.versions.iter().rev().take(STORES_SEEN).find(|version| is_like(version.store)).map(|version| version.at)
    }
}
