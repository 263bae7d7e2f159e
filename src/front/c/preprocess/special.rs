//! The macros that no text defines.

use std::time::{SystemTime, UNIX_EPOCH};

use super::macros::{Macro, MacroKind, Special};
use super::{Host, Preprocessor};
use crate::front::c::lex::{Kind, Token};
use crate::support::source::Span;

const SPECIALS: [(&str, Special); 14] = [
    ("__FILE__", Special::File),
    ("__FILE_NAME__", Special::FileName),
    ("__BASE_FILE__", Special::BaseFile),
    ("__LINE__", Special::Line),
    ("__COUNTER__", Special::Counter),
    ("__INCLUDE_LEVEL__", Special::IncludeLevel),
    ("__DATE__", Special::Date),
    ("__TIME__", Special::Time),
    ("_Pragma", Special::Pragma),
    ("__has_include", Special::Test),
    ("__has_include_next", Special::Test),
    ("__has_attribute", Special::Test),
    ("__has_builtin", Special::Test),
    ("__has_c_attribute", Special::Test),
];

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

impl Preprocessor<'_> {
    pub(super) fn define_specials(&mut self) {
        for (name, special) in SPECIALS {
            let name = self.names.intern(name.as_bytes());
            self.macros.add(self.names, Macro::new(name, MacroKind::Special(special), Span::default()));
        }
        self.files().counter_name = self.names.intern(b"__COUNTER__");
        let now = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs());
        self.pragmas.time = self.files().options.time.unwrap_or_else(now);
    }

    /// What `name` stands for, if anything.
    #[inline(never)]
    pub(super) fn special(&mut self, special: Special, name: Token) -> Option<Token> {
        let (sources, time) = (self.sources(), self.pragmas.time);
        let number =
            |data: u32| Some(Token { kind: Kind::Integer, data, flags: name.flags & Token::AFTER_SPACE, ..name });
        let path = |file: usize| sources.all()[file].name();
        let file = || path(sources.line_at(name.spot.site).0);
        let text = match special {
            Special::Test => return Some(name),
            // In an argument, it waits until that has been put in its place.
            Special::Pragma if self.scratch.stacks.is_in_argument() || self.is_in_directive || self.is_in_pragma => {
                return Some(name);
            }
            Special::Pragma => {
                let outcome = self.pragma_operator(name);
                self.note(outcome);
                return None;
            }
            Special::Line => return number(sources.line_at(name.spot.site).1),
            Special::IncludeLevel => {
                let includer = |position: &u32| sources.origin(sources.index_at(*position)).included_at;
                return number(std::iter::successors(Some(name.spot.site), includer).count() as u32 - 1);
            }
            Special::Counter => {
                let Host::Outline(files) = &mut self.host else {
                    self.complain(name.spot, "`__COUNTER__` must be written whole, not pasted together");
                    return number(0);
                };
                files.counter += 1;
                return number(files.counter - 1);
            }
            Special::File => file().as_os_str().as_encoded_bytes().to_vec(),
            Special::FileName => file().file_name().unwrap_or_default().as_encoded_bytes().to_vec(),
            Special::BaseFile => path(0).as_os_str().as_encoded_bytes().to_vec(),
            Special::Date => date(time / SECONDS_PER_DAY).into(),
            Special::Time => format!("{:02}:{:02}:{:02}", time / 3600 % 24, time / 60 % 60, time % 60).into(),
        };
        Some(self.made_token(Kind::String, &quoted(&text), name))
    }
}

/// `text` as a string literal.
pub(super) fn quoted(text: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            ..b' ' => literal.extend(format!("\\{byte:03o}").bytes()),
            _ => literal.push(byte),
        }
    }
    literal.push(b'"');
    literal
}

/// The day that is so many after the first of 1970, as in `Jan  1 1970`.
fn date(mut days: u64) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    for (year, month) in (1970..=9999u32).flat_map(|year| (0..MONTHS.len()).map(move |month| (year, month))) {
        let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        match days.checked_sub([31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month]) {
            Some(rest) => days = rest,
            None => return format!("{} {:2} {year}", MONTHS[month], days + 1),
        }
    }
    "??? ?? ????".into()
}
