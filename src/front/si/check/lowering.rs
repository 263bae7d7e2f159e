//! The walk over a body's nodes, and the stacks that stand in for recursion.

use super::array::{DeclaredType, List};
use super::condition::Conditional;
use super::control::{If, Loop, PendingCase, Scope, Switch};
use super::literal::Untyped;
use super::names::{Mark, ScopedTable};
use super::operand::Operand;
use super::top_level::Program;
use super::variable::Local;
use crate::front::si::syntax::{Node, Role};
use crate::ir::builder::{Builder, Outcomes};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Span, excerpt};

/// What lasts from one piece of a body to the next. It is cleared, never freed.
#[derive(Default)]
pub struct State {
    pub builder: Builder,
    /// Takes the builder's place while a constant expression is lowered.
    pub other_builder: Builder,
    pub problems: Vec<Problem>,
    /// The name of the function being lowered.
    pub name: Span,

    pub operands: Vec<Operand>,
    pub untyped: Vec<Untyped>,
    /// For each open call, how many operands came before its arguments.
    pub calls: Vec<usize>,
    /// Conditions that exist only as jumps.
    pub outcomes: Vec<Outcomes>,
    pub conditionals: Vec<Conditional>,
    /// While a constant expression is lowered, what `invalid_operands` was before it.
    pub in_constant: Option<usize>,
    /// Counts the operands that had an error, or named something that had one.
    pub invalid_operands: usize,
    /// Scratch for evaluating a constant, and for decoding a string.
    pub numbers: Vec<u64>,
    pub bytes: Vec<u8>,

    pub locals: ScopedTable<Local>,
    /// The index in `loops` of each label.
    pub labels: ScopedTable<usize>,
    pub label: Option<Node>,
    pub declared_type: Option<DeclaredType>,
    pub list: List,
    /// The size of all the function's arrays so far.
    pub array_total: u64,

    pub scopes: Vec<Scope>,
    pub ifs: Vec<If>,
    pub loops: Vec<Loop>,
    pub switches: Vec<Switch>,
    pub cases: Vec<PendingCase>,
    /// Whether the innermost block holds a final statement.
    pub is_final: bool,
    /// Whether the last piece ended with a statement that control cannot pass.
    pub may_need_block: bool,
}

impl State {
    pub fn inst_count(&self) -> usize {
        self.builder.function.insts.len()
    }

    /// Forgets the last body, which an error may have cut short anywhere.
    pub fn begin(&mut self, name: Span) {
        self.builder.begin();
        self.operands.clear();
        self.untyped.clear();
        self.calls.clear();
        self.outcomes.clear();
        self.conditionals.clear();
        self.locals.restore(Mark::default());
        self.labels.restore(Mark::default());
        self.scopes.clear();
        self.ifs.clear();
        self.loops.clear();
        self.switches.clear();
        self.cases.clear();
        self.name = name;
        self.array_total = 0;
        (self.in_constant, self.label, self.declared_type) = (None, None, None);
        (self.is_final, self.may_need_block) = (false, false);
    }
}

pub struct Lowering<'a> {
    pub state: &'a mut State,
    pub program: Program<'a>,
    pub file: File<'a>,
    pub nodes: &'a [Node],
}

