//! Narrow integers, counts of bits and signs, in IR text, where no pass can fold them.

use crate::common::Status;
use crate::run_ir;

#[derive(Clone, Copy)]
struct Integer {
    name: &'static str,
    bits: u32,
    min: i128,
}

const fn integer(name: &'static str, bits: u32, is_signed: bool) -> Integer {
    Integer { name, bits, min: if is_signed { -(1 << (bits - 1)) } else { 0 } }
}

const NARROW: [Integer; 4] =
    [integer("sbyte", 8, true), integer("byte", 8, false), integer("short", 16, true), integer("ushort", 16, false)];
const WIDE: [Integer; 4] =
    [integer("int", 32, true), integer("uint", 32, false), integer("long", 64, true), integer("ulong", 64, false)];

impl Integer {
    fn max(self) -> i128 {
        self.min + (1 << self.bits) - 1
    }

    fn wrap(self, number: i128) -> i128 {
        (number - self.min).rem_euclid(1 << self.bits) + self.min
    }

    fn edges(self) -> [i128; 9] {
        [self.min, self.min + 1, -1, 0, 1, 9, 200, 40_000, self.max()].map(|number| self.wrap(number))
    }
}

/// A program in which each line of output has one instruction to blame.
#[derive(Default)]
struct Checks {
    functions: String,
    main: String,
    expected: Vec<(String, String)>,
}

impl Checks {
    /// `code` makes `%result` of `%a` and `%b`, which are `values` of type `ty`. It is tried on parameters and constants.
    fn add(&mut self, ty: &str, values: [impl ToString; 2], code: &str, result: impl ToString) {
        let ([a, b], n) = (values.map(|value| value.to_string()), self.expected.len());
        let print = if code.contains("%result =") { "call out(%result)" } else { "" };
        self.functions += &format!(
            "fn f{n}(a: {ty}, b: {ty}) {{\n%a = load a\n%b = load b\n{code}\n{print}\nreturn\n}}
            fn g{n}() {{\n%a = const_{ty} {a}\n%b = const_{ty} {b}\ncall f{n}(%a, %b)\n{code}\n{print}\nreturn\n}}\n"
        );
        self.main += &format!("call g{n}()\n");
        self.expected.extend(std::iter::repeat_n((format!("{ty} {a}, {b}: {code}"), result.to_string()), 2));
    }

    fn text(&self) -> String {
        format!("{}fn main(): int {{\n{}%zero = const_int 0\nreturn %zero\n}}\n", self.functions, self.main)
    }

    fn run(self) {
        let output = run_ir(&self.text()).expect_success().stdout_text();
        assert_eq!(output.lines().count(), self.expected.len());
        output.lines().zip(&self.expected).for_each(|(line, (check, result))| assert_eq!(line, result, "{check}"));
    }
}

#[test]
fn narrow_arithmetic_wraps() {
    let mut checks = Checks::default();
    for (ty, a, b) in NARROW.into_iter().flat_map(|ty| ty.edges().map(|a| ty.edges().map(|b| (ty, a, b)))).flatten() {
        let count = b as u32 % ty.bits;
        let mut results = vec![("add", a + b), ("sub", a - b), ("mul", a * b), ("xor", a ^ b), ("min", a.min(b))];
        results.extend([("max", a.max(b)), ("shift_left", a << count), ("shift_right", a >> count)]);
        if b != 0 && (a, b) != (ty.min, -1) {
            results.extend([("div", a / b), ("rem", a % b)]);
        }
        for (op, result) in results {
            // Widening shows the upper bits.
            checks.add(ty.name, [a, b], &format!("%c = {op} %a, %b\n%result = convert long %c"), ty.wrap(result));
        }
        checks.add(ty.name, [a, b], "%result = less %a, %b", a < b);
    }
    checks.run();
}

