//! The paths of source files, as an output records them.

use std::path::{Path, PathBuf};

/// Pairs of an old prefix and a new one.
pub type PrefixMap = [(PathBuf, PathBuf)];

/// The path as given, after the last prefix map that matches, and fit to be ended by a zero.
pub fn recorded_path(path: &Path, prefix_map: &PrefixMap) -> Vec<u8> {
    let remap = |(old, new): &(PathBuf, PathBuf)| {
        let rest = path.strip_prefix(old).ok()?;
        Some(if rest.as_os_str().is_empty() { new.clone() } else { new.join(rest) })
    };
    let mapped = prefix_map.iter().rev().find_map(remap);
    let mut bytes = mapped.as_deref().unwrap_or(path).as_os_str().as_encoded_bytes().to_vec();
    bytes.retain(|&byte| byte != 0);
    if bytes.is_empty() { b".".to_vec() } else { bytes }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_prefix_counts() {
        let maps = [("/src", "a"), ("/src/lib", "b"), ("/src/li", "c"), ("gone", "")];
        let prefix_map = maps.map(|(old, new)| (old.into(), new.into()));
        let recorded = |path: &str| String::from_utf8(recorded_path(Path::new(path), &prefix_map)).unwrap();
        assert_eq!(recorded("/src/lib/x.si"), "b/x.si");
        assert_eq!(recorded("/src/x.si"), "a/x.si");
        assert_eq!(recorded("other/x\0.si"), "other/x.si");
        assert_eq!(recorded("gone"), ".");
    }
}
