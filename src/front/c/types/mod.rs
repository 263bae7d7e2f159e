//! C's types. A type is an index into a table, with its qualifiers in the upper bits.

mod compatible;
mod layout;
mod passing;
mod record;
mod spelling;

pub use self::layout::{Field, Layout};
pub use self::passing::{Class, Passing};
pub use self::record::{Member, Record};

use self::record::Found;
use super::lex::{Names, Symbol, Token};
use crate::ir::{Leaf, Type, VariableId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(u32);

macro_rules! numbers {
    ($($name:ident = $index:literal $spelling:literal $machine:ident $size:literal $alignment:literal;)*) => {
        impl Ty { $(pub const $name: Ty = Ty($index);)* }

        /// `void`, and the arithmetic types by their ranks. Those that sic lacks come last, with a machine type that
        /// stands in until they are refused.
        const BASICS: [(&str, Type, u64, u32); [$($index),*].len()] = [$(($spelling, Type::$machine, $size, $alignment)),*];
    };
}

numbers! {
    VOID = 0 "void" Void 1 1;
    BOOL = 1 "_Bool" U8 1 1;
    CHAR = 2 "char" I8 1 1;
    SCHAR = 3 "signed char" I8 1 1;
    UCHAR = 4 "unsigned char" U8 1 1;
    SHORT = 5 "short" I16 2 2;
    USHORT = 6 "unsigned short" U16 2 2;
    INT = 7 "int" I32 4 4;
    UINT = 8 "unsigned int" U32 4 4;
    LONG = 9 "long" I64 8 8;
    ULONG = 10 "unsigned long" U64 8 8;
    LONG_LONG = 11 "long long" I64 8 8;
    ULONG_LONG = 12 "unsigned long long" U64 8 8;
    FLOAT = 13 "float" F32 4 4;
    DOUBLE = 14 "double" F64 8 8;
    INT128 = 15 "__int128" I64 16 16;
    UINT128 = 16 "unsigned __int128" U64 16 16;
    LONG_DOUBLE = 17 "long double" F64 16 16;
    FLOAT128 = 18 "_Float128" F64 16 16;
    COMPLEX_FLOAT = 19 "float _Complex" F64 8 4;
    COMPLEX_DOUBLE = 20 "double _Complex" F64 16 8;
    COMPLEX_LONG_DOUBLE = 21 "long double _Complex" F64 32 16;
    VECTOR = 22 "a vector" F64 16 16;
}

impl Ty {
    pub const VOID_POINTER: Ty = Ty(BASICS.len() as u32);
    pub const CHAR_POINTER: Ty = Ty(BASICS.len() as u32 + 1);
    /// What a `va_list` is an array of.
    pub const VA_LIST_ELEMENT: Ty = Ty(BASICS.len() as u32 + 2);

    pub const CONST: u32 = 1 << 31;
    pub const VOLATILE: u32 = 1 << 30;
    pub const RESTRICT: u32 = 1 << 29;
    pub const ATOMIC: u32 = 1 << 28;
    const QUALIFIERS: u32 = Ty::CONST | Ty::VOLATILE | Ty::RESTRICT | Ty::ATOMIC;

    #[inline(always)]
    pub fn qualifiers(self) -> u32 {
        self.0 & Ty::QUALIFIERS
    }

    #[inline(always)]
    pub fn has(self, qualifiers: u32) -> bool {
        self.0 & qualifiers != 0
    }

    #[inline(always)]
    pub fn with(self, qualifiers: u32) -> Ty {
        Ty(self.0 | qualifiers)
    }

    #[inline(always)]
    pub fn unqualified(self) -> Ty {
        Ty(self.0 & !Ty::QUALIFIERS)
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.unqualified().0 as usize
    }

    /// Whether it is an arithmetic type that sic has, with no qualifier or variation.
    #[inline(always)]
    pub fn is_simple(self) -> bool {
        (Ty::BOOL..=Ty::DOUBLE).contains(&self)
    }

    /// Whether it is simple, and no promotion changes it.
    #[inline(always)]
    pub fn is_promoted(self) -> bool {
        (Ty::INT..=Ty::DOUBLE).contains(&self)
    }

    /// This and the next four take a [plain](Types::plain) type.
    #[inline(always)]
    pub fn is_arithmetic(self) -> bool {
        (Ty::BOOL..=Ty::VECTOR).contains(&self)
    }

    #[inline(always)]
    pub fn is_integer(self) -> bool {
        (Ty::BOOL..=Ty::ULONG_LONG).contains(&self) || matches!(self, Ty::INT128 | Ty::UINT128)
    }

    #[inline(always)]
    pub fn is_floating(self) -> bool {
        self.is_arithmetic() && !self.is_integer()
    }

    /// Of `void` or a scalar.
    #[inline(always)]
    pub fn machine(self) -> Type {
        static MACHINE: [Type; BASICS.len() + 1] = {
            let (mut all, mut at) = ([Type::Ptr; _], 0);
            while at < BASICS.len() {
                (all[at], at) = (BASICS[at].1, at + 1);
            }
            all
        };
        MACHINE[(self.0 as usize).min(BASICS.len())]
    }

    /// The feature that a value of it needs, if sic lacks that.
    #[inline]
    pub fn missing_feature(self) -> Option<&'static str> {
        Some(match self {
            Ty::INT128 | Ty::UINT128 => "`__int128`",
            Ty::LONG_DOUBLE => "`long double` arithmetic",
            Ty::FLOAT128 => "`_Float128`",
            Ty::COMPLEX_FLOAT | Ty::COMPLEX_DOUBLE | Ty::COMPLEX_LONG_DOUBLE => "`_Complex`",
            Ty::VECTOR => "vector types",
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn promoted(self) -> Ty {
        if (Ty::BOOL..Ty::INT).contains(&self) { Ty::INT } else { self }
    }

    /// The type in which two arithmetic ones meet.
    #[inline]
    pub fn common(self, other: Ty) -> Ty {
        match (self.min(other), self.max(other)) {
            (Ty::ULONG, Ty::LONG_LONG) => Ty::ULONG_LONG,
            (floating @ (Ty::FLOAT | Ty::DOUBLE), Ty::INT128 | Ty::UINT128) => floating,
            (_, higher) => higher.promoted(),
        }
    }

    /// The integer type of so many bytes.
    pub fn integer(size: u64, is_signed: bool) -> Ty {
        let signed = match size {
            1 => Ty::SCHAR,
            2 => Ty::SHORT,
            4 => Ty::INT,
            8 => Ty::LONG,
            _ => Ty::INT128,
        };
        Ty(signed.0 + u32::from(!is_signed))
    }
}

#[derive(Clone, Copy)]
pub enum TypeKind {
    /// `void` or an arithmetic type.
    Basic,
    Enum,
    Pointer(Ty),
    Array(Ty, Length),
    Function(FunctionType),
    /// A struct or a union, by its index among the records.
    Record(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Known(u64),
    Unknown,
    /// The variable holds the whole array's size, in bytes.
    AtRunTime(VariableId),
    /// In a prototype: a run of [`Types::lengths`], to evaluate when its function is entered.
    Deferred([u32; 2]),
}

#[derive(Clone, Copy)]
pub struct FunctionType {
    pub result: Ty,
    /// A run of [`Types::parameters`]. Without a prototype, only a definition has any.
    pub parameters: [u32; 2],
    pub is_variadic: bool,
    pub has_prototype: bool,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Ty,
    /// Its name, or else any other token at its place.
    pub name: Token,
}

#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub kind: TypeKind,
    pub size: u64,
    pub alignment: u32,
    /// What it is a variation of, as an enum or an aligned typedef is; or else itself.
    plain: Ty,
    pub is_complete: bool,
    /// Whether its size is known only at run time, and whether that of anything it leads to is.
    pub is_variable: bool,
    pub is_variably_modified: bool,
}

#[derive(Default)]
pub struct Types {
    all: Vec<TypeInfo>,
    pub parameters: Vec<Parameter>,
    pub lengths: Vec<Token>,
    pub records: Vec<Record>,
    members: Vec<Member>,
    /// For each record, its members and those of the anonymous ones in it, in the order of their symbols.
    index: Vec<Found>,
    leaves: Vec<Leaf>,
}

/// How much [`Types`] held at some time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TypesMark([u32; 7]);

impl std::ops::Index<Ty> for Types {
    type Output = TypeInfo;

    #[inline(always)]
    fn index(&self, ty: Ty) -> &TypeInfo {
        &self.all[ty.index()]
    }
}

impl Types {
    /// No object is larger.
    pub const MAX_SIZE: u64 = (1 << 31) - (1 << 24);

    /// Leaves only the types that have constants.
    pub fn reset(&mut self, names: &mut Names) {
        self.truncate(TypesMark::default());
        BASICS.iter().for_each(|&(_, _, size, alignment)| _ = self.add(TypeKind::Basic, size, alignment));
        self.all[Ty::VOID.index()].is_complete = false;
        assert_eq!(
            [Ty::VOID, Ty::CHAR].map(|target| self.add(TypeKind::Pointer(target), 8, 8)),
            [Ty::VOID_POINTER, Ty::CHAR_POINTER]
        );
        let element = self.add_record(Some(names.intern(b"__va_list_tag")), false);
        let members = [
            ("gp_offset", Ty::UINT),
            ("fp_offset", Ty::UINT),
            ("overflow_arg_area", Ty::VOID_POINTER),
            ("reg_save_area", Ty::VOID_POINTER),
        ];
        let fields = members.map(|(name, ty)| Field::plain(names.intern(name.as_bytes()), ty));
        assert!(self.complete(element, &fields, Layout::default()).is_ok());
    }

    pub fn copy_from(&mut self, other: &Types) {
        self.all.clone_from(&other.all);
        self.parameters.clone_from(&other.parameters);
        self.lengths.clone_from(&other.lengths);
        self.records.clone_from(&other.records);
        self.members.clone_from(&other.members);
        self.index.clone_from(&other.index);
        self.leaves.clone_from(&other.leaves);
    }

    pub fn mark(&self) -> TypesMark {
        let Types { all, parameters, lengths, records, members, index, leaves } = self;
        let counts =
            [all.len(), parameters.len(), lengths.len(), records.len(), members.len(), index.len(), leaves.len()];
        TypesMark(counts.map(|count| count as u32))
    }

    #[inline]
    pub fn truncate(&mut self, TypesMark(counts): TypesMark) {
        let [all, parameters, lengths, records, members, index, leaves] = counts.map(|count| count as usize);
        self.all.truncate(all);
        self.parameters.truncate(parameters);
        self.lengths.truncate(lengths);
        self.records.truncate(records);
        self.members.truncate(members);
        self.index.truncate(index);
        self.leaves.truncate(leaves);
    }

    pub fn is_older(ty: Ty, mark: TypesMark) -> bool {
        ty.unqualified().0 < mark.0[0]
    }

    /// Whether any more could not be told apart.
    pub fn is_full(&self) -> bool {
        self.all.len() >= (Ty::ATOMIC / 2) as usize
    }

    #[inline]
    fn add(&mut self, kind: TypeKind, size: u64, alignment: u32) -> Ty {
        let plain = Ty(self.all.len() as u32);
        let (is_complete, is_variable, is_variably_modified) = (true, false, false);
        self.all.push(TypeInfo { kind, size, alignment, plain, is_complete, is_variable, is_variably_modified });
        plain
    }

    fn add_like(&mut self, info: TypeInfo) -> Ty {
        self.all.push(info);
        Ty(self.all.len() as u32 - 1)
    }

    #[inline]
    pub fn pointer(&mut self, target: Ty) -> Ty {
        match target {
            Ty::VOID => Ty::VOID_POINTER,
            Ty::CHAR => Ty::CHAR_POINTER,
            _ => {
                let pointer = self.add(TypeKind::Pointer(target), 8, 8);
                self.all[pointer.index()].is_variably_modified = self[target].is_variably_modified;
                pointer
            }
        }
    }

    /// It has the qualifiers of its element. `None` if its size would not fit a `ptrdiff_t`.
    pub fn array(&mut self, element: Ty, length: Length) -> Option<Ty> {
        let TypeInfo { size, alignment, is_variable, is_variably_modified, .. } = self[element];
        let count = if let Length::Known(count) = length { count } else { 0 };
        let size = size.checked_mul(count).filter(|&size| size <= i64::MAX as u64)?;
        let array = self.add(TypeKind::Array(element, length), size, alignment);
        let info = &mut self.all[array.index()];
        info.is_complete = length != Length::Unknown;
        info.is_variable = is_variable || matches!(length, Length::AtRunTime(_) | Length::Deferred(_));
        info.is_variably_modified = is_variably_modified || info.is_variable;
        Some(array.with(element.qualifiers()))
    }

    pub fn function(&mut self, function: FunctionType) -> Ty {
        let ty = self.add(TypeKind::Function(function), 1, 1);
        self.all[ty.index()].is_complete = false;
        ty
    }

    /// It is incomplete until [`Types::complete_enum`].
    pub fn add_enum(&mut self) -> Ty {
        self.add_like(TypeInfo { kind: TypeKind::Enum, is_complete: false, ..self[Ty::UINT] })
    }

    pub fn complete_enum(&mut self, ty: Ty, underlying: Ty) {
        self.all[ty.index()] = TypeInfo { kind: TypeKind::Enum, ..self[underlying] };
    }

    pub fn aligned(&mut self, ty: Ty, alignment: u32) -> Ty {
        self.add_like(TypeInfo { alignment, ..self[ty] }).with(ty.qualifiers())
    }

    pub fn vector(&mut self, size: u32) -> Ty {
        self.add_like(TypeInfo { size: size.into(), alignment: size.min(16), ..self[Ty::VECTOR] })
    }

    /// The type of its values: with no qualifier or variation.
    #[inline(always)]
    pub fn plain(&self, ty: Ty) -> Ty {
        self[ty].plain
    }

    #[inline]
    pub fn target(&self, ty: Ty) -> Option<Ty> {
        if let TypeKind::Pointer(target) = self[ty].kind { Some(target) } else { None }
    }

    #[inline]
    pub fn element(&self, ty: Ty) -> Option<(Ty, Length)> {
        if let TypeKind::Array(element, length) = self[ty].kind {
            Some((element.with(ty.qualifiers()), length))
        } else {
            None
        }
    }

    #[inline]
    pub fn function_type(&self, ty: Ty) -> Option<FunctionType> {
        if let TypeKind::Function(function) = self[ty].kind { Some(function) } else { None }
    }

    pub fn parameters_of(&self, function: FunctionType) -> &[Parameter] {
        &self.parameters[function.parameters[0] as usize..function.parameters[1] as usize]
    }

    #[inline]
    pub fn is_void(&self, ty: Ty) -> bool {
        self.plain(ty) == Ty::VOID
    }

    #[inline]
    pub fn is_scalar(&self, ty: Ty) -> bool {
        self.plain(ty).is_arithmetic() || self.target(ty).is_some()
    }

    /// Whether it is a complete scalar that sic has, and that plain loads and stores may reach.
    #[inline]
    pub fn is_ordinary_scalar(&self, ty: Ty) -> bool {
        let is_scalar = ty.is_simple() || self.plain(ty).is_simple() || self.target(ty).is_some();
        is_scalar && !ty.has(Ty::VOLATILE | Ty::ATOMIC) && self[ty].is_complete
    }

    /// The type in which an argument goes, where no prototype says.
    pub fn default_argument(&self, ty: Ty) -> Ty {
        match self.plain(ty) {
            Ty::FLOAT => Ty::DOUBLE,
            plain => plain.promoted(),
        }
    }

    /// Makes `ty` of `other` a type of this table. They share all up to `shared`. It takes only pointers and arrays.
    pub fn import(&mut self, other: &Types, mut ty: Ty, shared: TypesMark) -> Option<Ty> {
        let mut path = smallvec::SmallVec::<[Ty; 8]>::new();
        while !Types::is_older(ty, shared) {
            path.push(ty);
            ty = match other[ty].kind {
                _ if other.plain(ty) != ty.unqualified() => return None,
                TypeKind::Pointer(inner) | TypeKind::Array(inner, Length::Known(_)) => inner,
                _ => return None,
            };
        }
        path.into_iter().rev().try_fold(ty, |inner, outer| {
            let made = other.element(outer).map_or(Some(None), |(_, length)| self.array(inner, length).map(Some))?;
            Some(made.unwrap_or_else(|| self.pointer(inner)).with(outer.qualifiers()))
        })
    }
}

/// In place of the name of a member that has none.
pub const ANONYMOUS: Symbol = Symbol(super::lex::NONE);
