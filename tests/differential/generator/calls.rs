//! Parameters, and the calls that fill them.

use super::expressions::Code;
use super::variables::{Kind, Layout, Variable};
use super::{Function, Generator};

impl Generator {
    pub(super) fn parameter(&mut self) -> Variable {
        let name = self.name("p");
        // An array parameter copies the form of a global, so that every caller has something to pass.
        if let Some(model) = self.visible(|variable| variable.length().is_some()).filter(|_| self.chance(30)) {
            let at_least = self.rng.u32(1..=model.length().unwrap());
            let slice = Kind::Slice { at_least };
            let kind = self.pick(&[model.kind, Kind::Array { length: at_least }, slice, slice]);
            return Variable { name, ty: model.ty, kind, writable: model.writable && self.chance(75) };
        }
        match Variable::new(name, self.value_type(), true) {
            it if it.is_struct() && self.chance(50) => {
                Variable { kind: Kind::Reference, writable: self.chance(60), ..it }
            }
            it => it,
        }
    }

    /// A call of an earlier function, if one suits and is cheap enough.
    pub(super) fn call(&mut self, result: Option<&Layout>, depth: u32) -> Option<Code> {
        let suits = |function: &&Function| {
            (result.is_none() || function.result.as_ref() == result) && self.can_afford(function.cost)
        };
        let candidates: Vec<Function> = self.functions.iter().filter(suits).cloned().collect();
        let function = self.rng.choice(candidates)?;
        Some(self.call_of(&function, depth.min(1)))
    }

    pub(super) fn call_of(&mut self, function: &Function, depth: u32) -> Code {
        self.body.cost += function.cost * self.repeats();
        let arguments: Vec<String> =
            function.parameters.iter().map(|parameter| self.argument(parameter, depth)).collect();
        Code::atom(format!("{}({})", function.name, arguments.join(", ")))
    }

    fn argument(&mut self, parameter: &Variable, depth: u32) -> String {
        let suits = |v: &Variable| v.ty == parameter.ty && (v.writable || !parameter.writable);
        let Some(length) = parameter.length() else {
            if parameter.kind == Kind::Reference && parameter.writable {
                return self.visible(|v| suits(v) && v.is_struct()).unwrap().name;
            }
            let depth = self.rng.u32(..=depth);
            return self.value(&parameter.ty, depth);
        };
        let long_enough = |v: &Variable| suits(v) && v.length() >= Some(length);
        let temporary = if depth > 0 && self.chance(30) { self.temporary(long_enough, depth - 1) } else { None };
        match (parameter.kind, temporary) {
            (Kind::Slice { .. }, Some(temporary)) => self.part_of(&temporary, length),
            (Kind::Slice { .. }, None) => self.slice(&parameter.ty, parameter.writable, length).unwrap(),
            (_, temporary) => {
                let whole = temporary.or_else(|| self.visible(long_enough)).unwrap();
                if whole.kind == parameter.kind && self.chance(70) { whole.name } else { self.window(&whole, length) }
            }
        }
    }

    /// A slice of just this length, unless it takes a risk.
    fn window(&mut self, whole: &Variable, length: u32) -> String {
        let low = self.rng.u32(..=whole.length().unwrap() - length);
        let high = low + length;
        let high = if self.takes_risk() { self.pick(&[high - 1, high + 1]) } else { high };
        format!("{}[{}..{}]", whole.name, self.bound(low), self.bound(high))
    }
}
