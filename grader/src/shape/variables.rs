//! Chooses values that leave the rest of an input possible.
//!
//! A rule is taken to change its mind at most once as a variable rises, which is true of the bounds
//! that statements give. Where it is not, a possible value may be missed, but none is ever wrong.

use std::collections::BTreeSet;

use super::conditions::Condition;
use super::expr::{Bounds, Expr, Id, Span, Values};
use super::syntax::Sum;

/// Looking ahead tries both ends of each linked variable, so at most this many are linked.
const MOST_LINKED: usize = 8;
/// How many values may be tried against conditions before any is settled, and how many more for
/// each that is settled. These limits make an impossible rule a quick error.
const FIRST_EFFORT: usize = 300_000;
const EFFORT_PER_VALUE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Value {
        places: u32,
    },
    /// Something later is this long, or is repeated this often.
    Length,
    /// The variable counts the repeats of a block, and is not in the input.
    Position,
    /// A single value that is never the size, such as a word or a time.
    Coded,
    /// A total over a list or a block, which is not in the input.
    Total,
    /// The variable holds each value of a list in turn.
    Element,
    /// The variable says which of its forms a line has.
    Form,
    NotANumber,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub bounds: Bounds,
    pub purpose: Use,
    pub rules: Vec<Rule>,
    /// What the shape says of the variable beyond its bounds.
    pub conditions: Vec<Condition>,
    /// Something looks at the variable's earlier values.
    pub is_indexed: bool,
    /// The terms of the totals that are taken over the variable.
    pub terms: Vec<Expr>,
    /// A total is known before this variable, although it may be declared after it.
    pub known_before: Option<Id>,
    /// The later variables that this variable's value bears on.
    linked: Vec<Id>,
    /// The sums that the variable has a part in, and then the sums in which it is the last part.
    pub sums: Vec<Sum>,
    pub ends_terms: Vec<Sum>,
    /// The variable counts the repeats that a sum is taken over.
    pub counts_tests: bool,
    /// The variable is the `l` of `r: l..n`.
    pub is_lower_end: bool,
    /// How many blocks are around the variable.
    pub depth: usize,
    /// If the variable counts a graph's edges, this is how many edges a tree would have.
    pub edges_of_tree: Option<Expr>,
}

/// `small` must be at most `large`.
#[derive(Debug)]
pub struct Rule {
    pub small: Expr,
    pub large: Expr,
    /// The rule is dropped at a size past the shape's bound.
    pub gives_way: bool,
}

#[derive(Debug, Default)]
pub struct Variables {
    pub all: Vec<Variable>,
    /// Each variable's value when all before it are at their least, and at their greatest.
    pub least: Values,
    pub greatest: Values,
}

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

impl Variable {
    pub fn new(name: &str, bounds: Bounds, purpose: Use) -> Self {
        Self {
            name: name.to_owned(),
            bounds,
            purpose,
            rules: Vec::new(),
            conditions: Vec::new(),
            is_indexed: false,
            terms: Vec::new(),
            known_before: None,
            linked: Vec::new(),
            sums: Vec::new(),
            ends_terms: Vec::new(),
            counts_tests: false,
            is_lower_end: false,
            depth: 0,
            edges_of_tree: None,
        }
    }

    /// Any value within its bounds will do.
    pub fn is_free(&self) -> bool {
        self.rules.is_empty()
            && self.conditions.is_empty()
            && self.linked.is_empty()
            && self.sums.is_empty()
    }

    pub fn is_chosen(&self) -> bool {
        matches!(
            self.purpose,
            Use::Value { .. } | Use::Length | Use::Coded | Use::Total
        )
    }

    /// Only a total may pass 64 bits.
    fn span(&self, values: &Values) -> Span {
        match self.purpose {
            Use::Total => Span {
                low: self.bounds.low.value(values).max(-1 << 100),
                high: self.bounds.high.value(values).min(1 << 100),
            },
            _ => self.bounds.span(values),
        }
    }
}

impl Rule {
    pub fn holds(&self, values: &Values) -> bool {
        self.small.value(values) <= self.large.value(values)
    }

    pub fn variables(&self) -> Vec<Id> {
        [self.small.variables(), self.large.variables()].concat()
    }
}

impl Variables {
    pub fn add(&mut self, variable: Variable) -> Id {
        let spans = [&self.least, &self.greatest].map(|values| variable.span(values));
        self.least.numbers.push(spans[0].low.min(spans[1].low));
        self.greatest.numbers.push(spans[0].high.max(spans[1].high));
        self.least.lists.push(Vec::new());
        self.greatest.lists.push(Vec::new());
        self.all.push(variable);
        self.all.len() - 1
    }

    /// Sorts the variables by when they get their values.
    pub fn turn(&self, id: Id) -> impl Ord + Copy + use<> {
        let before = self.all[id].known_before;
        (before.unwrap_or(id), before.is_none(), id)
    }

    pub fn link(&mut self) {
        let mut neighbours = vec![BTreeSet::new(); self.all.len()];
        for (id, variable) in self
            .all
            .iter()
            .enumerate()
            .filter(|(_, variable)| variable.is_chosen())
        {
            let in_rules = variable.rules.iter().flat_map(Rule::variables);
            let in_conditions = (variable.conditions.iter())
                .filter(|condition| !condition.has_elements)
                .flat_map(|condition| condition.test.variables());
            for other in in_rules
                .chain(in_conditions)
                .chain(variable.bounds.variables())
                .filter(|&other| self.all[other].is_chosen())
            {
                neighbours[id].insert(other);
                neighbours[other].insert(id);
            }
        }
        for id in 0..self.all.len() {
            let (mut linked, mut open) = (BTreeSet::new(), vec![id]);
            while let Some(next) = open.pop() {
                let is_later = |other: &&Id| self.turn(**other) > self.turn(id);
                let later = neighbours[next].iter().filter(is_later);
                open.extend(later.filter(|&&neighbour| linked.insert(neighbour)));
            }
            let mut linked = Vec::from_iter(linked);
            linked.sort_by_key(|&other| self.turn(other));
            linked.truncate(MOST_LINKED);
            self.all[id].linked = linked;
        }
    }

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

pub fn last_that_holds(mut good: i128, mut bad: i128, mut holds: impl FnMut(i128) -> bool) -> i128 {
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
