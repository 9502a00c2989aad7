//! Weighs the claims that may not hold for every input against those that do.

use super::{Claim, Claims, Fact};
use crate::statement::math::{Expr, Operator};
use crate::statement::pattern::pattern;

impl Claims<'_> {
    /// Takes back each bound of a partly read sentence that tightens another bound, as "n ≤ 10 for
    /// a third of the tests" does. Returns the sentences of those bounds.
    pub(super) fn drop_unsure_bounds(&mut self) -> Vec<usize> {
        let all = self.facts.clone();
        let is_unsure = |fact: &mut Fact| {
            self.partly_read.contains(&fact.sentence)
                && all.iter().any(|other| {
                    other.sentence != fact.sentence && is_tighter(&fact.claim, &other.claim)
                })
        };
        let dropped = self.facts.extract_if(.., is_unsure);
        dropped.map(|fact| fact.sentence).collect()
    }

    /// Whether an aside of the story, such as "picks k (k ≤ n)", compares fields in a way that no fact does.
    pub fn relates_fields_anew(&mut self, text: &str) -> bool {
        let asides = pattern!(r"(?:\(|\bwhere) ((?:⟦[^⟧]*[≤<≥>≠][^⟧]*⟧ (?:[,;] |and )?)+)");
        let relates_fields =
            |claim: &Claim| matches!(claim, Claim::Rule(rule) if rule.fields().len() > 1);
        asides.captures_iter(text).any(|aside| {
            let claims = self.new_claims(&aside[1]);
            claims.is_some_and(|claims| claims.iter().any(relates_fields))
        })
    }

    /// Whether a text is understood, and claims only what the facts already do.
    pub fn is_known(&mut self, text: &str) -> bool {
        self.new_claims(text)
            .is_some_and(|claims| claims.is_empty())
    }

    /// What a text would add to the facts, if it is understood. The facts stay as they are.
    fn new_claims(&mut self, text: &str) -> Option<Vec<Claim>> {
        let before = self.facts.len();
        self.attempt_in(0, text, &[]).then_some(())?;
        let added = self.facts.split_off(before).into_iter();
        let is_new = |claim: &Claim| !self.facts.iter().any(|fact| implies(&fact.claim, claim));
        Some(added.map(|fact| fact.claim).filter(is_new).collect())
    }
}

/// The smaller and the larger side of a claim that is `<` or `≤`.
fn sides(claim: &Claim) -> Option<[&Expr; 2]> {
    match claim {
        Claim::Rule(Expr::Binary(Operator::Less | Operator::AtMost, small, large)) => {
            Some([small, large])
        }
        _ => None,
    }
}

/// Whether both claims bound one thing by constants on the same side, the first more tightly.
fn is_tighter(claim: &Claim, other: &Claim) -> bool {
    let (Some([small, large]), Some([other_small, other_large])) = (sides(claim), sides(other))
    else {
        return false;
    };
    let is_below = |low: &Expr, high: &Expr| {
        (low.constant().zip(high.constant())).is_some_and(|(low, high)| low < high)
    };
    (small == other_small && is_below(large, other_large))
        || (large == other_large && is_below(other_small, small))
}

fn implies(known: &Claim, claim: &Claim) -> bool {
    let follows_from_less = |small: &Expr, large: &Expr| {
        let rules = [
            small.clone().with(Operator::AtMost, large.clone()),
            small.clone().with(Operator::Unequal, large.clone()),
            large.clone().with(Operator::Unequal, small.clone()),
        ];
        rules.map(Claim::Rule).contains(claim)
    };
    known == claim
        || is_tighter(known, claim)
        || matches!(known, Claim::Rule(Expr::Binary(Operator::Less, small, large)) if follows_from_less(small, large))
}
