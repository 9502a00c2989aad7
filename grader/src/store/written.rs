//! Files that the grader writes among a person's own, such as bundles and saved cases. The person
//! may edit one afterwards, and then it is no longer the grader's to replace.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::key::Key;
use super::owned::RECORD;
use super::records::{load, save, write_atomically};
use super::workspace::Workspace;
use crate::base::streams::Content;
use crate::base::text::RealPath;

impl Workspace {
    /// Notes that the grader has just written this file.
    pub fn note_written(&self, path: &Path) {
        if let Some(written) = WrittenFile::at(self, path)
            && self.keep_for(&written.file, &written.folder).is_ok()
        {
            save(&written.folder.join(RECORD), &written.content);
        }
    }

    /// Whether the file is still just as the grader wrote it.
    pub fn has_written(&self, path: &Path) -> bool {
        WrittenFile::at(self, path)
            .is_some_and(|written| load(&written.folder.join(RECORD)) == Some(written.content))
    }
}

struct WrittenFile {
    file: PathBuf,
    content: Key,
    /// Where the workspace keeps its record of the file.
    folder: PathBuf,
}

impl WrittenFile {
    fn at(workspace: &Workspace, path: &Path) -> Option<Self> {
        let file = path.real_path().ok().filter(|file| file.is_file())?;
        let name = Key::of_path(workspace.portable(&file));
        Some(Self {
            content: Key::of_contents([Content::file(&file)]).ok()?,
            folder: workspace.folder().join(format!("written/{name}")),
            file,
        })
    }
}

/// The first of `PATH.ENDING`, `PATH.2.ENDING` and so on that is free or may be replaced.
pub fn spare_name(path: &Path, ending: &str, may_replace: impl Fn(&Path) -> bool) -> PathBuf {
    let name = |number: u64| {
        let mut name = path.as_os_str().to_owned();
        name.push(match number {
            1 => format!(".{ending}"),
            _ => format!(".{number}.{ending}"),
        });
        PathBuf::from(name)
    };
    let is_usable = |name: &PathBuf| match name.symlink_metadata() {
        Ok(entry) => entry.is_file() && may_replace(name),
        Err(_) => true,
    };
    (1..)
        .map(name)
        .find(is_usable)
        .expect("a folder holds only so many names")
}

/// Copies a file that is about to be replaced to a name beside it, and returns that name.
pub fn keep_previous(path: &Path) -> io::Result<PathBuf> {
    let content = fs::read(path)?;
    let is_a_copy = |other: &Path| fs::read(other).is_ok_and(|other| other == content);
    let previous = spare_name(path, "previous", is_a_copy);
    write_atomically(&previous, &content).map(|()| previous)
}
