//! Puts a vector loop in front of a loop, which then takes only the rounds that are left over:
//!
//! ```text
//! preheader:  too few rounds, or an overlap?  -> remainder
//! entrance:   fills vectors
//! vector loop
//! summary:    reduces vectors; none left?     -> join
//! remainder:  phis
//! the loop
//! join:       phis for what is used later
//! ```

use smallvec::SmallVec;

use super::body::{self, Body};
use super::operations::{Operations, Vector};
use super::overlap::emit_is_safe;
use super::survey::{Role, Survey};
use super::trips::Trips;
use crate::ir::{BlockId, Function, Inst, Intrinsic, Lanes, Op, PhiInput, Type, Value, id, index};
use crate::opt::emit::Emitter;
use crate::opt::loops::induction::SimpleLoop;
use crate::opt::loops::stride::emit_first;
use crate::opt::place::index_scale;
use crate::target::Vectors;

pub struct FrontLoop<'a> {
    pub the_loop: &'a SimpleLoop,
    pub trips: &'a Trips,
    pub survey: &'a Survey,
    pub target: Vectors,
    /// The rounds that one vector holds, and how many copies of the body there are.
    pub lanes: u8,
    pub copies: u32,
}

type Values = SmallVec<[Value; 24]>;

impl FrontLoop<'_> {
    /// The instructions of one copy, and the widest of their lanes. `None` if the target cannot run it.
    pub fn try_out(&self, function: &Function, scratch: &mut body::Scratch) -> Option<(usize, u32)> {
        let phis = self.vector_phis(function, scratch);
        let mut body = Body::new(self.operations(None, id(0)), scratch, self.the_loop, self.survey);
        for &(phi, role, lane) in &phis {
            let (first, _) = self.first_vector(&mut body.operations, (id(0), role, lane))?;
            body.set(phi, Vector { is_fixed: false, ..first });
        }
        body.write(|_, _| [id(0); 2])?;
        Some((body.operations.cost + phis.len(), body.operations.widest))
    }

    /// `is_used_later` tells the values that need a phi in the join. They are next values of phis.
    pub fn write(&self, out: &mut Emitter, scratch: &mut body::Scratch, is_used_later: impl Fn(Value) -> bool) {
        let (the_loop, test) = (self.the_loop, out.anchor);
        let starts: Values = self.survey.accesses.iter().map(|access| self.emit_start(out, access.value)).collect();
        let count = self.trips.emit_count(out);
        let at_once = u64::from(self.lanes) * u64::from(self.copies);
        let mut enters = out.with_constant(Op::GreaterEqual, count, at_once);
        for &pair in &self.survey.tests {
            let is_safe = emit_is_safe(out, self.survey, &starts, pair, self.lanes.into(), count);
            enters =
                if out.function.constant(enters) == Some(1) { is_safe } else { out.binary(Op::And, enters, is_safe) };
        }
        let [entrance, vector_loop, summary, remainder] = [(); 4].map(|()| {
            let start = index(out.function.append(test, Inst::jump(the_loop.whole.header)));
            out.editor.add_block(out.function, start, the_loop.preheader)
        });
        end_with_branch(out.function, the_loop.preheader, enters, [entrance, remainder]);
        end_with(out.function, entrance, Inst::jump(vector_loop));

        out.anchor = out.function.blocks[entrance].terminator();
        let done = out.with_constant(Op::And, count, at_once.wrapping_neg());
        let partial = self.write_loop(out, scratch, [entrance, vector_loop, summary], &starts, done);

        out.anchor = out.function.blocks[summary].terminator();
        let reached: Values =
            self.survey.phis.iter().zip(partial).map(|(&phi, it)| self.emit_reached(out, phi, it, done)).collect();
        let ignored = out.constant(Type::Ptr, 0);
        out.add_as_is(Inst::new_intrinsic(Intrinsic::EndVectors, Type::Void, ignored));
        let goes_on = self.trips.emit_goes_on(out, reached[self.trips.number]);
        let join = the_loop.add_exit(out.editor, out.function);
        end_with_branch(out.function, summary, goes_on, [remainder, join]);

        let mut used_later = SmallVec::<[(Value, Value); 8]>::new();
        for (&(phi, _), reached) in self.survey.phis.iter().zip(reached) {
            let (ty, inputs) = (out.function.ty(phi), out.function.insts[phi].run());
            let [first, next] = [0, 1].map(|at| out.function.phi_inputs[inputs.start + at].value);
            let value = add_phi(out, remainder, ty, [(the_loop.preheader, first), (summary, reached)]);
            out.function.phi_inputs[inputs.start] = PhiInput { from: remainder, value };
            used_later.extend(is_used_later(next).then_some((next, reached)));
        }
        // In order, as one may use another.
        used_later.sort_unstable();
        for (next, reached) in used_later {
            let (ty, inner) = (out.function.ty(next), self.move_aside(out, next));
            let last = add_phi(out, join, ty, [(summary, reached), (the_loop.latch, inner)]);
            out.editor.replace(out.function, next, last);
        }
    }

    fn operations<'b, 'c>(&self, out: Option<&'b mut Emitter<'c>>, entrance: Value) -> Operations<'b, 'c> {
        Operations { out, target: self.target, count: self.lanes, entrance, cost: 0, widest: 0, fixed: SmallVec::new() }
    }

    /// The phis that are needed as vectors, with their types.
    fn vector_phis(&self, function: &Function, scratch: &body::Scratch) -> SmallVec<[(Value, Role, Type); 8]> {
        let needed = self.survey.phis.iter().filter(|&&(phi, _)| scratch.needs(self.the_loop, phi));
        needed.map(|&(phi, role)| (phi, role, function.ty(phi))).collect()
    }

    /// The address of an access in the first round.
    fn emit_start(&self, out: &mut Emitter, access: Value) -> Value {
        let access = out.function.insts[access];
        if access.op == Op::LoadGlobal {
            // No store to an element overlaps it, so nothing reads this.
            return out.constant(Type::Ptr, 0);
        }
        let [base, index] = [access.base(), access.index()].map(|it| emit_first(out, self.the_loop, it));
        out.element(base, index, index_scale(out.function, access))
    }

    /// What a vector phi starts as, given the scalar's `first` value, and for an induction what each copy adds.
    fn first_vector(
        &self,
        operations: &mut Operations,
        (first, role, lane): (Value, Role, Type),
    ) -> Option<(Vector, Option<Vector>)> {
        lane.is_integer().then_some(())?;
        operations.once(|operations| match role {
            Role::Reduction(Op::Add | Op::Xor) => Some((operations.constant(lane, 0), None)),
            Role::Reduction(_) => Some((operations.fill(first, lane), None)),
            Role::Induction(step) => {
                let mut offsets = operations.lane_numbers(lane, self.survey.descends)?;
                if step.abs() != 1 {
                    let factor = operations.constant(lane, step.unsigned_abs());
                    offsets = operations.binary(Op::Mul, offsets, factor)?;
                }
                let first = operations.fill(first, lane);
                let vector = operations.binary(if step < 0 { Op::Sub } else { Op::Add }, first, offsets)?;
                Some((vector, Some(operations.constant(lane, (step * i64::from(self.lanes)) as u64))))
            }
        })
    }

    /// Writes the vector loop, for `done` rounds. It gives each phi's last vector, if that is a reduction's.
    fn write_loop(
        &self,
        out: &mut Emitter,
        scratch: &mut body::Scratch,
        [entrance, block, exit]: [BlockId; 3],
        starts: &[Value],
        done: Value,
    ) -> SmallVec<[Option<Value>; 8]> {
        const TRIED: &str = "the loop has been tried out";
        let (the_loop, survey) = (self.the_loop, self.survey);
        let step = if survey.descends { -i64::from(self.lanes) } else { self.lanes.into() };
        let end = out.convert(done, Type::I64);
        let end = if survey.descends { out.add(Inst::unary(Op::Negate, Type::I64, end)) } else { end };
        let phis = self.vector_phis(out.function, scratch);
        let inputs: SmallVec<[_; 8]> = phis
            .iter()
            .map(|&(phi, ..)| [the_loop.preheader, the_loop.latch].map(|it| out.function.phi_input(phi, it)))
            .collect();
        let before = std::mem::replace(&mut out.anchor, out.function.blocks[block].terminator());
        let zero = out.constant(Type::I64, 0);
        let at = add_phi(out, block, Type::I64, [(entrance, zero), (block, zero)]);

        let mut body = Body::new(self.operations(Some(out), before), scratch, the_loop, survey);
        let mut carried = SmallVec::<[_; 8]>::new();
        for (&(_, role, lane), [first, _]) in phis.iter().zip(&inputs) {
            let (first, added) = self.first_vector(&mut body.operations, (*first, role, lane)).expect(TRIED);
            let lanes = body.operations.lanes(lane);
            let phi = body.operations.scalar(|out| {
                let phi = add_phi(out, block, Type::Vector, [(entrance, first.value), (block, first.value)]);
                out.function.insts[phi].lanes = lanes;
                phi
            });
            carried.push((phi, Vector { value: phi, lane, is_fixed: false }, added));
        }
        for copy in 0..i64::from(self.copies) {
            phis.iter().zip(&carried).for_each(|(&(phi, ..), &(_, current, _))| body.set(phi, current));
            // Going down, a vector starts at the last of its rounds.
            let offset = copy * step + if survey.descends { step + 1 } else { 0 };
            body.write(|operations, number| [operations.scalar(|out| self.emit_base(out, starts, number, offset)), at])
                .expect(TRIED);
            for ((_, current, added), [_, next]) in carried.iter_mut().zip(&inputs) {
                *current = match *added {
                    Some(added) => body.operations.binary(Op::Add, *current, added),
                    None => body.get(*next),
                }
                .expect(TRIED);
            }
        }

        let next = out.with_constant(Op::Add, at, (step * i64::from(self.copies)) as u64);
        let goes_on = out.binary(Op::NotEqual, next, end);
        end_with(out.function, block, Inst::branch(goes_on, block, exit));
        for (phi, next) in carried.iter().map(|&(phi, last, _)| (phi, last.value)).chain([(at, next)]) {
            out.function.phi_input_mut(phi, block).value = next;
        }
        let last_of = |&(phi, _): &(Value, Role)| Some(carried[phis.iter().position(|it| it.0 == phi)?].1.value);
        survey.phis.iter().map(last_of).collect()
    }

    /// The base of an access, `offset` elements on. Those that are a known distance apart share a register.
    fn emit_base(&self, out: &mut Emitter, starts: &[Value], number: usize, offset: i64) -> Value {
        let accesses = &self.survey.accesses;
        let place = accesses[number].place;
        let distance_from = |other: usize| Some((other, accesses[other].place.distance_to(&place)?));
        let (shared, distance) =
            (0..=number).find_map(distance_from).expect("a place is at a known distance from itself");
        let bytes = out.constant(Type::I64, (distance + offset * i64::from(place.size)) as u64);
        out.element(starts[shared], bytes, 1)
    }

    /// What a phi holds after `done` rounds.
    fn emit_reached(&self, out: &mut Emitter, (phi, role): (Value, Role), last: Option<Value>, done: Value) -> Value {
        let (ty, first) = (out.function.ty(phi), out.function.phi_input(phi, self.the_loop.preheader));
        match role {
            Role::Reduction(op) => {
                let lanes = Lanes { ty, count: self.lanes };
                let total = Operations::reduce(out, op, last.expect("a reduction is needed as a vector"), lanes);
                if op.is_among(&[Op::Add, Op::Xor]) { out.binary(op, first, total) } else { total }
            }
            Role::Induction(step) => {
                let rounds = out.convert(done, if ty == Type::Ptr { Type::I64 } else { ty });
                let distance =
                    out.with_constant(Op::Mul, rounds, if ty == Type::Ptr { step } else { step.abs() } as u64);
                match ty {
                    Type::Ptr => out.element(first, distance, 1),
                    _ => out.binary(if step < 0 { Op::Sub } else { Op::Add }, first, distance),
                }
            }
        }
    }

    /// Gives the loop a copy of its `value` to use instead, so that `value` can be replaced for all others.
    fn move_aside(&self, out: &mut Emitter, value: Value) -> Value {
        let copy = out.editor.insert(out.function, value, out.function.insts[value]);
        for user in self.the_loop.values() {
            out.function.map_operands(user, |_, operand| if operand == value { copy } else { operand });
        }
        copy
    }
}

fn add_phi(out: &mut Emitter, block: BlockId, ty: Type, inputs: [(BlockId, Value); 2]) -> Value {
    let phi = out.function.new_phi(ty, inputs);
    out.editor.insert(out.function, out.function.blocks[block].terminator(), phi)
}

fn end_with(function: &mut Function, block: BlockId, terminator: Inst) {
    function.insts[function.blocks[block].terminator()] = terminator;
}

fn end_with_branch(function: &mut Function, block: BlockId, condition: Value, [if_true, if_false]: [BlockId; 2]) {
    let branch = Inst::branch(condition, if_true, if_false);
    end_with(
        function,
        block,
        function.constant(condition).map_or(branch, |bits| Inst::jump(function.target_for(branch, bits))),
    );
}
