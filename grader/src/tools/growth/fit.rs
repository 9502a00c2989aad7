//! Names the order of a variant's growth, when its times can bear that.
//!
//! A variant's work is its time less its start-up, and each order's curve is fitted to the work.
//! An exponential order covers any polynomial factor. An n^1.5 program that spends most of its time
//! reading input can be mistaken for n log n.

use crate::base::terms::Verdict;
use crate::model::results::{Growth, Order, Point};

const FEWEST_POINTS: usize = 3;
/// Only the largest sizes count, since lower terms bend the curve at smaller sizes.
const MOST_POINTS: usize = 12;
/// With this many points, the point furthest above a curve is taken for noise.
const POINTS_TO_SPARE_ONE: usize = 5;
/// The work must grow this many times over the points.
const LEAST_SPAN: f64 = 4.0;
/// The most that the points may stray from a curve, as the deviation of their logarithms.
const MOST_MISFIT: f64 = 0.35;
/// Points that stray by more than this may come from a slow spell of the machine.
const CLEAN_MISFIT: f64 = 0.05;
/// How much steeper or flatter than the curve the points may rise, as a share of the curve's slope.
const MOST_TILT: f64 = 0.17;
/// Any other order must fit this many times worse.
const LEAD: f64 = 1.3;
/// No loop takes less time than this for a step, so a time below this for each unit of size is not
/// even linear.
const STEP_MS: f64 = 0.25e-6;
const LEAST_SIZE_FOR_CONSTANT: u64 = 1_000_000;
/// If the curve predicts less than this share of a TLE's time, the curve does not hold.
const SURPRISE: f64 = 0.2;
/// A point counts half when its work is this many times the least that can be measured.
const HALF_WEIGHT: f64 = 5.0;
/// About the size of a processor's nearer caches.
const CACHE_KB: f64 = 2048.0;
/// As data outgrow the cache, by up to `MOST_OUTGROWN` times, a step's cost may rise by one of
/// these powers of that factor.
const MOST_OUTGROWN: f64 = 8.0;
const MISS_POWERS: [f64; 5] = [0.0, 0.2, 0.4, 0.6, 0.8];
/// What a power of 1 adds to a misfit, so that cache misses explain only what no plain curve does.
const MISS_PRICE: f64 = 0.05;

/// An order times a lesser factor to a power: `log n` for `n log n`, and otherwise `n`.
#[derive(Clone, Copy)]
struct Curve {
    order: Order,
    power: i32,
}

pub struct Fit {
    curve: Curve,
    /// The largest pass, from which projections start.
    anchor: Point,
    startup_ms: f64,
}

impl Curve {
    fn all() -> impl Iterator<Item = Self> {
        let powers = [
            (Order::Linear, 0..=0),
            (Order::Linearithmic, 0..=2),
            (Order::RootCubed, 0..=0),
            (Order::Quadratic, 0..=0),
            (Order::Cubic, 0..=0),
            (Order::Quartic, 0..=0),
            (Order::PowerOfTwo, 0..=4),
            (Order::PowerOfThree, 0..=1),
            (Order::Factorial, -1..=2),
        ];
        (powers.into_iter())
            .flat_map(|(order, powers)| powers.map(move |power| Self { order, power }))
    }

    /// The logarithm of the curve's value, since the value itself may overflow.
    fn log_at(self, size: u64) -> f64 {
        let n = size.max(2) as f64;
        let of_order = match self.order {
            Order::Constant => 0.0,
            Order::Linear => n.ln(),
            Order::Linearithmic => n.ln() + n.ln().ln(),
            Order::RootCubed => 1.5 * n.ln(),
            Order::Quadratic => 2.0 * n.ln(),
            Order::Cubic => 3.0 * n.ln(),
            Order::Quartic => 4.0 * n.ln(),
            Order::PowerOfTwo => n * 2.0_f64.ln(),
            Order::PowerOfThree => n * 3.0_f64.ln(),
            // Stirling's formula, without its constant.
            Order::Factorial => (n + 0.5) * n.ln() - n,
        };
        let lesser = match self.order {
            Order::Linearithmic => n.ln(),
            _ => n,
        };
        of_order + f64::from(self.power) * lesser.ln()
    }

    /// Caches change times by more than a logarithm does, so `n` and `n log n` are no rivals.
    fn is_rival_of(self, other: Self) -> bool {
        let is_about_linear = |order| matches!(order, Order::Linear | Order::Linearithmic);
        self.order != other.order && !(is_about_linear(self.order) && is_about_linear(other.order))
    }
}

/// How well a curve, at its best scale, matches some points.
#[derive(Clone, Copy)]
struct Match {
    curve: Curve,
    misfit: f64,
    tilt: f64,
}

/// A measured point beside a curve, in logarithms.
#[derive(Clone, Copy)]
struct Sample {
    weight: f64,
    expected: f64,
    measured: f64,
}

