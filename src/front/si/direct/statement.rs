//! The statements of the direct path: `let`, assignments, calls, `return`, `if` and `while`.

use super::cursor::{Cursor, Stacks};
use super::expression::expression;
use super::operand;
use super::term::Term;
use crate::front::name_table::Key;
use crate::front::si::check::place::{self, Place};
use crate::front::si::check::{Checker, Context, Local, Meaning, Returns, Scalar};
use crate::front::si::syntax::{Kind, Open, Token};
use crate::ir::{Builder, Inst, Op, Outcomes, Value};

/// The first statement that the direct path leaves.
pub struct Rest {
    pub token: usize,
    /// Whether its first node, a `While` or an `Else`, is lowered already.
    pub is_begun: bool,
}

/// Passed where the checker wants a node's index. The direct path makes no nodes.
const NO_NODE: u32 = 0;

/// Lowers statements from `tokens[at]` on, and keeps the parser's `open` braces up to date.
pub fn lower(
    cx: Context,
    checker: &mut Checker,
    stacks: &mut Stacks,
    tokens: &[Token],
    at: usize,
    open: &mut Vec<Open>,
) -> Rest {
    let cursor = Cursor { file: cx.file, outer: cx.outer, tokens, at, stacks };
    let mut walk = Walk { cx, checker, cursor, open, is_begun: false };
    loop {
        let (token, checkpoint) = (walk.cursor.at, walk.cx.builder.checkpoint());
        if walk.statement().is_none() {
            walk.cx.builder.undo(checkpoint);
            walk.cursor.stacks.clear();
            return Rest { token, is_begun: walk.is_begun };
        }
    }
}

struct Walk<'c, 'w> {
    cx: Context<'c>,
    checker: &'w mut Checker,
    cursor: Cursor<'w>,
    open: &'w mut Vec<Open>,
    is_begun: bool,
}

