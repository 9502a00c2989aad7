//! Gathers what helps a person to understand a failed attempt.

use std::io::Read;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Attempt, Contestant, Pipeline};
use crate::files::open_case;
use crate::judge::hints;
use crate::plan::{Case, KIB};
use crate::results::{CaseResult, Details, Reason, Verdict};
use crate::run::Worker;
use crate::text;

const FAILURES_WITH_DETAILS: usize = 50;
const SHORT_INPUT: usize = 400;
/// A failure that took longer is not run a second time just for a hint.
const CHEAP_RUN: Duration = Duration::from_millis(250);

impl Pipeline<'_> {
    /// The result of an attempt, with all that helps to understand a failure.
    pub fn explained(
        &self,
        worker: &mut Worker,
        contestant: &Contestant,
        case: &Case,
        number: usize,
        mut attempt: Attempt,
    ) -> CaseResult {
        let mut result = attempt.result(case, number);
        if result.verdict == Verdict::Accepted
            || contestant.failures.fetch_add(1, Relaxed) >= FAILURES_WITH_DETAILS
        {
            return result;
        }
        let run = &mut attempt.run;
        let is_own_doing = matches!(result.verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
        let gave_up = result.verdict == Verdict::RuntimeError
            || run.stdout.len() == 0
            || number == 1 && run.stdout.len() < 4 * KIB;
        let is_traceable = contestant.program.language.is_native()
            && attempt.transcript.is_none()
            && run.cpu < CHEAP_RUN;
        if is_own_doing && gave_up && is_traceable && !contestant.may_have_overflowed(run) {
            contestant.trace(worker, case, run);
        }
        let clauses = [
            result.message.take(),
            result
                .reason
                .and_then(|reason| hints::built_in_limit(reason, &contestant.task.limits))
                .map(str::to_owned),
            hints::refusals(run, &contestant.program).filter(|_| contestant.access.is_some()),
            hints::wrong_files(run, contestant.io, &contestant.file, &attempt.provided)
                .filter(|_| is_own_doing),
            attempt
                .mismatch
                .as_ref()
                .and_then(|mismatch| mismatch.hint.clone()),
            (attempt.transcript.is_some() && result.reason == Some(Reason::Wall))
                .then(|| "does it flush each query, and read each reply?".to_owned()),
        ];
        result.message = Some(clauses.into_iter().flatten().collect::<Vec<_>>().join("; "));

        let outputs = self.workspace.folder().join("outputs");
        let kept = outputs
            .join(&contestant.task.name)
            .join(&contestant.solution.name)
            .join(format!("{}.out", case.name));
        let is_kept = is_own_doing && run.stdout.len() > 0 && run.stdout.keep(&kept).is_ok();
        // A sanitizer starts with what matters, and a runtime ends with it.
        let stderr = if run.stderr.contains("Sanitizer") {
            run.stderr.first_lines(24)
        } else {
            run.stderr.last_lines(12)
        };
        let stderr = contestant.program.without_build_folder(&stderr);
        result.details = Some(Box::new(Details {
            input: short_input(case),
            line: attempt.mismatch.as_ref().map(|mismatch| mismatch.line),
            column: attempt.mismatch.as_ref().map(|mismatch| mismatch.column),
            diff: attempt
                .mismatch
                .map_or_else(Vec::new, |mismatch| mismatch.diff),
            stderr: Some(stderr).filter(|text| !text.is_empty()),
            transcript: attempt
                .transcript
                .map(|log| log.last_lines(30))
                .filter(|text| !text.is_empty()),
            output_path: is_kept.then(|| self.shown(&kept)),
        }));
        result
    }
}

fn short_input(case: &Case) -> Option<String> {
    let mut input = Vec::new();
    open_case(&case.input, true)
        .ok()?
        .take(SHORT_INPUT as u64 + 1)
        .read_to_end(&mut input)
        .ok()?;
    let lines = input.iter().filter(|&&byte| byte == b'\n').count();
    (input.len() <= SHORT_INPUT && lines <= 15).then(|| text::printable(input))
}
