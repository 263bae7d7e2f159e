//! Splits an instruction into its head, the gap of a four-byte displacement, and the tail of an immediate or distance.

use std::hint::select_unpredictable;

use crate::target::x86::encode::forms::{self, Escape, Form, Operand, RexW};

/// What follows an opcode.
#[derive(Clone, Copy)]
struct Sequel {
    has_modrm: bool,
    /// The tail's length for each reg field of ModRM: without REX.W, and with it.
    tails: [[u8; 8]; 2],
}

/// By the number of escape bytes and the opcode.
static SEQUELS: [[Sequel; 256]; 3] = {
    let (mut table, mut index) = ([[Sequel { has_modrm: false, tails: [[0; 8]; 2] }; 256]; 3], 0);
    while index < forms::ALL.len() {
        let (form, mut variant) = (forms::ALL[index], 0);
        while variant < n_opcodes(form) {
            note_sequel(form, &mut table[form.escape as usize][(form.opcode + variant) as usize]);
            variant += 1;
        }
        index += 1;
    }
    table
};

/// How many opcodes a form has, counting up from its own.
const fn n_opcodes(form: &Form) -> u8 {
    match form.operands {
        _ if form.conditional => 16,
        [Operand::OpcodeReg(_), ..] => 8,
        _ => 1,
    }
}

const fn note_sequel(form: &Form, sequel: &mut Sequel) {
    let mut operands = form.operands;
    while let [operand, rest @ ..] = operands {
        sequel.has_modrm |= matches!(operand, Operand::Rm(_) | Operand::XmmRm(_) | Operand::Address);
        operands = rest;
    }
    let [narrow, wide] = match form.operands.last() {
        Some(Operand::Imm8 | Operand::UnsignedImm8 | Operand::Rel8) => [1, 1],
        Some(Operand::Imm32 | Operand::Rel32) => [4, 4],
        Some(Operand::ImmByRex) => [4, 8],
        _ => [0, 0],
    };
    match form.digit {
        Some(digit) => (sequel.tails[0][digit as usize], sequel.tails[1][digit as usize]) = (narrow, wide),
        None => sequel.tails = [[narrow; 8], [wide; 8]],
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
    let has_prefix = (word as u8 == 0x66) | (word as u8 & 0xFE == 0xF2);
    let word = skip(word, has_prefix);
    let (has_rex, is_wide) = (word as u8 & 0xF0 == 0x40, word as u8 & 0xF8 == 0x48);
    let word = skip(word, has_rex);
    let (has_escape, has_second_escape) = (word as u8 == 0x0F, word as u16 == 0x3A0F);
    let escapes = usize::from(has_escape) + usize::from(has_second_escape);
    let [opcode, modrm, sib, ..] = skip(skip(word, has_escape), has_second_escape).to_le_bytes();

    let sequel = &SEQUELS[escapes][usize::from(opcode)];
    let has_sib = (modrm < 0xC0) & (modrm & 7 == 4);
    let has_no_base = (modrm < 0x40) & (select_unpredictable(has_sib, sib, modrm) & 7 == 5);
    let location = select_unpredictable(sequel.has_modrm, 1 + usize::from(has_sib) + usize::from(modrm >> 6 == 1), 0);
    Lengths {
        head: usize::from(has_prefix) + usize::from(has_rex) + escapes + 1 + location,
        has_gap: sequel.has_modrm & (has_no_base | (modrm >> 6 == 2)),
        tail: sequel.tails[usize::from(is_wide)][usize::from(modrm >> 3 & 7)],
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
pub enum Location {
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
            [prefix @ (0x66 | 0xF2 | 0xF3), rest @ ..] => (*prefix, rest),
            rest => (0, rest),
        };
        let (rex, rest) = if rest[0] & 0xF0 == 0x40 { (rest[0], &rest[1..]) } else { (0, rest) };
        let (escape, rest) = match rest {
            [0x0F, 0x3A, rest @ ..] => (Escape::Three, rest),
            [0x0F, rest @ ..] => (Escape::Two, rest),
            _ => (Escape::None, rest),
        };
        let opcode = rest[0];
        let matches = |form: &&&Form| {
            opcode.wrapping_sub(form.opcode) < n_opcodes(form)
                && (form.prefix, form.escape) == (prefix, escape)
                && form.digit.is_none_or(|digit| digit == rest[1] >> 3 & 7)
                && form.rex_w != if rex & 8 == 0 { RexW::Always } else { RexW::Never }
        };
        Some(Head { form: forms::ALL.iter().find(matches)?, rex, opcode, rest: [rest[1], rest[2], rest[3]] })
    }

    pub fn is_wide(&self) -> bool {
        self.rex & 8 != 0
    }

    /// The register in the low three bits of `field`, extended by that bit of REX.
    fn register(&self, field: u8, rex_bit: u8) -> u8 {
        field & 7 | (self.rex >> rex_bit & 1) << 3
    }

    pub fn reg(&self) -> u8 {
        self.register(self.rest[0] >> 3, 2)
    }

    pub fn opcode_reg(&self) -> u8 {
        self.register(self.opcode, 0)
    }

    pub fn location(&self) -> Location {
        let [modrm, sib, after_sib] = self.rest;
        let (mode, has_sib) = (modrm >> 6, modrm & 7 == 4);
        let base = self.register(if has_sib { sib } else { modrm }, 0);
        let index = Some((self.register(sib >> 3, 1), 1 << (sib >> 6))).filter(|&(index, _)| has_sib && index != 4);
        let (base, displacement) = match mode {
            3 => return Location::Register(self.register(modrm, 0)),
            0 if modrm & 7 == 5 => return Location::Relative,
            0 if base & 7 == 5 => (None, Displacement::Dword),
            0 => (Some(base), Displacement::None),
            1 => (Some(base), Displacement::Byte(if has_sib { after_sib } else { sib } as i8)),
            _ => (Some(base), Displacement::Dword),
        };
        Location::Memory { base, index, displacement }
    }
}
