//! Keeps one person's solution from being built out of another's.
//!
//! The sandbox refuses such a file to a compiler. The files that went into a build are checked as
//! well, since the grader itself copies Python's and Java's, and some machines have no sandbox.

use std::path::{Path, PathBuf};

use super::Builder;
use super::recipe::Recipe;
use crate::base::terms::Role;
use crate::base::text::RealPath;
use crate::model::language::is_header;

impl Builder<'_> {
    /// Why the build may not use the file, if the file is somebody else's. A link is judged by its
    /// target.
    pub(super) fn trespass(&self, recipe: &Recipe, file: &Path) -> Option<String> {
        let author = self.people.owner_of(recipe.source.path());
        let author = author.filter(|_| recipe.role == Role::Solution)?;
        let real = file.real_path().ok()?;
        let owner = match self.people.owner_of(&real) {
            Some(owner) => (owner != author).then_some(owner.name)?,
            None => self
                .is_model_solution(recipe, &real)
                .then_some("the jury")?,
        };
        Some(format!(
            "{} belongs to {owner}, so a solution by {} may not use it",
            self.shown(&real),
            author.name
        ))
    }

    /// As [`Self::trespass`], for the source, the modules that it imports, and `dependencies`.
    pub(super) fn first_trespass(
        &self,
        recipe: &Recipe,
        dependencies: &[PathBuf],
    ) -> Option<String> {
        let others = recipe.modules.origins.iter().chain(dependencies);
        let mut files = [recipe.source.path()]
            .into_iter()
            .chain(others.map(PathBuf::as_path));
        files.find_map(|file| self.trespass(recipe, file))
    }

    /// A task's headers and linked files may lie among the model solutions, and are for everybody.
    fn is_model_solution(&self, recipe: &Recipe, real: &Path) -> bool {
        let is_among_solutions = real.starts_with(self.root.join("solutions"))
            || self
                .packages
                .iter()
                .any(|package| real.starts_with(package));
        is_among_solutions
            && !is_header(real)
            && !recipe.unlisted_files.iter().any(|file| file == real)
    }
}
