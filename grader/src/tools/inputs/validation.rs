//! `--validate`: holds the cases' inputs to the task's shape and validators.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use super::programs::{ending, said};
use crate::base::streams::Content;
use crate::base::terms::LimitSettings;
use crate::build::{Built, DataFile, Program, Target};
use crate::engine::{Assignment, Engine, files_of_case, helper_limits, merged};
use crate::model::plan::{Case, Protocol, Source, Task};
use crate::os::{Job, Status, Worker};

const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Validated {
    /// How many inputs were checked by a validator or a shape.
    pub inputs: usize,
    /// A sentence on each validator or task that was passed over.
    pub omissions: Vec<String>,
    pub objections: Vec<Objection>,
}

pub struct Objection {
    /// `<task>/<case>`.
    pub case: String,
    pub words: String,
}

struct Validator<'a> {
    source: &'a Source,
    program: Arc<Program>,
    /// This is absent for a task's own `validator`, which may follow either protocol.
    protocol: Option<Protocol>,
}

struct Validators<'a> {
    engine: &'a Engine<'a>,
    task: &'a Task,
    all: Vec<Validator<'a>>,
}

/// Covers the cases that are assigned, so that each shard does its own part.
pub fn validate(engine: &Engine, assignments: &[Assignment]) -> Result<Validated> {
    let mut validated = Validated::default();
    for of_task in assignments.chunk_by(|a, b| a.task.name == b.task.name) {
        let (task, mut omissions) = (of_task[0].task, Vec::new());
        let validators = Validators::build(engine, task, &mut omissions)?;
        let places = BTreeSet::from_iter(of_task.iter().flat_map(|assignment| &assignment.cases));
        let mut cases = Vec::from_iter(places.into_iter().map(|&place| (&task.cases[place], true)));
        if validators.all.is_empty() && task.shape.is_none() {
            cases.clear();
            omissions.push(format!(
                "{} has no shape and no input validator that can be run",
                task.name
            ));
        }
        validated.inputs += cases.len();
        // If a validator was passed over, it may be the validator that would reject these inputs.
        if omissions.is_empty() && engine.options.has_all_cases {
            cases.extend(
                task.validation
                    .invalid_inputs
                    .iter()
                    .map(|case| (case, false)),
            );
        }
        validated.omissions.append(&mut omissions);
        let objections = engine.pool.map(&cases, |worker, &(case, should_pass)| {
            let words = match (validators.objection(worker, case)?, should_pass) {
                (objection, true) => objection,
                (Some(_), false) => None,
                (None, false) => {
                    Some("it is meant to be invalid, and no validator rejects it".into())
                }
            };
            let case = format!("{}/{}", task.name, case.name);
            Ok(words.map(|words| Objection { case, words }))
        })?;
        validated
            .objections
            .extend(objections.into_iter().flatten());
    }
    Ok(validated)
}

impl<'a> Validators<'a> {
    fn build(engine: &'a Engine, task: &'a Task, omissions: &mut Vec<String>) -> Result<Self> {
        if let Some(defect) = &task.validation.defect {
            bail!("{defect}");
        }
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
                Built::NoToolchain(cause) => {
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

    fn objection(&self, worker: &mut dyn Worker, case: &Case) -> Result<Option<String>> {
        if let Some(shape) = &self.task.shape
            && let Err(why) = shape.read(Content::file(&case.input).text_if(true).head(usize::MAX)?)
        {
            return Ok(Some(format!("it does not fit the shape: {why:#}")));
        }
        let mut objections = self
            .all
            .iter()
            .map(|validator| self.ask(worker, validator, case));
        objections.find_map(Result::transpose).transpose()
    }

    fn ask(
        &self,
        worker: &mut dyn Worker,
        validator: &Validator,
        case: &Case,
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
        let options = case.options.as_deref();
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
        let run = worker.run(&job.reading(Some(Content::file(&case.input).text_if(is_text))))?;
        let remark = match (run.stopped, run.status, protocol) {
            (None, Status::Exited(0), None | Some(Protocol::Testlib | Protocol::Cms))
            | (None, Status::Exited(42), None | Some(Protocol::Kattis)) => return Ok(None),
            (None, Status::Exited(0), _) => ", where Kattis's protocol accepts with 42",
            _ => "",
        };
        let shown = self.engine.builder.shown(source.path());
        Ok(Some(format!(
            "{shown} {}{remark}{}",
            ending(&run),
            said(&run)
        )))
    }
}
