//! Calls of functions and of built-ins.

use super::arguments::{self, Arguments};
use super::context::Context;
use super::operand::Operand;
use super::operands::Operands;
use super::scopes::Scopes;
use super::top_level::Callee;
use super::types::{Scalar, Type};
use super::{intrinsic, temporary};
use crate::front::name_table::Key;
use crate::front::si::syntax::Node;
use crate::ir::{FunctionId, Inst, Op, ParameterKind, RuntimeFunction, ShapeId};
use crate::support::suggestion::suggestion;

#[derive(Clone, Copy)]
enum BuiltIn {
    Out,
    /// A function of the runtime, with its one parameter and its result.
    Runtime(RuntimeFunction, Type, Scalar),
    Len,
    OfFloat(Op),
    Abs,
    /// It counts bits.
    Count(Op),
    OfPair(Op),
}

const BUFFER: Type = Type::Slice { element: Scalar::Byte.shape(), writable: true };

const BUILT_INS: [(&str, BuiltIn); 17] = [
    ("out", BuiltIn::Out),
    ("len", BuiltIn::Len),
    ("print", BuiltIn::Runtime(RuntimeFunction::Print, Type::STRING, Scalar::Void)),
    ("put", BuiltIn::Runtime(RuntimeFunction::Put, Type::Scalar(Scalar::Byte), Scalar::Void)),
    ("read", BuiltIn::Runtime(RuntimeFunction::Read, BUFFER, Scalar::Int)),
    ("exit", BuiltIn::Runtime(RuntimeFunction::Exit, Type::Scalar(Scalar::Int), Scalar::Void)),
    ("sqrt", BuiltIn::OfFloat(Op::Sqrt)),
    ("floor", BuiltIn::OfFloat(Op::Floor)),
    ("ceil", BuiltIn::OfFloat(Op::Ceil)),
    ("trunc", BuiltIn::OfFloat(Op::Trunc)),
    ("copysign", BuiltIn::OfPair(Op::CopySign)),
    ("popcount", BuiltIn::Count(Op::CountOnes)),
    ("clz", BuiltIn::Count(Op::LeadingZeros)),
    ("ctz", BuiltIn::Count(Op::TrailingZeros)),
    ("abs", BuiltIn::Abs),
    ("min", BuiltIn::OfPair(Op::Min)),
    ("max", BuiltIn::OfPair(Op::Max)),
];

pub fn call(
    cx: &mut Context,
    operands: &mut Operands,
    arguments: &mut Arguments,
    scopes: &Scopes,
    at: u32,
    node: Node,
) {
    let count = arguments.close(operands);
    if cx.refuses_in_constant(at, "a call") {
        return arguments::abandon(operands, at, count);
    }
    let (top_level, key) = (cx.outer.top_level, Key::at(cx.file, node.token()));
    let mut call = Call { operands, arguments, at, count };
    if let Some(&Callee { function, signature }) = top_level.functions.get(key) {
        return call.function(cx, function, top_level.parameters(signature), signature.result);
    }
    let name = node.token().text(cx.file);
    if let Some(&(_, built_in)) = BUILT_INS.iter().find(|(known, _)| known.as_bytes() == name) {
        call.built_in(cx, built_in);
    } else if !(top_level.is_runtime && intrinsic::call(cx, operands, arguments, at, count)) {
        unknown_function(cx, scopes, at, key);
        arguments::abandon(operands, at, count);
    }
}

/// The call at the node `at`, whose `count` arguments are the newest operands.
struct Call<'a> {
    operands: &'a mut Operands,
    arguments: &'a mut Arguments,
    at: u32,
    count: usize,
}

