//! The commonest instructions, encoded ahead of time for each register and each kind of source.
//!
//! Which registers, slots and immediates a program's arithmetic has follows no pattern, so looking an instruction up
//! beats both branching on its operands and computing its fields.

use std::hint::select_unpredictable;

use super::encoder::Encoder;
use super::forms::*;
use crate::target::x86::location::Location;

/// An instruction on a register and a source. A wide one works on 64 bits, or on a `double`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// It is empty if the source is the register, as are the other moves and stores.
    Move,
    /// The register goes to the source, which is no immediate.
    Store,
    FloatMove,
    FloatStore,
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Compare,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
}

/// For each operation on integers, its forms for a place, for an immediate of one byte, and for one of four. For each
/// on floats, its forms for a `float`, for a `double`, and for a move between registers.
const FORMS: [[&Form; 3]; 15] = [
    [MOV, MOV_IMM32, MOV_IMM32],
    [MOV_STORE, MOV_IMM32, MOV_IMM32],
    [MOVSS, MOVSD, MOVAPS],
    [MOVSS_STORE, MOVSD_STORE, MOVSD_STORE],
    [ADD, ADD_IMM8, ADD_IMM32],
    [SUB, SUB_IMM8, SUB_IMM32],
    [IMUL, IMUL_IMM8, IMUL_IMM32],
    [AND, AND_IMM8, AND_IMM32],
    [OR, OR_IMM8, OR_IMM32],
    [XOR, XOR_IMM8, XOR_IMM32],
    [CMP, CMP_IMM8, CMP_IMM32],
    [ADDSS, ADDSD, ADDSD],
    [SUBSS, SUBSD, SUBSD],
    [MULSS, MULSD, MULSD],
    [DIVSS, DIVSD, DIVSD],
];

impl Operation {
    /// For an operation on integers.
    pub const fn form_for_place(self) -> &'static Form {
        FORMS[self as usize][0]
    }
}

/// The kinds of source after the sixteen registers.
const NEAR_SLOT: u8 = 16;
const FAR_SLOT: u8 = 17;
const SHORT_IMMEDIATE: u8 = 18;
const LONG_IMMEDIATE: u8 = 19;
const UNFIT: u8 = 31;

/// A register, a slot or an immediate.
#[derive(Clone, Copy)]
pub struct Source {
    kind: u32,
    /// The offset or the immediate.
    payload: u32,
}

/// By location, with `NONE` for every slot, and by whether the payload takes four bytes.
static KINDS: [[u8; 2]; Location::NONE.0 as usize + 1] = {
    let mut kinds = [[UNFIT; 2]; _];
    let mut register = 0;
    while register < 32 {
        kinds[register as usize] = [register % 16; 2];
        register += 1;
    }
    kinds[Location::LEAF.0 as usize] = [SHORT_IMMEDIATE, LONG_IMMEDIATE];
    kinds[Location::NONE.0 as usize] = [NEAR_SLOT, FAR_SLOT];
    kinds
};

impl Source {
    /// What is at `location`. For `LEAF`, that is `immediate`.
    #[inline(always)]
    pub fn new(location: Location, immediate: u32, slot_bias: u32) -> Source {
        let payload = select_unpredictable(location.is_slot(), location.0.wrapping_add(slot_bias), immediate);
        let is_long = payload.wrapping_add(128) > 255;
        Source { kind: KINDS[location.0.min(Location::NONE.0) as usize][usize::from(is_long)].into(), payload }
    }

    /// `immediate`, if this is the immediate 0, and else this.
    #[inline(always)]
    pub fn or_immediate(self, immediate: u32) -> Source {
        let payload = select_unpredictable(self.kind == u32::from(SHORT_IMMEDIATE), immediate, self.payload);
        Source { kind: self.kind | u32::from(payload.wrapping_add(128) > 255), payload }
    }

    /// For an integer.
    #[inline(always)]
    pub fn register(self) -> Option<Location> {
        (self.kind < NEAR_SLOT.into()).then_some(Location(self.kind))
    }

    #[inline(always)]
    pub fn register_or(self, other: Location) -> Location {
        select_unpredictable(self.kind < NEAR_SLOT.into(), Location(self.kind), other)
    }

    /// Whether it is none of those, such as a load that is folded into its user.
    #[inline(always)]
    pub fn is_unfit(self) -> bool {
        self.kind >= UNFIT.into()
    }
}

/// All of an instruction but its payload.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Template {
    head: [u8; 6],
    head_len: u8,
    len: u8,
}

/// By whether it is wide, the operation, the register and the kind of source.
static TEMPLATES: [[[[Template; 32]; 16]; FORMS.len()]; 2] = {
    let mut all = [[[[Template { head: [0; 6], head_len: 0, len: 0 }; 32]; 16]; FORMS.len()]; 2];
    let (kinds, mut at) = (LONG_IMMEDIATE as usize + 1, 0);
    while at < 2 * FORMS.len() * 16 * kinds {
        let (is_wide, operation, register, kind) =
            (at % 2, at / 2 % FORMS.len(), at / 2 / FORMS.len() % 16, at / 32 / FORMS.len());
        if operation > Operation::FloatStore as usize || register != kind {
            all[is_wide][operation][register][kind] =
                Template::new(FORMS[operation], is_wide == 1, register as u8, kind as u8);
        }
        at += 1;
    }
    all
};

