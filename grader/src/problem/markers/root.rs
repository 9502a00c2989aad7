//! Tells whether a folder is the root of a project or of a package.

use std::path::Path;

use super::format::Format;

pub const JUDGE_TOML: &str = "judge.toml";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RootKind {
    Folders,
    Package(Format),
    None,
}

impl RootKind {
    /// What this very folder is the root of.
    pub fn of(folder: &Path) -> Self {
        let has_cases = folder.join("cases").is_dir();
        match Format::of(folder) {
            Some(format) if !has_cases || format.has_manifest_of_its_own() => Self::Package(format),
            _ if has_cases || folder.join(JUDGE_TOML).exists() => Self::Folders,
            _ => Self::None,
        }
    }
}
