//! From an outline to the meaning of each top-level name, and to the module's functions and globals.

mod data;
mod declarer;
mod functions;
mod globals;
mod order;
mod plain;
mod structs;

use self::declarer::Declarer;
use super::body::Workspace;
use super::check::{Meaning, TopLevel};
use super::syntax::outline::{Outline, ValueItem};
use crate::ir::Module;
use crate::support::source::{Sources, Span};

/// Adds what `outline` declares to `module` and `top_level`, and the text of each new function to `bodies`. Problems
/// are left in the workspace.
pub fn declare(
    workspace: &mut Workspace,
    outline: &mut Outline,
    sources: &Sources,
    module: &mut Module,
    top_level: &mut TopLevel,
    bodies: &mut Vec<Span>,
) {
    workspace.checker.clear();
    top_level.reset(module.functions.len());
    let declarer = &mut Declarer { workspace, sources, module, top_level, global_bytes: 0 };
    name_values(declarer, &outline.values);
    let structs = structs::name_all(declarer, &outline.structs);
    order::declare(declarer, &outline.values, &structs);
    globals::declare(declarer, &outline.values);
    functions::declare(declarer, outline, bodies);
    outline.drop_functions_if_many();
}

/// Values may refer to each other in any order, so all are named before any is worked out.
fn name_values(declarer: &mut Declarer, items: &[ValueItem]) {
    for (index, item) in items.iter().enumerate() {
        let key = declarer.key(item.name);
        match declarer.top_level.values.get(key) {
            Some(_) => declarer.redeclared(item.name),
            None => declarer.top_level.values.push(key, Meaning::Pending(index)),
        }
    }
}
