//! Calls: of functions, of built-ins, and of the runtime's intrinsics.

use super::lowering::Lowering;
use super::names::{Name, suggestion};
use super::operand::Class;
use super::top_level::Parameter;
use crate::front::si::check::top_level::Shape;
use crate::front::si::syntax::Node;
use crate::ir::{Inst, Op, RuntimeFunction, Type};

#[derive(Clone, Copy)]
enum BuiltIn {
    Out,
    Runtime(RuntimeFunction),
    Len,
    OfFloat(Op),
    Abs,
    OfPair(Op),
}

const BUILT_INS: [(&str, BuiltIn); 12] = [
    ("out", BuiltIn::Out),
    ("len", BuiltIn::Len),
    ("print", BuiltIn::Runtime(RuntimeFunction::Print)),
    ("put", BuiltIn::Runtime(RuntimeFunction::Put)),
    ("read", BuiltIn::Runtime(RuntimeFunction::Read)),
    ("exit", BuiltIn::Runtime(RuntimeFunction::Exit)),
    ("sqrt", BuiltIn::OfFloat(Op::Sqrt)),
    ("floor", BuiltIn::OfFloat(Op::Floor)),
    ("ceil", BuiltIn::OfFloat(Op::Ceil)),
    ("abs", BuiltIn::Abs),
    ("min", BuiltIn::OfPair(Op::Min)),
    ("max", BuiltIn::OfPair(Op::Max)),
];

