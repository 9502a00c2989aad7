//! One input, from its answer to a verdict for each variant.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, bail, ensure};

use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::{Limits, Verdict};
use crate::engine::{Attempt, CaseRunner, RunOverrides};
use crate::os::Worker;
use crate::shape::InputRecipe;
use crate::tools::inputs::{Answer, said};
use crate::tools::trial::Trial;

/// A smaller input must run this far past the time limit, or the saved case would pass by luck.
const CLEAR_OVERRUN: f64 = 1.5;

/// Why an input is tried.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Small,
    /// A brute force is not meant for these sizes, so its first failure only stops it from being
    /// asked for answers.
    Hard {
        wants_answers: &'a AtomicBool,
    },
    /// Only this same failure counts.
    Shrinking(&'a Failure),
}

pub struct Round {
    pub origin: InputRecipe,
    /// A wrong output would have been noticed.
    pub is_checked: bool,
    /// For a hard input, each variant's run up to the one that failed.
    pub attempts: Vec<Attempt>,
    pub failure: Option<Failure>,
}

/// A variant has failed in a way that is not expected of it.
pub struct Failure {
    pub origin: InputRecipe,
    /// The input was edited after the generator made it.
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
    /// Absent if the reference only ran out of time, memory or stack.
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
        let authors =
            [self.answer.as_ref(), answer].map(|answer| answer.map(|answer| &answer.author));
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
        origin: InputRecipe,
        purpose: Purpose,
    ) -> Result<Round> {
        let (mut trial, mut authors) = (Trial::new(&input), self.authors(purpose).iter());
        self.ask_next(worker, &mut trial, &mut authors, purpose)?;
        if let (Some(answer), Purpose::Small) = (&trial.answer, purpose) {
            self.pace.note(origin, answer.attempt.run.cpu);
        }
        loop {
            let mut round = Round {
                origin,
                is_checked: self.can_check(&trial),
                attempts: Vec::new(),
                failure: None,
            };
            let Some((variant, attempt)) =
                self.first_to_fail(worker, &trial, purpose, &mut round)?
            else {
                return Ok(round);
            };
            if attempt.finding.verdict() != Verdict::JudgeError {
                round.failure = Some(Failure {
                    origin,
                    is_edited: false,
                    answer: trial.answer,
                    input,
                    variant,
                    attempt,
                });
                return Ok(round);
            }
            // A checker also gives up when the answer is at fault, as a peer's may be.
            self.ask_next(worker, &mut trial, &mut authors, purpose)?;
            ensure!(trial.answer.is_some(), "JE: {}", attempt.finding);
        }
    }

    /// The programs that may give the answer, the most trusted first.
    fn authors(&self, purpose: Purpose) -> &[CaseRunner<'_>] {
        match purpose {
            Purpose::Hard { wants_answers } if !wants_answers.load(Relaxed) => &[],
            _ if self.reference.is_some() => self.reference.as_slice(),
            Purpose::Hard { .. } if self.peers.len() == 1 => &[],
            _ => &self.peers,
        }
    }

    /// Gives the trial the output of the next author that runs to its end.
    fn ask_next<'r>(
        &self,
        worker: &mut dyn Worker,
        trial: &mut Trial,
        authors: &mut std::slice::Iter<'r, CaseRunner<'r>>,
        purpose: Purpose,
    ) -> Result<()> {
        if let Purpose::Hard { wants_answers } = purpose {
            let time = Some(self.variants[0].limits.time);
            let failures = trial.ask(worker, authors.next(), time)?;
            wants_answers.fetch_and(failures.is_empty(), Relaxed);
        } else if let [attempt] = &trial.ask(worker, authors, None)?[..]
            && let Some(reference) = &self.reference
        {
            bail!(NoAnswer::new(reference, attempt));
        }
        Ok(())
    }

    fn can_check(&self, trial: &Trial) -> bool {
        match trial.answer {
            Some(_) => self
                .variants
                .iter()
                .any(|variant| trial.could_fault(variant)),
            None => self.task.interactor().is_some() && self.task.checkers().is_empty(),
        }
    }

    /// The index of the first variant that fails, and its run.
    fn first_to_fail(
        &self,
        worker: &mut dyn Worker,
        trial: &Trial,
        purpose: Purpose,
        round: &mut Round,
    ) -> Result<Option<(usize, Attempt)>> {
        let is_hard = matches!(purpose, Purpose::Hard { .. });
        for (index, variant) in self.variants.iter().enumerate() {
            let mut overrides = RunOverrides::default();
            match purpose {
                // Even the author is run, for its figures under the task's own limits.
                Purpose::Hard { .. } => overrides.is_unchecked = !round.is_checked,
                _ if !trial.could_fault(variant) => continue,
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
            let attempt = trial.attempt(worker, variant, overrides)?;
            if self.is_failure(variant, &attempt, trial.answer.as_ref(), purpose) {
                return Ok(Some((index, attempt)));
            }
            round.attempts.extend(is_hard.then_some(attempt));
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
