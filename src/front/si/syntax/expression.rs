//! Parsing expressions by operator precedence, with a stack of operators that wait for their right operand.

use super::parser::{Cursor, Parsed, Parser, Stop};
use super::token::{Kind, Token};
use super::tree::{Node, Role};

/// How tightly an operator binds. Those up to `Arm` are brackets, which no operator closes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Binding {
    Outermost,
    Parentheses,
    Arguments,
    Brackets,
    Arm,
    Conditional,
    Or,
    And,
    Equality,
    Ordering,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Prefix,
    Nothing,
}

/// An operator or a bracket that is open, and the node that it will become.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    token: u32,
    role: Role,
    binding: Binding,
}

impl Waiting {
    #[inline(always)]
    fn at(token: usize, role: Role, binding: Binding) -> Waiting {
        Waiting { token: token as u32, role, binding }
    }

    #[inline(always)]
    fn node(self, tokens: &[Token]) -> Node {
        Node::new(self.role, tokens[self.token as usize])
    }
}

/// The loosest operators that a plain binary operator, a `;` or a `)` closes.
pub static CLOSES: [Binding; Kind::COUNT] = Kind::table(
    Binding::Nothing,
    &[
        (&[Kind::Semicolon, Kind::RightParen], Binding::Conditional),
        (&[Kind::EqualEqual, Kind::BangEqual], Binding::Equality),
        (&[Kind::Less, Kind::LessEqual, Kind::Greater, Kind::GreaterEqual], Binding::Ordering),
        (&[Kind::Pipe], Binding::BitOr),
        (&[Kind::Caret], Binding::BitXor),
        (&[Kind::Ampersand], Binding::BitAnd),
        (&[Kind::ShiftLeft, Kind::ShiftRight], Binding::Shift),
        (&[Kind::Plus, Kind::Minus], Binding::Sum),
        (&[Kind::Star, Kind::Slash, Kind::Percent], Binding::Product),
    ],
);

static LEAF: [Option<Role>; Kind::COUNT] = Kind::table(
    None,
    &[
        (&[Kind::Name], Some(Role::Variable)),
        (&[Kind::Integer, Kind::Hex, Kind::Character], Some(Role::Integer)),
        (&[Kind::Float], Some(Role::Float)),
        (&[Kind::String], Some(Role::String)),
        (&[Kind::True, Kind::False], Some(Role::Boolean)),
    ],
);

/// What the parser needs next.
#[derive(PartialEq, Eq)]
enum Next {
    Operand,
    Operator,
    Nothing,
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Parsed {
        self.parser.waiting.clear();
        let mut next = Next::Operand;
        loop {
            next = match self.plain_tokens(next) {
                Next::Operand => self.rare_operand(self.peek())?,
                Next::Operator => self.rare_operator(self.peek())?,
                Next::Nothing => return Ok(()),
            };
            if next == Next::Nothing {
                return Ok(());
            }
        }
    }

