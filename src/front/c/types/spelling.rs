//! Types as messages show them.

use super::{BASICS, Length, Ty, TypeKind, Types};
use crate::front::c::lex::Names;
use crate::support::source::excerpt;

/// Pointers, arrays and functions that are deeper than this are left out.
const DEEPEST: usize = 8;

impl Types {
    /// In backquotes. The parameters of a function are left out.
    pub fn spell(&self, mut ty: Ty, names: &Names) -> String {
        let qualifiers = |ty: Ty| {
            let all = [(Ty::CONST, "const "), (Ty::VOLATILE, "volatile "), (Ty::ATOMIC, "_Atomic ")];
            all.iter().filter(|(bit, _)| ty.has(*bit)).map(|(_, word)| *word).collect::<String>()
        };
        let mut declarator = String::new();
        for _ in 0..DEEPEST {
            let bound = |inner: String| if inner.starts_with('*') { format!("({})", inner.trim_end()) } else { inner };
            let base = match self[ty].kind {
                TypeKind::Pointer(target) => {
                    (declarator, ty) = (format!("*{}{declarator}", qualifiers(ty)), target);
                    continue;
                }
                TypeKind::Array(element, length) => {
                    let length = if let Length::Known(count) = length { count.to_string() } else { String::new() };
                    (declarator, ty) = (format!("{}[{length}]", bound(declarator)), element.with(ty.qualifiers()));
                    continue;
                }
                TypeKind::Function(function) => {
                    let parameters = if self.parameters_of(function).is_empty() { "()" } else { "(...)" };
                    (declarator, ty) = (bound(declarator) + parameters, function.result);
                    continue;
                }
                TypeKind::Basic => BASICS[self.plain(ty).index()].0.into(),
                TypeKind::Enum => "enum".into(),
                TypeKind::Record(index) => {
                    let record = &self.records[index as usize];
                    let tag = record.tag.map_or("{...}".into(), |tag| excerpt(names.text(tag)));
                    format!("{} {tag}", if record.is_union { "union" } else { "struct" })
                }
            };
            return format!("`{}`", format!("{}{base} {declarator}", qualifiers(ty)).trim_end());
        }
        format!("`... {}`", declarator.trim_end())
    }
}
