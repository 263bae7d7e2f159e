//! Lexing a stretch of text in pieces that stay in cache, and skipping one without lexing it.

use super::scalar;
use super::token::{Kind, Token};
#[cfg(target_arch = "x86_64")]
use super::{simd, token_batch::TokenBatch};
#[cfg(target_arch = "x86_64")]
use crate::front::window;
use crate::support::source::{File, Span};

/// With its tokens and nodes, a piece of this size stays in the second-level cache.
const PIECE_BYTES: u32 = 32 * 1024;

/// Every piece closes with this many `End` tokens, so that the parser may look ahead freely.
pub const LOOKAHEAD: usize = 4;

/// The most tokens in a function or a constant. Each makes only a few instructions, whose indices then fit in 31 bits.
pub const MAX_TOKENS: usize = 1 << 28;

/// Where a piece may end.
#[derive(Clone, Copy)]
pub enum Cut {
    BetweenStatements,
    /// After a comma that is in no brackets.
    BetweenElements,
    Nowhere,
}

/// Whether a piece of a body may end after `tokens`.
fn ends_statement(tokens: &[Token]) -> bool {
    let kind_at = |back: usize| tokens.len().checked_sub(back).map(|at| tokens[at].kind);
    // Whether the token so far back follows `[` or `[const`.
    let is_element_type = |back: usize| {
        kind_at(back + 1) == Some(Kind::LeftBracket)
            || (kind_at(back + 2) == Some(Kind::LeftBracket) && kind_at(back + 1) == Some(Kind::Name))
    };
    match (kind_at(2), kind_at(1)) {
        // After a name, a brace may open a struct literal.
        (before, Some(Kind::LeftBrace)) => before != Some(Kind::Name),
        // The `;` of `[[T; N];` ends no statement. Nor does that of `[T;`.
        (Some(Kind::RightBracket), Some(Kind::Semicolon)) => {
            let mut depth = 0;
            let opening = (2..=tokens.len()).find(|&back| {
                depth += nesting(tokens[tokens.len() - back].kind);
                depth == 0 || kind_at(back) == Some(Kind::Semicolon)
            });
            opening.is_some_and(|back| depth == 0 && !is_element_type(back))
        }
        (_, Some(Kind::Semicolon)) => !is_element_type(2),
        _ => false,
    }
}

/// How many more brackets of any kind are open after a token.
#[inline]
pub fn nesting(kind: Kind) -> i32 {
    static CHANGES: [i8; Kind::COUNT] = Kind::table(
        0,
        &[
            (&[Kind::LeftParen, Kind::LeftBrace, Kind::LeftBracket], 1),
            (&[Kind::RightParen, Kind::RightBrace, Kind::RightBracket], -1),
        ],
    );
    CHANGES[kind as usize].into()
}

/// Lexes a stretch of text, which begins and ends between tokens, one piece at a time.
pub struct Pieces<'a> {
    file: File<'a>,
    position: u32,
    end: u32,
    cut: Cut,
}

impl<'a> Pieces<'a> {
    pub fn new(file: File<'a>, span: Span, cut: Cut) -> Self {
        Pieces { file, position: span.start, end: span.end(), cut }
    }

    pub fn position(&self) -> u32 {
        self.position
    }

    pub fn is_finished(&self) -> bool {
        self.position >= self.end
    }

    /// Replaces `tokens` with the next piece.
    pub fn lex_next(&mut self, tokens: &mut Vec<Token>) {
        tokens.clear();
        let mut depth = 0;
        loop {
            let searched = tokens.len();
            self.position = lex(self.file, self.position, self.end.min(self.position + PIECE_BYTES), tokens);
            if self.is_finished() {
                self.position = self.end;
                break;
            }
            // The caller refuses this many tokens, so lexing the rest would only take memory.
            if tokens.len() > MAX_TOKENS {
                self.position = self.end;
                break;
            }
            // At least one token is left for the next piece, so the last piece is never empty.
            let mut counts = searched..tokens.len();
            let count = match self.cut {
                Cut::BetweenStatements => counts.rfind(|&count| ends_statement(&tokens[..count])),
                Cut::BetweenElements => {
                    depth += tokens[searched..].iter().map(|token| nesting(token.kind)).sum::<i32>();
                    let mut depth = depth;
                    counts.rfind(|&count| {
                        depth -= nesting(tokens[count].kind);
                        depth == 0 && tokens[..count].last().is_some_and(|last| last.kind == Kind::Comma)
                    })
                }
                Cut::Nowhere => None,
            };
            if let Some(count) = count {
                self.position = tokens[count].start;
                tokens.truncate(count);
                break;
            }
        }
        tokens.extend([Token::new(Kind::End, self.position, 0); LOOKAHEAD]);
    }
}

/// Whether `span` has at most `max` tokens. It lexes little more than that, into `tokens`.
pub fn has_at_most(file: File, span: Span, max: usize, tokens: &mut Vec<Token>) -> bool {
    /// How many bytes are lexed between checks of the count.
    const STRIDE: u32 = 512;
    tokens.clear();
    let mut position = span.start;
    while span.len as usize > max && position < span.end() && tokens.len() <= max {
        position = lex(file, position, span.end().min(position + STRIDE), tokens);
    }
    tokens.len() <= max
}

/// Appends the tokens that begin in `position..limit`, and returns a position between them and the next.
pub fn lex(file: File, mut position: u32, limit: u32, tokens: &mut Vec<Token>) -> u32 {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "calling AVX2 code")]
    if window::is_available() {
        thread_local! {
            /// Clearing a new one for each call would take as long as lexing a short function.
            static BATCH: std::cell::RefCell<TokenBatch> = const { std::cell::RefCell::new(TokenBatch::new()) };
        }
        // SAFETY: the processor has the features that the function is compiled for.
        position = BATCH.with_borrow_mut(|batch| unsafe { simd::lex(file, position, limit, batch, tokens) });
    }
    lex_scalar(file, position, limit, tokens)
}

