//! Finds the head of an instruction: all of it but a four-byte displacement and an immediate or distance.

use crate::x86::forms::{self, Escape, Form, Operand, RexW};

/// Whether a ModRM byte follows, by the number of escape bytes and the opcode.
const HAS_MODRM: [[bool; 256]; 3] = {
    let (mut table, mut index) = ([[false; 256]; 3], 0);
    while index < forms::ALL.len() {
        let (form, mut position) = (forms::ALL[index], 0);
        while position < form.operands.len() * 16 {
            if matches!(form.operands[position / 16], Operand::Rm(_) | Operand::XmmRm(_) | Operand::Address) {
                let condition = if form.conditional { position % 16 } else { 0 };
                table[form.escape as usize][form.opcode as usize + condition] = true;
            }
            position += 1;
        }
        index += 1;
    }
    table
};

/// The length of the head that `word` opens with, which is at most 8. The order of instructions is too varied to
/// predict, so this has no branches.
#[inline(always)]
pub fn head_len(word: u64) -> usize {
    let byte = |at: usize| (word >> (8 * at)) as u8;
    let mut at = usize::from((byte(0) == 0x66) | (byte(0) & 0xFE == 0xF2));
    at += usize::from(byte(at) & 0xF0 == 0x40);
    let rest = word >> (8 * at);
    let escapes = usize::from(rest as u8 == 0x0F) + usize::from(rest as u16 == 0x3A0F);
    at += escapes;
    let modrm = byte(at + 1);
    let after_modrm = usize::from((modrm < 0xC0) & (modrm & 7 == 4)) + usize::from(modrm >> 6 == 1);
    at + 1 + usize::from(HAS_MODRM[escapes][usize::from(byte(at))]) * (1 + after_modrm)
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
            let in_opcode = matches!(form.operands.first(), Some(Operand::OpcodeReg(_)));
            let variants = if form.conditional { 16 } else { 1 + 7 * u8::from(in_opcode) };
            opcode.wrapping_sub(form.opcode) < variants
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
