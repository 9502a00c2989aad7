//! Ratios between variants' times and differences between their scores, with intervals.
//!
//! Every round times each variant once, so a slow spell of the machine slows both sides of a
//! round's ratio. The estimate is the 20% trimmed mean of the rounds' log ratios, with Tukey and
//! McLaughlin's interval, which a few wild rounds cannot move.

use std::f64::consts::FRAC_PI_2;

/// Two copies of one program differ steadily by up to this much, through where their pages happen
/// to lie. No number of rounds averages that away, so every interval is widened by it.
const STEADY_BIAS: f64 = 0.02;

pub const FEWEST_ROUNDS: usize = 3;
const FEWEST_CASES: usize = 3;
const CONFIDENCE_IN_TIMES: f64 = 0.95;
/// The leader is picked from the scores that it is then tested on, and an entrant tries many
/// variants. At 95%, luck would often pass for a gain.
const CONFIDENCE_IN_SCORES: f64 = 0.99;

#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    log: f64,
    /// Half the 95% interval of `log`, from the rounds' scatter alone.
    scatter: f64,
}

impl Ratio {
    /// Both series have one time for each round, and at least [`FEWEST_ROUNDS`].
    pub fn of(times: &[f64], base: &[f64]) -> Self {
        let mut logs: Vec<f64> = times
            .iter()
            .zip(base)
            .map(|(time, base)| (time.max(1e-3) / base.max(1e-3)).ln())
            .collect();
        logs.sort_by(f64::total_cmp);
        let kept = &logs[logs.len() / 5..logs.len() - logs.len() / 5];
        let winsorized: Vec<f64> = logs
            .iter()
            .map(|log| log.clamp(kept[0], kept[kept.len() - 1]))
            .collect();
        let centre = mean(&winsorized);
        let squares: f64 = winsorized.iter().map(|log| (log - centre).powi(2)).sum();
        let error = (squares / (kept.len() * (kept.len() - 1)) as f64).sqrt();
        Self {
            log: mean(kept),
            scatter: student_t(kept.len() - 1, CONFIDENCE_IN_TIMES) * error,
        }
    }

    pub fn value(self) -> f64 {
        self.log.exp()
    }

    pub fn interval(self) -> (f64, f64) {
        let reach = self.scatter + STEADY_BIAS;
        ((self.log - reach).exp(), (self.log + reach).exp())
    }

    /// The whole interval lies above 1.
    pub fn is_distinct(self) -> bool {
        self.interval().0 > 1.0
    }

    /// More rounds would change little: the ratio is known to 1%, or to a twentieth of a large
    /// difference.
    pub fn is_tight(self) -> bool {
        self.scatter <= (self.log.abs() / 20.0).clamp(0.01, 0.03)
    }
}

/// The interval of the mean difference between two series of relative scores on the same cases, if
/// the cases are enough. Nothing is trimmed, since a contest counts the rare bad case too.
pub fn interval_of_difference(scores: &[f64], base: &[f64]) -> Option<(f64, f64)> {
    let gaps = Vec::from_iter(scores.iter().zip(base).map(|(score, base)| score - base));
    let (cases, mean) = (gaps.len(), mean(&gaps));
    (cases >= FEWEST_CASES).then(|| {
        let squares: f64 = gaps.iter().map(|gap| (gap - mean).powi(2)).sum();
        let error = (squares / (cases * (cases - 1)) as f64).sqrt();
        let reach = student_t(cases - 1, CONFIDENCE_IN_SCORES) * error;
        ((mean - reach).max(-1.0), (mean + reach).min(1.0))
    })
}

/// The index of the series that the others are slower than.
pub fn fastest(series: &[&[f64]]) -> usize {
    (0..series.len()).fold(0, |best, next| {
        if Ratio::of(series[next], series[best]).log < 0.0 {
            next
        } else {
            best
        }
    })
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The bound within which Student's t lies, on either side of 0, with this probability.
///
/// With t = sqrt(freedom) * tan(angle), the angle's density goes as cos(angle)^(freedom - 1), and
/// integration by parts gives the area under that.
fn student_t(freedom: usize, confidence: f64) -> f64 {
    // Beyond this, the bound changes by less than 1%.
    let freedom = freedom.min(200);
    let area = |angle: f64| {
        let (sin, cos) = angle.sin_cos();
        let first = if freedom % 2 == 1 { angle } else { sin };
        let powers = (3 - freedom % 2..freedom)
            .step_by(2)
            .map(|power| power as f64);
        powers.fold(first, |area, power| {
            (cos.powf(power - 1.0) * sin + (power - 1.0) * area) / power
        })
    };
    let (mut low, mut high, wanted) = (0.0_f64, FRAC_PI_2, confidence * area(FRAC_PI_2));
    while high - low > 1e-7 {
        match low.midpoint(high) {
            middle if area(middle) < wanted => low = middle,
            middle => high = middle,
        }
    }
    (freedom as f64).sqrt() * low.tan()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Skewed noise, with one round in twenty disturbed.
    fn noisy(rng: &mut fastrand::Rng, time: f64, rounds: usize) -> Vec<f64> {
        (0..rounds)
            .map(|_| {
                time * (1.0 - 0.05 * rng.f64().ln()) * if rng.u8(..20) == 0 { 2.0 } else { 1.0 }
            })
            .collect()
    }

    #[test]
    fn intervals_hold_the_true_ratio_and_find_a_fifth_more_work() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut covered, mut found) = (0, 0);
        for _ in 0..1000 {
            let ratio = Ratio::of(&noisy(&mut rng, 24.0, 20), &noisy(&mut rng, 20.0, 20));
            covered += usize::from((ratio.log - 1.2f64.ln()).abs() <= ratio.scatter);
            found += usize::from(ratio.is_distinct());
        }
        assert!((930..=980).contains(&covered), "{covered}");
        assert!(found >= 950, "{found}");
    }

    #[test]
    fn the_bounds_of_t_match_the_tables() {
        for (freedom, confidence, t) in [
            (1, 0.95, 12.706),
            (4, 0.95, 2.776),
            (10, 0.95, 2.228),
            (60, 0.95, 2.000),
            (2, 0.99, 9.925),
            (9, 0.99, 3.250),
            (1000, 0.99, 2.581),
        ] {
            assert!((student_t(freedom, confidence) / t - 1.0).abs() < 0.01);
        }
    }

    #[test]
    fn a_slow_spell_cancels_out() {
        let (slow, fast) = ([2.0, 2.0, 20.0, 20.0], [1.0, 1.0, 10.0, 10.0]);
        assert_eq!(fastest(&[&slow, &fast]), 1);
        assert!((Ratio::of(&slow, &fast).value() - 2.0).abs() < 1e-9);
        assert_eq!(median(&slow), 11.0);
    }
}
