//! Judges solutions on their cases in parallel.

use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;

use super::Engine;
use super::assignment::Request;
use super::attempt::RunOverrides;
use super::case_runner::CaseRunner;
use super::events::{Event, Reporter};
use super::instructions::Counter;
use super::judge::Finding;
use super::judged::{FAILURES_WITH_DETAILS, Judged};
use super::options::Shown;
use super::subject::{RunIndex, Subject};
use super::summary::Summary;
use crate::base::terms::{Limits, Objective, Reason, Verdict};
use crate::model::plan::CheckKind;
use crate::model::results::{CaseResult, Report, SolutionResult};
use crate::os::{self, Worker};

const NO_ANSWER: &str = "there is no answer to compare its output with";
const ANY_ANSWER: &str = "several answers may be right, and there is no checker";
/// A TLE this close to the limit may be the fault of the jobs beside it.
const NARROW: f64 = 0.1;

struct Judging<'a> {
    engine: &'a Engine<'a>,
    runs_in_parallel: bool,
    counter: Option<Counter>,
    first_failure: bool,
}

impl Engine<'_> {
    /// The engine's entry point. An interrupt gives a report too, with SKIP for what is left.
    pub fn judge(&self, request: Request) -> Result<Report> {
        let counter = self.options.instructions.then(Counter::find).transpose()?;
        let solutions = self.judge_solutions(&request, counter, self.reporter)?;
        self.report(&request, solutions)
    }

    pub(super) fn judge_solutions(
        &self,
        request: &Request,
        counter: Option<Counter>,
        reporter: &dyn Reporter,
    ) -> Result<Vec<SolutionResult>> {
        let reuse = match self.options.cached {
            true => self.reuse_or_build(request)?,
            false => self.build(&request.assignments).map(|()| Vec::new())?,
        };
        let (mut subjects, mut runs) = (Vec::new(), Vec::new());
        for (subject, assignment) in request.assignments.iter().enumerate() {
            runs.extend((0..assignment.cases.len()).map(|place| RunIndex { subject, place }));
            let (task, reuse) = (assignment.task, reuse.get(subject));
            let runner = || self.runner(task, assignment.solution);
            subjects.push(Subject {
                assignment,
                reuse,
                runner: reuse
                    .is_none_or(|reuse| !reuse.is_whole)
                    .then(runner)
                    .transpose()?,
                failures: Mutex::default(),
                end: usize::MAX.into(),
            });
        }
        if request.takes_turns {
            runs.sort_by_key(|run| (run.place, (run.subject + run.place) % subjects.len()));
        }
        let judging = Judging {
            engine: self,
            runs_in_parallel: self.options.jobs > 1 && runs.len() > 1,
            counter,
            first_failure: request.first_failure,
        };
        let mut summary = Summary::new(self, request, &subjects, reporter);

        reporter.report(Event::JudgingBegan {
            solutions: subjects.len(),
            runs: runs.len(),
        });
        let judge = |worker: &mut dyn Worker, index: usize, is_rerun| {
            let RunIndex { subject, place } = runs[index];
            judging.judge(worker, &subjects[subject], place, is_rerun)
        };
        let outcome = self.pool.in_order_confirmed(
            runs.len(),
            |worker, index| judge(worker, index, false),
            |judged| judged.is_in_doubt,
            |worker, index, _| judge(worker, index, true),
            |index, judged| summary.add(runs[index], judged),
        );
        reporter.report(Event::JudgingEnded);
        let solutions = summary.finish();
        if !self.pool.cancel.is_set() {
            outcome?;
            self.save_results(&request.assignments, reuse)?;
        }
        Ok(solutions)
    }
}

