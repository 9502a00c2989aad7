//! What `compare` finds at rising sizes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::terms::Verdict;

/// Less work than this is lost in the jitter of starting a process.
const FAINTEST_MS: f64 = 1.0;
/// Less work than this many steps of a coarse clock is mostly rounding.
const FAINTEST_STEPS: f64 = 4.0;

/// One variant at rising sizes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Growth {
    pub name: String,
    /// Absent when the data cannot say.
    pub fit: Option<Order>,
    /// The largest size that was run and passed, as did every smaller size that was run.
    pub largest_passing: Option<u64>,
    /// The variant's least CPU time on any input, which the fit leaves out.
    pub startup_ms: f64,
    /// By how much a time may be off, where the system counts CPU time in steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_step_ms: Option<f64>,
    /// What the fit expects at a bound that the variant did not pass. This is no measurement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projected_ms: Option<f64>,
    /// The hard input that the variant failed at the bound, after it had passed a random one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hard_input: Option<String>,
    /// By rising size.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Point {
    pub size: u64,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub memory_kb: u64,
    /// The variant passed with no other answer, checker or interactor to be held to.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unchecked: bool,
    /// The variants disagreed, and nothing says which of them is right.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
}

/// An exponential or a factorial stands for itself times any polynomial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    #[serde(rename = "1")]
    Constant,
    #[serde(rename = "n")]
    Linear,
    #[serde(rename = "n log n")]
    Linearithmic,
    #[serde(rename = "n^1.5")]
    RootCubed,
    #[serde(rename = "n^2")]
    Quadratic,
    #[serde(rename = "n^3")]
    Cubic,
    #[serde(rename = "n^4")]
    Quartic,
    #[serde(rename = "2^n")]
    PowerOfTwo,
    #[serde(rename = "3^n")]
    PowerOfThree,
    #[serde(rename = "n!")]
    Factorial,
}

/// The name of the case that stands for a size in a solution's result.
pub fn case_of_size(size: u64) -> String {
    format!("size-{size}")
}

impl Growth {
    /// Every size at which some variant was run.
    pub fn sizes(growths: &[Self]) -> BTreeSet<u64> {
        let points = growths.iter().flat_map(|growth| &growth.points);
        points.map(|point| point.size).collect()
    }

    pub fn at(&self, size: u64) -> Option<&Point> {
        self.points.iter().find(|point| point.size == size)
    }

    /// A dispute counts as a failure of each side, since either may be wrong.
    pub fn first_failure(&self) -> Option<&Point> {
        (self.points.iter()).find(|point| point.verdict.is_failure() || point.disputed)
    }

    /// The points before the variant's first failure.
    pub fn passes(&self) -> &[Point] {
        let is_pass = |point: &&Point| point.verdict == Verdict::Accepted && !point.disputed;
        &self.points[..self.points.iter().take_while(is_pass).count()]
    }

    /// The least work that can be told from start-up.
    pub fn faintest_ms(&self) -> f64 {
        (FAINTEST_MS.max(self.startup_ms / 2.0)).max(FAINTEST_STEPS * self.error_ms())
    }

    pub fn error_ms(&self) -> f64 {
        self.clock_step_ms.unwrap_or_default()
    }

    pub fn work_ms(&self, point: &Point) -> f64 {
        point.cpu_ms - self.startup_ms
    }

    pub fn is_all_startup(&self, point: &Point) -> bool {
        point.verdict == Verdict::Accepted && self.work_ms(point) < self.faintest_ms()
    }

    /// The latest passes, from the size at which the variant's work stands clear of start-up for
    /// good.
    pub fn clear_passes(&self) -> &[Point] {
        let passes = self.passes();
        let last_faint = passes.iter().rposition(|point| self.is_all_startup(point));
        &passes[last_faint.map_or(0, |place| place + 1)..]
    }
}

#[cfg(test)]
impl Growth {
    /// A made-up variant that starts in half a millisecond, and passes at every size.
    pub fn sample(name: &str, sizes: &[u64], mut work_ms: impl FnMut(f64) -> f64) -> Self {
        let point = |&size: &u64| Point {
            size,
            verdict: Verdict::Accepted,
            cpu_ms: 0.5 + work_ms(size as f64),
            memory_kb: 2048,
            ..Point::default()
        };
        Self {
            name: name.to_owned(),
            largest_passing: sizes.last().copied(),
            startup_ms: 0.5,
            points: sizes.iter().map(point).collect(),
            ..Self::default()
        }
    }

    pub fn failing_at(mut self, size: u64, verdict: Verdict) -> Self {
        self.points.push(Point {
            size,
            verdict,
            cpu_ms: 1000.0,
            memory_kb: 2048,
            ..Point::default()
        });
        self
    }
}
