//! One function's code: its planned steps, its instructions, and what surrounds them.

use super::code::{Bytes, Datum, Gap};
use super::emitter::{Emitter, Item, OpenLoop, Scratch};
use super::limits::{self, SLOT_BYTES, STACK_POINTER};
use super::locals::Home;
use super::opcode::{self, Class};
use super::plan::{Move, Plan, Step};
use crate::ir::{BlockId, Function, FunctionId, Inst, Linkage, Module, Op, RuntimeFunction, Type, Value};

/// Leaves the body in `scratch.code`, up to the first call of a trap. Says whether it uses the stack.
pub fn write(module: &Module, id: FunctionId, function: &Function, plan: &Plan, scratch: &mut Scratch) -> bool {
    let mut emitter = Emitter {
        module,
        function,
        plan,
        out: std::mem::take(scratch),
        frame: None,
        parameters_are_fixed: !function.form.is_lowered() && function.insts.values().all(|inst| inst.op != Op::Store),
        depth: 0,
        block_start: 0,
        last_get: (0, Home::NONE),
        last_not: 0,
    };
    emitter.steps(function.array_bytes > 0 || function.parameter_count as usize > limits::PARAMETERS.most);
    // The returns are written before it is known whether locals run out.
    if emitter.frame.is_none() && emitter.out.locals.slot_count > 0 {
        emitter.steps(true);
    }
    emitter.opening(module.functions[id].linkage == Linkage::Exported);
    *scratch = emitter.out;
    emitter.frame.is_some()
}

/// Follows each call of a trap. It ends the next trap's `block`, or else the function.
pub const AFTER_TRAP: [u8; 2] = [opcode::UNREACHABLE, opcode::END];

