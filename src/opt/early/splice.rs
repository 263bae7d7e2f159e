//! Puts a frozen body in place of a call.

use la_arena::Idx;

use crate::ir::{
    Block, BlockId, BlockKind, Case, Editor, Effect, Frozen, Function, Inst, Op, Type, Value, Variable, id, index,
};

/// Inlines each call in `block` that `choose` gives a body for.
pub fn inline_calls<'a>(
    editor: &mut Editor,
    function: &mut Function,
    mut block: BlockId,
    mut choose: impl FnMut(&Function, Value) -> Option<&'a Frozen<'a>>,
) {
    for value in function.blocks[block].values() {
        let inst = function.insts[value];
        if let Some(body) = (inst.op == Op::Call).then(|| choose(function, value)).flatten() {
            block = splice(editor, function, block, value, body);
        }
    }
}

/// Cuts `block` at `call`, puts `body` in between, and returns the block that holds the rest.
fn splice(editor: &mut Editor, function: &mut Function, block: BlockId, call: Value, body: &Frozen) -> BlockId {
    let shift = Shift::past(function);
    let Shift { values, blocks, variables, .. } = shift;
    let (after_call, rest) = (index(call) as u32 + 1, id(blocks + body.blocks.len() as u32));

    let offset = function.variable_bytes.next_multiple_of(Variable::MAX_SIZE);
    function.variable_bytes = offset + body.variable_bytes;
    function
        .variables
        .extend(body.variables.iter().map(|variable| Variable { offset: offset + variable.offset, ..*variable }));
    let result = (body.result != Type::Void).then(|| function.new_variable(body.result));
    let second = second_result(function, block, call).map(|value| (value, function.new_variable(function.ty(value))));
    function.arguments.extend(body.arguments.iter().map(|&argument| shifted(argument, values)));
    function.cases.extend(body.cases.iter().map(|case| Case { target: shifted(case.target, blocks), ..*case }));
    function.positions.extend(body.positions);
    function.insts.extend(body.insts.iter().map(|&inst| shift.apply(inst)));
    for old in body.blocks {
        let kind = if old.kind == BlockKind::Entry { BlockKind::Other } else { old.kind };
        let new = function.blocks.alloc(Block::new(values + old.start, values + old.end, kind));
        editor.place(after_call, new);
        let (terminator, exit) = (function.blocks[new].terminator(), function.terminator(new));
        if let Some(result) = result.filter(|_| matches!(exit.op, Op::Return | Op::ReturnPair)) {
            editor.insert(function, terminator, Inst::write(Op::Store, exit.first_operand(), result));
        }
        if let Some((_, variable)) = second.filter(|_| exit.op == Op::ReturnPair) {
            editor.insert(function, terminator, Inst::write(Op::Store, exit.right(), variable));
        }
        if matches!(exit.op, Op::Return | Op::ReturnVoid | Op::ReturnPair) {
            function.insts[terminator] = Inst::jump(rest);
        }
    }

    let end = std::mem::replace(&mut function.blocks[block].end, after_call);
    editor.place(after_call, function.blocks.alloc(Block::new(after_call, end, BlockKind::Other)));
    for (parameter, argument) in (variables..).zip(function.insts[call].run()) {
        editor.insert(function, call, Inst::write(Op::Store, function.arguments[argument], id::<Variable>(parameter)));
    }
    if let Some(result) = result {
        let load = editor.insert(function, id(after_call), Inst::read(Op::Load, body.result, result));
        editor.replace(function, call, load);
    }
    if let Some((value, variable)) = second {
        function.insts[value] = Inst::read(Op::Load, function.ty(value), variable);
    }
    function.insts[call] = Inst::jump(id(blocks));
    rest
}

/// The instruction that takes the second result of `call`, if one does.
fn second_result(function: &Function, block: BlockId, call: Value) -> Option<Value> {
    let mut rest = (index(call) as u32 + 1..function.blocks[block].end).map(id);
    let next = rest.find(|&value| function.insts[value].op.is_among(&[Op::SecondResult, Op::Call]))?;
    (function.insts[next].op == Op::SecondResult).then_some(next)
}

/// What to add to each kind of index in a body that is appended to a function.
#[derive(Clone, Copy)]
struct Shift {
    values: u32,
    blocks: u32,
    variables: u32,
    arguments: usize,
    cases: usize,
}

impl Shift {
    fn past(function: &Function) -> Shift {
        Shift {
            values: function.insts.len() as u32,
            blocks: function.blocks.len() as u32,
            variables: function.variables.len() as u32,
            arguments: function.arguments.len(),
            cases: function.cases.len(),
        }
    }

    #[inline]
    fn apply(self, mut inst: Inst) -> Inst {
        inst.map_operands(|operand| shifted(operand, self.values));
        let block = |target| shifted(target, self.blocks);
        match inst.op {
            Op::Load => Inst::read(Op::Load, inst.ty, shifted(inst.variable(), self.variables)),
            Op::Store => Inst::write(Op::Store, inst.stored(), shifted(inst.variable(), self.variables)),
            op if op.effect() == Effect::Calls => inst.with_run_at(inst.run().start + self.arguments),
            Op::Switch => inst.with_run_at(inst.run().start + self.cases),
            Op::Jump => Inst::jump(block(inst.target())),
            Op::Branch => Inst::branch(inst.condition(), block(inst.target()), block(inst.other_target())),
            _ => inst,
        }
    }
}

fn shifted<T>(old: Idx<T>, by: u32) -> Idx<T> {
    id(index(old) as u32 + by)
}
