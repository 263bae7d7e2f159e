//! What the inner loop does not handle: other literals and names, calls, elements, fields, casts, prefixes and mixed types.

use super::cursor::{Cursor, Step, Waiting};
use super::term::{LITERAL, MAY_FOLD, RULES, Term};
use crate::front::name_table::Key;
use crate::front::si::check::literal::number_bits;
use crate::front::si::check::operator::{OPERATORS, prefix};
use crate::front::si::check::place::{self, Place};
use crate::front::si::check::{Local, Operand, Scalar, Scopes, Type, variable};
use crate::front::si::syntax::{Binding, Kind, Token, literal};
use crate::ir::{self, Builder, Inst, Op, Value};
use crate::support::source::File;

/// `token` is just behind the cursor, where an operand should begin.
#[inline(never)]
pub fn begin(builder: &mut Builder, scopes: &mut Scopes, cursor: &mut Cursor, token: Token) -> Option<Step> {
    let next = cursor.peek();
    let (ty, bits, flags) = match token.kind {
        Kind::Name if next.kind == Kind::LeftParen => return open_call(builder, cursor, token),
        // A struct may share its name with a local, which looking it up would import into a region.
        Kind::Name if next.kind == Kind::LeftBrace => return None,
        Kind::Name => return other_name(builder, scopes, cursor, token),
        Kind::Minus if next.kind == Kind::Integer => {
            let magnitude = literal::small_decimal(cursor.file.from(next.start), next.len.into())?.into();
            let value = builder.constant(ir::Type::I32, u64::wrapping_neg(magnitude));
            cursor.at += 1;
            return Some(Step::Operand(Term::integer(value, magnitude)));
        }
        Kind::Minus if next.kind.is_integer_literal() => return None,
        Kind::Minus | Kind::Bang | Kind::Tilde => return Some(Step::Wait(Term::NOTHING, Binding::Prefix)),
        Kind::Float => (Scalar::Double, number_bits(cursor.file, token, false, Scalar::Double)?, LITERAL),
        Kind::Integer | Kind::Hex | Kind::Character => match number_bits(cursor.file, token, false, Scalar::Int) {
            Some(bits) => (Scalar::Int, bits, LITERAL | MAY_FOLD),
            // It is an error as it stands, but its place may give it a wider type.
            None => (Scalar::Error, 0, LITERAL | MAY_FOLD),
        },
        Kind::True | Kind::False => (Scalar::Bool, (token.kind == Kind::True).into(), MAY_FOLD),
        _ => return None,
    };
    Some(Step::Operand(Term::computed(builder.constant(ty.machine(), bits), ty).with_flags(flags)))
}

/// Lowers a name that stands for a value.
#[inline(always)]
pub fn load(builder: &mut Builder, scopes: &mut Scopes, cursor: &Cursor, name: Token) -> Option<Operand> {
    let key = Key::at(cursor.file, name);
    let local = scopes.resolve(builder, &cursor.outer, key);
    load_resolved(builder, cursor, key, local)
}

#[inline(always)]
fn load_resolved(builder: &mut Builder, cursor: &Cursor, key: Key, local: Option<Local>) -> Option<Operand> {
    match local {
        Some(local) => variable::load_local(builder, &local),
        None => variable::load_top_level(builder, cursor.outer.top_level.values.get(key)?),
    }
}

/// A constant, a global, an import, or something of which a part is taken.
fn other_name(builder: &mut Builder, scopes: &mut Scopes, cursor: &mut Cursor, name: Token) -> Option<Step> {
    let key = Key::at(cursor.file, name);
    let operand = match scopes.resolve(builder, &cursor.outer, key) {
        Some(Local::Scalar { ty, variable }) => {
            return Some(Step::Operand(Term::variable(builder.load(variable, ty.machine()), variable, ty)));
        }
        local => load_resolved(builder, cursor, key, local)?,
    };
    if let Type::Scalar(ty) = operand.ty {
        return Some(Step::Operand(Term::computed(operand.value, ty).with_flags(MAY_FOLD)));
    }
    take_part(builder, cursor, operand)
}

