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
use crate::problem::markers::{RootKind, person_in};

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
        let jurys: &[&str] = match project.kind {
            RootKind::Folders => &["solutions"],
            RootKind::Package(_) => &["solutions", "submissions", "sol"],
            RootKind::None => &[],
        };
        sources.retain(|source| {
            !jurys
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
            let is_known = source
                .ancestors()
                .any(|class| whole_classes.contains(class));
            match (!is_known).then(|| self.classes.named(source)) {
                Some(Some(class)) => _ = whole_classes.insert(class),
                Some(None) => unnamed.push(source.clone()),
                None => {}
            }
        }
        let around = self.with_neighbours(&unnamed)?;
        let classes = self.classes.inferred(&around);
        for source in &unnamed {
            let Some(&class) = classes.get(&**source) else {
                continue;
            };
            // Not every folder in the root, in the home folder or in /tmp is a person's.
            let is_looked_through = self.asked.has_in_folder(class) || self.is_surveyed(class);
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
            let folders = entries(class)?.into_iter().map(|(_, path)| path);
            let (links, folders): (Vec<_>, Vec<_>) =
                (folders.filter(|path| path.is_dir())).partition(|path| path.is_symlink());
            homes.extend(folders);
            if self.asked.has_in_folder(class) {
                diagnostics.pass_over(links, |links| {
                    format!("a link to a folder is not taken for a person: {links}")
                });
            }
        }
        homes.retain(|home| !is_library(home));
        Ok(with_names(homes))
    }

    /// Adds the sources around those that are named, so that a person's solution is kept from the
    /// others' even when it is run alone.
    fn with_neighbours(&self, sources: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let root = &self.classes.project.root;
        let tops = (sources.iter())
            .filter(|source| self.is_surveyed(source) && self.classes.task_of(source).is_some())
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

    /// With `--cases`, the names of the sources that were not asked for say nothing.
    fn is_surveyed(&self, path: &Path) -> bool {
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
    let mut bearers = HashMap::<_, usize>::new();
    for name in homes.iter().flat_map(|home| BTreeSet::from(names_of(home))) {
        *bearers.entry(name).or_default() += 1;
    }
    let named = |home: PathBuf| {
        let name = names_of(&home).into_iter().find(|name| bearers[name] == 1);
        let name = name.unwrap_or_else(|| typed(&home));
        (home, name)
    };
    People(homes.into_iter().map(named).collect())
}
