//! The table of a shape's variables, and how they bear on each other.

use std::collections::BTreeSet;

use super::conditions::Condition;
use super::expr::{Bounds, Expr, Id, Span, Values};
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
    pub linked: Vec<Id>,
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
    pub fn span(&self, values: &Values) -> Span {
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
}
