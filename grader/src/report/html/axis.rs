//! Logarithmic axes, since variants differ by orders of magnitude.

use std::iter::successors;

use crate::report::figures::points;

#[derive(Clone, Copy)]
pub enum Unit {
    Milliseconds,
    Kilobytes,
    Ratio,
}

impl Unit {
    /// A round value, without the digits that a measurement has.
    pub fn label(self, value: f64) -> String {
        let (scale, suffix) = match self {
            Self::Milliseconds if value < 1000.0 => (1.0, " ms"),
            Self::Milliseconds => (1000.0, " s"),
            Self::Kilobytes if value < 1024.0 => (1.0, " KB"),
            Self::Kilobytes => (1024.0, " MB"),
            Self::Ratio => (1.0, "×"),
        };
        points((value / scale * 100.0).round() / 100.0) + suffix
    }

    /// Smaller values are drawn as this value, since zero has no logarithm.
    fn floor(self) -> f64 {
        match self {
            Self::Milliseconds | Self::Ratio => 0.01,
            Self::Kilobytes => 64.0,
        }
    }
}

pub struct Axis {
    pub unit: Unit,
    low: f64,
    high: f64,
    /// Where `low` and `high` are drawn.
    ends: (f64, f64),
}

impl Axis {
    /// The axis spans all the values, with a margin at each end. There must be at least one value.
    pub fn new(unit: Unit, values: impl Iterator<Item = f64>, ends: (f64, f64)) -> Self {
        let values = values.map(|value| value.clamp(unit.floor(), 1e12));
        let (low, high) = values.fold((f64::MAX, 0.0_f64), |(l, h), v| (l.min(v), h.max(v)));
        let margin = match unit {
            Unit::Ratio => (high / low).powf(0.04).max(1.01),
            _ => (high / low).powf(0.1).max(1.3),
        };
        Self {
            unit,
            low: low / margin,
            high: high * margin,
            ends,
        }
    }

    /// Where a value is drawn, to a tenth of a pixel.
    pub fn place(&self, value: f64) -> f64 {
        let value = value.clamp(self.unit.floor(), self.high);
        let along = (value / self.low).ln() / (self.high / self.low).ln();
        tenth(self.ends.0 + along * (self.ends.1 - self.ends.0))
    }

    /// A handful of round values.
    pub fn ticks(&self) -> Vec<f64> {
        let powers = |base: f64| successors(Some(self.unit.floor()), move |v| Some(v * base));
        let span = self.high / self.low;
        let candidates: Box<dyn Iterator<Item = f64>> = match self.unit {
            Unit::Kilobytes => Box::new(powers(2.0)),
            Unit::Ratio if span < 3.0 => {
                let step = if span < 1.2 { 100.0 } else { 10.0 };
                Box::new((1..).map(move |count| f64::from(count) / step))
            }
            _ if span < 100.0 => Box::new(powers(10.0).flat_map(|v| [v, 2.0 * v, 5.0 * v])),
            _ => Box::new(powers(10.0)),
        };
        let ticks = candidates
            .take(200)
            .filter(|v| (self.low..=self.high).contains(v));
        let ticks: Vec<_> = ticks.collect();
        ticks.iter().copied().step_by(ticks.len() / 8 + 1).collect()
    }
}

pub fn tenth(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
