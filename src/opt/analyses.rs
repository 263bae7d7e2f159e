//! The facts about a function's flow, kept until a commit changes it.

use crate::ir::{Cfg, Dominators, Editor, Function, Loops};

#[derive(Default)]
pub struct Analyses {
    pub cfg: Cfg,
    pub loops: Loops,
    pub dominators: Dominators,
    /// The editor's generations for which the first two hold, and the third.
    flow_generation: u64,
    dominators_generation: u64,
}

impl Analyses {
    /// Brings the function to normal form, and the predecessors and loops up to date.
    pub fn need_flow(&mut self, editor: &mut Editor, function: &mut Function) {
        editor.normalise(function);
        if std::mem::replace(&mut self.flow_generation, editor.generation) != editor.generation {
            self.cfg.compute_predecessors(function);
            self.loops.compute(function, &self.cfg);
        }
    }

    /// Says whether the function has a loop, and if so does as [`Analyses::need_dominators`].
    pub fn need_loops(&mut self, editor: &mut Editor, function: &mut Function) -> bool {
        self.need_flow(editor, function);
        let has_loops = !self.loops.all.is_empty();
        if has_loops {
            self.need_dominators(editor, function);
        }
        has_loops
    }

    /// As [`Analyses::need_flow`], and the dominators too.
    pub fn need_dominators(&mut self, editor: &mut Editor, function: &mut Function) {
        self.need_flow(editor, function);
        if std::mem::replace(&mut self.dominators_generation, editor.generation) != editor.generation {
            self.cfg.walk(function);
            self.dominators.compute(&self.cfg);
        }
    }
}
