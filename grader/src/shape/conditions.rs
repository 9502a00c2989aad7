//! The rules that a shape states outright, and the search for a value that meets them.

use super::expr::{Expr, Id, Operator, Span, Values};
use super::syntax::TextRange;
use super::variables::{Choices, last_that_holds};

/// How far to look on each side of a promising value.
const REACH: i128 = 32;
/// Looking ahead often fails, so it looks less far where the rules only compare.
const REACH_AHEAD: i128 = 4;
/// Primes of 64 bits are never further apart than this.
const REACH_FOR_PRIMES: i128 = 1600;

#[derive(Clone, Debug)]
pub struct Condition {
    pub test: Expr,
    pub place: TextRange,
    pub has_elements: bool,
    /// The test is made for each element of a list that is already whole.
    pub sweep: Option<Sweep>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub position: Id,
    pub list: Id,
}

impl Condition {
    pub fn new(test: Expr, place: &TextRange) -> Self {
        Self {
            has_elements: test.has_elements(),
            test,
            place: place.clone(),
            sweep: None,
        }
    }

    pub fn holds(&self, values: &mut Values) -> bool {
        let Some(Sweep { position, list }) = self.sweep else {
            return self.holds_here(values);
        };
        (1..=values.lists[list].len()).all(|index| {
            values[position] = index as i128;
            self.holds_here(values)
        })
    }

    /// A test says nothing where it names an element that is not there, as `a[i-1]` does at first.
    fn holds_here(&self, values: &Values) -> bool {
        let is_absent = |part: &Expr| match part {
            &Expr::Element(id, ref index) => {
                let known = values.lists[id].len() + usize::from(values.open == Some(id));
                !(1..=known as i128).contains(&index.value(values))
            }
            _ => false,
        };
        self.test.value(values) != 0 || self.has_elements && self.test.has(is_absent)
    }
}

impl Choices<'_> {
    /// Gives the variable a value near `wanted` that meets the conditions, and that `accepts`
    /// agrees to. A rare value may be missed.
    pub fn meeting(
        &mut self,
        conditions: &[Condition],
        id: Id,
        span: Span,
        wanted: i128,
        mut accepts: impl FnMut(&Values) -> bool,
    ) -> Option<i128> {
        let wanted = span.nearest(wanted);
        self.values.open = Some(id);
        let mut scan = |choices: &mut Self, starts: &[i128], reach: i128| {
            let steps = (0..=reach.min(span.count()))
                .flat_map(|step| [step, -step])
                .skip(1);
            let nearby = steps.flat_map(|step| starts.iter().map(move |start| start + step));
            nearby.filter(|&value| span.contains(value)).find(|&value| {
                choices.values[id] = value;
                accepts(&choices.values)
                    && conditions.iter().all(|condition| choices.meets(condition))
            })
        };
        if let Some(found) = scan(self, &[wanted], 1) {
            return Some(found);
        } else if self.effort_left == 0 || span.low > span.high {
            return None;
        }
        let uses = |wanted: Operator| {
            let is_wanted =
                |part: &Expr| matches!(part, Expr::Binary(operator, _) if *operator == wanted);
            conditions
                .iter()
                .any(|condition| condition.test.has(is_wanted))
        };
        let reach = if uses(Operator::IsPrime) {
            REACH_FOR_PRIMES
        } else if self.is_looking_ahead && !uses(Operator::Remainder) && !uses(Operator::Gcd) {
            REACH_AHEAD
        } else {
            REACH
        };
        let mut starts = vec![wanted];
        for condition in conditions {
            self.values[id] = wanted;
            if !self.meets(condition) {
                starts.extend(self.turning_points(&condition.test, id, span, wanted));
            }
        }
        starts.sort_unstable_by_key(|&start| (start.abs_diff(wanted), start));
        starts.dedup();
        scan(self, &starts, reach).or_else(|| scan(self, &[span.low, span.high], reach))
    }

    fn meets(&mut self, condition: &Condition) -> bool {
        let gives_way = self
            .pinned
            .is_some_and(|pinned| pinned.is_past && condition.test.mentions(pinned.id));
        if gives_way || self.is_looking_ahead && condition.has_elements {
            return true;
        }
        let cost = (condition.sweep).map_or(1, |sweep| self.values.lists[sweep.list].len());
        self.effort_left = self.effort_left.saturating_sub(cost);
        self.effort_left > 0 && condition.holds(&mut self.values)
    }

    /// The values near which a part of the test changes its answer.
    fn turning_points(&mut self, test: &Expr, id: Id, span: Span, wanted: i128) -> Vec<i128> {
        let mut points = Vec::new();
        for part in test.parts() {
            let Expr::Binary(operator, sides) = part else {
                continue;
            };
            if !(operator.compares() || *operator == Operator::Distance) || !part.mentions(id) {
                continue;
            }
            let [left, right] = &**sides;
            self.values[id] = wanted;
            points.extend(self.with_remainder(left, right, id));
            points.extend(self.with_remainder(right, left, id));
            let mut pivots = [span.low, span.nearest(0), wanted, span.high];
            pivots.sort_unstable();
            let mut order_at = |value| {
                self.values[id] = value;
                left.value(&self.values).cmp(&right.value(&self.values))
            };
            for pair in pivots.windows(2) {
                let order = order_at(pair[0]);
                if order != order_at(pair[1]) {
                    points.push(last_that_holds(pair[0], pair[1], |value| {
                        order_at(value) == order
                    }));
                }
            }
        }
        points.retain(|&point| span.contains(point));
        points
    }

    /// The values of the variable that may make `side`, if it is `x % y`, equal to `remainder`.
    fn with_remainder(&self, side: &Expr, remainder: &Expr, id: Id) -> Vec<i128> {
        let Expr::Binary(Operator::Remainder, sides) = side else {
            return Vec::new();
        };
        let [dividend, divisor] = sides.each_ref().map(|side| side.value(&self.values));
        let excess = dividend.saturating_sub(remainder.value(&self.values));
        if sides[1].mentions(id) {
            let small = (1..=REACH).filter(|small| excess % small == 0);
            return small.flat_map(|small| [small, excess / small]).collect();
        }
        let excess = excess.checked_rem_euclid(divisor).unwrap_or_default();
        let steps = [excess, excess.saturating_sub(divisor)];
        let value = self.values[id];
        (steps.into_iter())
            .flat_map(|step| [value.saturating_sub(step), value.saturating_add(step)])
            .collect()
    }
}
