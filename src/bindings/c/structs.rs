//! The definitions of structs, which several headers may share.

use std::fmt::Write as _;
use std::io::{self, Write};

use foldhash::HashSet;

use super::library_names::Library;
use super::{declare, is_reserved};
use crate::bindings::exports::{Interface, Scope, Struct};

/// Followed by a struct's name, a macro that says that a header has made the name a `typedef`.
pub const TYPEDEF_MARK: &str = "SI_TYPEDEF_";

/// Its alias is a `typedef` in every case, so that the rest of the header has one name for it.
pub fn write(interface: &Interface, record: &Struct, library: &Library, out: &mut impl Write) -> io::Result<()> {
    let (Struct { name, alias, .. }, fields) = (record, fields(interface, record));
    // Only the same struct has the same guard. Another of its name is a redefinition, which the compiler reports.
    let guard = format!("SI_STRUCT_{name}_{:016X}", fingerprint(&fields));
    writeln!(out, "#ifndef {guard}\n#define {guard}")?;
    let aliased = format!("typedef struct {alias} {alias};\nstruct {alias} {{");
    if is_reserved(name) {
        writeln!(out, "{aliased}")?;
    } else {
        write!(out, "#if !defined {name}")?;
        for declaration in library.declarations(name) {
            write!(out, " \\\n    && !({})", declaration.condition())?;
        }
        writeln!(out, "\ntypedef struct {name} {alias};")?;
        if !record.is_function_name {
            writeln!(out, "typedef struct {name} {name};\n#define {TYPEDEF_MARK}{name}")?;
        }
        writeln!(out, "struct {name} {{\n#else\n{aliased}\n#endif")?;
    }
    writeln!(out, "{fields}}};\n#endif\n")
}

/// The text depends on this struct alone, as it makes the guard.
fn fields(interface: &Interface, record: &Struct) -> String {
    let fields = || interface.fields(record);
    // In C++, a field may not have the name of a type that its struct uses.
    let held = fields().filter_map(|(_, shape)| interface.record(interface.dimensions(shape).1));
    let types: HashSet<&str> = held.map(|held| &*held.alias).collect();
    let mut names = Scope::new(fields().map(|(name, _)| name).chain(types.iter().copied()));
    let mut text = String::new();
    for (name, shape) in fields() {
        let (plain, aliased) = (declare(interface, shape, name), declare(interface, shape, &names.alias(name)));
        let _ = if is_reserved(name) || types.contains(name) {
            writeln!(text, "    {aliased};")
        } else {
            writeln!(text, "#if !defined {name}\n    {plain};\n#else\n    {aliased};\n#endif")
        };
    }
    text
}

/// FNV-1a, which unlike the hashes of maps is the same in every build.
fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
