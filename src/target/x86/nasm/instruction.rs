//! One instruction as a line of text.

use rustc_hash::FxHashMap;

use super::decode::{GAP_BYTES, Head, lengths};
use super::template::{Gap, LineTemplate, Style, Tail};
use super::text::Text;

/// A program has millions of instructions but only thousands of distinct heads, so each head is disassembled once.
pub struct Disassembler {
    /// Into `templates`, by the head's bytes. A head that a displacement follows leaves the last byte free for
    /// [`SMALL_DISPLACEMENT`].
    indices: FxHashMap<u64, u32>,
    /// They are large, and a map would leave half its room for them empty.
    templates: Vec<LineTemplate>,
    keeps_lengths: bool,
}

const SMALL_DISPLACEMENT: u64 = 1 << 63;

/// A field that holds a distance from its instruction's end.
#[derive(Clone, Copy)]
pub struct Reference {
    pub field: usize,
    pub end: usize,
    pub distance: i64,
}

impl Disassembler {
    pub fn new(keeps_lengths: bool) -> Self {
        Disassembler { indices: FxHashMap::default(), templates: Vec::new(), keeps_lengths }
    }

    /// Appends the instruction at `at` in `code`, and returns where it ends. `refer` writes the name of a target.
    #[inline(always)]
    pub fn disassemble(
        &mut self,
        code: &[u8],
        at: usize,
        text: &mut Vec<u8>,
        mut refer: impl FnMut(Reference, &mut Vec<u8>),
    ) -> usize {
        let word = word_at(code, at);
        let lengths = lengths(word);
        let (head, mut field) = (word & u64::MAX >> (64 - 8 * lengths.head), at + lengths.head);
        let end = field + usize::from(GAP_BYTES) * usize::from(lengths.has_gap) + usize::from(lengths.tail);
        let mut template = self.template(head, false);
        if lengths.has_gap {
            let distance = signed_at(code, field, GAP_BYTES);
            if template.gap == Gap::Displacement && i8::try_from(distance).is_ok() {
                template = self.template(head, true);
            }
            text.put_snippet(&template.opening);
            if template.gap == Gap::Displacement {
                text.put_offset(distance);
            } else {
                refer(Reference { field, end, distance }, text);
            }
            text.put_snippet(&template.closing);
            field += usize::from(GAP_BYTES);
        } else {
            text.put_snippet(&template.opening);
        }
        if lengths.tail > 0 {
            let value = signed_at(code, field, lengths.tail);
            if template.tail == Tail::Distance {
                refer(Reference { field, end, distance: value }, text);
            } else {
                put_immediate(template.tail, value, text);
            }
            text.push(b'\n');
        }
        end
    }

    #[inline(always)]
    fn template(&mut self, head: u64, has_small_displacement: bool) -> &LineTemplate {
        let style = Style { keeps_lengths: self.keeps_lengths, has_small_displacement };
        let key = if has_small_displacement { head | SMALL_DISPLACEMENT } else { head };
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.templates.push(new_template(head, style));
            self.templates.len() as u32 - 1
        });
        &self.templates[index as usize]
    }
}

#[cold]
fn new_template(head: u64, style: Style) -> LineTemplate {
    LineTemplate::new(&Head::new(head).expect("the encoder writes only the forms in the table"), style)
}

#[inline(always)]
fn put_immediate(tail: Tail, value: i64, text: &mut Vec<u8>) {
    if (tail == Tail::Shrinkable) & i8::try_from(value).is_ok() {
        text.put("strict ");
    } else if (tail == Tail::Narrowable) & (value >= 0) {
        text.put("strict dword ");
    } else if (tail == Tail::ShiftCount) & (value == 1) {
        text.put("byte ");
    }
    let value = if matches!(tail, Tail::Unsigned | Tail::ShiftCount | Tail::Register) { value & 0xFF } else { value };
    text.put_signed(if tail == Tail::Register { value >> 4 } else { value });
}

/// The eight bytes from `at` on, with zeros past the end.
#[inline(always)]
fn word_at(code: &[u8], at: usize) -> u64 {
    match code[at..].first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => code[at..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[inline(always)]
pub fn signed_at(code: &[u8], at: usize, len: u8) -> i64 {
    let unused = 64 - 8 * len;
    (word_at(code, at) << unused) as i64 >> unused
}
