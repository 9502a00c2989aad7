//! Where an interpreter finds the packages that are installed for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::build::question;
use crate::build::scan::python::module_in;
use crate::os::{Stamp, stamp};
use crate::store::{self, Key};

/// Without this variable, Python writes a path to a pipe in the code page of the user's language.
pub const SPEAKS_UTF8: (&str, &str) = ("PYTHONIOENCODING", "utf-8");
/// This script imports nothing that a file in the current folder could stand in for.
const QUESTION: &str = "import site, sys
print(getattr(sys, 'base_prefix', sys.prefix))
print(site.ENABLE_USER_SITE and site.getuserbase() or '')
print(site.getusersitepackages())
print(' '.join(sys.builtin_module_names))
print('\\n'.join(sys.path[1:] if sys.path[0] == '' else sys.path))";
const DECIDING_VARIABLES: [&str; 3] = ["HOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE"];

#[derive(Default, Serialize, Deserialize)]
pub struct Site {
    /// The folders of the standard library and of installed packages.
    pub installed: Vec<PathBuf>,
    /// Folders of sources that `pip install -e` or a `.pth` file has added.
    pub linked: Vec<PathBuf>,
    /// Covers the names in `installed`, among which are the packages' versions.
    pub key: Key,
    /// The modules that are part of the interpreter, with a space between each two.
    built_in: String,
    /// The folder above the user's own packages, if the interpreter has any.
    user_base: Option<PathBuf>,
    /// The interpreter's answer holds until one of these files changes.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

impl Site {
    /// Asking takes longer than a whole run, so the answer is kept in `cache`.
    pub fn of(interpreter: &Path, cache: &Path) -> Self {
        let variables = DECIDING_VARIABLES.map(std::env::var_os);
        let record = cache.join(Key::of((Key::of_path(interpreter), variables)).to_string());
        let holds = |site: &Self| {
            site.stamps
                .iter()
                .all(|(path, earlier)| stamp(path) == *earlier)
        };
        let ask = || Self::ask(interpreter).inspect(|site| store::save(&record, site));
        (store::load(&record).filter(holds).or_else(ask)).unwrap_or_default()
    }

    fn ask(interpreter: &Path) -> Option<Self> {
        let output = question::ask(
            Command::new(interpreter)
                .args(["-B", "-c", QUESTION])
                .env_remove("PYTHONPATH")
                .envs([SPEAKS_UTF8]),
        );
        let answer = String::from_utf8(output.ok()?.stdout).ok()?;
        let lines = Vec::from_iter(answer.lines().map(PathBuf::from));
        let [prefix, user_base, user_site, built_in, folders @ ..] = &lines[..] else {
            return None;
        };
        let is_installed = |folder: &PathBuf| {
            let is_standard = folder.strip_prefix(prefix).is_ok_and(|below| {
                let top = below.iter().next().unwrap_or_default();
                let top = top.to_string_lossy().to_lowercase();
                // On Windows, the prefix itself and `DLLs` are searched too.
                top.starts_with("lib") || ["", "dlls"].contains(&&*top)
            });
            is_standard || !folder.is_dir() || holds_packages(folder)
        };
        let (installed, linked): (Vec<_>, Vec<_>) = folders.iter().cloned().partition(is_installed);
        let contents = Vec::from_iter(installed.iter().map(|folder| names(folder)));
        let mut watched = vec![interpreter.to_owned(), user_site.clone()];
        watched.extend(venv_settings(interpreter));
        for (folder, names) in installed.iter().zip(&contents) {
            let files = names.iter().map(|name| folder.join(name));
            watched.extend(
                files.filter(|file| file.extension().is_some_and(|extension| extension == "pth")),
            );
            watched.push(folder.clone());
        }
        Some(Self {
            user_base: folders.contains(user_site).then(|| user_base.clone()),
            built_in: built_in.display().to_string(),
            key: Key::of(contents),
            stamps: Vec::from_iter(watched.into_iter().map(|path| (path.clone(), stamp(&path)))),
            installed,
            linked,
        })
    }

    /// Whether the module can be imported without any file of the user's.
    pub fn has(&self, module: &str) -> bool {
        let holds = |at: &PathBuf| module_in(at, module).is_some() || at.join(module).is_dir();
        self.installed.iter().any(holds) || self.has_compiled(module)
    }

    /// Whether the module is part of the interpreter, or a shared library.
    fn has_compiled(&self, module: &str) -> bool {
        let start = format!("{module}.");
        let mut files = self.installed.iter().flat_map(|folder| names(folder));
        self.built_in.split(' ').any(|name| name == module)
            || files.any(|file| file.starts_with(&start) && is_extension_module(&file))
    }

    /// A confined program has another home, so it is told where the user's packages are.
    pub fn variable(&self) -> (&'static str, OsString) {
        match &self.user_base {
            Some(base) => ("PYTHONUSERBASE", base.into()),
            None => ("PYTHONNOUSERSITE", "1".into()),
        }
    }
}

pub fn is_extension_module(file: &str) -> bool {
    file.ends_with(".so") || file.ends_with(".pyd")
}

/// The file that makes an interpreter a virtual environment's, if it exists.
pub fn venv_settings(interpreter: &Path) -> Option<PathBuf> {
    Some(interpreter.parent()?.with_file_name("pyvenv.cfg"))
}

/// Whether pip installs into the folder.
pub fn holds_packages(folder: &Path) -> bool {
    folder.ends_with("site-packages")
        || folder.ends_with("dist-packages")
        || names(folder)
            .iter()
            .any(|name| name.ends_with(".dist-info"))
}

pub fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().display().to_string());
    let mut names = Vec::from_iter(names.filter(|name| name != "__pycache__"));
    names.sort();
    names
}
