//! Makes frames large enough to be packed, with variables that are declared at the top and assigned later.

use super::Generator;
use super::observations::hashing;
use super::variables::Variable;
use crate::reference::value::Type;

const DECLARED: usize = 48;
/// Only these are left to random code, so that it mentions each often. The rest are used at once, to fill the frame.
const MENTIONED: usize = 6;

impl Generator {
    pub(super) fn enlarge_frame(&mut self) {
        let mut line = format!("let {}: [int; 200];", self.name("a"));
        let mut uses = String::new();
        for number in 0..DECLARED {
            let (name, ty) = (self.name("t"), self.any_type());
            let first = if number < MENTIONED && self.chance(30) {
                self.expression(ty, 2).to_string()
            } else {
                self.literal(ty)
            };
            line += &format!(" let {name}: {ty} = {first};");
            if number < MENTIONED {
                self.body.declared_early.push(Variable::new(name, ty, true));
            } else {
                uses += &format!("{name} = {}; {} ", self.literal(ty), hashing(ty, &name));
            }
        }
        self.line(line);
        self.line(uses.trim_end());
        self.body.cost += DECLARED as u32;
    }

    /// Assigns one of them on some paths or on all, and lets the rest of the block use it.
    pub(super) fn assign_late(&mut self) {
        let variable = self.rng.choice(&self.body.declared_early).unwrap().clone();
        let ty = variable.ty.scalar().unwrap();
        let [one, other] = [(); 2].map(|()| format!("{} = {};", variable.name, self.expression(ty, 1)));
        let (condition, counter) = (self.expression(Type::Bool, 1), self.name("i"));
        let observation = self.observation(ty, &variable.name);
        let statement = match self.rng.u8(..8) {
            0 => format!("if ({condition}) {{ {one} }}"),
            1 | 2 => format!("if ({condition}) {{ {one} }} else {{ {other} }}"),
            3 => format!("for ({counter} in zero..3) {{ if ({counter} == 1) {{ {one} }} {observation} }}"),
            4 => format!("for ({counter} in zero..3) {{ if ({condition}) {{ break; }} {one} {observation} }}"),
            _ => one,
        };
        self.line(statement);
        self.body.locals.push(variable);
    }
}
