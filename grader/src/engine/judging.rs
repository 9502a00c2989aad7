//! Judges solutions on their cases in parallel.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::instructions::Counter;
use super::judge::Finding;
use super::reuse::Reuse;
use super::summary::{FAILURES_WITH_DETAILS, Judged, Summary};
use super::{Assignment, CaseRunner, Engine, Event, NotRun, Reporter, RunOverrides, Shown};
use crate::base::terms::{Limits, Reason, Verdict};
use crate::model::plan::{Case, CheckKind};
use crate::model::results::{CaseResult, Report, Shard, SolutionResult};
use crate::os::{self, Worker, lock};

const NO_ANSWER: &str = "there is no answer to compare its output with";
/// A TLE this close to the limit may be the fault of the jobs beside it.
const NARROW: f64 = 0.1;

#[derive(Default)]
pub struct Request<'a> {
    pub assignments: Vec<Assignment<'a>>,
    pub shard: Option<Shard>,
    /// Stop everything at the first unexpected result.
    pub fail_fast: bool,
    /// Stop each solution at its first failing case.
    pub first_failure: bool,
    /// Only a result that is saved or held to a baseline needs hashes, and they cost a read of
    /// every case.
    pub needs_hashes: bool,
}

/// A solution that is being judged.
pub(super) struct Subject<'a> {
    pub assignment: &'a Assignment<'a>,
    pub reuse: Option<&'a Reuse>,
    /// Absent when every result is reused, so that nothing was built.
    runner: Option<Result<CaseRunner<'a>, NotRun>>,
    /// The places of the solution's earliest runs that are known to have failed.
    failures: Mutex<BTreeSet<usize>>,
    /// The place of the earliest run that is known to end the solution under `--first-failure`.
    end: AtomicUsize,
}

#[derive(Clone, Copy)]
pub(super) struct RunIndex {
    pub subject: usize,
    /// The run's place among the subject's assigned cases.
    pub place: usize,
}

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
        judged.is_in_doubt = self.runs_in_parallel
            && matches!(attempt.finding, Finding::OverCpu { used, limit } if used <= limit.mul_f64(1.0 + NARROW));
        let is_compared = matches!(runner.task.check, CheckKind::Comparison(_));
        let is_unanswered = is_compared && case.answer.is_none();
        if is_unanswered && judged.result.verdict == Verdict::Accepted {
            judged.result.verdict = Verdict::Skipped;
            judged.result.message = Some(NO_ANSWER.to_owned());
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
            Verdict::Accepted if place >= FAILURES_WITH_DETAILS => None,
            Verdict::Accepted | Verdict::Skipped => {
                runner.evidence_of_pass(worker, data, shown, attempt)
            }
            _ if subject.failures_before(place) >= FAILURES_WITH_DETAILS => None,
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

impl Subject<'_> {
    /// The case, and its number.
    fn case(&self, place: usize) -> (&Case, usize) {
        let index = self.assignment.cases[place];
        (&self.assignment.task.cases[index], index + 1)
    }

    pub fn not_run(&self, place: usize, verdict: Verdict) -> CaseResult {
        let (case, number) = self.case(place);
        CaseResult {
            reason: (verdict == Verdict::CompileError).then_some(Reason::Compile),
            ..CaseResult::not_run(&case.name, number, verdict)
        }
    }

    pub fn not_run_because(&self) -> Option<&NotRun> {
        self.runner.as_ref()?.as_ref().err()
    }

    /// The warnings of the solution's latest build, even if nothing had to be built or run.
    pub fn warnings(&self, engine: &Engine) -> Option<String> {
        let target = engine.target(self.assignment.solution);
        let warnings = match &self.runner {
            Some(runner) => runner.as_ref().ok()?.program.warnings.clone(),
            None => engine.builder.known(&target)?.warnings,
        };
        Some(warnings).filter(|words| !words.is_empty())
    }

    /// The count may still rise, through runs that other jobs have not finished.
    fn failures_before(&self, place: usize) -> usize {
        lock(&self.failures).range(..place).count()
    }

    fn add_failure(&self, place: usize) {
        let mut failures = lock(&self.failures);
        failures.insert(place);
        if failures.len() > FAILURES_WITH_DETAILS {
            failures.pop_last();
        }
    }
}
