//! Rewrites what clap cannot parse into what it can: response files, and gcc's long options with one dash.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::failure::Failure;

/// Ends a cycle of response files. gcc has the same limit.
const MAX_RESPONSE_FILES: usize = 2000;

/// gcc's spelling of each flag, and sic's.
const FLAGS: [(&str, &str); 3] = [("-MD", "--deps"), ("-MMD", "--own-deps"), ("-MP", "--deps-phony")];

/// The same for options with a value, which may be joined on as in `-MFa.d`.
const WITH_VALUES: [(&str, &str); 5] = [
    ("-march=", "--march"),
    ("-MF", "--deps-file"),
    ("-MT", "--deps-target"),
    ("-MQ", "--deps-quoted-target"),
    ("-ffile-prefix-map=", "--file-prefix-map"),
];

/// The arguments for clap. The first is the command's name.
pub fn normalized(arguments: impl DoubleEndedIterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut words = expanded(arguments)?;
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        *word = to_long_option(std::mem::take(word));
    }
    Ok(words)
}

/// The command's name, and its arguments with the words of each response file in its place.
pub fn expanded(arguments: impl DoubleEndedIterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut unread: Vec<OsString> = arguments.rev().collect();
    let mut words: Vec<OsString> = unread.pop().into_iter().collect();
    let mut response_files = 0;
    while let Some(word) = unread.pop() {
        if word == "--" {
            words.push(word);
            words.extend(unread.drain(..).rev());
        } else if let Some(name) = word.as_bytes().strip_prefix(b"@") {
            let path = Path::new(OsStr::from_bytes(name));
            response_files += 1;
            if response_files > MAX_RESPONSE_FILES {
                return Err(Failure::Usage(format!("too many response files: does {} name itself?", path.display())));
            }
            match fs::read(path) {
                Ok(text) => unread.extend(split(&text).into_iter().rev()),
                // As with gcc, the word then stands for itself, such as a path under `@scope/`.
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => words.push(word),
                Err(error) => return Err(Failure::io("read", path, &error)),
            }
        } else {
            words.push(word);
        }
    }
    Ok(words)
}

fn to_long_option(word: OsString) -> OsString {
    if let Some((_, long)) = FLAGS.iter().find(|(flag, _)| word == *flag) {
        return long.into();
    }
    for (prefix, long) in WITH_VALUES {
        match word.as_bytes().strip_prefix(prefix.as_bytes()) {
            Some([]) => return long.into(),
            Some(value) => return OsString::from_vec([long.as_bytes(), b"=", value].concat()),
            None => {}
        }
    }
    word
}

/// Splits a response file into words by gcc's rules, which are not the shell's: a backslash escapes any character,
/// inside either kind of quote too.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut open_quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        if open_quote.is_none() && byte.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => word.extend(bytes.next()),
            b'\'' | b'"' if open_quote.is_none() => open_quote = Some(byte),
            _ if open_quote == Some(byte) => open_quote = None,
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn response_files_quote_as_gcc_does() {
        let words = super::split(b" a\\ b\r\n'c \"d' \"e\\\"\"f '' #g\\");
        assert_eq!(words, ["a b", "c \"d", "e\"f", "", "#g"]);
    }
}
