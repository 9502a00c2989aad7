//! One input, from its answer to a verdict for each variant.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, bail};

use super::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{Limits, Verdict};
use crate::engine::{Attempt, CaseRunner, RunOverrides};
use crate::os::Worker;
use crate::shape::Origin;
use crate::tools::inputs::{Answer, case_of, said};

/// A smaller input must run this far past the time limit, or the saved case would pass by luck.
const CLEAR_OVERRUN: f64 = 1.5;

/// Why an input is tried.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Small,
    /// A brute force is not meant for these sizes, so its first failure only ends the asking.
    Hard {
        wants_answers: &'a AtomicBool,
    },
    /// Only this same failure counts.
    Shrinking(&'a Failure),
}

pub struct Trial {
    pub origin: Origin,
    /// A wrong output would have been noticed.
    pub is_checked: bool,
    /// For a hard input, each variant's run up to the one that failed.
    pub attempts: Vec<Attempt>,
    pub failure: Option<Failure>,
}

/// A variant has failed in a way that is not expected of it.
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

/// The reference did not run to its end.
#[derive(Debug, derive_more::Display)]
#[display("{words}")]
pub struct NoAnswer {
    words: String,
    /// Absent if it was too slow, too large or too deep.
    pub crash: Option<String>,
}

impl std::error::Error for NoAnswer {}

impl NoAnswer {
    fn new(reference: &CaseRunner, Attempt { run, finding, .. }: &Attempt) -> Self {
        let (name, verdict) = (&reference.solution.name, finding.verdict());
        let words = format!("the reference, {name}, got {verdict}: {finding}");
        let is_too_deep = run.stderr.contains("RecursionError");
        match is_too_deep || matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit) {
            true => Self { words, crash: None },
            false => Self {
                words: words + &said(run),
                crash: Some(finding.to_string()),
            },
        }
    }
}

impl Failure {
    pub fn verdict(&self) -> Verdict {
        self.attempt.finding.verdict()
    }

    fn is_repeated_by(&self, attempt: &Attempt, answer: Option<&Answer>) -> bool {
        let (first, again) = (&self.attempt.finding, &attempt.finding);
        let authors = [self.answer.as_ref(), answer].map(|own| own.map(|own| &own.author));
        (first.verdict(), first.reason()) == (again.verdict(), again.reason())
            && match first.verdict() {
                Verdict::WrongAnswer => authors[0] == authors[1],
                Verdict::RuntimeError => self.attempt.run.status == attempt.run.status,
                Verdict::TimeLimit => attempt.run.stopped.is_some(),
                _ => true,
            }
    }
}

