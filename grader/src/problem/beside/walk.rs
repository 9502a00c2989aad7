//! Lists the sources that a command with no file on it may mean, and all that looks like a test.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::names::is_anonymous;
use crate::base::text::{thousands, typed};
use crate::model::language::Languages;
use crate::os::Cancel;
use crate::problem::cases::{Half, Meaning, is_litter, meaning, role_of};
use crate::problem::listing::{name_of, stem_of};
use crate::problem::markers::{MarkedFolder, RootKind};

/// The largest archives of solutions have a tenth of this. A home folder may have more.
const MOST_ENTRIES: u64 = 1_000_000;
const TEST_FOLDERS: &str = "test tests testcases test_cases sample samples";
/// Tools fill these, and a project's own folders are read by other rules.
const NEVER_SEARCHED: [&str; 7] = [
    "__pycache__",
    "CMakeFiles",
    "cases",
    "node_modules",
    "site-packages",
    "target",
    "templates",
];

/// What lies below a folder, each kind in natural order.
#[derive(Default)]
pub struct Contents {
    pub sources: Vec<PathBuf>,
    /// Inputs, and files that hold several tests.
    pub tests: Vec<PathBuf>,
    /// Projects and packages, which are left to themselves.
    pub roots: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    OneFolder,
    AllBelow,
}

pub fn contents(
    top: &Path,
    reach: Reach,
    languages: &Languages,
    cancel: &Cancel,
) -> Result<Contents> {
    let is_folder = |entry: &DirEntry| entry.file_type().is_dir();
    let mut walk = WalkDir::new(top)
        .min_depth(1)
        .max_depth(if reach == Reach::OneFolder {
            1
        } else {
            usize::MAX
        })
        // Files come first, so that a folder's sources are known before its test folders are entered.
        .sort_by(move |a, b| {
            let by_name = || alphanumeric_sort::compare_os_str(a.file_name(), b.file_name());
            is_folder(a).cmp(&is_folder(b)).then_with(by_name)
        })
        .into_iter();
    let (mut found, mut entries) = (Contents::default(), 0);
    // A program among a source's tests made those tests or checks them, and solves nothing.
    let (mut folders_with_sources, mut among_tests) = (Vec::<PathBuf>::new(), None::<PathBuf>);
    let is_project = RootKind::of(top) == RootKind::Folders;
    while let Some(entry) = walk.next() {
        cancel.check()?;
        entries += 1;
        ensure!(
            entries <= MOST_ENTRIES,
            "{} holds over {} files and folders; name a source, or a folder of sources",
            typed(top),
            thousands(MOST_ENTRIES)
        );
        let Ok(entry) = entry else { continue };
        let (path, parent) = (entry.path(), entry.path().parent().unwrap_or(top));
        among_tests.take_if(|folder| !path.starts_with(folder));
        while folders_with_sources
            .pop_if(|folder| !path.starts_with(folder))
            .is_some()
        {}
        let has_sources = folders_with_sources
            .last()
            .is_some_and(|folder| folder == parent);
        if !is_folder(&entry) {
            if is_never_searched(path) {
            } else if languages.of_file(path).is_none() {
                found
                    .tests
                    .extend(looks_like_test(path).then(|| path.to_owned()));
            } else if among_tests.is_none() && path.is_file() {
                folders_with_sources.extend((!has_sources).then(|| parent.to_owned()));
                found.sources.push(entry.into_path());
            }
        } else if reach == Reach::OneFolder {
        } else if is_never_searched(path)
            || MarkedFolder::is_for_attachments(path)
            || is_project && *path == top.join("solutions")
        {
            walk.skip_current_dir();
        } else if RootKind::of(path) != RootKind::None {
            walk.skip_current_dir();
            found.roots.push(entry.into_path());
        } else if has_sources && among_tests.is_none() && is_test_folder(&name_of(path)) {
            among_tests = Some(entry.into_path());
        }
    }
    Ok(found)
}

pub fn is_test_folder(name: &str) -> bool {
    (TEST_FOLDERS.split(' ')).any(|known| name.eq_ignore_ascii_case(known))
}

pub fn is_never_searched(path: &Path) -> bool {
    let name = name_of(path);
    is_litter(&name) || NEVER_SEARCHED.contains(&&*name)
}

/// Whether a file's name is that of an input, or of something that holds several tests.
pub fn looks_like_test(path: &Path) -> bool {
    let folder = path
        .parent()
        .map(name_of)
        .filter(|name| role_of(name).is_some());
    let place = Path::new(&folder.unwrap_or_default()).join(name_of(path));
    is_container(path)
        || matches!(
            meaning(&place),
            Meaning::Case(_, Half::Input) | Meaning::Doubtful(_, Half::Input) | Meaning::Misnamed
        )
}

/// `tests.zip`, `testcases/a.yml` or `A.testcases`.
pub fn is_container(path: &Path) -> bool {
    let is_among_tests = || {
        path.parent()
            .is_some_and(|folder| is_test_folder(&name_of(folder)))
    };
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("zip") => is_anonymous(&stem_of(path)) || is_among_tests(),
        Some("yml") => is_among_tests(),
        extension => extension == Some("testcases"),
    }
}
