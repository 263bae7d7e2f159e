//! `alloca`, and arrays of a run-time length.
//!
//! No code frees such an array. The next one simply goes below the newest that is still in scope, and below the *floor*,
//! which is the end of what `alloca` has given.

use super::Parser;
use super::lessons::Lesson;
use super::operand::{Operand, Place};
use crate::front::c::lex::NONE;
use crate::front::c::types::Ty;
use crate::ir::{Inst, Intrinsic, Op, Type, VariableId};

impl Parser<'_> {
    fn stack_end(&mut self) -> Operand {
        self.builder.function_mut().has_dynamic_stack = true;
        self.builder.leave_lowered();
        let ignored = self.address(Place::NULL);
        let end = self.builder.add(Inst::new_intrinsic(Intrinsic::StackEnd, Type::Ptr, ignored));
        self.convert(Operand::value(end, Ty::VOID_POINTER), Ty::ULONG)
    }

    pub(super) fn lay_floor(&mut self) {
        let end = self.stack_end();
        self.function.floor = Some(self.keep(end));
    }

    fn floor(&mut self) -> Operand {
        self.function.floor.map(|floor| Operand::held(floor, Ty::ULONG)).unwrap_or_else(|| {
            self.stacks.lessons.new.push(Lesson::GrowsStack);
            self.hold(Operand::size(0))
        })
    }

    /// Ends the stack `size` bytes or more below the number `top`, and gives that end as a number.
    fn end_stack_below(&mut self, top: Operand, size: Operand, alignment: u32) -> Operand {
        let mask = Operand::size(u64::from(alignment.max(Intrinsic::STACK_STEP)).wrapping_neg());
        let start = self.compute(Op::Sub, top, size);
        let end = self.compute(Op::And, start, mask);
        let pointer = self.convert(end, Ty::VOID_POINTER);
        let place = self.pointed_to(pointer);
        self.intrinsic(Intrinsic::SetStackEnd, place);
        end
    }

    pub(super) fn align_stack(&mut self) {
        let end = self.stack_end();
        self.end_stack_below(end, Operand::size(0), 1);
    }

    pub(super) fn allocate(&mut self, size: Operand) -> Operand {
        let (size, floor, top) = (self.convert(size, Ty::ULONG), self.floor(), self.stack_end());
        let end = self.end_stack_below(top, size, 1);
        self.set(floor, end);
        self.convert(end, Ty::VOID_POINTER)
    }

    /// The address of a new array, which the next declaration will name.
    pub(super) fn grow_array(&mut self, ty: Ty, alignment: u32) -> VariableId {
        while self
            .stacks
            .grown
            .pop_if(|(index, _)| self.scopes.declared.get(*index as usize).is_none_or(|it| it.end != NONE))
            .is_some()
        {}
        let (size, mut top) = (self.size_of(ty), self.floor());
        if let Some(&(_, newest)) = self.stacks.grown.last() {
            let newest = self.convert(Operand::held(newest, Ty::VOID_POINTER), Ty::ULONG);
            top = self.compute(Op::Min, top, newest);
        }
        let end = self.end_stack_below(top, size, alignment);
        let address = self.convert(end, Ty::VOID_POINTER);
        let variable = self.keep(address);
        self.stacks.grown.push((self.scopes.declared.len() as u32, variable));
        variable
    }
}
