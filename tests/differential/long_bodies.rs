//! Bodies with many outermost statements, whose locals of every kind live across many cuts.

use std::fmt::Write;

use fastrand::Rng;

use crate::common::route::{LEVELS, Route, Target, Trial};
use crate::common::{env_number, expect_none, temp_dir, write_file};
use crate::generator::INPUT;
use crate::reference::interpret;

const STATEMENTS: usize = 120;
const PRELUDE: &str = "fn mix(s: [const long], n: long): long { for (i in 0..len(s)) { n = n * 3 + s[i]; } return n; }";

/// The names that are in scope. Each array and slice has at least four elements.
#[derive(Clone)]
struct Names {
    scalars: Vec<(String, &'static str)>,
    sequences: Vec<String>,
}

struct Writer {
    rng: Rng,
    declared: usize,
    /// Slices, and types that are not written, change how a whole function is treated.
    has_slices: bool,
    infers_types: bool,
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
        match self.rng.usize(..8) {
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

    fn statement(&mut self, names: &mut Names, depth: usize) -> String {
        self.declared += 1;
        let (new, (target, ty)) = (format!("n{}", self.declared), self.pick(&names.scalars));
        let (value, sequence) = (self.value(names, ty), self.pick(&names.sequences));
        let test = format!("{} % 3 == 0", self.value(names, "long"));
        match self.rng.usize(..if depth < 2 { 20 } else { 13 }) {
            0..3 => {
                let ty = self.rng.choice(["int", "long", "double", "float", "byte", "uint"]).unwrap();
                let value = self.value(names, ty);
                names.scalars.push((new.clone(), ty));
                match self.rng.usize(..3) {
                    0 => format!("let {new}: {ty};"),
                    1 if self.infers_types => format!("let {new} = ({value}) as {ty};"),
                    _ => format!("let {new}: {ty} = {value};"),
                }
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
            _ => format!("if ({target} as long % 61 == 60) {{ return mix({sequence}, 1); }}"),
        }
    }
}

fn program(seed: u64) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        declared: 0,
        has_slices: seed % 3 == 2,
        infers_types: !seed.is_multiple_of(3),
    };
    // Some of the parameters arrive on the stack.
    let scalars: Vec<_> = (0..8).map(|number| (format!("p{number}"), "long")).collect();
    let parameters: String = scalars.iter().map(|(name, ty)| format!("{name}: {ty}, ")).collect();
    let mut names = Names { scalars, sequences: vec!["given".into()] };
    let mut text = format!("{PRELUDE}\nfn f({parameters}given: [long]): long {{\n");
    (0..STATEMENTS).for_each(|_| writeln!(text, "{}", writer.statement(&mut names, 0)).unwrap());
    let call = "out(f(1, 2, 3, 4, 5, 6, 7, i as long, given));";
    format!("{text}return p0; }}\nfn main(): int {{ let given: [long; 4]; for (i in 0..3) {{ {call} }} return 0; }}\n")
}

#[test]
fn long_bodies_agree_with_the_interpreter_wherever_they_are_cut() {
    let (folder, first) = (temp_dir(), env_number("SIC_FIRST_SEED", 0));
    let sample = |seed| {
        let source = program(seed);
        let expected = interpret(&source, INPUT, 1_000_000).unwrap_or_else(|why| panic!("{why:?}\n{source}"));
        (write_file(&folder, &format!("seed{seed}.si"), source), expected)
    };
    let samples: Vec<_> = (first..first + env_number("SIC_SEEDS", 1600) / 20).map(sample).collect();
    let trials: Vec<_> = samples.iter().map(|(path, expected)| Trial { path, input: INPUT, expected }).collect();
    let mut routes = LEVELS.map(|level| Route::new(Target::Native, level)).to_vec();
    routes.push(Route::new(Target::Native, "-O2").with("--disable-pass=ssa"));
    routes.push(Route::new(Target::Native, "-O1").with("--passes=dead-instructions,inline"));
    for (route, size) in routes.iter().flat_map(|route| [1, 15, 100].map(|size| (route, size))) {
        expect_none(route.clone().verified().with(format!("--region-size={size}")).failures(&trials));
    }
}
