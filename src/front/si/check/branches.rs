//! `if`, `else if` and `else`.

use super::context::Context;
use super::scopes::Scopes;
use crate::ir::{BlockId, BlockKind, Builder, Exits, Outcomes};

#[derive(Default)]
pub struct Branches {
    open: Vec<If>,
}

/// An open `if`, with all its `else if`s.
#[derive(Clone, Copy)]
struct If {
    end: BlockId,
    /// Where the last condition failed; `None` inside an `else`.
    if_false: Option<Exits>,
    all_final: bool,
    reaches_end: bool,
}

impl Branches {
    pub fn clear(&mut self) {
        self.open.clear();
    }

    #[inline]
    pub fn begin_if(&mut self, builder: &mut Builder, scopes: &mut Scopes, test: Outcomes) {
        builder.start_at(test.if_true, BlockKind::IfThen);
        let end = builder.new_block(BlockKind::IfEnd);
        self.open.push(If { end, if_false: Some(test.if_false), all_final: true, reaches_end: false });
        scopes.open(builder);
    }

    #[inline]
    pub fn begin_else(&mut self, builder: &mut Builder, scopes: &mut Scopes) {
        let open = self.open.last_mut().expect("the parser matches braces");
        open.end_arm(builder, scopes);
        builder.start_at(open.if_false.take().expect("an `else` follows a condition"), BlockKind::IfElse);
        scopes.open(builder);
    }

    /// The scope that the `else` opened serves the new arm.
    pub fn begin_else_if(&mut self, builder: &mut Builder, test: Outcomes) {
        builder.start_at(test.if_true, BlockKind::IfThen);
        self.open.last_mut().expect("an `if` is open").if_false = Some(test.if_false);
    }

    #[inline]
    pub fn end_if(&mut self, cx: &mut Context, scopes: &mut Scopes, at: u32) {
        let mut open = self.open.pop().expect("the parser matches braces");
        open.end_arm(cx.builder, scopes);
        match open.if_false {
            Some(exits) => cx.builder.patch(exits, open.end),
            None => scopes.end_statement(open.all_final),
        }
        if open.reaches_end || open.if_false.is_some() {
            cx.builder.start(open.end);
        } else {
            scopes.resume(cx, at + 1);
        }
    }
}

impl If {
    #[inline(always)]
    fn end_arm(&mut self, builder: &mut Builder, scopes: &mut Scopes) {
        self.all_final &= scopes.close(builder);
        self.reaches_end |= builder.jump(self.end);
    }
}
