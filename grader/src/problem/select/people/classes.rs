//! Tells which folders are people's.
//!
//! A class is a folder with a folder for each person. Its name may say so. Otherwise most of its
//! folders must solve a task that another of them solves too, which the contests of an archive do not.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::names::{TaskNames, words};
use crate::problem::beside::{SourceKind, is_never_searched, is_test_folder, looks_like_test};
use crate::problem::listing::{entries, name_of, stem_of};
use crate::problem::markers::persons_folder;
use crate::problem::project::Project;

/// What a whole class may share.
const LIBRARY_NAMES: &str = "common include lib library libs shared util utils";
/// How the names begin by which one person sorts their own sources.
const SORTING_WORDS: &str = "abc ac accepted agc ahc arc archive attempt backup bad bronze contest \
    correct day div gold good partially platinum practice round run silver solutions src time try \
    upsolve v version week wrong";

/// For each folder of a possible class, the tasks that it solves.
type Solved<'a> = BTreeMap<&'a Path, BTreeSet<&'a str>>;

pub struct Classes<'a> {
    pub project: &'a Project,
    pub tasks: &'a TaskNames<'a>,
    /// All the sources are for one problem, whatever their names.
    pub has_one_problem: bool,
}

impl Classes<'_> {
    /// The class that a path lies in, if a folder's name says that there is one.
    pub fn named<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let class = persons_folder(path, &self.project.root)?.parent();
        class.filter(|class| !self.is_sorted_by_task(class))
    }

    /// The class of each of the sources that seems to be in one.
    pub fn inferred<'p>(&self, sources: &'p [PathBuf]) -> HashMap<&'p Path, &'p Path> {
        let sizes = self.sizes(sources);
        let class_of = |source: &'p PathBuf| {
            let classes = self.possible_places(source).map(|(class, _)| class);
            let best = (classes.filter(|class| sizes.contains_key(class)))
                .max_by_key(|class| (sizes[class], *class != self.project.root));
            Some((source.as_path(), best?))
        };
        sources.iter().filter_map(class_of).collect()
    }

    /// Those of a class's `folders` that hold people, as `10A` does in `students/10A/ada`. There are
    /// none unless at least half of the folders seem to be classes themselves.
    pub fn groups(&self, folders: &[PathBuf], sources: &[PathBuf]) -> Vec<PathBuf> {
        let sizes = self.sizes(sources);
        let mut groups = folders.to_vec();
        groups.retain(|folder| !is_library(folder));
        let classes = groups
            .iter()
            .filter(|folder| sizes.contains_key(&***folder));
        let are_groups = 2 * classes.count() >= groups.len();
        let with_sources = HashSet::<_>::from_iter(sources.iter().filter_map(|file| file.parent()));
        groups.retain(|folder| are_groups && !with_sources.contains(&**folder));
        groups
    }

    /// Each folder that seems to be a class, with the number of people who show that.
    fn sizes<'p>(&self, sources: &'p [PathBuf]) -> HashMap<&'p Path, usize> {
        let (mut solved, mut has_own_tests) = (HashMap::<_, Solved>::new(), HashMap::new());
        for source in sources {
            let folder = source.parent().unwrap_or(source);
            let task = self
                .task_of(source)
                .filter(|_| !*(has_own_tests.entry(folder)).or_insert_with(|| holds_tests(folder)));
            for (class, home) in self.possible_places(source) {
                solved
                    .entry(class)
                    .or_default()
                    .entry(home)
                    .or_default()
                    .extend(task);
            }
        }
        let size = |(&class, solved)| Some((class, self.size_of_class(solved)?));
        solved.iter().filter_map(size).collect()
    }

    pub fn task_of(&self, source: &Path) -> Option<&str> {
        match self.has_one_problem {
            true => Some(""),
            false => (self.tasks.mentioned_in(&stem_of(source), ""))
                .or_else(|| self.tasks.called(&name_of(source.parent()?))),
        }
    }

    /// Each folder that could be the source's class, from the nearest, with the person's folder in it.
    fn possible_places<'p>(&self, source: &'p Path) -> impl Iterator<Item = (&'p Path, &'p Path)> {
        let homes = source.ancestors().skip(1);
        (homes.take_while(|home| !self.project.root.starts_with(home)))
            .filter_map(|home| Some((home.parent()?, home)))
    }

    /// How many of the folders share a task with another, if they are enough to make a class.
    fn size_of_class(&self, solved: &Solved) -> Option<usize> {
        let people = Vec::from_iter(
            (solved.iter()).filter(|(home, tasks)| !tasks.is_empty() && self.may_be_person(home)),
        );
        let mut solvers = HashMap::<_, usize>::new();
        for task in people.iter().flat_map(|(_, tasks)| *tasks) {
            *solvers.entry(task).or_default() += 1;
        }
        let shares = |tasks: &BTreeSet<&str>| tasks.iter().any(|task| solvers[task] > 1);
        let size = people.iter().filter(|(_, tasks)| shares(tasks)).count();
        (size >= 2 && 2 * size >= solved.len()).then_some(size)
    }

    /// Only a sign of a class: once there is one, a person may well be called Pascal.
    fn may_be_person(&self, home: &Path) -> bool {
        let (name, languages) = (name_of(home).to_lowercase(), &self.project.config.languages);
        let first = words(&name).into_iter().next().unwrap_or_default();
        let first = first.trim_end_matches(|letter: char| letter.is_ascii_digit());
        // `C01` is a person's number, and no language.
        let is_numbered = first.len() == 1 && name.ends_with(|last: char| last.is_ascii_digit());
        let language = languages.named(first).or(languages.with_extension(&name));
        !is_among(SORTING_WORDS, first)
            && SourceKind::of(&name) == SourceKind::Problem
            && (language.is_none() || is_numbered)
            && self.tasks.called(&name).is_none()
            && !is_library(home)
            && !home.join("Cargo.toml").exists()
    }

    /// As in `students/<task>/<name>.cpp`.
    fn is_sorted_by_task(&self, class: &Path) -> bool {
        let folders = entries(class).unwrap_or_default().into_iter();
        let mut folders = folders.filter(|(_, path)| path.is_dir());
        folders.all(|(name, _)| self.tasks.called(&name).is_some())
    }
}

/// Whether a folder in a class is nobody's.
pub fn is_library(folder: &Path) -> bool {
    is_among(LIBRARY_NAMES, &name_of(folder).to_lowercase()) || is_never_searched(folder)
}

/// A source with tests of its own may be for another problem of the same name.
fn holds_tests(folder: &Path) -> bool {
    let is_test = |(name, path): &(String, PathBuf)| is_test_folder(name) || looks_like_test(path);
    folder.join(".cph").exists() || entries(folder).unwrap_or_default().iter().any(is_test)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
