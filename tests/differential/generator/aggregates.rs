//! Declares structs, and writes the values of structs and arrays.

use std::rc::Rc;

use fastrand::Rng;

use super::variables::{Kind, Layout, Struct, Variable};
use super::{Function, Generator};
use crate::reference::value::Type;

/// Each scalar costs the interpreter time whenever it is copied or observed.
const MOST_SCALARS: u32 = 100;
/// A list with more scalars is mostly left out, to keep programs short.
pub const LONGEST_LIST: u32 = 16;

impl Generator {
    /// Also declares a global of the type, so that every caller has one to pass, and two functions: `make_` gives
    /// one that has no zeros to hide a bad copy, and `see_` observes one.
    pub(super) fn declare_struct(&mut self) -> Layout {
        let fields: Vec<(String, Layout)> = self.field_types().into_iter().map(|ty| (self.name("m"), ty)).collect();
        let list: Vec<String> = fields.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let name = self.name("S");
        let layout = Layout::Struct(Rc::new(Struct { name: name.clone(), fields }));
        let (it, cost) = (Variable::new("it".into(), layout.clone(), true), layout.n_scalars());

        let caller = std::mem::take(&mut self.body);
        let (comma, passing) = (self.pick(&["", ","]), self.pick(&["", "&const "]));
        let [make, see] = [(); 2].map(|()| self.pick(&["fn", "fn", "pub fn"]));
        let (filling, hashing) = (self.filling_of(&it, true), self.hashing_of(&it, true));
        self.body = caller;
        self.items.push(format!("struct {name} {{ {}{comma} }}\n", list.join(", ")));
        self.items.push(format!("{make} make_{name}(): {name} {{ let it: {name}; {filling} return it; }}\n"));
        self.items.push(format!("{see} see_{name}(it: {passing}{name}) {{ {hashing} }}\n"));
        let result = Some(layout.clone());
        self.functions.push(Function { name: format!("make_{name}"), parameters: Vec::new(), result, cost });

        self.structs.push(layout.clone());
        self.declare_global(layout.clone(), true);
        layout
    }

    /// The C convention treats structs of up to 16 bytes by the classes of their fields, and copies vary with size.
    fn field_types(&mut self) -> Vec<Layout> {
        let (style, n_fields) = (self.rng.u8(..12), self.rng.usize(1..5));
        let mut field = |_| match style {
            0 => Layout::from(self.pick(&[Type::Byte, Type::Sbyte])).times(self.rng.u32(1..=24 / n_fields as u32)),
            1 => Layout::from(self.pick(&[Type::Byte, Type::Short, Type::Long])).times(self.rng.u32(1..24)),
            2 => self.pick(&[Type::Bool, Type::Sbyte, Type::Byte, Type::Short, Type::Ushort]).into(),
            3 => self.pick(&[Type::Float, Type::Float, Type::Double, Type::Int]).into(),
            4 | 5 => self.pick(&Type::ALL).into(),
            6 => self.any_type().into(),
            _ if self.chance(30) => self.array_type(MOST_SCALARS / 10),
            _ => self.element_type(MOST_SCALARS / 4),
        };
        (0..n_fields).map(&mut field).collect()
    }

    /// A scalar's or a struct's.
    pub(super) fn value_type(&mut self) -> Layout {
        let declared = self.rng.choice(&self.structs).cloned();
        declared.filter(|_| self.chance(35)).unwrap_or_else(|| self.any_type().into())
    }

    /// Any type, with at most this many scalars.
    pub(super) fn element_type(&mut self, most: u32) -> Layout {
        match self.value_type() {
            _ if !self.structs.is_empty() && most > 1 && self.chance(20) => self.array_type(most.min(8)),
            ty if ty.n_scalars() > most => self.any_type().into(),
            ty => ty,
        }
    }

    /// An array's, with at most this many scalars.
    pub(super) fn array_type(&mut self, most: u32) -> Layout {
        let element = self.element_type(most / 2);
        let longest = (most / element.n_scalars()).clamp(1, if most > 12 && self.chance(10) { 99 } else { 12 });
        element.times(self.rng.u32(1..=longest))
    }

    /// An expression for a place of this type, or a list for an array.
    pub(super) fn value(&mut self, layout: &Layout, depth: u32) -> String {
        match layout {
            Layout::Scalar(ty) => self.expression(*ty, depth).text,
            Layout::Array(element, length) => self.list(element, *length),
            Layout::Struct(declared) => self.struct_value(declared, depth.min(2)),
        }
    }

    pub(super) fn list(&mut self, element: &Layout, length: u32) -> String {
        let (plain, pattern) = (self.chance(50), self.rng.fork());
        let mut next = |_| match element.scalar() {
            Some(ty) if plain => self.literal(ty),
            None if plain && self.chance(85) => self.table_entry(element, &mut pattern.clone()),
            _ => self.value(element, 0),
        };
        format!("[{}]", (0..length).map(&mut next).collect::<Vec<_>>().join(", "))
    }

