//! Random instances of every form, against iced-x86 and against NASM itself.

use std::process::Command;

use fastrand::Rng;
use iced_x86::{Decoder, Formatter, NasmFormatter};

use super::decode::{Head, RmOperand};
use super::instruction::Disassembler;
use super::text::Text;
use crate::target::x86::encode::encoder::{Encoder, Rm, Width};
use crate::target::x86::encode::forms::{self, Escape, Form, Operand, RexW, Size, Vex};
use crate::target::x86::encode::vex::Instruction;
use crate::target::x86::location::{Location, RSP};

/// The bytes of one instruction. Like the encoder, it sets no bit of REX that means nothing.
fn instance(form: &Form, random: &mut Rng) -> Vec<u8> {
    let is_wide = form.rex_w == RexW::Always || form.rex_w == RexW::Either && random.bool();
    let (mut rex, mut opcode, mut modrm, mut rest) = (u8::from(is_wide) << 3, form.opcode, None, Vec::new());
    if form.conditional {
        opcode += random.u8(..16);
    }
    let reg = form.digit.unwrap_or_else(|| random.u8(..16));
    for &operand in form.operands {
        match operand {
            Operand::Reg(_) | Operand::Xmm | Operand::Vector | Operand::Cl => {}
            Operand::ExtraReg | Operand::ExtraXmm | Operand::ExtraVector => {}
            Operand::XmmInByte => rest.push(random.u8(..16) << 4),
            Operand::VectorInRm => (rex, modrm) = (rex | random.u8(..2), Some(0xC0 | reg << 3 | random.u8(..8))),
            Operand::OpcodeReg(_) => (rex, opcode) = (rex | random.u8(..2), opcode + random.u8(..8)),
            Operand::Rm(_) | Operand::XmmRm(_) | Operand::VectorRm | Operand::Address => {
                let (rex_bits, fields) = location(operand != Operand::Address, random, &mut rest);
                (rex, modrm) = (rex | rex_bits | reg >> 3 << 2, Some(fields | (reg & 7) << 3));
            }
            // These immediates choose a comparison, which iced-x86 would write into the mnemonic.
            Operand::UnsignedImm8 if form.mnemonic.starts_with("cmp") => rest.push(random.u8(..8)),
            Operand::Imm8 | Operand::UnsignedImm8 | Operand::Rel8 => number(1, random, &mut rest),
            Operand::ImmByRex if is_wide => number(8, random, &mut rest),
            Operand::Imm32 | Operand::ImmByRex | Operand::Rel32 => number(4, random, &mut rest),
        }
    }
    if form.vex != Vex::Never && (form.vex != Vex::Either || random.bool()) {
        return vex_prefix(form, rex, random).into_iter().chain([opcode]).chain(modrm).chain(rest).collect();
    }
    let has_rex = rex != 0 || form.operands.contains(&Operand::Rm(Size::Byte)) && random.bool();
    let escape: &[u8] = match form.escape {
        Escape::None => &[],
        Escape::Two => &[0x0F],
        Escape::Three38 => &[0x0F, 0x38],
        Escape::Three3A => &[0x0F, 0x3A],
    };
    let prefixes = (form.prefix != 0).then_some(form.prefix).into_iter().chain(has_rex.then_some(0x40 | rex));
    prefixes.chain(escape.iter().copied()).chain([opcode]).chain(modrm).chain(rest).collect()
}

fn is_long(form: &Form, random: &mut Rng) -> bool {
    let has_length = |operand: &Operand| matches!(operand, Operand::Vector | Operand::VectorRm | Operand::VectorInRm);
    form.vex == Vex::AlwaysLong || form.operands.iter().any(has_length) && random.bool()
}

