//! The commonest instructions, encoded ahead of time for each register and each kind of operand.
//!
//! Which registers, slots and immediates a program's arithmetic has follows no pattern, so looking an instruction up
//! beats both branching on its operands and computing its fields.

use std::hint::select_unpredictable;

use super::encoder::Encoder;
use super::fields::*;
use super::forms::*;
use crate::target::x86::location::{Location, RBP, REGISTER_COUNT, REGISTERS_PER_CLASS, RSP};
use crate::target::x86::registers::RegisterClass;

#[derive(Clone, Copy)]
enum Forms {
    /// For a register or slot, for an immediate of one byte, and for one of four.
    Integer(&'static Form, &'static Form, &'static Form),
    /// For a `float`, and for a `double`.
    Sse(&'static Form, &'static Form),
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident = $class:ident $forms:tt;)*) => {
        /// An instruction on a register and a [`RegMemImm`]. A wide one works on 64 bits, or on a `double`.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Operation { $($(#[$doc])* $name,)* }

        const OPERATIONS: &[(Operation, Forms)] = &[$((Operation::$name, Forms::$class $forms)),*];
    };
}

operations! {
    /// It is empty if the operand is the register, as are the other moves and stores.
    Move = Integer(MOV, MOV_IMM32, MOV_IMM32);
    /// The register goes to the operand, which is no immediate.
    Store = Integer(MOV_STORE, MOV_IMM32, MOV_IMM32);
    FloatMove = Sse(MOVSS, MOVSD);
    FloatStore = Sse(MOVSS_STORE, MOVSD_STORE);
    Add = Integer(ADD, ADD_IMM8, ADD_IMM32);
    Sub = Integer(SUB, SUB_IMM8, SUB_IMM32);
    Mul = Integer(IMUL, IMUL_IMM8, IMUL_IMM32);
    And = Integer(AND, AND_IMM8, AND_IMM32);
    Or = Integer(OR, OR_IMM8, OR_IMM32);
    Xor = Integer(XOR, XOR_IMM8, XOR_IMM32);
    Compare = Integer(CMP, CMP_IMM8, CMP_IMM32);
    FloatAdd = Sse(ADDSS, ADDSD);
    FloatSub = Sse(SUBSS, SUBSD);
    FloatMul = Sse(MULSS, MULSD);
    FloatDiv = Sse(DIVSS, DIVSD);
}

impl Operation {
    /// For an operation on integers.
    pub const fn form_for_place(self) -> &'static Form {
        let (_, Forms::Integer(form, ..) | Forms::Sse(form, _)) = OPERATIONS[self as usize];
        form
    }

    const fn is_copy(self) -> bool {
        matches!(self, Operation::Move | Operation::Store | Operation::FloatMove | Operation::FloatStore)
    }
}

/// The kinds of operand. The first are the registers of the operation's class.
const NEAR_SLOT: u8 = REGISTERS_PER_CLASS as u8;
const FAR_SLOT: u8 = NEAR_SLOT | LONG_PAYLOAD;
const SHORT_IMMEDIATE: u8 = FAR_SLOT + 1;
const LONG_IMMEDIATE: u8 = SHORT_IMMEDIATE | LONG_PAYLOAD;
const UNFIT: u8 = KIND_COUNT as u8 - 1;
/// A power of two, so that a mask does for a bounds check.
const KIND_COUNT: usize = (LONG_IMMEDIATE as usize + 2).next_power_of_two();
/// The bit that tells a payload of four bytes from a payload of one.
const LONG_PAYLOAD: u8 = 1;
const _: () = assert!(NEAR_SLOT != FAR_SLOT && SHORT_IMMEDIATE != LONG_IMMEDIATE);

/// A register, a slot or an immediate.
#[derive(Clone, Copy)]
pub struct RegMemImm {
    kind: u32,
    /// The offset or the immediate.
    payload: u32,
}

/// The row of [`KINDS`] that every slot shares.
const ANY_SLOT: u32 = Location::RESERVED_END;

