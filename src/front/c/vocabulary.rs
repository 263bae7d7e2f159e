//! The names that mean something to the compiler: attributes, built-ins and some of the library's functions.

use super::types::Ty;
use crate::ir::Op;

/// Those that change what a program means, and that sic lacks, each with what messages call it.
const REFUSED_ATTRIBUTES: [(&str, &str); 13] = [
    ("alias", "the attribute `alias`"),
    ("cleanup", "the attribute `cleanup`"),
    ("common", "the attribute `common`"),
    ("copy", "the attribute `copy`"),
    ("error", "a use of what has the attribute `error`"),
    ("ifunc", "the attribute `ifunc`"),
    ("interrupt", "the attribute `interrupt`"),
    ("ms_abi", "the attribute `ms_abi`"),
    ("ms_struct", "the attribute `ms_struct`"),
    ("naked", "the attribute `naked`"),
    ("scalar_storage_order", "the attribute `scalar_storage_order`"),
    ("section", "the attribute `section`"),
    ("weakref", "the attribute `weakref`"),
];

/// Those that work, or that only promise or advise something. gcc ignores one that it does not know, and so does sic.
const ATTRIBUTES: &str = "aligned always_inline cold const constructor deprecated destructor fallthrough format \
    format_arg gnu_inline hot leaf malloc may_alias mode noinline nonnull noreturn nothrow packed pure returns_nonnull \
    returns_twice sentinel transparent_union unused used visibility warn_unused_result weak";

/// An attribute's name with no underscores around it.
pub fn bare(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
}

pub fn has_attribute(name: &[u8]) -> bool {
    ATTRIBUTES.split_ascii_whitespace().any(|known| known.as_bytes() == bare(name))
}

pub fn refused_attribute(name: &[u8]) -> Option<&'static str> {
    REFUSED_ATTRIBUTES.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, feature)| *feature)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    // These take types, or operands that are not evaluated.
    ChooseExpression,
    IsConstant,
    AreCompatible,
    OffsetOf,
    NextArgument,
    ObjectSize,
    // These take plain arguments.
    Expect,
    AssumeAligned,
    Prefetch,
    Unreachable,
    StartArguments,
    CopyArguments,
    EndArguments,
    Allocate,
    Count(Op, Ty),
    FirstSet(Ty),
    Parity(Ty),
    RedundantSigns(Ty),
    SwapBytes(Ty),
    /// With the type of both operands, if its name gives that.
    Overflow(Op, Option<Ty>),
    Infinity(Ty),
    NotANumber(Ty),
    Classify(Property),
    /// A comparison of floats; `None` for `isunordered`, and `NotEqual` for `islessgreater`.
    Compare(Option<Op>),
    AtomicLoad,
    AtomicStore,
    Fence,
    SignalFence,
    /// A function of the C library, whose name follows `__builtin_`.
    Library,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    IsNan,
    IsInfinite,
    IsFinite,
    IsNormal,
    SignBit,
    Class,
}

impl Builtin {
    pub const PREFIX: &[u8] = b"__builtin_";

