//! `while`, `for`, `break` and `continue`.

use super::context::Context;
use super::operand::Operand;
use super::operands::Operands;
use super::scopes::{Local, Scopes};
use super::switch::Switches;
use super::types::Scalar;
use crate::front::name_table::{Key, Mark, ScopedTable};
use crate::front::si::syntax::{Node, Role, Token};
use crate::ir::{self, BlockId, BlockKind, Builder, Inst, Name, Op, Outcomes, VariableId};
use crate::support::suggestion::suggestion;

#[derive(Default)]
pub struct Loops {
    open: Vec<Loop>,
    /// The index in `open` of each label.
    labels: ScopedTable<usize>,
    /// The label of the loop, `break` or `continue` that comes next.
    label: Option<Token>,
}

#[derive(Clone, Copy)]
struct Loop {
    /// Where an iteration begins.
    start: BlockId,
    /// Where `continue` goes.
    next: BlockId,
    end: BlockId,
    counter: Option<VariableId>,
    /// Whether it is a `while (true)` with no `break` so far.
    is_endless: bool,
    labels: Mark,
    /// How many arrays with a run-time length are in scope around it.
    allocations: usize,
}

impl Loops {
    pub fn clear(&mut self) {
        self.open.clear();
        self.labels.restore(Mark::default());
        self.label = None;
    }

    pub fn set_label(&mut self, label: Token) {
        self.label = Some(label);
    }

    /// Starts the loop's first block, of that `kind`.
    fn begin(&mut self, cx: &mut Context, scopes: &Scopes, kind: BlockKind, counter: Option<VariableId>) {
        let (builder, labels) = (&mut *cx.builder, self.labels.mark());
        if let Some(label) = self.label.take() {
            self.labels.bind(Key::at(cx.file, label), self.open.len());
        }
        let start = builder.new_block(kind);
        let next = if counter.is_some() { builder.new_block(BlockKind::LoopStep) } else { start };
        let end = builder.new_block(BlockKind::LoopEnd);
        builder.fall_into(start);
        let (is_endless, allocations) = (kind == BlockKind::LoopBody, scopes.allocations.count());
        self.open.push(Loop { start, next, end, counter, is_endless, labels, allocations });
        builder.set_loop_depth(self.open.len());
    }

    fn begin_body(&self, builder: &mut Builder, test: Outcomes) {
        builder.patch(test.if_false, self.open.last().expect("a loop is open").end);
        builder.start_at(test.if_true, BlockKind::LoopBody);
    }

    pub fn begin_while(&mut self, cx: &mut Context, scopes: &Scopes) {
        self.begin(cx, scopes, BlockKind::LoopTest, None);
    }

    pub fn begin_while_body(&self, builder: &mut Builder, scopes: &mut Scopes, test: Outcomes) {
        self.begin_body(builder, test);
        scopes.open(builder);
    }

    pub fn begin_forever(&mut self, cx: &mut Context, scopes: &mut Scopes) {
        self.begin(cx, scopes, BlockKind::LoopBody, None);
        scopes.open(cx.builder);
    }

    pub fn begin_for(&mut self, cx: &mut Context, operands: &mut Operands, scopes: &mut Scopes, at: u32, name: Token) {
        let bounds = operands.pop_pair(cx, at, "an integer as a bound", Scalar::is_integer);
        let (first, limit) = bounds.unwrap_or((Operand::ERROR, Operand::ERROR));
        let (builder, scalar) = (&mut *cx.builder, first.ty.scalar());
        let ty = scalar.machine();
        scopes.open(builder);
        let counter = builder.declare_among_others(Name::borrowed(name.span(cx.file)), ty);
        let constant_limit = bounds.and_then(|_| builder.function().constant(limit.value));
        let saved_limit = constant_limit.is_none().then(|| builder.declare_among_others(Name::default(), ty));
        builder.store(first.value, counter);
        match saved_limit {
            Some(variable) => builder.store(limit.value, variable),
            None => builder.discard(limit.value),
        }
        scopes.bind(cx, name, bounds.map_or(Local::Error, |_| Local::Counter { ty: scalar, variable: counter }));

        // No value may live into a loop, so the limit is loaded or written again.
        self.begin(cx, scopes, BlockKind::LoopTest, Some(counter));
        let builder = &mut *cx.builder;
        let current = builder.load(counter, ty);
        let limit = match saved_limit {
            Some(variable) => builder.load(variable, ty),
            None => builder.constant(ty, constant_limit.unwrap_or_default()),
        };
        let goes_on = builder.add(Inst::binary(Op::Less, ir::Type::Bool, current, limit));
        let test = builder.branch(goes_on);
        self.begin_body(builder, test);
    }

    pub fn end(&mut self, builder: &mut Builder, scopes: &mut Scopes) {
        scopes.close(builder);
        let open = self.open.pop().expect("the parser matches braces");
        // Nothing may lead to the step, or out of `while (true)`.
        if !builder.has_block() || open.is_endless {
            builder.expect_unreachable_blocks();
        }
        if let Some(counter) = open.counter {
            let ty = builder.function().variables[counter].ty;
            builder.fall_into(open.next);
            let (current, one) = (builder.load(counter, ty), builder.constant(ty, 1));
            let next = builder.add(Inst::binary(Op::Add, ty, current, one));
            builder.store(next, counter);
        }
        builder.jump(open.start);
        builder.start(open.end);
        builder.set_loop_depth(self.open.len());
        self.labels.restore(open.labels);
        scopes.end_statement(open.is_endless);
    }

    /// A `break` or a `continue`.
    pub fn leave_iteration(&mut self, cx: &mut Context, scopes: &mut Scopes, switches: &Switches, at: u32, node: Node) {
        let label = self.label.take();
        let depth = match label {
            Some(label) => self.labels.table().get(Key::at(cx.file, label)).copied(),
            None => self.open.len().checked_sub(1),
        };
        let Some(depth) = depth else {
            return if label.is_some() { self.unknown_label(cx, at - 1) } else { outside_loops(cx, switches, at) };
        };
        let open = &mut self.open[depth];
        open.is_endless &= node.role != Role::Break;
        scopes.allocations.release_after(cx.builder, open.allocations);
        cx.builder.jump(if node.role == Role::Break { open.end } else { open.next });
        scopes.resume(cx, at + 1);
    }

    #[cold]
    fn unknown_label(&self, cx: &mut Context, at: u32) {
        let label = cx.text(at);
        let help = suggestion(&label, self.labels.table().candidates());
        cx.error_with_help(at, format!("no enclosing loop has the label `{label}`"), help);
    }
}

#[cold]
fn outside_loops(cx: &mut Context, switches: &Switches, at: u32) {
    let help = switches.is_any_open().then_some("a case ends at its `}`, and never falls through");
    cx.error_with_help(at, format!("`{}` outside a loop", cx.text(at)), help);
}
