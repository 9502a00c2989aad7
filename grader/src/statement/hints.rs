//! What a statement suggests about its input without saying it as a rule.
//!
//! A hint only fills a gap or narrows a shape, and the samples may overrule it.

use super::assemble::Assembled;
use super::claims::{self, Claim, Fact, GraphTrait, Trait};
use super::layout::{Layout, Observed, Remark};
use super::math::{self, Expr, Name};
use super::page::Sentence;
use super::pattern::{MARKS, pattern};

/// "n integers: the array" has its bounds as `x_i`, if that is the one name left over.
pub fn name_the_nameless(layout: &mut Layout, remarks: &[Remark]) {
    for remark in remarks {
        let formulas = pattern!("<f>")
            .find_iter(&remark.text)
            .filter_map(|formula| math::chains(formula.as_str()));
        let terms = Vec::from_iter(formulas.flatten().flat_map(|chain| chain.groups.concat()));
        let mut names = Vec::from_iter(
            terms
                .iter()
                .flat_map(Expr::names)
                .filter(|name| layout.find(name).is_empty() && !name.running().is_empty()),
        );
        names.dedup();
        let is_nameless = |field: &usize| {
            layout.fields[*field].name.base.is_empty()
                && (remark.topic.is_empty() || remark.topic.contains(field))
        };
        if let ([field], [name]) = (
            &Vec::from_iter((0..layout.fields.len()).filter(is_nameless))[..],
            &names[..],
        ) {
            layout.fields[*field].name = (*name).clone();
        }
    }
}

pub struct Hints<'a> {
    pub layout: &'a Layout,
    pub observed: &'a [Observed<'a>],
    pub sentences: &'a [Sentence],
    pub remarks: &'a [Remark],
    pub facts: &'a [Fact],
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
        self.facts.iter().any(|fact| match &fact.claim {
            Claim::Rule(Expr::Binary('≤' | '<' | '=', small, _)) => {
                small.fields().contains(&field)
            }
            _ => false,
        })
    }

    fn is_text(&self, field: usize) -> bool {
        let known = &self.layout.fields[field];
        known.has_text
            || known.is_glued
            || self
                .facts
                .iter()
                .any(|fact| fact.claim == Claim::Has(field, Trait::Text))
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

    /// "An edge between nodes a and b" needs no bounds, once the nodes are numbered.
    fn vertices(&self) -> Vec<Claim> {
        let numbering = pattern!(
            r"(?:nodes|vertices|cities|computers) are numbered (?:⟦1,[^⟧]*,(\w)⟧|from ⟦1⟧ to ⟦(\w)⟧)"
        );
        let last = self.sentences.iter().find_map(|sentence| {
            numbering
                .captures(&sentence.text)?
                .iter()
                .flatten()
                .last()
                .map(|name| Name::plain(name.as_str()))
        });
        let Some(&count) = last
            .map(|name| self.layout.find(&name))
            .unwrap_or_default()
            .first()
        else {
            return Vec::new();
        };
        let edge = pattern!(
            r"(?:between|connecting|from) (?:nodes?|vertices|vertex|cities|city|computers?) ⟦(\w)⟧ (?:and|to <w>) ⟦(\w)⟧"
        );
        let ends = self
            .remarks
            .iter()
            .filter_map(|remark| edge.captures(&remark.text))
            .flat_map(|found| [1, 2].map(|end| self.layout.find(&Name::plain(&found[end]))))
            .flatten();
        let bounds = |end| {
            [
                Expr::Number(1).with('≤', Expr::Field(end)),
                Expr::Field(end).with('≤', Expr::Field(count)),
            ]
        };
        ends.filter(|&end| !self.has_bounds(end))
            .flat_map(bounds)
            .map(Claim::Rule)
            .collect()
    }

    /// The letters whose meanings the sentences about a string give.
    fn alphabet(&self, field: usize) -> Option<Claim> {
        let has_alphabet = self.facts.iter().any(|fact| matches!(&fact.claim, Claim::Has(other, Trait::Among(_) | Trait::Brackets) if *other == field));
        (self.is_text(field) && !has_alphabet).then_some(())?;
        let about = Vec::from_iter(
            self.remarks
                .iter()
                .filter(|remark| remark.topic.contains(&field))
                .map(|remark| remark.text.as_str()),
        )
        .concat();
        let mut letters = Vec::from_iter(
            pattern!("‹.›")
                .find_iter(&about)
                .map(|letter| letter.as_str().trim_matches(MARKS).to_owned()),
        );
        letters.sort();
        letters.dedup();
        if letters.is_empty() && self.says(pattern!("binary strings?")) {
            letters = vec!["0".to_owned(), "1".to_owned()];
        }
        (letters.len() > 1 && !pattern!("letter|digit").is_match(&about))
            .then_some(Claim::Has(field, Trait::Among(letters)))
    }

    /// The values of a number with no bounds, from "If t = 1, … If t = 2, …".
    fn kinds(&self, field: usize) -> Option<Claim> {
        (!self.has_bounds(field) && !self.is_text(field)).then_some(())?;
        let cases = self
            .remarks
            .iter()
            .filter_map(|remark| pattern!(r"^if ⟦(\w)(?:_i)?=(\d)⟧").captures(&remark.text));
        let values = Vec::from_iter(
            cases
                .filter(|case| case[1] == self.layout.fields[field].name.base)
                .map(|case| case[2].to_owned()),
        );
        (values.len() > 1).then_some(Claim::Has(field, Trait::Among(values)))
    }

    /// A string with no bounds is as long as the number that the statement calls a length.
    fn length(&self, field: usize) -> Option<Claim> {
        (self.is_text(field)
            && self.layout.fields[field].count.is_none()
            && !self.has_bounds(field))
        .then_some(())?;
        let is_length = |other: &&usize| {
            let mut remarks = self
                .remarks
                .iter()
                .filter(|remark| remark.topic.contains(other));
            self.layout.is_visible(**other, field)
                && remarks.any(|remark| {
                    pattern!(r"length|number of (?:characters|letters|digits)")
                        .is_match(&remark.text)
                })
        };
        let [&length] = Vec::from_iter(
            self.observed[field]
                .lengths
                .iter()
                .flatten()
                .filter(is_length),
        )[..] else {
            return None;
        };
        Some(Claim::Rule(
            Expr::Call("length", vec![Expr::Field(field)]).with('=', Expr::Field(length)),
        ))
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
        (fits
            && self.says(pattern!(
                r"(?:given|ha(?:s|ve)|there is|consider) (?:a|two) permutations?"
            )))
        .then_some(Claim::Has(field, Trait::Permutation))
    }
}

