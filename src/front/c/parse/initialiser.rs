//! Which part of an object each item of its initialiser is for.

use super::operand::{Base, Form, Operand, Place};
use super::storing::{Filling, Target};
use super::{Parsed, Parser};
use crate::front::c::first_value::Static;
use crate::front::c::lex::{Kind, Spot};
use crate::front::c::types::{ANONYMOUS, Length, Member, Ty, TypeKind, Types};

/// An aggregate whose parts are being given, or a scalar in braces.
#[derive(Clone, Copy)]
pub struct Level {
    /// With its offset in the whole object.
    pub whole: Member,
    /// Which part is next, and how many after it a range has given the same value.
    position: u32,
    repeats: u32,
    is_braced: bool,
}

impl Parser<'_> {
    pub(super) fn scalar_initialiser(&mut self, ty: Ty) -> Parsed<Operand> {
        let mut braces = 0;
        while self.at(Kind::LeftBrace) {
            self.open_brace();
            braces += 1;
        }
        let spot = self.token.spot;
        let operand = if braces > 0 && self.at(Kind::RightBrace) { Operand::int(0) } else { self.item()? };
        let operand = self.assigned(operand, ty, spot, "the initialiser")?;
        for _ in 0..braces {
            self.eat(Kind::Comma);
            self.close_brace()?;
        }
        Ok(operand)
    }

    /// Reads the initialiser of a `ty`.
    pub(super) fn fill(&mut self, filling: &mut Filling, ty: Ty) -> Parsed {
        let (whole, first) = (Member::at(0, ty), self.stacks.levels.len());
        if !self.at(Kind::LeftBrace) {
            let (spot, operand) = (self.token.spot, self.filling_item(filling)?);
            if self.types.element(ty).is_some() && !self.fills_whole(ty, &operand) {
                return Err(self.error(
                    spot,
                    format!("the initialiser of {} must be in braces, or be a string of its elements", self.spell(ty)),
                ));
            }
            return self.give(filling, whole, operand, spot);
        }
        self.enter_braces(filling, whole);
        loop {
            if self.at(Kind::RightBrace) {
                self.leave_to_braces(filling);
                self.close_brace()?;
                self.stacks.levels.pop();
                if self.stacks.levels.len() == first {
                    return Ok(());
                }
            } else {
                let (spot, part) = (self.token.spot, self.next_part(filling)?);
                if self.at(Kind::LeftBrace) {
                    self.enter_braces(filling, part);
                    continue;
                }
                let operand = self.filling_item(filling)?;
                let part = self.part_for(filling, part, &operand, spot)?;
                self.give(filling, part, operand, spot)?;
            }
            if filling.ranges > 0 {
                self.spread(filling);
            }
            self.pass_part(filling);
            if !self.at(Kind::RightBrace) && !self.eat(Kind::Comma) {
                return Err(self.unexpected("`,` or `}`"));
            }
        }
    }

    fn level(&mut self) -> &mut Level {
        self.stacks.levels.last_mut().expect("an initialiser has been begun")
    }

    fn enter(&mut self, whole: Member, is_braced: bool) {
        self.stacks.levels.push(Level { whole, position: 0, repeats: 0, is_braced });
    }

    fn enter_braces(&mut self, filling: &mut Filling, part: Member) {
        self.open_brace();
        if part.width == 0 {
            self.clear(filling, part);
        }
        self.enter(part, true);
    }

    fn leave_to_braces(&mut self, filling: &mut Filling) {
        while self.stacks.levels.pop_if(|level| !level.is_braced).is_some() {
            self.pass_part(filling);
        }
    }

    /// The part that the innermost level is at, if it has any left.
    #[inline]
    fn part(&mut self) -> Option<Member> {
        let Level { whole, position, .. } = *self.level();
        match self.types[whole.ty].kind {
            TypeKind::Array(_, Length::Known(length)) if u64::from(position) >= length => None,
            TypeKind::Array(element, _) => {
                let offset = u64::from(whole.offset) + u64::from(position) * self.types[element].size;
                (offset + self.types[element].size <= Types::MAX_SIZE).then(|| Member::at(offset as u32, element))
            }
            TypeKind::Record(index) => {
                let member = self.types.members(&self.types.records[index as usize]).get(position as usize)?;
                Some(Member { offset: whole.offset + member.offset, ..*member })
            }
            _ => (position == 0).then_some(whole),
        }
    }

    /// Moves the innermost level past the part that has been given.
    #[inline]
    fn pass_part(&mut self, filling: &mut Filling) {
        let Level { whole, position, .. } = *self.level();
        let mut next = position.saturating_add(1);
        match self.types[whole.ty].kind {
            TypeKind::Array(element, Length::Unknown) => {
                filling.lengthen(next, whole.offset + next * self.types[element].size as u32);
            }
            TypeKind::Record(index) if self.types.records[index as usize].is_union => next = u32::MAX,
            _ => {}
        }
        self.level().position = next;
    }

    /// Carries out the ranges that have led to the item just given, and moves to their last elements.
    #[cold]
    fn spread(&mut self, filling: &mut Filling) {
        let braces = self.stacks.levels.iter().rposition(|level| level.is_braced).expect("a range is within braces");
        for at in (braces..self.stacks.levels.len()).rev() {
            let Level { whole, position, repeats, .. } = self.stacks.levels[at];
            let Some((element, _)) = self.types.element(whole.ty).filter(|_| repeats > 0) else { continue };
            let size = self.types[element].size as u32;
            self.repeat(filling, whole.offset + position * size, size, repeats);
            (self.stacks.levels[at].position, self.stacks.levels[at].repeats) = (position + repeats, 0);
            self.stacks.levels[at + 1..].iter_mut().for_each(|inner| inner.whole.offset += repeats * size);
            filling.ranges -= 1;
        }
    }

    /// Says that the innermost level is to be given the part at its position. A union then loses any other.
    fn choose_member(&mut self, filling: &mut Filling) {
        let Level { whole, position, .. } = *self.level();
        let key = (whole.offset, whole.ty.unqualified());
        if self.types.record(whole.ty).is_some_and(|record| record.is_union)
            && *filling.chosen.get(&key).unwrap_or(&0) != position
        {
            self.clear(filling, whole);
            filling.chosen.insert(key, position);
        }
    }

    /// The part that the next item is for, by its designators or else by its order.
    #[inline]
    fn next_part(&mut self, filling: &mut Filling) -> Parsed<Member> {
        if self.at(Kind::Dot) || self.at(Kind::LeftBracket) {
            self.designators(filling)?;
        }
        loop {
            if let Some(part) = self.part() {
                return Ok(part);
            } else if self.stacks.levels.pop_if(|level| !level.is_braced).is_none() {
                return Err(self.excess(self.token.spot));
            }
            self.pass_part(filling);
        }
    }

    #[cold]
    fn excess(&mut self, spot: Spot) -> super::Stop {
        let ty = self.level().whole.ty;
        self.error(spot, format!("too many initialisers for {}", self.spell(ty)))
    }

    /// Goes into `part` until it comes to what `operand` is for.
    #[inline]
    fn part_for(&mut self, filling: &mut Filling, mut part: Member, operand: &Operand, spot: Spot) -> Parsed<Member> {
        if let Form::Memory(_) = operand.form
            && let Level { whole, position: 0, repeats: 0, is_braced: true } = *self.level()
            && self.types.element(whole.ty).is_some()
            && self.fills_whole(whole.ty, operand)
        {
            // A string in braces. Nothing may follow it there.
            self.level().whole = Member::at(whole.offset, Ty::CHAR);
            return Ok(whole);
        }
        while !part.ty.is_simple() && !self.types.is_scalar(part.ty) && !self.fills_whole(part.ty, operand) {
            self.enter(part, false);
            self.choose_member(filling);
            part = self.part().ok_or_else(|| self.excess(spot))?;
        }
        Ok(part)
    }

    /// Whether `operand` is a value for all of the aggregate `ty`.
    fn fills_whole(&self, ty: Ty, operand: &Operand) -> bool {
        let (Some((element, _)), Some((given, _))) = (self.types.element(ty), self.types.element(operand.ty)) else {
            return self.types.plain(ty) == self.types.plain(operand.ty) && self.types.record(ty).is_some();
        };
        let Form::Memory(Place { base: Base::Static(source), offset: 0 }) = operand.form else { return false };
        let is_narrow = (Ty::CHAR..=Ty::UCHAR).contains(&self.types.plain(element));
        match source {
            Static::String(_) => is_narrow,
            _ => self.literal_value(source).is_some() && self.types.are_compatible_unqualified(element, given),
        }
    }

    #[inline(never)]
    fn designators(&mut self, filling: &mut Filling) -> Parsed {
        self.leave_to_braces(filling);
        loop {
            let token = self.advance();
            if token.kind == Kind::Dot {
                self.designate_member(filling)?
            } else {
                self.designate_elements(filling, token.spot)?
            }
            if !self.at(Kind::Dot) && !self.at(Kind::LeftBracket) {
                self.eat(Kind::Assign);
                return Ok(());
            }
            let part = self.part().ok_or_else(|| self.excess(token.spot))?;
            // The whole element will be copied, which would undo what the others have been given.
            if self.level().repeats > 0 && part.offset < filling.reach {
                self.refuse(token.spot, "a range that designates parts of elements which already have values");
            }
            self.enter(part, false);
        }
    }

    fn designate_member(&mut self, filling: &mut Filling) -> Parsed {
        let (name, ty) = (self.token, self.level().whole.ty);
        let (_, mut position) = self.find_member(ty)?;
        loop {
            self.level().position = position;
            self.choose_member(filling);
            let part = self.part().expect("it has been found");
            let Some(inner) = self.types.record(part.ty).filter(|_| part.name == ANONYMOUS) else { return Ok(()) };
            position = self.types.find_member(inner, name.symbol()).expect("it is within that").1;
            self.enter(part, false);
        }
    }

    fn designate_elements(&mut self, filling: &mut Filling, spot: Spot) -> Parsed {
        let whole = self.level().whole;
        let Some((element, length)) = self.types.element(whole.ty) else {
            return Err(self.error(spot, format!("only an array has an index, not {}", self.spell(whole.ty))));
        };
        let first = self.integer_constant("this index")?.0;
        let last = if self.eat(Kind::Ellipsis) { self.integer_constant("this index")?.0 } else { first };
        self.expect(Kind::RightBracket)?;
        let most = (Types::MAX_SIZE - u64::from(whole.offset)) / self.types[element].size.max(1);
        let length = if let Length::Known(length) = length { length.min(most) } else { most };
        if first < 0 || last < first || last >= length.into() {
            return Err(self.error(spot, "this index is outside the array"));
        }
        filling.ranges += u32::from(last > first);
        let level = self.level();
        (level.position, level.repeats) = (first as u32, (last - first) as u32);
        Ok(())
    }

    /// An item, which for a static must need no code.
    #[inline]
    fn filling_item(&mut self, filling: &mut Filling) -> Parsed<Operand> {
        if let Target::Static(_, code) = &mut filling.target {
            *code = self.builder.function().insts.len();
        }
        self.item()
    }
}
