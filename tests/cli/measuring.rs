//! `--time-passes`, `--time-trace` and the progress line.

use serde_json::Value;

use crate::common::require;
use crate::{GOOD, Project, large_program};

/// The names of the tracks in `trace.json`.
pub fn tracks(project: &Project) -> Vec<String> {
    let trace: Value = serde_json::from_slice(&project.read("trace.json")).unwrap();
    let names = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "thread_name");
    names.map(|event| event["args"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn timings_are_summed_over_the_batch() {
    let project = Project::new(&[("a.si", GOOD), ("b.si", GOOD)]);
    let json: Value =
        serde_json::from_slice(&project.sic("a.si b.si --time-passes=json").expect_success().stderr).unwrap();
    assert_eq!((&json["lines"], &json["bytes"]), (&8.into(), &(2 * GOOD.len()).into()));
    assert!(json["wall_seconds"].as_f64() > Some(0.0) && json["peak_rss_bytes"].as_u64() > Some(100_000), "{json}");
    let passes = json["passes"].as_array().unwrap();
    assert_eq!(passes.iter().filter(|pass| pass["name"] == "constant-fold" && pass["seconds"].is_f64()).count(), 1);
    assert_eq!((&passes[0]["name"], &passes[0]["items_in"]), (&"read".into(), &2.into()));

    let table = project.sic("--time-passes a.si b.si").expect_success().stderr_text();
    for part in ["constant-fold", "lines/s", "MB/s", "peak memory", "slowest files:", "  b.si\n", "main (a.si)"] {
        assert!(table.contains(part), "{part}: {table}");
    }
}

#[test]
fn the_trace_has_a_track_for_each_thread() {
    let project = Project::new(&[("large.si", &large_program(20_000)), ("small.si", GOOD)]);
    for (arguments, expected) in [("large.si -j1", 1), ("large.si -j2", 2), ("small.si -j8", 1)] {
        project.build(&format!("{arguments} --time-trace=trace.json"));
        assert_eq!(tracks(&project).len(), expected, "{arguments}");
    }
    let trace: Value = serde_json::from_slice(&project.read("trace.json")).unwrap();
    let whole = &trace["traceEvents"][0];
    assert!(whole["name"] == "small.si" && whole["ph"] == "X" && whole["ts"].is_f64() && whole["dur"].is_f64());
}

#[test]
fn the_trace_shows_when_threads_are_idle() {
    let project = Project::new(&[("large.si", &large_program(20_000))]);
    let events = |threads: &str| -> Vec<Value> {
        project.build(&format!("large.si {threads} --time-trace=trace.json"));
        serde_json::from_value(
            serde_json::from_slice::<Value>(&project.read("trace.json")).unwrap()["traceEvents"].take(),
        )
        .unwrap()
    };
    assert!(events("-j1").iter().all(|event| event["name"] != "idle"));

    let events = events("-j2");
    let start = |event: &Value| event["ts"].as_f64().unwrap();
    let end = |event: &Value| start(event) + event["dur"].as_f64().unwrap();
    let declare = events.iter().find(|event| event["name"] == "declare").unwrap();
    let covers_declare =
        |event: &&Value| event["ph"] == "X" && start(event) <= start(declare) && end(declare) <= end(event);
    let helper: Vec<_> = events.iter().filter(covers_declare).filter(|event| event["tid"] != declare["tid"]).collect();
    assert!(helper.len() == 1 && helper[0]["name"] == "idle", "{helper:?}");
}

#[test]
fn a_long_batch_shows_progress_only_on_a_terminal() {
    if !require("script") {
        return;
    }
    // The second input ends a second after sic has opened it.
    let batch = "{ cat a.si; sleep 1; } > slow.si & \"$SIC\" --check a.si slow.si";
    let project = Project::new(&[("a.si", GOOD), ("batch.sh", batch)]);
    assert_eq!(project.shell("mkfifo slow.si; sh batch.sh").expect_success().stderr_text(), "");
    let screen = project.shell("TERM=xterm script -qec 'sh batch.sh' log").expect_success().stdout_text();
    assert!(screen.ends_with(" of 2 files\r\x1b[K"), "{screen:?}");
}
