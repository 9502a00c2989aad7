//! What lies around one folder of sources.

use std::path::{Path, PathBuf};

use super::names::Claim;
use super::sorter::{FolderEntry, SortedTests, Sorter, list};
use super::sources::SourceNames;
use super::store::TestStore;
use super::{atcoder_tools, cph};
use crate::model::language::Languages;
use crate::problem::cases::CaseFile;

pub struct Survey {
    /// The sources' folder, or the one that holds their `src/`.
    pub home: PathBuf,
    pub sources: SourceNames,
    pub tests: SortedTests,
}

impl Survey {
    pub fn of(folder: &Path, languages: &Languages) -> Self {
        let (home, listing) = (home_of(folder), list(folder));
        let files = listing.iter().filter(|entry| !entry.is_folder);
        let files = files.filter(|file| languages.of_file(&file.path).is_some());
        let paths = Vec::from_iter(files.map(|source| source.path.clone()));
        let mut sources = SourceNames::new(home, &paths);

        let mut sorter = Sorter::new(&sources, languages);
        sorter.add_folder(folder, listing);
        if home != folder {
            sorter.add_folder(home, list(home));
        }
        let mut tests = sorter.finish();
        if !tests.unnamed.is_empty() {
            // A bundle must not take such tests from its source. Only then is it worth opening sources.
            if paths.len() > 1 {
                sources = SourceNames::knowing_bundles(home, &paths);
            }
            let metadata = Some(home.join(atcoder_tools::METADATA)).filter(|file| file.is_file());
            tests.unnamed.extend(metadata.map(TestStore::AtcoderTools));
        }
        tests.settle_strangers(&sources);

        let of_cph = folder.join(cph::FOLDER);
        for (stem, prob) in cph::list(&of_cph) {
            tests.probs.entry(stem).or_default().push(prob);
        }
        tests.searched.extend(of_cph.is_dir().then_some(of_cph));
        let home = home.to_owned();
        Self {
            home,
            sources,
            tests,
        }
    }

    /// The halves of the cases of these names, where no source's name is on them.
    pub fn unowned(&self, names: &[String]) -> Vec<CaseFile> {
        let folders = self.tests.searched.iter().filter(|_| !names.is_empty());
        let halves = folders.flat_map(|folder| {
            let is_free = |entry: &FolderEntry| {
                !entry.is_folder
                    && self
                        .sources
                        .stems
                        .claims(&entry.name, false)
                        .next()
                        .is_none()
            };
            let free = list(folder).into_iter().filter(is_free);
            free.filter_map(|entry| CaseFile::below(folder, entry.path))
        });
        halves.filter(|half| names.contains(&half.name)).collect()
    }

    /// The cases, and folders of them, that bear a source's name.
    pub fn owners_in(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let owned = list(folder).into_iter().filter_map(|entry| {
            let (owner, claim) = self
                .sources
                .stems
                .claims(&entry.name, entry.is_folder)
                .next()?;
            matches!(claim, Claim::Case(..) | Claim::Whole).then(|| (owner.to_owned(), entry.path))
        });
        owned.collect()
    }
}

fn home_of(folder: &Path) -> &Path {
    let levels = match folder {
        _ if folder.ends_with("src/bin") => 2,
        _ if folder.ends_with("src") => 1,
        _ => 0,
    };
    folder.ancestors().nth(levels).unwrap_or(folder)
}
