//! Calls: of functions, of built-ins, and of the runtime's intrinsics.

use super::arguments::{self, Arguments};
use super::context::Context;
use super::name_table::Key;
use super::operand::Operand;
use super::operands::Operands;
use super::scopes::Scopes;
use super::top_level::Callee;
use super::types::{Scalar, Type};
use crate::front::si::syntax::Node;
use crate::ir::{self, FunctionId, Inst, Op, RuntimeFunction};
use crate::support::suggestion::suggestion;

/// A system call's number or a function's address, and the arguments.
const RAW_CALL_PARAMETERS: [Type; 7] = [Type::Scalar(Scalar::Long); _];

#[derive(Clone, Copy)]
enum BuiltIn {
    Out,
    /// A function of the runtime, with its one parameter and its result.
    Runtime(RuntimeFunction, Type, Scalar),
    Len,
    OfFloat(Op),
    Abs,
    OfPair(Op),
}

const BUFFER: Type = Type::Slice { element: Scalar::Byte, writable: true };

const BUILT_INS: [(&str, BuiltIn); 12] = [
    ("out", BuiltIn::Out),
    ("len", BuiltIn::Len),
    ("print", BuiltIn::Runtime(RuntimeFunction::Print, Type::STRING, Scalar::Void)),
    ("put", BuiltIn::Runtime(RuntimeFunction::Put, Type::Scalar(Scalar::Byte), Scalar::Void)),
    ("read", BuiltIn::Runtime(RuntimeFunction::Read, BUFFER, Scalar::Int)),
    ("exit", BuiltIn::Runtime(RuntimeFunction::Exit, Type::Scalar(Scalar::Int), Scalar::Void)),
    ("sqrt", BuiltIn::OfFloat(Op::Sqrt)),
    ("floor", BuiltIn::OfFloat(Op::Floor)),
    ("ceil", BuiltIn::OfFloat(Op::Ceil)),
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
    } else if !(top_level.is_runtime && call.intrinsic(cx, name)) {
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
    fn function(&mut self, cx: &mut Context, function: FunctionId, parameters: &[Type], result: Scalar) {
        if arguments::check_count(cx, self.operands, self.at, parameters.len(), self.count) {
            let run = self.arguments.pass(cx, self.operands, parameters);
            self.operands.push_result(cx, self.at, result, Inst::call(function, result.machine(), run));
        }
    }

    fn runtime(&mut self, cx: &mut Context, function: RuntimeFunction, parameter: Type, result: Scalar) {
        let function = cx.outer.module.runtime(function).expect("every layer has the built-ins");
        self.function(cx, function, &[parameter], result);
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
                let mut argument = operands.pop_settled(cx);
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
            BuiltIn::OfPair(op) => match operands.pop_pair(cx, at, "a number", Scalar::is_number) {
                Some((left, right)) => operands.push_binary(cx, at, op, left, right),
                None => operands.push_error(at),
            },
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
        let help = (argument.ty.scalar() == Scalar::Byte).then(|| "`print` writes a string".to_owned());
        self.operands.reject(cx, argument, "a number or a bool", help);
        self.operands.push_error(self.at);
    }

    /// Lowers the call if `name` is an intrinsic. Only the runtime calls these, so their arguments are trusted.
    fn intrinsic(&mut self, cx: &mut Context, name: &[u8]) -> bool {
        let (at, operands) = (self.at, &mut *self.operands);
        match (name, self.count) {
            (b"__syscall" | b"__call", count @ 1..) if count <= RAW_CALL_PARAMETERS.len() => {
                let op = if name == b"__call" { Op::CallAddress } else { Op::Syscall };
                let run = self.arguments.pass(cx, operands, &RAW_CALL_PARAMETERS[..count]);
                operands.push_result(cx, at, Scalar::Long, Inst::raw_call(op, run));
            }
            (b"__address", 1) => {
                let address = operands.pop_sequence(cx).value;
                operands.push_result(cx, at, Scalar::Ulong, Inst::unary(Op::Convert, ir::Type::U64, address));
            }
            (b"__bits", 1) => {
                let value = operands.pop_as(cx, Scalar::Double);
                operands.push_result(cx, at, Scalar::Ulong, Inst::unary(Op::FloatBits, ir::Type::U64, value));
            }
            // In the runtime, a function's name already stands for its address.
            (b"__function", 1) => {}
            (b"__main", 0) if let Some(main) = cx.outer.module.main => self.function(cx, main, &[], Scalar::Int),
            (b"__unreachable", 0) => {
                let value = cx.builder.terminate(Inst::bare(Op::Unreachable));
                cx.builder.start_unreachable();
                operands.push(at, Operand::scalar(Scalar::Void, value));
            }
            _ => return false,
        }
        true
    }
}

#[cold]
fn unknown_function(cx: &mut Context, scopes: &Scopes, at: u32, key: Key) {
    let (text, top_level) = (cx.text(at), cx.outer.top_level);
    let help = if cx.has_enough_problems() {
        None
    } else if scopes.get(key).is_some() || top_level.values.get(key).is_some() {
        Some(format!("`{text}` is a variable, and variables cannot be called"))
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
