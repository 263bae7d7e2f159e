//! The inner loop of the direct path: scalar variables, small integers, parentheses and binary operators.

use crate::front::si::check::lowering::Lowering;
use crate::front::si::check::operator::OPERATORS;
use crate::front::si::check::top_level::Callee;
use crate::front::si::check::variable::{Local, Storage};
use crate::front::si::syntax::{Binding, CLOSES, Kind, Token, literal};
use crate::ir::builder::Builder;
use crate::ir::{Inst, Op, Type, Value, VariableId, id, index};

/// The most operators and brackets that may be open at once.
const DEEPEST: usize = 32;

/// A scalar, and what tells whether `constant-fold` need look at its user.
#[derive(Clone, Copy)]
pub struct Plain {
    pub value: Value,
    pub ty: Type,
    pub flags: u8,
    /// It is equal for two loads of one variable, and seldom otherwise.
    pub tag: u32,
}

/// It is made of literals, so its place may yet change its type.
pub const LITERAL: u8 = 1;
/// It may be zero, or `constant-fold` may change it.
pub const SUSPECT: u8 = 2;
const ONE: u8 = 4;

impl Plain {
    pub const NOTHING: Plain = Plain { value: id(0), ty: Type::Void, flags: 0, tag: 0 };

    #[inline(always)]
    pub fn variable(value: Value, variable: VariableId, ty: Type) -> Plain {
        Plain { value, ty, flags: 0, tag: index(variable) as u32 }
    }

    #[inline(always)]
    pub fn computed(value: Value, ty: Type) -> Plain {
        Plain { value, ty, flags: 0, tag: !(index(value) as u32) }
    }

    #[inline(always)]
    pub fn integer(value: Value, magnitude: u64) -> Plain {
        const FLAGS: &[u8; 3] = &[LITERAL | SUSPECT, LITERAL | ONE, LITERAL];
        Plain { value, ty: Type::I32, flags: FLAGS[magnitude.min(2) as usize], tag: 0 }
    }
}

/// An operator and its left operand, or an open bracket.
#[derive(Clone, Copy)]
pub struct Waiting {
    pub left: Plain,
    pub token: u32,
    pub kind: Kind,
    pub binding: Binding,
}

pub struct Stack {
    /// The first is `Outermost`.
    waiting: [Waiting; DEEPEST],
    /// The open calls, each with where its part of `arguments` begins.
    pub(super) calls: Vec<(Callee, usize)>,
    pub(super) arguments: Vec<Value>,
}

impl Default for Stack {
    fn default() -> Stack {
        let outermost = Waiting { left: Plain::NOTHING, token: 0, kind: Kind::End, binding: Binding::Outermost };
        Stack { waiting: [outermost; DEEPEST], calls: Vec::new(), arguments: Vec::new() }
    }
}

pub struct Cursor<'a> {
    pub tokens: &'a [Token],
    pub at: usize,
    pub stack: &'a mut Stack,
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    #[inline(always)]
    pub fn take(&mut self) -> Token {
        self.at += 1;
        self.tokens[self.at - 1]
    }

    #[inline(always)]
    pub fn expect(&mut self, kind: Kind) -> Option<Token> {
        Some(self.take()).filter(|token| token.kind == kind)
    }
}

/// What the tokens so far have led to.
pub enum Step {
    Operand(Plain),
    /// An operand must follow.
    Wait(Plain, Binding),
}

/// What the loop needs to know of a token that follows an operand.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Rule {
    /// By the type of the operands; `Void` if it takes no such.
    results: [Type; Type::ALL.len()],
    op: Op,
    /// The loosest operators that it closes.
    binding: Binding,
    /// It may fold if either operand has one of these flags, or if their tags are equal and this is not zero.
    neutral: u8,
    for_twins: u8,
    /// The flags that its result keeps, if both operands have them.
    keeps: u8,
}

pub static RULES: [Rule; Kind::COUNT] = {
    let blank =
        Rule { results: [Type::Void; _], op: Op::Nop, binding: Binding::Nothing, neutral: 0, for_twins: 0, keeps: 0 };
    let (mut rules, mut at) = ([blank; _], 0);
    while at < Kind::COUNT * Type::ALL.len() {
        let (kind, ty) = (at % Kind::COUNT, Type::ALL[at / Kind::COUNT]);
        let ((op, types), rule) = (OPERATORS[kind], &mut rules[kind]);
        if types.holds(ty) {
            rule.results[ty as usize] = if op.is_comparison() { Type::Bool } else { ty };
        }
        (rule.op, rule.binding) = (op, CLOSES[kind]);
        rule.neutral = if matches!(op, Op::Mul | Op::Div) { SUSPECT | ONE } else { SUSPECT };
        (rule.for_twins, rule.keeps) = (matches!(op, Op::Sub) as u8, if op.is_comparison() { 0 } else { LITERAL });
        at += 1;
    }
    rules[Kind::Comma as usize].binding = Binding::Conditional;
    rules[Kind::RightBracket as usize].binding = Binding::Conditional;
    // Only `as` may follow an operand.
    rules[Kind::Name as usize].binding = Binding::Prefix;
    rules
};