impl StressSetup<'_> {
    /// Runs the variants up to the first that fails.
    pub(super) fn judge(
        &self,
        worker: &mut dyn Worker,
        input: Captured,
        origin: Origin,
        purpose: Purpose,
    ) -> Result<Trial> {
        let mut authors = self.authors(purpose).iter();
        let mut answer = self.next_answer(worker, &input, &mut authors, purpose)?;
        if let (Some(answer), Purpose::Small) = (&answer, purpose) {
            self.pace.note(origin, answer.attempt.run.cpu);
        }
        loop {
            let mut trial = Trial {
                origin,
                is_checked: self.can_check(answer.as_ref()),
                attempts: Vec::new(),
                failure: None,
            };
            let failed =
                self.first_to_fail(worker, &input, answer.as_ref(), purpose, &mut trial)?;
            match failed {
                // A checker also gives up when the answer is the one at fault, as a peer's may be.
                Some((_, attempt)) if attempt.finding.verdict() == Verdict::JudgeError => {
                    answer = self.next_answer(worker, &input, &mut authors, purpose)?;
                    if answer.is_none() {
                        bail!("JE: {}", attempt.finding);
                    }
                }
                failed => {
                    trial.failure = failed.map(|(variant, attempt)| Failure {
                        origin,
                        is_edited: false,
                        input,
                        answer,
                        variant,
                        attempt,
                    });
                    return Ok(trial);
                }
            }
        }
    }

    /// Those that may give the answer, the most trusted first.
    fn authors(&self, purpose: Purpose) -> &[CaseRunner<'_>] {
        match purpose {
            Purpose::Hard { wants_answers } if !wants_answers.load(Relaxed) => &[],
            _ if self.reference.is_some() => self.reference.as_slice(),
            Purpose::Hard { .. } if self.peers.len() == 1 => &[],
            _ => &self.peers,
        }
    }

    /// The output of the next author that runs to its end.
    fn next_answer(
        &self,
        worker: &mut dyn Worker,
        input: &Captured,
        authors: &mut std::slice::Iter<CaseRunner>,
        purpose: Purpose,
    ) -> Result<Option<Answer>> {
        for author in authors {
            let stop_at = matches!(purpose, Purpose::Hard { .. }).then(|| Limits {
                time: self.variants[0].limits.time,
                ..author.limits
            });
            match (Answer::of(author, worker, input, stop_at)?, purpose) {
                (Ok(answer), _) => return Ok(Some(answer)),
                (Err(_), Purpose::Hard { wants_answers }) => {
                    wants_answers.store(false, Relaxed);
                    break;
                }
                (Err(attempt), _) if self.reference.is_some() => {
                    bail!(NoAnswer::new(author, &attempt))
                }
                (Err(_), _) => {}
            }
        }
        Ok(None)
    }

    fn can_check(&self, answer: Option<&Answer>) -> bool {
        match answer {
            Some(answer) => self.variants.iter().any(|own| answer.can_fault(own)),
            None => self.task.interactor().is_some() && self.task.checkers().is_empty(),
        }
    }

    /// The variant's index, and its run.
    fn first_to_fail(
        &self,
        worker: &mut dyn Worker,
        input: &Captured,
        answer: Option<&Answer>,
        purpose: Purpose,
        trial: &mut Trial,
    ) -> Result<Option<(usize, Attempt)>> {
        let is_hard = matches!(purpose, Purpose::Hard { .. });
        for (index, variant) in self.variants.iter().enumerate() {
            let mut overrides = RunOverrides::default();
            match purpose {
                // Even the author is run, for its figures under the task's own limits.
                Purpose::Hard { .. } => overrides.is_unchecked = !trial.is_checked,
                _ if answer.is_some_and(|own| !own.can_fault(variant)) => continue,
                Purpose::Shrinking(like) if like.variant != index => continue,
                Purpose::Shrinking(like) if like.verdict() == Verdict::TimeLimit => {
                    let time = variant.limits.time.mul_f64(CLEAR_OVERRUN);
                    overrides.stop_at = Some(Limits {
                        time,
                        ..variant.limits
                    });
                }
                _ => {}
            }
            let attempt = variant.attempt(worker, case_of(input, answer), overrides)?;
            if self.is_failure(variant, &attempt, answer, purpose) {
                return Ok(Some((index, attempt)));
            }
            trial.attempts.extend(is_hard.then_some(attempt));
        }
        Ok(None)
    }

    /// A JE counts, whatever is expected or sought.
    fn is_failure(
        &self,
        variant: &CaseRunner,
        attempt: &Attempt,
        answer: Option<&Answer>,
        purpose: Purpose,
    ) -> bool {
        let verdict = attempt.finding.verdict();
        let is_sought = match purpose {
            Purpose::Small => true,
            // Sanitizers cost time and memory, so under them a broken limit means nothing.
            Purpose::Hard { .. } => {
                !self.build.has_checks()
                    || !matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit)
            }
            Purpose::Shrinking(like) => like.is_repeated_by(attempt, answer),
        };
        verdict == Verdict::JudgeError
            || is_sought && variant.solution.expectation.forbids("stress", verdict)
    }
}
