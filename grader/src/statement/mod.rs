//! Reads a problem's statement: the shape of its input, and how its solutions are judged.
//!
//! It goes by rules and by the samples. What it does not understand about the input it returns as a doubt.
//!
//! | Step | Job |
//! |---|---|
//! | `page` | HTML, Markdown, LaTeX or copied text to sections, samples and sentences |
//! | `math` | Formulas to one notation, and then to expressions |
//! | `layout` | A drawn format, prose or the samples to the lines and fields of an input |
//! | `claims` | The other sentences to facts about those fields |
//! | `hints` | What the story and the samples add to those facts |
//! | `assemble` | The layout and the facts to a shape's text |
//! | `reading` | Runs the last four, and checks the shape on the samples |
//! | `settings` | Limits, files, and how outputs are compared |

mod assemble;
mod claims;
mod hints;
mod layout;
mod math;
mod page;
mod pattern;
mod reading;
mod settings;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};

use crate::base::terms::LimitSettings;
use math::Notation;
use page::{Line, Page, Sections, Sentence};
use pattern::{MARKS, pattern};

/// A saved page is mostly markup, so it may be larger than the words that it holds.
pub const LARGEST_STATEMENT: usize = 2 << 20;
const MOST_WORDING: usize = 100 << 10;
const MOST_SENTENCES: usize = 500;

#[derive(Debug)]
pub struct Statement {
    pub judge: Option<Judge>,
    /// Only the time and the memory.
    pub limits: LimitSettings,
    pub files: Option<Files>,
    /// Empty if the problem is interactive, since a dialogue is no input and answer.
    pub samples: Vec<Sample>,
    pub tolerance: Option<Tolerance>,
    pub ignores_case: bool,
    pub has_many_answers: bool,
    pub is_interactive: bool,
    /// Absent if the problem is interactive, or if not even a layout could be had.
    pub shape: Option<Reading>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judge {
    AtCoder,
    Codeforces,
    Cses,
    Kattis,
    Usaco,
}

#[derive(Debug, PartialEq)]
pub struct Files {
    pub input: String,
    pub output: String,
}

#[derive(Debug, PartialEq)]
pub struct Sample {
    pub input: String,
    /// Absent if copied text does not show where the output ends and its explanation starts.
    pub output: Option<String>,
}

/// An answer is right if it is within either error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

/// A shape as it was read.
#[derive(Debug)]
pub struct Reading {
    pub text: String,
    pub doubts: Vec<Doubt>,
    /// How numbers that lost their exponents were taken, and where the shape is narrower than the statement. These are to be shown with the shape.
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq, derive_more::Display)]
pub enum Doubt {
    #[display("not understood: {_0}")]
    Sentence(String),
    #[display("{written} is read as {read}, but may be meant as it is written")]
    TwoReadings { written: String, read: String },
    #[display("there is no sample to check the shape on")]
    NoSamples,
    #[display("the lines are guessed from the samples alone")]
    GuessedLayout,
    #[display("no bounds were found for {}", _0.join(", "))]
    Unbounded(Vec<String>),
    #[display("sample {sample} does not fit: {reason}")]
    Misfit { sample: usize, reason: String },
    #[display("this is no valid shape: {_0}")]
    Refused(String),
}

impl Reading {
    /// Whether the shape states all that the statement says about the input.
    #[cfg(test)]
    pub fn is_complete(&self) -> bool {
        self.doubts.is_empty()
    }

    /// Whether a person must mend the text before it can be used.
    pub fn is_draft(&self) -> bool {
        self.doubts.iter().any(|doubt| {
            matches!(
                doubt,
                Doubt::Unbounded(_) | Doubt::Misfit { .. } | Doubt::Refused(_)
            )
        })
    }

    /// A draft with the layout that these inputs share.
    pub fn from_samples(inputs: &[&str]) -> Option<Self> {
        reading::from_samples(inputs)
    }
}

impl Statement {
    /// `inputs` are samples that the task already has. They serve if the statement shows none.
    pub fn read(text: &str, inputs: &[&str]) -> Result<Self> {
        ensure_size(text.len())?;
        ensure!(
            !text.contains('\0') && !text.starts_with("%PDF"),
            "a statement must be text; copy it from the page or the PDF"
        );
        let page = Page::read(text);
        let all = plain(&page.lines);
        ensure!(
            all.len() <= MOST_WORDING,
            "a statement may have up to {} KB of text, without its markup",
            MOST_WORDING >> 10
        );
        let sections = Sections::split(&page);
        let is_interactive = !sections.interaction.is_empty() || settings::is_interactive(&all);
        ensure!(
            is_interactive || !sections.input.is_empty(),
            "this is no statement in English: it has no section headed \"Input\""
        );

        let notation = page.notation();
        let [legend, input, output, constraints, notes] = [
            &sections.legend,
            &sections.input,
            &sections.output,
            &sections.constraints,
            &sections.notes,
        ]
        .map(|lines| page::sentences(lines, notation));
        ensure!(
            input.len() + constraints.len() <= MOST_SENTENCES,
            "a statement may have up to {MOST_SENTENCES} sentences about its input"
        );
        // The story's other sentences tell what its characters may do, and not how an output is judged.
        let is_about_output = |sentence: &&Sentence| {
            pattern!(r"answer|output|print|solution|\bfind\b").is_match(&sentence.text)
        };
        let judging = Vec::from_iter(
            (output.iter().chain(legend.iter().filter(is_about_output)))
                .map(|sentence| sentence.text.as_str()),
        );
        let others = [&legend[..], &output].concat();
        let mut statement = Self {
            judge: settings::judge(&all)
                .or_else(|| settings::judge(text.get(..MOST_WORDING).unwrap_or(text))),
            limits: settings::limits(&all),
            files: settings::files(&all),
            samples: Vec::new(),
            tolerance: judging.iter().find_map(|text| settings::tolerance(text)),
            ignores_case: judging.iter().any(|text| settings::ignores_case(text)),
            has_many_answers: judging.iter().any(|text| settings::has_many_answers(text)),
            is_interactive,
            shape: None,
        };
        if is_interactive {
            return Ok(statement);
        }
        let shown = Vec::from_iter(sections.samples.iter().map(|sample| sample.input.as_str()));
        let flat_text = (notation == Notation::Flat)
            .then(|| plain(&sections.input) + &plain(&sections.constraints));
        let samples = if shown.is_empty() { inputs } else { &shown };
        statement.shape = reading::read(&reading::Source {
            input,
            constraints,
            others,
            notes,
            samples,
            flat_text,
        });
        statement.samples = sections.samples;
        Ok(statement)
    }
}

pub fn ensure_size(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= LARGEST_STATEMENT,
        "a statement may have up to {} MB",
        LARGEST_STATEMENT >> 20
    );
    Ok(())
}

fn plain(lines: &[Line]) -> String {
    lines
        .iter()
        .map(|line| line.text.replace(MARKS, "") + "\n")
        .collect()
}
