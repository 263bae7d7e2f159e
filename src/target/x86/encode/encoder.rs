//! Turns instruction forms and operands into bytes. Jumps are left out, for [`Assembler`](super::assembler) to size.

use std::hint::select_unpredictable;

use super::condition::Condition;
use super::fields::*;
use super::forms::{Escape, Form};
use super::templates::Templates;
use crate::ir::Type;
use crate::link::code::{Relocation, Symbol};
use crate::target::x86::location::{Location, RBP, RDI, RSP};

/// Every write may touch this many bytes, so that it is whole words and one bounds check.
pub const WINDOW: usize = 32;
const GROWTH: usize = 16 * 1024;
/// The bytes of a 32-bit displacement or distance.
pub const DISP32_BYTES: usize = 4;

/// The most that an address can multiply its index by.
pub const LARGEST_SCALE: u32 = 8;

/// Whether instructions on `ty` have 64-bit operands, rather than 32-bit ones.
#[inline(always)]
pub const fn is_wide(ty: Type) -> bool {
    ty.bits() == u64::BITS
}

/// Whether `ty` has 8 or 16 bits. Instructions work on 32, to which it is kept extended.
#[inline(always)]
pub const fn is_subword(ty: Type) -> bool {
    matches!(ty, Type::Bool | Type::I8 | Type::U8 | Type::I16 | Type::U16)
}

/// Whether a wide instruction can have `bits` as its immediate, which it extends by its sign.
#[inline(always)]
pub const fn fits_i32(bits: u64) -> bool {
    bits == bits as i32 as u64
}

/// The REX byte that an instruction needs whatever its registers are, or zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Width(u8);

impl Width {
    pub const NARROW: Width = Width(0);
    pub const WIDE: Width = Width(REX | REX_W);

    #[inline(always)]
    pub fn of(ty: Type) -> Width {
        if is_wide(ty) { Width::WIDE } else { Width::NARROW }
    }

    /// Without a REX byte, the low bytes of these four registers would mean `ah`, `ch`, `dh` and `bh`.
    pub fn byte_of(register: Location) -> Width {
        Width(if (RSP.0..=RDI.0).contains(&register.0) { REX } else { 0 })
    }
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Location,
    /// `RSP` for none.
    pub index: Location,
    pub scale: u8,
    pub offset: i32,
}

/// What the r/m field of an instruction names.
#[derive(Clone, Copy)]
pub enum Rm {
    Place(Location),
    Memory(Address),
    Symbol(Symbol, i32),
}

impl Rm {
    pub fn at(base: Location, offset: i32) -> Rm {
        Rm::Memory(Address { base, index: RSP, scale: 1, offset })
    }

    pub fn indexed(base: Location, index: Location, scale: u32, offset: i32) -> Rm {
        Rm::Memory(Address { base, index, scale: scale as u8, offset })
    }

    pub fn constant(bits: u64) -> Rm {
        Rm::Symbol(Symbol::Constant([bits as u32, (bits >> 32) as u32]), 0)
    }

    /// Sixteen aligned bytes: these eight, twice.
    pub fn repeated(bits: u64) -> Rm {
        Rm::Symbol(Symbol::Mask([bits as u32, (bits >> 32) as u32]), 0)
    }

    #[inline(always)]
    pub fn mentions(self, register: Location) -> bool {
        match self {
            Rm::Place(place) => place == register,
            Rm::Memory(address) => address.base == register || address.index == register,
            Rm::Symbol(..) => false,
        }
    }
}

impl From<Location> for Rm {
    #[inline(always)]
    fn from(place: Location) -> Rm {
        Rm::Place(place)
    }
}

#[derive(Default)]
pub struct Encoder {
    /// The thread's code is the first `len` of these. Offsets count from its start, and wrap, until a function is finished.
    pub bytes: Vec<u8>,
    pub len: usize,
    pub relocations: Vec<Relocation>,
    /// What to add to a slot's number to have its offset from `rsp`.
    pub(super) slot_bias: u32,
    pub(super) has_frame_pointer: bool,
    pub(super) templates: Templates,
}

impl Encoder {
    /// An instruction with `reg` in its reg field, unless the form has a digit there.
    #[inline(always)]
    pub fn op(&mut self, form: &Form, width: Width, reg: Location, rm: impl Into<Rm>) {
        self.op_with(form, width, reg, rm, 0, 0);
    }

