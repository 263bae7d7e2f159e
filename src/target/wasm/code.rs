//! A buffer of code that grows towards its front, and the relocations that the writer of the module applies.

use super::opcode::{self, NumType};
use crate::ir::{FunctionId, GlobalId, StringId, Type};

/// LEB128 holds this many bits of a number in each byte, and sets `MORE` in every byte but the last.
const GROUP_BITS: u32 = 7;
const MORE: u64 = 1 << GROUP_BITS;
/// Enough for 32 bits.
const MOST_GROUPS: u32 = 5;
const MORE_IN_EVERY_GROUP: u64 = 0x80_8080_8080;

const FIRST_BUFFER_BYTES: usize = 4096;

/// Up to eight bytes of code, the first in the lowest bits.
#[derive(Clone, Copy)]
pub struct Bytes {
    bits: u64,
    len: u8,
}

impl Bytes {
    const CAPACITY: usize = size_of::<u64>();

    #[inline(always)]
    pub fn new<const N: usize>(bytes: [u8; N]) -> Bytes {
        let mut padded = [0; Bytes::CAPACITY];
        padded[..N].copy_from_slice(&bytes);
        Bytes { bits: u64::from_le_bytes(padded), len: N as u8 }
    }

    #[inline(always)]
    pub fn then(self, next: Bytes) -> Bytes {
        debug_assert!(self.size() + next.size() <= Bytes::CAPACITY);
        Bytes { bits: self.bits | next.bits << (8 * self.len), len: self.len + next.len }
    }

    #[inline(always)]
    pub fn unsigned(number: u32) -> Bytes {
        if u64::from(number) < MORE {
            return Bytes::new([number as u8]);
        }
        Bytes::leb128(number.into(), u32::BITS - number.leading_zeros())
    }

    #[inline(always)]
    pub fn signed(number: i32) -> Bytes {
        let magnitude = number ^ number >> (i32::BITS - 1);
        // One more bit holds the sign.
        Bytes::leb128(number as u64, i32::BITS - magnitude.leading_zeros() + 1)
    }

    /// Spreads the low `width` bits over at most `MOST_GROUPS` bytes. It has no loop, as lengths are hard to predict.
    #[inline(always)]
    fn leb128(number: u64, width: u32) -> Bytes {
        let len = width.div_ceil(GROUP_BITS);
        let spread =
            (0..MOST_GROUPS).fold(0, |bits, group| bits | (number & (MORE - 1) << (GROUP_BITS * group)) << group);
        let mask = (1 << (8 * len)) - 1;
        Bytes { bits: spread & mask | MORE_IN_EVERY_GROUP & mask >> 8, len: len as u8 }
    }

    /// An instruction with one index.
    #[inline(always)]
    pub fn indexed(opcode: u8, index: u32) -> Bytes {
        Bytes::new([opcode]).then(Bytes::unsigned(index))
    }

    #[inline(always)]
    pub fn int(number: u32) -> Bytes {
        Bytes::new([opcode::I32_CONST]).then(Bytes::signed(number as i32))
    }

    /// A load or a store, as [`opcode::load`] gives it.
    #[inline(always)]
    pub fn access(opcode: [u8; 2], offset: u32) -> Bytes {
        Bytes::new(opcode).then(Bytes::unsigned(offset))
    }

    pub fn size(self) -> usize {
        self.len.into()
    }

    #[inline(always)]
    pub fn append_to(self, sink: &mut Vec<u8>) {
        sink.extend_from_slice(&self.bits.to_le_bytes());
        sink.truncate(sink.len() - Bytes::CAPACITY + self.size());
    }
}

/// Something in linear memory.
#[derive(Clone, Copy)]
pub enum Datum {
    Global(GlobalId),
    String(StringId),
    /// Where a call leaves the arguments that are too many to pass; this many are used.
    ExtraArguments(u32),
}

/// Code that depends on the whole module. Its size does too, as numbers take their shortest encoding.
#[derive(Clone, Copy)]
pub enum Relocation {
    /// A whole `call` instruction.
    Call(FunctionId),
    /// A whole `i32.const` of an address.
    Address(Datum),
    /// An address as the offset of a load or a store.
    Offset(Datum),
}

impl Relocation {
    /// An opcode and a 32-bit number.
    pub const MOST_BYTES: usize = 1 + MOST_GROUPS as usize;
}

