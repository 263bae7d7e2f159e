//! The values of hexadecimal float literals.

/// A binary format of IEEE 754.
pub struct Format {
    digits: i64,
    /// That of the least number above zero.
    least_exponent: i64,
}

pub const SINGLE: Format = Format { digits: f32::MANTISSA_DIGITS as i64, least_exponent: -149 };
pub const DOUBLE: Format = Format { digits: f64::MANTISSA_DIGITS as i64, least_exponent: -1074 };

/// No literal has so many digits that they could make up for a larger exponent.
const EXPONENT_LIMIT: i64 = 1 << 40;

/// The nearest number with the precision of `format`, if `literal` is such a one. It may be too large for that format.
pub fn value(literal: &[u8], format: Format) -> Option<f64> {
    let (digits, power) =
        str::from_utf8(literal.strip_prefix(b"0x").or(literal.strip_prefix(b"0X"))?).ok()?.split_once(['p', 'P'])?;
    let magnitude = power.trim_start_matches(['+', '-']).parse().unwrap_or(EXPONENT_LIMIT).min(EXPONENT_LIMIT);
    let mut exponent = if power.starts_with('-') { -magnitude } else { magnitude };
    exponent -= 4 * digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);

    // Digits that do not fit matter only as a last bit, which breaks a tie.
    let mut mantissa = 0u128;
    for digit in digits.chars().filter_map(|digit| digit.to_digit(16)).map(u128::from) {
        if mantissa >> u64::BITS == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            (mantissa, exponent) = (mantissa | u128::from(digit != 0), exponent + 4);
        }
    }
    let Some(top) = mantissa.checked_ilog2() else { return Some(0.0) };
    let dropped = (i64::from(top) + 1 - format.digits).max(format.least_exponent - exponent).max(0);
    if dropped > i64::from(top) + 1 {
        return Some(0.0);
    } else if dropped > 0 {
        let (below_half, is_odd) = ((1 << (dropped - 1)) - 1, mantissa >> dropped & 1);
        (mantissa, exponent) = ((mantissa + below_half + is_odd) >> dropped, exponent + dropped);
    }
    // In two steps, since the whole power of two need not be a `double`. Each is exact.
    let exponent = exponent.min(f64::MAX_EXP.into()) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_rounded_once_to_nearest_even() {
        let doubles = [
            ("0x1.8p3", 12.0),
            ("0x.8P+1", 1.0),
            ("0x0p99999999999999999999", 0.0),
            ("0x1.00000000000008p0", 1.0),
            ("0x1.00000000000018p0", 1.0 + 2.0 * f64::EPSILON),
            ("0x1.00000000000008000000000000000000001p0", 1.0 + f64::EPSILON),
            ("0x1.fffffffffffffp1023", f64::MAX),
            ("0x1.fffffffffffff8p1023", f64::INFINITY),
            ("0x1p99999999999999999999", f64::INFINITY),
            ("0x1p-1074", f64::from_bits(1)),
            ("0x1p-1075", 0.0),
            ("0x1.01p-1075", f64::from_bits(1)),
            ("0x3p-1075", f64::from_bits(2)),
            ("0x1p-99999999999999999999", 0.0),
        ];
        for (text, wanted) in doubles {
            assert_eq!(value(text.as_bytes(), DOUBLE), Some(wanted), "{text}");
        }
        let singles = [("0x1.000001p0", 1.0), ("0x1.0000010000000001p0", 1.0 + f32::EPSILON), ("0x3p-150", 3e-45)];
        for (text, wanted) in singles {
            assert_eq!(value(text.as_bytes(), SINGLE), Some(f64::from(wanted)), "{text}");
        }
    }
}
