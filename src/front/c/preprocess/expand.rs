//! Replaces macros. A use whose arguments hold other uses waits on a stack while those are expanded.

use std::ops::Range;

use super::Preprocessor;
use super::macros::{Macro, MacroKind};
use crate::front::c::lex::{Kind, Lexer, NONE, Spot, Token};
use crate::support::source::{File, excerpt};

/// How many tokens one use of a macro may copy, with all that it leads to.
const MOST_COPIED: usize = 1 << 23;
/// What each use gives back of that. So many uses together take time in proportion to their number.
const REFUND: usize = 1 << 14;

/// What has been spent of [`MOST_COPIED`].
#[derive(Default)]
pub(super) struct Budget(usize);

/// A use of a macro, whose arguments are being expanded.
#[derive(Clone, Copy)]
struct Use {
    definition: Macro,
    name: Token,
    /// Where its entries start on each stack.
    first_argument: usize,
    first_written: usize,
    first_expanded: usize,
    /// How many of its arguments have been begun.
    begun: u32,
}

#[derive(Clone)]
struct Argument {
    written: Range<usize>,
    /// `None` if that is no different.
    expanded: Option<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Stacks {
    uses: Vec<Use>,
    arguments: Vec<Argument>,
    written: Vec<Token>,
    expanded: Vec<Token>,
    replacement: Vec<Token>,
}

impl Stacks {
    #[inline]
    pub fn clear(&mut self) {
        self.uses.clear();
        self.arguments.clear();
        self.written.clear();
        self.expanded.clear();
    }

    pub fn is_in_argument(&self) -> bool {
        !self.uses.is_empty()
    }
}

impl Preprocessor<'_> {
    /// The first token from `token` on that is no macro.
    pub(super) fn expand_from(&mut self, mut token: Token) -> Token {
        loop {
            if token.kind == Kind::EndOfArgument {
                self.end_argument();
            } else if let Some(kept) = self.expand(token) {
                if !self.scratch.stacks.is_in_argument() {
                    while let Some(end) = self.scratch.pending.pop_if(|next| next.kind == Kind::EndOfMacro) {
                        self.names[end.symbol()].is_expanding = false;
                    }
                    self.is_at_text =
                        self.scratch.pending.is_empty() && self.stored.is_empty() && !self.is_in_directive;
                    return kept;
                }
                self.scratch.stacks.expanded.push(kept);
            }
            token = self.unexpanded();
        }
    }

    /// Begins to replace `token`, or else gives what stands for it.
    #[inline]
    fn expand(&mut self, token: Token) -> Option<Token> {
        if !token.kind.is_word() || token.has(Token::NEVER_EXPANDED) {
            return Some(token);
        }
        let Some(definition) = self.macro_named(token.symbol()) else { return Some(token) };
        if self.scratch.pending.is_empty() {
            self.budget.0 = self.budget.0.saturating_sub(REFUND);
        }
        let Stacks { arguments, written, expanded, .. } = &self.scratch.stacks;
        let (first_argument, first_written, first_expanded) = (arguments.len(), written.len(), expanded.len());
        let used = Use { definition, name: token, first_argument, first_written, first_expanded, begun: 0 };
        match definition.kind {
            MacroKind::Special(special) => return self.special(special, token),
            MacroKind::Function => {
                let next = self.unexpanded();
                if next.kind != Kind::LeftParen {
                    self.scratch.pending.extend((!matches!(next.kind, Kind::End | Kind::EndOfLine)).then_some(next));
                    return Some(token);
                }
                if self.collect_arguments(&used) {
                    self.scratch.stacks.uses.push(used);
                    self.next_argument();
                } else {
                    self.forget_arguments(&used);
                }
            }
            _ => self.replace(&used),
        }
        None
    }

    /// Says whether the budget lasts.
    #[inline]
    pub(super) fn spend(&mut self, tokens: usize, spot: Spot) -> bool {
        self.budget.0 += tokens;
        if self.budget.0 > MOST_COPIED {
            self.complain(spot, format!("this macro grows too large: the limit is {MOST_COPIED} tokens"));
            self.stop();
        }
        !self.is_stopped
    }

