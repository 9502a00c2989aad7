//! Takes judged runs in order, sums each solution up, and assembles the report.

use std::ops::ControlFlow;

use anyhow::Result;

use super::Engine;
use super::assignment::{Assignment, Request};
use super::events::{Event, Reporter};
use super::evidence::Evidence;
use super::judged::{FAILURES_WITH_DETAILS, Judged};
use super::options::cores;
use super::outputs::{KeptOutputs, Stream};
use super::subject::{RunIndex, Subject};
use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::engine::judge;
use crate::model::plan::Task;
use crate::model::results::{
    COMPILER_LACKS, CaseResult, Details, Machine, PLAN_HASH_METHOD, Report, SCHEMA, SolutionResult,
};
use crate::os;

pub struct Summary<'a> {
    engine: &'a Engine<'a>,
    request: &'a Request<'a>,
    subjects: &'a [Subject<'a>],
    reporter: &'a dyn Reporter,
    solutions: Vec<SolutionResult>,
    /// For each solution.
    progress: Vec<Progress>,
    bytes_kept: u64,
}

#[derive(Default)]
struct Progress {
    /// How many of the solution's runs have failed.
    failures: usize,
    /// `--first-failure` has stopped the solution.
    has_ended: bool,
    outputs: KeptOutputs,
}

