//! Gives a task the tests that lie beside its sources, and says what they are.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::beside::{Found, Store, Tests};
use super::cases::Half;
use super::typed;
use crate::base::text::units::{show_size, show_time};
use crate::base::text::{self, a_few, count};
use crate::model::plan::{Case, CaseHome, Plan, Task};
use crate::problem::config::Settings;

/// Returns the words for what was found. A case that is `named` in full need have no answer.
pub fn give(
    task: &mut Task,
    found: &Found,
    tests: Tests,
    settings: &Settings,
    named: &[String],
    plan: &mut Plan,
) -> Result<String> {
    let stated = stated(&tests, settings);
    let is_whole =
        |case: &Case| case.answer.is_some() || settings.has_helper() || named.contains(&case.name);
    let (cases, lone): (Vec<_>, Vec<_>) = tests.cases.into_iter().partition(is_whole);
    let places = places(found);
    let lone = a_few(lone.into_iter().map(|case| case.name));
    ensure!(
        !cases.is_empty() || lone.is_empty(),
        "no test of {} in {places} has an answer; add one, or pass --checker or --interactor",
        task.name
    );
    ensure!(
        !cases.is_empty(),
        "found no tests for {} in {places}; add some, or pass --cases DIR_OR_ZIP",
        task.name
    );

    let paths = |paths: &[PathBuf]| a_few(paths.iter().map(|path| typed(path)));
    for (names, why) in [
        (lone, "there is no answer"),
        (paths(&tests.unpaired), "there is no input"),
        (
            paths(&found.doubtful),
            "it may be another problem's, and --cases FILE judges one",
        ),
    ] {
        if !names.is_empty() {
            (plan.notices).push(format!("{} is not judged on {names}: {why}", task.name));
        }
    }
    for answer in cases.iter().filter_map(|case| case.answer.as_deref()) {
        if may_be_own_output(answer, task) {
            plan.notices.push(format!(
                "{} is taken for the answer, but the source may write a file of that name; if that is an old output, save the answer as {}",
                typed(answer),
                typed(&answer.with_extension("ans"))
            ));
        }
    }
    let folders = tests.places.iter().filter(|place| place.is_dir());
    let parents = cases.iter().filter_map(|case| case.input.parent());
    let parents = parents.filter(|folder| folders.clone().any(|place| folder.starts_with(place)));
    plan.searched_folders
        .extend(parents.map(Path::to_owned).chain(folders.clone().cloned()));
    plan.searched_folders.dedup();
    plan.case_folders.extend(tests.places);
    task.cases = cases;
    Ok(format!(
        "{} for {} in {places}{stated}",
        count(task.cases.len(), "test"),
        task.name
    ))
}

/// A folder that is read for the source already, or else the source's own.
pub fn home(found: &Found) -> CaseHome {
    match found
        .stores
        .iter()
        .find(|store| matches!(store, Store::Folder(_)))
    {
        Some(store) => CaseHome {
            folder: store.path().to_owned(),
            owner: None,
        },
        None => found.beside.clone(),
    }
}

/// A program that opens `gates.out`, or `name + ".out"`, overwrites it whenever it is run by hand.
fn may_be_own_output(answer: &Path, task: &Task) -> bool {
    let name = format!("{}.out", task.name);
    let writes_it = |path: &Path| text::read_lossy(path).is_ok_and(|code| code.contains(".out\""));
    answer.ends_with(&name)
        && task
            .solutions
            .iter()
            .any(|own| writes_it(own.source.path()))
}

fn places(found: &Found) -> String {
    let has_input = |own: &&Store| !matches!(own, Store::File(file) if file.role == Half::Answer);
    let mut shown = Vec::from_iter(found.stores.iter().filter(has_input));
    if shown.is_empty() {
        shown.extend(&found.stores);
    }
    a_few(shown.into_iter().map(|store| match store {
        Store::Folder(path) => format!("{}/", typed(path)),
        Store::Cph(path) => format!("{}/", typed(path.parent().unwrap_or(path))),
        store => typed(store.path()),
    }))
}

/// Those of the rules that came with the tests which are in force.
fn stated(tests: &Tests, settings: &Settings) -> String {
    let (own, limits) = (&tests.stated, settings.limits);
    let comparing = Some(own.comparing)
        .filter(|&own| own.is_set() && own.comparison() == settings.comparing.comparison());
    let usual = tests
        .judge
        .filter(|judge| own.limits.memory.is_none() && judge.limits().memory == limits.memory);
    let parts = [
        own.limits
            .time
            .filter(|&time| limits.time == Some(time))
            .map(show_time),
        own.limits
            .memory
            .filter(|&size| limits.memory == Some(size))
            .map(show_size),
        usual.and_then(|judge| Some(format!("{judge}'s usual {}", show_size(limits.memory?)))),
        comparing.and_then(|own| match own.tolerance {
            Some(error) => Some(format!(
                "tolerance {:e}",
                error.absolute.max(error.relative)
            )),
            None => Some(format!("compared as {}", own.mode?)),
        }),
        (own.interactive == Some(true)).then(|| "interactive".to_owned()),
    ];
    match Vec::from_iter(parts.into_iter().flatten()).join(", ") {
        parts if parts.is_empty() => parts,
        parts => format!(" ({parts})"),
    }
}

/// One line, however many problems there are.
pub fn summary(found: &[String], plan: &Plan, without_tests: &[PathBuf]) -> Option<String> {
    let what = match found {
        [] => return None,
        [_] | [_, _] | [_, _, _] => found.join("; "),
        _ => {
            let cases = plan.tasks.iter().map(|task| task.cases.len()).sum();
            format!(
                "{} for {}",
                count(cases, "test"),
                count(plan.tasks.len(), "problem")
            )
        }
    };
    Some(match without_tests {
        [] => format!("Found {what}"),
        left => format!(
            "Found {what}; none for {}",
            a_few(left.iter().map(|path| typed(path)))
        ),
    })
}