/// As [`lex`], one token at a time.
fn lex_scalar(file: File, mut position: u32, limit: u32, tokens: &mut Vec<Token>) -> u32 {
    while position < limit {
        let (token, end) = scalar::next(file, position);
        if token.start >= limit {
            return token.start;
        }
        tokens.push(token);
        position = end;
    }
    position
}

/// The position after the bracket that closes the one at `start`, if any does.
pub fn skip_nested(file: File, start: u32, brackets: [u8; 2]) -> Option<u32> {
    let (position, depth) = skip_towards(file, start + 1, file.end(), brackets, 1);
    (depth == 0).then_some(position)
}

/// Skips from `position`, which is `depth` brackets deep, until none is open or a token begins at `limit` or later.
/// Returns the position after the last bracket or before that token, and the depth there.
pub fn skip_towards(file: File, mut position: u32, limit: u32, brackets: [u8; 2], mut depth: u32) -> (u32, u32) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "calling AVX2 code")]
    if window::is_available() {
        // SAFETY: the processor has the features that the function is compiled for.
        (position, depth) = unsafe { simd::skip_nested(file, position, limit, brackets, depth) };
    }
    let [open, close] = brackets.map(|bracket| scalar::FIRST_BYTE[bracket as usize]);
    while depth > 0 {
        let (token, end) = scalar::next(file, position);
        if token.start >= limit {
            return (token.start, depth);
        }
        (position, depth) = (end, depth + u32::from(token.kind == open) - u32::from(token.kind == close));
    }
    (position, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded text made of fragments that sit on the edges of the SIMD lexer's rules.
    fn awkward_text(seed: u64) -> Vec<u8> {
        let long_name = "n".repeat(70);
        let mut fragments: Vec<&[u8]> =
            "a x1 _ if iffy return returned 0 12 1234567890123 1.5 0.25 3. 2e-3 1E+ 1e 0x1F 0x . .. \
            + - * / % & | ^ < > = ! ~ ( ) { } { } [ ] , ; : ? \"s{\" \" 'c' '}' ' \\ // /* */ /*{*/ é @ `"
                .split(' ')
                .map(str::as_bytes)
                .collect();
        fragments.extend([&b" "[..], b" ", b"\n", b"\n", b"\r\n", b"\t", b"\x0C", b"\0", b"\xFF", &[b' '; 66]]);
        fragments.push(long_name.as_bytes());
        let mut random = fastrand::Rng::with_seed(seed);
        (0..200).flat_map(|_| fragments[random.usize(..fragments.len())]).copied().collect()
    }

    fn scalar_tokens(file: File) -> Vec<Token> {
        let mut tokens = Vec::new();
        lex_scalar(file, file.base, file.end(), &mut tokens);
        tokens
    }

    #[test]
    fn simd_and_scalar_lexers_agree() {
        for seed in 0..5000 {
            let text = awkward_text(seed);
            let file = File { text: &text, base: 7 };
            let (mut tokens, mut position) = (Vec::new(), file.base);
            while position < file.end() {
                position = lex(file, position, file.end().min(position + 1 + seed as u32 % 300), &mut tokens);
            }
            assert_eq!(tokens, scalar_tokens(file), "seed {seed}");
        }
    }

    /// Few fragments, so that every short sequence of them meets every edge of a window.
    #[test]
    fn the_lexers_agree_on_dense_and_sparse_numbers_and_comments() {
        let alphabets: [&[&str]; 3] = [
            &["1", "0", ".", ".", "e", "p", "-", "x", "0x", " "],
            &["/", "/", "*", "=", "\n", "\n", "\"", "1.", "if"],
            &["if", "0.5", "<=", "return", "                 ", "         ", "// a\n"],
        ];
        for seed in 0..600 {
            let (mut random, alphabet) = (fastrand::Rng::with_seed(seed), alphabets[seed as usize % 3]);
            let text: String = (0..5000).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let (file, mut tokens) = (File { text: text.as_bytes(), base: 70_000 }, Vec::new());
            lex(file, file.base, file.end(), &mut tokens);
            assert_eq!(tokens, scalar_tokens(file), "seed {seed}");
        }
    }

    #[test]
    fn the_lexers_agree_on_text_longer_than_a_batch() {
        let (letters, digits, spaces) = ("n".repeat(70_000), "7".repeat(70_000), " ".repeat(70_000));
        let dense = ";".repeat(5000);
        let text =
            format!("a {letters} {digits}.5 // {letters}\n{dense}\"{letters}\" /*{letters}*/ if{spaces}0.{digits} b");
        let (file, mut tokens) = (File { text: text.as_bytes(), base: 0 }, Vec::new());
        lex(file, 0, file.end(), &mut tokens);
        assert_eq!(tokens, scalar_tokens(file));
    }

    #[test]
    fn skipping_agrees_with_the_tokens() {
        for seed in 0..5000 {
            let text = [b"{{{", &awkward_text(seed)[..]].concat();
            let file = File { text: &text, base: 0 };
            let mut depth = 0;
            let closing = scalar_tokens(file).into_iter().find(|token| {
                depth += i32::from(token.kind == Kind::LeftBrace) - i32::from(token.kind == Kind::RightBrace);
                depth == 0
            });
            assert_eq!(skip_nested(file, 0, *b"{}"), closing.map(|token| token.start + 1), "seed {seed}");
        }
    }
}
