//! The open blocks of a body: the locals that each declares, and whether control can leave it by its end.

use super::allocations::Allocations;
use super::context::{Context, Outer};
use super::earlier::Shared;
use super::operand::SliceVariables;
use super::types::{Scalar, Type};
use crate::front::name_table::{Key, Mark, ScopedTable};
use crate::front::si::syntax::Token;
use crate::ir::{Builder, FirstUse, FrameMark, LocalArray, Name, ShapeId, Value, VariableId};
use crate::support::source::{File, Problem, Span, excerpt};

#[derive(Clone, Copy)]
pub enum Local {
    Scalar {
        ty: Scalar,
        variable: VariableId,
    },
    /// The variable of a `for`.
    Counter {
        ty: Scalar,
        variable: VariableId,
    },
    Slice {
        element: ShapeId,
        writable: bool,
        variables: SliceVariables,
        /// Whether it is an array with a run-time length.
        is_allocated: bool,
    },
    ArrayParameter {
        element: ShapeId,
        writable: bool,
        len: u32,
        address: VariableId,
    },
    /// A reference, or a copy that the caller has made.
    StructParameter {
        record: ShapeId,
        writable: bool,
        address: VariableId,
    },
    Array {
        element: ShapeId,
        len: u32,
        room: LocalArray,
    },
    Struct {
        record: ShapeId,
        room: LocalArray,
    },
    /// Its declaration had an error.
    Error,
}

impl Local {
    /// The array or struct of type `ty` that lies in `room`.
    pub fn in_frame(ty: Type, room: LocalArray) -> Local {
        match ty {
            Type::Array { element, len, .. } => Local::Array { element, len, room },
            Type::Struct { record, .. } => Local::Struct { record, room },
            _ => Local::Error,
        }
    }
}

#[derive(Clone, Copy)]
struct Bound {
    local: Local,
    /// How many scopes were open at its declaration, or [`IMPORTED`].
    depth: u32,
}

const IMPORTED: u32 = u32::MAX;

/// What to restore when a block closes.
#[derive(Clone, Copy)]
struct Scope {
    locals: Mark,
    frame: FrameMark,
    was_final: bool,
}

#[derive(Default)]
pub struct Scopes {
    locals: ScopedTable<Bound>,
    parameter_count: usize,
    open: Vec<Scope>,
    pub(super) allocations: Allocations,
    /// Whether the innermost block holds a final statement: one that the language says control cannot pass.
    is_final: bool,
    /// Whether [`Scopes::resume`] came at the end of the nodes, so that the next ones may begin with dead code.
    must_resume: bool,
}

impl Scopes {
    pub fn clear(&mut self) {
        self.locals.restore(Mark::default());
        self.open.clear();
        self.allocations.clear();
        (self.is_final, self.must_resume) = (false, false);
    }

    #[inline(always)]
    pub fn open(&mut self, builder: &Builder) {
        let was_final = std::mem::take(&mut self.is_final);
        self.open.push(Scope { locals: self.locals.mark(), frame: builder.frame_mark(), was_final });
    }

    /// Closes the innermost block, and says whether it held a final statement.
    #[inline(always)]
    pub fn close(&mut self, builder: &mut Builder) -> bool {
        let scope = self.open.pop().expect("the parser matches braces");
        self.allocations.close_scope(builder, self.open.len());
        self.locals.restore(scope.locals);
        builder.restore_frame(scope.frame);
        std::mem::replace(&mut self.is_final, scope.was_final)
    }

    /// Closes a block that is a statement by itself.
    pub fn end_bare_block(&mut self, cx: &mut Context, at: u32) {
        self.is_final |= self.close(cx.builder);
        self.resume(cx, at + 1);
    }

    #[inline]
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// Says whether the statement that has just ended is final.
    #[inline(always)]
    pub fn end_statement(&mut self, is_final: bool) {
        self.is_final |= is_final;
    }

