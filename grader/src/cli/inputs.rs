//! The flags that say how inputs are made and answered, and the plan of one task that they go with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;

use super::rules::source_file;
use super::setup::Setup;
use crate::base::text::slashed;
use crate::model::plan::{Plan, Task};
use crate::problem::{self, Format, Kind};
use crate::shape::Shape;

#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub struct InputFlags {
    /// The input in one line, such as 'n: 1..2e5; a[n]: 1..1e9'
    #[arg(long, value_name = "SHAPE")]
    pub input: Option<String>,
    /// The source of a program that prints an input, run as `gen SEED SIZE`
    #[arg(long = "gen", value_name = "FILE")]
    pub generator: Option<PathBuf>,
    /// The source of a solution whose answers are trusted, or a variant's name
    #[arg(long, value_name = "FILE")]
    pub reference: Option<String>,
    /// The source of a program that exits with 0 if an input is legal
    #[arg(long, value_name = "FILE")]
    pub validator: Option<PathBuf>,
}

impl InputFlags {
    /// The flags outrank judge.toml.
    pub fn apply(&self, task: &mut Task, setup: &Setup) -> Result<()> {
        let languages = &setup.project.config.languages;
        if let Some(shape) = &self.input {
            (task.shape, task.generator) = (Some(Arc::new(Shape::parse(shape)?)), None);
        }
        if let Some(path) = &self.generator {
            task.generator = Some(source_file("--gen", path, languages)?);
        }
        if let Some(path) = &self.validator {
            task.validator = Some(source_file("--validator", path, languages)?);
        }
        if let Some(name) = &self.reference {
            let is_variant =
                !Path::new(name).is_file() && task.solutions.iter().any(|own| own.name == *name);
            task.reference = Some(match is_variant {
                true => name.clone(),
                false => {
                    let source = source_file("--reference", name.as_ref(), languages)?;
                    problem::add_solution(task, source.path(), &setup.project, &setup.selection)?
                }
            });
        }
        Ok(())
    }

    /// Those that `gen` needs to make the same input again.
    pub fn words(&self) -> Vec<String> {
        words([
            ("--input", self.input.clone()),
            ("--validator", shown(&self.validator)),
        ])
    }

    /// Those that a rerun needs to make the same inputs and answers.
    pub fn all_words(&self) -> Vec<String> {
        let more = [
            ("--gen", shown(&self.generator)),
            ("--reference", self.reference.clone()),
        ];
        [self.words(), words(more)].concat()
    }
}

fn shown(path: &Option<PathBuf>) -> Option<String> {
    path.as_ref().map(slashed)
}

fn words(flags: [(&str, Option<String>); 2]) -> Vec<String> {
    let given = (flags.into_iter()).filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    given.flatten().collect()
}

/// It fits a generator's `int`.
pub fn random_seed() -> u64 {
    fastrand::u64(..1_000_000_000)
}

/// A task with all of its variants, since any may give an answer.
pub struct WholeTask {
    pub plan: Plan,
    /// The variants that the filter named.
    pub chosen: Vec<String>,
}

pub fn whole_task(setup: &mut Setup, flags: &InputFlags) -> Result<WholeTask> {
    if setup.project.kind == Kind::Package(Format::Kattis) {
        setup.project.require_folders()?;
    }
    setup.selection.without_cases = true;
    let mut plan = setup.plan()?;
    let [task] = &plan.tasks[..] else {
        let (filter, tasks) = (setup.selection.filters.join(" "), plan.tasks.len());
        match &*filter {
            "" => bail!("there are {tasks} tasks here; name one"),
            _ => bail!("`{filter}` matches {tasks} tasks; take one at a time"),
        }
    };
    let chosen = Vec::from_iter(task.solutions.iter().map(|own| own.name.clone()));
    if setup.project.has_task(&task.name) {
        setup.selection.filters.push(task.name.clone());
        plan = setup.plan()?;
    }
    flags.apply(&mut plan.tasks[0], setup)?;
    Ok(WholeTask { plan, chosen })
}
