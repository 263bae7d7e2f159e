//! Instructions that have a VEX prefix.

use super::encoder::{Encoder, Opening, Rm, Width};
use super::fields::{VEX_2, VEX_3, VEX_PREFIXES};
use super::forms::{Escape, Form, VZEROUPPER, Vex};
use crate::target::x86::location::{Location, RAX, REGISTERS_PER_CLASS};

/// An instruction, all but its r/m operand.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub form: &'a Form,
    pub width: Width,
    /// Whether its vectors have 32 bytes.
    pub is_long: bool,
    /// Each is ignored if the form has no such operand.
    pub reg: Location,
    pub extra: Location,
    pub immediate: Option<u8>,
}

impl<'a> Instruction<'a> {
    /// One that works in place on `register`, as it would with no VEX prefix.
    #[inline(always)]
    pub fn new(form: &'a Form, register: Location) -> Self {
        Instruction { form, width: Width::NARROW, is_long: false, reg: register, extra: register, immediate: None }
    }

    #[inline(always)]
    pub fn width(self, width: Width) -> Self {
        Instruction { width, ..self }
    }

    #[inline(always)]
    pub fn long_if(self, is_long: bool) -> Self {
        Instruction { is_long, ..self }
    }

    #[inline(always)]
    pub fn extra(self, extra: Location) -> Self {
        Instruction { extra, ..self }
    }

    #[inline(always)]
    pub fn immediate(self, immediate: impl Into<Option<u8>>) -> Self {
        Instruction { immediate: immediate.into(), ..self }
    }

    /// For a form that has a register where an immediate would be.
    pub fn last_register(self, register: Location) -> Self {
        self.immediate(((register.0 % REGISTERS_PER_CLASS) << 4) as u8)
    }
}

impl Opening for Instruction<'_> {
    /// The prefix holds the extensions and the extra register inverted.
    fn with_rex(self, width: Width, extensions: u32) -> (u64, usize) {
        let Instruction { form, is_long, extra, .. } = self;
        let prefix = VEX_PREFIXES.iter().position(|&prefix| prefix == form.prefix).unwrap_or(0) as u32;
        let extra = if form.has_extra { extra.0 % REGISTERS_PER_CLASS } else { 0 };
        let (last, opcode) = ((extra ^ 0xF) << 3 | u32::from(is_long) << 2 | prefix, u32::from(form.opcode));
        let (inverted, is_wide) = ((extensions ^ 0b111) << 5, width == Width::WIDE);
        if form.escape == Escape::Two && !is_wide && extensions & 0b011 == 0 {
            return ((u32::from(VEX_2) | (inverted & 0x80 | last) << 8 | opcode << 16).into(), 3);
        }
        let (second, third) = (inverted | form.escape as u32, u32::from(is_wide) << 7 | last);
        ((u32::from(VEX_3) | second << 8 | third << 16 | opcode << 24).into(), 4)
    }
}

impl Encoder {
    #[inline(never)]
    pub fn with_vex(&mut self, instruction: Instruction, rm: Rm) {
        let Instruction { form, width, reg, immediate, .. } = instruction;
        debug_assert!(form.vex != Vex::Never, "`{}` takes no VEX prefix", form.mnemonic);
        let (reg, size) = (form.digit.map_or(reg.0, u32::from), usize::from(immediate.is_some()));
        self.with_operands(instruction, width, reg, rm, immediate.unwrap_or(0).into(), size);
    }

    /// The instruction works in place, on no more than 16 bytes.
    #[inline(always)]
    pub fn without_vex(&mut self, Instruction { form, width, reg, immediate, .. }: Instruction, rm: Rm) {
        self.op_with(form, width, reg, rm, immediate.unwrap_or(0).into(), usize::from(immediate.is_some()));
    }

    pub fn zero_upper_halves(&mut self) {
        let (bytes, len) = Instruction::new(VZEROUPPER, RAX).with_rex(Width::NARROW, 0);
        self.put(bytes, len);
    }
}