#[test]
fn integers_convert_count_their_bits_and_pass_through_memory() {
    let mut checks = Checks::default();
    for (ty, a) in NARROW.into_iter().chain(WIDE).flat_map(|ty| ty.edges().map(|a| (ty, a))) {
        let mut check = |code: &str, result: i128| checks.add(ty.name, [a, 1], code, result);
        let bits = a as u64 & u64::MAX >> (u64::BITS - ty.bits);
        check("%result = count_ones %a", bits.count_ones().into());
        check("%result = leading_zeros %a", (bits.leading_zeros() + ty.bits - u64::BITS).into());
        check("%result = trailing_zeros %a", bits.trailing_zeros().min(ty.bits).into());
        check("%result = negate %a", ty.wrap(-a));
        check("%result = complement %a", ty.wrap(!a));
        if ty.min < 0 {
            check("%result = abs %a", ty.wrap(a.abs()));
        }
        for to in NARROW.into_iter().chain(WIDE) {
            check(&format!("%result = convert {} %a", to.name), to.wrap(a));
        }
        let neighbours =
            "%p = array_address 0, 16\n%i = const_int 0\nstore_element %p, %b, %a\nstore_element %p, %i, %b";
        check(&format!("{neighbours}\n%result = load_element {} %p, %b", ty.name), a);
        if ty.bits < 32 {
            checks.add(ty.name, [a, 1], "%result = convert double %a", format!("{a}.0"));
        }
    }
    checks.run();
}

#[test]
fn a_narrow_switch_finds_its_case() {
    let mut checks = Checks::default();
    for (ty, a) in NARROW.into_iter().flat_map(|ty| ty.edges().map(|a| (ty, a))) {
        for cases in [ty.min..ty.min + 4, ty.max() - 3..ty.max() + 1] {
            let listed: String = cases.clone().map(|case| format!("{case}: yes, ")).collect();
            let code = format!("switch %a, {listed}else: no\nyes:\ncall out(%b)\nreturn\nno:\ncall out(%a)");
            checks.add(ty.name, [a, 7], &code, if cases.contains(&a) { 7 } else { a });
        }
    }
    checks.run();
}

#[test]
fn floats_saturate_truncate_and_copy_signs() {
    let mut checks = Checks::default();
    for ty in ["float", "double"] {
        for x in [f64::NEG_INFINITY, -40_000.0, -129.0, -1.5, 127.5, 256.0, 65_536.0, 1e10, f64::NAN] {
            for to in NARROW {
                let result = (x as i128).clamp(to.min, to.max());
                checks.add(ty, [x, 0.0], &format!("%result = convert {} %a", to.name), result);
            }
        }
        checks.add(ty, [-2.75, 0.0], "%result = trunc %a", "-2.0");
        checks.add(ty, [-2.5, 0.0], "%bits = float_bits %a\n%result = float_bits %bits", "-2.5");
        checks.add(ty, [1.0, 2.0], &format!("%less = less %a, %b\n%result = convert {ty} %less"), "1.0");
        let negative_nan = if ty == "float" { "nan.0xFFC00000" } else { "nan.0xFFF8000000000000" };
        for (sign, result) in [("-0.0", "-2.5"), ("0.0", "2.5"), ("-inf", "-2.5"), (negative_nan, "2.5")] {
            checks.add(ty, ["-2.5", sign], "%result = copy_sign %a, %b", result);
        }
    }
    checks.add("float", [1.0, 0.0], "%result = float_bits %a", 1f32.to_bits());
    checks.run();
}

#[test]
fn narrow_operands_trap() {
    let index = "%length = const_int 100000\ncheck_index %b, %length";
    for ty in NARROW.into_iter().filter(|ty| ty.min < 0) {
        for (code, cause) in [("div %a, %b", "overflow"), ("rem %a, %b", "overflow"), (index, "out of range")] {
            let mut checks = Checks::default();
            checks.add(ty.name, [ty.min, -1], code, "");
            let outcome = run_ir(&checks.text());
            assert!(outcome.status == Status::Unreachable && outcome.stderr_text().contains(cause), "{outcome:?}");
        }
    }
}
