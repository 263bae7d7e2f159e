//! DWARF for `-g`: a line table, and an entry for each function. The runtime is left out, so that a debugger steps
//! over it.

use std::path::{Path, PathBuf};

use gimli::write::{AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Sections, Unit};
use gimli::{Encoding, Format, LineEncoding};

use super::section::{Annex, Purpose, Recorder, code_address};
use crate::ir::Linkage;
use crate::link::layout::Layout;
use crate::options::Options;
use crate::support::source::Sources;
use crate::target::Body;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

pub fn sections(layout: &Layout, options: &Options) -> gimli::write::Result<Vec<Annex>> {
    let count =
        layout.bodies.partition_point(|body| layout.module.functions[body.function].linkage != Linkage::Runtime);
    let Some(last) = layout.bodies[..count].last() else { return Ok(Vec::new()) };
    let end = u64::from(layout.positions[last.function]) + layout.code(last).bytes.len() as u64;
    let folder = recorded_path(Path::new("."), options);
    let name = recorded_path(layout.sources.all()[0].name(), options);

    let mut dwarf = DwarfUnit::new(ENCODING);
    let unit = &mut dwarf.unit;
    let (line_folder, line_name) = (LineString::String(folder.clone()), LineString::String(name.clone()));
    unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), line_folder, None, line_name, None);
    let root = unit.get_mut(unit.root());
    root.set(gimli::DW_AT_producer, AttributeValue::String(concat!("sic ", env!("CARGO_PKG_VERSION")).into()));
    // DWARF has no number for Si, and debuggers work best with C's.
    root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    root.set(gimli::DW_AT_name, AttributeValue::String(name));
    root.set(gimli::DW_AT_comp_dir, AttributeValue::String(folder));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_address(0)));
    root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(end));

    let mut files = Files { sources: layout.sources, options, indexed: Vec::new() };
    files.indexed.resize_with(layout.sources.all().len(), || None);
    unit.line_program.begin_sequence(Some(code_address(0)));
    for body in &layout.bodies[..count] {
        add_function(layout, body, &mut files, unit);
        add_rows(layout, body, &mut files, &mut unit.line_program);
    }
    unit.line_program.end_sequence(end);

    let mut sections = Sections::new(Recorder::new());
    dwarf.write(&mut sections)?;
    let mut annexes = Vec::new();
    sections.for_each_mut(|id, section| -> gimli::write::Result<()> {
        annexes.push(section.take(id, Purpose::Debugging));
        Ok(())
    })?;
    annexes.retain(|annex| !annex.bytes.is_empty());
    Ok(annexes)
}

fn add_function(layout: &Layout, body: &Body, files: &mut Files, unit: &mut Unit) {
    let declaration = &layout.module.functions[body.function];
    let (file, line) = files.locate(declaration.name.span().start, &mut unit.line_program);
    let id = unit.add(unit.root(), gimli::DW_TAG_subprogram);
    let entry = unit.get_mut(id);
    entry.set(gimli::DW_AT_name, AttributeValue::String(layout.name(body.function).to_vec()));
    entry.set(gimli::DW_AT_external, AttributeValue::Flag(declaration.linkage == Linkage::Exported));
    entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
    entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(line));
    entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_address(layout.positions[body.function])));
    entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(layout.code(body).bytes.len() as u64));
}

fn add_rows(layout: &Layout, body: &Body, files: &mut Files, program: &mut LineProgram) {
    let (code, start) = (layout.code(body), layout.positions[body.function]);
    let name = files.locate(layout.module.functions[body.function].name.span().start, program);
    add_row(program, start, name, false);
    let mut previous = None;
    for (index, line) in code.lines.iter().enumerate().skip(1) {
        let end = code.lines.get(index + 1).map_or(code.tables_offset, |next| next.offset);
        let place = files.locate(line.position, program);
        if line.offset < end && previous != Some(place) {
            add_row(program, start + line.offset, place, previous.is_none());
            previous = Some(place);
        }
    }
}

fn add_row(program: &mut LineProgram, offset: u32, (file, line): (FileId, u64), ends_prologue: bool) {
    let row = program.row();
    (row.address_offset, row.file, row.line, row.prologue_end) = (offset.into(), file, line, ends_prologue);
    program.generate_row();
}

/// Turns positions into files and lines, indexing each file when it is first needed.
struct Files<'a> {
    sources: &'a Sources,
    options: &'a Options,
    /// The position of each file's line feeds.
    indexed: Vec<Option<(FileId, Vec<u32>)>>,
}

impl Files<'_> {
    fn locate(&mut self, position: u32, program: &mut LineProgram) -> (FileId, u64) {
        let index = self.sources.index_at(position);
        let (id, line_feeds) = self.indexed[index].get_or_insert_with(|| {
            let name = LineString::String(recorded_path(self.sources.all()[index].name(), self.options));
            let file = self.sources.file(index);
            let line_feeds = memchr::memchr_iter(b'\n', file.text).map(|at| file.base + at as u32).collect();
            (program.add_file(name, program.default_directory(), None), line_feeds)
        });
        (*id, line_feeds.partition_point(|&at| at < position) as u64 + 1)
    }
}

/// The path as given, after the last prefix map that matches, in a form that DWARF can hold.
fn recorded_path(path: &Path, options: &Options) -> Vec<u8> {
    let remap = |(old, new): &(PathBuf, PathBuf)| {
        let rest = path.strip_prefix(old).ok()?;
        Some(if rest.as_os_str().is_empty() { new.clone() } else { new.join(rest) })
    };
    let mapped = options.file_prefix_map.iter().rev().find_map(remap);
    let mut bytes = mapped.as_deref().unwrap_or(path).as_os_str().as_encoded_bytes().to_vec();
    bytes.retain(|&byte| byte != 0);
    if bytes.is_empty() { b".".to_vec() } else { bytes }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_prefix_counts() {
        let maps = [("/src", "a"), ("/src/lib", "b"), ("/src/li", "c"), ("gone", "")];
        let file_prefix_map = maps.map(|(old, new)| (old.into(), new.into())).to_vec();
        let options = Options { file_prefix_map, ..Options::default() };
        let recorded = |path: &str| String::from_utf8(recorded_path(Path::new(path), &options)).unwrap();
        assert_eq!(recorded("/src/lib/x.si"), "b/x.si");
        assert_eq!(recorded("/src/x.si"), "a/x.si");
        assert_eq!(recorded("other/x\0.si"), "other/x.si");
        assert_eq!(recorded("gone"), ".");
    }
}
