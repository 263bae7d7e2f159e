//! AVX2 turns 64 bytes of text at a time into bit masks, one bit a byte.

use std::arch::x86_64::*;

/// How many bytes are classified at once: one for each bit of a mask.
pub const WINDOW_BYTES: usize = 64;

/// The index of a window's last byte.
pub const LAST_BYTE: u32 = WINDOW_BYTES as u32 - 1;

/// How far ahead of the window the text is prefetched.
const PREFETCH_BYTES: usize = 2048;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// The processor's own prefetching stops at the end of each page. An address past the text does no harm.
#[inline]
#[target_feature(enable = "avx2")]
pub fn prefetch(window: &[u8]) {
    _mm_prefetch::<_MM_HINT_T1>(window.as_ptr().wrapping_add(PREFETCH_BYTES).cast());
}

#[inline]
#[target_feature(enable = "avx2")]
#[expect(unsafe_code, reason = "vector loads")]
pub fn load(bytes: &[u8]) -> [__m256i; 2] {
    let window = &bytes[..WINDOW_BYTES];
    // SAFETY: the window holds 64 bytes, and these loads need no alignment.
    unsafe { [_mm256_loadu_si256(window.as_ptr().cast()), _mm256_loadu_si256(window[32..].as_ptr().cast())] }
}

/// One bit for each byte of a window, set where `test` gives a byte with its high bit set.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn mask([low, high]: [__m256i; 2], test: impl Fn(__m256i) -> __m256i) -> u64 {
    _mm256_movemask_epi8(test(low)) as u32 as u64 | (_mm256_movemask_epi8(test(high)) as u64) << 32
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn splat(byte: u8) -> __m256i {
    _mm256_set1_epi8(byte as i8)
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn equal(bytes: __m256i, byte: u8) -> __m256i {
    _mm256_cmpeq_epi8(bytes, splat(byte))
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn in_range(bytes: __m256i, low: u8, high: u8) -> __m256i {
    // The only comparison is signed, so the range moves to the bottom of the signed bytes.
    _mm256_cmpgt_epi8(splat(0x81 + (high - low)), _mm256_add_epi8(bytes, splat(0x80 - low)))
}

/// A set of ASCII bytes whose low nibbles all differ, as the table that [`among`] looks them up in.
pub const fn by_low_nibble(mut set: &[u8]) -> u128 {
    /// No ASCII byte equals this.
    const EMPTY: u8 = 0xFF;
    let mut table = [EMPTY; 16];
    while let [byte, rest @ ..] = set {
        assert!(table[(*byte % 16) as usize] == EMPTY);
        table[(*byte % 16) as usize] = *byte;
        set = rest;
    }
    u128::from_le_bytes(table)
}

/// Which bytes are in the set that [`by_low_nibble`] made `table` from.
#[inline]
#[target_feature(enable = "avx2")]
pub fn among(bytes: __m256i, table: u128) -> __m256i {
    _mm256_cmpeq_epi8(look_up(bytes, table), bytes)
}

/// The entry of `table` for the low nibble of each ASCII byte.
#[inline]
#[target_feature(enable = "avx2")]
pub fn look_up(bytes: __m256i, table: u128) -> __m256i {
    let (low, high) = (table as i64, (table >> 64) as i64);
    _mm256_shuffle_epi8(_mm256_set_epi64x(high, low, high, low), bytes)
}