/// A relocation takes no room in the code: it lies before the last `from_end` bytes of its body.
#[derive(Clone, Copy)]
pub struct PlacedRelocation {
    pub from_end: u32,
    pub relocation: Relocation,
}

#[derive(Default)]
pub struct CodeBuffer {
    /// The code is `buffer[front..]`.
    buffer: Vec<u8>,
    front: usize,
    /// Last first.
    pub relocations: Vec<PlacedRelocation>,
}

impl CodeBuffer {
    pub fn clear(&mut self) {
        self.front = self.buffer.len();
        self.relocations.clear();
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.front..]
    }

    /// Changes whenever anything is prepended.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.buffer.len() - self.front + self.relocations.len()
    }

    #[inline(always)]
    pub fn prepend(&mut self, bytes: Bytes) {
        if self.front < Bytes::CAPACITY {
            self.grow();
        }
        let word = bytes.bits << (64 - 8 * bytes.len);
        self.buffer[self.front - Bytes::CAPACITY..self.front].copy_from_slice(&word.to_le_bytes());
        self.front -= bytes.size();
    }

    #[inline(always)]
    pub fn prepend_byte(&mut self, byte: u8) {
        self.prepend(Bytes::new([byte]));
    }

    #[inline]
    pub fn prepend_relocation(&mut self, relocation: Relocation) {
        self.relocations.push(PlacedRelocation { from_end: self.bytes().len() as u32, relocation });
    }

    #[inline(always)]
    pub fn prepend_constant(&mut self, ty: Type, bits: u64) {
        match NumType::of(ty) {
            NumType::I32 => self.prepend(Bytes::int(bits as u32)),
            num_type => self.prepend_wide_constant(num_type, bits),
        }
    }

    fn prepend_wide_constant(&mut self, num_type: NumType, bits: u64) {
        match num_type {
            NumType::F32 => self.prepend(Bytes::new([opcode::F32_CONST]).then(Bytes::new((bits as u32).to_le_bytes()))),
            NumType::F64 => {
                self.prepend(Bytes::new(bits.to_le_bytes()));
                self.prepend_byte(opcode::F64_CONST);
            }
            NumType::I32 | NumType::I64 => {
                let number = bits as i64;
                if let Ok(small) = i32::try_from(number) {
                    self.prepend(Bytes::signed(small));
                } else {
                    let low_width = MOST_GROUPS * GROUP_BITS;
                    self.prepend(Bytes::signed((number >> low_width) as i32));
                    let low = Bytes::leb128(bits, low_width);
                    self.prepend(Bytes { bits: low.bits | MORE_IN_EVERY_GROUP, ..low });
                }
                self.prepend_byte(opcode::I64_CONST);
            }
        }
    }

    #[inline(always)]
    pub fn replace_first(&mut self, byte: u8) {
        self.buffer[self.front] = byte;
    }

    #[inline(always)]
    pub fn remove_first(&mut self) {
        self.front += 1;
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = vec![0; (self.buffer.len() * 4).max(FIRST_BUFFER_BYTES)];
        let front = larger.len() - self.bytes().len();
        larger[front..].copy_from_slice(self.bytes());
        (self.buffer, self.front) = (larger, front);
    }
}

#[cfg(test)]
mod tests {
    use wasmparser::BinaryReader;

    use super::*;

    #[test]
    fn numbers_of_every_width_read_back() {
        let edges = (0..64).flat_map(|shift| [-1, 0, 1].map(|step| (1i64 << shift).wrapping_add(step)));
        for number in edges.flat_map(|number| [number, number.wrapping_neg()]) {
            let mut code = CodeBuffer::default();
            code.prepend_constant(Type::I64, number as u64);
            code.prepend(Bytes::signed(number as i32));
            code.prepend(Bytes::unsigned(number as u32));
            let mut reader = BinaryReader::new(code.bytes(), 0);
            assert_eq!(reader.read_var_u32().unwrap(), number as u32);
            assert_eq!(reader.read_var_i32().unwrap(), number as i32);
            assert_eq!(reader.read_u8().unwrap(), opcode::I64_CONST);
            assert_eq!(reader.read_var_i64().unwrap(), number);
            assert!(reader.eof());
        }
    }
}
