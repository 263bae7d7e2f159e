//! The one table of instruction forms. The encoder writes them, and the NASM writer reads them back.
//!
//! An instruction is its prefix, a REX byte if one is needed, its escape and opcode, the ModRM, SIB and displacement
//! bytes if it has an r/m operand, and then its immediate or distance. A VEX prefix stands for the first three, and adds
//! a register.

/// The width of an integer operand, or of the memory that an SSE operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
    Oword,
    /// `Qword` under REX.W, else `Dword`.
    ByRex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// An integer register in the reg field of ModRM.
    Reg(Size),
    /// An integer register or memory in the r/m field.
    Rm(Size),
    /// An integer register in the opcode's low three bits and REX.B.
    OpcodeReg(Size),
    /// An SSE register in the reg field.
    Xmm,
    /// An SSE register, or memory of this size, in the r/m field.
    XmmRm(Size),
    /// As `Xmm`, but of 32 bytes under VEX.L, as for the next two.
    Vector,
    VectorRm,
    /// Never memory.
    VectorInRm,
    /// The register in the VEX prefix: an integer one, and those like `Xmm` and `Vector`. With no such prefix, the
    /// operand is absent, and the one beside it is both read and written.
    ExtraReg,
    ExtraXmm,
    ExtraVector,
    /// An SSE register in the upper half of a last byte.
    XmmInByte,
    /// Memory in the r/m field, whose size does not matter or is that of the register.
    Address,
    Cl,
    /// One byte, extended by its sign.
    Imm8,
    /// One byte, as it is.
    UnsignedImm8,
    /// Four bytes, extended by their sign under REX.W.
    Imm32,
    /// Eight bytes under REX.W, else four.
    ImmByRex,
    /// The distance from the instruction's end.
    Rel8,
    Rel32,
}

impl Operand {
    pub const fn is_in_rm(self) -> bool {
        matches!(self, Rm(_) | XmmRm(_) | VectorRm | VectorInRm | Address)
    }

    pub const fn is_extra(self) -> bool {
        matches!(self, ExtraReg | ExtraXmm | ExtraVector)
    }
}

/// In the order of their numbers in a VEX prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    None,
    /// `0F`
    Two,
    /// `0F 38`
    Three38,
    /// `0F 3A`
    Three3A,
}

/// Which instructions of a form have a VEX prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vex {
    Never,
    /// With one, the mnemonic gains a `v`.
    Either,
    Always,
    /// It has VEX.L too.
    AlwaysLong,
}

/// Which instructions of a form have REX.W.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RexW {
    Never,
    Always,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    /// As NASM spells it; a conditional form lacks its entry of [`CONDITIONS`].
    pub mnemonic: &'static str,
    /// `66`, `F2`, `F3`, or 0 for none.
    pub prefix: u8,
    pub escape: Escape,
    pub opcode: u8,
    /// What the reg field of ModRM holds, if that is part of the opcode.
    pub digit: Option<u8>,
    /// Whether the opcode's low four bits are a condition.
    pub conditional: bool,
    pub rex_w: RexW,
    pub vex: Vex,
    /// Whether an operand is the register in the VEX prefix.
    pub has_extra: bool,
    /// In NASM's order.
    pub operands: &'static [Operand],
}

/// The suffix of each condition, by its encoding.
pub const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

