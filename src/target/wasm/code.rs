//! A buffer of code that grows towards its front, and the gaps in it that the writer of the module fills.

use super::opcode::{self, Class};
use crate::ir::{FunctionId, GlobalId, StringId, Type};

/// Up to eight bytes of code, the first in the lowest bits.
#[derive(Clone, Copy)]
pub struct Bytes {
    bits: u64,
    len: u8,
}

impl Bytes {
    #[inline(always)]
    pub fn new<const N: usize>(bytes: [u8; N]) -> Bytes {
        let mut padded = [0; 8];
        padded[..N].copy_from_slice(&bytes);
        Bytes { bits: u64::from_le_bytes(padded), len: N as u8 }
    }

    #[inline(always)]
    pub fn then(self, next: Bytes) -> Bytes {
        debug_assert!(self.len + next.len <= 8);
        Bytes { bits: self.bits | next.bits << (8 * self.len), len: self.len + next.len }
    }

    #[inline(always)]
    pub fn unsigned(number: u32) -> Bytes {
        if number < 0x80 {
            return Bytes::new([number as u8]);
        }
        Bytes::leb128(number.into(), 32 - number.leading_zeros())
    }

    #[inline(always)]
    pub fn signed(number: i32) -> Bytes {
        Bytes::leb128(number as u64, 33 - (number ^ number >> 31).leading_zeros())
    }

    /// Spreads the low `width` bits, at most 35, seven to a byte. It has no loop, as lengths are hard to predict.
    #[inline(always)]
    fn leb128(number: u64, width: u32) -> Bytes {
        let len = width.div_ceil(7);
        let spread = (0..5).fold(0, |bits, group| bits | (number & 0x7F << (7 * group)) << group);
        let mask = (1 << (8 * len)) - 1;
        Bytes { bits: spread & mask | 0x80_8080_8080 & mask >> 8, len: len as u8 }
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
        sink.truncate(sink.len() - 8 + self.size());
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

/// Code that depends on the whole module.
#[derive(Clone, Copy)]
pub enum Gap {
    /// A whole `call` instruction.
    Call(FunctionId),
    /// A whole `i32.const` of an address.
    Address(Datum),
    /// An address as the offset of a load or a store.
    Offset(Datum),
}

/// A gap takes no room in the code: it lies before the last `from_end` bytes of its body.
#[derive(Clone, Copy)]
pub struct PlacedGap {
    pub from_end: u32,
    pub gap: Gap,
}

#[derive(Default)]
pub struct Code {
    /// The code is `buffer[front..]`.
    buffer: Vec<u8>,
    front: usize,
    /// Last first.
    pub gaps: Vec<PlacedGap>,
}

impl Code {
    pub fn clear(&mut self) {
        self.front = self.buffer.len();
        self.gaps.clear();
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.front..]
    }

    /// Changes whenever anything is prepended.
    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.buffer.len() - self.front + self.gaps.len()
    }

    #[inline(always)]
    pub fn prepend(&mut self, bytes: Bytes) {
        if self.front < 8 {
            self.grow();
        }
        let word = bytes.bits << (64 - 8 * bytes.len);
        self.buffer[self.front - 8..self.front].copy_from_slice(&word.to_le_bytes());
        self.front -= bytes.size();
    }

    #[inline(always)]
    pub fn prepend_byte(&mut self, byte: u8) {
        self.prepend(Bytes::new([byte]));
    }

    #[inline]
    pub fn prepend_gap(&mut self, gap: Gap) {
        self.gaps.push(PlacedGap { from_end: self.bytes().len() as u32, gap });
    }

    #[inline(always)]
    pub fn prepend_constant(&mut self, ty: Type, bits: u64) {
        match Class::of(ty) {
            Class::I32 => self.prepend(Bytes::int(bits as u32)),
            class => self.prepend_wide_constant(class, bits),
        }
    }

    fn prepend_wide_constant(&mut self, class: Class, bits: u64) {
        match class {
            Class::F32 => self.prepend(Bytes::new([opcode::F32_CONST]).then(Bytes::new((bits as u32).to_le_bytes()))),
            Class::F64 => {
                self.prepend(Bytes::new(bits.to_le_bytes()));
                self.prepend_byte(opcode::F64_CONST);
            }
            _ => {
                let number = bits as i64;
                if let Ok(small) = i32::try_from(number) {
                    self.prepend(Bytes::signed(small));
                } else {
                    self.prepend(Bytes::signed((number >> 35) as i32));
                    let low = Bytes::leb128(bits, 35);
                    self.prepend(Bytes { bits: low.bits | 0x80 << 32, ..low });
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
        let mut larger = vec![0; (self.buffer.len() * 4).max(4096)];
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
            let mut code = Code::default();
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
