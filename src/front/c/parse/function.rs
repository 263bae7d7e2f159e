//! A function's body: its parameters, its returns and its end.

use std::ops::Range;

use super::expression::Purpose;
use super::lessons::Lesson;
use super::operand::{Form, Operand};
use super::region::Earlier;
use super::statement::Open;
use super::variadic::Further;
use super::{Parsed, Parser, Stop};
use crate::front::c::lex::{Kind, Lexer, Symbol, Token};
use crate::front::c::scopes::Denotes;
use crate::front::c::tables::FunctionBody;
use crate::front::c::types::{FunctionType, Parameter, Ty};
use crate::front::front_end::{Body, Invalid};
use crate::ir::{FunctionId, Inst, Op, ParameterKind, Part, Type, VariableId, id};
use crate::support::source::Span;

#[derive(Default)]
pub struct FunctionState<'a> {
    pub id: Option<FunctionId>,
    pub name: Option<Symbol>,
    result: Ty,
    /// The declarations of the top level that come after the function.
    pub later_declarations: Range<u32>,
    pub with_positions: bool,
    pub region: Option<Earlier<'a>>,
    pub further: Option<Further>,
    /// The variable with the floor of the [stack](super::stack).
    pub floor: Option<VariableId>,
    /// How many of each there have been. A `case` counts as a label.
    pub label_count: u32,
    pub switch_count: u32,
    /// How many of each are around.
    pub inner_statements: u32,
    pub open_prototypes: u32,
    pub has_labels: bool,
    pub has_dead_code: bool,
    pub has_outermost_literal: bool,
    pub has_failed: bool,
}

/// The text to lower, and what surrounds it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub body: &'a Body<'a>,
    pub written: &'a FunctionBody,
    /// Its tokens, if they are stored. Otherwise it is all or a part of the body's text.
    pub stored: &'a [Token],
    pub text: Span,
    pub top_level_declarations: u32,
    pub region: Option<Earlier<'a>>,
}

impl<'a> Parser<'a> {
    /// Makes the first token of `job` the next.
    pub(super) fn open_text(&mut self, job: &Job<'a>) {
        (self.pp.macro_count, self.pp.pragmas) = (job.written.macro_count, job.written.pragmas);
        self.function.later_declarations = job.written.declared_count..job.top_level_declarations;
        let text = if job.stored.is_empty() { job.text } else { Span { len: 0, ..job.text } };
        self.pp.restart(job.stored, Lexer::new(job.body.sources.file_at(text.start), text));
        self.step();
    }

    /// Leaves the IR in the builder, unless there is an error or something to [learn](Parser::learn).
    pub fn lower(&mut self, job: &Job<'a>) {
        let function = self.types.function_type(job.written.ty).expect("it is a function");
        self.function = FunctionState {
            id: Some(job.body.id),
            name: Some(job.written.name.symbol()),
            result: self.types.plain(function.result),
            with_positions: job.body.with_positions,
            region: job.region,
            ..FunctionState::default()
        };
        self.stacks.begin_function();
        self.builder.begin_function(self.module, job.body.id);
        let (is_first, is_last) = (job.text.start == job.written.text.start, job.text.end() == job.written.text.end());
        if job.region.is_some() {
            self.builder.begin_region(if is_first { Part::First } else { Part::Later });
        }
        self.open_text(job);
        let scope = self.scopes.open();
        self.function.has_failed = self.begin_body(job.written, function).is_err();
        if !self.function.has_failed {
            if is_first {
                self.step();
            }
            self.stacks.open.push(Open::Outermost);
            self.body_statements();
            self.end_body(is_last);
        }
        if job.region.is_some() && !self.export_locals(is_last) {
            self.function.has_failed = true;
        }
        if self.function.has_failed || self.pp.is_stopped {
            self.scopes.close_all(self.pp.names);
        } else {
            self.scopes.close(scope, self.pp.names);
            self.finish_labels();
        }
        self.mark_position(self.spot);
        self.forget_imports();
        self.pp.drop_pending();
    }

    pub fn has_at_most(&mut self, job: &Job<'a>, tokens: usize) -> bool {
        self.open_text(job);
        let is_short = (0..=tokens).any(|_| self.advance().kind == Kind::End);
        self.pp.drop_pending();
        is_short
    }

    fn begin_body(&mut self, written: &FunctionBody, function: FunctionType) -> Parsed {
        self.refusal = self.scopes.entities[written.entity as usize].refusal;
        let passed = self
            .types
            .parameters_of(function)
            .iter()
            .copied()
            .chain([Parameter { ty: function.result, name: written.name }]);
        let missing = passed
            .filter(|it| !it.ty.is_simple())
            .find_map(|it| Some((it.name.spot, self.types.missing_for_passing(it.ty)?)));
        if let Some((spot, feature)) = missing {
            self.refuse(spot, feature);
            return Err(Stop);
        }
        let lowered = self.module.parameters_of(self.function.id.expect("it has been begun"));
        let mut next = usize::from(matches!(lowered.first().map(|it| it.kind), Some(ParameterKind::Result(_))));
        if function.is_variadic {
            self.save_further_arguments(lowered);
        }
        if !self.stacks.lessons.is_empty() {
            self.apply_lessons();
        }
        for at in function.parameters[0]..function.parameters[1] {
            next = self.bind_parameter(self.types.parameters[at as usize], lowered, next)?;
        }
        self.mark_position(written.name.spot);
        Ok(())
    }