impl Emitter<'_> {
    fn steps(&mut self, has_frame: bool) {
        self.out.code.clear();
        self.out.traps.clear();
        self.out.locals.begin(self.function);
        self.frame = has_frame.then(|| self.out.locals.new_local(Class::I32));
        (self.last_get.1, self.last_not) = (Home::NONE, usize::MAX);
        let steps = &self.plan.steps;
        self.out.code.prepend_byte(opcode::END);
        // Validation does not see that control never leaves the last construct.
        if !matches!(steps.last(), Some(Step::Code { .. })) {
            self.out.code.prepend_byte(opcode::UNREACHABLE);
        }
        for (position, &step) in steps.iter().enumerate().rev() {
            match step {
                Step::Code { block, depth } => self.block(block, depth),
                Step::Moves { from, to, is_first } => {
                    let follows_code = self.plan.positions[from] as usize + 1 == position;
                    self.moves(from, to, is_first, follows_code);
                }
                Step::Block => self.out.code.prepend(Bytes::new([opcode::BLOCK, opcode::EMPTY])),
                Step::Loop => {
                    self.out.loops.pop();
                    self.out.code.prepend(Bytes::new([opcode::LOOP, opcode::EMPTY]));
                }
                Step::If { negated } => self.test(Bytes::new([opcode::IF, opcode::EMPTY]), negated),
                Step::Else => self.out.code.prepend_byte(opcode::ELSE),
                Step::End => self.out.code.prepend_byte(opcode::END),
                Step::EndLoop { header } => {
                    self.out
                        .loops
                        .push(OpenLoop { position: self.plan.positions[header], clock: self.out.locals.clock });
                    self.out.code.prepend_byte(opcode::END);
                }
                Step::Br(label) => self.out.code.prepend(Bytes::indexed(opcode::BR, label)),
                Step::BrIf { label, negated } => self.test(Bytes::indexed(opcode::BR_IF, label), negated),
            }
        }
    }

    #[inline]
    fn test(&mut self, branch: Bytes, negated: bool) {
        self.out.code.prepend(branch);
        if negated {
            self.prepend_not();
        }
    }

    /// All inputs go on the operand stack before any phi is set, so the moves happen at once.
    fn moves(&mut self, from: BlockId, to: BlockId, is_first: bool, follows_code: bool) {
        let goes_back = self.plan.positions[to] <= self.plan.positions[from];
        let moves = &self.plan.moves[self.plan.moves_on(from, to)];
        let is_needed = |this: &Self, phi, value| phi != value && this.out.locals.temporary(phi) != Home::NONE;
        if goes_back {
            moves.iter().for_each(|one| _ = self.home(one.phi));
        }
        if moves.len() > limits::OPERAND_DEPTH {
            return self.moves_through_homes(moves, is_first);
        }
        for one in moves {
            if is_needed(self, one.phi, one.value) {
                let (home, ty) = (self.out.locals.temporary(one.phi), self.function.ty(one.phi));
                self.operand(one.value).prepend_set(home, ty);
                if is_first {
                    self.out.locals.release(home, Class::of(ty));
                }
            }
        }
        // Directly after their block's code, the inputs may wait for it.
        if !follows_code {
            self.block_start = u32::MAX;
            self.flush();
        }
    }

    /// For more phis than the operand stack holds: copies every input aside, then every copy to its phi.
    #[cold]
    fn moves_through_homes(&mut self, moves: &[Move], is_first: bool) {
        let mut copies = Vec::new();
        for one in moves.iter().filter(|one| self.out.locals.temporary(one.phi) != Home::NONE) {
            copies.push((one, self.function.ty(one.phi), Home::NONE));
        }
        for (one, ty, copy) in &mut copies {
            *copy = self.out.locals.take(Class::of(*ty), None);
            self.prepend_set(self.out.locals.temporary(one.phi), *ty);
            self.prepend_get(*copy, *ty);
        }
        for &(one, ty, copy) in &copies {
            self.prepend_set(copy, ty);
            self.prepend_read(one.value);
        }
        for &(one, ty, copy) in &copies {
            self.out.locals.release(copy, Class::of(ty));
            if is_first {
                self.out.locals.release(self.out.locals.temporary(one.phi), Class::of(ty));
            }
        }
    }

    #[inline(always)]
    fn block(&mut self, block: BlockId, depth: u32) {
        let block = self.function.blocks[block];
        (self.depth, self.block_start) = (depth, block.start);
        for value in block.values().rev() {
            let inst = &self.function.insts[value];
            if self.is_leaf(inst) {
                continue;
            }
            if inst.ty != Type::Void && !inst.op.is_terminator() {
                self.prepend_result(value, inst.ty);
            }
            self.spell(inst);
            self.flush();
        }
        debug_assert!(self.out.pending.is_empty());
    }

    #[inline(always)]
    fn spell(&mut self, inst: &Inst) {
        let (first, second) = (inst.value(0), inst.value(1));
        match inst.op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor if inst.ty != Type::U8 => {
                self.out.code.prepend_byte(opcode::of(inst.op, inst.ty));
                self.operand(first).operand(second);
            }
            Op::Store => {
                let home = self.out.locals.variable(self.function, inst.variable());
                self.prepend_set(home, self.function.ty(first));
                self.operand(first);
            }
            Op::Branch if inst.target() != inst.other_target() => _ = self.operand(first),
            Op::Jump | Op::Branch => {}
            Op::Return => self.leave(Some(first)),
            Op::ReturnVoid => self.leave(None),
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual | Op::Equal | Op::NotEqual => self.compare(inst),
            Op::Div | Op::Rem => self.divide(inst),
            Op::Call => self.call(inst),
            Op::TailCall => {
                self.leave(None);
                self.call(inst);
            }
            Op::Load | Op::Param => self.prepend_load(inst),
            Op::Switch => self.switch(inst),
            Op::Unreachable => self.out.code.prepend_byte(opcode::UNREACHABLE),
            Op::CheckIndex | Op::CheckBound => self.check(inst),
            Op::Element | Op::LoadElement | Op::StoreElement | Op::Zero | Op::LoadGlobal | Op::StoreGlobal => {
                self.memory(inst);
            }
            // A module has no addresses of functions: to the runtime, each is one that the link lacks.
            Op::FunctionAddress => self.out.code.prepend_constant(inst.ty, 0),
            Op::Syscall => unreachable!("the WASI runtime makes no system calls"),
            _ => self.arithmetic(inst),
        }
    }

    #[inline]
    fn leave(&mut self, result: Option<Value>) {
        self.out.code.prepend_byte(opcode::RETURN);
        if self.frame.is_some() {
            self.out.code.prepend(Bytes::indexed(opcode::GLOBAL_SET, STACK_POINTER));
            self.out.code.prepend(self.frame_address());
        }
        if let Some(result) = result {
            self.operand(result);
        }
    }

    fn call(&mut self, call: &Inst) {
        let arguments = &self.function.arguments[call.run()];
        let (passed, extra) = arguments.split_at(arguments.len().min(limits::PARAMETERS.most));
        let callee = &self.module.functions[call.callee()];
        if callee.linkage == Linkage::Imported {
            self.prepend_narrowing(callee.result);
        }
        self.out.code.prepend_gap(Gap::Call(call.callee()));
        // These are stored last, as another call would overwrite them.
        for (position, &argument) in (0..).zip(extra) {
            self.out.code.prepend(Bytes::access(opcode::store(self.function.ty(argument)), position * SLOT_BYTES));
            self.prepend_read(argument);
            self.out.code.prepend_gap(Gap::Address(Datum::ExtraArguments(extra.len() as u32)));
        }
        passed.iter().for_each(|&argument| _ = self.operand(argument));
    }

    /// Makes a `ty` of whatever `i32` the host gave.
    fn prepend_narrowing(&mut self, ty: Type) {
        let (operand, op) = match ty {
            Type::Bool => (0, Op::NotEqual),
            Type::U8 => (0xFF, Op::And),
            _ => return,
        };
        self.out.code.prepend(Bytes::int(operand).then(Bytes::new([opcode::of(op, ty)])));
    }

    /// The declarations of locals, the traps' labels, the frame and the parameters.
    fn opening(&mut self, is_exported: bool) {
        let (function, passed) = (self.function, limits::PARAMETERS.most as u32);
        for (position, (id, variable)) in (0..function.parameter_count).zip(function.variables.iter()) {
            if position >= passed || is_exported && matches!(variable.ty, Type::Bool | Type::U8) {
                let home = self.out.locals.variable(function, id);
                self.prepend_set(home, variable.ty);
                if position < passed {
                    self.prepend_narrowing(variable.ty);
                    self.prepend_get(home, variable.ty);
                } else {
                    self.out.code.prepend(Bytes::access(opcode::load(variable.ty), (position - passed) * SLOT_BYTES));
                    self.out.code.prepend_gap(Gap::Address(Datum::ExtraArguments(function.parameter_count - passed)));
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
        // No larger frame fits either, and this one cannot wrap around.
        let bytes = (u64::from(self.function.array_bytes) + slots).next_multiple_of(16).min(limits::STACK_END.into());
        self.depth = 0;
        self.code(Bytes::indexed(opcode::GLOBAL_GET, STACK_POINTER)).code(Bytes::indexed(opcode::LOCAL_TEE, frame));
        self.op_with(Op::Greater, Type::U32, u64::from(limits::STACK_END) - bytes);
        self.trap_if(RuntimeFunction::TrapStackOverflow);
        self.code(self.frame_address()).push(Item::Constant(Type::U32, bytes)).op(Op::Add, Type::U32);
        self.code(Bytes::indexed(opcode::GLOBAL_SET, STACK_POINTER)).flush();
    }
}
