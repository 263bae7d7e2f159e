//! Splits an instruction into three parts. The *head* runs from the prefix to ModRM, SIB and any one-byte
//! displacement. The *gap* is a four-byte displacement, and the *tail* an immediate or a jump's distance.

use std::hint::select_unpredictable;

use crate::target::x86::encode::fields::{self, ESCAPE, ESCAPE_3A, ESCAPE_38, REX, REX_W, VEX_2, VEX_3, VEX_PREFIXES};
use crate::target::x86::encode::forms::{self, Escape, Form, Operand, RexW, Vex};

pub const GAP_BYTES: u8 = 4;

const OPERAND_SIZE_PREFIX: u8 = 0x66;
const REPNE_PREFIX: u8 = 0xF2;
const REP_PREFIX: u8 = 0xF3;

/// A REX byte is `REX` with any of `REX_W` and these.
pub const REX_R: u8 = 4;
const REX_X: u8 = 2;
const REX_B: u8 = 1;
pub const REX_EXTENSIONS: u8 = REX_R | REX_X | REX_B;
pub const REX_FLAGS: u8 = REX_W | REX_EXTENSIONS;

/// The values of ModRM's mod field, shifted down.
const MODE_MEMORY: u8 = 0;
const MODE_DISP8: u8 = 1;
const MODE_DISP32: u8 = 2;
const MODE_REGISTER: u8 = 3;

/// As r/m, a SIB byte follows. As an index, there is none.
const RM_SIB: u8 = fields::RM_SIB as u8;
/// As r/m or a base under `MODE_MEMORY`, there is a four-byte displacement in place of a base register.
pub const RM_NO_BASE: u8 = fields::RM_RIP as u8;

/// The three fields of a ModRM or SIB byte, from the top: mod, reg and r/m, or scale, index and base.
#[inline(always)]
const fn fields(byte: u8) -> (u8, u8, u8) {
    (byte >> 6, byte >> 3 & 7, byte & 7)
}

/// What follows an opcode.
#[derive(Clone, Copy)]
struct OpcodeShape {
    has_modrm: bool,
    /// The tail's length for each reg field of ModRM: without REX.W, and with it.
    tails: [[u8; 8]; 2],
}

/// By the escape and the opcode.
static SHAPES: [[OpcodeShape; 256]; 4] = {
    let (mut table, mut index) = ([[OpcodeShape { has_modrm: false, tails: [[0; 8]; 2] }; 256]; 4], 0);
    while index < forms::ALL.len() {
        let (form, mut variant) = (forms::ALL[index], 0);
        while variant < n_opcodes(form) {
            add_form(form, &mut table[form.escape as usize][(form.opcode + variant) as usize]);
            variant += 1;
        }
        index += 1;
    }
    table
};

/// How many opcodes a form has, counting up from its own.
const fn n_opcodes(form: &Form) -> u8 {
    match form.operands {
        _ if form.conditional => forms::CONDITIONS.len() as u8,
        [Operand::OpcodeReg(_), ..] => 8,
        _ => 1,
    }
}

const fn add_form(form: &Form, shape: &mut OpcodeShape) {
    let mut operands = form.operands;
    while let [operand, rest @ ..] = operands {
        shape.has_modrm |= operand.is_in_rm();
        operands = rest;
    }
    let [narrow, wide] = match form.operands.last() {
        Some(Operand::Imm8 | Operand::UnsignedImm8 | Operand::XmmInByte | Operand::Rel8) => [1, 1],
        Some(Operand::Imm32 | Operand::Rel32) => [4, 4],
        Some(Operand::ImmByRex) => [4, 8],
        _ => [0, 0],
    };
    match form.digit {
        Some(digit) => (shape.tails[0][digit as usize], shape.tails[1][digit as usize]) = (narrow, wide),
        None => shape.tails = [[narrow; 8], [wide; 8]],
    }
}

pub struct Lengths {
    /// At most 8.
    pub head: usize,
    pub has_gap: bool,
    pub tail: u8,
}

