//! Turns sources into programs, and keeps them until something that affects them changes.

mod admission;
mod advice;
mod allocations;
mod answers;
mod apple;
mod cache;
mod cargo;
mod cargo_inputs;
mod cargo_target;
mod compile;
mod confinement;
mod diagnostics;
mod flags;
mod go;
mod header_search;
mod includes;
mod javascript;
mod jvm;
mod kind;
mod known;
mod link;
mod loose;
mod namesakes;
mod own_files;
mod people;
mod precompiled;
mod program;
mod proof;
mod python;
mod question;
mod reach;
mod recipe;
pub mod scan;
mod scripts;
mod sources;
mod substitutes;
mod target;
mod toolchain;
mod warm;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::text::slashed;
pub use crate::model::language::is_header;
use crate::model::language::{Language, Languages};
use crate::model::plan::{People, Source};
use crate::os::{Abilities, Sandbox};
use crate::store::Workspace;
pub use admission::CaseFiles;
pub use cargo::batches;
pub use flags::is_judges_macro;
pub use header_search::HeaderSearch;
pub use kind::{BuildKind, names_standard};
pub use link::grader_near;
pub use namesakes::Listings;
pub use own_files::OwnFile;
pub use precompiled::{WantedHeader, serve_if_precompiler};
pub use program::{DataFile, Program};
pub use question::ask;
pub use reach::{Reach, Reaches, Trees};
pub use sources::{content as source_content, hash_source};
pub use target::{Built, Target};
pub use toolchain::Toolchains;
pub use warm::ServerKind;

pub struct Builder<'a> {
    pub root: &'a Path,
    pub languages: &'a Languages,
    pub toolchains: Toolchains,
    pub workspace: &'a Workspace,
    pub sandbox: Sandbox,
    /// As in the plan.
    pub packages: Vec<PathBuf>,
    pub people: People,
    pub machine: Abilities,
    pub listings: Listings,
    pub reaches: Reaches,
    pub cases: CaseFiles,
    pub wanted_header: WantedHeader,
}

impl Builder<'_> {
    /// A path as a person in the root would type it.
    pub fn shown(&self, path: &Path) -> String {
        slashed(path.strip_prefix(self.root).unwrap_or(path))
    }

    /// Flags without the root's path, so that a key holds when the project moves.
    fn portable_flags(&self, flags: &[String]) -> Vec<String> {
        let root = self.root.to_string_lossy();
        flags.iter().map(|flag| flag.replace(&*root, "")).collect()
    }

    pub fn language(&self, source: &Source) -> Option<&Arc<Language>> {
        match source {
            Source::CargoBin(_) => self.languages.named("rust"),
            Source::Answers(_) => Some(&answers::LANGUAGE),
            Source::File(_) | Source::Bundle(_) => self.languages.of_source(source),
        }
    }
}
