//! One solution on one case: runs it and judges it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use walkdir::WalkDir;

use super::Engine;
use super::helper::{BuiltHelper, TESTLIB_RESULT};
use super::limits::{SolutionLimits, helper_limits, milliseconds};
use crate::build::{Built, DataFile, Program, Target};
use crate::check::{self, Mismatch};
use crate::judge::{self, Conditions, Finding, HelperKind};
use crate::os::{
    self, Abilities, Access, Crash, Execution, Input, Job, Live, Overflow, Refusal, Status,
    Tracing, Worker,
};
use crate::plan::{Case, CaseOptions, CheckKind, FileNames, Helper, Io, Solution, Task};
use crate::results::CaseResult;
use crate::streams::{Content, Log};
use crate::terms::{KIB, LimitSettings, Limits, Reason, Role, Verdict};
use std::cell::Cell;

/// Recording a dialogue slows the solution, which must not turn another verdict into a TLE.
pub(super) const RECORDING_SLACK: u32 = 3;

/// A built solution, with all that is the same for each of its runs.
pub struct CaseRunner<'a> {
    pub task: &'a Task,
    pub solution: &'a Solution,
    pub program: Arc<Program>,
    pub limits: Limits,
    pub(super) files: FileNames,
    pub(super) access: Option<Arc<Access>>,
    pub(super) args: Vec<OsString>,
    checkers: Vec<BuiltHelper<'a>>,
    interactor: Option<BuiltHelper<'a>>,
    machine: &'a Abilities,
}

/// Why a solution has no runner: CE with the compiler's words, or SKIP with its cause.
pub struct NotRun {
    pub verdict: Verdict,
    pub why: String,
}

/// A case as a run needs it, whether or not it is on disk.
#[derive(Clone, Copy)]
pub struct CaseData<'a> {
    pub input: Content<'a>,
    pub answer: Option<Content<'a>>,
    pub options: Option<&'a CaseOptions>,
}

/// How one run differs from the usual one.
#[derive(Clone, Copy, Default)]
pub struct RunOverrides<'a> {
    /// Where to stop it, if not at its limits.
    pub stop_at: Option<Limits>,
    /// A command to run it under, and what the two may read.
    pub wrapper: &'a [OsString],
    pub access: Option<&'a Arc<Access>>,
    /// Variables to add to the program's own, or to set in their place.
    pub env: &'a [(&'static str, OsString)],
    pub tracing: Option<Tracing>,
    pub needs_transcript: bool,
    /// There is no answer, so the output is not judged.
    pub is_unchecked: bool,
    pub live: Option<Live>,
}

/// A run that has been judged.
pub struct Attempt {
    pub run: Execution,
    pub finding: Finding,
    pub(super) used_stdout: bool,
    pub(super) mismatch: Option<Mismatch>,
    pub transcript: Option<Log>,
    /// The files that it found in its folder.
    pub(super) provided: Vec<PathBuf>,
}

impl<'a> From<&'a Case> for CaseData<'a> {
    fn from(case: &'a Case) -> Self {
        Self {
            input: Content::file(&case.input),
            answer: case.answer.as_deref().map(Content::file),
            options: case.options.as_deref(),
        }
    }
}

impl Engine<'_> {
    /// Readies a solution to run under these limits, and builds whatever is not built yet.
    pub fn runner<'a>(
        &'a self,
        task: &'a Task,
        solution: &'a Solution,
        limits: LimitSettings,
    ) -> Result<Result<CaseRunner<'a>, NotRun>> {
        let helper = |helper: &'a Helper| {
            anyhow::Ok(BuiltHelper {
                helper,
                program: self.helper_program(&helper.source)?,
                limits: helper_limits(helper.limits, self.options.time_scale),
            })
        };
        let checkers = task.checkers().iter().map(helper).collect::<Result<_>>()?;
        let interactor = task.interactor().map(helper).transpose()?;
        let not_run = |verdict, why| Ok(Err(NotRun { verdict, why }));
        if let Some(cause) = &solution.skip {
            return not_run(Verdict::Skipped, cause.clone());
        }
        let program = match self.built(&Target::solution(solution))? {
            Built::Ready(program) => program,
            Built::Failed(complaint) => return not_run(Verdict::CompileError, complaint),
            Built::NoToolchain(cause) => return not_run(Verdict::Skipped, cause),
        };
        let limits = SolutionLimits::new(&self.options, task, Some(&program.language), limits);
        let mut readable = program.readable.clone();
        readable.extend((self.options.build.has_checks()).then(|| os::OWN_MEMORY_MAP.into()));
        Ok(Ok(CaseRunner {
            task,
            solution,
            limits: limits.enforced,
            files: task.files(solution.usaco_name.as_deref()),
            access: self.builder.sandbox.access(readable, None),
            args: program.args(&limits.own),
            program,
            checkers,
            interactor,
            machine: &self.machine,
        }))
    }
}

