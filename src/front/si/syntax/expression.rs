//! Parsing expressions by operator precedence, with a stack of operators that wait for their right operand.

use super::parser::{Cursor, Parsed, Parser, Reported, Waiting};
use super::precedence::{Binding, CLOSES};
use super::token::{Kind, Token};
use super::tree::{Node, Role};

/// The node for each token that is an operand by itself.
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
pub(super) enum Next {
    Operand,
    Operator,
    /// What follows an element or a field's value.
    Separator,
    Nothing,
}

impl Cursor<'_> {
    #[inline]
    pub fn expression(&mut self) -> Parsed {
        self.parser.waiting.clear();
        self.finish_expression()
    }

    /// Goes on from where an operand should be.
    pub(super) fn finish_expression(&mut self) -> Parsed {
        let mut next = Next::Operand;
        loop {
            next = match self.common_tokens(next) {
                Next::Operand => self.rare_operand(self.peek())?,
                Next::Operator => self.rare_operator(self.peek())?,
                Next::Separator | Next::Nothing => return Ok(()),
            };
            while next == Next::Separator {
                next = self.separator()?;
            }
            if next == Next::Nothing {
                return Ok(());
            }
        }
    }

    /// The hot loop: takes leaves, binary operators and parentheses, and says what the first other token should be.
    #[inline(always)]
    fn common_tokens(&mut self, mut next: Next) -> Next {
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
            // Only `;` and `)` have this entry in `CLOSES`.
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
    pub(super) fn push_operator(&mut self, role: Role, binding: Binding) {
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
    pub(super) fn close_bracket(&mut self) -> Next {
        self.at += 1;
        self.parser.nodes.extend(self.parser.waiting.pop().map(|bracket| bracket.node(self.tokens)));
        Next::Operator
    }

    pub(super) fn innermost(&self) -> Option<Role> {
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
                self.push_operator(Role::Unary, Binding::Prefix);
                Ok(Next::Operand)
            }
            (Kind::RightParen, Some(Role::Call)) => Ok(self.close_bracket()),
            (Kind::DotDot, Some(Role::Index)) | (Kind::RightBracket, Some(Role::Slice)) => {
                self.add(Role::OpenBound, token);
                Ok(Next::Operator)
            }
            (Kind::LeftBracket, Some(Role::EndList | Role::EndStruct)) => Ok(self.open_list()),
            (Kind::RightBracket, Some(Role::EndList)) => Ok(self.close_list()),
            (Kind::LeftBracket, _) => {
                let help = "a list of elements only initialises a declared array, as in `let a: [int; 2] = [1, 2];`";
                self.report_expected("an expression", Some(help));
                Err(Reported)
            }
            _ => self.fail("an expression"),
        }
    }

    /// Handles a token that `common_tokens` does not take, after an operand.
    #[inline(never)]
    fn rare_operator(&mut self, token: Token) -> Parsed<Next> {
        match token.kind {
            Kind::LeftParen if self.ends_with(Role::Variable) => {
                self.parser.nodes.pop();
                self.at += 1;
                self.add(Role::Arguments, self.tokens[self.at - 2]);
                self.parser.waiting.push(Waiting::at(self.at - 2, Role::Call, Binding::Arguments));
            }
            Kind::LeftParen if self.ends_with(Role::Field) => {
                self.report_expected("an operator", Some("there are no methods; a call is `f(x)`, a length `len(a)`"));
                return Err(Reported);
            }
            Kind::LeftBracket if !self.ends_with_cast() => self.push_operator(Role::Index, Binding::Brackets),
            Kind::Dot if !self.ends_with_cast() => {
                self.at += 1;
                let name = self.expect(Kind::Name, "a field's name")?;
                self.add(Role::Field, name);
                return Ok(Next::Operator);
            }
            Kind::LeftBrace if self.is_at_literal() => return self.open_struct(),
            Kind::AndAnd | Kind::OrOr => {
                let binding = if token.kind == Kind::AndAnd { Binding::And } else { Binding::Or };
                self.finish_operators(binding);
                self.add(Role::LogicalLeft, token);
                self.push_operator(Role::Logical, binding);
            }
            Kind::Question => {
                self.finish_operators(Binding::Or);
                self.add(Role::Question, token);
                self.push_operator(Role::Question, Binding::Arm);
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
    pub(super) fn ends_with(&self, role: Role) -> bool {
        self.parser.nodes.last() == Some(&Node::new(role, self.tokens[self.at - 1]))
    }

    fn ends_with_cast(&self) -> bool {
        self.ends_with(Role::Cast) || self.ends_with(Role::CastLiteral)
    }

    fn cast(&mut self) -> Parsed<Next> {
        let is_integer = self.ends_with(Role::Integer) || self.ends_with(Role::NegativeInteger);
        let is_float = self.ends_with(Role::Float);
        let before = self.parser.nodes.len();
        self.finish_operators(Binding::Prefix);
        let is_lone_literal = match self.parser.nodes[before..] {
            [] => is_integer || is_float,
            [sign] => is_float && sign.kind == Kind::Minus,
            _ => false,
        };
        self.at += 1;
        let name = self.type_name()?;
        self.add(if is_lone_literal { Role::CastLiteral } else { Role::Cast }, name);
        Ok(Next::Operator)
    }

    /// Handles a token that ends an operand directly inside `bracket`.
    fn in_bracket(&mut self, bracket: Binding, token: Token) -> Parsed<Next> {
        match (bracket, token.kind) {
            (Binding::Outermost, _) => Ok(Next::Nothing),
            (Binding::Arguments, Kind::RightParen) | (Binding::Brackets, Kind::RightBracket) => {
                Ok(self.close_bracket())
            }
            (Binding::List | Binding::Fields, _) => {
                self.add(Role::Element, token);
                Ok(Next::Separator)
            }
            (Binding::Arguments, Kind::Comma) => {
                self.add(Role::Argument, token);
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
                self.push_operator(Role::Conditional, Binding::Conditional);
                Ok(Next::Operand)
            }
            (Binding::Arguments, _) => self.fail("`,` or `)`"),
            (Binding::Brackets, Kind::Colon | Kind::Comma) => {
                self.report_expected("`]`", Some("an element is `a[i]`, and a part is `a[i..j]`"));
                Err(Reported)
            }
            (Binding::Brackets, _) => self.fail("`]`"),
            (Binding::Arm, _) => self.fail("`:`"),
            _ => self.fail("`)`"),
        }
    }
}