    /// As [`Encoder::op`], followed by the low `size` bytes of `immediate`.
    #[inline(always)]
    pub fn op_with(
        &mut self,
        form: &Form,
        width: Width,
        reg: Location,
        rm: impl Into<Rm>,
        immediate: i32,
        size: usize,
    ) {
        self.with_operands(Opcode::of(form), width, form.digit.map_or(reg.0, u32::from), rm.into(), immediate, size);
    }

    #[inline(always)]
    pub(super) fn with_operands(
        &mut self,
        opcode: impl Opening,
        width: Width,
        reg: u32,
        rm: Rm,
        immediate: i32,
        size: usize,
    ) {
        match rm {
            Rm::Place(place) => self.on_place(opcode, width, reg, place),
            memory => self.on_memory(opcode, width, reg, memory, size),
        }
        if size > 0 {
            self.put(immediate as u64, size);
        }
    }

    /// Whichever of a pair of forms, for an immediate of one byte and of four, is enough for `immediate`.
    #[inline(always)]
    pub fn op_immediate(
        &mut self,
        [short, long]: [&Form; 2],
        width: Width,
        reg: Location,
        rm: impl Into<Rm>,
        immediate: i32,
    ) {
        let is_short = fits_i8(immediate as u32);
        let (form, size) = (select_unpredictable(is_short, short, long), select_unpredictable(is_short, 1, 4));
        self.op_with(&Form { opcode: form.opcode, ..*short }, width, reg, rm, immediate, size);
    }

    /// A conditional form.
    #[inline]
    pub fn op_if(&mut self, form: &Form, condition: Condition, width: Width, reg: Location, rm: impl Into<Rm>) {
        self.op(&Form { opcode: form.opcode + condition.code(), ..*form }, width, reg, rm);
    }

    /// A form with no ModRM byte, and with `register`, if it is not `RAX`, in its opcode.
    #[inline(always)]
    pub fn bare(&mut self, form: &Form, width: Width, register: Location) {
        let opcode = Opcode::of(&Form { opcode: form.opcode + low_bits(register.0) as u8, ..*form });
        let (head, len) = opcode.with_rex(width, rex_bits(0, 0, register.0));
        self.put(head, len);
    }

    /// A call or jump to `symbol`.
    #[inline]
    pub fn transfer(&mut self, form: &Form, symbol: Symbol) {
        self.relocations.push(Relocation { offset: (self.len + 1) as u32, symbol });
        self.put(form.opcode.into(), 1 + DISP32_BYTES);
    }

    /// An instruction on memory at a distance from `rip`, all but that distance.
    pub fn op_before_distance(&mut self, form: &Form, width: Width, reg: Location) {
        let head = Opcode::of(form).with_rex(width, rex_bits(reg.0, 0, 0));
        self.put_two(head, modrm(MOD_MEMORY, reg.0, RM_RIP).into(), 1);
    }

    /// Appends the low `len` bytes of `word`.
    #[inline(always)]
    pub fn put(&mut self, word: u64, len: usize) {
        self.window()[..8].copy_from_slice(&word.to_le_bytes());
        self.len += len;
    }

