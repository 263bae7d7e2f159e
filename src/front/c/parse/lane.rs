//! The fast lane of expressions: variables, constants, parentheses, and arithmetic in one type; and of their assignments.
//!
//! It keeps a term in a register, and reads the queue of tokens itself. At anything else it stops, and the general loop
//! takes over whatever waits.

use super::expression::Role;
use super::operand::{Form, Operand};
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, NONE, Token};
use crate::front::c::literal;
use crate::front::c::operators::{Precedence, opcode, takes_floats};
use crate::front::c::preprocess::Preprocessor;
use crate::front::c::scopes::{Declared, Denotes};
use crate::front::c::types::{Ty, Types};
use crate::ir::{Builder, Inst, Op, Type, Value, VariableId, eval, id};

const DEEPEST: usize = 32;

/// A value of a promoted type. A comparison has the type `_Bool`, and is no operand of the lane's own.
#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    pub ty: Ty,
}

impl Term {
    const NONE: Term = Term { value: id(0), ty: Ty::VOID };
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
        let left = Term::NONE;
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

impl Exit {
    /// Where the lane starts, at the token with that index.
    #[inline(always)]
    fn start(at: usize) -> Exit {
        Exit { term: Term::NONE, depth: 0, at: at as u32 }
    }
}

/// What the lane reads.
#[derive(Clone, Copy)]
struct Reader<'a, 'p> {
    tokens: &'a [Token],
    declared: &'a [Declared],
    pp: &'a Preprocessor<'p>,
    types: &'a Types,
}

impl Reader<'_, '_> {
    /// The variable that `token` names, if it does, with its type and the index of its declaration.
    #[inline(always)]
    fn variable(self, token: &Token) -> Option<(VariableId, Ty, u32)> {
        let index = (token.kind == Kind::Name).then(|| self.pp.names[token.symbol()].declaration)?;
        match *self.declared.get(index as usize)? {
            Declared { denotes: Denotes::Variable(variable) | Denotes::Imported(variable, _), ty, .. } => {
                Some((variable, ty, index))
            }
            _ => None,
        }
    }

    /// The rarer operands: a `double`, a negation, and `p[1]`. It gives the index after them.
    #[inline(never)]
    fn other_operand(self, builder: &mut Builder, mut at: usize, before: Precedence) -> Option<(Term, usize)> {
        let is_negated = self.tokens[at].kind == Kind::Minus;
        at += usize::from(is_negated);
        let [token, after] = self.tokens[at..].first_chunk()?;
        let (bits, ty) = match (token.kind, self.variable(token)) {
            (_, Some((pointer, ty, _))) if after.kind == Kind::LeftBracket && !is_negated => {
                let [index @ Token { kind: Kind::Integer, .. }, Token { kind: Kind::RightBracket, .. }, next] =
                    self.tokens[at + 2..].first_chunk()?
                else {
                    return None;
                };
                let ty = self.types.target(ty).filter(|it| !it.has(Ty::VOLATILE | Ty::ATOMIC))?.unqualified();
                (ty.is_promoted() && wants_value(before, next.kind)).then_some(())?;
                let (base, index) = (
                    builder.load(pointer, Type::Ptr),
                    builder.add_unlisted(Inst::constant(Type::I32, index.data.into())),
                );
                return Some((
                    Term { value: builder.add(Inst::binary(Op::LoadElement, ty.machine(), base, index)), ty },
                    at + 4,
                ));
            }
            _ if Precedence::of(after.kind) == Precedence::POSTFIX => return None,
            (_, Some((variable, ty, _))) if is_negated && ty.is_promoted() => {
                let value = builder.load(variable, ty.machine());
                return Some((Term { value: builder.add(Inst::unary(Op::Negate, ty.machine(), value)), ty }, at + 1));
            }
            (Kind::Integer, _) => (token.data.into(), Ty::INT),
            (Kind::Number, _) => (literal::plain_double(self.pp.text(*token))?, Ty::DOUBLE),
            _ => return None,
        };
        let bits = if is_negated { eval::unary(Op::Negate, ty.machine(), ty.machine(), bits) } else { bits };
        Some((Term { value: builder.add_unlisted(Inst::constant(ty.machine(), bits)), ty }, at + 1))
    }
}

/// Whether an lvalue between these two is sure to be wanted only for its value.
#[inline(always)]
fn wants_value(before: Precedence, next: Kind) -> bool {
    let after = Precedence::of(next);
    (after < Precedence::POSTFIX) & (before != Precedence::PREFIX)
        && before.is_arithmetic() | after.is_arithmetic() | (next == Kind::Semicolon)
}

impl<'p> Parser<'p> {
    /// Takes what it can from the next token on, which follows an operator with the precedence `before`.
    #[inline(always)]
    pub(super) fn lane(&mut self, before: Precedence) -> Exit {
        self.stacks.lane.0[0].precedence = before;
        self.resume_lane(Exit::start(self.pp.queue.next - 1))
    }

    #[inline(never)]
    fn resume_lane(&mut self, mut exit: Exit) -> Exit {
        loop {
            exit = self.run_lane(exit);
            if exit.term.ty != Ty::VOID || !self.import_at(exit.at as usize) {
                return exit;
            }
        }
    }

    /// Says whether the token with that index has just become a local of this region.
    #[inline]
    fn import_at(&mut self, at: usize) -> bool {
        let (token, first_local) = (self.pp.queue.tokens[at], self.function.later_declarations.end);
        self.function.region.is_some()
            && token.kind == Kind::Name
            && !(first_local..NONE).contains(&self.pp.names[token.symbol()].declaration)
            && self.import_local(token.symbol()).is_some()
    }

