//! Lowers runs of the commonest nodes: scalar variables, small integers, the operators between them, and assignments.
//!
//! A run keeps its operands on a stack of its own, and gives any that are left to the general one.

use super::lowering::{Lowering, State};
use super::operand::{Class, Operand};
use super::operator::OPERATORS;
use super::variable::{Local, Storage};
use crate::ir::{Inst, Op, Type, Value, id, index};
use crate::source::File;
use crate::syntax::{Kind, Node, Role, literal};

const DEEPEST: usize = 16;

#[derive(Clone, Copy)]
struct Plain {
    value: Value,
    /// It is equal for two loads of one variable, and seldom otherwise.
    tag: u16,
    ty: Type,
    flags: u8,
}

const LITERAL: u8 = 1;
/// It is zero, or `constant-fold` may change it.
const SUSPECT: u8 = 2;
const ONE: u8 = 4;

/// What a run needs to know of an operator.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Rule {
    /// By the type of the operands; `Void` if it takes no such.
    results: [Type; Type::ALL.len()],
    op: Op,
    /// It may fold if either operand has one of these flags, or if their tags are equal and this is not zero.
    neutral: u8,
    for_twins: u8,
    /// The flags that its result keeps, if both operands have them.
    keeps: u8,
}

static RULES: [Rule; Kind::COUNT] = {
    let mut rules = [Rule { results: [Type::Void; _], op: Op::Nop, neutral: 0, for_twins: 0, keeps: 0 }; _];
    let mut at = 0;
    while at < Kind::COUNT * Type::ALL.len() {
        let ((op, types), ty, rule) =
            (OPERATORS[at % Kind::COUNT], Type::ALL[at / Kind::COUNT], &mut rules[at % Kind::COUNT]);
        if types.holds(ty) {
            rule.results[ty as usize] = if op.is_comparison() { Type::Bool } else { ty };
        }
        rule.neutral = if matches!(op, Op::Mul | Op::Div) { SUSPECT | ONE } else { SUSPECT };
        (rule.op, rule.for_twins, rule.keeps) =
            (op, matches!(op, Op::Sub) as u8, if op.is_comparison() { 0 } else { LITERAL });
        at += 1;
    }
    rules
};

impl Lowering<'_> {
    /// Lowers the nodes from `start` up to `end`.
    pub fn walk(&mut self, start: usize, end: usize) {
        let (nodes, file) = (&self.nodes[..end], self.file);
        let (mut stack, mut at) = ([Plain { value: id(0), tag: 0, ty: Type::Void, flags: 0 }; DEEPEST], start);
        while at < end {
            if matches!(nodes[at].role, Role::Variable | Role::Integer) && self.state.in_constant.is_none() {
                at = run(self.state, file, nodes, at, &mut stack);
            }
            if let Some(&node) = nodes.get(at) {
                self.node(at as u32, node);
                at += 1;
            }
        }
    }
}

/// Returns the first node that it leaves. Each node that it takes gives one instruction.
#[inline(always)]
fn run(state: &mut State, file: File, nodes: &[Node], start: usize, stack: &mut [Plain; DEEPEST]) -> usize {
    let (mut depth, node_of_value) = (0usize, (start as u32).wrapping_sub(state.builder.function.insts.len() as u32));
    let State { builder, locals, .. } = state;
    let mut rest = &nodes[start..];
    while let [node, after @ ..] = rest {
        // Two-way branches predict better than one jump through a table.
        if node.role == Role::Binary {
            let Some([left, right]) = stack.get_mut(depth.wrapping_sub(2)..).and_then(|top| top.first_chunk_mut())
            else {
                break;
            };
            let rule = &RULES[node.kind as usize];
            let ty = rule.results[left.ty as usize];
            if left.ty != right.ty || ty == Type::Void {
                break;
            }
            let value = builder.function.insts.alloc(Inst::binary(rule.op, ty, left.value, right.value));
            let (both, twins) =
                (left.flags & right.flags & LITERAL, if left.tag == right.tag { rule.for_twins } else { 0 });
            let may_fold = (left.flags | right.flags) & rule.neutral | both | twins != 0;
            *left = Plain { value, tag: !(index(value) as u16), ty, flags: 0 };
            if may_fold {
                builder.function.to_fold.push(value);
                left.flags = SUSPECT | both & rule.keeps;
            }
            depth -= 1;
        } else if node.role == Role::Variable {
            let Some((top, &Local { storage: Storage::Scalar(variable) | Storage::Counter(variable), ty, .. })) =
                stack.get_mut(depth).zip(locals.table.get_token(file, node.token()))
            else {
                break;
            };
            *top = Plain { value: builder.load(variable, ty), tag: index(variable) as u16, ty, flags: 0 };
            depth += 1;
        } else if node.kind == Kind::Integer {
            let number = literal::short_decimal(file.from(node.start), node.len.into());
            let number = number.filter(|&number| node.role == Role::Integer && number <= i32::MAX as u64);
            let Some((top, number)) = stack.get_mut(depth).zip(number) else { break };
            const FLAGS: &[u8; 3] = &[LITERAL | SUSPECT, LITERAL | ONE, LITERAL];
            *top = Plain {
                value: builder.int(number as u32),
                tag: 0,
                ty: Type::Int,
                flags: FLAGS[number.min(2) as usize],
            };
            depth += 1;
        } else if node.role == Role::Assign
            && depth == 1
            && let Some(&Local { storage: Storage::Scalar(variable), ty, .. }) =
                locals.table.get_token(file, node.token())
            && stack[0].ty == ty
        {
            builder.store(stack[0].value, variable);
            depth = 0;
        } else {
            break;
        }
        rest = after;
    }
    for &Plain { value, ty, flags, .. } in &stack[..depth] {
        let class = if flags & LITERAL != 0 { Class::SmallLiteral } else { Class::Typed };
        let (node, untyped) = (node_of_value.wrapping_add(index(value) as u32), state.untyped.len() as u32);
        state.operands.push(Operand { value, node, untyped, ty, class });
    }
    nodes.len() - rest.len()
}
