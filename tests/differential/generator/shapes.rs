//! Fills in the templates of the `.txt` files here: the forms of code that optimisers get wrong.

use std::ops::Range;
use std::sync::LazyLock;

use super::Generator;
use super::expressions::COMPARISONS;
use super::observations::{exact_hashing, hashing};
use super::variables::{Layout, Variable};
use crate::reference::value::Type;

static SHAPES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let files = [
        include_str!("shapes.txt"),
        include_str!("aggregate_shapes.txt"),
        include_str!("branch_shapes.txt"),
        include_str!("call_shapes.txt"),
        include_str!("memory_shapes.txt"),
        include_str!("vector_shapes.txt"),
        include_str!("register_shapes.txt"),
        include_str!("selection_shapes.txt"),
    ];
    files.iter().flat_map(|file| file.split("\n== ").skip(1)).collect()
});

/// How the lines that go to the top level begin. `global` stands for `let`.
const ITEMS: [&str; 5] = ["fn ", "$pub fn ", "const ", "struct ", "global "];

/// Few are long enough for the body of a vector loop to be repeated, as the interpreter is slow on those.
const LONG_LENGTHS: [Range<u32>; 8] = [2..10, 8..20, 16..36, 16..36, 32..48, 32..48, 64..80, 128..280];

/// What one use of a template holds fixed.
struct Bindings {
    suffix: String,
    types: Vec<(&'static str, Layout)>,
    length: u32,
    long_length: u32,
    divisor: String,
}

impl Generator {
    pub(super) fn shape(&mut self) {
        let number = self.rng.usize(..SHAPES.len());
        self.shape_number(number);
    }

    /// The templates are numbered round and round.
    pub(super) fn shape_number(&mut self, number: usize) {
        let template = SHAPES[number % SHAPES.len()];
        let scalars = [
            ("I", self.integer_type()),
            ("J", self.integer_type()),
            ("S", self.type_where(Type::is_signed)),
            ("U", self.type_where(|ty| ty.is_integer() && !ty.is_signed())),
            ("W", self.type_where(|ty| matches!(ty, Type::Int | Type::Uint))),
            ("F", self.type_where(Type::is_float)),
            ("N", self.number_type()),
            ("T", self.any_type()),
        ];
        let divisor = self.divisor(scalars[0].1);
        let mut types = scalars.map(|(name, ty)| (name, ty.into())).to_vec();
        if ["$R", "{R", "$E", "{E"].iter().any(|mention| template.contains(mention)) {
            let declared = self.rng.choice(&self.structs).cloned().filter(|_| self.chance(30));
            types.push(("R", declared.unwrap_or_else(|| self.declare_struct())));
            types.push(("E", self.element_type(12)));
        }
        let long_lengths = self.rng.choice(LONG_LENGTHS).unwrap();
        let (length, long_length) = (self.rng.u32(3..10), self.rng.u32(long_lengths));
        let bindings = Bindings { suffix: self.name("_"), types, length, long_length, divisor };
        let mut lines = template.lines().skip(1).filter(|line| !line.is_empty()).peekable();
        self.body.cost += 40 * self.repeats();

        let caller = std::mem::take(&mut self.body);
        while lines.peek().is_some_and(|line| ITEMS.iter().any(|start| line.starts_with(start)))
            || !self.body.blocks.is_empty()
        {
            self.template_line(lines.next().unwrap(), &bindings);
        }
        self.items.push(std::mem::replace(&mut self.body, caller).text);

        // Most templates loop, which counts toward the cost of the random code in them.
        self.body.loops.push((None, 4));
        self.open("");
        for line in lines {
            self.template_line(line, &bindings);
        }
        self.close();
        self.body.loops.pop();
    }

    fn template_line(&mut self, template: &str, bindings: &Bindings) {
        let template = template.trim();
        if template == "}" {
            return self.close();
        }
        if template == "$statement" {
            return if self.chance(50) { self.assignment() } else { self.effect() };
        }
        let chosen: String = template.split('`').enumerate().map(|(n, part)| self.choose(part, n % 2 == 1)).collect();
        let line = self.fill(&chosen, bindings);
        if let Some(global) = line.strip_prefix("global ") {
            return self.line(format!("let {global}"));
        }
        match line.strip_suffix(" {") {
            Some(head) => self.open(head),
            None => self.line(line.trim_start()),
        }
        // Random expressions may read the template's scalars, but never assign them.
        if line.starts_with("let ") || (line.contains("fn ") && line.ends_with('{')) {
            let words: Vec<&str> = line.split([' ', '(', ')', ',', ';']).collect();
            let scalars = words.windows(2).filter_map(|pair| Some((pair[0].strip_suffix(':')?, Type::named(pair[1])?)));
            let named = scalars.filter(|(name, _)| !name.is_empty());
            self.body.locals.extend(named.map(|(name, ty)| Variable::new(name.into(), ty, false)));
        }
    }

