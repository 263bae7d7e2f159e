//! Where a compile's time went.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How many of the slowest functions are kept.
const SLOWEST_KEPT: usize = 10;

/// The name of an [`Event`] in which a thread waits for others.
pub(crate) const IDLE: &str = "idle";

/// The time of one phase or pass, summed over functions and threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PassTiming {
    /// A phase, such as `parse`, or a pass as `--list-passes` names it.
    pub name: &'static str,
    /// The time spent in it.
    pub time: Duration,
    /// What it was given: bytes, tokens, nodes, instructions or functions.
    pub items_in: u64,
    /// What it made or left.
    pub items_out: u64,
}

/// The time that one function took, from text to code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionTiming {
    /// The function's name.
    pub name: String,
    /// The file that defines it.
    pub file: PathBuf,
    /// Its time, over all phases.
    pub time: Duration,
}

/// A function that exhausted a work budget, and was compiled a cheaper way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fallback {
    /// The function's name.
    pub function: String,
    /// The pass that gave up.
    pub pass: &'static str,
}

/// A stretch of one thread's work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// What the thread did.
    pub name: String,
    /// Which thread, counting from 0 for the caller's.
    pub thread: usize,
    /// When it began.
    pub start: Instant,
    /// How long it took.
    pub time: Duration,
}

/// What [`Options::timings`](crate::Options::timings) measures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Timings {
    /// Each phase and pass that ran, in order.
    pub passes: Vec<PassTiming>,
    /// The slowest few functions, slowest first.
    pub slowest_functions: Vec<FunctionTiming>,
    /// The functions that fell back to cheaper passes.
    pub fallbacks: Vec<Fallback>,
    /// What each thread did when.
    pub events: Vec<Event>,
    /// Lines of source, imports included.
    pub lines: u64,
    /// Bytes of source, imports included.
    pub bytes: u64,
}

impl Timings {
    /// Adds `other` to these, as for a batch.
    pub fn merge(&mut self, other: Timings) {
        let mut after_previous = 0;
        for pass in &other.passes {
            // A row that `self` lacks goes after the row that it follows in `other`.
            let known = self.passes.iter().position(|row| row.name == pass.name);
            if known.is_none() {
                self.passes.insert(after_previous, PassTiming { name: pass.name, ..PassTiming::default() });
            }
            after_previous = known.unwrap_or(after_previous) + 1;
            self.add_pass(pass.name, pass.time, pass.items_in, pass.items_out);
        }
        for function in other.slowest_functions {
            self.add_function(function.time, || (function.name, function.file));
        }
        self.fallbacks.extend(other.fallbacks);
        self.events.extend(other.events);
        self.lines += other.lines;
        self.bytes += other.bytes;
    }

    pub(crate) fn add_pass(&mut self, name: &'static str, time: Duration, items_in: u64, items_out: u64) {
        match self.passes.iter_mut().find(|row| row.name == name) {
            Some(row) => {
                row.time += time;
                row.items_in += items_in;
                row.items_out += items_out;
            }
            None => self.passes.push(PassTiming { name, time, items_in, items_out }),
        }
    }

    /// Keeps the function if it is among the slowest. Only then is `describe` asked for its name and file.
    pub(crate) fn add_function(&mut self, time: Duration, describe: impl FnOnce() -> (String, PathBuf)) {
        let rank = self.slowest_functions.partition_point(|function| function.time >= time);
        if rank < SLOWEST_KEPT {
            let (name, file) = describe();
            self.slowest_functions.insert(rank, FunctionTiming { name, file, time });
            self.slowest_functions.truncate(SLOWEST_KEPT);
        }
    }
}

/// One thread's record of what it is doing: the phase for an internal error to name, and the timings if wanted.
#[derive(Debug, Default)]
pub struct Meter {
    /// The phase or pass that began last.
    pub phase: &'static str,
    pub timings: Option<Timings>,
    /// Passes that gave up on the current function.
    pub fell_back: Vec<&'static str>,
}

/// A phase that has begun, to be given to [`Meter::end`].
#[derive(Clone, Copy)]
pub struct Lap {
    name: &'static str,
    /// The time and the items in, when measuring.
    start: Option<(Instant, usize)>,
}

impl Lap {
    /// For a phase that learns how much it took in only at its end.
    #[inline]
    pub fn with_items_in(self, items_in: impl FnOnce() -> usize) -> Lap {
        Lap { start: self.start.map(|(start, _)| (start, items_in())), ..self }
    }
}

impl Meter {
    /// Begins a phase. Items are counted only when measuring, and outside the time.
    #[inline]
    pub fn begin(&mut self, name: &'static str, items_in: impl FnOnce() -> usize) -> Lap {
        self.phase = name;
        let items_in = self.timings.is_some().then(items_in);
        Lap { name, start: items_in.map(|items| (Instant::now(), items)) }
    }

    #[inline]
    pub fn end(&mut self, lap: Lap, items_out: impl FnOnce() -> usize) {
        if let (Some((start, items_in)), Some(timings)) = (lap.start, &mut self.timings) {
            timings.add_pass(lap.name, start.elapsed(), items_in as u64, items_out() as u64);
        }
    }

    /// Records a stretch of work that ends now.
    pub fn add_event(&mut self, name: impl Into<String>, thread: usize, start: Instant) {
        self.add_past_event(name, thread, start..Instant::now());
    }

    pub fn add_past_event(&mut self, name: impl Into<String>, thread: usize, Range { start, end }: Range<Instant>) {
        if let Some(timings) = &mut self.timings {
            timings.events.push(Event { name: name.into(), thread, start, time: end - start });
        }
    }
}
