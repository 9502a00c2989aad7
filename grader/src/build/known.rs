//! What the records of earlier builds tell of a program.

use std::path::PathBuf;

use super::Builder;
use super::target::Target;
use crate::model::plan::Source;
use crate::store::Key;

/// What a program would be made of, known without building it.
pub struct KnownBuild {
    pub key: Key,
    pub dependencies: Vec<PathBuf>,
    pub warnings: String,
}

impl Builder<'_> {
    /// Absent unless the target has been built before, and nothing that went into it has changed.
    pub fn known(&self, target: &Target) -> Option<KnownBuild> {
        let cache = target.cache(self);
        let record = match &target.source {
            Source::CargoBin(bin) => cache.current(self.bin_recipe(bin, target.kind)),
            Source::Answers(answers) => super::answers::record(answers),
            _ => self.current_record(&cache, &self.recipe(target).ok()?.ok()?),
        }?;
        let dependencies = record.dependencies.paths(self.workspace);
        Some(KnownBuild {
            key: record.key(),
            dependencies,
            warnings: record.warnings,
        })
    }
}
