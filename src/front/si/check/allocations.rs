//! Local arrays whose lengths are known only at run time.
//!
//! The runtime links each to the one before, so that leaving any number of them takes one call.

use super::context::Context;
use crate::ir::{self, Builder, FirstUse, FunctionId, Inst, Op, RuntimeFunction, ShapeId, Value, VariableId};

/// Those in scope, oldest first. Earlier regions may have more.
#[derive(Default)]
pub struct Allocations(Vec<Allocation>);

#[derive(Clone, Copy)]
struct Allocation {
    address: VariableId,
    /// How many scopes were open at its declaration.
    depth: usize,
    /// The runtime's, which is kept here so that closing a scope needs no module.
    release: FunctionId,
}

impl Allocations {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The address of `length` new elements.
    pub fn allocate(&self, cx: &mut Context, element: ShapeId, length: Value) -> Value {
        let (size, previous) = (cx.shapes().size(element), self.newest(cx));
        let (allocate, builder) = (runtime(cx, RuntimeFunction::Allocate), &mut *cx.builder);
        let most = builder.int(i32::MAX as u32);
        builder.add(Inst::binary(Op::CheckBound, ir::Type::Void, length, most));
        let size = builder.int(size);
        let previous = match previous {
            Some(variable) => load_number(builder, variable),
            None => builder.constant(ir::Type::U64, 0),
        };
        let run = builder.arguments([length, size, previous].into_iter());
        let address = builder.add(Inst::call(allocate, ir::Type::U64, run));
        builder.convert(address, ir::Type::U64, ir::Type::Ptr)
    }

    /// Says that `address` holds what [`Allocations::allocate`] gave last, while `depth` scopes are open.
    pub fn add(&mut self, cx: &Context, address: VariableId, depth: usize) {
        self.0.push(Allocation { address, depth, release: runtime(cx, RuntimeFunction::Release) });
    }

    /// Releases and forgets those of the scope that has just closed, which leaves `depth` open.
    #[inline(always)]
    pub fn close_scope(&mut self, builder: &mut Builder, depth: usize) {
        if self.0.last().is_some_and(|newest| newest.depth > depth) {
            let kept = self.0.partition_point(|allocation| allocation.depth <= depth);
            self.release_after(builder, kept);
            self.0.truncate(kept);
        }
    }

    /// Releases all but the oldest `kept`, if control can be here.
    #[inline(never)]
    pub fn release_after(&self, builder: &mut Builder, kept: usize) {
        if let Some(newest) = self.0[kept..].last() {
            release(builder, newest.release, newest.address, self.0.len() - kept);
        }
    }

    /// Releases all of the function's, as it returns.
    #[inline(always)]
    pub fn release_all(&self, cx: &mut Context) {
        let count = self.0.len() + cx.outer.earlier.map_or(0, |earlier| earlier.allocated.count as usize);
        if count > 0 {
            self.release_newest(cx, count);
        }
    }

    #[inline(never)]
    fn release_newest(&self, cx: &mut Context, count: usize) {
        if let Some(newest) = self.newest(cx) {
            let function = runtime(cx, RuntimeFunction::Release);
            release(cx.builder, function, newest, count);
        }
    }

    fn newest(&self, cx: &mut Context) -> Option<VariableId> {
        let earlier = cx.outer.earlier.map(|earlier| earlier.allocated).filter(|allocated| allocated.count > 0);
        let own = self.0.last().map(|newest| newest.address);
        own.or_else(|| Some(cx.builder.import(earlier?.newest, ir::Type::Ptr, FirstUse::Load)))
    }
}

fn runtime(cx: &Context, function: RuntimeFunction) -> FunctionId {
    cx.outer.module.runtime(function).expect("every layer can allocate")
}

fn load_number(builder: &mut Builder, address: VariableId) -> Value {
    let address = builder.load(address, ir::Type::Ptr);
    builder.convert(address, ir::Type::Ptr, ir::Type::U64)
}

fn release(builder: &mut Builder, function: FunctionId, newest: VariableId, count: usize) {
    if builder.has_block() {
        let arguments = [load_number(builder, newest), builder.int(count as u32)];
        let run = builder.arguments(arguments.into_iter());
        builder.add(Inst::call(function, ir::Type::Void, run));
    }
}