    pub fn named(name: &[u8]) -> Option<Builtin> {
        use Builtin::*;
        let Some(name) = name.strip_prefix(Builtin::PREFIX) else {
            return Some(match name {
                b"__atomic_load_n" => AtomicLoad,
                b"__atomic_store_n" => AtomicStore,
                b"__atomic_thread_fence" | b"__sync_synchronize" => Fence,
                b"__atomic_signal_fence" => SignalFence,
                _ => return None,
            });
        };
        Some(match name {
            b"expect" | b"expect_with_probability" => Expect,
            b"choose_expr" => ChooseExpression,
            b"constant_p" => IsConstant,
            b"types_compatible_p" => AreCompatible,
            b"offsetof" => OffsetOf,
            b"va_arg" => NextArgument,
            b"object_size" | b"dynamic_object_size" => ObjectSize,
            b"assume_aligned" => AssumeAligned,
            b"prefetch" => Prefetch,
            b"unreachable" | b"trap" => Unreachable,
            b"va_start" => StartArguments,
            b"va_copy" => CopyArguments,
            b"va_end" => EndArguments,
            b"alloca" => Allocate,
            b"bswap16" => SwapBytes(Ty::USHORT),
            b"bswap32" => SwapBytes(Ty::UINT),
            b"bswap64" => SwapBytes(Ty::ULONG),
            b"isnan" | b"isnanf" => Classify(Property::IsNan),
            b"isinf" | b"isinff" | b"isinf_sign" => Classify(Property::IsInfinite),
            b"isfinite" | b"finite" => Classify(Property::IsFinite),
            b"isnormal" => Classify(Property::IsNormal),
            b"signbit" | b"signbitf" => Classify(Property::SignBit),
            b"fpclassify" => Classify(Property::Class),
            b"isgreater" => Compare(Some(Op::Greater)),
            b"isgreaterequal" => Compare(Some(Op::GreaterEqual)),
            b"isless" => Compare(Some(Op::Less)),
            b"islessequal" => Compare(Some(Op::LessEqual)),
            b"islessgreater" => Compare(Some(Op::NotEqual)),
            b"isunordered" => Compare(None),
            _ => Builtin::in_family(name).or_else(|| library_signature(name).and(Some(Library)))?,
        })
    }

    /// One whose name has a suffix for its type.
    fn in_family(name: &[u8]) -> Option<Builtin> {
        use Builtin::*;
        let integer = |rest: &[u8], is_signed: bool| match rest {
            b"" => Some(Ty::integer(4, is_signed)),
            b"l" => Some(Ty::integer(8, is_signed)),
            b"ll" => Some(if is_signed { Ty::LONG_LONG } else { Ty::ULONG_LONG }),
            _ => None,
        };
        let unsigned = |stem: &str| integer(name.strip_prefix(stem.as_bytes())?, false);
        let floating = |stem: &str| match name.strip_prefix(stem.as_bytes())? {
            b"" | b"f64" => Some(Ty::DOUBLE),
            b"f" | b"f32" => Some(Ty::FLOAT),
            b"l" => Some(Ty::LONG_DOUBLE),
            _ => None,
        };
        let overflow = |(stem, op): (&str, Op)| match name.strip_suffix(b"_overflow")? {
            plain if plain == stem.as_bytes() => Some(Overflow(op, None)),
            [sign @ (b's' | b'u'), rest @ ..] => {
                Some(Overflow(op, Some(integer(rest.strip_prefix(stem.as_bytes())?, *sign == b's')?)))
            }
            _ => None,
        };
        let counts = [("popcount", Op::CountOnes), ("clz", Op::LeadingZeros), ("ctz", Op::TrailingZeros)];
        (counts.into_iter().find_map(|(stem, op)| Some(Count(op, unsigned(stem)?))))
            .or_else(|| unsigned("ffs").map(FirstSet))
            .or_else(|| unsigned("parity").map(Parity))
            .or_else(|| integer(name.strip_prefix(b"clrsb")?, true).map(RedundantSigns))
            .or_else(|| floating("inf").or(floating("huge_val")).map(Infinity))
            .or_else(|| floating("nan").map(NotANumber))
            .or_else(|| [("add", Op::Add), ("sub", Op::Sub), ("mul", Op::Mul)].into_iter().find_map(overflow))
    }
}

/// The feature that a built-in which sic lacks belongs to, if `name` looks like one.
pub fn missing_builtin(name: &[u8]) -> Option<&'static str> {
    if name.starts_with(b"__atomic_") || name.starts_with(b"__sync_") {
        return Some("atomic operations other than loads, stores and fences");
    }
    name.starts_with(Builtin::PREFIX).then_some("this built-in")
}