    /// The room for the next instruction.
    #[inline(always)]
    pub fn window(&mut self) -> &mut [u8] {
        // The one test also serves the slicing.
        while self.bytes.len().saturating_sub(self.len) < WINDOW {
            self.grow();
        }
        &mut self.bytes[self.len..][..WINDOW]
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.len + GROWTH, 0);
    }

    /// Appends two words' low bytes. The head is shorter than a word, and saying so spares a bounds check.
    #[inline(always)]
    fn put_two(&mut self, (head, head_len): (u64, usize), tail: u64, tail_len: usize) {
        let window = self.window();
        window[..8].copy_from_slice(&head.to_le_bytes());
        window[head_len % 8..][..8].copy_from_slice(&tail.to_le_bytes());
        self.len += head_len + tail_len;
    }

    /// Registers and slots come in no order, so this takes no branch on which it has.
    #[inline(always)]
    fn on_place(&mut self, opcode: impl Opening, width: Width, reg: u32, place: Location) {
        let (is_register, offset) = (place.is_register(), place.0.wrapping_add(self.slot_bias));
        if self.has_frame_pointer && !is_register {
            std::hint::cold_path();
            return self.on_memory(opcode, width, reg, Rm::at(RBP, offset as i32), 0);
        }
        let is_near = offset <= i8::MAX as u32;
        let (near, far) = (modrm(MOD_DISP8, 0, RM_SIB) | SIB_RSP << 8, modrm(MOD_DISP32, 0, RM_SIB) | SIB_RSP << 8);
        let slot = u64::from(select_unpredictable(is_near, near, far)) | u64::from(offset) << 16;
        let register = u64::from(modrm(MOD_REGISTER, 0, place.0));
        let tail = select_unpredictable(is_register, register, slot) | u64::from(modrm(0, reg, 0));
        let tail_len = select_unpredictable(is_register, 1, select_unpredictable(is_near, 2 + 1, 2 + DISP32_BYTES));
        let extensions = rex_bits(reg, 0, 0) | (rex_bits(0, 0, place.0) & u32::from(is_register));
        self.put_two(opcode.with_rex(width, extensions), tail, tail_len);
    }

    #[inline(never)]
    fn on_memory(&mut self, opcode: impl Opening, width: Width, reg: u32, memory: Rm, immediate_size: usize) {
        let (field, extension) = (modrm(0, reg, 0), rex_bits(reg, 0, 0));
        match memory {
            Rm::Symbol(symbol, offset) => {
                let addend = (offset - immediate_size as i32) as u32;
                let tail = u64::from(MOD_MEMORY | field | RM_RIP) | u64::from(addend) << 8;
                self.put_two(opcode.with_rex(width, extension), tail, 1 + DISP32_BYTES);
                self.relocations.push(Relocation { offset: (self.len - DISP32_BYTES) as u32, symbol });
            }
            Rm::Memory(Address { base, index, scale, offset }) => {
                let (mode, offset_len) = match offset {
                    0 if low_bits(base.0) != RM_RIP => (MOD_MEMORY, 0),
                    _ if fits_i8(offset as u32) => (MOD_DISP8, 1),
                    _ => (MOD_DISP32, DISP32_BYTES),
                };
                let has_sib = index != RSP || low_bits(base.0) == RM_SIB;
                let (start, start_len) =
                    if has_sib { (RM_SIB | sib(scale, index.0, base.0) << 8, 2) } else { (low_bits(base.0), 1) };
                let head = opcode.with_rex(width, extension | rex_bits(0, index.0, base.0));
                let tail = u64::from(mode | field | start) | u64::from(offset as u32) << (8 * start_len);
                self.put_two(head, tail, start_len + offset_len);
            }
            Rm::Place(_) => unreachable!("places have their own encoder"),
        }
    }
}

/// What comes before the ModRM byte.
pub(super) trait Opening: Copy {
    /// Its bytes and their number, given the flags of REX that extend the registers.
    fn with_rex(self, width: Width, extensions: u32) -> (u64, usize);
}

/// The bytes that name a form.
#[derive(Clone, Copy)]
struct Opcode {
    prefix: u8,
    len: u8,
    bytes: u32,
}

impl Opcode {
    #[inline(always)]
    fn of(form: &Form) -> Opcode {
        let (escape, len) = match form.escape {
            Escape::None => (0, 0),
            Escape::Two => (ESCAPE.into(), 1),
            Escape::Three38 => (u32::from_le_bytes([ESCAPE, ESCAPE_38, 0, 0]), 2),
            Escape::Three3A => (u32::from_le_bytes([ESCAPE, ESCAPE_3A, 0, 0]), 2),
        };
        Opcode { prefix: form.prefix, len: len + 1, bytes: escape | u32::from(form.opcode) << (8 * len) }
    }
}

impl Opening for Opcode {
    #[inline(always)]
    fn with_rex(self, width: Width, extensions: u32) -> (u64, usize) {
        let rex = u64::from(width.0) | u64::from(extensions);
        let head = select_unpredictable(rex != 0, u64::from(self.bytes) << 8 | rex | u64::from(REX), self.bytes.into());
        let len = usize::from(self.len) + usize::from(rex != 0);
        if self.prefix == 0 { (head, len) } else { (head << 8 | u64::from(self.prefix), len + 1) }
    }
}
