//! Sorts what lies around one folder of sources by whose it is. It goes by names alone.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::names::{self, Claim, SourceKind, Stems, first_word, is_letter, without_variant};
use super::store::TestStore;
use super::{atcoder_tools, cph, walk};
use crate::base::streams::Content;
use crate::base::terms::BUNDLE_MARK;
use crate::model::language::Languages;
use crate::problem::cases::{self, CaseFile, Half, Meaning, role_of};
use crate::problem::listing::{entries, name_of, stem_of};

/// A folder that no rule reads is searched this far for tests to mention.
const MOST_ENTRIES_GLIMPSED: usize = 300;

#[derive(Default)]
pub struct Survey {
    /// The sources' folder, or the one that holds their `src/`.
    pub home: PathBuf,
    /// The name of `home`.
    pub name: String,
    /// Tests that bear no source's name.
    pub unnamed: Vec<TestStore>,
    /// Tests that bear the folder's name, or that of no problem but the folder's.
    pub of_folder: Vec<TestStore>,
    /// Tests that bear a source's name, by that name less its extension.
    pub named: HashMap<String, Vec<TestStore>>,
    /// CPH's files, by the name of their source less its extension.
    pub probs: HashMap<String, Vec<PathBuf>>,
    /// Files that may be the tests of the source of each name, and are not taken for that.
    pub doubtful: HashMap<String, Vec<PathBuf>>,
    /// Tests that the source of each name has lost to a longer name.
    outdone: HashMap<String, Vec<PathBuf>>,
    /// Files and folders that look like tests, and that no source gets.
    pub strays: Vec<PathBuf>,
    pub searched: Vec<PathBuf>,
    /// The names of the sources, less their extensions.
    pub sources: HashSet<String>,
    pub has_plain_source: bool,
    stems: Stems,
    /// The names of the problems that the sources are for, in lower case.
    problems: BTreeSet<String>,
    /// The sources that `grader bundle` wrote.
    bundles: BTreeSet<String>,
    /// Halves of cases that bear a name that no source has.
    strangers: Vec<CaseFile>,
}

struct FolderEntry {
    name: String,
    path: PathBuf,
    is_folder: bool,
}

impl Survey {
    pub fn of(folder: &Path, languages: &Languages) -> Self {
        let src = folder.parent().filter(|_| folder.ends_with("src/bin"));
        let src = src.or(Some(folder).filter(|folder| folder.ends_with("src")));
        let home = src.and_then(Path::parent).unwrap_or(folder);
        let mut survey = Self {
            home: home.to_owned(),
            name: Some(name_of(home))
                .filter(|name| !name.is_empty())
                .unwrap_or("root".to_owned()),
            ..Self::default()
        };
        let listing = list(folder);
        let files = listing.iter().filter(|entry| !entry.is_folder);
        let sources = files.filter(|file| languages.of_file(&file.path).is_some());
        let sources = Vec::from_iter(sources.map(|source| source.path.clone()));
        survey.set_sources(&sources);
        survey.add_home(folder, listing, languages);
        if home != folder {
            survey.add_home(home, list(home), languages);
        }
        // Answers alone, such as a folder of outputs, are no tests.
        if survey.unnamed.iter().all(TestStore::is_answer) {
            survey.unnamed.clear();
        }
        // A bundle must not take such tests from its source. Only then is it worth opening sources.
        if !survey.unnamed.is_empty() && sources.len() > 1 {
            let bundles = sources.iter().filter(|source| is_bundle(source));
            survey.bundles = bundles.map(|bundle| stem_of(bundle)).collect();
            survey.set_sources(&sources);
        }
        survey.settle_strangers();
        for (stem, lost) in survey.outdone.drain() {
            survey.doubtful.entry(stem).or_default().extend(lost);
        }
        let metadata = home.join(atcoder_tools::METADATA);
        if !survey.unnamed.is_empty() && metadata.is_file() {
            survey.unnamed.push(TestStore::AtcoderTools(metadata));
        }
        let of_cph = folder.join(cph::FOLDER);
        for (stem, prob) in cph::list(&of_cph) {
            survey.probs.entry(stem).or_default().push(prob);
        }
        survey.searched.extend(of_cph.is_dir().then_some(of_cph));
        survey
    }

    /// As [`SourceKind::of`], and `a/a.cpp` is as plain as `a/main.cpp`.
    pub fn kind(&self, stem: &str) -> SourceKind {
        match self.is_folders_name(stem) {
            _ if self.bundles.contains(stem) => SourceKind::Tool,
            true => SourceKind::Plain,
            false => SourceKind::of(stem),
        }
    }

    pub fn is_folders_name(&self, stem: &str) -> bool {
        without_variant(stem).eq_ignore_ascii_case(&self.name)
    }

    pub fn has_problem_besides(&self, stem: &str) -> bool {
        let problem = without_variant(stem).to_lowercase();
        (self.problems.iter()).any(|other| *other != problem && !names::is_tool_of(other, &problem))
    }

