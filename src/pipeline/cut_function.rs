//! A long function that has been cut into regions, and how the threads that compile it wait for each other.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::front::Regions;
use crate::ir::FunctionId;
use crate::opt::{SharedFrame, Summary};
use crate::target::CodeLocation;

pub struct CutFunction<'a> {
    pub id: FunctionId,
    pub regions: Box<dyn Regions + 'a>,
    /// How many regions no thread has taken, to summarise and to compile.
    unsummarised: AtomicUsize,
    untaken: AtomicUsize,
    turns: Mutex<Turns>,
    has_changed: Condvar,
    progress: Mutex<Progress>,
}

struct Turns {
    missing_summaries: usize,
    /// How many regions have yet to take theirs. The last of them is next.
    waiting: usize,
    has_failed: bool,
    frame: SharedFrame,
}

/// What the threads have made.
#[derive(Default)]
pub struct Progress {
    /// By region, if any are needed.
    summaries: Vec<Summary>,
    pub compiled: Vec<CompiledRegion>,
    pub code_bytes: u64,
    /// Summed over the threads.
    pub time: Duration,
    pub fell_back: Vec<&'static str>,
}

pub struct CompiledRegion {
    pub number: usize,
    pub code: CodeLocation,
    /// Whether control can pass from it to the next.
    pub goes_on: bool,
    pub shared_bytes: u32,
    /// Whether so little of it is left that it could be inlined.
    pub is_small: bool,
}

/// One region's hold on the shared frame.
pub struct Turn<'a> {
    turns: MutexGuard<'a, Turns>,
    has_ended: &'a Condvar,
}

impl<'a> CutFunction<'a> {
    /// `time` is what cutting it took.
    pub fn new(id: FunctionId, regions: Box<dyn Regions + 'a>, needs_summaries: bool, time: Duration) -> Self {
        let count = regions.count();
        let missing_summaries = if needs_summaries { count } else { 0 };
        let summaries = std::iter::repeat_with(Summary::default).take(missing_summaries).collect();
        CutFunction {
            id,
            regions,
            unsummarised: missing_summaries.into(),
            untaken: count.into(),
            turns: Mutex::new(Turns {
                missing_summaries,
                waiting: count,
                has_failed: false,
                frame: SharedFrame::default(),
            }),
            has_changed: Condvar::new(),
            progress: Mutex::new(Progress { summaries, time, ..Progress::default() }),
        }
    }

    pub fn take_unsummarised(&self) -> Option<usize> {
        take_last(&self.unsummarised)
    }

    pub fn add_summary(&self, region: usize, summary: Summary) {
        self.progress().summaries[region] = summary;
        let mut turns = self.turns();
        turns.missing_summaries -= 1;
        if turns.missing_summaries == 0 {
            Summary::carry_forward(&mut self.progress().summaries);
            self.has_changed.notify_all();
        }
    }

    pub fn wait_for_summaries(&self) {
        drop(self.has_changed.wait_while(self.turns(), |turns| turns.missing_summaries > 0 && !turns.has_failed));
    }

    pub fn take_summary(&self, region: usize) -> Summary {
        self.progress().summaries.get_mut(region).map(std::mem::take).unwrap_or_default()
    }

    /// The last region that is left. So every region that it must wait for has been taken.
    pub fn take(&self) -> Option<usize> {
        take_last(&self.untaken)
    }

    /// `None` if another region has failed.
    pub fn wait_for_turn(&self, region: usize) -> Option<Turn<'_>> {
        let must_wait = |turns: &mut Turns| turns.waiting > region + 1 && !turns.has_failed;
        let turns = self.has_changed.wait_while(self.turns.lock().ok()?, must_wait).ok()?;
        (!turns.has_failed).then(|| Turn { turns, has_ended: &self.has_changed })
    }

    /// Stops every thread, after which the function is compiled whole.
    pub fn fail(&self) {
        self.unsummarised.store(0, Relaxed);
        self.untaken.store(0, Relaxed);
        self.turns().has_failed = true;
        self.has_changed.notify_all();
    }

    fn turns(&self) -> MutexGuard<'_, Turns> {
        self.turns.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With the regions in order, as far as control can get. `None` if one has failed.
    pub fn finish(self) -> Option<Progress> {
        let mut progress = self.progress.into_inner().ok().filter(|it| it.compiled.len() == self.regions.count())?;
        progress.compiled.sort_unstable_by_key(|region| region.number);
        progress.compiled.truncate(1 + progress.compiled.iter().take_while(|region| region.goes_on).count());
        progress.fell_back.sort_unstable();
        progress.fell_back.dedup();
        Some(progress)
    }
}

fn take_last(count: &AtomicUsize) -> Option<usize> {
    count.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).ok().map(|count| count - 1)
}

impl Deref for Turn<'_> {
    type Target = SharedFrame;

    fn deref(&self) -> &SharedFrame {
        &self.turns.frame
    }
}

impl DerefMut for Turn<'_> {
    fn deref_mut(&mut self) -> &mut SharedFrame {
        &mut self.turns.frame
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.waiting -= 1;
        self.has_ended.notify_all();
    }
}
