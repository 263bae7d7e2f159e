//! The values of literals.

pub use crate::front::decimal::{short_decimal, small_decimal};
use crate::support::escape::escape;

/// The digits of a decimal or hexadecimal literal without their leading zeros, and their base.
pub fn significant_digits(literal: &[u8]) -> (&str, u32) {
    let text = str::from_utf8(literal).expect("a number is ASCII");
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    (digits.trim_start_matches('0'), radix)
}

/// The value of a decimal or hexadecimal literal, if it is below 2^127.
pub fn integer(literal: &[u8]) -> Option<i128> {
    match significant_digits(literal) {
        ("", _) => Some(0),
        (digits, radix) => i128::from_str_radix(digits, radix).ok(),
    }
}

/// The value of a character literal, given with its quotes, if it is one ASCII character or one escape.
pub fn character(literal: &[u8]) -> Option<u8> {
    match &literal[1..literal.len() - 1] {
        [b'\\', escaped @ ..] => escape(escaped).filter(|&(_, len)| len == escaped.len()).map(|(byte, _)| byte),
        &[byte] => byte.is_ascii().then_some(byte),
        _ => None,
    }
}