    /// The halves of the cases of these names, where no source's name is on them.
    pub fn unowned(&self, names: &[String]) -> Vec<CaseFile> {
        let folders = self.searched.iter().filter(|_| !names.is_empty());
        let halves = folders.flat_map(|folder| {
            let is_free = |entry: &FolderEntry| {
                !entry.is_folder && self.stems.claims(&entry.name, false).next().is_none()
            };
            let free = list(folder).into_iter().filter(is_free);
            free.filter_map(|entry| CaseFile::below(folder, entry.path))
        });
        halves.filter(|half| names.contains(&half.name)).collect()
    }

    /// The cases, and folders of them, that bear a source's name.
    pub fn owners_in(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let owned = list(folder).into_iter().filter_map(|entry| {
            let (owner, claim) = self.stems.claims(&entry.name, entry.is_folder).next()?;
            matches!(claim, Claim::Case(..) | Claim::Whole).then(|| (owner.to_owned(), entry.path))
        });
        owned.collect()
    }

    fn set_sources(&mut self, sources: &[PathBuf]) {
        (self.stems, self.problems, self.has_plain_source) = Default::default();
        for stem in sources.iter().map(|source| stem_of(source)) {
            self.stems.add(&stem);
            self.stems.add(without_variant(&stem));
            match self.kind(&stem) {
                SourceKind::Plain => self.has_plain_source = true,
                SourceKind::Tool => {}
                SourceKind::Problem => {
                    self.problems.insert(without_variant(&stem).to_lowercase());
                }
            }
            self.sources.insert(stem);
        }
    }

    fn add_home(&mut self, folder: &Path, listing: Vec<FolderEntry>, languages: &Languages) {
        self.searched.push(folder.to_owned());
        for entry in listing {
            if self.claim(&entry, false) {
                continue;
            }
            match entry.is_folder && walk::is_test_folder(&entry.name) {
                true => self.add_test_folder(&entry.path, languages),
                false => self.add_unclaimed(folder, entry, languages),
            }
        }
    }

    /// A folder of tests is either divided among the sources by name, or one problem's as a whole.
    fn add_test_folder(&mut self, folder: &Path, languages: &Languages) {
        self.searched.push(folder.to_owned());
        let (claimed, rest): (Vec<_>, Vec<_>) =
            (list(folder).into_iter()).partition(|entry| self.claim(entry, true));
        let is_divided = !claimed.is_empty()
            || rest
                .iter()
                .all(|entry| self.is_for_other_letter(&entry.name));
        if !is_divided && cases::holds_any(folder) {
            return self.unnamed.push(TestStore::Folder(folder.to_owned()));
        }
        for entry in rest {
            self.add_unclaimed(folder, entry, languages);
        }
    }

    fn bears_folders_name(&self, file_name: &str) -> bool {
        let mut folder = Stems::default();
        folder.add(&self.name);
        matches!(
            folder.claims(file_name, false).next(),
            Some((_, Claim::Case(..)))
        )
    }

    /// Beside `A.cpp`, `B1.in` and `tests/B/` are for a problem that has no source yet.
    fn is_for_other_letter(&self, name: &str) -> bool {
        let is_lettered = || self.problems.iter().any(|problem| is_letter(problem));
        let start = name.split(['.', '_', '-']).next().unwrap_or(name);
        is_letter(start)
            && self.stems.claims(start, true).next().is_none()
            && !is_anonymous_case(name)
            && is_lettered()
    }

    /// Files the entry under the source whose name it bears, if there is one.
    fn claim(&mut self, entry: &FolderEntry, is_in_test_folder: bool) -> bool {
        let mut claims = self.stems.claims(&entry.name, entry.is_folder);
        let Some((owner, claim)) = claims.next() else {
            return false;
        };
        let path = entry.path.clone();
        let store = match claim {
            // `a.out` is also what a compiler calls its output.
            Claim::Case(_, Half::Answer)
                if entry.name.ends_with(".out") && cases::is_compiled_program(&path) =>
            {
                return true;
            }
            Claim::Case(name, half) => Some(TestStore::File(CaseFile { name, half, path })),
            Claim::Whole if cases::holds_any(&path) => Some(TestStore::Folder(path)),
            Claim::Zip => Some(TestStore::Zip(path)),
            Claim::Packed => Some(TestStore::Competitest(path)),
            Claim::Suite if is_in_test_folder => Some(TestStore::Compete(path)),
            Claim::Whole | Claim::Suite => return false,
            // Beside `1.cpp`, `10.in` is as much anyone's as `2.in` is.
            Claim::Doubtful if is_anonymous_case(&entry.name) => return false,
            Claim::Doubtful => None,
        };
        let Some(store) = store else {
            for (stem, _) in self.stems.claims(&entry.name, false) {
                self.doubtful
                    .entry(stem.to_owned())
                    .or_default()
                    .push(entry.path.clone());
            }
            return true;
        };
        // A source that would have had this test, but for a neighbour's longer name, must hear of it.
        let outdone = claims.filter(|(_, claim)| matches!(claim, Claim::Case(..)));
        let folder = self.bears_folders_name(&entry.name).then_some(&*self.name);
        for stem in outdone
            .map(|(stem, _)| stem)
            .chain(folder)
            .filter(|_| store.holds_inputs())
        {
            self.outdone
                .entry(stem.to_owned())
                .or_default()
                .push(entry.path.clone());
        }
        self.named.entry(owner.to_owned()).or_default().push(store);
        true
    }