impl Lowering<'_> {
    /// How many arguments the innermost open call has. It is then no longer open.
    pub fn close_arguments(&mut self) -> usize {
        self.state.operands.len() - self.state.calls.pop().expect("the parser opens every call")
    }

    pub fn call(&mut self, at: u32, node: Node) {
        let count = self.close_arguments();
        if self.refuses_in_constant(at, "a call") {
            return self.abandon_call(at, count);
        }
        let name = Name::at(self.file, node.token());
        if let Some(&callee) = self.program.names.functions.get(name) {
            return self.call_function(
                at,
                callee.function,
                callee.parameters(self.program.names),
                callee.result,
                count,
            );
        }
        let text = node.token().text(self.file);
        if let Some(&(_, built_in)) = BUILT_INS.iter().find(|(name, _)| name.as_bytes() == text) {
            self.call_built_in(at, built_in, count);
        } else if !(self.program.names.is_runtime && self.call_intrinsic(at, text, count)) {
            self.unknown_function(at, name);
            self.abandon_call(at, count);
        }
    }

    fn call_function(
        &mut self,
        at: u32,
        function: crate::ir::FunctionId,
        parameters: &[Parameter],
        result: Type,
        count: usize,
    ) {
        if !self.has_arguments(at, parameters.len(), count) {
            return;
        }
        // Literal arguments take their types newest first, so the pool fills backwards.
        let first = self.state.builder.function.arguments.len();
        for parameter in parameters.iter().rev() {
            let value = if parameter.shape == Shape::Scalar {
                self.pop_as(parameter.ty)
            } else {
                let argument = self.pop();
                let argument = self.fit(argument, parameter.ty, parameter.shape);
                if let Shape::Slice { .. } = parameter.shape {
                    self.state.builder.function.arguments.push(argument.length());
                }
                argument.value
            };
            self.state.builder.function.arguments.push(value);
        }
        let run = self.finish_arguments(first);
        self.push_result(at, Inst::call(function, result, run));
    }

    fn finish_arguments(&mut self, first: usize) -> std::ops::Range<usize> {
        let arguments = &mut self.state.builder.function.arguments;
        arguments[first..].reverse();
        first..arguments.len()
    }

    fn call_runtime(&mut self, at: u32, function: RuntimeFunction, count: usize) {
        let id = self.program.module.runtime(function).expect("every layer has the built-ins");
        let (ty, shape) = match function {
            RuntimeFunction::Print => (Type::U8, Shape::Slice { writable: false }),
            RuntimeFunction::Read => (Type::U8, Shape::Slice { writable: true }),
            _ => (self.program.module.parameters_of(id)[0].ty, Shape::Scalar),
        };
        self.call_function(at, id, &[Parameter { ty, shape }], self.program.module.functions[id].result, count);
    }

    fn call_built_in(&mut self, at: u32, built_in: BuiltIn, count: usize) {
        if !self.has_arguments(at, if matches!(built_in, BuiltIn::OfPair(_)) { 2 } else { 1 }, count) {
            return;
        }
        match built_in {
            BuiltIn::Runtime(function) => self.call_runtime(at, function, count),
            BuiltIn::Out => {
                let argument = self.pop_settled();
                match RuntimeFunction::out(argument.ty).filter(|_| argument.class == Class::Typed) {
                    Some(function) => {
                        self.state.operands.push(argument);
                        self.call_runtime(at, function, count);
                    }
                    None => {
                        let help = (argument.ty == Type::U8).then(|| "`print` writes a string".to_owned());
                        self.reject(argument, "a number or a bool", help);
                        self.push_invalid(at);
                    }
                }
            }
            BuiltIn::Len => match self.pop_sequence() {
                // It has no instruction for its length.
                array if array.is_invalid() => self.push_invalid(at),
                array => self.push(at, Class::Typed, Type::I32, array.length()),
            },
            BuiltIn::OfFloat(op) => {
                let mut argument = self.pop_settled();
                if !argument.is(Type::is_float) {
                    let help = argument.is(Type::is_integer).then(|| "convert it with `as double`".to_owned());
                    argument = self.reject(argument, &format!("a `float` or a `double` for `{}`", self.text(at)), help);
                }
                self.push_result(at, Inst::unary(op, argument.ty, argument.value));
            }
            BuiltIn::Abs => {
                let argument = self.pop();
                let argument = self.require(argument, "a signed number", |ty| ty.is_float() || ty.is_signed());
                self.push_result(at, Inst::unary(Op::Abs, argument.ty, argument.value));
            }
            BuiltIn::OfPair(op) => match self.pop_pair(at, "a number", Type::is_number) {
                Some((left, right)) => self.push_result(at, Inst::binary(op, left.ty, left.value, right.value)),
                None => self.push_invalid(at),
            },
        }
    }

    /// Lowers the call if `name` is an intrinsic. Only the runtime calls these, so their arguments are trusted.
    fn call_intrinsic(&mut self, at: u32, name: &[u8], count: usize) -> bool {
        match (name, count) {
            (b"__syscall", 1..=7) => {
                let first = self.state.builder.function.arguments.len();
                for _ in 0..count {
                    let value = self.pop_as(Type::I64);
                    self.state.builder.function.arguments.push(value);
                }
                let run = self.finish_arguments(first);
                self.push_result(at, Inst::syscall(run));
            }
            (b"__address", 1) => {
                let array = self.pop_sequence();
                self.push_result(at, Inst::unary(Op::Convert, Type::U64, array.value));
            }
            (b"__bits", 1) => {
                let value = self.pop_as(Type::F64);
                self.push_result(at, Inst::unary(Op::FloatBits, Type::U64, value));
            }
            // In the runtime, a function's name already stands for its address.
            (b"__function", 1) => {}
            (b"__main", 0) => match self.program.module.main {
                Some(main) => self.call_function(at, main, &[], Type::I32, 0),
                None => return false,
            },
            (b"__unreachable", 0) => {
                let value = self.state.builder.terminate(Inst::bare(Op::Unreachable));
                self.start_dead_block();
                self.push(at, Class::Typed, Type::Void, value);
            }
            _ => return false,
        }
        true
    }

    /// Checks the number of arguments. If it is wrong, the call becomes an invalid operand.
    #[inline]
    fn has_arguments(&mut self, at: u32, wanted: usize, count: usize) -> bool {
        if wanted != count {
            let arguments = if wanted == 1 { "argument" } else { "arguments" };
            self.error(at, format!("`{}` takes {wanted} {arguments}, but is given {count}", self.text(at)));
            self.abandon_call(at, count);
        }
        wanted == count
    }

    #[cold]
    pub fn abandon_call(&mut self, at: u32, count: usize) {
        for _ in 0..count {
            let argument = self.pop();
            self.abandon(argument);
        }
        self.push_invalid(at);
    }

    #[cold]
    fn unknown_function(&mut self, at: u32, name: Name) {
        let (text, names) = (self.text(at), self.program.names);
        let help = if self.has_enough_problems() {
            None
        } else if self.state.locals.table.get(name).is_some() || names.values.get(name).is_some() {
            Some(format!("`{text}` is a variable, and variables cannot be called"))
        } else if Type::ALL.iter().any(|ty| ty.is_number() && ty.name() == text) {
            Some(format!("a conversion is written `x as {text}`"))
        } else {
            let built_ins = BUILT_INS.iter().map(|(name, _)| (*name).to_owned());
            let declare = format!("call a C function, declare it: `extern fn {text}(...);`");
            // `sin` is as likely to be meant as `min`.
            let near_built_in = || suggestion(&text, built_ins).map(|question| format!("{question} To {declare}"));
            suggestion(&text, names.functions.candidates()).or_else(near_built_in).or(Some(format!("to {declare}")))
        };
        self.error_with_help(at, format!("unknown function `{text}`"), help);
    }
}