    /// Reads up to the closing parenthesis, and says whether the arguments fit the macro.
    fn collect_arguments(&mut self, used: &Use) -> bool {
        let (wanted, is_variadic) = (used.definition.parameter_count as usize, used.definition.is_variadic);
        let (mut depth, mut start, is_from_text) = (0u32, used.first_written, self.scratch.pending.is_empty());
        loop {
            let token = self.unexpanded();
            let Stacks { arguments, written, .. } = &mut self.scratch.stacks;
            let takes_commas = || is_variadic && arguments.len().wrapping_sub(used.first_argument) + 1 == wanted;
            match token.kind {
                Kind::End | Kind::EndOfLine | Kind::EndOfArgument => {
                    self.scratch.pending.extend((token.kind == Kind::EndOfArgument).then_some(token));
                    self.complain(
                        used.name.spot,
                        format!("the arguments of {} are not closed", self.describe(used.name)),
                    );
                    return false;
                }
                Kind::RightParen | Kind::Comma if depth == 0 && (token.kind == Kind::RightParen || !takes_commas()) => {
                    arguments.push(Argument { written: start..written.len(), expanded: None });
                    start = written.len();
                    if token.kind == Kind::RightParen {
                        break;
                    }
                }
                kind => {
                    depth = depth + u32::from(kind == Kind::LeftParen) - u32::from(kind == Kind::RightParen);
                    written.push(token);
                }
            }
        }
        let Stacks { arguments, written, .. } = &mut self.scratch.stacks;
        let (given, copied) = (arguments.len() - used.first_argument, written.len() - used.first_written);
        if is_variadic && given + 1 == wanted {
            // An empty run before the first stands for none at all.
            arguments.push(Argument { written: 0..0, expanded: Some(0..0) });
        } else if given != wanted && (wanted, given, copied) != (0, 1, 0) {
            let (name, least) = (self.describe(used.name), if is_variadic { "at least " } else { "" });
            let (wanted, plural) =
                (wanted - usize::from(is_variadic), if wanted - usize::from(is_variadic) == 1 { "" } else { "s" });
            self.complain(
                used.name.spot,
                format!("the macro {name} takes {least}{wanted} argument{plural}, not {given}"),
            );
            return false;
        }
        self.spend(if is_from_text { 0 } else { copied }, used.name.spot)
    }

    /// Begins the next argument of the newest use that needs expanding. If there is none, it replaces that use.
    fn next_argument(&mut self) {
        let Stacks { uses, arguments, written, expanded, .. } = &mut self.scratch.stacks;
        let used = uses.last_mut().expect("a use is waiting");
        while used.begun < used.definition.parameter_count {
            let argument = &mut arguments[used.first_argument + used.begun as usize];
            let is_plain = used.definition.plain_parameters & Macro::bit_of(used.begun) != 0;
            used.begun += 1;
            let tokens = &written[argument.written.clone()];
            let may_expand = |token: &Token| token.kind.is_word() && self.names[token.symbol()].definition != NONE;
            if is_plain && tokens.iter().any(may_expand) {
                argument.expanded = Some(expanded.len()..expanded.len());
                self.scratch.pending.push(Token { kind: Kind::EndOfArgument, ..used.name });
                return self.scratch.pending.extend(tokens.iter().rev());
            }
        }
        let used = uses.pop().expect("a use is waiting");
        self.replace(&used);
        self.forget_arguments(&used);
    }

    fn end_argument(&mut self) {
        let Stacks { uses, arguments, expanded, .. } = &mut self.scratch.stacks;
        let used = uses.last().expect("a use is waiting");
        if let Some(run) = &mut arguments[used.first_argument + used.begun as usize - 1].expanded {
            run.end = expanded.len();
        }
        self.next_argument();
    }

    fn forget_arguments(&mut self, used: &Use) {
        let Stacks { arguments, written, expanded, .. } = &mut self.scratch.stacks;
        arguments.truncate(used.first_argument);
        written.truncate(used.first_written);
        expanded.truncate(used.first_expanded);
    }

    /// Makes the replacement of `used` the next tokens.
    fn replace(&mut self, used: &Use) {
        let (Use { definition, name, .. }, mut replacement) =
            (used, std::mem::take(&mut self.scratch.stacks.replacement));
        replacement.clear();
        if !self.spend(definition.body().len() + 1, name.spot) {
            return;
        }
        if definition.needs_substitution {
            self.substitute(used, &mut replacement);
        } else {
            replacement.extend(self.macros.tokens[definition.body()].iter().map(|&token| used_at(token, name)));
        }
        if let Some(first) = replacement.first_mut().filter(|_| !self.is_stopped) {
            *first = first.spaced_as(name.flags);
            self.names[name.symbol()].is_expanding = true;
            self.scratch.pending.push(Token { kind: Kind::EndOfMacro, ..*name });
            self.scratch.pending.extend(replacement.iter().rev());
        }
        self.scratch.stacks.replacement = replacement;
    }

