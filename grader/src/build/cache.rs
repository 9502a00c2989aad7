//! Keeps finished builds. Each goes in a folder of its own that never changes, so another grader
//! may be running the one before.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::fingerprint::{Key, changed_at, stamp};

const BUILDS_KEPT: usize = 8;

#[derive(Serialize, Deserialize)]
struct Record {
    key: String,
    folder: String,
    /// The files that the compiler says it read.
    dependencies: Vec<PathBuf>,
    fingerprint: String,
}

/// The builds of one source.
pub struct Shelf(pub PathBuf);

impl Shelf {
    /// The build's folder, and the files that it was made from.
    pub fn fresh(&self, key: &str) -> Option<(PathBuf, Vec<PathBuf>)> {
        let record: Record =
            serde_json::from_slice(&fs::read(self.0.join("current.json")).ok()?).ok()?;
        let is_fresh = record.key == key && record.fingerprint == fingerprint(&record.dependencies);
        let folder = self.0.join(record.folder);
        (is_fresh && folder.is_dir()).then_some((folder, record.dependencies))
    }

    /// Moves a build here. With no `key`, it is used this once.
    pub fn store(
        &self,
        build: &Path,
        key: Option<&str>,
        dependencies: Vec<PathBuf>,
        began: SystemTime,
    ) -> Result<PathBuf> {
        fs::create_dir_all(&self.0)?;
        self.prune();
        let name = format!("{:016x}", fastrand::u64(..));
        fs::rename(build, self.0.join(&name))?;
        let fingerprint = fingerprint(&dependencies);
        let was_edited = |path: &PathBuf| {
            changed_at(path).is_some_and(|time| (began..SystemTime::now()).contains(&time))
        };
        if let Some(key) = key.filter(|_| !dependencies.iter().any(was_edited)) {
            let record = Record {
                key: key.to_owned(),
                folder: name.clone(),
                dependencies,
                fingerprint,
            };
            // A path that is not UTF-8 has no JSON form, and only costs a rebuild.
            if let Ok(json) = serde_json::to_vec(&record) {
                crate::files::write_atomically(&self.0.join("current.json"), &json)?;
            }
        }
        Ok(self.0.join(name))
    }

    fn prune(&self) {
        let entries = self
            .0
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_dir());
        let mut builds: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        builds.sort();
        for (_, folder) in builds.iter().rev().skip(BUILDS_KEPT - 1) {
            _ = fs::remove_dir_all(folder);
        }
    }
}

/// The system's hundreds of headers go by their stamps, and the user's few by their content.
fn fingerprint(dependencies: &[PathBuf]) -> String {
    let mut key = Key::default();
    for path in dependencies {
        if path.starts_with("/usr/include") || path.starts_with("/usr/lib") || !path.is_file() {
            key.add(stamp(path));
        } else {
            key.add(fs::read(path).ok());
        }
    }
    key.finish()
}

/// The prerequisites of the first rule in a Makefile that a compiler wrote.
pub fn parse_dependencies(makefile: &[u8]) -> Vec<PathBuf> {
    let text = String::from_utf8_lossy(makefile).replace("\\\n", " ");
    let rule = text
        .lines()
        .next()
        .and_then(|line| line.split_once(": "))
        .unwrap_or_default()
        .1;
    let protected = rule
        .replace("\\ ", "\0")
        .replace("\\#", "#")
        .replace("$$", "$");
    protected
        .split_ascii_whitespace()
        .map(|path| path.replace('\0', " ").into())
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_with_spaces_survive_a_makefile() {
        let paths = super::parse_dependencies(b"out: /my\\ code/a.c \\\n /b\\#.h\n\n/b.h:\n");
        assert_eq!(
            paths,
            ["/my code/a.c", "/b#.h"].map(std::path::PathBuf::from)
        );
    }
}
