//! The interpreter's state, and how it runs functions and statements.

use std::cell::Cell;
use std::rc::Rc;

use super::Refusal;
use super::tree::*;
use super::value::{Failure, Type, Value};
use crate::common::case::{Behaviour, End, Trap};

/// Deeper calls could overflow a stack, the interpreter's or the compiled program's.
const DEEPEST_CALL: usize = 250;

pub fn run(program: &Program, input: &[u8], steps: u64) -> Result<Behaviour, Refusal> {
    let mut functions = vec![None; program.names.len()];
    for function in &program.functions {
        functions[function.name] = Some(function);
    }
    let (globals, locals, output) = (vec![None; program.names.len()], Vec::new(), Vec::new());
    let mut machine = Machine { program, functions, globals, locals, result: None, depth: 0, steps, input, output };
    let end = match machine.initialise_globals().and_then(|()| machine.call_main()) {
        Ok(status) => End::Exit(status),
        Err(Stop::End(end)) => end,
        Err(Stop::Refuse(refusal)) => return Err(refusal),
    };
    Ok(Behaviour { stdout: machine.output, end })
}

pub struct Machine<'a> {
    pub program: &'a Program,
    /// By name.
    pub functions: Vec<Option<&'a Function>>,
    /// By name.
    globals: Vec<Option<Variable>>,
    /// Those of the running function, innermost last.
    locals: Vec<(Name, Variable)>,
    /// The running function's result type.
    result: Option<Type>,
    depth: usize,
    steps: u64,
    pub input: &'a [u8],
    pub output: Vec<u8>,
}

#[derive(Clone)]
pub enum Variable {
    Scalar(Value),
    Elements(View),
}

/// An array or a part of one.
#[derive(Clone)]
pub struct View {
    pub ty: Type,
    pub array: Rc<[Cell<Value>]>,
    pub range: Span,
}

impl View {
    pub fn new(ty: Type, values: impl IntoIterator<Item = Value>) -> View {
        let array: Rc<[Cell<Value>]> = values.into_iter().map(Cell::new).collect();
        View { ty, range: 0..array.len(), array }
    }

    pub fn cells(&self) -> &[Cell<Value>] {
        &self.array[self.range.clone()]
    }
}

/// Why the whole program stops.
pub enum Stop {
    End(End),
    Refuse(Refusal),
}

pub type Step<T> = Result<T, Stop>;

pub fn invalid<T>(why: impl Into<String>) -> Step<T> {
    Err(Stop::Refuse(Refusal::Invalid(why.into())))
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        match failure {
            Failure::Division => Stop::End(End::Trap(Trap::Division)),
            Failure::WrongType => Stop::Refuse(Refusal::Invalid("an operand has the wrong type".into())),
        }
    }
}

/// How a statement ends.
enum Flow {
    Next,
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Value>),
}

impl Flow {
    /// How a loop ends after its body ended so, or `None` if it goes on.
    fn leave_loop(self, label: Option<Name>) -> Option<Flow> {
        match self {
            Flow::Next => None,
            Flow::Continue(target) if target.is_none() || target == label => None,
            Flow::Break(target) if target.is_none() || target == label => Some(Flow::Next),
            outward => Some(outward),
        }
    }
}

