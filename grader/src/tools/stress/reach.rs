//! Keeps the inputs within what the reference can answer in good time.

use std::time::Duration;

use super::origin::SURELY_SMALL;
use crate::base::terms::KIB;
use crate::tools::inputs::{Lapse, NoAnswer};

/// How much longer than its quickest answer the reference may take over another.
const PATIENCE: Duration = Duration::from_millis(500);
/// A reference that is asked many times for one input must answer within this.
const QUICK_ANSWER: Duration = Duration::from_millis(30);
/// After this many crashes in a row above the largest size answered, the size is taken to be the cause.
const MOST_CRASHES: usize = 8;

#[derive(Default)]
pub struct Reach {
    quickest: Option<Duration>,
    largest_answered: u64,
    crashes_above: usize,
    /// The largest size still to be tried, if some size has proved too much.
    pub ceiling: Option<u64>,
    /// How the reference failed above the ceiling, unless it was only too slow or too large.
    pub fault: Option<String>,
    pub needs_small_values: bool,
}

impl Reach {
    /// Until the reference has answered once, there is no telling how long it needs to start.
    pub fn patience(&self) -> Option<Duration> {
        self.quickest.map(|quickest| 2 * quickest + PATIENCE)
    }

    /// Absent if the reference has shown that it is not quick on every input.
    pub fn patience_for_many(&self) -> Option<Duration> {
        let is_quick = self.quickest? < QUICK_ANSWER && !self.needs_small_values;
        is_quick.then_some(3 * QUICK_ANSWER)
    }

    pub fn quickest(&self) -> Duration {
        self.quickest.unwrap_or_default()
    }

    pub fn note_time(&mut self, cpu: Duration) {
        self.quickest = Some(self.quickest.map_or(cpu, |quickest| quickest.min(cpu)));
    }

    pub fn note_answer(&mut self, size: u64) {
        if size > self.largest_answered {
            (self.largest_answered, self.crashes_above) = (size, 0);
        }
    }

    pub fn note_crash(&mut self, size: u64, why: &NoAnswer) {
        if size > self.largest_answered.max(SURELY_SMALL) {
            self.crashes_above += 1;
        }
        if self.crashes_above >= MOST_CRASHES {
            self.lower_to(self.largest_answered.max(SURELY_SMALL), why);
        }
    }

    /// The reference ran out of time at this size, or gave an answer that cannot be trusted.
    pub fn note_beyond(&mut self, size: u64, why: &NoAnswer) {
        self.lower_to(size.saturating_sub((size / 4).max(1)), why);
    }

    fn lower_to(&mut self, size: u64, why: &NoAnswer) {
        if self.ceiling.is_none_or(|ceiling| size < ceiling) {
            (self.ceiling, self.fault) = (
                Some(size),
                (why.kind != Lapse::RanOut).then(|| why.finding.clone()),
            );
        }
    }
}

/// The longest input that is worth asking the reference about, after one of `bytes` was too much.
pub fn shorter_than(bytes: u64) -> u64 {
    match bytes > KIB {
        true => bytes / 8,
        false => bytes - bytes.div_ceil(4),
    }
}
