//! Follows a program's text to the files that it includes, imports or may open.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::tree::Extent;
use super::{Reach, is_everybodys, is_users, names};
use crate::base::text::{self, RealPath, as_typed};
use crate::build::python::holds_packages;
use crate::build::recipe::Recipe;
use crate::build::scan::{c, python, rust};
use crate::build::{flags, includes};
use crate::model::language::{Family, Language, is_header};
use crate::model::plan::Source;

/// How a compiled program learns where its source is.
const LOCATING_WHEN_COMPILED: [&str; 3] = ["__FILE__", "file!(", "CARGO_MANIFEST_DIR"];
/// How a script learns where it is, or loads a neighbour whose name it works out.
const LOCATING_IN_A_SCRIPT: [&str; 13] = [
    "__file__",
    "__FILE__",
    "__dir__",
    "__dirname",
    "__filename",
    "import.meta",
    "importlib",
    "__import__",
    "pkgutil",
    "path[0]",
    "$0",
    "${0",
    "BASH_SOURCE",
];
const MOST_LEVELS_UP: usize = 5;
/// Of the sources in a folder that is named, this many are followed in turn.
const MOST_FOLLOWED: usize = 300;

struct Follower<'a> {
    reach: &'a mut Reach,
    source: &'a Path,
    /// Absent for a header, which has no language of its own.
    language: Option<&'a Language>,
    /// The folders in which headers and modules are looked for.
    searched: Vec<PathBuf>,
    /// The real paths of the reach's code.
    seen: HashSet<PathBuf>,
}

impl Reach {
    /// What a source leads to, found without building it. A program that `is_in_place` is compiled
    /// or run where its source is, and not from a copy.
    pub fn of_source(
        source: &Path,
        flags: &[String],
        language: Option<&Language>,
        is_in_place: bool,
    ) -> Self {
        let mut reach = Self::default();
        Follower::new(&mut reach, source, flags, language).follow(is_in_place);
        reach
    }

    pub(super) fn follow_runs(&mut self, recipe: &Recipe) {
        let sources = match recipe.source {
            Source::Bundle(bundle) => Vec::from_iter(bundle.files.iter().map(|file| &*file.1)),
            source => vec![source.path()],
        };
        let language = Some(&*recipe.language);
        for source in sources {
            let mut follower = Follower::new(self, source, &recipe.flags, language);
            if recipe.runs_in_place() || recipe.lists_dependencies() {
                follower.follow(recipe.runs_in_place());
                continue;
            }
            // Of its neighbours, a copy has only the modules that were copied with it.
            let modules = recipe.modules.origins.iter().map(PathBuf::as_path);
            let copied = modules.filter(|file| !recipe.modules.is_installed(file));
            (copied.chain([source])).for_each(|file| follower.open_named(file, false));
        }
    }

    /// A library in a folder that the flags name may include a file from outside that folder.
    pub(super) fn follow_build(&mut self, recipe: &Recipe) {
        let (source, language) = (recipe.source.path(), Some(&*recipe.language));
        let libraries = Vec::from_iter(self.places.iter().map(|place| place.path.clone()));
        let mut follower = Follower::new(self, source, &recipe.flags, language);
        libraries.iter().for_each(|path| follower.add_code_in(path));
        follower.open_named(source, recipe.compiles_in_place());
        follower.follow_from(0, true);
    }
}

impl<'a> Follower<'a> {
    fn new(
        reach: &'a mut Reach,
        source: &'a Path,
        flags: &[String],
        language: Option<&'a Language>,
    ) -> Self {
        let mut searched = match language.and_then(Language::family) {
            Some(Family::Python) => flags::listed_in("PYTHONPATH"),
            _ => flags::searched_folders(flags),
        };
        searched.retain(|folder| is_users(folder) && !holds_packages(folder));
        searched.splice(0..0, source.parent().map(Path::to_owned));
        Self {
            reach,
            source,
            language,
            searched,
            seen: HashSet::from_iter(source.real_path()),
        }
    }

    fn family(&self) -> Option<Family> {
        self.language.map_or(Some(Family::C), Language::family)
    }

    fn is_script(&self) -> bool {
        self.language.is_some_and(|language| !language.is_native())
    }

    fn follow(&mut self, is_in_place: bool) {
        let first = self.reach.code.len();
        self.reach.code.push(self.source.to_owned());
        // What another language's script loads is not known, so any neighbour may count.
        if let Some(language) =
            (self.language).filter(|_| self.is_script() && self.family().is_none())
        {
            let neighbours = self.searched[0].read_dir().into_iter().flatten().flatten();
            let mut neighbours = Vec::from_iter(neighbours.map(|entry| entry.path()));
            let is_litter = |name: &OsStr| name.to_string_lossy().starts_with(['.', '#']);
            neighbours
                .retain(|path| language.claims(path) && !path.file_name().is_some_and(is_litter));
            neighbours.sort();
            neighbours.iter().for_each(|path| self.add_code(path));
        }
        self.follow_from(first, is_in_place);
    }

    fn follow_from(&mut self, mut next: usize, is_in_place: bool) {
        while let Some(file) = self.reach.code.get(next).cloned() {
            next += 1;
            let code = text::read_lossy(&file).unwrap_or_default();
            let included = match self.family() {
                Some(Family::C) => self.headers(&file, &code),
                Some(Family::Rust) => rust::modules(&file, &code),
                Some(Family::Python) => self.modules(&file, &code),
                _ => Vec::new(),
            };
            included.iter().for_each(|path| self.add_code(path));
            self.open_named(&file, is_in_place);
        }
    }