/// Measures the instruction that `word` opens with. The next one cannot start until this is known, and their order
/// is too varied to predict, so it branches only on rare openings, and does not wait for the search for a template.
#[inline(always)]
pub fn lengths(word: u64) -> Lengths {
    let skip = |word: u64, is_present: bool| select_unpredictable(is_present, word >> 8, word);
    let has_prefix = (word as u8 == OPERAND_SIZE_PREFIX) | (word as u8 | (REP_PREFIX ^ REPNE_PREFIX) == REP_PREFIX);
    let rest = skip(word, has_prefix);
    let (has_rex, is_wide) = (rest as u8 & !REX_FLAGS == REX, rest as u8 & !REX_EXTENSIONS == REX | REX_W);
    let rest = skip(rest, has_rex);
    let either_second_escape = u16::from_le_bytes([0, ESCAPE_38 ^ ESCAPE_3A]);
    if word as u8 | (VEX_2 ^ VEX_3) == VEX_2
        || rest as u16 | either_second_escape == u16::from_le_bytes([ESCAPE, ESCAPE_3A])
    {
        return rare_lengths(word);
    }
    let escapes = usize::from(rest as u8 == ESCAPE);
    let before = usize::from(has_prefix) + usize::from(has_rex) + escapes;
    lengths_from_opcode(before, &SHAPES[escapes], is_wide, skip(rest, escapes != 0))
}

#[inline(never)]
fn rare_lengths(word: u64) -> Lengths {
    let Opening { escape, rex, len, .. } = Opening::new(word);
    lengths_from_opcode(len, &SHAPES[escape as usize], rex & REX_W != 0, word >> (8 * len))
}

/// `word` starts at the opcode, which has `before` bytes before it.
#[inline(always)]
fn lengths_from_opcode(before: usize, shapes: &[OpcodeShape; 256], is_wide: bool, word: u64) -> Lengths {
    let [opcode, modrm, sib, ..] = word.to_le_bytes();
    let shape = &shapes[usize::from(opcode)];
    let (mode, reg, rm) = fields(modrm);
    let has_sib = (mode != MODE_REGISTER) & (rm == RM_SIB);
    let (.., base) = fields(select_unpredictable(has_sib, sib, modrm));
    let has_no_base = (mode == MODE_MEMORY) & (base == RM_NO_BASE);
    let rm_bytes = select_unpredictable(shape.has_modrm, 1 + usize::from(has_sib) + usize::from(mode == MODE_DISP8), 0);
    Lengths {
        head: before + 1 + rm_bytes,
        has_gap: shape.has_modrm & (has_no_base | (mode == MODE_DISP32)),
        tail: shape.tails[usize::from(is_wide)][usize::from(reg)],
    }
}

/// What only a VEX prefix can say.
#[derive(Clone, Copy)]
pub struct VexFields {
    pub extra: u8,
    pub is_long: bool,
}

/// What comes before the opcode. A VEX prefix is read as the bytes that it stands for.
struct Opening {
    prefix: u8,
    rex: u8,
    escape: Escape,
    vex: Option<VexFields>,
    len: usize,
}

impl Opening {
    fn new(word: u64) -> Opening {
        let bytes = word.to_le_bytes();
        let (prefix, rest) = match &bytes[..] {
            &[VEX_2, last, ..] => return Opening::of_vex((!last >> 5) & REX_R, Escape::Two, last, 2),
            &[VEX_3, second, last, ..] => {
                let escape = [Escape::None, Escape::Two, Escape::Three38, Escape::Three3A][usize::from(second & 3)];
                return Opening::of_vex((last >> 4) & REX_W | !second >> 5, escape, last, 3);
            }
            [prefix @ (OPERAND_SIZE_PREFIX | REPNE_PREFIX | REP_PREFIX), rest @ ..] => (*prefix, rest),
            rest => (0, rest),
        };
        let (rex, rest) = if rest[0] & !REX_FLAGS == REX { (rest[0], &rest[1..]) } else { (0, rest) };
        let (escape, rest) = match rest {
            [ESCAPE, ESCAPE_38, rest @ ..] => (Escape::Three38, rest),
            [ESCAPE, ESCAPE_3A, rest @ ..] => (Escape::Three3A, rest),
            [ESCAPE, rest @ ..] => (Escape::Two, rest),
            _ => (Escape::None, rest),
        };
        Opening { prefix, rex, escape, vex: None, len: bytes.len() - rest.len() }
    }

