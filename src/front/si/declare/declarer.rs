//! What every kind of declaration needs: types, constant expressions and errors.

use crate::front::name_table::Key;
use crate::front::si::body::Workspace;
use crate::front::si::check::{Checker, Context, Outer, SLICE_AS_PART, Scalar, TopLevel, Type};
use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::outline::{Form, TypeItem};
use crate::front::si::syntax::{Kind, Token};
use crate::ir::{Module, ShapeId};
use crate::support::source::{File, Problem, Sources, Span, excerpt};

pub struct Declarer<'a> {
    pub workspace: &'a mut Workspace,
    pub sources: &'a Sources,
    pub module: &'a mut Module,
    pub top_level: &'a mut TopLevel,
    /// The size of the globals so far.
    pub global_bytes: u64,
}

impl<'a> Declarer<'a> {
    pub fn key(&self, name: Token) -> Key<'a> {
        Key::at(self.sources.file_at(name.start), name)
    }

    pub fn outer(&self) -> Outer<'_> {
        Outer { module: self.module, sources: self.sources, top_level: self.top_level, earlier: None }
    }

    /// The scalar or struct that `name` stands for, or else the error type's shape.
    #[inline]
    pub fn shape(&mut self, file: File, name: Token) -> ShapeId {
        self.top_level.shape_of_value(file, name, &mut self.workspace.problems)
    }

    /// The type of a parameter or a global.
    #[inline]
    pub fn ty(&mut self, file: File, item: TypeItem) -> Type {
        if let Form::Bracketed(text) = item.form {
            let is_parsed = self.parse_type(file, text);
            return if is_parsed { self.check(file, |checker, cx| checker.written_type(cx).ty) } else { Type::ERROR };
        }
        let shape = self.shape(file, item.name);
        match (item.form, Type::of(&self.module.shapes, shape, true)) {
            (_, Type::ERROR) => Type::ERROR,
            (Form::Slice { is_const }, _) => Type::Slice { element: shape, writable: !is_const },
            (Form::Reference { is_const }, Type::Struct { record, .. }) => {
                Type::Reference { record, writable: !is_const }
            }
            (Form::Reference { .. }, ty) => {
                let problem =
                    Problem::new(item.name.span(file), format!("a reference is to a struct, not to `{}`", ty.scalar()));
                self.report(problem.with_help(format!("return the new value, or take a `[{}; 1]`", ty.scalar())));
                Type::ERROR
            }
            (_, ty) => ty,
        }
    }

    /// The shape of a field, unless it has an error.
    pub fn field_shape(&mut self, file: File, item: TypeItem) -> Option<ShapeId> {
        match item.form {
            Form::Bracketed(text) => {
                self.parse_type(file, text).then_some(())?;
                self.check(file, |checker, cx| checker.written_type(cx).part_shape(cx))
            }
            Form::Slice { .. } => {
                self.refuse(Problem::new(item.name.span(file), SLICE_AS_PART.0).with_help(SLICE_AS_PART.1))
            }
            _ => Some(self.shape(file, item.name)).filter(|&shape| shape != Scalar::Error.shape()),
        }
    }

    fn parse_type(&mut self, file: File, text: Span) -> bool {
        if self.workspace.has_enough_problems() {
            return false;
        }
        let Workspace { parser, tokens, .. } = self.workspace;
        Pieces::new(file, text, Cut::Nowhere).lex_next(tokens);
        parser.begin();
        parser.parse_type(file, tokens)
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

    /// Hands the checker the nodes that were parsed last.
    pub fn check<T>(&mut self, file: File, work: impl FnOnce(&mut Checker, &mut Context) -> T) -> T {
        let Workspace { checker, builder, problems, parser, .. } = self.workspace;
        let outer = Outer { module: self.module, sources: self.sources, top_level: self.top_level, earlier: None };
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