fn vex_prefix(form: &Form, rex: u8, random: &mut Rng) -> Vec<u8> {
    let prefix = [0, 0x66, 0xF3, 0xF2].iter().position(|&prefix| prefix == form.prefix).unwrap() as u8;
    let extra = if form.has_extra { random.u8(..16) } else { 0 };
    let last = (15 - extra) << 3 | u8::from(is_long(form, random)) << 2 | prefix;
    match (form.escape, rex) {
        (Escape::Two, 0 | 4) => vec![0xC5, !rex >> 2 << 7 | last],
        _ => vec![0xC4, !rex << 5 | form.escape as u8, rex >> 3 << 7 | last],
    }
}

/// Returns REX.X and REX.B, and the mod and r/m fields. Appends the SIB and displacement bytes.
fn location(may_be_register: bool, random: &mut Rng, rest: &mut Vec<u8>) -> (u8, u8) {
    let base = if random.u8(..4) == 0 { 0 } else { random.u8(..16) };
    if may_be_register && random.u8(..3) == 0 {
        return (base >> 3, 0xC0 | base & 7);
    }
    let (mode, index) = (random.u8(..3), if random.bool() { 4 } else { random.u8(..16) });
    let has_sib = index != 4 || base & 7 == 4;
    if has_sib {
        rest.push(if index == 4 { 0 } else { random.u8(..4) << 6 } | (index & 7) << 3 | base & 7);
    }
    let has_base = mode != 0 || base & 7 != 5;
    number(if has_base { [0, 1, 4][usize::from(mode)] } else { 4 }, random, rest);
    (index >> 3 << 1 | if has_base { base >> 3 } else { 0 }, mode << 6 | if has_sib { 4 } else { base & 7 })
}

fn number(len: usize, random: &mut Rng, rest: &mut Vec<u8>) {
    let value = if random.bool() { random.i64(-1..=1) } else { random.i64(..) >> random.u32(..64) };
    rest.extend(&value.to_le_bytes()[..len]);
}

fn instances() -> Vec<Vec<u8>> {
    let mut random = Rng::with_seed(1);
    let forms = forms::ALL.iter().flat_map(|form| [form; 120]);
    forms.map(|form| instance(form, &mut random)).chain(forms::PADDING.map(<[u8]>::to_vec)).collect()
}

/// The text of an instruction, with a target written as its distance from the instruction's start.
fn disassembled(disassembler: &mut Disassembler, bytes: &[u8]) -> String {
    let mut text = Vec::new();
    let end = disassembler.disassemble(bytes, 0, &mut text, |reference, text| {
        text.put("$");
        text.put_offset(reference.end as i64 + reference.distance);
    });
    assert_eq!(end, bytes.len(), "the length of {bytes:02X?}");
    String::from_utf8(text).unwrap()
}

/// What iced-x86 makes of the instruction that opens `bytes`, were it at `address`.
fn decoded(bytes: &[u8], address: u64) -> (String, usize) {
    let instruction = Decoder::with_ip(64, bytes, address, 0).decode();
    let mut formatter = NasmFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(iced_x86::NumberBase::Decimal);
    options.set_signed_immediate_operands(true);
    options.set_use_pseudo_ops(false);
    options.set_branch_leading_zeros(false);
    let mut text = String::new();
    formatter.format(&instruction, &mut text);
    (text, instruction.len())
}

/// The mnemonic, registers and numbers of an instruction, without the words that only choose an encoding.
fn essentials(text: &str) -> Vec<String> {
    let hints =
        ["byte", "word", "dword", "qword", "oword", "yword", "strict", "near", "short", "nosplit", "rel", "o16", "$"];
    let text = text.replace('-', " -").replace("*1", "").replace("xchg ax,ax", "nop");
    let words = text.split([' ', '\t', '\n', ',', '+', '[', ']']).filter(|word| !hints.contains(word));
    // The two spell a number with different signs and widths, so only its low byte is compared here.
    let essential = |word: &str| word.parse::<i128>().map_or(word.to_owned(), |number| (number as u8).to_string());
    words.map(essential).filter(|word| !["", "0"].contains(&word.as_str())).collect()
}

