//! Finds where to cut a long body into regions, and its outermost `let`s, without lexing it.
//!
//! Length is counted in *marks*: the bytes of `( ) , * - ;` outside comments and quotes. Unlike a count of bytes,
//! that does not depend on the layout of the text or the lengths of names.

use super::lexer::nesting;
use super::scalar;
use super::token::{Kind, Token};
#[cfg(target_arch = "x86_64")]
use crate::front::window;
use crate::support::source::{File, Span};

const MARKS: &[u8] = b"(),*-;";

const WINDOW_BYTES: usize = u64::BITS as usize;
/// How far one window takes the survey. It is one short, so that a shift can mask the bytes before any place.
const STRIDE: u32 = u64::BITS - 1;

/// One bit for each byte of a window.
struct Masks {
    opens: u64,
    closes: u64,
    marks: u64,
    /// Where `let` begins, perhaps within a name.
    lets: u64,
    /// Where a comment or a quoted literal may begin.
    breaks: u64,
}

impl Masks {
    #[cold]
    fn by_bytes(text: &[u8]) -> Masks {
        let places = 0..text.len().min(WINDOW_BYTES);
        let mask =
            |test: fn(&[u8]) -> bool| places.clone().rfold(0, |mask, at| mask << 1 | u64::from(test(&text[at..])));
        Masks {
            opens: mask(|rest| rest[0] == b'{'),
            closes: mask(|rest| rest[0] == b'}'),
            marks: mask(|rest| MARKS.contains(&rest[0])),
            lets: mask(|rest| rest.starts_with(b"let")),
            breaks: mask(|rest| matches!(rest, [b'"' | b'\'', ..] | [b'/', b'/' | b'*', ..])),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    #[inline]
    fn by_vectors(window: &[u8; WINDOW_BYTES + 2]) -> Masks {
        use std::arch::x86_64::{_mm256_and_si256 as and, _mm256_or_si256 as or};
        use window::{among, by_low_nibble, equal, load, mask, prefetch};
        prefetch(window);
        let (bytes, next, third) = (load(window), load(&window[1..]), load(&window[2..]));
        let lets =
            [0, 1].map(|half| and(and(equal(bytes[half], b'l'), equal(next[half], b'e')), equal(third[half], b't')));
        let breaks = [0, 1].map(|half| {
            let comments = and(equal(bytes[half], b'/'), among(next[half], const { by_low_nibble(b"/*") }));
            or(comments, among(bytes[half], const { by_low_nibble(b"\"'") }))
        });
        Masks {
            opens: mask(bytes, |half| equal(half, b'{')),
            closes: mask(bytes, |half| equal(half, b'}')),
            marks: mask(bytes, |half| among(half, const { by_low_nibble(MARKS) })),
            lets: mask(lets, |half| half),
            breaks: mask(breaks, |half| half),
        }
    }
}

/// Whether `text` is sure to have fewer than `wanted`. Counting those in comments too is far quicker than a survey.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn has_fewer_marks(text: &[u8], wanted: u32) -> bool {
    use window::{among, by_low_nibble, load, mask, prefetch};
    let (windows, rest) = text.as_chunks::<WINDOW_BYTES>();
    let mut most = rest.len() as u32;
    let is_short = windows.iter().all(|window| {
        prefetch(window);
        most += mask(load(window), |half| among(half, const { by_low_nibble(MARKS) })).count_ones();
        most < wanted
    });
    is_short && most < wanted
}

/// The start of a `let` statement.
pub struct Let {
    pub name: Token,
    /// The token after its colon, if it has one.
    pub written_type: Option<Token>,
    /// Whether more follows its name, or that token.
    pub has_initialiser: bool,
}

/// A place between two of a body's outermost statements.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    file: File<'a>,
    position: u32,
    end: u32,
}

impl<'a> Survey<'a> {
    pub fn new(file: File<'a>, body: Span) -> Self {
        Survey { file, position: body.start + "{".len() as u32, end: body.end() }
    }

    /// Whether the rest has a cut at least `marks` further.
    pub fn has_cut(mut self, marks: u32) -> bool {
        #[cfg(target_arch = "x86_64")]
        #[expect(unsafe_code, reason = "calling AVX2 code")]
        if window::is_available() {
            // SAFETY: the processor has the features that the function is compiled for.
            if unsafe { has_fewer_marks(self.file.slice(Span::new(self.position, self.end)), marks) } {
                return false;
            }
        }
        self.next_cut(marks, &mut |_| false).is_some()
    }

