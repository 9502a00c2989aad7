//! Tells a save from what editors, builds and the grader itself write.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::base::text::RealPath;
use crate::build::is_header;
use crate::os::{OPEN_STREAMS, lock};

/// Every file in these folders is a case or a solution.
pub const JUDGED_FOLDERS: [&str; 4] = ["cases", "solutions", "data", "submissions"];
/// Elsewhere only files with these extensions count, and headers.
const EXTENSIONS: [&str; 15] = [
    "toml", "yaml", "c", "cc", "cpp", "cxx", "rs", "py", "java", "go", "kt", "in", "out", "ans",
    "shape",
];
const TEST_EXTENSIONS: [&str; 3] = ["txt", "yml", "zip"];
const NOISY_ENDINGS: [&str; 8] = [
    "~",
    ".swp",
    "-swp",
    ".crswap",
    ".tmp",
    ".bak",
    "___",
    ".previous",
];
/// Vim tests a folder by writing `4913`.
const NOISY_NAMES: [&str; 5] = [
    "target",
    "Cargo.lock",
    "__pycache__",
    "node_modules",
    "4913",
];

pub struct WatchFilter {
    pub root: PathBuf,
    /// The files and folders on the command line.
    pub named: Vec<PathBuf>,
    judged: Vec<PathBuf>,
    /// Where the grader's reports and its own output go. Heeding these files would start round
    /// after round.
    written_by_grader: Vec<PathBuf>,
    pub followed: Arc<Mutex<Followed>>,
}

#[derive(Default)]
pub struct Followed {
    /// The files that runs are known to be made of, whatever their names.
    pub files: HashSet<PathBuf>,
    /// The folders in which sources' own tests lie.
    pub folders: HashSet<PathBuf>,
}

impl WatchFilter {
    pub fn new<'a>(
        root: &Path,
        named: impl Iterator<Item = &'a Path>,
        reports: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let named = Vec::from_iter(named.filter_map(|path| path.real_path().ok()));
        Self {
            root: root.to_owned(),
            judged: [&JUDGED_FOLDERS.map(|name| root.join(name)), &named[..]].concat(),
            named,
            followed: Arc::default(),
            written_by_grader: (reports
                .chain(OPEN_STREAMS.map(Path::new))
                .filter_map(resolved))
            .collect(),
        }
    }

    pub fn matters(&self, path: &Path) -> bool {
        let followed = lock(&self.followed);
        let is_beside_tests = path
            .parent()
            .is_some_and(|folder| followed.folders.contains(folder));
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        // CPH hides its files, and the folder that they are in.
        let is_cphs = extension == "prob" || path.file_name().is_some_and(|name| name == ".cph");
        if followed.files.contains(path) || is_beside_tests && is_cphs {
            return true;
        }
        let is_noisy = match path.strip_prefix(&self.root) {
            Ok(below) => below.iter().any(is_noise),
            Err(_) => path.file_name().is_some_and(is_noise),
        };
        let is_judged = EXTENSIONS.contains(&extension)
            || is_beside_tests && (TEST_EXTENSIONS.contains(&extension) || path.is_dir())
            || is_header(path)
            || self.judged.iter().any(|folder| path.starts_with(folder));
        let is_the_graders = |path: PathBuf| self.written_by_grader.contains(&path);
        !is_noisy && is_judged && !resolved(path).is_some_and(is_the_graders)
    }
}

/// Editors save through temporary files of many names, which are gone once the save is done. So a
/// file that is gone is listed only when nothing else changed, and if it is named like a source or
/// a test.
pub fn worth_listing(saved: &BTreeSet<PathBuf>) -> impl Iterator<Item = &PathBuf> {
    let any_exists = saved.iter().any(|path| path.exists());
    saved.iter().filter(move |path| match any_exists {
        true => path.exists(),
        false => (path.extension().and_then(OsStr::to_str)).is_some_and(|extension| {
            EXTENSIONS.contains(&extension) || TEST_EXTENSIONS.contains(&extension)
        }),
    })
}

pub fn is_noise(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with(['.', '#'])
        || NOISY_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || NOISY_NAMES.contains(&&*name)
}

/// Without links or `..`, as far as the path exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let real = path.real_path().ok();
    real.or_else(|| Some(resolved(path.parent()?)?.join(path.file_name()?)))
}
