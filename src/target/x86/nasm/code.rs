//! The text section.

use std::ops::Range;

use super::instruction::{Disassembler, Reference, signed_at};
use super::names::{ENTRY_LABEL, Names, put_attributes, put_local};
use super::pages::Page;
use super::text::Text;
use crate::link::Image;
use crate::link::code::{PlacedFunction, Relocation};
use crate::target::x86::encode::assembler::TABLE_ENTRY_BYTES;

/// This much code makes some 150 KB of text, which stays in the second-level cache.
const PAGE_CODE_BYTES: usize = 32 << 10;

/// The start of an instruction: an index of [`Image::functions`], and an offset into that function.
#[derive(Clone, Copy)]
pub struct Cut {
    function: usize,
    offset: usize,
}

/// Where each page of code starts, and where the last one ends. A long function is cut at its labels.
pub fn cuts(image: &Image) -> Vec<Cut> {
    let mut cuts = vec![Cut { function: 0, offset: 0 }];
    let mut limit = PAGE_CODE_BYTES;
    for (index, function) in image.functions().enumerate() {
        let (code, start) = (function.code, function.offset as usize);
        while start + code.tables_offset as usize > limit {
            let label = code.labels.get(code.labels.partition_point(|&label| start + (label as usize) < limit));
            let offset = match label {
                _ if start >= limit => 0,
                Some(&label) if label < code.tables_offset => label as usize,
                _ => break,
            };
            cuts.push(Cut { function: index, offset });
            limit = start + offset + PAGE_CODE_BYTES;
        }
    }
    cuts.push(Cut { function: image.functions().len(), offset: 0 });
    cuts
}

pub struct CodeWriter<'a> {
    image: &'a Image<'a>,
    names: &'a Names<'a>,
    disassembler: Disassembler,
    keeps_lengths: bool,
}

impl<'a> CodeWriter<'a> {
    pub fn new(image: &'a Image<'a>, names: &'a Names<'a>, keeps_lengths: bool) -> Self {
        CodeWriter { image, names, disassembler: Disassembler::new(keeps_lengths), keeps_lengths }
    }

    pub fn write(&mut self, from: Cut, to: Cut, page: &mut Page) {
        for index in from.function..to.function + usize::from(to.offset > 0) {
            let function = self.image.function(index);
            let code = &function.code;
            let start = if index == from.function { from.offset } else { 0 };
            if start == 0 {
                self.heading(index, &function, &mut page.text);
            }
            if index == to.function {
                self.instructions(&function, start..to.offset, page);
            } else {
                self.instructions(&function, start..code.tables_offset as usize, page);
                tables(&function, page);
            }
        }
    }

    fn heading(&self, index: usize, &PlacedFunction { id, lead, ref code, .. }: &PlacedFunction, text: &mut Vec<u8>) {
        text.put(if lead == 0 { "\n" } else { "" });
        if code.alignment > 1 {
            text.put("align ");
            text.put_unsigned(code.alignment.into());
            text.put(if lead == 0 { ", int3\n" } else { ", nop\n" });
        }
        if lead > 0 {
            return;
        }
        if self.keeps_lengths {
            text.put(if self.names.is_global(id) { "global " } else { "static " });
            self.names.put_function(id, text);
            put_attributes("function", self.image.function_binding(id), self.image.size_from(index), text);
        }
        if self.image.entry == Some(id) {
            text.put(format!("global {ENTRY_LABEL}\n{ENTRY_LABEL}:\n"));
        }
        self.names.put_function(id, text);
        text.put(":\n");
    }

    fn instructions(
        &mut self,
        &PlacedFunction { lead, ref code, .. }: &PlacedFunction,
        range: Range<usize>,
        page: &mut Page,
    ) {
        let names = self.names;
        let mut labels = &code.labels[code.labels.partition_point(|&label| (label as usize) < range.start)..];
        let passed = code.relocations.partition_point(|relocation| (relocation.offset as usize) < range.start);
        let mut relocations = &code.relocations[passed..];
        let mut refer = |Reference { field, end, distance }, text: &mut Vec<u8>| match relocations {
            [relocation, rest @ ..] if relocation.offset as usize == field => {
                relocations = rest;
                names.put_symbol(relocation.symbol, distance + (end - field - Relocation::SIZE) as i64, text);
            }
            _ => put_local(u64::from(lead) + (end as i64 + distance) as u64, text),
        };
        let mut at = range.start;
        while at < range.end {
            let next_label = labels.split_off_first().map_or(range.end, |&label| range.end.min(label as usize));
            while at < next_label {
                at = self.disassembler.disassemble(code.bytes, at, &mut page.text, &mut refer);
                page.make_room();
            }
            if at < range.end {
                define_local(lead as usize + at, &mut page.text);
            }
        }
    }
}

/// Writes what follows the instructions: jump tables, and any label at the very end.
fn tables(&PlacedFunction { lead, ref code, .. }: &PlacedFunction, page: &mut Page) {
    let starts = &code.labels[code.labels.partition_point(|&label| label < code.tables_offset)..];
    for (index, &start) in starts.iter().enumerate() {
        define_local((lead + start) as usize, &mut page.text);
        let end = starts.get(index + 1).map_or(code.bytes.len(), |&next| next as usize);
        for entry in (start as usize..end).step_by(TABLE_ENTRY_BYTES as usize) {
            page.text.put("\tdd ");
            put_local(
                (i64::from(lead + start) + signed_at(code.bytes, entry, TABLE_ENTRY_BYTES as u8)) as u64,
                &mut page.text,
            );
            page.text.push(b'-');
            put_local((lead + start).into(), &mut page.text);
            page.text.push(b'\n');
            page.make_room();
        }
    }
}

#[inline(always)]
fn define_local(offset: usize, text: &mut Vec<u8>) {
    put_local(offset as u64, text);
    text.put(":\n");
}
