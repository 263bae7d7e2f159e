//! The rules that IR text cannot break. `tests/passes/refused` has the others.

use super::Verifier;
use crate::ir::{
    Block, BlockKind, Declaration, Function, Inst, Linkage, Module, Name, Op, PhiInput, Type, Variable, id,
};

/// A `void` function with two `int` variables that share a place. Its form promises nothing.
fn function(blocks: &[&[Inst]]) -> Function {
    let mut function = Function { variable_bytes: 4, ..Function::default() };
    function.variables.alloc_many([Variable::new(Name::default(), Type::I32, 0); 2]);
    for insts in blocks {
        let start = function.insts.len() as u32;
        function.insts.extend(insts.iter().copied());
        let block = Block::new(start, function.insts.len() as u32, BlockKind::Other);
        function.layout.push(function.blocks.alloc(block));
    }
    function
}

/// As [`function`], claiming to be a connected tree. Its variables count their accesses, and its lists are empty.
fn tree(blocks: &[&[Inst]]) -> Function {
    let mut function = function(blocks);
    function.form.enter_lowered();
    for inst in function.insts.values() {
        match inst.op {
            Op::Load => function.variables[inst.variable()].loads += 1,
            Op::Store => function.variables[inst.variable()].stores += 1,
            _ => {}
        }
    }
    function
}

fn lowered(blocks: &[&[Inst]]) -> Function {
    let mut function = tree(blocks);
    function.form.leave_tree();
    function
}

fn normal(blocks: &[&[Inst]]) -> Function {
    let mut function = function(blocks);
    function.form.enter_normal();
    function
}

fn verdict(function: &Function) -> Result<(), String> {
    let mut module = Module::default();
    let declaration = Declaration {
        name: Name::default(),
        linkage: Linkage::Private,
        traits: Default::default(),
        parameters: 0..0,
        result: Type::Void,
        second_result: Type::Void,
    };
    let id = module.functions.alloc(declaration);
    Verifier::default().verify(&module, id, function).map_err(|violation| violation.message)
}

