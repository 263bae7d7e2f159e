//! Writes random programs that are valid Si. They nearly always end; the caller drops those that do not.

mod aggregates;
mod calls;
mod expressions;
mod frames;
mod hiding;
mod literals;
mod observations;
mod shapes;
mod statements;
mod variables;

use fastrand::Rng;

use crate::reference::value::Type;
use aggregates::LONGEST_LIST;
use variables::{Kind, Layout, Variable};

/// What every generated program reads.
pub const INPUT: &[u8] = b"opaque\n";

/// A rough cap on the statements that one call of a function runs.
const FUNCTION_COST: u32 = 700;

/// A program. If `risky`, its last statements may well trap.
pub fn program(rng: &mut Rng, risky: bool) -> String {
    let n_structs = if rng.u8(..4) == 0 { 0 } else { rng.usize(1..4) };
    let mut generator = Generator::new(rng, n_structs);
    for _ in 0..generator.rng.usize(1..5) {
        generator.function();
    }
    generator.main(risky);
    generator.finish()
}

/// A program that only fills in one template, several times. Its edges are too rare among random code.
pub fn drill(rng: &mut Rng, template: usize) -> String {
    let mut generator = Generator::new(rng, 0);
    generator.types = Type::ALL.to_vec();
    generator.open_main();
    for risky in [false, false, false, true, true] {
        (generator.risky, generator.body.cost) = (risky, 0);
        generator.shape_number(template);
        generator.line("out(hash);");
    }
    generator.close_main("return 0;");
    generator.finish()
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    types: Vec<Type>,
    /// While there are none, arrays hold only scalars.
    structs: Vec<Layout>,
    items: Vec<String>,
    functions: Vec<Function>,
    globals: Vec<Variable>,
    n_names: u32,
    /// Whether divisions and indices may go unguarded.
    risky: bool,
    /// Whether only a constant expression will do.
    constant: bool,
    /// Whether most indices and bounds are literals, so that arrays can be split into variables.
    fixed_places: bool,
    body: Body,
}

/// The item being written.
#[derive(Default)]
struct Body {
    text: String,
    locals: Vec<Variable>,
    /// Variables that are in scope throughout, but that random code sees only for a while after each assignment.
    declared_early: Vec<Variable>,
    /// For each open block, the number of locals outside it.
    blocks: Vec<usize>,
    /// For each open loop, its label and the most times that it goes round.
    loops: Vec<(Option<String>, u32)>,
    /// `None` where no `return` is wanted.
    result: Option<Option<Layout>>,
    cost: u32,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Variable>,
    result: Option<Layout>,
    cost: u32,
}

impl Generator {
    fn new(rng: &mut Rng, n_structs: usize) -> Generator {
        // A program with few types has many variables of each, which then interact.
        let mut types = vec![Type::Int, Type::Bool];
        let n_types = rng.usize(1..7);
        types.extend((0..n_types).map(|_| rng.choice(Type::ALL).unwrap()));
        let mut generator =
            Generator { rng: rng.fork(), types, fixed_places: rng.u8(..4) == 0, ..Generator::default() };
        generator.globals(n_structs);
        generator
    }

    fn finish(mut self) -> String {
        // Items are visible everywhere, so their order must not matter.
        self.rng.shuffle(&mut self.items);
        let source = format!("// in: {}{}", str::from_utf8(INPUT).unwrap(), self.items.concat());
        if self.chance(20) { hiding::hide_built_ins(&mut self.rng, &source) } else { source }
    }

    fn globals(&mut self, n_structs: usize) {
        // `zero` is known only at run time, and `hash` gathers values that are too many to print.
        self.items.push("let zero: int = 1;\nlet hash: ulong;\n".into());
        for _ in 0..n_structs {
            self.declare_struct();
        }
        for _ in 0..self.rng.usize(2..8) {
            let layout = if self.chance(35) { self.array_type(40) } else { self.value_type() };
            let writable = self.chance(60);
            self.declare_global(layout, writable);
        }
    }

    fn declare_global(&mut self, layout: Layout, writable: bool) {
        let mut global = Variable::new(self.name(if writable { "g" } else { "K" }), layout.clone(), writable);
        let mut annotation = layout.to_string();
        match global.kind {
            _ if writable => {}
            Kind::Array { length } if self.chance(50) => {
                (global.kind, annotation) = (Kind::Slice { at_least: length }, format!("[const {}]", global.ty));
            }
            Kind::Single => global.kind = Kind::Constant,
            _ => {}
        }
        let risky = std::mem::take(&mut self.risky);
        self.constant = true;
        let is_zero = writable && self.chance(if layout.n_scalars() > LONGEST_LIST { 50 } else { 20 });
        let initialiser = if is_zero { String::new() } else { format!(" = {}", self.value(&layout, 2)) };
        (self.constant, self.risky) = (false, risky);
        let keyword = if writable { "let" } else { "const" };
        self.items.push(format!("{keyword} {}: {annotation}{initialiser};\n", global.name));
        self.globals.push(global);
    }

