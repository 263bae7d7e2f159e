//! The C header after the standard headers, whose names a program may also have used.

use std::collections::BTreeSet;

use crate::project::{Project, require_all};

const STRICT: &str = "-Wall -Wextra -Wpedantic -Wundef -Werror";

#[test]
fn a_taken_name_has_an_alias_and_a_free_one_stays() {
    let library = "
        pub fn y0(M_PI: int, NAN: int, EXIT: [const int], SUCCESS: int): int { return M_PI + NAN; }
        pub fn M_E(errno: int): int { return errno; }
        pub fn FILE(): int { return 5; }
        pub fn isnan(x: double): int { return 6; }
        pub fn lerp(a: double, b: double, t: double): double { return 8; }
        pub fn defined(): int { return 7; }";
    // Strict C has no `y0` and no `M_E`.
    let host = r#"
        #include <errno.h>
        #include <math.h>
        #include <stdio.h>
        #define EXIT_len 1
        #include "library.h"
        int main(void) {
        #ifdef M_E
            printf("%d %d", si_y0_(1, 2, 0, 0, 0), si_M_E_(4));
        #else
            printf("%d %d", y0(1, 2, 0, 0, 0), M_E(4));
        #endif
            printf(" %d %d %d %g", si_FILE_(), si_isnan_(0), defined(), lerp(0, 0, 0));
            return 0;
        }
"#;
    let alone = "#include \"library.h\"\nint sum(void) { return y0(1, 2, 0, 0, 0) + M_E(4) + FILE(); }\n";
    if !require_all(&["gcc", "g++", "clang", "musl-gcc"]) {
        return;
    }
    let project = Project::new(&[("library.si", library), ("host.c", host), ("alone.c", alone)]);
    project.run("sic --emit=obj,header library.si");
    for compiler in ["gcc -std=c99", "gcc", "clang", "musl-gcc", "g++ -std=c++17 -xc++", "clang -std=c++17 -xc++"] {
        project.run(&format!("{compiler} {STRICT} host.c alone.c -xnone library.o -o host"));
        assert_eq!(project.run("./host"), "3 4 5 6 7 8", "{compiler}");
    }
}

#[test]
fn a_name_that_cxx_can_overload_stays() {
    let host = "#include <cstring>\n#include \"grid.h\"\nint main() { return index(2, 3) - 23 + basename(); }\n";
    let library = "pub fn index(i: int, j: int): int { return 10 * i + j; } pub fn basename(): int { return 0; }";
    if require_all(&["g++"]) {
        let project = Project::new(&[("grid.si", library), ("host.cpp", host)]);
        project.run("sic --emit=obj,header grid.si");
        project.run(&format!("g++ {STRICT} host.cpp grid.o -o host"));
        assert_eq!(project.run("./host"), "");
    }
}

const C_HEADERS: &str = "arpa/inet assert complex ctype dirent dlfcn errno fcntl fenv float fmtmsg fnmatch ftw glob \
    grp iconv inttypes iso646 langinfo libgen limits locale math monetary mqueue net/if netdb netinet/in netinet/tcp \
    nl_types poll pthread pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stddef stdio \
    stdlib stdnoreturn string strings sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm sys/socket \
    sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait syslog termios tgmath \
    threads time uchar ulimit unistd utime utmpx wchar wctype wordexp";

/// If it fails with a newer C library, `library_names.py` brings the list up to date.
#[test]
#[ignore = "slow"]
fn every_word_of_the_standard_headers_can_be_exported() {
    if !require_all(&["gcc", "g++", "clang", "musl-gcc"]) {
        return;
    }
    let c: String = C_HEADERS.split_whitespace().map(|header| format!("#include <{header}.h>\n")).collect();
    let cpp = format!("#include <bits/stdc++.h>\n{}", c.replace("#include <stdnoreturn.h>", ""));
    let c_dialects = ["-std=c11", "-std=c2x", "-std=c11 -D_XOPEN_SOURCE=700", "", "-D_GNU_SOURCE"];
    let of_c = ["gcc", "clang", "musl-gcc"].map(|compiler| c_dialects.map(|flags| (format!("{compiler} {flags}"), &c)));
    let of_cpp = ["g++ -std=c++17", "g++ -std=gnu++23"].map(|compiler| (format!("{compiler} -xc++"), &cpp));
    for (compiler, includes) in of_c.into_iter().flatten().chain(of_cpp) {
        let project = Project::new(&[("all.c", includes), ("host.c", "#include \"all.c\"\n#include \"words.h\"\n")]);
        let text = project.run(&format!("{compiler} -E -P -dD all.c"));
        let words: BTreeSet<&str> = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
        let is_name = |word: &&str| {
            word.starts_with(|c: char| !c.is_ascii_digit())
                && !"fn let if else while return true false int bool void main".split(' ').any(|other| other == *word)
        };
        let export = |word| format!("pub fn {word}({word}: [byte]): bool {{ return true; }}\n");
        let record = |word| format!("struct {word} {{ {word}: bool }} pub fn takes_{word}(it: {word}) {{}}\n");
        let names = || words.iter().copied().filter(is_name);
        let is_free = |word: &&str| !"byte uint long ulong float double const".split(' ').any(|other| other == *word);
        std::fs::write(project.path("alone.c"), "#include \"words.h\"\n").unwrap();
        for source in [names().map(export).collect::<String>(), names().filter(is_free).map(record).collect()] {
            std::fs::write(project.path("words.si"), source).unwrap();
            project.run("sic --emit=header words.si");
            project.run(&format!("{compiler} -Wall -Werror -Wno-deprecated-pragma -fsyntax-only host.c alone.c"));
        }
    }
}
