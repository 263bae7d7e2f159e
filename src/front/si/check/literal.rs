//! The values of literals, once their type is known.

use super::types::Scalar;
use crate::front::hex_float;
use crate::front::si::syntax::{Kind, Token, literal};
use crate::ir::{Module, StringId, eval};
use crate::support::escape::unescape;
use crate::support::source::{File, Problem, Span};

/// Fewer characters than this cannot spell a number beyond an `i128`, even in hexadecimal.
const LONG_LITERAL: u16 = 32;

/// The string that `literal` stands for, and its length. One with escapes is added to the module. `bytes` is scratch.
pub fn define_string(
    module: &Module,
    file: File,
    literal: Span,
    bytes: &mut Vec<u8>,
) -> Result<(StringId, u32), Problem> {
    let text = file.slice(literal);
    let part = |start: usize, len: usize| Span { start: literal.start + start as u32, len: len as u32 };
    // The first test is much the quicker.
    if !text.is_ascii()
        && let Err(error) = str::from_utf8(text)
    {
        let problem = Problem::new(part(error.valid_up_to(), 1), "invalid UTF-8 in a string");
        return Err(problem.with_help("save the file as UTF-8, or write the byte as `\\xHH`"));
    }
    if memchr::memchr(b'\\', text).is_none() {
        return Ok((StringId::borrowed(literal), literal.len - r#""""#.len() as u32));
    }
    bytes.clear();
    unescape(text, bytes).map_err(|escape| {
        let shown: String =
            String::from_utf8_lossy(&text[escape.start..text.len().min(escape.start + 1 + char::MAX_LEN_UTF8)])
                .chars()
                .take(2)
                .collect();
        Problem::new(part(escape.start, shown.len()), format!("unknown escape `{shown}`")).with_help(ESCAPES)
    })?;
    Ok((module.strings.define(literal, bytes), bytes.len() as u32))
}

pub const ESCAPES: &str = r#"the escapes are \n \r \t \0 \\ \' \" and \x with two hexadecimal digits"#;

/// The value of an integer or character literal, without its sign.
pub fn magnitude(file: File, token: Token) -> Option<i128> {
    match token.kind {
        Kind::Character => literal::character(token.text(file)).map(i128::from),
        Kind::Integer if let Some(number) = literal::short_decimal(file.from(token.start), token.len.into()) => {
            Some(number.into())
        }
        _ => literal::integer(token.text(file)),
    }
}

/// Whether `name` counts as a float literal, unless the program declares it.
pub fn is_named_float(file: File, name: Token) -> bool {
    matches!(name.text(file), b"inf" | b"nan")
}

/// The constant of type `ty` that a numeric literal is, if that type can hold it.
#[inline]
pub fn number_bits(file: File, token: Token, negative: bool, ty: Scalar) -> Option<u64> {
    let float = if token.kind == Kind::Float {
        let text = token.text(file);
        match ty {
            Scalar::Double => fast_float2::parse(text).ok().or_else(|| hex_float::value(text, hex_float::DOUBLE))?,
            Scalar::Float => {
                let hexadecimal = || Some(hex_float::value(text, hex_float::SINGLE)? as f32);
                fast_float2::parse(text).ok().or_else(hexadecimal)?.into()
            }
            _ => return None,
        }
    } else if token.kind == Kind::Name {
        let float = if token.is_word(file, "inf") { f64::INFINITY } else { f64::NAN };
        return ty.is_float().then(|| eval::float_bits(ty.machine(), if negative { -float } else { float }));
    } else if ty.is_float() {
        let exact = exact_double(file, token).filter(|&x| ty == Scalar::Double || f64::from(x as f32) == x)?;
        if exact == 0.0 {
            return Some(0);
        }
        exact
    } else {
        let number = magnitude(file, token).map(|number| if negative { -number } else { number })?;
        return (ty.is_integer() && ty.range().contains(&number)).then_some(number as u64);
    };
    float.is_finite().then(|| eval::float_bits(ty.machine(), if negative { -float } else { float }))
}

/// The `double` that equals an integer literal of any size, if one does.
fn exact_double(file: File, token: Token) -> Option<f64> {
    let exact = |number: i128| Some(number as f64).filter(|&x| x as i128 == number && number != i128::MAX);
    if token.kind == Kind::Character || token.len < LONG_LITERAL {
        return exact(magnitude(file, token)?);
    }
    match literal::significant_digits(token.text(file)) {
        ("", _) => Some(0.0),
        (digits, 16) => {
            let leading = digits.trim_end_matches('0');
            let zeros = i32::try_from(digits.len() - leading.len()).ok()?;
            Some(exact(i128::from_str_radix(leading, 16).ok()?)? * 16f64.powi(zeros))
        }
        (digits, _) => digits.parse::<f64>().ok().filter(|x| format!("{x:.0}") == digits),
    }
}