impl Template {
    const fn new(forms: [&Form; 3], is_wide: bool, register: u8, kind: u8) -> Template {
        let is_float = forms[0].prefix != 0;
        let form = match kind {
            ..NEAR_SLOT if is_float && forms[2].prefix == 0 => forms[2],
            _ if is_float => forms[is_wide as usize],
            _ => forms[kind.saturating_sub(FAR_SLOT) as usize],
        };
        let reg = if let Some(digit) = form.digit { digit } else { register };
        let (mode, rm, payload_len) = match kind {
            NEAR_SLOT => (0x40, 4, 1),
            FAR_SLOT => (0x80, 4, 4),
            SHORT_IMMEDIATE | LONG_IMMEDIATE => {
                (0xC0, register, if matches!(form.operands.last(), Some(Operand::Imm8)) { 1 } else { 4 })
            }
            _ => (0xC0, kind, 0),
        };
        let rex = ((is_wide && !is_float) as u8) << 3 | reg >> 3 << 2 | rm >> 3;
        let is_short_move = form.opcode == MOV_IMM32.opcode && !is_wide;
        let parts = [
            (form.prefix != 0, form.prefix),
            (rex != 0, 0x40 | rex),
            (matches!(form.escape, Escape::Two), 0x0F),
            (true, if is_short_move { MOV_IMM.opcode + (rm & 7) } else { form.opcode }),
            (!is_short_move, mode | (reg & 7) << 3 | rm & 7),
            (mode != 0xC0, 0x24),
        ];
        let (mut head, mut len, mut at) = ([0; 6], 0, 0);
        while at < parts.len() {
            if let (true, byte) = parts[at] {
                head[len as usize] = byte;
                len += 1;
            }
            at += 1;
        }
        Template { head, head_len: len, len: len + payload_len }
    }

    /// Writes the instruction at the start of `bytes`, and returns its length.
    #[inline(always)]
    fn write(&self, bytes: &mut [u8], payload: u32) -> usize {
        let Template { head: [a, b, c, d, e, f], head_len, len } = *self;
        bytes[..8].copy_from_slice(&[a, b, c, d, e, f, head_len, len]);
        bytes[usize::from(self.head_len % 8)..][..4].copy_from_slice(&payload.to_le_bytes());
        self.len.into()
    }
}

#[inline(always)]
fn template(operation: Operation, is_wide: bool, register: Location, source: Source) -> &'static Template {
    &TEMPLATES[usize::from(is_wide)][operation as usize][register.0 as usize % 16][source.kind as usize % 32]
}

impl Encoder {
    /// What is at `location`. For `LEAF`, that is `immediate`.
    #[inline(always)]
    pub fn source(&self, location: Location, immediate: u32) -> Source {
        Source::new(location, immediate, self.slot_bias)
    }

    #[inline(always)]
    pub fn apply(&mut self, operation: Operation, is_wide: bool, register: Location, source: Source) {
        self.len += template(operation, is_wide, register, source).write(self.window(), source.payload);
    }

    /// Moves `left` to `register`, and applies `operation` to that and `right`.
    #[inline(always)]
    pub fn combine(&mut self, operation: Operation, is_wide: bool, register: Location, left: Source, right: Source) {
        let (window, is_float) = (self.window(), operation as u8 >= Operation::FloatAdd as u8);
        let moved = template(if is_float { Operation::FloatMove } else { Operation::Move }, is_wide, register, left)
            .write(window, left.payload);
        self.len +=
            moved + template(operation, is_wide, register, right).write(&mut window[moved % 16..], right.payload);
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
        let sources =
            places.map(|place| (place, 0)).chain([0, 127, 128, -128, -129, i32::MIN].map(|it| (Location::LEAF, it)));
        for (location, immediate) in sources {
            for operation in [Move, Store, Add, Sub, Mul, And, Or, Xor, Compare] {
                for (register, ty) in (0..16).flat_map(|it| [(Location(it), Type::I32), (Location(it), Type::I64)]) {
                    let new = || Encoder { slot_bias: Location::FIRST_SLOT.wrapping_neg(), ..Encoder::default() };
                    let (mut found, mut expected, [on_place, short, long]) = (new(), new(), FORMS[operation as usize]);
                    found.apply(operation, ty == Type::I64, register, found.source(location, immediate as u32));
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
                    found.apply(operation, is_wide, register, found.source(location, 0));
                    match operation {
                        FloatMove | FloatStore if location == register => {}
                        FloatMove if location.is_register() => expected.op(MOVAPS, Width::NARROW, register, location),
                        _ => expected.op(
                            FORMS[operation as usize][usize::from(is_wide)],
                            Width::NARROW,
                            register,
                            location,
                        ),
                    }
                    assert_eq!(found.bytes[..found.len], expected.bytes[..expected.len], "{location:?}");
                }
            }
        }
    }
}
