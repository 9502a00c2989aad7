//! Divides the sources of a folder into problems, and gives each problem its tests.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::cph;
use super::names::{SourceKind, is_anonymous, is_other_attempt, without_variant};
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
    pub gets_unnamed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum SourceFamily {
    /// Sources such as `main.cpp` and `brute.py`, which solve the problem that the folder is for.
    Folder,
    /// Sources such as `A.cpp` and `A_v2.py`, which bear their problem's name.
    Named(String),
}

impl ProblemKey {
    /// Naming a source on the command line may give it more tests, and leaves its problem the same.
    pub fn without_unnamed(&self) -> Self {
        Self {
            gets_unnamed: false,
            ..self.clone()
        }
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

struct SourceFolder {
    survey: Survey,
    /// The names of sources that tests bear, by the problem that each name stands for.
    families: HashMap<SourceFamily, BTreeSet<String>>,
    /// Sources such as `sol1` and `sol2` have tests of their own, and so are not one problem's.
    has_rival_plain_sources: bool,
}

impl<'a> Finder<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        let folders = HashMap::new();
        Self { languages, folders }
    }

    /// A source that nobody asked for must be plainly a solution to get tests that lack its name.
    pub fn key(&mut self, source: &Path, is_asked_for: bool) -> ProblemKey {
        let (folder, stem) = (self.folder_of(source), stem_of(source));
        let (survey, mut family) = (&folder.survey, folder.family(&stem));
        let gets_unnamed = match survey.kind(without_variant(&stem)) {
            SourceKind::Plain => true,
            SourceKind::Tool => is_asked_for,
            SourceKind::Problem => {
                !survey.has_problem_besides(&stem) && (is_asked_for || !survey.has_plain_source)
            }
        };
        let is_one_more_attempt = survey.has_plain_source && !survey.unnamed.is_empty();
        if gets_unnamed
            && is_one_more_attempt
            && folder.named(&family).next().is_none()
            && folder.probs(&family).is_empty()
        {
            family = SourceFamily::Folder;
        }
        ProblemKey {
            folder: source.parent().unwrap_or(source).to_owned(),
            address: cph::distinct_address(&folder.probs(&family), source),
            family,
            gets_unnamed,
        }
    }

