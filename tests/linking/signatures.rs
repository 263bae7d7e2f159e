//! The calling convention: random signatures, called from C to Si and from there back to C.

use fastrand::Rng;

use crate::common::env_number;
use crate::common::route::LEVELS;
use crate::project::{Project, require_all};

const FUNCTIONS: usize = 150;

const TYPES: [(&str, &str); 8] = [
    ("bool", "bool"),
    ("byte", "uint8_t"),
    ("int", "int32_t"),
    ("uint", "uint32_t"),
    ("long", "int64_t"),
    ("ulong", "uint64_t"),
    ("float", "float"),
    ("double", "double"),
];

/// A value, with its type and literal in each language.
struct Value {
    si_type: &'static str,
    c_type: &'static str,
    si: String,
    c: String,
}

impl Value {
    fn new(types: &[(&'static str, &'static str)], random: &mut Rng) -> Value {
        let (si_type, c_type) = types[random.usize(..types.len())];
        let (si, suffix) = match si_type {
            "bool" => (random.bool().to_string(), ""),
            "byte" => (random.u8(..).to_string(), ""),
            "int" => (random.i32(-i32::MAX..).to_string(), ""),
            "uint" => (random.u32(..).to_string(), "u"),
            "long" => (random.i64(-i64::MAX..).to_string(), ""),
            "ulong" => (random.u64(..).to_string(), "u"),
            _ => (format!("{:?}", f64::from(random.i16(..)) / 8.0), ""),
        };
        Value { si_type, c_type, c: si.clone() + suffix, si }
    }
}

#[derive(Clone, Copy)]
enum Shape {
    Scalar,
    Slice,
    Array,
}

/// A scalar, or `len` elements of which the last is `value`.
struct Parameter {
    name: String,
    value: Value,
    shape: Shape,
    len: usize,
}

impl Parameter {
    fn si_declaration(&self) -> String {
        let (name, ty) = (&self.name, self.value.si_type);
        match self.shape {
            Shape::Scalar => format!("{name}: {ty}"),
            Shape::Slice => format!("{name}: [const {ty}]"),
            Shape::Array => format!("{name}: [{ty}; {}]", self.len),
        }
    }

    fn c_declaration(&self) -> String {
        let (name, ty) = (&self.name, self.value.c_type);
        match self.shape {
            Shape::Scalar => format!("{ty} {name}"),
            Shape::Slice => format!("const {ty} *{name}, int32_t {name}_len"),
            Shape::Array => format!("{ty} *{name}"),
        }
    }

    fn c_argument(&self) -> String {
        let array = format!("({}[]){{[{}] = {}}}", self.value.c_type, self.len - 1, self.value.c);
        match self.shape {
            Shape::Scalar => self.value.c.clone(),
            Shape::Slice => format!("{array}, {}", self.len),
            Shape::Array => array,
        }
    }

    /// A statement that checks the parameter, given its literal and length in either language.
    fn check(&self, function: usize, literal: &str, length: String) -> String {
        let (name, last) = (&self.name, self.len - 1);
        let condition = match self.shape {
            Shape::Scalar => format!("{name} == {literal}"),
            Shape::Slice => format!("{length} == {} && {name}[{last}] == {literal}", self.len),
            Shape::Array => format!("{name}[{last}] == {literal}"),
        };
        format!("    check({condition}, {function});\n")
    }
}

fn parameters(function: usize, random: &mut Rng) -> Vec<Parameter> {
    // One function in five opens with five integers and then a slice, which straddles the last register.
    let straddles = function.is_multiple_of(5);
    let types = [&TYPES[..], &TYPES[..], &TYPES[5..]][random.usize(..3)];
    let parameter = |index| {
        let (types, shape) = match (index, random.u8(..8)) {
            (..5, _) if straddles => (&TYPES[..6], Shape::Scalar),
            (5, _) if straddles => (types, Shape::Slice),
            (_, 0) => (types, Shape::Slice),
            (_, 1) => (types, Shape::Array),
            _ => (types, Shape::Scalar),
        };
        Parameter { name: format!("p{index}"), value: Value::new(types, random), shape, len: random.usize(1..9) }
    };
    (0..(function * 8 % 21).max(6 * usize::from(straddles))).map(parameter).collect()
}

fn joined<'a>(parameters: impl Iterator<Item = &'a Parameter>, spell: fn(&Parameter) -> String) -> String {
    parameters.map(spell).collect::<Vec<_>>().join(", ")
}

