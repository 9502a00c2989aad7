//! What a task is called. A name depends only on where the problem is.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::problem::beside::OwnTests;
use crate::problem::listing::{name_of, stem_of};

#[derive(Clone, Debug, Default)]
pub struct TaskName {
    /// A problem's folders below the root, joined by dashes: `r1-a` for `r1/a/main.cpp`.
    pub full: String,
    /// The last part, which is also the name of the problem's files.
    pub short: String,
    /// What a filter or a table may say for the task: `a`, if no task is called just that.
    pub aliases: Vec<String>,
    /// How many folders lie between the root and the problem.
    depth: usize,
}

impl TaskName {
    pub fn plain(name: &str) -> Self {
        Self {
            full: name.to_owned(),
            short: name.to_owned(),
            ..Self::default()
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

/// A task, as the tables of judge.toml can name it.
pub struct Addressee<'a> {
    pub name: &'a TaskName,
    pub sources: Vec<&'a Path>,
}

/// For each of `tables` that is not a task's full name, the tasks nearest the root that it may stand
/// for. The result is by the full name of the task.
pub fn bind_tables<'t>(tables: &[&'t str], tasks: &[Addressee]) -> HashMap<String, &'t str> {
    let mut by_alias = HashMap::<String, Vec<&TaskName>>::new();
    for Addressee { name, sources } in tasks {
        let of_sources = sources
            .iter()
            .flat_map(|source| [name_of(source), stem_of(source)]);
        for alias in BTreeSet::from_iter(name.aliases.iter().cloned().chain(of_sources)) {
            by_alias.entry(alias).or_default().push(name);
        }
    }
    let mut bound = HashMap::new();
    // The longest come last, so that a task takes the table that names it most closely.
    let mut tables = tables.to_vec();
    tables.sort_by_key(|table| table.len());
    for table in tables {
        let meant = by_alias.get(table).map_or(&[][..], Vec::as_slice);
        let rank = |name: &TaskName| (name.full != table, name.depth);
        let best = meant.iter().map(|name| rank(name)).min();
        let nearest = meant.iter().filter(|name| Some(rank(name)) == best);
        bound.extend(nearest.map(|name| (name.full.clone(), table)));
    }
    bound
}
