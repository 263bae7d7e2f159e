//! Blocks, branches, loops, switches and returns.

use super::lowering::Lowering;
use super::names::{Mark, Name, suggestion};
use super::top_level::INVALID;
use super::variable::Storage;
use crate::front::si::syntax::{Kind, Node, Role};
use crate::ir::builder::{Exits, FrameUse, Outcomes};
use crate::ir::{BlockId, BlockKind, Case, Inst, Op, Type, Value, VariableId, id};
use crate::support::source::{Problem, Span, excerpt};

/// Each loop makes a variable's use this many bits weightier, down to `DEEPEST_WEIGHED` loops.
const WEIGHT_BITS_PER_LOOP: usize = 3;
const DEEPEST_WEIGHED: usize = 6;

/// What to restore when a block closes.
#[derive(Clone, Copy)]
pub struct Scope {
    locals: Mark,
    frame: FrameUse,
    was_final: bool,
}

/// An open `if`, with all its `else if`s.
#[derive(Clone, Copy)]
pub struct If {
    end: BlockId,
    /// Where the last condition failed; `None` inside an `else`.
    if_false: Option<Exits>,
    all_final: bool,
    reaches_end: bool,
}

#[derive(Clone, Copy)]
pub struct Loop {
    /// Where an iteration begins.
    start: BlockId,
    /// Where `continue` goes.
    next: BlockId,
    end: BlockId,
    counter: Option<VariableId>,
    is_endless: bool,
    labels: Mark,
}

#[derive(Clone, Copy)]
pub struct Switch {
    inst: Value,
    ty: Type,
    end: BlockId,
    default: Option<BlockId>,
    /// Where its entries of `cases` begin, and where those with no block yet do.
    first_case: usize,
    first_unplaced: usize,
    all_final: bool,
}

#[derive(Clone, Copy)]
pub struct PendingCase {
    case: Case,
    span: Span,
}

