//! Sets the phis of a block on one edge into it.

use super::emitter::Emitter;
use super::limits;
use super::locals::Home;
use super::opcode::NumType;
use super::structure::Move;
use crate::ir::BlockId;

impl Emitter<'_> {
    /// All inputs go on the operand stack before any phi is set, so the moves happen at once.
    pub fn moves(&mut self, from: BlockId, to: BlockId, is_first: bool, follows_code: bool) {
        let goes_back = self.structure.positions[to] <= self.structure.positions[from];
        let moves = &self.structure.moves[self.structure.moves_on(from, to)];
        let is_needed = |this: &Self, phi, value| phi != value && this.out.locals.temporary(phi) != Home::NONE;
        // The walk has not reached the uses of a loop header's phis, so they have no homes yet.
        if goes_back {
            moves.iter().for_each(|one| _ = self.home(one.phi));
        }
        if moves.len() > limits::OPERAND_DEPTH {
            return self.moves_through_homes(moves, is_first);
        }
        for one in moves {
            if is_needed(self, one.phi, one.value) {
                let (home, ty) = (self.out.locals.temporary(one.phi), self.function.ty(one.phi));
                self.operand(one.value).prepend_set(home, ty);
                if is_first {
                    self.out.locals.release(home, NumType::of(ty));
                }
            }
        }
        // If the moves directly follow their block's code, their inputs can stay on the operand stack. Otherwise
        // each is read from its home, as if the block began after every value.
        if !follows_code {
            self.block_start = u32::MAX;
            self.flush();
        }
    }

    /// For more phis than the operand stack holds: copies every input aside, then every copy to its phi.
    #[cold]
    fn moves_through_homes(&mut self, moves: &[Move], is_first: bool) {
        let mut staged = std::mem::take(&mut self.out.staged_moves);
        for &one in moves {
            let (home, ty) = (self.out.locals.temporary(one.phi), self.function.ty(one.phi));
            if home != Home::NONE {
                let copy = self.out.locals.take(NumType::of(ty), None);
                self.prepend_set(home, ty);
                self.prepend_get(copy, ty);
                staged.push((one, copy));
            }
        }
        for &(one, copy) in &staged {
            self.prepend_set(copy, self.function.ty(one.phi));
            self.prepend_read(one.value);
        }
        for (one, copy) in staged.drain(..) {
            let num_type = NumType::of(self.function.ty(one.phi));
            self.out.locals.release(copy, num_type);
            if is_first {
                self.out.locals.release(self.out.locals.temporary(one.phi), num_type);
            }
        }
        self.out.staged_moves = staged;
    }
}
