//! What every kind of declaration needs: types, constant expressions and errors.

use crate::front::si::body::Workspace;
use crate::front::si::check::name_table::Key;
use crate::front::si::check::{Checker, Context, Outer, Scalar, TopLevel, Type};
use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::outline::{Shape, TypeItem};
use crate::front::si::syntax::{Kind, Token};
use crate::ir::Module;
use crate::support::source::{File, Problem, Sources, Span, excerpt};

pub struct Declarer<'a> {
    pub workspace: &'a mut Workspace,
    pub sources: &'a Sources,
    pub module: &'a mut Module,
    pub top_level: &'a mut TopLevel,
}

impl<'a> Declarer<'a> {
    pub fn key(&self, name: Token) -> Key<'a> {
        Key::at(self.sources.file_at(name.start), name)
    }

    #[inline]
    pub fn scalar_type(&mut self, file: File, name: Token) -> Scalar {
        Scalar::of_value(file, name, &mut self.workspace.problems)
    }

    /// The type of a parameter or a global.
    #[inline]
    pub fn ty(&mut self, file: File, item: TypeItem) -> Type {
        let element = self.scalar_type(file, item.name);
        match item.shape {
            Shape::Scalar => Type::Scalar(element),
            Shape::Slice { is_const } => Type::Slice { element, writable: !is_const },
            Shape::Array { is_const, length } => {
                let is_parsed = !self.workspace.has_enough_problems() && self.parse(file, length, "`]`");
                let len = is_parsed.then(|| self.check(file, Checker::array_length)).flatten();
                len.map_or(Type::ERROR, |len| Type::Array { element, writable: !is_const, len })
            }
        }
    }

    /// Parses the constant expression that is all of `span`, which `closer` follows.
    pub fn parse(&mut self, file: File, span: Span, closer: &str) -> bool {
        let Workspace { parser, tokens, .. } = self.workspace;
        Pieces::new(file, span, Cut::Nowhere).lex_next(tokens);
        parser.begin();
        parser.parse_constant(file, tokens, 0, &[Kind::End], closer).is_some()
    }

    /// The bits of the expression that was parsed last, as a `ty`.
    pub fn evaluate(&mut self, file: File, ty: Scalar) -> Option<u64> {
        self.check(file, |checker, cx| checker.constant(cx, ty))
    }

    fn check<T>(&mut self, file: File, work: impl FnOnce(&mut Checker, &mut Context) -> T) -> T {
        let Workspace { checker, builder, problems, parser, .. } = self.workspace;
        let outer = Outer { module: self.module, top_level: self.top_level, earlier: None };
        work(checker, &mut Context { nodes: &parser.nodes, ..Context::new(builder, problems, outer, file) })
    }

    pub fn report(&mut self, problem: Problem) {
        if !self.workspace.has_enough_problems() {
            self.workspace.problems.push(problem);
        }
    }

    /// Reports `problem`, for a declaration that then has no result.
    pub fn refuse<T>(&mut self, problem: Problem) -> Option<T> {
        self.report(problem);
        None
    }

    #[cold]
    pub fn redeclared(&mut self, name: Token) {
        if !self.workspace.has_enough_problems() {
            let span = name.span(self.sources.file_at(name.start));
            self.report(Problem::new(span, format!("`{}` is already declared", excerpt(self.sources.slice(span)))));
        }
    }
}
