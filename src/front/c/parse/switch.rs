//! `switch`, and its labels.

use super::lessons::Lesson;
use super::operand::Operand;
use super::statement::Open;
use super::{Parsed, Parser};
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::types::Ty;
use crate::ir::{BlockId, BlockKind, Case, Inst, Op, Value, VariableId};

/// A longer range is tested by itself, before the default is taken.
const LONGEST_LISTED_RANGE: i128 = 64;

#[derive(Clone, Copy)]
pub struct Switch {
    inst: Value,
    ty: Ty,
    default: Option<BlockId>,
    /// Where its labels start on their stack.
    first: u32,
    /// No label need look at the declarations before this one, which the switch or an earlier label has had in scope.
    first_unseen: u32,
    /// It holds the selector, if a range is long.
    selector: Option<VariableId>,
    position: u32,
}

#[derive(Clone, Copy)]
pub struct CaseLabel {
    least: i128,
    most: i128,
    target: BlockId,
    spot: Spot,
}

impl Parser<'_> {
    pub(super) fn begin_switch(&mut self) -> Parsed {
        let scope = self.scopes.open();
        let (selector, spot) = self.head().inspect_err(|_| self.scopes.close(scope, self.pp.names))?;
        self.spot = spot;
        let mut selector = self.rvalue(selector);
        if !selector.ty.is_integer() {
            self.error(spot, format!("a switch needs an integer, not {}", self.spell(selector.ty)));
            selector = Operand::int(0);
        }
        let (ty, position) = (selector.ty.promoted(), self.function.switch_count);
        selector = self.convert(selector, ty);
        self.function.switch_count += 1;
        let kept = self.stacks.lessons.has(Lesson::HasLongRange(position)).then(|| self.keep(selector));
        let value = self.value(kept.map_or(selector, |variable| Operand::held(variable, ty)));
        let (inst, first) = (self.builder.terminate(Inst::switch(value, 0..0)), self.stacks.cases.len() as u32);
        let first_unseen = self.scopes.declared.len() as u32;
        self.stacks.switches.push(Switch { inst, ty, default: None, first, first_unseen, selector: kept, position });
        self.stacks.breaks.push(None);
        self.stacks.open.push(Open::Switch(scope));
        Ok(())
    }

    /// `case` or `default`.
    pub(super) fn case_label(&mut self) -> Parsed {
        let token = self.advance();
        let Some(&Switch { ty, first_unseen, .. }) = self.stacks.switches.last() else {
            return Err(self.error(token.spot, format!("`{}` must be within a switch", token.kind.spelling())));
        };
        self.enter_scopes(first_unseen, token.spot);
        let (target, spot) = (self.label_block(BlockKind::Case), self.token.spot);
        let switch = self.stacks.switches.last_mut().expect("there is one");
        switch.first_unseen = self.scopes.declared.len() as u32;
        if token.kind == Kind::Case {
            let value = |parser: &mut Self| {
                Ok(ty.machine().number(ty.machine().wrap(parser.integer_constant("a case")?.0 as u64)))
            };
            let least = value(self)?;
            let most = if self.eat(Kind::Ellipsis) { value(self)? } else { least };
            match least <= most {
                true => self.stacks.cases.push(CaseLabel { least, most, target, spot }),
                false => self.builder.expect_unreachable_blocks(),
            }
        } else if switch.default.replace(target).is_some() {
            self.error(token.spot, "this switch already has a `default`");
        }
        self.expect(Kind::Colon)
    }

    pub(super) fn end_switch(&mut self) {
        let switch @ Switch { inst, ty, default, first, .. } = self.stacks.switches.pop().expect("a switch is open");
        let (mut end, first) = (self.stacks.breaks.pop().flatten(), first as usize);
        self.stacks.cases[first..].sort_unstable_by_key(|case| case.least);
        if let Some(&[one, next]) =
            self.stacks.cases[first..].array_windows().find(|[one, next]| next.least <= one.most)
        {
            let spot = if one.spot.site > next.spot.site { one.spot } else { next.spot };
            self.error(spot, format!("this switch already has a case for {}", next.least));
        }
        let is_long = |case: &CaseLabel| case.most - case.least >= LONGEST_LISTED_RANGE;
        let has_long_range = self.stacks.cases[first..].iter().any(is_long);
        if default.is_none() || has_long_range {
            end.get_or_insert_with(|| self.builder.new_block(BlockKind::SwitchEnd));
        }
        let mut otherwise = default.or(end).expect("there is an end");
        if has_long_range {
            self.builder.expect_unreachable_blocks();
            end.into_iter().for_each(|end| _ = self.builder.jump(end));
            let ranges: Vec<_> = self.stacks.cases.extract_if(first.., |case| is_long(case)).collect();
            otherwise = self.test_ranges(switch, &ranges, otherwise);
        }
        let cases = self.stacks.cases.drain(first..).flat_map(|CaseLabel { least, most, target, .. }| {
            (least..=most).map(move |number| Case { bits: ty.machine().wrap(number as u64), target })
        });
        let run = self.builder.cases(cases, otherwise);
        self.builder.set_cases(inst, run);
        self.expect_exit();
        end.into_iter().for_each(|end| self.builder.fall_into(end));
    }

    /// Gives the first of the blocks that lead to one of the `ranges`, or else to `default`.
    fn test_ranges(&mut self, switch: Switch, ranges: &[CaseLabel], default: BlockId) -> BlockId {
        let Some(selector) = switch.selector else {
            self.stacks.lessons.new.push(Lesson::HasLongRange(switch.position));
            return default;
        };
        let (first, unsigned) =
            (self.builder.new_block(BlockKind::Other), Ty::integer(self.types[switch.ty].size, false));
        self.builder.start(first);
        for range in ranges {
            let number = self.convert(Operand::held(selector, switch.ty), unsigned);
            let above = self.compute(Op::Sub, number, Operand::constant(range.least as u64, unsigned));
            let is_within =
                self.compute(Op::LessEqual, above, Operand::constant((range.most - range.least) as u64, unsigned));
            let outcomes = self.branch(is_within);
            self.builder.patch(outcomes.if_true, range.target);
            self.builder.start_at(outcomes.if_false, BlockKind::Other);
        }
        self.builder.jump(default);
        self.expect_any_edge();
        first
    }
}
