//! Reads one instruction. Types that the text leaves out come from the operands; the verifier checks them.

use super::body::BodyParser;
use super::cursor::Parsed;
use super::declare::string_literal;
use super::spelling::{built_in, named_type};
use super::types::shape;
use crate::ir::{BlockId, Case, Function, GlobalId, Inst, Op, StringId, Type, Value};
use crate::support::source::Problem;

/// Room for 1 GiB of local arrays, and for the padding of each.
const MAX_ARRAY_BYTES: u32 = 3 << 29;

impl BodyParser<'_> {
    pub fn instruction(&mut self) -> Parsed<Inst> {
        let opcode = self.cursor.accept("an instruction", |token| token.is_name().then_some(token))?;
        if let Some(ty) = opcode.as_str().strip_prefix("const_").and_then(named_type) {
            return Ok(Inst::constant(ty, self.cursor.constant(ty)?));
        }
        let op = match Op::ALL.into_iter().find(|op| opcode.is(op.name())) {
            None | Some(Op::Nop | Op::Const | Op::NextRegion | Op::Intrinsic) => {
                return Err(opcode.problem("unknown instruction ", ""));
            }
            Some(Op::Syscall | Op::CallAddress | Op::FunctionAddress) => {
                return Err(opcode.problem("only the runtime may use ", ""));
            }
            Some(Op::Return) if self.cursor.is_at_line_end() => Op::ReturnVoid,
            Some(Op::SecondResult) if self.second_result == Type::Void => {
                return Err(Problem::new(opcode.span, "this does not follow a call that has two results"));
            }
            Some(op) => op,
        };
        let mut inst = Inst::bare(op);
        if matches!(op, Op::Convert | Op::LoadElement | Op::Phi) {
            inst.ty = self.cursor.value_type()?;
        }
        for position in 0..op.value_count() {
            if position > 0 {
                self.cursor.expect(",")?;
            }
            inst.set_value(position, self.value()?);
        }
        if matches!(op, Op::Store | Op::StoreGlobal | Op::Element | Op::Copy | Op::Branch | Op::Switch) {
            self.cursor.expect(",")?;
        }
        self.finish(inst)
    }

    /// Reads what follows the leading values of `inst`, and works out its type.
    fn finish(&mut self, inst: Inst) -> Parsed<Inst> {
        let op = inst.op;
        Ok(match op {
            Op::Load | Op::Param => {
                let variable = self.variable(None)?;
                Inst::read(op, self.builder.function().variables[variable].ty, variable)
            }
            Op::Store => Inst::write(op, inst.stored(), self.variable(Some(self.ty(inst.stored())))?),
            Op::LoadGlobal => self.global().map(|global| Inst::read(op, self.module.globals[global].ty, global))?,
            Op::StoreGlobal => Inst::write(op, inst.stored(), self.global()?),
            Op::GlobalAddress => Inst::read(op, Type::Ptr, self.global()?),
            Op::Element => Inst::element(inst.base(), inst.index(), self.cursor.count()?),
            Op::Copy => self.copy(inst.base(), inst.source())?,
            Op::ArrayAddress => self.array()?,
            Op::StringAddress => Inst::string_address(self.string()?),
            Op::Phi => self.phi(inst.ty)?,
            Op::Call => self.call()?,
            Op::TailCall => self.call()?.with_op(op).with_type(Type::Void),
            Op::SecondResult => inst.with_type(self.second_result),
            Op::Return if self.cursor.eat(",") => {
                Inst::binary(Op::ReturnPair, Type::Void, inst.operand(), self.value()?)
            }
            Op::Jump => Inst::jump(self.block()?),
            Op::Branch => {
                let if_true = self.block()?;
                self.cursor.expect(",")?;
                Inst::branch(inst.condition(), if_true, self.block()?)
            }
            Op::Switch => self.switch(inst.condition())?,
            Op::Select => inst.with_type(self.ty(inst.if_true())),
            Op::FloatBits => inst.with_type(self.ty(inst.operand()).bits_twin().unwrap_or(Type::U64)),
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => inst.with_type(Type::I32),
            Op::Convert => inst,
            _ if op.is_comparison() => inst.with_type(Type::Bool),
            _ if op.is_binary() => inst.with_type(self.ty(inst.left())),
            _ if op.is_unary() => inst.with_type(self.ty(inst.operand())),
            _ => inst,
        })
    }

    fn ty(&self, value: Value) -> Type {
        self.builder.function().ty(value)
    }

    fn global(&mut self) -> Parsed<GlobalId> {
        let name = self.cursor.name()?;
        self.names.globals.get(name.text).copied().ok_or_else(|| name.problem("unknown global ", ""))
    }

    fn copy(&mut self, base: Value, source: Value) -> Parsed<Inst> {
        let name = self.cursor.next;
        let record = shape(&mut self.cursor, self.names, &self.module.shapes)?;
        if record.scalar().is_some() {
            return Err(name.problem("`copy` takes a struct, not ", ""));
        }
        Ok(Inst::copy(base, source, record))
    }

    fn array(&mut self) -> Parsed<Inst> {
        let place = self.cursor.next.span;
        let offset = self.cursor.count()?;
        self.cursor.expect(",")?;
        let size = self.cursor.count()?;
        if !offset.is_multiple_of(Function::ARRAY_ALIGNMENT) {
            return Err(Problem::new(
                place,
                format!("an array's offset is a multiple of {}", Function::ARRAY_ALIGNMENT),
            ));
        } else if offset + size > MAX_ARRAY_BYTES {
            return Err(Problem::new(place, "this function's locals take more than 1 GiB"));
        }
        self.builder.reserve_array(offset, size);
        let number = if self.cursor.eat(",") { self.cursor.count()? } else { 0 };
        Ok(Inst::array_address(offset, size).with_array_number(number))
    }

    fn string(&mut self) -> Parsed<StringId> {
        if !self.cursor.next.is_name() {
            return string_literal(&mut self.cursor, self.module);
        }
        let name = self.cursor.take();
        self.names.strings.get(name.text).copied().ok_or_else(|| name.problem("unknown string ", ""))
    }

    fn phi(&mut self, ty: Type) -> Parsed<Inst> {
        let first = self.phi_values.len();
        while !self.cursor.is_at_line_end() {
            if self.phi_values.len() > first {
                self.cursor.expect(",")?;
            }
            let from = self.block()?;
            self.cursor.expect(":")?;
            let value = self.temporary()?;
            self.phi_values.push((self.builder.phi_input(from), value));
        }
        Ok(Inst::phi(ty, first..self.phi_values.len()))
    }

    fn call(&mut self) -> Parsed<Inst> {
        let (name, mut arguments) = (self.cursor.name()?, Vec::new());
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if !arguments.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected("`,` or `)`"));
            }
            arguments.push(self.value()?);
        }
        let first_type = arguments.first().map_or(Type::Void, |&value| self.ty(value));
        let callee = self.names.functions.get(name.text).copied();
        let callee = callee.or_else(|| self.module.runtime(built_in(name.as_str(), first_type)?));
        let callee = callee.ok_or_else(|| name.problem("unknown function ", ""))?;
        self.second_result = self.module.functions[callee].second_result;
        Ok(Inst::call(callee, self.module.functions[callee].result, self.builder.arguments(arguments.into_iter())))
    }

    fn switch(&mut self, selector: Value) -> Parsed<Inst> {
        let (ty, mut cases) = (self.ty(selector), Vec::new());
        while !self.cursor.eat("else") {
            cases.push(Case { bits: self.cursor.constant(ty)?, target: self.case_target()? });
            if !self.cursor.eat(",") {
                return Err(self.cursor.expected("`,` and then a case or `else`"));
            }
        }
        cases.sort_unstable_by_key(|case| ty.number(case.bits));
        let default = self.case_target()?;
        Ok(Inst::switch(selector, self.builder.cases(cases.into_iter(), default)))
    }

    fn case_target(&mut self) -> Parsed<BlockId> {
        self.cursor.expect(":")?;
        self.block()
    }
}