    /// After a statement that may have ended its IR block: if the node `next` begins dead code, gives that a block.
    #[inline(always)]
    pub fn resume(&mut self, cx: &mut Context, next: u32) {
        match cx.nodes.get(next as usize) {
            Some(node) if node.role.closes_block() || cx.builder.has_block() => {}
            Some(_) => cx.builder.start_unreachable(),
            None => self.must_resume = true,
        }
    }

    /// Finishes a [`Scopes::resume`] that came at the end of the nodes before these.
    #[inline]
    pub fn begin_nodes(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.must_resume) {
            self.resume(cx, 0);
        }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&Local> {
        self.locals.table().get(key).map(|bound| &bound.local)
    }

    #[inline(always)]
    pub fn get_token(&self, file: File, name: Token) -> Option<&Local> {
        self.locals.table().get_token(file, name).map(|bound| &bound.local)
    }

    /// As [`Scopes::get`], but in a region it may import a local of an earlier one.
    #[inline(always)]
    pub fn resolve(&mut self, builder: &mut Builder, outer: &Outer, key: Key) -> Option<Local> {
        self.get(key)
            .copied()
            .or_else(|| Some(self.import(builder, outer, outer.earlier?.get(key)?, key, FirstUse::Load)))
    }

    /// As [`Scopes::resolve`], for the target of an assignment whose value has been lowered.
    #[inline(always)]
    pub fn resolve_target(&mut self, builder: &mut Builder, outer: &Outer, key: Key) -> Option<Local> {
        let store = if self.open.is_empty() { FirstUse::Store } else { FirstUse::ConditionalStore };
        self.get(key).copied().or_else(|| Some(self.import(builder, outer, outer.earlier?.get(key)?, key, store)))
    }

    /// The name leaves with the innermost scope, like any other, and is imported again if it is needed.
    #[inline(never)]
    fn import(&mut self, builder: &mut Builder, outer: &Outer, shared: Shared, key: Key, first_use: FirstUse) -> Local {
        let local = shared.import(builder, outer.module, first_use);
        self.locals.bind_new(key, Bound { local, depth: IMPORTED });
        local
    }

    /// Outside every block: the locals that `let`s have declared, in order.
    pub fn outermost(&self) -> impl Iterator<Item = (Key<'_>, Local)> + Clone {
        let own = self.locals.table().iter().skip(self.parameter_count).filter(|(_, bound)| bound.depth == 0);
        own.map(|(key, bound)| (key, bound.local))
    }

    /// Says that the names so far are the parameters.
    pub fn end_parameters(&mut self) {
        self.parameter_count = self.locals.table().len();
    }

    /// The newest names, to suggest one for a misspelling.
    pub fn candidates(&self) -> impl Iterator<Item = String> {
        self.locals.table().candidates()
    }

    /// Has the innermost scope release the array that was allocated last, whose `address` is stored.
    pub(super) fn add_allocation(&mut self, cx: &Context, address: VariableId) {
        self.allocations.add(cx, address, self.open.len());
    }

    /// Makes `name` a local of the innermost scope.
    #[inline]
    pub fn bind(&mut self, cx: &mut Context, name: Token, local: Local) {
        let depth = self.open.len() as u32;
        let hidden = self.locals.bind(Key::at(cx.file, name), Bound { local, depth });
        if hidden.is_some_and(|hidden| hidden.depth == depth) {
            redeclared(cx, name.span(cx.file));
        }
    }

    /// Declares a scalar variable that starts as `value`.
    #[inline]
    pub fn declare_scalar(&mut self, cx: &mut Context, name: Token, ty: Scalar, value: Value) {
        let variable = cx.builder.declare(Name::borrowed(name.span(cx.file)), ty.machine());
        cx.builder.store(value, variable);
        self.bind(cx, name, if ty == Scalar::Error { Local::Error } else { Local::Scalar { ty, variable } });
    }
}

#[cold]
fn redeclared(cx: &mut Context, name: Span) {
    let message = format!("`{}` is already declared in this block", excerpt(cx.file.slice(name)));
    cx.report(Problem::new(name, message).with_help("choose another name, or assign to it without `let`"));
}
