//! Long chains of imports.

use std::os::unix::fs::symlink;

use crate::common::{run, sic, temp_dir, write_file};

#[test]
fn a_roundabout_way_does_not_add_up() {
    const DEPTH: usize = 1000;
    for way in ["../lib", "../alias", "here", "./here/../lib/."] {
        let folder = temp_dir();
        for number in 0..DEPTH {
            write_file(&folder, &format!("lib/m{number}.si"), format!("import \"{way}/m{}.si\";", number + 1));
        }
        write_file(&folder, &format!("lib/m{DEPTH}.si"), "fn main(): int { out(7); return 0; }");
        symlink("lib", folder.path().join("alias")).unwrap();
        symlink(".", folder.path().join("lib/here")).unwrap();
        let outcome = run(sic().current_dir(&folder).args(["--run", "lib/m0.si"]));
        assert_eq!(outcome.expect_success().stdout_text(), "7\n", "{way}");
    }
}
