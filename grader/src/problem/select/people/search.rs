//! Finds the people whose folders the command line leads to.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::classes::{Classes, is_library};
use crate::base::text::typed;
use crate::model::plan::{Diagnostics, People};
use crate::os::Cancel;
use crate::problem::beside::{self, Reach};
use crate::problem::listing::{entries, name_of};
use crate::problem::markers::{RootKind, files_folder, person_in};

/// The paths that a command is about.
#[derive(Default)]
pub struct Asked {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

pub struct PeopleSearch<'a> {
    pub classes: Classes<'a>,
    pub asked: &'a Asked,
    pub cancel: &'a Cancel,
}

impl Asked {
    pub fn has_in_folder(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }
}

impl PeopleSearch<'_> {
    /// The sources that are named, and those in the folders that are.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        let project = self.classes.project;
        let mut sources = self.asked.files.clone();
        for folder in &self.asked.folders {
            sources.extend(self.sources_below(folder)?);
        }
        let solution_folders: &[&str] = match project.kind {
            RootKind::Folders => &["solutions"],
            RootKind::Package(_) => &["solutions", "submissions", "sol"],
            RootKind::None => &[],
        };
        sources.retain(|source| {
            !solution_folders
                .iter()
                .any(|folder| source.starts_with(project.root.join(folder)))
        });
        Ok(sources)
    }

    pub fn people(&self, sources: &[PathBuf], diagnostics: &mut Diagnostics) -> Result<People> {
        let root = &self.classes.project.root;
        let (mut whole_classes, mut homes, mut unnamed) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for source in sources {
            if source
                .ancestors()
                .any(|class| whole_classes.contains(class))
            {
                continue;
            }
            match self.classes.named(source) {
                Some(class) => _ = whole_classes.insert(class),
                None => unnamed.push(source.clone()),
            }
        }
        let around = self.with_neighbours(&unnamed)?;
        let classes = self.classes.inferred(&around);
        for source in &unnamed {
            let Some(&class) = classes.get(&**source) else {
                continue;
            };
            // Not every folder in the root, in the home folder or in /tmp is a person's.
            let is_looked_through = self.asked.has_in_folder(class) || self.may_look_around(class);
            if is_looked_through && !root.starts_with(class) {
                whole_classes.insert(class);
            } else if self.classes.task_of(source).is_some() {
                let is_in_class = |folder: &&Path| folder.parent() == Some(class);
                let named = self.asked.folders.iter().map(PathBuf::as_path);
                let folders = source.ancestors().chain(named).filter(is_in_class);
                homes.extend(folders.map(Path::to_owned));
            }
        }
        for class in whole_classes {
            let folders = self.folders_in(class, diagnostics)?;
            let groups = self.classes.groups(&folders, &self.sources_below(class)?);
            homes.extend(folders);
            for group in groups {
                homes.remove(&group);
                homes.extend(self.folders_in(&group, diagnostics)?);
            }
        }
        let is_spare = |home: &Path| files_folder(home).is_some_and(|files| files.is_dir());
        homes.retain(|home| !is_spare(home));
        let (mut libraries, homes): (BTreeSet<_>, _) =
            homes.into_iter().partition(|home| is_library(home));
        libraries.retain(|folder| self.asked.has_in_folder(folder) && self.has_solution(folder));
        diagnostics.pass_over(Vec::from_iter(libraries), |folders| {
            format!(
                "the name is not taken for a person's, so rename the folder to judge it: {folders}"
            )
        });
        Ok(with_names(homes))
    }

    fn has_solution(&self, folder: &Path) -> bool {
        let (languages, tasks) = (&self.classes.project.config.languages, self.classes.tasks);
        let is_solution = |(_, file): &(String, PathBuf)| {
            languages.of_file(file).is_some() && tasks.named_by(file, folder).is_some()
        };
        entries(folder).unwrap_or_default().iter().any(is_solution)
    }

    fn folders_in(&self, class: &Path, diagnostics: &mut Diagnostics) -> Result<Vec<PathBuf>> {
        let paths = entries(class)?.into_iter().map(|(_, path)| path);
        let (links, folders): (Vec<_>, Vec<_>) =
            (paths.filter(|path| path.is_dir())).partition(|path| path.is_symlink());
        if self.asked.has_in_folder(class) {
            diagnostics.pass_over(links, |links| {
                format!("a link to a folder is not taken for a person: {links}")
            });
        }
        Ok(folders)
    }

    /// Adds the sources around those that are named, so that a person's solution is kept from the
    /// others' even when it is run alone.
    fn with_neighbours(&self, sources: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let root = &self.classes.project.root;
        let tops = (sources.iter())
            .filter(|source| self.may_look_around(source) && self.classes.task_of(source).is_some())
            .filter_map(|source| {
                source
                    .ancestors()
                    .skip(2)
                    .find(|top| top.parent() == Some(root))
            });
        let mut all = sources.to_vec();
        for top in BTreeSet::from_iter(tops) {
            if !self.asked.has_in_folder(top) {
                all.extend(self.sources_below(top)?);
            }
        }
        Ok(all)
    }

    /// With `--cases`, any source counts as a solution to the one problem, so sources that nobody asked
    /// for would make a class of any folder.
    fn may_look_around(&self, path: &Path) -> bool {
        !self.classes.has_one_problem && path.starts_with(&self.classes.project.root)
    }

    fn sources_below(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let languages = &self.classes.project.config.languages;
        Ok(beside::contents(folder, Reach::AllBelow, languages, self.cancel)?.sources)
    }
}

/// People of one name are told apart by their folders.
fn with_names(homes: BTreeSet<PathBuf>) -> People {
    let names_of = |home: &Path| [person_in(&name_of(home)).to_owned(), name_of(home)];
    let mut uses = HashMap::<_, usize>::new();
    for name in homes.iter().flat_map(|home| BTreeSet::from(names_of(home))) {
        *uses.entry(name).or_default() += 1;
    }
    let named = |(home, number): (PathBuf, usize)| {
        let name = names_of(&home).into_iter().find(|name| uses[name] == 1);
        let name = name.unwrap_or_else(|| match home.to_str() {
            Some(_) => typed(&home),
            // Two names that are not Unicode may be shown alike.
            None => format!("{} ({number})", name_of(&home)),
        });
        (home, name)
    };
    People(homes.into_iter().zip(1..).map(named).collect())
}
