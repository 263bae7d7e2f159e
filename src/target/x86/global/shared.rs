//! Lets a region's values that got no register live in their slots of the shared frame, which spares each a copy.
//!
//! The passes that bring a region here see to it that no slot is both read and written.

use super::web::Webs;
use crate::ir::{Function, Inst, Op, Part, Table, Value, Variable, id, index};
use crate::target::x86::abi::CALLEE_SAVED;
use crate::target::x86::allocation::Allocation;
use crate::target::x86::location::Location;

pub fn place_variables(function: &Function, allocation: &mut Allocation) {
    // The first region has saved them all.
    allocation.used_registers = CALLEE_SAVED;
    let home = |(number, variable): (_, &Variable)| {
        function.shared_offset(number).map_or(Location::slot(variable.offset), Location::shared)
    };
    allocation.homes.extend(function.variables.iter().map(home));
    let receives_own = function.variables.values().any(|variable| variable.is_live_in && !function.is_shared(variable));
    if receives_own || function.uses_own_variables() {
        allocation.slot_bytes = function.variable_bytes.into();
    }
}

/// Places some of the webs that have no location yet.
pub fn place(function: &Function, webs: &mut Webs, locations: &mut Table<Inst, Location>, accesses: &mut Vec<u32>) {
    if function.region.part == Part::Later {
        keep_imports_in_place(function, webs, locations);
    }
    accesses.clear();
    accesses.resize(function.variables.len(), 0);
    let is_access = |inst: &&Inst| inst.op.is_among(&[Op::Load, Op::Store]);
    function.insts.values().filter(is_access).for_each(|inst| accesses[index(inst.variable())] += 1);

    // No web is written after the stores that end the region, so what they store stays as it is.
    for &exit in function.layout.iter().filter(|&&block| function.terminator(block).op == Op::NextRegion) {
        let backwards = function.blocks[exit].values().rev().skip(1).map(|value| function.insts[value]);
        for store in backwards.take_while(|it| it.op.is_among(&[Op::Store, Op::Nop])).filter(|it| it.op == Op::Store) {
            let (variable, leader) = (function.variables[store.variable()], webs.leader(store.stored()));
            let is_alone = variable.is_live_out && !variable.is_live_in && accesses[index(store.variable())] == 1;
            if is_alone && locations[leader] == Location::NONE && function.insts[leader].takes_place() {
                locations[leader] = Location::shared(function.region.slots[store.variable()].after);
            }
        }
    }
}

/// One that feeds a phi may share a web with values that would overwrite it.
fn keep_imports_in_place(function: &Function, webs: &Webs, locations: &mut Table<Inst, Location>) {
    let is_import = |value: Value| function.insts[value].op == Op::Param;
    for (value, inst) in function.insts.entries().take_while(|(_, inst)| matches!(inst.op, Op::Param | Op::Nop)) {
        if is_import(value) && webs.webs[value].range_count > 0 && locations[value] == Location::NONE {
            locations[value] = Location::shared(function.region.slots[inst.variable()].before);
        }
    }
    for leader in function.phi_inputs.iter().map(|input| id(webs.webs[input.value].leader)) {
        if is_import(leader) && locations[leader].is_slot() {
            locations[leader] = Location::NONE;
        }
    }
}