impl Lowering<'_> {
    /// Lowers all the nodes. With `positions`, it also notes where each instruction comes from.
    pub fn run(&mut self, positions: bool) {
        if std::mem::take(&mut self.state.may_need_block) {
            self.reopen(0);
        }
        if !positions {
            // One statement can hold a million errors. A constant is walked to its end, which its caller pops.
            let must_finish = self.state.in_constant.is_some();
            for (at, &node) in (0..).zip(self.nodes) {
                self.node(at, node);
                if self.has_enough_problems() && !must_finish {
                    break;
                }
            }
            return;
        }
        for (at, &node) in (0..).zip(self.nodes) {
            self.node(at, node);
            if self.state.in_constant.is_none() {
                let function = &mut self.state.builder.function;
                function.positions.resize(function.insts.len(), node.start);
            }
        }
    }

    #[inline(never)]
    fn node(&mut self, at: u32, node: Node) {
        match node.role {
            Role::Variable => self.variable(at, node),
            Role::Binary => self.binary(at, node),
            Role::Integer => self.integer(at, node, false),
            Role::NegativeInteger => self.integer(at, node, true),
            Role::Float => self.float(at),
            Role::String => self.string(at),
            Role::Boolean => self.boolean(at, node),
            Role::Unary => self.unary(at, node),
            Role::Cast | Role::CastLiteral => self.cast(at, node),
            Role::LogicalLeft => self.logical_left(node),
            Role::Logical => self.logical(at, node),
            Role::Question => self.question(),
            Role::Otherwise => self.otherwise(),
            Role::Conditional => self.conditional(at),
            Role::Arguments => self.state.calls.push(self.state.operands.len()),
            Role::Call => self.call(at, node),
            Role::Index => self.index(at),
            Role::OpenBound => self.open_bound(at),
            Role::Slice => self.slice(at),

            Role::TypeName => self.type_name(node),
            Role::SliceType => self.slice_type(node),
            Role::Constant => self.begin_constant(),
            Role::ArrayType => self.array_type(at, node),
            Role::List => self.list(at),
            Role::Element => self.element(),
            Role::Let => self.let_value(at, node),
            Role::LetZero => self.let_zero(at, node),
            Role::LetList => self.let_list(node),
            Role::Assign => self.assign(at, node),
            Role::Place | Role::ReadPlace => self.place(at, node.role == Role::ReadPlace),
            Role::AssignElement => self.assign_element(),
            Role::Discard => self.discard(),
            Role::Return => self.return_value(at),
            Role::ReturnVoid => self.return_void(at),
            Role::Label => self.state.label = Some(node),
            Role::Break | Role::Continue => self.leave_iteration(at, node),

            Role::Block => self.open_scope(),
            Role::If => self.with_test(Self::begin_if),
            Role::Else => self.begin_else(),
            Role::ElseIf => self.with_test(Self::begin_else_if),
            Role::While => self.begin_while(),
            Role::WhileBody => self.with_test(Self::begin_while_body),
            Role::Forever => self.begin_forever(),
            Role::For => self.begin_for(at, node),
            Role::Switch => self.begin_switch(at),
            Role::CaseValue => self.case_value(),
            Role::Case => self.begin_case(node),
            Role::EndBlock => self.end_block(at),
            Role::EndIf => self.end_if(at),
            Role::EndLoop => self.end_loop(),
            Role::EndCase => self.end_case(),
            Role::EndSwitch => self.end_switch(),
            Role::EndFunction => self.end_function(),
        }
    }

    #[inline(always)]
    fn with_test(&mut self, begin: impl FnOnce(&mut Self, Outcomes)) {
        let test = self.pop_test();
        begin(self, test);
    }

    pub fn span(&self, at: u32) -> Span {
        self.nodes[at as usize].token().span(self.file)
    }

    /// The text of the node `at`, for a message.
    pub fn text(&self, at: u32) -> String {
        excerpt(self.file.slice(self.span(at)))
    }

    /// Reports an error at the node `at`.
    #[cold]
    pub fn error(&mut self, at: u32, message: impl Into<String>) {
        self.report(Problem::new(self.span(at), message));
    }

    #[cold]
    pub fn error_with_help(&mut self, at: u32, message: impl Into<String>, help: Option<impl Into<String>>) {
        self.report(Problem { help: help.map(Into::into), ..Problem::new(self.span(at), message) });
    }

    /// Keeps one error for each place: `x += 1` looks `x` up twice.
    #[cold]
    pub fn report(&mut self, problem: Problem) {
        if !self.has_enough_problems() && !self.state.problems.iter().any(|earlier| earlier.span == problem.span) {
            self.state.problems.push(problem);
        }
    }

    /// Whether more errors would not be shown, so that none is worth a search for its mend.
    pub fn has_enough_problems(&self) -> bool {
        self.state.problems.len() > MAX_PROBLEMS
    }
}
