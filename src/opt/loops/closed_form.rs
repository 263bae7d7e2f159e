//! `closed-form`: starts a counted loop at its last iteration, if it has no effect and its variables are polynomials
//! in the count. A loop that is sure to end there is then no loop; any other stays, and may wrap and run on.
//!
//! The first few iterations give each polynomial's differences, and Newton's formula its last value.

use smallvec::SmallVec;

use super::induction::{Counter, SimpleLoop};
use crate::ir::{Editor, Function, Inst, Op, Type, Value, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;

const LARGEST_LOOP: usize = 64;
const MOST_PHIS: usize = 8;
const HIGHEST_DEGREE: usize = 3;
/// Multiplying by this divides a multiple of three exactly.
const INVERSE_OF_THREE: u64 = 0xAAAA_AAAA_AAAA_AAAB;

/// How an instruction depends on the count.
#[derive(Clone, Copy, PartialEq)]
enum Dependence {
    Unknown,
    Polynomial(usize),
    /// The phi being solved, plus a polynomial of this degree.
    PhiPlus(usize),
}

#[derive(Default)]
pub struct Scratch {
    /// Both are by place in the loop.
    dependences: Vec<Dependence>,
    copies: Vec<Value>,
}

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses, scratch: &mut Scratch) -> Outcome {
    if !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let mut leftovers = 0;
    for whole in analyses.loops.all.iter().filter(|whole| whole.latch == Some(whole.header)) {
        let Some(the_loop) = SimpleLoop::innermost(function, analyses, whole) else { continue };
        let is_plain = |inst: Inst| inst.op == Op::Branch || function.is_removable(inst);
        if the_loop.insts.len() > LARGEST_LOOP || !the_loop.values().all(|value| is_plain(function.insts[value])) {
            continue;
        }
        let Some(counter) = the_loop.counter(function, analyses) else { continue };
        let phis: SmallVec<[Value; MOST_PHIS]> = function.phis(whole.header).take(MOST_PHIS).collect();
        if phis.len() < MOST_PHIS && scratch.solve(function, &the_loop, &counter, &phis) {
            let anchor = the_loop.entrance(function);
            scratch.skip_ahead(&mut Emitter { editor, function, anchor }, &the_loop, &counter, &phis);
            leftovers += HIGHEST_DEGREE * the_loop.insts.len();
            // Even if every new value is a constant, the commit must place them.
            function.form.leave_normal();
            if counter.is_exact(function) {
                the_loop.remove_back_edge(function);
            }
        }
    }
    editor.normalise(function);
    Outcome::Leftovers(leftovers)
}

impl Scratch {
    /// Whether every phi is a polynomial. Each round must solve at least one more.
    fn solve(&mut self, function: &Function, the_loop: &SimpleLoop, counter: &Counter, phis: &[Value]) -> bool {
        self.dependences.clear();
        self.dependences.resize(the_loop.insts.len(), Dependence::Unknown);
        let place = |value| index(value) - the_loop.insts.start;
        self.dependences[place(counter.phi)] = Dependence::Polynomial(1);
        for _ in 0..HIGHEST_DEGREE {
            let mut has_progress = false;
            for &phi in phis {
                if self.dependences[place(phi)] == Dependence::Unknown {
                    self.dependences[place(phi)] = Dependence::PhiPlus(0);
                    self.classify(function, the_loop, counter);
                    self.dependences[place(phi)] =
                        match self.dependence(function, the_loop, function.phi_input(phi, the_loop.latch)) {
                            Dependence::PhiPlus(degree) if degree < HIGHEST_DEGREE && function.ty(phi).is_integer() => {
                                Dependence::Polynomial(degree + 1)
                            }
                            _ => Dependence::Unknown,
                        };
                    has_progress |= self.dependences[place(phi)] != Dependence::Unknown;
                }
            }
            if !has_progress {
                break;
            }
        }
        let is_solved = phis.iter().all(|&phi| self.dependences[place(phi)] != Dependence::Unknown);
        if is_solved {
            self.classify(function, the_loop, counter);
        }
        is_solved
    }

    fn dependence(&self, function: &Function, the_loop: &SimpleLoop, value: Value) -> Dependence {
        if the_loop.is_invariant(function, value) {
            Dependence::Polynomial(0)
        } else {
            self.dependences[index(value) - the_loop.insts.start]
        }
    }