/// C calls `si_N`, which passes its arguments on to `c_N` in reverse. Each checks what it gets, and Si checks again
/// after the call. Returns the two sources and the number of checks.
fn programs(seed: u64) -> (String, String, usize) {
    let mut random = Rng::with_seed(seed);
    let mut si = "extern fn check(holds: bool, function: int);\n".to_owned();
    let mut c = "#include <stdio.h>\n#include \"calls.h\"\nstatic int passed;
        void check(bool holds, int function) { if (holds) passed++; else printf(\"wrong in %d\\n\", function); }\n"
        .to_owned();
    let (mut main, mut n_checks) = (String::new(), 0);
    for n in 0..FUNCTIONS {
        let (all, result) = (parameters(n, &mut random), Value::new(&TYPES, &mut random));
        let si_checks: String = all.iter().map(|p| p.check(n, &p.value.si, format!("len({})", p.name))).collect();
        let c_checks: String = all.iter().map(|p| p.check(n, &p.value.c, format!("{}_len", p.name))).collect();
        let ty = result.si_type;
        si += &format!("extern fn c_{n}({}): {ty};\n", joined(all.iter().rev(), Parameter::si_declaration));
        si += &format!("pub fn si_{n}({}): {ty} {{\n", joined(all.iter(), Parameter::si_declaration));
        si += &format!("    let result = c_{n}({});\n", joined(all.iter().rev(), |p| p.name.clone()));
        si += &format!("{si_checks}    check(result == {}, {n});\n    return result;\n}}\n", result.si);
        c += &format!("{} c_{n}({}) {{\n", result.c_type, joined(all.iter().rev(), Parameter::c_declaration));
        c += &format!("    check((uintptr_t)__builtin_frame_address(0) % 16 == 0, {n});\n");
        c += &format!("{c_checks}    return {};\n}}\n", result.c);
        main += &format!("    check(si_{n}({}) == {}, {n});\n", joined(all.iter(), Parameter::c_argument), result.c);
        n_checks += 2 * all.len() + 3;
    }
    (si, format!("{c}int main(void) {{\n{main}    printf(\"%d\\n\", passed);\n}}\n"), n_checks)
}

fn agrees_with(compiler: &str) {
    if !require_all(&[compiler]) {
        return;
    }
    for seed in 0..env_number("SIC_SIGNATURE_SEEDS", 2) {
        let (si, c, n_checks) = programs(seed);
        let project = Project::new(&[("calls.si", &si), ("host.c", &c)]);
        project.run("sic --emit=header calls.si");
        project.run(&format!("{compiler} -O1 -c host.c"));
        for level in LEVELS {
            project.run(&format!("sic -c {level} calls.si"));
            project.run(&format!("{compiler} host.o calls.o -o host"));
            assert_eq!(project.run("./host"), format!("{n_checks}\n"), "seed {seed} at {level}");
        }
    }
}

#[test]
fn random_signatures_agree_with_gcc() {
    agrees_with("gcc");
}

#[test]
fn random_signatures_agree_with_clang() {
    agrees_with("clang");
}

#[test]
fn narrow_values_are_extended_when_sent_and_not_trusted_when_received() {
    let si = "extern fn dirty_byte(): byte; extern fn dirty_bool(): bool; extern fn dirty_uint(): uint;
        extern fn wide(a: byte, b: bool);
        pub fn take(a: byte, b: bool, c: uint, xs: [const byte], d: int, e: byte, f: bool) {
            out(a); out(b); out(c as ulong); out(xs[d]); out(len(xs) as long); out(e as int); out(f as int);
            out(dirty_byte() as long); out(dirty_bool() as int); out(dirty_uint() as ulong);
            wide(a + 255, !b);
        }";
    // The prototypes here are wider than Si's, to set and to see the upper bits.
    let c = r#"
        #include <stdio.h>
        #define DIRT 0x5555555500000000
        long dirty_byte(void) { return DIRT | 0x777709; }
        long dirty_bool(void) { return DIRT | 0x777700; }
        long dirty_uint(void) { return DIRT | 8; }
        void wide(unsigned a, unsigned b) { printf("%u %u\n", a, b); }
        void take(long, long, long, const char *, long, long, long, long);
        int main(void) { take(DIRT | 0x7702, DIRT | 0x7700, DIRT | 3, "AB", DIRT | 2, DIRT | 1, -250, -255); }"#;
    if require_all(&["gcc"]) {
        let project = Project::new(&[("narrow.si", si), ("host.c", c)]);
        for level in LEVELS {
            project.run(&format!("sic -c {level} narrow.si"));
            project.run("gcc host.c narrow.o -o host");
            assert_eq!(project.run("./host"), "2\nfalse\n3\n66\n2\n6\n1\n9\n0\n8\n1 1\n", "{level}");
        }
    }
}
