//! The answer to an input that was made here, which one program gives and the others are held to.

use anyhow::Result;

use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::engine::{Attempt, CaseRunner, RunOverrides};
use crate::os::Worker;

pub struct Answer {
    /// The variant that gave the answer.
    pub author: String,
    pub attempt: Attempt,
}

impl Answer {
    /// The inner error is a run that did not come to a clean end.
    pub fn of(
        author: &CaseRunner,
        worker: &mut dyn Worker,
        input: &Captured,
        overrides: RunOverrides,
    ) -> Result<Result<Self, Attempt>> {
        let attempt = author.perform(worker, input.into(), overrides)?;
        let author = author.solution.name.clone();
        Ok(match attempt.finding.verdict() {
            Verdict::Accepted => Ok(Self { author, attempt }),
            _ => Err(attempt),
        })
    }

    pub fn output(&self) -> &Captured {
        &self.attempt.run.stdout
    }
}
