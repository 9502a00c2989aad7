//! The tables of a comparison at rising sizes, and the scale of its plots.

pub mod findings;

use super::tables::{Cell, Table};
use super::{duration, filter_of, size};
use crate::base::terms::Verdict;
use crate::base::text::{count, shell_line, thousands};
use crate::model::results::{Growth, Order, Point, Report, SolutionResult};

/// A longer table folds away the first sizes, where nothing but start-up was measured.
const ROOM_FOR_SIZES: usize = 16;
/// Sizes that span more than this factor are drawn on a logarithmic scale.
const WIDE: u64 = 40;

/// The sizes that tables and plots show.
pub struct ShownSizes {
    pub sizes: Vec<u64>,
    folded: usize,
}

impl ShownSizes {
    pub fn new(growths: &[Growth]) -> Self {
        let mut sizes = Vec::from_iter(Growth::sizes(growths));
        let is_idle = |&&size: &&u64| {
            let is_idle =
                |growth: &Growth| growth.at(size).is_none_or(|at| growth.is_all_startup(at));
            growths.iter().all(is_idle)
        };
        let idle = sizes.iter().take_while(is_idle).count();
        let folded = match sizes.len() > ROOM_FOR_SIZES {
            true => idle.saturating_sub(2),
            false => 0,
        };
        sizes.drain(..folded);
        Self { sizes, folded }
    }

    pub fn points<'a>(&self, growth: &'a Growth) -> impl Iterator<Item = &'a Point> + Clone {
        let first = self.sizes.first().copied();
        (growth.points.iter()).filter(move |point| Some(point.size) >= first)
    }
}

/// Against the logarithm of time, a power is straight on a logarithmic scale of size, and an
/// exponential on a plain one.
#[derive(Clone, Copy)]
pub struct SizeScale {
    pub low: u64,
    pub high: u64,
}

impl SizeScale {
    pub fn is_logarithmic(self) -> bool {
        self.high / self.low.max(1) > WIDE
    }

    /// Where a size lies along the scale, from 0 to 1.
    pub fn share(self, size: u64) -> f64 {
        let place = |size: u64| match self.is_logarithmic() {
            true => (size.max(1) as f64).ln(),
            false => size as f64,
        };
        match self.low < self.high {
            true => (place(size) - place(self.low)) / (place(self.high) - place(self.low)),
            false => 0.5,
        }
    }

    /// At most `most` round sizes.
    pub fn ticks(self, most: usize) -> Vec<u64> {
        let powers = || (0..19).map(|power| 10_u64.pow(power));
        if self.is_logarithmic() {
            let ticks = Vec::from_iter(powers().filter(|v| (self.low..=self.high).contains(v)));
            let stride = ticks.len().div_ceil(most).max(1);
            return ticks.into_iter().step_by(stride).collect();
        }
        let mut steps = powers().flat_map(|power| [power, 2 * power, 5 * power]);
        let step = steps.find(|step| (self.high - self.low) / step < most as u64);
        let step = step.unwrap_or(u64::MAX);
        let multiples = self.low.div_ceil(step)..=self.high / step;
        multiples.map(|multiple| multiple * step).collect()
    }

    pub fn caption(self) -> &'static str {
        match self.is_logarithmic() {
            true => "Both scales are logarithmic.",
            false => "The vertical scale is logarithmic.",
        }
    }
}

/// A row for each size and a column for each variant.
pub fn by_size<'a>(growths: &[Growth]) -> Table<'a> {
    let shown = ShownSizes::new(growths);
    let cell = |point: &Point| match point.verdict {
        _ if point.disputed => Cell::Figure("disputed".to_owned()),
        Verdict::Accepted => {
            let (time, memory) = (duration(point.cpu_ms), size(point.memory_kb));
            Cell::Figure(format!("{time} {memory:>8}"))
        }
        verdict => Cell::Verdict(verdict),
    };
    let row = |&size: &u64| {
        let cells = growths
            .iter()
            .map(|growth| growth.at(size).map_or(Cell::Empty, cell));
        let size = Cell::Figure(thousands(size));
        [size].into_iter().chain(cells).collect()
    };
    let names = growths.iter().map(|growth| Cell::Name(growth.name.clone()));
    let folded = count(shown.folded, "smaller size");
    Table {
        header: [Cell::Text("Size".to_owned())]
            .into_iter()
            .chain(names)
            .collect(),
        rows: shown.sizes.iter().map(row).collect(),
        footnote: (shown.folded > 0)
            .then(|| format!("Folded away: {folded}, at which all time was start-up.")),
    }
}

