//! Prints the output and errors of each program of a batch, in input order, and the progress line.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::arguments::ErrorFormat;
use super::dump_filter::Search;
use super::failure::{Failure, render_tool_output};
use super::statistics::Statistics;
use super::stopwatch::{FileTiming, Stopwatch};
use super::{output, signals};
use crate::Timings;

/// A batch that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

/// The result of one job.
#[derive(Default)]
pub struct Report {
    pub failure: Option<Failure>,
    pub stdout: Vec<u8>,
    pub dumps: String,
    pub dump_search: Option<Search>,
    pub warnings: String,
    pub stopwatch: Stopwatch,
    pub timings: Option<Timings>,
    pub file_timing: Option<FileTiming>,
    /// The program, for `--run`.
    pub executable: Option<File>,
    pub object: Option<KeptObject>,
}

/// An object that stays in memory, to be linked when the batch is done.
pub struct KeptObject {
    pub source: String,
    pub bytes: Vec<u8>,
    /// Its part of the link's depfile.
    pub rule: Vec<u8>,
}

/// The result of the whole batch.
#[derive(Default)]
pub struct Summary {
    pub status: u8,
    pub dump_search: Option<Search>,
    pub statistics: Statistics,
    pub executable: Option<File>,
    /// In input order.
    pub objects: Vec<KeptObject>,
}

/// Takes reports in any order, and prints them in input order.
pub struct Reporter {
    format: ErrorFormat,
    total: usize,
    printed: usize,
    /// Reports that wait for an earlier one.
    waiting: BTreeMap<usize, Report>,
    /// When the progress line is next due, if standard error is a terminal.
    next_progress: Option<Instant>,
    is_progress_shown: bool,
    summary: Summary,
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print_to_stderr(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

impl Reporter {
    pub fn new(total: usize, format: ErrorFormat) -> Reporter {
        let shows_progress = total > 1
            && format != ErrorFormat::Json
            && io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
        Reporter {
            format,
            total,
            printed: 0,
            waiting: BTreeMap::new(),
            next_progress: shows_progress.then(|| Instant::now() + PROGRESS_DELAY),
            is_progress_shown: false,
            summary: Summary::default(),
        }
    }

    pub fn add(&mut self, index: usize, report: Report) {
        self.waiting.insert(index, report);
        while let Some(report) = self.waiting.remove(&self.printed) {
            self.print(report);
            self.printed += 1;
        }
        if self.next_progress.is_some_and(|due| due <= Instant::now()) {
            print_to_stderr(&format!(
                "{ERASE_LINE}Compiled {} of {} files",
                self.printed + self.waiting.len(),
                self.total
            ));
            self.next_progress = Some(Instant::now() + PROGRESS_INTERVAL);
            self.is_progress_shown = true;
        }
    }

    pub fn finish(mut self) -> Summary {
        self.erase_progress();
        self.summary
    }

    fn print(&mut self, mut report: Report) {
        if !report.stdout.is_empty() {
            self.erase_progress();
            report.failure = report.failure.or(output::print(&report.stdout).err());
        }
        let mut text = report.dumps + &render_tool_output(&report.warnings, self.format);
        if let Some(failure) = report.failure {
            self.summary.status = self.summary.status.max(failure.status());
            text += &failure.render(self.format);
        }
        if !text.is_empty() && !signals::is_interrupted() {
            self.erase_progress();
            print_to_stderr(&text);
        }
        if let Some((file, timings)) = report.file_timing.zip(report.timings) {
            self.summary.statistics.add(file, timings);
        }
        self.summary.dump_search = self.summary.dump_search.take().max(report.dump_search);
        self.summary.executable = report.executable;
        self.summary.objects.extend(report.object);
    }

    fn erase_progress(&mut self) {
        if std::mem::take(&mut self.is_progress_shown) {
            print_to_stderr(ERASE_LINE);
        }
    }
}
