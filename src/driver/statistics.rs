//! A batch's timings, as `--time-passes` and `--time-trace` print them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::arguments::TimeFormat;
use super::stopwatch::FileTiming;
use crate::support::diagnostic::printable;
use crate::{Event, PassTiming, Timings};

/// How many files, and how many fallbacks, the table names.
const MAX_LISTED: usize = 10;

/// The timings of a whole batch.
#[derive(Default)]
pub struct Statistics {
    total: Timings,
    files: Vec<FileTiming>,
    /// Each with its worker, since every compiler numbers its threads from 0.
    events: Vec<(usize, Event)>,
}

impl Statistics {
    pub fn add(&mut self, file: FileTiming, mut timings: Timings) {
        self.events.extend(timings.events.drain(..).map(|event| (file.worker, event)));
        self.total.merge(timings);
        self.files.push(file);
    }

    pub fn table(&self, format: TimeFormat, wall: Duration) -> String {
        let mut slowest: Vec<&FileTiming> = self.files.iter().collect();
        slowest.sort_by_key(|file| Reverse(file.time));
        slowest.truncate(MAX_LISTED);
        match format {
            TimeFormat::Text => self.text(wall, &slowest).iter().map(|line| printable(line) + "\n").collect(),
            TimeFormat::Json => format!("{}\n", self.json(wall, &slowest)),
        }
    }

    fn text(&self, wall: Duration, slowest_files: &[&FileTiming]) -> Vec<String> {
        let Timings { passes, slowest_functions, fallbacks, lines, bytes, .. } = &self.total;
        let milliseconds = |time: Duration| format!("{:10.3} ms", time.as_secs_f64() * 1e3);
        let sum: Duration = passes.iter().map(|pass| pass.time).sum();
        let mut text = vec![format!("{:<20} {:>13} {:>7} {:>12} {:>12}", "phase", "time", "share", "in", "out")];
        for PassTiming { name, time, items_in, items_out } in passes {
            let share = 100.0 * time.div_duration_f64(sum);
            text.push(format!("{name:<20} {} {share:6.1}% {items_in:>12} {items_out:>12}", milliseconds(*time)));
        }
        text.push(format!("{:<20} {}", "sum over threads", milliseconds(sum)));
        text.push(format!("{:<20} {}", "wall", milliseconds(wall)));
        text.push(format!(
            "{lines} lines, {bytes} bytes: {:.0} lines/s, {:.1} MB/s, peak memory {:.1} MB",
            *lines as f64 / wall.as_secs_f64(),
            *bytes as f64 / wall.as_secs_f64() / 1e6,
            peak_memory() as f64 / 1e6
        ));
        if slowest_files.len() > 1 {
            text.push("slowest files:".into());
            text.extend(
                slowest_files.iter().map(|file| format!("{}  {}", milliseconds(file.time), file.path.display())),
            );
        }
        text.extend((!slowest_functions.is_empty()).then(|| "slowest functions:".into()));
        for function in slowest_functions {
            text.push(format!("{}  {:.200} ({})", milliseconds(function.time), function.name, function.file.display()));
        }
        text.extend((!fallbacks.is_empty()).then(|| format!("fallbacks to cheaper passes: {}", fallbacks.len())));
        for fallback in fallbacks.iter().take(MAX_LISTED) {
            text.push(format!("  {:.200}: over the work budget of {}", fallback.function, fallback.pass));
        }
        text
    }

    fn json(&self, wall: Duration, slowest_files: &[&FileTiming]) -> Value {
        let Timings { passes, slowest_functions, fallbacks, lines, bytes, .. } = &self.total;
        let passes = passes.iter().map(|PassTiming { name, time, items_in, items_out }| {
            json!({ "name": name, "seconds": time.as_secs_f64(), "items_in": items_in, "items_out": items_out })
        });
        let files = slowest_files
            .iter()
            .map(|file| json!({ "file": file.path.to_string_lossy(), "seconds": file.time.as_secs_f64() }));
        let functions = slowest_functions.iter().map(|function| {
            let file = function.file.to_string_lossy();
            json!({ "name": function.name, "file": file, "seconds": function.time.as_secs_f64() })
        });
        let fallbacks =
            fallbacks.iter().map(|fallback| json!({ "function": fallback.function, "pass": fallback.pass }));
        json!({
            "wall_seconds": wall.as_secs_f64(),
            "files": self.files.len(),
            "lines": lines,
            "bytes": bytes,
            "peak_rss_bytes": peak_memory(),
            "passes": Value::from_iter(passes),
            "slowest_files": Value::from_iter(files),
            "slowest_functions": Value::from_iter(functions),
            "fallbacks": Value::from_iter(fallbacks),
        })
    }

    /// Chrome's trace event format, in microseconds since `origin`.
    pub fn trace(&self, origin: Instant) -> String {
        let mut tracks = BTreeMap::new();
        let mut events = Vec::new();
        for (worker, event) in &self.events {
            let next_track = tracks.len();
            let track = *tracks.entry((*worker, event.thread)).or_insert(next_track);
            let [start, time] = [event.start - origin, event.time].map(|time| time.as_nanos() as f64 / 1e3);
            events.push(json!({ "ph": "X", "pid": 1, "tid": track, "name": event.name, "ts": start, "dur": time }));
        }
        for ((worker, helper), track) in tracks {
            let name =
                if helper == 0 { format!("worker {worker}") } else { format!("worker {worker}, helper {helper}") };
            events.push(json!({ "ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": { "name": name } }));
        }
        format!("{}\n", json!({ "traceEvents": events, "displayTimeUnit": "ms" }))
    }
}

/// In bytes, or 0 without `/proc`. `getrusage` would count the parent's memory from before the `exec`.
fn peak_memory() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    kibibytes.and_then(|number| number.parse::<u64>().ok()).unwrap_or(0) * 1024
}