/// Goes into `whole` by its fields, as far as a scalar or a `[`.
#[inline(always)]
fn take_part(builder: &mut Builder, cursor: &mut Cursor, mut whole: Operand) -> Option<Step> {
    let element = loop {
        match whole.ty {
            Type::Slice { element, .. } | Type::Array { element, .. } => break element,
            Type::Scalar(ty) => return Some(Step::Operand(Term::computed(whole.value, ty))),
            _ => whole = field(builder, cursor, whole)?.load(builder, &cursor.outer.module.shapes),
        }
    };
    cursor.expect(Kind::LeftBracket)?;
    let Some(ty) = Scalar::of_shape(element) else {
        cursor.stacks.wholes.push(whole);
        return Some(Step::Wait(Term::NOTHING, Binding::Brackets));
    };
    cursor.stacks.lengths.push(whole.length);
    Some(Step::Wait(Term::computed(whole.value, ty), Binding::Brackets))
}

/// Takes a dot and the name of one of the fields of `whole`.
#[inline(never)]
pub fn field(builder: &mut Builder, cursor: &mut Cursor, whole: Operand) -> Option<Place> {
    let (record, _, name) = (whole.ty.record()?, cursor.expect(Kind::Dot)?, cursor.expect(Kind::Name)?);
    let place = cursor.outer.top_level.structs.field(record, Key::at(cursor.file, name))?;
    Some(Place::field(builder, whole, cursor.outer.module.shapes[record].fields()[place as usize]))
}

/// Goes on into the struct or the row that `index` picks.
#[inline(never)]
fn take_inner_part(builder: &mut Builder, cursor: &mut Cursor, index: Value) -> Option<Step> {
    let (whole, shapes) = (cursor.stacks.wholes.pop()?, &cursor.outer.module.shapes);
    let element = Place::element(builder, shapes, whole, whole.ty.element()?, index).load(builder, shapes);
    take_part(builder, cursor, element)
}

fn open_call(builder: &mut Builder, cursor: &mut Cursor, name: Token) -> Option<Step> {
    let &callee = cursor.outer.top_level.functions.get_token(cursor.file, name)?;
    cursor.stacks.calls.push((callee, cursor.stacks.arguments.len()));
    cursor.at += 1;
    if cursor.peek().kind != Kind::RightParen {
        return Some(Step::Wait(Term::NOTHING, Binding::Arguments));
    }
    cursor.at += 1;
    close_call(builder, cursor)
}

fn close_call(builder: &mut Builder, cursor: &mut Cursor) -> Option<Step> {
    let (callee, first) = cursor.stacks.calls.pop()?;
    let (given, result) = (cursor.stacks.arguments.drain(first..), Scalar::of_shape(callee.signature.result)?);
    (given.len() == cursor.outer.top_level.parameters(callee.signature).len()).then_some(())?;
    let run = builder.arguments(given);
    Some(Step::Operand(Term::computed(builder.add(Inst::call(callee.function, result.machine(), run)), result)))
}

