//! Keeps the small inputs within what the program that gives the answers can do.

use std::sync::Mutex;
use std::time::Duration;

use crate::os::lock;
use crate::shape::{InputRecipe, Style};

/// An answer that takes this much longer than the quickest holds the search up.
const SLOW_ANSWER: Duration = Duration::from_millis(150);
/// Any brute force is written for sizes up to here, so a crash at such a size is a bug in the brute
/// force.
pub const SURELY_SMALL: u64 = 10;

#[derive(Default)]
pub struct Pace(Mutex<Reach>);

#[derive(Default)]
struct Reach {
    quickest: Option<Duration>,
    least_slow: Option<u64>,
    least_beyond: Option<u64>,
    /// How the reference failed at that size, unless it was only too slow or too large.
    fault: Option<String>,
    needs_small_values: bool,
}

impl Pace {
    pub fn note(&self, origin: InputRecipe, cpu: Duration) {
        let mut reach = lock(&self.0);
        let quickest = lesser(reach.quickest, cpu);
        reach.quickest = Some(quickest);
        if cpu > 2 * quickest + SLOW_ANSWER && reach.is_current(origin) {
            reach.least_slow = Some(lesser(reach.least_slow, origin.size));
        }
    }

    pub fn note_beyond(&self, origin: InputRecipe, fault: Option<String>) {
        let mut reach = lock(&self.0);
        if reach.is_current(origin) && reach.least_beyond.is_none_or(|least| origin.size < least) {
            (reach.least_beyond, reach.fault) = (Some(origin.size), fault);
        }
    }

    /// When even the least size is too much, the values are the cause, and the sizes start afresh.
    pub fn keep_values_small(&self) {
        let mut reach = lock(&self.0);
        if !reach.needs_small_values {
            *reach = Reach {
                needs_small_values: true,
                ..Reach::default()
            };
        }
    }

    pub fn style(&self) -> Option<Style> {
        lock(&self.0).needs_small_values.then_some(Style::Few)
    }

    pub fn fault(&self) -> Option<String> {
        lock(&self.0).fault.clone()
    }

    /// The largest size still to be tried, if some size has proved too much.
    pub fn ceiling(&self, minds_slowness: bool) -> Option<u64> {
        let reach = lock(&self.0);
        let slow = reach.least_slow.filter(|_| minds_slowness);
        let too_much = slow.into_iter().chain(reach.least_beyond).min()?;
        Some(too_much.saturating_sub((too_much / 4).max(1)))
    }

    pub fn has_kept_up(&self) -> bool {
        self.ceiling(true).is_none() && self.style().is_none()
    }
}

impl Reach {
    /// Another job may still be on an input with large values.
    fn is_current(&self, origin: InputRecipe) -> bool {
        !self.needs_small_values || origin.style.is_some()
    }
}

fn lesser<T: Ord + Copy>(old: Option<T>, new: T) -> T {
    old.map_or(new, |old| old.min(new))
}
