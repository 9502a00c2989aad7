//! Runs a checker or an interactor by its protocol.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::attempt::{Attempt, CaseData};
use super::feedback::{FeedbackFolder, LONGEST_FEEDBACK, MESSAGES, MULTIPLIER, NEXT_INPUT, SCORE};
use super::points;
use crate::base::streams::{Captured, Content};
use crate::base::terms::{Goal, Limits, Role};
use crate::base::text::{self, slashed};
use crate::build::{DataFile, Program};
use crate::engine::judge::{self, Feedback, Finding, HelperKind, NextPass};
use crate::model::plan::{Helper, Protocol};
use crate::os::{Execution, Input, Job, Provided, Worker};

/// What a testlib interactor writes for the checker.
pub const TESTLIB_RESULT: &str = "result";
/// The grader's first argument when it adapts a contest's tester. The input, the output and the
/// tester's command follow.
pub const TESTER_ADAPTER: &str = "--adapt-tester";
const KATTIS_FEEDBACK: &str = "feedback/";
const LONGEST_SCORER_OUTPUT: usize = 16 << 20;

pub struct BuiltHelper<'a> {
    pub helper: &'a Helper,
    pub program: Arc<Program>,
    pub limits: Limits,
    pub most_passes: Option<usize>,
    pub goal: Option<Goal>,
    /// The solution's files that the helper finds in its folder.
    pub sources: Vec<DataFile>,
}