/// Takes a cast, or else the token that ends `term` directly inside `bracket`, which is then no longer open.
#[inline(never)]
pub fn end(builder: &mut Builder, cursor: &mut Cursor, bracket: Waiting, term: Term) -> Option<Step> {
    let token = cursor.peek();
    match (bracket.binding, token.kind) {
        (Binding::Arguments, Kind::Comma | Kind::RightParen) => {
            let &(callee, first) = cursor.stacks.calls.last()?;
            let parameters = cursor.outer.top_level.parameters(callee.signature);
            let &Type::Scalar(ty) = parameters.get(cursor.stacks.arguments.len() - first)? else { return None };
            let value = fit(builder, cursor, term, ty)?;
            cursor.stacks.arguments.push(value);
            cursor.at += 1;
            match token.kind {
                Kind::Comma => Some(Step::Wait(Term::NOTHING, Binding::Arguments)),
                _ => close_call(builder, cursor),
            }
        }
        (Binding::Brackets, Kind::RightBracket) if term.ty().is_integer() => {
            let ty = bracket.left.ty();
            cursor.at += 1;
            if ty == Scalar::Void {
                return take_inner_part(builder, cursor, term.value());
            }
            place::check_index(builder, term.value(), cursor.stacks.lengths.pop()?);
            let (base, index) = builder.fold_index(bracket.left.value(), term.value(), ty.machine());
            Some(Step::Operand(Term::computed(place::load(builder, ty, base, index), ty)))
        }
        (_, Kind::Name) if token.is_word(cursor.file, "as") && !term.is_literal() => {
            cursor.at += 1;
            let to = cursor
                .outer
                .top_level
                .scalar_named(cursor.file, cursor.take())
                .filter(|to| to.is_number() && term.ty().is_number())?;
            Some(Step::Operand(term.converted(builder.convert(term.value(), term.ty().machine(), to.machine()), to)))
        }
        _ => None,
    }
}

pub fn unary(builder: &mut Builder, operator: Kind, term: Term) -> Option<Term> {
    let (op, types) = prefix(operator);
    let value = types.holds(term.ty()).then(|| builder.add(Inst::unary(op, term.ty().machine(), term.value())))?;
    Some(Term::computed(value, term.ty()).with_flags(if term.flags() == 0 { 0 } else { term.flags() | MAY_FOLD }))
}

/// The binary operator at the token `operator`, whose right operand is just behind the cursor.
pub fn binary(
    builder: &mut Builder,
    cursor: &Cursor,
    mut left: Term,
    operator: usize,
    mut right: Term,
) -> Option<Term> {
    let kind = cursor.tokens[operator].kind;
    if let (op @ (Op::ShiftLeft | Op::ShiftRight), _) = OPERATORS[kind as usize] {
        (!left.is_literal() && left.ty().is_integer() && right.ty().is_integer()).then_some(())?;
        let value = builder.add(Inst::binary(op, left.ty().machine(), left.value(), right.value()));
        return Some(Term::computed(value, left.ty()).with_flags(MAY_FOLD));
    }
    // Of two literals, the integer takes the float's type.
    let gives_type = |term: Term| !term.is_literal() || term.ty() == Scalar::Double;
    if right.is_literal() && gives_type(left) {
        fit(builder, cursor, right, left.ty())?;
        right = right.converted(right.value(), left.ty());
    } else if left.ty() != right.ty() && gives_type(right) {
        retype_literal(builder, cursor.file, left, right.ty(), cursor.tokens[operator - 1])?;
        left = left.converted(left.value(), right.ty());
    }
    RULES[kind as usize].apply(builder, left, right)
}

/// The term that is just behind the cursor, if it is a `ty` or can become one.
#[inline(always)]
pub fn fit(builder: &mut Builder, cursor: &Cursor, term: Term, ty: Scalar) -> Option<Value> {
    if !term.has_type(ty) {
        retype_literal(builder, cursor.file, term, ty, cursor.previous())?;
    }
    Some(term.value())
}

/// Gives `term` the type `ty`, if it is the one literal `last` and fits.
#[inline(never)]
fn retype_literal(builder: &mut Builder, file: File, term: Term, ty: Scalar, last: Token) -> Option<()> {
    let bits = builder.function().constant(term.value())?;
    (term.is_literal() && (last.kind == Kind::Float || last.kind.is_integer_literal())).then_some(())?;
    let is_negative = term.ty() == Scalar::Int && (bits as i64) < 0;
    builder.set_constant(term.value(), ty.machine(), number_bits(file, last, is_negative, ty)?);
    Some(())
}
