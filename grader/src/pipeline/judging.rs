//! Judges solutions on their cases in parallel, and reports each result in order as it comes.

use std::ops::ControlFlow;
use std::sync::RwLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;

use super::instructions::Counter;
use super::{Contestant, Manner, Pipeline};
use crate::judge;
use crate::plan::{Case, Limits, Solution, Task};
use crate::report::terminal::Console;
use crate::results::{CaseResult, Reason, SolutionResult, Verdict};
use crate::run::Worker;

/// A TLE this close to the limit may be the fault of the jobs beside it.
const NARROW: f64 = 0.1;

/// A solution, the cases to run it on, and its result so far.
pub struct Entry<'a> {
    pub task: &'a Task,
    pub solution: &'a Solution,
    pub cases: Vec<usize>,
    pub result: SolutionResult,
    /// Absent when it did not build, or is skipped.
    pub contestant: Option<Contestant<'a>>,
}

impl<'a> Entry<'a> {
    pub(super) fn ready(
        task: &'a Task,
        cases: Vec<usize>,
        result: SolutionResult,
        contestant: Contestant<'a>,
    ) -> Self {
        Self {
            task,
            solution: contestant.solution,
            cases,
            result,
            contestant: Some(contestant),
        }
    }

    pub(super) fn unrun(
        task: &'a Task,
        solution: &'a Solution,
        cases: Vec<usize>,
        result: SolutionResult,
        verdict: Verdict,
        message: String,
    ) -> Self {
        Self {
            task,
            solution,
            cases,
            result: SolutionResult {
                verdict,
                message: Some(message),
                ..result
            },
            contestant: None,
        }
    }
}

/// Lets one run have the machine to itself, and tells a run whether it had company.
#[derive(Default)]
struct Floor {
    turn: RwLock<()>,
    started: AtomicUsize,
    ended: AtomicUsize,
}

