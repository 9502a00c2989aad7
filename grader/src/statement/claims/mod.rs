//! What the sentences about an input claim of its fields.
//!
//! A sentence is understood only if each of its words is part of a known phrase.

mod clause;
mod compare;
mod description;
mod graphs;
mod meaning;
mod names;
mod nouns;
mod permission;
mod phrases;
mod signs;
mod unsure;

use super::layout::{Layout, Remark, Role};
use super::math::{Expr, Function, Name};
use super::pattern::pattern;
pub use graphs::graph_hints;
pub use signs::{is_guarantee, without_waivers};

/// More than any statement makes, which bounds the work on a text that is none.
const MOST_CLAIMS: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// A comparison, or several joined by "or". The `Abs` of a string is its `Length`.
    Rule(Expr),
    Has(usize, Trait),
    /// No two repeats of a block have the same values in all these fields.
    DistinctLines(Vec<usize>),
    Graph(GraphTrait),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trait {
    Text,
    /// The field, or each of its letters, is one of these.
    Among(Vec<String>),
    /// The field may have this value too, outside its bounds.
    Also(i128),
    Distinct,
    Sorted,
    /// "In increasing order", which may or may not allow ties.
    Rising,
    /// Only so many of the letters are used.
    First(Expr),
    Permutation,
    Prime,
    Brackets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GraphTrait {
    Tree,
    Connected,
    /// Every vertex can be reached from the first.
    Reachable,
    /// One other vertex can be reached from the first. A shape can only say that all can.
    Route,
    /// Every vertex can be reached from every other, which no shape says of a directed graph.
    Mutual,
    /// The pairs of ends differ as they are written.
    Pairs,
    NoLoops,
    NoDoubles,
    Acyclic,
    Directed,
    Undirected,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub claim: Claim,
    pub sentence: usize,
    /// The story only suggests this, so the samples may overrule it.
    pub is_hint: bool,
}

pub fn has_alphabet(facts: &[Fact], field: usize) -> bool {
    facts.iter().any(|fact| matches!(&fact.claim, Claim::Has(other, Trait::Among(_) | Trait::Brackets) if *other == field))
}

pub struct Claims<'a> {
    layout: &'a Layout,
    remarks: &'a [Remark],
    pub facts: Vec<Fact>,
    /// Names that the input does not hold, such as the `n` of "a string of length n".
    aliases: Vec<(String, Expr)>,
    sentence: usize,
    topic: Vec<usize>,
    role: Role,
    /// The kinds of query that the sentence is about, counted from 0, or none for all.
    forms: Vec<usize>,
    /// The sentences that have words beyond their claims, which may limit those claims.
    partly_read: Vec<usize>,
}

impl<'a> Claims<'a> {
    pub fn new(layout: &'a Layout, remarks: &'a [Remark]) -> Self {
        Self {
            layout,
            remarks,
            role: Role::Sentence,
            facts: Vec::new(),
            aliases: Vec::new(),
            sentence: 0,
            topic: Vec::new(),
            forms: Vec::new(),
            partly_read: Vec::new(),
        }
    }

    /// Notes what the remarks claim, and returns the sentences that say more than that about the input.
    pub fn read(&mut self) -> Vec<usize> {
        let remarks = self.remarks;
        // A name may have its bounds before the sentence that makes it an alias.
        remarks.iter().for_each(|remark| _ = self.remark(remark));
        // The length of the one string may be called n in the story alone.
        let strings =
            Vec::from_iter((0..self.layout.fields.len()).filter(|&field| self.is_text(field)));
        if let [string] = strings[..]
            && self.is_unknown(&Name::plain("n"))
        {
            self.aliases.push((
                "n".to_owned(),
                Expr::Call(Function::Length, vec![Expr::Field(string)]),
            ));
        }
        (self.facts, self.forms, self.partly_read) = Default::default();
        let unread = remarks.iter().filter(|remark| !self.remark(remark));
        let unread = Vec::from_iter(unread.map(|remark| remark.sentence));
        [unread, self.drop_unsure_bounds()].concat()
    }

    fn remark(&mut self, remark: &Remark) -> bool {
        (self.sentence, self.topic) = (remark.sentence, remark.topic.clone());
        self.role = remark.role;
        let Some(text) = self.without_forms(&remark.text) else {
            return false;
        };
        match remark.role {
            Role::Kind => self.attempt(&text, true),
            Role::Description => {
                let parts = pattern!(r"— |: |; |, the |(?:, )?\b(?:where|which|denoting|describing|representing|indicating|meaning|specifying|giving|that is ,) ").split(&text);
                parts.fold(true, |is_understood, part| {
                    self.description(part) & is_understood
                })
            }
            Role::Sentence if signs::says_no_rule(&text) || self.attempt(&text, false) => true,
            Role::Sentence => {
                self.partly_read.push(self.sentence);
                // What comes before the unknown words still holds.
                self.has_harmless_rest(&text) || self.clause(&text, false).is_some()
            }
        }
    }

