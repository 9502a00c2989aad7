//! Finds a source's own tests around it, as editors, downloaders and people leave them.
//!
//! A [`Finder`] goes by names alone, so it is cheap and cannot fail. [`read`] opens only what
//! belongs to the sources that are to be judged.

mod compete;
mod cph;
mod names;
mod read;
mod survey;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::cases::CaseFile;
use crate::model::language::Languages;
use crate::model::plan::CaseHome;
pub use names::{Sort, is_letter, without_variant};
pub use read::{Tests, read};
use survey::Survey;
pub use walk::sources_below;

/// Something that holds tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Store {
    File(CaseFile),
    Folder(PathBuf),
    Zip(PathBuf),
    /// A `.prob` file of the editor extension CPH.
    Cph(PathBuf),
    /// A `.yml` file of cargo-compete.
    Compete(PathBuf),
}

impl Store {
    pub fn path(&self) -> &Path {
        match self {
            Self::File(file) => &file.path,
            Self::Folder(path) | Self::Zip(path) | Self::Cph(path) | Self::Compete(path) => path,
        }
    }
}

/// What lies around one source.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// What to call its problem.
    pub name: String,
    /// The folder that holds the problem.
    pub home: PathBuf,
    /// Where a test that bears its name would lie.
    pub beside: CaseHome,
    pub stores: Vec<Store>,
    /// Files that look like its tests, but may be another problem's.
    pub doubtful: Vec<PathBuf>,
    /// Tests named for no source, which it does not get since it shares the folder.
    pub contested: Option<PathBuf>,
    pub searched: Vec<PathBuf>,
}

/// Lists each folder once, however many sources it holds.
pub struct Finder<'a> {
    languages: &'a Languages,
    surveys: HashMap<PathBuf, Survey>,
}

impl<'a> Finder<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        let surveys = HashMap::new();
        Self { languages, surveys }
    }

    /// A source that nobody asked for must be plainly a solution to get tests that lack its name.
    pub fn find(&mut self, source: &Path, is_asked_for: bool) -> Found {
        let (survey, stem) = (self.survey(source), stem_of(source));
        let named = |stem: &str| survey.named_for(stem, source);
        let (mut owner, mut stores) = (&*stem, named(&stem));
        if stores.is_empty() {
            owner = without_variant(&stem);
            stores = named(owner);
        }
        let is_plain = survey.sort(owner) != Sort::Problem;
        let takes_folders_name = is_plain || stores.is_empty() && survey.has_plain_source();
        let gets_unnamed = match survey.sort(owner) {
            Sort::Plain => true,
            Sort::Tool => is_asked_for,
            Sort::Problem => {
                !survey.has_problem_besides(owner) && (is_asked_for || !survey.has_plain_source())
            }
        };
        let unnamed = survey.unnamed.iter().cloned();
        stores.extend(unnamed.filter(|_| gets_unnamed));
        let contested = survey.unnamed.first().filter(|_| !gets_unnamed);
        Found {
            name: match takes_folders_name {
                true => survey.name.clone(),
                false => owner.to_owned(),
            },
            home: survey.home.clone(),
            beside: CaseHome {
                folder: source.parent().unwrap_or(source).to_owned(),
                owner: Some(owner.to_owned()),
            },
            stores,
            doubtful: survey.doubtful.get(owner).cloned().unwrap_or_default(),
            contested: contested.map(|store| store.path().to_owned()),
            searched: survey.searched.clone(),
        }
    }

    /// A person who names a source and a case has said whose that case is.
    pub fn add_named(&mut self, source: &Path, names: &[String], found: &mut Found) {
        for half in self.survey(source).unowned(names) {
            found.doubtful.retain(|path| *path != half.path);
            if !(found.stores.iter()).any(|own| half.path.starts_with(own.path())) {
                found.stores.push(Store::File(half));
            }
        }
    }

    /// How a folder that was given for `source` is divided, if some of it bears that source's name.
    pub fn share_of(&mut self, source: &Path, folder: &Path) -> Option<Share> {
        let stem = stem_of(source);
        let (own, others): (Vec<_>, Vec<_>) = (self.survey(source).owners_in(folder).into_iter())
            .partition(|(owner, _)| *owner == stem || owner == without_variant(&stem));
        // A test that is named for `brute.cpp` is one of the problem at hand.
        let others = (others.into_iter()).filter(|(owner, _)| Sort::of(owner) == Sort::Problem);
        Some(Share {
            owner: own.first()?.0.clone(),
            own: own.into_iter().map(|(_, path)| path).collect(),
            others: others.map(|(_, path)| path).collect(),
        })
    }

    fn survey(&mut self, source: &Path) -> &Survey {
        let folder = source.parent().unwrap_or(source);
        let entry = self.surveys.entry(folder.to_owned());
        entry.or_insert_with(|| Survey::of(folder, self.languages))
    }
}

/// The entries of a folder that bear one source's name, and those that bear its neighbours'.
#[derive(Clone, Debug)]
pub struct Share {
    pub owner: String,
    pub own: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
