//! The values of numbers, characters and strings.

use super::types::Ty;
use crate::front::hex_float;
use crate::support::source::excerpt;

#[derive(Clone, Copy)]
pub struct Number {
    pub bits: u64,
    pub ty: Ty,
    /// Whether it has the suffix `u`.
    pub is_marked_unsigned: bool,
}

/// The bits of a decimal `double` with no suffix. Generated code is full of these.
#[inline]
pub fn plain_double(text: &[u8]) -> Option<u64> {
    let (value, len) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    (len == text.len() && text.iter().any(|byte| !byte.is_ascii_digit())).then(|| value.to_bits())
}

pub fn number(text: &[u8]) -> Result<Number, String> {
    if let Some(bits) = plain_double(text) {
        return Ok(Number { bits, ty: Ty::DOUBLE, is_marked_unsigned: false });
    }
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let len = digits.iter().take_while(|&&byte| char::from(byte).is_digit(radix.max(10))).count();
    let invalid = || format!("`{}` is not a valid number", excerpt(text));
    match digits.get(len) {
        Some(b'.' | b'e' | b'E' | b'p' | b'P') => float(text, radix == 16).ok_or_else(invalid),
        _ if len == 0 || digits[..len].iter().any(|&byte| !char::from(byte).is_digit(radix)) => Err(invalid()),
        _ => {
            let add = |value: u64, &byte| {
                value.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
            };
            let bits =
                digits[..len].iter().try_fold(0, add).ok_or_else(|| format!("`{}` is too large", excerpt(text)))?;
            integer(bits, radix == 10, &digits[len..]).ok_or_else(invalid)
        }
    }
}

fn integer(bits: u64, is_decimal: bool, suffix: &[u8]) -> Option<Number> {
    let (is_marked_unsigned, length) = match suffix {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        length => (false, length),
    };
    let candidates = [
        (Ty::INT, i32::MAX as u64),
        (Ty::UINT, u32::MAX.into()),
        (Ty::LONG, i64::MAX as u64),
        (Ty::ULONG, u64::MAX),
        (Ty::LONG_LONG, i64::MAX as u64),
        (Ty::ULONG_LONG, u64::MAX),
    ];
    let first = match length {
        b"" => 0,
        b"l" | b"L" => 2,
        b"ll" | b"LL" => 4,
        _ => return None,
    };
    let is_allowed =
        |ty: Ty| if ty.machine().is_signed() { !is_marked_unsigned } else { is_marked_unsigned || !is_decimal };
    let fitting = candidates[first..].iter().find(|&&(ty, most)| bits <= most && is_allowed(ty));
    Some(Number { bits, ty: fitting.map_or(Ty::ULONG_LONG, |&(ty, _)| ty), is_marked_unsigned })
}

fn float(text: &[u8], is_hexadecimal: bool) -> Option<Number> {
    let len = if is_hexadecimal {
        let power = text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'p'))?;
        let digits = power + 1 + usize::from(matches!(text.get(power + 1), Some(b'+' | b'-')));
        let len = text[digits..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let parts = text[2..power].split(|&byte| byte == b'.');
        let is_valid = parts.clone().count() <= 2 && parts.flatten().all(u8::is_ascii_hexdigit);
        (is_valid && len > 0 && text[2..power].iter().any(u8::is_ascii_hexdigit)).then_some(digits + len)?
    } else {
        fast_float2::parse_partial::<f64, _>(text).ok()?.1
    };
    let (digits, suffix) = text.split_at(len);
    let ty = match suffix {
        b"" | b"f64" | b"F64" | b"f32x" | b"F32x" => Ty::DOUBLE,
        b"f" | b"F" | b"f32" | b"F32" => Ty::FLOAT,
        b"l" | b"L" | b"w" | b"W" | b"f64x" | b"F64x" => Ty::LONG_DOUBLE,
        b"q" | b"Q" | b"f128" | b"F128" => Ty::FLOAT128,
        [b'i' | b'I' | b'j' | b'J'] | [b'i' | b'I' | b'j' | b'J', _] | [_, b'i' | b'I' | b'j' | b'J'] => {
            Ty::COMPLEX_DOUBLE
        }
        _ => return None,
    };
    let bits = match (ty == Ty::FLOAT, is_hexadecimal) {
        (true, true) => (hex_float::value(digits, hex_float::SINGLE)? as f32).to_bits().into(),
        (true, false) => fast_float2::parse::<f32, _>(digits).ok()?.to_bits().into(),
        (false, true) => hex_float::value(digits, hex_float::DOUBLE)?.to_bits(),
        (false, false) => fast_float2::parse::<f64, _>(digits).ok()?.to_bits(),
    };
    Some(Number { bits, ty, is_marked_unsigned: false })
}

