//! What a build or a run can read, though no compiler lists it.
//!
//! A program starts in an empty folder. So it finds a file of the user's only through its commands,
//! its `read`, its imports, a path or a variable that it spells out, or its own location. All of
//! those count, which errs on the side of doing the work again.

mod follow;
mod names;
mod tree;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::recipe::Recipe;
use super::{Builder, Target, flags};
use crate::base::terms::Role;
use crate::base::text::RealPath;
use crate::model::language::Family;
use crate::model::plan::Source;
use crate::os::{self, lock};
use crate::store::Key;
pub(super) use names::variables_read_by;
pub use tree::Trees;
use tree::{Extent, Place};

/// Compilers and runtimes obey these, where they get the user's environment.
const TOOL_VARIABLES: [&str; 9] = [
    "CLASSPATH",
    "GOFLAGS",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "LD_PRELOAD",
    "MONO_PATH",
    "NODE_OPTIONS",
    "NODE_PATH",
    "PYTHONOPTIMIZE",
];

#[derive(Default)]
pub struct Reach {
    /// The sources, and all that they include, import or load.
    pub code: Vec<PathBuf>,
    places: Vec<Place>,
    variables: BTreeMap<String, OsString>,
}

/// What has been found so far, since many solutions share a checker or a library.
#[derive(Default)]
pub struct Reaches {
    of_runs: Mutex<HashMap<Target, Arc<Reach>>>,
    trees: Trees,
}

impl Reach {
    /// Whether the program reads nothing but its code.
    pub fn is_only_code(&self) -> bool {
        self.places.is_empty() && self.variables.is_empty()
    }

    /// Holds no path, so it is the same in a copy of the project at `root`.
    pub fn key(&self, trees: &Trees, root: &Path) -> Key {
        let code = (self.code.iter()).map(|file| Key::of_files(&[file], false).ok());
        let places = self.places.iter().map(|place| trees.of(place, root).key());
        Key::of((
            Vec::from_iter(code),
            Vec::from_iter(places),
            &self.variables,
        ))
    }

    fn add(&mut self, path: &Path, extent: Extent) {
        let Some(path) = path.real_path().ok().filter(|path| is_users(path)) else {
            return;
        };
        let place = Place { path, extent };
        if !self.places.contains(&place) {
            self.places.push(place);
        }
    }

    fn add_command<'w>(&mut self, words: impl IntoIterator<Item = &'w String>, source: &Path) {
        let paths = words.into_iter().flat_map(|word| names::in_command(word));
        for path in paths.filter(|path| !is_everybodys(path)) {
            let is_workplace = path.real_path().is_ok_and(|real| source.starts_with(real));
            let extent = match is_workplace {
                true => Extent::Code,
                false => Extent::Whole,
            };
            self.add(&path, extent);
        }
    }

    fn add_tool_variables(&mut self, source: &Path) {
        for name in TOOL_VARIABLES {
            if let Some(value) = std::env::var_os(name) {
                self.add_command([&value.to_string_lossy().into_owned()], source);
                self.variables.insert(name.to_owned(), value);
            }
        }
    }
}

fn is_users(path: &Path) -> bool {
    !os::is_system_path(path) && path.parent().is_some()
}

/// Such a folder is named as a place to start from or to write in, and never as a library.
fn is_everybodys(folder: &Path) -> bool {
    let common = [Some(std::env::temp_dir()), std::env::home_dir()];
    common.iter().flatten().any(|known| known == folder)
}