    /// Takes statements such as `x = a + b;`, from the next token on: just one, unless it `may_go_on`. It says whether it
    /// has taken any. The last may have been finished by the general loop.
    #[inline(never)]
    pub(super) fn assignments(&mut self, may_go_on: bool) -> Parsed<bool> {
        let (first, mut at) = (self.pp.queue.next - 1, self.pp.queue.next - 1);
        self.stacks.lane.0[0].precedence = Precedence::ASSIGNMENT;
        while let Some([name, Token { kind: Kind::Assign, .. }]) = self.pp.queue.tokens[at..].first_chunk() {
            let Some((variable, ty, declaration)) = self.reader().variable(name) else {
                if self.import_at(at) { continue } else { break }
            };
            if !ty.is_promoted() {
                break;
            }
            let mut exit = self.run_lane(Exit::start(at + 2));
            if exit.term.ty == Ty::VOID && self.import_at(exit.at as usize) {
                exit = self.resume_lane(exit);
            }
            if exit.term.ty != ty || self.after_term(exit) != Some(Kind::Semicolon) {
                let (target, operator) =
                    (Operand::lvalue(Form::Variable(variable, declaration), ty), self.pp.queue.tokens[at + 1]);
                return self.finish_assignment(target, operator, exit).map(|()| true);
            }
            if self.function.region.is_some() {
                self.note_store_in_region(declaration);
            }
            self.builder.store(exit.term.value, variable);
            at = exit.at as usize + 1;
            if !may_go_on {
                break;
            }
        }
        self.move_to(Exit::start(at));
        Ok(at != first)
    }

    #[inline(always)]
    fn reader(&self) -> Reader<'_, 'p> {
        Reader { tokens: &self.pp.queue.tokens, declared: &self.scopes.declared, pp: &self.pp, types: self.types }
    }

    /// Goes on from where an operand is due.
    #[inline(always)]
    fn run_lane(&mut self, from: Exit) -> Exit {
        let reader =
            Reader { tokens: &self.pp.queue.tokens, declared: &self.scopes.declared, pp: &self.pp, types: self.types };
        let (tokens, builder, waiting) = (reader.tokens, &mut *self.builder, &mut self.stacks.lane.0);
        let (mut at, mut depth) = (from.at as usize, from.depth as usize);
        let stop = |term, depth: usize, at: usize| Exit { term, depth: depth as u32, at: at as u32 };
        loop {
            let Some([token, after]) = tokens[at..].first_chunk() else { return stop(Term::NONE, depth, at) };
            let top = waiting[depth % DEEPEST].precedence;
            let mut term;
            if let Some((variable, ty, _)) = reader.variable(token)
                && let ty = ty.unqualified()
                && ty.is_promoted() & wants_value(top, after.kind)
            {
                (term, at) = (Term { value: builder.load(variable, ty.machine()), ty }, at + 1);
            } else if token.kind == Kind::Integer {
                (term, at) = (
                    Term { value: builder.add_unlisted(Inst::constant(Type::I32, token.data.into())), ty: Ty::INT },
                    at + 1,
                );
            } else if token.kind == Kind::LeftParen {
                // It might begin a cast, or a block.
                let is_group = matches!(after.kind, Kind::Integer | Kind::Number | Kind::LeftParen | Kind::Minus)
                    || reader.variable(after).is_some();
                if !is_group || depth + 1 == DEEPEST {
                    return stop(Term::NONE, depth, at);
                }
                depth += 1;
                waiting[depth % DEEPEST] = Waiting {
                    left: Term::NONE,
                    precedence: Precedence::BRACKET,
                    operator: token.kind,
                    token: at as u32,
                };
                at += 1;
                continue;
            } else {
                let Some(other) = reader.other_operand(builder, at, top) else { return stop(Term::NONE, depth, at) };
                (term, at) = other;
            }
            let mut next = tokens[at].kind;
            let mut precedence = Precedence::of(next);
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

    /// The value of the expression that starts `skipped` tokens on, if the lane takes it all, as a `ty`, and a `closer` follows.
    /// The closer is then next. Otherwise [`Parser::expression_after`] must go on from the exit.
    #[inline(always)]
    pub(super) fn whole_value(&mut self, skipped: usize, ty: Ty, closer: Kind) -> Result<Value, Exit> {
        self.stacks.lane.0[0].precedence = Precedence::BRACKET;
        let exit = self.resume_lane(Exit::start(self.pp.queue.next - 1 + skipped));
        if exit.term.ty != ty || self.after_term(exit) != Some(closer) {
            return Err(exit);
        }
        self.move_to(exit);
        Ok(exit.term.value)
    }

    #[inline(always)]
    fn move_to(&mut self, exit: Exit) {
        self.pp.queue.next = exit.at as usize;
        self.step();
    }

    /// Hands what waits to the general loop, and gives the current operand, unless one is due.
    #[inline]
    pub(super) fn leave_lane(&mut self, exit: Exit) -> Option<Operand> {
        let operand = (exit.term.ty != Ty::VOID).then(|| self.operand_of(exit.term));
        if exit.depth > 0 {
            self.hand_over(exit.depth as usize);
        }
        self.move_to(exit);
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

#[inline(never)]
fn fold(builder: &mut Builder, op: Op, left: Term, right: Term) -> Option<Term> {
    let [first, second] = [left, right].map(|term| builder.function().insts[term.value].bits());
    let ty = if op.is_comparison() { Ty::INT } else { left.ty };
    builder.set_constant(left.value, ty.machine(), eval::binary(op, left.ty.machine(), first, second)?);
    builder.withdraw(right.value);
    Some(Term { ty, ..left })
}
