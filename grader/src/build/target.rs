//! What to build, and what came of building it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Builder;
use super::cache::BuildCache;
use super::kind::BuildKind;
use super::program::Program;
use crate::base::terms::Role;
use crate::model::plan::{Solution, Source};

#[derive(Clone)]
pub enum Built {
    Ready(Arc<Program>),
    /// The compiler's words.
    Failed(String),
    /// Says what to install.
    NoToolchain(String),
}

/// A program to build.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Target {
    pub source: Source,
    pub role: Role,
    pub kind: BuildKind,
    /// Flags for the compiler, which follow the language's flags.
    pub flags: Vec<String>,
    /// The grader files and headers that the source is built with.
    pub link: Vec<PathBuf>,
}

impl Target {
    pub fn solution(solution: &Solution, kind: BuildKind) -> Self {
        Self {
            source: solution.source.clone(),
            role: Role::Solution,
            kind,
            flags: solution.flags.clone(),
            link: solution.link.clone(),
        }
    }

    pub fn helper(source: &Source, flags: &[String]) -> Self {
        Self {
            source: source.clone(),
            role: Role::Helper,
            kind: BuildKind::Plain,
            flags: flags.to_vec(),
            link: Vec::new(),
        }
    }

    pub(super) fn cache<'a>(&'a self, builder: &'a Builder) -> BuildCache<'a> {
        let source = self.source.path();
        BuildCache::new(builder, source, self.role, self.kind, &self.flags)
    }
}
