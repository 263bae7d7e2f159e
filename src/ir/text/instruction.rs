//! Reads one instruction. Types that the text leaves out come from the operands; the verifier checks them.

use super::body::BodyParser;
use super::cursor::Parsed;
use super::spelling::{built_in, named_type};
use crate::ir::{Case, Inst, Op, PhiInput, Type, id, index};
use crate::support::escape::unescape;
use crate::support::source::Problem;

/// Si allows 1 GiB of local arrays, and each is padded to 16 bytes.
const MAX_ARRAY_BYTES: u32 = 3 << 29;

impl BodyParser<'_> {
    pub fn instruction(&mut self) -> Parsed<Inst> {
        let opcode = self.cursor.accept("an instruction", |token| token.is_name().then_some(token))?;
        if let Some(ty) = opcode.as_str().strip_prefix("const_").and_then(named_type) {
            return Ok(Inst::constant(ty, self.cursor.constant(ty)?));
        }
        let op = match Op::ALL.into_iter().find(|op| opcode.is(op.name())) {
            None | Some(Op::Nop | Op::Const) => return Err(opcode.problem("unknown instruction ", "")),
            Some(Op::Syscall | Op::FunctionAddress) => return Err(opcode.problem("only the runtime may use ", "")),
            Some(Op::Return) if self.cursor.is_at_line_end() => Op::ReturnVoid,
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
        if matches!(op, Op::Store | Op::StoreGlobal | Op::Element | Op::Branch | Op::Switch) {
            self.cursor.expect(",")?;
        }
        self.finish(inst)
    }

    /// Reads what follows the leading values of `inst`, and works out its type.
    fn finish(&mut self, inst: Inst) -> Parsed<Inst> {
        let op = inst.op;
        let typed = |ty| Inst { ty, ..inst };
        Ok(match op {
            Op::Load | Op::Param => {
                let variable = self.variable(None)?;
                Inst::read(op, self.function.variables[variable].ty, variable)
            }
            Op::Store => Inst::write(op, inst.value(0), self.variable(Some(self.function.ty(inst.value(0))))?),
            Op::LoadGlobal | Op::StoreGlobal | Op::GlobalAddress => self.global(inst)?,
            Op::Element => Inst { op, ty: Type::Ptr, args: [inst.args[0], inst.args[1], self.cursor.count()?] },
            Op::ArrayAddress => self.array()?,
            Op::StringAddress => self.string()?,
            Op::Phi => self.phi(inst.ty)?,
            Op::Call | Op::TailCall => self.call(op)?,
            Op::Jump => Inst::jump(self.block()?),
            Op::Branch => {
                let if_true = self.block()?;
                self.cursor.expect(",")?;
                Inst::branch(inst.value(0), if_true, self.block()?)
            }
            Op::Switch => self.switch(inst)?,
            Op::Select => typed(self.function.ty(inst.value(1))),
            Op::FloatBits => typed(Type::U64),
            Op::Convert => inst,
            _ if op.is_comparison() => typed(Type::Bool),
            _ if op.is_binary() || op.is_unary() => typed(self.function.ty(inst.value(0))),
            _ => inst,
        })
    }

    fn global(&mut self, inst: Inst) -> Parsed<Inst> {
        let name = self.cursor.name()?;
        let global = *self.names.globals.get(name.text).ok_or_else(|| name.problem("unknown global ", ""))?;
        let ty = match inst.op {
            Op::LoadGlobal => self.module.globals[global].ty,
            Op::GlobalAddress => Type::Ptr,
            _ => Type::Void,
        };
        Ok(Inst { op: inst.op, ty, args: [inst.args[0], index(global) as u32, 0] })
    }

    fn array(&mut self) -> Parsed<Inst> {
        let place = self.cursor.next.span;
        let offset = self.cursor.count()?;
        self.cursor.expect(",")?;
        let bytes = self.cursor.count()?;
        if !offset.is_multiple_of(16) {
            return Err(Problem::new(place, "an array's offset is a multiple of 16"));
        } else if offset + bytes > MAX_ARRAY_BYTES {
            return Err(Problem::new(place, "this function's locals take more than 1 GiB"));
        }
        self.function.array_bytes = self.function.array_bytes.max((offset + bytes).next_multiple_of(16));
        Ok(Inst { op: Op::ArrayAddress, ty: Type::Ptr, args: [0, offset, bytes] })
    }

    fn string(&mut self) -> Parsed<Inst> {
        let string = self.cursor.accept("a string", |token| matches!(token.text, [b'"', .., b'"']).then_some(token))?;
        let mut bytes = Vec::new();
        unescape(string.text, &mut bytes)
            .map_err(|_| Problem::new(string.span, "this string has an unknown escape"))?;
        Ok(Inst::string_address(self.module.strings.define(string.span.start, &bytes)))
    }

    fn phi(&mut self, ty: Type) -> Parsed<Inst> {
        let first = self.function.phi_inputs.len();
        while !self.cursor.is_at_line_end() {
            if self.function.phi_inputs.len() > first {
                self.cursor.expect(",")?;
            }
            let from = self.block()?;
            self.cursor.expect(":")?;
            let value = self.temporary()?;
            self.phi_values.push(value);
            self.function.phi_inputs.push(PhiInput { from, value: id(0) });
        }
        Ok(Inst::phi(ty, first..self.function.phi_inputs.len()))
    }

    fn call(&mut self, op: Op) -> Parsed<Inst> {
        let (name, first) = (self.cursor.name()?, self.function.arguments.len());
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if self.function.arguments.len() > first && !self.cursor.eat(",") {
                return Err(self.cursor.expected("`,` or `)`"));
            }
            let argument = self.value()?;
            self.function.arguments.push(argument);
        }
        let first_type = self.function.arguments.get(first).map_or(Type::Void, |&value| self.function.ty(value));
        let callee = self.names.functions.get(name.text).copied();
        let callee = callee.or_else(|| self.module.runtime(built_in(name.as_str(), first_type)?));
        let callee = callee.ok_or_else(|| name.problem("unknown function ", ""))?;
        let ty = if op == Op::Call { self.module.functions[callee].result } else { Type::Void };
        Ok(Inst::call(callee, ty, first..self.function.arguments.len()).with_op(op))
    }

    fn switch(&mut self, inst: Inst) -> Parsed<Inst> {
        let (ty, first) = (self.function.ty(inst.value(0)), self.function.cases.len());
        while !self.cursor.eat("else") {
            let bits = self.cursor.constant(ty)?;
            self.case(bits)?;
            if !self.cursor.eat(",") {
                return Err(self.cursor.expected("`,` and then a case or `else`"));
            }
        }
        self.function.cases[first..].sort_unstable_by_key(|case| ty.number(case.bits));
        self.case(0)?;
        Ok(Inst::switch(inst.value(0), first..self.function.cases.len()))
    }

    fn case(&mut self, bits: u64) -> Parsed<()> {
        self.cursor.expect(":")?;
        let target = self.block()?;
        self.function.cases.push(Case { bits, target });
        Ok(())
    }
}
