//! Variables: their places in the frame, and how busy each is.

use super::Builder;
use crate::ir::{Inst, Name, Op, Type, Value, Variable, VariableId, loop_weight};

/// Further loops add nothing to a use's weight.
const DEEPEST_WEIGHED: usize = 6;

/// How much of the frame the open scopes use.
#[derive(Clone, Copy, Default)]
pub struct FrameMark {
    variables: u32,
    pub(super) arrays: u32,
}

impl Builder {
    #[inline(always)]
    pub fn frame_mark(&self) -> FrameMark {
        self.frame
    }

    /// Frees the places of the variables and arrays that were declared since `mark`.
    #[inline(always)]
    pub fn restore_frame(&mut self, mark: FrameMark) {
        self.frame = mark;
    }

    /// A variable that lasts to the end of the scope, and is stored next, when no other value is live. It may share its
    /// place with this statement's temporaries.
    #[inline]
    pub fn declare(&mut self, name: Name, ty: Type) -> VariableId {
        let (variable, end) = self.place(name, ty, self.frame.variables);
        self.frame.variables = end;
        let is_outside_loops = self.weight == loop_weight(0);
        self.function.variables[variable].begins_phase = is_outside_loops;
        self.phase += u32::from(is_outside_loops);
        variable
    }

    /// As [`Builder::declare`], for one of several variables that a statement stores.
    #[inline]
    pub fn declare_among_others(&mut self, name: Name, ty: Type) -> VariableId {
        let (variable, end) = self.place(name, ty, self.frame.variables.max(self.temporaries_end));
        self.frame.variables = end;
        variable
    }

    /// A variable with no name, which lasts until [`Builder::release_temporaries`].
    pub fn temporary(&mut self, ty: Type) -> VariableId {
        let (variable, end) = self.place(Name::default(), ty, self.frame.variables.max(self.temporaries_end));
        self.temporaries_end = end;
        variable
    }

    pub fn release_temporaries(&mut self) {
        self.temporaries_end = 0;
    }

    /// Starts statements within an expression. They leave its temporaries alone.
    pub fn enter_inner_statements(&mut self) -> FrameMark {
        let (outer, variables) = (self.frame, self.frame.variables.max(self.temporaries_end));
        self.frame = FrameMark { variables, arrays: self.array_bytes_in_use() };
        outer
    }

    /// What they have declared lasts as the expression's temporaries do.
    pub fn leave_inner_statements(&mut self, outer: FrameMark) {
        self.temporaries_end = self.frame.variables.max(self.temporaries_end);
        self.temporary_arrays_end = self.array_bytes_in_use();
        self.frame = outer;
    }

    /// Makes the finished function one phase, since an edge may lead back to anywhere.
    pub fn forget_phases(&mut self) {
        self.function.variables.values_mut().for_each(|it| (it.begins_phase, it.last_phase) = (false, 0));
    }

    /// A new variable at or above the offset `free`, and where it ends.
    #[inline]
    fn place(&mut self, name: Name, ty: Type, free: u32) -> (VariableId, u32) {
        let (offset, size) = (Variable::aligned(ty, free), Variable::size_for(ty));
        self.function.variable_bytes = self.function.variable_bytes.max(offset + size);
        (self.function.variables.alloc(Variable::new(name, ty, offset)), offset + size)
    }

    /// Says how many loops are around the code that follows. Only within one may an edge lead back.
    pub fn set_loop_depth(&mut self, depth: usize) {
        self.weight = loop_weight(depth.min(DEEPEST_WEIGHED));
    }

    #[inline(always)]
    pub fn load(&mut self, variable: VariableId, ty: Type) -> Value {
        self.weigh(variable);
        self.unweighed_load(variable, ty)
    }

    /// A load that gives its variable no more claim to a register.
    #[inline(always)]
    pub fn unweighed_load(&mut self, variable: VariableId, ty: Type) -> Value {
        let loaded = &mut self.function.variables[variable];
        (loaded.loads, loaded.last_phase) = (loaded.loads + 1, self.phase);
        self.add(Inst::read(Op::Load, ty, variable))
    }

    #[inline(always)]
    pub fn store(&mut self, value: Value, variable: VariableId) {
        self.weigh(variable);
        let stored = &mut self.function.variables[variable];
        (stored.stores, stored.last_phase) = (stored.stores + 1, self.phase);
        self.add(Inst::write(Op::Store, value, variable));
    }

    /// Counts one use of `variable` towards its claim to a register.
    #[inline(always)]
    pub fn weigh(&mut self, variable: VariableId) {
        let weight = &mut self.function.variables[variable].weight;
        *weight = weight.saturating_add(self.weight);
    }
}
