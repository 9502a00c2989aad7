//! One solution on one case: runs it and judges it.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Engine;
use super::attempt::{Attempt, CaseData, RunOverrides};
use super::data_files::{self, files_of_case, files_of_source, files_of_task};
use super::helper::BuiltHelper;
use super::limits::{SolutionLimits, helper_limits};
use crate::base::streams::Content;
use crate::base::terms::{LimitSettings, Limits, Reason, Role, Verdict};
use crate::build::{BuildKind, Built, DataFile, Program, Target};
use crate::engine::check;
use crate::engine::judge::{self, Conditions, Finding};
use crate::model::plan::{CheckKind, FileNames, Helper, Io, Solution, Source, Task};
use crate::os::{
    self, Abilities, Access, Execution, Input, Job, Overflow, Refusal, Tracing, WarmServer, Worker,
};

/// A built solution, with all that is the same for each of its runs.
pub struct CaseRunner<'a> {
    pub task: &'a Task,
    pub solution: &'a Solution,
    pub program: Arc<Program>,
    pub limits: Limits,
    pub io: Io,
    pub(super) files: FileNames,
    pub(super) access: Option<Arc<Access>>,
    pub(super) args: Vec<OsString>,
    /// The files that the program brings to its folder.
    program_files: Vec<DataFile>,
    checkers: Vec<BuiltHelper<'a>>,
    interactor: Option<BuiltHelper<'a>>,
    pub(super) machine: &'a Abilities,
    pub(super) warm_server: Option<Arc<WarmServer>>,
}

/// Why a solution has no runner: CE with the compiler's words, or SKIP with its cause.
pub struct NotRun {
    pub verdict: Verdict,
    pub why: String,
}

impl Engine<'_> {
    /// Readies a solution to run as it is judged, and builds whatever is not built yet.
    pub fn runner<'a>(
        &'a self,
        task: &'a Task,
        solution: &'a Solution,
    ) -> Result<Result<CaseRunner<'a>, NotRun>> {
        self.custom_runner(task, solution, task.limits, self.options.build)
    }

    /// As [`Self::runner`], under other limits or in another kind of build.
    pub fn custom_runner<'a>(
        &'a self,
        task: &'a Task,
        solution: &'a Solution,
        limits: LimitSettings,
        build: BuildKind,
    ) -> Result<Result<CaseRunner<'a>, NotRun>> {
        let helper = |helper: &'a Helper| {
            anyhow::Ok(BuiltHelper {
                helper,
                program: self.helper_program(&Target::helper(&helper.source, &helper.flags))?,
                limits: helper_limits(helper.limits, self.options.time_scale),
                most_passes: task.most_passes(),
                goal: task.goal,
                sources: Vec::new(),
            })
        };
        let mut checkers: Vec<_> = task.checkers().iter().map(helper).collect::<Result<_>>()?;
        let mut interactor = task.interactor().map(helper).transpose()?;
        let not_run = |verdict, why| Ok(Err(NotRun { verdict, why }));
        if let Some(cause) = &solution.skip {
            return not_run(Verdict::Skipped, cause.clone());
        }
        let program = match self.built(&Target::solution(solution, build))? {
            Built::Ready(program) => program,
            Built::Failed(complaint) => return not_run(Verdict::CompileError, complaint),
            Built::NoToolchain(cause) => return not_run(Verdict::Skipped, cause),
        };
        let limits = SolutionLimits::new(
            task,
            Some(&program.language),
            limits,
            build,
            self.options.time_scale,
        );
        let mut readable = program.readable.clone();
        readable.extend(build.has_checks().then(|| os::OWN_MEMORY_MAP.into()));
        let mut program_files = program.data_files.clone();
        if task.rules.shows_sources {
            program_files = files_of_source(&solution.source, &program);
            (checkers.iter_mut().chain(&mut interactor))
                .for_each(|helper| helper.show(&program_files));
        }
        Ok(Ok(CaseRunner {
            program_files,
            task,
            solution,
            limits: limits.enforced,
            io: task.io(),
            files: task.files(solution.usaco_name.as_deref()),
            access: match task.rules.forbids_writing {
                true => self.builder.sandbox.read_only_access(readable),
                false => self.builder.sandbox.access(readable, None),
            },
            args: program.args(&limits.without_allowance),
            program,
            checkers,
            interactor,
            machine: &self.machine,
            warm_server: None,
        }))
    }
}

