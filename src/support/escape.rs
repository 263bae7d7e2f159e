//! The backslash escapes that Si and IR text share.

use std::ops::Range;

/// Appends the bytes that a string or character literal, given with its quotes, stands for.
///
/// # Errors
/// Where in `literal` the first bad escape is.
pub fn unescape(literal: &[u8], bytes: &mut Vec<u8>) -> Result<(), Range<usize>> {
    let end = literal.len() - 1;
    let mut at = 1;
    while let Some(plain) = memchr::memchr(b'\\', &literal[at..end]) {
        bytes.extend_from_slice(&literal[at..at + plain]);
        at += plain;
        let (byte, len) = escape(&literal[at + 1..end]).ok_or(at..at + 2)?;
        bytes.push(byte);
        at += 1 + len;
    }
    bytes.extend_from_slice(&literal[at..end]);
    Ok(())
}

/// The byte that the text after a backslash stands for, and how much of the text that takes.
pub fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let hex = |digit: u8| char::from(digit).to_digit(16);
    Some(match *text {
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        [b'0', ..] => (0, 1),
        [quoted @ (b'\\' | b'\'' | b'"'), ..] => (quoted, 1),
        [b'x', high, low, ..] => ((hex(high)? * 16 + hex(low)?) as u8, 3),
        _ => return None,
    })
}
