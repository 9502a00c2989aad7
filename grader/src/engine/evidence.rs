//! Gathers what helps a person to understand an attempt.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::attempt::{Attempt, CaseData, RunOverrides};
use super::case_runner::CaseRunner;
use super::dialogue::RECORDING_SLACK;
use super::options::Shown;
use crate::base::streams::{Captured, Log};
use crate::base::terms::{KIB, Limits, Reason, Verdict};
use crate::base::text;
use crate::build::grader_near;
use crate::engine::judge::{Finding, Hint, hints};
use crate::model::language::Family;
use crate::model::plan::{Io, RuleKey, Task};
use crate::model::results::{Details, Note};
use crate::os::{Crash, Execution, Status, Tracing, Worker};

const SHORT_INPUT: usize = 400;
/// A failure that took longer is not run a second time just for a hint.
const CHEAP_RUN: Duration = Duration::from_millis(250);

/// This much of a stream is shown when it is asked for.
const SHOWN_LINES: usize = 200;
const SHOWN_BYTES: usize = 8000;
const ERROR_LINES: usize = 12;

#[derive(Default)]
pub struct Evidence {
    pub hints: Vec<Hint>,
    pub details: Details,
    /// The whole output, where that is worth keeping.
    pub output: Option<Captured>,
    pub stderr: Option<Captured>,
}

impl Evidence {
    /// What is kept of a run that gets no details. An optimisation task keeps every output, for its
    /// visualiser.
    pub(super) fn of_output(task: &Task, output: Option<Captured>) -> Option<Self> {
        let is_kept = task.goal.is_some() && output.as_ref()?.len() > 0;
        is_kept.then(|| Self {
            output,
            ..Self::default()
        })
    }
}

