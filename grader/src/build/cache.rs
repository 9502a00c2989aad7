//! Keeps finished builds. Each goes in a folder of its own that never changes, so another grader
//! may be running the one before.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Builder;
use super::kind::BuildKind;
use crate::base::terms::Role;
use crate::os;
use crate::store::{self, Key, Snapshot};

/// The builds of one source.
pub struct BuildCache<'a> {
    builder: &'a Builder<'a>,
    source: &'a Path,
    pub folder: PathBuf,
}

/// What the latest build was made from, and what it made.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct BuildRecord {
    /// Covers all that is known before building.
    pub recipe: Key,
    /// The files that the compiler says it read.
    pub dependencies: Snapshot,
    /// The toolchain's programs, and Cargo's manifests.
    pub tools: Snapshot,
    /// The neighbours that a search for one of the dependencies could find.
    pub namesakes: Key,
    pub products: Snapshot,
    pub warnings: String,
    /// The name of the build's folder.
    pub name: String,
}

impl BuildRecord {
    /// Covers all that went into the program.
    pub fn key(&self) -> Key {
        Key::of((
            self.recipe,
            self.dependencies.key(),
            self.tools.key(),
            self.namesakes,
        ))
    }
}

impl<'a> BuildCache<'a> {
    pub fn new(
        builder: &'a Builder,
        source: &'a Path,
        role: Role,
        kind: BuildKind,
        flags: &[String],
    ) -> Self {
        let path = Key::of_path(builder.workspace.portable(source));
        let flags = builder.portable_flags(flags);
        // A build that could read anything must not stand in for one that could not.
        let layers = &builder.machine.layers;
        let name = Key::of((path, role, flags, kind, layers));
        let folder = builder
            .workspace
            .folder()
            .join("build")
            .join(name.to_string());
        Self {
            builder,
            source,
            folder,
        }
    }

    /// The latest build's record, if building by this recipe would give the same again.
    pub fn current(&self, recipe: Key) -> Option<BuildRecord> {
        let (record, workspace): (BuildRecord, _) = (
            store::load(&self.folder.join("record"))?,
            self.builder.workspace,
        );
        workspace.note_used(&self.folder);
        (record.recipe == recipe
            && record.dependencies.is_current(workspace)
            && record.tools.is_current(workspace))
        .then_some(record)
    }

    /// A compiler can take longer to read than an edit takes to build, so the last reading is reused.
    pub fn tools(&self, programs: &[PathBuf]) -> Snapshot {
        let workspace = self.builder.workspace;
        let last = store::load(&self.folder.join("record")).map(|last: BuildRecord| last.tools);
        (last.filter(|last| last.paths(workspace) == programs && last.is_current(workspace)))
            .unwrap_or_else(|| Snapshot::take(workspace, programs))
    }

    pub fn create(&self) -> std::io::Result<()> {
        self.builder.workspace.keep_for(self.source, &self.folder)
    }

    pub fn save(&self, record: &BuildRecord) {
        store::save(&self.folder.join("record"), record);
    }
}

/// There is no telling which content a compiler saw of a file that changed while it ran.
pub fn has_changed_since(began: SystemTime, path: &Path) -> bool {
    os::stamp(path).is_some_and(|stamp| (began..SystemTime::now()).contains(&stamp.changed_at()))
}

/// The prerequisites in a Makefile that a compiler wrote, less those that an earlier rule has.
pub fn parse_dependencies(makefile: &[u8]) -> Vec<PathBuf> {
    let text = String::from_utf8_lossy(makefile).replace("\r\n", "\n");
    let text = text.replace("\\\n", " ");
    let rules = text.lines().filter(|line| !line.starts_with('#'));
    let mut paths = Vec::new();
    for (_, rule) in rules.filter_map(|line| line.split_once(": ")) {
        let protected = rule
            .replace("\\ ", "\0")
            .replace("\\#", "#")
            .replace("$$", "$");
        let named = protected.split_ascii_whitespace();
        let named = named.map(|path| PathBuf::from(path.replace('\0', " ")));
        paths.extend(Vec::from_iter(named.filter(|path| !paths.contains(path))));
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_makefile_from_windows_has_drives_and_carriage_returns() {
        let makefile = b"C:\\out.exe: C:\\my\\ code\\a.c \\\r\n D:/b.h\r\n";
        assert_eq!(
            super::parse_dependencies(makefile),
            [r"C:\my code\a.c", "D:/b.h"].map(std::path::PathBuf::from)
        );
    }

    #[test]
    fn paths_with_spaces_survive_a_makefile() {
        let paths = super::parse_dependencies(b"out: /my\\ code/a.c \\\n /b\\#.h\n\n/b.h:\n");
        assert_eq!(
            paths,
            ["/my code/a.c", "/b#.h"].map(std::path::PathBuf::from)
        );
    }
}
