//! Builds and runs a task's input validators: its package's, and its own.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use super::programs::{ending, said};
use crate::base::streams::Content;
use crate::base::terms::LimitSettings;
use crate::build::{Built, DataFile, Program, Target};
use crate::engine::{Engine, files_of_case, helper_limits, merged};
use crate::model::plan::{CaseOptions, Protocol, Source, Task};
use crate::os::{Crash, Job, Status, Worker};

const TIME_LIMIT: Duration = Duration::from_secs(60);

struct Validator<'a> {
    source: &'a Source,
    program: Arc<Program>,
    /// This is absent for a task's own `validator`, which may follow either protocol.
    protocol: Option<Protocol>,
}

pub struct Validators<'a> {
    engine: &'a Engine<'a>,
    task: &'a Task,
    all: Vec<Validator<'a>>,
}

impl<'a> Validators<'a> {
    /// `omissions` gets a sentence on each of the package's validators that cannot be run.
    pub fn build(engine: &'a Engine, task: &'a Task, omissions: &mut Vec<String>) -> Result<Self> {
        omissions.extend_from_slice(&task.validation.not_run);
        let packaged = task.validation.validators.iter();
        let packaged = packaged.map(|validator| {
            (
                &validator.source,
                &validator.flags[..],
                Some(validator.protocol),
            )
        });
        let wanted = packaged.chain(task.validator.iter().map(|source| (source, &[][..], None)));
        let targets = (wanted.clone()).map(|(source, flags, _)| Target::helper(source, flags));
        engine.build_sources(targets.collect())?;
        let mut all = Vec::new();
        for (source, flags, protocol) in wanted {
            let target = Target::helper(source, flags);
            match engine.built(&target)? {
                Built::NoToolchain(cause) if protocol.is_some() => {
                    let shown = engine.builder.shown(source.path());
                    omissions.push(format!("{shown} is not run: {cause}"));
                }
                _ => all.push(Validator {
                    source,
                    program: engine.helper_program(&target)?,
                    protocol,
                }),
            }
        }
        Ok(Self { engine, task, all })
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// How a validator rejected the input, if one did. A failed `assert` is a way to reject, but
    /// any other signal, or a broken limit, is an error.
    pub fn objection(
        &self,
        worker: &mut dyn Worker,
        input: Content,
        options: Option<&CaseOptions>,
    ) -> Result<Option<String>> {
        let mut objections =
            (self.all.iter()).map(|validator| self.ask(worker, validator, input, options));
        objections.find_map(Result::transpose).transpose()
    }

    fn ask(
        &self,
        worker: &mut dyn Worker,
        validator: &Validator,
        input: Content,
        options: Option<&CaseOptions>,
    ) -> Result<Option<String>> {
        let Validator {
            source,
            program,
            protocol,
        } = validator;
        let settings = LimitSettings {
            time: Some(TIME_LIMIT),
            ..LimitSettings::default()
        };
        let limits = helper_limits(settings, self.engine.options.time_scale);
        let args = (options.iter()).flat_map(|options| {
            options
                .validator_args
                .of(source)
                .chain(&options.solution_args)
        });
        let files = merged([files_of_case(options)?, program.data_files.clone()]);
        // Kattis takes a package's bytes as they are, so there a stray CR is worth knowing of.
        let is_text = !self.task.keeps_bytes && *protocol != Some(Protocol::Kattis);
        let job = Job {
            files: files.iter().map(DataFile::provided).collect(),
            ..program.helper_job(limits, args)
        };
        let run = worker.run(&job.reading(Some(input.text_if(is_text))))?;
        let shown = self.engine.builder.shown(source.path());
        let remark = match (run.stopped, run.status, protocol) {
            (None, Status::Exited(0), None | Some(Protocol::Testlib | Protocol::Cms))
            | (None, Status::Exited(42), None | Some(Protocol::Kattis)) => return Ok(None),
            (None, Status::Exited(0), _) => ", where Kattis's protocol accepts with 42",
            (None, Status::Exited(_) | Status::Crashed(Crash::Abort), _) => "",
            _ => bail!(
                "the validator {}; to reject an input, {shown} should exit with a code other than 0 or 42{}",
                ending(&run),
                said(&run)
            ),
        };
        Ok(Some(format!(
            "{shown} {}{remark}{}",
            ending(&run),
            said(&run)
        )))
    }
}
