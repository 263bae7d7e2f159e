//! Parsing lists and struct literals. They are brackets on the stack of operators, so they nest to any depth.

use super::expression::Next;
use super::parser::{Cursor, Parsed, Reported, Waiting};
use super::precedence::Binding;
use super::token::Kind;
use super::tree::Role;

const LITERAL: &str = "a struct literal names its fields, as in `Point { x: 1, y: 2 }`";

impl Cursor<'_> {
    /// An expression, or a list.
    pub fn initialiser(&mut self) -> Parsed {
        self.parser.waiting.clear();
        if self.peek().kind == Kind::LeftBracket {
            self.open_list();
        }
        self.finish_expression()
    }

    pub(super) fn open_list(&mut self) -> Next {
        self.add(Role::List, self.peek());
        self.push_operator(Role::EndList, Binding::List);
        Next::Operand
    }

    pub(super) fn close_list(&mut self) -> Next {
        self.close_bracket();
        Next::Separator
    }

    /// Whether the next token is a `{` that makes a struct literal of the name before it. One that opens what looks
    /// like a statement is more likely to follow a missing `)`.
    pub(super) fn is_at_literal(&mut self) -> bool {
        let has_fields = match self.kind_ahead(1) {
            Kind::Name => matches!(self.kind_ahead(2), Kind::Colon | Kind::Comma | Kind::RightBrace),
            Kind::RightBrace | Kind::Integer | Kind::Float | Kind::Minus | Kind::Dot => true,
            _ => false,
        };
        has_fields && self.ends_with(Role::Variable) && (!self.is_in_case || self.is_in_brackets())
    }

    /// It remembers the bracket that it finds, so that a long chain of `?:` is not searched again and again.
    fn is_in_brackets(&mut self) -> bool {
        let is_bracket = |waiting: &Waiting| waiting.binding < Binding::Arm;
        let waiting = &self.parser.waiting;
        if !waiting.get(self.parser.known_bracket).is_some_and(is_bracket) {
            self.parser.known_bracket = waiting.iter().rposition(is_bracket).unwrap_or(usize::MAX);
        }
        self.parser.known_bracket != usize::MAX
    }

    pub(super) fn open_struct(&mut self) -> Parsed<Next> {
        let name = self.parser.nodes.len() - 1;
        self.parser.nodes[name].role = Role::Struct;
        self.parser.waiting.push(Waiting::at(name, Role::EndStruct, Binding::Fields));
        self.at += 1;
        self.field()
    }

    fn field(&mut self) -> Parsed<Next> {
        let wanted = match (self.peek().kind, self.kind_ahead(1)) {
            (Kind::RightBrace, _) => return Ok(self.close_struct()),
            (Kind::Name, Kind::Colon) => {
                self.add(Role::FieldName, self.peek());
                self.at += 2;
                return Ok(Next::Operand);
            }
            (Kind::Name, _) => {
                self.at += 1;
                "`:` and the field's value"
            }
            _ => "a field's name",
        };
        self.report_expected(wanted, Some(LITERAL));
        Err(Reported)
    }

    fn close_struct(&mut self) -> Next {
        self.at += 1;
        let opening = self.parser.waiting.pop().expect("a literal is open").place();
        let is_inner = matches!(self.innermost(), Some(Role::EndList | Role::EndStruct))
            && matches!(self.peek().kind, Kind::Comma | Kind::RightBracket | Kind::RightBrace);
        self.add(Role::EndStruct, self.parser.nodes[opening].token());
        if is_inner {
            self.parser.nodes[opening].role = Role::InnerStruct;
        }
        if is_inner { Next::Separator } else { Next::Operator }
    }

    /// Takes what follows an element or a field's value.
    pub(super) fn separator(&mut self) -> Parsed<Next> {
        match (self.innermost(), self.peek().kind) {
            (None, _) => Ok(Next::Nothing),
            (Some(bracket), Kind::Comma) => {
                self.at += 1;
                if bracket == Role::EndList { Ok(Next::Operand) } else { self.field() }
            }
            (Some(Role::EndList), Kind::RightBracket) => Ok(self.close_list()),
            (Some(Role::EndList), _) => self.fail("`,` or `]`"),
            (_, Kind::RightBrace) => Ok(self.close_struct()),
            _ => self.fail("`,` or `}`"),
        }
    }
}
