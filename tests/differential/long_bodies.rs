//! Bodies with many outermost statements, whose locals of every kind live across many cuts.

use std::fmt::Write;

use fastrand::Rng;

use crate::common::route::{LEVELS, Route, Target, Trial};
use crate::common::{env_number, expect_none, temp_dir, write_file};
use crate::generator::INPUT;
use crate::reference::interpret;

const STATEMENTS: usize = 120;
const PRELUDE: &str = "
struct Pair { a: short, b: float }
struct Record { tag: sbyte, cells: [long; 4], pair: Pair }
fn mix(s: [const long], n: long): long { for (i in 0..len(s)) { n = n * 3 + s[i]; } return n; }
fn ends(s: [const long; 4]): long { return s[0] - s[3]; }
fn turned(p: Pair): Pair { return Pair { b: p.a as float, a: p.b as short + 1 }; }
pub fn filled(p: &const Pair, n: long): Record { return Record { cells: [n, 1, 2, n + 3], pair: p, tag: 4 }; }
fn bump(r: &Record, p: &Pair) { p.a += 1; r.cells[1] += r.pair.a as long; }";
const SCALAR_TYPES: [&str; 9] = ["int", "long", "double", "float", "byte", "uint", "sbyte", "short", "ushort"];

/// The variables that are in scope, and their parts. Each sequence has at least four elements.
#[derive(Clone, Default)]
struct Names {
    scalars: Vec<(String, &'static str)>,
    sequences: Vec<String>,
    pairs: Vec<String>,
    records: Vec<String>,
}

impl Names {
    fn add_pair(&mut self, path: &str) {
        self.scalars.extend([(format!("{path}.a"), "short"), (format!("{path}.b"), "float")]);
        self.pairs.push(path.into());
    }

    fn add_record(&mut self, path: &str) {
        self.scalars.push((format!("{path}.tag"), "sbyte"));
        self.sequences.push(format!("{path}.cells"));
        self.add_pair(&format!("{path}.pair"));
        self.records.push(path.into());
    }
}

struct Writer {
    rng: Rng,
    declared: usize,
    /// Slices, and types that are not written, change how a whole function is treated.
    has_slices: bool,
    infers_types: bool,
    has_structs: bool,
    has_run_time_lengths: bool,
    /// What a `return` puts before and after a `long`.
    result: (&'static str, &'static str),
}

impl Writer {
    /// Mostly a recent one, so that most lives are short.
    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        let window = if self.rng.bool() { all.len().min(4) } else { all.len() };
        all[all.len() - 1 - self.rng.usize(..window)].clone()
    }

    fn value(&mut self, names: &Names, ty: &str) -> String {
        let (one, other) = (self.pick(&names.scalars).0, self.pick(&names.scalars).0);
        let (sequence, index) = (self.pick(&names.sequences), self.rng.usize(..4));
        match self.rng.usize(..9) {
            8 => format!("(ends({sequence}[..4]) % 99) as {ty}"),
            0 | 1 => self.rng.u8(..100).to_string(),
            2 => format!("{one} as {ty}"),
            3 => format!("({sequence}[{index}] % 99) as {ty}"),
            4 => format!("(mix({sequence}, {one} as long) % 99) as {ty}"),
            5 => format!("({one} as long % 2 == 0 ? {other} as {ty} : 5)"),
            _ => format!("({one} as long * 3 % 77 + {other} as long) as {ty}"),
        }
    }

    fn block(&mut self, names: &Names, depth: usize) -> String {
        let mut names = names.clone();
        format!(
            "{{ {} }}",
            (0..self.rng.usize(1..4)).map(|_| self.statement(&mut names, depth + 1)).collect::<String>()
        )
    }

    fn pair(&mut self, names: &Names) -> String {
        let (one, other) = (self.pick(&names.pairs), self.pick(&names.pairs));
        match self.rng.usize(..6) {
            0 => format!("Pair {{ b: {}, a: {} }}", self.value(names, "float"), self.value(names, "short")),
            1 => format!("turned({one})"),
            2 => format!("{one}.a % 2 == 0 ? {one} : {other}"),
            3 => format!("filled({one}, 1).pair"),
            _ => one,
        }
    }

