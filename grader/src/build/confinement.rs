//! What the checkers, generators and other programs of a published problem can reach.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::Builder;
use super::program::Program;
use super::python::Site;
use super::recipe::Recipe;
use super::target::Target;
use super::toolchain::{self, Toolchain};
use crate::base::terms::Role;
use crate::base::text::RealPath;
use crate::model::language::{Family, Language};
use crate::os;

impl Builder<'_> {
    /// The folder of the package that a helper came with, or that says how the helper is built, if
    /// this machine can confine the helper.
    pub(super) fn package_of(&self, target: &Target) -> Option<&Path> {
        let mut packages = self.packages.iter().map(PathBuf::as_path);
        let of_language = || self.language(&target.source)?.from_package.as_deref();
        (packages.find(|package| target.source.path().starts_with(package)))
            .or_else(|| Some(&of_language()?.folder))
            .filter(|_| target.role == Role::Helper && self.machine.confines)
    }

    /// A package's script may start the tools of other languages. Finding a tool can take a while,
    /// so only those that its files mention are found, and those that `make` would start.
    pub(super) fn toolchains_in_reach(&self, recipe: &Recipe) -> Vec<Arc<Toolchain>> {
        let is_script = recipe.package.is_some() && super::scripts::are_used_by(&recipe.language);
        let is_mentioned = |word: &String| {
            (recipe.files.iter()).any(|file| memmem::find(&file.content, word.as_bytes()).is_some())
        };
        let is_needed = |language: &&Arc<Language>| {
            let mut names = [&language.name, &language.tool]
                .into_iter()
                .chain(language.run.first());
            is_script && (language.family() == Some(Family::C) || names.any(is_mentioned))
        };
        let languages = self.languages.all().iter().filter(is_needed);
        let others = languages.flat_map(|language| self.toolchains.find(language));
        others.chain([Arc::clone(&recipe.toolchain)]).collect()
    }

    /// What the build and the runs of a package's program may read beside the package.
    pub(super) fn tools_for_package(&self, recipe: &Recipe) -> Vec<PathBuf> {
        let mut paths = os::BUILD_PATHS.map(PathBuf::from).to_vec();
        for toolchain in self.toolchains_in_reach(recipe) {
            paths.extend_from_slice(&toolchain.readable);
            paths.extend((toolchain.site.iter()).flat_map(|site| site.installed.clone()));
        }
        // The packages of one contest may share code through links.
        let code = (recipe.unlisted_files.iter().map(PathBuf::as_path))
            .chain([recipe.source.path()])
            .flat_map(|file| file.real_path());
        paths.extend(code.filter(|file| recipe.language.takes_for_code(file)));
        paths
    }

    /// The variables that lead a confined program to the real tools, and not to their shims.
    pub(super) fn tool_variables(&self, recipe: &Recipe) -> Vec<(&'static str, OsString)> {
        toolchain::variables(&self.toolchains_in_reach(recipe))
    }

    /// Confines the runs of a package's program, and leaves any other program as it is.
    pub(super) fn confined(&self, mut program: Program, recipe: &Recipe) -> Program {
        if let Some(package) = recipe.package {
            let paths = [program.readable.clone(), self.tools_for_package(recipe)].concat();
            program.helper_access = self.sandbox.package_access(package, paths, None);
            program.env.extend(self.tool_variables(recipe));
            (program.env).extend(recipe.toolchain.site.iter().map(Site::variable));
        }
        program
    }
}