impl BuiltHelper<'_> {
    /// Replaces the attempt's finding.
    pub fn check(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        attempt: &mut Attempt,
    ) -> Result<()> {
        let output = &mut attempt.run.stdout;
        let job = match self.helper.protocol {
            Protocol::Testlib | Protocol::Cms => self.checker_job(worker, case, output.path()?),
            // A scorer reads no answer, and gets its input as a solution does, with no file made.
            Protocol::Ahc => Job {
                files: Vec::new(),
                input: Some(Input {
                    content: case.input,
                    is_on_stdin: false,
                    file_name: Some("case.in"),
                }),
                ..self.checker_job(worker, case, output.path()?)
            },
            Protocol::Kattis => {
                (self.checker_job(worker, case, Path::new(""))).reading(Some(output.content()))
            }
        };
        let run = worker.run(&job)?;
        let said = |words: &str| has_said(output.content(), words).unwrap_or(true);
        let feedback = self.take_feedback(worker)?;
        let finding = self.ruling(HelperKind::Checker, case, &run, &feedback, &said)?;
        attempt.finding = points::weigh(finding, case, || {
            let run = worker.run(&self.checker_job(worker, case, Path::new("case.ans")))?;
            (self.ruling(HelperKind::Checker, case, &run, &feedback, &|_| false)).map(Some)
        })?;
        attempt.feedback.push(feedback);
        Ok(())
    }

    /// A testlib interactor refuses the arguments that its checker takes.
    pub fn interactor_job<'j>(
        &'j self,
        worker: &dyn Worker,
        case: CaseData<'j>,
        result: &Path,
    ) -> Result<Job<'j>> {
        Ok(match self.helper.protocol {
            Protocol::Kattis => self.checker_job(worker, case, result),
            Protocol::Testlib | Protocol::Cms => self.job(worker, case, result),
            Protocol::Ahc => {
                let grader = std::env::current_exe().context("grader cannot find itself")?;
                let adapter = [
                    &grader,
                    Path::new(TESTER_ADAPTER),
                    Path::new("case.in"),
                    result,
                ];
                let tester = self.program.args(&self.limits);
                Job {
                    args: adapter
                        .map(OsString::from)
                        .into_iter()
                        .chain(tester)
                        .collect(),
                    ..self.job(worker, case, result)
                }
            }
        })
    }

    fn checker_job<'j>(
        &'j self,
        worker: &dyn Worker,
        case: CaseData<'j>,
        output: &Path,
    ) -> Job<'j> {
        let mut job = self.job(worker, case, output);
        let args = case
            .options
            .iter()
            .flat_map(|options| &options.checker_args);
        job.args.extend(args.map(OsString::from));
        job
    }

    /// The helper gets copies of the case, so that it cannot change the originals. Kattis's
    /// protocol does not name the `output`.
    fn job<'j>(&'j self, worker: &dyn Worker, case: CaseData<'j>, output: &Path) -> Job<'j> {
        let folder = worker.folder(Role::Helper);
        let file = |name: &str, content| Provided {
            place: name.into(),
            content,
        };
        let answer = case.answer.unwrap_or(Content::bytes(b""));
        let mut files = vec![
            file("case.in", Some(case.input)),
            file("case.ans", Some(answer)),
        ];
        files.extend(self.sources.iter().map(DataFile::provided));
        let (input, answer) = (Path::new("case.in"), Path::new("case.ans"));
        let paths: &[&Path] = match self.helper.protocol {
            Protocol::Testlib => &[input, output, answer],
            Protocol::Cms => &[input, answer, output],
            Protocol::Ahc => &[input, output],
            Protocol::Kattis => {
                files.push(file(KATTIS_FEEDBACK, None));
                for (name, left) in case.pass.iter().flat_map(|pass| &pass.feedback.0) {
                    let content = left.as_ref().map(Captured::content);
                    files.push(file(&format!("{KATTIS_FEEDBACK}{name}"), content));
                }
                &[input, answer, Path::new(KATTIS_FEEDBACK)]
            }
        };
        let args = paths.iter().map(|path| folder.join(path));
        Job {
            files,
            ..self.program.helper_job(self.limits, args)
        }
    }

    /// Puts the solution's sources in the helper's folder, except any that is named like a file of
    /// the protocol.
    pub fn show(&mut self, sources: &[DataFile]) {
        let is_free = |file: &&DataFile| {
            !["case.in", "case.ans", KATTIS_FEEDBACK]
                .iter()
                .any(|reserved| file.place.starts_with(reserved))
        };
        self.sources = sources.iter().filter(is_free).cloned().collect();
    }

    /// This must be called before the worker runs another helper.
    pub fn take_feedback(&self, worker: &mut dyn Worker) -> Result<FeedbackFolder> {
        let mut taken = FeedbackFolder::default();
        let known = MESSAGES.iter().chain(&[SCORE, MULTIPLIER, NEXT_INPUT]);
        let mut names = Vec::from_iter(known.map(|&name| name.to_owned()));
        if self.helper.protocol != Protocol::Kattis {
            names.clear();
        } else if self.most_passes.is_some() {
            names.clear();
            let folder = worker.folder(Role::Helper).join(KATTIS_FEEDBACK);
            for entry in WalkDir::new(&folder).min_depth(1).into_iter().flatten() {
                let name = slashed(entry.path().strip_prefix(&folder)?);
                match entry.file_type().is_dir() {
                    true => _ = taken.0.insert(name, None),
                    false => names.push(name),
                }
            }
        }
        for name in names {
            let file = worker.take_file(Role::Helper, &format!("{KATTIS_FEEDBACK}{name}"))?;
            taken.0.extend(file.map(|file| (name, Some(file))));
        }
        Ok(taken)
    }

    pub fn ruling(
        &self,
        kind: HelperKind,
        case: CaseData,
        run: &Execution,
        folder: &FeedbackFolder,
        solution_said: &dyn Fn(&str) -> bool,
    ) -> Result<Finding> {
        let mut messages = Vec::new();
        for name in MESSAGES {
            messages.extend(folder.start_of(name)?.filter(|message| !message.is_empty()));
        }
        let printed = run.stdout.content().head(LONGEST_SCORER_OUTPUT)?;
        let feedback = Feedback {
            printed: text::printable(printed[..printed.len().min(LONGEST_FEEDBACK)].trim_ascii()),
            long_printed: String::from_utf8_lossy(&printed).into_owned(),
            message: (!messages.is_empty()).then(|| messages.join("\n")),
            score: folder.start_of(SCORE)?,
            score_multiplier: folder.start_of(MULTIPLIER)?,
            next_pass: folder.content(NEXT_INPUT).map(|_| NextPass {
                number: case.pass_number() + 1,
                most: self.most_passes,
            }),
        };
        let crash_signs = &self.program.language.crash;
        Ok(judge::ruling(
            kind,
            self.helper,
            self.goal,
            run,
            &feedback,
            crash_signs,
            solution_said,
        ))
    }
}

/// The output's first line counts as following a line break, like any other.
fn has_said(output: Content, words: &str) -> std::io::Result<bool> {
    let opening = [b"\n", &output.head(words.len())?[..]].concat();
    Ok(opening.starts_with(words.as_bytes()) || output.contains(words.as_bytes())?)
}
