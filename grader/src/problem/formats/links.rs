//! The grader reads a package's files with the user's rights, shows them, and hands them to the
//! package's programs. So a link must not make one of the user's own files a part of the package.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::base::text::{RealPath, printable_line, typed};
use crate::model::language::{Languages, is_header};
use crate::model::plan::Source;
use crate::problem::cases::{Meaning, meaning};
use crate::problem::facts::Problem;
use crate::problem::listing::name_of;
use crate::problem::markers::Format;

/// The problems of one contest share cases, code and one another's files. No other link may lead out.
pub fn check(root: &Path, problem: &Problem, languages: &Languages) -> Result<()> {
    if !(WalkDir::new(root).into_iter().flatten()).any(|entry| entry.path_is_symlink()) {
        return Ok(());
    }
    let may_be_shared = |real: &Path| {
        let name = name_of(real);
        is_header(real)
            || (languages.of_file(real)).is_some_and(|language| language.takes_for_code(real))
            || ["build", "run"].contains(&&*name)
            || matches!(meaning(name.as_ref()), Meaning::Case(..))
            || Format::package_around(real).is_some()
    };
    let is_private = |real: &PathBuf| !real.starts_with(root) && !may_be_shared(real);
    for file in files_of(problem)
        .iter()
        .filter(|file| file.starts_with(root))
    {
        if let Some(real) = file.real_path().ok().filter(is_private) {
            bail!(
                "{} leads out of the package, to {}, which is neither a case nor code; if the \
                 package may have that file, copy it in",
                printable_line(typed(file)),
                printable_line(typed(&real))
            );
        }
    }
    Ok(())
}

/// The files that are copied into builds and runs.
fn files_of(problem: &Problem) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut sources = Vec::new();
    for case in problem
        .cases
        .iter()
        .chain(&problem.validation.invalid_inputs)
    {
        files.extend([&case.input].into_iter().chain(&case.answer).cloned());
        files.extend((case.options.iter()).flat_map(|options| options.files.clone()));
    }
    let mut solutions = Vec::from_iter(&problem.solutions);
    if let Some(recipe) = &problem.recipe {
        let calls = recipe.inputs.iter().flat_map(|step| step.call.pipeline());
        sources.extend(calls.map(|call| &call.source));
        solutions.extend(&recipe.jury.solutions);
        files.extend_from_slice(&recipe.resources);
    }
    for solution in solutions {
        sources.push(&solution.source);
        files.extend_from_slice(&solution.link);
    }
    for settings in problem.stated.iter().map(|layer| &layer.settings) {
        let helpers = (settings.usable_checkers().iter()).chain(settings.usable_interactor());
        sources.extend(helpers.map(|helper| &helper.source));
        files.extend(settings.link.0.values().flatten().cloned());
    }
    sources.extend((problem.validation.validators.iter()).map(|validator| &validator.source));
    for source in sources {
        match source {
            Source::Bundle(bundle) => {
                files.extend(bundle.files.iter().map(|(_, file)| file.clone()))
            }
            other => files.push(other.path().to_owned()),
        }
    }
    files.sort();
    files.dedup();
    let below = (files.iter()).flat_map(|path| WalkDir::new(path).follow_links(true));
    let below = below.flatten().filter(|entry| !entry.file_type().is_dir());
    below.map(|entry| entry.into_path()).collect()
}