impl Walk<'_, '_> {
    #[inline(always)]
    fn statement(&mut self) -> Option<()> {
        let first = self.cursor.take();
        if first.kind == Kind::RightBrace {
            return self.close_brace();
        }
        // There is no block in dead code, between cases, or after the function.
        self.cx.builder.has_block().then_some(())?;
        if first.kind == Kind::Name {
            return self.assignment(first);
        }
        match first.kind {
            Kind::Let => return self.declaration(),
            Kind::If => {
                let test = self.condition()?;
                self.checker.branches.begin_if(self.cx.builder, &mut self.checker.scopes, test);
                self.open.push(Open::Then);
            }
            Kind::Return => {
                let value = self.value(self.checker.returns.scalar()?, Kind::Semicolon)?;
                Returns::leave(&mut self.cx, &mut self.checker.scopes, NO_NODE, Returns::of(value));
            }
            // `while (true)` is a statement of its own.
            Kind::While if self.cursor.tokens[self.cursor.at + 1].kind != Kind::True => {
                self.checker.loops.begin_while(&mut self.cx, &self.checker.scopes);
                self.is_begun = true;
                let test = self.condition()?;
                self.checker.loops.begin_while_body(self.cx.builder, &mut self.checker.scopes, test);
                self.open.push(Open::Loop);
                self.is_begun = false;
            }
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn close_brace(&mut self) -> Option<()> {
        let Checker { scopes, branches, loops, returns, .. } = &mut *self.checker;
        match *self.open.last()? {
            Open::Then if self.cursor.peek().kind == Kind::Else => return self.else_arm(),
            Open::Then | Open::Else => branches.end_if(&mut self.cx, scopes, NO_NODE),
            Open::Loop => loops.end(self.cx.builder, scopes),
            Open::Function => returns.end_function(&mut self.cx, scopes),
            _ => return None,
        }
        self.open.pop().map(drop)
    }

    #[inline(always)]
    fn else_arm(&mut self) -> Option<()> {
        self.checker.branches.begin_else(self.cx.builder, &mut self.checker.scopes);
        self.is_begun = true;
        self.cursor.at += 1;
        match self.cursor.take().kind {
            Kind::LeftBrace => *self.open.last_mut()? = Open::Else,
            Kind::If => {
                let test = self.condition()?;
                self.checker.branches.begin_else_if(self.cx.builder, test);
            }
            _ => return None,
        }
        self.is_begun = false;
        Some(())
    }

    /// Takes `( condition ) {`, and branches on it.
    #[inline(always)]
    fn condition(&mut self) -> Option<Outcomes> {
        self.cursor.expect(Kind::LeftParen)?;
        let condition = self.value(Scalar::Bool, Kind::RightParen)?;
        self.cursor.expect(Kind::LeftBrace)?;
        Some(self.cx.builder.branch(condition))
    }

    #[inline(always)]
    fn expression(&mut self) -> Option<Term> {
        expression(self.cx.builder, &mut self.checker.scopes, &mut self.cursor)
    }

    /// Takes an expression of type `ty`, and the `closer` after it.
    #[inline(always)]
    fn value(&mut self, ty: Scalar, closer: Kind) -> Option<Value> {
        let term = self.expression()?;
        let value = operand::fit(self.cx.builder, &self.cursor, term, ty)?;
        self.cursor.expect(closer).map(|_| value)
    }

    #[inline(always)]
    fn declaration(&mut self) -> Option<()> {
        let name = self.cursor.expect(Kind::Name)?;
        let (ty, value) = match self.cursor.take().kind {
            Kind::Colon => {
                let ty = self.cx.outer.top_level.scalar_named(self.cx.file, self.cursor.take())?;
                match self.cursor.take().kind {
                    Kind::Equal => (ty, self.value(ty, Kind::Semicolon)?),
                    Kind::Semicolon => (ty, self.cx.builder.constant(ty.machine(), 0)),
                    _ => return None,
                }
            }
            Kind::Equal => {
                let (ty, value) = self.expression().map(|term| (term.ty(), term.value()))?;
                self.cursor.expect(Kind::Semicolon).filter(|_| ty.is_value())?;
                (ty, value)
            }
            _ => return None,
        };
        self.checker.scopes.declare_scalar(&mut self.cx, name, ty, value);
        Some(())
    }

    /// Takes the rest of a statement that opens with `name`.
    #[inline(always)]
    fn assignment(&mut self, name: Token) -> Option<()> {
        if self.cursor.peek().kind == Kind::Equal
            && let Some(&Local::Scalar { ty, variable }) = self.checker.scopes.get_token(self.cx.file, name)
        {
            self.cursor.at += 1;
            let value = self.value(ty, Kind::Semicolon)?;
            self.cx.builder.store(value, variable);
            return Some(());
        }
        self.other_named_statement(name)
    }

    #[inline(never)]
    fn other_named_statement(&mut self, name: Token) -> Option<()> {
        let key = Key::at(self.cx.file, name);
        match self.cursor.peek().kind {
            next if next.is_compound_assignment() => {
                let Local::Scalar { ty, variable } =
                    self.checker.scopes.resolve(self.cx.builder, &self.cx.outer, key)?
                else {
                    return None;
                };
                let left = Term::variable(self.cx.builder.load(variable, ty.machine()), variable, ty);
                let value = self.update(left)?;
                self.cx.builder.store(value, variable);
            }
            Kind::Equal => self.outer_assignment(key)?,
            Kind::LeftBracket | Kind::Dot => self.part_assignment(name)?,
            // This may be `break` or `continue`, even if a variable has that name.
            Kind::Semicolon => return None,
            _ => {
                self.cursor.at -= 1;
                let value = self.expression().filter(|term| term.ty() != Scalar::Error)?.value();
                self.cursor.expect(Kind::Semicolon)?;
                self.cx.builder.discard(value);
            }
        }
        Some(())
    }

    /// To a global, or to a variable of an earlier region. As with the parser, that is imported after those in its value.
    fn outer_assignment(&mut self, target: Key) -> Option<()> {
        self.cursor.at += 1;
        // An import cannot be undone, and this one says that the value has no load of the target.
        let term = self.expression().filter(|_| self.cursor.peek().kind == Kind::Semicolon)?;
        let mut value =
            |builder: &mut Builder, ty| operand::fit(builder, &self.cursor, term, ty).inspect(|_| self.cursor.at += 1);
        let Context { builder, outer, .. } = &mut self.cx;
        match self.checker.scopes.resolve_target(builder, outer, target) {
            Some(Local::Scalar { ty, variable }) => value(builder, ty).map(|value| builder.store(value, variable)),
            Some(_) => None,
            None => {
                let &Meaning::Global { id, ty } = outer.top_level.values.get(target)? else { return None };
                value(builder, ty).map(|value| _ = builder.add(Inst::write(Op::StoreGlobal, value, id)))
            }
        }
    }

    /// To a scalar element or field, at any depth.
    fn part_assignment(&mut self, name: Token) -> Option<()> {
        let shapes = self.cx.shapes();
        let mut whole = operand::load(self.cx.builder, &mut self.checker.scopes, &self.cursor, name)?;
        whole.ty.is_writable().then_some(())?;
        let (Place { base, index, .. }, ty) = loop {
            let place = match whole.ty.element() {
                Some(shape) => {
                    self.cursor.expect(Kind::LeftBracket)?;
                    let index = self.expression().filter(|index| index.ty().is_integer())?.value();
                    self.cursor.expect(Kind::RightBracket)?;
                    Place::element(self.cx.builder, shapes, whole, shape, index)
                }
                None => operand::field(self.cx.builder, &mut self.cursor, whole)?,
            };
            match Scalar::of_shape(place.shape) {
                Some(ty) => break (place, ty),
                None => whole = place.load(self.cx.builder, shapes),
            }
        };
        let value = if self.cursor.peek().kind.is_compound_assignment() {
            // The address and the index get two uses.
            self.cx.builder.share();
            let left = place::load(self.cx.builder, ty, base, index);
            self.update(Term::computed(left, ty))?
        } else {
            self.cursor.expect(Kind::Equal)?;
            self.value(ty, Kind::Semicolon)?
        };
        place::store(self.cx.builder, base, index, value);
        Some(())
    }

    /// Takes `+= value ;` or one of its like.
    fn update(&mut self, left: Term) -> Option<Value> {
        let operator = self.cursor.at;
        self.cursor.at += 1;
        let right = self.expression()?;
        let result = operand::binary(self.cx.builder, &self.cursor, left, operator, right)?;
        self.cursor.expect(Kind::Semicolon).map(|_| result.value())
    }
}