impl Judging<'_> {
    /// An error of the grader's own costs one case, as JE, and not the whole run.
    fn judge(
        &self,
        worker: &mut dyn Worker,
        subject: &Subject,
        place: usize,
        is_rerun: bool,
    ) -> Result<Judged> {
        let reused = (subject.reuse).and_then(|reuse| reuse.find(subject.assignment, place));
        let is_too_late = self.first_failure && subject.end.load(Ordering::Relaxed) < place;
        let mut judged = match (reused, &subject.runner) {
            (Some(reused), _) => reused,
            (_, Some(Err(not_run))) => subject.not_run(place, not_run.verdict).into(),
            (_, Some(Ok(runner))) if !is_too_late => {
                self.run(worker, subject, runner, place).or_else(|error| {
                    self.engine.pool.cancel.check()?;
                    anyhow::Ok(Judged::from(CaseResult {
                        reason: Some(Reason::Grader),
                        message: Some(os::describe_error(&error)),
                        ..subject.not_run(place, Verdict::JudgeError)
                    }))
                })?
            }
            _ => subject.not_run(place, Verdict::Skipped).into(),
        };
        judged.result.rerun_alone = is_rerun && judged.result.cpu_ms.is_some();
        if judged.is_in_doubt && !is_rerun {
            // The case may yet pass, so it must not end the solution or cost a later failure its
            // details.
            return Ok(judged);
        }
        if judged.result.verdict.is_failure() {
            subject.add_failure(place);
        }
        if subject.assignment.ends_at(&judged.result) {
            subject.end.fetch_min(place, Ordering::Relaxed);
        }
        Ok(judged)
    }

    fn run(
        &self,
        worker: &mut dyn Worker,
        subject: &Subject,
        runner: &CaseRunner,
        place: usize,
    ) -> Result<Judged> {
        let (case, number) = subject.case(place);
        let overrides = RunOverrides {
            stop_at: Some(self.with_overtime(runner.limits)),
            ..RunOverrides::default()
        };
        let attempt = runner.attempt(worker, case.into(), overrides)?;
        let mut judged = Judged::from(attempt.result(&case.name, number));
        let score = attempt.finding.objective().unwrap_or(Objective::ZERO);
        judged.result.objective = runner.task.goal.map(|_| score);
        judged.is_in_doubt = self.runs_in_parallel
            && matches!(attempt.finding, Finding::OverCpu { used, limit } if used <= limit.mul_f64(1.0 + NARROW));
        let why_unjudged = match runner.task.check {
            CheckKind::AnyAnswer => Some(ANY_ANSWER),
            CheckKind::Comparison(_) if case.answer.is_none() => Some(NO_ANSWER),
            _ => None,
        };
        let is_unanswered = why_unjudged.is_some();
        if is_unanswered && judged.result.verdict == Verdict::Accepted {
            judged.result.verdict = Verdict::Skipped;
            judged.result.message = why_unjudged.map(str::to_owned);
        }
        if judged.result.verdict == Verdict::Accepted {
            judged.notes = runner.notes_on_passing(&attempt);
            if let Some(counter) = &self.counter {
                match counter.count(&self.engine.builder.sandbox, worker, runner, case)? {
                    Ok(count) => judged.result.instructions = Some(count),
                    Err(obstacle) => judged.notes.push(obstacle),
                }
            }
        }
        let (data, shown) = match is_unanswered {
            true => (case.into(), Shown::Everything),
            false => (case.into(), self.engine.options.shown),
        };
        judged.evidence = match judged.result.verdict {
            Verdict::Accepted if place >= FAILURES_WITH_DETAILS => runner.output_alone(attempt),
            Verdict::Accepted | Verdict::Skipped => {
                runner.evidence_of_pass(worker, data, shown, attempt)
            }
            _ if subject.failures_before(place) >= FAILURES_WITH_DETAILS => {
                runner.output_alone(attempt)
            }
            _ => Some(runner.evidence(worker, data, number == 1, shown, attempt)),
        }
        .map(Box::new);
        Ok(judged)
    }

    /// Where to stop a run. Beside other jobs it may go a little past its limit, to show whether
    /// its TLE is narrow. That grace leaves time for the kill, so that an endless loop under a
    /// limit of 1 s is gone within 100 ms.
    fn with_overtime(&self, limits: Limits) -> Limits {
        let narrow = (limits.time).mul_f64(if self.runs_in_parallel { NARROW } else { 0.0 });
        let grace = (narrow.min(Duration::from_millis(85)))
            .max(narrow.saturating_sub(Duration::from_millis(15)));
        let time = (limits.time.mul_f64(self.engine.options.overtime)).max(limits.time + grace);
        Limits {
            time,
            wall: limits.wall + (time - limits.time),
            ..limits
        }
    }
}
