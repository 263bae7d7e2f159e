//! Turns instruction forms and operands into bytes. Jumps are left out, for [`Assembler`](super::assembler) to size.

use std::hint::select_unpredictable;

use super::forms::Form;
use crate::ir::Type;
use crate::link::code::{Relocation, Symbol};
use crate::target::x86::location::{Location, RBP, RSP};

/// Every write may touch this many bytes, so that it is whole words and one bounds check.
pub const WINDOW: usize = 32;
const GROWTH: usize = 16 * 1024;

/// The REX byte that an instruction needs whatever its registers are, or zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Width(u8);

impl Width {
    pub const NARROW: Width = Width(0);
    pub const WIDE: Width = Width(0x48);

    #[inline(always)]
    pub fn of(ty: Type) -> Width {
        Width(if ty.size() == 8 { 0x48 } else { 0 })
    }

    /// Without a REX byte, the low bytes of these four registers would mean `ah`, `ch`, `dh` and `bh`.
    pub fn byte_of(register: Location) -> Width {
        Width(if (4..8).contains(&register.0) { 0x40 } else { 0 })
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
    pub slot_bias: u32,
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
        let (opcode, reg) = (Opcode::of(form), form.digit.map_or(reg.0, u32::from));
        match rm.into() {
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
        let is_short = immediate == i32::from(immediate as i8);
        let (form, size) = (select_unpredictable(is_short, short, long), select_unpredictable(is_short, 1, 4));
        self.op_with(&Form { opcode: form.opcode, ..*short }, width, reg, rm, immediate, size);
    }

    /// A conditional form.
    #[inline]
    pub fn op_if(&mut self, form: &Form, condition: u8, width: Width, reg: Location, rm: impl Into<Rm>) {
        self.op(&Form { opcode: form.opcode + condition, ..*form }, width, reg, rm);
    }

    /// A form with no ModRM byte, and with `register`, if it is not `RAX`, in its opcode.
    #[inline(always)]
    pub fn bare(&mut self, form: &Form, width: Width, register: Location) {
        let opcode = Opcode::of(&Form { opcode: form.opcode + (register.0 & 7) as u8, ..*form });
        let (head, len) = opcode.with_rex(width, register.0 >> 3 & 1);
        self.put(head, len);
    }

    /// A call or jump to `symbol`.
    #[inline]
    pub fn transfer(&mut self, form: &Form, symbol: Symbol) {
        self.relocations.push(Relocation { offset: (self.len + 1) as u32, symbol });
        self.put(form.opcode.into(), 5);
    }

    /// Appends the low `len` bytes of `word`.
    #[inline(always)]
    pub fn put(&mut self, word: u64, len: usize) {
        self.window()[..8].copy_from_slice(&word.to_le_bytes());
        self.len += len;
    }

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

    #[inline(always)]
    fn put_two(&mut self, (head, head_len): (u64, usize), tail: u64, tail_len: usize) {
        let window = self.window();
        window[..8].copy_from_slice(&head.to_le_bytes());
        window[head_len & 7..][..8].copy_from_slice(&tail.to_le_bytes());
        self.len += head_len + tail_len;
    }

    /// Registers and slots come in no order, so this takes no branch on which it has.
    #[inline(always)]
    fn on_place(&mut self, opcode: Opcode, width: Width, reg: u32, place: Location) {
        let (is_register, offset) = (place.is_register(), place.0.wrapping_add(self.slot_bias));
        let slot = select_unpredictable(offset < 128, 0x2444, 0x2484) | u64::from(offset) << 16;
        let tail = select_unpredictable(is_register, u64::from(0xC0 | place.0 & 7), slot) | u64::from(reg & 7) << 3;
        let tail_len = select_unpredictable(is_register, 1, select_unpredictable(offset < 128, 3, 6));
        let extensions = (reg >> 1 & 4) | (place.0 >> 3 & u32::from(is_register));
        self.put_two(opcode.with_rex(width, extensions), tail, tail_len);
    }

    #[inline(never)]
    fn on_memory(&mut self, opcode: Opcode, width: Width, reg: u32, memory: Rm, immediate_size: usize) {
        let (field, extension) = (u64::from(reg & 7) << 3, reg >> 1 & 4);
        match memory {
            Rm::Symbol(symbol, offset) => {
                let addend = (offset - immediate_size as i32) as u32;
                self.put_two(opcode.with_rex(width, extension), field | 5 | u64::from(addend) << 8, 5);
                self.relocations.push(Relocation { offset: (self.len - 4) as u32, symbol });
            }
            Rm::Memory(Address { base, index, scale, offset }) => {
                let (mode, offset_len) = match offset {
                    0 if base.0 & 7 != RBP.0 => (0, 0),
                    -128..128 => (0x40, 1),
                    _ => (0x80, 4),
                };
                let sib = u64::from(scale.trailing_zeros() << 6 | (index.0 & 7) << 3 | base.0 & 7);
                let has_sib = index != RSP || base.0 & 7 == RSP.0;
                let (start, start_len) = if has_sib { (4 | sib << 8, 2) } else { (u64::from(base.0 & 7), 1) };
                let head = opcode.with_rex(width, extension | (index.0 >> 2 & 2) | base.0 >> 3);
                let tail = mode | field | start | u64::from(offset as u32) << (8 * start_len);
                self.put_two(head, tail, start_len + offset_len);
            }
            Rm::Place(_) => unreachable!("places have their own encoder"),
        }
    }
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
        let (escape, len) = [(0, 0), (0x0F, 1), (0x3A0F, 2)][form.escape as usize];
        Opcode { prefix: form.prefix, len: len + 1, bytes: escape | u32::from(form.opcode) << (8 * len) }
    }

    /// All that comes before the ModRM byte, and its length.
    #[inline(always)]
    fn with_rex(self, width: Width, extensions: u32) -> (u64, usize) {
        let rex = u64::from(width.0) | u64::from(extensions);
        let head = select_unpredictable(rex != 0, u64::from(self.bytes) << 8 | rex | 0x40, self.bytes.into());
        let len = usize::from(self.len) + usize::from(rex != 0);
        if self.prefix == 0 { (head, len) } else { (head << 8 | u64::from(self.prefix), len + 1) }
    }
}