    /// Takes leaves, binary operators and parentheses, and says what the first other token should be.
    #[inline(always)]
    fn plain_tokens(&mut self, mut next: Next) -> Next {
        let (tokens, mut at, Parser { nodes, waiting, .. }) = (self.tokens, self.at, &mut *self.parser);
        // How the innermost waiting operator binds, kept here so that deciding needs no load.
        let binding_of_last = |waiting: &Vec<Waiting>| waiting.last().map_or(Binding::Outermost, |last| last.binding);
        let mut innermost = binding_of_last(waiting);
        let stop = 'tokens: loop {
            while next == Next::Operand {
                let token = tokens[at];
                if let Some(role) = LEAF[token.kind as usize] {
                    nodes.push(Node::new(role, token));
                    next = Next::Operator;
                } else if token.kind == Kind::LeftParen {
                    innermost = Binding::Parentheses;
                    waiting.push(Waiting::at(at, Role::Arguments, innermost));
                } else {
                    break 'tokens Next::Operand;
                }
                at += 1;
            }
            let token = tokens[at];
            let binding = CLOSES[token.kind as usize];
            while innermost >= binding
                && let Some(finished) = waiting.pop()
            {
                nodes.push(finished.node(tokens));
                innermost = binding_of_last(waiting);
            }
            if binding == Binding::Conditional {
                match innermost {
                    Binding::Outermost => break Next::Nothing,
                    Binding::Parentheses if token.kind == Kind::RightParen => waiting.pop(),
                    _ => break Next::Operator,
                };
                innermost = binding_of_last(waiting);
            } else if binding == Binding::Nothing {
                break Next::Operator;
            } else {
                waiting.push(Waiting::at(at, Role::Binary, binding));
                (innermost, next) = (binding, Next::Operand);
            }
            at += 1;
        };
        self.at = at;
        stop
    }

    /// Takes the next token as an operator or an opening bracket.
    #[inline(always)]
    fn wait(&mut self, role: Role, binding: Binding) {
        self.parser.waiting.push(Waiting::at(self.at, role, binding));
        self.at += 1;
    }

    /// Adds the waiting operators that bind at least as tightly as `least`, and returns how the next one binds.
    #[inline(always)]
    fn finish_operators(&mut self, least: Binding) -> Binding {
        while let Some(&last) = self.parser.waiting.last() {
            if last.binding < least {
                return last.binding;
            }
            self.parser.waiting.pop();
            self.parser.nodes.push(last.node(self.tokens));
        }
        Binding::Outermost
    }

    /// Takes the next token as the close of the innermost bracket.
    fn close_bracket(&mut self) -> Next {
        self.at += 1;
        self.parser.nodes.extend(self.parser.waiting.pop().map(|bracket| bracket.node(self.tokens)));
        Next::Operator
    }

    fn innermost(&self) -> Option<Role> {
        self.parser.waiting.last().map(|waiting| waiting.role)
    }

    /// Handles a token that is neither a leaf nor a `(`, where an operand should be.
    #[inline(never)]
    fn rare_operand(&mut self, token: Token) -> Parsed<Next> {
        match (token.kind, self.innermost()) {
            (Kind::Minus, _) if self.kind_ahead(1).is_integer_literal() => {
                self.at += 1;
                let literal = self.take();
                self.add(Role::NegativeInteger, literal);
                Ok(Next::Operator)
            }
            (Kind::Minus | Kind::Bang | Kind::Tilde, _) => {
                self.wait(Role::Unary, Binding::Prefix);
                Ok(Next::Operand)
            }
            (Kind::RightParen, Some(Role::Call)) => Ok(self.close_bracket()),
            (Kind::DotDot, Some(Role::Index)) | (Kind::RightBracket, Some(Role::Slice)) => {
                self.add(Role::OpenBound, token);
                Ok(Next::Operator)
            }
            (Kind::LeftBracket, _) => {
                let help = "a list of elements only initialises a declared array, as in `let a: [int; 2] = [1, 2];`";
                self.report_expected("an expression", Some(help));
                Err(Stop)
            }
            _ => self.fail("an expression"),
        }
    }

    /// Handles a token that is no plain binary operator, after an operand.
    #[inline(never)]
    fn rare_operator(&mut self, token: Token) -> Parsed<Next> {
        match token.kind {
            Kind::LeftParen if self.ends_with(Role::Variable) => {
                self.parser.nodes.pop();
                self.at += 1;
                self.add(Role::Arguments, token);
                self.parser.waiting.push(Waiting::at(self.at - 2, Role::Call, Binding::Arguments));
            }
            Kind::LeftBracket if !self.ends_with(Role::Cast) && !self.ends_with(Role::CastLiteral) => {
                self.wait(Role::Index, Binding::Brackets);
            }
            Kind::AndAnd | Kind::OrOr => {
                let binding = if token.kind == Kind::AndAnd { Binding::And } else { Binding::Or };
                self.finish_operators(binding);
                self.add(Role::LogicalLeft, token);
                self.wait(Role::Logical, binding);
            }
            Kind::Question => {
                self.finish_operators(Binding::Or);
                self.add(Role::Question, token);
                self.wait(Role::Question, Binding::Arm);
            }
            Kind::Name if token.is_word(self.file, "as") => return self.cast(),
            _ => {
                let bracket = self.finish_operators(Binding::Conditional);
                return self.in_bracket(bracket, token);
            }
        }
        Ok(Next::Operand)
    }

    /// Whether the last node has `role` and is the last token, with no `)` after it.
    fn ends_with(&self, role: Role) -> bool {
        self.parser.nodes.last() == Some(&Node::new(role, self.tokens[self.at - 1]))
    }

    fn cast(&mut self) -> Parsed<Next> {
        let is_integer = self.ends_with(Role::Integer) || self.ends_with(Role::NegativeInteger);
        let is_float = self.ends_with(Role::Float);
        let before = self.parser.nodes.len();
        self.finish_operators(Binding::Prefix);
        let is_lone = match self.parser.nodes[before..] {
            [] => is_integer || is_float,
            [sign] => is_float && sign.kind == Kind::Minus,
            _ => false,
        };
        self.at += 1;
        let name = self.type_name()?;
        self.add(if is_lone { Role::CastLiteral } else { Role::Cast }, name);
        Ok(Next::Operator)
    }

    /// Handles a token that ends an operand directly inside `bracket`.
    fn in_bracket(&mut self, bracket: Binding, token: Token) -> Parsed<Next> {
        match (bracket, token.kind) {
            (Binding::Outermost, _) => Ok(Next::Nothing),
            (Binding::Arguments, Kind::RightParen) | (Binding::Brackets, Kind::RightBracket) => {
                Ok(self.close_bracket())
            }
            (Binding::Arguments, Kind::Comma) => {
                self.at += 1;
                Ok(Next::Operand)
            }
            (Binding::Brackets, Kind::DotDot) if self.innermost() == Some(Role::Index) => {
                self.at += 1;
                self.parser.waiting.last_mut().expect("a bracket is open").role = Role::Slice;
                Ok(Next::Operand)
            }
            (Binding::Arm, Kind::Colon) => {
                self.parser.waiting.pop();
                self.add(Role::Otherwise, token);
                self.wait(Role::Conditional, Binding::Conditional);
                Ok(Next::Operand)
            }
            (Binding::Arguments, _) => self.fail("`,` or `)`"),
            (Binding::Brackets, Kind::Colon | Kind::Comma) => {
                self.report_expected("`]`", Some("an element is `a[i]`, and a part is `a[i..j]`"));
                Err(Stop)
            }
            (Binding::Brackets, _) => self.fail("`]`"),
            (Binding::Arm, _) => self.fail("`:`"),
            _ => self.fail("`)`"),
        }
    }
}
