//! Splits an instruction into three parts. The *head* runs from the prefix to ModRM, SIB and any one-byte
//! displacement. The *gap* is a four-byte displacement, and the *tail* an immediate or a jump's distance.

use std::hint::select_unpredictable;

use crate::target::x86::encode::fields::{self, ESCAPE, ESCAPE_THREE, REX, REX_W};
use crate::target::x86::encode::forms::{self, Escape, Form, Operand, RexW};

pub const GAP_BYTES: u8 = 4;

const OPERAND_SIZE_PREFIX: u8 = 0x66;
const REPNE_PREFIX: u8 = 0xF2;
const REP_PREFIX: u8 = 0xF3;

/// A REX byte is `REX` with any of `REX_W` and these.
const REX_R: u8 = 4;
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

/// By the number of escape bytes and the opcode.
static SHAPES: [[OpcodeShape; 256]; 3] = {
    let (mut table, mut index) = ([[OpcodeShape { has_modrm: false, tails: [[0; 8]; 2] }; 256]; 3], 0);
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
        shape.has_modrm |= matches!(operand, Operand::Rm(_) | Operand::XmmRm(_) | Operand::Address);
        operands = rest;
    }
    let [narrow, wide] = match form.operands.last() {
        Some(Operand::Imm8 | Operand::UnsignedImm8 | Operand::Rel8) => [1, 1],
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
/// is too varied to predict, so it has no branches and does not wait for the search for a template.
#[inline(always)]
pub fn lengths(word: u64) -> Lengths {
    let skip = |word: u64, is_present: bool| select_unpredictable(is_present, word >> 8, word);
    let has_prefix = (word as u8 == OPERAND_SIZE_PREFIX) | (word as u8 | (REP_PREFIX ^ REPNE_PREFIX) == REP_PREFIX);
    let word = skip(word, has_prefix);
    let (has_rex, is_wide) = (word as u8 & !REX_FLAGS == REX, word as u8 & !REX_EXTENSIONS == REX | REX_W);
    let word = skip(word, has_rex);
    let (has_escape, has_second_escape) =
        (word as u8 == ESCAPE, word as u16 == u16::from_le_bytes([ESCAPE, ESCAPE_THREE]));
    let escapes = usize::from(has_escape) + usize::from(has_second_escape);
    let [opcode, modrm, sib, ..] = skip(skip(word, has_escape), has_second_escape).to_le_bytes();

    let shape = &SHAPES[escapes][usize::from(opcode)];
    let (mode, reg, rm) = fields(modrm);
    let has_sib = (mode != MODE_REGISTER) & (rm == RM_SIB);
    let (.., base) = fields(select_unpredictable(has_sib, sib, modrm));
    let has_no_base = (mode == MODE_MEMORY) & (base == RM_NO_BASE);
    let rm_bytes = select_unpredictable(shape.has_modrm, 1 + usize::from(has_sib) + usize::from(mode == MODE_DISP8), 0);
    Lengths {
        head: usize::from(has_prefix) + usize::from(has_rex) + escapes + 1 + rm_bytes,
        has_gap: shape.has_modrm & (has_no_base | (mode == MODE_DISP32)),
        tail: shape.tails[usize::from(is_wide)][usize::from(reg)],
    }
}

pub struct Head {
    pub form: &'static Form,
    /// 0 if there is none.
    pub rex: u8,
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
        let bytes = u128::from(word).to_le_bytes();
        let (prefix, rest) = match &bytes[..] {
            [prefix @ (OPERAND_SIZE_PREFIX | REPNE_PREFIX | REP_PREFIX), rest @ ..] => (*prefix, rest),
            rest => (0, rest),
        };
        let (rex, rest) = if rest[0] & !REX_FLAGS == REX { (rest[0], &rest[1..]) } else { (0, rest) };
        let (escape, rest) = match rest {
            [ESCAPE, ESCAPE_THREE, rest @ ..] => (Escape::Three, rest),
            [ESCAPE, rest @ ..] => (Escape::Two, rest),
            _ => (Escape::None, rest),
        };
        let (opcode, (_, reg, _)) = (rest[0], fields(rest[1]));
        let matches = |form: &&&Form| {
            opcode.wrapping_sub(form.opcode) < n_opcodes(form)
                && (form.prefix, form.escape) == (prefix, escape)
                && form.digit.is_none_or(|digit| digit == reg)
                && form.rex_w != if rex & REX_W == 0 { RexW::Always } else { RexW::Never }
        };
        Some(Head { form: forms::ALL.iter().find(matches)?, rex, opcode, rest: [rest[1], rest[2], rest[3]] })
    }

    pub fn is_wide(&self) -> bool {
        self.rex & REX_W != 0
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
