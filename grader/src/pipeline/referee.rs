//! Runs a checker or an interactor by its protocol.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::build::Program;
use crate::files::open_case;
use crate::judge::{self, Feedback, Finding};
use crate::plan::{Case, Helper, LimitSettings, Limits, MIB, Protocol};
use crate::run::{Captured, Execution, Job, Slot};
use crate::text;

const TESTLIB_RESULT: &str = "result";
const KATTIS_FEEDBACK: &str = "feedback/";

pub struct Referee {
    pub helper: Helper,
    pub program: Arc<Program>,
    pub limits: Limits,
}

/// The limits of a trusted program, where `settings` leave them open.
pub fn helper_limits(settings: LimitSettings, time_scale: f64) -> Limits {
    let defaults = LimitSettings {
        time: Some(Duration::from_secs(10)),
        wall: Some(settings.time.map_or(Duration::from_secs(11), |time| {
            time + Duration::from_secs(1)
        })),
        memory: Some(2048 * MIB),
        stack: Some(256 * MIB),
        output: Some(1024 * MIB),
    };
    settings.or(defaults).resolve(time_scale)
}

impl Referee {
    /// `is_text` says whether the case's files are to be made plain.
    pub fn check(
        &self,
        slot: &mut Slot,
        case: &Case,
        is_text: bool,
        output: &mut Captured,
    ) -> Result<Finding> {
        let path = output.path()?;
        let stdin = File::open(path)?;
        let job = self.job(slot, case, is_text, Some(path.into()))?;
        let run = slot.run(&Job {
            stdin: (self.helper.protocol == Protocol::Kattis).then_some(&stdin),
            ..job
        })?;
        Ok(self.ruling("checker", slot, &run))
    }

    /// Lays out copies of the case, so that no program can change the originals.
    pub fn job(
        &self,
        slot: &mut Slot,
        case: &Case,
        is_text: bool,
        output: Option<OsString>,
    ) -> Result<Job<'_>> {
        let folder = slot.prepare(None)?.to_owned();
        let mut copy = |name: &str, path: Option<&std::path::Path>| match path {
            Some(path) => slot.provide(
                name,
                open_case(path, is_text)
                    .with_context(|| format!("cannot read {}", path.display()))?,
            ),
            None => slot.provide(name, std::io::empty()),
        };
        let (input, answer) = (
            copy("case.in", Some(&case.input))?,
            copy("case.ans", case.answer.as_deref())?,
        );
        let mut args = self.program.args(&self.limits);
        match self.helper.protocol {
            Protocol::Testlib => args.extend([
                input.into(),
                output.unwrap_or_else(|| folder.join(TESTLIB_RESULT).into()),
                answer.into(),
            ]),
            Protocol::Kattis => {
                fs::create_dir(folder.join(KATTIS_FEEDBACK))?;
                args.extend([input, answer, folder.join(KATTIS_FEEDBACK)].map(OsString::from));
            }
        }
        args.extend(
            case.options
                .iter()
                .flat_map(|options| &options.checker_args)
                .map(OsString::from),
        );
        Ok(Job {
            env: &self.program.env,
            ..Job::new(args, self.limits)
        })
    }

    /// Call it before the slot is used again.
    pub fn ruling(&self, role: &str, slot: &Slot, run: &Execution) -> Finding {
        let read = |name: &str| {
            let mut content = Vec::new();
            File::open(slot.folder().join(KATTIS_FEEDBACK).join(name))
                .ok()?
                .take(4000)
                .read_to_end(&mut content)
                .ok()?;
            Some(text::printable(content.trim_ascii()))
        };
        let feedback = match self.helper.protocol {
            Protocol::Testlib => Feedback::default(),
            Protocol::Kattis => Feedback {
                message: ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"]
                    .into_iter()
                    .filter_map(read)
                    .filter(|message| !message.is_empty())
                    .reduce(|all, message| all + "\n" + &message),
                score: read("score.txt"),
                score_multiplier: read("score_multiplier.txt"),
                wants_another_pass: read("nextpass.in").is_some(),
            },
        };
        judge::ruling(
            role,
            &self.helper,
            run,
            &feedback,
            &self.program.language.crash,
        )
    }

    /// Takes what a testlib interactor wrote for the checker.
    pub fn take_result(slot: &Slot, output: &mut Captured) -> Result<()> {
        let result = slot.folder().join(TESTLIB_RESULT);
        if result.is_file() {
            output.adopt(&result)?;
        }
        Ok(())
    }
}
