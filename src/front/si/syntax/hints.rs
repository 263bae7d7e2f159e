//! Hints for syntax errors, most of them for code that is written as in another language.

use super::scalar;
use super::token::Kind;
use crate::support::source::{File, Span};

/// Where a syntax error is.
#[derive(Clone, Copy)]
pub struct ErrorSite {
    /// The start of its statement or declaration.
    pub start: u32,
    /// The end of the last token that was accepted.
    pub accepted: u32,
}

/// Three patterns, and the help to give when all match:
///
/// 1. the tokens that open the statement;
/// 2. the text that ends what was accepted;
/// 3. the tokens that follow that.
///
/// In a pattern of tokens, `|` separates choices, `NAME` is any name and `TYPE` a type's. An empty pattern always
/// matches. The first hint that matches is given.
type Hint = (&'static str, &'static str, &'static str, &'static str);

const LET: &str = "a variable is declared as `let name: type = value;`";
const FOR: &str = "a `for` loop is written `for (i in 0..n) { ... }`";
const FUNCTION: &str = "a function is declared as `fn name(a: int): int { ... }`";
const ARRAY: &str = "an array is declared as `let name: [int; 3] = [1, 2, 3];`, or with no list for zeros";
const SWITCH: &str = "a switch is written `switch (x) { case 1, 2 { ... } else { ... } }`";
const CAST: &str = "a conversion is written `x as long`";
const COMMENTS: &str = "comments do not nest: the first `*/` ends one";
const NO_MARK: &str = "an argument for a reference has no mark; leave out the `&`";
const LITERAL: &str = "a struct literal is written `Point { x: 1, y: 2 }`";
const NO_POINTERS: &str = "there are no pointers; a parameter `p: &Point` or `p: &const Point` is used as plain `p`";
const BRACES: &str = "the body of an `if`, an `else` or a loop always has braces";

const ANYWHERE: &[Hint] = &[
    ("", "", "#", "comments begin with `//`, and `import \"file.si\";` adds a file"),
    ("let mut NAME", "", "", "every variable can be assigned; leave out `mut`"),
    ("let|const NAME [", "", "[", ARRAY),
    ("let|const NAME : TYPE [", "", "[", ARRAY),
    ("let|const NAME : [", "=", "{", ARRAY),
    ("let|const NAME : [", "[0", ";", ARRAY),
    ("", ": [0", ";", "a list names every element; an array that is left out of a literal is zeros"),
    ("let|const NAME : [", "]", "[", "an array of arrays is `[[int; 3]; 2]`, whose rows have 3 elements"),
    ("let|const NAME : NAME", "=", "{", LITERAL),
    ("", "struct", "NAME =|;|,|)", "a struct's type is just its name, as in `p: Point`"),
    ("", "*", "/", COMMENTS),
    ("", "", "* /", COMMENTS),
    ("", "&mut", "", "a reference that may be written through is `&T`, and any other `&const T`"),
];

