//! The preprocessor, which gives the parser one token at a time.
//!
//! The outline's has files, and follows their directives. A body's has only the macros as they stood where it begins.

mod condition;
mod define;
mod directives;
mod embedded;
mod expand;
mod files;
mod include;
mod macros;
mod pragma;
pub mod print;
mod special;

pub use self::files::Files;
pub use self::macros::Macros;
pub use self::pragma::Pragmas;

use self::expand::{Budget, Stacks};
use self::macros::Macro;
use super::lex::{Kind, Lexer, NONE, Names, Queue, Spot, Symbol, Token};
use crate::support::source::{File, Note, Problem, Sources, Span, excerpt};

/// Memory that is kept between functions.
#[derive(Default)]
pub struct Scratch {
    /// What comes before the rest of the text, last first.
    pending: Vec<Token>,
    stacks: Stacks,
    text: Vec<u8>,
}

pub enum Host<'a> {
    Outline(Box<Files<'a>>),
    Body(&'a Sources),
}

pub struct Preprocessor<'a> {
    pub lexer: Lexer<'a>,
    /// It comes before all else.
    pub queue: &'a mut Queue,
    pub names: &'a mut Names,
    pub macros: &'a mut Macros,
    pub host: Host<'a>,
    /// How many of the macros it sees.
    pub macro_count: u32,
    /// Tokens that have been through a preprocessor, and that come before the lexer's.
    stored: &'a [Token],
    pub pragmas: Pragmas,
    pub problems: Vec<Problem>,
    /// Whether it has given up. Every token is then the end.
    pub is_stopped: bool,
    /// Whether it makes tokens in batches, which is wasteful for a reader that wants just a few.
    pub reads_ahead: bool,
    /// Whether the next token is the lexer's.
    is_at_text: bool,
    is_in_directive: bool,
    /// Whether it is reading the operand of `_Pragma`.
    is_in_pragma: bool,
    budget: Budget,
    scratch: &'a mut Scratch,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        names: &'a mut Names,
        macros: &'a mut Macros,
        (scratch, queue): &'a mut (Scratch, Queue),
        host: Host<'a>,
    ) -> Self {
        Preprocessor {
            queue,
            lexer: Lexer::whole(File { text: &[], base: 0 }),
            names,
            macros,
            host,
            macro_count: NONE,
            stored: &[],
            pragmas: Pragmas::default(),
            problems: Vec::new(),
            is_stopped: false,
            reads_ahead: true,
            is_at_text: true,
            is_in_directive: false,
            is_in_pragma: false,
            budget: Budget::default(),
            scratch,
        }
    }

    /// Forgets what it was reading, and goes on with `stored` and then `lexer`.
    #[inline]
    pub fn restart(&mut self, stored: &'a [Token], lexer: Lexer<'a>) {
        self.drop_pending();
        (self.stored, self.lexer, self.is_at_text) = (stored, lexer, stored.is_empty());
    }

    #[inline]
    pub fn drop_pending(&mut self) {
        for token in self.scratch.pending.drain(..).filter(|token| token.kind == Kind::EndOfMacro) {
            self.names[token.symbol()].is_expanding = false;
        }
        self.scratch.stacks.clear();
        self.queue.cut_off();
    }

    pub fn sources(&self) -> &Sources {
        match &self.host {
            Host::Outline(files) => files.sources,
            Host::Body(sources) => sources,
        }
    }

    /// Gives the next token when the queue has run out, and queues as many after it as need no work.
    pub fn refill(&mut self) -> Token {
        let (token, is_outline) = (self.next_alone(), matches!(self.host, Host::Outline(_)));
        self.queue.clear();
        self.queue.push(token);
        self.queue.next = 1;
        if !self.is_at_text {
            self.queue_waiting();
        }
        // The outline skips most of what is in braces.
        if self.is_at_text && self.reads_ahead && !(is_outline && token.kind == Kind::LeftBrace) {
            self.queue.add_batch(&mut self.lexer, self.names, is_outline);
        }
        token
    }

    fn queue_waiting(&mut self) {
        /// They stay in cache.
        const MOST: usize = 512;
        let is_plain =
            |token: &mut Token, names: &Names| !token.kind.is_word() || names[token.symbol()].definition == NONE;
        while let Some(token) = self.scratch.pending.pop_if(|token| is_plain(token, self.names)) {
            match token.kind {
                Kind::EndOfMacro => self.names[token.symbol()].is_expanding = false,
                _ => self.queue.push(token),
            }
        }
        if self.scratch.pending.is_empty() {
            let count = self.stored.iter().take(MOST).take_while(|token| token.kind != Kind::Packing).count();
            self.stored.split_off(..count).into_iter().flatten().for_each(|&token| self.queue.push(token));
            self.is_at_text = self.stored.is_empty();
        }
    }

    /// The next token, for a reader that does not use the queue.
    #[inline]
    pub fn next_alone(&mut self) -> Token {
        if !self.is_at_text {
            return self.next_from_afar();
        }
        let (token, may_be_macro) = self.lexer.next(self.names);
        if may_be_macro { self.resume_at(token) } else { token }
    }

    #[inline(never)]
    fn next_from_afar(&mut self) -> Token {
        while self.scratch.pending.is_empty()
            && let Some(&token) = self.stored.split_off_first()
        {
            if token.kind != Kind::Packing {
                return token;
            }
            self.pragmas.packing = token.data;
        }
        let token = self.unexpanded();
        self.expand_from(token)
    }

    /// `token` has just come from the lexer.
    #[inline(never)]
    fn resume_at(&mut self, token: Token) -> Token {
        let token = self.past_directives(token);
        self.expand_from(token)
    }

    /// Whether the lexer is just past `token`, with nothing waiting.
    pub fn is_just_past(&self, token: Token) -> bool {
        self.is_at_text
            && self.queue.is_empty()
            && token.spot == Spot { at: self.lexer.position() - 1, site: token.spot.at }
    }

    /// The next token, even if it names a macro.
    #[inline]
    fn unexpanded(&mut self) -> Token {
        while let Some(mut token) = self.scratch.pending.pop() {
            if token.kind == Kind::EndOfMacro {
                self.names[token.symbol()].is_expanding = false;
                continue;
            }
            // A macro's name in its own replacement stays as it is, wherever it goes from there.
            if token.kind.is_word() && self.names[token.symbol()].is_expanding {
                token.flags |= Token::NEVER_EXPANDED;
            }
            return token;
        }
        self.next_in_text()
    }

    #[inline(never)]
    fn next_in_text(&mut self) -> Token {
        if self.is_in_directive {
            return self.lexer.next_in_line(self.names);
        }
        let (token, _) = self.lexer.next(self.names);
        self.past_directives(token)
    }

    #[inline]
    fn past_directives(&mut self, token: Token) -> Token {
        if token.kind == Kind::End || token.has(Token::FIRST_IN_LINE) { self.follow_directives(token) } else { token }
    }

    #[inline]
    fn macro_named(&self, symbol: Symbol) -> Option<Macro> {
        self.macros.find(self.names[symbol].definition, self.macro_count).copied()
    }

    /// The text of any token but an [integer](Kind::Integer).
    #[inline]
    pub fn text(&self, token: Token) -> &[u8] {
        if token.kind.is_word() || token.has(Token::INTERNED) {
            return self.names.text(token.symbol());
        }
        let (start, len) = (token.spot.at.wrapping_sub(self.lexer.base) as usize, token.data);
        let in_this_file = self.lexer.text.get(start..start + len as usize);
        in_this_file.unwrap_or_else(|| self.sources().slice(Span { start: token.spot.at, len }))
    }

    pub fn spell(&self, token: Token, into: &mut Vec<u8>) {
        use std::io::Write;
        match token.kind {
            Kind::Integer => _ = write!(into, "{}", token.data),
            _ => into.extend_from_slice(self.text(token)),
        }
    }

    /// A token as a message names it.
    pub fn describe(&self, token: Token) -> String {
        let mut text = Vec::new();
        match token.kind {
            Kind::End | Kind::EndOfArgument => return "the end of the file".into(),
            Kind::EndOfLine => return "the end of the line".into(),
            _ => self.spell(token, &mut text),
        }
        format!("`{}`", excerpt(&text))
    }

    /// The token that is written at `position`.
    pub fn span_at(&self, position: u32) -> Span {
        let file = self.sources().file_at(position);
        let lexer = Lexer::new(file, Span::new(position, file.end()));
        Span { start: position, len: (lexer.extent().1 - lexer.at) as u32 }
    }

    /// An error at `spot`, which says what macros it came through.
    #[cold]
    pub fn problem(&self, spot: Spot, message: impl Into<String>) -> Problem {
        let mut problem = Problem::new(self.span_at(spot.site), message);
        if spot.at != spot.site {
            let holds = |it: &&Macro| (it.text.start..it.text.end()).contains(&spot.at);
            let innermost = self.macros.all.iter().find(holds).map(|found| (found.name, spot.at));
            let outermost = self.names.find(self.sources().slice(problem.span)).and_then(|name| self.macro_named(name));
            let outermost = outermost.filter(|it| !holds(&it)).map(|found| (found.name, found.text.start));
            for (name, position) in innermost.into_iter().chain(outermost) {
                let text = format!("through the macro `{}`, at", excerpt(self.names.text(name)));
                problem.notes.push(Note { text, position });
            }
        }
        problem
    }

    #[cold]
    pub fn report(&mut self, problem: Problem) {
        if self.is_stopped {
            return;
        }
        // A second error in a line, or at the end of the text, most often comes of the first.
        let line = |problem: &Problem| self.sources().line_at(problem.span.start);
        if self.problems.last().is_none_or(|last| line(last) != line(&problem) && problem.span.len > 0) {
            self.problems.push(problem);
        }
        if self.problems.len() > crate::support::source::MAX_PROBLEMS {
            self.stop();
        }
    }

    #[cold]
    fn complain(&mut self, spot: Spot, message: impl Into<String>) {
        self.report(self.problem(spot, message));
    }

    #[cold]
    pub fn stop(&mut self) {
        self.drop_pending();
        (self.is_stopped, self.stored, self.lexer.at) = (true, &[], self.lexer.end);
    }
}