/// The type of each element of a string or a character constant, by its prefix.
pub fn element_type(literal: &[u8]) -> Ty {
    match literal {
        [b'L', ..] => Ty::INT,
        [b'U', ..] => Ty::UINT,
        [b'u', b'"' | b'\'', ..] => Ty::USHORT,
        _ => Ty::CHAR,
    }
}

/// The value of a character constant, and its type.
pub fn character(literal: &[u8]) -> Result<(u64, Ty), String> {
    let (ty, mut units) = (element_type(literal), smallvec::SmallVec::<[u8; 16]>::new());
    let (machine, size) = (ty.machine(), ty.machine().size() as usize);
    decode(literal, size, &mut units)?;
    let last = units.len().checked_sub(size).ok_or("this character constant is empty")?;
    Ok(match ty {
        Ty::CHAR if last > 0 => (units.iter().fold(0i32, |all, &byte| all << 8 | i32::from(byte)) as u64, Ty::INT),
        _ => (crate::ir::eval::read(machine, &units, last).unwrap_or(0), if ty == Ty::CHAR { Ty::INT } else { ty }),
    })
}

/// Appends what is between the quotes of `literal`, in units of `size` bytes.
pub fn decode(literal: &[u8], size: usize, into: &mut impl Extend<u8>) -> Result<(), String> {
    let opening = literal.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = &literal[opening + 1..literal.len() - 1];
    while !rest.is_empty() {
        let plain;
        (plain, rest) = rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len()));
        if size == 1 {
            into.extend(plain.iter().copied());
        } else {
            let text = str::from_utf8(plain).map_err(|_| "a wide literal must be written in UTF-8")?;
            text.chars().for_each(|character| add_character(character, size, into));
        }
        let [_, letter, after @ ..] = rest else { break };
        let number = |digits: &[u8], radix: u32, most: usize| {
            let digits = digits.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
            digits.fold((0u32, 0), |(value, len), digit| (value.wrapping_mul(radix) | digit, len + 1))
        };
        let (unit, len) = match letter {
            b'0'..=b'7' => number(&rest[1..], 8, 3),
            b'x' => match number(after, 16, usize::MAX) {
                (_, 0) => return Err("`\\x` needs a hexadecimal digit after it".into()),
                (unit, len) => (unit, len + 1),
            },
            b'u' | b'U' => {
                let wanted = if *letter == b'u' { 4 } else { 8 };
                let (code, len) = number(after, 16, wanted);
                let character = char::from_u32(code).filter(|_| len == wanted);
                add_character(character.ok_or("this `\\u` or `\\U` names no character")?, size, into);
                rest = &after[len..];
                continue;
            }
            _ => {
                let known = b"abefnrtvE".iter().position(|known| known == letter);
                (known.map_or(*letter, |at| b"\x07\x08\x1B\x0C\n\r\t\x0B\x1B"[at]).into(), 1)
            }
        };
        into.extend(unit.to_le_bytes().into_iter().take(size));
        rest = &rest[1 + len..];
    }
    Ok(())
}

fn add_character(character: char, size: usize, into: &mut impl Extend<u8>) {
    match size {
        1 => into.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        2 => into.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|unit| unit.to_le_bytes())),
        _ => into.extend(u32::from(character).to_le_bytes()),
    }
}
