//! Helpers for this stage's tests.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Every path below `dir`, hidden ones too, in order. A file is `path=contents`.
pub fn snapshot(dir: &Path) -> Vec<String> {
    let walk = WalkDir::new(dir).min_depth(1).sort_by_file_name();
    (walk.into_iter().map(Result::unwrap))
        .map(|entry| match fs::read_to_string(entry.path()) {
            Ok(text) => format!("{}={text}", entry.relative_path().display()),
            Err(_) => entry.relative_path().display().to_string(),
        })
        .collect()
}

pub fn read(root: &Path, path: &str) -> String {
    fs::read_to_string(root.join(path)).unwrap()
}

pub fn write(root: &Path, path: &str, contents: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

pub fn lines(steps: &[super::Step]) -> String {
    Vec::from_iter(steps.iter().map(ToString::to_string)).join(", ")
}
