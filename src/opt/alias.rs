//! Which writes can change what a load reads.
//!
//! Memory is divided into classes. A write has the set of classes that it changes, and a load the set that it depends
//! on. Arrays that are named apart do not overlap; a slice may be any array of its type, and any other slice. A
//! record counts as an array of each of its leaves' types, and a reference to one as a slice. A raw pointer is a slice of
//! every type.

use super::place::{accessed_type, is_access};
use crate::ir::{Function, Inst, Intrinsic, Linkage, Loops, Module, Op, Type, Value, index};

/// A set of classes. From the lowest, its bits are for globals, local arrays, named arrays by type, slices by type, and
/// any slice.
pub type Classes = u64;

pub const EVERYTHING: Classes = Classes::MAX;

const TYPES: u32 = Type::Vector as u32;
const ALL_TYPES: u32 = (1 << TYPES) - 1;
const LOCAL_CLASSES: u32 = 7;
/// Globals share the bits that are left, so more types only make the answers less exact.
const GLOBAL_CLASSES: u32 = FIRST_LOCAL;
const _: () = assert!(GLOBAL_CLASSES >= 16, "too few classes are left for globals: widen `Classes`");

const ANY_SLICE: Classes = 1 << (Classes::BITS - 1);
const FIRST_SLICE: u32 = ANY_SLICE.ilog2() - TYPES;
const FIRST_NAMED_ARRAY: u32 = FIRST_SLICE - TYPES;
const FIRST_LOCAL: u32 = FIRST_NAMED_ARRAY - LOCAL_CLASSES;

/// How many addresses are looked at on the way back from an element to its array.
const DEEPEST_ADDRESS: usize = 6;

/// These two take a set of [`Type::bit`]s.
fn named_arrays_of(types: u32) -> Classes {
    Classes::from(types) << FIRST_NAMED_ARRAY
}

fn slices_of(types: u32) -> Classes {
    Classes::from(types) << FIRST_SLICE
}

/// The instruction that makes `address`, and then the base of each `Element` in turn, up to a limit.
pub fn address_parts(function: &Function, address: Value) -> impl Iterator<Item = Inst> {
    let base = |inst: &Inst| (inst.op == Op::Element).then(|| function.insts[inst.base()]);
    std::iter::successors(Some(function.insts[address]), base).take(DEEPEST_ADDRESS)
}

/// The last of those.
pub fn root_of(function: &Function, address: Value) -> Inst {
    address_parts(function, address).last().expect("the address itself is a part")
}

/// The class of the array that `base` points into: `None` if that is unknown, and zero if it is read-only.
fn array_class(module: &Module, function: &Function, base: Value) -> Option<Classes> {
    let root = root_of(function, base);
    match root.op {
        Op::GlobalAddress if module.globals[root.global()].writable => Some(global_class(module, root)),
        Op::GlobalAddress | Op::StringAddress => Some(0),
        Op::ArrayAddress => Some(1 << (FIRST_LOCAL + root.array_offset() / Function::ARRAY_ALIGNMENT % LOCAL_CLASSES)),
        _ => None,
    }
}

fn global_class(module: &Module, inst: Inst) -> Classes {
    let number = if module.globals.is_late(inst.global()) { 0 } else { index(inst.global()) };
    1 << (number % GLOBAL_CLASSES as usize)
}

/// The classes that `inst` may change.
#[inline]
pub fn writes(module: &Module, function: &Function, inst: Inst) -> Classes {
    let at_base = |types| {
        let types = if module.has_raw_pointers || function.mixes_types { ALL_TYPES } else { types };
        let class = array_class(module, function, inst.base());
        class.map_or(ANY_SLICE | slices_of(types), |class| class | named_arrays_of(types))
    };
    match inst.op {
        Op::StoreGlobal => global_class(module, inst),
        Op::StoreElement => at_base(function.ty(inst.stored_element()).bit()),
        Op::Copy => at_base(module.shapes[inst.shape()].leaf_types),
        Op::Zero => at_base(ALL_TYPES),
        Op::Intrinsic if inst.intrinsic() != Intrinsic::LoadVolatile => EVERYTHING,
        // A built-in that is given only numbers changes nothing of the program's.
        Op::Call
            if module.functions[inst.callee()].linkage == Linkage::Runtime
                && module.argument_types(inst.callee()).all(|ty| ty != Type::Ptr) =>
        {
            0
        }
        Op::Call | Op::Syscall | Op::CallAddress | Op::TailCall => EVERYTHING,
        _ => 0,
    }
}

/// The classes that a `LoadGlobal` or `LoadElement` depends on.
pub fn reads(module: &Module, function: &Function, load: Inst) -> Classes {
    if load.op == Op::LoadGlobal {
        return global_class(module, load);
    }
    match array_class(module, function, load.base()) {
        Some(0) => 0,
        Some(class) => class | slices_of(load.ty.bit()),
        None => ANY_SLICE | named_arrays_of(load.ty.bit()),
    }
}

/// Whether `write`, which is any instruction, may change a byte of what `access` loads or stores, wherever in its array
/// each of them is.
pub fn may_share_memory(module: &Module, function: &Function, write: Inst, access: Inst) -> bool {
    let is_global = |inst: Inst| inst.op.is_among(&[Op::LoadGlobal, Op::StoreGlobal]);
    if is_global(access) {
        let load = Inst::read(Op::LoadGlobal, Type::Void, access.global());
        let is_named = if is_access(write) { is_global(write) && write.global() == load.global() } else { true };
        return is_named && writes(module, function, write) & reads(module, function, load) != 0;
    }
    let load = Inst::binary(Op::LoadElement, accessed_type(function, access), access.base(), access.index());
    let are_named_apart = || {
        let (one, other) = (root_of(function, write.base()), root_of(function, access.base()));
        let bytes = |array: Inst| array.array_offset()..array.array_offset() + array.array_size();
        match (one.op, other.op) {
            (Op::GlobalAddress, Op::GlobalAddress) => one.global() != other.global(),
            (Op::ArrayAddress, Op::ArrayAddress) => {
                bytes(one).end <= bytes(other).start || bytes(other).end <= bytes(one).start
            }
            _ => false,
        }
    };
    !is_global(write)
        && writes(module, function, write) & reads(module, function, load) != 0
        && !(write.op == Op::StoreElement && are_named_apart())
}

/// Fills `all` with the classes that each loop may change. `is_pure` tells the calls that change none.
pub fn find_loop_writes(
    module: &Module,
    function: &Function,
    loops: &Loops,
    is_pure: impl Fn(Inst) -> bool,
    all: &mut Vec<Classes>,
) {
    all.clear();
    all.resize(loops.all.len(), 0);
    for &block in &function.layout {
        if let Some(around) = loops.around(block) {
            let insts = function.blocks[block].values().map(|value| function.insts[value]).filter(|&it| !is_pure(it));
            all[around.number as usize] |= insts.fold(0, |set, inst| set | writes(module, function, inst));
        }
    }
    for inner in loops.all.iter().rev().filter(|inner| inner.parent != Loops::NONE) {
        all[inner.parent as usize] |= all[inner.number as usize];
    }
}