impl<'a> Summary<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        request: &'a Request,
        subjects: &'a [Subject],
        reporter: &'a dyn Reporter,
    ) -> Self {
        let solutions = subjects
            .iter()
            .map(|subject| engine.start_result(subject))
            .collect();
        Self {
            engine,
            request,
            subjects,
            reporter,
            solutions,
            progress: Vec::from_iter(subjects.iter().map(|_| Progress::default())),
            bytes_kept: 0,
        }
    }

    /// Breaks when `--fail-fast` has its failure.
    pub(super) fn add(&mut self, run: RunIndex, mut judged: Judged) -> ControlFlow<()> {
        let subject = &self.subjects[run.subject];
        let (assignment, cases) = (subject.assignment, subject.assignment.cases.len());
        let progress = &mut self.progress[run.subject];
        if run.place == 0 {
            progress.outputs = KeptOutputs::new(self.engine.builder.workspace, assignment);
            let solution = &self.solutions[run.subject];
            self.reporter
                .report(Event::SolutionBegan { solution, cases });
        }
        // Another job may have run this case before the failure was known.
        if progress.has_ended && subject.not_run_because().is_none() {
            judged = subject.not_run(run.place, Verdict::Skipped).into();
        }
        let mut case = judged.result;
        if !case.cached {
            progress.outputs.drop_older(&case.name);
        }
        let evidence = judged
            .evidence
            .and_then(|evidence| match progress.failures {
                ..FAILURES_WITH_DETAILS => Some(*evidence),
                _ => Evidence::of_output(assignment.task, evidence.output),
            });
        progress.failures += usize::from(case.verdict.is_failure());
        progress.has_ended |= self.request.first_failure && assignment.ends_at(&case);
        if let Some(evidence) = evidence {
            self.attach(evidence, run.subject, &mut case);
        }
        if let Some(reuse) = subject.reuse {
            reuse.offer(&case, &judged.notes);
        }

        let solution = &mut self.solutions[run.subject];
        for note in judged.notes {
            if !solution
                .notes
                .iter()
                .any(|earlier| earlier.makes_needless(&note))
            {
                solution.notes.push(note);
            }
        }
        self.reporter.report(Event::CaseJudged {
            solution,
            case: &case,
        });
        let mut is_unexpected = solution.expectation.forbids(&case.name, case.verdict);
        solution.cases.push(case);
        if run.place + 1 == cases {
            self.engine.conclude(assignment.task, solution);
            self.reporter.report(Event::SolutionEnded(solution));
            is_unexpected = !solution.as_expected;
        }
        match self.request.fail_fast && is_unexpected {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn attach(&mut self, evidence: Evidence, subject: usize, case: &mut CaseResult) {
        case.add_clauses(&evidence.hints);
        let (assignment, outputs) = (
            self.subjects[subject].assignment,
            &mut self.progress[subject].outputs,
        );
        let (builder, source) = (&self.engine.builder, assignment.solution.source.path());
        let mut keep = |stream, text: Option<Captured>| {
            let path = outputs.keep(
                &mut self.bytes_kept,
                builder.workspace,
                source,
                &case.name,
                stream,
                text?,
            )?;
            Some(builder.shown(&path))
        };
        case.details = Some(Box::new(Details {
            output_path: keep(Stream::Output, evidence.output),
            stderr_path: keep(Stream::Error, evidence.stderr),
            ..evidence.details
        }));
    }

    /// Runs that were never reached are SKIP.
    pub fn finish(mut self) -> Vec<SolutionResult> {
        for (subject, solution) in self.subjects.iter().zip(&mut self.solutions) {
            let Assignment { cases, known, .. } = subject.assignment;
            let unreached = solution.cases.len() - known.len()..cases.len();
            if !unreached.is_empty() {
                (solution.cases)
                    .extend(unreached.map(|place| subject.not_run(place, Verdict::Skipped)));
                self.engine.conclude(subject.assignment.task, solution);
            }
        }
        self.solutions
    }
}

impl Engine<'_> {
    /// All that is known of a solution before it runs.
    fn start_result(&self, subject: &Subject) -> SolutionResult {
        let Assignment { task, solution, .. } = subject.assignment;
        let language = self
            .builder
            .language(&solution.source)
            .map(|language| &**language);
        let not_run = subject.not_run_because();
        // Warnings are seldom shown, and what a compiler had to do without should always be.
        let said = subject.warnings(self).unwrap_or_default();
        let (lacks, warnings): (Vec<_>, Vec<_>) =
            (said.lines()).partition(|line| line.starts_with(COMPILER_LACKS));
        SolutionResult {
            task: task.name.clone(),
            name: solution.name.clone(),
            verdict: not_run.map_or(Verdict::Skipped, |not_run| not_run.verdict),
            expected: solution.expectation.verdicts(),
            as_expected: true,
            failures_waived: solution.waives_failures,
            why_not_run: not_run.map(|not_run| not_run.why.clone()),
            warnings: (!warnings.is_empty()).then(|| warnings.join("\n")),
            notes: Vec::from_iter(lacks.into_iter().map(|lack| lack.to_owned().into())),
            source: self.builder.shown(solution.source.path()),
            filter: solution.filter.clone(),
            person: (self.plan.people.owner_of(solution.source.path()))
                .map(|owner| owner.name.to_owned()),
            language: language
                .map_or("unknown", |language| &language.name)
                .to_owned(),
            limits: self.effective_limits(task, solution),
            expectation: solution.expectation.clone(),
            scoring: task.scoring.clone(),
            goal: task.goal,
            cases: subject.assignment.known.clone(),
            ..SolutionResult::default()
        }
    }

    /// Works out a solution's verdict and whether it was expected, from its cases as they are now.
    pub fn conclude(&self, task: &Task, solution: &mut SolutionResult) {
        let is_whole = self.options.has_all_cases && solution.cases.len() == task.cases.len();
        judge::conclude(
            solution,
            self.options.waives_failures || solution.failures_waived,
            is_whole,
        );
    }

    pub(super) fn report(
        &self,
        request: &Request,
        mut solutions: Vec<SolutionResult>,
    ) -> Result<Report> {
        let (options, cancel) = (&self.options, &self.pool.cancel);
        let is_finished = |solution: &SolutionResult| {
            let mut verdicts = solution.cases.iter().map(|case| case.verdict);
            solution.why_not_run.is_some() || verdicts.all(|verdict| verdict != Verdict::Skipped)
        };
        let mut planned = self.plan.tasks.iter().flat_map(|task| &task.solutions);
        let is_waived_for_all = planned.all(|solution| solution.waives_failures);
        let errors = Vec::from_iter(self.plan.diagnostics.errors());
        let plan_hash = match request.needs_hashes && !cancel.is_set() {
            true => {
                PLAN_HASH_METHOD.to_owned()
                    + &self
                        .add_hashes(&request.assignments, &mut solutions)?
                        .to_string()
            }
            false => String::new(),
        };
        Ok(Report {
            schema: SCHEMA,
            grader_version: env!("CARGO_PKG_VERSION").to_owned(),
            complete: errors.is_empty() && solutions.iter().all(is_finished),
            interrupted: cancel.is_interrupted(),
            machine: Machine {
                os: os::os_release(),
                arch: std::env::consts::ARCH.to_owned(),
                cpu: os::cpu_model(),
                cores: cores(),
                jobs: options.jobs,
            },
            sandbox: self.machine.layers.clone(),
            plan_hash,
            flags: options.flags.clone(),
            failures_waived: options.waives_failures || !options.has_all_cases || is_waived_for_all,
            all_cases: options.has_all_cases,
            shard: request.shard,
            notices: self.plan.diagnostics.notes().map(str::to_owned).collect(),
            errors,
            solutions,
            class: self.plan.class.clone(),
            ..Report::default()
        })
    }
}
