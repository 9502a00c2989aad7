//! One input: runs the variants on it, and holds them to one answer.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::variant::is_expected;
use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::engine::{Attempt, CaseData, CaseRunner, RunOverrides};
use crate::os::Worker;
use crate::tools::inputs::{Answer, case_of};

const MOST_RUNS: usize = 5;

pub struct Trial<'a> {
    /// The most trusted comes first.
    pub runners: Vec<&'a CaseRunner<'a>>,
    pub input: &'a Captured,
}

pub struct Judged {
    /// One for each runner.
    pub attempts: Vec<Attempt>,
    /// The runner whose output was the answer.
    pub author: Option<usize>,
    /// Another answer would leave as many variants wrong.
    pub is_tied: bool,
}

impl Judged {
    pub fn count(&self, verdict: Verdict) -> usize {
        let verdicts = self.attempts.iter().map(|own| own.finding.verdict());
        verdicts.filter(|&own| own == verdict).count()
    }

    /// A checker also gives up when the answer is the one at fault.
    fn dissenter(&self) -> Option<usize> {
        let dissents = |(place, attempt): (usize, &Attempt)| {
            let verdict = attempt.finding.verdict();
            Some(place) != self.author
                && matches!(verdict, Verdict::WrongAnswer | Verdict::JudgeError)
        };
        self.attempts.iter().enumerate().position(dissents)
    }

    fn is_better_than(&self, other: &Self) -> bool {
        let faults = |own: &Self| [Verdict::JudgeError, Verdict::WrongAnswer].map(|v| own.count(v));
        faults(self) < faults(other)
    }
}

impl Trial<'_> {
    pub fn case(&self) -> CaseData<'_> {
        self.input.into()
    }

    /// The answer is the reference's. Without one, it is the output that leaves fewer variants wrong.
    pub fn judge(&self, worker: &mut dyn Worker) -> Result<Judged> {
        let first = self.judge_from(worker, 0)?;
        let is_reference = |author: usize| {
            let runner = self.runners[author];
            runner.task.is_reference(runner.solution)
        };
        let is_open = first.author.is_some_and(|author| !is_reference(author));
        let Some(dissenter) = first.dissenter().filter(|_| is_open) else {
            return Ok(first);
        };
        let second = self.judge_from(worker, dissenter)?;
        Ok(match second.is_better_than(&first) {
            true => second,
            false => {
                let is_trusted = |own: &Judged| {
                    own.author.is_some_and(|place| {
                        !is_expected(self.runners[place], Verdict::WrongAnswer)
                    })
                };
                Judged {
                    is_tied: !first.is_better_than(&second) && is_trusted(&second),
                    ..first
                }
            }
        })
    }

    /// Takes the answer from the first runner, from `start` on, that runs to its end.
    fn judge_from(&self, worker: &mut dyn Worker, start: usize) -> Result<Judged> {
        let (task, usual) = (self.runners[0].task, RunOverrides::default());
        let mut attempts = Vec::from_iter(self.runners.iter().map(|_| None));
        let (mut author, mut answer) = (None, None);
        for place in (start..self.runners.len()).filter(|_| task.interactor().is_none()) {
            match Answer::of(self.runners[place], worker, self.input, None)? {
                Ok(own) => {
                    (author, answer) = (Some(place), Some(own));
                    break;
                }
                // Only a full attempt, below, tells a crash from a stack past the memory limit.
                Err(attempt) if attempt.finding.verdict() == Verdict::RuntimeError => {}
                Err(attempt) => attempts[place] = Some(attempt),
            }
        }
        let case = case_of(self.input, answer.as_ref());
        for (runner, attempt) in self.runners.iter().zip(&mut attempts) {
            if attempt.is_none() && answer.as_ref().is_none_or(|own| own.can_fault(runner)) {
                *attempt = Some(runner.attempt(worker, case, usual)?);
            }
        }
        if let Some((place, answer)) = author.zip(answer) {
            attempts[place].get_or_insert(answer.attempt);
        }
        let attempts = attempts.into_iter().flatten().collect();
        Ok(Judged {
            attempts,
            author,
            is_tied: false,
        })
    }

    /// Runs each pass again, in turns, for up to `allowance` each. The least time stands, since a
    /// busy machine only ever adds to it.
    pub fn steady(
        &self,
        worker: &mut dyn Worker,
        attempts: &mut [Attempt],
        allowance: Duration,
    ) -> Result<()> {
        let mut spent = vec![Duration::ZERO; attempts.len()];
        for _ in 1..MOST_RUNS {
            for ((runner, attempt), spent) in
                self.runners.iter().zip(&mut *attempts).zip(&mut spent)
            {
                let is_pass = attempt.finding.verdict() == Verdict::Accepted;
                if is_pass && *spent + attempt.run.wall <= allowance {
                    let start = Instant::now();
                    let again = runner.perform(worker, self.case(), RunOverrides::default())?;
                    *spent += start.elapsed();
                    if again.finding.verdict() == Verdict::Accepted
                        && again.run.cpu < attempt.run.cpu
                    {
                        (attempt.run.cpu, attempt.run.wall) = (again.run.cpu, again.run.wall);
                    }
                }
            }
        }
        Ok(())
    }
}
