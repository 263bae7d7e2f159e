//! Random flow graphs, which Si cannot express: loops with several entries, and blocks in any order.
//!
//! Each is written twice: as IR text for sic, and as a Si state machine for the interpreter.

use fastrand::Rng;

use crate::common::route::{Route, Trial};
use crate::common::{temp_dir, write_file};
use crate::reference::interpret;

const VARIABLES: [&str; 5] = ["a", "b", "c", "d", "e"];
const OPERATORS: [(&str, &str); 5] = [("+", "add"), ("-", "sub"), ("*", "mul"), ("^", "xor"), ("&", "and")];
const COMPARISONS: [(&str, &str); 3] = [("<", "less"), (">=", "greater_equal"), ("==", "equal")];

/// What goes wrong when the graphs of these seeds take the routes.
pub fn failures(seeds: std::ops::Range<u64>, routes: &[Route]) -> Vec<String> {
    let folder = temp_dir();
    let sample = |seed| {
        let Twins { si, ir, .. } = Twins::new(seed);
        (write_file(&folder, &format!("graph{seed}.sir"), ir), interpret(&si, b"", 100_000).unwrap())
    };
    let samples: Vec<_> = seeds.map(sample).collect();
    let trials: Vec<Trial> = samples.iter().map(|(path, expected)| Trial { path, input: b"", expected }).collect();
    let failures: Vec<String> = routes.iter().flat_map(|route| route.failures(&trials)).collect();
    if !failures.is_empty() {
        _ = folder.keep();
    }
    failures
}

struct Twins {
    rng: Rng,
    si: String,
    ir: String,
    temporaries: u32,
    blocks: u32,
}

/// One value, as each twin spells it.
struct Value {
    si: String,
    ir: String,
}

impl Twins {
    fn new(seed: u64) -> Twins {
        let mut rng = Rng::with_seed(seed);
        let head = "let cells: [int; 4];\nlet total: int;\n\
            pub fn f(fuel: int, a: int, b: int, c: int, d: int, e: int): int {\n";
        let mut twins =
            Twins { blocks: rng.u32(2..9), rng, si: head.into(), ir: head.replace(";\n", "\n"), temporaries: 0 };
        twins.si += "let state = 0;\nwhile (true) { switch (state) {\n";
        twins.ir += "jump b0\n";
        (0..twins.blocks).for_each(|block| twins.block(block));
        twins.si += "else {\n";
        twins.ir += "done:\n";
        for name in VARIABLES {
            let value = twins.value(name.into(), format!("load {name}"));
            twins.statement(format!("out({name});"), format!("call out({})", value.ir));
        }
        let total = twins.value("total".into(), "load_global total".into());
        twins.statement("return total; } } }".into(), format!("return {}", total.ir));
        twins.statement("}\nfn main(): int {".into(), "}\nfn main(): int {".into());
        for fuel in [3, 10, 25] {
            let arguments = [fuel, 0, 1, 2, 3, 4].map(|most| twins.constant(most / 2..most + 1));
            let (si, ir): (Vec<_>, Vec<_>) = arguments.into_iter().map(|value| (value.si, value.ir)).unzip();
            let result = twins.value(format!("f({})", si.join(", ")), format!("call f({})", ir.join(", ")));
            twins.statement(format!("out({});", result.si), format!("call out({})", result.ir));
        }
        let zero = twins.constant(0..1);
        twins.statement("return 0;\n}".into(), format!("return {}\n}}", zero.ir));
        twins
    }

    fn block(&mut self, block: u32) {
        self.statement(format!("case {block} {{"), format!("b{block}:"));
        for _ in 0..self.rng.u32(..4) {
            self.assignment();
        }
        let targets = [(); 3].map(|()| self.rng.u32(..self.blocks));
        // Every cycle has an edge that goes back, and so runs out of fuel.
        if targets.iter().any(|&target| target <= block) {
            let (fuel, one) = (self.value("fuel".into(), "load fuel".into()), self.constant(1..2));
            let left = self.binary(("-", "sub"), &fuel, &one);
            let is_spent = self.binary(("<", "less"), &left, &one);
            self.statement(
                "fuel -= 1; if (fuel < 1) { state = -1; continue; }".into(),
                format!("store {}, fuel\nbranch {}, done, rest{block}\nrest{block}:", left.ir, is_spent.ir),
            );
        }
        let ([first, second, third], left, right) = (targets, self.operand(), self.operand());
        match self.rng.u8(..5) {
            0 => self.statement(format!("state = {first}; }}"), format!("jump b{first}")),
            1 => self.statement(
                format!("state = {0} == 0 ? {first} : {0} == 1 ? {second} : {third}; }}", left.si),
                format!("switch {}, 0: b{first}, 1: b{second}, else: b{third}", left.ir),
            ),
            _ => {
                let comparison = self.rng.choice(COMPARISONS).unwrap();
                let test = self.binary(comparison, &left, &right);
                self.statement(
                    format!("state = {} ? {first} : {second}; }}", test.si),
                    format!("branch {}, b{first}, b{second}", test.ir),
                );
            }
        }
    }

    fn assignment(&mut self) {
        let mut value = self.operand();
        if self.rng.u8(..3) > 0 {
            let (operator, right) = (self.rng.choice(OPERATORS).unwrap(), self.operand());
            value = self.binary(operator, &value, &right);
        }
        let (place, store) = match self.rng.u8(..6) {
            0 => ("total".into(), format!("store_global {}, total", value.ir)),
            1 => {
                let element = self.element();
                (element.si, format!("store_element {}, {}", element.ir, value.ir))
            }
            _ => {
                let name = self.rng.choice(VARIABLES).unwrap();
                (name.into(), format!("store {}, {name}", value.ir))
            }
        };
        self.statement(format!("{place} = {};", value.si), store);
    }

    fn operand(&mut self) -> Value {
        match self.rng.u8(..8) {
            0 | 1 => self.constant(0..4),
            2 => self.value("total".into(), "load_global total".into()),
            3 => {
                let element = self.element();
                self.value(element.si, format!("load_element int {}", element.ir))
            }
            _ => {
                let name = self.rng.choice(VARIABLES).unwrap();
                self.value(name.into(), format!("load {name}"))
            }
        }
    }

    /// Its IR is a base and an index that has been checked.
    fn element(&mut self) -> Value {
        let (operand, mask, length) = (self.operand(), self.constant(3..4), self.constant(4..5));
        let index = self.binary(("&", "and"), &operand, &mask);
        self.ir += &format!("check_index {}, {}\n", index.ir, length.ir);
        let base = self.value(String::new(), "global_address cells".into());
        Value { si: format!("cells[{}]", index.si), ir: format!("{}, {}", base.ir, index.ir) }
    }

    fn constant(&mut self, among: std::ops::Range<i32>) -> Value {
        let number = self.rng.i32(among);
        self.value(number.to_string(), format!("const_int {number}"))
    }

    fn binary(&mut self, (symbol, name): (&str, &str), left: &Value, right: &Value) -> Value {
        self.value(format!("({} {symbol} {})", left.si, right.si), format!("{name} {}, {}", left.ir, right.ir))
    }

    fn value(&mut self, si: String, instruction: String) -> Value {
        self.temporaries += 1;
        self.ir += &format!("%t{} = {instruction}\n", self.temporaries);
        Value { si, ir: format!("%t{}", self.temporaries) }
    }

    fn statement(&mut self, si: String, ir: String) {
        self.si += &(si + "\n");
        self.ir += &(ir + "\n");
    }
}
