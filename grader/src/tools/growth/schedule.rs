//! Chooses the sizes to run, from the times so far.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::base::terms::Verdict;
use crate::model::results::Growth;
use crate::shape::whole_number;

/// An exponential needs every size up to here.
const DENSE: u64 = 32;
/// Past 60, sizes are these times a power of ten.
const ROUND: [u64; 10] = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80];
/// A step should multiply the steepest variant's work by about this factor.
const WORK_STEP: f64 = 3.0;
/// Sizes are filled in until a variant has this many that show its work.
const WANTED_POINTS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Sizes {
    /// Exactly these sizes, in rising order.
    Listed(Vec<u64>),
    /// Both ends, and what the times call for between them.
    Between(RangeInclusive<u64>),
}

/// A variant that has not run out of budget, as the schedule sees it.
pub struct Climber<'a> {
    pub growth: &'a Growth,
    pub limit_ms: f64,
}

impl FromStr for Sizes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let size = |word: &str| whole_number(word).filter(|&size| size > 0);
        let sizes = match text.split_once("..") {
            Some((low, high)) => (size(low).zip(size(high)))
                .filter(|(low, high)| low <= high)
                .map(|(low, high)| Self::of_range(low..=high)),
            None => Option::<BTreeSet<_>>::from_iter(text.split(',').map(size))
                .map(|sizes| Self::Listed(Vec::from_iter(sizes))),
        };
        sizes.ok_or("expected sizes of 1 or more, such as 8,12,16 or 8..20 or 1e3..2e5")
    }
}

impl Sizes {
    /// A short range is run whole.
    fn of_range(range: RangeInclusive<u64>) -> Self {
        match range.end() - range.start() <= DENSE {
            true => Self::Listed(range.collect()),
            false => Self::Between(range),
        }
    }

    pub fn first(&self) -> u64 {
        match self {
            Self::Listed(sizes) => sizes[0],
            Self::Between(range) => *range.start(),
        }
    }

    /// The size to climb to from `size`, while any variant has passed everything.
    pub fn after(&self, size: u64, climbers: &[Climber]) -> Option<u64> {
        let growths = climbers.iter().map(|climber| climber.growth);
        let standing = Vec::from_iter(growths.filter(|growth| growth.first_failure().is_none()));
        match self {
            _ if standing.is_empty() => None,
            Self::Listed(sizes) => sizes.iter().copied().find(|&next| next > size),
            Self::Between(range) => {
                let top = *range.end();
                let reach = standing
                    .iter()
                    .map(|growth| reach(growth, size, top))
                    .min()?;
                let furthest = rungs_after(size).take_while(|&rung| rung <= reach).last();
                let next = furthest.or_else(|| rungs_after(size).next())?;
                (size < top).then_some(next.min(top))
            }
        }
    }

    /// A size that the climb stepped over, and that would sharpen a largest pass or a fit.
    pub fn gap(&self, tried: &BTreeSet<u64>, climbers: &[Climber]) -> Option<u64> {
        let Self::Between(_) = self else { return None };
        let edge = climbers
            .iter()
            .find_map(|climber| gap_at_edge(climber, tried));
        edge.or_else(|| (climbers.iter()).find_map(|climber| gap_in_curve(climber.growth, tried)))
    }
}

/// Round sizes, close enough together for any order of growth.
fn rungs_after(size: u64) -> impl Iterator<Item = u64> {
    let large = (0..18).flat_map(|power| ROUND.map(|round| round * 10_u64.pow(power)));
    let small = (1..=DENSE).chain((DENSE + 2..=60).step_by(2));
    (small.chain(large.filter(|&rung| rung > 60))).filter(move |&rung| rung > size)
}

/// How far one variant can step from `size` without leaping over its own curve.
fn reach(growth: &Growth, size: u64, top: u64) -> u64 {
    let blind = match size {
        ..DENSE if top <= 2 * DENSE => size + 2,
        ..DENSE => size + 4,
        DENSE..100 => 2 * size,
        _ => size.saturating_mul(3),
    };
    if growth.clear_passes().is_empty() {
        return blind;
    }
    let factor = WORK_STEP.powf(1.0 / slope(growth)).min(2.0);
    blind.min((size as f64 * factor).round() as u64)
}

