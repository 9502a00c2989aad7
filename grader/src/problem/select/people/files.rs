//! Gives each of the people's files its task, or mentions that it is not judged.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::names::{TaskNames, words};
use super::search::Asked;
use crate::base::text::a_few;
use crate::model::language::{Languages, is_header};
use crate::model::plan::{Diagnostics, People};
use crate::problem::beside::{SourceKind, is_never_searched};
use crate::problem::cases::is_litter;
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
pub struct Assigned {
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
    pub fn are_named_for(&self, tasks: &TaskNames) -> bool {
        let with_sources = || {
            self.folders
                .iter()
                .filter(|folder| !folder.sources.is_empty())
        };
        let naming = with_sources().filter(|folder| {
            (folder.sources.iter()).any(|source| tasks.named_by(source, folder.home).is_some())
        });
        2 * naming.count() >= with_sources().count()
    }

    /// Standings would be false if the solutions to several problems were judged on one's cases.
    pub fn check_one_problem(&self) -> Result<()> {
        let mut solvers = BTreeMap::<_, HashSet<_>>::new();
        for folder in &self.folders {
            let modules = modules_among(&folder.sources);
            let sources = folder
                .sources
                .iter()
                .filter(|source| !modules.contains(*source));
            let stems = sources.map(|source| stem_of(source));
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

    pub fn assign(
        self,
        tasks: &TaskNames,
        wanted: Wanted,
        diagnostics: &mut Diagnostics,
    ) -> Assigned {
        let mut assigned = Assigned::default();
        // Hundreds of people may have a source for a task that has no cases, and one note serves them all.
        let mut strays_by_name = BTreeMap::<_, Vec<_>>::new();
        for Folder {
            home,
            sources,
            mut others,
        } in self.folders
        {
            let (has_sources, mut solved, mut strays) =
                (!sources.is_empty(), HashSet::new(), Vec::new());
            let modules = modules_among(&sources);
            for source in sources {
                let is_named = self.named.contains(&source);
                let task = tasks.of_file(&source, home);
                let is_judged = match wanted {
                    Wanted::OfTasks => task.is_some(),
                    Wanted::OfProblem(problem) => {
                        is_named || problem.of_file(&source, home).is_some()
                    }
                    Wanted::All => is_named || !modules.contains(&source),
                };
                if is_judged {
                    solved.extend(task);
                    assigned.handed_in.insert(source, task.map(str::to_owned));
                } else if matches!(wanted, Wanted::All) {
                    assigned.passed_over.insert(source);
                } else if !is_named || self.named.len() > 1 {
                    // A source that is named alone may yet be judged on the tests beside it.
                    strays.push(source);
                }
            }
            assigned
                .passed_over
                .extend(strays.iter().chain(&others).cloned());
            for stray in strays {
                strays_by_name
                    .entry(stem_of(&stray).to_lowercase())
                    .or_default()
                    .push(stray);
            }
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
        for strays in strays_by_name.into_values() {
            diagnostics.pass_over(strays, |files| {
                format!("not judged, as the name matches no task: {files}")
            });
        }
        assigned
    }
}

/// Where all are solving one problem, a source beside a `main` in its language is a part of that.
fn modules_among(sources: &[PathBuf]) -> HashSet<PathBuf> {
    let place = |source: &PathBuf| {
        source
            .with_file_name("main")
            .with_extension(source.extension().unwrap_or_default())
    };
    let mains = sources
        .iter()
        .filter(|source| stem_of(source).eq_ignore_ascii_case("main"));
    let places = HashSet::<_>::from_iter(mains.map(place));
    let is_module = |source: &&PathBuf| {
        places.contains(&place(source)) && SourceKind::of(&stem_of(source)) != SourceKind::Plain
    };
    sources.iter().filter(is_module).cloned().collect()
}

/// A judge.toml or a Cargo.toml in a person's folder means nothing, so all of the folder is listed. A
/// task may be called `target`, so even such a folder's own files are listed, though nothing deeper.
pub fn files_in(home: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(home)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let is_listed = |entry: &DirEntry| {
        let is_too_deep = entry.depth() > 1 && entry.path().parent().is_some_and(is_never_searched);
        !(is_litter(&name_of(entry.path())) || is_too_deep && entry.file_type().is_dir())
    };
    let entries = walk.filter_entry(is_listed).flatten();
    entries
        .map(|entry| entry.into_path())
        .filter(|path| path.is_file())
        .collect()
}
