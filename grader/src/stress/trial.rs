//! One input, from its answer to a verdict for each variant.

use anyhow::{Result, bail};

use super::StressSetup;
use crate::engine::{Attempt, CaseData, CaseRunner, RunOverrides};
use crate::inputs::said;
use crate::os::Worker;
use crate::shape::Origin;
use crate::streams::Captured;
use crate::terms::{Limits, Verdict};
use std::time::Duration;

/// A smaller input must run this far past the time limit, or the saved case would pass by luck.
const CLEAR_OVERRUN: f64 = 1.5;

pub struct Failure {
    pub origin: Origin,
    /// It was edited after the generator made it.
    pub is_edited: bool,
    pub input: Captured,
    pub answer: Option<Answer>,
    /// An index into [`StressSetup::variants`].
    pub variant: usize,
    pub attempt: Attempt,
}

pub struct Answer {
    pub output: Captured,
    /// The variant that gave it.
    pub author: String,
    pub cpu: Duration,
}

/// The reference did not run to its end.
#[derive(Debug, derive_more::Display)]
#[display("{words}")]
pub struct NoAnswer {
    words: String,
    /// Absent if it was too slow, too large or too deep.
    pub crash: Option<String>,
}

impl std::error::Error for NoAnswer {}

impl Failure {
    fn is_repeated_by(&self, attempt: &Attempt, author: Option<&str>) -> bool {
        let (first, again) = (&self.attempt.finding, &attempt.finding);
        (first.verdict(), first.reason()) == (again.verdict(), again.reason())
            && match first.verdict() {
                Verdict::WrongAnswer => self.answer.as_ref().map(|own| &*own.author) == author,
                Verdict::RuntimeError => self.attempt.run.status == attempt.run.status,
                Verdict::TimeLimit => attempt.run.stopped.is_some(),
                _ => true,
            }
    }
}

impl StressSetup<'_> {
    /// Finds a variant that fails in a way that is not expected of it. With `like`, looks only for
    /// that same failure.
    pub(super) fn judge(
        &self,
        worker: &mut dyn Worker,
        input: Captured,
        origin: Origin,
        like: Option<&Failure>,
    ) -> Result<Option<Failure>> {
        let case = CaseData::from(&input);
        let mut authors = self.reference.iter().chain(&self.peers);
        let mut answer = self.next_answer(worker, case, &mut authors)?;
        if let Some(answer) = answer.as_ref().filter(|_| like.is_none()) {
            self.pace.note(origin, answer.cpu);
        }
        loop {
            let author = answer.as_ref().map(|answer| &*answer.author);
            let case = CaseData {
                answer: answer.as_ref().map(|answer| answer.output.content()),
                ..case
            };
            let Some((variant, attempt)) = self.first_to_fail(worker, case, author, like)? else {
                return Ok(None);
            };
            if attempt.finding.verdict() != Verdict::JudgeError {
                return Ok(Some(Failure {
                    origin,
                    is_edited: false,
                    input,
                    answer,
                    variant,
                    attempt,
                }));
            }
            // A checker also gives up when the answer is the one at fault, as a peer's may be.
            answer = self.next_answer(
                worker,
                CaseData {
                    answer: None,
                    ..case
                },
                &mut authors,
            )?;
            if answer.is_none() {
                bail!("JE: {}", attempt.finding);
            }
        }
    }

    /// The output of the next author that runs to its end.
    fn next_answer<'c>(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        authors: &mut impl Iterator<Item = &'c CaseRunner<'c>>,
    ) -> Result<Option<Answer>> {
        for author in authors {
            let attempt = author.perform(worker, case, RunOverrides::default())?;
            let (author, verdict) = (author.solution.name.clone(), attempt.finding.verdict());
            if verdict == Verdict::Accepted {
                let (output, cpu) = (attempt.run.stdout, attempt.run.cpu);
                return Ok(Some(Answer {
                    output,
                    author,
                    cpu,
                }));
            } else if self.reference.is_some() {
                let words = format!(
                    "the reference, {author}, got {verdict}: {}",
                    attempt.finding
                );
                let is_too_deep = attempt.run.stderr.contains("RecursionError");
                let is_beyond =
                    is_too_deep || matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit);
                bail!(NoAnswer {
                    words: if is_beyond {
                        words
                    } else {
                        words + &said(&attempt.run)
                    },
                    crash: (!is_beyond).then(|| attempt.finding.to_string()),
                });
            }
        }
        Ok(None)
    }

    /// A JE counts, whatever is expected or sought.
    fn first_to_fail(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        author: Option<&str>,
        like: Option<&Failure>,
    ) -> Result<Option<(usize, Attempt)>> {
        for (index, variant) in self.variants.iter().enumerate() {
            let agrees_with_itself =
                author == Some(&variant.solution.name) && self.task.checkers().is_empty();
            if agrees_with_itself || like.is_some_and(|like| like.variant != index) {
                continue;
            }
            let attempt = variant.attempt(worker, case, overrides(variant, like))?;
            let verdict = attempt.finding.verdict();
            let is_sought = variant.solution.expectation.forbids("stress", verdict)
                && like.is_none_or(|like| like.is_repeated_by(&attempt, author));
            if is_sought || verdict == Verdict::JudgeError {
                return Ok(Some((index, attempt)));
            }
        }
        Ok(None)
    }
}

fn overrides(variant: &CaseRunner, like: Option<&Failure>) -> RunOverrides<'static> {
    let seeks_overrun =
        like.is_some_and(|like| like.attempt.finding.verdict() == Verdict::TimeLimit);
    RunOverrides {
        stop_at: seeks_overrun.then(|| Limits {
            time: variant.limits.time.mul_f64(CLEAR_OVERRUN),
            ..variant.limits
        }),
        ..RunOverrides::default()
    }
}
