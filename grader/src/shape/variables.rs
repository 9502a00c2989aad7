//! Chooses values that leave the rest of an input possible.
//!
//! A rule is taken to change its mind at most once as a variable rises, which is true of the bounds
//! that statements give. Where it is not, a possible value may be missed, but none is ever wrong.

use std::collections::BTreeSet;

use super::expr::{Bounds, Expr, Id, Span};
use super::syntax::Sum;

/// Looking ahead tries both ends of each linked variable, so at most this many are linked.
const MOST_LINKED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Value {
        places: u32,
    },
    /// Something later is this long, or is repeated this often.
    Length,
    /// The variable counts the repeats of a block, and is not in the input.
    Position,
    NotANumber,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub bounds: Bounds,
    pub purpose: Use,
    pub rules: Vec<Rule>,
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
    pub least: Vec<i128>,
    pub greatest: Vec<i128>,
}

/// The values of the variables, part of the way through an input.
pub struct Choices<'a> {
    table: &'a Variables,
    pub values: Vec<i128>,
    pub pinned: Option<Pinned>,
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
        self.rules.is_empty() && self.linked.is_empty() && self.sums.is_empty()
    }

    pub fn is_chosen(&self) -> bool {
        matches!(self.purpose, Use::Value { .. } | Use::Length)
    }
}

impl Rule {
    pub fn holds(&self, values: &[i128]) -> bool {
        self.small.value(values) <= self.large.value(values)
    }

    pub fn variables(&self) -> Vec<Id> {
        [self.small.variables(), self.large.variables()].concat()
    }
}

impl Variables {
    pub fn add(&mut self, variable: Variable) -> Id {
        let spans = [&self.least, &self.greatest].map(|values| variable.bounds.span(values));
        self.least.push(spans[0].low.min(spans[1].low));
        self.greatest.push(spans[0].high.max(spans[1].high));
        self.all.push(variable);
        self.all.len() - 1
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
            for other in in_rules
                .chain(variable.bounds.variables())
                .filter(|&other| self.all[other].is_chosen())
            {
                neighbours[id].insert(other);
                neighbours[other].insert(id);
            }
        }
        for (id, variable) in self.all.iter_mut().enumerate() {
            let (mut linked, mut open) = (BTreeSet::new(), vec![id]);
            while let Some(next) = open.pop() {
                open.extend(
                    neighbours[next]
                        .range(id + 1..)
                        .filter(|&&neighbour| linked.insert(neighbour)),
                );
            }
            variable.linked = linked.into_iter().take(MOST_LINKED).collect();
        }
    }

    /// The first variable that bears on this one, which may be itself.
    fn origin(&self, id: Id) -> Id {
        (0..id)
            .find(|&earlier| self.all[earlier].linked.contains(&id))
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
        nearest(span, span.nearest(wanted), |value| {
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
        }
    }

    pub fn is_past(&self) -> bool {
        self.pinned.is_some_and(|pinned| pinned.is_past)
    }

    /// The values that meet the variable's bounds and its own rules.
    pub fn span(&mut self, id: Id) -> Option<Span> {
        let (variable, is_past) = (&self.table.all[id], self.is_past());
        let mut span = variable.bounds.span(&self.values);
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
        let value = nearest(span, span.nearest(wanted), |value| {
            self.values[id] = value;
            self.are_possible(linked)
        })?;
        self.values[id] = value;
        Some(value)
    }

    fn are_possible(&mut self, ids: &[Id]) -> bool {
        let [id, ref rest @ ..] = *ids else {
            return true;
        };
        self.span(id).is_some_and(|span| {
            [span.low, span.high].into_iter().any(|value| {
                self.values[id] = value;
                self.are_possible(rest)
            })
        })
    }

    fn can_reach(&mut self, id: Id) -> bool {
        let first = self.table.origin(id);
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
    let steps = (0..=65)
        .map(|bit| 1 << bit)
        .take_while(|&step| step < span.count().saturating_mul(2));
    let probes = steps.flat_map(|step| [wanted - step, wanted + step, span.low + step - 1]);
    let good = probes
        .map(|probe| span.nearest(probe))
        .find(|&probe| holds(probe))?;
    Some(last_that_holds(good, wanted, holds))
}
