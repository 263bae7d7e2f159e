//! Statements that make values show in the output, and others that fill arrays and structs with values worth showing.

use super::Generator;
use super::variables::{Kind, Layout, Variable};
use crate::reference::value::Type;

/// Up to this many scalars may each get a statement, which leaves all their places constant.
const MOST_SPELLED_OUT: u32 = 8;
const FEW_VALUES: usize = 11;

/// What to do to every scalar of a variable.
#[derive(Clone, Copy)]
enum Visit {
    Hash,
    Fill,
}

impl Generator {
    /// Observes this share of the locals from the `first` on. The others may be dead.
    pub(super) fn observe_locals(&mut self, first: usize, percent: u32) {
        let mut locals = self.body.locals[first..].to_vec();
        locals.retain(|_| self.chance(percent));
        let observations: Vec<String> = locals.iter().map(|local| self.observation_of(local)).collect();
        for row in observations.chunks(3) {
            self.line(row.join(" "));
        }
    }

    pub(super) fn observe(&mut self, variable: &Variable) {
        let observation = self.observation_of(variable);
        self.line(observation);
    }

    fn observation_of(&mut self, variable: &Variable) -> String {
        match (variable.ty.scalar(), variable.length()) {
            (Some(ty), None) => self.observation(ty, &variable.name),
            _ => self.hashing_of(variable, false),
        }
    }

    /// A statement that makes the value `operand` show in the output.
    pub(super) fn observation(&mut self, ty: Type, operand: &str) -> String {
        let prints =
            self.repeats() == 1 && (self.body.result.is_none() || self.chance(if ty.is_float() { 50 } else { 15 }));
        if prints { format!("out({operand});") } else { hashing(ty, operand) }
    }

    /// If `by_fields`, a struct is not just handed to its own function.
    pub(super) fn hashing_of(&mut self, variable: &Variable, by_fields: bool) -> String {
        self.visit(variable, Visit::Hash, by_fields)
    }

    pub(super) fn filling_of(&mut self, variable: &Variable, by_fields: bool) -> String {
        self.visit(variable, Visit::Fill, by_fields)
    }

    /// Fills an array of any length. Most often it draws on a few values, so that equal ones and edges meet.
    pub(super) fn scattering(&mut self, ty: Type, array: &str) -> String {
        let (table, at) = (self.name("e"), self.name("e"));
        if ty.is_integer() && self.chance(40) {
            let element = format!("(({at} * {at} + {at}) as ulong * {} >> 9) as {ty}", self.rng.u64(..));
            return format!("for ({at} in 0..len({array})) {{ {array}[{at}] = {element}; }}");
        }
        let mut values: Vec<String> = (0..FEW_VALUES).map(|_| self.literal(ty)).collect();
        if ty.is_float() && self.chance(60) {
            values.splice(..5, ["0.0", "-0.0", "0.0", "-0.0", self.pick(&["nan", "1"])].map(String::from));
            self.rng.shuffle(&mut values);
        }
        let element = format!("{table}[({at} + {at} / {}) % {FEW_VALUES}]", self.rng.u8(3..12));
        let filling = format!("for ({at} in 0..len({array})) {{ {array}[{at}] = {element}; }}");
        format!("let {table}: [{ty}; {FEW_VALUES}] = [{}]; {filling}", values.join(", "))
    }

    fn visit(&mut self, variable: &Variable, visit: Visit, by_fields: bool) -> String {
        let n_scalars = variable.ty.n_scalars() * variable.length().unwrap_or(1);
        self.body.cost += n_scalars * self.repeats();
        self.visit_parts(variable, visit, by_fields)
    }

    fn visit_parts(&mut self, Variable { name, ty, kind, .. }: &Variable, visit: Visit, by_fields: bool) -> String {
        let (spells_out, counter) = (self.fixed_places || self.chance(50), self.name("e"));
        let mut part =
            |path: String, layout: &Layout| self.visit_parts(&Variable::new(path, layout.clone(), true), visit, false);
        match (*kind, ty, visit) {
            (Kind::Array { length }, ..) if spells_out && length * ty.n_scalars() <= MOST_SPELLED_OUT => {
                (0..length).map(|index| part(format!("{name}[{index}]"), ty)).collect::<Vec<_>>().join(" ")
            }
            (Kind::Array { .. } | Kind::Slice { .. }, ..) => {
                format!("for ({counter} in 0..len({name})) {{ {} }}", part(format!("{name}[{counter}]"), ty))
            }
            (_, Layout::Scalar(ty), Visit::Hash) => hashing(*ty, name),
            (_, Layout::Scalar(ty), Visit::Fill) => filling(*ty, name),
            (_, Layout::Struct(declared), _) if by_fields || (spells_out && ty.n_scalars() <= MOST_SPELLED_OUT) => {
                let fields = declared.fields.iter().map(|(field, layout)| part(format!("{name}.{field}"), layout));
                fields.collect::<Vec<_>>().join(" ")
            }
            (.., Visit::Hash) => format!("see_{ty}({name});"),
            (.., Visit::Fill) => format!("{name} = make_{ty}();"),
        }
    }
}

/// The operand comes first, so that what a call in it adds to the hash is kept.
pub fn hashing(ty: Type, operand: &str) -> String {
    match ty.is_float() {
        true => format!("hash = ({operand} * 1048576) as long as ulong + hash * 31;"),
        false => format!("hash = {operand} as ulong + hash * 31;"),
    }
}

/// As [`hashing`], but it also tells apart zero, negative zero and NaN.
pub fn exact_hashing(ty: Type, operand: &str) -> String {
    match ty.is_float() {
        true => format!("hash = (({operand} + copysign(3, {operand})) * 1048576) as long as ulong + hash * 31;"),
        false => hashing(ty, operand),
    }
}

fn filling(ty: Type, target: &str) -> String {
    let value = match ty {
        Type::Bool => "hash >> 62 != 0".into(),
        Type::Float | Type::Double => format!("(hash >> 54) as {ty} / 7"),
        _ => format!("(hash ^ hash >> 40) as {ty}"),
    };
    format!("hash = hash * 0x5851F42D4C957F2D + 77; {target} = {value};")
}
