//! GNU C's built-ins, apart from those on numbers.

use super::operand::{Base, Form, Operand, Place};
use super::{Parsed, Parser};
use crate::front::c::first_value::Static;
use crate::front::c::lex::{Kind, Spot, Token};
use crate::front::c::types::Ty;
use crate::front::c::vocabulary::Builtin;
use crate::ir::{Inst, Intrinsic, Op};

/// The orders `__ATOMIC_RELAXED` and `__ATOMIC_RELEASE`, for which a plain store will do.
const WEAK_ORDERS: [u64; 2] = [0, 3];

impl Parser<'_> {
    /// `name` has been passed, and a `(` is next.
    pub(super) fn builtin(&mut self, builtin: Builtin, name: Token) -> Parsed<Operand> {
        use Builtin::*;
        let parse: fn(&mut Self) -> Parsed<Operand> = match builtin {
            Library => return Ok(self.library_function(name)),
            ChooseExpression => Parser::choose,
            IsConstant => Parser::is_constant,
            AreCompatible => Parser::compare_types,
            OffsetOf => Parser::offset_of,
            NextArgument => Parser::next_argument,
            ObjectSize => Parser::object_size,
            _ => return Ok(Operand::new(Form::Builtin(builtin), Ty::VOID)),
        };
        self.step();
        let operand = self.nested(parse)?;
        self.expect(Kind::RightParen)?;
        Ok(operand)
    }

    fn choose(&mut self) -> Parsed<Operand> {
        let is_first = self.integer_constant("the choice")?.0 != 0;
        self.expect(Kind::Comma)?;
        let first = self.item_if(is_first)?;
        self.expect(Kind::Comma)?;
        Ok(self.item_if(!is_first)?.or(first).expect("one is chosen"))
    }

    fn is_constant(&mut self) -> Parsed<Operand> {
        self.begin_dead();
        let (operand, needs_no_code) = self.constant_item()?;
        self.end_unevaluated(operand);
        let is_string =
            matches!(operand.form, Form::Address(Place { base: Base::Static(Static::String(_)), offset: 0 }));
        Ok(Operand::int((needs_no_code && (operand.bits().is_some() || is_string)).into()))
    }

    fn compare_types(&mut self) -> Parsed<Operand> {
        let one = self.type_name()?;
        self.expect(Kind::Comma)?;
        let other = self.type_name()?;
        Ok(Operand::int(self.types.are_compatible_unqualified(one, other).into()))
    }

    fn offset_of(&mut self) -> Parsed<Operand> {
        let (mut ty, mut offset, mut next) = (self.type_name()?, Operand::size(0), self.token);
        self.expect(Kind::Comma)?;
        while matches!(next.kind, Kind::Comma | Kind::Dot | Kind::LeftBracket) {
            let bytes = if next.kind == Kind::LeftBracket {
                let Some((element, _)) = self.types.element(ty) else {
                    return Err(
                        self.error(next.spot, format!("only an array can be indexed here, not {}", self.spell(ty)))
                    );
                };
                let (index, size) = (self.item()?, self.size_of(element));
                let index = self.assigned(index, Ty::ULONG, next.spot, "an index")?;
                self.expect(Kind::RightBracket)?;
                ty = element;
                self.compute(Op::Mul, index, size)
            } else {
                let (spot, (member, _)) = (self.token.spot, self.find_member(ty)?);
                if member.width > 0 {
                    return Err(self.error(spot, "a bit-field has no offset"));
                }
                ty = member.ty;
                Operand::size(member.offset.into())
            };
            offset = self.compute(Op::Add, offset, bytes);
            next = if self.at(Kind::Dot) || self.at(Kind::LeftBracket) {
                self.advance()
            } else {
                Token::new(Kind::End, 0, 0)
            };
        }
        Ok(offset)
    }

    /// It always says that the size is not known.
    fn object_size(&mut self) -> Parsed<Operand> {
        self.unevaluated_item()?;
        self.expect(Kind::Comma)?;
        let wants_least = self.integer_constant("the kind of size")?.0 & 2 != 0;
        Ok(Operand::size(if wants_least { 0 } else { u64::MAX }))
    }

    /// The arguments from `first` on, which must be `N`.
    pub(super) fn take_arguments<const N: usize>(&mut self, first: usize, spot: Spot) -> Parsed<[Operand; N]> {
        let count = self.stacks.arguments.len() - first;
        self.stacks.arguments[first..].try_into().map_err(|_| self.miscount(spot, N, count, false))
    }

    /// The first of the arguments from `first` on, as a `ty`. The others are only hints.
    fn hinted(&mut self, first: usize, ty: Ty, spot: Spot) -> Parsed<Operand> {
        while self.stacks.arguments.len() > first + 1 {
            let hint = self.stacks.arguments.pop().expect("there is one");
            self.discard(hint);
        }
        let [operand] = self.take_arguments(first, spot)?;
        self.assigned(operand, ty, spot, "this argument")
    }

    pub(super) fn call_builtin(&mut self, builtin: Builtin, first: usize, spot: Spot) -> Parsed<Operand> {
        use Builtin::*;
        match builtin {
            Expect => return self.hinted(first, Ty::LONG, spot),
            AssumeAligned => return self.hinted(first, Ty::VOID_POINTER, spot),
            Allocate => return self.hinted(first, Ty::ULONG, spot).map(|size| self.allocate(size)),
            Prefetch | EndArguments => {
                self.hinted(first, Ty::VOID_POINTER, spot).map(|address| self.discard(address))?
            }
            Unreachable => {
                // What waits for this operand is left with no use.
                if self.stacks.pending.len() > 1 {
                    self.builder.share();
                }
                self.builder.terminate(Inst::bare(Op::Unreachable));
                self.builder.start_unreachable();
            }
            StartArguments => self.start_arguments(first, spot)?,
            CopyArguments => self.copy_arguments(first, spot)?,
            AtomicLoad => {
                let [pointer, order] = self.take_arguments(first, spot)?;
                let (place, ty) = self.atomic_object(pointer, spot)?;
                self.discard(order);
                let value = self.load(place, ty.machine(), true);
                self.intrinsic(Intrinsic::Barrier, Place::NULL);
                return Ok(Operand::value(value, ty));
            }
            AtomicStore => {
                let [pointer, stored, order] = self.take_arguments(first, spot)?;
                let (place, ty) = self.atomic_object(pointer, spot)?;
                let stored = self.assigned(stored, ty, spot, "this argument")?;
                self.discard(order);
                self.intrinsic(Intrinsic::Barrier, Place::NULL);
                self.put(Operand::lvalue(Form::Memory(place), ty), stored);
                if !order.bits().is_some_and(|order| WEAK_ORDERS.contains(&order)) {
                    self.intrinsic(Intrinsic::Fence, Place::NULL);
                }
            }
            Fence | SignalFence => {
                (first..self.stacks.arguments.len()).for_each(|order| self.discard(self.stacks.arguments[order]));
                self.intrinsic(if builtin == Fence { Intrinsic::Fence } else { Intrinsic::Barrier }, Place::NULL);
            }
            _ => return self.on_numbers(builtin, first, spot),
        }
        Ok(Operand::VOID)
    }

    /// What `pointer` points to, and its plain type.
    fn atomic_object(&mut self, pointer: Operand, spot: Spot) -> Parsed<(Place, Ty)> {
        let target = self.types.target(pointer.ty).map(|target| self.types.plain(target));
        let Some(ty) = target.filter(|&ty| ty.is_integer() || self.types.target(ty).is_some()) else {
            return Err(self.error(
                spot,
                format!("this must point to an integer or a pointer, but is {}", self.spell(pointer.ty)),
            ));
        };
        self.require_support(ty);
        Ok((self.pointed_to(pointer), ty))
    }
}
