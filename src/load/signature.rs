//! What an exported function takes and gives, and where the machine wants each part.

use std::fmt;

use super::types::{Scalar, Type, TypeIndex, TypeTable, WantedTypes};
use super::value::{Memory, Value, Word};
use crate::ir::{self, FunctionId, Module, ParameterKind, ShapeId};
use crate::support::source::Sources;
use crate::target::x86::abi;

/// It displays as Si spells it, and one of C's pointers as `*T` or `*const T`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// In C, it may be empty.
    pub name: &'a str,
    /// Its own type, or that of what it refers to, or of each element.
    pub ty: Type<'a>,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Passing {
    /// A scalar, or a copy of a struct.
    Value,
    /// `&S` or `&const S`.
    #[non_exhaustive]
    Reference { is_writable: bool },
    /// `[T; N]`, or the slice `[T]` if it has no `len`.
    #[non_exhaustive]
    Array { is_writable: bool, len: Option<usize> },
    /// One of C's pointers. It takes memory of any length, or an [address](Value::Address).
    #[non_exhaustive]
    Pointer { is_writable: bool },
}

impl fmt::Display for Parameter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parameter { name, ty, passing } = self;
        let name = if name.is_empty() { "_" } else { name };
        let access = |is_writable| if is_writable { "" } else { "const " };
        match *passing {
            Passing::Value => write!(f, "{name}: {ty}"),
            Passing::Reference { is_writable } => write!(f, "{name}: &{}{ty}", access(is_writable)),
            Passing::Array { is_writable, len: None } => write!(f, "{name}: [{}{ty}]", access(is_writable)),
            Passing::Array { is_writable, len: Some(len) } => write!(f, "{name}: [{}{ty}; {len}]", access(is_writable)),
            Passing::Pointer { is_writable } => write!(f, "{name}: *{}{ty}", access(is_writable)),
        }
    }
}

pub(super) struct Signature {
    pub parameters: Vec<PlacedParameter>,
    pub is_variadic: bool,
    pub result: Option<TypeIndex>,
    /// `None` if the result goes to an address, which is then the first argument.
    pub result_words: Option<[usize; 2]>,
    /// How many the call takes, in registers and on the stack.
    pub word_count: usize,
}

pub(super) struct PlacedParameter {
    name: Box<str>,
    ty: TypeIndex,
    passing: Passing,
    /// Which of the call's words take its first part, and its second. Any more follow the second.
    words: [usize; 2],
    /// Of a struct that is passed by value. Padding that would fill a register takes none.
    word_count: usize,
}

impl Signature {
    pub fn new(module: &Module, sources: &Sources, id: FunctionId, types: &mut WantedTypes) -> Signature {
        let (words, word_count) = abi::argument_words(module, id);
        let (mut parameters, mut result_words) = (Vec::<PlacedParameter>::new(), Some(abi::result_words(module, id)));
        let (fixed, is_variadic) = module.fixed_parameters_of(id);
        for (parameter, word) in fixed.iter().zip(words) {
            let passing = match parameter.kind {
                ParameterKind::Result(_) => {
                    result_words = None;
                    continue;
                }
                kind if !kind.begins_source_parameter() => {
                    let first = parameters.last_mut().expect("a second part follows a first");
                    (first.words[1], first.word_count) = (word, 2);
                    continue;
                }
                ParameterKind::Array { writable, len, .. } => {
                    Passing::Array { is_writable: writable, len: len.map(|len| len as usize) }
                }
                ParameterKind::Reference { writable, .. } => Passing::Reference { is_writable: writable },
                ParameterKind::Pointer { writable, .. } => Passing::Pointer { is_writable: writable },
                _ => Passing::Value,
            };
            let (name, ty) = (parameter.name.text(sources).into(), types.add(parameter.shape()));
            let word_count = match parameter.kind {
                ParameterKind::OnStack(record) => (module.shapes[record].size as usize).div_ceil(size_of::<Word>()),
                _ => 1,
            };
            parameters.push(PlacedParameter { name, ty, passing, words: [word, word + 1], word_count });
        }
        let result = Some(module.returned_by(id)).filter(|&shape| shape != ShapeId::of(ir::Type::Void));
        Signature { parameters, is_variadic, result: result.map(|shape| types.add(shape)), result_words, word_count }
    }
}