    fn of_vex(rex: u8, escape: Escape, last: u8, len: usize) -> Opening {
        let vex = Some(VexFields { extra: !last >> 3 & 0xF, is_long: last & 4 != 0 });
        Opening { prefix: VEX_PREFIXES[usize::from(last & 3)], rex, escape, vex, len }
    }
}

pub struct Head {
    pub form: &'static Form,
    /// 0 if there is none. Of a VEX prefix, just the flags.
    pub rex: u8,
    pub vex: Option<VexFields>,
    pub opcode: u8,
    /// What follows the opcode: ModRM, SIB and a one-byte displacement, as far as the instruction has them.
    rest: [u8; 3],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Displacement {
    None,
    Byte(i8),
    /// It follows the head.
    Dword,
}

/// What the r/m field names. Registers are given by their encodings.
#[derive(Clone, Copy)]
pub enum RmOperand {
    Register(u8),
    /// At a distance, which follows the head, from the instruction's end.
    Relative,
    Memory {
        base: Option<u8>,
        /// A register and its scale.
        index: Option<(u8, u8)>,
        displacement: Displacement,
    },
}

impl Head {
    /// `None` if the bytes are of no form in the table.
    pub fn new(word: u64) -> Option<Head> {
        let Opening { prefix, rex, escape, vex, len } = Opening::new(word);
        let rest = (word >> (8 * len)).to_le_bytes();
        let (opcode, (_, reg, _)) = (rest[0], fields(rest[1]));
        let matches = |form: &&&Form| {
            opcode.wrapping_sub(form.opcode) < n_opcodes(form)
                && (form.prefix, form.escape) == (prefix, escape)
                && (form.vex == Vex::Either || (form.vex != Vex::Never) == vex.is_some())
                && form.digit.is_none_or(|digit| digit == reg)
                && form.rex_w != if rex & REX_W == 0 { RexW::Always } else { RexW::Never }
        };
        Some(Head { form: forms::ALL.iter().find(matches)?, rex, vex, opcode, rest: [rest[1], rest[2], rest[3]] })
    }

    pub fn is_wide(&self) -> bool {
        self.rex & REX_W != 0
    }

    pub fn is_long(&self) -> bool {
        self.vex.is_some_and(|vex| vex.is_long)
    }

    /// The register in the low three bits of `field`, extended by that flag of REX.
    fn register(&self, field: u8, rex_flag: u8) -> u8 {
        field & 7 | u8::from(self.rex & rex_flag != 0) << 3
    }

    pub fn reg(&self) -> u8 {
        self.register(self.rest[0] >> 3, REX_R)
    }

    pub fn opcode_reg(&self) -> u8 {
        self.register(self.opcode, REX_B)
    }

    pub fn rm(&self) -> RmOperand {
        let [modrm, sib, after_sib] = self.rest;
        let ((mode, _, rm), (log_scale, index, sib_base)) = (fields(modrm), fields(sib));
        let has_sib = rm == RM_SIB;
        let base_field = if has_sib { sib_base } else { rm };
        let (base, index) = (self.register(base_field, REX_B), self.register(index, REX_X));
        let index = (has_sib && index != RM_SIB).then_some((index, 1 << log_scale));
        let (base, displacement) = match mode {
            MODE_REGISTER => return RmOperand::Register(self.register(rm, REX_B)),
            MODE_MEMORY if rm == RM_NO_BASE => return RmOperand::Relative,
            MODE_MEMORY if base_field == RM_NO_BASE => (None, Displacement::Dword),
            MODE_MEMORY => (Some(base), Displacement::None),
            MODE_DISP8 => (Some(base), Displacement::Byte(if has_sib { after_sib } else { sib } as i8)),
            _ => (Some(base), Displacement::Dword),
        };
        RmOperand::Memory { base, index, displacement }
    }
}