    fn substitute(&mut self, used: &Use, replacement: &mut Vec<Token>) {
        let (mut rest, last_parameter) = (used.definition.body(), used.definition.parameter_count.wrapping_sub(1));
        // Whether `##` came before, and if so whether the operand before it gave any token.
        let (mut is_pasted, mut has_left) = (false, false);
        let mut space = 0;
        while let Some(at) = rest.next().filter(|_| !self.is_stopped) {
            let (token, start) = (used_at(self.macros.tokens[at], &used.name), replacement.len());
            let Stacks { arguments, written, expanded, .. } = &self.scratch.stacks;
            let argument = |number: u32| &arguments[used.first_argument + number as usize];
            let tokens_of =
                |it: &Argument| it.expanded.clone().map_or(&written[it.written.clone()], |run| &expanded[run]);
            match token.kind {
                Kind::Parameter if is_pasted || token.has(Token::PASTED_ON) => {
                    let Argument { written: run, expanded } = argument(token.data);
                    let is_rest = used.definition.is_variadic && token.data == last_parameter;
                    // In `, ## __VA_ARGS__`, the comma goes if there are no such arguments.
                    if is_pasted && is_rest && self.macros.tokens[at - 1].kind == Kind::Comma {
                        let is_absent = run.is_empty() && (last_parameter == 0 || *expanded == Some(0..0));
                        replacement.truncate(start - usize::from(is_absent));
                        has_left = false;
                    }
                    replacement.extend(&written[run.clone()]);
                }
                Kind::Parameter => replacement.extend(tokens_of(argument(token.data))),
                Kind::Stringified => replacement.push(self.stringify(argument(token.data).written.clone(), token)),
                Kind::Optional if tokens_of(argument(last_parameter)).is_empty() => rest.start += token.data as usize,
                // Its tokens follow, and the last has its flag for pasting.
                Kind::Optional if token.data > 0 => {
                    space |= token.flags;
                    continue;
                }
                Kind::Optional => {}
                _ => replacement.push(Token { flags: token.flags & !Token::PASTED_ON, ..token }),
            }
            space |= if is_pasted { 0 } else { token.flags };
            let has_tokens = replacement.len() > start;
            if has_tokens && is_pasted && has_left {
                if let Some(pasted) = self.paste(replacement[start - 1], replacement[start], token.spot) {
                    replacement[start - 1] = pasted;
                    replacement.remove(start);
                }
            } else if has_tokens && !(is_pasted && replacement[..start].last().is_some_and(|it| it.kind == Kind::Comma))
            {
                replacement[start] = replacement[start].spaced_as(space);
            }
            space = if has_tokens { 0 } else { space };
            (has_left, is_pasted) = (has_tokens || (is_pasted && has_left), token.has(Token::PASTED_ON));
            self.spend(replacement.len().saturating_sub(start), used.name.spot);
        }
    }

    fn stringify(&mut self, written: Range<usize>, operator: Token) -> Token {
        let mut text = std::mem::take(&mut self.scratch.text);
        text.clear();
        text.push(b'"');
        for (number, &token) in self.scratch.stacks.written[written].iter().enumerate() {
            text.extend((number > 0 && token.has(Token::AFTER_SPACE)).then_some(b' '));
            if matches!(token.kind, Kind::String | Kind::Character) {
                for &byte in self.text(token) {
                    text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\').into_iter().chain([byte]));
                }
            } else {
                self.spell(token, &mut text);
            }
        }
        text.push(b'"');
        let string = self.made_token(Kind::String, &text, operator);
        self.scratch.text = text;
        string
    }

    /// A token that no source spells, in the place of `origin`.
    pub(super) fn made_token(&mut self, kind: Kind, text: &[u8], origin: Token) -> Token {
        self.spend(text.len() / 4, origin.spot);
        Token { kind, data: self.names.intern(text).0, flags: Token::INTERNED, ..origin }.spaced_as(origin.flags)
    }

    fn paste(&mut self, left: Token, right: Token, spot: Spot) -> Option<Token> {
        let mut text = std::mem::take(&mut self.scratch.text);
        text.clear();
        self.spell(left, &mut text);
        self.spell(right, &mut text);
        let (len, mut lexer) = (text.len(), Lexer::whole(File { text: &text, base: 0 }));
        let token = if left.kind.is_word() && right.kind.is_word() {
            let symbol = self.names.intern(&text);
            lexer.at = len;
            Token::new(self.names[symbol].kind, symbol.0, 0)
        } else {
            lexer.scan(self.names, true)
        };
        let token = Token { spot, ..token }.spaced_as(left.flags);
        let pasted = match token.kind {
            kind if lexer.at < len || matches!(kind, Kind::Stray | Kind::EndOfLine) => {
                self.complain(spot, format!("pasting gives `{}`, which is not one token", excerpt(&text)));
                None
            }
            kind if kind.is_word() || kind == Kind::Integer => self.spend(text.len() / 4, spot).then_some(token),
            kind => Some(self.made_token(kind, &text, token)),
        };
        self.scratch.text = text;
        pasted
    }
}

/// A token of the body of the macro whose use has that `name`.
#[inline(always)]
fn used_at(token: Token, name: &Token) -> Token {
    Token { spot: Spot { at: token.spot.at, site: name.spot.site }, ..token }
}