/// The power of the size by which a variant's work last grew, taken as at least linear.
fn slope(growth: &Growth) -> f64 {
    let [.., before, last] = growth.passes() else {
        return 1.0;
    };
    let work = |point| growth.work_ms(point).max(growth.faintest_ms() / 4.0);
    let stretch = last.size as f64 / before.size as f64;
    ((work(last) / work(before)).ln() / stretch.ln()).max(1.0)
}

/// A rough guess at a run's time, for planning only.
pub fn expected_ms(growth: &Growth, size: u64) -> f64 {
    let passes = growth.passes();
    let above = passes.iter().find(|point| point.size >= size);
    match (above, passes.last()) {
        (Some(above), _) => above.cpu_ms,
        (None, Some(last)) if !growth.is_all_startup(last) => {
            let stretch = size as f64 / last.size as f64;
            growth.startup_ms + growth.work_ms(last) * stretch.powf(slope(growth))
        }
        _ => growth.startup_ms,
    }
}

fn gap_at_edge(climber: &Climber, tried: &BTreeSet<u64>) -> Option<u64> {
    let growth = climber.growth;
    let (pass, failure) = (growth.passes().last()?, growth.first_failure()?);
    let next = rungs_after(pass.size).find(|rung| !tried.contains(rung))?;
    let broke_a_limit = matches!(failure.verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
    let may_pass = expected_ms(growth, next) < climber.limit_ms;
    (broke_a_limit && next < failure.size && may_pass).then_some(next)
}

fn gap_in_curve(growth: &Growth, tried: &BTreeSet<u64>) -> Option<u64> {
    let (passes, clear) = (growth.passes(), growth.clear_passes());
    let top = clear.last().filter(|_| clear.len() < WANTED_POINTS)?.size;
    let bottom = passes[(passes.len() - clear.len()).saturating_sub(1)].size;
    let between = rungs_after(bottom).take_while(|&rung| rung < top);
    between.filter(|rung| !tried.contains(rung)).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Follows the schedule for a made-up variant, under a limit of one second.
    fn run(range: RangeInclusive<u64>, work_ms: fn(f64) -> f64) -> Growth {
        let (sizes, mut tried) = (Sizes::Between(range), BTreeSet::new());
        let mut size = sizes.first();
        loop {
            assert!(tried.insert(size) && tried.len() < 40, "{tried:?}");
            let (passed, failed): (Vec<u64>, Vec<u64>) =
                tried.iter().partition(|&&size| work_ms(size as f64) < 1e3);
            let growth = (failed.iter())
                .fold(Growth::sample("a", &passed, work_ms), |growth, &at| {
                    growth.failing_at(at, Verdict::TimeLimit)
                });
            let climbers = [Climber {
                growth: &growth,
                limit_ms: 1e3,
            }];
            let climb = sizes.after(*tried.last().unwrap(), &climbers);
            match climb.or_else(|| sizes.gap(&tried, &climbers)) {
                Some(next) => size = next,
                None => return growth,
            }
        }
    }

    #[test]
    fn one_range_suits_factorials_exponentials_and_polynomials() {
        let factorial = run(1..=1_000_000, |n| {
            (1..=n as u32).map(f64::from).product::<f64>() * 5e-6
        });
        assert_eq!(factorial.largest_passing, Some(11));
        assert_eq!(factorial.clear_passes().len(), 3);
        let exponential = run(1..=1_000_000, |n| n.exp2() * 1e-6);
        assert_eq!(exponential.largest_passing, Some(29));
        let quadratic = run(1..=1_000_000, |n| n * n * 1e-6);
        assert_eq!(quadratic.largest_passing, Some(30_000));
        let linear = run(1..=199_999, |n| n * 5e-5);
        assert_eq!(linear.largest_passing, Some(199_999));
        for growth in [exponential, quadratic, linear] {
            assert!(growth.clear_passes().len() >= WANTED_POINTS);
        }
    }

    #[test]
    fn reads_lists_and_ranges() {
        assert_eq!("16,8, 8".parse(), Ok(Sizes::Listed(vec![8, 16])));
        assert_eq!("8..10".parse(), Ok(Sizes::Listed(vec![8, 9, 10])));
        assert_eq!("8..2e5".parse(), Ok(Sizes::Between(8..=200_000)));
        for wrong in ["", "0", "9..8", "8,", "1e30", "-1", "1..2,3"] {
            assert!(wrong.parse::<Sizes>().is_err(), "{wrong}");
        }
    }
}
