//! Finds the end of a body, and its outermost statements, from bit masks of its text. Macros are not expanded.

use super::lexer::Lexer;
#[cfg(target_arch = "x86_64")]
use crate::front::window;

const WINDOW: usize = u64::BITS as usize;

/// A bit for each byte of a window.
#[derive(Clone, Copy, Default)]
struct Masks {
    opening: u64,
    closing: u64,
    /// Those at which a comment, a literal or a directive may begin.
    doubtful: u64,
    /// What a body's length is counted in.
    marks: u64,
    /// These are found only for [`Boundaries`], whose brackets are of all kinds.
    closing_braces: u64,
    semicolons: u64,
    commas: u64,
}

impl Masks {
    /// `test` gives the mask of the bytes that are in a set. Those have different low nibbles.
    #[inline(always)]
    fn new<const HAS_ALL: bool>(test: impl Fn(&[u8]) -> u64) -> Masks {
        // A slash at the window's end is doubtful, whatever follows.
        let doubtful = test(b"\"'#") | test(b"/") & (test(b"/*\\") >> 1 | 1 << (WINDOW - 1));
        let marks = test(b"(),*-;");
        if !HAS_ALL {
            return Masks { opening: test(b"{"), closing: test(b"}"), doubtful, marks, ..Masks::default() };
        }
        let (closing_braces, semicolons, commas) = (test(b"}"), test(b";"), test(b","));
        let (opening, closing) = (test(b"({") | test(b"["), test(b")]") | closing_braces);
        Masks { opening, closing, doubtful, closing_braces, semicolons, commas, marks }
    }

    #[inline(always)]
    fn within(self, kept: u64) -> Masks {
        Masks {
            opening: self.opening & kept,
            closing: self.closing & kept,
            doubtful: 0,
            closing_braces: self.closing_braces & kept,
            semicolons: self.semicolons & kept,
            commas: self.commas & kept,
            marks: self.marks & kept,
        }
    }
}

/// Shows `visit` the masks of the code from the lexer's place on, with where each window starts, until it gives an
/// answer. There is none if a directive or the end comes first.
#[inline(always)]
fn search<const HAS_ALL: bool, T>(lexer: &Lexer, visit: impl FnMut(usize, Masks) -> Option<T>) -> Option<T> {
    #[cfg(target_arch = "x86_64")]
    if window::is_available() {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_vectors<const HAS_ALL: bool, T>(
            lexer: &Lexer,
            visit: impl FnMut(usize, Masks) -> Option<T>,
        ) -> Option<T> {
            search_with(lexer, visit, |bytes| {
                window::prefetch(bytes);
                let vectors = window::load(bytes);
                Masks::new::<HAS_ALL>(|set| window::mask(vectors, |it| window::among(it, window::by_low_nibble(set))))
            })
        }
        #[expect(unsafe_code, reason = "calling AVX2 code")]
        // SAFETY: the processor has all the features that it needs.
        return unsafe { with_vectors::<HAS_ALL, T>(lexer, visit) };
    }
    let mask = |bytes: &[u8], set: &[u8]| bytes.iter().rfold(0, |mask, byte| mask << 1 | u64::from(set.contains(byte)));
    search_with(lexer, visit, |bytes| Masks::new::<HAS_ALL>(|set| mask(bytes, set)))
}

#[inline(always)]
fn search_with<T>(
    lexer: &Lexer,
    mut visit: impl FnMut(usize, Masks) -> Option<T>,
    classify: impl Fn(&[u8; WINDOW]) -> Masks,
) -> Option<T> {
    let (text, mut at) = (&lexer.text[..lexer.end], lexer.at);
    while at < text.len() {
        let mut padded = [b' '; WINDOW];
        let masks = classify(text[at..].first_chunk().unwrap_or_else(|| {
            padded[..text.len() - at].copy_from_slice(&text[at..]);
            &padded
        }));
        if let Some(answer) = visit(at, masks.within(masks.doubtful.wrapping_sub(1) & !masks.doubtful)) {
            return Some(answer);
        }
        if masks.doubtful == 0 {
            at += WINDOW;
            continue;
        }
        at += masks.doubtful.trailing_zeros() as usize + 1;
        at = match text[at - 1] {
            b'#' => return None,
            b'/' if text.get(at) == Some(&b'*') => lexer.comment_end(at)?,
            b'/' => lexer.comment_end(at).unwrap_or(at),
            quote => lexer.quoted_end(quote, at)?,
        };
    }
    None
}