    fn add_code(&mut self, path: &Path) {
        let file = path.real_path().ok().filter(|file| file.is_file());
        (self.reach.code).extend(file.filter(|file| self.seen.insert(file.clone())));
    }

    fn add_code_in(&mut self, path: &Path) {
        if let Some(language) = self.language {
            let files = includes::sources_around(path, language).take(MOST_FOLLOWED);
            files.for_each(|file| self.add_code(&file));
        }
    }

    fn headers(&self, file: &Path, code: &str) -> Vec<PathBuf> {
        let find = |name: &str| {
            let searched = self.searched.iter().map(|folder| &**folder);
            let mut paths = (file.parent().into_iter().chain(searched)).map(|at| at.join(name));
            paths.find(|path| path.is_file())
        };
        let mut headers = Vec::from_iter(c::headers(code).filter_map(|header| find(&header.name)));
        // After `#include MACRO`, any string may be a header's name.
        let mut directives = c::lines(code.as_bytes()).filter_map(|line| line.directive());
        if directives.any(|line| line.name == "include" && c::header_name(&line.operand).is_none())
        {
            headers.extend(names::in_code(code, false).into_iter().filter_map(find));
        }
        headers
    }

    fn modules(&mut self, file: &Path, code: &str) -> Vec<PathBuf> {
        for change in python::path_changes(code) {
            (self.searched).extend(python::folders_meant(file, &change.path, None));
        }
        let mut files = Vec::new();
        for python::Import { level, parts, .. } in python::imports(code) {
            let folders = match level {
                0 => Vec::from_iter(self.searched.iter().map(|folder| &**folder)),
                _ => Vec::from_iter(file.ancestors().nth(level)),
            };
            files.extend((folders.iter()).flat_map(|folder| python::files_along(folder, &parts)));
        }
        files
    }

    /// Adds the files, folders and variables that one file of the program spells out.
    fn open_named(&mut self, file: &Path, is_in_place: bool) {
        let mut code = text::read_lossy(file).unwrap_or_default();
        if self.family() == Some(Family::C) {
            code = c::without_comments(&code);
        }
        let variables = names::variables_read_by(&code);
        let mut names = names::in_code(&code, self.family().is_none());
        names.extend(variables.values().filter_map(|value| value.to_str()));

        let mut starts = match is_in_place {
            true => self.starts_around(file, &code),
            false => Vec::new(),
        };
        let absolute = names.iter().map(|name| as_typed(name, Path::new("")));
        let absolute = absolute.filter(|path| path.is_absolute());
        for path in absolute.flat_map(|path| path.real_path()) {
            match self.source.starts_with(&path) || is_everybodys(&path) {
                true => starts.extend(path.parent().is_some().then_some(path)),
                false => self.open(&path),
            }
        }
        let extensions = self
            .language
            .iter()
            .flat_map(|language| &language.extensions);
        let endings = Vec::from_iter(extensions.map(|extension| format!(".{extension}")));
        for start in starts.iter().filter(|start| start.is_dir()) {
            for name in names.iter().map(|name| name.trim_start_matches('/')) {
                let endings = endings.iter().map(String::as_str).chain([""]);
                let paths = endings.map(|ending| start.join(format!("{name}{ending}")));
                (paths.flat_map(|path| path.real_path())).for_each(|path| self.open(&path));
            }
        }
        self.reach.variables.extend(variables);
    }

    /// The folders from which the file's relative paths may start.
    fn starts_around(&mut self, file: &Path, code: &str) -> Vec<PathBuf> {
        let signs: &[&str] = match self.is_script() {
            true => &LOCATING_IN_A_SCRIPT,
            // A header's macros name their file in messages.
            false if is_header(file) => &[],
            false => &LOCATING_WHEN_COMPILED,
        };
        let is_script = self.is_script();
        let locating = Vec::from_iter(code.lines().filter(|line| {
            let takes_folder = || ["dirname", "parent"].iter().any(|word| line.contains(word));
            signs.iter().any(|sign| line.contains(sign))
                || is_script && line.contains("argv[0]") && takes_folder()
        }));
        let above = || {
            let above = file.ancestors().skip(1).take(MOST_LEVELS_UP);
            above.filter(|folder| is_users(folder) && *folder != std::env::temp_dir())
        };
        // The imports that follow a change to `sys.path` are known.
        let changes_path = |line: &&str| line.trim_start().starts_with("sys.path");
        if !locating.iter().all(changes_path) {
            (self.reach).add(file.parent().unwrap_or(file), Extent::Neighbours);
        }
        let mut starts = Vec::new();
        if !locating.is_empty() {
            starts.extend(above().map(Path::to_owned));
        }
        if self.family().is_none() {
            starts.extend(file.parent().map(Path::to_owned));
            starts.extend(above().map(|folder| folder.join("node_modules")));
        }
        starts
    }

    fn open(&mut self, path: &Path) {
        let is_code = |language: &Language| language.claims(path) || is_header(path);
        if self.source.starts_with(path) || !is_users(path) {
            return;
        } else if path.is_file() && self.language.is_none_or(is_code) {
            return self.add_code(path);
        }
        self.reach.add(path, Extent::Whole);
        if path.is_dir() && self.is_script() {
            self.add_code_in(path);
        }
    }
}
