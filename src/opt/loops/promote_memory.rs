//! `promote-memory`: keeps in a register what an innermost loop stores in one round and loads in the next, whether the
//! place stays or moves. A store to one place then moves to the loop's end, if nothing can see it sooner.

use smallvec::SmallVec;

use super::induction::SimpleLoop;
use super::stride::{Strides, emit_first_load};
use crate::ir::{Editor, Function, Inst, Module, Op, Value, id};
use crate::opt::alias::may_share_memory;
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::opt::place::{Place, is_access, stored_value};

const LARGEST_LOOP: usize = 400;
/// The loads, stores and calls of a loop are compared in pairs.
const MOST_ACCESSES: usize = 32;
/// Each takes a register.
const MOST_CARRIED: usize = 6;

/// An instruction of the loop that reads or writes memory.
#[derive(Clone, Copy)]
struct Access {
    value: Value,
    inst: Inst,
    /// Its place and its stride, if it has them and runs in every round.
    steady: Option<(Place, i64)>,
    /// Whether it runs as soon as the loop is entered, with no check or exit before it.
    is_sure: bool,
}

#[derive(Default)]
struct Plan {
    /// A load, and the store of the round before that it reads.
    carried: SmallVec<[(Value, Value); MOST_CARRIED]>,
    sunk: SmallVec<[Value; MOST_CARRIED]>,
}

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, module: &Module) -> Outcome {
    if !function.form.contents().may_have(&[Op::StoreElement, Op::StoreGlobal])
        || !analyses.need_loops(editor, function)
    {
        return Outcome::Done;
    }
    let (mut leftovers, mut has_sunk) = (0, false);
    // Last first, so that no loop is read after its operands have been replaced.
    for whole in analyses.loops.all.iter().rev() {
        let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
        if let Some(plan) =
            (the_loop.insts.len() <= LARGEST_LOOP).then(|| plan(module, function, analyses, &the_loop)).flatten()
        {
            plan.apply(editor, function, &the_loop);
            (leftovers, has_sunk) = (leftovers + plan.carried.len(), has_sunk || !plan.sunk.is_empty());
        }
    }
    if has_sunk {
        editor.commit(function);
    } else if editor.has_changes() {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(leftovers)
}

fn plan(module: &Module, function: &Function, analyses: &Analyses, the_loop: &SimpleLoop) -> Option<Plan> {
    the_loop.values().find(|&value| stored_value(function.insts[value]).is_some())?;
    let (strides, is_closed) =
        (Strides { module, function, the_loop, counter: None }, the_loop.is_closed(function, analyses));
    let (mut accesses, mut may_stop) = (SmallVec::<[Access; MOST_ACCESSES]>::new(), false);
    for block in the_loop.whole.blocks() {
        let always_runs = the_loop.always_runs(analyses, block);
        for value in function.blocks[block].values() {
            let inst = function.insts[value];
            if is_access(inst) || (!function.is_removable(inst) && !inst.op.is_terminator() && !function.may_trap(inst))
            {
                let stride = (always_runs && is_access(inst)).then(|| strides.of_access(inst)).flatten();
                let steady = stride.map(|stride| (Place::of(module, function, inst), stride));
                let is_sure = inst.op == Op::LoadGlobal || (!may_stop && (is_closed || block == the_loop.whole.header));
                (accesses.len() < MOST_ACCESSES).then(|| accesses.push(Access { value, inst, steady, is_sure }))?;
            }
            may_stop |= !is_access(inst) && !inst.op.is_terminator() && !function.is_removable(inst);
        }
    }
    let may_meet = |write: &Access, access: &Access| match write.steady.zip(access.steady) {
        Some(((one, stride), (other, _))) if stride == 0 && one.is_beside(&other) => false,
        _ => may_share_memory(module, function, write.inst, access.inst),
    };
    let mut plan = Plan::default();
    for (at, store) in accesses.iter().enumerate() {
        let Some(((written, stride), stored)) = store.steady.zip(stored_value(store.inst)) else { continue };
        let reads_it = |load: &Access| {
            load.is_sure
                && load.inst.ty == function.ty(stored)
                && load.steady.is_some_and(|(place, _)| place.distance_to(&written) == Some(stride))
        };
        if let Some(first) = accesses[..at].iter().position(reads_it)
            && !accesses[..first].iter().chain(&accesses[at + 1..]).any(|write| may_meet(write, &accesses[first]))
            && plan.carried.len() < MOST_CARRIED
        {
            plan.carried.push((accesses[first].value, store.value));
        }
        let is_gone = |other: &Access| other.value == store.value || plan.carried.contains(&(other.value, store.value));
        let is_private = || accesses.iter().all(|other| is_gone(other) || !may_meet(store, other));
        if stride == 0 && is_closed && !may_stop && is_private() && plan.sunk.len() < MOST_CARRIED {
            plan.sunk.push(store.value);
        }
    }
    Some(plan)
}

impl Plan {
    fn apply(&self, editor: &mut Editor, function: &mut Function, the_loop: &SimpleLoop) {
        let (entrance, opening) = (the_loop.entrance(function), id(function.blocks[the_loop.whole.header].start));
        for &(load, store) in &self.carried {
            let (inst, next) = (function.insts[load], stored_value(function.insts[store]).expect("it is a store"));
            let first = emit_first_load(&mut Emitter { editor, function, anchor: entrance }, the_loop, inst);
            let phi = function.new_phi(inst.ty, [(the_loop.preheader, first), (the_loop.latch, next)]);
            let phi = editor.insert(function, opening, phi);
            editor.replace(function, load, phi);
        }
        if !self.sunk.is_empty() {
            let exit = the_loop.add_exit(editor, function);
            for &store in &self.sunk {
                let inst = std::mem::replace(&mut function.insts[store], Inst::NOP);
                editor.insert_from(function, function.blocks[exit].terminator(), store, inst);
            }
        }
    }
}
