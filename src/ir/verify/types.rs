//! The types of each opcode, and the variables, globals and functions that instructions name.

use super::verdict::{Verdict, Violation, ensure};
use crate::ir::{Function, FunctionId, Global, Inst, Lanes, Linkage, Module, Op, Shape, Type, Value, index};

/// A kind of type, and how a message names it.
#[derive(Clone, Copy)]
struct Class(&'static str, fn(Type) -> bool);

const VALUE: Class = Class("a value", |ty| ty != Type::Void && ty != Type::Vector);
const ORDERED: Class = Class("a number", |ty| ty.is_number() || ty == Type::Ptr);
const SCALAR: Class = Class("a number or a bool", |ty| ty.is_number() || ty == Type::Bool);
const NUMBER: Class = Class("a number", Type::is_number);
const INTEGER: Class = Class("an integer", Type::is_integer);
const FLOAT: Class = Class("a `float` or a `double`", Type::is_float);
const BITS: Class = Class("an integer or a bool", |ty| ty.is_integer() || ty == Type::Bool);
const SIGNED: Class = Class("a signed number", |ty| ty.is_signed() || ty.is_float());
const WORD: Class = Class("a 32-bit or 64-bit integer", |ty| ty.is_integer() && ty.size() >= 4);
const UNSIGNED_WORD: Class = Class("a `uint` or a `ulong`", |ty| matches!(ty, Type::U32 | Type::U64));
const LONG: Class = Class("a 64-bit integer", |ty| matches!(ty, Type::I64 | Type::U64));

pub fn check(module: &Module, id: FunctionId, function: &Function) -> Verdict {
    let parameters = function.variables.values().take(function.parameter_count as usize).map(|variable| variable.ty);
    let is_as_declared = function.parameter_count as usize <= function.variables.len()
        && parameters.eq(module.argument_types(id))
        && function.result == module.functions[id].result;
    ensure!(is_as_declared, None, "the parameters or the result differ from the function's declaration");
    let alignment = Function::ARRAY_ALIGNMENT;
    ensure!(
        function.array_bytes.is_multiple_of(alignment),
        None,
        "the room for local arrays is not a multiple of {alignment}"
    );

    let in_runtime = module.functions[id].linkage == Linkage::Runtime;
    for (at, &inst) in function.insts.entries() {
        let name = inst.op.name();
        let is_runtime_only = matches!(inst.op, Op::Syscall | Op::CallAddress);
        ensure!(in_runtime || !is_runtime_only, at, "`{name}` is the runtime's");
        let typing = Typing { module, function, id, at, inst };
        let result = if inst.lanes.is_some() { typing.on_lanes()? } else { typing.result()? };
        ensure!(inst.ty == result, at, "this `{name}` gives `{result}`, but is marked `{}`", inst.ty);
    }
    Ok(())
}

struct Typing<'a> {
    module: &'a Module,
    function: &'a Function,
    id: FunctionId,
    at: Value,
    inst: Inst,
}

