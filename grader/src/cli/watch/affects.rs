//! What a result depends on.

use std::path::Path;

use crate::build::HEADERS;
use crate::discover::Project;
use crate::fingerprint::{Key, stamp};
use crate::pipeline::Entry;
use crate::plan::{Case, Task};

/// A cheap first sieve, before anything is built: a save in one task's folders leaves the other
/// tasks alone, unless it is to a header or a checker that they may share.
pub fn may_affect(project: &Project, saved: &Path, task: &Task) -> bool {
    let folder_in = |parent: &str| {
        let below = saved.strip_prefix(project.root.join(parent)).ok()?;
        below.iter().next()?.to_str()
    };
    let owner = folder_in("cases")
        .or_else(|| folder_in("solutions"))
        .filter(|name| project.cases_folder(name).is_dir());
    let is_header =
        (saved.extension()).is_some_and(|own| HEADERS.iter().any(|known| own == *known));
    let mut referees = task.checkers.iter().chain(&task.interactor);
    owner.is_none_or(|owner| owner == task.name)
        || is_header
        || referees.any(|referee| referee.source.path() == saved)
}

/// Changes with the solution's build, its referees' builds, or the task's rules.
pub fn solution_fingerprint(entry: &Entry) -> String {
    let task = entry.task;
    let rules = (task.limits, task.io, &task.file, task.comparison);
    let judges = (&task.checkers, &task.interactor, &task.scoring);
    let own = (entry.solution, &entry.result.limits, &entry.result.message);
    let mut key = Key::default();
    key.add(format!("{rules:?} {judges:?} {own:?}"));
    if let Some(contestant) = &entry.contestant {
        let (program, referees) = (&contestant.program, &contestant.referees);
        key.add((program.identity(), format!("{:?}", program.language)));
        for referee in referees.checkers.iter().chain(&referees.interactor) {
            key.add(referee.program.identity());
        }
    }
    key.finish()
}

/// Changes with the solution's fingerprint, or with the case.
pub fn run_fingerprint(solution: &str, case: &Case) -> String {
    let files = (stamp(&case.input), case.answer.as_deref().map(stamp));
    let options = format!("{:?}", case.options);
    Key::default().add((solution, files, options)).finish()
}
