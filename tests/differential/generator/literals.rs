//! Literals, with a taste for the values at which arithmetic and instruction encodings change.

use super::Generator;
use crate::reference::value::Type;

const FLOAT_EDGES: &str = "0.0 -0.0 0 1 -1 1.0 -1.0 2 0.5 0.1 -0.5 255.5 256.0 16777216 16777217.0 2147483647.0 \
    2147483648.0 -2147483648.0 -2147483649.0 4294967295.5 4294967296.0 9007199254740993.0 9223372036854775808.0 \
    -9223372036854775808.0 1.5e19 18446744073709551616.0 1e-7 1.5E+10 3.4028235e38 1e-45 \
    127.5 128. -128.9 -129. 32767.5 32768. -32769. 65535.5 65536. 8388607.5 -.75 inf -inf nan -nan";
const DOUBLE_EDGES: [&str; 4] = ["1.7976931348623157e308", "5e-324", "-2.2250738585072014e-308", "1e100"];

impl Generator {
    pub(super) fn literal(&mut self, ty: Type) -> String {
        if ty == Type::Bool {
            return self.rng.bool().to_string();
        }
        if ty.is_float() {
            return self.float_literal(ty);
        }
        let value = self.integer(ty);
        self.spell(value)
    }

    pub(super) fn integer(&mut self, ty: Type) -> i128 {
        let nudge = self.rng.i128(-1..=1);
        let magnitude = match self.rng.u8(..20) {
            0..3 => self.rng.i128(0..3),
            3..10 => self.rng.i128(2..17),
            10..12 => self.rng.i128(17..300),
            12..14 => (1 << self.rng.u32(..ty.bits())) + nudge,
            14..16 => (1 << self.pick(&[7, 8, 15, 16, 31, 32, 63])) + nudge,
            16 => return ty.max() - nudge.abs(),
            17 => return ty.min() + nudge.abs(),
            _ => self.rng.u64(..).into(),
        };
        ty.wrap(if ty.is_signed() && self.chance(25) { -magnitude } else { magnitude })
    }

    /// A literal by which no division traps.
    pub(super) fn divisor(&mut self, ty: Type) -> String {
        let value = self.integer(ty);
        self.spell(if matches!(value, 0 | -1) { 7 } else { value })
    }

    pub(super) fn spell(&mut self, value: i128) -> String {
        match (self.rng.u8(..10), u8::try_from(value)) {
            (0 | 1, _) if value > 9 => format!("0x{value:X}"),
            (2, Ok(byte)) if byte.is_ascii_alphanumeric() => format!("'{}'", byte as char),
            _ => value.to_string(),
        }
    }

    fn float_literal(&mut self, ty: Type) -> String {
        match self.rng.u8(..46) {
            0..9 => self.pick(&FLOAT_EDGES.split(' ').collect::<Vec<_>>()).into(),
            9 if ty == Type::Double => self.pick(&DOUBLE_EDGES).into(),
            9..16 => self.rng.i32(-9..100).to_string(),
            16..20 => format!("{}.{}e{}", self.rng.u8(1..10), self.rng.u32(..), self.rng.i8(-8..12)),
            20 => format!("{}.{}", self.rng.i8(-20..20), self.pick(&["", "", "e2", "e-5", "E+1"])),
            21 => format!(".{}{}", self.rng.u16(..1000), self.pick(&["", "", "e3", "e-1"])),
            22..26 => self.hexadecimal_float(ty),
            _ => format!("{}.{}", self.rng.i8(-20..20), self.rng.u16(..1000)),
        }
    }

    /// Many lie halfway between two values of the type, or next to halfway.
    pub(super) fn hexadecimal_float(&mut self, ty: Type) -> String {
        let (n_digits, least, most) = if ty == Type::Float { (6, -149, 126) } else { (13, -1074, 1022) };
        let digits = self.pick(&["0123456789abcdef", "0123456789ABCDEF", "0001", "fff8"]);
        let n_digits = if self.chance(70) { n_digits } else { self.rng.usize(..20) };
        let fraction: String = (0..n_digits).map(|_| self.pick(digits.as_bytes()) as char).collect();
        let tail = self.pick(&["", "", "8", "8000000000000000000001", "7ffffffffffffffffffff", "000000000001"]);
        let (whole, exponent) = match self.rng.u8(..8) {
            0 => ("1", least + self.rng.i32(-2..30)),
            1 => ("1", most),
            _ => (self.pick(&["1", "1", "1", "0", "3", "1F", "001"]), self.rng.i32(-8..12)),
        };
        let fraction = if n_digits == 0 { String::new() } else { format!(".{fraction}{tail}") };
        let plus = if exponent >= 0 && self.chance(30) { "+" } else { "" };
        format!("{}0x{whole}{fraction}p{plus}{exponent}", self.pick(&["", "", "-"]))
    }

    pub(super) fn string(&mut self, length: u32) -> String {
        let pieces = ["a", "b", "z", " ", "0", "%", ";", "`", "\\t", "\\\\", "\\\"", "\\'", "\\x41", "\\n"];
        format!("\"{}\"", (0..length).map(|_| self.pick(&pieces)).collect::<String>())
    }
}
