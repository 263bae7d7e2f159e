//! `#define` and `#undef`.

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::directives::{Followed, Mistake};
use super::macros::{Macro, MacroKind};
use crate::front::c::lex::{Kind, Symbol, Token};
use crate::support::source::Span;

/// The number of each.
type Parameters = FxHashMap<Symbol, u32>;

impl Preprocessor<'_> {
    pub(super) fn macro_name(&mut self) -> Followed<Token> {
        let name = self.unexpanded();
        if name.kind.is_word() { Ok(name) } else { Err(self.unexpected(name, "the name of a macro")) }
    }

    fn name_to_change(&mut self) -> Followed<Token> {
        let name = self.macro_name()?;
        if self.text(name) == b"defined" {
            return Err(Mistake::new(name, "`defined` cannot name a macro"));
        }
        Ok(name)
    }

    pub(super) fn undefine(&mut self) -> Followed {
        let name = self.name_to_change()?;
        if self.macro_named(name.symbol()).is_some() {
            self.macros.add(self.names, Macro::new(name.symbol(), MacroKind::Undefined, Span::default()));
        }
        Ok(())
    }

    pub(super) fn define(&mut self) -> Followed {
        let (name, mut parameters) = (self.name_to_change()?, Parameters::default());
        let mut definition = Macro::new(name.symbol(), MacroKind::Object, Span::default());
        let mut first = self.lexer.next_in_line(self.names);
        if first.kind == Kind::LeftParen && !first.has(Token::AFTER_SPACE) {
            (definition.kind, definition.is_variadic) = (MacroKind::Function, self.parameters(&mut parameters)?);
            definition.parameter_count = parameters.len() as u32;
            first = self.lexer.next_in_line(self.names);
        }
        let start = self.macros.tokens.len();
        self.body(first, &definition, &parameters)?;
        definition.body = [start as u32, self.macros.tokens.len() as u32];
        definition.text = Span::new(name.spot.at, self.lexer.position());

        let (mut is_pasted, mut open_braces, mut is_awkward) = (false, 0i32, false);
        let counter = self.files().counter_name;
        for token in &self.macros.tokens[start..] {
            match token.kind {
                Kind::Parameter if !is_pasted && !token.has(Token::PASTED_ON) => {
                    definition.plain_parameters |= Macro::bit_of(token.data);
                }
                Kind::Optional => definition.plain_parameters |= Macro::bit_of(definition.parameter_count - 1),
                Kind::LeftBrace => open_braces += 1,
                Kind::RightBrace => open_braces -= 1,
                _ => {}
            }
            is_awkward |= open_braces < 0 || (token.kind == Kind::Name && token.symbol() == counter);
            is_pasted = token.has(Token::PASTED_ON);
            definition.needs_substitution |= is_pasted || (Kind::Parameter..=Kind::Optional).contains(&token.kind);
        }
        self.files().may_skip_bodies &= !is_awkward && open_braces == 0;
        self.macros.add(self.names, definition);
        Ok(())
    }

    /// Says whether the last stands for any number of arguments.
    fn parameters(&mut self, parameters: &mut Parameters) -> Followed<bool> {
        loop {
            let token = self.lexer.next_in_line(self.names);
            match token.kind {
                Kind::RightParen if parameters.is_empty() => return Ok(false),
                Kind::Ellipsis => _ = parameters.insert(self.names.intern(b"__VA_ARGS__"), parameters.len() as u32),
                kind if !kind.is_word() => return Err(self.unexpected(token, "the name of a parameter")),
                _ if parameters.insert(token.symbol(), parameters.len() as u32).is_some() => {
                    return Err(Mistake::new(token, format!("two parameters are called {}", self.describe(token))));
                }
                _ => {}
            }
            let (mut next, mut is_variadic) = (self.lexer.next_in_line(self.names), token.kind == Kind::Ellipsis);
            if next.kind == Kind::Ellipsis && !is_variadic {
                (next, is_variadic) = (self.lexer.next_in_line(self.names), true);
            }
            match next.kind {
                Kind::RightParen => return Ok(is_variadic),
                Kind::Comma if !is_variadic => {}
                _ => return Err(self.unexpected(next, "`)`")),
            }
        }
    }

    /// Adds the rest of the line, from `token` on, to the macros' tokens.
    fn body(&mut self, mut token: Token, definition: &Macro, parameters: &Parameters) -> Followed {
        let parameter = |token: Token| {
            let &data = token.kind.is_word().then(|| parameters.get(&token.symbol()))??;
            Some(Token { kind: Kind::Parameter, data, ..token })
        };
        // The place of the `__VA_OPT__` that is open, and how many parentheses are open from it on.
        let (mut optional, mut depth) = (None::<usize>, 0);
        let (mut first, mut last_paste) = (self.macros.tokens.len(), None);
        while token.kind != Kind::EndOfLine {
            let (count, is_function) = (self.macros.tokens.len(), definition.kind == MacroKind::Function);
            match token.kind {
                Kind::Paste if count == first => return Err(Mistake::new(token, "`##` needs a token before it")),
                Kind::Paste => {
                    self.macros.tokens[count - 1].flags |= Token::PASTED_ON;
                    let ends_here = |at: &usize| self.macros.tokens[*at].data as usize == count - 1 - at;
                    if let Some(closed) = optional.filter(|at| depth == 0 && ends_here(at)) {
                        self.macros.tokens[closed].flags |= Token::PASTED_ON;
                    }
                }
                Kind::Hash if is_function => {
                    let operand = parameter(self.lexer.next_in_line(self.names));
                    let operand = operand.ok_or_else(|| Mistake::new(token, "`#` needs a parameter after it"))?;
                    self.macros.tokens.push(Token { kind: Kind::Stringified, data: operand.data, ..token });
                }
                Kind::Name if definition.is_variadic && self.text(token) == b"__VA_OPT__" => {
                    if self.lexer.next_in_line(self.names).kind != Kind::LeftParen || depth > 0 {
                        return Err(Mistake::new(token, "`__VA_OPT__` needs `(` after it, and cannot hold another"));
                    }
                    (optional, depth, first) = (Some(count), 1, count + 1);
                    self.macros.tokens.push(Token { kind: Kind::Optional, ..token });
                }
                Kind::RightParen if let (Some(open), 1, None) = (optional, depth, last_paste) => {
                    (self.macros.tokens[open].data, depth, first) = ((count - 1 - open) as u32, 0, open);
                }
                Kind::Stray if self.text(token).starts_with(b"/*") => return Err(self.unexpected(token, "a token")),
                kind => {
                    depth += i32::from(depth > 0)
                        * (i32::from(kind == Kind::LeftParen) - i32::from(kind == Kind::RightParen));
                    if depth == 0 && optional.is_some_and(|open| first == open + 1) {
                        break;
                    }
                    self.macros.tokens.push(parameter(token).unwrap_or(token));
                }
            }
            last_paste = (token.kind == Kind::Paste).then_some(token);
            token = self.lexer.next_in_line(self.names);
        }
        match last_paste {
            Some(paste) => Err(Mistake::new(paste, "`##` needs a token after it")),
            None if depth > 0 => Err(self.unexpected(token, "`)` to close `__VA_OPT__`")),
            None => Ok(()),
        }
    }
}