    /// Reads the rules of a sentence that is not all known phrases, and tells whether the rest has none.
    fn has_harmless_rest(&mut self, text: &str) -> bool {
        let rest = self.without_bounds(text);
        let commented = text.split_once("— ");
        // A plain promise may be followed by what it means for the input.
        let spelled_out = pattern!(r"^(?:(?:<w> ){1,10})\( that is , (.*)\) $").captures(text);
        signs::is_explanation(&rest)
            || self.permission(&rest)
            || self.is_restatement(text)
            || (!self.topic.is_empty() && signs::gives_meaning(&rest))
            || commented.is_some_and(|(rule, comment)| {
                !signs::is_restrictive(comment) && self.attempt(rule, false)
            })
            || spelled_out
                .is_some_and(|found| !found[0].contains(" and ") && self.attempt(&found[1], false))
    }

    /// Whether a sentence says again what the one before it has claimed.
    fn is_restatement(&self, text: &str) -> bool {
        let follows_claim = self
            .facts
            .last()
            .is_some_and(|fact| fact.sentence + 1 == self.sentence);
        follows_claim && signs::restatement_length(text) == Some(text.len())
    }

    /// Notes the claims of a text only if all of it is understood.
    fn attempt(&mut self, text: &str, is_about_topic: bool) -> bool {
        let before = self.facts.len();
        let is_understood = self.clause(text, is_about_topic).is_some();
        self.facts
            .truncate(if is_understood { usize::MAX } else { before });
        is_understood
    }

    /// As [`Self::attempt`], for a text from outside the Input section.
    pub fn attempt_in(&mut self, sentence: usize, text: &str, topic: &[usize]) -> bool {
        (self.sentence, self.topic, self.forms) = (sentence, topic.to_vec(), Vec::new());
        self.role = Role::Sentence;
        self.attempt(text, !topic.is_empty())
    }

    /// Takes out the bounds in brackets, which hold whatever the rest of the text says.
    fn without_bounds(&mut self, text: &str) -> String {
        let asides = pattern!(r"\( ((?:⟦[^⟧]*[≤<][^⟧]*⟧ |[,;] |and )+)\) ");
        asides
            .replace_all(text, |aside: &regex_lite::Captures| {
                if self.attempt(&aside[1], false) {
                    String::new()
                } else {
                    aside[0].to_owned()
                }
            })
            .into_owned()
    }

    /// Takes out words such as "for queries of the second type", and keeps to those forms.
    fn without_forms(&mut self, text: &str) -> Option<String> {
        let condition = pattern!(concat!(
            r"\b(?:for|in|if) (?:(?:each|every|all|an?|the|any|<ith>|\( <f> \)|query|queries|operations?|events?|is|of|in|types?|kinds?|formats?|and|or|,|-) |",
            r"(?:first|second|third|fourth|⟦[-\d,]+⟧|type-\d) )+",
        ));
        let found = condition.find_iter(text).find(|found| {
            pattern!("type|kind|format").is_match(found.as_str())
                && pattern!("quer|operation|event").is_match(found.as_str())
        });
        let Some(found) = found else {
            return Some(text.to_owned());
        };
        let ordinals = ["first", "second", "third", "fourth"];
        let words = pattern!(r"\( <f> \)").replace_all(found.as_str(), "");
        let form = |word: &str| {
            ordinals
                .iter()
                .position(|known| *known == word)
                .or_else(|| self.form_with(word))
        };
        self.forms = pattern!(r"first|second|third|fourth|\d")
            .find_iter(&words)
            .map(|word| form(word.as_str()))
            .collect::<Option<_>>()?;
        self.layout
            .rows
            .iter()
            .any(|row| row.forms.len() > 1)
            .then(|| text.replace(found.as_str(), ""))
    }

    fn form_with(&self, literal: &str) -> Option<usize> {
        let forms = &self
            .layout
            .rows
            .iter()
            .find(|row| row.forms.len() > 1)?
            .forms;
        forms.iter().position(|form| matches!(form.first(), Some(super::layout::Item::Literal(first)) if first == literal))
    }

    /// Whether the samples or a claim show that a field is no number.
    pub fn is_text(&self, field: usize) -> bool {
        self.layout.fields[field].is_glued
            || self.layout.fields[field].has_text
            || self
                .facts
                .iter()
                .any(|fact| fact.claim == Claim::Has(field, Trait::Text))
    }

    fn claim(&mut self, claim: Claim) -> Option<()> {
        (self.facts.len() < MOST_CLAIMS).then(|| {
            self.facts.push(Fact {
                claim,
                sentence: self.sentence,
                is_hint: false,
            })
        })
    }
}
