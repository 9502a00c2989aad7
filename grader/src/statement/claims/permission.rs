//! Reads a sentence that allows something, and whose other clauses may still be rules.

use std::ops::Range;

use super::{Claims, signs};
use crate::statement::pattern::pattern;

impl Claims<'_> {
    /// Whether some clause of a text allows something, and each other clause is read or has no rule.
    pub(super) fn permission(&mut self, text: &str) -> bool {
        // An example, or what follows from a permission, is a part of that permission.
        let sequel =
            pattern!(r"[,(] (?:that is|for example|in other words|in (?:this|that|which) case) .*");
        let text = match sequel.find(text) {
            Some(sequel) if !signs::is_firm(sequel.as_str()) => &text[..sequel.start()],
            _ => text,
        };
        let clauses = clauses(text);
        let Some(first) = clauses.iter().position(|clause| allows(clause)) else {
            return false;
        };
        // "It is not guaranteed that" may reach over the later clauses, so those claim nothing.
        let has_reach =
            pattern!("(?:guaranteed|possible|acceptable) that").is_match(clauses[first]);
        let (before, mut subject) = (self.facts.len(), "");
        let is_understood = clauses.iter().enumerate().all(|(index, &clause)| {
            let verb = verb_in(clause);
            // A clause that starts with its verb has the subject of the clause before it.
            let rest = &clause[verb.unwrap_or(0)..];
            if let Some(verb @ 1..) = verb {
                subject = &clause[..verb];
            }
            // In "may have loops and cycles", the last word is allowed too.
            let is_listed = index > first
                && clause.split_whitespace().count() <= 2
                && !signs::is_restrictive(clause);
            allows(clause)
                || signs::is_explanation(clause)
                || match verb {
                    None => is_listed || signs::is_plain(clause),
                    Some(_) if has_reach && index > first => false,
                    Some(_) => self.attempt(&[subject, rest].concat(), false),
                }
        });
        if !is_understood {
            self.facts.truncate(before);
        }
        is_understood
    }
}

/// Where a clause's verb starts. A comparison or a denial counts as one.
fn verb_in(clause: &str) -> Option<usize> {
    let verb = pattern!(
        r"\b(?:is|are|has|have|will|do|does|may|might|can|cannot|contains?|consists?|forms?|exists?|no|not|none|without)\b",
        "⟦[^⟧]*[≤<≥>≠]"
    );
    verb.find(clause).map(|verb| verb.start())
}

/// Splits a text at its conjunctions, but not inside a subject such as that of "a and b are even".
fn clauses(text: &str) -> Vec<&str> {
    let joints = pattern!(
        r"(?:[,;()—] |\b(?:and|but|yet|while|whereas|(?:al)?though) )+",
        "$"
    );
    let mut clauses: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for joint in joints.find_iter(text) {
        let mut clause = start..joint.start();
        let is_rule = verb_in(&text[clause.clone()]).is_some() && !allows(&text[clause.clone()]);
        while let Some(last) = clauses.pop_if(|last| {
            is_rule
                && verb_in(&text[last.clone()]).is_none()
                && matches!(&text[last.end..clause.start], "and " | ", ")
        }) {
            clause.start = last.start;
        }
        clauses.push(clause);
        start = joint.end();
    }
    clauses.into_iter().map(|clause| &text[clause]).collect()
}

/// Whether a clause says what an input may have, and nothing more.
fn allows(clause: &str) -> bool {
    let permission = pattern!(
        r"\b(?:may|can|might) (?:not |also |even |partially )?(?:be|coincide|contain|have|connect|appear|occur|repeat|overlap|intersect|exist|stand|start|exceed)\b",
        r"not necessar|not guaranteed|is (?:possible|acceptable) that|(?:is|are) allowed|not have to be|in (?:an )?arbitrary order",
    );
    // In "the sorted list may have repeats", the subject holds a rule.
    let has_plain_subject = permission
        .find(clause)
        .is_some_and(|found| !signs::is_restrictive(&clause[..found.start()]));
    let is_denial =
        pattern!(r"\b(?:no|none|cannot)\b|(?:can|may) not (?:be (?:equal|the same)|c|h|a|o|r|i)")
            .is_match(clause);
    // "The last city can be reached" is a promise, where "two cities can be connected twice" is none.
    let is_promise = pattern!(r"\bcan be (\w+ed|made|split|written)\b")
        .captures_iter(clause)
        .any(|found| {
            !pattern!("^(?:connected|joined|located|situated|placed|repeated|used|listed)$")
                .is_match(&found[1])
        });
    has_plain_subject
        && !signs::is_firm(clause)
        && !is_denial
        && !is_promise
        && !pattern!("[≤<≥>]|<c>").is_match(clause)
}
