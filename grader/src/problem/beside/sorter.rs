//! Sorts the entries around a folder of sources by whose tests they are. It goes by names alone.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::names::{Claim, SourceKind, first_word, is_anonymous, is_anonymous_case};
use super::sources::SourceNames;
use super::store::TestStore;
use super::walk;
use crate::model::language::Languages;
use crate::problem::cases::{self, CaseFile, Half, Meaning, role_of};
use crate::problem::listing::{entries, name_of, stem_of};

/// A folder that no rule reads is searched this far for tests to mention.
const MOST_ENTRIES_GLIMPSED: usize = 300;

/// The maps go by the name of a source, less its extension.
#[derive(Default)]
pub struct SortedTests {
    /// Tests that bear no source's name.
    pub unnamed: Vec<TestStore>,
    /// Tests that bear the folder's name, or that of no problem but the folder's.
    pub of_folder: Vec<TestStore>,
    /// Tests that bear a source's name.
    pub named: HashMap<String, Vec<TestStore>>,
    /// CPH's files.
    pub probs: HashMap<String, Vec<PathBuf>>,
    /// Files that may be a source's tests, and are not taken for that.
    pub doubtful: HashMap<String, Vec<PathBuf>>,
    /// Files and folders that look like tests, and that no source gets.
    pub strays: Vec<PathBuf>,
    pub searched: Vec<PathBuf>,
    /// Halves of cases that bear a name that no source has.
    strangers: Vec<CaseFile>,
}

pub struct FolderEntry {
    pub name: String,
    pub path: PathBuf,
    pub is_folder: bool,
}

pub struct Sorter<'a> {
    sources: &'a SourceNames,
    languages: &'a Languages,
    tests: SortedTests,
    /// Tests that the source of each name has lost to a longer name.
    outdone: HashMap<String, Vec<PathBuf>>,
}

impl<'a> Sorter<'a> {
    pub fn new(sources: &'a SourceNames, languages: &'a Languages) -> Self {
        let tests = SortedTests::default();
        Self {
            sources,
            languages,
            tests,
            outdone: HashMap::new(),
        }
    }

    pub fn add_folder(&mut self, folder: &Path, listing: Vec<FolderEntry>) {
        self.tests.searched.push(folder.to_owned());
        for entry in listing {
            if self.claim(&entry, false) {
                continue;
            }
            match entry.is_folder && walk::is_test_folder(&entry.name) {
                true => self.add_test_folder(&entry.path),
                false => self.add_unclaimed(folder, entry),
            }
        }
    }

    pub fn finish(mut self) -> SortedTests {
        // Answers alone, such as a folder of outputs, are no tests.
        if self.tests.unnamed.iter().all(TestStore::is_answer) {
            self.tests.unnamed.clear();
        }
        // A note names only a few files, and those that no other source has taken matter most.
        for (stem, lost) in self.outdone {
            self.tests.doubtful.entry(stem).or_default().extend(lost);
        }
        self.tests
    }

    /// A folder of tests is either divided among the sources by name, or one problem's as a whole.
    fn add_test_folder(&mut self, folder: &Path) {
        self.tests.searched.push(folder.to_owned());
        let (claimed, rest): (Vec<_>, Vec<_>) =
            (list(folder).into_iter()).partition(|entry| self.claim(entry, true));
        let is_for_other_letter =
            |entry: &FolderEntry| self.sources.is_for_other_letter(&entry.name);
        let is_divided = !claimed.is_empty() || rest.iter().all(is_for_other_letter);
        if !is_divided && cases::holds_any(folder) {
            return self
                .tests
                .unnamed
                .push(TestStore::Folder(folder.to_owned()));
        }
        for entry in rest {
            self.add_unclaimed(folder, entry);
        }
    }

    /// Files the entry under the source whose name it bears, and returns whether there is one.
    fn claim(&mut self, entry: &FolderEntry, is_in_test_folder: bool) -> bool {
        let (sources, path) = (self.sources, entry.path.clone());
        let mut claims = sources.stems.claims(&entry.name, entry.is_folder);
        let Some((owner, claim)) = claims.next() else {
            return false;
        };
        let store = match claim {
            // `a.out` is also what a compiler calls its output.
            Claim::Case(_, Half::Answer)
                if entry.name.ends_with(".out") && cases::is_compiled_program(&path) =>
            {
                return true;
            }
            Claim::Case(name, half) => TestStore::File(CaseFile { name, half, path }),
            Claim::Whole if cases::holds_any(&path) => TestStore::Folder(path),
            Claim::Zip => TestStore::Zip(path),
            Claim::Packed => TestStore::Competitest(path),
            Claim::Suite if is_in_test_folder => TestStore::Compete(path),
            Claim::Whole | Claim::Suite => return false,
            // Beside `1.cpp`, `10.in` is as much anyone's as `2.in` is.
            Claim::Doubtful if is_anonymous_case(&entry.name) => return false,
            Claim::Doubtful => {
                let stems = claims.map(|(stem, _)| stem).chain([owner]);
                file_under(&mut self.tests.doubtful, stems, &path);
                return true;
            }
        };
        // A source that would have had this test, but for a neighbour's longer name, must hear of it.
        if store.holds_inputs() {
            let outdone = claims.filter(|(_, claim)| matches!(claim, Claim::Case(..)));
            let folder = (sources.bears_folders_name(&entry.name)).then_some(&*sources.folder_name);
            let stems = outdone.map(|(stem, _)| stem).chain(folder);
            file_under(&mut self.outdone, stems, &entry.path);
        }
        self.tests
            .named
            .entry(owner.to_owned())
            .or_default()
            .push(store);
        true
    }

