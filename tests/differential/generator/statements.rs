//! Random statements.

use std::collections::BTreeSet;

use super::Generator;
use super::aggregates::LONGEST_LIST;
use super::observations::hashing;
use super::variables::{Kind, Variable};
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
                0..13 => self.declare_single(),
                13 if !self.structs.is_empty() => self.declare_sized_late(),
                13..19 => self.declare_array(),
                19..22 => self.declare_slice(),
                22 if !self.structs.is_empty() => self.declare_sized_late(),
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

    pub(super) fn declare_single(&mut self) {
        let (name, ty) = (self.name("v"), self.value_type());
        let rest = match (self.rng.u8(..10), ty.scalar()) {
            (0, _) => format!(": {ty}"),
            (1..4, Some(scalar)) => format!(" = {}", self.standalone(scalar, 3)),
            (1..6, None) => format!(" = {}", self.value(&ty, 3)),
            _ => format!(": {ty} = {}", self.value(&ty, 3)),
        };
        self.declare(Variable::new(name, ty, true), rest);
    }

    fn declare_array(&mut self) {
        let most = self.pick(&[8, 30, 99]);
        let (name, ty) = (self.name("a"), self.array_type(most));
        let has_list = self.chance(if ty.n_scalars() > LONGEST_LIST { 10 } else { 75 });
        let rest = if has_list { format!(": {ty} = {}", self.value(&ty, 0)) } else { format!(": {ty}") };
        self.declare(Variable::new(name, ty, true), rest);
    }

    /// An array whose length is known only at run time, or else is a constant in disguise.
    fn declare_sized_late(&mut self) {
        let (name, ty, at_least) = (self.name("a"), self.element_type(12), self.rng.u32(1..6));
        let extra = self.expression(Type::Int, 1).operand();
        let length = match self.takes_risk() {
            true => format!("{extra} % 4 + zero"),
            // A division may trap, which in a constant length would be an error.
            false if extra.contains(['/', '%']) => format!("({extra} & 3) + {at_least} + zero"),
            false => format!("({extra} & 3) + {at_least}"),
        };
        let rest = format!(": [{ty}; {length}]");
        let array = Variable { name, ty, kind: Kind::Slice { at_least }, writable: true };
        self.declare(array.clone(), rest);
        // The next to get this memory must still find zeros.
        if self.chance(50) {
            self.observe(&array);
            let filling = self.filling_of(&array, false);
            self.line(filling);
        }
    }

    fn declare_slice(&mut self) {
        let Some(model) = self.visible(|variable| variable.length().is_some()) else { return self.declare_array() };
        let (at_least, Variable { ty, writable, .. }) = (self.rng.u32(1..=model.length().unwrap()), model);
        let annotation = match self.chance(50) {
            true => String::new(),
            false => format!(": [{}{ty}]", if writable { "" } else { "const " }),
        };
        let rest = format!("{annotation} = {}", self.slice(&ty, writable, at_least).unwrap());
        let name = self.name("s");
        self.declare(Variable { name, ty, kind: Kind::Slice { at_least }, writable }, rest);
    }

    fn declare(&mut self, variable: Variable, rest: String) {
        self.line(format!("let {}{rest};", variable.name));
        self.body.locals.push(variable);
    }

    pub(super) fn assignment(&mut self) {
        let Some(variable) = self.visible(is_assignable) else { return self.declare_single() };
        let statement = self.assignment_to(variable);
        self.line(statement);
    }

    /// A statement that stores to `whole` or to some part of it.
    pub(super) fn change_of(&mut self, whole: Variable) -> String {
        let part = self.descend(whole, &is_assignable);
        self.assignment_to(part)
    }

    fn assignment_to(&mut self, variable: Variable) -> String {
        let Some(ty) = variable.ty.scalar() else {
            return format!("{} = {};", variable.name, self.value(&variable.ty, 2));
        };
        let target = self.scalar_in(variable, 1);
        let operator = if ty == Type::Bool || self.chance(45) { "" } else { self.operator(ty) };
        let depth = self.rng.u32(..4);
        let value = self.right_operand(operator, ty, depth);
        format!("{target} {operator}= {value};")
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
        let jump = match (self.rng.choice(self.body.loops.clone()), self.body.result.clone()) {
            (Some((label, _)), _) if self.chance(85) => {
                format!(
                    "{}{}",
                    self.pick(&["break", "continue"]),
                    label.map_or(String::new(), |label| format!(" {label}"))
                )
            }
            (_, Some(Some(ty))) => format!("return {}", self.value(&ty, 2)),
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
                (ty, Kind::Single, format!("{}..{}", self.disguise(ty, start.to_string()), start + i128::from(rounds)))
            }
            (6, _) => (ty, Kind::Counter { below: 7 }, format!("0..{} & 7", self.typed(ty, 1).operand())),
            _ => (ty, Kind::Counter { below: rounds }, format!("0..{}", self.disguise(ty, rounds.to_string()))),
        };
        self.open_loop(
            format!("for ({name} in {range})"),
            if let Kind::Counter { below } = kind { below } else { rounds },
        );
        self.body.locals.push(Variable { name, ty: ty.into(), kind, writable: false });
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
        self.declare(Variable::new(name.clone(), ty, false), rest);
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
        let outer = self.visible(|variable| variable.kind == Kind::Single && variable.writable);
        if let Some(outer) = outer.filter(|outer| !outer.is_part()) {
            let rest = format!(": {} = {}", outer.ty, self.value(&outer.ty, 2));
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
                    ty: Type::Int.into(),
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
        let mut types = [self.integer_type(), self.type_where(Type::is_float)];
        if self.chance(60) {
            types = [self.pick(&types); 2];
        }
        let count = self.rng.usize(10..22) * if types[0] == types[1] { 2 } else { 3 } / 2;
        let values: Vec<(String, Type)> = (0..count).map(|n| (self.name("r"), types[n % 2])).collect();
        for row in values.chunks(4) {
            let lets: Vec<String> =
                row.iter().map(|(name, ty)| format!("let {name} = {};", self.typed(*ty, 0))).collect();
            self.line(lets.join(" "));
            self.body.locals.extend(row.iter().map(|(name, ty)| Variable::new(name.clone(), *ty, true)));
        }
        let counter = self.name("i");
        self.open_loop(format!("for ({counter} in zero..3)"), 3);
        for row in values.chunks(4) {
            let steps: Vec<String> = row.iter().map(|value| self.stir(value, &values)).collect();
            self.line(steps.join(" "));
            match self.rng.u8(..6) {
                0 => self.effect(),
                1 => self.assignment(),
                2 => self.line(format!("if ({counter} == 1) {{ out({}); }}", row[0].0)),
                _ => {}
            }
        }
        self.body.loops.pop();
        self.close();
        for row in values.chunks(4) {
            self.line(row.iter().map(|(name, ty)| hashing(*ty, name)).collect::<Vec<_>>().join(" "));
        }
        self.close();
    }

    fn stir(&mut self, (name, ty): &(String, Type), values: &[(String, Type)]) -> String {
        let others: Vec<&str> = values.iter().filter(|other| other.1 == *ty).map(|other| other.0.as_str()).collect();
        let (a, b) = (self.pick(&others), self.pick(&others));
        match self.rng.u8(..8) {
            0 => format!("{name} = {a};"),
            1 => format!("{name} = {a} - {name};"),
            2 => format!("{name} += {a} < {b} ? {a} : {b};"),
            // These need particular registers on x86-64.
            3 if ty.is_integer() => format!("{name} += {a} {} (({b} & 63) + 1);", self.pick(&["/", "%"])),
            4 if ty.is_integer() => format!("{name} ^= {a} {} {b};", self.pick(&["<<", ">>"])),
            _ => format!("{name} += {a} {} {b};", self.pick(&["+", "-"])),
        }
    }

    fn finish_block(&mut self, depth: u32) {
        let (count, first) = (self.rng.u32(1..3), *self.body.blocks.last().unwrap());
        self.statements(count, depth);
        self.observe_locals(first, 60);
        self.close();
    }
}

fn is_assignable(variable: &Variable) -> bool {
    variable.writable && (variable.ty.scalar().is_some() || variable.is_struct())
}
