//! `out` of a `double`, against the standard library's digits.

use fastrand::Rng;

use crate::common::route::LEVELS;
use crate::common::{env_number, expect_none};
use crate::project::Project;

/// What Python's `repr` gives for a finite value.
fn repr(value: f64) -> String {
    let shortest = format!("{:e}", value.abs());
    // Of two equally near candidates Python takes the even one, as Rust does only when given a precision.
    let nearest = format!("{:.*e}", shortest.find('e').unwrap().saturating_sub(2), value.abs());
    let scientific = if nearest.parse() == Ok(value.abs()) { nearest } else { shortest };
    let (mantissa, exponent) = scientific.split_once('e').unwrap();
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse::<i32>().unwrap());
    let whole = (exponent + 1).unsigned_abs() as usize;
    let text = match exponent {
        -4..0 => format!("0.{}{digits}", "0".repeat(whole)),
        0..16 if digits.len() <= whole => format!("{digits:0<whole$}.0"),
        0..16 => format!("{}.{}", &digits[..whole], &digits[whole..]),
        _ => format!("{mantissa}e{exponent:+03}"),
    };
    if value.is_sign_negative() { format!("-{text}") } else { text }
}

fn values() -> Vec<f64> {
    let mut random = Rng::with_seed(1);
    let twos = (0..2047_u64).map(|exponent| f64::from_bits(exponent << 52));
    let tens = (-323..=308).flat_map(|exponent| [1, 5, 9].map(|digit| format!("{digit}e{exponent}").parse().unwrap()));
    let mut values: Vec<f64> = twos.chain(tens).flat_map(|x: f64| [x.next_down(), x, x.next_up()]).collect();
    values.extend((0..2000).map(f64::from_bits).chain([f64::MAX, -0.0]));
    for _ in 0..env_number("SIC_DOUBLES", 10_000) {
        let few_digits = format!("{}e{}", random.u64(..) >> random.u32(..64), random.i32(-30..20));
        // Few bits make exact ties between two candidates.
        let few_bits = (random.u64(..) >> random.u32(11..64)) as f64 / 2_f64.powi(random.i32(0..40));
        let float = f32::from_bits(random.u32(..)).into();
        values.extend([f64::from_bits(random.u64(..)), few_digits.parse().unwrap(), few_bits, float]);
    }
    values.retain(|value| value.is_finite());
    values
}

#[test]
fn doubles_print_as_python_prints_them() {
    let known = [(1e16, "1e+16"), (0.0001, "0.0001"), (1e-5, "1e-05"), (2_f64.powi(-25), "2.9802322387695312e-08")];
    assert_eq!(known.map(|(value, _)| repr(value)), known.map(|(_, text)| text));
    let values = values();
    let table: String = values.iter().map(|value| format!("{value:e},\n")).collect();
    let program = format!(
        "const VALUES: [const double] = [{table}];
        fn main(): int {{ for (i in 0..len(VALUES)) {{ out(VALUES[i]); }} return 0; }}"
    );
    let project = Project::new(&[("doubles.si", &program)]);
    for level in LEVELS {
        project.run(&format!("sic {level} doubles.si"));
        let printed = project.run("./doubles");
        assert_eq!(printed.lines().count(), values.len());
        let wrong = values.iter().map(|&value| repr(value)).zip(printed.lines()).filter(|(ours, line)| ours != line);
        expect_none(wrong.map(|(expected, line)| format!("{level}: {line} for {expected}")));
    }
}
