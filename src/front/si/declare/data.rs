//! The first values of globals, which are appended to the module's data.

use super::declarer::Declarer;
use super::plain::Plain;
use crate::front::si::body::Workspace;
use crate::front::si::check::{MAX_DATA_BYTES, Scalar};
use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::{Kind, Token};
use crate::ir::ShapeId;
use crate::support::source::{File, Problem, Span};

/// The tokens that may follow a value, and how an error names them.
type Closers = ([Kind; 2], &'static str);

const IN_LIST: Closers = ([Kind::Comma, Kind::RightBracket], "`,` or `]`");
const ALONE: Closers = ([Kind::End; 2], "`;`");

/// Appends the value of the constant expression that is all of `span`.
pub fn single(declarer: &mut Declarer, file: File, span: Span, shape: ShapeId) -> Option<()> {
    let problems = declarer.workspace.problem_count();
    Pieces::new(file, span, Cut::Nowhere).lex_next(&mut declarer.workspace.tokens);
    declarer.workspace.parser.begin();
    check_room(declarer, span, shape)?;
    if plain_values(declarer, file, 0, shape, ALONE) == 0 {
        computed_value(declarer, file, 0, shape, ALONE)?;
    }
    (declarer.workspace.problem_count() == problems).then_some(())
}

/// Appends the listed elements, and counts them.
pub fn table(declarer: &mut Declarer, file: File, span: Span, element: ShapeId) -> Option<u32> {
    let (start, problems) = (declarer.module.data.len(), declarer.workspace.problem_count());
    let mut pieces = Pieces::new(file, span, Cut::BetweenElements);
    declarer.workspace.parser.begin();
    while !pieces.is_finished() {
        pieces.lex_next(&mut declarer.workspace.tokens);
        let mut at = 0;
        loop {
            at = plain_values(declarer, file, at, element, IN_LIST);
            if matches!(declarer.workspace.tokens[at].kind, Kind::End | Kind::RightBracket) {
                break;
            }
            check_room(declarer, span, element)?;
            at = computed_value(declarer, file, at, element, IN_LIST)? + 1;
        }
    }
    let count = (declarer.module.data.len() - start) as u32 / declarer.module.shapes.size(element);
    (declarer.workspace.problem_count() == problems).then_some(count)
}

fn check_room(declarer: &mut Declarer, span: Span, shape: ShapeId) -> Option<()> {
    let end = declarer.module.data.len() as u64 + u64::from(declarer.module.shapes.size(shape));
    if end > MAX_DATA_BYTES { declarer.refuse(too_much_data(Span { len: 0, ..span })) } else { Some(()) }
}

/// Appends the plain values from the token `at` on, as far as there is room, and returns the index after them.
fn plain_values(declarer: &mut Declarer, file: File, at: usize, shape: ShapeId, (closers, _): Closers) -> usize {
    let mut data = std::mem::take(&mut declarer.module.data);
    let (tokens, size) = (&declarer.workspace.tokens[..], declarer.module.shapes.size(shape) as usize);
    let (mut plain, run) = (Plain::new(declarer.outer(), file, tokens), Run { tokens, closers, size });
    let end = match Scalar::of_shape(shape) {
        // A copy of a fixed size needs no call.
        Some(ty) => run.append(&mut data, at, |data, at| {
            plain.scalar(at, ty).inspect(|(bits, _)| data.extend_from_slice(&bits.to_le_bytes())).map(|(_, end)| end)
        }),
        None => run.append(&mut data, at, |data, at| {
            let start = data.len();
            data.resize(start + size, 0);
            plain.aggregate(at, shape, &mut data[start..])
        }),
    };
    declarer.module.data = data;
    end
}

/// Values of `size` bytes, each followed by one of `closers`.
struct Run<'a> {
    tokens: &'a [Token],
    closers: [Kind; 2],
    size: usize,
}

impl Run<'_> {
    /// `value` appends the one at a token, and perhaps more bytes, and gives the index of the token after it.
    #[inline(always)]
    fn append(
        &self,
        data: &mut Vec<u8>,
        mut at: usize,
        mut value: impl FnMut(&mut Vec<u8>, usize) -> Option<usize>,
    ) -> usize {
        while data.len() + self.size <= MAX_DATA_BYTES as usize && self.tokens[at].kind != Kind::End {
            let start = data.len();
            let Some(end) = value(data, at).filter(|&end| self.closers.contains(&self.tokens[end].kind)) else {
                data.truncate(start);
                break;
            };
            data.truncate(start + self.size);
            at = end + 1;
        }
        at
    }
}

/// Appends the value at the token `at`, and returns the index of the token after it. `None` abandons the table.
fn computed_value(declarer: &mut Declarer, file: File, at: usize, shape: ShapeId, closers: Closers) -> Option<usize> {
    let Workspace { parser, tokens, .. } = declarer.workspace;
    let end = parser.parse_constant(file, tokens, at, &closers.0, closers.1)?;
    let is_valid = declarer.check(file, |checker, cx| checker.evaluate(cx, shape));
    let (size, data) = (declarer.module.shapes.size(shape) as usize, &mut declarer.module.data);
    if is_valid {
        data.extend_from_slice(&declarer.workspace.checker.evaluated()[..size]);
    } else {
        data.resize(data.len() + size, 0);
    }
    // A mistake in the form of one element is likely to be in all.
    (!declarer.workspace.has_enough_problems() && (is_valid || shape.scalar().is_some())).then_some(end)
}

pub fn too_much_data(span: Span) -> Problem {
    Problem::new(span, "the program's globals take more than 1 GiB")
}
