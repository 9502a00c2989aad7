//! Multi-pass runs. Each pass starts in an emptied folder, so all that reaches it from the previous
//! pass is the input that the validator wrote.

use anyhow::Result;

use super::attempt::{Attempt, CaseData, Pass, RunOverrides};
use super::case_runner::CaseRunner;
use super::judge::{self, HelperKind};
use crate::base::terms::Verdict;
use crate::os::Worker;

impl<'a> CaseData<'a> {
    pub(super) fn in_pass(self, pass: Option<&'a Pass>) -> Self {
        pass.map_or(self, |pass| Self {
            input: pass.input.content(),
            pass: Some(pass),
            ..self
        })
    }

    pub(super) fn pass_number(&self) -> usize {
        self.pass.map_or(1, |pass| pass.number)
    }
}

impl CaseRunner<'_> {
    /// Runs the solution and judges its output, for as many passes as the validator asks. The
    /// limits hold for each pass, so the figures are the highest of any.
    pub fn attempt(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        let mut attempt = self.attempt_pass(worker, case, overrides)?;
        for number in case.pass_number() + 1..=self.task.most_passes().unwrap_or(1) {
            let Some(pass) = attempt.next_pass(number) else {
                break;
            };
            let earlier = attempt.run;
            attempt = self.attempt_pass(worker, case.in_pass(Some(&pass)), overrides)?;
            attempt.pass = Some(pass);
            let run = &mut attempt.run;
            run.cpu = run.cpu.max(earlier.cpu);
            run.wall = run.wall.max(earlier.wall);
            run.peak_memory = run.peak_memory.max(earlier.peak_memory);
        }
        if self.task.goal.is_some() && !overrides.is_unchecked {
            let kind = match self.task.checkers() {
                [] => HelperKind::Interactor,
                _ => HelperKind::Checker,
            };
            attempt.finding = judge::scored(attempt.finding, kind);
        }
        attempt.messages_found = self.messages_found(&attempt)?;
        Ok(attempt)
    }

    /// A result keeps only the start of a judge's message, so the whole message is searched now.
    fn messages_found(&self, attempt: &Attempt) -> Result<Option<Vec<String>>> {
        let earlier = attempt.pass.as_ref().map(|pass| &pass.feedback);
        let folders = Vec::from_iter(attempt.feedback.iter().chain(earlier));
        let (mut expected, mut found) =
            (self.solution.expectation.messages().peekable(), Vec::new());
        if expected.peek().is_none() || folders.is_empty() {
            return Ok(None);
        }
        for text in expected {
            for folder in &folders {
                found.extend(folder.tells_judges(text)?.then(|| text.to_owned()));
            }
        }
        found.dedup();
        Ok(Some(found))
    }
}

impl Attempt {
    fn next_pass(&mut self, number: usize) -> Option<Pass> {
        let is_accepted = self.finding.verdict() == Verdict::Accepted;
        let input = self
            .feedback
            .last_mut()
            .filter(|_| is_accepted)?
            .take_next_input()?;
        let feedback = self.feedback.pop()?;
        Some(Pass {
            number,
            input,
            feedback,
        })
    }
}