/// The bits up to and with the lowest of `mask`.
#[inline(always)]
fn through_lowest(mask: u64) -> u64 {
    mask ^ mask.wrapping_sub(1)
}

/// The place after the brace that closes the one which `lexer` has just read, unless a directive comes first.
pub fn skip_body(lexer: &Lexer) -> Option<Boundary> {
    let (mut depth, mut count) = (1, 0);
    search::<false, _>(
        lexer,
        #[inline(always)]
        |at, Masks { opening, closing, marks, .. }| {
            // Most windows cannot end the body, or have no brace to end it with.
            if closing.count_ones() >= depth {
                let mut rest = closing;
                while rest != 0 {
                    let passed = through_lowest(rest);
                    if depth + (opening & passed).count_ones() == (closing & passed).count_ones() {
                        return Some(Boundary {
                            at: at + passed.count_ones() as usize,
                            marks: count + (marks & passed).count_ones(),
                        });
                    }
                    rest &= !passed;
                }
            }
            (depth, count) = (depth + opening.count_ones() - closing.count_ones(), count + marks.count_ones());
            None
        },
    )
}

/// The place after a `;`, a `}` or a `,` that is outside all brackets.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub at: usize,
    /// How many of `( ) , * - ;` there are before it.
    pub marks: u32,
}

/// Lists the boundaries of a body that a survey may need, some at a time. It leaves out most of those between assignments.
pub struct Boundaries<'a> {
    lexer: Lexer<'a>,
    marks: u32,
}

impl<'a> Boundaries<'a> {
    /// Their text stays in cache until they are read.
    const BATCH: usize = 512;

    /// `lexer` is just inside the body.
    pub fn new(lexer: Lexer<'a>) -> Self {
        Boundaries { lexer, marks: 0 }
    }

    /// Fills `list` with the next ones, of which the last ends a statement. It ends early at the first after `due` marks,
    /// and is left empty at the end.
    pub fn next_batch(&mut self, list: &mut Vec<Boundary>, due: u32) {
        list.clear();
        // Whether the statement before the next boundary may be a declaration.
        let (mut depth, mut marks, mut is_wanted) = (0i64, self.marks, true);
        let is_cut_short = search::<true, _>(
            &self.lexer,
            #[inline(always)]
            |at, masks| {
                let count = |mask: u64| i64::from(mask.count_ones());
                let ends = masks.semicolons | masks.closing_braces;
                let mut rest = if depth <= count(masks.closing) { ends | masks.commas } else { 0 };
                while rest != 0 {
                    let passed = through_lowest(rest);
                    if depth + count(masks.opening & passed) == count(masks.closing & passed) {
                        let boundary = Boundary {
                            at: at + count(passed) as usize,
                            marks: marks + (masks.marks & passed).count_ones(),
                        };
                        let (is_end, was_wanted) = (ends & rest & passed != 0, is_wanted);
                        if is_end {
                            is_wanted =
                                boundary.marks >= due || !Lexer { at: boundary.at, ..self.lexer }.is_at_assignment();
                        }
                        if was_wanted | is_wanted {
                            list.push(boundary);
                            if is_end && (boundary.marks >= due || list.len() >= Boundaries::BATCH) {
                                return Some(boundary);
                            }
                        }
                    }
                    rest &= !passed;
                }
                (depth, marks) =
                    (depth + count(masks.opening) - count(masks.closing), marks + masks.marks.count_ones());
                None
            },
        );
        (self.lexer.at, self.marks) = is_cut_short.map_or((self.lexer.end, marks), |last| (last.at, last.marks));
    }
}
