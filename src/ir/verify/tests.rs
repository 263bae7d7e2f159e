//! The rules that IR text cannot break. `tests/passes/refused` has the others.

use super::Verifier;
use crate::ir::{Block, BlockKind, Declaration, Function, Inst, Linkage, Module, Name, Op, Type, Variable, id};

/// A lowered `void` function with two `int` variables that share a place.
fn function(blocks: &[&[Inst]]) -> Function {
    let mut function = Function { variable_bytes: 4, ..Function::default() };
    function.form.enter_lowered();
    function.form.leave_tree();
    function.variables.alloc_many([Variable::new(Name::default(), Type::I32, 0); 2]);
    for insts in blocks {
        let start = function.insts.len() as u32;
        function.insts.alloc_many(insts.iter().copied());
        let block = Block { start, end: function.insts.len() as u32, kind: BlockKind::Other };
        function.layout.push(function.blocks.alloc(block));
    }
    function
}

fn verdict(function: &Function) -> Result<(), String> {
    let mut module = Module::default();
    let declaration =
        Declaration { name: Name::default(), linkage: Linkage::Private, parameters: 0..0, result: Type::Void };
    let id = module.functions.alloc(declaration);
    Verifier::default().verify(&module, id, function).map_err(|violation| violation.message)
}

#[track_caller]
fn check_refused(function: &Function, cause: &str) {
    let message = verdict(function).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

const ONE: Inst = Inst::constant(Type::I32, 1);
const LOAD: Inst = Inst::read(Op::Load, Type::I32, id::<Variable>(0));
const RETURN: Inst = Inst::bare(Op::ReturnVoid);

fn store(value: u32, variable: u32) -> Inst {
    Inst::write(Op::Store, id(value), id::<Variable>(variable))
}

#[test]
fn blocks_cover_the_instructions_in_order() {
    check_refused(&function(&[&[ONE]]), "terminator");
    check_refused(&function(&[&[Inst::jump(id(1))]]), "unknown block");
    let mut three = function(&[&[RETURN], &[RETURN], &[RETURN]]);
    three.layout.swap(1, 2);
    assert!(verdict(&three).is_err());
    three.layout.truncate(1);
    check_refused(&three, "in no block");
}

#[test]
fn instructions_are_canonical() {
    check_refused(&function(&[&[Inst::constant(Type::I32, 0xFFFF_FFFF), RETURN]]), "do not fit");
    check_refused(&function(&[&[Inst { args: [0, 0, 1], ..RETURN }]]), "not zero");
    check_refused(&function(&[&[ONE, Inst::unary(Op::Negate, Type::I64, id(0)), RETURN]]), "is marked `long`");
    check_refused(&function(&[&[Inst::NOP, store(0, 0), RETURN]]), "nothing defines");
    check_refused(&function(&[&[store(1, 0), ONE, RETURN]]), "before the definition");
}

#[test]
fn lowered_code_keeps_its_promises() {
    let stale = function(&[&[ONE, store(0, 0), LOAD, store(0, 1), store(2, 0), RETURN]]);
    let crossing = function(&[&[ONE, Inst::jump(id(1))], &[store(0, 0), Inst::jump(id(1))]]);
    for (mut function, cause) in [(stale, "stored between"), (crossing, "a loop begins")] {
        check_refused(&function, cause);
        function.form.leave_lowered();
        assert_eq!(verdict(&function), Ok(()));
    }
}

#[test]
fn corrupt_functions_get_a_verdict() {
    let test = Inst::binary(Op::Less, Type::Bool, id(3), id(3));
    let valid = function(&[
        &[ONE, store(0, 0), Inst::jump(id(1))],
        &[LOAD, test, Inst::branch(id(4), id(1), id(2))],
        &[RETURN],
    ]);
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
                4 | 5 => inst.args[rng.usize(..3)] = number,
                6 => function.blocks[id(rng.u32(..3))].end = number,
                _ => function.layout[rng.usize(..3)] = id(number),
            }
        }
        function
    };
    assert!((0..50_000).filter(|_| verdict(&corrupt()).is_err()).count() > 40_000);
}
