//! A function is *pure* if all that a call can do is return a result, trap or run for ever. A second call with the same
//! arguments then gives the same, unless what it reads has changed.

use smallvec::SmallVec;

use super::alias::{self, Classes};
use super::place::is_access;
use crate::ir::{Effect, Function, FunctionId, Inst, Module, Op, Type, index};

/// A function that calls more is not taken for pure.
const MOST_CALLEES: usize = 8;

/// What one body does.
#[derive(Clone, Default)]
pub struct PureBody {
    pub reads: Classes,
    /// It is pure if these are. It does not list itself.
    pub callees: SmallVec<[FunctionId; MOST_CALLEES]>,
}

impl PureBody {
    pub fn of(module: &Module, own_id: FunctionId, function: &Function) -> Option<PureBody> {
        let mut body = PureBody::default();
        let is_own = |address| alias::root_of(function, address).op == Op::ArrayAddress;
        for &inst in function.all_insts() {
            match inst.op {
                Op::LoadElement | Op::StoreElement | Op::Zero if is_own(inst.base()) => {}
                Op::Copy if is_own(inst.base()) => {
                    body.reads |= if is_own(inst.source()) { 0 } else { alias::EVERYTHING }
                }
                Op::Call | Op::TailCall if inst.callee() == own_id || body.callees.contains(&inst.callee()) => {}
                Op::Call | Op::TailCall if body.callees.len() < MOST_CALLEES => body.callees.push(inst.callee()),
                Op::Store => {}
                op if matches!(op.effect(), Effect::Writes | Effect::Calls) || op == Op::TailCall => return None,
                _ if is_access(inst) => body.reads |= alias::reads(module, function, inst),
                _ => {}
            }
        }
        Some(body)
    }
}

/// What each function reads, if it is known to be pure. It may be shorter than the module.
#[derive(Clone, Copy, Default)]
pub struct PureFunctions<'a>(pub &'a [Option<Classes>]);

impl PureFunctions<'_> {
    /// What `inst` reads, if it calls a pure function.
    #[inline]
    pub fn reads(self, inst: Inst) -> Option<Classes> {
        (inst.op == Op::Call).then(|| *self.0.get(index(inst.callee()))?)?
    }

    /// The same, if the call may also stand for another: it has just one result.
    #[inline]
    pub fn reads_if_reusable(self, module: &Module, inst: Inst) -> Option<Classes> {
        self.reads(inst)
            .filter(|_| inst.ty != Type::Void && module.functions[inst.callee()].second_result == Type::Void)
    }
}
