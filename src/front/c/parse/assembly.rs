//! `asm` statements. Only an empty template is supported, which programs use to keep the optimiser from something.

use smallvec::SmallVec;

use super::operand::{Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::lex::Kind;
use crate::front::c::types::Ty;
use crate::ir::{Intrinsic, Op};

pub const FEATURE: &str = "inline assembly";

impl Parser<'_> {
    /// Moves past the template, and says whether it is empty. If not, it moves to the closing bracket.
    pub(super) fn begin_assembly(&mut self) -> Parsed<bool> {
        self.step();
        while matches!(self.token.kind, Kind::Volatile | Kind::Inline | Kind::Goto) {
            self.step();
        }
        self.expect(Kind::LeftParen)?;
        let template = self.plain_string()?;
        let is_empty = self.strings.get(template).trim_ascii().is_empty();
        if !is_empty {
            self.skip_until(&[Kind::RightParen], |_, _| {})?;
        }
        Ok(is_empty)
    }

    pub(super) fn assembly(&mut self) -> Parsed {
        let spot = self.token.spot;
        if !self.begin_assembly()? {
            self.refuse(spot, FEATURE);
            return self.expect(Kind::RightParen);
        }
        let mut outputs = SmallVec::<[Operand; 4]>::new();
        for is_input in [false, true] {
            let mut has_more = self.eat(Kind::Colon) && !self.at(Kind::Colon) && !self.at(Kind::RightParen);
            while has_more {
                self.assembly_operand(is_input, &mut outputs)?;
                has_more = self.eat(Kind::Comma);
            }
        }
        self.intrinsic(Intrinsic::Barrier, Place::NULL);
        self.skip_until(&[Kind::RightParen], |_, _| {})?;
        self.expect(Kind::RightParen)
    }

    fn assembly_operand(&mut self, is_input: bool, outputs: &mut SmallVec<[Operand; 4]>) -> Parsed {
        if self.eat(Kind::LeftBracket) {
            self.expect_name()?;
            self.expect(Kind::RightBracket)?;
        }
        let (spot, constraint) = (self.token.spot, self.plain_string()?);
        self.expect(Kind::LeftParen)?;
        let operand = self.item()?;
        self.expect(Kind::RightParen)?;
        self.builder.leave_lowered();
        let constraint = self.strings.get(constraint);
        let twin = str::from_utf8(constraint).ok().and_then(|text| outputs.get(text.parse::<usize>().ok()?));
        if constraint.iter().any(|letter| b"[abcdSD".contains(letter)) {
            self.refuse(spot, "inline assembly that names registers or operands");
        }
        if !is_input {
            self.require_modifiable(&operand, (Kind::Asm, spot))?;
            outputs.push(operand);
        } else if let Some(&output) = twin {
            if self.types.plain(operand.ty).is_floating() != self.types.plain(output.ty).is_floating() {
                self.refuse(spot, "inline assembly that ties a float to an integer");
            }
            let input = self.cast(operand, output.ty, spot)?;
            self.put(output, input);
        } else {
            self.keep_alive(operand);
        }
        Ok(())
    }

    /// Makes sure that the operand is computed, since a load may be there for its fault.
    fn keep_alive(&mut self, operand: Operand) {
        let mut operand = self.rvalue(operand);
        if operand.ty == Ty::FLOAT || operand.ty == Ty::DOUBLE {
            operand = self.compute_unary(Op::FloatBits, operand, Ty::integer(self.types[operand.ty].size, false));
        }
        if !matches!(operand.form, Form::Void | Form::Memory(_)) {
            let pointer = self.convert(operand, Ty::VOID_POINTER);
            let place = self.pointed_to(pointer);
            self.intrinsic(Intrinsic::Barrier, place);
        }
    }
}
