//! One made input, the answer that some program gives to it, and the runs that are held to that.

use std::time::Duration;

use anyhow::Result;

use super::inputs::Answer;
use crate::base::streams::Captured;
use crate::base::terms::Limits;
use crate::engine::{Attempt, CaseData, CaseRunner, RunOverrides, Start};
use crate::os::Worker;

pub struct Trial<'a> {
    pub input: &'a Captured,
    pub answer: Option<Answer>,
}

impl<'a> Trial<'a> {
    pub fn new(input: &'a Captured) -> Self {
        Self {
            input,
            answer: None,
        }
    }

    /// Takes the answer from the first of `authors` that runs to its end, within `time` if that is
    /// given. Returns the runs of the authors before it.
    pub fn ask<'r>(
        &mut self,
        worker: &mut dyn Worker,
        authors: impl IntoIterator<Item = &'r CaseRunner<'r>>,
        time: Option<Duration>,
        start: Start,
    ) -> Result<Vec<Attempt>> {
        self.answer = None;
        let mut failures = Vec::new();
        for author in authors {
            let stop_at = time.map(|time| Limits {
                time: time.min(author.limits.time),
                ..author.limits
            });
            match Answer::of(
                author,
                worker,
                self.input,
                RunOverrides {
                    stop_at,
                    start,
                    ..RunOverrides::default()
                },
            )? {
                Ok(answer) => {
                    self.answer = Some(answer);
                    break;
                }
                Err(attempt) => failures.push(attempt),
            }
        }
        Ok(failures)
    }

    /// The answer's author agrees with it, so only a checker could find fault with that variant.
    pub fn could_fault(&self, variant: &CaseRunner) -> bool {
        let is_author = |answer: &Answer| answer.author == variant.solution.name;
        !self.answer.iter().any(is_author) || !variant.task.checkers().is_empty()
    }

    /// Runs the variant, and holds it to the answer.
    pub fn attempt(
        &self,
        worker: &mut dyn Worker,
        variant: &CaseRunner,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        let case = CaseData {
            answer: self.answer.as_ref().map(|answer| answer.output().content()),
            ..self.input.into()
        };
        variant.attempt(worker, case, overrides)
    }
}
