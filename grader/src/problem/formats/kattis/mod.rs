//! Reads a Kattis / ICPC problem package, legacy or 2025-09, as one task.

mod data;
mod expectations;
mod files;
mod input_validators;
mod languages;
mod manifest;
mod programs;
mod python2;
mod rules;
mod scoring;
mod submissions;
mod validators;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::reading::usable;
use crate::base::text::RealPath;
use crate::model::language::Languages;
use crate::model::plan::{Authority, Comparison, Diagnostics, Io, Solution};
use crate::problem::config::{Comparing, Preset, Settings};
use crate::problem::facts::Problem;
use languages::LanguageCodes;
use manifest::Manifest;
use programs::{Declared, ProgramFinder, Submission};

/// The time limit of a submit-answer problem that has no program to derive one from.
const UNTIMED: Duration = Duration::from_secs(60);

pub fn read(dir: &Path, languages: &Languages, diagnostics: &mut Diagnostics) -> Result<Problem> {
    let dir = (dir.real_path()).with_context(|| format!("cannot read {}", dir.display()))?;
    let manifest = Manifest::read(&dir, diagnostics)?;
    let programs = ProgramFinder {
        manifest: &manifest,
        codes: LanguageCodes::new(&manifest, languages),
    };
    let found = validators::read(&programs, diagnostics);
    let validators = usable(found.map(|all| Some(all).filter(|all| !all.is_empty())));
    let custom = (validators.as_ref()).map(|found| found.as_deref().unwrap_or_default());
    let data = data::read(&manifest, custom, diagnostics)?;
    let scoring = scoring::read(&manifest, &data)?;
    let solutions = submissions::read(&programs, &data.cases, scoring.as_ref(), diagnostics)?;

    let mut settings = Settings {
        extra_time: Some(false),
        extra_memory: Some(false),
        stacks: Preset::Kattis.settings().stacks,
        io: Some(Io::Stdio),
        output_only: manifest.takes_answers.then_some(true),
        scoring,
        ..Settings::of_limits(manifest.limits)
    };
    match validators {
        None => settings.comparing = Comparing::from(Comparison::Tokens(validators::DEFAULT_RULES)),
        Some(found) if manifest.interactive => {
            settings.interactor = Some(found.map(|mut only| only.remove(0)))
        }
        checkers => settings.checkers = checkers,
    }
    let is_untimed =
        manifest.takes_answers && !solutions.iter().any(|solution| solution.sets_time_limit);
    if is_untimed {
        settings.limits.time.get_or_insert(UNTIMED);
    }
    Ok(Problem {
        name: files::name_of(&dir),
        cases: data.cases,
        stated: vec![settings.stated_by(Authority::Package, "")],
        judge: Some(Preset::Kattis),
        solutions,
        derived_time: manifest.derived_time.filter(|_| !is_untimed),
        run_rules: manifest.rules,
        most_passes: manifest.passes,
        validation: input_validators::read(&programs, data.defect),
        adopt: Some(Box::new(move |solutions, languages| {
            adopt(&manifest, solutions, languages)
        })),
        ..Problem::default()
    })
}

/// Makes a person's own files into programs as the package's submissions are, included files and all.
fn adopt(manifest: &Manifest, solutions: Vec<&mut Solution>, languages: &Languages) -> Result<()> {
    let programs = ProgramFinder {
        manifest,
        codes: LanguageCodes::new(manifest, languages),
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
