//! Functions of the C library that become instructions, or that need no declaration.

use smallvec::SmallVec;

use super::Parser;
use super::operand::{Base, Form, Operand, Place};
use crate::front::c::first_value::Static;
use crate::front::c::lex::{Symbol, Token};
use crate::front::c::types::{FunctionType, Parameter, Ty};
use crate::front::c::vocabulary::{Builtin, Known, library_signature, type_of_letter};
use crate::ir::Op;

/// A longer copy or fill is left to the library.
const MOST_BYTES_IN_LINE: u64 = 256;
/// The function behind `errno`.
const ERRNO: &[u8] = b"__errno_location";

impl Parser<'_> {
    /// What the library's function of that name may become.
    pub(super) fn known_function(&self, name: &[u8]) -> Option<Known> {
        match Known::named(name)? {
            Known::Allocate => Some(Known::Allocate),
            _ if self.options.keeps_library_calls => None,
            // A program that can read `errno` may expect a negative root to set it.
            Known::Unary(Op::Sqrt, _) if self.declares(ERRNO) => None,
            known => Some(known),
        }
    }

    /// Whether the program can read `errno` or the floating-point status, or change how floats are rounded.
    pub fn may_observe_libm(&self) -> bool {
        [ERRNO, b"fetestexcept", b"fesetround"].into_iter().any(|name| self.declares(name))
    }

    fn declares(&self, name: &[u8]) -> bool {
        self.pp.names.find(name).is_some_and(|it| self.linked_entity(it).is_some())
    }

    /// The result of a call whose arguments are those from `first` on, unless it must be a real one.
    pub(super) fn in_line(&mut self, known: Known, first: usize, result: Ty) -> Option<Operand> {
        let is_pointer = |operand: Operand| self.types.target(operand.ty).is_some();
        let (to, from, size) = match (known, &self.stacks.arguments[first..]) {
            (Known::Unary(op, ty), &[operand]) if operand.ty == ty && result == ty => {
                return Some(self.compute_unary(op, operand, ty));
            }
            (
                Known::Length,
                &[
                    Operand {
                        form: Form::Address(Place { base: Base::Static(Static::String(number)), offset: 0 }),
                        ..
                    },
                ],
            ) if result == Ty::ULONG => {
                return memchr::memchr(0, self.strings.get(number)).map(|len| Operand::size(len as u64));
            }
            (Known::Allocate, &[size]) if size.ty.is_integer() && result == Ty::VOID_POINTER => {
                return Some(self.allocate(size));
            }
            (_, &[to, from, size]) if is_pointer(to) && size.ty.is_integer() && result == Ty::VOID_POINTER => {
                (to, from, size.bits().filter(|size| (1..=MOST_BYTES_IN_LINE).contains(size))?)
            }
            _ => return None,
        };
        let word = (size.is_power_of_two() && size <= 8).then(|| Ty::integer(size, false).machine());
        match known {
            Known::Copy if is_pointer(from) => {}
            Known::Move if is_pointer(from) && word.is_some() => {}
            Known::Fill if from.bits() == Some(0) => {}
            _ => return None,
        }
        let (target, source) = (self.pointed_to(to), self.pointed_to(from));
        match word {
            _ if known == Known::Fill => self.zero(target, size as u32),
            Some(word) => {
                let value = self.load(source, word, false);
                self.store(target, value);
            }
            None => self.copy_bytes(target, source, size as u32),
        }
        Some(if self.is_used() { Parser::pointer_to(self.shared(target), result) } else { Operand::VOID })
    }

    /// The function that `name` stands for, with or without the prefix of a built-in.
    pub(super) fn library_function(&mut self, name: Token) -> Operand {
        let text = self.pp.names.text(name.symbol());
        let bare = SmallVec::<[u8; 16]>::from_slice(text.strip_prefix(Builtin::PREFIX).unwrap_or(text));
        let (letters, floating) = library_signature(&bare).expect("the library has it");
        let (mut types, start) =
            (letters.iter().map_while(|&letter| type_of_letter(letter, floating)), self.types.parameters.len());
        let result = types.next().expect("a signature starts with its result");
        self.types.parameters.extend(types.map(|ty| Parameter { ty, name }));
        let parameters = [start as u32, self.types.parameters.len() as u32];
        let ty = self.types.function(FunctionType {
            result,
            parameters,
            is_variadic: letters.ends_with(b"."),
            has_prototype: true,
        });
        let symbol = self.pp.names.intern(&bare);
        self.external_function(symbol, name, ty)
    }

    /// C89 declares one by a call.
    pub(super) fn implied_function(&mut self, name: Token) -> Operand {
        let ty = self.types.function(FunctionType {
            result: Ty::INT,
            parameters: [0; 2],
            is_variadic: false,
            has_prototype: false,
        });
        self.external_function(name.symbol(), name, ty)
    }

    fn external_function(&mut self, symbol: Symbol, written: Token, ty: Ty) -> Operand {
        let Some(number) = self.linked_entity(symbol) else {
            let entity = self.new_entity(symbol, written, ty);
            let number = self.add_undefined(symbol, entity);
            return self.entity_operand(number, ty);
        };
        let declared = self.scopes.entities[number as usize].ty;
        self.entity_operand(number, if self.types.function_type(declared).is_some() { declared } else { ty })
    }
}
