//! Runs the variants on one input, and settles whose answer they are held to.

use anyhow::Result;

use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::engine::{Attempt, CaseRunner, RunOverrides, Start};
use crate::os::Worker;
use crate::tools::trial::Trial;

pub struct Vote {
    /// One for each runner.
    pub attempts: Vec<Attempt>,
    /// The runner whose output was the answer.
    pub author: Option<usize>,
    /// Another answer would leave as many variants wrong.
    pub is_tied: bool,
}

impl Vote {
    /// The answer is the reference's. Without one, it is the output that leaves fewer variants
    /// wrong. The most trusted of `runners` comes first.
    pub fn hold(
        worker: &mut dyn Worker,
        runners: &[&CaseRunner],
        input: &Captured,
    ) -> Result<Self> {
        let first = Self::on_answer_from(0, worker, runners, input)?;
        let is_open = (first.author).is_some_and(|author| !is_reference(runners[author]));
        let Some(dissenter) = first.dissenter().filter(|_| is_open) else {
            return Ok(first);
        };
        let second = Self::on_answer_from(dissenter, worker, runners, input)?;
        if second.faults() < first.faults() {
            return Ok(second);
        }
        let is_trusted = |author: usize| !is_expected(runners[author], Verdict::WrongAnswer);
        Ok(Self {
            is_tied: second.faults() == first.faults() && second.author.is_some_and(is_trusted),
            ..first
        })
    }

    /// Takes the answer from the first runner, from `start` on, that runs to its end.
    fn on_answer_from(
        start: usize,
        worker: &mut dyn Worker,
        runners: &[&CaseRunner],
        input: &Captured,
    ) -> Result<Self> {
        let mut trial = Trial::new(input);
        let authors = runners[start..].iter().copied();
        let authors = authors.filter(|runner| runner.task.interactor().is_none());
        let failures = trial.ask(worker, authors, None, Start::Cold)?;
        let author = trial.answer.is_some().then_some(start + failures.len());
        let mut attempts = Vec::from_iter(runners.iter().map(|_| None));
        for (attempt, failure) in attempts[start..].iter_mut().zip(failures) {
            // Only a full attempt, below, tells a crash from a stack past the memory limit.
            *attempt = (failure.finding.verdict() != Verdict::RuntimeError).then_some(failure);
        }
        for (runner, attempt) in runners.iter().zip(&mut attempts) {
            if attempt.is_none() && trial.could_fault(runner) {
                *attempt = Some(trial.attempt(worker, runner, RunOverrides::default())?);
            }
        }
        if let Some((author, answer)) = author.zip(trial.answer) {
            attempts[author].get_or_insert(answer.attempt);
        }
        Ok(Self {
            attempts: attempts.into_iter().flatten().collect(),
            author,
            is_tied: false,
        })
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        let has_it = |attempt: &&Attempt| attempt.finding.verdict() == verdict;
        self.attempts.iter().filter(has_it).count()
    }

    /// A JE counts as dissent, since a checker also gives up when the answer is at fault.
    fn dissenter(&self) -> Option<usize> {
        let dissents = |(place, attempt): (usize, &Attempt)| {
            let verdict = attempt.finding.verdict();
            Some(place) != self.author
                && matches!(verdict, Verdict::WrongAnswer | Verdict::JudgeError)
        };
        self.attempts.iter().enumerate().position(dissents)
    }

    /// The graver kind comes first, so that the lesser of two arrays is the better vote.
    fn faults(&self) -> [usize; 2] {
        [Verdict::JudgeError, Verdict::WrongAnswer].map(|verdict| self.count(verdict))
    }
}

pub fn is_reference(runner: &CaseRunner) -> bool {
    runner.task.is_reference(runner.solution)
}

/// Whether the task's settings let the solution get this verdict.
pub fn is_expected(runner: &CaseRunner, verdict: Verdict) -> bool {
    runner.solution.expectation.verdicts().contains(&verdict)
}
