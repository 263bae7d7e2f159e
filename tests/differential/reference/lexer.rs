//! Splits source text into tokens, and reads literals.

use super::hexadecimal;
use super::tree::{Form, Span};

/// Where each token lies.
pub fn tokens(source: &str) -> Result<Vec<Span>, String> {
    let mut spans = Vec::new();
    let mut at = source.len() - source.trim_start_matches('\u{feff}').len();
    while at < source.len() {
        let rest = &source[at..];
        at += match rest.as_bytes() {
            [byte, ..] if byte.is_ascii_whitespace() => 1,
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").ok_or("unclosed comment")? + 4,
            bytes => {
                let length = token_length(bytes).ok_or_else(|| format!("bad token at {rest:.20}"))?;
                spans.push(at..at + length);
                length
            }
        };
    }
    Ok(spans)
}

fn token_length(bytes: &[u8]) -> Option<usize> {
    Some(match *bytes {
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while *bytes.get(at)? != quote {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            at + 1
        }
        [b'0', b'x', ..] => number_length(bytes, b'p'),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number_length(bytes, b'e'),
        [first, ..] if is_word(first) => word_end(bytes, 0),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first @ (b'<' | b'>' | b'&' | b'|' | b'.'), second, ..] if first == second => 2,
        [first, b'=', ..] if b"=!<>+-*/%&|^".contains(&first) => 2,
        [first, ..] if first.is_ascii_punctuation() => 1,
        _ => return None,
    })
}

fn number_length(bytes: &[u8], exponent_letter: u8) -> usize {
    let mut end = word_end(bytes, 0);
    if bytes[end..].starts_with(b".") && !bytes[end..].starts_with(b"..") {
        end = word_end(bytes, end + 1);
    }
    match bytes[end - 1..] {
        [letter, b'+' | b'-', ..] if letter.to_ascii_lowercase() == exponent_letter => word_end(bytes, end + 1),
        _ => end,
    }
}

fn word_end(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| is_word(byte)).count()
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The value of a token that is a literal.
pub fn literal(token: &str) -> Option<Form> {
    Some(match token.as_bytes() {
        b"true" => Form::Bool(true),
        b"false" => Form::Bool(false),
        [b'"', text @ .., _] => Form::Text(unescape(text)?),
        [b'\'', text @ .., _] => Form::Integer((*unescape(text)?.first()?).into()),
        [b'0', b'x', ..] if token.contains(['p', 'P']) => float(hexadecimal::parse(&token[2..])?)?,
        [b'0', b'x', ..] => Form::Integer(u64::from_str_radix(&token[2..], 16).ok()?.into()),
        [b'0'..=b'9' | b'.', ..] if token.contains(['.', 'e', 'E']) => {
            float((token.parse().ok()?, token.parse().ok()?))?
        }
        [b'0'..=b'9', ..] => Form::Integer(token.parse::<u64>().ok()?.into()),
        _ => return None,
    })
}

fn float((single, double): (f32, f64)) -> Option<Form> {
    double.is_finite().then_some(Form::Float(single, double))
}

fn unescape(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !text.is_empty() {
        let (byte, length) = match *text {
            [b'\\', b'x', ..] => (u8::from_str_radix(str::from_utf8(text.get(2..4)?).ok()?, 16).ok()?, 4),
            [b'\\', letter, ..] => (b"\n\r\t\0\\'\""[b"nrt0\\'\"".iter().position(|&known| known == letter)?], 2),
            _ => (text[0], 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    Some(bytes)
}
