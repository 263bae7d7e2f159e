//! Prints types, structs and the signatures of functions.

use std::fmt::{self, Display};

use super::spelling::{STRUCT_SUFFIX, needs_struct_suffix};
use crate::ir::{FunctionId, Linkage, Module, Name, ParameterKind, ShapeId, ShapeKind, Type};
use crate::support::source::Sources;

/// All of a function's text up to its body.
pub fn signature(module: &Module, sources: &Sources, id: FunctionId) -> impl Display {
    fmt::from_fn(move |f| {
        let declaration = &module.functions[id];
        let prefix = match declaration.linkage {
            Linkage::Exported if module.main != Some(id) => "pub ",
            Linkage::Imported | Linkage::RuntimeImport => "extern ",
            _ => "",
        };
        write!(f, "{prefix}fn {}(", declaration.name.text(sources))?;
        let (shape, access) = (|id| shape(module, sources, id), |writable| if writable { "" } else { "const " });
        let (fixed, is_variadic) = module.fixed_parameters_of(id);
        let written = fixed.iter().filter(|parameter| parameter.kind.begins_source_parameter());
        for (position, parameter) in written.enumerate() {
            let name = parameter.name.text(sources);
            write!(f, "{}{name}{}", if position == 0 { "" } else { ", " }, if name.is_empty() { "" } else { ": " })?;
            match parameter.kind {
                ParameterKind::Array { element, writable, len } => {
                    write!(f, "[{}{}", access(writable), shape(element))?;
                    len.map_or(Ok(()), |len| write!(f, "; {len}"))?;
                    f.write_str("]")?;
                }
                ParameterKind::Reference { record, writable } => write!(f, "&{}{}", access(writable), shape(record))?,
                ParameterKind::Pointer { .. } => write!(f, "{}", Type::Ptr)?,
                _ => write!(f, "{}", shape(parameter.shape()))?,
            }
        }
        if is_variadic {
            f.write_str(", ...")?;
        }
        let returned = module.returned_by(id);
        if returned == ShapeId::of(Type::Void) { f.write_str(")") } else { write!(f, "): {}", shape(returned)) }
    })
}

pub fn struct_declaration(module: &Module, sources: &Sources, record: ShapeId) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "struct {} {{", shape(module, sources, record))?;
        for (position, field) in module.shapes[record].fields().iter().enumerate() {
            let separator = if position == 0 { "" } else { "," };
            write!(f, "{separator} {}: {}", field.name.text(sources), shape(module, sources, field.shape))?;
        }
        f.write_str(" }")
    })
}

pub fn shape(module: &Module, sources: &Sources, id: ShapeId) -> impl Display {
    fmt::from_fn(move |f| {
        let (lengths, innermost) = module.shapes.dimensions(id);
        lengths.iter().try_for_each(|_| f.write_str("["))?;
        match module.shapes[innermost].kind {
            ShapeKind::Scalar(ty) => write!(f, "{ty}")?,
            ShapeKind::Record { name, .. } if name == Name::default() => {
                write!(f, "bytes.{}", module.shapes[innermost].size)?;
            }
            ShapeKind::Record { name, .. } => {
                let name = name.text(sources);
                write!(f, "{name}{}", if needs_struct_suffix(name) { STRUCT_SUFFIX } else { "" })?;
            }
            ShapeKind::Array { .. } => unreachable!("`dimensions` goes through every array"),
        }
        lengths.iter().rev().try_for_each(|len| write!(f, "; {len}]"))
    })
}
