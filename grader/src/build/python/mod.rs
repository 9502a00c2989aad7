//! What a Python solution imports. Installed packages are read where they are. The user's own
//! modules are copied beside the solution's copy, since cases may lie among them.

mod linked;
mod site;
mod start;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::sources::SourceFile;
use super::{Builder, flags};
use crate::base::text::RealPath;
use crate::build::scan::python::{self, Import, PathChange, files_along, module_in};
use crate::store::Key;
pub use site::{SPEAKS_UTF8, Site, holds_packages, venv_settings};

/// PyPy sizes its nursery by the processor's cache, so memory would differ between machines.
pub fn pypy_nursery() -> (&'static str, OsString) {
    ("PYPY_GC_NURSERY", "4M".into())
}

/// All that a solution needs beyond its own file and the interpreter.
#[derive(Default)]
pub struct Modules {
    pub copies: Vec<SourceFile>,
    /// Where the copies are from, and the installed modules that any of them names.
    pub origins: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub env: Vec<(&'static str, OsString)>,
    /// Covers which packages are installed.
    pub packages: Key,
    /// The folders of the installed packages.
    installed: Vec<PathBuf>,
}

impl Modules {
    /// A helper runs where it is, so it depends on the same modules and needs no copies.
    pub fn left_in_place(self) -> Self {
        Self {
            copies: Vec::new(),
            readable: Vec::new(),
            env: Vec::new(),
            ..self
        }
    }

    pub fn is_installed(&self, file: &Path) -> bool {
        is_within(file, &self.installed)
    }
}

struct ModuleSearch<'a> {
    builder: &'a Builder<'a>,
    entry: &'a SourceFile,
    /// The folders of the user's modules that are searched before the installed ones.
    early: Vec<PathBuf>,
    late: Vec<PathBuf>,
    /// What `read` lets a program open where it is.
    granted: &'a [PathBuf],
    modules: Modules,
    /// For each copy, the file that it is from.
    copied: Vec<PathBuf>,
}

impl Builder<'_> {
    /// A program that is not a `loose` file brings its own modules.
    pub(super) fn python_modules(
        &self,
        loose: Option<(&Path, &SourceFile)>,
        site: &Site,
        granted: &[PathBuf],
    ) -> Modules {
        let listed = flags::listed_in("PYTHONPATH");
        let mut modules = Modules {
            readable: site.installed.clone(),
            env: vec![site.variable()],
            packages: site.key,
            ..Modules::default()
        };
        // A Kattis submission may not import the files beside it.
        let is_alone = |path: &Path| path.starts_with(self.root.join("submissions"));
        let Some((path, entry)) = loose.filter(|(path, _)| !is_alone(path)) else {
            return modules;
        };
        let joined = std::env::join_paths(&listed).ok();
        (modules.env).extend(joined.map(|list| ("PYTHONPATH", list)));
        let is_installed = |folder: &PathBuf| {
            is_within(folder, granted)
                || site::holds_packages(folder) && self.may_open_whole(folder, path)
        };
        let (installed, mut early): (Vec<_>, Vec<_>) = listed.into_iter().partition(is_installed);
        let names = Vec::from_iter(installed.iter().map(|folder| site::names(folder)));
        modules.packages = Key::of((site.key, names));
        modules.readable.extend_from_slice(&installed);
        modules.installed = [&installed[..], &site.installed].concat();

        // In a project, a solution's neighbours are variants, which may well be called `bisect` or
        // `queue`.
        let mut late = site.linked.clone();
        match path.starts_with(self.root.join("solutions")) {
            true => &mut late,
            false => &mut early,
        }
        .splice(0..0, path.parent().map(Path::to_owned));
        let mut search = ModuleSearch {
            builder: self,
            entry,
            early,
            late,
            granted,
            modules,
            copied: Vec::new(),
        };
        search.follow(path, entry.place.clone(), &entry.content);
        let mut next = 0;
        while let Some(copy) = search.modules.copies.get(next).cloned() {
            search.follow(&search.copied[next].clone(), copy.place, &copy.content);
            next += 1;
        }
        search.modules
    }
}