/// Each signature is a result and then the parameters, in the letters of [`type_of_letter`]. One of libm's takes `float`s
/// instead if an `f` follows its name.
const LIBRARY: [(&str, &str); 21] = [
    (
        "dd",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma log log10 log1p",
    ),
    ("dd", "log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc"),
    ("ddd", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("dddd", "fma"),
    ("ddi", "ldexp scalbn"),
    ("ld", "llrint llround lrint lround"),
    ("ii", "abs putchar"),
    ("ll", "labs llabs"),
    ("v", "abort"),
    ("vi", "exit"),
    ("vp", "free"),
    ("pz", "malloc"),
    ("pzz", "calloc"),
    ("pppz", "memcpy memmove"),
    ("ppiz", "memchr memset"),
    ("ippz", "memcmp strncmp"),
    ("ipp", "strcmp"),
    ("zp", "strlen"),
    ("spp", "strcat strcpy strstr"),
    ("spi", "strchr strrchr"),
    ("ip.", "printf puts"),
];

/// The letters of its signature, and the type that `d` stands for there.
pub fn library_signature(name: &[u8]) -> Option<(&'static [u8], Ty)> {
    let find = |name: &[u8]| {
        let found = LIBRARY.iter().find(|(_, names)| names.split(' ').any(|known| known.as_bytes() == name));
        found.map(|(letters, _)| letters.as_bytes())
    };
    let of_floats = || find(name.strip_suffix(b"f")?).filter(|letters| letters.contains(&b'd'));
    find(name).map(|letters| (letters, Ty::DOUBLE)).or_else(|| Some((of_floats()?, Ty::FLOAT)))
}

/// `None` for the `.` that stands for further arguments.
pub fn type_of_letter(letter: u8, floating: Ty) -> Option<Ty> {
    Some(match letter {
        b'v' => Ty::VOID,
        b'i' => Ty::INT,
        b'l' => Ty::LONG,
        b'z' => Ty::ULONG,
        b'd' => floating,
        b'p' => Ty::VOID_POINTER,
        b's' => Ty::CHAR_POINTER,
        _ => return None,
    })
}

/// A function of the library whose calls may become instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    /// It takes and gives this type.
    Unary(Op, Ty),
    Copy,
    Move,
    Fill,
    Length,
    Allocate,
}

impl Known {
    #[inline]
    pub fn named(name: &[u8]) -> Option<Known> {
        Some(match name {
            b"sqrt" => Known::Unary(Op::Sqrt, Ty::DOUBLE),
            b"sqrtf" => Known::Unary(Op::Sqrt, Ty::FLOAT),
            b"fabs" => Known::Unary(Op::Abs, Ty::DOUBLE),
            b"fabsf" => Known::Unary(Op::Abs, Ty::FLOAT),
            b"floor" => Known::Unary(Op::Floor, Ty::DOUBLE),
            b"floorf" => Known::Unary(Op::Floor, Ty::FLOAT),
            b"ceil" => Known::Unary(Op::Ceil, Ty::DOUBLE),
            b"ceilf" => Known::Unary(Op::Ceil, Ty::FLOAT),
            b"trunc" => Known::Unary(Op::Trunc, Ty::DOUBLE),
            b"truncf" => Known::Unary(Op::Trunc, Ty::FLOAT),
            b"abs" => Known::Unary(Op::Abs, Ty::INT),
            b"labs" => Known::Unary(Op::Abs, Ty::LONG),
            b"llabs" => Known::Unary(Op::Abs, Ty::LONG_LONG),
            b"memcpy" => Known::Copy,
            b"memmove" => Known::Move,
            b"memset" => Known::Fill,
            b"strlen" => Known::Length,
            b"alloca" => Known::Allocate,
            _ => return None,
        })
    }
}

/// Whether a function of that name may return twice, as gcc judges.
pub fn returns_twice(name: &[u8]) -> bool {
    let bare = name.strip_prefix(b"__").or(name.strip_prefix(b"_")).unwrap_or(name);
    matches!(bare, b"setjmp" | b"sigsetjmp" | b"savectx" | b"vfork" | b"getcontext" | b"swapcontext")
}
