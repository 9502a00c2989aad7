//! Turns sources into programs, and keeps them until something that affects them changes.

mod cache;
mod cargo;
mod includes;
mod jvm;
mod loose;
mod program;
mod recipe;
mod scripts;
mod sources;
mod toolchain;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::config::{Language, Languages};
use crate::plan::{Limits, MIB, Source};
use crate::run::{Sandbox, Workspace};
pub use cargo::batches;
pub use includes::is_header;
pub use program::Program;
pub use sources::hash_source;
pub use toolchain::Toolchains;

#[derive(Clone)]
pub enum Built {
    Ready(Arc<Program>),
    /// The compiler's words.
    Failed(String),
    /// What to install.
    NoToolchain(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Solution,
    /// A checker, interactor, generator or validator: trusted, and never sanitized.
    Helper,
}

pub struct Builder<'a> {
    pub root: &'a Path,
    pub languages: &'a Languages,
    pub toolchains: &'a Toolchains,
    pub workspace: &'a Workspace,
    pub sandbox: &'a Sandbox,
    pub sanitize: bool,
}

impl Builder<'_> {
    pub fn language(&self, source: &Source) -> Option<&Arc<Language>> {
        match source {
            Source::File(path) => self.languages.of_file(path),
            Source::CargoBin(_) => self.languages.named("rust"),
            Source::Bundle(bundle) => match &bundle.language {
                Some(name) => self.languages.named(name),
                None => {
                    // C++ with a C file in it is C++.
                    let found = bundle
                        .files
                        .iter()
                        .filter_map(|(place, _)| self.languages.of_file(place));
                    found.min_by_key(|language| language.name == "c")
                }
            },
        }
    }
}

fn compiler_limits(time: Duration, memory: u64) -> Limits {
    Limits {
        time,
        wall: 2 * time,
        memory,
        stack: 64 * MIB,
        output: 512 * MIB,
    }
}
