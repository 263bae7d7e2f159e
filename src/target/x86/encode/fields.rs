//! The fields of the REX, VEX, ModRM and SIB bytes.

pub const REX: u8 = 0x40;
/// The operands have 64 bits.
pub const REX_W: u8 = 0x08;

/// The first byte of a longer opcode, and the second of one that has three.
pub const ESCAPE: u8 = 0x0F;
pub const ESCAPE_38: u8 = 0x38;
pub const ESCAPE_3A: u8 = 0x3A;

/// The first byte of a VEX prefix of two bytes, and of one of three.
pub const VEX_2: u8 = 0xC5;
pub const VEX_3: u8 = 0xC4;
/// The prefix that each number in the low two bits of a VEX prefix stands for.
pub const VEX_PREFIXES: [u8; 4] = [0, 0x66, 0xF3, 0xF2];

/// The mod field of ModRM: memory with no displacement, with one byte of it or with four, or a register.
pub const MOD_MEMORY: u32 = 0x00;
pub const MOD_DISP8: u32 = 0x40;
pub const MOD_DISP32: u32 = 0x80;
pub const MOD_REGISTER: u32 = 0xC0;

/// In the r/m field, for memory: a SIB byte follows. So `rsp` and `r12` need one to be a base.
pub const RM_SIB: u32 = 4;
/// In the r/m field, with `MOD_MEMORY`: a distance from `rip` follows. So `rbp` and `r13` need a displacement.
pub const RM_RIP: u32 = 5;
/// The SIB byte for `rsp` with no index.
pub const SIB_RSP: u32 = 0x24;

/// What a field of three bits, or an opcode, holds of a register's number.
#[inline(always)]
pub const fn low_bits(register: u32) -> u32 {
    register & 7
}

#[inline(always)]
pub const fn modrm(mode: u32, reg: u32, rm: u32) -> u32 {
    mode | low_bits(reg) << 3 | low_bits(rm)
}

#[inline(always)]
pub const fn sib(scale: u8, index: u32, base: u32) -> u32 {
    scale.trailing_zeros() << 6 | low_bits(index) << 3 | low_bits(base)
}

/// REX.R, REX.X and REX.B, which hold the fourth bit of each register's number.
#[inline(always)]
pub const fn rex_bits(reg: u32, index: u32, base: u32) -> u32 {
    (reg >> 1 & 0b100) | (index >> 2 & 0b010) | (base >> 3 & 0b001)
}

/// Whether a displacement or an immediate, read as signed, fits in one byte.
#[inline(always)]
pub const fn fits_i8(number: u32) -> bool {
    number as i32 == number as i8 as i32
}
