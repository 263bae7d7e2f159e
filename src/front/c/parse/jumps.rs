//! Labels and `goto`.
//!
//! The address of a label is a small number. Every `goto *` leads to one switch on that, at the end of the function.

use rustc_hash::FxHashMap;

use super::expression::Purpose;
use super::lessons::Lesson;
use super::operand::Operand;
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, NONE, Spot, Symbol, Token};
use crate::front::c::scopes::{Declared, Denotes};
use crate::front::c::types::Ty;
use crate::ir::{BlockId, BlockKind, Case, Inst, Name, Type, VariableId};

/// The least and the greatest [`Scopes::top`](crate::front::c::scopes::Scopes::top) of some jumps, each with its place.
#[derive(Clone, Copy)]
struct Origins([(u32, Spot); 2]);

impl Origins {
    fn join(one: Option<Origins>, other: Option<Origins>) -> Option<Origins> {
        let (Some(Origins([least, most])), Some(Origins([other_least, other_most]))) = (one, other) else {
            return one.or(other);
        };
        Some(Origins([
            if other_least.0 < least.0 { other_least } else { least },
            if other_most.0 > most.0 { other_most } else { most },
        ]))
    }
}

#[derive(Clone, Copy)]
struct Label {
    /// As it was first met.
    name: Token,
    block: BlockId,
    /// The top of the scopes where it is defined.
    top: Option<u32>,
    origins: Option<Origins>,
    has_address: bool,
    /// For a `__label__`: the declaration that marks its scope, and the label that it hides.
    local: Option<(u32, Option<u32>)>,
}

#[derive(Default)]
pub struct Labels {
    all: Vec<Label>,
    by_name: FxHashMap<Symbol, u32>,
    /// The block of the switch on addresses, the variable that it reads, and the jumps to it.
    dispatch: Option<(BlockId, VariableId)>,
    dispatched: Option<Origins>,
    has_any_edge: bool,
}

impl Labels {
    pub fn clear(&mut self) {
        self.all.clear();
        self.by_name.clear();
        (self.dispatch, self.dispatched, self.has_any_edge) = (None, None, false);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.dispatched.is_none()
    }
}

