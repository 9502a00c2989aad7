//! What each phrase claims of the subject of its clause.

use regex_lite::Captures;

use super::clause::{ALPHABET, Clause, length};
use super::phrases::Phrase;
use super::{Claim, Claims, Fact, Trait};
use crate::statement::layout::{Role, number};
use crate::statement::math::{self, Expr, Function, Operator, Relation, Span};
use crate::statement::pattern::{MARKS, pattern};

impl Claims<'_> {
    pub(super) fn phrase(
        &mut self,
        clause: &mut Clause,
        phrase: Phrase,
        found: &Captures,
        after: &str,
    ) -> Option<()> {
        let groups = Vec::from_iter(found.iter().skip(1).flatten().map(|group| group.as_str()));
        let operand = |at: usize| {
            groups.get(at).and_then(|text| {
                number(text)
                    .map(Expr::Number)
                    .or_else(|| math::expression(text))
            })
        };
        let counts_letters = pattern!(r"^(?:and (?:<w> ){2,3}<f> )?(?:(?:lowercase|uppercase|english|latin|small|capital) )*(?:characters|letters|symbols|digits) ").is_match(after);
        match phrase {
            Phrase::Filler => clause.is_of_each |= pattern!("^(?:each|every) ").is_match(&found[0]),
            Phrase::Absolute => {}
            Phrase::Amount => clause.is_of_amount = true,
            Phrase::Verb => clause.has_verb = true,
            Phrase::NewClause
                if clause.has_verb
                    && (clause.values.is_empty()
                        || !pattern!("^(?:the )?(?:character|letter|sum)").is_match(after)) =>
            {
                self.finish(clause)?
            }
            Phrase::NewClause => {}
            Phrase::Letters => {
                (clause.is_of_letters, clause.is_of_length) = (true, false);
                if !self.topic.iter().any(|&field| self.is_text(field)) && !clause.is_about_topic {
                    self.topic = self
                        .only_text()
                        .map_or(self.topic.clone(), |field| vec![field]);
                }
                clause.has_verb |=
                    pattern!("^(?:co|made)").is_match(&found[0]) || !clause.subjects.is_empty();
                if pattern!("^(?:consist|composed|made)").is_match(&found[0]) {
                    self.text_subjects(clause)?;
                }
            }
            Phrase::Length => clause.is_of_length = true,
            Phrase::Sum => {
                clause.sums += 1;
                clause.is_of_length |= found[0].contains("length");
            }
            // "Each test" may be a whole input, where "each test case" is one of its tests.
            Phrase::OverTests
                if pattern!(r"\b(?:each|every|one|single|a) (?:test ?-?)?case ")
                    .is_match(&found[0]) =>
            {
                clause.span = Span::OneTest
            }
            Phrase::OverTests => {
                if pattern!("test|case|set").is_match(&found[0])
                    && !pattern!("each|every").is_match(&found[0])
                {
                    clause.span = Span::AllTests;
                }
            }
            Phrase::Lines => {
                let is_coordinate = |field: &usize| {
                    pattern!("^[xyz]").is_match(&self.layout.fields[*field].name.base)
                };
                // The last line need not be that of the points.
                let is_named = !clause.subjects.is_empty() || after.starts_with('⟦');
                let called = found[0]
                    .split_whitespace()
                    .last()
                    .and_then(|noun| self.called(noun));
                if let (Some(fields), false) = (called, is_named) {
                    clause.subjects = fields.into_iter().map(Expr::Field).collect();
                }
                (is_named
                    || !clause.subjects.is_empty()
                    || !pattern!("point|coordinate").is_match(&found[0])
                    || self.topic.iter().all(is_coordinate))
                .then_some(())?;
                clause.is_of_lines = true;
            }
            Phrase::Text | Phrase::Strings
                if clause.has_verb
                    || clause.is_about_topic && clause.sums == 0 && !clause.is_of_length =>
            {
                self.all_have(clause, &Trait::Text)?
            }
            Phrase::Text | Phrase::Strings if after.starts_with('⟦') => {}
            Phrase::Text | Phrase::Strings => {
                let texts = (0..self.layout.fields.len()).filter(|&field| self.is_text(field));
                let is_all =
                    matches!(phrase, Phrase::Strings) && clause.sums == 0 || self.topic.is_empty();
                clause.subjects.extend(
                    texts
                        .filter(|field| is_all || self.topic.contains(field))
                        .map(Expr::Field),
                );
                // "The total length of the strings" adds up the list of strings, and leaves out a single string.
                if clause.sums == 1 && clause.subjects.len() > 1 {
                    clause.subjects.retain(|text| {
                        text.field().is_some_and(|field| self.layout.is_list(field))
                    });
                }
            }
            // "At most one" is mostly said of things, and not of a value.
            Phrase::Compare(_) if !groups[0].starts_with('⟦') && !counts_letters => return None,
            Phrase::Compare(relation) => {
                self.bound(clause, relation, &operand(0)?, counts_letters)?
            }
            Phrase::CompareTo(relation, bound) => {
                self.bound(clause, relation, &Expr::Number(bound), false)?
            }
            Phrase::Between => {
                self.bound(clause, Relation::AtLeast, &operand(0)?, counts_letters)?;
                self.bound(clause, Relation::AtMost, &operand(1)?, counts_letters)?;
            }
            Phrase::LengthIs => self.length_is(clause, &operand(0)?)?,
            Phrase::LengthParity => {
                let remainder = Expr::Number(i128::from(groups[0] == "odd"));
                self.terms(clause, true)?.into_iter().try_for_each(|term| {
                    self.rule(
                        &term
                            .with(Operator::Modulo, Expr::Number(2))
                            .with(Operator::Equal, remainder.clone()),
                    )
                })?;
            }
            Phrase::NoLeadingZero => {
                (!found[0].contains('‹') || found[0].contains("‹0›")).then_some(())?;
                let texts = Vec::from_iter(
                    self.subject_fields(clause)?
                        .into_iter()
                        .filter(|&field| self.is_text(field)),
                );
                texts.into_iter().try_for_each(|field| {
                    self.claim(Claim::Rule(
                        Expr::Field(field)
                            .with(Operator::Element, Expr::Number(1))
                            .with(Operator::Unequal, quoted("0")?),
                    ))
                })?;
            }
            Phrase::FirstLetter => {
                let [field] = self.fields_in(&operand(0)?)[..] else {
                    return None;
                };
                let relation = if groups.len() > 2 {
                    Operator::Unequal
                } else {
                    Operator::Equal
                };
                self.claim(Claim::Rule(
                    Expr::Field(field)
                        .with(Operator::Element, Expr::Number(1))
                        .with(relation, quoted(groups.last()?)?),
                ))?;
            }
            Phrase::NoneAlike => {
                let points = || {
                    self.called("points")
                        .filter(|_| found[0].contains("coincide"))
                };
                let fields = self.called(groups.last()?).or_else(points)?;
                let fields = Vec::from_iter(fields.into_iter().map(Expr::Field));
                self.distinct(&if fields.len() > 1 {
                    vec![Expr::Tuple(fields)]
                } else {
                    fields
                })?;
            }
            Phrase::Counted => {
                let before = self.facts.len();
                self.clause(groups[2], false)?;
                let count = Expr::Call(Function::CountInBlock, vec![self.only_rule_since(before)?]);
                self.compare(&count, how_often(groups[0]), &operand(1)?)?;
            }
            Phrase::FirstLetters => {
                let is_capital = groups
                    .get(1)
                    .is_some_and(|case| pattern!("upper|capital").is_match(case));
                let mut all = letters(if is_capital { "A-Z" } else { "a-z" });
                let count = operand(0)?;
                all.truncate(
                    count
                        .constant()
                        .map_or(Some(ALPHABET), |count| count.try_into().ok())?,
                );
                if !count.is_constant() {
                    let [field] = self.fields(count.name()?)[..] else {
                        return None;
                    };
                    clause.first_letters = Some(Expr::Field(field));
                }
                clause.values.extend(all);
            }
            Phrase::NoneIs(relation) => {
                let [array] = Vec::from_iter(
                    (0..self.layout.fields.len()).filter(|&field| self.layout.is_list(field)),
                )[..] else {
                    return None;
                };
                self.compare(&Expr::Field(array), relation, &operand(0)?)?;
            }
            Phrase::Rising => self.all_have(clause, &Trait::Rising)?,
            Phrase::Exists => {
                let counted = match found.get(3) {
                    Some(letter) => {
                        let [field] = self.fields_in(&math::expression(&found[2])?)[..] else {
                            return None;
                        };
                        vec![Expr::Field(field), quoted(letter.as_str())?]
                    }
                    None => {
                        let before = self.facts.len();
                        self.formula(&found[2])?;
                        vec![self.only_rule_since(before)?]
                    }
                };
                let is_exact = found
                    .get(1)
                    .is_some_and(|often| often.as_str() == "exactly");
                self.claim(Claim::Rule(Expr::Number(1).with(
                    if is_exact {
                        Operator::Equal
                    } else {
                        Operator::AtMost
                    },
                    Expr::Call(Function::CountInBlock, counted),
                )))?;
            }
            Phrase::NonEmpty => self.bound(clause, Relation::AtLeast, &Expr::Number(1), true)?,
            Phrase::EqualLengths => {
                (clause.is_of_length || found[0].contains("length")).then_some(())?;
                let lengths = Vec::from_iter(self.text_subjects(clause)?.into_iter().map(length));
                (lengths.len() > 1).then_some(())?;
                lengths.windows(2).try_for_each(|pair| {
                    self.rule(&pair[0].clone().with(Operator::Equal, pair[1].clone()))
                })?;
            }
            Phrase::Occurs => {
                // "S_i contains" is said of each line, and "S contains" of them all.
                let is_of_each = clause
                    .subjects
                    .iter()
                    .flat_map(Expr::names)
                    .any(|name| !name.indices.is_empty());
                (!pattern!("^[-a-z]").is_match(after) || after.starts_with("and ")).then_some(())?;
                for field in self.text_subjects(clause)? {
                    let count = Expr::Call(
                        if is_of_each {
                            Function::Count
                        } else {
                            Function::CountInBlock
                        },
                        vec![Expr::Field(field), quoted(groups[2])?],
                    );
                    self.compare(&count, how_often(groups[0]), &operand(1)?)?;
                }
            }
            Phrase::Remainder(remainder) => {
                let divisor = if groups.is_empty() {
                    Expr::Number(2)
                } else {
                    operand(0)?
                };
                for term in self.terms(clause, false)? {
                    self.rule(
                        &term
                            .with(Operator::Modulo, divisor.clone())
                            .with(Operator::Equal, Expr::Number(remainder)),
                    )?;
                }
            }
            // "n digits" on a line are numbers, whose bounds say the rest.
            Phrase::Class("0-9")
                if !clause.has_verb
                    && !clause.is_of_letters
                    && found[0].len() <= "digits ".len() => {}
            Phrase::Class(ranges) => {
                if pattern!("string|sequence").is_match(&found[0]) {
                    self.all_have(clause, &Trait::Text)?;
                }
                clause.values.extend(letters(ranges));
                clause.is_of_length = false;
            }
            Phrase::Range => {
                clause
                    .values
                    .extend(letters(&format!("{}-{}", groups.first()?, groups.get(1)?)))
            }
            Phrase::Order(relation) => self
                .subject_fields(clause)?
                .into_iter()
                .try_for_each(|field| self.order_of(field, relation))?,
            Phrase::Distinct
                if clause.is_of_letters || clause.is_of_length || !clause.values.is_empty() =>
            {
                return None;
            }
            Phrase::Distinct => {
                let subjects = self.subjects(clause)?;
                // "Two distinct integers" on a line differ from each other.
                if let (Role::Kind, [first, second]) = (self.role, &subjects[..])
                    && self
                        .topic
                        .iter()
                        .all(|&field| self.layout.fields[field].count.is_none())
                {
                    return self.claim(Claim::Rule(
                        first.clone().with(Operator::Unequal, second.clone()),
                    ));
                }
                let is_tuple = clause.is_of_lines && subjects.len() > 1;
                self.distinct(&if is_tuple {
                    vec![Expr::Tuple(subjects)]
                } else {
                    subjects
                })?;
            }
            Phrase::Permutation => {
                let is_of_lists = self
                    .subject_fields(clause)?
                    .into_iter()
                    .all(|field| self.layout.is_list(field));
                (is_of_lists && !after.starts_with("of ")).then_some(())?;
                self.all_have(clause, &Trait::Permutation)?;
            }
            Phrase::Prime => self.all_have(clause, &Trait::Prime)?,
            Phrase::Coprime => {
                let pair = Some(self.subjects(clause)?).filter(|pair| pair.len() == 2)?;
                self.rule(&Expr::Call(Function::Gcd, pair).with(Operator::Equal, Expr::Number(1)))?;
            }
            Phrase::Brackets => self.all_have(clause, &Trait::Brackets)?,
            Phrase::Graph(_) if pattern!(r"\b(?:and|if|no|not)\b.* tree").is_match(&found[0]) => {
                return None;
            }
            Phrase::Graph(traits) => traits
                .iter()
                .try_for_each(|&wanted| self.claim(Claim::Graph(wanted)))?,
        }
        Some(())
    }

    /// Takes back what has been claimed since there were so many facts, if that is one rule.
    fn only_rule_since(&mut self, before: usize) -> Option<Expr> {
        match self.facts.split_off(before).as_slice() {
            [
                Fact {
                    claim: Claim::Rule(rule),
                    ..
                },
            ] => Some(rule.clone()),
            _ => None,
        }
    }
}

fn how_often(words: &str) -> Relation {
    match &*words.to_lowercase() {
        "at least" => Relation::AtLeast,
        "at most" => Relation::AtMost,
        _ => Relation::Equal,
    }
}

fn quoted(literal: &str) -> Option<Expr> {
    let letter = literal.trim_matches(MARKS);
    (letter.len() == 1 && letter != "\"").then(|| Expr::Literal(format!("\"{letter}\"")))
}

/// The letters of `a-zA-Z`, one by one.
fn letters(ranges: &str) -> Vec<String> {
    let parts = pattern!(".-.|.")
        .find_iter(ranges)
        .map(|part| Vec::from_iter(part.as_str().chars()));
    parts
        .flat_map(|ends| ends[0]..=ends[ends.len() - 1])
        .map(String::from)
        .collect()
}
