//! Gives each problem of a folder its tests.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::cph;
use super::families::{SourceFamily, SourceFolder};
use super::names::{SourceKind, is_anonymous, is_anonymous_case, without_variant};
use super::store::TestStore;
use super::survey::Survey;
use crate::model::language::Languages;
use crate::model::plan::CaseHome;
use crate::problem::listing::{name_of, stem_of};

/// Sources with equal keys are variants, and have the same tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProblemKey {
    /// The sources' folder.
    pub folder: PathBuf,
    family: SourceFamily,
    /// The address that CPH saved, where sources of one name are for different problems.
    address: Option<String>,
    gets_unnamed: bool,
}

impl ProblemKey {
    /// Naming a source on the command line may give it more tests, and leaves its problem the same.
    pub fn without_unnamed(&self) -> Self {
        Self {
            gets_unnamed: false,
            ..self.clone()
        }
    }

    fn is_numbered(&self) -> bool {
        matches!(&self.family, SourceFamily::Named(name) if is_anonymous(name))
    }

    /// All that holds the problem's tests, with the files that state the strongest rules first.
    fn stores_in(&self, folder: &SourceFolder) -> Vec<TestStore> {
        let probs = cph::choose(
            &folder.probs(&self.family),
            &self.folder,
            self.address.as_deref(),
        );
        let mut stores = Vec::from_iter(probs.into_iter().map(TestStore::Cph));
        stores.extend(folder.named(&self.family).cloned());
        // A suite says itself which files of the folder beside it are cases.
        let suites = (stores.iter()).filter(|store| matches!(store, TestStore::Compete(_)));
        let of_suites = Vec::from_iter(suites.map(|suite| suite.path().with_extension("")));
        stores.retain(|store| !of_suites.iter().any(|folder| folder == store.path()));
        if self.family == SourceFamily::Folder {
            stores.extend_from_slice(&folder.survey.tests.of_folder);
        }
        if self.gets_unnamed {
            stores.extend_from_slice(&folder.survey.tests.unnamed);
        }
        stores
    }
}

/// What lies around the sources of one problem.
#[derive(Clone, Debug)]
pub struct OwnTests {
    pub key: ProblemKey,
    /// The folder that holds the problem.
    pub home: PathBuf,
    /// Absent when the problem is the folder's own.
    pub name: Option<String>,
    /// Where a new test must lie to be found.
    pub new_cases: CaseHome,
    pub stores: Vec<TestStore>,
    /// Files that bear the problem's name, but may be another problem's.
    pub doubtful: Vec<PathBuf>,
    pub searched: Vec<PathBuf>,
}

impl OwnTests {
    /// Whether the problem's name has an extension, which it needs where a source of the same stem is for another problem.
    pub fn is_named_by_file(&self) -> bool {
        self.key.address.is_some()
    }
}

/// The entries of a folder that bear one source's name, and those that bear its neighbours'.
#[derive(Clone, Debug)]
pub struct Share {
    pub owner: String,
    pub owned: HashSet<PathBuf>,
    pub others: BTreeSet<PathBuf>,
}

/// Lists each folder once, however many sources it holds. It goes by names, so it cannot fail.
pub struct Finder<'a> {
    languages: &'a Languages,
    folders: HashMap<PathBuf, SourceFolder>,
}

