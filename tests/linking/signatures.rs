//! The calling convention: random signatures, called from C to Si and from there back to C.

use fastrand::Rng;

use crate::common::env_number;
use crate::common::route::LEVELS;
use crate::project::{Project, require_all};

const FUNCTIONS: usize = 150;
const STRUCTS: usize = 60;

/// The name in Si, and in C. Those of the integer class come first.
type Scalar = (&'static str, &'static str);

const SCALARS: [Scalar; 11] = [
    ("bool", "bool"),
    ("sbyte", "int8_t"),
    ("byte", "uint8_t"),
    ("short", "int16_t"),
    ("ushort", "uint16_t"),
    ("int", "int32_t"),
    ("uint", "uint32_t"),
    ("long", "int64_t"),
    ("ulong", "uint64_t"),
    ("float", "float"),
    ("double", "double"),
];
const INTEGERS: usize = 9;

/// The first structs each hold one array of this many bytes, which between them are copied in every way.
const BYTE_RUNS: [usize; 12] = [1, 2, 3, 5, 9, 15, 17, 128, 129, 1024, 1025, 9001];

#[derive(Clone)]
struct Type {
    si: String,
    c: String,
    /// The path to each scalar, which is the same in both languages. Of a long array, it has only some.
    leaves: Vec<(String, Scalar)>,
}

impl Type {
    fn scalar(choices: &[Scalar], random: &mut Rng) -> Type {
        let scalar = choices[random.usize(..choices.len())];
        Type { si: scalar.0.into(), c: scalar.1.into(), leaves: vec![(String::new(), scalar)] }
    }

    /// It has no name in C, where it is only ever a field.
    fn array(&self, len: usize) -> Type {
        let indices = (0..len).filter(|index| *index < 3 || index + 3 >= len || index % (len / 7 + 1) == 0);
        let leaves = indices.flat_map(|index| self.leaves_after(format!("[{index}]"))).collect();
        Type { si: format!("[{}; {len}]", self.si), c: String::new(), leaves }
    }

    fn leaves_after(&self, prefix: String) -> impl Iterator<Item = (String, Scalar)> {
        self.leaves.iter().map(move |(path, scalar)| (format!("{prefix}{path}"), *scalar))
    }
}

/// Appends their declarations to `si`. Most are small enough for registers.
fn structs(si: &mut String, random: &mut Rng) -> Vec<Type> {
    let mut all: Vec<Type> = Vec::new();
    for n in 0..STRUCTS {
        let (choices, count) =
            ([&SCALARS[..], &SCALARS[..7], &SCALARS[8..], &SCALARS[9..10]][n % 4], random.usize(1..5));
        let mut field = |_| {
            let mut ty = match &all[random.usize(..n)] {
                nested if nested.leaves.len() < 4 && random.u8(..3) == 0 => nested.clone(),
                _ => Type::scalar(choices, random),
            };
            while ty.leaves.len() < 4 && random.u8(..5) == 0 {
                ty = ty.array(random.usize(1..4));
            }
            ty
        };
        let fields = match BYTE_RUNS.get(n) {
            Some(&len) => vec![Type::scalar(&SCALARS[1..3], random).array(len)],
            None => (0..count).map(&mut field).collect(),
        };
        let declared: String = fields.iter().enumerate().map(|(at, ty)| format!("f{at}: {}, ", ty.si)).collect();
        *si += &format!("struct S{n} {{ {declared}}}\n");
        let leaves = fields.iter().enumerate().flat_map(|(at, ty)| ty.leaves_after(format!(".f{at}"))).collect();
        all.push(Type { si: format!("S{n}"), c: format!("struct S{n}"), leaves });
    }
    all
}