/// A row for each variant.
pub fn fits<'a>(report: &Report, growths: &[Growth]) -> Table<'a> {
    let row = |growth: &Growth| {
        let failure = growth.first_failure();
        let failure = failure.map(|point| match point.disputed {
            true => format!("disputed at {}", thousands(point.size)),
            false => format!("{} at {}", point.verdict, thousands(point.size)),
        });
        let has_passed = growth.startup_ms > 0.0;
        [
            Cell::Name(growth.name.clone()),
            Cell::Figure(growth.largest_passing.map_or("none".to_owned(), thousands)),
            failure.map_or(Cell::Empty, Cell::Text),
            match has_passed {
                true => Cell::Figure(duration(growth.startup_ms)),
                false => Cell::Empty,
            },
            Cell::Text(growth.fit.map_or("unclear", order).to_owned()),
            (growth.projected_ms).map_or(Cell::Empty, |ms| Cell::Text(rough_duration(ms))),
        ]
    };
    let bound = thousands(report.growth_bound.unwrap_or_default());
    let projected = format!("Projected at {bound}");
    let titles = [
        "Variant",
        "Passes up to",
        "Then",
        "Start-up",
        "Growth",
        &projected,
    ];
    let is_unclear = growths.iter().any(|growth| growth.fit.is_none());
    let unclear = "Growth is unclear when too few sizes rise above start-up, or no one curve fits.";
    Table {
        footnote: is_unclear.then(|| unclear.to_owned()),
        ..Table::new(titles, growths.iter().map(row).collect())
    }
}

pub fn order(order: Order) -> &'static str {
    match order {
        // A logarithm or a root is just as far below what can be measured.
        Order::Constant => "flat",
        // Times cannot be relied on to tell n from n log n.
        Order::Linear | Order::Linearithmic => "n or n log n",
        Order::RootCubed => "n^1.5",
        Order::Quadratic => "n^2",
        Order::Cubic => "n^3",
        Order::Quartic => "n^4",
        Order::PowerOfTwo => "2^n",
        Order::PowerOfThree => "3^n",
        Order::Factorial => "n!",
    }
}

/// The shell command that compares the variants again, at the size where this solution failed.
pub fn rerun_command(report: &Report, growths: &[Growth], solution: &SolutionResult) -> String {
    let growth = growths.iter().find(|growth| growth.name == solution.name);
    let sizes = match growth.and_then(Growth::first_failure) {
        Some(point) => vec!["--size".to_owned(), point.size.to_string()],
        None => vec!["--grow".to_owned()],
    };
    let filters = report.solutions.iter().map(filter_of);
    let words = Vec::from_iter(filters.chain(sizes).chain(report.flags.clone()));
    format!("grader compare {}", shell_line(&words))
}

/// A projection deserves no more than two digits.
pub fn rough_duration(ms: f64) -> String {
    const DAY: f64 = 864e5;
    let (unit_ms, unit) = match ms {
        ..1e3 => (1.0, "ms"),
        ..120e3 => (1e3, "s"),
        ..7200e3 => (60e3, "minutes"),
        _ if ms < 2.0 * DAY => (3600e3, "hours"),
        _ if ms < 730.0 * DAY => (DAY, "days"),
        _ if ms < 36_500.0 * DAY => (365.0 * DAY, "years"),
        _ => return "over a century".to_owned(),
    };
    match ms / unit_ms {
        number @ ..9.95 => format!("about {number:.1} {unit}"),
        number @ ..100.0 => format!("about {number:.0} {unit}"),
        number => format!("about {:.0}0 {unit}", number / 10.0),
    }
}

#[cfg(test)]
mod tests;
