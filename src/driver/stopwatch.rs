//! Times the steps that the driver takes around the compiler, such as reading and linking.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::idle;
use crate::{Event, Timings};

#[derive(Default)]
pub struct Stopwatch {
    /// The name, start and length of each.
    steps: Vec<(&'static str, Instant, Duration)>,
}

/// The time that one job took.
pub struct FileTiming {
    pub path: PathBuf,
    pub time: Duration,
    /// Which of the batch's threads compiled it.
    pub worker: usize,
}

impl Stopwatch {
    pub fn time<T>(&mut self, name: &'static str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = step();
        self.steps.push((name, start, start.elapsed()));
        result
    }

    /// Adds the steps, the waits and the file as a whole, to the compiler's `timings`.
    pub fn finish(&self, path: &Path, worker: usize, start: Instant, timings: &mut Timings) -> FileTiming {
        let time = start.elapsed();
        let compiler_passes = timings.passes.len();
        for &(name, start, time) in &self.steps {
            timings.add_pass(name, time, 1, 1);
            timings.events.push(Event { name: name.into(), thread: 0, start, time });
        }
        timings.events.extend(idle::between(&timings.events, start));
        timings.events.insert(0, Event { name: path.display().to_string(), thread: 0, start, time });
        // The first step is reading, whose row belongs before the compiler's rows.
        if let Some(through_first_step) = timings.passes.get_mut(..=compiler_passes) {
            through_first_step.rotate_right(1);
        }
        FileTiming { path: path.into(), time, worker }
    }
}
