//! The lengths of runs of bytes, found 16 at a time.

pub const CHUNK: usize = 16;

pub type Chunk = [u8; CHUNK];

/// A letter, a digit or `_`.
#[inline(always)]
pub const fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// How many [plain](is_plain) bytes open `chunk`.
#[inline(always)]
pub fn plain_len(chunk: &Chunk) -> usize {
    len_within(chunk, [(b'a', b'z'), (b'A', b'Z'), (b'0', b'9'), (b'_', b'_')])
}

#[inline(always)]
pub fn digits_len(chunk: &Chunk) -> usize {
    len_within(chunk, [(b'0', b'9')])
}

#[inline(always)]
pub fn blanks_len(chunk: &Chunk) -> usize {
    len_within(chunk, [(b' ', b' '), (b'\t', b'\r')])
}

/// How many of the first bytes each lie in one of the `ranges`, which are of ASCII and include their ends.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[expect(unsafe_code, reason = "vector instructions")]
fn len_within<const N: usize>(chunk: &Chunk, ranges: [(u8, u8); N]) -> usize {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 processor has SSE2, and the load is of just the chunk's bytes.
    unsafe {
        let (bytes, splat) = (_mm_loadu_si128(chunk.as_ptr().cast()), |byte: u8| _mm_set1_epi8(byte as i8));
        // The only comparison is signed, so each range moves to the bottom of the signed bytes.
        let within = |(low, high): (u8, u8)| match low == high {
            true => _mm_cmpeq_epi8(bytes, splat(low)),
            false => _mm_cmpgt_epi8(splat(0x81 + (high - low)), _mm_add_epi8(bytes, splat(0x80 - low))),
        };
        let mut all = _mm_setzero_si128();
        for range in ranges {
            all = _mm_or_si128(all, within(range));
        }
        (_mm_movemask_epi8(all) as u32).trailing_ones() as usize
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn len_within<const N: usize>(chunk: &Chunk, ranges: [(u8, u8); N]) -> usize {
    chunk.iter().take_while(|&byte| ranges.iter().any(|(low, high)| (low..=high).contains(&byte))).count()
}
