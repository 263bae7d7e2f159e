//! Random statements.

use std::collections::BTreeSet;

use super::{Generator, Kind, Variable};
use crate::reference::value::Type;

impl Generator {
    /// `depth` is how much further blocks may nest.
    pub(super) fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            if !self.body.declared_early.is_empty() && self.chance(40) {
                self.assign_late();
            }
            let kinds = if depth > 0 && self.can_afford(10) { 100 } else { 58 };
            match self.rng.u8(..kinds) {
                0..14 => self.declare_scalar(),
                14..19 => self.declare_array(),
                19..22 => self.declare_slice(),
                22..48 => self.assignment(),
                48..54 => self.effect(),
                54..58 => self.jump(),
                58..71 => self.branch(depth - 1),
                71..79 => self.for_loop(depth - 1),
                79..86 => self.while_loop(depth - 1),
                86..91 => self.switch(depth - 1),
                91..93 => self.shadowing_block(depth - 1),
                93..95 => self.pressure(),
                95 => self.nest(),
                _ => self.shape(),
            }
        }
    }

    pub(super) fn declare_scalar(&mut self) {
        let (name, ty) = (self.name("v"), self.any_type());
        let rest = match self.rng.u8(..10) {
            0 => format!(": {ty}"),
            1..4 => format!(" = {}", self.standalone(ty, 3)),
            _ => format!(": {ty} = {}", self.expression(ty, 3)),
        };
        self.declare(Variable { name, ty, kind: Kind::Scalar, writable: true }, rest);
    }

    fn declare_array(&mut self) {
        let (name, ty) = (self.name("a"), self.any_type());
        let length = if self.chance(10) { self.rng.u32(13..100) } else { self.rng.u32(1..13) };
        let initialiser =
            if length < 13 && self.chance(75) { format!(" = {}", self.list(ty, length)) } else { String::new() };
        let rest = format!(": [{ty}; {length}]{initialiser}");
        self.declare(Variable { name, ty, kind: Kind::Array { length }, writable: true }, rest);
    }

    fn declare_slice(&mut self) {
        let Some(model) = self.visible(|variable| variable.length().is_some()) else { return self.declare_array() };
        let (ty, writable, at_least) = (model.ty, model.writable, self.rng.u32(1..=model.length().unwrap()));
        let annotation = match self.chance(50) {
            true => String::new(),
            false => format!(": [{}{ty}]", if writable { "" } else { "const " }),
        };
        let rest = format!("{annotation} = {}", self.slice(ty, writable, at_least).unwrap());
        let name = self.name("s");
        self.declare(Variable { name, ty, kind: Kind::Slice { at_least }, writable }, rest);
    }

    fn declare(&mut self, variable: Variable, rest: String) {
        self.line(format!("let {}{rest};", variable.name));
        self.body.locals.push(variable);
    }

    pub(super) fn assignment(&mut self) {
        let Some(variable) = self.visible(|variable| variable.writable) else { return self.declare_scalar() };
        let ty = variable.ty;
        let target = if variable.length().is_some() { self.element(ty, true, 1).unwrap() } else { variable.name };
        let operator = if ty == Type::Bool || self.chance(45) { "" } else { self.operator(ty) };
        let depth = self.rng.u32(..4);
        let value = self.right_operand(operator, ty, depth);
        self.line(format!("{target} {operator}= {value};"));
    }

    pub(super) fn effect(&mut self) {
        let ty = self.any_type();
        let statement = match self.rng.u8(..10) {
            0..5 => self.call(None, 1).map(|call| format!("{call};")),
            5 => Some(format!("{};", self.typed(ty, 2).operand())),
            6 if self.repeats() == 1 => Some(format!(
                "print({}); put({} & 31 | 64); put('\\n');",
                self.string(3),
                self.typed(Type::Byte, 1).operand()
            )),
            _ => None,
        };
        let statement = statement.unwrap_or_else(|| {
            let value = self.typed(ty, 3).operand();
            self.observation(ty, &value)
        });
        self.line(statement);
    }

    /// A guarded `break`, `continue` or `return`.
    fn jump(&mut self) {
        let jump = match (self.rng.choice(self.body.loops.clone()), self.body.result) {
            (Some((label, _)), _) if self.chance(85) => {
                format!(
                    "{}{}",
                    self.pick(&["break", "continue"]),
                    label.map_or(String::new(), |label| format!(" {label}"))
                )
            }
            (_, Some(Some(ty))) => format!("return {}", self.expression(ty, 2)),
            (_, Some(None)) => "return".into(),
            _ => return self.assignment(),
        };
        let condition = self.expression(Type::Bool, 2);
        self.line(format!("if ({condition}) {{ {jump}; }}"));
    }

    fn branch(&mut self, depth: u32) {
        let mut keyword = "if";
        loop {
            let condition = self.expression(Type::Bool, 2);
            self.open(format!("{keyword} ({condition})"));
            self.finish_block(depth);
            keyword = "else if";
            if self.chance(80) {
                break;
            }
        }
        if self.chance(50) {
            self.open("else");
            self.finish_block(depth);
        }
    }

    fn for_loop(&mut self, depth: u32) {
        let (name, ty, rounds) = (self.name("i"), self.integer_type(), self.rng.u32(1..7));
        let elements = self.visible(|variable| variable.length().is_some_and(|length| length < 13));
        let (ty, kind, range) = match (self.rng.u8(..10), elements) {
            (0..4, Some(whole)) => {
                let (below, start) = (whole.length().unwrap(), self.pick(&["0", "0", "1", "zero"]));
                match whole.kind {
                    Kind::Array { .. } => (Type::Int, Kind::Counter { below }, format!("{start}..len({})", whole.name)),
                    _ => (Type::Int, Kind::Counter { below }, format!("{start}..min(len({}), {below})", whole.name)),
                }
            }
            (4..6, _) => {
                let start = self.integer(ty).min(ty.max() - i128::from(rounds));
                (ty, Kind::Scalar, format!("{}..{}", self.disguise(ty, start.to_string()), start + i128::from(rounds)))
            }
            (6, _) => (ty, Kind::Counter { below: 7 }, format!("0..{} & 7", self.typed(ty, 1).operand())),
            _ => (ty, Kind::Counter { below: rounds }, format!("0..{}", self.disguise(ty, rounds.to_string()))),
        };
        self.open_loop(
            format!("for ({name} in {range})"),
            if let Kind::Counter { below } = kind { below } else { rounds },
        );
        self.body.locals.push(Variable { name, ty, kind, writable: false });
        self.finish_loop(depth);
    }

    /// The counter moves at the top of the body, so that `continue` cannot skip it.
    fn while_loop(&mut self, depth: u32) {
        let (name, ty, rounds) = (self.name("w"), self.integer_type(), self.rng.u32(1..7));
        let (start, step) = (self.integer(ty), self.pick(&[1, 1, 1, 2, 3, 7]));
        let (operator, sign) = self.pick(&[("+", 1), ("-", -1)]);
        let end = start + sign * step * i128::from(rounds);
        let comparison = match (ty.wrap(end) == end && self.chance(70), operator) {
            (true, "+") => "<",
            (true, _) => ">",
            (false, _) => "!=",
        };
        let test = format!("{name} {comparison} {}", self.disguise(ty, ty.wrap(end).to_string()));
        let rest = format!(" = {}", self.disguise(ty, start.to_string()));
        self.declare(Variable { name: name.clone(), ty, kind: Kind::Scalar, writable: false }, rest);
        match self.rng.u8(..5) {
            0 => {
                self.open_loop("while (true)".into(), rounds);
                self.line(format!("if (!({test})) {{ break; }}"));
            }
            1 => {
                let extra = self.expression(Type::Bool, 1).operand();
                self.open_loop(format!("while ({test} && {extra})"), rounds);
            }
            _ => self.open_loop(format!("while ({test})"), rounds),
        }
        self.line(format!("{name} {operator}= {step};"));
        self.finish_loop(depth);
    }

    fn open_loop(&mut self, head: String, rounds: u32) {
        let label = self.chance(50).then(|| self.name("loop"));
        self.open(label.as_ref().map_or(head.clone(), |label| format!("{label}: {head}")));
        self.body.loops.push((label, rounds));
    }

    fn finish_loop(&mut self, depth: u32) {
        self.statements(1, depth);
        if self.chance(40) {
            self.jump();
        }
        self.finish_block(depth);
        self.body.loops.pop();
    }

    fn switch(&mut self, depth: u32) {
        let (ty, n_values, dense) = (self.integer_type(), self.rng.u32(1..14), self.chance(60));
        let base = if self.chance(50) { 0 } else { self.integer(ty) };
        let mut value = |_| if dense { ty.wrap(base + self.rng.i128(0..16)) } else { self.integer(ty) };
        let mut values = Vec::from_iter((0..n_values).map(&mut value).collect::<BTreeSet<_>>());
        self.rng.shuffle(&mut values);
        // The selector falls on a case or near one.
        let (near, spread) = (ty.wrap(values[0] - self.rng.i128(0..2)), self.pick(&[1, 3, 15]));
        let selector = self.typed(ty, 1).operand();
        self.open(format!("switch (({selector} & {spread}) + {near})"));
        for (index, group) in values.chunks(self.rng.usize(1..4)).enumerate() {
            let labels: Vec<String> = group.iter().map(|&value| self.spell(value)).collect();
            if index > 1 {
                self.line(format!("case {} {{ hash = hash * 3 + {index}; }}", labels.join(", ")));
                continue;
            }
            self.open(format!("case {}", labels.join(", ")));
            self.finish_block(depth);
        }
        if self.chance(60) {
            self.open("else");
            self.finish_block(depth);
        }
        self.close();
    }

    fn shadowing_block(&mut self, depth: u32) {
        self.open("");
        if let Some(outer) = self.visible(|variable| variable.kind == Kind::Scalar && variable.writable) {
            let rest = format!(": {} = {}", outer.ty, self.expression(outer.ty, 2));
            self.declare(outer, rest);
        }
        self.finish_block(depth);
    }

    /// Many levels of blocks, with jumps out of several at once.
    fn nest(&mut self) {
        let is_loop: Vec<bool> = (0..self.rng.usize(4..10)).map(|_| self.chance(50)).collect();
        for &is_loop in &is_loop {
            let (name, rounds) = (self.name("i"), if self.can_afford(30) { 2 } else { 1 });
            if is_loop {
                self.open_loop(format!("for ({name} in zero..{rounds})"), rounds);
                self.body.locals.push(Variable {
                    name,
                    ty: Type::Int,
                    kind: Kind::Counter { below: 2 },
                    writable: false,
                });
            } else {
                let condition = self.expression(Type::Bool, 1).operand();
                self.open(format!("if ({condition} || (hash & 7) != 1)"));
            }
        }
        for &is_loop in is_loop.iter().rev() {
            self.assignment();
            self.jump();
            self.close();
            if is_loop {
                self.body.loops.pop();
            }
        }
    }

    /// More values than there are registers, live across a loop and the calls in it.
    fn pressure(&mut self) {
        self.open("");
        let first = self.body.locals.len();
        let mut types = [self.integer_type(), self.type_where(Type::is_float)];
        if self.chance(60) {
            types = [self.pick(&types); 2];
        }
        let count = self.rng.usize(10..22) * if types[0] == types[1] { 2 } else { 3 } / 2;
        let values: Vec<Variable> = (0..count)
            .map(|n| Variable { name: self.name("r"), ty: types[n % 2], kind: Kind::Scalar, writable: true })
            .collect();
        for row in values.chunks(4) {
            let lets: Vec<String> = row.iter().map(|v| format!("let {} = {};", v.name, self.typed(v.ty, 0))).collect();
            self.line(lets.join(" "));
            self.body.locals.extend_from_slice(row);
        }
        let counter = self.name("i");
        self.open_loop(format!("for ({counter} in zero..3)"), 3);
        for row in values.chunks(4) {
            let steps: Vec<String> = row.iter().map(|value| self.stir(value, &values)).collect();
            self.line(steps.join(" "));
            match self.rng.u8(..6) {
                0 => self.effect(),
                1 => self.assignment(),
                2 => self.line(format!("if ({counter} == 1) {{ out({}); }}", row[0].name)),
                _ => {}
            }
        }
        self.body.loops.pop();
        self.close();
        for row in self.body.locals.split_off(first).chunks(4) {
            self.line(row.iter().map(|value| hashing(value.ty, &value.name)).collect::<Vec<_>>().join(" "));
        }
        self.close();
    }

    fn stir(&mut self, value: &Variable, values: &[Variable]) -> String {
        let others: Vec<&str> = values.iter().filter(|v| v.ty == value.ty).map(|v| v.name.as_str()).collect();
        let (name, a, b) = (&value.name, self.pick(&others), self.pick(&others));
        match self.rng.u8(..8) {
            0 => format!("{name} = {a};"),
            1 => format!("{name} = {a} - {name};"),
            2 => format!("{name} += {a} < {b} ? {a} : {b};"),
            // These need particular registers on x86-64.
            3 if value.ty.is_integer() => format!("{name} += {a} {} (({b} & 63) + 1);", self.pick(&["/", "%"])),
            4 if value.ty.is_integer() => format!("{name} ^= {a} {} {b};", self.pick(&["<<", ">>"])),
            _ => format!("{name} += {a} {} {b};", self.pick(&["+", "-"])),
        }
    }

    fn finish_block(&mut self, depth: u32) {
        let (count, first) = (self.rng.u32(1..3), *self.body.blocks.last().unwrap());
        self.statements(count, depth);
        self.observe_locals(first, 60);
        self.close();
    }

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

    fn observation_of(&mut self, Variable { name, ty, kind, .. }: &Variable) -> String {
        match *kind {
            Kind::Array { length } | Kind::Slice { at_least: length } => {
                self.body.cost += length * self.repeats();
                format!("for (e in 0..len({name})) {{ {} }}", hashing(*ty, &format!("{name}[e]")))
            }
            _ => self.observation(*ty, name),
        }
    }

    /// A statement that makes the value `operand` show in the output.
    pub(super) fn observation(&mut self, ty: Type, operand: &str) -> String {
        let prints =
            self.repeats() == 1 && (self.body.result.is_none() || self.chance(if ty.is_float() { 50 } else { 15 }));
        if prints { format!("out({operand});") } else { hashing(ty, operand) }
    }
}

pub fn hashing(ty: Type, operand: &str) -> String {
    match ty.is_float() {
        true => format!("hash = hash * 31 + ({operand} * 1048576) as long as ulong;"),
        false => format!("hash = hash * 31 + {operand} as ulong;"),
    }
}
