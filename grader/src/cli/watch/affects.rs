//! What a result depends on.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::Path;

use crate::build::is_header;
use crate::discover::Project;
use crate::fingerprint::{Key, stamp};
use crate::pipeline::Entry;
use crate::plan::{Case, Task};

/// A cheap first sieve, before anything is built: a save in one task's folders leaves the other
/// tasks alone, unless it is to a header, or beside a checker, that they may share.
pub fn may_affect(project: &Project, saved: &Path, task: &Task) -> bool {
    let folder_in = |parent: &str| {
        let below = saved.strip_prefix(project.root.join(parent)).ok()?;
        below.iter().next()?.to_str()
    };
    let owner = folder_in("cases")
        .or_else(|| folder_in("solutions"))
        .filter(|name| project.cases_folder(name).is_dir());
    owner.is_none_or(|owner| owner == task.name)
        || is_header(saved)
        || task
            .referees()
            .any(|referee| referee.source.path().parent() == saved.parent())
}

/// Changes with the solution's build, its referees' builds, or the task's rules.
pub fn solution_fingerprint(entry: &Entry) -> String {
    let task = entry.task;
    let rules = task.rules();
    let judges = (&task.checkers, &task.interactor);
    let own = (entry.solution, &entry.result.limits, &entry.result.message);
    let mut key = Key::default();
    key.add(format!("{rules:?} {judges:?} {own:?}"));
    if let Some(contestant) = &entry.contestant {
        let (program, referees) = (&contestant.program, &contestant.referees);
        key.add((program.identity(), format!("{:?}", program.language)));
        for referee in referees.checkers.iter().chain(&referees.interactor) {
            key.add(referee.program.identity());
            if !referee.program.language.is_native() {
                key.add(neighbours(referee.helper.source.path()));
            }
        }
    }
    key.finish()
}

/// A referee's script runs in place, and no compiler lists the files beside it that it imports.
fn neighbours(script: &Path) -> impl Hash {
    let listing = script.parent().and_then(|folder| folder.read_dir().ok());
    let paths = listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|own| own.path());
    let modules = paths.filter(|path| path.extension() == script.extension());
    BTreeSet::from_iter(modules.map(|path| stamp(&path)))
}

/// Whether the save is to a submission that has no say in a derived time limit.
pub fn spares_time_limit(saved: &Path, task: &Task) -> bool {
    (task.solutions.iter())
        .any(|solution| !solution.sets_time_limit && saved.starts_with(solution.source.path()))
}

/// Changes with the solution's fingerprint, or with the case.
pub fn run_fingerprint(solution: &str, case: &Case) -> String {
    let files = (stamp(&case.input), case.answer.as_deref().map(stamp));
    let options = format!("{:?}", case.options);
    Key::default().add((solution, files, options)).finish()
}
