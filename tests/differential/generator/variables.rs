//! Types and variables. A field, a row or an element that is a struct counts as a variable whose name is a path, so
//! all code that uses variables uses those too.

use std::fmt;
use std::rc::Rc;

use super::Generator;
use crate::reference::value::Type;

#[derive(Clone, PartialEq)]
pub enum Layout {
    Scalar(Type),
    Struct(Rc<Struct>),
    Array(Rc<Layout>, u32),
}

pub struct Struct {
    pub name: String,
    pub fields: Vec<(String, Layout)>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// For an array or slice, that of its elements.
    pub ty: Layout,
    pub kind: Kind,
    pub writable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A scalar or a struct.
    Single,
    /// Likewise, and fit for a constant expression.
    Constant,
    /// A parameter that refers to a struct.
    Reference,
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

impl Layout {
    pub fn scalar(&self) -> Option<Type> {
        if let Layout::Scalar(ty) = *self { Some(ty) } else { None }
    }

    pub fn n_scalars(&self) -> u32 {
        match self {
            Layout::Scalar(_) => 1,
            Layout::Struct(declared) => declared.fields.iter().map(|(_, field)| field.n_scalars()).sum(),
            Layout::Array(element, length) => element.n_scalars() * length,
        }
    }

    pub fn times(self, length: u32) -> Layout {
        Layout::Array(Rc::new(self), length)
    }
}

impl From<Type> for Layout {
    fn from(ty: Type) -> Layout {
        Layout::Scalar(ty)
    }
}

impl PartialEq<Type> for Layout {
    fn eq(&self, ty: &Type) -> bool {
        self.scalar() == Some(*ty)
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Struct) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Layout::Scalar(ty) => ty.fmt(f),
            Layout::Struct(declared) => f.write_str(&declared.name),
            Layout::Array(element, length) => write!(f, "[{element}; {length}]"),
        }
    }
}

impl Variable {
    pub fn new(name: String, layout: impl Into<Layout>, writable: bool) -> Variable {
        match layout.into() {
            Layout::Array(element, length) => {
                Variable { name, ty: Layout::clone(&element), kind: Kind::Array { length }, writable }
            }
            ty => Variable { name, ty, kind: Kind::Single, writable },
        }
    }

    /// The least length of an array or slice.
    pub fn length(&self) -> Option<u32> {
        match self.kind {
            Kind::Array { length } | Kind::Slice { at_least: length } => Some(length),
            _ => None,
        }
    }

    pub fn is_struct(&self) -> bool {
        self.length().is_none() && matches!(self.ty, Layout::Struct(_))
    }

    pub fn is_part(&self) -> bool {
        self.name.contains(['.', '['])
    }

    pub fn as_parameter(&self) -> String {
        let (name, ty, access) = (&self.name, &self.ty, if self.writable { "" } else { "const " });
        match self.kind {
            Kind::Array { length } => format!("{name}: [{access}{ty}; {length}]"),
            Kind::Slice { .. } => format!("{name}: [{access}{ty}]"),
            Kind::Reference => format!("{name}: &{access}{ty}"),
            _ => format!("{name}: {ty}"),
        }
    }

    /// Its fields with their names, or else an element that is not a scalar. They have no paths yet.
    fn parts(&self) -> Vec<(Option<&str>, Variable)> {
        let part = |layout: &Layout| match Variable::new(String::new(), layout.clone(), self.writable) {
            part if (self.kind, part.kind) == (Kind::Constant, Kind::Single) => Variable { kind: self.kind, ..part },
            part => part,
        };
        match (&self.ty, self.length()) {
            (Layout::Scalar(_), _) => Vec::new(),
            (Layout::Struct(declared), None) => {
                declared.fields.iter().map(|(name, field)| (Some(name.as_str()), part(field))).collect()
            }
            (element, _) => vec![(None, part(element))],
        }
    }

    /// Whether it suits, or has a part that does.
    pub fn holds(&self, suits: &dyn Fn(&Variable) -> bool) -> bool {
        suits(self) || self.parts().iter().any(|(_, part)| part.holds(suits))
    }
}

impl Generator {
    /// Something in scope that suits, most often a recent variable or a part of one.
    pub(super) fn visible(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let found: Vec<&Variable> = self.globals.iter().chain(&self.body.locals).filter(|v| v.holds(&suits)).collect();
        let first = if self.rng.bool() { found.len().saturating_sub(3) } else { 0 };
        let whole = Variable::clone(self.rng.choice(&found[first..])?);
        Some(self.descend(whole, &suits))
    }

    /// `whole` or a part of it, whichever suits. One must.
    pub(super) fn descend(&mut self, whole: Variable, suits: &dyn Fn(&Variable) -> bool) -> Variable {
        let mut parts = whole.parts();
        parts.retain(|(_, part)| part.holds(suits));
        if parts.is_empty() || (suits(&whole) && self.chance(30)) {
            return whole;
        }
        let (field, part) = parts.swap_remove(self.rng.usize(..parts.len()));
        let name = match field {
            Some(field) => format!("{}.{field}", whole.name),
            None => self.element_of(&whole, 0),
        };
        self.descend(Variable { name, ..part }, suits)
    }
}
