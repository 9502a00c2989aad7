//! Chooses values that leave the rest of an input possible.
//!
//! A rule is taken to change its mind at most once as a variable rises, which is true of the bounds
//! that statements give. Where it is not, a possible value may be missed, but none is ever wrong.

use super::conditions::Condition;
use super::expr::{Expr, Id, Operator, Span, Values};
use super::variables::Variables;

/// How many values may be tried against conditions before any is settled, and how many more for
/// each that is settled. These limits make an impossible rule a quick error.
const FIRST_EFFORT: usize = 300_000;
const EFFORT_PER_VALUE: usize = 2000;
/// How far to look on each side of a promising value.
const REACH: i128 = 32;
/// Looking ahead often fails, so it looks less far where the rules only compare.
const REACH_AHEAD: i128 = 4;
/// Primes of 64 bits are never further apart than this.
const REACH_FOR_PRIMES: i128 = 1600;

/// The values of the variables, part of the way through an input.
pub struct Choices<'a> {
    pub table: &'a Variables,
    pub values: Values,
    pub pinned: Option<Pinned>,
    /// The values are only being tried, so the lists are not those that will be there.
    pub is_looking_ahead: bool,
    pub effort_left: usize,
}

/// A variable that must have one value.
#[derive(Clone, Copy)]
pub struct Pinned {
    pub id: Id,
    pub value: i128,
    /// The value is past its bound, so the bounds and sums that depend on the value give way too.
    pub is_past: bool,
}

impl Variables {
    /// The first variable that bears on this one, which may be itself.
    fn origin(&self, id: Id) -> Id {
        (0..self.all.len())
            .filter(|&earlier| self.all[earlier].linked.contains(&id))
            .min_by_key(|&earlier| self.turn(earlier))
            .unwrap_or(id)
    }

    pub fn can_be_met(&self, id: Id) -> bool {
        Choices::new(self).can_reach(id)
    }

    /// The value nearest to `wanted` that the variable has in some input.
    pub fn nearest_possible(&self, id: Id, wanted: i128) -> Option<i128> {
        let span = Span {
            low: self.least[id],
            high: self.greatest[id],
        };
        let conditions = self.all[id].conditions.iter();
        let alone = Vec::from_iter(
            conditions
                .filter(|condition| condition.test.variables().iter().all(|&other| other == id))
                .cloned(),
        );
        let wanted = Choices::new(self).meeting(&alone, id, span, wanted, |_| true)?;
        nearest(span, wanted, |value| {
            let pinned = Some(Pinned {
                id,
                value,
                is_past: false,
            });
            Choices {
                pinned,
                ..Choices::new(self)
            }
            .can_reach(id)
        })
    }
}

impl<'a> Choices<'a> {
    pub fn new(table: &'a Variables) -> Self {
        Self {
            table,
            values: table.least.clone(),
            pinned: None,
            is_looking_ahead: false,
            effort_left: FIRST_EFFORT,
        }
    }

    pub fn allow_another_value(&mut self) {
        self.effort_left = self.effort_left.saturating_add(EFFORT_PER_VALUE);
    }

    pub fn allow_another_try(&mut self) {
        self.effort_left = self.effort_left.max(FIRST_EFFORT);
    }

    pub fn is_past(&self) -> bool {
        self.pinned.is_some_and(|pinned| pinned.is_past)
    }

    /// The values that meet the variable's bounds and its own rules.
    pub fn span(&mut self, id: Id) -> Option<Span> {
        self.span_within(id, self.table.all[id].span(&self.values))
    }

    pub fn span_within(&mut self, id: Id, mut span: Span) -> Option<Span> {
        let (variable, is_past) = (&self.table.all[id], self.is_past());
        match self.pinned {
            Some(Pinned {
                id: pinned, value, ..
            }) if pinned == id => {
                span = (is_past || span.contains(value)).then_some(Span::only(value))?;
            }
            _ if is_past => span.high = span.high.max(span.low),
            _ => {}
        }
        for rule in variable
            .rules
            .iter()
            .filter(|rule| !(is_past && rule.gives_way))
        {
            span = narrowed(span, |value| {
                self.values[id] = value;
                rule.holds(&self.values)
            })?;
        }
        (span.low <= span.high).then_some(span)
    }

    /// Gives the variable the value nearest to `wanted` that leaves the later ones possible.
    pub fn settle(&mut self, id: Id, span: Span, wanted: i128) -> Option<i128> {
        let linked = &self.table.all[id].linked;
        self.allow_another_value();
        let wanted = self.allowed(id, span, wanted)?;
        let value = nearest(span, wanted, |value| {
            self.allowed(id, span, value).is_some() && {
                let was_looking_ahead = std::mem::replace(&mut self.is_looking_ahead, true);
                let are_possible = self.are_possible(linked);
                self.is_looking_ahead = was_looking_ahead;
                are_possible
            }
        })?;
        self.allowed(id, span, value)
    }

    /// Gives the variable a value near `wanted` that meets its conditions.
    pub fn allowed(&mut self, id: Id, span: Span, wanted: i128) -> Option<i128> {
        self.meeting(&self.table.all[id].conditions, id, span, wanted, |_| true)
    }

    fn are_possible(&mut self, ids: &[Id]) -> bool {
        let [id, ref rest @ ..] = *ids else {
            return true;
        };
        self.span(id).is_some_and(|span| {
            [span.low, span.high]
                .into_iter()
                .any(|end| self.allowed(id, span, end).is_some() && self.are_possible(rest))
        })
    }

    fn can_reach(&mut self, id: Id) -> bool {
        let first = self.table.origin(id);
        self.is_looking_ahead = true;
        self.span(first)
            .and_then(|span| self.settle(first, span, span.low))
            .is_some()
    }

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

/// The part of a span in which something holds.
pub fn narrowed(span: Span, mut holds: impl FnMut(i128) -> bool) -> Option<Span> {
    match (
        span.low <= span.high && holds(span.low),
        span.low < span.high && holds(span.high),
    ) {
        (true, true) => Some(span),
        (true, false) => Some(Span {
            high: last_that_holds(span.low, span.high, holds),
            ..span
        }),
        (false, true) => Some(Span {
            low: last_that_holds(span.high, span.low, holds),
            ..span
        }),
        (false, false) => None,
    }
}

fn last_that_holds(mut good: i128, mut bad: i128, mut holds: impl FnMut(i128) -> bool) -> i128 {
    while good.abs_diff(bad) > 1 {
        let middle = good + (bad - good) / 2;
        *(if holds(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

fn nearest(span: Span, wanted: i128, mut holds: impl FnMut(i128) -> bool) -> Option<i128> {
    if holds(wanted) {
        return Some(wanted);
    }
    let steps = (0..=101)
        .map(|bit| 1 << bit)
        .take_while(|&step| step < span.count().saturating_mul(2));
    let probes = steps.flat_map(|step| [wanted - step, wanted + step, span.low + step - 1]);
    let good = std::iter::once(0)
        .chain(probes)
        .map(|probe| span.nearest(probe))
        .find(|&probe| holds(probe))?;
    Some(last_that_holds(good, wanted, holds))
}