impl Match {
    fn new(curve: Curve, miss_power: f64, growth: &Growth, points: &[Point]) -> Self {
        let least_kb = growth
            .passes()
            .iter()
            .map(|point| point.memory_kb)
            .min()
            .unwrap_or(0);
        let sample = |point: &Point| {
            let outgrown =
                ((point.memory_kb - least_kb) as f64 / CACHE_KB).clamp(1.0, MOST_OUTGROWN);
            let work_ms = growth.work_ms(point);
            Sample {
                // A drift in start-up distorts small times most.
                weight: 1.0 / (1.0 + (HALF_WEIGHT * growth.faintest_ms() / work_ms).powi(2)),
                expected: curve.log_at(point.size) + miss_power * outgrown.ln(),
                measured: work_ms.ln(),
            }
        };
        let mut samples = Vec::from_iter(points.iter().map(sample));
        let excess = |sample: &Sample| sample.measured - sample.expected;
        if samples.len() >= POINTS_TO_SPARE_ONE {
            samples.sort_by(|a, b| excess(a).total_cmp(&excess(b)));
            samples.pop();
        }
        let mean = |term: &dyn Fn(&Sample) -> f64| {
            let sum: f64 = samples
                .iter()
                .map(|sample| sample.weight * term(sample))
                .sum();
            sum / samples.iter().map(|sample| sample.weight).sum::<f64>()
        };
        let (scale, middle) = (mean(&excess), mean(&|sample| sample.expected));
        let stray = |sample: &Sample| excess(sample) - scale;
        let tilt = mean(&|sample| (sample.expected - middle) * stray(sample))
            / mean(&|sample| (sample.expected - middle).powi(2));
        Self {
            curve,
            misfit: mean(&|sample| stray(sample).powi(2)).sqrt() + MISS_PRICE * miss_power,
            tilt: tilt.abs(),
        }
    }
}

impl Fit {
    pub fn of(growth: &Growth) -> Option<Self> {
        let anchor = *growth.passes().last()?;
        let fit = Self {
            curve: constant(growth, &anchor).or_else(|| Some(rising(growth)?.curve))?,
            anchor,
            startup_ms: growth.startup_ms,
        };
        let is_contradicted = growth.first_failure().is_some_and(|point| {
            point.verdict == Verdict::TimeLimit && fit.ms_at(point.size) < SURPRISE * point.cpu_ms
        });
        (!is_contradicted).then_some(fit)
    }

    pub fn order(&self) -> Order {
        self.curve.order
    }

    /// The time is always finite, since JSON has no infinity.
    pub fn ms_at(&self, size: u64) -> f64 {
        let factor = (self.curve.log_at(size) - self.curve.log_at(self.anchor.size)).exp();
        (self.startup_ms + (self.anchor.cpu_ms - self.startup_ms) * factor).min(f64::MAX)
    }
}

fn constant(growth: &Growth, largest: &Point) -> Option<Curve> {
    let passes = growth.passes();
    let is_flat = passes.len() >= FEWEST_POINTS
        && growth.clear_passes().is_empty()
        && largest.size >= LEAST_SIZE_FOR_CONSTANT
        && growth.work_ms(largest) + growth.error_ms() < STEP_MS * largest.size as f64;
    is_flat.then_some(Curve {
        order: Order::Constant,
        power: 0,
    })
}

/// Whether timing a variant again could change what is said of its growth.
pub fn is_in_doubt(growth: &Growth) -> bool {
    growth.clear_passes().len() > 1 && rising(growth).is_none_or(|best| best.misfit > CLEAN_MISFIT)
}

fn rising(growth: &Growth) -> Option<Match> {
    let clear = growth.clear_passes();
    let has_tle = (growth.first_failure()).is_some_and(|point| point.verdict == Verdict::TimeLimit);
    match clear.len() {
        FEWEST_POINTS.. => best_match(growth, clear),
        // Only a factorial goes from start-up to the limit in two sizes.
        2 if has_tle => {
            best_match(growth, clear).filter(|best| best.curve.order == Order::Factorial)
        }
        _ => None,
    }
}

fn best_match(growth: &Growth, clear: &[Point]) -> Option<Match> {
    let points = &clear[clear.len().saturating_sub(MOST_POINTS)..];
    let span = growth.work_ms(points.last()?) / growth.work_ms(&points[0]);
    if span < LEAST_SPAN {
        return None;
    }
    let of_curve = |curve| MISS_POWERS.map(|power| Match::new(curve, power, growth, points));
    let mut matches = Vec::from_iter(Curve::all().flat_map(of_curve));
    matches.sort_by(|a, b| a.misfit.total_cmp(&b.misfit));
    let best = &matches[0];
    let rival = (matches.iter()).find(|other| other.curve.is_rival_of(best.curve))?;
    let is_borne_out =
        best.misfit <= MOST_MISFIT && best.tilt <= MOST_TILT && rival.misfit >= LEAD * best.misfit;
    is_borne_out.then_some(*best)
}

#[cfg(test)]
mod tests;
