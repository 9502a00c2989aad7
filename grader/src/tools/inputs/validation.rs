//! `--validate`: holds the cases' inputs to the task's shape and validators.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::validators::Validators;
use crate::base::streams::Content;
use crate::engine::{Assignment, Engine};
use crate::model::plan::{Case, Task};
use crate::os::Worker;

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

/// Covers the cases that are assigned, so that each shard does its own part.
pub fn validate(engine: &Engine, assignments: &[Assignment]) -> Result<Validated> {
    let mut validated = Validated::default();
    for of_task in assignments.chunk_by(|a, b| a.task.name == b.task.name) {
        let (task, mut omissions) = (of_task[0].task, Vec::new());
        if let Some(defect) = &task.validation.defect {
            bail!("{defect}");
        }
        let validators = Validators::build(engine, task, &mut omissions)?;
        let places = BTreeSet::from_iter(of_task.iter().flat_map(|assignment| &assignment.cases));
        let mut cases = Vec::from_iter(places.into_iter().map(|&place| (&task.cases[place], true)));
        if validators.is_empty() && task.shape.is_none() {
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
            let words = match (objection(worker, task, &validators, case)?, should_pass) {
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

fn objection(
    worker: &mut dyn Worker,
    task: &Task,
    validators: &Validators,
    case: &Case,
) -> Result<Option<String>> {
    let input = Content::file(&case.input);
    if let Some(shape) = &task.shape
        && let Err(why) = shape.read(input.text_if(true).head(usize::MAX)?)
    {
        return Ok(Some(format!("it does not fit the shape: {why:#}")));
    }
    validators.objection(worker, input, case.options.as_deref())
}
