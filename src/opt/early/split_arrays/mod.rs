//! `split-arrays`: gives each scalar of a local array or record a variable, if every access is at a constant place.

mod cells;

use self::cells::{Cells, Spot};
use crate::ir::{Editor, Function, Inst, Leaf, Module, Op, Type, Value, id};
use crate::opt::quick::dead_instructions;

#[derive(Default)]
pub struct Scratch {
    cells: Cells,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    scratch: &mut Scratch,
    dead_instructions: &mut dead_instructions::Scratch,
    module: &Module,
) {
    let cells = &mut scratch.cells;
    if function.array_bytes == 0 || function.is_in_ssa() || !cells.find(function, module) {
        return;
    }
    cells.add_variables(function);
    for value in (0..function.insts.len() as u32).map(id) {
        rewrite(function, editor, cells, module, value);
    }
    function.array_bytes = cells.remaining_bytes();
    editor.commit(function);
    // The indices are left unused, and so are the scalars that are only written. They would count against inlining.
    dead_instructions::run(function, dead_instructions);
}

fn rewrite(function: &mut Function, editor: &mut Editor, cells: &Cells, module: &Module, value: Value) {
    let inst = function.insts[value];
    let variable = |ty: Type| Some(cells.variable(cells.element(inst, ty.size())?));
    function.insts[value] = match inst.op {
        Op::LoadElement if let Some(variable) = variable(inst.ty) => Inst::read(Op::Load, inst.ty, variable),
        Op::StoreElement if let Some(variable) = variable(function.ty(inst.stored_element())) => {
            Inst::write(Op::Store, inst.stored_element(), variable)
        }
        Op::Zero if let Some(start) = cells.spot(inst.base()) => {
            for cell in cells.within(start, function.constant(inst.byte_count()).unwrap_or_default() as u32) {
                let zero = function.new_constant(cell.ty, 0);
                editor.insert(function, value, Inst::write(Op::Store, zero, cell.variable));
            }
            Inst::NOP
        }
        Op::Copy if cells.spot(inst.base()).or(cells.spot(inst.source())).is_some() => {
            for &leaf in module.shapes[inst.shape()].leaves().unwrap_or_default() {
                copy_leaf(function, editor, cells, value, leaf);
            }
            Inst::NOP
        }
        Op::Store if cells.spot(inst.stored()).is_some() => Inst::NOP,
        _ if cells.spot(value).is_some() => Inst::NOP,
        _ => inst,
    };
}

fn copy_leaf(function: &mut Function, editor: &mut Editor, cells: &Cells, copy: Value, Leaf { offset, ty }: Leaf) {
    let inst = function.insts[copy];
    let variable = |address| cells.spot(address).map(|start: Spot| cells.variable(start.plus(offset)));
    let index = function.new_constant(Type::I32, (offset / ty.size()).into());
    let load = match variable(inst.source()) {
        Some(variable) => Inst::read(Op::Load, ty, variable),
        None => Inst::binary(Op::LoadElement, ty, inst.source(), index),
    };
    let loaded = editor.insert(function, copy, load);
    let store = match variable(inst.base()) {
        Some(variable) => Inst::write(Op::Store, loaded, variable),
        None => Inst::ternary(Op::StoreElement, Type::Void, inst.base(), index, loaded),
    };
    editor.insert(function, copy, store);
}
