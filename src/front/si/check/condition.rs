//! `&&`, `||`, `!` and `?:`. A condition becomes jumps, and a value only where something needs one.

use super::lowering::Lowering;
use super::operand::{Class, Operand};
use crate::front::si::syntax::{Kind, Node, Role};
use crate::ir::builder::{Exits, Outcomes};
use crate::ir::{BlockId, BlockKind, Inst, Op, Type, VariableId, id, index};

/// An open `?:`.
#[derive(Clone, Copy)]
pub struct Conditional {
    if_false: Exits,
    end: BlockId,
    /// Where the arms leave their value. A slice's length goes in the next variable.
    result: VariableId,
}

impl Lowering<'_> {
    /// Pops a condition, and ends the current block with its test.
    #[inline(always)]
    pub fn pop_test(&mut self) -> Outcomes {
        if self.state.operands.pop_if(|operand| operand.class == Class::Jumps).is_some() {
            return self.pop_outcomes();
        }
        let condition = self.pop_as(Type::Bool);
        self.state.builder.branch(condition)
    }

    fn pop_outcomes(&mut self) -> Outcomes {
        self.state.outcomes.pop().expect("a condition's jumps are on their stack")
    }

    pub fn logical_left(&mut self, node: Node) {
        let left = self.pop_test();
        let undecided = if node.kind == Kind::AndAnd { left.if_true } else { left.if_false };
        self.state.builder.start_at(undecided, BlockKind::Other);
        self.state.outcomes.push(left);
    }

    pub fn logical(&mut self, at: u32, node: Node) {
        let mut both = self.pop_test();
        let left = self.pop_outcomes();
        if node.kind == Kind::AndAnd {
            both.if_false = self.state.builder.join(left.if_false, both.if_false);
        } else {
            both.if_true = self.state.builder.join(left.if_true, both.if_true);
        }
        self.push_outcomes(at, both);
    }

    pub fn not(&mut self, at: u32) {
        if self.state.operands.last().is_some_and(|operand| operand.class == Class::Jumps) {
            let Outcomes { if_true, if_false } = self.pop_test();
            return self.push_outcomes(at, Outcomes { if_true: if_false, if_false: if_true });
        }
        let operand = self.pop_as(Type::Bool);
        self.push_result(at, Inst::unary(Op::Not, Type::Bool, operand));
    }

    /// Leaves the condition as jumps if the next node only tests it. Otherwise makes a bool of it.
    fn push_outcomes(&mut self, at: u32, outcomes: Outcomes) {
        let is_tested = |next: &Node| next.role.is_test() || (next.role == Role::Unary && next.kind == Kind::Bang);
        if self.nodes.get(at as usize + 1).is_some_and(is_tested) {
            self.state.outcomes.push(outcomes);
            return self.push(at, Class::Jumps, Type::Bool, id(0));
        }
        self.release_idle_temporaries();
        let builder = &mut self.state.builder;
        let (result, end) = (builder.temporary(Type::Bool), builder.new_block(BlockKind::IfEnd));
        for (exits, kind, bits) in [(outcomes.if_true, BlockKind::IfThen, 1), (outcomes.if_false, BlockKind::IfElse, 0)]
        {
            builder.start_at(exits, kind);
            let value = builder.add(Inst::constant(Type::Bool, bits));
            builder.store(value, result);
            builder.jump(end);
        }
        builder.start(end);
        let value = builder.load(result, Type::Bool);
        self.push(at, Class::Typed, Type::Bool, value);
    }

    /// With nothing on the stacks, no made-up variable holds a value that is still needed.
    fn release_idle_temporaries(&mut self) {
        if self.state.operands.is_empty() && self.state.conditionals.is_empty() {
            self.state.builder.release_temporaries();
        }
    }

    pub fn question(&mut self) {
        let Outcomes { if_true, if_false } = self.pop_test();
        self.release_idle_temporaries();
        self.state.builder.start_at(if_true, BlockKind::IfThen);
        let end = self.state.builder.new_block(BlockKind::IfEnd);
        self.state.conditionals.push(Conditional { if_false, end, result: id(0) });
    }

    /// The first arm stays on the stack, since the second may give it its type.
    pub fn otherwise(&mut self) {
        let arm = *self.state.operands.last().expect("the first arm is on the stack");
        let builder = &mut self.state.builder;
        let open = self.state.conditionals.last_mut().expect("a `?` is open");
        if arm.is_sequence() {
            open.result = builder.temporary(Type::Ptr);
            builder.temporary(Type::I32);
        } else {
            // A literal arm needs room for whichever type it takes.
            open.result = builder.temporary(if arm.is_literal() { Type::I64 } else { arm.ty });
        }
        let open = *open;
        self.finish_arm(open, arm);
        self.state.builder.start_at(open.if_false, BlockKind::IfElse);
    }

    fn finish_arm(&mut self, open: Conditional, arm: Operand) {
        self.state.builder.store(arm.value, open.result);
        if arm.is_sequence() {
            self.state.builder.store(arm.length(), length_variable(open.result));
        }
        self.state.builder.jump(open.end);
    }

    pub fn conditional(&mut self, at: u32) {
        let open = self.state.conditionals.pop().expect("a `?` is open");
        let (second, first) = (self.pop(), self.pop());
        let (first, second) = self.unify(first, second);
        let void_arm = [first, second].into_iter().find(|arm| arm.is(|ty| ty == Type::Void));
        if void_arm.map(|arm| self.reject(arm, "a value", None)).is_some() || !self.share_type(at, first, second) {
            self.state.builder.fall_into(open.end);
            return self.push_invalid(at);
        }
        self.finish_arm(open, second);
        let builder = &mut self.state.builder;
        builder.start(open.end);
        if first.is_sequence() {
            let class = if first.is_writable() && second.is_writable() { Class::Slice } else { Class::ConstSlice };
            return self.push_slice_variable(at, class, first.ty, open.result);
        }
        builder.function.variables[open.result].ty = first.ty;
        if first.is_literal() {
            builder.function.variables[open.result].loads += 1;
            return self.extend_literal(at, first, Inst::read(Op::Load, first.ty, open.result));
        }
        let value = builder.load(open.result, first.ty);
        self.push(at, Class::Typed, first.ty, value);
    }
}

/// The variable that holds the length of the slice whose address is in `address`.
pub fn length_variable(address: VariableId) -> VariableId {
    id(index(address) as u32 + 1)
}
