//! The built-in functions.

use super::machine::{Machine, Step, Stop, invalid};
use super::tree::{Expression, Operator};
use super::value::{Type, Value};
use crate::common::case::End;

/// Printing is far slower than any other step, in the compiled program too.
const STEPS_TO_PRINT: u64 = 50;

impl Machine<'_> {
    pub fn call_built_in(&mut self, name: &str, arguments: &[Expression]) -> Step<Option<Value>> {
        let int = |n: usize| Value::Whole(Type::Int, n as i128);
        Ok(Some(match (name, arguments) {
            ("len", [elements]) => int(self.array(elements)?.1),
            ("read", [buffer]) => {
                let (buffer, length) = self.array(buffer)?;
                let taken = self.input.split_off(..self.input.len().min(length)).unwrap();
                buffer.store_bytes(taken);
                int(taken.len())
            }
            ("sqrt" | "floor" | "ceil" | "trunc", [x]) => self.value(x, Some(Type::Double))?.unary(name)?,
            ("abs" | "popcount" | "clz" | "ctz", [x]) => self.value(x, None)?.unary(name)?,
            ("min" | "max", [a, b]) => {
                let (a, b) = self.pair(a, b, None)?;
                let test = if name == "min" { Operator::Less } else { Operator::Greater };
                if a.binary(test, b)? == Value::Truth(true) { a } else { b }
            }
            ("copysign", [x, sign]) => match self.pair(x, sign, None)? {
                (Value::Real(ty, x), Value::Real(_, sign)) => {
                    Value::Real(ty, if sign.is_nan() { x.abs() } else { x.copysign(sign) })
                }
                _ => return invalid("`copysign` takes floats"),
            },
            (_, [argument]) => return self.call_for_effect(name, argument).map(|()| None),
            _ => return invalid(format!("no function `{name}`")),
        }))
    }

    fn call_for_effect(&mut self, name: &str, argument: &Expression) -> Step<()> {
        let low_byte = |value| if let Value::Whole(_, n) = value { Ok(n as u8) } else { invalid("expected bytes") };
        let bytes = match name {
            "out" => format!("{}\n", self.value(argument, None)?).into_bytes(),
            "put" => vec![low_byte(self.value_as(argument, Type::Byte)?)?],
            "print" => self.array(argument)?.0.cells().iter().map(|cell| low_byte(cell.get())).collect::<Step<_>>()?,
            "exit" => return Err(Stop::End(End::Exit(low_byte(self.value_as(argument, Type::Int)?)?))),
            _ => return invalid(format!("no function `{name}`")),
        };
        self.output.extend(bytes);
        self.spend(STEPS_TO_PRINT)
    }
}
