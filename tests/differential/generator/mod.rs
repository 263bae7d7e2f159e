//! Writes random programs that are valid Si. They nearly always end; the caller drops those that do not.

mod expressions;
mod frames;
mod literals;
mod shapes;
mod statements;

use fastrand::Rng;

use crate::reference::value::Type;

/// What every generated program reads.
pub const INPUT: &[u8] = b"opaque\n";

/// A rough cap on the statements that one call of a function runs.
const FUNCTION_COST: u32 = 700;

/// A program. If `risky`, its last statements may well trap.
pub fn program(rng: &mut Rng, risky: bool) -> String {
    let mut generator = Generator::new(rng);
    for _ in 0..generator.rng.usize(1..5) {
        generator.function();
    }
    generator.main(risky);
    generator.finish()
}

/// A program that only fills in one template, several times. Its edges are too rare among random code.
pub fn drill(rng: &mut Rng, template: usize) -> String {
    let mut generator = Generator::new(rng);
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
    items: Vec<String>,
    functions: Vec<Function>,
    globals: Vec<Variable>,
    n_names: u32,
    /// Whether divisions and indices may go unguarded.
    risky: bool,
    /// Whether only a constant expression will do.
    constant: bool,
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
    result: Option<Option<Type>>,
    cost: u32,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Variable>,
    result: Option<Type>,
    cost: u32,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    kind: Kind,
    writable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Scalar,
    Constant,
    /// A loop's counter, in `0..below`.
    Counter {
        below: u32,
    },
    Array {
        length: u32,
    },
    Slice {
        at_least: u32,
    },
}

impl Variable {
    /// The least length of an array or slice.
    fn length(&self) -> Option<u32> {
        match self.kind {
            Kind::Array { length } | Kind::Slice { at_least: length } => Some(length),
            _ => None,
        }
    }

    fn as_parameter(&self) -> String {
        let (name, ty, access) = (&self.name, self.ty, if self.writable { "" } else { "const " });
        match self.kind {
            Kind::Array { length } => format!("{name}: [{access}{ty}; {length}]"),
            Kind::Slice { .. } => format!("{name}: [{access}{ty}]"),
            _ => format!("{name}: {ty}"),
        }
    }
}

impl Generator {
    fn new(rng: &mut Rng) -> Generator {
        // A program with few types has many variables of each, which then interact.
        let mut types = vec![Type::Int, Type::Bool];
        let n_types = rng.usize(1..7);
        types.extend((0..n_types).map(|_| rng.choice(Type::ALL).unwrap()));
        let mut generator = Generator { rng: rng.fork(), types, ..Generator::default() };
        generator.globals();
        generator
    }

    fn finish(mut self) -> String {
        // Items are visible everywhere, so their order must not matter.
        self.rng.shuffle(&mut self.items);
        format!("// in: {}{}", str::from_utf8(INPUT).unwrap(), self.items.concat())
    }

    fn globals(&mut self) {
        // `zero` is known only at run time, and `hash` gathers values that are too many to print.
        self.items.push("let zero: int = 1;\nlet hash: ulong;\n".into());
        self.constant = true;
        for _ in 0..self.rng.usize(2..8) {
            let (ty, writable) = (self.any_type(), self.chance(60));
            let name = self.name(if writable { "g" } else { "K" });
            let (kind, annotation, value) = if self.chance(35) {
                let length = self.rng.u32(1..10);
                match !writable && self.chance(50) {
                    true => (Kind::Slice { at_least: length }, format!("[const {ty}]"), self.list(ty, length)),
                    false => (Kind::Array { length }, format!("[{ty}; {length}]"), self.list(ty, length)),
                }
            } else {
                (if writable { Kind::Scalar } else { Kind::Constant }, ty.to_string(), self.expression(ty, 2).text)
            };
            let initialiser = if writable && self.chance(20) { String::new() } else { format!(" = {value}") };
            self.items.push(format!("{} {name}: {annotation}{initialiser};\n", if writable { "let" } else { "const" }));
            self.globals.push(Variable { name, ty, kind, writable });
        }
        self.constant = false;
    }

    fn function(&mut self) {
        let n_parameters = if self.chance(20) { self.rng.usize(7..22) } else { self.rng.usize(0..5) };
        let parameters: Vec<Variable> = (0..n_parameters).map(|_| self.parameter()).collect();
        let (name, result) = (self.name("f"), self.chance(85).then(|| self.any_type()));
        let list: Vec<String> = parameters.iter().map(Variable::as_parameter).collect();
        let visibility = if self.chance(20) { "pub " } else { "" };
        let arrow = result.map_or(String::new(), |ty| format!(": {ty}"));
        self.open(format!("{visibility}fn {name}({}){arrow}", list.join(", ")));
        self.body.locals.clone_from(&parameters);
        self.body.result = Some(result);
        // A function with no statements is small enough to inline.
        if result.is_none() || self.chance(70) {
            if self.chance(30) {
                self.enlarge_frame();
            }
            let n_statements = self.rng.u32(1..6);
            self.statements(n_statements, 3);
            self.observe_locals(0, 60);
        }
        if let Some(ty) = result {
            let value = if self.chance(25) { self.call(Some(ty), 2) } else { None };
            let value = value.unwrap_or_else(|| self.expression(ty, 3));
            self.line(format!("return {value};"));
        }
        self.close();
        self.functions.push(Function { name, parameters, result, cost: self.body.cost });
        self.items.push(std::mem::take(&mut self.body).text);
    }

    fn parameter(&mut self) -> Variable {
        let name = self.name("p");
        // An array parameter copies the form of a global, so that every caller has something to pass.
        let model = self.visible(|variable| variable.length().is_some());
        match model.filter(|_| self.chance(30)) {
            Some(model) => {
                let at_least = self.rng.u32(1..=model.length().unwrap());
                let kind = if self.chance(30) { model.kind } else { Kind::Slice { at_least } };
                Variable { name, ty: model.ty, kind, writable: model.writable && self.chance(75) }
            }
            None => Variable { name, ty: self.any_type(), kind: Kind::Scalar, writable: true },
        }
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
            self.declare_scalar();
        }
        for function in self.functions.clone() {
            for _ in 0..self.rng.usize(1..3) {
                let call = self.call_of(&function, 1);
                self.line(if function.result.is_some() { format!("out({call});") } else { format!("{call};") });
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

    /// One of the variables in scope that suit, most often a recent one.
    fn visible(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let found: Vec<&Variable> = self.globals.iter().chain(&self.body.locals).filter(|v| suits(v)).collect();
        let first = if self.rng.bool() { found.len().saturating_sub(3) } else { 0 };
        self.rng.choice(&found[first..]).map(|&variable| variable.clone())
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
