//! `tail-recursion`: turns `return f(x)` within `f` into a jump to its start.
//!
//! In `return f(x) + e` the operator is associative and commutative on integers, so an accumulator can stand where
//! the call stood. Every other return then applies the operator to the accumulator and its value.

use smallvec::SmallVec;

use super::calls::{is_recursive, last_call};
use crate::ir::{
    Block, BlockId, BlockKind, Editor, Function, FunctionId, Inst, Module, Op, Type, Value, VariableId, id,
};

/// How a value depends on the call's result.
#[derive(Clone, Copy, PartialEq)]
enum Taint {
    Result,
    /// It is the result combined, by this operator, with values that do not depend on it.
    Combined(Op),
    Other,
}

/// How many values, and how many stores, are followed after the call.
const MOST_TAINTED: usize = 32;

pub fn run(function: &mut Function, editor: &mut Editor, module: &Module, own_id: FunctionId) {
    // The result of a `TailCall` would miss the accumulator.
    if function.is_region()
        || !is_recursive(function, own_id)
        || function.is_in_ssa()
        || function.has_any(&[Op::TailCall])
        || function.may_lend_own_array(module)
    {
        return;
    }
    let ty = function.result;
    let sites = || function.layout.iter().filter_map(|&block| tail_site(function, own_id, block));
    if sites().next().is_none() {
        return;
    }
    let operator = sites().find_map(|(_, operator)| operator);
    let accumulator = operator.map(|_| function.new_variable(ty));
    // The old entry becomes the loop's header, and a new one is made below.
    let entry = function.blocks[Function::ENTRY];
    let header = function.blocks.alloc(Block::new(entry.start, entry.end, BlockKind::LoopBody));
    function.layout[0] = header;

    for at in 0..function.layout.len() {
        let (block, exit) = (function.layout[at], function.terminator(function.layout[at]));
        let terminator = function.blocks[block].terminator();
        match tail_site(function, own_id, block).filter(|(_, own)| own.is_none() || *own == operator) {
            Some((call, _)) => {
                for (parameter, argument) in (0..).zip(function.insts[call].run()) {
                    let store = Inst::write(Op::Store, function.arguments[argument], id::<()>(parameter));
                    editor.insert(function, terminator, store);
                }
                function.insts[call] = match accumulator {
                    Some(accumulator) => {
                        editor.insert(function, terminator, Inst::write(Op::Store, exit.operand(), accumulator));
                        Inst::read(Op::Load, ty, accumulator)
                    }
                    None if function.ty(call) == Type::Void => Inst::NOP,
                    None => Inst::constant(function.ty(call), 0),
                };
                function.insts[terminator] = Inst::jump(header);
            }
            None => {
                if let (Op::Return, Some((operator, accumulator))) = (exit.op, operator.zip(accumulator)) {
                    let so_far = editor.insert(function, terminator, Inst::read(Op::Load, ty, accumulator));
                    let total = editor.insert(function, terminator, Inst::binary(operator, ty, so_far, exit.operand()));
                    function.insts[terminator] = Inst::unary(Op::Return, Type::Void, total);
                }
            }
        }
    }

    let start = function.insts.len() as u32;
    if let Some((operator, accumulator)) = operator.zip(accumulator) {
        let identity = match operator {
            Op::And => u64::MAX,
            Op::Mul => 1,
            _ => 0,
        };
        let identity = function.new_constant(ty, identity);
        function.append(id(0), Inst::write(Op::Store, identity, accumulator));
    }
    function.append(id(0), Inst::jump(header));
    function.blocks[Function::ENTRY] = Block::new(start, function.insts.len() as u32, BlockKind::Entry);
    function.layout.insert(0, Function::ENTRY);
    editor.commit(function);
}

/// The recursive call whose result `block` returns, and the operator that it needs, if any.
fn tail_site(function: &Function, own_id: FunctionId, block: BlockId) -> Option<(Value, Option<Op>)> {
    let exit = function.terminator(block);
    let call = matches!(exit.op, Op::Return | Op::ReturnVoid).then(|| last_call(function, block))??;
    if function.insts[call].callee() != own_id || function.may_pass_own_array(function.insts[call]) {
        return None;
    }
    if exit.op == Op::ReturnVoid {
        return Some((call, None));
    }
    let mut values = SmallVec::<[(Value, Taint); MOST_TAINTED]>::from_slice(&[(call, Taint::Result)]);
    let mut variables = SmallVec::<[(VariableId, Option<Taint>); MOST_TAINTED]>::new();
    for value in function.blocks[block].values().skip_while(|&value| value <= call) {
        let inst = function.insts[value];
        let of = |operand| values.iter().find(|(tainted, _)| *tainted == operand).map(|&(_, taint)| taint);
        let mut operands = inst.operands();
        let operands: [_; 3] = std::array::from_fn(|_| operands.next().and_then(of));
        let taint = match (inst.op, operands) {
            (Op::Return, [Some(Taint::Result), ..]) => return Some((call, None)),
            (Op::Return, [Some(Taint::Combined(operator)), ..]) => return Some((call, Some(operator))),
            (Op::Load, _) => variables.iter().rfind(|(held, _)| *held == inst.variable()).and_then(|&(_, taint)| taint),
            (Op::Store, [taint, ..]) => {
                variables.push((inst.variable(), taint));
                None
            }
            (_, [None, None, None]) => None,
            (Op::Sub, [Some(taint), None, _]) => Some(combine(taint, Op::Add, inst.ty)),
            (
                op @ (Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor),
                [Some(taint), None, _] | [None, Some(taint), _],
            ) => Some(combine(taint, op, inst.ty)),
            _ => Some(Taint::Other),
        };
        values.extend(taint.map(|taint| (value, taint)));
        if values.len().max(variables.len()) == MOST_TAINTED {
            return None;
        }
    }
    None
}

fn combine(taint: Taint, operator: Op, ty: Type) -> Taint {
    let combined = Taint::Combined(operator);
    if ty.is_integer() && (taint == Taint::Result || taint == combined) { combined } else { Taint::Other }
}