    fn classify(&mut self, function: &Function, the_loop: &SimpleLoop, counter: &Counter) {
        use Dependence::*;
        for (place, value) in the_loop.values().enumerate().filter(|&(_, value)| function.insts[value].op != Op::Phi) {
            let inst = function.insts[value];
            let mut operands = inst.operands().map(|operand| self.dependence(function, the_loop, operand));
            let (left, right) = (operands.next().unwrap_or(Unknown), operands.next().unwrap_or(Unknown));
            self.dependences[place] = match (inst.op, left, right) {
                _ if !inst.ty.is_integer() => Unknown,
                (Op::Add | Op::Sub, Polynomial(a), Polynomial(b)) => Polynomial(a.max(b)),
                (Op::Add | Op::Sub, PhiPlus(a), Polynomial(b)) | (Op::Add, Polynomial(a), PhiPlus(b)) => {
                    PhiPlus(a.max(b))
                }
                (Op::Mul, Polynomial(a), Polynomial(b)) if a + b <= HIGHEST_DEGREE => Polynomial(a + b),
                (Op::ShiftLeft, Polynomial(_), Polynomial(0)) | (Op::Negate, Polynomial(_), _) => left,
                // Widening is linear only for a value that does not wrap.
                (Op::Convert, ..) if inst.operand() == counter.phi && counter.test != Op::NotEqual => left,
                _ => Unknown,
            };
        }
    }

    /// Gives each phi, on entry, its value in the last iteration.
    fn skip_ahead(&mut self, out: &mut Emitter, the_loop: &SimpleLoop, counter: &Counter, phis: &[Value]) {
        let entering = |&phi: &Value| [out.function.phi_input(phi, the_loop.preheader); HIGHEST_DEGREE + 1];
        let mut samples: SmallVec<[_; MOST_PHIS]> = phis.iter().map(entering).collect();
        for iteration in 1..=HIGHEST_DEGREE {
            self.copies.clear();
            let copy_of = |copies: &[Value], it: Value| {
                if the_loop.insts.contains(&index(it)) { copies[index(it) - the_loop.insts.start] } else { it }
            };
            for (value, &dependence) in the_loop.values().zip(&self.dependences) {
                let mut inst = out.function.insts[value];
                inst.map_operands(|operand| copy_of(&self.copies, operand));
                self.copies.push(match phis.iter().position(|&phi| phi == value) {
                    Some(phi) => samples[phi][iteration - 1],
                    None if dependence == Dependence::Unknown => value,
                    None => out.add(inst),
                });
            }
            for (&phi, samples) in phis.iter().zip(&mut samples) {
                samples[iteration] = copy_of(&self.copies, out.function.phi_input(phi, the_loop.latch));
            }
        }
        let binomials = emit_binomials(out, counter);
        for (&phi, mut differences) in phis.iter().zip(samples) {
            let Dependence::Polynomial(degree) = self.dependence(out.function, the_loop, phi) else { continue };
            let mut last = differences[0];
            for (order, &binomial) in binomials[..degree].iter().enumerate() {
                for at in 0..degree - order {
                    differences[at] = out.binary(Op::Sub, differences[at + 1], differences[at]);
                }
                let factor = out.convert(binomial, out.function.ty(phi));
                let term = out.binary(Op::Mul, differences[0], factor);
                last = out.binary(Op::Add, last, term);
            }
            the_loop.set_first_value(out.function, phi, last);
        }
    }
}

/// The ways to choose one, two and three of the repeats, modulo 2^64.
fn emit_binomials(out: &mut Emitter, counter: &Counter) -> [Value; HIGHEST_DEGREE] {
    let count = counter.emit_repeats(out);
    debug_assert_eq!(out.function.ty(count), Type::U64);
    // The even one of the count and the number before it is halved first, so that no bit is lost.
    let (half, before) = (out.with_constant(Op::ShiftRight, count, 1), out.with_constant(Op::Sub, count, 1));
    let odd = out.with_constant(Op::Or, before, 1);
    let pairs = out.binary(Op::Mul, half, odd);
    let rest = out.with_constant(Op::Sub, count, 2);
    let thrice = out.binary(Op::Mul, pairs, rest);
    [count, pairs, out.with_constant(Op::Mul, thrice, INVERSE_OF_THREE)]
}
