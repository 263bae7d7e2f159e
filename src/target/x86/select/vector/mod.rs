//! Instructions that have [`Lanes`].
//!
//! Slots and elements may have any alignment, which only an instruction with a VEX prefix allows. And memory that is
//! shorter than an instruction would read must first be loaded.

#[cfg(all(test, target_arch = "x86_64", target_os = "linux"))]
mod tests;

use super::selector::{Allocator, Selector};
use super::vector_forms::{LONG_BYTES, SHORT_BYTES, conversion, float_immediate, form_of};
use crate::ir::{Inst, Lanes, Op, Type, Value};
use crate::target::x86::abi::STACK_WORD;
use crate::target::x86::encode::encoder::{Rm, Width, is_subword};
use crate::target::x86::encode::forms::*;
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RAX, RSP, XMM15};

/// Where a borrowed register waits: in the red zone, below the word in which a second result may.
const BORROWED_OFFSET: i32 = -((STACK_WORD + LONG_BYTES) as i32);

/// The immediates of `pshufd` that repeat the first four bytes, and the first eight.
const FIRST_DWORD: u8 = 0;
const FIRST_QWORD: u8 = 0b01_00_01_00;
/// The immediate of `vpermq` that joins the first eight bytes of each half.
const EVEN_QWORDS: u8 = 0b10_00;

/// An instruction on `register` that covers `bytes`.
fn covering(bytes: u32, form: &Form, register: Location) -> Instruction<'_> {
    Instruction::new(form, register).long_if(bytes > SHORT_BYTES)
}

/// The control of `pshufb` that gathers the first `kept` bytes of every `stride`, until it has eight.
fn gathering(kept: u32, stride: u32) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| (at as u32 / kept * stride + at as u32 % kept) as u8))
}

