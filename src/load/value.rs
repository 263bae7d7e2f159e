//! Arguments and results.

use std::convert::identity;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

use super::types::Scalar;

/// What a register or a place on the stack is given. A struct's padding has no value.
pub(super) type Word = MaybeUninit<u64>;

/// An array or a struct of the caller's, which is passed with no copy. A slice of numbers converts into one.
#[derive(Debug, PartialEq)]
pub struct Memory<'a> {
    pub(super) address: usize,
    pub(super) bytes: usize,
    pub(super) is_writable: bool,
    /// What it holds, unless the caller has vouched for that.
    pub(super) scalar: Option<Scalar>,
    borrow: PhantomData<&'a mut [u8]>,
}

impl Memory<'_> {
    /// For structs, and arrays of them. A call checks its size, alignment and writability, but not its type.
    ///
    /// # Safety
    /// While it lives, that many bytes at `address` must be readable, and writable if `is_writable`, and no other
    /// reference may be used in a way that conflicts. Any bytes are a value: a `bool` is true unless it is zero.
    #[expect(unsafe_code, reason = "the caller vouches for the memory")]
    pub unsafe fn from_raw(address: *const u8, bytes: usize, is_writable: bool) -> Self {
        Memory { address: address.expose_provenance(), bytes, is_writable, scalar: None, borrow: PhantomData }
    }

    /// As many of the bytes from `start` on as fit.
    #[expect(unsafe_code, reason = "reading the caller's struct")]
    pub(super) fn word_at(&self, start: usize) -> Word {
        let (mut word, count) = (Word::zeroed(), self.bytes.saturating_sub(start).min(size_of::<Word>()));
        let source = ptr::with_exposed_provenance::<u8>(self.address + start);
        // SAFETY: these bytes are among those that were lent, and fit the word.
        unsafe { source.copy_to_nonoverlapping(word.as_mut_ptr().cast(), count) };
        word
    }
}

macro_rules! values {
    ($($variant:ident($rust:ty): $to_bits:expr, $from_bits:expr;)*) => {
        /// An argument or a result. Numbers, `bool`s, and slices of those convert into one.
        #[derive(Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Value<'a> {
            /// The result of a function that has none.
            Void,
            $($variant($rust),)*
            /// An argument that is an array, a struct or a reference, or what one of C's pointers is to point to.
            Memory(Memory<'a>),
            /// The bytes of a result that is a struct.
            Struct(Vec<u8>),
            /// One of C's pointers, as an argument or a result. Zero is null. Nothing about it is checked.
            Address(usize),
        }

        impl Value<'_> {
            /// Its type, and what a register holds for it.
            pub(super) fn to_word(&self) -> Option<(Scalar, u64)> {
                match *self {
                    $(Value::$variant(value) => Some((Scalar::$variant, $to_bits(value) as u64)),)*
                    _ => None,
                }
            }

            pub(super) fn from_word(scalar: Scalar, word: u64) -> Self {
                match scalar {
                    $(Scalar::$variant => Value::$variant($from_bits(word as _)),)*
                }
            }
        }

        $(
            impl From<$rust> for Value<'_> {
                fn from(value: $rust) -> Self {
                    Value::$variant(value)
                }
            }

            impl<'a> From<&'a [$rust]> for Value<'a> {
                fn from(slice: &'a [$rust]) -> Self {
                    borrowed(slice.as_ptr().expose_provenance(), size_of_val(slice), false, Scalar::$variant)
                }
            }

            impl<'a> From<&'a mut [$rust]> for Value<'a> {
                fn from(slice: &'a mut [$rust]) -> Self {
                    borrowed(slice.as_mut_ptr().expose_provenance(), size_of_val(slice), true, Scalar::$variant)
                }
            }
        )*
    };
}

values! {
    Bool(bool): u8::from, |byte: u8| byte != 0;
    I8(i8): identity, identity::<i8>;
    U8(u8): identity, identity::<u8>;
    I16(i16): identity, identity::<i16>;
    U16(u16): identity, identity::<u16>;
    I32(i32): identity, identity::<i32>;
    U32(u32): identity, identity::<u32>;
    I64(i64): identity, identity::<i64>;
    U64(u64): identity, identity::<u64>;
    F32(f32): f32::to_bits, f32::from_bits;
    F64(f64): f64::to_bits, f64::from_bits;
}

fn borrowed<'a>(address: usize, bytes: usize, is_writable: bool, scalar: Scalar) -> Value<'a> {
    Value::Memory(Memory { address, bytes, is_writable, scalar: Some(scalar), borrow: PhantomData })
}