    fn add_unclaimed(&mut self, folder: &Path, entry: FolderEntry) {
        let FolderEntry {
            name,
            path,
            is_folder,
        } = entry;
        if self.sources.is_for_other_letter(&name) {
            return;
        }
        if is_folder && role_of(&name).is_some() {
            self.add_halves(folder, &path);
        } else if is_folder {
            (self.tests.strays).extend(holds_only_tests(&path, self.languages).then_some(path));
        } else if walk::is_container(&path) {
            self.tests.strays.push(path);
        } else {
            self.add_unclaimed_file(&name, path);
        }
    }

    /// Takes a folder such as `in/` or `out/`.
    fn add_halves(&mut self, parent: &Path, folder: &Path) {
        for entry in list(folder) {
            if entry.is_folder {
                self.add_unclaimed(folder, entry);
            } else if let Some(file) = CaseFile::below(parent, entry.path) {
                self.tests.unnamed.push(TestStore::File(file));
            }
        }
    }

    fn add_unclaimed_file(&mut self, file_name: &str, path: PathBuf) {
        let tests = &mut self.tests;
        match cases::meaning(Path::new(file_name)) {
            // `7` and `7.txt` are Polygon's names for inputs, but here they are often programs or notes.
            Meaning::Case(number, half)
                if file_name.trim_end_matches(".txt") == number && is_anonymous(&number) =>
            {
                let is_stray = half == Half::Input && !cases::is_compiled_program(&path);
                tests.strays.extend(is_stray.then_some(path));
            }
            Meaning::Case(name, half) | Meaning::Doubtful(name, half) => {
                let file = CaseFile { name, half, path };
                match is_anonymous(&file.name) && !is_scratch(&file.name) {
                    true => tests.unnamed.push(TestStore::File(file)),
                    false => tests.strangers.push(file),
                }
            }
            Meaning::Misnamed => tests.strays.push(path),
            Meaning::Numbered(_) | Meaning::Other => {}
        }
    }
}

impl SortedTests {
    /// In a folder for one problem, cases may bear the folder's name, or a name of their own if all
    /// the cases bear it. Anywhere else they may be another problem's.
    pub fn settle_strangers(&mut self, sources: &SourceNames) {
        let strangers = std::mem::take(&mut self.strangers);
        let answers = strangers.iter().filter(|file| file.half == Half::Answer);
        let answered = HashSet::<_>::from_iter(answers.map(|file| file.name.clone()));
        let inputs = strangers.iter().filter(|file| file.half == Half::Input);
        let pairs = inputs.filter(|file| answered.contains(&file.name) && !is_scratch(&file.name));
        let words = HashSet::<_>::from_iter(pairs.map(|file| first_word(&file.name)));
        let is_all_there_is = words.len() == 1
            && !sources.name_a_problem()
            && self.unnamed.is_empty()
            && self.named.is_empty();
        for file in strangers {
            let bears_folders_name = file.name.eq_ignore_ascii_case(&sources.folder_name)
                || sources.bears_folders_name(&name_of(&file.path));
            let is_ours =
                bears_folders_name || is_all_there_is && words.contains(&first_word(&file.name));
            if sources.has_plain_source && is_ours {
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

fn file_under<'a>(
    files: &mut HashMap<String, Vec<PathBuf>>,
    stems: impl Iterator<Item = &'a str>,
    file: &Path,
) {
    for stem in stems {
        files
            .entry(stem.to_owned())
            .or_default()
            .push(file.to_owned());
    }
}

/// Programs write `output.txt` and `test.out` themselves, whatever problem is at hand.
fn is_scratch(case: &str) -> bool {
    ["input", "test"].contains(&case)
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

/// Lists a folder in natural order. A folder that cannot be listed holds nothing for anyone.
pub fn list(folder: &Path) -> Vec<FolderEntry> {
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
