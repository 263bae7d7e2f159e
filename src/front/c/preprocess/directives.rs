//! Follows each directive, and skips the groups that conditions leave out.

use super::files::{Condition, Event, Files};
use super::{Host, Preprocessor};
use crate::front::c::lex::{Kind, Lexer, Spot, Token};
use crate::front::c::literal;
use crate::support::source::{File, Role};

/// What is wrong with a directive. The rest of its line is skipped.
pub(super) struct Mistake {
    spot: Spot,
    message: String,
}

impl Mistake {
    #[cold]
    pub fn new(token: Token, message: impl Into<String>) -> Mistake {
        Mistake { spot: token.spot, message: message.into() }
    }
}

pub(super) type Followed<T = ()> = Result<T, Mistake>;

impl<'a> Preprocessor<'a> {
    /// Only the outline follows directives.
    pub fn files(&mut self) -> &mut Files<'a> {
        match &mut self.host {
            Host::Outline(files) => files,
            Host::Body(_) => unreachable!("a body has no directives"),
        }
    }

    /// The message for a token that is not what is `wanted`.
    #[cold]
    pub fn expected(&self, found: Token, wanted: &str) -> String {
        match (found.kind, if found.kind == Kind::Stray { self.text(found) } else { &[] }) {
            (Kind::Stray, [b'/', ..]) => "this comment is not closed".into(),
            (Kind::Stray, [b'"', ..] | [_, b'"', ..] | [b'u', b'8', b'"', ..]) => "this string is not closed".into(),
            (Kind::Stray, [b'\'', ..] | [_, b'\'', ..]) => "this character constant is not closed".into(),
            (Kind::Stray, _) => format!("stray {} in the program", self.describe(found)),
            _ => format!("expected {wanted}, found {}", self.describe(found)),
        }
    }

    #[cold]
    pub(super) fn unexpected(&self, found: Token, wanted: &str) -> Mistake {
        Mistake::new(found, self.expected(found, wanted))
    }

    pub(super) fn note(&mut self, outcome: Followed) {
        if let Err(Mistake { spot, message }) = outcome {
            self.complain(spot, message);
        }
    }

    /// The first token from `token` on that begins no directive and ends no header.
    #[inline(never)]
    pub(super) fn follow_directives(&mut self, mut token: Token) -> Token {
        while matches!(self.host, Host::Outline(_)) && !self.is_stopped {
            if token.has(Token::FIRST_IN_LINE) {
                self.is_in_directive = true;
                let outcome = self.directive(token);
                self.note(outcome);
                self.end_line();
                self.is_in_directive = false;
                self.enter_waiting_file();
            } else if token.kind != Kind::End || !self.leave_file() {
                return token;
            }
            token = self.lexer.next(self.names).0;
        }
        if self.is_stopped { Token { kind: Kind::End, flags: 0, ..token } } else { Token { flags: 0, ..token } }
    }

    /// Skips what is left of a directive.
    fn end_line(&mut self) {
        while !self.scratch.pending.is_empty() {
            self.unexpanded();
        }
        self.lexer.skip_line();
    }

    fn directive(&mut self, hash: Token) -> Followed {
        let name = self.lexer.next_in_line(self.names);
        match name.kind {
            Kind::EndOfLine => return Ok(()),
            Kind::Integer | Kind::Number => return self.line(name, true),
            kind if !kind.is_word() => return Err(self.unexpected(name, "the name of a directive")),
            _ => {}
        }
        match self.text(name) {
            b"define" => self.define(),
            b"undef" => self.undefine(),
            b"if" | b"ifdef" | b"ifndef" => self.open_condition(hash, name),
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => self.end_group(name),
            b"include" => self.include(hash, false),
            b"include_next" => self.include(hash, true),
            b"line" => {
                let number = self.next_in_directive();
                self.line(number, false)
            }
            b"pragma" => {
                let text = self.rest_of_line();
                self.pragma(&text, name)
            }
            b"error" => Err(Mistake::new(name, format!("#error {}", String::from_utf8_lossy(&self.rest_of_line())))),
            b"warning" | b"ident" | b"sccs" => Ok(()),
            _ => Err(Mistake::new(name, format!("unknown directive {}", self.describe(name)))),
        }
    }

    pub(super) fn next_in_directive(&mut self) -> Token {
        let token = self.unexpanded();
        self.expand_from(token)
    }

    /// With one space for each gap.
    fn rest_of_line(&mut self) -> Vec<u8> {
        let mut text = Vec::new();
        loop {
            let token = self.lexer.next_in_line(self.names);
            if token.kind == Kind::EndOfLine {
                return text;
            }
            text.extend((token.has(Token::AFTER_SPACE) && !text.is_empty()).then_some(b' '));
            self.spell(token, &mut text);
        }
    }

    /// `#line`, or else a mark that a preprocessor has left.
    fn line(&mut self, number: Token, is_mark: bool) -> Followed {
        let mut digits = Vec::new();
        self.spell(number, &mut digits);
        let line = str::from_utf8(&digits).ok().and_then(|digits| digits.parse().ok());
        let line = line.ok_or_else(|| self.unexpected(number, "the number of a line"))?;
        let (name, mut file) = (self.next_in_directive(), self.sources().line_at(number.spot.site).0);
        if name.kind == Kind::String {
            let mut path = Vec::new();
            literal::decode(self.text(name), 1, &mut path).map_err(|message| Mistake::new(name, message))?;
            file = self.files().file_named(path);
        } else if name.kind != Kind::EndOfLine && !is_mark {
            return Err(self.unexpected(name, "the name of a file"));
        }
        self.end_line();
        let next_line = self.lexer.position() + u32::from(self.lexer.peek().is_some());
        self.files().sources.mark_line(next_line, file, line);
        Ok(())
    }

    fn open_condition(&mut self, hash: Token, name: Token) -> Followed {
        let mut before = Lexer::whole(File { text: self.lexer.text, base: self.lexer.base });
        let is_first = !std::mem::replace(&mut self.files().current.has_had_condition, true) && {
            before.skip_space(false);
            before.position() == hash.spot.at
        };
        let tested = Lexer::next_in_line(&mut self.lexer.clone(), self.names);
        let guard = (is_first && self.text(name) == b"ifndef" && tested.kind.is_word()).then(|| tested.symbol());
        self.files().conditions.push(Condition { opening: name, is_taken: false, has_else: false, guard });
        if self.is_met(name) { self.take_group() } else { self.skip_groups() }
    }

    /// Whether the rest of the directive called `name` lets its group in. One with a mistake does not.
    fn is_met(&mut self, name: Token) -> bool {
        let verdict = match self.text(name) {
            b"else" => Ok(true),
            b"if" | b"elif" => self.condition(),
            other => {
                let is_wanted = !other.ends_with(b"ndef");
                self.macro_name().map(|tested| self.macro_named(tested.symbol()).is_some() == is_wanted)
            }
        };
        let is_met = verdict.as_ref().is_ok_and(|&is_met| is_met);
        self.note(verdict.map(drop));
        is_met
    }

    fn take_group(&mut self) -> Followed {
        self.files().conditions.last_mut().expect("a condition is open").is_taken = true;
        Ok(())
    }

    /// A directive that ends a group which was let in.
    fn end_group(&mut self, name: Token) -> Followed {
        if self.close_group(name)? { Ok(()) } else { self.skip_groups() }
    }

    /// Notes the directive that ends a group, and says whether it is `#endif`.
    fn close_group(&mut self, name: Token) -> Followed<bool> {
        let (is_else, is_end, shown) = (self.text(name) == b"else", self.text(name) == b"endif", self.text(name));
        let misplaced = |place| Mistake::new(name, format!("`#{}` comes {place}", shown.escape_ascii()));
        let Host::Outline(files) = &self.host else { unreachable!("a body has no directives") };
        let &condition =
            files.conditions[files.current.outer_conditions..].last().ok_or_else(|| misplaced("without `#if`"))?;
        if condition.has_else && !is_end {
            return Err(misplaced("after `#else`"));
        }
        self.files().conditions.pop();
        if !is_end {
            self.files().conditions.push(Condition { has_else: is_else, guard: None, ..condition });
        } else if let Some(guard) = condition.guard {
            let mut rest = self.lexer;
            rest.skip_line();
            rest.skip_space(false);
            self.files().current.guard = rest.peek().is_none().then_some(guard);
        }
        Ok(is_end)
    }

    /// Skips to the end of the innermost condition, or to a group of it that is let in.
    fn skip_groups(&mut self) -> Followed {
        let mut depth = 0u32;
        loop {
            self.end_line();
            self.lexer.skip_space(false);
            if self.lexer.peek().is_none() || self.lexer.is_open_comment() {
                return Ok(());
            }
            if !matches!(self.lexer.peek(), Some(b'#' | b'%')) || self.lexer.scan(self.names, true).kind != Kind::Hash {
                continue;
            }
            let name = self.lexer.next_in_line(self.names);
            match if name.kind.is_word() { self.text(name) } else { &[] } {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => match self.close_group(name) {
                    Ok(true) => return Ok(()),
                    Ok(false) if self.files().conditions.last().is_some_and(|it| it.is_taken) => {}
                    Ok(false) if self.is_met(name) => return self.take_group(),
                    outcome => self.note(outcome.map(drop)),
                },
                _ => {}
            }
        }
    }

    /// Goes back to the file that included this one, if there is any.
    fn leave_file(&mut self) -> bool {
        let files = self.files();
        let unclosed = files.conditions.drain(files.current.outer_conditions..).next();
        if let Some(unclosed) = unclosed {
            self.complain(unclosed.opening.spot, "this `#if` has no `#endif`");
        }
        let Some(lexer) = self.files().leave() else { return false };
        self.lexer = lexer;
        let files = self.files();
        let is_system = files.current.role != Role::Own;
        files.log(Event::Return { position: lexer.position(), is_system });
        true
    }
}
