//! Parsing statements, one at a time, with a stack of the braces that are open.

use super::hints::{self, ErrorSite};
use super::parser::{Cursor, Open, Parsed, Reported};
use super::token::{Kind, Token};
use super::tree::Role;
use crate::support::source::{MAX_PROBLEMS, Problem};

impl Cursor<'_> {
    /// Parses the statements that begin before `limit`. After a syntax error it keeps no more nodes, but goes on through
    /// the piece to find other errors.
    pub fn statements(&mut self, limit: usize, is_last: bool) {
        // After an error, how many nodes came before it.
        let mut kept = self.parser.has_failed().then_some(0);
        while let Some(&open) = self.parser.open.last() {
            let (first_token, first_node) = (self.at, self.parser.nodes.len());
            if self.peek().kind == Kind::End {
                if is_last && !self.parser.has_failed() {
                    self.report_expected("`}`", Some("a `{` before this is never closed"));
                }
                break;
            } else if self.at >= limit && kept.is_none() {
                break;
            }
            let parsed = match open {
                Open::Switch | Open::FinishedSwitch => self.case(open),
                _ => self.statement(open),
            };
            if parsed.is_err() {
                kept.get_or_insert(first_node);
                self.add_hint(first_token);
                if self.parser.problems.len() > MAX_PROBLEMS {
                    break;
                }
                self.recover(first_token);
            }
        }
        self.parser.nodes.truncate(kept.unwrap_or(usize::MAX));
    }

    /// Adds a hint to the error, if any was reported, in the statement that began at `first_token`.
    #[cold]
    fn add_hint(&mut self, first_token: usize) {
        let start = self.tokens[first_token].start;
        let accepted = self.tokens[first_token..self.at].last().map_or(start, |token| token.span(self.file).end());
        let is_here = |problem: &&mut Problem| (accepted..=self.tokens[self.at].start).contains(&problem.span.start);
        if let Some(problem) = self.parser.problems.last_mut().filter(is_here) {
            problem.help = hints::in_statement(self.file, ErrorSite { start, accepted }).or(problem.help.take());
        }
    }

    /// Skips the rest of the statement that began at `first_token`.
    #[cold]
    fn recover(&mut self, first_token: usize) {
        let error = self.at;
        let (mut depth, mut literals) = (0u32, 0u32);
        self.at = first_token;
        // What follows a bad case is as likely a statement as another case.
        if let Some(open @ Open::Switch) = self.parser.open.last_mut() {
            *open = Open::Unknown;
        }
        loop {
            let kind = self.peek().kind;
            let past_error = self.at >= error;
            match kind {
                Kind::End => return,
                Kind::LeftBrace if !past_error || self.is_at_fields() => literals += 1,
                Kind::RightBrace if literals > 0 => literals -= 1,
                Kind::RightBrace | Kind::Let | Kind::If | Kind::While | Kind::Return
                    if past_error && self.at > first_token =>
                {
                    return;
                }
                Kind::LeftParen | Kind::LeftBracket => depth += 1,
                Kind::RightParen | Kind::RightBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
            match kind {
                Kind::Semicolon if past_error && depth == 0 => return,
                Kind::LeftBrace if literals == 0 => return self.parser.open.push(Open::Unknown),
                _ => {}
            }
        }
    }

    /// Whether the next token is a `{` between a name and a field.
    fn is_at_fields(&self) -> bool {
        self.at > 0
            && self.tokens[self.at - 1].kind == Kind::Name
            && [self.kind_ahead(1), self.kind_ahead(2)] == [Kind::Name, Kind::Colon]
    }

    #[inline(always)]
    fn statement(&mut self, open: Open) -> Parsed {
        let token = self.peek();
        match token.kind {
            Kind::Name if self.kind_ahead(1) == Kind::Equal => {
                self.at += 2;
                self.expression()?;
                self.end_with(Role::Assign, token)
            }
            Kind::Let => self.declaration(),
            Kind::If => self.branch(Role::If),
            Kind::RightBrace => self.close(open),
            Kind::While => self.while_loop(),
            Kind::Return => {
                self.at += 1;
                if self.peek().kind == Kind::Semicolon {
                    return self.end_with(Role::ReturnVoid, token);
                }
                self.expression()?;
                self.end_with(Role::Return, token)
            }
            _ => self.rare_statement(open, token),
        }
    }

    /// Adds a statement's last node, and takes its `;`.
    #[inline(always)]
    fn end_with(&mut self, role: Role, token: Token) -> Parsed {
        self.add(role, token);
        self.expect(Kind::Semicolon, "`;`").map(drop)
    }

    /// Takes a `{`, and adds the node that opens its block.
    #[inline(always)]
    fn open_with(&mut self, role: Role, token: Token, open: Open) -> Parsed {
        self.expect(Kind::LeftBrace, "`{`")?;
        self.add(role, token);
        self.parser.open.push(open);
        Ok(())
    }

    #[inline(always)]
    fn condition(&mut self) -> Parsed {
        self.expect(Kind::LeftParen, "`(`")?;
        self.expression()?;
        self.expect(Kind::RightParen, "`)`").map(drop)
    }

    #[inline(always)]
    fn branch(&mut self, role: Role) -> Parsed {
        let keyword = self.take();
        self.condition()?;
        self.open_with(role, keyword, Open::Then)
    }

    /// Takes a `}`, and the `else` after it if there is one.
    #[inline(always)]
    fn close(&mut self, open: Open) -> Parsed {
        let brace = self.take();
        self.parser.open.pop();
        if matches!(open, Open::Then | Open::Unknown) && self.peek().kind == Kind::Else {
            let keyword = self.take();
            if self.peek().kind != Kind::If {
                return self.open_with(Role::Else, keyword, Open::Else);
            }
            self.add(Role::Else, keyword);
            return self.branch(Role::ElseIf);
        }
        let role = match open {
            Open::Function => Role::EndFunction,
            Open::Block | Open::Unknown => Role::EndBlock,
            Open::Then | Open::Else => Role::EndIf,
            Open::Loop => Role::EndLoop,
            Open::Switch | Open::FinishedSwitch => Role::EndSwitch,
            Open::Case => Role::EndCase,
        };
        self.add(role, brace);
        Ok(())
    }

    fn while_loop(&mut self) -> Parsed {
        let keyword = self.take();
        if [0, 1, 2].map(|distance| self.kind_ahead(distance)) == [Kind::LeftParen, Kind::True, Kind::RightParen] {
            self.at += 3;
            return self.open_with(Role::Forever, keyword, Open::Loop);
        }
        self.add(Role::While, keyword);
        self.condition()?;
        self.open_with(Role::WhileBody, keyword, Open::Loop)
    }

    #[inline(always)]
    fn declaration(&mut self) -> Parsed {
        self.at += 1;
        let name = self.expect(Kind::Name, "a name")?;
        if !self.eat(Kind::Colon) {
            self.expect(Kind::Equal, "`:` or `=`")?;
        } else {
            self.written_type(Role::Length)?;
            if self.peek().kind == Kind::Semicolon {
                return self.end_with(Role::LetZero, name);
            }
            self.expect(Kind::Equal, "`=` or `;`")?;
            if self.peek().kind == Kind::LeftBracket {
                self.initialiser()?;
                return self.end_with(Role::LetList, name);
            }
        }
        self.expression()?;
        self.end_with(Role::Let, name)
    }

    /// `for`, `break`, `switch` and the like are not reserved. They are keywords only where a name would be an error.
    fn rare_statement(&mut self, open: Open, token: Token) -> Parsed {
        let word = if token.kind == Kind::Name { token.text(self.file) } else { b"" };
        match (token.kind, word, self.kind_ahead(1)) {
            (Kind::LeftBrace, ..) => self.open_with(Role::Block, token, Open::Block),
            (Kind::Name, _, Kind::Colon) => self.labelled_loop(),
            (_, b"for", _) if self.at_for_loop() => self.for_loop(),
            (_, b"break" | b"continue", next)
                if next == Kind::Semicolon || (next == Kind::Name && self.kind_ahead(2) == Kind::Semicolon) =>
            {
                self.at += 1;
                if next == Kind::Name {
                    let label = self.take();
                    self.add(Role::Label, label);
                }
                self.end_with(if word == b"break" { Role::Break } else { Role::Continue }, token)
            }
            (_, b"case", _) | (Kind::Else, ..) if open == Open::Unknown => self.case(open),
            // Its `if` was the error, most likely for want of braces.
            (Kind::Else, ..) if self.parser.has_failed() => {
                self.at += 1;
                Ok(())
            }
            (_, b"const", Kind::Name) if self.kind_ahead(2) == Kind::Colon => self.fail("a statement"),
            (_, b"struct", Kind::Name) if self.kind_ahead(2) == Kind::LeftBrace => self.fail("a statement"),
            (Kind::Fn, ..) => {
                self.parser.hides_function = true;
                self.report_expected("`}`", Some("a `{` before this is never closed, and functions do not nest"));
                Err(Reported)
            }
            _ => self.expression_statement(word == b"switch"),
        }
    }

    fn expression_statement(&mut self, may_be_switch: bool) -> Parsed {
        let first = self.peek();
        self.expression()?;
        let (next, previous) = (self.peek(), self.tokens[self.at - 1]);
        let is_compound = next.kind.is_compound_assignment();
        let root = self.parser.nodes.last_mut().expect("an expression has a node");
        if may_be_switch && next.kind == Kind::LeftBrace && root.role == Role::Call && root.token() == first {
            self.parser.nodes.pop();
            return self.open_with(Role::Switch, first, Open::Switch);
        }
        if !is_compound && next.kind != Kind::Equal {
            return self.end_with(Role::Discard, next);
        }
        let (role, token) = match root.role {
            Role::Variable if is_compound && previous == first => (Role::Assign, first),
            Role::Index if previous.kind == Kind::RightBracket => {
                root.role = if is_compound { Role::ReadPlace } else { Role::Place };
                (Role::AssignElement, next)
            }
            Role::Field if previous == root.token() => {
                root.role = if is_compound { Role::ReadFieldPlace } else { Role::FieldPlace };
                (Role::AssignElement, next)
            }
            _ => {
                let span = next.span(self.file);
                self.report(span.start, || {
                    Problem::new(span, "only a variable, an element or a field can be assigned")
                });
                return Err(Reported);
            }
        };
        self.at += 1;
        self.expression()?;
        if is_compound {
            self.add(Role::Binary, next);
        }
        self.end_with(role, token)
    }

    fn labelled_loop(&mut self) -> Parsed {
        let label = self.take();
        self.at += 1;
        self.add(Role::Label, label);
        if self.peek().kind == Kind::While {
            self.while_loop()
        } else if self.peek().is_word(self.file, "for") && self.at_for_loop() {
            self.for_loop()
        } else {
            self.fail("a loop after the label")
        }
    }

    /// Whether `( name in` follows the next token.
    fn at_for_loop(&self) -> bool {
        self.kind_ahead(1) == Kind::LeftParen
            && self.kind_ahead(2) == Kind::Name
            && self.tokens[self.at + 3].is_word(self.file, "in")
    }

    fn for_loop(&mut self) -> Parsed {
        let counter = self.tokens[self.at + 2];
        // Skip `for ( name in`.
        self.at += 4;
        self.expression()?;
        self.expect(Kind::DotDot, "`..`")?;
        self.expression()?;
        self.expect(Kind::RightParen, "`)`")?;
        self.open_with(Role::For, counter, Open::Loop)
    }

    /// After a case's value, `{ name:` can only begin a labelled loop.
    fn refuse_bare_literal(&mut self) -> Parsed {
        if self.peek().kind != Kind::LeftBrace || !self.is_at_fields() {
            return Ok(());
        }
        let after_colon = self.tokens[self.at + 3];
        if after_colon.kind == Kind::While || after_colon.is_word(self.file, "for") {
            return Ok(());
        }
        let span = self.peek().span(self.file);
        self.report(span.start, || Problem::new(span, "a struct literal after `case` needs parentheses"));
        Err(Reported)
    }

    fn case(&mut self, open: Open) -> Parsed {
        let token = self.peek();
        if token.kind == Kind::RightBrace {
            return self.close(open);
        } else if open == Open::FinishedSwitch {
            self.report_expected("`}`", Some("`else` is the last part of a switch"));
            return Err(Reported);
        } else if self.eat(Kind::Else) {
            if let Some(switch @ Open::Switch) = self.parser.open.last_mut() {
                *switch = Open::FinishedSwitch;
            }
        } else if token.is_word(self.file, "case") {
            self.at += 1;
            loop {
                self.add(Role::Constant, self.peek());
                self.is_in_case = true;
                let value = self.expression();
                self.is_in_case = false;
                value?;
                self.refuse_bare_literal()?;
                self.add(Role::CaseValue, self.peek());
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
        } else {
            return self.fail("`case`, `else` or `}`");
        }
        self.open_with(Role::Case, token, Open::Case)
    }
}
