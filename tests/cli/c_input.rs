//! C as an input of `sic`.

use crate::common::{TIME_LIMIT, run, run_with};
use crate::{MAIN_C, Project, TWICE_C, expect_failure};

const ROOT: &str = "#include <math.h>\n#include <stdio.h>\n#include \"own.h\"
    int main(void) { volatile double x = CUBE; printf(\"%g\\n\", cbrt(x)); }\n";

fn words(text: &str) -> String {
    text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_program_links_with_libc_and_libm_alone() {
    let project = Project::new(&[("a.c", ROOT), ("inc/own.h", "#define CUBE 27\n")]);
    run(project.command("a.c -Iinc").env("PATH", "/absent")).expect_success();
    assert_eq!(project.output_of("a"), "3\n");
    project.build("-E a.c -Iinc -o b.i");
    assert_eq!(project.sic("-O2 -g --run b.i").expect_success().stdout_text(), "3\n");
}

#[test]
fn each_input_is_its_own_program() {
    let project = Project::new(&[("main.c", MAIN_C), ("twice.c", TWICE_C)]);
    project.build("main.c twice.c --emit=obj,asm,ir --out-dir out");
    assert_eq!(project.list("out"), "main.asm main.o main.sir twice.asm twice.o twice.sir");
    project.build("main.c out/twice.o");
    assert_eq!(project.output_of("main"), "42\n");
    expect_failure(&project.sic("main.c"), 1, "no library defines `twice`");
}

#[test]
fn macros_are_set_in_order() {
    let project = Project::new(&[("a.c", "A B C F(2)\n")]);
    let outcome = project.sic("-E a.c -UA -DA -DB=2 -U B -D C=3 -DF(x)=(x)").expect_success();
    assert_eq!(words(&outcome.stdout_text()), "1 B 3 (2)");
}

#[test]
fn what_is_preprocessed_is_c_whatever_its_name() {
    let project = Project::new(&[("a.h", "A\n")]);
    assert_eq!(words(&project.sic("-E -DA=5 a.h").expect_success().stdout_text()), "5");
    assert_eq!(words(&run_with(&mut project.command("-E -DA=6 -"), b"A\n", TIME_LIMIT).stdout_text()), "6");
}

#[test]
fn headers_go_into_depfiles_and_are_never_replaced() {
    let project = Project::new(&[("a.c", ROOT), ("own.h", "#define CUBE 27\n")]);
    project.build("-c a.c -MMD -MP");
    assert_eq!(project.text("a.d"), "a.o: a.c own.h\nown.h:\n");
    project.build("-c a.c -MD");
    assert_eq!(project.text("a.d").contains("/stdio.h"), std::path::Path::new("/usr/include/stdio.h").exists());
    assert!(!project.text("a.d").contains('<'));
    expect_failure(&project.sic("-c a.c -o own.h"), 1, "would replace an input");
}

#[test]
fn the_date_follows_source_date_epoch() {
    let project = Project::new(&[("a.c", "__DATE__ __TIME__\n")]);
    let at = |seconds| run(project.command("-E a.c").env("SOURCE_DATE_EPOCH", seconds));
    assert_eq!(words(&at("1000000000").expect_success().stdout_text()), "\"Sep 9 2001\" \"01:46:40\"");
    expect_failure(&at("soon"), 2, "SOURCE_DATE_EPOCH");
}
