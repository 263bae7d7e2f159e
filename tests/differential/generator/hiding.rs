//! Gives some of a program's own things the names of built-ins, which they then hide.

use fastrand::Rng;

use crate::reference::lexer;

/// The first letters of generated names, and the built-in names that share their name space. Fields have none.
const NAME_SPACES: [(&str, &[&str]); 4] = [
    ("gKpvasi", &["inf", "nan"]),
    ("f", &["popcount", "clz", "ctz", "trunc", "copysign"]),
    ("S", &["sbyte", "short", "ushort"]),
    ("m", &[]),
];

/// A thing may take a name from another name space, or one from its own that the program never mentions.
pub fn hide_built_ins(rng: &mut Rng, source: &str) -> String {
    let spans = lexer::tokens(source).expect("generated programs have only valid tokens");
    let tokens: Vec<&str> = spans.iter().map(|span| &source[span.clone()]).collect();
    let mut renamed: Vec<(&str, &str)> = Vec::new();
    for (letters, own) in NAME_SPACES {
        let is_generated = |token: &&str| {
            token.strip_prefix(|first| letters.contains(first)).is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let names: Vec<&str> = tokens.iter().copied().filter(is_generated).collect();
        let all = NAME_SPACES.iter().flat_map(|(_, built_ins)| built_ins.iter()).chain(&["struct"]);
        for &built_in in all {
            let renames = if own.contains(&built_in) { !tokens.contains(&built_in) } else { rng.u8(..4) == 0 };
            if renames {
                renamed.extend(rng.choice(&names).map(|&name| (name, built_in)));
            }
        }
    }
    let (mut text, mut copied) = (String::new(), 0);
    for (span, token) in spans.iter().zip(tokens) {
        if let Some((_, built_in)) = renamed.iter().find(|(name, _)| *name == token) {
            text.extend([&source[copied..span.start], built_in]);
            copied = span.end;
        }
    }
    text + &source[copied..]
}