#[test]
fn every_form_reads_as_iced_reads_it() {
    let mut disassembler = Disassembler::new(false);
    for bytes in instances() {
        let (ours, (theirs, len)) = (disassembled(&mut disassembler, &bytes), decoded(&bytes, 0));
        assert_eq!(len, bytes.len(), "{bytes:02X?} is {theirs}");
        assert_eq!(essentials(&ours), essentials(&theirs), "{bytes:02X?} is {theirs}, not {ours}");
    }
}

#[test]
fn nasm_assembles_every_form_to_the_same_instruction_and_length() {
    let (mut disassembler, instances) = (Disassembler::new(true), instances());
    let lines: Vec<String> = instances.iter().map(|bytes| disassembled(&mut disassembler, bytes)).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("forms.asm"), format!("bits 64\ndefault rel\n{}", lines.concat())).unwrap();
    let Ok(output) = Command::new("nasm").args(["forms.asm", "-o", "forms.bin"]).current_dir(&folder).output() else {
        assert!(std::env::var_os("CI").is_none(), "nasm is not installed");
        return eprintln!("skipped: nasm is not installed");
    };
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let assembled = std::fs::read(folder.path().join("forms.bin")).unwrap();
    let mut at = 0;
    for (bytes, line) in instances.iter().zip(&lines) {
        let nops = line.lines().count() - 1;
        let ((ours, len), (theirs, their_len)) = (decoded(bytes, 0), decoded(&assembled[at + nops..], 0));
        // NASM may write a lone index of scale 1 as a base, which is the same address.
        let comparable = |text: String| text.replace("qword ", "").replace("strict ", "").replace("*1", "");
        assert_eq!((comparable(ours), len), (comparable(theirs), nops + their_len), "{bytes:02X?} as {line}");
        at += len;
    }
    assert_eq!(at, assembled.len());
}

#[test]
fn the_encoder_writes_the_vex_prefix_of_every_form() {
    let mut random = Rng::with_seed(1);
    let forms = forms::ALL.iter().filter(|form| form.vex != Vex::Never && !form.operands.is_empty());
    for &form in forms.flat_map(|form| [form; 40]) {
        let [reg, extra, base, index] = [(); 4].map(|()| Location(random.u32(..16)));
        let is_wide = form.rex_w == RexW::Always || form.rex_w == RexW::Either && random.bool();
        let (width, is_long) = (if is_wide { Width::WIDE } else { Width::NARROW }, is_long(form, &mut random));
        let has = |operand| form.operands.contains(&operand);
        let immediate = (has(Operand::UnsignedImm8) || has(Operand::XmmInByte)).then_some(0);
        let is_memory = has(Operand::Address) || !has(Operand::VectorInRm) && random.bool();
        let rm = if is_memory { Rm::indexed(base, index, 1, 8) } else { base.into() };
        let mut encoder = Encoder::default();
        encoder.with_vex(Instruction { form, width, is_long, reg, extra, immediate }, rm);

        assert_eq!(decoded(&encoder.bytes, 0).1, encoder.len, "{}", form.mnemonic);
        let head = Head::new(u64::from_le_bytes(*encoder.bytes.first_chunk().unwrap())).unwrap();
        assert_eq!((head.form, head.is_wide(), head.is_long()), (form, is_wide, is_long));
        assert_eq!(head.reg(), form.digit.unwrap_or(reg.0 as u8));
        assert_eq!(head.vex.unwrap().extra, if form.has_extra { extra.0 as u8 } else { 0 });
        let found = match head.rm() {
            RmOperand::Register(register) => (Some(register), None),
            RmOperand::Memory { base, index, .. } => (base, index),
            RmOperand::Relative => (None, None),
        };
        assert_eq!(found, (Some(base.0 as u8), (is_memory && index != RSP).then_some((index.0 as u8, 1))));
    }
}