/// Padding of each length from 1 up. All are instances of [`NOP`], [`NOP_2`], [`NOP_RM`] and [`NOP_RM_2`].
pub const PADDING: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0x00],
    &[0x0F, 0x1F, 0x40, 0x00],
    &[0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

impl Form {
    /// `bytes` holds the prefix, escape and opcode, in the order that they are written.
    const fn new(mnemonic: &'static str, bytes: &[u8], operands: &'static [Operand]) -> Form {
        let (prefix, rest) = match bytes {
            [prefix @ (0x66 | 0xF2 | 0xF3), rest @ ..] => (*prefix, rest),
            _ => (0, bytes),
        };
        let (escape, opcode) = match *rest {
            [opcode] => (Escape::None, opcode),
            [0x0F, opcode] => (Escape::Two, opcode),
            [0x0F, 0x38, opcode] => (Escape::Three38, opcode),
            [0x0F, 0x3A, opcode] => (Escape::Three3A, opcode),
            _ => panic!("no such escape"),
        };
        let (mut rex_w, mut vex, mut has_extra, mut position) = (RexW::Never, Vex::Never, false, 0);
        while position < operands.len() {
            if matches!(operands[position], Reg(ByRex) | Rm(ByRex) | OpcodeReg(ByRex)) {
                rex_w = RexW::Either;
            }
            if matches!(operands[position], Xmm | XmmRm(_) | Vector | VectorInRm) {
                vex = Vex::Either;
            }
            has_extra |= operands[position].is_extra();
            position += 1;
        }
        Form { mnemonic, prefix, escape, opcode, digit: None, conditional: false, rex_w, vex, has_extra, operands }
    }

    const fn digit(self, digit: u8) -> Form {
        Form { digit: Some(digit), ..self }
    }

    const fn conditional(self) -> Form {
        Form { conditional: true, ..self }
    }

    const fn wide(self) -> Form {
        Form { rex_w: RexW::Always, ..self }
    }

    const fn only_vex(self) -> Form {
        Form { vex: Vex::Always, ..self }
    }

    const fn only_long(self) -> Form {
        Form { vex: Vex::AlwaysLong, ..self }
    }
}

use Operand::*;
use Size::*;

const R: Operand = Reg(ByRex);
const RM: Operand = Rm(ByRex);
const SS: Operand = XmmRm(Dword);
const SD: Operand = XmmRm(Qword);
const V: Operand = Vector;
const VX: Operand = ExtraVector;
const VM: Operand = VectorRm;

macro_rules! forms {
    ($($name:ident = $mnemonic:literal $bytes:tt ($($operand:expr),*) $(.$change:ident($($argument:expr)?))*;)*) => {
        $(pub const $name: &Form = &Form::new($mnemonic, &$bytes, &[$($operand),*])$(.$change($($argument)?))*;)*

        /// No two forms match the same bytes.
        pub const ALL: &[&Form] = &[$($name),*];
    };
}

forms! {
    MOV = "mov" [0x8B] (R, RM);
    MOV_STORE = "mov" [0x89] (RM, R);
    MOV_STORE_BYTE = "mov" [0x88] (Rm(Byte), Reg(Byte));
    MOV_STORE_WORD = "mov" [0x66, 0x89] (Rm(Word), Reg(Word));
    MOV_IMM = "mov" [0xB8] (OpcodeReg(ByRex), ImmByRex);
    MOV_IMM32 = "mov" [0xC7] (RM, Imm32).digit(0);
    MOV_IMM_BYTE = "mov" [0xC6] (Rm(Byte), UnsignedImm8).digit(0);
    MOVZX = "movzx" [0x0F, 0xB6] (Reg(Dword), Rm(Byte));
    MOVZX_WORD = "movzx" [0x0F, 0xB7] (Reg(Dword), Rm(Word));
    MOVSX = "movsx" [0x0F, 0xBE] (Reg(Dword), Rm(Byte));
    MOVSX_WORD = "movsx" [0x0F, 0xBF] (Reg(Dword), Rm(Word));
    MOVSXD = "movsxd" [0x63] (Reg(Qword), Rm(Dword)).wide();
    LEA = "lea" [0x8D] (R, Address);
    CMOV = "cmov" [0x0F, 0x40] (R, RM).conditional();
    SET = "set" [0x0F, 0x90] (Rm(Byte)).digit(0).conditional();
    XCHG = "xchg" [0x87] (R, Address);
    PUSH = "push" [0x50] (OpcodeReg(Qword));
    POP = "pop" [0x58] (OpcodeReg(Qword));
    REP_MOVSB = "rep movsb" [0xF3, 0xA4] ();
    REP_STOSB = "rep stosb" [0xF3, 0xAA] ();

    ADD = "add" [0x03] (R, RM);
    ADD_STORE = "add" [0x01] (RM, R);
    ADD_IMM8 = "add" [0x83] (RM, Imm8).digit(0);
    ADD_IMM32 = "add" [0x81] (RM, Imm32).digit(0);
    OR = "or" [0x0B] (R, RM);
    OR_STORE = "or" [0x09] (RM, R);
    OR_IMM8 = "or" [0x83] (RM, Imm8).digit(1);
    OR_IMM32 = "or" [0x81] (RM, Imm32).digit(1);
    AND = "and" [0x23] (R, RM);
    AND_STORE = "and" [0x21] (RM, R);
    AND_IMM8 = "and" [0x83] (RM, Imm8).digit(4);
    AND_IMM32 = "and" [0x81] (RM, Imm32).digit(4);
    ADC_IMM8 = "adc" [0x83] (RM, Imm8).digit(2);
    SBB_IMM8 = "sbb" [0x83] (RM, Imm8).digit(3);
    SUB = "sub" [0x2B] (R, RM);
    SUB_STORE = "sub" [0x29] (RM, R);
    SUB_IMM8 = "sub" [0x83] (RM, Imm8).digit(5);
    SUB_IMM32 = "sub" [0x81] (RM, Imm32).digit(5);
    XOR = "xor" [0x33] (R, RM);
    XOR_STORE = "xor" [0x31] (RM, R);
    XOR_IMM8 = "xor" [0x83] (RM, Imm8).digit(6);
    XOR_IMM32 = "xor" [0x81] (RM, Imm32).digit(6);
    CMP = "cmp" [0x3B] (R, RM);
    CMP_STORE = "cmp" [0x39] (RM, R);
    CMP_IMM8 = "cmp" [0x83] (RM, Imm8).digit(7);
    CMP_IMM32 = "cmp" [0x81] (RM, Imm32).digit(7);
    TEST = "test" [0x85] (RM, R);
    TEST_IMM32 = "test" [0xF7] (RM, Imm32).digit(0);
    BT = "bt" [0x0F, 0xA3] (RM, R);

    ADD_STORE_BYTE = "add" [0x00] (Rm(Byte), Reg(Byte));
    ADD_STORE_WORD = "add" [0x66, 0x01] (Rm(Word), Reg(Word));
    ADD_IMM_BYTE = "add" [0x80] (Rm(Byte), UnsignedImm8).digit(0);
    ADD_IMM8_WORD = "add" [0x66, 0x83] (Rm(Word), Imm8).digit(0);
    OR_STORE_BYTE = "or" [0x08] (Rm(Byte), Reg(Byte));
    OR_STORE_WORD = "or" [0x66, 0x09] (Rm(Word), Reg(Word));
    OR_IMM_BYTE = "or" [0x80] (Rm(Byte), UnsignedImm8).digit(1);
    OR_IMM8_WORD = "or" [0x66, 0x83] (Rm(Word), Imm8).digit(1);
    AND_STORE_BYTE = "and" [0x20] (Rm(Byte), Reg(Byte));
    AND_STORE_WORD = "and" [0x66, 0x21] (Rm(Word), Reg(Word));
    AND_IMM_BYTE = "and" [0x80] (Rm(Byte), UnsignedImm8).digit(4);
    AND_IMM8_WORD = "and" [0x66, 0x83] (Rm(Word), Imm8).digit(4);
    SUB_STORE_BYTE = "sub" [0x28] (Rm(Byte), Reg(Byte));
    SUB_STORE_WORD = "sub" [0x66, 0x29] (Rm(Word), Reg(Word));
    SUB_IMM_BYTE = "sub" [0x80] (Rm(Byte), UnsignedImm8).digit(5);
    SUB_IMM8_WORD = "sub" [0x66, 0x83] (Rm(Word), Imm8).digit(5);
    XOR_STORE_BYTE = "xor" [0x30] (Rm(Byte), Reg(Byte));
    XOR_STORE_WORD = "xor" [0x66, 0x31] (Rm(Word), Reg(Word));
    XOR_IMM_BYTE = "xor" [0x80] (Rm(Byte), UnsignedImm8).digit(6);
    XOR_IMM8_WORD = "xor" [0x66, 0x83] (Rm(Word), Imm8).digit(6);
    CMP_IMM_BYTE = "cmp" [0x80] (Rm(Byte), UnsignedImm8).digit(7);
    CMP_IMM8_WORD = "cmp" [0x66, 0x83] (Rm(Word), Imm8).digit(7);
    TEST_IMM_BYTE = "test" [0xF6] (Rm(Byte), UnsignedImm8).digit(0);

    IMUL = "imul" [0x0F, 0xAF] (R, RM);
    IMUL_IMM8 = "imul" [0x6B] (R, RM, Imm8);
    IMUL_IMM32 = "imul" [0x69] (R, RM, Imm32);
    NOT = "not" [0xF7] (RM).digit(2);
    NEG = "neg" [0xF7] (RM).digit(3);
    MUL_DOUBLE = "mul" [0xF7] (RM).digit(4);
    IMUL_DOUBLE = "imul" [0xF7] (RM).digit(5);
    DIV = "div" [0xF7] (RM).digit(6);
    IDIV = "idiv" [0xF7] (RM).digit(7);
    CDQ = "cdq" [0x99] ();
    CQO = "cqo" [0x99] ().wide();
    BSWAP = "bswap" [0x0F, 0xC8] (OpcodeReg(ByRex));
    POPCNT = "popcnt" [0xF3, 0x0F, 0xB8] (R, RM);
    BSF = "bsf" [0x0F, 0xBC] (R, RM);
    BSR = "bsr" [0x0F, 0xBD] (R, RM);
    TZCNT = "tzcnt" [0xF3, 0x0F, 0xBC] (R, RM);
    LZCNT = "lzcnt" [0xF3, 0x0F, 0xBD] (R, RM);
    ANDN = "andn" [0x0F, 0x38, 0xF2] (R, ExtraReg, RM).only_vex();

    ROL_IMM = "rol" [0xC1] (RM, UnsignedImm8).digit(0);
    SHL_IMM = "shl" [0xC1] (RM, UnsignedImm8).digit(4);
    SHR_IMM = "shr" [0xC1] (RM, UnsignedImm8).digit(5);
    SAR_IMM = "sar" [0xC1] (RM, UnsignedImm8).digit(7);
    ROL_CL = "rol" [0xD3] (RM, Cl).digit(0);
    SHL_CL = "shl" [0xD3] (RM, Cl).digit(4);
    SHR_CL = "shr" [0xD3] (RM, Cl).digit(5);
    SAR_CL = "sar" [0xD3] (RM, Cl).digit(7);
    SHLX = "shlx" [0x66, 0x0F, 0x38, 0xF7] (R, RM, ExtraReg).only_vex();
    SHRX = "shrx" [0xF2, 0x0F, 0x38, 0xF7] (R, RM, ExtraReg).only_vex();
    SARX = "sarx" [0xF3, 0x0F, 0x38, 0xF7] (R, RM, ExtraReg).only_vex();
    RORX = "rorx" [0xF2, 0x0F, 0x3A, 0xF0] (R, RM, UnsignedImm8).only_vex();

    JMP_SHORT = "jmp" [0xEB] (Rel8);
    JMP = "jmp" [0xE9] (Rel32);
    JMP_RM = "jmp" [0xFF] (Rm(Qword)).digit(4);
    JCC_SHORT = "j" [0x70] (Rel8).conditional();
    JCC = "j" [0x0F, 0x80] (Rel32).conditional();
    CALL = "call" [0xE8] (Rel32);
    CALL_RM = "call" [0xFF] (Rm(Qword)).digit(2);
    RET = "ret" [0xC3] ();
    SYSCALL = "syscall" [0x0F, 0x05] ();
    UD2 = "ud2" [0x0F, 0x0B] ();
    NOP = "nop" [0x90] ();
    NOP_2 = "o16 nop" [0x66, 0x90] ();
    NOP_RM = "nop" [0x0F, 0x1F] (Address).digit(0);
    NOP_RM_2 = "o16 nop" [0x66, 0x0F, 0x1F] (Address).digit(0);

    MOVAPS = "movaps" [0x0F, 0x28] (V, VM);
    MOVUPS = "movups" [0x0F, 0x10] (V, VM);
    MOVUPS_STORE = "movups" [0x0F, 0x11] (Address, V);
    MOVSS = "movss" [0xF3, 0x0F, 0x10] (Xmm, Address);
    MOVSD = "movsd" [0xF2, 0x0F, 0x10] (Xmm, Address);
    MOVSS_STORE = "movss" [0xF3, 0x0F, 0x11] (Address, Xmm);
    MOVSD_STORE = "movsd" [0xF2, 0x0F, 0x11] (Address, Xmm);
    MOVD_TO_XMM = "movd" [0x66, 0x0F, 0x6E] (Xmm, Rm(Dword));
    MOVQ_TO_XMM = "movq" [0x66, 0x0F, 0x6E] (Xmm, Rm(Qword)).wide();
    MOVD_FROM_XMM = "movd" [0x66, 0x0F, 0x7E] (Rm(Dword), Xmm);
    MOVQ_FROM_XMM = "movq" [0x66, 0x0F, 0x7E] (Rm(Qword), Xmm).wide();
    ANDPS = "andps" [0x0F, 0x54] (V, VX, VM);
    XORPS = "xorps" [0x0F, 0x57] (V, VX, VM);
    ADDSS = "addss" [0xF3, 0x0F, 0x58] (Xmm, ExtraXmm, SS);
    ADDSD = "addsd" [0xF2, 0x0F, 0x58] (Xmm, ExtraXmm, SD);
    MULSS = "mulss" [0xF3, 0x0F, 0x59] (Xmm, ExtraXmm, SS);
    MULSD = "mulsd" [0xF2, 0x0F, 0x59] (Xmm, ExtraXmm, SD);
    SUBSS = "subss" [0xF3, 0x0F, 0x5C] (Xmm, ExtraXmm, SS);
    SUBSD = "subsd" [0xF2, 0x0F, 0x5C] (Xmm, ExtraXmm, SD);
    MINSS = "minss" [0xF3, 0x0F, 0x5D] (Xmm, ExtraXmm, SS);
    MINSD = "minsd" [0xF2, 0x0F, 0x5D] (Xmm, ExtraXmm, SD);
    DIVSS = "divss" [0xF3, 0x0F, 0x5E] (Xmm, ExtraXmm, SS);
    DIVSD = "divsd" [0xF2, 0x0F, 0x5E] (Xmm, ExtraXmm, SD);
    MAXSS = "maxss" [0xF3, 0x0F, 0x5F] (Xmm, ExtraXmm, SS);
    MAXSD = "maxsd" [0xF2, 0x0F, 0x5F] (Xmm, ExtraXmm, SD);
    SQRTSS = "sqrtss" [0xF3, 0x0F, 0x51] (Xmm, ExtraXmm, SS);
    SQRTSD = "sqrtsd" [0xF2, 0x0F, 0x51] (Xmm, ExtraXmm, SD);
    ROUNDSS = "roundss" [0x66, 0x0F, 0x3A, 0x0A] (Xmm, ExtraXmm, SS, UnsignedImm8);
    ROUNDSD = "roundsd" [0x66, 0x0F, 0x3A, 0x0B] (Xmm, ExtraXmm, SD, UnsignedImm8);
    CMPSS = "cmpss" [0xF3, 0x0F, 0xC2] (Xmm, ExtraXmm, SS, UnsignedImm8);
    CMPSD = "cmpsd" [0xF2, 0x0F, 0xC2] (Xmm, ExtraXmm, SD, UnsignedImm8);
    UCOMISS = "ucomiss" [0x0F, 0x2E] (Xmm, SS);
    UCOMISD = "ucomisd" [0x66, 0x0F, 0x2E] (Xmm, SD);
    CVTSS2SD = "cvtss2sd" [0xF3, 0x0F, 0x5A] (Xmm, ExtraXmm, SS);
    CVTSD2SS = "cvtsd2ss" [0xF2, 0x0F, 0x5A] (Xmm, ExtraXmm, SD);
    CVTSI2SS = "cvtsi2ss" [0xF3, 0x0F, 0x2A] (Xmm, ExtraXmm, RM);
    CVTSI2SD = "cvtsi2sd" [0xF2, 0x0F, 0x2A] (Xmm, ExtraXmm, RM);
    CVTTSS2SI = "cvttss2si" [0xF3, 0x0F, 0x2C] (R, SS);
    CVTTSD2SI = "cvttsd2si" [0xF2, 0x0F, 0x2C] (R, SD);
    VBLENDVPS = "vblendvps" [0x66, 0x0F, 0x3A, 0x4A] (Xmm, ExtraXmm, XmmRm(Oword), XmmInByte).only_vex();

    ANDNPS = "andnps" [0x0F, 0x55] (V, VX, VM);
    ORPS = "orps" [0x0F, 0x56] (V, VX, VM);
    ADDPS = "addps" [0x0F, 0x58] (V, VX, VM);
    ADDPD = "addpd" [0x66, 0x0F, 0x58] (V, VX, VM);
    MULPS = "mulps" [0x0F, 0x59] (V, VX, VM);
    MULPD = "mulpd" [0x66, 0x0F, 0x59] (V, VX, VM);
    SUBPS = "subps" [0x0F, 0x5C] (V, VX, VM);
    SUBPD = "subpd" [0x66, 0x0F, 0x5C] (V, VX, VM);
    MINPS = "minps" [0x0F, 0x5D] (V, VX, VM);
    MINPD = "minpd" [0x66, 0x0F, 0x5D] (V, VX, VM);
    DIVPS = "divps" [0x0F, 0x5E] (V, VX, VM);
    DIVPD = "divpd" [0x66, 0x0F, 0x5E] (V, VX, VM);
    MAXPS = "maxps" [0x0F, 0x5F] (V, VX, VM);
    MAXPD = "maxpd" [0x66, 0x0F, 0x5F] (V, VX, VM);
    SQRTPS = "sqrtps" [0x0F, 0x51] (V, VM);
    SQRTPD = "sqrtpd" [0x66, 0x0F, 0x51] (V, VM);
    ROUNDPS = "roundps" [0x66, 0x0F, 0x3A, 0x08] (V, VM, UnsignedImm8);
    ROUNDPD = "roundpd" [0x66, 0x0F, 0x3A, 0x09] (V, VM, UnsignedImm8);
    CMPPS = "cmpps" [0x0F, 0xC2] (V, VX, VM, UnsignedImm8);
    CMPPD = "cmppd" [0x66, 0x0F, 0xC2] (V, VX, VM, UnsignedImm8);
    CVTDQ2PS = "cvtdq2ps" [0x0F, 0x5B] (V, VM);
    CVTDQ2PD = "cvtdq2pd" [0xF3, 0x0F, 0xE6] (V, XmmRm(Qword));
    CVTPS2PD = "cvtps2pd" [0x0F, 0x5A] (V, XmmRm(Qword));
    CVTPD2PS = "cvtpd2ps" [0x66, 0x0F, 0x5A] (Xmm, VM);

    PAND = "pand" [0x66, 0x0F, 0xDB] (V, VX, VM);
    POR = "por" [0x66, 0x0F, 0xEB] (V, VX, VM);
    PXOR = "pxor" [0x66, 0x0F, 0xEF] (V, VX, VM);
    PADDB = "paddb" [0x66, 0x0F, 0xFC] (V, VX, VM);
    PADDW = "paddw" [0x66, 0x0F, 0xFD] (V, VX, VM);
    PADDD = "paddd" [0x66, 0x0F, 0xFE] (V, VX, VM);
    PADDQ = "paddq" [0x66, 0x0F, 0xD4] (V, VX, VM);
    PSUBB = "psubb" [0x66, 0x0F, 0xF8] (V, VX, VM);
    PSUBW = "psubw" [0x66, 0x0F, 0xF9] (V, VX, VM);
    PSUBD = "psubd" [0x66, 0x0F, 0xFA] (V, VX, VM);
    PSUBQ = "psubq" [0x66, 0x0F, 0xFB] (V, VX, VM);
    PMULLW = "pmullw" [0x66, 0x0F, 0xD5] (V, VX, VM);
    PMULLD = "pmulld" [0x66, 0x0F, 0x38, 0x40] (V, VX, VM);
    PMINSB = "pminsb" [0x66, 0x0F, 0x38, 0x38] (V, VX, VM);
    PMINUB = "pminub" [0x66, 0x0F, 0xDA] (V, VX, VM);
    PMINSW = "pminsw" [0x66, 0x0F, 0xEA] (V, VX, VM);
    PMINUW = "pminuw" [0x66, 0x0F, 0x38, 0x3A] (V, VX, VM);
    PMINSD = "pminsd" [0x66, 0x0F, 0x38, 0x39] (V, VX, VM);
    PMINUD = "pminud" [0x66, 0x0F, 0x38, 0x3B] (V, VX, VM);
    PMAXSB = "pmaxsb" [0x66, 0x0F, 0x38, 0x3C] (V, VX, VM);
    PMAXUB = "pmaxub" [0x66, 0x0F, 0xDE] (V, VX, VM);
    PMAXSW = "pmaxsw" [0x66, 0x0F, 0xEE] (V, VX, VM);
    PMAXUW = "pmaxuw" [0x66, 0x0F, 0x38, 0x3E] (V, VX, VM);
    PMAXSD = "pmaxsd" [0x66, 0x0F, 0x38, 0x3D] (V, VX, VM);
    PMAXUD = "pmaxud" [0x66, 0x0F, 0x38, 0x3F] (V, VX, VM);
    PCMPEQB = "pcmpeqb" [0x66, 0x0F, 0x74] (V, VX, VM);
    PCMPEQW = "pcmpeqw" [0x66, 0x0F, 0x75] (V, VX, VM);
    PCMPEQD = "pcmpeqd" [0x66, 0x0F, 0x76] (V, VX, VM);
    PCMPEQQ = "pcmpeqq" [0x66, 0x0F, 0x38, 0x29] (V, VX, VM);
    PCMPGTB = "pcmpgtb" [0x66, 0x0F, 0x64] (V, VX, VM);
    PCMPGTW = "pcmpgtw" [0x66, 0x0F, 0x65] (V, VX, VM);
    PCMPGTD = "pcmpgtd" [0x66, 0x0F, 0x66] (V, VX, VM);
    PCMPGTQ = "pcmpgtq" [0x66, 0x0F, 0x38, 0x37] (V, VX, VM);
    PABSB = "pabsb" [0x66, 0x0F, 0x38, 0x1C] (V, VM);
    PABSW = "pabsw" [0x66, 0x0F, 0x38, 0x1D] (V, VM);
    PABSD = "pabsd" [0x66, 0x0F, 0x38, 0x1E] (V, VM);
    PSLLW = "psllw" [0x66, 0x0F, 0x71] (VX, VectorInRm, UnsignedImm8).digit(6);
    PSLLD = "pslld" [0x66, 0x0F, 0x72] (VX, VectorInRm, UnsignedImm8).digit(6);
    PSLLQ = "psllq" [0x66, 0x0F, 0x73] (VX, VectorInRm, UnsignedImm8).digit(6);
    PSRLW = "psrlw" [0x66, 0x0F, 0x71] (VX, VectorInRm, UnsignedImm8).digit(2);
    PSRLD = "psrld" [0x66, 0x0F, 0x72] (VX, VectorInRm, UnsignedImm8).digit(2);
    PSRLQ = "psrlq" [0x66, 0x0F, 0x73] (VX, VectorInRm, UnsignedImm8).digit(2);
    PSRAW = "psraw" [0x66, 0x0F, 0x71] (VX, VectorInRm, UnsignedImm8).digit(4);
    PSRAD = "psrad" [0x66, 0x0F, 0x72] (VX, VectorInRm, UnsignedImm8).digit(4);
    PSRLDQ = "psrldq" [0x66, 0x0F, 0x73] (VX, VectorInRm, UnsignedImm8).digit(3);
    PMOVSXBW = "pmovsxbw" [0x66, 0x0F, 0x38, 0x20] (V, XmmRm(Qword));
    PMOVSXBD = "pmovsxbd" [0x66, 0x0F, 0x38, 0x21] (V, XmmRm(Dword));
    PMOVSXBQ = "pmovsxbq" [0x66, 0x0F, 0x38, 0x22] (V, XmmRm(Word));
    PMOVSXWD = "pmovsxwd" [0x66, 0x0F, 0x38, 0x23] (V, XmmRm(Qword));
    PMOVSXWQ = "pmovsxwq" [0x66, 0x0F, 0x38, 0x24] (V, XmmRm(Dword));
    PMOVSXDQ = "pmovsxdq" [0x66, 0x0F, 0x38, 0x25] (V, XmmRm(Qword));
    PMOVZXBW = "pmovzxbw" [0x66, 0x0F, 0x38, 0x30] (V, XmmRm(Qword));
    PMOVZXBD = "pmovzxbd" [0x66, 0x0F, 0x38, 0x31] (V, XmmRm(Dword));
    PMOVZXBQ = "pmovzxbq" [0x66, 0x0F, 0x38, 0x32] (V, XmmRm(Word));
    PMOVZXWD = "pmovzxwd" [0x66, 0x0F, 0x38, 0x33] (V, XmmRm(Qword));
    PMOVZXWQ = "pmovzxwq" [0x66, 0x0F, 0x38, 0x34] (V, XmmRm(Dword));
    PMOVZXDQ = "pmovzxdq" [0x66, 0x0F, 0x38, 0x35] (V, XmmRm(Qword));
    PSHUFB = "pshufb" [0x66, 0x0F, 0x38, 0x00] (V, VX, VM);
    PSHUFD = "pshufd" [0x66, 0x0F, 0x70] (V, VM, UnsignedImm8);
    VPBROADCASTB = "vpbroadcastb" [0x66, 0x0F, 0x38, 0x78] (V, XmmRm(Byte)).only_vex();
    VPBROADCASTW = "vpbroadcastw" [0x66, 0x0F, 0x38, 0x79] (V, XmmRm(Word)).only_vex();
    VPBROADCASTD = "vpbroadcastd" [0x66, 0x0F, 0x38, 0x58] (V, XmmRm(Dword)).only_vex();
    VPBROADCASTQ = "vpbroadcastq" [0x66, 0x0F, 0x38, 0x59] (V, XmmRm(Qword)).only_vex();
    VPERMQ = "vpermq" [0x66, 0x0F, 0x3A, 0x00] (V, VM, UnsignedImm8).only_long().wide();
    VEXTRACTI128 = "vextracti128" [0x66, 0x0F, 0x3A, 0x39] (XmmRm(Oword), V, UnsignedImm8).only_long();
    VZEROUPPER = "vzeroupper" [0x0F, 0x77] ().only_vex();
}

/// An operation's forms for an immediate of one byte, and for one of four.
pub const ADD_IMM: [&Form; 2] = [ADD_IMM8, ADD_IMM32];
pub const SUB_IMM: [&Form; 2] = [SUB_IMM8, SUB_IMM32];
pub const CMP_IMM: [&Form; 2] = [CMP_IMM8, CMP_IMM32];
