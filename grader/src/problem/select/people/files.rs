//! Gives each of the people's files its task, or mentions that it is not judged.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::names::{TaskNames, words};
use super::search::Asked;
use crate::base::text::a_few;
use crate::model::language::{Languages, is_header};
use crate::model::plan::{Diagnostics, People};
use crate::problem::beside::{SourceKind, is_never_searched};
use crate::problem::listing::{name_of, stem_of};

/// One person's files, of those that the command is about.
struct Folder<'a> {
    home: &'a Path,
    sources: Vec<PathBuf>,
    others: Vec<PathBuf>,
}

pub struct Files<'a> {
    folders: Vec<Folder<'a>>,
    named: HashSet<&'a PathBuf>,
}

/// Which of the sources are judged.
pub enum Wanted<'a> {
    /// Those that are for one of the tasks.
    OfTasks,
    /// Those that are named on the command line, and those that are named for the one problem.
    OfProblem(&'a TaskNames<'a>),
    All,
}

#[derive(Default)]
pub struct Sorted {
    /// The sources to judge, each with the task that it is for.
    pub handed_in: BTreeMap<PathBuf, Option<String>>,
    /// The files that a note says are not judged, and the others that are no solutions.
    pub passed_over: BTreeSet<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn of(people: &'a People, asked: &'a Asked, languages: &Languages) -> Self {
        let named = HashSet::from_iter(&asked.files);
        let folder = |home: &'a PathBuf| {
            let is_wanted = |folder: &PathBuf| folder.starts_with(home) || home.starts_with(folder);
            let mut files = match asked.folders.iter().any(is_wanted) {
                true => files_in(home),
                false => Vec::new(),
            };
            files.retain(|file| asked.has_in_folder(file) && !named.contains(file));
            files.extend(
                asked
                    .files
                    .iter()
                    .filter(|file| file.starts_with(home))
                    .cloned(),
            );
            let (sources, others) = files
                .into_iter()
                .partition(|file| languages.of_file(file).is_some());
            Folder {
                home,
                sources,
                others,
            }
        };
        Self {
            folders: people.0.keys().map(folder).collect(),
            named,
        }
    }

    /// Whether at least half of the people who have sources have one that is named for a task.
    pub fn go_by(&self, tasks: &TaskNames) -> bool {
        let with_sources = || {
            self.folders
                .iter()
                .filter(|folder| !folder.sources.is_empty())
        };
        let is_named = |source: &PathBuf| tasks.mentioned_in(&stem_of(source), "").is_some();
        let naming = with_sources().filter(|folder| folder.sources.iter().any(is_named));
        2 * naming.count() >= with_sources().count()
    }

    /// Standings would be false if the solutions to several problems were judged on one's cases.
    pub fn check_one_problem(&self) -> Result<()> {
        let mut solvers = BTreeMap::<_, HashSet<_>>::new();
        for folder in &self.folders {
            let stems = folder.sources.iter().map(|source| stem_of(source));
            for stem in stems.filter(|stem| SourceKind::of(stem) == SourceKind::Problem) {
                solvers
                    .entry(words(&stem).concat())
                    .or_default()
                    .insert(folder.home);
            }
        }
        solvers.retain(|_, homes| homes.len() > 1);
        ensure!(
            solvers.len() < 2,
            "the cases are one problem's, and the sources seem to be for {}; name one problem's sources, or give each task its cases/<task>/",
            a_few(solvers.into_keys())
        );
        Ok(())
    }

    pub fn sort(self, tasks: &TaskNames, wanted: Wanted, diagnostics: &mut Diagnostics) -> Sorted {
        let mut sorted = Sorted::default();
        for Folder {
            home,
            sources,
            mut others,
        } in self.folders
        {
            let (has_sources, mut solved, mut strays) =
                (!sources.is_empty(), HashSet::new(), Vec::new());
            for source in sources {
                let is_named = self.named.contains(&source);
                let task = tasks.of_file(&source, home);
                let is_judged = match wanted {
                    Wanted::OfTasks => task.is_some(),
                    Wanted::OfProblem(problem) => {
                        is_named || problem.of_file(&source, home).is_some()
                    }
                    Wanted::All => true,
                };
                if is_judged {
                    solved.extend(task);
                    sorted.handed_in.insert(source, task.map(str::to_owned));
                } else if !is_named || self.named.len() > 1 {
                    // A source that is named alone may yet be judged on the tests beside it.
                    strays.push(source);
                }
            }
            sorted
                .passed_over
                .extend(strays.iter().chain(&others).cloned());
            diagnostics.pass_over(strays, |files| {
                format!("not judged, as the name matches no task: {files}")
            });
            // `sum.cpp.txt` or `homework.zip` may be why a submission is missing.
            others.retain(|file| {
                let task = tasks.mentioned_in(&name_of(file), "");
                !is_header(file)
                    && (!has_sources || task.is_some_and(|task| !solved.contains(task)))
            });
            diagnostics.pass_over(others, |files| {
                format!("not judged, and in no known language: {files}")
            });
        }
        sorted
    }
}

/// A judge.toml or a Cargo.toml in a person's folder means nothing, so all of the folder is listed.
pub fn files_in(home: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(home)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries = walk
        .filter_entry(|entry| !is_never_searched(entry.path()))
        .flatten();
    entries
        .map(|entry| entry.into_path())
        .filter(|path| path.is_file())
        .collect()
}
