//! What a task is called. A name depends only on where the problem is.

use std::path::Path;

use crate::problem::beside::OwnTests;
use crate::problem::listing::stem_of;

/// A filter may leave out a package's name, or give the folder of its solutions in its place.
const ALIASES_OF_PACKAGE: [&str; 4] = ["", "solutions", "submissions", "sol"];

#[derive(Clone, Debug, Default)]
pub struct TaskName {
    /// A problem's folders below the root, joined by dashes: `r1-a` for `r1/a/main.cpp`.
    pub full: String,
    /// The last part, which is also the name of the problem's files.
    pub short: String,
    /// What a filter or a table may say for the task: `a`, if no task is called just that.
    pub aliases: Vec<String>,
    /// How many folders lie between the root and the problem.
    pub depth: usize,
}

impl TaskName {
    pub fn plain(name: &str) -> Self {
        Self {
            full: name.to_owned(),
            short: name.to_owned(),
            ..Self::default()
        }
    }

    pub fn of_package(name: &str) -> Self {
        Self {
            aliases: ALIASES_OF_PACKAGE.map(str::to_owned).into(),
            ..Self::plain(name)
        }
    }

    pub fn of_problem(tests: &OwnTests, root: &Path) -> Self {
        let path = tests
            .name
            .as_ref()
            .map_or(tests.home.clone(), |name| tests.home.join(name));
        let parts = Vec::from_iter(path.iter().skip(1).map(|part| part.display().to_string()));
        let endings = (0..parts.len()).rev().map(|start| parts[start..].join("-"));
        let aliases = Vec::from_iter(endings);
        let depth = path
            .strip_prefix(root)
            .map_or(0, |below| below.iter().count().saturating_sub(1));
        let last = aliases.first().map_or("root", String::as_str);
        Self {
            full: aliases.get(depth).map_or(last, String::as_str).to_owned(),
            short: match tests.is_named_by_file() {
                true => stem_of(&path),
                false => last.to_owned(),
            },
            aliases,
            depth,
        }
    }
}
