//! Works out when each of a job's threads had nothing to do.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::Event;
use crate::support::timing::IDLE;

/// A shorter gap is only the cost of taking the next piece of work.
const SHORTEST: Duration = Duration::from_micros(20);

/// An event for each stretch of waiting between `events`, from `start` to the end of the last. A helper waits whenever
/// it has no event. Thread 0 does small chores between its events, so it waits only until a helper's ends.
pub fn between(events: &[Event], start: Instant) -> Vec<Event> {
    let mut busy = BTreeMap::<usize, Vec<(Instant, Instant)>>::new();
    events.iter().for_each(|event| busy.entry(event.thread).or_default().push((event.start, end_of(event))));
    let mut helper_ends: Vec<Instant> = events.iter().filter(|event| event.thread > 0).map(end_of).collect();
    helper_ends.sort_unstable();
    let end = events.iter().map(end_of).max().unwrap_or(start);

    let mut idle = Vec::new();
    for (thread, mut stretches) in busy {
        stretches.sort_unstable();
        let mut free_from = start;
        for (next_start, next_end) in stretches.into_iter().chain([(end, end)]) {
            let last_helper = helper_ends[..helper_ends.partition_point(|&end| end <= next_start)].last();
            let until = if thread > 0 { next_start } else { last_helper.copied().unwrap_or(start) };
            if until >= free_from + SHORTEST {
                idle.push(Event { name: IDLE.into(), thread, start: free_from, time: until - free_from });
            }
            free_from = free_from.max(next_end);
        }
    }
    idle
}

fn end_of(event: &Event) -> Instant {
    event.start + event.time
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helpers_wait_between_events_and_the_first_thread_only_for_helpers() {
        let (origin, milliseconds) = (Instant::now(), Duration::from_millis);
        let event = |(thread, start, end)| Event {
            name: "work".into(),
            thread,
            start: origin + milliseconds(start),
            time: milliseconds(end - start),
        };
        let events = [(0, 1, 10), (0, 2, 3), (1, 4, 6), (0, 11, 20), (1, 12, 15), (1, 15, 23), (0, 25, 30)].map(event);
        let place = |event: &Event| (event.thread, event.start, event.time);
        let expected = [(0, 20, 23), (1, 0, 4), (1, 6, 12), (1, 23, 30)].map(event);
        assert!(between(&events, origin).iter().map(place).eq(expected.iter().map(place)));
    }
}
