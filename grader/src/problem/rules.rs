//! Ranks the layers of settings, and gives a task and its solutions the outcome.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use super::beside::Tests;
use super::project::{Kind, Project};
use super::select::Selection;
use super::{header, typed};
use crate::base::text;
use crate::model::language::Languages;
use crate::model::plan::{Protocol, Remedies, Solution, Task};
use crate::problem::config::{JUDGE_TOML, Links, Preset, Settings};

/// From the strongest layer to the weakest: the task's `own` flags and table, what its tests state,
/// `--preset`, the project's defaults, the user's, and the usual limits of the tests' judge.
pub fn rank(
    own: Settings,
    tests: &mut Tests,
    project: &Project,
    selection: &Selection,
) -> Result<Settings> {
    if own.comparing.is_set() || own.has_helper() {
        tests.has_foreign_checker = false;
        tests.cases.iter_mut().for_each(|case| case.options = None);
    }
    let weaker = [
        tests.stated.clone(),
        selection.preset.map(Preset::settings).unwrap_or_default(),
        project.config.defaults.clone(),
        Settings::of_limits(tests.judge.map(Preset::limits).unwrap_or_default()),
    ];
    let settings = weaker.into_iter().fold(own, Settings::or);
    let protocol = settings.interactor.as_ref().map(|own| own.protocol);
    ensure!(
        protocol != Some(Protocol::Kattis) || settings.checker.is_none(),
        "a Kattis interactor decides alone, with no checker"
    );
    ensure!(
        protocol != Some(Protocol::Cms),
        "the protocol cms is for checkers only; CMS's managers are not supported"
    );
    Ok(settings)
}

pub fn remedies(project: &Project, selection: &Selection) -> Remedies {
    // A key would lose to the flag that is there already.
    match project.kind == Kind::None || selection.settings.comparing.is_set() {
        true => Remedies::Flags,
        false => Remedies::Keys,
    }
}

/// Why the cases cannot be judged by these settings, if they cannot.
pub fn lack(task: &str, settings: &Settings, tests: &Tests, project: &Project) -> Option<String> {
    if settings.interactive == Some(true) && settings.interactor.is_none() {
        let key = match project.kind {
            Kind::Folders => format!(", or give it an `interactor` in {JUDGE_TOML}"),
            _ => String::new(),
        };
        return Some(format!(
            "{task} is interactive, so its samples are not judged as plain cases; pass --interactor FILE{key}"
        ));
    }
    tests.has_foreign_checker.then(|| {
        format!("the tests of {task} name a script that checks outputs, which is not run; pass --checker FILE, or --compare MODE")
    })
}

/// A Kattis package's own solutions take limits, files and compiler flags, and nothing else.
pub fn refuse_other_rules(selection: &Selection) -> Result<()> {
    let flags = &selection.settings;
    let names_files = flags.input_file.is_some() || flags.output_file.is_some();
    if flags.comparing.is_set() || flags.has_helper() || names_files || selection.preset.is_some() {
        bail!(
            "a Kattis package brings its own rules, so flags cannot change how its outputs are read or judged; pass --cases data to judge a file by other rules"
        );
    }
    Ok(())
}

/// Gives each solution the name of its files, and the flags and links that are for its language.
pub fn equip_solutions(task: &mut Task, settings: &Settings, languages: &Languages) -> Result<()> {
    for solution in &mut task.solutions {
        solution.usaco_name = header::file_name(solution.source.path(), &task.name);
        if let Some(language) = languages.of_source(&solution.source) {
            solution.flags.extend(settings.flags.of(language));
            let link = settings.link.of(language);
            if !link.is_empty() {
                solution.link = link;
            }
        }
    }
    for solution in &task.solutions {
        let files = task.files(solution.usaco_name.as_deref());
        ensure!(
            files.input != files.output,
            "the input and the output cannot both be {}",
            files.input
        );
        let mut taken = HashSet::from([files.input, files.output]);
        for path in &task.data {
            let name = path.file_name().unwrap_or_default().display().to_string();
            ensure!(
                taken.insert(name.clone()),
                "{} cannot be a data file of {}, whose runs have another {name}",
                typed(path),
                task.name
            );
        }
    }
    Ok(())
}

/// A grader that lies among the solutions is none of them. The notice names those that get none.
pub fn set_links_aside(task: &mut Task, link: &Links, languages: &Languages) -> Option<String> {
    (task.solutions).retain(|own| !link.contains(own.source.path()));
    let is_alone = |solution: &&Solution| {
        languages
            .of_source(&solution.source)
            .is_none_or(|own| link.of(own).is_empty())
    };
    let alone = task.solutions.iter().filter(is_alone);
    let names = Vec::from_iter(alone.map(|own| format!("{}/{}", task.name, own.name)));
    (!link.is_empty() && !names.is_empty()).then(|| {
        let names = text::a_few(names.into_iter());
        format!("no linked file is in the language of {names}, which must do without")
    })
}