const STATEMENTS: &[Hint] = &[
    ("for", "", "", FOR),
    ("TYPE|var|auto NAME", "", "", LET),
    ("const NAME", "", "", "constants are declared at the top level; use `let` here"),
    ("struct NAME {", "", "", "structs are declared at the top level"),
    ("import", "import", "", "an `import` belongs at the top level"),
    ("if|while", "if", "", "the condition goes in parentheses, as in `if (x > 0) { ... }`"),
    ("if|while", "while", "", "the condition goes in parentheses, as in `while (x > 0) { ... }`"),
    ("elif (", "", "{", "write `else if`"),
    ("else", "", "else", "an `else` comes directly after the `}` of an `if`"),
    ("do|loop {", "", "", "write `while (true) { ... }`, and leave it with `break`"),
    ("case", "", "{ NAME :", "write `case (Point { x: 1 }).x { ... }`"),
    ("switch|case|default", "", "", SWITCH),
    (";", "", ";", "there is no empty statement; remove this `;`"),
    ("", "+", "+", "there is no `++`; write `x += 1;`"),
    ("", "", "+ +", "there is no `++`; write `x += 1;`"),
    ("", "--", "", "there is no `--`; write `x -= 1;`"),
    ("", "-", ">", "a field is `p.x`, through a reference too"),
    ("", "(", "& NAME", NO_MARK),
    ("", ",", "& NAME", NO_MARK),
    ("", "*", "*", "there is no `**`; multiply, or declare `extern fn pow(x: double, y: double): double;`"),
    ("", ">>", ">", "there is no `>>>`; `>>` is logical on unsigned types"),
    ("", "=", "=", "the comparisons are `==` and `!=`"),
    ("if|while|return", "", "=", "an assignment is a statement of its own; to compare, write `==`"),
    ("NAME =", "", "=", "an assignment is a statement of its own, and has no value"),
    ("let NAME ;", "", "", LET),
    ("", "", "and|or", "the logical operators are `&&`, `||` and `!`"),
    ("", " not", "", "the logical operators are `&&`, `||` and `!`"),
    ("", "(", "TYPE )", CAST),
    ("", "(long)", "", CAST),
    ("", "(double)", "", CAST),
    ("", "(float)", "", CAST),
    ("", "", "int|bool (", CAST),
    ("", "", "+", "there is no unary `+`"),
    ("if|while", ")", "NAME|return|let|if|while", BRACES),
    ("}", "else", "", BRACES),
    ("let|return", "", "{", LITERAL),
    ("NAME NAME ;|=", "", "", LET),
    ("struct NAME NAME", "", "", LET),
    ("", "", "* NAME", NO_POINTERS),
    ("", "=", "& NAME", NO_POINTERS),
];

const DECLARATIONS: &[Hint] = &[
    ("TYPE|function|func|def NAME (", "", "", FUNCTION),
    ("TYPE|var NAME", "", "", LET),
    ("import", "import", "", "write `import \"file.si\";`"),
    ("fn", ")", ";", "give the function a body, or declare a C function with `extern fn`"),
    ("fn|pub|extern", "", "- >", "the result's type follows a `:`, as in `fn f(): int`"),
    ("extern fn", "", "{", "an `extern` function has no body; `pub fn` defines one that C can call"),
    ("pub|extern let|const|struct", "", "", "only a function can be `pub` or `extern`"),
    ("fn|pub|extern|struct", "", "*|&", NO_POINTERS),
    ("fn|pub|extern", "", "", FUNCTION),
    ("let|const NAME =", "", "", "at the top level the type is always written, as in `const N: int = 10;`"),
    ("struct|class|typedef", "", "", "a struct is declared as `struct Point { x: int, y: int }`"),
    ("enum|union|type NAME", "", "", "the only types of one's own are structs; use constants for a set of values"),
    ("}", "", "", "this `}` closes nothing; is a `{` missing above?"),
    (";", "", "", "remove this `;`"),
    ("NAME|if|while|return (|=|[|;", "", "NAME|if|while|return", "statements belong inside a function"),
];

#[cold]
pub fn in_statement(file: File, site: ErrorSite) -> Option<String> {
    find(file, site, STATEMENTS)
}

#[cold]
pub fn in_declaration(file: File, site: ErrorSite) -> Option<String> {
    find(file, site, DECLARATIONS)
}

fn find(file: File, ErrorSite { start, accepted }: ErrorSite, hints: &[Hint]) -> Option<String> {
    let before = file.slice(Span::new(start.min(accepted), accepted));
    let matches = |&&(opening, end, next, _): &&Hint| {
        before.ends_with(end.as_bytes()) && has_tokens(file, start, opening) && has_tokens(file, accepted, next)
    };
    ANYWHERE.iter().chain(hints).find(matches).map(|&(.., help)| help.to_owned())
}

/// Whether the tokens from `position` on match `pattern`.
fn has_tokens(file: File, mut position: u32, pattern: &str) -> bool {
    pattern.split_whitespace().all(|choices| {
        let token;
        (token, position) = scalar::next(file, position);
        let is = |word: &str| token.text(file) == word.as_bytes();
        choices.split('|').any(|choice| match choice {
            "NAME" => token.kind == Kind::Name,
            "TYPE" => "void bool sbyte byte short ushort int uint long ulong float double char".split(' ').any(is),
            _ => is(choice),
        })
    })
}
