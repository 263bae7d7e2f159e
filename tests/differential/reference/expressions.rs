//! Evaluates scalar expressions.

use super::machine::{Machine, Step, Variable, invalid};
use super::memory::Layout;
use super::tree::*;
use super::value::{Type, Value};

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
                Some(Type::Float) if single.is_finite() == double.is_finite() => {
                    Value::Real(Type::Float, f64::from(*single))
                }
                Some(Type::Double) => Value::Real(Type::Double, *double),
                _ => return invalid(format!("{double} is no {place:?}")),
            },
            Form::Bool(b) => Value::Truth(*b),
            Form::Variable(name) => match self.variable(*name)? {
                Variable::Scalar(value) => *value,
                Variable::Place(_) => return invalid("expected a scalar"),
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
            Form::Call(name, arguments) => match self.call_named(*name, arguments)? {
                Some(Variable::Scalar(value)) => value,
                _ => return invalid("expected a scalar"),
            },
            Form::Index(..) | Form::Field(..) => match self.place(expression)? {
                part if matches!(part.layout, Layout::Scalar(_)) => part.cells()[0].get(),
                _ => return invalid("expected a scalar"),
            },
            Form::Text(_) | Form::List(_) | Form::Struct(..) | Form::Slice(..) => return invalid("expected a scalar"),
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
}
