//! The text of an instruction's head, with gaps for the numbers and names that follow it.
//!
//! Every size is written out where NASM would choose another, so the assembled code is never longer than sic's own,
//! and short jumps stay in range.

use super::decode::{Displacement, Head, REX_EXTENSIONS, REX_FLAGS, REX_R, RM_NO_BASE, RmOperand};
use super::text::{Snippet, Text};
use crate::target::x86::encode::forms::{self, CONDITIONS, Escape, Operand, Size, Vex};

const QWORDS: [&str; 16] =
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];
const DWORDS: [&str; 16] = [
    "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d",
    "r15d",
];
const WORDS: [&str; 16] =
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"];
const BYTES: [&str; 16] =
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"];
/// What 4 to 7 mean without a REX byte.
const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
const HIGH_BYTE_NUMBERS: std::ops::Range<usize> = 4..8;

/// What the four bytes after the head are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    None,
    Displacement,
    Relative,
}

/// What ends the instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    None,
    /// Extended by its sign.
    Signed,
    /// The same, but NASM would shorten one that fits in a byte.
    Shrinkable,
    /// The same, but NASM would shorten any that is not negative, by writing only the register's low half.
    Narrowable,
    Unsigned,
    /// NASM has a shorter form for 1.
    ShiftCount,
    Distance,
    /// The number of an SSE register, in the upper half.
    Register,
}

#[derive(Clone, Copy)]
pub struct LineTemplate {
    /// Up to the gap, or else up to the tail, or else the whole line.
    pub opening: Snippet<64>,
    /// From the gap up to the tail, or to the end of the line.
    pub closing: Snippet<16>,
    pub gap: Gap,
    pub tail: Tail,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Keep every instruction's length, for tables that hold offsets into the code.
    pub keeps_lengths: bool,
    /// The four-byte displacement would fit in one.
    pub has_small_displacement: bool,
}

impl LineTemplate {
    pub fn new(head: &Head, style: Style) -> LineTemplate {
        let mut builder = LineBuilder {
            head,
            style,
            text: Vec::new(),
            gap: None,
            tail: Tail::None,
            needs_rex: head.rex & REX_FLAGS != 0,
        };
        builder.instruction();
        let (gap, at) = builder.gap.unwrap_or((Gap::None, builder.text.len()));
        let padding = if style.keeps_lengths { builder.bytes_saved() } else { 0 };
        let opening = [&b"\tnop\n".repeat(padding), &builder.text[..at]].concat();
        LineTemplate {
            opening: Snippet::new(&opening),
            closing: Snippet::new(&builder.text[at..]),
            gap,
            tail: builder.tail,
        }
    }
}

struct LineBuilder<'a> {
    head: &'a Head,
    style: Style,
    text: Vec<u8>,
    /// With where it is in the text.
    gap: Option<(Gap, usize)>,
    tail: Tail,
    needs_rex: bool,
}

