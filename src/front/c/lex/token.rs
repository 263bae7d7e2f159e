//! Tokens, and their spellings.

use super::names::{Names, Symbol};
use crate::ir::Name;
use crate::support::source::Span;

macro_rules! kinds {
    (
        others { $($(#[$doc:meta])* $other:ident,)* }
        punctuators { $($punctuator:ident = $mark:literal,)* }
        keywords { $($keyword:ident = $word:literal $(| $alias:literal)*,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Kind { $($(#[$doc])* $other,)* $($punctuator,)* Name, $($keyword,)* }

        pub const PUNCTUATORS: &[(&str, Kind)] = &[$(($mark, Kind::$punctuator),)*];
        pub const KEYWORDS: &[(&str, Kind)] = &[$(($word, Kind::$keyword), $(($alias, Kind::$keyword),)*)*];
    };
}

kinds! {
    others {
        End,
        /// Of a directive.
        EndOfLine,
        /// A byte that begins no token, or a quote or a comment that is not closed.
        Stray,
        /// The macro that it names may be expanded again.
        EndOfMacro,
        EndOfArgument,
        EndOfQueue,
        /// In a macro's body, as are the next two. Its data is the parameter's number.
        Parameter,
        /// `#` and a parameter.
        Stringified,
        /// `__VA_OPT__`. Its data is how many tokens it governs.
        Optional,
        /// In a stored body, where `#pragma pack` was. Its data is the new alignment.
        Packing,
        /// A decimal `int`. Its data is its value.
        Integer,
        Number,
        Character,
        String,
    }
    punctuators {
        LeftParen = "(", RightParen = ")", LeftBracket = "[", RightBracket = "]", LeftBrace = "{", RightBrace = "}",
        Semicolon = ";", Colon = ":", Comma = ",", Question = "?", Dot = ".", Arrow = "->", Ellipsis = "...",
        Hash = "#", Paste = "##", Tilde = "~", Not = "!", Increment = "++", Decrement = "--",
        Star = "*", Slash = "/", Percent = "%", Plus = "+", Minus = "-", ShiftLeft = "<<", ShiftRight = ">>",
        Less = "<", LessEqual = "<=", Greater = ">", GreaterEqual = ">=", Equal = "==", NotEqual = "!=",
        And = "&", Xor = "^", Or = "|", AndAnd = "&&", OrOr = "||",
        Assign = "=", StarAssign = "*=", SlashAssign = "/=", PercentAssign = "%=", PlusAssign = "+=", MinusAssign = "-=",
        ShiftLeftAssign = "<<=", ShiftRightAssign = ">>=", AndAssign = "&=", XorAssign = "^=", OrAssign = "|=",
    }
    keywords {
        Break = "break", Case = "case", Continue = "continue", Default = "default", Do = "do", Else = "else", For = "for",
        Goto = "goto", If = "if", Return = "return", Switch = "switch", While = "while", Sizeof = "sizeof",
        Alignof = "_Alignof" | "__alignof__" | "__alignof", Generic = "_Generic", StaticAssert = "_Static_assert",
        Asm = "asm" | "__asm__" | "__asm", Extension = "__extension__", LocalLabel = "__label__",
        ComplexPart = "__real__" | "__imag__" | "__real" | "__imag",
        // These may begin a declaration.
        Typedef = "typedef", Extern = "extern", Static = "static", Auto = "auto", Register = "register",
        ThreadLocal = "_Thread_local" | "__thread", Inline = "inline" | "__inline__" | "__inline", Noreturn = "_Noreturn",
        Alignas = "_Alignas", AutoType = "__auto_type",
        // These may begin a type too.
        Attribute = "__attribute__" | "__attribute", Const = "const" | "__const__" | "__const",
        Volatile = "volatile" | "__volatile__" | "__volatile", Restrict = "restrict" | "__restrict__" | "__restrict",
        Atomic = "_Atomic", Void = "void", Bool = "_Bool", Char = "char", Short = "short", Int = "int", Long = "long",
        Signed = "signed" | "__signed__" | "__signed", Unsigned = "unsigned", Float = "float" | "_Float32",
        Double = "double" | "_Float64" | "_Float32x", Extended = "_Float64x" | "__float80",
        Float128 = "_Float128" | "__float128", Int128 = "__int128", Complex = "_Complex" | "__complex__",
        Struct = "struct", Union = "union", Enum = "enum", Typeof = "typeof" | "__typeof__" | "__typeof",
    }
}

impl Kind {
    /// Whether the preprocessor takes it for an identifier.
    #[inline(always)]
    pub fn is_word(self) -> bool {
        self >= Kind::Name
    }

    #[inline(always)]
    pub fn begins_declaration(self) -> bool {
        self >= Kind::Typedef
    }

    #[inline(always)]
    pub fn begins_type(self) -> bool {
        self >= Kind::Attribute
    }

    /// Of a punctuator or a keyword.
    pub fn spelling(self) -> &'static str {
        PUNCTUATORS.iter().chain(KEYWORDS).find(|(_, kind)| *kind == self).map_or("", |(spelling, _)| spelling)
    }
}

/// Where a token is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    /// Where it is spelt.
    pub at: u32,
    /// Where the outermost macro that it came from is used, or else `at`.
    pub site: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    /// The symbol of a word or of an [interned](Token::INTERNED) token. For most others, their length.
    pub data: u32,
    pub spot: Spot,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    pub const AFTER_SPACE: u8 = 1;
    /// It is known only of `#`.
    pub const FIRST_IN_LINE: u8 = 2;
    pub const NEVER_EXPANDED: u8 = 4;
    /// Its spelling is among the names, since no source has it in one piece.
    pub const INTERNED: u8 = 8;
    /// In a macro's body: `##` follows.
    pub const PASTED_ON: u8 = 16;

    #[inline(always)]
    pub const fn new(kind: Kind, data: u32, at: u32) -> Token {
        Token { kind, flags: 0, data, spot: Spot { at, site: at } }
    }

    #[inline(always)]
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline(always)]
    pub fn symbol(self) -> Symbol {
        Symbol(self.data)
    }

    /// Of a word. It is empty unless the word is written where it is used.
    #[inline(always)]
    pub fn as_name(self, names: &Names) -> Name {
        let is_written = self.spot.at == self.spot.site && !self.has(Token::INTERNED);
        Name::borrowed(if is_written {
            Span { start: self.spot.at, len: names.text(self.symbol()).len() as u32 }
        } else {
            Span::default()
        })
    }

    /// The same token, with space before it just if `flags` have that.
    #[inline(always)]
    pub fn spaced_as(self, flags: u8) -> Token {
        Token { flags: self.flags & !Token::AFTER_SPACE | flags & Token::AFTER_SPACE, ..self }
    }
}
