//! Tells a person's folder by its name, or by that of the folder that holds it.

use std::path::{Path, PathBuf};

use crate::problem::listing::name_of;

const CLASS_NAMES: [&str; 7] = [
    "contestants",
    "entrants",
    "participants",
    "people",
    "pupils",
    "students",
    "teams",
];
/// Moodle exports a person's folder as `Ada Lovelace_1234_assignsubmission_file`.
const MOODLE_MARK: &str = "_assignsubmission_";

/// The folder of the person whose file this is. A folder that holds the user's own `workplace` is never
/// a class, since the user's home may be in `/home/students`.
pub fn persons_folder<'a>(file: &'a Path, workplace: &Path) -> Option<&'a Path> {
    let is_class = |folder: &Path| CLASS_NAMES.contains(&&*name_of(folder).to_lowercase());
    let is_persons = |folder: &&Path| {
        let is_in_class =
            (folder.parent()).is_some_and(|class| is_class(class) && !workplace.starts_with(class));
        let is_exported = name_of(folder).contains(MOODLE_MARK) && !workplace.starts_with(folder);
        is_in_class && !is_class(folder) || is_exported
    };
    file.ancestors().skip(1).filter(is_persons).last()
}

/// A folder's name, less what a platform has added to the person's.
pub fn person_in(folder_name: &str) -> &str {
    let numbered = folder_name.split_once(MOODLE_MARK);
    let name = numbered.and_then(|(numbered, _)| numbered.rsplit_once('_'));
    name.map_or(folder_name, |(name, _)| name)
}

/// Where the files are of a person for whom Moodle has made this second folder, for typed text.
pub fn files_folder(folder: &Path) -> Option<PathBuf> {
    let name = name_of(folder);
    let (person, ending) = name.split_once(&format!("{MOODLE_MARK}onlinetext"))?;
    Some(folder.with_file_name(format!("{person}{MOODLE_MARK}file{ending}")))
}
