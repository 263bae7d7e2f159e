//! `switch`.

use super::arguments::{self, Arguments};
use super::constant::Constants;
use super::context::Context;
use super::operands::Operands;
use super::scopes::Scopes;
use super::types::Scalar;
use crate::ir::{BlockId, BlockKind, Builder, Case, Inst, Value};
use crate::support::source::{Problem, Span};

#[derive(Default)]
pub struct Switches {
    open: Vec<Switch>,
    /// The cases of all the open switches, each with its place in the text.
    cases: Vec<(Case, Span)>,
}

#[derive(Clone, Copy)]
struct Switch {
    inst: Value,
    ty: Scalar,
    end: BlockId,
    default: Option<BlockId>,
    /// Where its entries of `cases` begin, and where those with no block yet do.
    first_case: usize,
    first_unplaced: usize,
    all_final: bool,
}

impl Switches {
    pub fn clear(&mut self) {
        self.open.clear();
        self.cases.clear();
    }

    pub fn is_any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn begin(&mut self, cx: &mut Context, operands: &mut Operands, arguments: &mut Arguments, at: u32) {
        let count = arguments.close(operands);
        if count != 1 {
            cx.error(at, "a `switch` takes one value");
            arguments::abandon(operands, at, count);
        }
        let selector = operands.pop_required(cx, "an integer to switch on", Scalar::is_integer);
        self.open.push(Switch {
            inst: cx.builder.terminate(Inst::switch(selector.value, 0..0)),
            ty: selector.ty.scalar(),
            end: cx.builder.new_block(BlockKind::SwitchEnd),
            default: None,
            first_case: self.cases.len(),
            first_unplaced: self.cases.len(),
            all_final: true,
        });
    }

    pub fn case_value(&mut self, cx: &mut Context, operands: &mut Operands, constants: &mut Constants) {
        let Switch { ty, end, .. } = *self.open.last().expect("a switch is open");
        let span = cx.span(operands.top().node);
        if let Some(bits) = constants.end(cx, operands, ty) {
            self.cases.push((Case { bits, target: end }, span));
        }
    }

    pub fn begin_case(&mut self, builder: &mut Builder, scopes: &mut Scopes, is_default: bool) {
        let (block, open) = (builder.new_block(BlockKind::Case), self.open.last_mut().expect("a switch is open"));
        self.cases[open.first_unplaced..].iter_mut().for_each(|(case, _)| case.target = block);
        open.first_unplaced = self.cases.len();
        if is_default {
            open.default = Some(block);
        }
        builder.start(block);
        scopes.open(builder);
    }

    pub fn end_case(&mut self, builder: &mut Builder, scopes: &mut Scopes) {
        let open = self.open.last_mut().expect("a switch is open");
        open.all_final &= scopes.close(builder);
        builder.jump(open.end);
    }

    pub fn end(&mut self, cx: &mut Context, scopes: &mut Scopes) {
        let Switch { inst, ty, end, default, first_case, all_final, .. } = self.open.pop().expect("a switch is open");
        let (cases, number) = (&mut self.cases[first_case..], |case: Case| ty.machine().number(case.bits));
        cases.sort_unstable_by_key(|&(case, span)| (number(case), span));
        for &[(earlier, _), (case, span)] in cases.array_windows() {
            if case.bits == earlier.bits && !cx.has_enough_problems() {
                cx.report(Problem::new(span, format!("this switch already has a case for {}", number(case))));
            }
        }
        // With a default, it may be that no case leads to the end.
        if default.is_some() {
            cx.builder.expect_unreachable_blocks();
        }
        let run = cx.builder.cases(self.cases.drain(first_case..).map(|(case, _)| case), default.unwrap_or(end));
        cx.builder.set_cases(inst, run);
        cx.builder.start(end);
        scopes.end_statement(all_final && default.is_some());
    }
}