impl Call<'_> {
    fn function(&mut self, cx: &mut Context, function: FunctionId, parameters: &[Type], result: ShapeId) {
        if !arguments::check_count(cx, self.operands, self.at, parameters.len(), self.count) {
            return;
        }
        let Some(result) = Scalar::of_shape(result) else {
            return self.giving_struct(cx, function, parameters, result);
        };
        let run = self.arguments.pass(cx, self.operands, (parameters, cx.outer.module.parameters_of(function)), None);
        self.operands.push_result(cx, self.at, result, Inst::call(function, result.machine(), run));
    }

    fn giving_struct(&mut self, cx: &mut Context, function: FunctionId, parameters: &[Type], record: ShapeId) {
        let (module, room) = (cx.outer.module, temporary::make_room(cx, self.at, record));
        let (lowered, result) = (module.parameters_of(function), temporary::operand(cx, room, record));
        let is_in_memory = lowered.first().is_some_and(|first| first.kind == ParameterKind::Result(record));
        let run = self.arguments.pass(cx, self.operands, (parameters, lowered), is_in_memory.then_some(result.value));
        let call = cx.builder.add(Inst::call(function, module.functions[function].result, run));
        cx.builder.store_results(module, call, record, result.value);
        self.operands.push(self.at, result);
    }

    fn runtime(&mut self, cx: &mut Context, function: RuntimeFunction, parameter: Type, result: Scalar) {
        let function = cx.outer.module.runtime(function).expect("every layer has the built-ins");
        self.function(cx, function, &[parameter], result.shape());
    }

    fn built_in(&mut self, cx: &mut Context, built_in: BuiltIn) {
        let (at, operands) = (self.at, &mut *self.operands);
        let wanted = if matches!(built_in, BuiltIn::OfPair(_)) { 2 } else { 1 };
        if !arguments::check_count(cx, operands, at, wanted, self.count) {
            return;
        }
        match built_in {
            BuiltIn::Runtime(function, parameter, result) => self.runtime(cx, function, parameter, result),
            BuiltIn::Out => self.out(cx),
            BuiltIn::Len => match operands.pop_sequence(cx) {
                sequence if sequence.is_error() => operands.push_error(at),
                sequence => operands.push(at, Operand::scalar(Scalar::Int, sequence.length)),
            },
            BuiltIn::OfFloat(op) => {
                let argument = operands.pop();
                let mut argument = operands.settle(cx, argument, Some(Scalar::Double));
                if !argument.is(Scalar::is_float) {
                    let wanted = format!("a `float` or a `double` for `{}`", cx.text(at));
                    let help = argument.is(Scalar::is_integer).then(|| "convert it with `as double`".to_owned());
                    argument = operands.reject(cx, argument, &wanted, help);
                }
                operands.push_unary(cx, at, op, argument);
            }
            BuiltIn::Abs => {
                let argument = operands.pop_required(cx, "a signed number", |ty| ty.is_float() || ty.is_signed());
                operands.push_unary(cx, at, Op::Abs, argument);
            }
            BuiltIn::Count(op) => match operands.pop_required(cx, "an integer", Scalar::is_integer) {
                argument if argument.is_error() => operands.push_error(at),
                argument => {
                    operands.push_result(cx, at, Scalar::Int, Inst::unary(op, Scalar::Int.machine(), argument.value))
                }
            },
            BuiltIn::OfPair(op) => {
                let pair = match op {
                    Op::CopySign => operands.pop_pair(cx, at, "a `float` or a `double`", Scalar::is_float),
                    _ => operands.pop_pair(cx, at, "a number", Scalar::is_number),
                };
                match pair {
                    Some((left, right)) => operands.push_binary(cx, at, op, left, right),
                    None => operands.push_error(at),
                }
            }
        }
    }

    fn out(&mut self, cx: &mut Context) {
        let argument = self.operands.pop_settled(cx);
        if let Type::Scalar(ty) = argument.ty
            && let Some(function) = RuntimeFunction::out(ty.machine()).filter(|_| ty.is_value())
        {
            self.operands.put_back(argument);
            return self.runtime(cx, function, argument.ty, Scalar::Void);
        }
        let help = match argument.ty {
            Type::Struct { .. } => Some("print its fields one at a time, as in `out(p.x)`"),
            ty => (ty.element() == Some(Scalar::Byte.shape())).then_some("`print` writes a string"),
        };
        self.operands.reject(cx, argument, "a number or a bool", help.map(str::to_owned));
        self.operands.push_error(self.at);
    }
}

#[cold]
fn unknown_function(cx: &mut Context, scopes: &Scopes, at: u32, key: Key) {
    let (text, top_level) = (cx.text(at), cx.outer.top_level);
    let help = if cx.has_enough_problems() {
        None
    } else if scopes.get(key).is_some() || top_level.values.get(key).is_some() {
        Some(format!("`{text}` is a variable, and variables cannot be called"))
    } else if top_level.structs.names.get(key).is_some() {
        Some(format!("`{text}` is a struct; a literal is written `{text} {{ field: value }}`"))
    } else if text == "sizeof" {
        Some("there is no `sizeof`; `len(a)` counts an array's elements".into())
    } else if Scalar::NAMED.iter().any(|ty| ty.is_number() && ty.name() == text) {
        Some(format!("a conversion is written `x as {text}`"))
    } else {
        let built_ins = BUILT_INS.iter().map(|(name, _)| (*name).to_owned());
        let declare = format!("call a C function, declare its types, as in `extern fn {text}(x: double): double;`");
        // `sin` is as likely to be meant as `min`.
        let near_built_in = || suggestion(&text, built_ins).map(|question| format!("{question} To {declare}"));
        suggestion(&text, top_level.functions.candidates()).or_else(near_built_in).or(Some(format!("to {declare}")))
    };
    cx.error_with_help(at, format!("unknown function `{text}`"), help);
}