impl Typing<'_> {
    /// Checks the operands, and returns the type that the result must have.
    fn result(&self) -> Result<Type, Violation> {
        let Typing { function, at, inst, .. } = *self;
        Ok(match inst.op {
            Op::Nop => inst.ty,
            Op::Const => {
                ensure!(fits(inst.ty, inst.bits()), at, "the constant's bits do not fit `{}`", inst.ty);
                self.require(inst.ty, VALUE)?
            }
            Op::Load | Op::Param => self.variable()?,
            Op::Store => self.exactly(inst.stored(), self.variable()?).and(Ok(Type::Void))?,

            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Min | Op::Max => self.pair(NUMBER)?,
            Op::Rem => self.pair(INTEGER)?,
            Op::And | Op::Or | Op::Xor => self.pair(BITS)?,
            Op::CopySign => self.pair(FLOAT)?,
            Op::MulHigh => self.pair(LONG)?,
            Op::ShiftLeft | Op::ShiftRight => {
                self.in_class(inst.right(), INTEGER).and(self.in_class(inst.left(), INTEGER))?
            }
            Op::RotateLeft => self.in_class(inst.right(), INTEGER).and(self.in_class(inst.left(), WORD))?,
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => self.pair(ORDERED).and(Ok(Type::Bool))?,
            Op::Equal | Op::NotEqual => self.pair(VALUE).and(Ok(Type::Bool))?,

            Op::Negate => self.in_class(inst.operand(), NUMBER)?,
            Op::Not => self.exactly(inst.operand(), Type::Bool)?,
            Op::Complement => self.in_class(inst.operand(), INTEGER)?,
            Op::Abs => self.in_class(inst.operand(), SIGNED)?,
            Op::Sqrt | Op::Floor | Op::Ceil | Op::Trunc => self.in_class(inst.operand(), FLOAT)?,
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => {
                self.in_class(inst.operand(), INTEGER).and(Ok(Type::I32))?
            }
            Op::SwapBytes => self.in_class(inst.operand(), UNSIGNED_WORD)?,
            Op::Convert => self.convert()?,
            Op::FloatBits => {
                let from = function.ty(inst.operand());
                from.bits_twin().map_or_else(|| self.require(from, FLOAT), Ok)?
            }
            Op::Select => self
                .exactly(inst.condition(), Type::Bool)
                .and(self.exactly(inst.if_false(), self.in_class(inst.if_true(), VALUE)?))?,

            Op::CheckIndex | Op::CheckBound => self
                .in_class(inst.checked(), INTEGER)
                .and(self.exactly(inst.length(), Type::I32))
                .and(Ok(Type::Void))?,
            Op::Element => {
                ensure!(
                    (1..=Shape::MAX_SIZE).contains(&inst.element_size()),
                    at,
                    "an element's size is 1 byte to 1 GiB"
                );
                self.element().and(Ok(Type::Ptr))?
            }
            Op::LoadElement => self.element().and(self.require(inst.ty, self.in_memory()))?,
            Op::StoreElement => {
                self.element().and(self.in_class(inst.stored_element(), self.in_memory())).and(Ok(Type::Void))?
            }
            Op::Zero => self
                .exactly(inst.base(), Type::Ptr)
                .and(self.exactly(inst.byte_count(), Type::U64))
                .and(Ok(Type::Void))?,
            Op::Copy => {
                self.exactly(inst.base(), Type::Ptr).and(self.exactly(inst.source(), Type::Ptr)).and(Ok(Type::Void))?
            }
            Op::LoadGlobal => self.global(false)?.ty,
            Op::StoreGlobal => {
                ensure!(self.global(false)?.writable, at, "this global is read-only");
                self.exactly(inst.stored(), self.global(false)?.ty).and(Ok(Type::Void))?
            }
            Op::GlobalAddress => self.global(true).and(Ok(Type::Ptr))?,
            Op::ArrayAddress => {
                let end = u64::from(inst.array_offset()) + u64::from(inst.array_size());
                let is_shared = function.is_region() && inst.shared_array_offset().is_some();
                ensure!(is_shared || end <= function.array_bytes.into(), at, "this array lies outside the frame");
                Type::Ptr
            }
            Op::StringAddress => Type::Ptr,
            Op::FunctionAddress => self.callee().and(Ok(if inst.ty == Type::Ptr { Type::Ptr } else { Type::U64 }))?,
            Op::Intrinsic => self.exactly(inst.operand(), Type::Ptr).and(Ok(inst.ty))?,

            Op::Phi => {
                let mut inputs = function.phi_inputs[inst.run()].iter();
                inputs.try_for_each(|input| self.has_type(input.value, inst.ty))?;
                self.require(inst.ty, VALUE)?
            }
            Op::Call => self.call()?,
            Op::SecondResult => self.second_result()?,
            Op::Syscall | Op::CallAddress => {
                let most = if inst.op == Op::Syscall { 7 } else { 4 };
                ensure!((1..=most).contains(&inst.run().len()), at, "`{}` takes 1 to {most} values", inst.op.name());
                function.arguments[inst.run()].iter().try_for_each(|&argument| self.has_type(argument, Type::I64))?;
                Type::I64
            }

            Op::Jump | Op::Unreachable => Type::Void,
            Op::NextRegion => {
                ensure!(function.is_region(), at, "this function is no region");
                Type::Void
            }
            Op::Branch => self.exactly(inst.condition(), Type::Bool).and(Ok(Type::Void))?,
            Op::Switch => self.switch().and(Ok(Type::Void))?,
            Op::Return => self.returns(self.in_class(inst.operand(), VALUE)?, Type::Void)?,
            Op::ReturnVoid => self.returns(Type::Void, Type::Void)?,
            Op::ReturnPair => self.returns(function.ty(inst.left()), self.in_class(inst.right(), VALUE)?)?,
            Op::TailCall => self.returns(self.call()?, Type::Void)?,
        })
    }

    /// As [`Typing::result`], for an instruction that has lanes.
    fn on_lanes(&self) -> Result<Type, Violation> {
        let Typing { function, at, inst, .. } = *self;
        let (lane, is_vector) = (self.require(inst.lanes.ty, NUMBER)?, |value| self.has_type(value, Type::Vector));
        let is_whole = inst.lanes.count.is_power_of_two() && inst.lanes.bytes() <= Lanes::MOST_BYTES;
        ensure!(is_whole, at, "no vector holds `{}`", inst.lanes);
        match inst.op {
            Op::LoadElement => _ = self.element()?,
            Op::StoreElement => return self.element().and(is_vector(inst.stored_element())).and(Ok(Type::Void)),
            Op::Convert if inst.ty != Type::Vector => return is_vector(inst.operand()).and(Ok(lane)),
            Op::Convert if function.ty(inst.operand()) == lane => {}
            Op::ShiftLeft | Op::ShiftRight => {
                let is_plain = function.constant(inst.right()).is_some_and(|count| count < lane.bits().into());
                ensure!(is_plain, at, "lanes are shifted by a constant that is less than their width");
                is_vector(inst.left())?;
            }
            Op::Phi => function.phi_inputs[inst.run()].iter().try_for_each(|input| is_vector(input.value))?,
            op => {
                ensure!(op.is_binary() || op.is_unary() || op == Op::Intrinsic, at, "`{}` takes no lanes", op.name());
                inst.operands().try_for_each(is_vector)?;
            }
        }
        Ok(Type::Vector)
    }

    fn require(&self, ty: Type, Class(wanted, test): Class) -> Result<Type, Violation> {
        ensure!(test(ty), self.at, "`{}` takes {wanted}, not `{ty}`", self.inst.op.name());
        Ok(ty)
    }

    fn in_class(&self, value: Value, class: Class) -> Result<Type, Violation> {
        self.require(self.function.ty(value), class)
    }

    fn has_type(&self, value: Value, wanted: Type) -> Verdict {
        let found = self.function.ty(value);
        ensure!(found == wanted, self.at, "this `{}` takes `{wanted}`, not `{found}`", self.inst.op.name());
        Ok(())
    }

    fn exactly(&self, value: Value, wanted: Type) -> Result<Type, Violation> {
        self.has_type(value, wanted).and(Ok(wanted))
    }

    /// The type that both operands share.
    fn pair(&self, class: Class) -> Result<Type, Violation> {
        self.exactly(self.inst.right(), self.in_class(self.inst.left(), class)?)
    }

    /// What memory may hold.
    fn in_memory(&self) -> Class {
        if self.module.has_raw_pointers { VALUE } else { SCALAR }
    }

    fn element(&self) -> Result<Type, Violation> {
        self.exactly(self.inst.base(), Type::Ptr).and(self.in_class(self.inst.index(), INTEGER))
    }

    fn convert(&self) -> Result<Type, Violation> {
        let (from, to) = (self.in_class(self.inst.operand(), VALUE)?, self.inst.ty);
        let converts = match from {
            Type::Ptr => to == Type::U64,
            Type::U64 if to == Type::Ptr => true,
            _ => to.is_number(),
        };
        ensure!(converts, self.at, "`{from}` does not convert to `{to}`");
        Ok(to)
    }

    fn variable(&self) -> Result<Type, Violation> {
        let Typing { function, at, inst, .. } = *self;
        ensure!(index(inst.variable()) < function.variables.len(), at, "unknown variable");
        let variable = function.variables[inst.variable()];
        let end = u64::from(variable.offset) + u64::from(variable.ty.size());
        let has_room = variable.offset.is_multiple_of(4) && end <= function.variable_bytes.into();
        let needs_room = inst.op != Op::Param && !function.is_shared(&variable);
        ensure!(has_room || !needs_room, at, "this variable is misaligned or lies outside the frame");
        self.require(variable.ty, VALUE)
    }

    fn global(&self, is_array: bool) -> Result<&Global, Violation> {
        ensure!(index(self.inst.global()) < self.module.globals.len(), self.at, "unknown global");
        let global = &self.module.globals[self.inst.global()];
        let wanted = if is_array { "an array" } else { "a scalar" };
        ensure!(global.len.is_some() == is_array, self.at, "`{}` takes {wanted}", self.inst.op.name());
        Ok(global)
    }

    fn callee(&self) -> Result<FunctionId, Violation> {
        ensure!(index(self.inst.callee()) < self.module.functions.len(), self.at, "unknown function");
        Ok(self.inst.callee())
    }

    fn call(&self) -> Result<Type, Violation> {
        let (callee, arguments) = (self.callee()?, &self.function.arguments[self.inst.run()]);
        let (wanted, given) = (self.module.argument_types(callee).count(), arguments.len());
        ensure!(wanted == given, self.at, "wrong number of arguments: the function takes {wanted}, not {given}");
        let mut typed = arguments.iter().zip(self.module.argument_types(callee));
        typed.try_for_each(|(&argument, ty)| self.has_type(argument, ty))?;
        Ok(self.module.functions[callee].result)
    }

    fn second_result(&self) -> Result<Type, Violation> {
        let mut earlier = self.function.all_insts()[..index(self.at)].iter().rev();
        let last =
            earlier.find(|inst| inst.op.has_arguments() || inst.op.is_terminator() || inst.op == Op::SecondResult);
        let ty = last.filter(|last| last.op == Op::Call).map(|call| self.module.functions[call.callee()].second_result);
        ensure!(ty.is_some_and(|ty| ty != Type::Void), self.at, "this does not follow a call that has two results");
        Ok(ty.unwrap_or_default())
    }

    fn switch(&self) -> Verdict {
        let (ty, cases) = (self.in_class(self.inst.condition(), INTEGER)?, &self.function.cases[self.inst.run()]);
        ensure!(!cases.is_empty(), self.at, "this `switch` has no default");
        let numbered = &cases[..cases.len() - 1];
        ensure!(numbered.iter().all(|case| fits(ty, case.bits)), self.at, "a case does not fit `{ty}`");
        let ascend = numbered.is_sorted_by(|a, b| ty.number(a.bits) < ty.number(b.bits));
        ensure!(ascend, self.at, "the cases must be distinct and ascending");
        Ok(())
    }

    /// Checks what a terminator returns. It has no result of its own.
    fn returns(&self, found: Type, second: Type) -> Result<Type, Violation> {
        let wanted = self.module.functions[self.id].second_result;
        ensure!(second == wanted, self.at, "the function's second result is `{wanted}`, not `{second}`");
        ensure!(
            found == self.function.result,
            self.at,
            "the function returns `{}`, not `{found}`",
            self.function.result
        );
        Ok(Type::Void)
    }
}

fn fits(ty: Type, bits: u64) -> bool {
    if ty == Type::F32 { bits >> 32 == 0 } else { ty.wrap(bits) == bits }
}