impl CaseRunner<'_> {
    pub(super) fn output_alone(&self, attempt: Attempt) -> Option<Evidence> {
        Evidence::of_output(self.task, Some(attempt.run.stdout))
    }

    /// `is_first` says that the case is the task's first.
    pub fn evidence(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        is_first: bool,
        shown: Shown,
        mut attempt: Attempt,
    ) -> Evidence {
        let hints = self.hints(worker, case, is_first, &mut attempt);
        let (mismatch, keeps_output) = (
            attempt.mismatch.take(),
            is_own_doing(attempt.finding.verdict()),
        );
        let mut evidence = self.what_it_said(case, shown, attempt, keeps_output);
        if let Some(mismatch) = mismatch {
            let details = &mut evidence.details;
            (details.line, details.column) = (Some(mismatch.line), Some(mismatch.column));
            details.diff = mismatch.diff;
        }
        Evidence { hints, ..evidence }
    }

    /// This may run the case again, and add what the second run shows to the attempt.
    pub fn hints(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        is_first: bool,
        attempt: &mut Attempt,
    ) -> Vec<Hint> {
        // A second run must repeat the pass that failed.
        let pass = attempt.pass.take();
        let case = case.in_pass(pass.as_ref());
        let (verdict, reason) = (attempt.finding.verdict(), attempt.finding.reason());
        let failing_test = self.failing_test(worker, case, attempt);
        let (run, language) = (&mut attempt.run, &self.program.language);
        let is_own_doing = is_own_doing(verdict);
        let is_interactive = self.task.interactor().is_some();
        let gave_up = verdict == Verdict::RuntimeError
            || run.stdout.len() == 0
            || is_first && run.stdout.len() < 4 * KIB;
        if is_own_doing && gave_up && language.is_native() && !is_interactive {
            if !self.machine.can_trace {
                run.trace.missing = self.absent_inputs(&attempt.provided);
            } else if run.cpu < CHEAP_RUN && !self.may_have_overflowed(run) {
                self.trace(worker, case, run);
            }
        }
        let was_not_recorded = is_interactive && attempt.transcript.is_none();
        if was_not_recorded {
            attempt.transcript = self.record_dialogue(worker, case, &attempt.finding);
        }

        let hints = [
            reason.and_then(|reason| hints::built_in_limit(reason, self.task)),
            hints::refusals(run, language, self.task.rules).filter(|_| self.machine.confines),
            (self.missing_data(run))
                .or_else(|| hints::wrong_files(run, self.io, &self.files, &attempt.provided))
                .filter(|_| is_own_doing),
            (attempt.mismatch.as_ref()).and_then(|mismatch| {
                Some(Hint::OfMismatch(
                    mismatch
                        .hint?
                        .words(self.task.applied.authority(RuleKey::Compare)),
                ))
            }),
            self.missing_grader(run).filter(|_| is_own_doing),
            (run.status == Status::Crashed(Crash::FullStack) && !language.is_native())
                .then_some(Hint::SmallStack),
            hints::slow_python(reason, language, self.task.rules),
            (is_interactive && reason == Some(Reason::Wall)).then_some(Hint::Flush),
            (was_not_recorded && attempt.transcript.is_none())
                .then_some(Hint::DialogueDidNotRepeat),
            failing_test,
        ];
        hints.into_iter().flatten().collect()
    }

    /// The hint for a run that has not failed, and yet seems not to have read its input.
    pub fn wrong_files(&self, worker: &mut dyn Worker, case: CaseData) -> Result<Option<Hint>> {
        let traced = RunOverrides {
            tracing: self.program.language.is_native().then_some(Tracing::Calls),
            ..RunOverrides::default()
        };
        let Attempt {
            mut run, provided, ..
        } = self.perform(worker, case, traced)?;
        if self.program.language.is_native() && !self.machine.can_trace {
            run.trace.missing = self.absent_inputs(&provided);
        }
        Ok(hints::wrong_files(&run, self.io, &self.files, &provided))
    }

    /// Stands in for a trace. A compiler drops the names in code that cannot run, so an input that an
    /// executable still names is most likely one that it opens.
    fn absent_inputs(&self, provided: &[PathBuf]) -> Vec<String> {
        let is_provided = |name: &str| {
            let name = name.trim_start_matches("./");
            self.io != Io::Stdio && name == self.files.input
                || provided.iter().any(|place| place.as_os_str() == name)
        };
        let mut names = self.program.constant_paths().to_vec();
        names.retain(|name| hints::looks_like_input(name) && !is_provided(name));
        names
    }

    pub(super) fn evidence_of_pass(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        shown: Shown,
        mut attempt: Attempt,
    ) -> Option<Evidence> {
        match shown {
            Shown::Failures => self.output_alone(attempt),
            Shown::StandardError if attempt.run.stderr.len() == 0 => self.output_alone(attempt),
            Shown::StandardError => {
                attempt.transcript = None;
                let mut evidence = self.what_it_said(case, shown, attempt, false);
                evidence.details.input = None;
                Some(evidence)
            }
            Shown::Everything => {
                if self.task.interactor().is_some() && attempt.transcript.is_none() {
                    attempt.transcript = self.record_dialogue(worker, case, &attempt.finding);
                }
                Some(self.what_it_said(case, shown, attempt, false))
            }
        }
    }

    fn what_it_said(
        &self,
        case: CaseData,
        shown: Shown,
        attempt: Attempt,
        keeps_output: bool,
    ) -> Evidence {
        let Attempt {
            run,
            finding,
            transcript,
            ..
        } = attempt;
        let is_all = shown == Shown::Everything;
        let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
        let stderr = match is_all {
            true => self
                .program
                .without_build_folder(&run.stderr.first_lines(SHOWN_LINES)),
            false => self.telling_stderr(&run),
        };
        let dialogue = |log: Log| match is_all {
            true => log.first_lines(SHOWN_LINES),
            false => log.last_lines(30),
        };
        let head = (is_all && self.task.interactor().is_none()).then(|| {
            run.stdout
                .content()
                .head(SHOWN_BYTES + 4)
                .unwrap_or_default()
        });
        let is_cut = head.as_ref().is_some_and(|head| head.len() > SHOWN_BYTES);
        let keeps_output = keeps_output || is_cut || self.task.goal.is_some();
        let keeps_stderr = run.stderr.len() > 0
            && (finding.verdict().is_failure() || run.stderr.len() > stderr.len() as u64 + 1);
        let whole_stderr = keeps_stderr.then(|| {
            let mut whole = run.stdout.sibling();
            whole.push(&run.stderr.kept()).ok().map(|()| whole)
        });
        Evidence {
            hints: Vec::new(),
            details: Details {
                input: short_input(case),
                output: head.map(|head| text::clipped(&head, SHOWN_BYTES)),
                stderr: unless_empty(stderr),
                transcript: transcript.map(dialogue).and_then(unless_empty),
                ..Details::default()
            },
            stderr: whole_stderr.flatten(),
            output: Some(run.stdout).filter(|output| keeps_output && output.len() > 0),
        }
    }

    /// The part of standard error that matters: a sanitizer's report starts with it, and a
    /// runtime's ends with it.
    pub fn telling_stderr(&self, run: &Execution) -> String {
        let stderr = match run.stderr.contains("Sanitizer") {
            true => run.stderr.first_lines(2 * ERROR_LINES),
            false => run.stderr.last_lines(ERROR_LINES),
        };
        self.program.without_build_folder(&stderr)
    }

    /// Runs the case again, and gives the recorded dialogue if the run ends in the same way.
    fn record_dialogue(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        first: &Finding,
    ) -> Option<Log> {
        let slack = if first.verdict() == Verdict::TimeLimit {
            1
        } else {
            RECORDING_SLACK
        };
        let limits = Limits {
            time: slack * self.limits.time,
            ..self.limits
        };
        let overrides = RunOverrides {
            stop_at: Some(limits),
            needs_transcript: true,
            ..RunOverrides::default()
        };
        let again = self.attempt(worker, case, overrides).ok()?;
        let is_same = match first.reason() {
            Some(Reason::Checker) => again.finding == *first,
            reason => again.finding.reason() == reason,
        };
        again.transcript.filter(|_| is_same)
    }

    /// A script that only defines a function needs no `main` to start, and prints nothing.
    fn missing_grader(&self, run: &Execution) -> Option<Hint> {
        let (solution, language) = (self.solution, &self.program.language);
        let is_idle = run.succeeded() && run.stdout.len() == 0 && solution.link.is_empty();
        let is_script = language.family() == Some(Family::Python);
        let grader = (is_idle && is_script).then(|| grader_near(solution.source.path(), language));
        Some(Hint::Link(text::printable_line(text::typed(&grader??))))
    }

    /// The hint for a program that looked for a file that lies beside its source, or where the
    /// grader was started.
    fn missing_data(&self, run: &Execution) -> Option<Hint> {
        let folders = [self.solution.source.path().parent()?, Path::new("")];
        let sought = hints::sought(run);
        let mut names = sought.iter().filter(|name| !hints::looks_like_input(name));
        names.find_map(|name| {
            let mut parts = Path::new(name)
                .components()
                .filter(|part| *part != Component::CurDir);
            let Some(Component::Normal(top)) = parts.next() else {
                return None;
            };
            let folder = folders.iter().find(|folder| folder.join(name).is_file())?;
            Some(Hint::MissingData {
                name: text::printable_line(name),
                path: text::printable_line(text::typed(&folder.join(top))),
            })
        })
    }

    /// What the solution's author should know even though the run passed.
    pub(super) fn notes_on_passing(&self, attempt: &Attempt) -> Vec<Note> {
        let wants_files = self.solution.usaco_name.is_some() && self.io == Io::Auto;
        let usaco_name = self
            .files
            .input
            .strip_suffix(".in")
            .filter(|_| wants_files && attempt.used_stdout);
        let static_data = self.program.static_data;
        let Limits { stack, memory, .. } = self.limits;
        let is_unlimited =
            stack < memory && self.program.language.is_native() && !self.machine.limits_stack;
        let notes = [
            is_unlimited.then_some(Note::StackNotLimited(stack)),
            usaco_name.map(|name| Note::WantsFiles(name.to_owned())),
            (static_data > memory).then_some(Note::UntouchedStaticData(static_data)),
        ];
        notes.into_iter().flatten().collect()
    }
}

fn is_own_doing(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
}

fn short_input(case: CaseData) -> Option<String> {
    let input = case.input.text_if(true).head(SHORT_INPUT + 1).ok()?;
    let lines = input.iter().filter(|&&byte| byte == b'\n').count();
    (input.len() <= SHORT_INPUT && lines <= 15).then(|| text::printable(input))
}