    fn function(&mut self) {
        let n_parameters = if self.chance(20) { self.rng.usize(7..22) } else { self.rng.usize(0..5) };
        let parameters: Vec<Variable> = (0..n_parameters).map(|_| self.parameter()).collect();
        let (name, result) = (self.name("f"), self.chance(85).then(|| self.value_type()));
        let list: Vec<String> = parameters.iter().map(Variable::as_parameter).collect();
        let visibility = if self.chance(20) { "pub " } else { "" };
        let arrow = result.as_ref().map_or(String::new(), |ty| format!(": {ty}"));
        self.open(format!("{visibility}fn {name}({}){arrow}", list.join(", ")));
        self.body.locals.clone_from(&parameters);
        self.body.result = Some(result.clone());
        // A function with no statements is small enough to inline.
        if result.is_none() || self.chance(70) {
            if self.chance(30) {
                self.enlarge_frame();
            }
            let n_statements = self.rng.u32(1..6);
            self.statements(n_statements, 3);
            self.observe_locals(0, 60);
        }
        if let Some(ty) = &result {
            let value = if self.chance(25) { self.call(Some(ty), 2) } else { None };
            let value = value.map_or_else(|| self.value(ty, 3), |call| call.text);
            self.line(format!("return {value};"));
        }
        self.close();
        self.functions.push(Function { name, parameters, result, cost: self.body.cost });
        self.items.push(std::mem::take(&mut self.body).text);
    }

    fn open_main(&mut self) {
        self.open("fn main(): int");
        self.line(format!("let input: [byte; 16];\n    zero = read(input) - {};", INPUT.len()));
        if self.chance(30) {
            self.enlarge_frame();
        }
    }

    fn close_main(&mut self, ending: &str) {
        self.line(ending);
        self.close();
        self.items.push(std::mem::take(&mut self.body).text);
    }

    fn main(&mut self, risky: bool) {
        self.open_main();
        for _ in 0..3 {
            self.declare_single();
        }
        for function in self.functions.clone() {
            for _ in 0..self.rng.usize(1..3) {
                let call = self.call_of(&function, 1);
                self.line(match &function.result {
                    Some(Layout::Scalar(_)) => format!("out({call});"),
                    Some(ty) => format!("see_{ty}({call});"),
                    None => format!("{call};"),
                });
            }
        }
        self.body.cost = 0;
        self.statements(3, 3);
        for _ in 0..self.rng.usize(2..5) {
            self.shape();
        }
        self.observe_locals(0, 100);
        for global in self.globals.clone().iter().filter(|global| global.writable) {
            self.observe(global);
        }
        self.line("out(hash);");
        if risky {
            (self.risky, self.body.cost) = (true, 0);
            for _ in 0..3 {
                if self.chance(70) {
                    self.shape()
                } else {
                    self.statements(2, 2)
                }
                self.line("out(hash);");
            }
        }
        let status = self.expression(Type::Int, 2);
        let ending = if self.chance(15) { format!("exit({status}); return 0;") } else { format!("return {status};") };
        self.close_main(&ending);
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.body.text += &format!("{}{}\n", "    ".repeat(self.body.blocks.len()), text.as_ref());
        self.body.cost += self.repeats();
    }

    fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()).trim_start());
        self.body.blocks.push(self.body.locals.len());
    }

    fn close(&mut self) {
        self.body.locals.truncate(self.body.blocks.pop().unwrap());
        self.line("}");
    }

    /// The most times that one call runs the current line.
    fn repeats(&self) -> u32 {
        self.body.loops.iter().map(|(_, rounds)| rounds).product()
    }

    fn can_afford(&self, cost: u32) -> bool {
        self.body.cost + cost * self.repeats() < FUNCTION_COST
    }

    fn name(&mut self, prefix: &str) -> String {
        self.n_names += 1;
        format!("{prefix}{}", self.n_names)
    }

    fn any_type(&mut self) -> Type {
        self.type_where(|_| true)
    }

    fn integer_type(&mut self) -> Type {
        self.type_where(Type::is_integer)
    }

    fn number_type(&mut self) -> Type {
        self.type_where(|ty| ty != Type::Bool)
    }

    /// One of this program's types if one suits, else any that does.
    fn type_where(&mut self, suits: impl Fn(Type) -> bool) -> Type {
        let among = |types: &[Type]| types.iter().copied().filter(|&ty| suits(ty)).collect::<Vec<_>>();
        self.rng.choice(among(&self.types)).or_else(|| self.rng.choice(among(&Type::ALL))).unwrap()
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.rng.choice(choices).unwrap()
    }
}
