//! A compact, read-only copy of a function, which every thread may inline.

use bumpalo::Bump;

use super::{Block, BlockKind, Case, Function, FunctionId, Inst, Op, Type, Value, Variable, id};

/// A function in normal form, before SSA.
#[derive(Clone, Copy)]
pub struct Frozen<'a> {
    pub insts: &'a [Inst],
    pub blocks: &'a [Block],
    pub variables: &'a [Variable],
    pub arguments: &'a [Value],
    pub cases: &'a [Case],
    pub positions: &'a [u32],
    pub result: Type,
    pub variable_bytes: u32,
    pub array_bytes: u32,
    /// The size that inlining counts.
    pub weight: usize,
    parameter_count: u32,
}

impl<'a> Frozen<'a> {
    /// Copies a function that is in normal form. It gives `None` for one that is never inlined: one in SSA, with a tail
    /// call or an unusual frame, or with local arrays and no call whose inlining might let them become variables.
    pub fn new(function: &Function, bump: &'a Bump) -> Option<Self> {
        assert!(function.form.is_normal());
        let keeps_arrays = function.array_bytes > 0 && !function.has_any(&[Op::Call]);
        let is_fit = |inst: &Inst| !matches!(inst.op, Op::Phi | Op::Param | Op::TailCall);
        let is_pinned = function.has_dynamic_stack || function.may_return_twice;
        (!keeps_arrays && !is_pinned && function.insts.values().all(is_fit)).then(|| Frozen {
            insts: bump.alloc_slice_copy(function.all_insts()),
            blocks: bump.alloc_slice_fill_iter(function.blocks.values().copied()),
            variables: bump.alloc_slice_fill_iter(function.variables.values().copied()),
            arguments: bump.alloc_slice_copy(&function.arguments),
            cases: bump.alloc_slice_copy(&function.cases),
            positions: bump.alloc_slice_copy(&function.positions),
            weight: function.insts.len(),
            parameter_count: function.parameter_count,
            result: function.result,
            variable_bytes: function.variable_bytes,
            array_bytes: function.array_bytes,
        })
    }

    pub fn with_weight(self, weight: usize) -> Self {
        Frozen { weight, ..self }
    }

    /// Overwrites `function` with the one that was frozen.
    pub fn thaw(&self, function: &mut Function) {
        function.clear();
        function.insts.extend(self.insts.iter().copied());
        function.blocks.extend(self.blocks.iter().copied());
        function.layout.extend((0..self.blocks.len() as u32).map(id::<Block>));
        function.variables.extend(self.variables.iter().copied());
        function.arguments.extend(self.arguments);
        function.cases.extend(self.cases);
        function.positions.extend(self.positions);
        (function.parameter_count, function.result) = (self.parameter_count, self.result);
        (function.variable_bytes, function.array_bytes) = (self.variable_bytes, self.array_bytes);
        function.form.enter_normal();
    }

    /// The place and callee of the first call from the instruction at `start` on.
    pub fn next_call(&self, start: usize) -> Option<(usize, FunctionId)> {
        (start..).zip(&self.insts[start..]).find(|(_, inst)| inst.op == Op::Call).map(|(at, call)| (at, call.callee()))
    }

    pub fn has_loop(&self) -> bool {
        self.blocks.iter().any(|block| block.kind == BlockKind::LoopBody)
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> + use<'a> {
        self.insts.iter().filter(|inst| inst.op == Op::Call).map(Inst::callee)
    }
}
