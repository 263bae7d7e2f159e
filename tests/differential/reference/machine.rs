//! The interpreter's state, and how it runs functions and statements.

use std::rc::Rc;

use super::Refusal;
use super::memory::{Layout, Place};
use super::tree::*;
use super::value::{Failure, Type, Value};
use crate::common::case::{Behaviour, End, Trap};

/// Deeper calls could overflow a stack, the interpreter's or the compiled program's.
const DEEPEST_CALL: usize = 250;

pub const OUT_OF_RANGE: Stop = Stop::End(End::Trap(Trap::Index));

/// What the program does, and where the statement that ends it starts.
pub fn run(program: &Program, input: &[u8], steps: u64) -> Result<(Behaviour, usize), Refusal> {
    let n_names = program.names.len();
    let mut machine = Machine {
        program,
        types: vec![None; n_names],
        functions: vec![None; n_names],
        globals: vec![None; n_names],
        frame: Frame::default(),
        steps,
        input,
        output: Vec::new(),
    };
    let end = match machine.start() {
        Ok(status) => End::Exit(status),
        Err(Stop::End(end)) => end,
        Err(Stop::Refuse(refusal)) => return Err(refusal),
    };
    Ok((Behaviour { stdout: machine.output, end }, machine.frame.statement))
}

pub struct Machine<'a> {
    pub program: &'a Program,
    /// By name, as are the functions and the globals.
    pub types: Vec<Option<Layout>>,
    pub functions: Vec<Option<Rc<Callee<'a>>>>,
    globals: Vec<Option<Variable>>,
    frame: Frame,
    steps: u64,
    pub input: &'a [u8],
    pub output: Vec<u8>,
}

/// A function, with its types worked out.
pub struct Callee<'a> {
    function: &'a Function,
    parameters: Vec<Layout>,
    pub result: Option<Layout>,
}

/// The running call.
#[derive(Default)]
struct Frame {
    /// Innermost last.
    locals: Vec<(Name, Variable)>,
    result: Option<Layout>,
    depth: usize,
    /// Where the running statement starts.
    statement: usize,
}

#[derive(Clone)]
pub enum Variable {
    Scalar(Value),
    Place(Place),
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
    Return(Option<Variable>),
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
    fn start(&mut self) -> Step<u8> {
        let program = self.program;
        self.initialise_globals()?;
        // These types are worked out now, since later a local could hide a constant that they use.
        for declared in &program.structs {
            self.named_layout(declared.name)?;
        }
        for function in &program.functions {
            let parameters = function.parameters.iter().map(|(_, annotation)| self.annotated_layout(annotation));
            let parameters = parameters.collect::<Step<_>>()?;
            let result = function.result.as_ref().map(|annotation| self.annotated_layout(annotation)).transpose()?;
            self.functions[function.name] = Some(Rc::new(Callee { function, parameters, result }));
        }
        let main = program.names.iter().position(|name| name == "main");
        match main.map(|main| self.call_named(main, &[])).transpose()? {
            Some(Some(Variable::Scalar(Value::Whole(Type::Int, status)))) => Ok(status as u8),
            _ => invalid("no `fn main(): int`"),
        }
    }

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

    pub fn call_named(&mut self, name: Name, arguments: &[Expression]) -> Step<Option<Variable>> {
        let program = self.program;
        match self.functions[name].clone() {
            Some(callee) => self.call(&callee, arguments),
            None => Ok(self.call_built_in(&program.names[name], arguments)?.map(Variable::Scalar)),
        }
    }

    fn call(&mut self, callee: &Callee, arguments: &[Expression]) -> Step<Option<Variable>> {
        if arguments.len() != callee.parameters.len() {
            return invalid("wrong number of arguments");
        }
        let mut locals = Vec::new();
        for (index, (name, annotation)) in callee.function.parameters.iter().enumerate() {
            locals.push((*name, self.bind(annotation, &callee.parameters[index], &arguments[index])?));
        }
        if self.frame.depth == DEEPEST_CALL {
            return Err(Stop::Refuse(Refusal::TooLong));
        }
        let frame = Frame { locals, result: callee.result.clone(), depth: self.frame.depth + 1, statement: 0 };
        let caller = std::mem::replace(&mut self.frame, frame);
        let flow = self.block(&callee.function.body)?;
        self.frame = caller;
        match flow {
            Flow::Return(result) if result.is_some() == callee.result.is_some() => Ok(result),
            Flow::Next if callee.result.is_none() => Ok(None),
            _ => invalid("a function ends without its result"),
        }
    }