impl CaseRunner<'_> {
    /// Runs one pass of the solution, and judges its output.
    pub(super) fn attempt_pass(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        let mut attempt = match &self.solution.source {
            Source::Answers(answers) => self.hand_in(worker, answers, case)?,
            _ => self.run_once(worker, case, overrides)?,
        };
        if self.may_have_overflowed(&attempt.run) && !attempt.was_warm {
            // Only a second run, traced, can tell a full stack from a stray pointer.
            self.trace(worker, case, &mut attempt.run);
            if attempt.finding.reason() != Some(Reason::Checker) {
                attempt.finding = self.fault(&attempt.run).unwrap_or(attempt.finding);
            }
        }
        if attempt.finding.verdict() == Verdict::Accepted && !overrides.is_unchecked {
            self.verify(worker, self.as_seen(case), &mut attempt)?;
        }
        if attempt.finding.verdict() == Verdict::WrongAnswer
            && attempt.run.succeeded()
            && let Some(finding) = judge::dead_thread(&attempt.run, &self.conditions())
        {
            (attempt.finding, attempt.mismatch) = (finding, None);
        }
        Ok(attempt)
    }

    /// Runs it. The finding is AC when only the output is left to judge.
    pub fn perform(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        match (&self.solution.source, self.task.most_passes()) {
            (Source::Answers(_), _) => bail!(self.is_no_program()),
            // Only the validator can say what the later passes read.
            (_, Some(_)) if overrides.live.is_none() => self.attempt(worker, case, overrides),
            _ => self.run_once(worker, case, overrides),
        }
    }

    fn run_once(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        let (case, files) = (self.as_seen(case), self.data_files(case)?);
        let mut args = [overrides.wrapper, &self.args].concat();
        args.extend(
            (case
                .options
                .iter()
                .flat_map(|options| &options.solution_args))
            .map(Into::into),
        );
        let mut env = self.program.env.clone();
        env.retain(|(name, _)| overrides.env.iter().all(|(replaced, _)| replaced != name));
        env.extend_from_slice(overrides.env);
        let job = Job {
            env: &env,
            access: overrides.access.or(self.access.as_ref()),
            files: Vec::from_iter(files.iter().map(DataFile::provided)),
            tracing: overrides.tracing,
            needs_transcript: overrides.needs_transcript,
            live: overrides.live,
            ..Job::new(
                Role::Solution,
                args,
                overrides.stop_at.unwrap_or(self.limits),
            )
        };
        let mut attempt = match &self.interactor {
            Some(interactor) => self.converse(worker, case, &job, interactor)?,
            None => self.run_on_input(worker, case, job, overrides)?,
        };
        attempt.provided = files.into_iter().map(|file| file.place).collect();
        Ok(attempt)
    }

    fn run_on_input(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        job: Job,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        let io = self.io;
        let (input_name, output_name) = (&self.files.input, &self.files.output);
        let input = Some(Input {
            content: case.input,
            is_on_stdin: io != Io::Files,
            file_name: (io != Io::Stdio).then_some(input_name),
        });
        let job = Job { input, ..job };
        let server = self.server_for(&job, overrides);
        let warm_run = server.and_then(|server| worker.run_warm(server, &job));
        let was_warm = warm_run.is_some();
        let mut run = warm_run.map_or_else(|| worker.run(&job), Ok)?;
        self.count_all_output(&mut run, worker, &job)?;
        let file = match io != Io::Stdio && run.files.iter().any(|name| *name == **output_name) {
            true => worker.take_file(Role::Solution, output_name)?,
            false => None,
        };
        let mut used_stdout = false;
        match file.filter(|file| file.len() > 0) {
            Some(file) => run.stdout = file,
            None if io == Io::Files => run.stdout.clear(),
            None => used_stdout = run.stdout.len() > 0,
        }
        let finding = self.fault(&run).unwrap_or(Finding::ACCEPTED);
        Ok(Attempt {
            used_stdout,
            was_warm,
            ..Attempt::new(run, finding)
        })
    }

    fn verify(&self, worker: &mut dyn Worker, case: CaseData, attempt: &mut Attempt) -> Result<()> {
        if let (&CheckKind::Comparison(usual), Some(answer)) = (&self.task.check, case.answer) {
            let comparison = (case.options.and_then(|options| options.comparison)).unwrap_or(usual);
            attempt.mismatch = check::compare(attempt.run.stdout.content(), answer, comparison)?;
            if let Some(mismatch) = &attempt.mismatch {
                attempt.finding = Finding::Mismatch(mismatch.message.clone());
            }
        }
        if matches!(self.task.check, CheckKind::InteractorsResult) {
            attempt.judge_interactors_result(case)?;
        }
        let only = case.options.and_then(|options| options.only_checker);
        for checker in only.map_or(&self.checkers[..], |place| &self.checkers[place..=place]) {
            let (earlier_award, earlier_score) =
                (attempt.finding.award(), attempt.finding.objective());
            checker.check(worker, case, attempt)?;
            // A rejection takes back what the interactor or an earlier checker gave.
            let Finding::Accepted {
                award, objective, ..
            } = &mut attempt.finding
            else {
                break;
            };
            (*award, *objective) = (award.or(earlier_award), objective.or(earlier_score));
        }
        Ok(())
    }

    pub(super) fn as_seen<'c>(&'c self, case: CaseData<'c>) -> CaseData<'c> {
        let seen = |content: Content<'c>| content.text_if(!self.task.keeps_bytes);
        CaseData {
            // What a validator wrote for the next pass may be a message in any bytes.
            input: case.pass.map_or(seen(case.input), |_| case.input),
            answer: case.answer.map(seen),
            options: case
                .name
                .map_or(self.task.new_case_options.as_deref(), |_| case.options),
            ..case
        }
    }

    pub(super) fn data_files(&self, case: CaseData) -> Result<Vec<DataFile>> {
        let (of_case, of_task) = (files_of_case(case.options)?, files_of_task(self.task)?);
        Ok(data_files::merged([
            of_case,
            of_task,
            self.program_files.clone(),
        ]))
    }

    pub(super) fn may_have_overflowed(&self, run: &Execution) -> bool {
        run.has_faulted() && self.program.language.is_native()
    }

    /// Adds what a traced run shows. Where tracing is forbidden, nothing is added.
    pub(super) fn trace(&self, worker: &mut dyn Worker, case: CaseData, run: &mut Execution) {
        let (time, memory) = (2 * self.limits.time, 2 * self.limits.memory);
        let overrides = RunOverrides {
            tracing: Some(Tracing::Calls),
            stop_at: Some(Limits {
                time,
                memory,
                ..self.limits
            }),
            ..RunOverrides::default()
        };
        if let Ok(traced) = self.run_once(worker, case, overrides) {
            run.trace = traced.run.trace;
            let refusals = traced.run.refusals.into_iter();
            let is_news =
                |refusal: &Refusal| matches!(refusal, Refusal::File(_) | Refusal::Allocation(_));
            run.refusals.extend(refusals.filter(is_news));
        }
    }

    /// This must be called before any file is taken from the run's folder.
    pub(super) fn count_all_output(
        &self,
        run: &mut Execution,
        worker: &dyn Worker,
        job: &Job,
    ) -> Result<()> {
        let rules = self.task.rules;
        if rules.counts_all_output && run.overflow.is_none() {
            let in_files = match rules.forbids_writing {
                true => 0,
                false => data_files::bytes_written(worker.folder(Role::Solution), &job.files)?,
            };
            let total = run.stdout.len() + run.stderr.len() + in_files;
            run.overflow = (total > job.limits.output).then_some(Overflow::Together);
        }
        Ok(())
    }

    pub(super) fn fault(&self, run: &Execution) -> Option<Finding> {
        judge::fault(run, &self.conditions())
    }

    fn conditions(&self) -> Conditions<'_> {
        Conditions {
            limits: self.limits,
            language: &self.program.language,
            static_data: self.program.static_data,
            machine: self.machine,
        }
    }
}
