//! The inner loop of the direct path: scalar variables, small integers, parentheses and binary operators.

use super::cursor::{Cursor, DEEPEST, Step, Waiting};
use super::operand;
use super::term::{RULES, Term};
use crate::front::si::check::{Local, Scopes};
use crate::front::si::syntax::{Binding, Kind, literal};
use crate::ir::Builder;

/// Takes an expression, up to a `;`, `,`, `)` or `]` that is not its own.
#[inline(never)]
pub fn expression(builder: &mut Builder, scopes: &mut Scopes, cursor: &mut Cursor) -> Option<Term> {
    // The position stays in a register, and goes through the cursor only around the rarer steps.
    let (tokens, file, mut at, mut depth) = (cursor.tokens, cursor.file, cursor.at, 0);
    loop {
        let token = tokens[at];
        at += 1;
        let mut step = if token.kind == Kind::Name
            && let Some(&(Local::Scalar { ty, variable } | Local::Counter { ty, variable })) =
                scopes.get_token(file, token)
        {
            Step::Operand(Term::variable(builder.load(variable, ty.machine()), variable, ty))
        } else if token.kind == Kind::Integer
            && let Some(number) = literal::small_decimal(file.from(token.start), token.len.into())
        {
            Step::Operand(Term::integer(builder.int(number), number.into()))
        } else if token.kind == Kind::LeftParen {
            Step::Wait(Term::NOTHING, Binding::Parentheses)
        } else {
            cursor.at = at;
            let step = operand::begin(builder, scopes, cursor, token)?;
            at = cursor.at;
            step
        };
        let (left, binding) = loop {
            let mut term = match step {
                Step::Operand(term) => term,
                Step::Wait(left, binding) => break (left, binding),
            };
            let next = tokens[at].kind;
            let binding = RULES[next as usize].binding;
            let innermost = loop {
                // `depth` is always below `DEEPEST`. The remainder only spares a bounds check.
                let open = &cursor.stacks.waiting[depth % DEEPEST];
                if open.binding < binding {
                    break open;
                }
                depth -= 1;
                term = match RULES[open.kind as usize].apply(builder, open.left, term) {
                    Some(result) => result,
                    None => {
                        cursor.at = at;
                        finish_operator(builder, cursor, depth + 1, term)?
                    }
                };
            };
            at += 1;
            if (Binding::Equality..=Binding::Product).contains(&binding) {
                break (term, binding);
            } else if innermost.binding == Binding::Outermost && binding == Binding::Conditional {
                cursor.at = at - 1;
                return Some(term);
            } else if innermost.binding == Binding::Parentheses && next == Kind::RightParen {
                (step, depth) = (Step::Operand(term), depth - 1);
            } else {
                let innermost = *innermost;
                cursor.at = at - 1;
                step = operand::end(builder, cursor, innermost, term)?;
                // A cast closes no bracket.
                (at, depth) = (cursor.at, depth - usize::from(next != Kind::Name));
            }
        };
        depth += 1;
        *cursor.stacks.waiting.get_mut(depth)? =
            Waiting { left, token: at as u32 - 1, kind: tokens[at - 1].kind, binding };
    }
}

/// Finishes the operator that waits at `depth`, for which no rule applied.
#[inline(never)]
fn finish_operator(builder: &mut Builder, cursor: &Cursor, depth: usize, term: Term) -> Option<Term> {
    match cursor.stacks.waiting[depth] {
        Waiting { binding: Binding::Prefix, kind, .. } => operand::unary(builder, kind, term),
        Waiting { left, token, .. } => operand::binary(builder, cursor, left, token as usize, term),
    }
}
