//! Sorts what lies around one folder of sources by whose it is.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::names::{self, Claim, Sort, Stems, is_letter, without_variant};
use super::{Store, cph, name_of, stem_of};
use crate::base::streams::Content;
use crate::base::terms::BUNDLE_MARK;
use crate::model::language::Languages;
use crate::problem::cases::{self, CaseFile, Half, role_of};
use crate::problem::solutions::entries;

pub const TEST_FOLDERS: [&str; 6] = [
    "test",
    "tests",
    "testcases",
    "test_cases",
    "sample",
    "samples",
];

#[derive(Default)]
pub struct Survey {
    /// The sources' folder, or the one that holds their `src/`.
    pub home: PathBuf,
    /// That of `home`.
    pub name: String,
    /// Tests that bear no source's name.
    pub unnamed: Vec<Store>,
    pub doubtful: HashMap<String, Vec<PathBuf>>,
    pub searched: Vec<PathBuf>,
    named: HashMap<String, Vec<Store>>,
    probs: HashMap<String, Vec<PathBuf>>,
    stems: Stems,
    /// In lower case.
    problems: BTreeSet<String>,
    has_plain_source: bool,
    /// The stems of the sources that `grader bundle` wrote.
    bundles: BTreeSet<String>,
}

struct Entry {
    name: String,
    path: PathBuf,
    is_folder: bool,
}

impl Survey {
    pub fn of(folder: &Path, languages: &Languages) -> Self {
        let src = folder.parent().filter(|_| folder.ends_with("src/bin"));
        let src = src.or(Some(folder).filter(|own| own.ends_with("src")));
        let home = src.and_then(Path::parent).unwrap_or(folder);
        let mut survey = Self {
            home: home.to_owned(),
            name: Some(name_of(home))
                .filter(|name| !name.is_empty())
                .unwrap_or("root".to_owned()),
            ..Self::default()
        };
        let listing = list(folder);
        let is_source = |own: &&Entry| !own.is_folder && languages.of_file(&own.path).is_some();
        let sources = Vec::from_iter(listing.iter().filter(is_source).map(|own| own.path.clone()));
        survey.set_sources(&sources);
        survey.add_home(folder, listing);
        if home != folder {
            survey.add_home(home, list(home));
        }
        // A bundle must not take such tests from its source. Only then is it worth opening sources.
        if !survey.unnamed.is_empty() && sources.len() > 1 {
            let bundles = sources.iter().filter(|own| is_bundle(own));
            survey.bundles = bundles.map(|own| stem_of(own)).collect();
            survey.set_sources(&sources);
        }
        for (stem, prob) in cph::list(&folder.join(cph::FOLDER)) {
            survey.probs.entry(stem).or_default().push(prob);
        }
        (survey.searched).extend(Some(folder.join(cph::FOLDER)).filter(|own| own.is_dir()));
        survey
    }

    /// As [`Sort::of`], and `a/a.cpp` is as plain as `a/main.cpp`.
    pub fn sort(&self, stem: &str) -> Sort {
        match without_variant(stem).eq_ignore_ascii_case(&self.name) {
            _ if self.bundles.contains(stem) => Sort::Tool,
            true => Sort::Plain,
            false => Sort::of(stem),
        }
    }

    pub fn has_plain_source(&self) -> bool {
        self.has_plain_source
    }

    pub fn has_problem_besides(&self, stem: &str) -> bool {
        let own = without_variant(stem).to_lowercase();
        self.problems
            .iter()
            .any(|other| *other != own && !names::is_tool_of(other, &own))
    }

    pub fn named_for(&self, stem: &str, source: &Path) -> Vec<Store> {
        let prob = self
            .probs
            .get(stem)
            .and_then(|all| cph::choose(all, source));
        let named = self.named.get(stem).into_iter().flatten().cloned();
        let mut stores = Vec::from_iter(prob.map(Store::Cph).into_iter().chain(named));
        // A suite says itself which files of the folder beside it are cases.
        if let Some(suite) = stores.iter().find(|own| matches!(own, Store::Compete(_))) {
            let beside = Store::Folder(suite.path().with_extension(""));
            stores.retain(|own| *own != beside);
        }
        stores
    }

    /// The halves of the cases of these names, where no source's name is on them.
    pub fn unowned(&self, names: &[String]) -> Vec<CaseFile> {
        let folders = self.searched.iter().filter(|_| !names.is_empty());
        let halves = folders.flat_map(|folder| {
            let is_free =
                |own: &Entry| !own.is_folder && self.stems.owner(&own.name, false).is_none();
            let free = list(folder).into_iter().filter(is_free);
            free.filter_map(|own| CaseFile::below(folder, own.path))
        });
        halves.filter(|own| names.contains(&own.name)).collect()
    }

