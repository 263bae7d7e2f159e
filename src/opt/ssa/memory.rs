//! Which writes can change what a load reads.
//!
//! Memory is divided into 64 classes. A write has the set of classes that it changes, and a load the set that it
//! depends on. Arrays that are named apart do not overlap; a slice may be any array of its type, and any other slice.

use crate::ir::{Block, BlockId, Function, Inst, Linkage, Loops, Module, Op, Table, Type, Value, index};
use crate::opt::analyses::Analyses;

const GLOBAL_CLASSES: usize = 36;
const LOCAL_CLASSES: u32 = 7;
const ANY_SLICE: u64 = 1 << 63;
/// How many writes back a load looks.
const REACH: usize = 12;

fn named_array_of(ty: Type) -> u64 {
    1 << (43 + ty as u32)
}

fn slice_of(ty: Type) -> u64 {
    1 << (53 + ty as u32)
}

/// The class of the array that `base` points into: `None` if that is unknown, and zero if it is read-only.
fn array_class(module: &Module, function: &Function, base: Value) -> Option<u64> {
    let parts = std::iter::successors(Some(function.insts[base]), |inst| {
        (inst.op == Op::Element).then(|| function.insts[inst.value(0)])
    });
    let root = parts.take(4).last()?;
    match root.op {
        Op::GlobalAddress if module.globals[root.global()].writable => Some(global_class(root)),
        Op::GlobalAddress | Op::StringAddress => Some(0),
        Op::ArrayAddress => Some(1 << (GLOBAL_CLASSES as u32 + root.args[1] / 16 % LOCAL_CLASSES)),
        _ => None,
    }
}

fn global_class(inst: Inst) -> u64 {
    1 << (index(inst.global()) % GLOBAL_CLASSES)
}

/// The classes that `inst` may change.
#[inline]
pub fn writes(module: &Module, function: &Function, inst: Inst) -> u64 {
    match inst.op {
        Op::StoreGlobal => global_class(inst),
        Op::StoreElement => {
            let ty = function.ty(inst.value(2));
            array_class(module, function, inst.value(0))
                .map_or(ANY_SLICE | slice_of(ty), |class| class | named_array_of(ty))
        }
        // A built-in that is given only numbers changes nothing of the program's.
        Op::Call
            if module.functions[inst.callee()].linkage == Linkage::Runtime
                && module.argument_types(inst.callee()).all(|ty| ty != Type::Ptr) =>
        {
            0
        }
        Op::Zero | Op::Call | Op::Syscall | Op::TailCall => u64::MAX,
        _ => 0,
    }
}

/// The classes that a `LoadGlobal` or `LoadElement` depends on.
pub fn reads(module: &Module, function: &Function, load: Inst) -> u64 {
    if load.op == Op::LoadGlobal {
        return global_class(load);
    }
    match array_class(module, function, load.value(0)) {
        Some(0) => 0,
        Some(class) => class | slice_of(load.ty),
        None => ANY_SLICE | named_array_of(load.ty),
    }
}

/// Fills `all` with the classes that each loop may change.
pub fn find_loop_writes(module: &Module, function: &Function, loops: &Loops, all: &mut Vec<u64>) {
    all.clear();
    all.resize(loops.all.len(), 0);
    for &block in &function.layout {
        if let Some(around) = loops.around(block) {
            let values = function.blocks[block].values();
            all[around.number as usize] |=
                values.fold(0, |set, value| set | writes(module, function, function.insts[value]));
        }
    }
    for inner in loops.all.iter().rev().filter(|inner| inner.parent != Loops::NONE) {
        all[inner.parent as usize] |= all[inner.number as usize];
    }
}

/// One state of memory: an earlier one, changed by a store or by whatever a loop or some branches do.
#[derive(Clone, Copy)]
struct Version {
    changed: u64,
    /// The store, or a `Nop`.
    store: Inst,
    earlier: u32,
}

/// The versions of memory, during a walk through the layout.
#[derive(Default)]
pub struct History {
    versions: Vec<Version>,
    at_end: Table<Block, u32>,
    loop_writes: Vec<u64>,
    current: u32,
}

pub enum Source {
    /// The load reads what a store wrote.
    Stored(Value),
    /// It reads the same as any equal load with this version.
    Version(u32),
}

impl History {
    pub fn begin(&mut self, module: &Module, function: &Function, loops: &Loops) {
        self.versions.clear();
        self.versions.push(Version { changed: u64::MAX, store: Inst::NOP, earlier: 0 });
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
                changed = u64::MAX;
            }
        }
        self.change(changed, Inst::NOP);
    }

    fn changes_since(&self, earlier: u32, mut version: u32) -> u64 {
        let mut changed = 0;
        for _ in 0..REACH {
            if version == earlier {
                return changed;
            }
            changed |= self.versions[version as usize].changed;
            version = self.versions[version as usize].earlier;
        }
        u64::MAX
    }

    pub fn leave(&mut self, block: BlockId) {
        self.at_end[block] = self.current;
    }

    #[inline]
    pub fn change(&mut self, changed: u64, store: Inst) {
        if changed != 0 {
            self.versions.push(Version { changed, store, earlier: self.current });
            self.current = self.versions.len() as u32 - 1;
        }
    }

    pub fn source_of(&self, module: &Module, function: &Function, load: Inst) -> Source {
        let (needed, mut version) = (reads(module, function, load), self.current);
        if needed == 0 {
            return Source::Version(0);
        }
        for _ in 0..REACH {
            let Version { changed, store, earlier } = self.versions[version as usize];
            let is_same_array = store.op == Op::StoreElement
                && load.op == Op::LoadElement
                && store.value(0) == load.value(0)
                && function.ty(store.value(2)) == load.ty;
            if store.op == Op::StoreGlobal && load.op == Op::LoadGlobal && store.global() == load.global() {
                return Source::Stored(store.value(0));
            } else if is_same_array && store.value(1) == load.value(1) {
                return Source::Stored(store.value(2));
            } else if changed & needed != 0 && !(is_same_array && are_distinct(function, store.value(1), load.value(1)))
            {
                break;
            }
            version = earlier;
        }
        Source::Version(version)
    }
}

/// Whether two indices are different constants, or one value plus different constants.
fn are_distinct(function: &Function, one: Value, other: Value) -> bool {
    let split = |value: Value| match function.insts[value] {
        inst if inst.op == Op::Const => (None, inst.bits()),
        inst if inst.op == Op::Add
            && let Some(bits) = function.constant(inst.value(1)) =>
        {
            (Some(inst.value(0)), bits)
        }
        _ => (Some(value), 0),
    };
    let ((base, offset), (other_base, other_offset)) = (split(one), split(other));
    base == other_base && offset != other_offset
}
