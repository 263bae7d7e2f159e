//! The fast lane of expressions: variables, constants, parentheses, and arithmetic in one type.
//!
//! It keeps a term in a register, and reads the queue of tokens itself. At anything else it stops, and the general loop
//! takes over whatever waits.

use super::Parser;
use super::expression::Role;
use super::operand::{Form, Operand};
use crate::front::c::lex::{Kind, Names, Token};
use crate::front::c::operators::{Precedence, opcode, takes_floats};
use crate::front::c::scopes::{Declared, Denotes};
use crate::front::c::types::Ty;
use crate::ir::{Builder, Inst, Op, Type, Value, eval, id};

const DEEPEST: usize = 32;

/// A value of a promoted type. A comparison has the type `_Bool`, and is no operand of the lane's own.
#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    pub ty: Ty,
}

#[derive(Clone, Copy)]
struct Waiting {
    left: Term,
    precedence: Precedence,
    operator: Kind,
    /// Its index in the queue.
    token: u32,
}

/// The first entry stands for the operator before the lane.
pub struct Lane([Waiting; DEEPEST]);

impl Default for Lane {
    fn default() -> Self {
        let left = Term { value: id(0), ty: Ty::VOID };
        Lane([Waiting { left, precedence: Precedence::BRACKET, operator: Kind::End, token: 0 }; _])
    }
}

/// Where the lane has stopped. The queue has not been moved on yet.
#[derive(Clone, Copy)]
pub struct Exit {
    /// Its type is `void` if an operand is due.
    pub term: Term,
    /// How many operators and parentheses wait.
    pub depth: u32,
    /// The index of the next token.
    at: u32,
}

impl Parser<'_> {
    /// Takes what it can from the next token on, which follows an operator with the precedence `before`.
    #[inline(never)]
    pub(super) fn lane(&mut self, before: Precedence) -> Exit {
        let (queue, builder, waiting) = (&self.pp.queue, &mut *self.builder, &mut self.stacks.lane.0);
        let (tokens, declared, names) = (&queue.tokens[..], &self.scopes.declared[..], &*self.pp.names);
        let (mut at, mut depth) = (queue.next - 1, 0);
        waiting[0].precedence = before;
        let stop = |term, depth: usize, at: usize| Exit { term, depth: depth as u32, at: at as u32 };
        let nothing = Term { value: id(0), ty: Ty::VOID };
        loop {
            let Some([token, after]) = tokens[at..].first_chunk() else { return stop(nothing, depth, at) };
            let (mut next, top) = (after.kind, waiting[depth % DEEPEST].precedence);
            let mut precedence = Precedence::of(next);
            let mut term = if token.kind == Kind::Name
                && let Some(&Declared { denotes: Denotes::Variable(variable) | Denotes::Imported(variable, _), ty, .. }) =
                    declared.get(names[token.symbol()].declaration as usize)
                && ty.is_promoted()
                // Otherwise it may be wanted as an lvalue.
                && (precedence < Precedence::POSTFIX) & (top != Precedence::PREFIX)
                && top.is_arithmetic() | precedence.is_arithmetic() | (next == Kind::Semicolon)
            {
                Term { value: builder.load(variable, ty.machine()), ty }
            } else if token.kind == Kind::Integer {
                Term { value: builder.add_unlisted(Inst::constant(Type::I32, token.data.into())), ty: Ty::INT }
            } else if token.kind == Kind::LeftParen && depth + 1 < DEEPEST && begins_expression(after, declared, names)
            {
                depth += 1;
                waiting[depth % DEEPEST] =
                    Waiting { left: nothing, precedence: Precedence::BRACKET, operator: token.kind, token: at as u32 };
                at += 1;
                continue;
            } else {
                return stop(nothing, depth, at);
            };
            at += 1;
            loop {
                // A token that is not ready yet counts as a postfix, since it may be one.
                let open = &waiting[depth % DEEPEST];
                if open.precedence >= precedence {
                    let Some(result) = (depth > 0).then(|| apply(builder, open, term)).flatten() else {
                        return stop(term, depth, at);
                    };
                    (term, depth) = (result, depth - 1);
                } else if next == Kind::RightParen && depth > 0 {
                    (at, depth) = (at + 1, depth - 1);
                    next = tokens[at].kind;
                    precedence = Precedence::of(next);
                } else {
                    break;
                }
            }
            if !precedence.is_arithmetic() || depth + 1 == DEEPEST {
                return stop(term, depth, at);
            }
            depth += 1;
            waiting[depth % DEEPEST] = Waiting { left: term, precedence, operator: next, token: at as u32 };
            at += 1;
        }
    }

    /// The kind of the token at which the lane has stopped, if all that it has taken is one term.
    #[inline(always)]
    pub(super) fn after_term(&self, exit: Exit) -> Option<Kind> {
        (exit.depth == 0 && exit.term.ty != Ty::VOID).then(|| self.pp.queue.tokens[exit.at as usize].kind)
    }

    /// Moves to where the lane has stopped, and `further` tokens on.
    #[inline(always)]
    pub(super) fn move_to(&mut self, exit: Exit, further: usize) {
        self.pp.queue.next = exit.at as usize + further;
        self.step();
    }

    /// Hands what waits to the general loop, and gives the current operand, unless one is due.
    #[inline]
    pub(super) fn leave_lane(&mut self, exit: Exit) -> Option<Operand> {
        let operand = (exit.term.ty != Ty::VOID).then(|| self.operand_of(exit.term));
        if exit.depth > 0 {
            self.hand_over(exit.depth as usize);
        }
        self.move_to(exit, 0);
        operand
    }

    #[inline(never)]
    fn hand_over(&mut self, depth: usize) {
        let first = self.stacks.pending.len();
        // The newest goes first, so that constants leave no trace.
        for level in (1..=depth).rev() {
            let Waiting { left, precedence, operator, token } = self.stacks.lane.0[level];
            let (left, role) = if operator == Kind::LeftParen {
                (Operand::VOID, Role::Group)
            } else {
                (self.operand_of(left), Role::Arithmetic)
            };
            self.wait(left, self.pp.queue.tokens[token as usize], precedence, role);
        }
        self.stacks.pending[first..].reverse();
    }

    #[inline]
    fn operand_of(&mut self, Term { value, ty }: Term) -> Operand {
        match self.builder.function().constant(value) {
            Some(bits) => {
                self.builder.withdraw(value);
                Operand::new(Form::Constant(bits), ty.promoted())
            }
            None if ty == Ty::BOOL => Operand::new(Form::Test(value, false), Ty::INT),
            None => Operand::value(value, ty),
        }
    }
}

