//! Sets the phis of a block on one edge into it.

use super::emitter::Emitter;
use super::limits;
use super::locals::Home;
use super::opcode::NumType;
use super::structure::Move;
use crate::ir::BlockId;

impl Emitter<'_> {
    /// All inputs go on the operand stack before any phi is set, so the moves happen at once.
    pub fn moves(&mut self, from: BlockId, to: BlockId, follows_code: bool) {
        let goes_back = self.structure.positions[to] <= self.structure.positions[from];
        let moves = &self.structure.moves[self.structure.moves_on(from, to)];
        // The walk has not reached the uses of a loop header's phis, so they have no homes yet.
        if goes_back {
            moves.iter().for_each(|one| _ = self.home(one.phi));
        }
        if moves.len() > limits::OPERAND_DEPTH {
            return self.moves_through_homes(moves);
        }
        for one in moves {
            let home = self.out.locals.temporary(one.phi);
            if home != Home::NONE && one.phi != one.value {
                let ty = self.function.ty(one.phi);
                self.operand(one.value).prepend_set(home, ty);
            }
        }
        // If the moves directly follow their block's code, their inputs can stay on the operand stack. Otherwise
        // each is read from its home, as if the block began after every value.
        if !follows_code {
            self.block_start = u32::MAX;
            self.flush();
        }
    }

    /// The walk has reached the start of `block`. An edge into it sets its phis last of all, so any value that dies
    /// earlier may have one of their homes.
    pub fn release_phis(&mut self, block: BlockId) {
        for phi in self.function.phis(block) {
            let home = self.out.locals.temporary(phi);
            if home != Home::NONE {
                self.out.locals.release(home, NumType::of(self.function.ty(phi)));
            }
        }
    }

    /// For more phis than the operand stack holds: copies every input aside, then every copy to its phi.
    #[cold]
    fn moves_through_homes(&mut self, moves: &[Move]) {
        let mut staged = std::mem::take(&mut self.out.staged_moves);
        let mut counts = [0; NumType::COUNT];
        for &one in moves {
            let (home, ty) = (self.out.locals.temporary(one.phi), self.function.ty(one.phi));
            if home != Home::NONE {
                let count = &mut counts[NumType::of(ty) as usize];
                let copy = self.out.locals.staging(NumType::of(ty), std::mem::replace(count, *count + 1));
                self.prepend_set(home, ty);
                self.prepend_get(copy, ty);
                staged.push((one, copy));
            }
        }
        for (one, copy) in staged.drain(..) {
            self.prepend_set(copy, self.function.ty(one.phi));
            self.prepend_read(one.value);
        }
        self.out.staged_moves = staged;
    }
}