impl Rule {
    /// Adds the instruction, if the operands share a type that it takes.
    #[inline(always)]
    pub fn apply(&self, builder: &mut Builder, left: Plain, right: Plain) -> Option<Plain> {
        let ty = self.results[right.ty as usize];
        if left.ty != right.ty || ty == Type::Void {
            return None;
        }
        let value = builder.function.insts.alloc(Inst::binary(self.op, ty, left.value, right.value));
        let both = left.flags & right.flags & LITERAL;
        let twins = std::hint::select_unpredictable(left.tag == right.tag, self.for_twins, 0);
        let mut result = Plain::computed(value, ty);
        if (left.flags | right.flags) & self.neutral | both | twins != 0 {
            builder.note_fold_candidate(value);
            result.flags = SUSPECT | both & self.keeps;
        }
        Some(result)
    }
}

impl Lowering<'_> {
    /// Takes an expression, up to a `;`, `,`, `)` or `]` that is not its own.
    #[inline(never)]
    pub(super) fn direct_expression(&mut self, cursor: &mut Cursor) -> Option<Plain> {
        let (tokens, file, mut at, mut depth) = (cursor.tokens, self.file, cursor.at, 0);
        loop {
            let token = tokens[at];
            at += 1;
            let mut step = if token.kind == Kind::Name
                && let Some(&Local { storage: Storage::Scalar(variable) | Storage::Counter(variable), ty, .. }) =
                    self.state.locals.table.get_token(file, token)
            {
                Step::Operand(Plain::variable(self.state.builder.load(variable, ty), variable, ty))
            } else if token.kind == Kind::Integer
                && let Some(number) = literal::small_decimal(file.from(token.start), token.len.into())
            {
                Step::Operand(Plain::integer(self.state.builder.int(number), number.into()))
            } else if token.kind == Kind::LeftParen {
                Step::Wait(Plain::NOTHING, Binding::Parentheses)
            } else {
                cursor.at = at;
                let step = self.rare_operand(token, cursor)?;
                at = cursor.at;
                step
            };
            let (left, binding) = loop {
                let mut operand = match step {
                    Step::Operand(operand) => operand,
                    Step::Wait(left, binding) => break (left, binding),
                };
                let next = tokens[at].kind;
                let binding = RULES[next as usize].binding;
                let innermost = loop {
                    let open = &cursor.stack.waiting[depth % DEEPEST];
                    if open.binding < binding {
                        break open;
                    }
                    depth -= 1;
                    operand = match RULES[open.kind as usize].apply(&mut self.state.builder, open.left, operand) {
                        Some(result) => result,
                        None => {
                            cursor.at = at;
                            self.rare_operation(depth + 1, operand, cursor)?
                        }
                    };
                };
                at += 1;
                if (Binding::Equality..=Binding::Product).contains(&binding) {
                    break (operand, binding);
                } else if innermost.binding == Binding::Outermost && binding == Binding::Conditional {
                    cursor.at = at - 1;
                    return Some(operand);
                } else if innermost.binding == Binding::Parentheses && next == Kind::RightParen {
                    (step, depth) = (Step::Operand(operand), depth - 1);
                } else {
                    let innermost = *innermost;
                    cursor.at = at - 1;
                    step = self.after_operand(innermost, operand, cursor)?;
                    (at, depth) = (cursor.at, depth - usize::from(next != Kind::Name));
                }
            };
            depth += 1;
            *cursor.stack.waiting.get_mut(depth)? =
                Waiting { left, token: at as u32 - 1, kind: tokens[at - 1].kind, binding };
        }
    }

    /// Finishes the operator that waits at `depth`, whose operands the inner loop has not taken.
    #[inline(never)]
    fn rare_operation(&mut self, depth: usize, operand: Plain, cursor: &Cursor) -> Option<Plain> {
        match cursor.stack.waiting[depth] {
            Waiting { binding: Binding::Prefix, kind, .. } => self.plain_unary(kind, operand),
            Waiting { left, token, .. } => self.rare_binary(left, token as usize, operand, cursor),
        }
    }
}