    fn choose<'a>(&mut self, part: &'a str, is_choice: bool) -> &'a str {
        if !is_choice {
            return part;
        }
        let options = part.split('#').map(str::trim);
        let allowed = options
            .filter_map(|option| option.strip_prefix("risky ").map_or(Some(option), |rest| self.risky.then_some(rest)));
        self.pick(&allowed.collect::<Vec<_>>())
    }

    fn fill(&mut self, mut template: &str, bindings: &Bindings) -> String {
        let mut text = String::new();
        while let Some(at) = template.find(['@', '$']) {
            let (sigil, rest) = template[at..].split_at(1);
            let (word, mut rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len()));
            text += &template[..at];
            let type_of = |name: &str| {
                bindings
                    .types
                    .iter()
                    .find(|entry| entry.0 == name)
                    .map(|entry| entry.1.clone())
                    .or(Type::named(name).map(Layout::from))
            };
            text += &match (sigil, word, type_of(word)) {
                ("@", ..) => format!("{word}{}", bindings.suffix),
                (.., Some(ty)) => ty.to_string(),
                (_, "n", _) => bindings.length.to_string(),
                (_, "m", _) => bindings.long_length.to_string(),
                (_, "d", _) => bindings.divisor.clone(),
                (_, "pub", _) => self.pick(&["", "", "pub"]).into(),
                (_, "compare", _) => self.pick(&COMPARISONS).into(),
                _ => {
                    let argument;
                    (argument, rest) = split_braces(rest);
                    let (ty, operand) = argument.split_once(' ').unwrap_or((argument, ""));
                    let operand = self.fill(operand, bindings);
                    self.hole(word, type_of(ty).unwrap(), operand, bindings.length)
                }
            };
            template = rest;
        }
        text + template
    }

    fn hole(&mut self, word: &str, ty: Layout, operand: String, length: u32) -> String {
        let place = Variable::new(operand.clone(), ty.clone(), true);
        match (word, ty.scalar()) {
            ("list", _) => self.list(&ty, length),
            ("change", _) => self.change_of(place),
            ("fill", _) => self.filling_of(&place, false),
            ("hash", None) => self.hashing_of(&place, false),
            ("expression", None) => self.value(&ty, 1),
            (_, scalar) => self.scalar_hole(word, scalar.unwrap(), operand, length),
        }
    }

    fn scalar_hole(&mut self, word: &str, ty: Type, operand: String, length: u32) -> String {
        match word {
            "wrapped" => ty.wrap(operand.parse().unwrap()).to_string(),
            "hexadecimal" => self.hexadecimal_float(ty),
            "literal" => self.literal(ty),
            "divisor" => self.divisor(ty),
            "min" => ty.min().to_string(),
            "max" => ty.max().to_string(),
            "op" if ty.is_float() => self.pick(&["+", "-", "*"]).into(),
            "op" => self.pick(&["+", "+", "-", "*", "^", "&", "|"]).into(),
            "edge" => self.opaque(ty).operand(),
            "value" => self.disguise(ty, operand).operand(),
            "small" | "upto" => {
                let value = self.rng.u32(..=if word == "small" { length } else { operand.parse().unwrap() });
                self.disguise(ty, value.to_string()).operand()
            }
            "expression" => self.typed(ty, 2).operand(),
            "hash" => hashing(ty, &format!("({operand})")),
            "exact" => exact_hashing(ty, &format!("({operand})")),
            "scatter" => self.scattering(ty, &operand),
            "digest" => {
                let counter = self.name("e");
                let each = exact_hashing(ty, &format!("{operand}[{counter}]"));
                format!("for ({counter} in 0..len({operand})) {{ {each} }}")
            }
            _ => panic!("no hole is called ${word}"),
        }
    }
}

/// What is in the braces that open `text`, and what follows them.
fn split_braces(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let close = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    });
    (&text[1..close.unwrap()], &text[close.unwrap() + 1..])
}