impl<'a> Finder<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        let folders = HashMap::new();
        Self { languages, folders }
    }

    pub fn key(&mut self, source: &Path, is_asked_for: bool) -> ProblemKey {
        let (folder, stem) = (self.folder_of(source), stem_of(source));
        let gets_unnamed = folder.gives_unnamed_to(&stem, is_asked_for);
        let family = match folder.family(&stem) {
            family if gets_unnamed && folder.is_one_more_attempt(&family) => SourceFamily::Folder,
            family => family,
        };
        ProblemKey {
            folder: source.parent().unwrap_or(source).to_owned(),
            address: cph::distinct_address(&folder.probs(&family), source),
            family,
            gets_unnamed,
        }
    }

    /// `source` may be any source that has the key.
    pub fn tests(&mut self, key: ProblemKey, source: &Path) -> OwnTests {
        let folder = self.folder_of(source);
        let stores = key.stores_in(folder);
        let taken = HashSet::<_>::from_iter(stores.iter().map(TestStore::path));
        let doubtful =
            (folder.doubtful(&key.family)).filter(|path| !taken.contains(path.as_path()));
        let name = match &key.family {
            _ if key.address.is_some() => Some(name_of(source)),
            SourceFamily::Folder => None,
            SourceFamily::Named(name) => Some(name.clone()),
        };
        let new_cases = match stores
            .iter()
            .find(|store| matches!(store, TestStore::Folder(_)))
        {
            Some(read_whole) => CaseHome::folder(read_whole.path().to_owned()),
            None => CaseHome {
                owner: Some(folder.base(&stem_of(source)).to_owned()),
                ..CaseHome::folder(key.folder.clone())
            },
        };
        OwnTests {
            home: folder.survey.home.clone(),
            doubtful: doubtful.cloned().collect(),
            searched: folder.survey.tests.searched.clone(),
            key,
            name,
            new_cases,
            stores,
        }
    }

    pub fn find(&mut self, source: &Path, is_asked_for: bool) -> OwnTests {
        let key = self.key(source, is_asked_for);
        self.tests(key, source)
    }

    /// All that looks like a test in the folder of these problems, less what plainly bears the name of
    /// some other problem. Whatever the problems have taken is still among it.
    pub fn unassigned(&self, problems: &[ProblemKey]) -> Vec<PathBuf> {
        let Some(first) = problems.first() else {
            return Vec::new();
        };
        let Survey { sources, tests, .. } = &self.folders[&first.folder].survey;
        // `main.cpp` may be for any problem, and `1.in` may be anyone's unless problems go by numbers.
        let may_own_any = problems
            .iter()
            .any(|key| key.family == SourceFamily::Folder);
        let may_own_numbers = !problems.iter().all(ProblemKey::is_numbered);
        let is_open = |stem: &str| {
            may_own_any
                || may_own_numbers && is_anonymous(stem)
                || sources.kind(without_variant(stem)) != SourceKind::Problem
        };
        let named = tests.named.iter().filter(|(stem, _)| is_open(stem));
        let stores = (named.flat_map(|(_, stores)| stores))
            .chain(&tests.of_folder)
            .chain(&tests.unnamed)
            .filter(|store| store.holds_inputs());
        let doubtful = tests.doubtful.iter().filter(|(stem, _)| is_open(stem));
        let mut paths = Vec::from_iter(stores.map(|store| store.path().to_owned()));
        paths.extend_from_slice(&tests.strays);
        paths.extend(doubtful.flat_map(|(_, files)| files.clone()));
        alphanumeric_sort::sort_path_slice(&mut paths);
        paths.dedup();
        paths
    }

    /// The first of the tests beside a source that bear no source's name.
    pub fn first_unnamed(&mut self, source: &Path) -> Option<PathBuf> {
        let first = self.folder_of(source).survey.tests.unnamed.first();
        first.map(|store| store.path().to_owned())
    }

    /// A person who names a source and a case has said whose that case is.
    pub fn add_named(&mut self, source: &Path, names: &[String], tests: &mut OwnTests) {
        for half in self.folder_of(source).survey.unowned(names) {
            if !(tests.stores.iter()).any(|store| half.path.starts_with(store.path())) {
                tests.stores.push(TestStore::File(half));
            }
        }
    }

    /// How a folder that was given for `source` is divided, if some of it bears that source's name.
    pub fn share_of(&mut self, source: &Path, cases: &Path) -> Option<Share> {
        let folder = self.folder_of(source);
        let family = folder.family(&stem_of(source));
        let mut owners = folder.survey.owners_in(cases);
        // A download's `2.in` is no test of `2.cpp`, unless the two lie side by side.
        if source.parent() != Some(cases) {
            owners.retain(|(_, path)| path.is_dir() || !is_anonymous_case(&name_of(path)));
        }
        let (owned, others): (Vec<_>, Vec<_>) =
            (owners.into_iter()).partition(|(owner, _)| folder.family(owner) == family);
        // A test that is named for `brute.cpp` is one of the problem at hand.
        let others =
            (others.into_iter()).filter(|(owner, _)| SourceKind::of(owner) == SourceKind::Problem);
        Some(Share {
            owner: owned.first()?.0.clone(),
            owned: owned.into_iter().map(|(_, path)| path).collect(),
            others: others.map(|(_, path)| path).collect(),
        })
    }

    fn folder_of(&mut self, source: &Path) -> &SourceFolder {
        let folder = source.parent().unwrap_or(source);
        let entry = self.folders.entry(folder.to_owned());
        entry.or_insert_with(|| SourceFolder::new(Survey::of(folder, self.languages)))
    }
}