    /// `source` may be any source that has the key.
    pub fn tests(&mut self, key: ProblemKey, source: &Path) -> OwnTests {
        let (folder, stem) = (self.folder_of(source), stem_of(source));
        let survey = &folder.survey;
        let probs = cph::choose(
            &folder.probs(&key.family),
            &key.folder,
            key.address.as_deref(),
        );
        let mut stores = Vec::from_iter(probs.into_iter().map(TestStore::Cph));
        stores.extend(folder.named(&key.family).cloned());
        // A suite says itself which files of the folder beside it are cases.
        let suites = (stores.iter()).filter(|store| matches!(store, TestStore::Compete(_)));
        let of_suites = Vec::from_iter(suites.map(|suite| suite.path().with_extension("")));
        stores.retain(|store| !of_suites.iter().any(|folder| folder == store.path()));
        if key.family == SourceFamily::Folder {
            stores.extend_from_slice(&survey.of_folder);
        }
        if key.gets_unnamed {
            stores.extend_from_slice(&survey.unnamed);
        }

        let taken = HashSet::<_>::from_iter(stores.iter().map(TestStore::path));
        let doubtful = folder
            .stems(&key.family)
            .filter_map(|stem| survey.doubtful.get(stem));
        let doubtful = doubtful
            .flatten()
            .filter(|path| !taken.contains(path.as_path()));
        let read_whole = stores
            .iter()
            .find(|store| matches!(store, TestStore::Folder(_)));
        let name = match &key.family {
            _ if key.address.is_some() => Some(name_of(source)),
            SourceFamily::Folder => None,
            SourceFamily::Named(name) => Some(name.clone()),
        };
        OwnTests {
            new_cases: CaseHome {
                folder: read_whole.map_or(&*key.folder, TestStore::path).to_owned(),
                owner: read_whole.is_none().then(|| folder.base(&stem).to_owned()),
                is_apart: false,
            },
            home: survey.home.clone(),
            doubtful: doubtful.cloned().collect(),
            searched: survey.searched.clone(),
            key,
            name,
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
        let Some(survey) = problems
            .first()
            .map(|key| &self.folders[&key.folder].survey)
        else {
            return Vec::new();
        };
        // `main.cpp` may be for any problem, and `1.in` may be anyone's unless problems go by numbers.
        let may_own_any = problems
            .iter()
            .any(|key| key.family == SourceFamily::Folder);
        let is_numbered = |key: &ProblemKey| matches!(&key.family, SourceFamily::Named(name) if is_anonymous(name));
        let may_own_numbers = !problems.iter().all(is_numbered);
        let is_open = |stem: &str| {
            may_own_any
                || may_own_numbers && is_anonymous(stem)
                || survey.kind(without_variant(stem)) != SourceKind::Problem
        };
        let open = survey.named.iter().filter(|(stem, _)| is_open(stem));
        let stores = (open.flat_map(|(_, stores)| stores))
            .chain(&survey.of_folder)
            .chain(&survey.unnamed)
            .filter(|store| store.holds_inputs());
        let mut paths = Vec::from_iter(stores.map(|store| store.path().to_owned()));
        paths.extend_from_slice(&survey.strays);
        paths.extend(
            survey
                .doubtful
                .iter()
                .filter(|(stem, _)| is_open(stem))
                .flat_map(|(_, files)| files.clone()),
        );
        alphanumeric_sort::sort_path_slice(&mut paths);
        paths.dedup();
        paths
    }

    /// The first of the tests beside a source that bear no source's name.
    pub fn first_unnamed(&mut self, source: &Path) -> Option<PathBuf> {
        let first = self.folder_of(source).survey.unnamed.first();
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
        let (owned, others): (Vec<_>, Vec<_>) = (folder.survey.owners_in(cases).into_iter())
            .partition(|(owner, _)| folder.family(owner) == family);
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

impl SourceFolder {
    fn new(survey: Survey) -> Self {
        let tested = survey.named.keys().chain(survey.probs.keys());
        let may_rival = |stem: &&str| {
            survey.kind(stem) == SourceKind::Plain
                && !is_other_attempt(stem)
                && !survey.is_folders_name(stem)
        };
        let rivals = tested
            .clone()
            .map(|stem| without_variant(stem))
            .filter(may_rival);
        let has_rival_plain_sources = HashSet::<_>::from_iter(rivals).len() > 1;
        let stems = Vec::from_iter(tested.chain(survey.doubtful.keys()).cloned());
        let mut folder = Self {
            survey,
            families: HashMap::new(),
            has_rival_plain_sources,
        };
        for stem in stems {
            let family = folder.family(&stem);
            folder.families.entry(family).or_default().insert(stem);
        }
        folder
    }

    fn has_tests(&self, stem: &str) -> bool {
        self.survey.named.contains_key(stem) || self.survey.probs.contains_key(stem)
    }

    /// `year_new` is a problem of its own if it has tests, and nothing is called `year`.
    fn base<'s>(&self, stem: &'s str) -> &'s str {
        let base = without_variant(stem);
        let is_there = self.survey.sources.contains(base) || self.has_tests(base);
        if is_there || !self.has_tests(stem) {
            base
        } else {
            stem
        }
    }

    fn family(&self, stem: &str) -> SourceFamily {
        let base = self.base(stem);
        let is_rival = self.has_rival_plain_sources && self.has_tests(base);
        match self.survey.kind(base) {
            SourceKind::Plain if !is_rival || self.survey.is_folders_name(base) => {
                SourceFamily::Folder
            }
            _ => SourceFamily::Named(base.to_owned()),
        }
    }

    fn stems(&self, family: &SourceFamily) -> impl Iterator<Item = &String> {
        self.families.get(family).into_iter().flatten()
    }

    fn named(&self, family: &SourceFamily) -> impl Iterator<Item = &TestStore> {
        (self
            .stems(family)
            .filter_map(|stem| self.survey.named.get(stem)))
        .flatten()
    }

    fn probs(&self, family: &SourceFamily) -> Vec<&Path> {
        let probs = self
            .stems(family)
            .filter_map(|stem| self.survey.probs.get(stem));
        probs.flatten().map(PathBuf::as_path).collect()
    }
}