    fn add_unclaimed(&mut self, folder: &Path, entry: FolderEntry, languages: &Languages) {
        let FolderEntry { name, path, .. } = &entry;
        if self.is_for_other_letter(name) {
        } else if entry.is_folder && role_of(name).is_some() {
            for inner in list(path) {
                match inner.is_folder {
                    true => self.add_unclaimed(path, inner, languages),
                    false => (self.unnamed)
                        .extend(CaseFile::below(folder, inner.path).map(TestStore::File)),
                }
            }
        } else if entry.is_folder {
            self.strays
                .extend(holds_only_tests(path, languages).then_some(entry.path));
        } else if walk::is_container(path) {
            self.strays.push(entry.path);
        } else {
            match cases::meaning(Path::new(name)) {
                // `7` and `7.txt` are Polygon's names for inputs, but here they are often programs or notes.
                Meaning::Case(number, half)
                    if name.trim_end_matches(".txt") == number && names::is_anonymous(&number) =>
                {
                    let is_stray = half == Half::Input && !cases::is_compiled_program(path);
                    self.strays.extend(is_stray.then_some(entry.path));
                }
                Meaning::Case(name, half) | Meaning::Doubtful(name, half) => {
                    let path = entry.path;
                    let file = CaseFile { name, half, path };
                    match names::is_anonymous(&file.name) && !is_scratch(&file.name) {
                        true => self.unnamed.push(TestStore::File(file)),
                        false => self.strangers.push(file),
                    }
                }
                Meaning::Misnamed => self.strays.push(entry.path),
                Meaning::Numbered(_) | Meaning::Other => {}
            }
        }
    }

    /// In a folder for one problem, cases may bear the folder's name, or a name of their own if all
    /// the cases bear it. Anywhere else they may be another problem's.
    fn settle_strangers(&mut self) {
        let strangers = std::mem::take(&mut self.strangers);
        let answers = strangers.iter().filter(|file| file.half == Half::Answer);
        let answered = HashSet::<_>::from_iter(answers.map(|file| file.name.clone()));
        let inputs = strangers.iter().filter(|file| file.half == Half::Input);
        let pairs = inputs.filter(|file| answered.contains(&file.name) && !is_scratch(&file.name));
        let words = HashSet::<_>::from_iter(pairs.map(|file| first_word(&file.name)));
        let is_all_there_is = words.len() == 1
            && self.problems.is_empty()
            && self.unnamed.is_empty()
            && self.named.is_empty();
        for file in strangers {
            let bears_folders_name = file.name.eq_ignore_ascii_case(&self.name)
                || self.bears_folders_name(&name_of(&file.path));
            let is_ours =
                bears_folders_name || is_all_there_is && words.contains(&first_word(&file.name));
            if self.has_plain_source && is_ours {
                self.of_folder.push(TestStore::File(file));
            } else if file.half == Half::Input
                && (answered.contains(&file.name) || !is_scratch(&file.name))
            {
                self.strays.push(file.path);
            }
        }
        if self.of_folder.iter().all(TestStore::is_answer) {
            self.of_folder.clear();
        }
    }
}

/// Programs write `output.txt` and `test.out` themselves, whatever problem is at hand.
fn is_scratch(case: &str) -> bool {
    ["input", "test"].contains(&case)
}

fn is_anonymous_case(file_name: &str) -> bool {
    matches!(cases::meaning(Path::new(file_name)), Meaning::Case(name, _) if names::is_anonymous(&name))
}

/// A folder with a solution in it is that solution's problem.
fn holds_only_tests(folder: &Path, languages: &Languages) -> bool {
    let inside = WalkDir::new(folder).max_depth(4).into_iter();
    let inside = inside.filter_entry(|entry| !walk::is_never_searched(entry.path()));
    let files =
        (inside.take(MOST_ENTRIES_GLIMPSED).flatten()).filter(|entry| !entry.file_type().is_dir());
    let mut has_test = false;
    for file in files {
        let path = file.path();
        if languages.of_file(path).is_some() && SourceKind::of(&stem_of(path)) != SourceKind::Tool {
            return false;
        }
        has_test = has_test || walk::looks_like_test(path);
    }
    has_test
}

fn is_bundle(source: &Path) -> bool {
    let start = Content::file(source).text_if(true).head(BUNDLE_MARK.len());
    start.is_ok_and(|start| start == BUNDLE_MARK.as_bytes())
}

/// Lists a folder in natural order. A folder that cannot be listed holds nothing for anyone.
fn list(folder: &Path) -> Vec<FolderEntry> {
    let mut listing = entries(folder).unwrap_or_default();
    listing.retain(|(name, _)| !cases::is_litter(name));
    listing.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b));
    let entry = |(name, path): (String, PathBuf)| FolderEntry {
        is_folder: path.is_dir(),
        name,
        path,
    };
    listing.into_iter().map(entry).collect()
}
