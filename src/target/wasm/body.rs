//! One function's code: a backward walk over its structure and its instructions.

use super::code::Bytes;
use super::emitter::{Emitter, NO_POSITION, OpenLoop, Scratch};
use super::limits;
use super::locals::Home;
use super::opcode::{self, NumType};
use super::structure::{Directive, Structure};
use crate::ir::{BlockId, Function, FunctionId, Inst, Module, Op, Type};

/// Leaves the body in `scratch.code`, up to the first call of a trap. Says whether it uses the stack.
pub fn write(
    module: &Module,
    id: FunctionId,
    function: &Function,
    structure: &Structure,
    scratch: &mut Scratch,
) -> bool {
    let mut emitter = Emitter {
        module,
        function,
        structure,
        out: std::mem::take(scratch),
        frame: None,
        parameters_are_fixed: !function.form.is_lowered() && function.insts.values().all(|inst| inst.op != Op::Store),
        depth: 0,
        block_start: 0,
        last_get: (0, Home::NONE),
        last_not: NO_POSITION,
    };
    emitter.directives(function.array_bytes > 0 || function.parameter_count as usize > limits::PARAMETERS.most);
    // Locals ran out, so the function needs a frame after all, which every return must release.
    if emitter.frame.is_none() && emitter.out.locals.slot_count > 0 {
        emitter.directives(true);
    }
    emitter.prologue(id);
    *scratch = emitter.out;
    emitter.frame.is_some()
}

/// Follows each call of a trap. It ends the next trap's `block`, or else the function.
pub const AFTER_TRAP: [u8; 2] = [opcode::UNREACHABLE, opcode::END];

impl Emitter<'_> {
    fn directives(&mut self, has_frame: bool) {
        self.out.code.clear();
        self.out.traps.clear();
        self.out.locals.begin(self.function);
        self.frame = has_frame.then(|| self.out.locals.new_local(NumType::I32));
        (self.last_get.1, self.last_not) = (Home::NONE, NO_POSITION);
        let directives = &self.structure.directives;
        self.out.code.prepend_byte(opcode::END);
        // Control never runs off the end of the last construct, but a validator does not know that.
        if !matches!(directives.last(), Some(Directive::Code { .. })) {
            self.out.code.prepend_byte(opcode::UNREACHABLE);
        }
        for (position, &directive) in directives.iter().enumerate().rev() {
            match directive {
                Directive::Code { block, depth } => self.block(block, depth),
                Directive::Moves { from, to } => {
                    let follows_code = self.structure.positions[from] as usize + 1 == position;
                    self.moves(from, to, follows_code);
                }
                Directive::Block => self.out.code.prepend(Bytes::new([opcode::BLOCK, opcode::EMPTY])),
                Directive::Loop => {
                    self.out.loops.pop();
                    self.out.code.prepend(Bytes::new([opcode::LOOP, opcode::EMPTY]));
                }
                Directive::If { negated } => self.test(Bytes::new([opcode::IF, opcode::EMPTY]), negated),
                Directive::Else => self.out.code.prepend_byte(opcode::ELSE),
                Directive::End => self.out.code.prepend_byte(opcode::END),
                Directive::EndLoop { header } => {
                    self.out
                        .loops
                        .push(OpenLoop { position: self.structure.positions[header], clock: self.out.locals.clock });
                    self.out.code.prepend_byte(opcode::END);
                }
                Directive::Br(label) => self.out.code.prepend(Bytes::indexed(opcode::BR, label)),
                Directive::BrIf { label, negated } => self.test(Bytes::indexed(opcode::BR_IF, label), negated),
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

    #[inline(always)]
    fn block(&mut self, block: BlockId, depth: u32) {
        let range = self.function.blocks[block];
        (self.depth, self.block_start) = (depth, range.start);
        for value in range.values().rev() {
            let inst = &self.function.insts[value];
            if self.is_leaf(inst) {
                continue;
            }
            if inst.ty != Type::Void && !inst.op.is_terminator() {
                self.prepend_result(value, inst.ty);
            }
            self.instruction(inst);
            self.flush();
        }
        debug_assert!(self.out.pending.is_empty());
        if !self.structure.moves.is_empty() {
            self.release_phis(block);
        }
    }

    #[inline(always)]
    fn instruction(&mut self, inst: &Inst) {
        match inst.op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor if !opcode::is_narrow(inst.ty) => {
                self.out.code.prepend_byte(opcode::of(inst.op, inst.ty));
                self.operand(inst.left()).operand(inst.right());
            }
            Op::Store => {
                let home = self.out.locals.variable(self.function, inst.variable());
                self.prepend_set(home, self.function.ty(inst.stored()));
                self.operand(inst.stored());
            }
            Op::Branch if inst.target() != inst.other_target() => _ = self.operand(inst.condition()),
            Op::Jump | Op::Branch => {}
            Op::Return => self.epilogue(Some(inst.operand())),
            Op::ReturnVoid => self.epilogue(None),
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual | Op::Equal | Op::NotEqual => self.compare(inst),
            Op::Div | Op::Rem => self.divide(inst),
            Op::Call => self.call(inst),
            Op::TailCall => {
                self.epilogue(None);
                self.call(inst);
            }
            Op::Load | Op::Param => self.prepend_load(inst),
            Op::Switch => self.switch(inst),
            Op::Unreachable => self.out.code.prepend_byte(opcode::UNREACHABLE),
            Op::CheckIndex | Op::CheckBound => self.check(inst),
            Op::Element
            | Op::LoadElement
            | Op::StoreElement
            | Op::Zero
            | Op::Copy
            | Op::LoadGlobal
            | Op::StoreGlobal => {
                self.memory(inst);
            }
            // Functions have no addresses here. The runtime takes zero for an import that is missing.
            Op::FunctionAddress => self.out.code.prepend_constant(inst.ty, 0),
            Op::Syscall | Op::CallAddress => unreachable!("the WASI runtime calls only by name"),
            Op::SecondResult | Op::ReturnPair => unreachable!("no function has two results in this convention"),
            Op::Select => self.select(inst),
            op if op.is_unary() => self.unary(inst),
            _ => self.binary(inst),
        }
    }
}