impl CaseRunner<'_> {
    /// Runs it and judges its output.
    pub fn attempt(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        overrides: RunOverrides,
    ) -> Result<Attempt> {
        let mut attempt = self.perform(worker, case, overrides)?;
        if self.may_have_overflowed(&attempt.run) {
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
        let (case, files) = (self.as_seen(case), self.data_files(case)?);
        let mut args = [overrides.wrapper, &self.args].concat();
        args.extend((case.options.iter().flat_map(|own| &own.solution_args)).map(Into::into));
        let mut env = self.program.env.clone();
        env.retain(|(name, _)| overrides.env.iter().all(|(own, _)| own != name));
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
            None => self.run_on_input(worker, case, job)?,
        };
        attempt.provided = files.into_iter().map(|file| file.place).collect();
        Ok(attempt)
    }

    fn run_on_input(&self, worker: &mut dyn Worker, case: CaseData, job: Job) -> Result<Attempt> {
        let io = self.task.io();
        let (input_name, output_name) = (&self.files.input, &self.files.output);
        let input = Some(Input {
            content: case.input,
            is_on_stdin: io != Io::Files,
            file_name: (io != Io::Stdio).then_some(input_name),
        });
        let mut run = worker.run(&Job { input, ..job })?;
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
            ..Attempt::new(run, finding)
        })
    }

    fn converse(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        job: &Job,
        interactor: &BuiltHelper,
    ) -> Result<Attempt> {
        let mut talker = interactor.job(worker, case, TESTLIB_RESULT.as_ref());
        // It must outlast a solution that says nothing.
        talker.limits.wall += job.limits.wall;
        let accepts = |status| judge::accepts(interactor.helper.protocol, status);
        let recording = |time| Job {
            needs_transcript: true,
            limits: Limits { time, ..job.limits },
            ..job.clone()
        };
        let mut dialogue = worker.converse(job, &talker, &accepts)?;
        // Unrecorded, all that the solution writes counts as output, wherever it goes.
        if dialogue.transcript.is_none() && dialogue.solution.overflow == Some(Overflow::Stdout) {
            dialogue = worker.converse(&recording(job.limits.time), &talker, &accepts)?;
        }
        let is_unsure = Cell::new(false);
        let rule = |worker: &mut dyn Worker, transcript: Option<&Log>| {
            let said = |words: &str| {
                is_unsure.set(transcript.is_none());
                transcript.is_none_or(|log| log.contains(words))
            };
            interactor.ruling(HelperKind::Interactor, worker, &dialogue.interactor, &said)
        };
        let mut ruling = rule(worker, dialogue.transcript.as_ref())?;
        let mut run = dialogue.solution;
        run.stdout = (worker.take_file(Role::Helper, TESTLIB_RESULT)?).unwrap_or(run.stdout);
        // Only a recording shows whether the interactor's words are its own or the solution's.
        if is_unsure.get() {
            let again = worker.converse(
                &recording(RECORDING_SLACK * job.limits.time),
                &talker,
                &accepts,
            )?;
            let words = |run: &Execution| (run.status, run.stderr.last_lines(usize::MAX));
            if words(&again.interactor) == words(&dialogue.interactor) {
                ruling = rule(worker, again.transcript.as_ref())?;
                dialogue.transcript = again.transcript;
            }
        }
        let finding = judge::of_dialogue(ruling, self.fault(&run), dialogue.interactor_ended_first);
        Ok(Attempt {
            transcript: dialogue.transcript,
            ..Attempt::new(run, finding)
        })
    }

    fn verify(&self, worker: &mut dyn Worker, case: CaseData, attempt: &mut Attempt) -> Result<()> {
        if let (&CheckKind::Comparison(usual), Some(answer)) = (&self.task.check, case.answer) {
            let comparison = (case.options.and_then(|own| own.comparison)).unwrap_or(usual);
            attempt.mismatch = check::compare(attempt.run.stdout.content(), answer, comparison)?;
            if let Some(mismatch) = &attempt.mismatch {
                attempt.finding = Finding::Mismatch(mismatch.message.clone());
            }
        }
        for checker in &self.checkers {
            let earlier = attempt.finding.award();
            attempt.finding = checker.check(worker, case, &mut attempt.run.stdout)?;
            // A rejection takes back what the interactor or an earlier checker gave.
            let Finding::Accepted { award, .. } = &mut attempt.finding else {
                break;
            };
            *award = award.or(earlier);
        }
        Ok(())
    }

    pub(super) fn as_seen<'c>(&self, case: CaseData<'c>) -> CaseData<'c> {
        let seen = |content: Content<'c>| content.text_if(!self.task.keeps_bytes);
        CaseData {
            input: seen(case.input),
            answer: case.answer.map(seen),
            ..case
        }
    }

    /// The case's files, then those of the task and the program that they do not replace.
    pub(super) fn data_files(&self, case: CaseData) -> Result<Vec<DataFile>> {
        let mut files = files_of_case(case.options)?;
        for own in files_of_task(self.task)?
            .iter()
            .chain(&self.program.data_files)
        {
            if files.iter().all(|file| file.place != own.place) {
                files.push(own.clone());
            }
        }
        Ok(files)
    }

    /// Rust's runtime may catch the fault, say so, and abort.
    pub(super) fn may_have_overflowed(&self, run: &Execution) -> bool {
        let faulted = run.status == Status::Crashed(Crash::BadAddress)
            || run.stderr.contains("has overflowed its stack");
        faulted && self.program.language.is_native()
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
        if let Ok(traced) = self.perform(worker, case, overrides) {
            run.trace = traced.run.trace;
            let refusals = traced.run.refusals.into_iter();
            (run.refusals).extend(refusals.filter(|refusal| matches!(refusal, Refusal::File(_))));
        }
    }

    fn fault(&self, run: &Execution) -> Option<Finding> {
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

pub fn files_of_case(options: Option<&CaseOptions>) -> Result<Vec<DataFile>> {
    let folder = options.and_then(|options| options.files.as_deref());
    folder.map_or(Ok(Vec::new()), |folder| files_below(folder, folder))
}

pub fn files_of_task(task: &Task) -> Result<Vec<DataFile>> {
    let below = |path: &PathBuf| files_below(path, path.parent().unwrap_or(path));
    Ok(task
        .data
        .iter()
        .map(below)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

/// Each gets the place that it has in `base`.
fn files_below(top: &Path, base: &Path) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(top).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        let place = path.strip_prefix(base)?.to_owned();
        files.extend(path.is_file().then_some(DataFile { place, path }));
    }
    Ok(files)
}

impl Attempt {
    fn new(run: Execution, finding: Finding) -> Self {
        Self {
            run,
            finding,
            used_stdout: false,
            mismatch: None,
            transcript: None,
            provided: Vec::new(),
        }
    }

    pub fn cpu_ms(&self) -> f64 {
        milliseconds(self.run.cpu)
    }

    /// The result, with figures and without details.
    pub fn result(&self, name: &str, number: usize) -> CaseResult {
        CaseResult {
            reason: self.finding.reason(),
            message: Some(self.finding.to_string()).filter(|words| !words.is_empty()),
            award: self.finding.award(),
            cpu_ms: Some(self.cpu_ms()),
            wall_ms: Some(milliseconds(self.run.wall)),
            memory_kb: Some(self.run.peak_memory / KIB),
            ..CaseResult::not_run(name, number, self.finding.verdict())
        }
    }
}
