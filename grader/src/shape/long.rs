//! Integers that do not fit in 64 bits. Such an integer is held as the list of its digits.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::expr::{Bounds, Expr, Operator};

/// Stands before the digits of a negative number.
pub const MINUS: i128 = -1;
/// Enough for a million digits.
const MOST_BITS: u64 = 4_000_001;

#[derive(Clone, Debug, PartialEq)]
pub struct LongRange {
    low: Vec<i128>,
    high: Vec<i128>,
}

impl LongRange {
    pub fn is_needed(bounds: &Bounds) -> bool {
        let short = i128::from(i64::MIN)..=u64::MAX.into();
        [&bounds.low, &bounds.high]
            .iter()
            .any(|end| end.constant().is_some_and(|value| !short.contains(&value)))
    }

    /// Absent unless the bounds are constants, in order, of up to a million digits.
    pub fn new(bounds: &Bounds) -> Option<Self> {
        let [low, high] = [exact(&bounds.low)?, exact(&bounds.high)?];
        (low <= high).then_some(())?;
        Some(Self {
            low: digits(&low.to_string())?,
            high: digits(&high.to_string())?,
        })
    }

    pub fn lengths(&self) -> Bounds {
        let [low, high] = [&self.low, &self.high].map(|end| end.len() as i128);
        let has_both_signs = is_negative(&self.low) != is_negative(&self.high);
        Bounds::of_numbers(
            if has_both_signs { 1 } else { low.min(high) },
            low.max(high),
        )
    }

    pub fn has_negatives(&self) -> bool {
        is_negative(&self.low)
    }

    /// Makes any digits into a number of the range, and leaves such a number as it is.
    pub fn fitted(&self, mut number: Vec<i128>) -> Vec<i128> {
        if number == [MINUS] || number.is_empty() {
            number = vec![0];
        }
        let first = usize::from(is_negative(&number));
        if number.len() > 1 {
            number[first] = number[first].max(1);
        }
        (number[first..].iter_mut()).for_each(|digit| *digit = (*digit).clamp(0, 9));
        // Few numbers are as long as a bound such as 10^100, so most would become that bound.
        if number.len() > first + 1 && self.passed_end(&number).is_some() {
            number.pop();
        }
        self.passed_end(&number).cloned().unwrap_or(number)
    }

    fn passed_end(&self, number: &[i128]) -> Option<&Vec<i128>> {
        let is_below = compare(number, &self.low).is_lt();
        let is_above = compare(number, &self.high).is_gt();
        (is_below.then_some(&self.low)).or(is_above.then_some(&self.high))
    }
}

pub fn digits(word: &str) -> Option<Vec<i128>> {
    let digit = |sign: char| match sign {
        '-' => Some(MINUS),
        _ => sign.to_digit(10).map(i128::from),
    };
    word.chars().map(digit).collect()
}

fn is_negative(number: &[i128]) -> bool {
    number.first() == Some(&MINUS)
}

fn compare(left: &[i128], right: &[i128]) -> Ordering {
    let by_digits = (left.len(), left).cmp(&(right.len(), right));
    match (is_negative(left), is_negative(right)) {
        (false, false) => by_digits,
        (true, true) => by_digits.reverse(),
        (left, right) => right.cmp(&left),
    }
}

fn exact(expr: &Expr) -> Option<BigInt> {
    let (operator, [left, right]) = match expr {
        &Expr::Number(number) => return Some(number.into()),
        Expr::Binary(operator, sides) => (operator, [exact(&sides[0])?, exact(&sides[1])?]),
        _ => return None,
    };
    match operator {
        Operator::Add => Some(left + right),
        Operator::Subtract => Some(left - right),
        Operator::Multiply => (left.bits() + right.bits() <= MOST_BITS).then(|| left * right),
        Operator::Power => {
            let exponent = u32::try_from(right).ok()?;
            (left.bits() * u64::from(exponent) <= MOST_BITS).then(|| left.pow(exponent))
        }
        _ => None,
    }
}