    /// The cases, and folders of them, that bear a source's name.
    pub fn owners_in(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let owned = list(folder).into_iter().filter_map(|entry| {
            match self.stems.owner(&entry.name, entry.is_folder)? {
                (owner, Claim::Case(..) | Claim::Whole) => Some((owner.to_owned(), entry.path)),
                _ => None,
            }
        });
        owned.collect()
    }

    fn set_sources(&mut self, sources: &[PathBuf]) {
        (self.stems, self.problems, self.has_plain_source) = Default::default();
        sources
            .iter()
            .for_each(|own| self.add_source(&stem_of(own)));
    }

    fn add_source(&mut self, stem: &str) {
        self.stems.add(stem);
        self.stems.add(without_variant(stem));
        match self.sort(stem) {
            Sort::Plain => self.has_plain_source = true,
            Sort::Tool => {}
            Sort::Problem => _ = self.problems.insert(without_variant(stem).to_lowercase()),
        }
    }

    fn add_home(&mut self, folder: &Path, listing: Vec<Entry>) {
        self.searched.push(folder.to_owned());
        for entry in listing {
            let Entry { name, path, .. } = &entry;
            if self.claim(&entry, false) {
                continue;
            } else if !entry.is_folder {
                let case = names::unnamed_case(name).map(|(name, role)| {
                    let path = path.clone();
                    Store::File(CaseFile { name, role, path })
                });
                self.unnamed.extend(case);
            } else if TEST_FOLDERS.contains(&&*name.to_lowercase()) {
                self.add_test_folder(path);
            } else if role_of(name).is_some() {
                let files = list(path).into_iter();
                let halves = files.filter_map(|own| CaseFile::below(folder, own.path));
                self.unnamed.extend(halves.map(Store::File));
            }
        }
        // Answers alone, such as a folder of outputs, are no tests.
        let is_answer = |own: &Store| matches!(own, Store::File(file) if file.role == Half::Answer);
        if self.unnamed.iter().all(is_answer) {
            self.unnamed.clear();
        }
    }

    /// It is either divided among the sources by name, or one problem's as a whole.
    fn add_test_folder(&mut self, folder: &Path) {
        self.searched.push(folder.to_owned());
        let (claimed, rest): (Vec<_>, Vec<_>) =
            (list(folder).into_iter()).partition(|entry| self.claim(entry, true));
        // Beside `A.cpp`, `tests/B/` is for a problem that has no source yet.
        let is_lettered = |entry: &Entry| {
            entry
                .name
                .split(['.', '_', '-'])
                .next()
                .is_some_and(is_letter)
        };
        let is_divided = !claimed.is_empty()
            || self.problems.iter().any(|own| is_letter(own)) && rest.iter().all(is_lettered);
        if !is_divided && cases::holds_any(folder) {
            self.unnamed.push(Store::Folder(folder.to_owned()));
        } else if let (true, [only]) = (is_divided, &Vec::from_iter(self.named.keys())[..]) {
            let left = rest.into_iter().map(|entry| entry.path);
            let left = left.filter(|path| cases::holds_any(path));
            self.doubtful
                .entry((*only).clone())
                .or_default()
                .extend(left);
        }
    }

    /// Files the entry under the source whose name it bears, if there is one.
    fn claim(&mut self, entry: &Entry, is_in_test_folder: bool) -> bool {
        let Some((owner, claim)) = self.stems.owner(&entry.name, entry.is_folder) else {
            return false;
        };
        let (owner, path) = (owner.to_owned(), entry.path.clone());
        let store = match claim {
            // `a.out` is also what a compiler calls its output.
            Claim::Case(_, Half::Answer)
                if entry.name.ends_with(".out") && cases::is_compiled_program(&path) =>
            {
                return true;
            }
            Claim::Case(name, role) => Store::File(CaseFile { name, role, path }),
            Claim::Whole if cases::holds_any(&path) => Store::Folder(path),
            Claim::Zip => Store::Zip(path),
            Claim::Suite if is_in_test_folder => Store::Compete(path),
            Claim::Whole | Claim::Suite => return false,
            Claim::Doubtful => {
                self.doubtful.entry(owner).or_default().push(path);
                return true;
            }
        };
        self.named.entry(owner).or_default().push(store);
        true
    }
}

fn is_bundle(source: &Path) -> bool {
    let start = Content::file(source).text_if(true).head(BUNDLE_MARK.len());
    start.is_ok_and(|own| own == BUNDLE_MARK.as_bytes())
}

/// In order. A folder that cannot be listed holds nothing for anyone.
fn list(folder: &Path) -> Vec<Entry> {
    let mut listing = entries(folder).unwrap_or_default();
    listing.retain(|(name, _)| !cases::is_litter(name));
    listing.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b));
    let entry = |(name, path): (String, PathBuf)| Entry {
        is_folder: path.is_dir(),
        name,
        path,
    };
    listing.into_iter().map(entry).collect()
}
