//! Reads hexadecimal floats, which Rust's library does not.

/// The value of a literal such as `1.8p3`, which lacks its `0x`, rounded once to each type.
pub fn parse(text: &str) -> Option<(f32, f64)> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut bits = Vec::new();
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = digit.to_digit(16)?;
        bits.extend([8, 4, 2, 1].map(|bit| digit & bit != 0));
    }
    // Far beyond these, every value is zero or infinite anyway.
    let exponent = exponent.parse::<f64>().ok()?.clamp(-1e6, 1e6) as i64;
    let above = exponent + 4 * whole.len() as i64;
    Some((rounded(&bits, above, 24, -149) as f32, rounded(&bits, above, 53, -1074)))
}

/// Rounds 0.`bits` × 2^`above` to nearest, with ties to even. The result has at most `precision` bits, and none
/// that is worth less than 2^`least`.
fn rounded(bits: &[bool], above: i64, precision: i64, least: i64) -> f64 {
    let Some(first) = bits.iter().position(|&bit| bit) else { return 0.0 };
    let (bits, above) = (&bits[first..], above - first as i64);
    let Ok(kept) = usize::try_from(precision.min(above - least)) else { return 0.0 };
    let bit = |index: usize| bits.get(index) == Some(&true);
    let whole = (0..kept).fold(0, |sum, index| sum * 2 + u64::from(bit(index)));
    let rounds_up = bit(kept) && (whole % 2 == 1 || (kept + 1..bits.len()).any(bit));
    // Each step is exact, unless it overflows.
    let scale = above - kept as i64;
    let factor = if scale < 0 { 0.5 } else { 2.0 };
    (0..scale.abs()).fold((whole + u64::from(rounds_up)) as f64, |value, _| value * factor)
}