    /// Only literals. `pattern` picks the fields and their order, so that the entries of a table can look alike.
    fn table_entry(&mut self, layout: &Layout, pattern: &mut Rng) -> String {
        match layout {
            Layout::Scalar(ty) => self.literal(*ty),
            Layout::Array(element, length) => {
                format!("[{}]", (0..*length).map(|_| self.table_entry(element, pattern)).collect::<Vec<_>>().join(", "))
            }
            Layout::Struct(declared) => {
                let mut fields: Vec<&(String, Layout)> = declared.fields.iter().collect();
                fields.retain(|(_, ty)| ty.n_scalars() <= LONGEST_LIST && pattern.u8(..5) > 0);
                pattern.shuffle(&mut fields);
                let fields = fields.iter().map(|(name, ty)| format!("{name}: {}", self.table_entry(ty, pattern)));
                format!("{} {{ {} }}", declared.name, fields.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn struct_value(&mut self, declared: &Rc<Struct>, depth: u32) -> String {
        let (layout, constant) = (Layout::Struct(declared.clone()), self.constant);
        let suits = |v: &Variable| v.ty == layout && v.is_struct() && (!constant || v.kind == Kind::Constant);
        let special = match (self.rng.u8(..12), depth.checked_sub(1)) {
            (0, Some(below)) => {
                let condition = self.expression(Type::Bool, below).operand();
                Some(format!("({condition} ? {} : {})", self.value(&layout, below), self.value(&layout, below)))
            }
            (1..4, Some(below)) if !constant => self.call(Some(&layout), below).map(|call| call.text),
            (4, Some(below)) if !constant => self.temporary(suits, below).map(|part| part.name),
            (0..9, _) => self.visible(suits).map(|variable| variable.name),
            _ => None,
        };
        special.unwrap_or_else(|| self.struct_literal(declared, depth))
    }

    fn struct_literal(&mut self, declared: &Struct, depth: u32) -> String {
        let mut fields: Vec<&(String, Layout)> = declared.fields.iter().collect();
        fields.retain(|(_, ty)| self.chance(if ty.n_scalars() > LONGEST_LIST { 25 } else { 80 }));
        if self.chance(60) {
            self.rng.shuffle(&mut fields);
        }
        let mut initialiser = |(name, ty): &(String, Layout)| {
            let depth = if ty.scalar().is_some() { depth.min(1) } else { depth.saturating_sub(1) };
            format!("{name}: {}", self.value(ty, depth))
        };
        format!("{} {{ {} }}", declared.name, fields.into_iter().map(&mut initialiser).collect::<Vec<_>>().join(", "))
    }

    /// Something that may lie in a temporary. It is read-only, and must not outlive its statement.
    pub(super) fn temporary(&mut self, suits: impl Fn(&Variable) -> bool, depth: u32) -> Option<Variable> {
        let chosen = if self.chance(40) { self.part_of_either_array(&suits, depth) } else { None };
        chosen.or_else(|| self.part_of_value(&suits, depth))
    }

    /// A part of `c ? a : b`, where either array may have a name or lie in a temporary.
    fn part_of_either_array(&mut self, suits: &dyn Fn(&Variable) -> bool, depth: u32) -> Option<Variable> {
        let mut array = |suits: &dyn Fn(&Variable) -> bool| {
            let suits = |v: &Variable| v.length().is_some() && suits(v);
            let part = if self.chance(50) { self.part_of_value(&suits, depth) } else { None };
            part.or_else(|| self.visible(suits))
        };
        let one = array(&|v| v.holds(suits))?;
        let other = array(&|v| v.ty == one.ty)?;
        let kind = Kind::Slice { at_least: one.length().min(other.length())? };
        let name = format!("({} ? {} : {})", self.expression(Type::Bool, 0).operand(), one.name, other.name);
        let either = Variable { name, ty: one.ty, kind, writable: false };
        either.holds(suits).then(|| self.descend(either, suits))
    }

    /// A part of the value of any struct expression.
    fn part_of_value(&mut self, suits: &dyn Fn(&Variable) -> bool, depth: u32) -> Option<Variable> {
        let mut wholes: Vec<_> =
            self.structs.iter().map(|ty| Variable::new(String::new(), ty.clone(), false)).collect();
        wholes.retain(|whole| whole.holds(suits));
        let whole = self.rng.choice(wholes)?;
        let call = if self.chance(50) { self.call(Some(&whole.ty), depth) } else { None };
        let name = call.map_or_else(|| self.value(&whole.ty, depth), |call| call.text);
        Some(self.descend(Variable { name, ..whole }, suits))
    }
}
