//! Reads short runs of decimal digits with no loop.

/// The value of the `len` decimal digits that open `text`, if there are few enough to convert without a loop.
#[inline(always)]
pub fn short_decimal(text: &[u8], len: usize) -> Option<u64> {
    let (head, tail) = text.first_chunk::<16>().map(|bytes| (&bytes[..8], bytes))?;
    let word = |bytes: &[u8]| u64::from_le_bytes(*bytes.first_chunk().expect("eight bytes remain"));
    // Each shift drops the bytes after the digits, and brings in zero bytes that count as leading zeros.
    match len {
        1..=8 => Some(eight_digits(word(head) << (64 - 8 * len))),
        9..=16 => {
            Some(eight_digits(word(head) << (128 - 8 * len)) * 100_000_000 + eight_digits(word(&tail[len - 8..])))
        }
        _ => None,
    }
}

/// As [`short_decimal`], for a value that fits in an `int`.
#[inline(always)]
pub fn small_decimal(text: &[u8], len: usize) -> Option<u32> {
    if let (1..=4, Some(&word)) = (len, text.first_chunk()) {
        // The first two steps of `eight_digits`, on half the width.
        let pairs = ((u32::from_le_bytes(word) << (32 - 8 * len)) & 0x0F0F_0F0F).wrapping_mul(10 << 8 | 1) >> 8;
        return Some((pairs & 0x00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16);
    }
    short_decimal(text, len).filter(|&number| number <= i32::MAX as u64).map(|number| number as u32)
}

/// The value of eight ASCII digits, the first in the lowest byte. A zero byte counts as a 0.
///
/// Each step masks out its lanes, and one multiplication then gives `10^k * lane + next lane` for all of them: digits
/// become pairs, pairs become fours, and the two fours become the value.
#[inline(always)]
fn eight_digits(word: u64) -> u64 {
    let pairs = (word & 0x0F0F_0F0F_0F0F_0F0F).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00FF_00FF_00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16;
    (fours & 0x0000_FFFF_0000_FFFF).wrapping_mul(10_000 << 32 | 1) >> 32
}