    /// What a parameter or a local slice holds, given this argument or initialiser.
    fn bind(&mut self, annotation: &Annotation, layout: &Layout, source: &Expression) -> Step<Variable> {
        if let Annotation::Named(_) = annotation {
            return self.copy_of(source, layout);
        }
        let place = self.place(source)?;
        match (annotation, layout, &place.layout) {
            (_, wanted, given) if wanted == given => {}
            (Annotation::Slice(_), Layout::Array(wanted, _), Layout::Array(given, _)) if wanted == given => {}
            (_, Layout::Array(wanted, _), Layout::Array(given, _)) if wanted == given => return Err(OUT_OF_RANGE),
            _ => return invalid("a reference has the wrong type"),
        }
        Ok(Variable::Place(place))
    }

    fn copy_of(&mut self, source: &Expression, layout: &Layout) -> Step<Variable> {
        if let Layout::Scalar(ty) = *layout {
            return Ok(Variable::Scalar(self.value_as(source, ty)?));
        }
        let copy = self.allocate(layout.clone())?;
        self.store(&copy, source)?;
        Ok(Variable::Place(copy))
    }

    fn block(&mut self, block: &Block) -> Step<Flow> {
        self.spend(1)?;
        let (outer, enclosing) = (self.frame.locals.len(), self.frame.statement);
        let mut flow = Flow::Next;
        for (start, statement) in block {
            self.frame.statement = *start;
            flow = self.statement(statement)?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        self.frame.locals.truncate(outer);
        self.frame.statement = enclosing;
        Ok(flow)
    }

    fn statement(&mut self, statement: &Statement) -> Step<Flow> {
        match statement {
            Statement::Let(declaration) => {
                let variable = self.declare(declaration)?;
                self.frame.locals.push((declaration.name, variable));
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
                    self.frame.locals.push((*name, Variable::Scalar(Value::Whole(ty, n))));
                    let flow = self.block(body)?;
                    self.frame.locals.pop();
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
            Statement::Return(Some(result)) => {
                let Some(layout) = self.frame.result.clone() else { return invalid("the function has no result") };
                return Ok(Flow::Return(Some(self.copy_of(result, &layout)?)));
            }
        }
        Ok(Flow::Next)
    }

    fn declare(&mut self, Declaration { annotation, initialiser, .. }: &Declaration) -> Step<Variable> {
        let Some(annotation) = annotation else {
            return initialiser.as_ref().map_or_else(|| invalid("no type"), |source| self.variable_from(source));
        };
        let layout = self.annotated_layout(annotation)?;
        let Some(initialiser) = initialiser else {
            return match (annotation, layout) {
                (Annotation::Slice(_), _) => invalid("a slice needs an initialiser"),
                (_, Layout::Scalar(ty)) => Ok(Variable::Scalar(Value::from_integer(ty, 0))),
                (_, layout) => Ok(Variable::Place(self.allocate(layout)?)),
            };
        };
        match (annotation, &layout, &*initialiser.form) {
            (Annotation::Slice(_), Layout::Array(element, _), Form::List(list)) => {
                self.copy_of(initialiser, &Layout::Array(element.clone(), list.len()))
            }
            (.., Form::List(_)) => self.copy_of(initialiser, &layout),
            _ => self.bind(annotation, &layout, initialiser),
        }
    }

    fn variable_from(&mut self, expression: &Expression) -> Step<Variable> {
        Ok(match self.layout_of(expression)? {
            Layout::Scalar(_) => Variable::Scalar(self.value(expression, None)?),
            _ => Variable::Place(self.struct_copy_or_slice(expression)?),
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
        if let Form::Variable(name) = *target.form
            && let Variable::Scalar(old) = *self.variable(name)?
        {
            *self.variable(name)? = Variable::Scalar(updated(self, old)?);
            return Ok(());
        }
        let place = self.place(target)?;
        match (&place.layout, operator) {
            (Layout::Scalar(_), _) => place.cells()[0].set(updated(self, place.cells()[0].get())?),
            (Layout::Struct(_), None) => self.store(&place, source)?,
            _ => return invalid("this cannot be assigned"),
        }
        Ok(())
    }

    pub fn variable(&mut self, name: Name) -> Step<&mut Variable> {
        let local = self.frame.locals.iter_mut().rev().find(|(known, _)| *known == name).map(|(_, variable)| variable);
        local.or(self.globals[name].as_mut()).map_or_else(|| invalid(format!("no `{}`", self.program.names[name])), Ok)
    }

    pub fn spend(&mut self, steps: u64) -> Step<()> {
        self.steps = self.steps.checked_sub(steps).ok_or(Stop::Refuse(Refusal::TooLong))?;
        Ok(())
    }
}