impl Parser<'_> {
    fn add_label(&mut self, name: Token, local: Option<(u32, Option<u32>)>) -> usize {
        let (labels, block) = (&mut self.stacks.labels, self.builder.new_block(BlockKind::Other));
        labels.by_name.insert(name.symbol(), labels.all.len() as u32);
        labels.all.push(Label { name, block, top: None, origins: None, has_address: false, local });
        labels.all.len() - 1
    }

    /// The number of the label that `name` means here, if there is one yet.
    fn find_label(&mut self, name: Symbol) -> Option<u32> {
        let Labels { all, by_name, .. } = &mut self.stacks.labels;
        let mut found = *by_name.get(&name)?;
        while let Some((_, hidden)) =
            all[found as usize].local.filter(|(mark, _)| self.scopes.declared[*mark as usize].end != NONE)
        {
            found = hidden?;
            by_name.insert(name, found);
        }
        Some(found)
    }

    fn label_named(&mut self, name: Token) -> usize {
        self.find_label(name.symbol()).map_or_else(|| self.add_label(name, None), |found| found as usize)
    }

    pub(super) fn local_labels(&mut self) -> Parsed {
        while self.eat(Kind::LocalLabel) || self.eat(Kind::Comma) {
            let (name, nameless) = (self.expect_name()?, self.pp.names.intern(b""));
            let (hidden, mark) =
                (self.find_label(name.symbol()), self.scopes.bind(self.pp.names, nameless, Ty::VOID, Denotes::Invalid));
            self.add_label(name, Some((mark, hidden)));
        }
        Ok(())
    }

    /// Starts the block of a `case`, or shares that of the one before.
    pub(super) fn label_block(&mut self, kind: BlockKind) -> BlockId {
        self.function.label_count += 1;
        let function = self.builder.function();
        let newest = function.layout.last().copied().filter(|_| self.builder.has_block());
        let is_empty = |block: &BlockId| {
            function.blocks[*block].kind == kind && function.blocks[*block].start as usize == function.insts.len()
        };
        newest.filter(is_empty).unwrap_or_else(|| {
            let block = self.builder.new_block(kind);
            self.builder.fall_into(block);
            block
        })
    }

    /// `name` has been passed, and its `:` is next.
    pub(super) fn label(&mut self, name: Token) -> Parsed {
        self.step();
        let number = self.label_named(name);
        let label = &mut self.stacks.labels.all[number];
        if label.top.replace(self.scopes.top).is_some() {
            self.error(name.spot, format!("the label {} is already defined", self.quote(name.symbol())));
            return Ok(());
        }
        self.builder.fall_into(label.block);
        self.builder.expect_unreachable_blocks();
        (self.function.label_count, self.function.has_labels) = (self.function.label_count + 1, true);
        if self.function.inner_statements > 0 {
            self.expect_back_edge();
        }
        Ok(())
    }

    pub(super) fn expect_any_edge(&mut self) {
        self.stacks.labels.has_any_edge = true;
    }

    pub(super) fn goto(&mut self) -> Parsed {
        let (spot, is_computed) = (self.advance().spot, self.eat(Kind::Star));
        let origin = Some(Origins([(self.scopes.top, spot); 2]));
        if is_computed {
            let (spot, address) = (self.token.spot, self.expression(Purpose::Value)?);
            let address = self.assigned(address, Ty::VOID_POINTER, spot, "the target")?;
            self.stacks.labels.dispatched = Origins::join(self.stacks.labels.dispatched, origin);
            let Some((block, variable)) = self.stacks.labels.dispatch else {
                self.stacks.lessons.new.push(Lesson::Dispatches);
                self.builder.terminate(Inst::bare(crate::ir::Op::Unreachable));
                return Ok(());
            };
            let number = self.convert(address, Ty::ULONG);
            self.set(Operand::held(variable, Ty::ULONG), number);
            self.builder.jump(block);
            return Ok(());
        }
        let name = self.expect_name()?;
        let number = self.label_named(name);
        let labels = &mut self.stacks.labels;
        let label = &mut labels.all[number];
        (label.origins, labels.has_any_edge) =
            (Origins::join(label.origins, origin), labels.has_any_edge || label.top.is_some());
        self.builder.jump(label.block);
        Ok(())
    }

    pub(super) fn prepare_dispatch(&mut self) {
        let variable = self.builder.declare_among_others(Name::default(), Type::U64);
        self.stacks.labels.dispatch = Some((self.builder.new_block(BlockKind::Other), variable));
    }

    pub(super) fn label_address(&mut self) -> Parsed<Operand> {
        let (spot, name) = (self.advance().spot, self.expect_name()?);
        if !self.is_in_function() {
            return Err(self.error(spot, "a label has an address only within its function"));
        }
        let number = self.label_named(name);
        self.stacks.labels.all[number].has_address = true;
        Ok(Operand::constant(number as u64 + 1, Ty::VOID_POINTER))
    }

    /// Notes that a jump from `spot` passes the declaration `index`, and ends up in its scope.
    fn pass_declaration(&mut self, index: u32, spot: Spot) {
        let Declared { denotes, ty, name, .. } = self.scopes.declared[index as usize];
        if let Denotes::InnerStatements = denotes {
            self.error(spot, "this jumps into a statement expression");
        } else if self.types[ty].is_variably_modified {
            self.error(spot, format!("this jumps into the scope of {}, which has a variable length", self.quote(name)));
        } else if denotes.variable().is_some() {
            self.stacks.lessons.new.push(Lesson::Hoisted(index));
        }
    }

    /// Notes that a switch jumps to here, past the declarations from `first` on.
    pub(super) fn enter_scopes(&mut self, first: u32, spot: Spot) {
        let mut top = self.scopes.top;
        while top > first {
            self.pass_declaration(top - 1, spot);
            top = self.scopes.declared[top as usize - 1].outer;
        }
    }

    /// Comes at the end of a function, when its scopes are closed and control can be nowhere.
    pub(super) fn finish_labels(&mut self) {
        for number in 0..self.stacks.labels.all.len() {
            let Label { name, top, origins, has_address, .. } = self.stacks.labels.all[number];
            match (top, Origins::join(origins, self.stacks.labels.dispatched.filter(|_| has_address))) {
                (Some(top), Some(origins)) => self.find_passed(top, origins),
                (None, _) if origins.is_some() || has_address => {
                    self.error(name.spot, format!("the label {} is not defined", self.quote(name.symbol())));
                }
                _ => {}
            }
        }
        if let Some((block, variable)) = self.stacks.labels.dispatch {
            let nowhere = self.builder.new_block(BlockKind::Doomed);
            let targets = (1..).zip(&self.stacks.labels.all).filter(|(_, label)| label.has_address);
            let run = self.builder.cases(targets.map(|(bits, label)| Case { bits, target: label.block }), nowhere);
            self.builder.start(block);
            let address = self.builder.load(variable, Type::U64);
            self.builder.terminate(Inst::switch(address, run));
            self.builder.start(nowhere);
            self.builder.terminate(Inst::bare(crate::ir::Op::Unreachable));
            self.builder.expect_unreachable_blocks();
        }
        if self.stacks.labels.has_any_edge || self.stacks.labels.dispatch.is_some() {
            self.builder.forget_phases();
        }
    }

    /// Goes through the declarations that are in scope at `top`, and not at all of the `origins`.
    fn find_passed(&mut self, top: u32, Origins([least, most]): Origins) {
        let mut common = top;
        while let Some(index) = common.checked_sub(1) {
            let Declared { end, outer, .. } = self.scopes.declared[index as usize];
            let Some((_, spot)) = [least, most].into_iter().find(|&(origin, _)| !(index + 1..=end).contains(&origin))
            else {
                break;
            };
            self.pass_declaration(index, spot);
            common = outer;
        }
        // No other label need go through them again.
        let mut passed = top;
        while passed != common {
            passed = std::mem::replace(&mut self.scopes.declared[passed as usize - 1].outer, common);
        }
    }
}
