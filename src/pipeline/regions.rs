//! A long function that has been cut into regions, which any number of threads compile together.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::front::Regions;
use crate::ir::FunctionId;
use crate::opt::SharedFrame;
use crate::target::CodeLocation;

pub struct CutFunction<'a> {
    pub id: FunctionId,
    pub regions: Box<dyn Regions + 'a>,
    /// How many regions no thread has taken.
    untaken: AtomicUsize,
    turns: Mutex<Turns>,
    turn_has_ended: Condvar,
    progress: Mutex<Progress>,
}

struct Turns {
    /// How many regions have yet to take theirs. The last of them is next.
    waiting: usize,
    has_failed: bool,
    frame: SharedFrame,
}

/// What the threads have made.
#[derive(Default)]
pub struct Progress {
    pub compiled: Vec<CompiledRegion>,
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
}

/// One region's hold on the shared frame.
pub struct Turn<'a> {
    turns: MutexGuard<'a, Turns>,
    has_ended: &'a Condvar,
}

impl<'a> CutFunction<'a> {
    /// `time` is what cutting it took.
    pub fn new(id: FunctionId, regions: Box<dyn Regions + 'a>, time: Duration) -> Self {
        let count = regions.count();
        let turns = Mutex::new(Turns { waiting: count, has_failed: false, frame: SharedFrame::default() });
        let progress = Mutex::new(Progress { time, ..Progress::default() });
        CutFunction { id, regions, untaken: count.into(), turns, turn_has_ended: Condvar::new(), progress }
    }

    /// The last region that is left. So every region that it must wait for has been taken.
    pub fn take(&self) -> Option<usize> {
        self.untaken.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).ok().map(|count| count - 1)
    }

    /// `None` if another region has failed.
    pub fn wait_for_turn(&self, region: usize) -> Option<Turn<'_>> {
        let must_wait = |turns: &mut Turns| turns.waiting > region + 1 && !turns.has_failed;
        let turns = self.turn_has_ended.wait_while(self.turns.lock().ok()?, must_wait).ok()?;
        (!turns.has_failed).then(|| Turn { turns, has_ended: &self.turn_has_ended })
    }

    /// Stops every thread, after which the function is compiled whole.
    pub fn fail(&self) {
        self.untaken.store(0, Relaxed);
        self.turns.lock().unwrap_or_else(PoisonError::into_inner).has_failed = true;
        self.turn_has_ended.notify_all();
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
