//! The three error formats.

use serde_json::{Value, json};

use crate::common::run;
use crate::{BAD, Project};

const MISSPELT: &str = "fn main(): int {\n    let count: int = 1; /* é */ return cuont;\n}\n";

#[test]
fn human_adds_an_excerpt_to_short() {
    let project = Project::new(&[("a.si", BAD)]);
    let short = project.sic("a.si --error-format=short").stderr_text();
    assert!(short.starts_with("a.si:2:12: error: ") && short.lines().count() == 1, "{short}");
    let human = project.sic("a.si").stderr_text();
    assert!(human.starts_with(&(short + "  |\n2 |     return missing;\n  |            ^^^^^^^\n")), "{human}");
}

#[test]
fn an_error_in_a_repeated_signature_is_placed_in_each_function() {
    for (signature, column) in
        [("(x: int, x: int)", 14), ("(x: word)", 9), ("(x: [int; N])", 15), ("(x: int): word", 15)]
    {
        let project =
            Project::new(&[("a.si", &["a", "b", "c"].map(|name| format!("fn {name}{signature} {{}}\n")).concat())]);
        let errors = project.sic("a.si --check --error-format=short").stderr_text();
        assert!((1..=3).all(|line| errors.contains(&format!("a.si:{line}:{column}: error: "))), "{errors}");
    }
}

#[test]
fn colour_is_only_for_the_human_format() {
    let project = Project::new(&[("a.si", BAD)]);
    for (format, is_coloured) in [("human", true), ("short", false), ("json", false)] {
        let mut sic = project.command(&format!("a.si --error-format={format}"));
        assert_eq!(run(sic.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).stderr.contains(&0x1b), is_coloured);
    }
}

#[test]
fn json_has_rustcs_fields() {
    let project = Project::new(&[("a.si", MISSPELT)]);
    let text = project.sic("--error-format=json a.si absent.si").stderr_text();
    let objects: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [placed, unplaced] = &objects[..] else { panic!("{text}") };
    let span = &placed["spans"][0];
    let fields = ["file_name", "line_start", "line_end", "column_start", "column_end", "byte_start", "byte_end"];
    assert_eq!(json!(fields.map(|name| &span[name])), json!(["a.si", 2, 2, 40, 45, 57, 62]));
    assert_eq!((&placed["level"], &placed["children"][0]["level"]), (&json!("error"), &json!("help")));
    assert_eq!(placed["rendered"], project.sic("a.si").stderr_text());
    assert!(
        unplaced["message"].as_str().unwrap().starts_with("cannot read absent.si") && unplaced["spans"] == json!([])
    );
}

#[test]
fn reporting_stops_after_20_errors_on_a_long_line() {
    let project = Project::new(&[("a.si", &format!("fn main(): int {{ {} }}", "out(true + 1); ".repeat(50_000)))]);
    let text = project.sic("a.si").stderr_text();
    assert_eq!(text.matches(": error: ").count(), 21, "{text}");
    assert!(text.ends_with("stopping after 20\n") && text.lines().all(|line| line.len() < 200), "{text}");
}

#[test]
fn a_file_name_cannot_drive_the_terminal() {
    let name = "a\x1b[2J\n.si";
    let project = Project::new(&[(name, BAD)]);
    let text = run(project.command("--error-format=short").arg(name).arg(format!("absent{name}"))).stderr_text();
    assert!(!text.contains('\x1b') && text.lines().count() == 2, "{text:?}");
}
