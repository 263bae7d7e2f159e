//! Appending to text without the formatting machinery, which would take most of the time.

/// A short text in a fixed array, which is copied whole because that is faster than copying its length.
#[derive(Clone, Copy)]
pub struct Snippet<const N: usize> {
    bytes: [u8; N],
    len: u8,
}

impl<const N: usize> Snippet<N> {
    pub fn new(text: &[u8]) -> Self {
        let mut bytes = [0; N];
        bytes[..text.len()].copy_from_slice(text);
        Snippet { bytes, len: text.len() as u8 }
    }
}

pub trait Text {
    fn put(&mut self, text: impl AsRef<[u8]>);
    fn put_snippet<const N: usize>(&mut self, snippet: &Snippet<N>);
    fn put_unsigned(&mut self, value: u64);
    fn put_signed(&mut self, value: i64);
    /// With its sign, even if that is a plus.
    fn put_offset(&mut self, value: i64);
    /// Eight digits.
    fn put_hex32(&mut self, value: u32);
    /// Sixteen digits.
    fn put_hex64(&mut self, value: u64);
}

impl Text for Vec<u8> {
    #[inline(always)]
    fn put(&mut self, text: impl AsRef<[u8]>) {
        self.extend_from_slice(text.as_ref());
    }

    #[inline(always)]
    fn put_snippet<const N: usize>(&mut self, snippet: &Snippet<N>) {
        put_first(self, &snippet.bytes, snippet.len.into());
    }

    #[inline(always)]
    fn put_unsigned(&mut self, value: u64) {
        if value >= NINE_DIGITS {
            return put_long_number(self, value);
        }
        let digits = eight_digits(value);
        // The last digit counts even if it is a zero.
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        put_first(self, &((digits | ASCII_ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
    }

    #[inline(always)]
    fn put_signed(&mut self, value: i64) {
        put_first(self, b"-", usize::from(value < 0));
        self.put_unsigned(value.unsigned_abs());
    }

    #[inline(always)]
    fn put_offset(&mut self, value: i64) {
        self.push(if value < 0 { b'-' } else { b'+' });
        self.put_unsigned(value.unsigned_abs());
    }

    #[inline]
    fn put_hex32(&mut self, value: u32) {
        // Spreads the nibbles one to a byte. Adding 6 carries out of those that are written as letters.
        let mut nibbles = u64::from(value);
        nibbles = (nibbles | nibbles << 16) & 0x0000_FFFF_0000_FFFF;
        nibbles = (nibbles | nibbles << 8) & 0x00FF_00FF_00FF_00FF;
        nibbles = (nibbles | nibbles << 4) & 0x0F0F_0F0F_0F0F_0F0F;
        let letters = (nibbles + 0x0606_0606_0606_0606) >> 4 & 0x0101_0101_0101_0101;
        self.put((nibbles + ASCII_ZEROS + letters * u64::from(b'A' - b'9' - 1)).to_be_bytes());
    }

    #[inline]
    fn put_hex64(&mut self, value: u64) {
        self.put_hex32((value >> 32) as u32);
        self.put_hex32(value as u32);
    }
}

const ASCII_ZEROS: u64 = 0x3030_3030_3030_3030;

/// The least number that has nine digits.
const NINE_DIGITS: u64 = 100_000_000;

/// Appends the first `len` of `bytes`.
#[inline(always)]
fn put_first<const N: usize>(text: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = text.len() + len;
    text.extend_from_slice(bytes);
    text.truncate(end);
}

#[inline(never)]
fn put_long_number(text: &mut Vec<u8>, value: u64) {
    text.put_unsigned(value / NINE_DIGITS);
    text.put((eight_digits(value % NINE_DIGITS) | ASCII_ZEROS).to_le_bytes());
}

/// One digit in each byte, the first in the lowest. Each step divides every lane at once, by multiplying.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    // 10,486 / 2^20 is close enough to 1/100 for four digits, and 103 / 2^10 to 1/10 for two.
    let hundreds = (fours * 10_486) >> 20 & 0x7F_0000_007F;
    let pairs = hundreds | (fours - hundreds * 100) << 16;
    let tens = (pairs * 103) >> 10 & 0x000F_000F_000F_000F;
    tens | (pairs - tens * 10) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_match_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let spread = (0..50_000).map(|_| random.i64(..) >> random.u32(..64));
        for value in (-10..20_000).chain([99_999_999, 100_000_000, i64::MIN, i64::MAX]).chain(spread) {
            let mut text = Vec::new();
            text.put_signed(value);
            text.put_offset(value);
            text.put_hex64(value as u64);
            assert_eq!(String::from_utf8(text).unwrap(), format!("{value}{value:+}{value:016X}"));
        }
    }
}
