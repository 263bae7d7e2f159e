//! The calling convention: calls, and each function's prologue and epilogue.

use super::arithmetic::wrapping;
use super::code::{Bytes, Datum, Relocation};
use super::emitter::{Emitter, Item, Scratch};
use super::limits;
use super::memory_map::{MAX_ALIGNMENT, SLOT_BYTES, STACK_END, STACK_POINTER};
use super::opcode;
use crate::ir::{FunctionId, Inst, Linkage, Op, ParameterKind, RuntimeFunction, Type, Value};

impl Emitter<'_> {
    /// Releases the frame and returns.
    #[inline]
    pub fn epilogue(&mut self, result: Option<Value>) {
        self.out.code.prepend_byte(opcode::RETURN);
        if self.frame.is_some() {
            self.out.code.prepend(Bytes::indexed(opcode::GLOBAL_SET, STACK_POINTER));
            self.out.code.prepend(self.frame_address());
        }
        if let Some(result) = result {
            self.operand(result);
        }
    }

    pub fn call(&mut self, call: &Inst) {
        let arguments = &self.function.arguments[call.run()];
        let (passed, extra) = arguments.split_at(arguments.len().min(limits::PARAMETERS.most));
        let callee = &self.module.functions[call.callee()];
        if callee.linkage == Linkage::Imported && needs_narrowing(callee.result) {
            self.prepend_narrowing(callee.result, self.module.returned_by(call.callee()).scalar().is_none());
        }
        self.out.code.prepend_relocation(Relocation::Call(call.callee()));
        // Arguments past the limit go through memory. They are stored last, as another call would overwrite them.
        for (position, &argument) in (0..).zip(extra) {
            self.out.code.prepend(Bytes::access(opcode::store(self.function.ty(argument)), position * SLOT_BYTES));
            self.prepend_read(argument);
            self.out.code.prepend_relocation(Relocation::Address(Datum::ExtraArguments(extra.len() as u32)));
        }
        passed.iter().for_each(|&argument| _ = self.operand(argument));
    }

    /// Makes a `ty` of whatever `i32` the host gave. For a `bool` that is all of a record, clang sets only the low bit.
    fn prepend_narrowing(&mut self, ty: Type, is_record: bool) {
        self.out.code.prepend(if ty == Type::Bool && !is_record {
            Bytes::int(0).then(Bytes::new([opcode::of(Op::NotEqual, ty)]))
        } else {
            wrapping(ty)
        });
    }

    /// The declarations of locals, the traps' labels, the frame and the parameters.
    pub fn prologue(&mut self, declared: FunctionId) {
        let is_exported = self.module.functions[declared].linkage == Linkage::Exported;
        let (function, passed) = (self.function, limits::PARAMETERS.most as u32);
        for (position, (id, variable)) in (0..function.parameter_count).zip(function.variables.iter()) {
            if position >= passed || is_exported && needs_narrowing(variable.ty) {
                let home = self.out.locals.variable(function, id);
                self.prepend_set(home, variable.ty);
                if position < passed {
                    let kind = self.module.parameters_of(declared)[position as usize].kind;
                    self.prepend_narrowing(variable.ty, kind != ParameterKind::Value);
                    self.prepend_get(home, variable.ty);
                } else {
                    self.out.code.prepend(Bytes::access(opcode::load(variable.ty), (position - passed) * SLOT_BYTES));
                    self.out.code.prepend_relocation(Relocation::Address(Datum::ExtraArguments(
                        function.parameter_count - passed,
                    )));
                }
            }
        }
        if let Some(frame) = self.frame {
            self.claim_frame(frame);
        }
        let Scratch { code, locals, traps, .. } = &mut self.out;
        traps.iter().for_each(|_| code.prepend(Bytes::new([opcode::BLOCK, opcode::EMPTY])));
        locals.declare(|bytes| code.prepend(bytes));
    }

    fn claim_frame(&mut self, frame: u32) {
        let slots = u64::from(self.out.locals.slot_count) * u64::from(SLOT_BYTES);
        // A frame as large as the stack always overflows it, so larger ones are cut to that and no address wraps.
        let bytes =
            (u64::from(self.function.array_bytes) + slots).next_multiple_of(MAX_ALIGNMENT.into()).min(STACK_END.into());
        self.depth = 0;
        self.code(Bytes::indexed(opcode::GLOBAL_GET, STACK_POINTER)).code(Bytes::indexed(opcode::LOCAL_TEE, frame));
        self.op_with(Op::Greater, Type::U32, u64::from(STACK_END) - bytes);
        self.trap_if(RuntimeFunction::TrapStackOverflow);
        self.code(self.frame_address()).push(Item::Constant(Type::U32, bytes)).op(Op::Add, Type::U32);
        self.code(Bytes::indexed(opcode::GLOBAL_SET, STACK_POINTER)).flush();
    }
}

fn needs_narrowing(ty: Type) -> bool {
    ty == Type::Bool || opcode::is_narrow(ty)
}
