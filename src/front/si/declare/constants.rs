//! Scalar constants. Each is evaluated after those that it names, depth first.

use super::declarer::Declarer;
use crate::front::si::check::Meaning;
use crate::front::si::check::name_table::Key;
use crate::front::si::syntax::Role;
use crate::front::si::syntax::outline::{Initialiser, Shape, ValueItem};
use crate::support::source::{File, Problem, Span, excerpt};

pub fn declare(declarer: &mut Declarer, items: &[ValueItem]) {
    let count = declarer.top_level.values.len();
    let mut search = Search { items, is_open: vec![false; count], stack: (0..count).rev().collect() };
    while let Some(&entry) = search.stack.last() {
        let Some((item, expression)) = search.pending_constant(*declarer.top_level.values.value_mut(entry)) else {
            search.stack.pop();
            continue;
        };
        let file = declarer.sources.file_at(expression.start);
        let mut is_valid = !declarer.workspace.has_enough_problems() && declarer.parse(file, expression, "`;`");
        if is_valid && !std::mem::replace(&mut search.is_open[entry], true) {
            let waiting = search.stack.len();
            is_valid = search.push_needed(declarer, file);
            if is_valid && search.stack.len() > waiting {
                continue;
            }
        }
        let ty = declarer.scalar_type(file, item.ty.name);
        let bits = if is_valid { declarer.evaluate(file, ty) } else { None };
        *declarer.top_level.values.value_mut(entry) =
            bits.map_or(Meaning::Error, |bits| Meaning::Constant { ty, bits });
    }
}

/// Both lists hold indices into the table of values.
struct Search<'a> {
    items: &'a [ValueItem],
    /// Whether each constant has begun to wait for others.
    is_open: Vec<bool>,
    stack: Vec<usize>,
}

impl Search<'_> {
    /// The item and its expression, if `meaning` is a scalar constant that has no value yet.
    fn pending_constant(&self, meaning: Meaning) -> Option<(ValueItem, Span)> {
        let Meaning::Pending(index) = meaning else { return None };
        let item = self.items[index];
        let Initialiser::Expression(span) = item.initialiser else { return None };
        (item.is_constant && matches!(item.ty.shape, Shape::Scalar)).then_some((item, span))
    }

    /// Pushes the pending constants that the expression parsed last names. It fails if one of them waits for it.
    fn push_needed(&mut self, declarer: &mut Declarer, file: File) -> bool {
        let names = declarer.workspace.parser.nodes.iter().filter(|node| node.role == Role::Variable);
        for name in names.map(|node| node.token()) {
            let found = declarer.top_level.values.find(Key::at(file, name));
            match found.filter(|&(_, &meaning)| self.pending_constant(meaning).is_some()) {
                Some((needed, _)) if self.is_open[needed] => {
                    let message = format!("the constant `{}` depends on itself", excerpt(name.text(file)));
                    declarer.workspace.problems.push(Problem::new(name.span(file), message));
                    return false;
                }
                Some((needed, _)) => self.stack.push(needed),
                None => {}
            }
        }
        true
    }
}
