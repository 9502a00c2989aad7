//! The raw score of a case in an optimisation task, and which way is better.

use std::cmp::Ordering;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, derive_more::Display,
)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Goal {
    Max,
    Min,
}

/// A plain number in JSON. A float has too few digits for a 64-bit score, and a sum of such scores
/// needs more than 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, from = "serde_json::Number")]
pub enum Objective {
    Whole(i128),
    Fractional(f64),
}

impl Goal {
    pub fn better(self, first: Objective, second: Objective) -> Objective {
        std::cmp::max_by(first, second, |&a, &b| self.order(a, b))
    }

    /// The better score is the greater.
    pub fn order(self, first: Objective, second: Objective) -> Ordering {
        let ascending = match (first, second) {
            (Objective::Whole(first), Objective::Whole(second)) => first.cmp(&second),
            _ => first.value().total_cmp(&second.value()),
        };
        match self {
            Self::Max => ascending,
            Self::Min => ascending.reverse(),
        }
    }
}

impl Objective {
    /// What a failed case is given. Only its verdict tells it from a pass that has scored nothing.
    pub const ZERO: Self = Self::Whole(0);

    /// testlib writes a whole number as `12.0000000000`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let digits = match text.split_once('.') {
            Some((digits, zeros)) if zeros.bytes().all(|digit| digit == b'0') => digits,
            _ => text,
        };
        let number = (digits.parse::<i64>().map(serde_json::Number::from).ok())
            .or_else(|| digits.parse::<u64>().map(Into::into).ok())
            .or_else(|| serde_json::Number::from_f64(text.parse().ok()?));
        number.map(Self::from)
    }

    pub fn value(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Fractional(value) => value,
        }
    }

    /// From 0 to 1: this score over the best where more is better, and the best over this score
    /// where less is. Scores on two sides of zero have no ratio.
    pub fn relative_to(self, best: Self) -> f64 {
        let ratio = self.value() / best.value();
        match ratio {
            _ if self.value() == best.value() => 1.0,
            _ if ratio > 0.0 => ratio.min(ratio.recip()),
            _ => 0.0,
        }
    }
}

impl From<serde_json::Number> for Objective {
    fn from(number: serde_json::Number) -> Self {
        let fractional = || Self::Fractional(number.as_f64().unwrap_or_default());
        number.as_i128().map_or_else(fractional, Self::Whole)
    }
}

impl Sum for Objective {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::ZERO, |total, score| match (total, score) {
            (Self::Whole(total), Self::Whole(score)) => Self::Whole(total + score),
            // JSON has no infinity.
            _ => Self::Fractional((total.value() + score.value()).clamp(f64::MIN, f64::MAX)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(text: &str) -> Objective {
        Objective::parse(text).unwrap()
    }

    #[test]
    fn every_digit_of_a_large_score_is_kept() {
        let (large, larger) = (
            score("18446744073709551614"),
            score("18446744073709551615.000"),
        );
        assert_eq!(Goal::Max.order(larger, large), Ordering::Greater);
        assert_eq!(Goal::Min.order(larger, large), Ordering::Less);
        let json = serde_json::to_string(&[larger, score("-2.5")]).unwrap();
        assert_eq!(json, "[18446744073709551615,-2.5]");
        let read: Vec<Objective> = serde_json::from_str(&json).unwrap();
        assert_eq!(read, [larger, Objective::Fractional(-2.5)]);
        let total: Objective = [large, larger].into_iter().sum();
        assert_eq!(total, Objective::Whole((1 << 65) - 3));
        assert_eq!(["", "nan", "inf", "1,000"].map(Objective::parse), [None; 4]);
    }

    #[test]
    fn a_relative_score_lies_between_nothing_and_the_best() {
        for (given, best, relative) in [
            ("1", "4", 0.25),
            ("4", "1", 0.25),
            ("-4", "-1", 0.25),
            ("0", "0", 1.0),
            ("3", "0", 0.0),
            ("0", "3", 0.0),
            ("-1", "3", 0.0),
        ] {
            assert_eq!(score(given).relative_to(score(best)), relative);
        }
    }
}
