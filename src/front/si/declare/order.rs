//! Constants and structs may name each other in any order. Each is worked out after those that it names, depth first.

use super::declarer::Declarer;
use super::{globals, structs};
use crate::front::name_table::Key;
use crate::front::si::check::Meaning;
use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::outline::{Form, Initialiser, StructItem, TypeItem, ValueItem};
use crate::front::si::syntax::{Kind, Token};
use crate::support::source::{File, Problem, Span, excerpt};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    NotBegun,
    /// It waits for others.
    Open,
    Done,
}

/// A *node* is an index into the table of values, or past those into that of structs.
struct Search<'a> {
    values: &'a [ValueItem],
    structs: &'a [&'a StructItem],
    progress: Vec<Progress>,
    stack: Vec<usize>,
}

/// `structs` are in the order of their table.
pub fn declare(declarer: &mut Declarer, values: &[ValueItem], structs: &[&StructItem]) {
    let value_count = declarer.top_level.values.len();
    let count = value_count + structs.len();
    let mut search =
        Search { values, structs, progress: vec![Progress::NotBegun; count], stack: (0..count).rev().collect() };
    while let Some(&node) = search.stack.last() {
        let constant = (node < value_count).then(|| search.constant(*declarer.top_level.values.value_mut(node)));
        if search.progress[node] == Progress::Done || constant.is_some_and(|item| item.is_none()) {
            search.stack.pop();
            continue;
        }
        let mut is_valid = !declarer.workspace.has_enough_problems();
        if is_valid && std::mem::replace(&mut search.progress[node], Progress::Open) == Progress::NotBegun {
            let waiting = search.stack.len();
            is_valid = search.push_needed(declarer, node, constant.flatten()).is_some();
            if is_valid && search.stack.len() > waiting {
                continue;
            }
        }
        search.progress[node] = Progress::Done;
        if let Some(Some(item)) = constant {
            let meaning = is_valid.then(|| globals::value(declarer, item)).flatten();
            *declarer.top_level.values.value_mut(node) = meaning.unwrap_or(Meaning::Error);
        } else if is_valid && let Some(record) = structs::lay_out(declarer, structs[node - value_count]) {
            *declarer.top_level.structs.names.value_mut(node - value_count) = record;
        }
    }
}

impl<'a> Search<'a> {
    /// The item, if `meaning` is a scalar or struct constant that has no value yet.
    fn constant(&self, meaning: Meaning) -> Option<&'a ValueItem> {
        let Meaning::Pending(index) = meaning else { return None };
        Some(&self.values[index]).filter(|item| item.is_constant && item.ty.form == Form::Named)
    }

    /// Pushes what `node` names, which is `constant` or else a struct. It fails if one of those waits for it.
    fn push_needed(&mut self, declarer: &mut Declarer, node: usize, constant: Option<&ValueItem>) -> Option<()> {
        let Some(item) = constant else {
            let fields = &self.structs[node - declarer.top_level.values.len()].fields;
            return fields.iter().try_for_each(|field| self.push_type(declarer, field.ty));
        };
        self.push_type(declarer, item.ty)?;
        if let Initialiser::Expression(span) = item.initialiser { self.push_names(declarer, span) } else { Some(()) }
    }

    fn push_type(&mut self, declarer: &mut Declarer, ty: TypeItem) -> Option<()> {
        let file = declarer.sources.file_at(ty.name.start);
        if !matches!(ty.form, Form::Slice { .. }) {
            self.push(declarer, file, ty.name, true)?;
        }
        let Form::Bracketed(text) = ty.form else { return Some(()) };
        self.push_names(declarer, Span::new(ty.name.span(file).end(), text.end()))
    }

    /// Goes by the tokens alone, so that a large constant need never be parsed.
    fn push_names(&mut self, declarer: &mut Declarer, span: Span) -> Option<()> {
        let (file, mut before) = (declarer.sources.file_at(span.start), Kind::End);
        Pieces::new(file, span, Cut::Nowhere).lex_next(&mut declarer.workspace.tokens);
        let mut follows_as = false;
        for at in 1..declarer.workspace.tokens.len() {
            let (token, after) = (declarer.workspace.tokens[at - 1], declarer.workspace.tokens[at].kind);
            let is_field =
                before == Kind::Dot || (after == Kind::Colon && matches!(before, Kind::LeftBrace | Kind::Comma));
            let is_as = ends_operand(before) && !follows_as && token.is_word(file, "as");
            if token.kind == Kind::Name && !(is_field || is_as || follows_as) {
                self.push(declarer, file, token, after == Kind::LeftBrace)?;
            }
            (before, follows_as) = (token.kind, is_as);
        }
        Some(())
    }

    fn push(&mut self, declarer: &mut Declarer, file: File, name: Token, is_struct: bool) -> Option<()> {
        let (top_level, key) = (&declarer.top_level, Key::at(file, name));
        let found = if is_struct {
            top_level.structs.names.find(key).map(|(index, _)| top_level.values.len() + index)
        } else {
            top_level.values.find(key).filter(|&(_, &meaning)| self.constant(meaning).is_some()).map(|(index, _)| index)
        };
        match found.map(|node| (node, self.progress[node])) {
            Some((_, Progress::Open)) => return declarer.refuse(circle(file, name, is_struct)),
            Some((node, Progress::NotBegun)) => self.stack.push(node),
            _ => {}
        }
        Some(())
    }
}

fn ends_operand(kind: Kind) -> bool {
    use Kind::{False, Float, Int, Name, RightBrace, RightBracket, RightParen, True};
    kind.is_integer_literal()
        || matches!(kind, Name | Float | True | False | Int | RightParen | RightBracket | RightBrace)
}

#[cold]
fn circle(file: File, name: Token, is_struct: bool) -> Problem {
    let (span, name) = (name.span(file), excerpt(name.text(file)));
    if !is_struct {
        return Problem::new(span, format!("the constant `{name}` depends on itself"));
    }
    Problem::new(span, format!("the struct `{name}` holds itself, or needs its own layout"))
        .with_help(format!("keep them in an array of `{name}`, and hold an index into that"))
}