/// For each leaf of its type, a literal that suits both languages once C's has its suffix.
struct Value {
    ty: Type,
    literals: Vec<(String, &'static str)>,
}

impl Value {
    fn new(ty: Type, random: &mut Rng) -> Value {
        let literal = |(_, (name, _)): &(String, Scalar)| match *name {
            "bool" => (random.bool().to_string(), ""),
            "sbyte" => (random.i8(..).to_string(), ""),
            "byte" => (random.u8(..).to_string(), ""),
            "short" => (random.i16(..).to_string(), ""),
            "ushort" => (random.u16(..).to_string(), ""),
            "int" => (random.i32(-i32::MAX..).to_string(), ""),
            "uint" => (random.u32(..).to_string(), "u"),
            "long" => (random.i64(-i64::MAX..).to_string(), ""),
            "ulong" => (random.u64(..).to_string(), "u"),
            _ => (format!("{:?}", f64::from(random.i16(..)) / 8.0), ""),
        };
        Value { literals: ty.leaves.iter().map(literal).collect(), ty }
    }

    fn is_struct(&self) -> bool {
        self.ty.c.starts_with("struct")
    }

    fn c_initialiser(&self) -> String {
        let leaves = self.ty.leaves.iter().zip(&self.literals);
        if !self.is_struct() {
            return leaves.map(|(_, (literal, suffix))| format!("{literal}{suffix}")).collect();
        }
        format!("{{{}}}", joined(leaves, |((path, _), (literal, suffix))| format!("{path} = {literal}{suffix}")))
    }

    fn c_expression(&self) -> String {
        format!("({}){}", self.ty.c, self.c_initialiser())
    }

    /// The condition that `place` holds this value.
    fn is_in(&self, place: &str, in_c: bool) -> String {
        let leaves = self.ty.leaves.iter().zip(&self.literals);
        let tests =
            leaves.map(|((path, _), (it, suffix))| format!("{place}{path} == {it}{}", if in_c { suffix } else { "" }));
        tests.collect::<Vec<_>>().join(" && ")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Value,
    Reference,
    ConstReference,
    Slice,
    Array,
}

/// A slice or an array has `len` elements, of which the last is `value`.
struct Parameter {
    name: String,
    value: Value,
    passing: Passing,
    len: usize,
}

impl Parameter {
    fn si_declaration(&self) -> String {
        let (name, ty) = (&self.name, &self.value.ty.si);
        match self.passing {
            Passing::Value => format!("{name}: {ty}"),
            Passing::Reference => format!("{name}: &{ty}"),
            Passing::ConstReference => format!("{name}: &const {ty}"),
            Passing::Slice => format!("{name}: [const {ty}]"),
            Passing::Array => format!("{name}: [{ty}; {}]", self.len),
        }
    }

    fn c_declaration(&self) -> String {
        let (name, ty) = (&self.name, &self.value.ty.c);
        match self.passing {
            Passing::Value => format!("{ty} {name}"),
            Passing::Reference | Passing::Array => format!("{ty} *{name}"),
            Passing::ConstReference => format!("const {ty} *{name}"),
            Passing::Slice => format!("const {ty} *{name}, int32_t {name}_len"),
        }
    }

    fn c_argument(&self) -> String {
        let array = format!("({}[]){{[{}] = {}}}", self.value.ty.c, self.len - 1, self.value.c_initialiser());
        match self.passing {
            Passing::Value => self.value.c_expression(),
            Passing::Reference | Passing::ConstReference => format!("&{}", self.value.c_expression()),
            Passing::Slice => format!("{array}, {}", self.len),
            Passing::Array => array,
        }
    }