impl ModuleSearch<'_> {
    fn follow(&mut self, file: &Path, place: PathBuf, content: &[u8]) {
        let code = String::from_utf8_lossy(content);
        for change in python::path_changes(&code) {
            self.add_folders(file, &change);
        }
        for Import { level, parts, .. } in python::imports(&code) {
            if level == 0 {
                self.import(&parts);
            } else if let Some(folder) = file.ancestors().nth(level)
                && let Some(place) = place.ancestors().nth(level)
            {
                self.copy_along(folder, place, &parts);
            }
        }
    }

    /// Only a folder that is known for sure may come before the installed modules. A guess could
    /// hold some other problem's `heapq.py`.
    fn add_folders(&mut self, file: &Path, change: &PathChange) {
        let whole = crate::base::text::as_typed(&change.path, Path::new(""));
        let is_whole = change.levels_up.is_none()
            && whole.is_absolute()
            && whole.is_dir()
            && !change.path.starts_with("/..");
        let known = match is_whole {
            true => Some(whole).filter(|folder| !is_within(folder, self.granted)),
            false => change.folder_from(file),
        };
        // The file's neighbours may be variants, whatever the code says.
        let is_around =
            |folder: &Path| folder.real_path().ok() == file.with_file_name("").real_path().ok();
        match known {
            Some(folder) if change.is_first && !is_around(&folder) => self.early.insert(0, folder),
            known => self.late.extend(known),
        }
        if !is_whole {
            let here = std::env::current_dir().ok();
            (self.late).extend(python::folders_meant(file, &change.path, here));
        }
    }

    fn import(&mut self, parts: &[String]) {
        let Some(top) = parts.first() else { return };
        let holder = |folders: &[PathBuf]| {
            let holds = |folder: &&PathBuf| module_in(folder, top).is_some();
            folders.iter().find(holds).cloned()
        };
        if let Some(folder) = holder(&self.early) {
            return self.copy_along(&folder, Path::new(""), parts);
        }
        if let Some(folder) = holder(&self.modules.installed) {
            // A module that was put there by hand has no version to change.
            for file in files_along(&folder, parts) {
                self.note(file);
            }
            return;
        }
        // A package with no `__init__.py` may be spread over several folders.
        let folders = match holder(&self.late) {
            Some(_) if self.is_compiled(top) => Vec::new(),
            Some(folder) => vec![folder],
            None => [&self.early[..], &self.late].concat(),
        };
        for folder in folders {
            self.copy_along(&folder, Path::new(""), parts);
        }
    }

    /// Whether the module is installed as a shared library, as `math` may be.
    fn is_compiled(&self, name: &str) -> bool {
        let start = format!("{name}.");
        let is_library = |file: &OsString| {
            (file.to_str())
                .is_some_and(|file| file.starts_with(&start) && site::is_extension_module(file))
        };
        (self.modules.installed.iter())
            .any(|folder| self.builder.listings.of(folder).iter().any(is_library))
    }

    /// Copies a module and the packages around it, from `folder` to `place`.
    fn copy_along(&mut self, folder: &Path, place: &Path, parts: &[String]) {
        for file in files_along(folder, parts) {
            let place = place.join(file.strip_prefix(folder).unwrap_or(&file));
            let is_taken =
                (self.modules.copies.iter().chain([self.entry])).any(|copy| copy.place == place);
            // A link could lead to an answer.
            let is_python =
                |real: PathBuf| real.extension().is_some_and(|extension| extension == "py");
            if !is_taken
                && file.real_path().is_ok_and(is_python)
                && let Ok(content) = super::sources::content(&file, false)
            {
                self.modules.copies.push(SourceFile { place, content });
                self.copied.push(file.clone());
                self.note(file);
            }
        }
    }

    fn note(&mut self, file: PathBuf) {
        if !self.modules.origins.contains(&file) {
            self.modules.origins.push(file);
        }
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}