    /// Goes on to the first cut that is at least `marks` further, and visits the outermost `let`s on the way, for as long as
    /// `visit` says so.
    pub fn next_cut(&mut self, marks: u32, visit: &mut dyn FnMut(Let) -> bool) -> Option<u32> {
        #[cfg(target_arch = "x86_64")]
        #[expect(unsafe_code, reason = "calling AVX2 code")]
        if window::is_available() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.scan_with_vectors(marks, visit) };
        }
        self.scan(marks, visit, Masks::by_bytes)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn scan_with_vectors(&mut self, marks: u32, visit: &mut dyn FnMut(Let) -> bool) -> Option<u32> {
        self.scan(marks, visit, |text| match text.first_chunk() {
            Some(window) => Masks::by_vectors(window),
            None => Masks::by_bytes(text),
        })
    }

    #[inline(always)]
    fn scan(
        &mut self,
        wanted: u32,
        visit: &mut dyn FnMut(Let) -> bool,
        classify: impl Fn(&[u8]) -> Masks,
    ) -> Option<u32> {
        let (mut position, mut depth, mut passed) = (self.position, 0u32, 0);
        let mut wanted_lets = u64::MAX;
        while position < self.end {
            // Most windows hold nothing of note. This loop makes no call, and so keeps its constants in registers.
            let (text, Masks { opens, closes, marks, lets, breaks }) = loop {
                let text = self.file.from(position);
                let masks = classify(text);
                let count = |mask: u64| (mask << 1).count_ones();
                if masks.lets & wanted_lets | masks.breaks != 0
                    || passed + count(masks.marks) >= wanted
                    || self.end - position <= STRIDE
                {
                    break (text, masks);
                }
                (depth, passed) =
                    ((depth + count(masks.opens)).wrapping_sub(count(masks.closes)), passed + count(masks.marks));
                position += STRIDE;
            };
            let stop = breaks.trailing_zeros().min(STRIDE).min(self.end - position);
            let before = |mask: u64, end: u32| mask & !(u64::MAX << end);
            let count = |mask, end| before(mask, end).count_ones();
            let depth_at = |end| (depth + count(opens, end)).wrapping_sub(count(closes, end));

            let ends = if passed + count(marks, stop) >= wanted { marks | closes } else { 0 };
            let mut events = before(lets | ends, stop);
            while events != 0 {
                let (at, after) = (events.trailing_zeros(), events.trailing_zeros() + 1);
                events &= events - 1;
                match text[at as usize] {
                    _ if depth_at(after) != 0 => {}
                    b'l' if wanted_lets != 0 => {
                        wanted_lets = if self.read_let(position + at).is_none_or(&mut *visit) { u64::MAX } else { 0 };
                    }
                    b';' | b'}' if passed + count(marks, after) >= wanted && self.may_cut_at(position + after) => {
                        self.position = position + after;
                        return Some(self.position);
                    }
                    _ => {}
                }
            }
            (depth, passed) = (depth_at(stop), passed + count(marks, stop));
            if stop == STRIDE {
                // A branch, so that the next load need not wait for these masks.
                position += STRIDE;
                continue;
            }
            let text = self.file.from(position + stop);
            position += stop + scalar::comment_length(text).unwrap_or_else(|| scalar::token(text).1) as u32;
        }
        None
    }

    /// It takes any word for the name, and leaves errors to the parser.
    fn read_let(&self, position: u32) -> Option<Let> {
        let (before, text) = (self.file.from(position - 1), self.file.from(position));
        let after_trivia = |at: usize| at + scalar::trivia_length(&text[at..]);
        let start = after_trivia("let".len());
        if start == "let".len() || scalar::word_end(&before[..1], 0) > 0 {
            return None;
        }
        let end = scalar::word_end(text, start);
        let (name, colon) = (Token::new(Kind::Name, position + start as u32, end - start), after_trivia(end));
        if text.get(colon) != Some(&b':') {
            return Some(Let { name, written_type: None, has_initialiser: true });
        }
        let (written, end) = scalar::next(self.file, position + colon as u32 + 1);
        let has_initialiser = text.get(after_trivia((end - position) as usize)) != Some(&b';');
        Some(Let { name, written_type: Some(written), has_initialiser })
    }

    /// Whether a statement begins after a `;` or `}`, and not an `else` or the length of an array. A `return` stays
    /// with what it follows, which may then be a tail call.
    fn may_cut_at(&self, position: u32) -> bool {
        let (first, end) = scalar::next(self.file, position);
        let second = scalar::next(self.file, end).0.kind;
        match (first.kind, second) {
            (Kind::Let | Kind::If | Kind::While | Kind::LeftBrace, _) | (Kind::Name, Kind::Equal | Kind::Colon) => true,
            (Kind::Name, Kind::LeftParen | Kind::LeftBracket | Kind::Dot) => !self.is_length(end),
            (kind, _) => kind == Kind::Name && second.is_compound_assignment(),
        }
    }

    /// Whether the expression that goes on at `position` ends in a `]` that is not its own.
    fn is_length(&self, mut position: u32) -> bool {
        let mut depth = 0;
        loop {
            let token;
            (token, position) = scalar::next(self.file, position);
            depth += nesting(token.kind);
            if depth < 0 || matches!(token.kind, Kind::Semicolon | Kind::Equal | Kind::LeftBrace | Kind::End) {
                return token.kind == Kind::RightBracket;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text of each region, and then the names that the survey saw declared.
    fn survey(body: &str, marks: u32, by_bytes: bool) -> Vec<String> {
        let text = format!("{body}{}", " ".repeat(WINDOW_BYTES));
        let file = File { text: text.as_bytes(), base: 0 };
        let (mut survey, mut names, mut cuts) =
            (Survey::new(file, Span { start: 0, len: body.len() as u32 }), String::new(), vec![0]);
        let visit = &mut |declared: Let| {
            names += str::from_utf8(declared.name.text(file)).unwrap();
            true
        };
        while let Some(cut) =
            if by_bytes { survey.scan(marks, visit, Masks::by_bytes) } else { survey.next_cut(marks, visit) }
        {
            cuts.push(cut as usize);
        }
        cuts.push(body.len());
        cuts.windows(2).map(|ends| body[ends[0]..ends[1]].trim().to_owned()).chain([names]).collect()
    }

    #[test]
    fn cuts_fall_between_outermost_statements_in_any_layout() {
        let regions = [
            "{ let a: [int; N]; /* ; let x */",
            "if (a) { let inner = 1; b = 2; } else { outlet(\"}; let y\"); }",
            "let /**/ b = '}';",
            "letter += 1; return b; }",
        ];
        for (shift, by_bytes) in (0..2 * WINDOW_BYTES).flat_map(|shift| [(shift, false), (shift, true)]) {
            let found = survey(&regions.join(&" ".repeat(shift)), 1, by_bytes);
            assert_eq!(found[0], "{ let a: [int; N];");
            assert!(found[1].ends_with(regions[1]));
            assert_eq!(found[2..], [regions[2], regions[3], "ab"]);
        }
    }

    #[test]
    fn no_cut_falls_before_a_length() {
        let regions = ["{ let a: [[int; 2]; f(n)];", "p.x = 1;", "let b: [int; p.x];", "f(a[0]); }"];
        assert_eq!(survey(&regions.join(" "), 1, false)[..4], regions);
    }

    #[test]
    fn a_quick_count_misses_no_cut() {
        for (statements, gap) in (1..70).flat_map(|statements| [(statements, " "), (statements, " /* ; */ ")]) {
            let text = format!("{{{}}}", format!("a = 1;{gap}").repeat(statements));
            let survey = Survey::new(File { text: text.as_bytes(), base: 0 }, Span::new(0, text.len() as u32));
            assert_eq!((1..80).filter(|&marks| survey.has_cut(marks)).count(), statements - 1);
        }
    }

    #[test]
    fn comments_and_quotes_hold_no_marks() {
        let found = survey("{ a = 1; /* (((( */ b = '('; c = 3; // ;;;;\n d = 4; e = 5; f = 6; }", 3, false);
        assert_eq!(found.len(), 3);
        assert!(found[0].ends_with("c = 3;"));
    }
}
