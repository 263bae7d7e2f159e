//! Every section but the text.

use super::instruction::signed_at;
use super::names::{Names, put_attributes, put_constant, put_mask, put_section_start, put_string};
use super::pages::Page;
use super::text::Text;
use crate::ir::Type;
use crate::link::Image;
use crate::link::image::{Binding, Literals, PlacedGlobal};
use crate::link::section::{Contents, Protection, Referent, RelocationKind, Section, SectionId, SectionRelocation};

const STRING_BYTES_PER_LINE: usize = 64;
const DATA_BYTES_PER_LINE: usize = 32;

pub fn write_section(image: &Image, names: &Names, section: &Section, page: &mut Page) {
    match &section.contents {
        Contents::Functions => {}
        Contents::Globals | Contents::Zeros => {
            page.text.put(format!("\nsection {} align={}\n", section.id.name(), section.alignment));
            if section.id == SectionId::ReadOnlyData {
                write_constants(image.literals(), page);
                write_strings(image.literals(), page);
            }
            for global in image.globals().filter(|global| global.place.section == section.id) {
                write_global(image, &global, names, page);
            }
        }
        Contents::Bytes { bytes, relocations } => {
            put_heading(section, &mut page.text);
            write_bytes(bytes, relocations, page);
        }
    }
}

fn write_global(image: &Image, global: &PlacedGlobal, names: &Names, page: &mut Page) {
    let (is_reserved, text) = (global.place.section == SectionId::Bss, &mut page.text);
    text.put(if is_reserved { "alignb " } else { "align " });
    text.put_unsigned(global.alignment);
    text.put(if is_reserved { "\n" } else { ", db 0\n" });
    let binding = image.global_binding(global.id);
    if binding != Binding::Local {
        text.put("global ");
        names.put_global(global.id, text);
        put_attributes("data", binding, global.size, text);
    }
    names.put_global(global.id, text);
    text.put(":\n");
    if is_reserved {
        text.put("\tresb ");
        text.put_unsigned(global.size.into());
        text.push(b'\n');
    }
    let mut done = 0;
    for pointer in global.pointers {
        write_elements(&global.bytes[done..pointer.offset as usize], global.ty, page);
        page.text.put("\tdq ");
        names.put_pointer(pointer, &mut page.text);
        page.text.push(b'\n');
        page.make_room();
        done = pointer.offset as usize + RelocationKind::Absolute64.size();
    }
    write_elements(&global.bytes[done..], global.ty, page);
    // Without a gap, NASM would take a pointer to its end for one to the next symbol.
    if binding != Binding::Local && names.of_c.replaceable(image.global_name(global.id).declared).is_some() {
        page.text.put(if is_reserved { "\tresb 1\n" } else { "\tdb 0\n" });
    }
    page.make_room();
}

fn write_constants(literals: &Literals, page: &mut Page) {
    for &mask in literals.masks() {
        put_mask(mask, &mut page.text);
        page.text.put(format!(": dq {mask:#018X}, {mask:#018X}\n"));
    }
    for &bits in literals.constants() {
        put_constant(bits, &mut page.text);
        page.text.put(": dq 0x");
        page.text.put_hex64(bits);
        page.text.push(b'\n');
        page.make_room();
    }
}

fn write_strings(literals: &Literals, page: &mut Page) {
    // A label names an offset, so the empty string shares that of the next string, or of the end.
    let mut offset = 0;
    put_string(offset, &mut page.text);
    page.text.put(":\n");
    literals.for_each_string(|bytes| {
        for line in bytes.chunks(STRING_BYTES_PER_LINE) {
            put_quoted(line, &mut page.text);
            page.make_room();
        }
        if !bytes.is_empty() {
            offset += bytes.len() as u32;
            put_string(offset, &mut page.text);
            page.text.put(":\n");
        }
    });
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
        2 => "\tdw ",
        4 => "\tdd ",
        8 => "\tdq ",
        _ => unreachable!("no directive defines a `{ty}`"),
    };
    for line in bytes.chunks(DATA_BYTES_PER_LINE) {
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
                _ if ty.is_signed() => text.put_signed(value),
                _ => text.put_unsigned(value as u64 & u64::MAX >> (64 - ty.bits())),
            }
        }
        text.push(b'\n');
        page.make_room();
    }
}

/// Opens a section whose attributes NASM does not know by its name.
fn put_heading(section: &Section, text: &mut Vec<u8>) {
    let kind = match section.id {
        SectionId::InitArray => "init_array",
        SectionId::FiniArray => "fini_array",
        _ => "progbits",
    };
    let flags = match section.id.protection() {
        Some(Protection::Executable) => "alloc exec nowrite",
        Some(Protection::ReadOnly) => "alloc noexec nowrite",
        Some(Protection::Relocated | Protection::Writable) => "alloc noexec write",
        None => "noalloc noexec nowrite",
    };
    text.put(format!("\nsection {} {kind} {flags} align={}\n", section.id.name(), section.alignment));
    // Nothing refers to the unwind tables, and mold refuses a symbol among them.
    if section.id != SectionId::EhFrame {
        put_section_start(section.id, text);
        text.put(":\n");
    }
}

fn write_bytes(bytes: &[u8], relocations: &[SectionRelocation], page: &mut Page) {
    let mut done = 0;
    for &SectionRelocation { offset, kind, referent, addend } in relocations {
        let Referent::Section(section) = referent else { unreachable!("only code refers to imports") };
        write_elements(&bytes[done..offset as usize], Type::U8, page);
        page.text.put(if kind == RelocationKind::Absolute64 { "\tdq " } else { "\tdd " });
        put_section_start(section, &mut page.text);
        page.text.put_offset(addend);
        page.text.put(if kind.is_relative() { "-$\n" } else { "\n" });
        done = offset as usize + kind.size();
    }
    write_elements(&bytes[done..], Type::U8, page);
}
