//! What a statement suggests about its input without saying it as a rule.
//!
//! A hint only fills a gap or narrows a shape, and the samples may overrule it.

mod names;
mod suspects;

use std::collections::BTreeSet;

use super::claims::{self, Claim, Claims, Fact, GraphTrait, Trait};
use super::layout::{Layout, Observed, Remark};
use super::math::{Expr, Function, Name, Operator, Span};
use super::page::Sentence;
use super::pattern::{MARKS, pattern, table};
pub use names::{name_the_nameless, number_the_first_vertex};
pub use suspects::suspects;

pub struct Hints<'a> {
    pub layout: &'a Layout,
    pub observed: &'a [Observed<'a>],
    pub sentences: &'a [Sentence],
    pub remarks: &'a [Remark],
    pub claims: &'a Claims<'a>,
}

impl Hints<'_> {
    pub fn all(&self) -> Vec<Fact> {
        let fields = 0..self.layout.fields.len();
        let of_fields = fields
            .flat_map(|field| {
                [
                    self.alphabet(field),
                    self.length(field),
                    self.permutation(field),
                    self.kinds(field),
                    self.distinct(field),
                    self.least(field),
                ]
            })
            .flatten();
        of_fields
            .chain(self.vertices())
            .chain(self.graph())
            .map(|claim| Fact {
                claim,
                sentence: 0,
                is_hint: true,
            })
            .collect()
    }

    fn says(&self, pattern: &regex_lite::Regex) -> bool {
        self.sentences
            .iter()
            .any(|sentence| pattern.is_match(&sentence.text))
    }

    fn has_bounds(&self, field: usize) -> bool {
        self.claims.facts.iter().any(|fact| match &fact.claim {
            Claim::Rule(Expr::Binary(
                Operator::AtMost | Operator::Less | Operator::Equal,
                small,
                _,
            )) => small.fields().contains(&field),
            _ => false,
        })
    }

    /// A list of n-1 pairs of vertices is a tree, and the story may say what other graphs are.
    fn graph(&self) -> Vec<Claim> {
        let mut traits = vec![GraphTrait::Tree];
        for found in self
            .sentences
            .iter()
            .filter(|_| !self.layout.blocks.is_empty())
            .flat_map(|sentence| claims::graph_hints(&sentence.text))
        {
            traits.extend((!traits.contains(&found)).then_some(found));
        }
        traits.into_iter().map(Claim::Graph).collect()
    }

    /// All that the Input section says with a field as its topic.
    fn about(&self, field: usize) -> String {
        let remarks = self
            .remarks
            .iter()
            .filter(|remark| remark.topic.contains(&field));
        remarks.map(|remark| remark.text.as_str()).collect()
    }

    /// The two ends of an edge need no bounds, once the vertices are counted.
    fn vertices(&self) -> Vec<Claim> {
        let numbering = pattern!(
            r"\bnumbered (?:⟦1\b[^⟧]*…[, ]?(\w)⟧|from ⟦1⟧ to ⟦(\w)⟧)",
            r"(?:graph|tree) (?:with|of|consisting of|consists of) ⟦(\w)⟧ (?:nodes|vertices)"
        );
        let counted = Vec::from_iter(self.sentences.iter().filter_map(|sentence| {
            let name = numbering
                .captures(&sentence.text)?
                .iter()
                .flatten()
                .last()?;
            self.layout
                .find(&Name::plain(name.as_str()))
                .first()
                .copied()
        }));
        let of_row = |row: usize| {
            let [first, second, ..] = self.layout.fields_of_row(row)[..] else {
                return None;
            };
            let is_open = |end: usize| {
                !self.has_bounds(end)
                    && !self.claims.is_text(end)
                    && self.layout.fields[end].count.is_none()
            };
            let is_edge = pattern!(r"\b(?:edges?|roads?|connect\w*|between|tree)\b")
                .is_match(&self.about(second))
                || self.about(second).is_empty() && self.says(pattern!("tree"));
            (is_open(first) && is_open(second) && is_edge).then_some(())?;
            let edges = &self.layout.blocks[self.layout.list_block(first)?].count;
            let mut others = counted
                .iter()
                .copied()
                .filter(|&count| edges.field() != Some(count));
            let counted = others
                .next()
                .filter(|&count| others.all(|other| other == count));
            let of_tree = edges.clone().plus(1).field();
            let has_zero = [first, second]
                .iter()
                .any(|&end| self.observed[end].values().any(|value| value == "0"));
            let low = i128::from(!has_zero);
            let high = Expr::Field(of_tree.or(counted)?).plus(low - 1);
            Some([first, second].map(|end| {
                [
                    Expr::Number(low).with(Operator::AtMost, Expr::Field(end)),
                    Expr::Field(end).with(Operator::AtMost, high.clone()),
                ]
            }))
        };
        (0..self.layout.rows.len())
            .filter_map(of_row)
            .flatten()
            .flatten()
            .map(Claim::Rule)
            .collect()
    }

    /// The letters of a string, where the statement mentions just those that the samples have, or their class.
    fn alphabet(&self, field: usize) -> Option<Claim> {
        (self.claims.is_text(field) && !claims::has_alphabet(&self.claims.facts, field))
            .then_some(())?;
        let among = |letters: BTreeSet<char>| {
            Claim::Has(
                field,
                Trait::Among(letters.into_iter().map(String::from).collect()),
            )
        };
        let seen = BTreeSet::from_iter(self.observed[field].values().flat_map(str::chars));
        let mentioned = |text: &str| {
            let letters = pattern!(r"‹(.)›|(?:^| )(?-i:([B-HJ-Z.*#@?]|A [,(]|⟦[\dA-Z]⟧))")
                .captures_iter(text);
            let is_whole = |letter: &regex_lite::Match| {
                letter.len() > 1 || text[letter.end()..].starts_with([' ', '›'])
            };
            BTreeSet::from_iter(
                letters
                    .filter_map(|found| found.get(1).or(found.get(2)))
                    .filter(is_whole)
                    .filter_map(|letter| letter.as_str().trim_matches(MARKS).chars().next()),
            )
        };
        let about = self.about(field);
        let quoted = BTreeSet::from_iter(
            pattern!("‹(.)›")
                .captures_iter(&about)
                .flat_map(|letter| letter[1].chars().next()),
        );
        let has_class = pattern!("letter|digit").is_match(&about);
        if quoted.len() > 1 && quoted.is_superset(&seen) && !has_class {
            return Some(among(quoted));
        }
        let texts = || {
            self.sentences
                .iter()
                .map(|sentence| sentence.text.as_str())
                .chain([&*about])
        };
        if seen.len() > 1
            && texts().any(|text| mentioned(text) == seen && !pattern!("⟦?…| to ‹").is_match(text))
        {
            return Some(among(seen));
        }
        let mut classes = table! { [char; 2]:
            r"\b(?:binary|bit) (?:string|sequence|number)" => ['0', '1'],
            r"\b(?:lowercase|small) (?:english |latin )?letters|(?-i) a (?:[-–—]|and) z " => ['a', 'z'],
            r"\b(?:uppercase|capital) (?:english |latin )?letters|(?-i) A (?:[-–—]|and) Z " => ['A', 'Z'],
        }
        .filter(|(class, _)| self.says(class));
        let [first, last] = classes
            .next()
            .filter(|_| classes.next().is_none() && quoted.is_empty())?
            .1;
        (!self.says(pattern!(
            r"\bfirst (?:\S+ ){1,4}(?:letters|characters)|alphabet size|size of (?:the )?alphabet"
        )))
        .then_some(())?;
        Some(among((first..=last).collect()))
    }

    /// The values of a number with no bounds, from "If t = 1, … If t = 2, …" or "1 means black and 0 white".
    fn kinds(&self, field: usize) -> Option<Claim> {
        (!self.has_bounds(field) && !self.claims.is_text(field)).then_some(())?;
        let cases = self
            .remarks
            .iter()
            .filter_map(|remark| pattern!(r"^if ⟦(\w)(?:_i)?=(\d)⟧").captures(&remark.text));
        let mut values = BTreeSet::from_iter(
            cases
                .filter(|case| case[1] == self.layout.fields[field].name.base)
                .map(|case| case[2].to_owned()),
        );
        if values.is_empty() {
            let about = self.about(field).replace("zero", "⟦0⟧");
            values.extend(
                pattern!(r"[⟦‹=](-?\d)[⟧›]")
                    .captures_iter(&about)
                    .map(|value| value[1].to_owned()),
            );
            let seen = BTreeSet::from_iter(self.observed[field].values().map(str::to_owned));
            (values == seen).then_some(())?;
        }
        (values.len() > 1).then(|| Claim::Has(field, Trait::Among(values.into_iter().collect())))
    }

    /// A string with no bounds is as long as the earlier number that is its length in all the samples.
    fn length(&self, field: usize) -> Option<Claim> {
        (self.claims.is_text(field)
            && self.layout.fields[field].count.is_none()
            && !self.has_bounds(field)
            && self.observed[field].values().any(|value| value.len() > 1))
        .then_some(())?;
        let candidates = self.observed[field].lengths.iter().flatten().copied();
        let mut lengths =
            Vec::from_iter(candidates.filter(|&other| {
                self.layout.is_visible(other, field) && !self.layout.is_list(other)
            }));
        // In a square sample, the number that does not count the lines is their length.
        if lengths.len() > 1 {
            lengths.retain(|&other| {
                self.layout
                    .blocks
                    .iter()
                    .all(|block| block.count != Expr::Field(other))
            });
        }
        let [length] = lengths[..] else {
            return None;
        };
        Some(Claim::Rule(
            Expr::Call(Function::Length, vec![Expr::Field(field)])
                .with(Operator::Equal, Expr::Field(length)),
        ))
    }

    /// The story may call the values positive, where the constraints give no least one.
    fn least(&self, field: usize) -> Option<Claim> {
        let has_least = self.claims.facts.iter().any(|fact| matches!(&fact.claim, Claim::Rule(rule @ Expr::Binary(_, small, _)) if rule.fields().contains(&field) && !matches!(&**small, Expr::Field(other) if *other == field) && !matches!(**small, Expr::Call(Function::Sum(Span::Unsaid | Span::OneTest), _))));
        (!has_least
            && !self.claims.is_text(field)
            && self.has_bounds(field)
            && self.says(pattern!("positive integers")))
        .then(|| Claim::Rule(Expr::Number(1).with(Operator::AtMost, Expr::Field(field))))
    }

    /// "You are given n distinct integers" is said of the only array.
    fn distinct(&self, field: usize) -> Option<Claim> {
        let lists = (0..self.layout.fields.len()).filter(|&other| self.layout.is_list(other));
        let given = pattern!(
            r"^you (?:are given|have) (?:\S+ ){0,6}(?:distinct|different) (?:positive )?(?:integers|numbers) "
        );
        (lists.eq([field]) && !self.claims.is_text(field) && self.says(given))
            .then_some(Claim::Has(field, Trait::Distinct))
    }

    fn permutation(&self, field: usize) -> Option<Claim> {
        let is_permutation = |list: &Vec<&str>| {
            let mut values = Vec::from_iter(list.iter().map(|value| value.parse().unwrap_or(0)));
            values.sort_unstable();
            values.into_iter().eq(1..=list.len())
        };
        let lists = &self.observed[field].lists;
        let fits = self.layout.fields[field].count.is_some()
            && lists.iter().any(|list| list.len() > 2)
            && lists.iter().all(is_permutation);
        let is_given = self.says(pattern!(
            r"(?:given|ha(?:s|ve)|there is|consider) (?:a|two) permutations?|which are permutations"
        )) || (!self.has_bounds(field) && self.says(pattern!("permutation")));
        (fits && is_given).then_some(Claim::Has(field, Trait::Permutation))
    }
}