impl Pipeline<'_> {
    /// Fills in the entries' results. Returns false if an interrupt or `--fail-fast` cut that short.
    pub fn judge(&self, entries: &mut [Entry], console: &Console) -> Result<bool> {
        let counter = self.options.instructions.then(Counter::find).transpose()?;
        let (mut results, mut runs, mut subjects) = (Vec::new(), Vec::new(), Vec::new());
        for (index, entry) in entries.iter_mut().enumerate() {
            runs.extend(entry.cases.iter().map(|&case| (index, case)));
            subjects.push((
                entry.task,
                entry.contestant.as_ref(),
                entry.result.verdict,
                entry.cases.len(),
            ));
            results.push(&mut entry.result);
        }
        let floor = Floor::default();
        let work = |worker: &mut Worker, run: usize| {
            let (entry, index) = runs[run];
            let (task, contestant, verdict, _) = subjects[entry];
            let (case, number) = (&task.cases[index], index + 1);
            let Some(contestant) = contestant else {
                let reason = (verdict == Verdict::CompileError).then_some(Reason::Compile);
                return Ok((
                    CaseResult {
                        reason,
                        ..CaseResult::not_run(&case.name, number, verdict)
                    },
                    false,
                ));
            };
            let judged = self
                .judge_case(worker, contestant, case, number, &floor, runs.len() > 1)
                .and_then(|(mut result, used_stdout)| {
                    if let Some(counter) = counter
                        .as_ref()
                        .filter(|_| result.verdict == Verdict::Accepted)
                    {
                        let _shared = floor.turn.read();
                        result.instructions = counter.count(self, worker, contestant, case)?;
                    }
                    Ok((result, used_stdout))
                });
            judged.or_else(|error| {
                self.cancel.check()?;
                let blank = CaseResult::not_run(&case.name, number, Verdict::JudgeError);
                Ok((
                    CaseResult {
                        reason: Some(Reason::Grader),
                        message: Some(format!("{error:#}")),
                        ..blank
                    },
                    false,
                ))
            })
        };

        console.begin_judging(runs.len());
        let (mut accepted, mut within, mut any_used_stdout) = (0, 0, false);
        let outcome = self.in_order(runs.len(), work, |run, (case, used_stdout)| {
            let (task, contestant, _, count) = subjects[runs[run].0];
            let result = &mut *results[runs[run].0];
            if within == 0 {
                console.begin_solution(result, count);
            }
            console.case(result, &case);
            let mut is_unexpected = result.expectation.forbids(&case);
            result.cases.push(case);
            (accepted, within, any_used_stdout) =
                (accepted + 1, within + 1, any_used_stdout || used_stdout);
            if within == count {
                self.conclude(task, result);
                if let Some(contestant) = contestant.filter(|_| result.passes() > 0) {
                    result
                        .notes
                        .extend(contestant.notes_on_passing(any_used_stdout));
                    result.notes.extend(
                        counter
                            .as_ref()
                            .and_then(|counter| counter.obstacle(contestant)),
                    );
                }
                console.end_solution(result);
                is_unexpected = !result.as_expected;
                (within, any_used_stdout) = (0, false);
            }
            if self.options.fail_fast && is_unexpected {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        console.end_activity();
        outcome.or_else(|error| {
            if self.cancel.is_set() {
                Ok(())
            } else {
                Err(error)
            }
        })?;

        for unjudged in runs[accepted..].chunk_by(|a, b| a.0 == b.0) {
            let (task, result) = (subjects[unjudged[0].0].0, &mut *results[unjudged[0].0]);
            let skipped = |&(_, index): &(usize, usize)| {
                CaseResult::not_run(&task.cases[index].name, index + 1, Verdict::Skipped)
            };
            result.cases.extend(unjudged.iter().map(skipped));
            self.conclude(task, result);
        }
        Ok(accepted == runs.len())
    }

    fn conclude(&self, task: &Task, result: &mut SolutionResult) {
        let is_whole = self.options.has_all_cases && result.cases.len() == task.cases.len();
        judge::conclude(result, self.options.waives_failures, is_whole);
    }

    /// Also returns whether the answer came on standard output.
    fn judge_case(
        &self,
        worker: &mut Worker,
        contestant: &Contestant,
        case: &Case,
        number: usize,
        floor: &Floor,
        has_more_runs: bool,
    ) -> Result<(CaseResult, bool)> {
        let limits = contestant.limits;
        let stopping = |grace: Duration| {
            let time = limits
                .time
                .mul_f64(self.options.overtime)
                .max(limits.time + grace);
            Manner {
                stop_at: Some(Limits {
                    time,
                    wall: limits.wall + (time - limits.time),
                    ..limits
                }),
                ..Manner::default()
            }
        };
        let may_have_company = self.options.jobs > 1 && has_more_runs;
        let grace = if may_have_company {
            grace(limits.time)
        } else {
            Duration::ZERO
        };

        let shared = floor.turn.read();
        let ended_before = floor.ended.load(Relaxed);
        floor.started.fetch_add(1, Relaxed);
        let attempt = contestant.attempt(worker, case, stopping(grace));
        let had_company = floor.started.load(Relaxed) > ended_before + 1;
        floor.ended.fetch_add(1, Relaxed);
        drop(shared);

        let mut attempt = attempt?;
        let is_narrow = attempt.finding.reason == Some(Reason::Cpu)
            && attempt.run.stopped.is_none()
            && attempt.run.cpu <= limits.time.mul_f64(1.0 + NARROW);
        let rerun_alone = is_narrow && had_company;
        if rerun_alone {
            let _alone = floor.turn.write();
            attempt = contestant.attempt(worker, case, stopping(grace))?;
        }
        let used_stdout = attempt.used_stdout;
        let _shared = floor.turn.read();
        Ok((
            CaseResult {
                rerun_alone,
                ..self.explained(worker, contestant, case, number, attempt)
            },
            used_stdout,
        ))
    }
}

/// How far past the limit a run may go, to show whether its TLE is narrow. It leaves time for the
/// kill, so that an endless loop under a limit of 1 s is gone within 100 ms.
fn grace(limit: Duration) -> Duration {
    let narrow = limit.mul_f64(NARROW);
    narrow
        .min(Duration::from_millis(85))
        .max(narrow.saturating_sub(Duration::from_millis(15)))
}