impl<P: Allocator> Selector<'_, P> {
    #[inline(never)]
    pub(super) fn vector_step(&mut self, inst: Inst, result: Location) {
        match inst.op {
            Op::StoreElement => self.store_vector(inst),
            Op::Convert if inst.ty != Type::Vector => self.first_lane(inst, result),
            // Only a result that is unused is placed there.
            _ if result == XMM15 => {}
            _ if result.is_register() => self.compute_vector(inst, result),
            _ if self.needs_two_registers(inst) => self.compute_in_borrowed_register(inst, result),
            _ => {
                self.compute_vector(inst, XMM15);
                self.copy_vector(result, XMM15);
            }
        }
    }

    /// Whether it may use `XMM15` for something other than its result.
    fn needs_two_registers(&self, inst: Inst) -> bool {
        match inst.op {
            Op::Convert => inst.lanes.count as u32 * self.source_lane(inst).map_or(0, Type::size) > SHORT_BYTES,
            Op::ShiftLeft | Op::ShiftRight => false,
            op => op.is_binary() && !inst.operands().all(|it| self.is_direct(it, inst.lanes.bytes().max(SHORT_BYTES))),
        }
    }

    fn compute_in_borrowed_register(&mut self, inst: Inst, result: Location) {
        let is_free = |&register: &Location| inst.operands().all(|operand| self.location(operand) != register);
        let borrowed = (0..).map(Location::xmm).find(is_free).expect("there are more registers than operands");
        let (bytes, waiting) = (self.register_bytes(), Rm::at(RSP, BORROWED_OFFSET));
        self.store_bytes(bytes, waiting, borrowed);
        self.compute_vector(inst, borrowed);
        self.copy_vector(result, borrowed);
        self.load_bytes(bytes, borrowed, waiting);
    }

    fn compute_vector(&mut self, inst: Inst, work: Location) {
        let (lanes, bytes) = (inst.lanes, inst.lanes.bytes());
        let form = || form_of(inst.op, lanes.ty).expect("the target has said what it can do with lanes");
        let immediate = float_immediate(inst.op).filter(|_| lanes.ty.is_float());
        match inst.op {
            Op::LoadElement => self.load_elements(work, inst),
            Op::Intrinsic => self.upper_half(inst.operand(), bytes, work),
            Op::Convert => match self.source_lane(inst) {
                Some(from) => self.convert_lanes(inst.operand(), lanes.of(from), lanes.ty, work),
                None => self.fill(inst.operand(), lanes, work),
            },
            Op::ShiftLeft | Op::ShiftRight => {
                let (count, input) = (self.inst(inst.right()).low_bits() as u8, self.vector_input(work, inst.left()));
                self.sse(covering(bytes, form(), work).immediate(count), input);
            }
            op if op.is_unary() => {
                let input = self.vector_rm(inst.operand(), bytes.max(SHORT_BYTES), work);
                self.sse(covering(bytes, form(), work).immediate(immediate), input);
            }
            _ => self.vector_binary(inst, covering(bytes, form(), work).immediate(immediate)),
        }
    }

    fn vector_binary(&mut self, inst: Inst, instruction: Instruction) {
        let (work, bytes) = (instruction.reg, inst.lanes.bytes().max(SHORT_BYTES));
        let (mut left, mut right) = (inst.left(), inst.right());
        let is_commutative =
            inst.op.swapped() == Some(inst.op) || (matches!(inst.op, Op::Min | Op::Max) && inst.lanes.ty.is_integer());
        let is_swap_better = match self.is_v3() {
            true => !self.location(left).is_register(),
            false => self.location(left) != work && (self.location(right) == work || !self.is_direct(right, bytes)),
        };
        if is_commutative && is_swap_better {
            (left, right) = (right, left);
        }
        let would_clobber = self.location(right) == work && self.location(left) != work;
        let first = self.vector_input(if would_clobber { XMM15 } else { work }, left);
        let second = self.vector_rm(right, bytes, XMM15);
        if self.is_v3() {
            return self.sse(instruction.extra(first), second);
        }
        self.sse(Instruction { reg: first, ..instruction }, second);
        self.copy(Type::Vector, work, first);
    }

    /// Of a `Convert` to a vector, if its operand is one too.
    fn source_lane(&self, convert: Inst) -> Option<Type> {
        (self.inst(convert.operand()).ty == Type::Vector).then(|| convert.source_lane())
    }

    fn convert_lanes(&mut self, vector: Value, from: Lanes, to: Type, work: Location) {
        let longest = from.bytes().max(from.of(to).bytes());
        if let Some(form) = conversion(from.ty, to) {
            let read = longest.max(SHORT_BYTES) * from.bytes() / longest;
            let input = self.vector_rm(vector, read, work);
            self.sse(covering(longest, form, work), input);
        } else if let Some(form) = conversion(Type::I32, to).filter(|_| to.is_float()) {
            self.convert_lanes(vector, from, Type::I32, work);
            self.sse(covering(longest, form, work), work);
        } else if from.ty.size() == to.size() {
            self.load_vector(work, vector);
        } else {
            self.narrow(vector, from, to.size(), work);
        }
    }

    /// Keeps the low `size` bytes of each lane.
    fn narrow(&mut self, vector: Value, from: Lanes, size: u32, work: Location) {
        let (mut input, mut stride) = (self.vector_input(work, vector), from.ty.size());
        if from.bytes() > SHORT_BYTES {
            // A shuffle of bytes stays within each half.
            let long = |form, register| covering(LONG_BYTES, form, register);
            self.sse(long(VPBROADCASTQ, XMM15), Rm::constant(gathering(stride / 2, stride)));
            self.sse(long(PSHUFB, work).extra(input), XMM15);
            self.sse(long(VPERMQ, work).width(Width::WIDE).immediate(EVEN_QWORDS), work);
            (input, stride) = (work, stride / 2);
        }
        if stride > size {
            self.sse(Instruction::new(PSHUFB, work).extra(input), Rm::repeated(gathering(size, stride)));
        }
    }

    fn fill(&mut self, scalar: Value, lanes: Lanes, work: Location) {
        let (size, on_work) = (lanes.ty.size(), |form| covering(lanes.bytes(), form, work));
        if let Some(bits) = self.function.constant(scalar) {
            let lane_mask = u64::MAX >> (u64::BITS - lanes.ty.bits());
            return match (bits & lane_mask) * (u64::MAX / lane_mask) {
                0 => self.sse(Instruction::new(XORPS, work), work),
                u64::MAX => self.sse(on_work(PCMPEQD), work),
                bits if self.is_v3() => self.sse(on_work(VPBROADCASTQ), Rm::constant(bits)),
                bits => self.sse(on_work(MOVAPS), Rm::repeated(bits)),
            };
        }
        let input = if lanes.ty.is_float() {
            self.in_register(scalar, work)
        } else {
            let integer = self.in_register(scalar, RAX);
            self.move_bits(MOVD_TO_XMM, lanes.ty, work, integer);
            work
        };
        match size {
            _ if self.is_v3() => {
                let form = [VPBROADCASTB, VPBROADCASTW, VPBROADCASTD, VPBROADCASTQ][size.ilog2() as usize];
                self.sse(on_work(form), input);
            }
            1 | 2 => self.sse(on_work(PSHUFB), Rm::repeated(gathering(size, 0))),
            _ => self.sse(on_work(PSHUFD).immediate(if size == 4 { FIRST_DWORD } else { FIRST_QWORD }), input),
        }
    }

    fn first_lane(&mut self, inst: Inst, result: Location) {
        let (ty, vector) = (inst.ty, self.vector_in_register(inst.operand(), XMM15));
        if ty.is_float() {
            return self.copy(ty, result, vector);
        }
        let work = self.work_register(ty, result);
        self.move_bits(MOVD_FROM_XMM, ty, vector, work);
        if is_subword(ty) {
            self.extend(ty, work, work.into());
        }
        self.copy(ty, result, work);
    }

    /// `bytes` is the size of that half.
    fn upper_half(&mut self, vector: Value, bytes: u32, work: Location) {
        let input = self.vector_input(work, vector);
        if bytes == SHORT_BYTES {
            self.sse(covering(LONG_BYTES, VEXTRACTI128, input).immediate(1), work);
        } else {
            self.sse(Instruction::new(PSRLDQ, work).immediate(bytes as u8), input);
        }
    }

    fn store_vector(&mut self, inst: Inst) {
        let register = self.vector_in_register(inst.stored_element(), XMM15);
        let memory = self.element_of(inst.base(), inst.index(), inst.lanes.ty.size());
        self.store_bytes(inst.lanes.bytes(), memory, register);
    }

    fn load_elements(&mut self, register: Location, load: Inst) {
        let memory = self.element_of(load.base(), load.index(), load.lanes.ty.size());
        self.load_bytes(load.lanes.bytes(), register, memory);
    }

    /// Whether an instruction can read `bytes` of the vector where it is.
    fn is_direct(&self, vector: Value, bytes: u32) -> bool {
        let location = self.location(vector);
        let is_long_enough = location.is_slot() || self.inst(vector).lanes.bytes() >= bytes;
        location.is_register() || (is_long_enough && (self.is_v3() || bytes < SHORT_BYTES))
    }

    /// The vector as an operand of which `bytes` are read: where it is, or else in `spare`.
    fn vector_rm(&mut self, vector: Value, bytes: u32, spare: Location) -> Rm {
        let inst = self.inst(vector);
        match self.location(vector) {
            _ if !self.is_direct(vector, bytes) => self.vector_in_register(vector, spare).into(),
            Location::FOLDED => self.element_of(inst.base(), inst.index(), inst.lanes.ty.size()),
            place => place.into(),
        }
    }

    /// As [`Selector::input_for`].
    fn vector_input(&mut self, work: Location, vector: Value) -> Location {
        if self.is_v3() {
            return self.vector_in_register(vector, work);
        }
        self.load_vector(work, vector);
        work
    }

    fn vector_in_register(&mut self, vector: Value, spare: Location) -> Location {
        if self.location(vector).is_register() {
            return self.location(vector);
        }
        self.load_vector(spare, vector);
        spare
    }

    fn load_vector(&mut self, register: Location, vector: Value) {
        match self.location(vector) {
            Location::FOLDED => self.load_elements(register, self.inst(vector)),
            place => self.copy(Type::Vector, register, place),
        }
    }

    /// It moves a whole register. From one slot to another it goes through `RCX`, since a cycle of moves may be waiting
    /// in `XMM15`.
    pub(super) fn copy_vector(&mut self, to: Location, from: Location) {
        let bytes = self.register_bytes();
        match (to.is_register(), from.is_register()) {
            (true, true) => self.sse(covering(bytes, MOVAPS, to), from),
            (true, false) => self.load_bytes(bytes, to, from.into()),
            (false, true) => self.store_bytes(bytes, to.into(), from),
            (false, false) => {
                for offset in (0..bytes).step_by(Type::U64.size() as usize) {
                    self.copy_slot(Type::U64, Location(to.0 + offset), Location(from.0 + offset));
                }
            }
        }
    }

    fn register_bytes(&self) -> u32 {
        if self.is_v3() { LONG_BYTES } else { SHORT_BYTES }
    }

    fn load_bytes(&mut self, bytes: u32, register: Location, memory: Rm) {
        self.sse(covering(bytes, by_bytes(bytes, [MOVSS, MOVSD, MOVUPS]), register), memory);
    }

    fn store_bytes(&mut self, bytes: u32, memory: Rm, register: Location) {
        self.sse(covering(bytes, by_bytes(bytes, [MOVSS_STORE, MOVSD_STORE, MOVUPS_STORE]), register), memory);
    }
}

/// The form for 4 bytes, for 8, or for a whole register.
fn by_bytes(bytes: u32, forms: [&Form; 3]) -> &Form {
    forms[(bytes.min(SHORT_BYTES) / Lanes::FEWEST_BYTES).ilog2() as usize]
}
