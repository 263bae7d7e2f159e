//! Finds where to cut a long body into regions, and its outermost `let`s, without lexing it.
//!
//! Length is counted in *marks*: the bytes of `( ) * + , - ;` outside comments and quotes. Unlike a count of bytes,
//! that does not depend on the layout of the text or the lengths of names.

use super::scalar;
use super::token::{Kind, Token};
#[cfg(target_arch = "x86_64")]
use super::window;
use crate::support::source::{File, Span};

const WINDOW_BYTES: usize = u64::BITS as usize;
/// A `let` or a comment that begins in this much of a window shows in it.
const STRIDE: u32 = u64::BITS - "et".len() as u32;

/// One bit for each byte of a window.
#[derive(Default)]
struct Masks {
    opens: u64,
    closes: u64,
    semicolons: u64,
    marks: u64,
    /// Where the letters of `let` begin, perhaps within a name.
    lets: u64,
    /// Where a comment or a quoted literal may begin.
    breaks: u64,
}

impl Masks {
    /// `within` gives the bytes that lie in a range.
    #[inline(always)]
    fn new(within: impl Fn(u8, u8) -> u64) -> Masks {
        let equal = |byte| within(byte, byte);
        let (semicolons, slashes) = (equal(b';'), equal(b'/'));
        Masks {
            opens: equal(b'{'),
            closes: equal(b'}'),
            semicolons,
            marks: within(b'(', b'-') | semicolons,
            lets: equal(b'l') & equal(b'e') >> 1 & equal(b't') >> 2,
            breaks: slashes & (slashes | equal(b'*')) >> 1 | equal(b'"') | equal(b'\''),
        }
    }

    fn by_bytes(text: &[u8]) -> Masks {
        let window = &text[..text.len().min(WINDOW_BYTES)];
        Masks::new(|low, high| window.iter().rfold(0, |mask, byte| mask << 1 | u64::from((low..=high).contains(byte))))
    }
}

/// The start of a `let` statement.
pub struct Let {
    pub name: Token,
    /// The token after its colon, if it has one.
    pub written_type: Option<Token>,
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

    /// Goes on to the first cut that is at least `marks` further, and visits the outermost `let`s on the way.
    pub fn next_cut(&mut self, marks: u32, visit: &mut dyn FnMut(Let)) -> Option<u32> {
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
    fn scan_with_vectors(&mut self, marks: u32, visit: &mut dyn FnMut(Let)) -> Option<u32> {
        use window::{equal, in_range, load, mask, prefetch};
        self.scan(marks, visit, |text| {
            let Some(window) = text.first_chunk::<WINDOW_BYTES>() else { return Masks::by_bytes(text) };
            prefetch(window);
            let bytes = load(window);
            Masks::new(|low, high| {
                mask(bytes, |half| if low == high { equal(half, low) } else { in_range(half, low, high) })
            })
        })
    }

    #[inline(always)]
    fn scan(&mut self, wanted: u32, visit: &mut dyn FnMut(Let), classify: impl Fn(&[u8]) -> Masks) -> Option<u32> {
        let (mut position, mut depth, mut passed) = (self.position, 0, 0);
        while position < self.end {
            let Masks { opens, closes, semicolons, marks, lets, breaks } = classify(self.file.from(position));
            let stop = breaks.trailing_zeros().min(STRIDE).min(self.end - position);
            let before = |mask: u64, end: u32| mask & !(u64::MAX << end);
            let depth_at =
                |end| depth + i64::from(before(opens, end).count_ones()) - i64::from(before(closes, end).count_ones());
            let passed_at = |end| passed + before(marks, end).count_ones();

            let ends = if passed_at(stop) >= wanted { semicolons | closes } else { 0 };
            let mut events = before(lets | ends, stop);
            while events != 0 {
                let at = events.trailing_zeros();
                events &= events - 1;
                if depth_at(at + 1) != 0 {
                    continue;
                } else if lets >> at & 1 == 1 {
                    self.read_let(position + at).map(&mut *visit);
                } else if passed_at(at + 1) >= wanted && self.may_cut_at(position + at + 1) {
                    self.position = position + at + 1;
                    return Some(self.position);
                }
            }
            (depth, passed) = (depth_at(stop), passed_at(stop));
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

    fn read_let(&self, position: u32) -> Option<Let> {
        let previous = self.file.from(position - 1)[0];
        let (keyword, end) = scalar::next(self.file, position);
        if keyword.kind != Kind::Let || previous.is_ascii_alphanumeric() || previous == b'_' {
            return None;
        }
        let (name, end) = scalar::next(self.file, end);
        let (colon, end) = scalar::next(self.file, end);
        Some(Let { name, written_type: (colon.kind == Kind::Colon).then(|| scalar::next(self.file, end).0) })
    }

    /// Whether a statement begins after a `;` or `}`, and not an `else` or the length of an array. A `return` stays
    /// with what it follows, which may then be a tail call.
    fn may_cut_at(&self, position: u32) -> bool {
        let (first, end) = scalar::next(self.file, position);
        let second = scalar::next(self.file, end).0.kind;
        let follows_target = matches!(second, Kind::Equal | Kind::LeftParen | Kind::LeftBracket | Kind::Colon);
        matches!(first.kind, Kind::Let | Kind::If | Kind::While | Kind::LeftBrace)
            || (first.kind == Kind::Name && (follows_target || second.is_compound_assignment()))
    }
}
