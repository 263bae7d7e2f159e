//! The names that the standard headers declare. The preprocessor can find a macro, but only a list can find these.

use rustc_hash::FxHashMap;

const NAMES: &str = include_str!("library_names.txt");
const TAGS: &str = include_str!("library_tags.txt");

/// One way in which a name comes to be declared.
pub struct Declaration {
    /// A macro that the header defines.
    header: &'static str,
    dialect: &'static str,
    library: &'static str,
}

pub struct Library(FxHashMap<&'static str, Vec<Declaration>>);

impl Library {
    /// The names that a function cannot take.
    pub fn for_functions() -> Library {
        Library::read(&[NAMES])
    }

    pub fn for_structs() -> Library {
        Library::read(&[NAMES, TAGS])
    }

    fn read(tables: &[&'static str]) -> Library {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for line in tables.iter().flat_map(|table| table.lines()).filter(|line| !line.starts_with('#')) {
            let mut words = line.split(' ');
            let [header, dialect, library] = [(); 3].map(|()| words.next().expect("a line opens with three words"));
            words.for_each(|name| by_name.entry(name).or_default().push(Declaration { header, dialect, library }));
        }
        Library(by_name)
    }

    pub fn declarations(&self, name: &str) -> impl Iterator<Item = &Declaration> {
        self.0.get(name).into_iter().flatten()
    }
}

/// The macro which says that glibc has declared `name` as C++ overloads for strings, which leave it free for other types.
pub fn overloaded_if(name: &str) -> Option<&'static str> {
    match name {
        "index" | "rindex" => Some("__CORRECT_ISO_CPP_STRINGS_H_PROTO"),
        "basename" => Some("__CORRECT_ISO_CPP_STRING_H_PROTO"),
        _ => None,
    }
}

impl Declaration {
    /// Whether it is a set of C++ overloads for floats, beside which a function of other types can stand.
    pub fn is_of_floats(&self) -> bool {
        self.header == "_GLIBCXX_MATH_H"
    }

    /// The preprocessor's test for it. It is narrow, so that the name stays free wherever a library leaves it so.
    pub fn condition(&self) -> String {
        let dialect = match self.dialect {
            "c23" => " && defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L",
            "posix" => {
                " && (defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || defined _BSD_SOURCE || defined _GNU_SOURCE)"
            }
            "default" => " && (defined _DEFAULT_SOURCE || defined _BSD_SOURCE || defined _GNU_SOURCE)",
            "xopen" => " && (defined _XOPEN_SOURCE || defined _GNU_SOURCE)",
            "xopen500" => " && defined _XOPEN_SOURCE && _XOPEN_SOURCE + 0 < 600",
            "gnu" => " && defined _GNU_SOURCE",
            "c++" => " && defined __cplusplus",
            "c++20" => " && defined __cplusplus && __cplusplus > 201703L",
            _ => "",
        };
        let library = match self.library {
            "glibc" => " && defined __GLIBC__",
            "musl" => " && !defined __GLIBC__",
            _ => "",
        };
        format!("defined {}{dialect}{library}", self.header)
    }
}
