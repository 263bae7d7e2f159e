//! Every section but the text.

use super::instruction::signed_at;
use super::names::{Names, put_constant, put_mask, put_section_start, put_string};
use super::pages::Page;
use super::text::Text;
use crate::ir::Type;
use crate::link::annex::{Annex, Purpose, Target};
use crate::link::layout::{Area, DATA_ALIGNMENT, Layout, alignment};

pub fn write_areas(layout: &Layout, names: &Names, page: &mut Page) {
    for area in [Area::ReadOnly, Area::Data, Area::Zeros] {
        page.text.put(format!("\nsection {} align={DATA_ALIGNMENT}\n", area.name()));
        if area == Area::ReadOnly {
            write_constants(layout, page);
            write_strings(layout, page);
        }
        for (id, _) in layout.globals().filter(|(_, place)| place.area == area) {
            let (global, text) = (&layout.module.globals[id], &mut page.text);
            text.put(if area == Area::Zeros { "alignb " } else { "align " });
            text.put_unsigned(alignment(global));
            text.put(if area == Area::Zeros { "\n" } else { ", db 0\n" });
            names.put_global(id, text);
            text.put(":\n");
            if area == Area::Zeros {
                text.put("\tresb ");
                text.put_unsigned(global.size().into());
                text.push(b'\n');
            }
            write_elements(layout.module.data_of(id), global.ty, page);
            page.make_room();
        }
    }
}

fn write_constants(layout: &Layout, page: &mut Page) {
    for &mask in &layout.masks {
        put_mask(mask, &mut page.text);
        page.text.put(format!(": dq {mask:#018X}, {mask:#018X}\n"));
    }
    for &bits in layout.constants.values() {
        put_constant(bits, &mut page.text);
        page.text.put(": dq 0x");
        page.text.put_hex64(bits);
        page.text.push(b'\n');
        page.make_room();
    }
}

fn write_strings(layout: &Layout, page: &mut Page) {
    // A label names an offset, so the empty string shares that of the next string, or of the end.
    let mut offset = 0;
    put_string(offset, &mut page.text);
    page.text.put(":\n");
    for &literal in &layout.strings {
        let table = layout.module.strings.read();
        let bytes = table.bytes(literal);
        for line in bytes.chunks(64) {
            put_quoted(line, &mut page.text);
            page.make_room();
        }
        if !bytes.is_empty() {
            offset += bytes.len() as u32;
            put_string(offset, &mut page.text);
            page.text.put(":\n");
        }
    }
}

/// Writes a line that defines `bytes`. Only plain characters go between quotes; the rest are numbers.
fn put_quoted(bytes: &[u8], text: &mut Vec<u8>) {
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) && *byte != b'"';
    for (index, run) in bytes.chunk_by(|left, right| is_plain(left) && is_plain(right)).enumerate() {
        text.put(if index == 0 { "\tdb " } else { ", " });
        if is_plain(&run[0]) {
            text.push(b'"');
            text.put(run);
            text.push(b'"');
        } else {
            text.put_unsigned(run[0].into());
        }
    }
    text.push(b'\n');
}

fn write_elements(bytes: &[u8], ty: Type, page: &mut Page) {
    let size = ty.size() as usize;
    let directive = match size {
        1 => "\tdb ",
        4 => "\tdd ",
        _ => "\tdq ",
    };
    for line in bytes.chunks(32) {
        let text = &mut page.text;
        for at in (0..line.len()).step_by(size) {
            text.put(if at == 0 { directive } else { ", " });
            let value = signed_at(line, at, size as u8);
            if ty.is_float() {
                text.put("0x");
            }
            match ty {
                Type::F64 => text.put_hex64(value as u64),
                Type::F32 => text.put_hex32(value as u32),
                Type::I32 | Type::I64 => text.put_signed(value),
                _ => text.put_unsigned(value as u64 & u64::MAX >> (64 - ty.bits())),
            }
        }
        text.push(b'\n');
        page.make_room();
    }
}

pub fn write_annex(annex: &Annex, page: &mut Page) {
    let attributes = match annex.purpose {
        Purpose::Constructors => "init_array alloc noexec write align=8",
        Purpose::Destructors => "fini_array alloc noexec write align=8",
        Purpose::Unwinding => "progbits alloc noexec nowrite align=8",
        Purpose::Debugging => "progbits noalloc noexec nowrite align=1",
    };
    page.text.put(format!("\nsection {} {attributes}\n", annex.name));
    put_section_start(annex.name, &mut page.text);
    page.text.put(":\n");
    let mut done = 0;
    for fixup in &annex.fixups {
        write_elements(&annex.bytes[done..fixup.offset], Type::U8, page);
        let (directive, section, end) = match fixup.target {
            Target::Code => ("\tdq ", Area::Text.name(), "\n"),
            Target::CodeDistance => ("\tdd ", Area::Text.name(), "-$\n"),
            Target::Section(section) => ("\tdd ", section.name(), "\n"),
        };
        page.text.put(directive);
        put_section_start(section, &mut page.text);
        page.text.put_offset(fixup.addend.into());
        page.text.put(end);
        done = fixup.offset + fixup.size();
    }
    write_elements(&annex.bytes[done..], Type::U8, page);
}
