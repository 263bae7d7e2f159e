//! `#pragma` and `_Pragma`. Those that change nothing in a program's meaning are ignored.

use super::directives::{Followed, Mistake};
use super::files::Event;
use super::macros::{Macro, MacroKind};
use super::{Host, Preprocessor};
use crate::front::c::lex::{Kind, Token};
use crate::support::source::Span;

/// What a body must know of the text before it, besides its macros.
#[derive(Clone, Copy, Default)]
pub struct Pragmas {
    /// The greatest alignment of a member, or zero for any.
    pub packing: u32,
    /// Whether symbols are hidden, if a pragma has said.
    pub is_hidden: Option<bool>,
    pub(super) time: u64,
}

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, name: Token) -> Followed {
        let mut expect = |kind: Kind, wanted| {
            let token = self.unexpanded();
            self.is_in_pragma = true;
            let token = self.expand_from(token);
            self.is_in_pragma = false;
            if token.kind == kind { Ok(token) } else { Err(self.unexpected(token, wanted)) }
        };
        expect(Kind::LeftParen, "`(`")?;
        let string = expect(Kind::String, "a string")?;
        expect(Kind::RightParen, "`)`")?;
        let (mut text, mut bytes) =
            (Vec::new(), self.text(string).iter().copied().skip_while(|&byte| byte != b'"').skip(1));
        while let Some(byte) = bytes.next().filter(|&byte| byte != b'"') {
            let escaped = if byte == b'\\' { bytes.next() } else { None };
            text.extend((!matches!(escaped, Some(b'"' | b'\\'))).then_some(byte).into_iter().chain(escaped));
        }
        self.pragma(&text, name)
    }

    pub(super) fn pragma(&mut self, text: &[u8], name: Token) -> Followed {
        let words = text.split(|byte| b" \t(),\"".contains(byte)).filter(|word| !word.is_empty());
        let words: Vec<&[u8]> = words.collect();
        let refuse = |reason| Err(Mistake::new(name, format!("`#pragma {}` {reason}", text.escape_ascii())));
        let is_ordered =
            matches!(words[..], [b"pack" | b"push_macro" | b"pop_macro", ..] | [b"GCC", b"visibility", ..]);
        match (&words[..], matches!(self.host, Host::Body(_))) {
            ([b"GCC", b"error", ..], _) => return refuse("stops the compile"),
            ([b"weak" | b"redefine_extname" | b"scalar_storage_order" | b"ms_struct", ..], _) => {
                return refuse("is not supported");
            }
            (_, true) if is_ordered => return refuse("cannot be written as `_Pragma` within a function"),
            (_, true) => return Ok(()),
            ([b"once"], _) => {
                self.files().note_read_once();
                return Ok(());
            }
            ([b"push_macro", target], _) => {
                let target = self.names.intern(target);
                let definition = self.macro_named(target);
                self.files().pushed_macros.entry(target).or_default().push(definition);
                return Ok(());
            }
            ([b"pop_macro", target], _) => {
                let target = self.names.intern(target);
                if let Some(definition) = self.files().pushed_macros.get_mut(&target).and_then(Vec::pop) {
                    let undefined = Macro::new(target, MacroKind::Undefined, Span::default());
                    self.macros.add(self.names, definition.unwrap_or(undefined));
                }
                return Ok(());
            }
            ([b"pack", arguments @ ..], _) if self.pack(arguments).is_none() => return refuse("is not understood"),
            ([b"GCC", b"visibility", b"push", kind], _) => {
                let outer = self.pragmas.is_hidden.replace(matches!(*kind, b"hidden" | b"internal"));
                self.files().pushed_visibilities.push(outer);
            }
            ([b"GCC", b"visibility", b"pop"], _) => {
                self.pragmas.is_hidden = self.files().pushed_visibilities.pop().flatten()
            }
            _ => {}
        }
        self.files().log(Event::Pragma { position: name.spot.site, text: text.into() });
        Ok(())
    }

    fn pack(&mut self, arguments: &[&[u8]]) -> Option<()> {
        let number = |word: &[u8]| str::from_utf8(word).ok()?.parse::<u32>().ok();
        let (words, alignment) = match arguments {
            [] => (arguments, Some(0)),
            [words @ .., last] if let Some(alignment) = number(last) => (words, Some(alignment)),
            words => (words, None),
        };
        let (current, pushed) = (self.pragmas.packing, &mut self.files().pushed_packings);
        match words {
            _ if alignment.is_some_and(|it| !matches!(it, 0 | 1 | 2 | 4 | 8 | 16)) => return None,
            [] => {}
            [b"push", label @ ..] if label.len() < 2 => pushed.push((label.concat(), current)),
            [b"pop", label @ ..] if label.len() < 2 => {
                let found = pushed.iter().rposition(|(known, _)| label.iter().all(|label| label == known))?;
                let outer = pushed.drain(found..).next()?.1;
                self.pragmas.packing = outer;
            }
            _ => return None,
        }
        self.pragmas.packing = alignment.unwrap_or(self.pragmas.packing);
        Some(())
    }
}