#[track_caller]
fn check_refused(function: &Function, cause: &str) {
    let message = verdict(function).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

/// Checks that `function` is refused, but passes once it is mended.
#[track_caller]
fn check_breach(mut function: Function, cause: &str, mend: impl FnOnce(&mut Function)) {
    check_refused(&function, cause);
    mend(&mut function);
    assert_eq!(verdict(&function), Ok(()));
}

const TRUE: Inst = Inst::constant(Type::Bool, 1);
const ONE: Inst = Inst::constant(Type::I32, 1);
const LOAD: Inst = Inst::read(Op::Load, Type::I32, id::<Variable>(0));
const RETURN: Inst = Inst::bare(Op::ReturnVoid);

fn jump(target: u32) -> Inst {
    Inst::jump(id(target))
}

fn store(value: u32, variable: u32) -> Inst {
    Inst::write(Op::Store, id(value), id::<Variable>(variable))
}

#[test]
fn blocks_cover_the_instructions_in_order() {
    check_refused(&function(&[&[ONE]]), "terminator");
    check_refused(&function(&[&[jump(1)]]), "unknown block");
    let mut three = function(&[&[RETURN], &[RETURN], &[RETURN]]);
    three.layout.swap(1, 2);
    assert!(verdict(&three).is_err());
    three.layout.truncate(1);
    check_refused(&three, "in no block");
}

#[test]
fn instructions_are_canonical() {
    check_refused(&function(&[&[Inst::constant(Type::I32, 0xFFFF_FFFF), RETURN]]), "do not fit");
    check_refused(&function(&[&[RETURN.with_run(0..1)]]), "not zero");
    check_refused(&function(&[&[ONE, Inst::unary(Op::Negate, Type::I64, id(0)), RETURN]]), "is marked `long`");
    check_refused(&function(&[&[Inst::NOP, store(0, 0), RETURN]]), "nothing defines");
    check_refused(&function(&[&[store(1, 0), ONE, RETURN]]), "before the definition");
}

#[test]
fn lowered_values_have_short_lives() {
    let leave = |function: &mut Function| function.form.leave_lowered();
    check_breach(lowered(&[&[ONE, store(0, 0), LOAD, store(0, 1), store(2, 0), RETURN]]), "stored between", leave);
    check_breach(lowered(&[&[ONE, jump(1)], &[store(0, 0), jump(1)]]), "a loop begins", leave);
}

#[test]
fn lowered_code_is_not_in_ssa() {
    let mut function = lowered(&[&[ONE, jump(1)], &[Inst::phi(Type::I32, 0..1), RETURN]]);
    function.phi_inputs.push(PhiInput { from: id(0), value: id(0) });
    check_breach(function, "has no `phi`", |function| function.form.leave_lowered());
}

#[test]
fn lowered_variables_count_their_accesses() {
    let valid = lowered(&[&[ONE, store(0, 0), LOAD, RETURN]]);
    let (mut no_loads, mut no_stores) = (valid.clone(), valid);
    no_loads.variables[id(0)].loads = 0;
    no_stores.variables[id(0)].stores = 0;
    check_breach(no_loads, "does not count this `load`", |function| function.variables[id(0)].loads = 2);
    check_breach(no_stores, "does not count this `store`", |function| function.variables[id(0)].stores = 1);
}

#[test]
fn fold_candidates_are_sorted_in_range_and_complete() {
    let listing = |candidates: &[u32]| {
        let negate = Inst::unary(Op::Negate, Type::I32, id(0));
        let mut function = lowered(&[&[ONE, negate, store(1, 0), TRUE, Inst::branch(id(3), id(1), id(1))], &[RETURN]]);
        candidates.iter().for_each(|&at| function.form.note_fold_candidate(id(at)));
        function
    };
    assert_eq!(verdict(&listing(&[1, 2, 4])), Ok(()));
    check_refused(&listing(&[2, 1, 4]), "out of order");
    check_refused(&listing(&[1, 1, 2, 4]), "repeated");
    check_refused(&listing(&[1, 2, 4, 6]), "not an instruction");
    check_refused(&listing(&[2, 4]), "`negate` is missing");
    check_refused(&listing(&[1, 4]), "`store` is missing");
    check_refused(&listing(&[1, 2]), "`branch` is missing");
}

#[test]
fn connected_code_is_all_reachable() {
    check_breach(lowered(&[&[RETURN], &[RETURN]]), "unreachable", |function| function.form.note_changed_edges());
}

#[test]
fn each_value_of_a_tree_is_used_once_or_listed() {
    let leave = |function: &mut Function| function.form.leave_tree();
    check_breach(tree(&[&[ONE, store(0, 0), store(0, 0), RETURN]]), "has 2 uses", leave);
    check_breach(tree(&[&[ONE, RETURN]]), "not listed", |function| function.form.note_unused(id(0)));
    for (listed, cause) in [(0, "used but listed"), (3, "not an instruction")] {
        let mut function = tree(&[&[ONE, store(0, 0), RETURN]]);
        function.form.note_unused(id(listed));
        check_breach(function, cause, leave);
    }
}

#[test]
fn variables_keep_to_their_phases() {
    let leave = |function: &mut Function| function.form.leave_lowered();
    let with_phase = |blocks: &[&[Inst]], last_phase_of_other| {
        let mut function = lowered(blocks);
        function.variables[id(0)].last_phase = last_phase_of_other;
        (function.variables[id(1)].begins_phase, function.variables[id(1)].last_phase) = (true, 1);
        function
    };
    check_breach(with_phase(&[&[ONE, store(0, 1), ONE, store(2, 0), RETURN]], 0), "after its last phase", leave);
    check_breach(with_phase(&[&[ONE, ONE, store(1, 1), store(0, 0), RETURN]], 1), "a phase begins between", leave);
    check_breach(with_phase(&[&[jump(1)], &[ONE, store(1, 1), jump(1)]], 1), "a phase begins within a loop", leave);
}

#[test]
fn normal_blocks_are_reachable_and_in_order() {
    let leave = |function: &mut Function| function.form.leave_normal();
    check_breach(normal(&[&[RETURN], &[RETURN]]), "unreachable", leave);
    check_breach(normal(&[&[jump(2)], &[RETURN], &[jump(1)]]), "before all its predecessors", leave);

    let mut swapped = normal(&[&[jump(2)], &[jump(1)], &[RETURN]]);
    swapped.blocks.as_mut().swap(1, 2);
    swapped.layout.swap(1, 2);
    check_breach(swapped, "out of order", leave);
    let mut short = normal(&[&[RETURN], &[Inst::NOP]]);
    short.layout.pop();
    check_breach(short, "missing from the layout", leave);
}

#[test]
fn normal_phi_inputs_are_in_order() {
    let mut function = normal(&[&[ONE, jump(1)], &[Inst::phi(Type::I32, 0..2), jump(1)]]);
    function.phi_inputs.extend([1, 0].map(|from| PhiInput { from: id(from), value: id(0) }));
    check_breach(function, "inputs of a `phi`", |function| function.phi_inputs.reverse());
}

#[test]
fn the_contents_allow_every_opcode() {
    let mut function = function(&[&[ONE, Inst::NOP, RETURN]]);
    function.survey();
    function.insts[id(1)] = store(0, 0);
    check_breach(function, "contents lack", |function| function.form.clear());
}

#[test]
fn corrupt_functions_get_a_verdict() {
    let test = Inst::binary(Op::Less, Type::Bool, id(3), id(3));
    let valid = lowered(&[&[ONE, store(0, 0), jump(1)], &[LOAD, test, Inst::branch(id(4), id(1), id(2))], &[RETURN]]);
    assert_eq!(verdict(&valid), Ok(()));
    let mut rng = fastrand::Rng::with_seed(0);
    let mut corrupt = || {
        let mut function = valid.clone();
        for _ in 0..rng.u8(1..4) {
            let number = rng.choice([0, 1, 2, 3, 4, 7, u32::MAX]).unwrap();
            let inst = &mut function.insts[id(rng.u32(..7))];
            match rng.u8(..8) {
                0..3 => inst.op = rng.choice(Op::ALL).unwrap(),
                3 => inst.ty = rng.choice(Type::ALL).unwrap(),
                4 | 5 => inst.set_value(rng.usize(..3), id(number)),
                6 => function.blocks[id(rng.u32(..3))].end = number,
                _ => function.layout[rng.usize(..3)] = id(number),
            }
        }
        match rng.u8(..3) {
            0 => function.form.enter_lowered(),
            1 => function.form.enter_normal(),
            _ => {}
        }
        function
    };
    assert!((0..50_000).filter(|_| verdict(&corrupt()).is_err()).count() > 40_000);
}
