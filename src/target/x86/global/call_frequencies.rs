//! How often calls are made within any range of positions.

use super::schedule::Schedule;
use super::web::LiveRange;

/// The summed frequencies of the calls before each position, up to the one after the last call.
#[derive(Default)]
pub struct CallFrequencies {
    before: Vec<f64>,
}

impl CallFrequencies {
    pub fn compute(&mut self, schedule: &Schedule) {
        self.before.clear();
        let mut total = 0.0;
        for call in &schedule.calls {
            self.before.resize(call.position as usize + 1, total);
            total += f64::from(call.frequency);
        }
        self.before.push(total);
    }

    #[inline]
    pub fn within(&self, range: LiveRange) -> f64 {
        let before = |position: u32| self.before[(position as usize).min(self.before.len() - 1)];
        before(range.end) - before(range.start)
    }
}
