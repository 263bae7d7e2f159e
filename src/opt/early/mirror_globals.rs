//! `mirror-globals`: gives a global that a loop both reads and writes a variable that always equals it, so that the
//! loop's reads need not wait for its writes. The writes stay, so a trap or a callee sees what it should.

use smallvec::SmallVec;

use super::back_edges::BackEdges;
use crate::ir::{Editor, Effect, Function, GlobalId, Inst, Op, Type, VariableId, id, index};

/// Each wants a register, and is read again after every call.
const MOST_MIRRORS: usize = 4;
/// How many globals that loops read are remembered while looking for their writes.
const MOST_CANDIDATES: usize = 16;

#[derive(Clone, Copy)]
struct Mirror {
    global: GlobalId,
    ty: Type,
    variable: VariableId,
}

pub fn run(function: &mut Function, editor: &mut Editor, back_edges: &mut BackEdges) {
    if !function.has_any(&[Op::StoreGlobal]) || function.is_in_ssa() || !back_edges.find_any(function, editor) {
        return;
    }
    let mirrors = add_mirrors(function, back_edges);
    if !mirrors.is_empty() {
        rewrite_accesses(function, editor, &mirrors);
        editor.commit(function);
    }
}

/// Makes a variable for each global that loops read and then write.
fn add_mirrors(function: &mut Function, back_edges: &BackEdges) -> SmallVec<[Mirror; MOST_MIRRORS]> {
    let (mut read, mut loop_end) = (SmallVec::<[(GlobalId, Type); MOST_CANDIDATES]>::new(), 0);
    let mut mirrors = SmallVec::<[Mirror; MOST_MIRRORS]>::new();
    for at in 0..function.layout.len() {
        let block = function.blocks[function.layout[at]];
        loop_end = loop_end.max(back_edges.ends[function.layout[at]]);
        for value in block.values().filter(|_| block.start < loop_end) {
            let inst = function.insts[value];
            let known = read.iter().find(|(global, _)| *global == inst.global()).copied();
            match (inst.op, known) {
                (Op::LoadGlobal, None) if read.len() < MOST_CANDIDATES => read.push((inst.global(), inst.ty)),
                (Op::StoreGlobal, Some((global, ty)))
                    if mirrors.len() < MOST_MIRRORS && mirrors.iter().all(|it| it.global != global) =>
                {
                    mirrors.push(Mirror { global, ty, variable: function.new_variable(ty) });
                }
                _ => {}
            }
        }
    }
    mirrors
}

fn rewrite_accesses(function: &mut Function, editor: &mut Editor, mirrors: &[Mirror]) {
    for value in (0..function.insts.len() as u32).map(id) {
        let inst = function.insts[value];
        let mirror = mirrors.iter().find(|mirror| mirror.global == inst.global());
        let mut refresh_before = |function: &mut Function, anchor| {
            for &Mirror { global, ty, variable } in mirrors {
                let current = editor.insert(function, anchor, Inst::read(Op::LoadGlobal, ty, global));
                editor.insert(function, anchor, Inst::write(Op::Store, current, variable));
            }
        };
        if index(value) == function.blocks[Function::ENTRY].start as usize {
            refresh_before(function, value);
        }
        match (inst.op, mirror) {
            (op, _) if op.effect() == Effect::Calls => refresh_before(function, id(index(value) as u32 + 1)),
            (Op::LoadGlobal, Some(&Mirror { ty, variable, .. })) => {
                function.insts[value] = Inst::read(Op::Load, ty, variable)
            }
            (Op::StoreGlobal, Some(&Mirror { variable, .. })) => {
                editor.insert(function, value, Inst::write(Op::Store, inst.stored(), variable));
            }
            _ => {}
        }
    }
}
