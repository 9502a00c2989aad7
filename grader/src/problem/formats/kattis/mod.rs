//! Reads a Kattis / ICPC problem package, legacy or 2025-09, as one task.

mod data;
mod expectations;
mod files;
mod input_validators;
mod languages;
mod problem;
mod programs;
mod python2;
mod rules;
mod scoring;
mod submissions;
mod validators;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::yaml;
use super::{Package, Replaced};
use crate::base::text::RealPath;
use crate::model::language::Languages;
use crate::model::plan::{Comparison, Io, RunKind, Solution, Task};
use languages::Codes;
use problem::Problem;
use programs::{Declared, Programs, Submission};

/// The time limit of a submit-answer problem that has no program to derive one from.
const UNTIMED: Duration = Duration::from_secs(60);

pub fn is_package(dir: &Path) -> bool {
    dir.join("problem.yaml").is_file()
}

pub fn read(dir: &Path, languages: &Languages, replaced: Replaced) -> Result<Package> {
    let dir = (dir.real_path()).with_context(|| format!("cannot read {}", dir.display()))?;
    let mut notices = Vec::new();
    let problem = Problem::read(&dir, &mut notices)?;
    let programs = Programs {
        problem: &problem,
        codes: Codes::new(&problem, languages),
    };
    let mut checkers = match validators::read(&programs, &mut notices) {
        // Only the package's own validator can give the later passes their inputs.
        found if problem.passes.is_some() => found?,
        found if problem.interactive => replaced.or_interactors(found)?,
        found => replaced.or_checkers(found, false)?,
    };
    let data = data::read(&problem, &checkers, &mut notices)?;
    let scoring = scoring::read(&problem, &data)?;
    let solutions = submissions::read(&programs, &data.cases, scoring.as_ref(), &mut notices)?;
    let task = Task {
        name: files::name_of(&dir),
        cases: data.cases,
        solutions,
        limits: problem.limits,
        derived_time: problem.derived_time,
        ignores_time_factors: true,
        scoring,
        rules: problem.rules,
        takes_answers: problem.takes_answers,
        validation: input_validators::read(&programs, data.defect),
        ..Task::default()
    };
    let interactor = checkers.pop_if(|_| problem.interactive);
    let comparison = Comparison::Tokens(validators::DEFAULT_RULES);
    let mut task = task.with_kinds(Io::Stdio, comparison, checkers, interactor);
    if task.takes_answers && !task.solutions.iter().any(|own| own.sets_time_limit) {
        task.derived_time = None;
        task.limits.time.get_or_insert(UNTIMED);
    }
    if let Some(most) = problem.passes {
        let each = Box::new(task.run);
        task.run = RunKind::MultiPass { each, most };
    }
    Ok(Package {
        task,
        notices,
        ..Package::default()
    })
}

/// Makes a person's own files into programs as the package's submissions are, included files and all.
pub fn adopt(dir: &Path, solutions: Vec<&mut Solution>, languages: &Languages) -> Result<()> {
    let problem = Problem::read(dir, &mut Vec::new())?;
    let programs = Programs {
        problem: &problem,
        codes: Codes::new(&problem, languages),
    };
    programs.equip(Vec::from_iter(solutions.into_iter().map(|solution| {
        Submission {
            solution,
            declared: Declared {
                is_guest: true,
                ..Declared::default()
            },
        }
    })))
}

#[cfg(test)]
mod tests;