/// By location, and by whether the payload takes four bytes.
static KINDS: [[u8; 2]; ANY_SLOT as usize + 1] = {
    let mut kinds = [[UNFIT; 2]; _];
    let mut register = 0;
    while register < REGISTER_COUNT {
        kinds[register as usize] = [(register % REGISTERS_PER_CLASS) as u8; 2];
        register += 1;
    }
    kinds[Location::LEAF.0 as usize] = [SHORT_IMMEDIATE, LONG_IMMEDIATE];
    kinds[ANY_SLOT as usize] = [NEAR_SLOT, FAR_SLOT];
    kinds
};

impl RegMemImm {
    /// What the templates cannot take, such as a load that is folded into its user.
    pub const UNFIT: RegMemImm = RegMemImm { kind: UNFIT as u32, payload: 0 };

    /// What is at `location`. For `LEAF`, that is `immediate`.
    #[inline(always)]
    pub fn new(location: Location, immediate: u32, slot_bias: u32) -> RegMemImm {
        let payload = select_unpredictable(location.is_slot(), location.0.wrapping_add(slot_bias), immediate);
        RegMemImm { kind: KINDS[location.0.min(ANY_SLOT) as usize][usize::from(!fits_i8(payload))].into(), payload }
    }

    /// For one that was made with the immediate 0: as if it had been made with `immediate`.
    #[inline(always)]
    pub fn with_immediate(self, immediate: u32) -> RegMemImm {
        let payload = select_unpredictable(self.kind == u32::from(SHORT_IMMEDIATE), immediate, self.payload);
        RegMemImm { kind: self.kind | u32::from(LONG_PAYLOAD * u8::from(!fits_i8(payload))), payload }
    }

    /// For an integer.
    #[inline(always)]
    pub fn register(self) -> Option<Location> {
        (self.kind < NEAR_SLOT.into()).then_some(Location(self.kind))
    }

    /// For an integer. It takes no branch.
    #[inline(always)]
    pub fn register_or(self, other: Location) -> Location {
        select_unpredictable(self.kind < NEAR_SLOT.into(), Location(self.kind), other)
    }

    #[inline(always)]
    pub fn is_unfit(self) -> bool {
        self.kind >= UNFIT.into()
    }
}

/// All of an instruction but its payload, in one word.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Template {
    head: [u8; 6],
    head_len: u8,
    len: u8,
}

/// No template is this long, and saying so spares a bounds check.
const TEMPLATE_LEN_LIMIT: usize = 16;

/// By whether it is wide, the operation, the register and the kind of operand.
type Table = [[[[Template; KIND_COUNT]; REGISTERS_PER_CLASS as usize]; OPERATIONS.len()]; 2];

static FROM_RSP: Table = table(RSP);
static FROM_RBP: Table = table(RBP);