impl Machine<'_> {
    /// Globals may use later ones, so this goes round until none is left.
    fn initialise_globals(&mut self) -> Step<()> {
        let mut pending: Vec<&Declaration> = self.program.globals.iter().collect();
        while !pending.is_empty() {
            let before = pending.len();
            pending.retain(|global| {
                self.globals[global.name] = self.declare(global).ok();
                self.globals[global.name].is_none()
            });
            if pending.len() == before {
                return invalid(format!("`{}` has no constant value", self.program.names[pending[0].name]));
            }
        }
        Ok(())
    }

    fn call_main(&mut self) -> Step<u8> {
        let program = self.program;
        let main = program.functions.iter().find(|function| program.names[function.name] == "main");
        match main.map(|main| self.call(main, &[])).transpose()? {
            Some(Some(Value::Whole(Type::Int, status))) => Ok(status as u8),
            _ => invalid("no `fn main(): int`"),
        }
    }

    pub fn call(&mut self, function: &Function, arguments: &[Expression]) -> Step<Option<Value>> {
        if arguments.len() != function.parameters.len() {
            return invalid("wrong number of arguments");
        }
        let mut frame = Vec::new();
        for ((name, annotation), argument) in function.parameters.iter().zip(arguments) {
            let variable = match *annotation {
                Annotation::Scalar(ty) => Variable::Scalar(self.value_as(argument, ty)?),
                Annotation::Slice(_) | Annotation::Array(..) => Variable::Elements(self.view(argument)?),
            };
            frame.push((*name, variable));
        }
        if self.depth == DEEPEST_CALL {
            return Err(Stop::Refuse(Refusal::TooLong));
        }
        let caller = (std::mem::replace(&mut self.locals, frame), self.result, self.depth);
        (self.result, self.depth) = (function.result, self.depth + 1);
        let flow = self.block(&function.body)?;
        (self.locals, self.result, self.depth) = caller;
        match flow {
            Flow::Return(value) if value.map(Value::ty) == function.result => Ok(value),
            Flow::Next if function.result.is_none() => Ok(None),
            _ => invalid("a function ends without its result"),
        }
    }

    fn block(&mut self, block: &Block) -> Step<Flow> {
        self.spend(1)?;
        let outer = self.locals.len();
        let mut flow = Flow::Next;
        for statement in block {
            flow = self.statement(statement)?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        self.locals.truncate(outer);
        Ok(flow)
    }

    fn statement(&mut self, statement: &Statement) -> Step<Flow> {
        match statement {
            Statement::Let(declaration) => {
                let variable = self.declare(declaration)?;
                self.locals.push((declaration.name, variable));
            }
            Statement::Assign(target, operator, source) => self.assign(target, *operator, source)?,
            Statement::Evaluate(expression) => match &*expression.form {
                Form::Call(name, arguments) => drop(self.call_named(*name, arguments)?),
                _ => drop(self.variable_from(expression)?),
            },
            Statement::Block(block) => return self.block(block),
            Statement::If(condition, then, otherwise) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                return self.block(chosen);
            }
            Statement::While(label, condition, body) => {
                while self.truth(condition)? {
                    if let Some(flow) = self.block(body)?.leave_loop(*label) {
                        return Ok(flow);
                    }
                }
            }
            Statement::For(label, name, start, end, body) => {
                let (Value::Whole(ty, start), Value::Whole(_, end)) = self.pair(start, end, None)? else {
                    return invalid("`for` takes integers");
                };
                for n in start..end {
                    self.locals.push((*name, Variable::Scalar(Value::Whole(ty, n))));
                    let flow = self.block(body)?;
                    self.locals.pop();
                    if let Some(flow) = flow.leave_loop(*label) {
                        return Ok(flow);
                    }
                }
            }
            Statement::Switch(selector, cases, otherwise) => {
                let value = self.value(selector, None)?;
                for (labels, block) in cases {
                    for label in labels {
                        if self.value_as(label, value.ty())? == value {
                            return self.block(block);
                        }
                    }
                }
                return self.block(otherwise);
            }
            Statement::Break(label) => return Ok(Flow::Break(*label)),
            Statement::Continue(label) => return Ok(Flow::Continue(*label)),
            Statement::Return(None) => return Ok(Flow::Return(None)),
            Statement::Return(Some(result)) => return Ok(Flow::Return(Some(self.value(result, self.result)?))),
        }
        Ok(Flow::Next)
    }

    fn declare(&mut self, declaration: &Declaration) -> Step<Variable> {
        Ok(match (&declaration.annotation, &declaration.initialiser) {
            (None, Some(initialiser)) => self.variable_from(initialiser)?,
            (&Some(Annotation::Scalar(ty)), None) => Variable::Scalar(Value::from_integer(ty, 0)),
            (&Some(Annotation::Scalar(ty)), Some(initialiser)) => Variable::Scalar(self.value_as(initialiser, ty)?),
            (Some(Annotation::Array(ty, length)), None) => {
                let length = self.integer(length)?;
                self.spend(length as u64 / 8)?;
                Variable::Elements(View::new(*ty, (0..length).map(|_| Value::from_integer(*ty, 0))))
            }
            (&Some(Annotation::Array(ty, _) | Annotation::Slice(ty)), Some(initialiser)) => {
                Variable::Elements(match &*initialiser.form {
                    Form::List(list) => {
                        View::new(ty, list.iter().map(|element| self.value_as(element, ty)).collect::<Step<Vec<_>>>()?)
                    }
                    _ => self.view(initialiser)?,
                })
            }
            _ => return invalid("a declaration needs an initialiser"),
        })
    }

    fn variable_from(&mut self, expression: &Expression) -> Step<Variable> {
        Ok(match self.has_elements(expression)? {
            true => Variable::Elements(self.view(expression)?),
            false => Variable::Scalar(self.value(expression, None)?),
        })
    }

    fn assign(&mut self, target: &Expression, operator: Option<Operator>, source: &Expression) -> Step<()> {
        let updated = |machine: &mut Self, old: Value| match operator {
            None => machine.value_as(source, old.ty()),
            Some(operator) => {
                let place = (!operator.is_shift()).then_some(old.ty());
                Ok(old.binary(operator, machine.value(source, place)?)?)
            }
        };
        match &*target.form {
            Form::Variable(name) => {
                let old = self.value(target, None)?;
                *self.variable(*name)? = Variable::Scalar(updated(self, old)?);
            }
            Form::Index(base, index) => {
                let view = self.view(base)?;
                let cell = self.element(&view, index)?;
                cell.set(updated(self, cell.get())?);
            }
            _ => return invalid("this cannot be assigned"),
        }
        Ok(())
    }

    pub fn variable(&mut self, name: Name) -> Step<&mut Variable> {
        let local = self.locals.iter_mut().rev().find(|(known, _)| *known == name).map(|(_, variable)| variable);
        local.or(self.globals[name].as_mut()).map_or_else(|| invalid(format!("no `{}`", self.program.names[name])), Ok)
    }

    pub fn spend(&mut self, steps: u64) -> Step<()> {
        self.steps = self.steps.checked_sub(steps).ok_or(Stop::Refuse(Refusal::TooLong))?;
        Ok(())
    }
}
