//! Lowers runs of the commonest nodes: scalar variables, small integers, the operators between them, and assignments.
//!
//! A run keeps its operands as single words on a stack of its own, and gives any that are left to the general one.

use super::lowering::{Lowering, State};
use super::names::Name;
use super::operand::{Class, Operand};
use super::operator::OPERATORS;
use super::variable::{Local, Storage};
use crate::ir::{Inst, Op, Type, Value, id, index};
use crate::source::File;
use crate::syntax::{Kind, Node, Role, literal};

const DEEPEST: usize = 16;

/// A value, then two bytes that are equal for loads of one variable, its type, and its flags.
#[derive(Clone, Copy)]
struct Plain(u64);

const LITERAL: u8 = 1;
/// It is zero, or `constant-fold` may change it.
const SUSPECT: u8 = 2;
const ONE: u8 = 4;

impl Plain {
    #[inline(always)]
    fn new(value: Value, tag: usize, ty: Type, flags: u8) -> Plain {
        Plain(index(value) as u64 | u64::from(tag as u16) << 32 | (ty as u64) << 48 | u64::from(flags) << 56)
    }

    #[inline(always)]
    fn value(self) -> Value {
        id(self.0 as u32)
    }

    #[inline(always)]
    fn type_number(self) -> u8 {
        (self.0 >> 48) as u8
    }

    #[inline(always)]
    fn flags(self) -> u8 {
        (self.0 >> 56) as u8
    }
}

impl Lowering<'_> {
    /// Lowers the nodes from `start` up to `end`.
    pub fn walk(&mut self, start: usize, end: usize) {
        let (nodes, file) = (&self.nodes[..end], self.file);
        let (mut stack, mut at) = ([Plain(0); DEEPEST], start);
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
fn run(state: &mut State, file: File, nodes: &[Node], mut at: usize, stack: &mut [Plain; DEEPEST]) -> usize {
    let (mut depth, node_of_value) = (0, (at as u32).wrapping_sub(state.builder.function.insts.len() as u32));
    let State { builder, locals, .. } = state;
    while let Some(&node) = nodes.get(at) {
        // Two-way branches predict better than one jump through a table.
        if node.role == Role::Binary {
            let Some(&[left, right]) = stack.get(..depth).and_then(|taken| taken.last_chunk()) else { break };
            let (op, types) = OPERATORS[node.kind as usize];
            if left.type_number() != right.type_number() || !types.holds_number(left.type_number()) {
                break;
            }
            let ty = if op.is_comparison() { Type::Bool } else { Type::ALL[usize::from(left.type_number())] };
            let value = builder.function.insts.alloc(Inst::binary(op, ty, left.value(), right.value()));
            let neutral = if matches!(op, Op::Mul | Op::Div) { SUSPECT | ONE } else { SUSPECT };
            let are_twins = (op == Op::Sub) & ((left.0 ^ right.0) >> 32 == 0);
            let (both, mut flags) = (left.flags() & right.flags() & LITERAL, 0);
            if ((left.flags() | right.flags()) & neutral | both | u8::from(are_twins)) != 0 {
                builder.function.to_fold.push(value);
                flags = SUSPECT | if op.is_comparison() { 0 } else { both };
            }
            depth -= 1;
            stack[(depth - 1) % DEEPEST] = Plain::new(value, index(value), ty, flags);
        } else if node.kind == Kind::Name {
            let Some(&Local { storage, ty, .. }) = locals.table.get(Name::at(file, node.token())) else { break };
            match (node.role, storage) {
                (Role::Variable, Storage::Scalar(variable) | Storage::Counter(variable)) if depth < DEEPEST => {
                    stack[depth] = Plain::new(builder.load(variable, ty), index(variable), ty, 0);
                    depth += 1;
                }
                (Role::Assign, Storage::Scalar(variable)) if depth == 1 && stack[0].type_number() == ty as u8 => {
                    builder.store(stack[0].value(), variable);
                    depth = 0;
                }
                _ => break,
            }
        } else if (node.role, node.kind) == (Role::Integer, Kind::Integer)
            && depth < DEEPEST
            && let Some(number) = literal::short_decimal(file.from(node.start), node.len.into())
            && number <= i32::MAX as u64
        {
            let flags = [LITERAL | SUSPECT, LITERAL | ONE, LITERAL][number.min(2) as usize];
            stack[depth] = Plain::new(builder.int(number as u32), 0, Type::Int, flags);
            depth += 1;
        } else {
            break;
        }
        at += 1;
    }
    for plain in &stack[..depth] {
        let (value, untyped) = (plain.value(), state.untyped.len() as u32);
        let class = if plain.flags() & LITERAL != 0 { Class::SmallLiteral } else { Class::Typed };
        let (node, ty) = (node_of_value.wrapping_add(index(value) as u32), Type::ALL[usize::from(plain.type_number())]);
        state.operands.push(Operand { value, node, untyped, ty, class });
    }
    at
}