    fn record(&mut self, names: &Names) -> String {
        match self.rng.usize(..4) {
            0 => format!("Record {{ pair: {} }}", self.pair(names)),
            1 => format!("filled({}, {})", self.pair(names), self.value(names, "long")),
            _ => self.pick(&names.records),
        }
    }

    fn declaration(&mut self, name: &str, ty: &str, value: &str) -> String {
        match self.rng.usize(..3) {
            0 => format!("let {name}: {ty};"),
            1 if self.infers_types => format!("let {name} = {value};"),
            _ => format!("let {name}: {ty} = {value};"),
        }
    }

    /// One that declares or copies a struct, or declares an array of them or of rows.
    fn aggregate_statement(&mut self, names: &mut Names) -> String {
        let (new, pair, record) = (format!("n{}", self.declared), self.pair(names), self.record(names));
        let length = match self.has_run_time_lengths && self.rng.bool() {
            true => format!("({} as int & 3) + 4", self.pick(&names.scalars).0),
            false => "4".into(),
        };
        let varying = format!("{new}[p{} & 1]", self.rng.usize(..8));
        let elements = [format!("{new}[1]"), if self.rng.bool() { varying } else { format!("{new}[3]") }];
        let has_arrays = self.infers_types || self.has_run_time_lengths;
        match self.rng.usize(..12) {
            0 | 1 => {
                names.add_pair(&new);
                self.declaration(&new, "Pair", &pair)
            }
            2 => {
                names.add_record(&new);
                self.declaration(&new, "Record", &record)
            }
            3 if has_arrays => {
                names.sequences.extend(elements);
                format!("let {new}: [[long; 4]; {length}];")
            }
            4 if has_arrays => {
                elements.iter().for_each(|element| names.add_record(element));
                format!("let {new}: [Record; {length}];")
            }
            5 if has_arrays => {
                names.sequences.push(new.clone());
                format!("let {new}: [long; {length}];")
            }
            3..8 => format!("{} = {pair};", self.pick(&names.pairs)),
            8 | 9 => format!("{} = {record};", self.pick(&names.records)),
            _ => format!("bump({}, {});", self.pick(&names.records), self.pick(&names.pairs)),
        }
    }