impl PlacedParameter {
    pub fn describe<'a>(&'a self, types: &'a TypeTable) -> Parameter<'a> {
        Parameter { name: &self.name, ty: types.get(self.ty), passing: self.passing }
    }

    /// Puts `argument` among the call's `words`.
    ///
    /// # Errors
    /// What is wrong with the argument, as words that follow "it".
    pub fn pass(&self, argument: &Value, types: &TypeTable, words: &mut [Word]) -> Result<(), String> {
        let (ty, [first, second]) = (types.get(self.ty), self.words);
        let wanted_scalar = ty.scalar().filter(|_| self.passing == Passing::Value);
        let is_pointer = matches!(self.passing, Passing::Pointer { .. });
        match (argument, argument.to_word()) {
            (_, Some((scalar, word))) if Some(scalar) == wanted_scalar => words[first] = Word::new(word),
            (_, Some((scalar, _))) => return Err(format!("is of type `{scalar}`")),
            (&Value::Address(address), _) if is_pointer => words[first] = Word::new(address as u64),
            (Value::Address(_), _) => return Err("is an address".into()),
            (Value::Memory(memory), _) if wanted_scalar.is_none() => {
                let count = self.count_of(memory, ty)?;
                words[first] = Word::new(memory.address as u64);
                match self.passing {
                    Passing::Array { len: None, .. } => words[second] = Word::new(count as u64),
                    Passing::Value => {
                        let starts = (0..memory.bytes).step_by(size_of::<Word>()).take(self.word_count);
                        for (word, start) in [first].into_iter().chain(second..).zip(starts) {
                            words[word] = memory.word_at(start);
                        }
                    }
                    _ => {}
                }
            }
            (Value::Memory(_), _) => return Err("is not a scalar".into()),
            _ => return Err("can only be a result".into()),
        }
        Ok(())
    }

    /// How many of `ty` the memory holds, if it can be passed.
    fn count_of(&self, memory: &Memory, ty: Type) -> Result<usize, String> {
        let (is_written, wanted) = match self.passing {
            Passing::Value => (false, Some(1)),
            Passing::Reference { is_writable } => (is_writable, Some(1)),
            Passing::Pointer { is_writable } => (is_writable, None),
            Passing::Array { is_writable, len } => (is_writable, len),
        };
        let count = memory.bytes.checked_div(ty.size()).or(wanted).unwrap_or(0);
        let is_count_limited = !matches!(self.passing, Passing::Pointer { .. });
        match memory.scalar {
            Some(scalar) if !self.takes(scalar, ty) => Err(format!("holds the type `{scalar}`")),
            _ if count * ty.size() != memory.bytes && !ty.is_void() => {
                Err(format!("does not hold a whole number of `{ty}`"))
            }
            _ if wanted.is_some_and(|wanted| wanted != count) => Err(format!("has the length {count}")),
            _ if is_count_limited && i32::try_from(count).is_err() => {
                Err(format!("has the length {count}, which is too large for an `int`"))
            }
            _ if is_written && !memory.is_writable => Err("is read-only".into()),
            // A copy may be made from anywhere.
            _ if self.passing != Passing::Value && count > 0 && !memory.address.is_multiple_of(ty.alignment()) => {
                Err(format!("is not aligned to {} bytes", ty.alignment()))
            }
            _ => Ok(count),
        }
    }

    /// Whether memory that holds `scalar` can stand for the parameter's `ty`.
    fn takes(&self, scalar: Scalar, ty: Type) -> bool {
        let is_byte = |scalar| matches!(scalar, Scalar::Bool | Scalar::I8 | Scalar::U8);
        match ty.innermost().scalar() {
            // C's `char` and `_Bool` are known only by their size.
            Some(wanted) if matches!(self.passing, Passing::Pointer { .. }) && is_byte(wanted) => is_byte(scalar),
            Some(wanted) => wanted == scalar,
            None => ty.is_opaque(),
        }
    }
}
