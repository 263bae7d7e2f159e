//! The facts about a function's flow, kept until a commit changes it.

use crate::ir::{BlockId, Cfg, Dominators, Editor, Function, Loops};

#[derive(Default)]
pub struct Analyses {
    pub cfg: Cfg,
    pub loops: Loops,
    pub dominators: Dominators,
    /// The editor's generation for which each holds.
    flow_generation: u64,
    loops_generation: u64,
    dominators_generation: u64,
}

impl Analyses {
    /// Brings the function to normal form, and the predecessors up to date.
    pub fn need_flow(&mut self, editor: &mut Editor, function: &mut Function) {
        editor.normalise(function);
        if std::mem::replace(&mut self.flow_generation, editor.generation()) != editor.generation() {
            self.cfg.compute_predecessors(function);
        }
    }

    /// As [`Analyses::need_flow`], and the loops too. It says whether there is one, and if so adds the dominators.
    pub fn need_loops(&mut self, editor: &mut Editor, function: &mut Function) -> bool {
        self.need_flow(editor, function);
        if std::mem::replace(&mut self.loops_generation, editor.generation()) != editor.generation() {
            self.loops.compute(function, &self.cfg);
        }
        let has_loops = !self.loops.all.is_empty();
        if has_loops {
            self.need_dominators(editor, function);
        }
        has_loops
    }

    /// As [`Analyses::need_flow`], and the dominators too.
    pub fn need_dominators(&mut self, editor: &mut Editor, function: &mut Function) {
        self.need_flow(editor, function);
        if std::mem::replace(&mut self.dominators_generation, editor.generation()) != editor.generation() {
            self.dominators.compute_for_normal(function, &mut self.cfg);
        }
    }

    /// The edges that every way to `block` takes, nearest first, as far as `steps` up the dominators.
    #[inline]
    pub fn dominating_edges(&self, block: BlockId, steps: usize) -> impl Iterator<Item = (BlockId, BlockId)> {
        let above = std::iter::successors(Some(block), |&block| Some(self.dominators.parent(block)));
        let blocks = above.take(steps).take_while(|&block| block != Function::ENTRY);
        blocks.filter_map(|to| if let &[from] = self.cfg.predecessors(to) { Some((from, to)) } else { None })
    }

    /// Names an analysis that would be reused for `function`, though it differs from what `fresh` now computes.
    pub fn find_stale(&self, editor: &Editor, function: &Function, fresh: &mut Analyses) -> Option<&'static str> {
        if !function.form.is_normal() || self.flow_generation != editor.generation() {
            return None;
        }
        fresh.cfg.compute_predecessors(function);
        fresh.loops.compute(function, &fresh.cfg);
        let mut blocks = function.layout.iter().copied();
        if self.cfg.order.len() != blocks.len()
            || blocks.clone().any(|block| self.cfg.predecessors(block) != fresh.cfg.predecessors(block))
        {
            return Some("predecessors");
        } else if self.loops_generation == editor.generation() && self.loops.all != fresh.loops.all {
            return Some("loops");
        } else if self.dominators_generation != editor.generation() {
            return None;
        }
        fresh.cfg.walk(function);
        fresh.dominators.compute(&fresh.cfg);
        blocks.any(|block| self.dominators.parent(block) != fresh.dominators.parent(block)).then_some("dominators")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Block, BlockKind, Inst, Op, Type, id};

    #[test]
    fn an_edge_that_changes_without_a_commit_is_noticed() {
        let mut function = Function::default();
        let condition = function.insts.alloc(Inst::constant(Type::Bool, 1));
        let branch = function.insts.alloc(Inst::branch(condition, id(1), id(2)));
        function.insts.extend([Inst::jump(id(2)), Inst::bare(Op::ReturnVoid)]);
        for (start, end) in [(0, 2), (2, 3), (3, 4)] {
            function.layout.push(function.blocks.alloc(Block::new(start, end, BlockKind::Other)));
        }
        let (mut editor, mut cached, mut fresh) = (Editor::default(), Analyses::default(), Analyses::default());
        cached.need_dominators(&mut editor, &mut function);
        assert_eq!(cached.find_stale(&editor, &function, &mut fresh), None);

        function.insts[branch] = Inst::jump(id(1));
        editor.commit_instructions(&mut function);
        assert_eq!(cached.find_stale(&editor, &function, &mut fresh), Some("predecessors"));
        editor.commit(&mut function);
        assert_eq!(cached.find_stale(&editor, &function, &mut fresh), None);
    }
}