impl LineBuilder<'_> {
    fn instruction(&mut self) {
        let form = self.head.form;
        self.text.push(b'\t');
        let has_vex = self.head.vex.is_some();
        self.text.put(if has_vex && form.vex == Vex::Either { "v" } else { "" });
        self.text.put(if form == forms::NOP_RM_2 { "nop" } else { form.mnemonic });
        if form.conditional {
            self.text.put(CONDITIONS[usize::from(self.head.opcode) % CONDITIONS.len()]);
        }
        for (position, &operand) in form.operands.iter().filter(|operand| has_vex || !operand.is_extra()).enumerate() {
            self.text.put(if position == 0 { " " } else { ", " });
            self.operand(operand);
        }
        if self.tail == Tail::None {
            self.text.push(b'\n');
        }
    }

    fn operand(&mut self, operand: Operand) {
        let (head, form) = (self.head, self.head.form);
        let extra = head.vex.map_or(0, |vex| vex.extra);
        match (operand, head.rm()) {
            (Operand::Reg(size), _) => self.register(head.reg(), size),
            (Operand::OpcodeReg(size), _) => self.register(head.opcode_reg(), size),
            (Operand::Rm(size), RmOperand::Register(register)) => self.register(register, size),
            (Operand::Xmm, _) => self.xmm(head.reg()),
            (Operand::XmmRm(_), RmOperand::Register(register)) => self.xmm(register),
            (Operand::Vector, _) => self.vector(head.reg()),
            (Operand::VectorRm | Operand::VectorInRm, RmOperand::Register(register)) => self.vector(register),
            (Operand::ExtraReg, _) => self.register(extra, Size::ByRex),
            (Operand::ExtraXmm, _) => self.xmm(extra),
            (Operand::ExtraVector, _) => self.vector(extra),
            (Operand::XmmInByte, _) => self.sized_tail("xmm", Tail::Register),
            (Operand::VectorRm, _) if form == forms::CVTPD2PS => {
                self.text.put(if head.is_long() { "yword " } else { "oword " });
                self.memory();
            }
            (Operand::Rm(size), _) if !form.operands.contains(&Operand::Reg(size)) => {
                self.text.put(["byte ", "word ", "dword ", "qword ", "oword "][self.resolve(size) as usize]);
                self.memory();
            }
            (Operand::Address, _) if [forms::NOP_RM, forms::NOP_RM_2].contains(&form) => {
                self.text.put(if form.prefix == 0 { "dword " } else { "word " });
                self.memory();
            }
            (Operand::Rm(_) | Operand::XmmRm(_) | Operand::VectorRm | Operand::VectorInRm | Operand::Address, _) => {
                self.memory()
            }
            (Operand::Cl, _) => self.text.put("cl"),
            (Operand::Imm8, _) => self.tail = Tail::Signed,
            (Operand::UnsignedImm8, _) if form.opcode == forms::SHL_IMM.opcode => self.tail = Tail::ShiftCount,
            (Operand::UnsignedImm8, _) => self.tail = Tail::Unsigned,
            (Operand::Imm32, RmOperand::Register(_)) if form == forms::MOV_IMM32 && head.is_wide() => {
                self.tail = Tail::Narrowable;
            }
            (Operand::Imm32, _) if matches!(form.mnemonic, "mov" | "test") => self.tail = Tail::Signed,
            (Operand::Imm32, _) => self.tail = Tail::Shrinkable,
            (Operand::ImmByRex, _) if head.is_wide() => self.sized_tail("strict qword ", Tail::Signed),
            (Operand::ImmByRex, _) => self.tail = Tail::Signed,
            (Operand::Rel8, _) => self.sized_tail("short ", Tail::Distance),
            (Operand::Rel32, _) if form == forms::CALL => self.tail = Tail::Distance,
            (Operand::Rel32, _) => self.sized_tail("strict near ", Tail::Distance),
        }
    }

    fn sized_tail(&mut self, size: &str, tail: Tail) {
        self.text.put(size);
        self.tail = tail;
    }

    fn resolve(&self, size: Size) -> Size {
        match size {
            Size::ByRex if self.head.is_wide() => Size::Qword,
            Size::ByRex => Size::Dword,
            _ => size,
        }
    }

    fn register(&mut self, register: u8, size: Size) {
        let number = usize::from(register);
        let depends_on_rex = size == Size::Byte && HIGH_BYTE_NUMBERS.contains(&number);
        self.needs_rex |= depends_on_rex;
        self.text.put(match self.resolve(size) {
            Size::Byte if depends_on_rex && self.head.rex == 0 => HIGH_BYTES[number - HIGH_BYTE_NUMBERS.start],
            Size::Byte => BYTES[number],
            Size::Word => WORDS[number],
            Size::Dword => DWORDS[number],
            _ => QWORDS[number],
        });
    }

    fn xmm(&mut self, register: u8) {
        self.text.put("xmm");
        self.text.put_unsigned(register.into());
    }

    fn vector(&mut self, register: u8) {
        self.text.put(if self.head.is_long() { "ymm" } else { "xmm" });
        self.text.put_unsigned(register.into());
    }

    fn memory(&mut self) {
        self.text.push(b'[');
        match self.head.rm() {
            RmOperand::Memory { base, index, displacement } => self.address(base, index, displacement),
            _ => self.gap = Some((Gap::Relative, self.text.len())),
        }
        self.text.push(b']');
    }

    fn address(&mut self, base: Option<u8>, index: Option<(u8, u8)>, displacement: Displacement) {
        self.text.put(match (base, displacement) {
            (None, _) if index.is_none() => "abs ",
            // NASM takes a lone `r12*1` for a base, and would then shorten its displacement.
            (None, _) if self.style.has_small_displacement => "dword nosplit ",
            (None, _) => "nosplit ",
            (Some(base), Displacement::Byte(0)) if base & 7 != RM_NO_BASE => "byte ",
            (_, Displacement::Dword) if self.style.has_small_displacement => "dword ",
            _ => "",
        });
        if let Some(base) = base {
            self.text.put(QWORDS[usize::from(base)]);
        }
        if let Some((index, scale)) = index {
            self.text.put(if base.is_some() { "+" } else { "" });
            self.text.put(QWORDS[usize::from(index)]);
            if scale > 1 || base.is_none() {
                self.text.put([b'*', b'0' + scale]);
            }
        }
        match displacement {
            Displacement::None | Displacement::Byte(0) => {}
            Displacement::Byte(value) => self.text.put_offset(value.into()),
            Displacement::Dword => self.gap = Some((Gap::Displacement, self.text.len())),
        }
    }

    /// How much shorter NASM makes the instruction, where it has no way to be told otherwise.
    fn bytes_saved(&self) -> usize {
        let (head, form) = (self.head, self.head.form);
        let costly_flags = if head.vex.is_some() { REX_EXTENSIONS & !REX_R } else { REX_EXTENSIONS };
        let has_shorter_form = match head.rm() {
            RmOperand::Register(_) if form == forms::MOV_IMM32 => !head.is_wide(),
            RmOperand::Register(_) if form == forms::MOV_IMM_BYTE => true,
            // The accumulator has forms without ModRM.
            RmOperand::Register(0) => {
                form.escape == Escape::None
                    && matches!(form.operands, [_, Operand::Imm32] | [Operand::Rm(Size::Byte), Operand::UnsignedImm8])
            }
            RmOperand::Register(_) => false,
            _ => (form == forms::MOVQ_TO_XMM || form == forms::MOVQ_FROM_XMM) && head.rex & costly_flags == 0,
        };
        let has_idle_rex = head.rex != 0 && !self.needs_rex;
        usize::from(has_shorter_form) + usize::from(has_idle_rex)
    }
}
