//! From the sentences of a statement to a shape, checked on the samples, and its doubts.

use super::assemble::{Assembled, assemble};
use super::claims::{self, Claim, Claims, Fact};
use super::hints::{self, Hints};
use super::layout::{self, Layout, Observed, Remark, Role};
use super::math::{self, Operator, Power};
use super::page::Sentence;
use super::pattern::pattern;
use super::{Doubt, Reading};
use crate::base::text;
use crate::shape::Shape;

/// How many facts are left out in turn, to find the one that the samples or the language refuse.
const MOST_TRIES: usize = 40;

pub struct Source<'a> {
    pub input: Vec<Sentence>,
    pub constraints: Vec<Sentence>,
    /// The story and the Output section.
    pub others: Vec<Sentence>,
    pub notes: Vec<Sentence>,
    pub samples: &'a [&'a str],
    /// The text as it came, if its exponents may have been lost.
    pub flat_text: Option<String>,
}

pub fn read(source: &Source) -> Option<Reading> {
    let stated = layout::read(&source.input, source.samples).and_then(|(layout, remarks)| {
        Some((layout::observe(&layout, source.samples)?, layout, remarks))
    });
    let Some((observed, mut layout, mut remarks)) = stated else {
        return from_samples(source.samples);
    };
    layout.learn(&observed);
    let sentences = [&source.input[..], &source.constraints, &source.others].concat();
    let first_other = source.input.len() + source.constraints.len();
    remarks.extend((source.input.len()..first_other).map(|sentence| Remark {
        sentence,
        text: sentences[sentence].text.clone(),
        topic: Vec::new(),
        role: Role::Sentence,
    }));
    hints::name_the_nameless(&mut layout, &remarks);
    hints::number_the_first_vertex(&mut remarks, &sentences);

    let mut claims = Claims::new(&layout, &remarks);
    let mut unread = claims.read();
    let has_gaps = !assemble(&layout, &claims.facts, &observed).gaps.is_empty();
    for (index, sentence) in sentences.iter().enumerate().skip(first_other) {
        if claims::is_guarantee(&sentence.text) && !claims.attempt_in(index, &sentence.text, &[]) {
            unread.push(index);
        }
        if has_gaps {
            fill_gaps(&mut claims, &layout, index, &sentence.text);
        }
    }
    // A statement that draws its format lists all its rules among the constraints.
    let may_have_rules_in_story = source.constraints.is_empty()
        || (source.input.iter()).all(|sentence| sentence.format.is_none());
    unread.extend((first_other..sentences.len()).filter(|&index| {
        may_have_rules_in_story && claims.relates_fields_anew(&sentences[index].text)
    }));
    // A note may be about one sample or one subtask, so its promise is shown and never taken.
    let promises = Vec::from_iter(
        source
            .notes
            .iter()
            .filter(|note| claims::is_guarantee(&note.text) && !claims.is_known(&note.text)),
    );
    let hints = Hints {
        layout: &layout,
        observed: &observed,
        sentences: &sentences,
        remarks: &remarks,
        claims: &claims,
    }
    .all();
    let mut facts = [claims.facts, hints].concat();

    let Checked {
        assembled,
        refused,
        failure,
    } = checked(&layout, &mut facts, &observed, source.samples);
    unread.extend(
        refused.into_iter().chain(
            assembled
                .unmet
                .iter()
                .map(|&fact| &facts[fact])
                .filter(|fact| !fact.is_hint)
                .map(|fact| fact.sentence),
        ),
    );
    if may_have_rules_in_story {
        unread.extend(
            hints::suspects(&layout, &observed, &sentences, &assembled)
                .filter(|&index| index >= first_other),
        );
    }
    unread.sort_unstable();
    unread.dedup();
    let mut doubts = Vec::from_iter(
        unread
            .into_iter()
            .map(|sentence| &sentences[sentence])
            .chain(promises)
            .map(|sentence| Doubt::Sentence(sentence.shown())),
    );
    let mut seen = std::collections::HashSet::new();
    doubts.retain(|doubt| seen.insert(doubt.to_string().to_lowercase()));
    doubts.extend(failure);
    doubts.extend((!assembled.gaps.is_empty()).then_some(Doubt::Unbounded(assembled.gaps)));
    doubts.extend(source.samples.is_empty().then_some(Doubt::NoSamples));
    let mut reading = Reading {
        text: assembled.text,
        doubts,
        notes: assembled.notes,
    };
    if let Some(text) = &source.flat_text {
        note_powers(&mut reading, text, source.samples);
    }
    Some(reading)
}