    fn statement(&mut self, names: &mut Names, depth: usize) -> String {
        self.declared += 1;
        if self.has_structs && self.rng.usize(..4) == 0 {
            return self.aggregate_statement(names);
        }
        let (new, (target, ty)) = (format!("n{}", self.declared), self.pick(&names.scalars));
        let (value, sequence) = (self.value(names, ty), self.pick(&names.sequences));
        let test = format!("{} % 3 == 0", self.value(names, "long"));
        match self.rng.usize(..if depth < 2 { 20 } else { 13 }) {
            0..3 => {
                let ty = self.rng.choice(SCALAR_TYPES).unwrap();
                let value = self.value(names, ty);
                names.scalars.push((new.clone(), ty));
                let value = if self.infers_types { format!("({value}) as {ty}") } else { value };
                self.declaration(&new, ty, &value)
            }
            3 if self.infers_types => {
                names.sequences.push(new.clone());
                format!("let {new}: [long; {}];", self.rng.choice([4, 4, 6, 40]).unwrap())
            }
            4 if self.has_slices => {
                let other = self.pick(&names.sequences);
                names.sequences.push(new.clone());
                format!("let {new} = {test} ? {sequence}[0..4] : {other}[0..4];")
            }
            3..8 => format!("{target} = {value};"),
            8 => format!("{target} += {value};"),
            9 | 10 => format!("{sequence}[{}] = ({value}) as long;", self.rng.usize(..4)),
            11 | 12 => format!("out(({value}) as long);"),
            13 => format!("if ({test}) {}", self.block(names, depth)),
            14 => format!("if ({test}) {} else {}", self.block(names, depth), self.block(names, depth)),
            15 | 16 => format!("if ({test}) {{ {target} = {value}; }} else {{ {target} = 9; }}"),
            17 => format!("for ({new} in 0..{}) {}", self.rng.usize(..3), self.block(names, depth)),
            18 => format!("while (true) {{ {target} = {value}; {} break; }}", self.block(names, depth)),
            _ => format!(
                "if ({target} as long % 61 == 60) {{ return {}mix({sequence}, 1){}; }}",
                self.result.0, self.result.1
            ),
        }
    }
}

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let has_structs = !seed.is_multiple_of(4);
    // A struct comes back in registers, or through a hidden parameter.
    let results = [
        ("long", ("", ""), ""),
        ("Pair", ("Pair { b: 1, a: ", " as short }"), ".a"),
        ("Record", ("filled(copied, ", ")"), ".cells[3]"),
    ];
    let (result_type, result, field) = results[if has_structs { rng.usize(..3) } else { 0 }];
    let visibility = if rng.bool() { "pub " } else { "" };
    let mut writer = Writer {
        has_run_time_lengths: rng.bool(),
        rng,
        declared: 0,
        has_slices: seed % 3 == 2,
        infers_types: !seed.is_multiple_of(3),
        has_structs,
        result,
    };
    // Some of the parameters arrive on the stack.
    let scalars: Vec<_> = (0..8).map(|number| (format!("p{number}"), "long")).collect();
    let mut parameters: String = scalars.iter().map(|(name, ty)| format!("{name}: {ty}, ")).collect();
    let mut arguments = String::from("1, 2, 3, 4, 5, 6, 7, i as long, ");
    let mut names = Names { scalars, sequences: vec!["given".into()], ..Names::default() };
    if has_structs {
        parameters = format!("copied: Pair, {parameters}whole: Record, lent: &Record, ");
        arguments = format!("kept.pair, {arguments}kept, kept, ");
        names.add_pair("copied");
        names.add_record("whole");
        names.add_record("lent");
    }
    let mut text = format!("{PRELUDE}\n{visibility}fn f({parameters}given: [long]): {result_type} {{\n");
    (0..STATEMENTS).for_each(|_| writeln!(text, "{}", writer.statement(&mut names, 0)).unwrap());
    writeln!(text, "return {}p0{}; }}", result.0, result.1).unwrap();
    let call = format!("out(f({arguments}given){field}); out(mix(kept.cells, kept.pair.a as long));");
    format!(
        "{text}fn main(): int {{ let given: [long; 4]; let kept: Record; for (i in 0..3) {{ {call} }} return 0; }}\n"
    )
}

#[test]
fn long_bodies_agree_with_the_interpreter_wherever_they_are_cut() {
    let (folder, first) = (temp_dir(), env_number("SIC_FIRST_SEED", 0));
    let sample = |seed| {
        let source = program(seed);
        let expected = interpret(&source, INPUT, 1_000_000).unwrap_or_else(|why| panic!("{why:?}\n{source}"));
        (write_file(&folder, &format!("seed{seed}.si"), source), expected)
    };
    let samples: Vec<_> = (first..first + env_number("SIC_SEEDS", 600) / 20).map(sample).collect();
    let trials: Vec<_> = samples.iter().map(|(path, expected)| Trial { path, input: INPUT, expected }).collect();
    let mut routes = LEVELS.map(|level| Route::new(Target::Native, level)).to_vec();
    routes.push(Route::new(Target::Native, "-O2").with("--disable-pass=ssa"));
    routes.push(Route::new(Target::Native, "-O1").with("--passes=dead-instructions,inline"));
    for (route, size) in routes.iter().flat_map(|route| [1, 15, 100].map(|size| (route, size))) {
        expect_none(route.clone().verified().with(format!("--region-size={size}")).failures(&trials));
    }
}
