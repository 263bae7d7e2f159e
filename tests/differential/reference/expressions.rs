//! Evaluates expressions and built-in functions.

use std::cell::Cell;

use super::machine::{Machine, Step, Stop, Variable, View, invalid};
use super::tree::*;
use super::value::{Type, Value};
use crate::common::case::{End, Trap};

const OUT_OF_RANGE: Stop = Stop::End(End::Trap(Trap::Index));

/// Printing is far slower than any other step, in the compiled program too.
const STEPS_TO_PRINT: u64 = 50;

impl Machine<'_> {
    /// `place` is the type that a literal expression takes here.
    pub fn value(&mut self, expression: &Expression, place: Option<Type>) -> Step<Value> {
        self.spend(1)?;
        let place = expression.literal.map(|default| place.unwrap_or(default));
        Ok(match &*expression.form {
            Form::Integer(n) => match Value::from_integer(place.unwrap(), *n) {
                value @ Value::Whole(_, held) if held == *n => value,
                value @ Value::Real(_, held) if held as i128 == *n => value,
                value => return invalid(format!("{n} does not fit {}", value.ty())),
            },
            Form::Float(single, double) => match place {
                Some(Type::Float) if single.is_finite() => Value::Real(Type::Float, f64::from(*single)),
                Some(Type::Double) if double.is_finite() => Value::Real(Type::Double, *double),
                _ => return invalid(format!("{double} is no {place:?}")),
            },
            Form::Bool(b) => Value::Truth(*b),
            Form::Variable(name) => match self.variable(*name)? {
                Variable::Scalar(value) => *value,
                Variable::Elements(_) => return invalid("expected a scalar"),
            },
            Form::Parenthesised(inner) => self.value(inner, place)?,
            Form::Unary(operator, operand) => self.value(operand, place)?.unary(operator)?,
            Form::Binary(Operator::And, left, right) => Value::Truth(self.truth(left)? && self.truth(right)?),
            Form::Binary(Operator::Or, left, right) => Value::Truth(self.truth(left)? || self.truth(right)?),
            Form::Binary(operator, left, count) if operator.is_shift() => {
                self.value(left, place)?.binary(*operator, self.value(count, None)?)?
            }
            Form::Binary(operator, left, right) => {
                let (left, right) = self.pair(left, right, place)?;
                left.binary(*operator, right)?
            }
            Form::Conditional(condition, then, otherwise) => {
                let ty = place.map_or_else(|| self.joint_type(then, otherwise), Ok)?;
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.value_as(chosen, ty)?
            }
            Form::Cast(operand, ty) => self.cast(operand, *ty)?,
            Form::Call(name, arguments) => self.call_named(*name, arguments)?.map_or_else(|| invalid("void"), Ok)?,
            Form::Index(base, index) => {
                let view = self.view(base)?;
                self.element(&view, index)?.get()
            }
            Form::Text(_) | Form::List(_) | Form::Slice(..) => return invalid("expected a scalar"),
        })
    }

    pub fn value_as(&mut self, expression: &Expression, ty: Type) -> Step<Value> {
        let value = self.value(expression, Some(ty))?;
        if value.ty() == ty { Ok(value) } else { invalid(format!("expected {ty}, found {}", value.ty())) }
    }

    pub fn truth(&mut self, expression: &Expression) -> Step<bool> {
        Ok(self.value_as(expression, Type::Bool)? == Value::Truth(true))
    }

    pub fn integer(&mut self, expression: &Expression) -> Step<i128> {
        match self.value(expression, None)? {
            Value::Whole(_, n) => Ok(n),
            _ => invalid("expected an integer"),
        }
    }

    /// Two values of one type, left first.
    pub fn pair(&mut self, left: &Expression, right: &Expression, place: Option<Type>) -> Step<(Value, Value)> {
        let place = if place.is_none() && left.literal.is_some() { Some(self.joint_type(left, right)?) } else { place };
        let left = self.value(left, place)?;
        Ok((left, self.value_as(right, left.ty())?))
    }

    fn cast(&mut self, operand: &Expression, ty: Type) -> Step<Value> {
        let place = match *operand.form {
            Form::Integer(n) if n >= Type::Long.min() => return Ok(Value::from_integer(ty, n)),
            Form::Float(..) => ty.is_float(),
            _ => operand.literal == Some(Type::Int) && matches!(ty, Type::Long | Type::Ulong),
        };
        Ok(self.value(operand, place.then_some(ty))?.cast(ty)?)
    }

    pub fn view(&mut self, expression: &Expression) -> Step<View> {
        match &*expression.form {
            Form::Text(text) => Ok(View::new(Type::Byte, text.iter().map(|&b| Value::Whole(Type::Byte, b.into())))),
            Form::Variable(name) => match self.variable(*name)? {
                Variable::Elements(view) => Ok(view.clone()),
                Variable::Scalar(_) => invalid("expected elements"),
            },
            Form::Parenthesised(inner) => self.view(inner),
            Form::Conditional(condition, then, otherwise) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.view(chosen)
            }
            Form::Slice(base, low, high) => {
                let whole = self.view(base)?;
                let (start, length) = (whole.range.start, whole.range.len() as i128);
                let low = low.as_ref().map_or(Ok(0), |low| self.integer(low))?;
                let high = high.as_ref().map_or(Ok(length), |high| self.integer(high))?;
                if !(0 <= low && low <= high && high <= length) {
                    return Err(OUT_OF_RANGE);
                }
                Ok(View { range: start + low as usize..start + high as usize, ..whole })
            }
            _ => invalid("expected elements"),
        }
    }

    pub fn element<'v>(&mut self, view: &'v View, index: &Expression) -> Step<&'v Cell<Value>> {
        usize::try_from(self.integer(index)?).ok().and_then(|index| view.cells().get(index)).ok_or(OUT_OF_RANGE)
    }

    pub fn call_named(&mut self, name: Name, arguments: &[Expression]) -> Step<Option<Value>> {
        if let Some(function) = self.functions[name] {
            return self.call(function, arguments);
        }
        let program = self.program;
        let length = |n: usize| Value::Whole(Type::Int, n as i128);
        Ok(Some(match (program.names[name].as_str(), arguments) {
            ("len", [elements]) => length(self.view(elements)?.range.len()),
            ("read", [buffer]) => {
                let buffer = self.view(buffer)?;
                let taken = self.input.split_off(..self.input.len().min(buffer.range.len())).unwrap();
                for (cell, &byte) in buffer.cells().iter().zip(taken) {
                    cell.set(Value::Whole(Type::Byte, byte.into()));
                }
                length(taken.len())
            }
            (name @ ("sqrt" | "floor" | "ceil" | "abs"), [operand]) => self.value(operand, None)?.unary(name)?,
            (name @ ("min" | "max"), [a, b]) => {
                let (a, b) = self.pair(a, b, None)?;
                let test = if name == "min" { Operator::Less } else { Operator::Greater };
                if a.binary(test, b)? == Value::Truth(true) { a } else { b }
            }
            (name, [argument]) => return self.call_for_effect(name, argument).map(|()| None),
            (name, _) => return invalid(format!("no function `{name}`")),
        }))
    }

    fn call_for_effect(&mut self, name: &str, argument: &Expression) -> Step<()> {
        let low_byte = |value| if let Value::Whole(_, n) = value { Ok(n as u8) } else { invalid("expected bytes") };
        let bytes = match name {
            "out" => format!("{}\n", self.value(argument, None)?).into_bytes(),
            "put" => vec![low_byte(self.value_as(argument, Type::Byte)?)?],
            "print" => self.view(argument)?.cells().iter().map(|cell| low_byte(cell.get())).collect::<Step<_>>()?,
            "exit" => return Err(Stop::End(End::Exit(low_byte(self.value_as(argument, Type::Int)?)?))),
            _ => return invalid(format!("no function `{name}`")),
        };
        self.output.extend(bytes);
        self.spend(STEPS_TO_PRINT)
    }

    /// Whether this is an array or a slice. Evaluates nothing.
    pub fn has_elements(&mut self, expression: &Expression) -> Step<bool> {
        match &*expression.form {
            Form::Variable(name) => Ok(matches!(self.variable(*name)?, Variable::Elements(_))),
            Form::Parenthesised(inner) | Form::Conditional(_, inner, _) => self.has_elements(inner),
            form => Ok(matches!(form, Form::Text(_) | Form::Slice(..))),
        }
    }

    /// The type of a scalar, or of the elements of an array or slice. Evaluates nothing.
    fn type_of(&mut self, expression: &Expression) -> Step<Type> {
        match &*expression.form {
            Form::Integer(_) => Ok(Type::Int),
            Form::Float(..) => Ok(Type::Double),
            Form::Bool(_) => Ok(Type::Bool),
            Form::Text(_) => Ok(Type::Byte),
            Form::Cast(_, ty) => Ok(*ty),
            Form::Variable(name) => Ok(match self.variable(*name)? {
                Variable::Scalar(value) => value.ty(),
                Variable::Elements(view) => view.ty,
            }),
            Form::Parenthesised(inner) | Form::Unary(_, inner) => self.type_of(inner),
            Form::Index(base, _) | Form::Slice(base, ..) => self.type_of(base),
            Form::Binary(operator, ..) if operator.gives_bool() => Ok(Type::Bool),
            Form::Binary(operator, left, _) if operator.is_shift() => self.type_of(left),
            Form::Binary(_, a, b) | Form::Conditional(_, a, b) => self.joint_type(a, b),
            Form::Call(name, arguments) => {
                match (self.functions[*name], self.program.names[*name].as_str(), arguments.as_slice()) {
                    (Some(function), ..) => function.result.map_or_else(|| invalid("void"), Ok),
                    (_, "len" | "read", _) => Ok(Type::Int),
                    (_, _, [operand]) => self.type_of(operand),
                    (_, _, [a, b]) => self.joint_type(a, b),
                    _ => invalid("no such function"),
                }
            }
            Form::List(_) => invalid("a list is only an initialiser"),
        }
    }

    fn joint_type(&mut self, a: &Expression, b: &Expression) -> Step<Type> {
        joint_literal(a, b).map_or_else(|| self.type_of(if a.literal.is_some() { b } else { a }), Ok)
    }
}
