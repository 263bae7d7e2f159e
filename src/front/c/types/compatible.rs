//! Whether two types are compatible, and which of them says more.

use smallvec::{SmallVec, smallvec};

use super::{FunctionType, Length, Ty, TypeKind, Types};

/// Typedefs can make types that are exponentially large. Those that agree this far are taken to agree.
const MOST_STEPS: usize = 1 << 12;

type Pairs = SmallVec<[(Ty, Ty); 16]>;

impl Types {
    pub fn are_compatible(&self, one: Ty, other: Ty) -> bool {
        let mut pairs: Pairs = smallvec![(one, other)];
        for _ in 0..MOST_STEPS {
            let Some((one, other)) = pairs.pop() else { break };
            if one != other && !self.agree_outermost(one, other, &mut pairs) {
                return false;
            }
        }
        true
    }

    /// As if neither had any qualifier, even on the elements of an array.
    pub fn are_compatible_unqualified(&self, one: Ty, other: Ty) -> bool {
        self.are_compatible(one.with(other.qualifiers()), other.with(one.qualifiers()))
    }

    /// Whether both are prototypes of the very same types.
    pub fn are_same_prototype(&self, one: Ty, other: Ty) -> bool {
        let (Some(one), Some(other)) = (self.function_type(one), self.function_type(other)) else { return false };
        let types = |function| self.parameters_of(function).iter().map(|parameter| parameter.ty);
        (one.result, one.is_variadic) == (other.result, other.is_variadic)
            && one.has_prototype
            && other.has_prototype
            && types(one).eq(types(other))
    }

    /// It adds the `parts` that must be compatible too.
    fn agree_outermost(&self, one: Ty, other: Ty, parts: &mut Pairs) -> bool {
        if one.qualifiers() != other.qualifiers() {
            return false;
        }
        match (self[one].kind, self[other].kind) {
            (TypeKind::Enum, TypeKind::Enum) => one == other,
            (TypeKind::Pointer(one), TypeKind::Pointer(other)) => {
                parts.push((one, other));
                true
            }
            (TypeKind::Array(first, length), TypeKind::Array(second, other_length)) => {
                parts.push((first.with(one.qualifiers()), second.with(one.qualifiers())));
                !matches!((length, other_length), (Length::Known(one), Length::Known(other)) if one != other)
            }
            (TypeKind::Function(one), TypeKind::Function(other)) => self.agree_as_functions(one, other, parts),
            _ => self.plain(one) == self.plain(other),
        }
    }

    fn agree_as_functions(&self, one: FunctionType, other: FunctionType, parts: &mut Pairs) -> bool {
        parts.push((one.result.unqualified(), other.result.unqualified()));
        let (one, other) = if one.has_prototype { (one, other) } else { (other, one) };
        let (firsts, seconds) = (self.parameters_of(one), self.parameters_of(other));
        if !other.has_prototype && (seconds.is_empty() || !one.has_prototype) {
            let is_promoted = firsts.iter().all(|it| self.default_argument(it.ty) == self.plain(it.ty));
            return !one.has_prototype || (is_promoted && !one.is_variadic);
        }
        parts.extend(firsts.iter().zip(seconds).map(|(first, second)| {
            let is_promoted = !other.has_prototype && self.plain(first.ty) != self.plain(second.ty);
            (
                first.ty.unqualified(),
                if is_promoted { self.default_argument(second.ty) } else { second.ty.unqualified() },
            )
        }));
        firsts.len() == seconds.len() && (one.is_variadic == other.is_variadic || !other.has_prototype)
    }

    /// Of two compatible types, the one that has a length or a prototype where the other lacks it.
    pub fn composite(&self, old: Ty, new: Ty) -> Ty {
        let (mut one, mut other) = (old, new);
        for _ in 0..MOST_STEPS {
            (one, other) = match (self[one].kind, self[other].kind) {
                _ if one == other => break,
                (TypeKind::Array(_, Length::Known(_)), TypeKind::Array(_, Length::Unknown)) => return old,
                (TypeKind::Function(one), TypeKind::Function(other)) if one.has_prototype && !other.has_prototype => {
                    return old;
                }
                (TypeKind::Pointer(one), TypeKind::Pointer(other)) => (one, other),
                (TypeKind::Array(one, length), TypeKind::Array(other, _)) if length != Length::Unknown => (one, other),
                _ => break,
            };
        }
        new
    }
}
