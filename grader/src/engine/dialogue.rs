//! A run against an interactor.

use std::cell::Cell;

use anyhow::Result;

use super::attempt::{Attempt, CaseData};
use super::case_runner::CaseRunner;
use super::helper::{BuiltHelper, TESTLIB_RESULT};
use crate::base::streams::Log;
use crate::base::terms::{Limits, Role, Verdict};
use crate::engine::check;
use crate::engine::judge::{self, Finding, HelperFault, HelperKind};
use crate::model::plan::{Comparison, Protocol, TokenRules};
use crate::os::{Execution, Job, Overflow, Status, Worker};

/// Recording a dialogue slows the solution, which must not turn another verdict into a TLE.
pub(super) const RECORDING_SLACK: u32 = 3;

impl CaseRunner<'_> {
    pub(super) fn converse(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        job: &Job,
        interactor: &BuiltHelper,
    ) -> Result<Attempt> {
        let accepts = |status| judge::accepts(interactor.helper.protocol, status);
        self.hold_dialogue(worker, case, job, interactor, &accepts)
    }

    /// The solution is dismissed as soon as the interactor ends with a status that is not accepted.
    fn hold_dialogue(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        job: &Job,
        interactor: &BuiltHelper,
        accepts: &dyn Fn(Status) -> bool,
    ) -> Result<Attempt> {
        let mut talker = interactor.interactor_job(worker, case, TESTLIB_RESULT.as_ref())?;
        // The interactor must outlast a solution that says nothing.
        talker.limits.wall += job.limits.wall;
        let recording = |time| Job {
            needs_transcript: true,
            limits: Limits { time, ..job.limits },
            ..job.clone()
        };
        let mut dialogue = worker.converse(job, &talker, accepts)?;
        // When a dialogue is not recorded, all that the solution writes counts as output, wherever
        // it goes.
        if dialogue.transcript.is_none() && dialogue.solution.overflow == Some(Overflow::Stdout) {
            dialogue = worker.converse(&recording(job.limits.time), &talker, accepts)?;
        }
        let feedback = interactor.take_feedback(worker)?;
        let is_unsure = Cell::new(false);
        let rule = |transcript: Option<&Log>| {
            let said = |words: &str| {
                is_unsure.set(transcript.is_none());
                transcript.is_none_or(|log| log.contains(words))
            };
            interactor.ruling(
                HelperKind::Interactor,
                case,
                &dialogue.interactor,
                &feedback,
                &said,
            )
        };
        let mut ruling = rule(dialogue.transcript.as_ref())?;
        let mut run = dialogue.solution;
        run.stdout = (worker.take_file(Role::Helper, TESTLIB_RESULT)?).unwrap_or(run.stdout);
        // Only a recording shows whether the interactor's words are its own or the solution's.
        if is_unsure.get() {
            let again = worker.converse(
                &recording(RECORDING_SLACK * job.limits.time),
                &talker,
                accepts,
            )?;
            let words = |run: &Execution| (run.status, run.stderr.last_lines(usize::MAX));
            if words(&again.interactor) == words(&dialogue.interactor) {
                ruling = rule(again.transcript.as_ref())?;
                dialogue.transcript = again.transcript;
            }
        }
        // `_pc` gives points with any exit code, and only a solution that ends well may earn them.
        let has_earned = ruling.verdict() == Verdict::Accepted
            || interactor.helper.protocol == Protocol::Testlib && ruling.award().is_some();
        if has_earned && dialogue.interactor_ended_first {
            return self.hold_dialogue(worker, case, job, interactor, &|_| true);
        }
        self.count_all_output(&mut run, worker, job)?;
        let ruling = super::points::weigh(ruling, case, || Ok(None))?;
        let finding = judge::of_dialogue(ruling, self.fault(&run), dialogue.interactor_ended_first);
        Ok(Attempt {
            transcript: dialogue.transcript,
            feedback: vec![feedback],
            ..Attempt::new(run, finding)
        })
    }
}

impl Attempt {
    /// A testlib interactor may accept any reply and only write it down, as testlib's own example does.
    /// One that writes nothing, or gives points, has decided by itself.
    pub(super) fn judge_interactors_result(&mut self, case: CaseData) -> Result<()> {
        let has_points = self.finding.award().is_some() || self.finding.objective().is_some();
        if self.run.stdout.len() == 0 || has_points {
            return Ok(());
        }
        let Some(answer) = case.answer else {
            let fault = HelperFault::UnjudgedResult;
            self.finding = Finding::HelperFailed(HelperKind::Interactor, fault, String::new());
            return Ok(());
        };
        let by_tokens = Comparison::Tokens(TokenRules::default());
        self.mismatch = check::compare(self.run.stdout.content(), answer, by_tokens)?;
        if let Some(mismatch) = &self.mismatch {
            self.finding = Finding::Mismatch(format!(
                "in the interactor's result, {}; if results may differ, pass `--checker` or `--any-answer`",
                mismatch.message
            ));
        }
        Ok(())
    }
}