/// The templates for slots that are reached from one register.
pub(super) struct Templates(&'static Table);

impl Default for Templates {
    fn default() -> Templates {
        Templates(&FROM_RSP)
    }
}

const fn table(base: Location) -> Table {
    let mut all = [[[[Template { head: [0; _], head_len: 0, len: 0 }; _]; _]; _]; _];
    let mut at = 0;
    while at < OPERATIONS.len() {
        let ((operation, forms), mut register) = (OPERATIONS[at], 0);
        while register < REGISTERS_PER_CLASS as u8 {
            let mut kind = 0;
            while kind <= LONG_IMMEDIATE {
                if !(operation.is_copy() && kind == register) {
                    all[0][at][register as usize][kind as usize] =
                        Template::new(operation, forms, false, register, kind, base);
                    all[1][at][register as usize][kind as usize] =
                        Template::new(operation, forms, true, register, kind, base);
                }
                kind += 1;
            }
            register += 1;
        }
        at += 1;
    }
    all
}

impl Template {
    const fn new(
        operation: Operation,
        forms: Forms,
        is_wide: bool,
        register: u8,
        kind: u8,
        base: Location,
    ) -> Template {
        let form = match (forms, kind) {
            // Between registers, this does not wait for the target's old value.
            (_, ..NEAR_SLOT) if matches!(operation, Operation::FloatMove) => MOVAPS,
            (Forms::Sse(_, double), _) if is_wide => double,
            (Forms::Sse(single, _), _) => single,
            (Forms::Integer(_, short, _), SHORT_IMMEDIATE) => short,
            (Forms::Integer(_, _, long), LONG_IMMEDIATE) => long,
            (Forms::Integer(on_place, ..), _) => on_place,
        };
        let reg = if let Some(digit) = form.digit { digit } else { register } as u32;
        let (mode, rm, payload_len) = match kind {
            NEAR_SLOT => (MOD_DISP8, base.0, 1),
            FAR_SLOT => (MOD_DISP32, base.0, 4),
            SHORT_IMMEDIATE | LONG_IMMEDIATE => {
                (MOD_REGISTER, register as u32, if matches!(form.operands.last(), Some(Operand::Imm8)) { 1 } else { 4 })
            }
            _ => (MOD_REGISTER, kind as u32, 0),
        };
        let rex_w = if is_wide && matches!(forms, Forms::Integer(..)) { REX_W } else { 0 };
        let rex = rex_w | rex_bits(reg, 0, rm) as u8;
        let is_short_move = form.opcode == MOV_IMM32.opcode && !is_wide;
        let parts = [
            (form.prefix != 0, form.prefix),
            (rex != 0, REX | rex),
            (matches!(form.escape, Escape::Two), ESCAPE),
            (true, if is_short_move { MOV_IMM.opcode + low_bits(rm) as u8 } else { form.opcode }),
            (!is_short_move, modrm(mode, reg, rm) as u8),
            (mode != MOD_REGISTER && rm == RM_SIB, SIB_RSP as u8),
        ];
        let (mut head, mut len, mut at) = ([0; _], 0, 0);
        while at < parts.len() {
            if let (true, byte) = parts[at] {
                head[len as usize] = byte;
                len += 1;
            }
            at += 1;
        }
        assert!(((len + payload_len) as usize) < TEMPLATE_LEN_LIMIT);
        Template { head, head_len: len, len: len + payload_len }
    }

    /// Writes the instruction at the start of `bytes`, and returns its length. It copies the whole word, and then the
    /// payload over the part that is not the head.
    #[inline(always)]
    fn write(&self, bytes: &mut [u8], payload: u32) -> usize {
        let Template { head: [a, b, c, d, e, f], head_len, len } = *self;
        bytes[..size_of::<Template>()].copy_from_slice(&[a, b, c, d, e, f, head_len, len]);
        bytes[usize::from(self.head_len) % size_of::<Template>()..][..4].copy_from_slice(&payload.to_le_bytes());
        self.len.into()
    }
}

#[inline(always)]
fn template(table: &Table, operation: Operation, is_wide: bool, register: Location, operand: RegMemImm) -> &Template {
    let (register, kind) = (register.0 % REGISTERS_PER_CLASS, operand.kind as usize % KIND_COUNT);
    &table[usize::from(is_wide)][operation as usize][register as usize][kind]
}

impl Encoder {
    /// Says that a slot lies at its number plus `bias` from `base`, which is `RSP` or `RBP`.
    #[inline]
    pub fn place_slots(&mut self, base: Location, bias: u32) {
        (self.slot_bias, self.has_frame_pointer) = (bias, base == RBP);
        self.templates = Templates(if self.has_frame_pointer { &FROM_RBP } else { &FROM_RSP });
    }

    /// What is at `location`. For `LEAF`, that is `immediate`.
    #[inline(always)]
    pub fn operand(&self, location: Location, immediate: u32) -> RegMemImm {
        RegMemImm::new(location, immediate, self.slot_bias)
    }

    #[inline(always)]
    pub fn apply(&mut self, operation: Operation, is_wide: bool, register: Location, operand: RegMemImm) {
        self.len +=
            template(self.templates.0, operation, is_wide, register, operand).write(self.window(), operand.payload);
    }

    /// Moves `left` to `register`, which is of `class`, and applies `operation` to that and `right`.
    #[inline(always)]
    pub fn move_and_apply(
        &mut self,
        class: RegisterClass,
        operation: Operation,
        is_wide: bool,
        register: Location,
        left: RegMemImm,
        right: RegMemImm,
    ) {
        let first = match class {
            RegisterClass::Integer => Operation::Move,
            RegisterClass::Sse => Operation::FloatMove,
        };
        let (table, window) = (self.templates.0, self.window());
        let moved = template(table, first, is_wide, register, left).write(window, left.payload);
        let rest = &mut window[moved % TEMPLATE_LEN_LIMIT..];
        self.len += moved + template(table, operation, is_wide, register, right).write(rest, right.payload);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Type;
    use crate::target::x86::encode::encoder::Width;

    #[test]
    fn every_template_is_what_the_encoder_writes() {
        use Operation::*;
        let places = (0..16).map(Location).chain([0, 124, 128, 70_000].map(Location::slot));
        let operands =
            places.map(|place| (place, 0)).chain([0, 127, 128, -128, -129, i32::MIN].map(|it| (Location::LEAF, it)));
        for (location, immediate) in operands {
            for operation in [Move, Store, Add, Sub, Mul, And, Or, Xor, Compare] {
                for (register, ty) in (0..16).flat_map(|it| [(Location(it), Type::I32), (Location(it), Type::I64)]) {
                    let new = || Encoder { slot_bias: Location::FIRST_SLOT.wrapping_neg(), ..Encoder::default() };
                    let (mut found, mut expected) = (new(), new());
                    let (_, Forms::Integer(on_place, short, long)) = OPERATIONS[operation as usize] else { panic!() };
                    found.apply(operation, ty == Type::I64, register, found.operand(location, immediate as u32));
                    match (operation, location) {
                        (Move | Store, _) if location == register => {}
                        (Move | Store, Location::LEAF) if ty == Type::I32 => {
                            expected.bare(MOV_IMM, Width::NARROW, register);
                            expected.put(immediate as u64, 4);
                        }
                        (Move | Store, Location::LEAF) => {
                            expected.op_with(long, Width::WIDE, register, register, immediate, 4)
                        }
                        (_, Location::LEAF) => {
                            expected.op_immediate([short, long], Width::of(ty), register, register, immediate)
                        }
                        _ => expected.op(on_place, Width::of(ty), register, location),
                    }
                    assert_eq!(
                        found.bytes[..found.len],
                        expected.bytes[..expected.len],
                        "{} {location:?}",
                        on_place.mnemonic
                    );
                }
            }
        }
    }

    #[test]
    fn every_float_template_is_what_the_encoder_writes() {
        use Operation::*;
        for location in (16..32).map(Location).chain([0, 124, 128, 70_000].map(Location::slot)) {
            for operation in [FloatMove, FloatStore, FloatAdd, FloatSub, FloatMul, FloatDiv] {
                for (register, is_wide) in (16..32).flat_map(|it| [(Location(it), false), (Location(it), true)]) {
                    let new = || Encoder { slot_bias: Location::FIRST_SLOT.wrapping_neg(), ..Encoder::default() };
                    let (mut found, mut expected) = (new(), new());
                    let (_, Forms::Sse(single, double)) = OPERATIONS[operation as usize] else { panic!() };
                    found.apply(operation, is_wide, register, found.operand(location, 0));
                    match operation {
                        FloatMove | FloatStore if location == register => {}
                        FloatMove if location.is_register() => expected.op(MOVAPS, Width::NARROW, register, location),
                        _ => expected.op(if is_wide { double } else { single }, Width::NARROW, register, location),
                    }
                    assert_eq!(found.bytes[..found.len], expected.bytes[..expected.len], "{location:?}");
                }
            }
        }
    }
}