/// The sentences of a story whose word for a rule fits the samples, though the shape has no such rule.
pub fn suspects<'a>(
    layout: &Layout,
    observed: &[Observed],
    sentences: &'a [Sentence],
    assembled: &'a Assembled,
) -> impl Iterator<Item = usize> + 'a {
    let lists = || {
        (0..layout.fields.len())
            .filter(|&field| layout.fields[field].count.is_some() && !layout.fields[field].is_glued)
            .map(|field| &observed[field].lists)
    };
    let has_distinct = lists().any(|lists| {
        lists
            .iter()
            .all(|list| std::collections::HashSet::<&&str>::from_iter(list).len() == list.len())
    });
    let has_sorted = lists().any(|lists| {
        lists.iter().all(|list| {
            list.iter()
                .map(|value| value.parse::<i64>().ok())
                .is_sorted()
        })
    });
    let lacks = |words: &[&str]| words.iter().all(|word| !assembled.text.contains(word));
    let signs = [
        (
            has_distinct && lacks(&["distinct", "permutation"]),
            pattern!(
                r"\b(?:distinct|different|unique) (?:positive )?(?:integers|numbers|elements|values)|are (?:all |pairwise )*(?:distinct|different)|permutation|no two"
            ),
        ),
        (
            has_sorted && lacks(&["sorted"]),
            pattern!(
                r"(?:given|ha(?:s|ve)|is|are) (?:an? )?(?:sorted|non-decreasing|(?:strictly )?increasing)|⟦[^⟧]*_1[<≤][^⟧]*…"
            ),
        ),
        (
            lacks(&["tree(", "..i", "graph("]) && !assembled.has_edges,
            pattern!(r"(?:given|ha(?:s|ve)|there is) an? (?:<w> ){0,2}tree"),
        ),
        (
            true,
            pattern!(
                r"^(?:the <w> of (?:each|every)|all (?:the )?)(?: ?<w>){1,3} (?:is|are) (?:an integer|(?:pairwise )?(?:distinct|different)|even|odd) $"
            ),
        ),
        (
            true,
            pattern!(
                r"(?:given|ha(?:s|ve)|there is) an? (?:<w> ){0,2}(?:convex|simple polygon|(?:regular|balanced|correct) bracket|palindrom)"
            ),
        ),
    ];
    (0..sentences.len()).filter(move |&index| {
        signs
            .iter()
            .any(|(applies, sign)| *applies && sign.is_match(&sentences[index].text))
    })
}
