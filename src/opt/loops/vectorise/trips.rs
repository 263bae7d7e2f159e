//! How often a loop is sure to run. Besides a [`Counter`](crate::opt::loops::induction::Counter), it takes the loops
//! that C writes with a pointer, or with a test of what a counter was before its step.

use super::survey::{Role, Survey};
use crate::ir::{Function, Inst, Op, Type, Value};
use crate::opt::emit::Emitter;
use crate::opt::loops::induction::SimpleLoop;

/// The loop goes on while a phi, or its next value, and `limit` pass `test`.
pub struct Trips {
    /// The phi's place among the survey's.
    pub number: usize,
    first: Value,
    step: i64,
    tests_next: bool,
    test: Op,
    limit: Value,
}

impl Trips {
    pub fn of(function: &Function, the_loop: &SimpleLoop, survey: &Survey) -> Option<Trips> {
        let branch = Some(function.terminator(the_loop.latch))
            .filter(|it| it.op == Op::Branch && it.target() != it.other_target())?;
        let condition = function.insts[branch.condition()];
        let inverse = condition.op.inverted()?;
        let test = if branch.target() == the_loop.whole.header { condition.op } else { inverse };
        let (test, tested, limit) = match the_loop.is_invariant(function, condition.right()) {
            true => (test, condition.left(), condition.right()),
            false => (test.swapped()?, condition.right(), condition.left()),
        };
        let is_tested = |&(phi, _): &(Value, Role)| phi == tested || function.phi_input(phi, the_loop.latch) == tested;
        let number = survey.phis.iter().position(is_tested).filter(|_| the_loop.is_invariant(function, limit))?;
        let (phi, Role::Induction(step)) = survey.phis[number] else { return None };
        let nears_limit = match test {
            Op::Less | Op::LessEqual => step > 0,
            Op::Greater | Op::GreaterEqual => step < 0,
            _ => test == Op::NotEqual,
        };
        let first = function.phi_input(phi, the_loop.preheader);
        (nears_limit && step.unsigned_abs().is_power_of_two()).then_some(Trips {
            number,
            first,
            step,
            tests_next: phi != tested,
            test,
            limit,
        })
    }

    /// Emits a `ulong` count of rounds. Only a loop whose counter wraps, or steps over its limit, runs more.
    pub fn emit_count(&self, out: &mut Emitter) -> Value {
        let tested = if self.tests_next { emit_moved(out, self.first, self.step) } else { self.first };
        let ty = out.function.ty(tested).unsigned();
        let [from, to] = [tested, self.limit].map(|value| out.convert(value, ty));
        let mut distance = if self.step > 0 { out.binary(Op::Sub, to, from) } else { out.binary(Op::Sub, from, to) };
        distance =
            out.with_constant(Op::Sub, distance, (!self.test.is_among(&[Op::LessEqual, Op::GreaterEqual])).into());
        let distance = out.convert(distance, Type::U64);
        let steps = out.with_constant(Op::ShiftRight, distance, self.step.unsigned_abs().ilog2().into());
        // The first round always runs, and the second if the first passes the test.
        let (count, passes) = (out.with_constant(Op::Add, steps, 2), out.binary(self.test, tested, self.limit));
        let one = out.constant(Type::U64, 1);
        match out.function.constant(passes) {
            Some(0) => one,
            Some(_) => count,
            None => out.add(Inst::ternary(Op::Select, Type::U64, passes, count, one)),
        }
    }

    /// Emits the test of the round that has left the phi at `reached`.
    pub fn emit_goes_on(&self, out: &mut Emitter, reached: Value) -> Value {
        let tested = if self.tests_next { reached } else { emit_moved(out, reached, -self.step) };
        out.binary(self.test, tested, self.limit)
    }
}

fn emit_moved(out: &mut Emitter, value: Value, step: i64) -> Value {
    if out.function.ty(value) != Type::Ptr {
        return out.with_constant(Op::Add, value, step as u64);
    }
    let bytes = out.constant(Type::I64, step as u64);
    out.element(value, bytes, 1)
}
