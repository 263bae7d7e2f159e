//! Works out the types that annotations name, and those that expressions have.

use std::rc::Rc;

use super::machine::{Machine, OUT_OF_RANGE, Step, Variable, invalid};
use super::memory::{Layout, Place, Struct};
use super::tree::*;
use super::value::{Type, Value};

impl Machine<'_> {
    /// Evaluates any lengths. A slice gets the length 0.
    pub fn annotated_layout(&mut self, annotation: &Annotation) -> Step<Layout> {
        Ok(match annotation {
            Annotation::Named(name) | Annotation::Reference(name) => self.named_layout(*name)?,
            Annotation::Slice(element) => Layout::Array(Rc::new(self.annotated_layout(element)?), 0),
            Annotation::Array(element, length) => {
                let Value::Whole(_, length) = self.value_as(length, Type::Int)? else { unreachable!() };
                Layout::Array(Rc::new(self.annotated_layout(element)?), length.try_into().or(Err(OUT_OF_RANGE))?)
            }
        })
    }

    /// A struct hides a built-in type.
    pub fn named_layout(&mut self, name: Name) -> Step<Layout> {
        if let Some(known) = &self.types[name] {
            return Ok(known.clone());
        }
        let (program, text) = (self.program, &self.program.names[name]);
        let layout = match (program.structs.iter().find(|declared| declared.name == name), Type::named(text)) {
            (Some(declared), _) => {
                let resolve = |(field, annotation): &(Name, _)| Ok((*field, self.annotated_layout(annotation)?));
                let fields = declared.fields.iter().map(resolve).collect::<Step<_>>()?;
                Layout::Struct(Rc::new(Struct { name, fields }))
            }
            (None, Some(ty)) => Layout::Scalar(ty),
            (None, None) => return invalid(format!("no type `{text}`")),
        };
        self.types[name] = Some(layout.clone());
        Ok(layout)
    }

    /// Evaluates nothing, so a slice's length is not to be trusted.
    pub fn layout_of(&mut self, expression: &Expression) -> Step<Layout> {
        let scalar = |ty| Ok(Layout::Scalar(ty));
        match &*expression.form {
            Form::Integer(_) => scalar(Type::Int),
            Form::Float(..) => scalar(Type::Double),
            Form::Bool(_) => scalar(Type::Bool),
            Form::Text(text) => Ok(Place::text(text).layout),
            Form::Cast(_, ty) => scalar(*ty),
            Form::Struct(name, _) => self.named_layout(*name),
            Form::Variable(name) => match self.variable(*name)? {
                Variable::Scalar(value) => scalar(value.ty()),
                Variable::Place(place) => Ok(place.layout.clone()),
            },
            Form::Parenthesised(inner) | Form::Unary(_, inner) | Form::Slice(inner, ..) => self.layout_of(inner),
            Form::Index(base, _) => match self.layout_of(base)? {
                Layout::Array(element, _) => Ok(Layout::clone(&element)),
                _ => invalid("expected an array"),
            },
            Form::Field(base, name) => match self.layout_of(base)?.field(*name) {
                Some((layout, _)) => Ok(layout.clone()),
                None => invalid("no such field"),
            },
            Form::Binary(operator, ..) if operator.gives_bool() => scalar(Type::Bool),
            Form::Binary(operator, left, _) if operator.is_shift() => self.layout_of(left),
            Form::Binary(_, a, b) | Form::Conditional(_, a, b) => self.joint_layout(a, b),
            Form::Call(name, arguments) => {
                match (&self.functions[*name], self.program.names[*name].as_str(), arguments.as_slice()) {
                    (Some(callee), ..) => callee.result.clone().map_or_else(|| invalid("void"), Ok),
                    (_, "len" | "read" | "popcount" | "clz" | "ctz", _) => scalar(Type::Int),
                    (_, "sqrt" | "floor" | "ceil" | "trunc", [x]) if x.literal.is_some() => scalar(Type::Double),
                    (_, _, [operand]) => self.layout_of(operand),
                    (_, _, [a, b]) => self.joint_layout(a, b),
                    _ => invalid("no such function"),
                }
            }
            Form::List(_) => invalid("a list is only an initialiser"),
        }
    }

    /// The type of two operands or arms, of which either may be a literal expression.
    pub fn joint_type(&mut self, a: &Expression, b: &Expression) -> Step<Type> {
        if let Layout::Scalar(ty) = self.joint_layout(a, b)? { Ok(ty) } else { invalid("expected a scalar") }
    }

    fn joint_layout(&mut self, a: &Expression, b: &Expression) -> Step<Layout> {
        match joint_literal(a, b) {
            Some(ty) => Ok(Layout::Scalar(ty)),
            None => self.layout_of(if a.literal.is_some() { b } else { a }),
        }
    }
}