/// Whether `token`, after a `(`, surely begins neither a type nor a block.
#[inline(always)]
fn begins_expression(token: &Token, declared: &[Declared], names: &Names) -> bool {
    match token.kind {
        Kind::Name => declared
            .get(names[token.symbol()].declaration as usize)
            .is_some_and(|it| matches!(it.denotes, Denotes::Variable(_) | Denotes::Imported(..))),
        kind => matches!(kind, Kind::Integer | Kind::LeftParen),
    }
}

#[inline(always)]
fn apply(builder: &mut Builder, &Waiting { left, operator, .. }: &Waiting, right: Term) -> Option<Term> {
    let (op, machine) = (opcode(operator)?, left.ty.machine());
    if (left.ty != right.ty) | (left.ty == Ty::BOOL) | (left.ty >= Ty::FLOAT) & !takes_floats(op) {
        return None;
    }
    let (ty, result) = if op.is_comparison() { (Ty::BOOL, Type::Bool) } else { (left.ty, machine) };
    let insts = &builder.function().insts;
    if (insts[left.value].op == Op::Const) & (insts[right.value].op == Op::Const) {
        return fold(builder, op, left, right);
    }
    Some(Term { value: builder.add_binary(Inst::binary(op, result, left.value, right.value)), ty })
}

/// Of two `int`s, since the lane has no other constants.
#[inline(never)]
fn fold(builder: &mut Builder, op: Op, left: Term, right: Term) -> Option<Term> {
    let [first, second] = [left, right].map(|term| builder.function().insts[term.value].bits());
    builder.set_constant(left.value, Type::I32, eval::binary(op, Type::I32, first, second)?);
    builder.withdraw(right.value);
    Some(left)
}