    /// A statement that checks the parameter. In C it then spoils its own copy, which the caller must not see.
    fn check(&self, function: usize, in_c: bool) -> String {
        let (name, len) = (&self.name, self.len);
        let place = match self.passing {
            Passing::Reference | Passing::ConstReference if in_c => format!("(*{name})"),
            Passing::Slice | Passing::Array => format!("{name}[{}]", len - 1),
            _ => name.clone(),
        };
        let length = match self.passing {
            Passing::Slice if in_c => format!("{name}_len == {len} && "),
            Passing::Slice => format!("len({name}) == {len} && "),
            _ => String::new(),
        };
        let spoils = in_c && self.passing == Passing::Value && self.value.is_struct();
        let after = if spoils { format!(" spoil(&{name}, 0, sizeof {name});") } else { String::new() };
        format!("    check({length}{}, {function});{after}\n", self.value.is_in(&place, in_c))
    }
}

fn parameters(function: usize, structs: &[Type], random: &mut Rng) -> Vec<Parameter> {
    // Some functions open with five integers or seven floats, so that what follows straddles the last register.
    let (opening, opening_count) = match function % 5 {
        0 => (&SCALARS[..INTEGERS], 5),
        1 => (&SCALARS[INTEGERS..], 7),
        _ => (&SCALARS[..], 0),
    };
    let choices = [&SCALARS[..], &SCALARS[..], &SCALARS[INTEGERS - 1..]][random.usize(..3)];
    let parameter = |index| {
        let (record, scalar) = (structs[random.usize(..structs.len())].clone(), Type::scalar(choices, random));
        let (ty, passing) = match random.u8(..16) {
            _ if index < opening_count => (Type::scalar(opening, random), Passing::Value),
            _ if index == opening_count && function.is_multiple_of(10) => (scalar, Passing::Slice),
            _ if index == opening_count => (record, Passing::Value),
            0 => (if random.bool() { scalar } else { record }, Passing::Slice),
            1 => (if random.bool() { scalar } else { record }, Passing::Array),
            2 => (record, Passing::Reference),
            3 => (record, Passing::ConstReference),
            4..8 => (record, Passing::Value),
            _ => (scalar, Passing::Value),
        };
        Parameter { name: format!("p{index}"), value: Value::new(ty, random), passing, len: random.usize(1..9) }
    };
    (0..(function * 8 % 21).max(opening_count + 2 * usize::from(opening_count > 0))).map(parameter).collect()
}

fn joined<T>(items: impl Iterator<Item = T>, spell: impl Fn(T) -> String) -> String {
    items.map(spell).collect::<Vec<_>>().join(", ")
}

/// C calls `si_N`, which passes its arguments on to `c_N` in reverse. Each checks what it gets: Si after the call, or
/// before it if it is a tail call. Returns the two sources and the number of checks.
fn programs(seed: u64) -> (String, String, usize) {
    let mut random = Rng::with_seed(seed);
    let mut si = "extern fn check(holds: bool, function: int);\n".to_owned();
    let mut c = "#include <stdio.h>\n#include <string.h>\n#include \"calls.h\"\nstatic int passed;
        static void *(*volatile spoil)(void *, int, size_t) = memset;
        void check(bool holds, int function) { if (holds) passed++; else printf(\"wrong in %d\\n\", function); }\n"
        .to_owned();
    let (structs, mut main, mut n_checks) = (structs(&mut si, &mut random), String::new(), 0);
    for n in 0..FUNCTIONS {
        let all = parameters(n, &structs, &mut random);
        let ty = if random.bool() { structs[n % STRUCTS].clone() } else { Type::scalar(&SCALARS, &mut random) };
        let (result, is_tail_call) = (Value::new(ty.clone(), &mut random), n % 4 == 3);
        let [si_checks, c_checks] = [false, true].map(|in_c| all.iter().map(|p| p.check(n, in_c)).collect::<String>());
        let call = format!("c_{n}({})", joined(all.iter().rev(), |p| p.name.clone()));
        si += &format!("extern fn c_{n}({}): {};\n", joined(all.iter().rev(), Parameter::si_declaration), ty.si);
        si += &format!("pub fn si_{n}({}): {} {{\n", joined(all.iter(), Parameter::si_declaration), ty.si);
        si += &if is_tail_call {
            format!("{si_checks}    return {call};\n}}\n")
        } else {
            let holds = result.is_in("result", false);
            format!("    let result = {call};\n{si_checks}    check({holds}, {n});\n    return result;\n}}\n")
        };
        c += &format!("{} c_{n}({}) {{\n", ty.c, joined(all.iter().rev(), Parameter::c_declaration));
        c += &format!("    check((uintptr_t)__builtin_frame_address(0) % 16 == 0, {n});\n");
        c += &format!("{c_checks}    return {};\n}}\n", result.c_expression());
        let (arguments, holds) = (joined(all.iter(), Parameter::c_argument), result.is_in("result", true));
        c += &format!("void call_{n}(void) {{ {} result = si_{n}({arguments}); check({holds}, {n}); }}\n", ty.c);
        main += &format!("    call_{n}();\n");
        n_checks += 2 * all.len() + 2 + usize::from(!is_tail_call);
    }
    (si, format!("{c}int main(void) {{\n{main}    printf(\"%d\\n\", passed);\n}}\n"), n_checks)
}

fn agrees_with(compiler: &str) {
    if !require_all(&[compiler, "nasm"]) {
        return;
    }
    for seed in 0..env_number("SIC_SIGNATURE_SEEDS", 2) {
        let (si, c, n_checks) = programs(seed);
        let project = Project::new(&[("calls.si", &si), ("host.c", &c)]);
        project.run("sic --emit=header calls.si");
        project.run(&format!("{compiler} -O1 -c host.c"));
        for level in LEVELS.into_iter().chain(["-O1 --region-size=1", "-O2 --region-size=1", "-O2 --assembler=nasm"]) {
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

#[test]
fn signed_narrow_values_and_the_halves_of_structs_are_extended_too() {
    let si = "struct Pair { a: long, b: short } struct Words { a: ulong, b: uint }
        extern fn dirty_sbyte(): sbyte; extern fn dirty_ushort(): ushort; extern fn dirty_short(): short;
        extern fn dirty_pair(): Pair; extern fn dirty_words(): Words;
        extern fn wide(a: sbyte, b: short, c: ushort);
        fn passed_on(): short { return dirty_short(); }
        pub fn take(a: sbyte, b: short, c: ushort, d: Pair, e: int, f: sbyte, g: short, h: ushort) {
            out(a as long); out(b as long); out(c as long); out(d.b as long); out(f as long); out(g as long);
            out(h as long); out(dirty_sbyte() as long); out(dirty_ushort() as long); out(passed_on() as long);
            out(dirty_pair().b as long); out(dirty_words().b as ulong);
            wide(a - 127, b * 2, c + 3);
        }";
    let c = r#"
        #include <stdio.h>
        #define DIRT 0x555555555555FFFE
        struct two { long a, b; };
        long dirty_sbyte(void) { return 0x55555555555555FD; }
        long dirty_ushort(void) { return DIRT; }
        long dirty_short(void) { return DIRT; }
        struct two dirty_pair(void) { return (struct two){0, DIRT}; }
        struct two dirty_words(void) { return (struct two){0, 0x5555555500000007}; }
        void wide(int a, int b, int c) { printf("%d %d %d\n", a, b, c); }
        void take(long, long, long, struct two, long, long, long, long);
        int main(void) { take(0x55FE, DIRT, DIRT, dirty_pair(), 0, 0x5580, DIRT, DIRT); }"#;
    if require_all(&["gcc"]) {
        let project = Project::new(&[("narrow.si", si), ("host.c", c)]);
        for level in LEVELS {
            project.run(&format!("sic -c {level} --inline-threshold=0 narrow.si"));
            project.run("gcc host.c narrow.o -o host");
            let expected = "-2 -2 65534 -2 -128 -2 65534 -3 65534 -2 -2 7 127 -4 1 ";
            assert_eq!(project.run("./host").replace('\n', " "), expected, "{level}");
        }
    }
}

#[test]
fn structs_beyond_the_reach_of_a_frame_are_refused() {
    let huge = "struct Huge { bytes: [byte; 1000000000] }";
    let receives = format!("{huge} pub fn f(a: Huge, b: Huge, c: Huge): byte {{ return c.bytes[999999999]; }}");
    let passes = format!("{huge} extern fn g(a: Huge); pub fn f(a: &const Huge) {{ g(a); }}");
    let project = Project::new(&[("receives.si", &receives), ("passes.si", &passes)]);
    for (level, name) in LEVELS.into_iter().flat_map(|level| [(level, "receives"), (level, "passes")]) {
        let outcome = project.attempt(&format!("sic -c {level} {name}.si"));
        assert!(outcome.stderr_text().contains("frame is too large"), "{level} {name}: {outcome:?}");
    }
}