    fn apply_lessons(&mut self) {
        self.hoist();
        if self.stacks.lessons.has(Lesson::GrowsStack) {
            self.lay_floor();
        }
        if self.stacks.lessons.has(Lesson::Dispatches) {
            self.prepare_dispatch();
        }
    }

    /// It comes in the `lowered` parameters from `next` on. This returns the first that it does not take.
    fn bind_parameter(
        &mut self,
        parameter: Parameter,
        lowered: &[crate::ir::Parameter],
        mut next: usize,
    ) -> Parsed<usize> {
        let ty =
            if self.types[parameter.ty].is_variably_modified { self.with_lengths(parameter)? } else { parameter.ty };
        let name = if parameter.name.kind == Kind::Name { parameter.name.symbol() } else { self.pp.names.intern(b"") };
        let (index, alignment) = (self.scopes.bind(self.pp.names, name, ty, Denotes::Unborn), self.types[ty].alignment);
        if self.types[ty].size == 0 {
            self.place_local(index, alignment);
            return Ok(next);
        }
        let (variable, given, plain) = (id(next as u32), lowered[next], self.types.plain(ty));
        match given.kind {
            ParameterKind::OnStack(_) => self.scopes.declared[index as usize].denotes = Denotes::Indirect(variable),
            ParameterKind::Piece { .. } => {
                let (place, first) = (self.local_in_memory(index, alignment), next);
                let address = self.address(place);
                while let Some(&ParameterKind::Piece { record, piece }) = lowered.get(next).map(|it| &it.kind)
                    && (piece.first > 0 || next == first)
                {
                    let value = self.builder.load(id(next as u32), piece.ty);
                    self.builder.store_piece(self.module, address, record, piece, value);
                    next += 1;
                }
                return Ok(next);
            }
            _ if given.ty == plain.machine() && self.suits_variable(ty, index) => {
                self.scopes.declared[index as usize].denotes = Denotes::Variable(variable);
            }
            _ => {
                // With no prototype, it has come promoted.
                let passed = if given.ty == plain.machine() { plain } else { self.types.default_argument(ty) };
                let argument = self.convert(Operand::held(variable, passed), plain);
                if self.suits_variable(ty, index) {
                    self.scopes.declared[index as usize].denotes = Denotes::Variable(self.keep(argument));
                } else {
                    let place = self.local_in_memory(index, alignment);
                    self.put(Operand::lvalue(Form::Memory(place), plain), argument);
                }
            }
        }
        Ok(next + 1)
    }

    fn end_body(&mut self, is_last: bool) {
        self.spot = self.token.spot;
        if !is_last {
            self.function.has_failed |= !self.at(Kind::End);
            self.builder.end_region();
        } else if !self.at(Kind::RightBrace) {
            self.lacks(Kind::RightBrace);
        } else if self.builder.has_block() {
            // `main` must give zero, and any other may.
            let result = self.function.result;
            let nothing = match self.types.record(result) {
                Some(_) => Operand::new(Form::Memory(self.temporary_place(result)), result),
                None if result == Ty::VOID => Operand::VOID,
                None => Operand::constant(0, result),
            };
            self.give_result(nothing);
        }
        // Macros may have hidden braces from the outline.
        if is_last && self.eat(Kind::RightBrace) && !self.at(Kind::End) {
            self.unexpected("the end of the function");
        }
    }

    #[inline]
    pub(super) fn return_statement(&mut self) -> Parsed {
        let (keyword, result) = (self.token.spot, self.function.result);
        self.step();
        let spot = self.token.spot;
        let operand = match self.at(Kind::Semicolon) {
            false if result.is_promoted() => match self.whole_value(0, result, Kind::Semicolon) {
                Ok(value) => {
                    self.builder.terminate(Inst::unary(Op::Return, Type::Void, value));
                    return Ok(());
                }
                Err(exit) => self.expression_after(exit, Purpose::Value)?,
            },
            false => self.expression(Purpose::Value)?,
            true if result == Ty::VOID => Operand::VOID,
            true if self.is_c89() && self.types.is_scalar(result) => Operand::int(0),
            true => return Err(self.error(keyword, format!("this function must return {}", self.spell(result)))),
        };
        let operand = match result {
            Ty::VOID if self.types.is_void(operand.ty) => self.cast(operand, Ty::VOID, spot)?,
            Ty::VOID => {
                return Err(self.error(spot, format!("a `void` function cannot return {}", self.spell(operand.ty))));
            }
            _ => self.assigned(operand, result, spot, "the result")?,
        };
        self.give_result(operand);
        Ok(())
    }

    fn give_result(&mut self, operand: Operand) {
        let terminator = match operand.form {
            Form::Memory(place) if self.types[operand.ty].size > 0 => {
                let (address, shape) = (self.address(place), self.types.shape(operand.ty, &self.module.shapes));
                self.builder.record_return(self.module, self.function.id.expect("it has been begun"), address, shape)
            }
            Form::Memory(_) | Form::Void => {
                self.drop_values(operand);
                Inst::bare(Op::ReturnVoid)
            }
            _ => Inst::unary(Op::Return, Type::Void, self.value(operand)),
        };
        self.builder.terminate(terminator);
    }

    /// Why the function that has been lowered has no IR, if it has none.
    pub fn failure(&mut self) -> Option<Invalid> {
        let mut problems = std::mem::take(&mut self.pp.problems);
        let is_unsupported = problems.is_empty() && self.refusal.is_some();
        problems.extend(self.refusal.filter(|_| is_unsupported).map(|refusal| self.problem_of(refusal)));
        (self.function.has_failed || !problems.is_empty()).then_some(Invalid {
            problems,
            hides_function: false,
            is_unsupported,
        })
    }
}