impl Builder<'_> {
    /// Covers what the program's runs can read, beyond their cases and what was built.
    pub fn key_of_reach(&self, target: &Target) -> Option<Key> {
        let reach = self.reach_of_runs(target)?;
        Some(reach.key(&self.reaches.trees, self.root))
    }

    /// The files that are worth watching, of those that the target's build or runs can read.
    pub fn files_in_reach(&self, target: &Target) -> Vec<PathBuf> {
        let of_build = (self.recipe_with_reach(target)).map(|recipe| self.reach_of_build(&recipe));
        let mut files = Vec::new();
        for reach in (of_build.iter()).chain(self.reach_of_runs(target).as_deref()) {
            files.extend_from_slice(&reach.code);
            // A report may be saved among a program's neighbours, and must not start another round.
            let named = (reach.places.iter()).filter(|place| place.extent != Extent::Neighbours);
            for place in named {
                files.extend_from_slice(self.reaches.trees.of(place, self.root).files());
            }
        }
        files
    }

    /// The project's files that the source includes or imports, found without building it.
    pub fn project_code_of(&self, target: &Target) -> Vec<PathBuf> {
        let (Source::File(source), Some(language)) =
            (&target.source, self.language(&target.source))
        else {
            return Vec::new();
        };
        let flags = flags::rooted(&[&language.flags[..], &target.flags].concat(), self.root);
        let mut code = Reach::of_source(source, &flags, Some(language), false).code;
        code.retain(|file| file.starts_with(self.root) && file != source);
        code
    }

    pub(super) fn key_of_builds_reach(&self, recipe: &Recipe) -> Key {
        (self.reach_of_build(recipe)).key(&self.reaches.trees, self.root)
    }

    fn reach_of_build(&self, recipe: &Recipe) -> Reach {
        let (language, source) = (&*recipe.language, recipe.source.path());
        let mut reach = Reach::default();
        // Python's check of the syntax reads only the copies that it is given.
        let reads_nothing = language.compile.is_empty() || recipe.toolchain.site.is_some();
        if reads_nothing || recipe.lists_dependencies() {
            return reach;
        }
        reach.add_command(language.compile.iter().chain(&recipe.flags), source);
        if language.family() == Some(Family::C) {
            let searched = flags::search_paths().concat();
            (searched.iter()).for_each(|folder| reach.add(folder, Extent::Whole));
        }
        if self.is_unconfined(recipe) {
            reach.add_tool_variables(source);
            if language.is_native() {
                reach.follow_build(recipe);
            }
        }
        (recipe.toolchain.granted.iter()).for_each(|path| reach.add(path, Extent::Whole));
        reach
    }

    fn reach_of_runs(&self, target: &Target) -> Option<Arc<Reach>> {
        if let Source::Answers(_) = target.source {
            return Some(Arc::default());
        }
        if let Some(reach) = lock(&self.reaches.of_runs).get(target) {
            return Some(Arc::clone(reach));
        }
        let recipe = self.recipe_with_reach(target)?;
        let (run, source) = (&recipe.language.run, target.source.path());
        let mut reach = Reach::default();
        if self.is_unconfined(&recipe) {
            reach.follow_runs(&recipe);
            // A package's program is confined to its package.
            if let Some(package) = recipe.package {
                reach.places.retain(|place| place.path.starts_with(package));
            }
            reach.add_tool_variables(source);
        }
        let takes_flags = run.iter().any(|word| word.contains("{flags}"));
        let flags = recipe.flags.iter().filter(|_| takes_flags);
        reach.add_command(run.iter().chain(flags), source);
        (recipe.toolchain.granted.iter()).for_each(|path| reach.add(path, Extent::Whole));
        // An installed package is read where it is, and may import any of its own modules.
        let installed = (recipe.modules.origins.iter())
            .filter(|file| file.ends_with("__init__.py") && recipe.modules.is_installed(file));
        for package in installed.filter_map(|file| file.parent()) {
            reach.add(package, Extent::Package);
        }
        let reach = Arc::new(reach);
        lock(&self.reaches.of_runs).insert(target.clone(), Arc::clone(&reach));
        Some(reach)
    }

    fn recipe_with_reach<'t>(&'t self, target: &'t Target) -> Option<Recipe<'t>> {
        match target.source {
            Source::Answers(_) => None,
            _ => self.recipe(target).ok()?.ok(),
        }
    }

    /// What a confined solution spells out is not followed, since it cannot open any of that.
    fn is_unconfined(&self, recipe: &Recipe) -> bool {
        recipe.role == Role::Helper || !self.machine.lacks.is_empty() || !self.machine.confines
    }
}