impl Lowering<'_> {
    #[inline(always)]
    pub fn open_scope(&mut self) {
        let state = &mut *self.state;
        let was_final = std::mem::take(&mut state.is_final);
        state.scopes.push(Scope { locals: state.locals.mark(), frame: state.builder.frame, was_final });
    }

    /// Closes the innermost block, and says whether it held a final statement.
    #[inline(always)]
    fn close_scope(&mut self) -> bool {
        let scope = self.state.scopes.pop().expect("the parser matches braces");
        self.state.locals.restore(scope.locals);
        self.state.builder.frame = scope.frame;
        std::mem::replace(&mut self.state.is_final, scope.was_final)
    }

    /// If control cannot get here, and the node `next` begins a statement, gives that dead code a block.
    #[inline(always)]
    pub fn reopen(&mut self, next: u32) {
        match self.nodes.get(next as usize) {
            Some(node) if node.role.closes_block() || self.state.builder.current.is_some() => {}
            Some(_) => self.start_dead_block(),
            None => self.state.may_need_block = true,
        }
    }

    pub fn start_dead_block(&mut self) {
        self.state.builder.function.form.note_changed_edges();
        let block = self.state.builder.new_block(BlockKind::Other);
        self.state.builder.start(block);
    }

    pub fn end_block(&mut self, at: u32) {
        self.state.is_final |= self.close_scope();
        self.reopen(at + 1);
    }

    #[inline]
    pub fn begin_if(&mut self, Outcomes { if_true, if_false }: Outcomes) {
        self.state.builder.start_at(if_true, BlockKind::IfThen);
        let end = self.state.builder.new_block(BlockKind::IfEnd);
        self.state.ifs.push(If { end, if_false: Some(if_false), all_final: true, reaches_end: false });
        self.open_scope();
    }

    /// Closes a branch of the innermost `if`, and takes that off its stack.
    #[inline(always)]
    fn end_branch(&mut self) -> If {
        let mut open = self.state.ifs.pop().expect("the parser matches braces");
        open.all_final &= self.close_scope();
        open.reaches_end |= self.state.builder.jump(open.end);
        open
    }

    #[inline]
    pub fn begin_else(&mut self) {
        let mut open = self.end_branch();
        self.state.builder.start_at(open.if_false.take().expect("an `else` follows a condition"), BlockKind::IfElse);
        self.state.ifs.push(open);
        self.open_scope();
    }

    /// The scope that the `else` opened serves the new branch.
    pub fn begin_else_if(&mut self, Outcomes { if_true, if_false }: Outcomes) {
        self.state.builder.start_at(if_true, BlockKind::IfThen);
        self.state.ifs.last_mut().expect("an `if` is open").if_false = Some(if_false);
    }

    #[inline]
    pub fn end_if(&mut self, at: u32) {
        let open = self.end_branch();
        match open.if_false {
            Some(exits) => self.state.builder.direct(exits, open.end),
            None => self.state.is_final |= open.all_final,
        }
        if open.reaches_end || open.if_false.is_some() {
            self.state.builder.start(open.end);
        } else {
            self.reopen(at + 1);
        }
    }

    /// Starts the loop's first block, of that `kind`.
    fn begin_loop(&mut self, kind: BlockKind, counter: Option<VariableId>) {
        let state = &mut *self.state;
        let labels = state.labels.mark();
        if let Some(label) = state.label.take() {
            state.labels.bind(Name::at(self.file, label.token()), state.loops.len());
        }
        let start = state.builder.new_block(kind);
        let next = if counter.is_some() { state.builder.new_block(BlockKind::LoopStep) } else { start };
        let end = state.builder.new_block(BlockKind::LoopEnd);
        state.builder.fall_into(start);
        state.loops.push(Loop { start, next, end, counter, is_endless: kind == BlockKind::LoopBody, labels });
        self.weigh_by_depth();
    }

    fn weigh_by_depth(&mut self) {
        self.state.builder.weight = 1 << (WEIGHT_BITS_PER_LOOP * self.state.loops.len().min(DEEPEST_WEIGHED));
    }

    fn begin_loop_body(&mut self, test: Outcomes) {
        self.state.builder.direct(test.if_false, self.state.loops.last().expect("a loop is open").end);
        self.state.builder.start_at(test.if_true, BlockKind::LoopBody);
    }

    pub fn begin_while(&mut self) {
        self.begin_loop(BlockKind::LoopTest, None);
    }

    pub fn begin_while_body(&mut self, test: Outcomes) {
        self.begin_loop_body(test);
        self.open_scope();
    }

    pub fn begin_forever(&mut self) {
        self.begin_loop(BlockKind::LoopBody, None);
        self.open_scope();
    }

    pub fn begin_for(&mut self, at: u32, node: Node) {
        let bounds = self.pop_pair(at, "an integer as a bound", Type::is_integer);
        let (ty, first, limit) =
            bounds.map_or((INVALID, id(0), id(0)), |(first, limit)| (first.ty, first.value, limit.value));
        self.open_scope();
        let builder = &mut self.state.builder;
        builder.keep_temporaries();
        let counter = builder.declare(node.token().span(self.file), ty);
        let constant = bounds.and_then(|_| builder.function.constant(limit));
        let saved_limit = constant.is_none().then(|| builder.declare(Span::default(), ty));
        builder.store(first, counter);
        match saved_limit {
            Some(variable) => builder.store(limit, variable),
            None => builder.function.form.note_unused(limit),
        }
        self.bind(node.token(), ty, Storage::Counter(counter));

        self.begin_loop(BlockKind::LoopTest, Some(counter));
        let builder = &mut self.state.builder;
        let current = builder.load(counter, ty);
        let limit = match saved_limit {
            Some(variable) => builder.load(variable, ty),
            None => builder.add(Inst::constant(ty, constant.unwrap_or_default())),
        };
        let goes_on = builder.add(Inst::binary(Op::Less, Type::Bool, current, limit));
        let test = builder.branch(goes_on);
        self.begin_loop_body(test);
    }

    pub fn end_loop(&mut self) {
        self.close_scope();
        let open = self.state.loops.pop().expect("the parser matches braces");
        let builder = &mut self.state.builder;
        // Nothing may lead to the step, or out of `while (true)`.
        if builder.current.is_none() || open.is_endless {
            builder.function.form.note_changed_edges();
        }
        if let Some(counter) = open.counter {
            let ty = builder.function.variables[counter].ty;
            builder.fall_into(open.next);
            let (current, one) = (builder.load(counter, ty), builder.add(Inst::constant(ty, 1)));
            let next = builder.add(Inst::binary(Op::Add, ty, current, one));
            builder.store(next, counter);
        }
        builder.jump(open.start);
        builder.start(open.end);
        self.state.labels.restore(open.labels);
        self.state.is_final |= open.is_endless;
        self.weigh_by_depth();
    }

    /// A `break` or a `continue`.
    pub fn leave_iteration(&mut self, at: u32, node: Node) {
        let label = self.state.label.take();
        let depth = match label {
            Some(label) => self.state.labels.table.get(Name::at(self.file, label.token())).copied(),
            None => self.state.loops.len().checked_sub(1),
        };
        let Some(depth) = depth else { return self.no_such_loop(at, label.is_some()) };
        let open = &mut self.state.loops[depth];
        open.is_endless &= node.role != Role::Break;
        self.state.builder.jump(if node.role == Role::Break { open.end } else { open.next });
        self.reopen(at + 1);
    }

    #[cold]
    fn no_such_loop(&mut self, at: u32, is_labelled: bool) {
        if is_labelled {
            let label = self.text(at - 1);
            let help = suggestion(&label, self.state.labels.table.candidates());
            self.error_with_help(at - 1, format!("no enclosing loop has the label `{label}`"), help);
        } else {
            let help = (!self.state.switches.is_empty()).then_some("a case ends at its `}`, and never falls through");
            self.error_with_help(at, format!("`{}` outside a loop", self.text(at)), help);
        }
    }

    pub fn begin_switch(&mut self, at: u32) {
        let count = self.close_arguments();
        if count != 1 {
            self.error(at, "a `switch` takes one value");
            self.abandon_call(at, count);
        }
        let value = self.pop();
        let value = self.require(value, "an integer to switch on", Type::is_integer);
        let inst = self.state.builder.terminate(Inst::unary(Op::Switch, Type::Void, value.value));
        let (end, first_case) = (self.state.builder.new_block(BlockKind::SwitchEnd), self.state.cases.len());
        let ty = value.ty;
        self.state.switches.push(Switch {
            inst,
            ty,
            end,
            default: None,
            first_case,
            first_unplaced: first_case,
            all_final: true,
        });
    }

    pub fn case_value(&mut self) {
        let Switch { ty, end, .. } = *self.state.switches.last().expect("a switch is open");
        let span = self.span(self.state.operands.last().expect("a case has a value").node);
        if let Some(bits) = self.end_constant(ty) {
            self.state.cases.push(PendingCase { case: Case { bits, target: end }, span });
        }
    }

    pub fn begin_case(&mut self, node: Node) {
        let state = &mut *self.state;
        let (block, open) =
            (state.builder.new_block(BlockKind::Case), state.switches.last_mut().expect("a switch is open"));
        state.cases[open.first_unplaced..].iter_mut().for_each(|pending| pending.case.target = block);
        open.first_unplaced = state.cases.len();
        if node.kind == Kind::Else {
            open.default = Some(block);
        }
        state.builder.start(block);
        self.open_scope();
    }

    pub fn end_case(&mut self) {
        let is_final = self.close_scope();
        let open = self.state.switches.last_mut().expect("a switch is open");
        open.all_final &= is_final;
        self.state.builder.jump(open.end);
    }

    pub fn end_switch(&mut self) {
        let Switch { inst, ty, end, default, first_case, all_final, .. } =
            self.state.switches.pop().expect("a switch is open");
        self.state.cases[first_case..].sort_unstable_by_key(|pending| (ty.number(pending.case.bits), pending.span));
        for later in first_case + 1..self.state.cases.len() {
            let PendingCase { case, span } = self.state.cases[later];
            if case.bits == self.state.cases[later - 1].case.bits && !self.has_enough_problems() {
                self.report(Problem::new(span, format!("this switch already has a case for {}", ty.number(case.bits))));
            }
        }
        let function = &mut self.state.builder.function;
        if default.is_some() {
            function.form.note_changed_edges();
        }
        let first = function.cases.len();
        function.cases.extend(self.state.cases.drain(first_case..).map(|pending| pending.case));
        function.cases.push(Case { bits: 0, target: default.unwrap_or(end) });
        function.insts[inst] = Inst::switch(function.insts[inst].value(0), first..function.cases.len());
        self.state.builder.start(end);
        self.state.is_final |= all_final && default.is_some();
    }

    #[inline]
    pub fn return_value(&mut self, at: u32) {
        let mut result = self.state.builder.function.result;
        if result == Type::Void {
            let help = "give the function a result type, as in `fn f(): int`";
            self.error_with_help(at, "a `void` function cannot return a value", Some(help));
            result = INVALID;
        }
        let value = self.pop_as(result);
        self.leave_function(at, Inst::unary(Op::Return, Type::Void, value));
    }

    pub fn return_void(&mut self, at: u32) {
        let result = self.state.builder.function.result;
        if !matches!(result, Type::Void | INVALID) {
            self.error(at, format!("this function must return a value of type `{result}`"));
        }
        self.leave_function(at, Inst::bare(Op::ReturnVoid));
    }

    #[inline(always)]
    pub fn leave_function(&mut self, at: u32, terminator: Inst) {
        self.state.builder.terminate(terminator);
        self.state.is_final = true;
        self.reopen(at + 1);
    }

    pub fn end_function(&mut self) {
        if self.state.builder.sequences != 0 {
            self.state.builder.function.form.leave_tree();
        }
        let result = self.state.builder.function.result;
        if !self.state.is_final && !matches!(result, Type::Void | INVALID) {
            let name = excerpt(self.file.slice(self.state.name));
            let message = format!("`{name}` can reach its end without returning a value of type `{result}`");
            self.report(
                Problem::new(self.state.name, message)
                    .with_help("add a `return` at the end, or end with `while (true)`"),
            );
        }
        if self.state.builder.current.is_some() {
            self.state.builder.terminate(Inst::bare(if result == Type::Void {
                Op::ReturnVoid
            } else {
                Op::Unreachable
            }));
        }
    }
}
