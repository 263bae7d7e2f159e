//! Cuts a failing program down while it still fails.

use crate::reference::parse;
use crate::reference::tree::{Piece, Span};

/// A bound on the calls of `still_fails`, each of which may compile and run a program.
const MOST_TRIES: u32 = 20_000;

pub fn shrink(source: &str, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let mut source = source.to_string();
    let mut tries = 0;
    loop {
        let before = source.len();
        // Statements go first: most expressions then go with them.
        for piece in [Piece::Optional, Piece::Optional, Piece::Expression] {
            let mut edits = candidates(&source, piece);
            while let Some((span, text)) = edits.pop().filter(|_| tries < MOST_TRIES) {
                let smaller = format!("{}{text}{}", &source[..span.start], &source[span.end..]);
                tries += 1;
                if parse(&smaller).is_ok() && still_fails(&smaller) {
                    source = smaller;
                    edits = candidates(&source, piece);
                    edits.retain(|(other, _)| other.end <= span.start + text.len());
                }
            }
        }
        if source.len() == before {
            return source
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| line.trim_end().to_string() + "\n")
                .collect();
        }
    }
}

/// Shorter texts for each piece of this kind. From the back, they run from late pieces to early ones, and from
/// outer to inner, so uses go before their declarations.
fn candidates(source: &str, wanted: Piece) -> Vec<(Span, String)> {
    let pieces = parse(source).expect("only programs that parse are kept").pieces;
    let mut edits = Vec::new();
    for (index, (_, span)) in pieces.iter().enumerate().filter(|(_, (piece, _))| *piece == wanted) {
        // A piece comes straight after those inside it.
        let inside = pieces[..index].iter().rev().take_while(|(_, inner)| inner.start >= span.start);
        let mut texts: Vec<&str> = if wanted == Piece::Optional {
            let blocks = inside.filter(|(piece, _)| *piece == Piece::Block).take(3);
            blocks.map(|(_, block)| source[block.start + 1..block.end - 1].trim()).chain([""]).collect()
        } else {
            inside.take(12).map(|(_, inner)| &source[inner.clone()]).chain(["true", "false", "1", "0"]).collect()
        };
        texts.retain(|text| text.len() < span.len());
        edits.extend(texts.into_iter().map(|text| (span.clone(), text.to_string())));
    }
    edits
}
