//! Follows a program's `import`s.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::syntax::outline::Outline;
use crate::front::front_end::too_much_source;
use crate::support::crew::Crew;
use crate::support::escape::unescape;
use crate::support::source::{Loader, MAX_PROBLEMS, MAX_SOURCE_BYTES, Problem, Source, Sources, Span};

/// Adds each file that `outline` imports, directly or not, to `sources` and to `outline`, once.
pub fn load(outline: &mut Outline, sources: &mut Sources, root: usize, loader: &mut dyn Loader, crew: &mut Crew) {
    if outline.imports.is_empty() {
        return;
    }
    let mut loaded = HashSet::<PathBuf>::from_iter([sources.all()[root].identity().to_owned()]);
    let mut asked = HashSet::default();
    let mut next = 0;
    while let Some(&import) = outline.imports.get(next)
        && outline.problems.len() <= MAX_PROBLEMS
    {
        next += 1;
        if !asked.insert((sources.index_at(import.start), sources.slice(import).to_vec())) {
            continue;
        }
        match fetch(sources, import, loader) {
            Ok(source) if !loaded.insert(source.identity().to_owned()) => {}
            Ok(source) if sources.end() as usize + source.text().len() > MAX_SOURCE_BYTES => {
                return outline.problems.push(too_much_source(import));
            }
            Ok(source) => {
                let file = sources.add(source);
                outline.add(sources.file(file), crew);
            }
            Err(problem) => outline.problems.push(problem),
        }
    }
}

fn fetch(sources: &Sources, import: Span, loader: &mut dyn Loader) -> Result<Source, Problem> {
    let mut bytes = Vec::new();
    unescape(sources.slice(import), &mut bytes)
        .map_err(|_| Problem::new(import, "unknown escape in this path").with_help("separate folders with `/`"))?;
    let path = String::from_utf8(bytes).map_err(|_| Problem::new(import, "this path is not valid UTF-8"))?;
    let importer = sources.all()[sources.index_at(import.start)].name();
    let refuse = |error: io::Error| {
        let problem = Problem::new(import, format!("cannot import `{}`: {error}", path.escape_debug()));
        let help = "the path is relative to this file, or to a folder given with `-I`";
        if error.kind() == io::ErrorKind::NotFound { problem.with_help(help) } else { problem }
    };
    loader.load(importer, Path::new(&path)).map_err(refuse)
}