/// Reads the bounds and the alphabets that a sentence of the story has, as USACO's do.
fn fill_gaps(claims: &mut Claims, layout: &Layout, index: usize, text: &str) {
    for aside in pattern!(r"\( ((?:⟦[^⟧]*\d[^⟧]*⟧ |[,;] |and )+)\)")
        .captures_iter(text)
        .filter(|aside| aside[1].contains(['≤', '<']))
    {
        claims.attempt_in(index, &aside[1], &[]);
    }
    let has_alphabet = |field: usize| claims::has_alphabet(&claims.facts, field);
    let strings = Vec::from_iter(
        (0..layout.fields.len())
            .filter(|&field| layout.fields[field].has_text && !has_alphabet(field)),
    );
    let alphabet =
        pattern!(r"\b(?:strings?|words?|sequence) (?:<w> |<f> |, ){0,6}?(consist(?:s|ing)? .*)");
    if let Some(found) = alphabet.captures(text).filter(|_| !strings.is_empty()) {
        claims.attempt_in(index, &found[1], &strings);
    }
}

pub fn from_samples(samples: &[&str]) -> Option<Reading> {
    let mut layout = layout::guess(samples)?;
    let observed = layout::observe(&layout, samples)?;
    layout.learn(&observed);
    let assembled = assemble(&layout, &[], &observed);
    Some(Reading {
        text: assembled.text,
        doubts: vec![Doubt::GuessedLayout, Doubt::Unbounded(assembled.gaps)],
        notes: Vec::new(),
    })
}

struct Checked {
    assembled: Assembled,
    /// The sentence whose fact had to be left out.
    refused: Option<usize>,
    failure: Option<Doubt>,
}

/// Assembles a shape that parses and fits the samples, if need be without the hints or one fact.
fn checked(
    layout: &Layout,
    facts: &mut Vec<Fact>,
    observed: &[Observed],
    samples: &[&str],
) -> Checked {
    let assembled = assemble(layout, facts, observed);
    let failure = if assembled.gaps.is_empty() {
        check(&assembled.text, samples).err()
    } else {
        None
    };
    if failure.is_some() {
        let is_bound = |fact: &Fact| matches!(&fact.claim, Claim::Rule(math::Expr::Binary(Operator::AtMost, left, right)) if left.is_constant() && right.field().is_some());
        for left_out in (0..facts.len())
            .rev()
            .filter(|&fact| !is_bound(&facts[fact]))
            .take(MOST_TRIES)
        {
            let mut fewer = facts.clone();
            let fact = fewer.remove(left_out);
            let assembled = assemble(layout, &fewer, observed);
            if assembled.gaps.is_empty() && check(&assembled.text, samples).is_ok() {
                *facts = fewer;
                return Checked {
                    assembled,
                    refused: (!fact.is_hint).then_some(fact.sentence),
                    failure: None,
                };
            }
        }
    }
    Checked {
        assembled,
        refused: None,
        failure,
    }
}

fn check(text: &str, samples: &[&str]) -> Result<(), Doubt> {
    let first_line = |error: anyhow::Error| {
        text::printable_line(error.to_string().lines().next().unwrap_or_default())
    };
    let shape = Shape::parse(text).map_err(|error| Doubt::Refused(first_line(error)))?;
    for (index, sample) in samples.iter().enumerate() {
        shape
            .read(sample.as_bytes().to_vec())
            .map_err(|misfit| Doubt::Misfit {
                sample: index + 1,
                reason: misfit.to_string(),
            })?;
    }
    Ok(())
}

/// Says how each number with two readings was taken, and doubts those that nothing settles.
fn note_powers(reading: &mut Reading, text: &str, samples: &[&str]) {
    for Power {
        written,
        read,
        is_unsure,
    } in math::powers(text)
    {
        let shown = math::expression(&read)
            .map(|power| power.written(&|_| String::new()))
            .unwrap_or_default();
        let literal = reading.text.replace(&shown, &written);
        let is_refuted = literal != reading.text
            && matches!(check(&literal, samples), Err(Doubt::Misfit { .. }));
        match is_unsure && !is_refuted {
            true => reading.doubts.push(Doubt::TwoReadings { written, read }),
            false => reading.notes.push(format!("{written} is read as {read}")),
        }
    }
}
