//! Finds each language's real compiler or interpreter, and what it needs to read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::config::Language;
use crate::fingerprint::{Key, stamp};

/// What version managers consult to choose a tool.
const CHOOSING_VARIABLES: [&str; 6] = [
    "PATH",
    "RUSTUP_TOOLCHAIN",
    "RUSTUP_HOME",
    "PYENV_VERSION",
    "PYENV_ROOT",
    "VIRTUAL_ENV",
];
const CHOOSING_FILES: [&str; 7] = [
    "rust-toolchain",
    "rust-toolchain.toml",
    ".python-version",
    ".tool-versions",
    "mise.toml",
    ".rustup/settings.toml",
    ".pyenv/version",
];

pub struct Toolchain {
    /// What `{tool}` stands for.
    pub tool: PathBuf,
    pub compiler: Option<PathBuf>,
    /// Absent when the built program runs by itself.
    pub runtime: Option<PathBuf>,
    /// The folders that they are installed in.
    pub readable: Vec<PathBuf>,
    /// What the language's `read` adds. It is in `readable` too.
    pub granted: Vec<PathBuf>,
}

pub struct Toolchains {
    root: PathBuf,
    cache: PathBuf,
    found: Mutex<HashMap<String, Result<Arc<Toolchain>, String>>>,
}

impl Toolchains {
    pub fn new(root: &Path, workspace: &Path) -> Self {
        Self {
            root: root.to_owned(),
            cache: workspace.join("tools"),
            found: Mutex::default(),
        }
    }

    /// The error says what is missing.
    pub fn find(&self, language: &Language) -> Result<Arc<Toolchain>, String> {
        let mut found = self
            .found
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        found
            .entry(language.name.clone())
            .or_insert_with(|| self.search(language).map(Arc::new))
            .clone()
    }

    fn search(&self, language: &Language) -> Result<Toolchain, String> {
        let on_path = |name: &str| {
            which::which_in(name, std::env::var_os("PATH"), &self.root).map_err(|_| {
                let language = &language.name;
                format!("{language} needs `{name}`, which is not on PATH; install it, or set `tool` under [languages.{language}] in judge.toml")
            })
        };
        let uses_tool = language
            .compile
            .iter()
            .chain(&language.run)
            .any(|word| word.contains("{tool}"));
        let tool = if uses_tool {
            self.look_behind(on_path(&language.tool)?, language)?
        } else {
            PathBuf::new()
        };
        let resolve = |command: &[String]| match command.first().map(String::as_str) {
            None | Some("{binary}") => Ok(None),
            Some("{tool}") => Ok(Some(tool.clone())),
            // `java` must be of the same version as `javac`.
            Some(name) => {
                let sibling = tool
                    .canonicalize()
                    .ok()
                    .map(|real| real.with_file_name(name));
                sibling
                    .filter(|path| path.is_file())
                    .map_or_else(|| on_path(name), Ok)
                    .map(Some)
            }
        };
        let (compiler, runtime) = (resolve(&language.compile)?, resolve(&language.run)?);
        let programs = compiler
            .iter()
            .chain(&runtime)
            .chain(uses_tool.then_some(&tool))
            .flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]);
        let mut readable: Vec<_> = programs
            .flatten()
            .flat_map(|program| installation(&program))
            .collect();
        let granted: Vec<_> = language
            .read
            .iter()
            .flat_map(|pattern| expand(&self.root.join(pattern)))
            .collect();
        readable.extend_from_slice(&granted);
        readable.sort();
        readable.dedup();
        Ok(Toolchain {
            tool,
            compiler,
            runtime,
            readable,
            granted,
        })
    }

    /// Asks a shim where the real tool is. That takes longer than a whole run, so the answer is kept.
    fn look_behind(&self, shim: PathBuf, language: &Language) -> Result<PathBuf, String> {
        if language.locate.is_empty() {
            return Ok(shim);
        }
        let mut key = Key::default();
        key.add((
            &shim,
            stamp(&shim),
            &language.locate,
            CHOOSING_VARIABLES.map(std::env::var_os),
        ));
        for folder in self.root.ancestors().chain(std::env::home_dir().as_deref()) {
            key.add(CHOOSING_FILES.map(|file| stamp(&folder.join(file))));
        }
        for (variable, file) in [("RUSTUP_HOME", "settings.toml"), ("PYENV_ROOT", "version")] {
            key.add(std::env::var_os(variable).map(|folder| stamp(&Path::new(&folder).join(file))));
        }
        let remembered = self.cache.join(key.finish());
        if let Some(tool) = remembered.read_link().ok().filter(|tool| tool.is_file()) {
            return Ok(tool);
        }

        let broken = |why: &str| {
            format!(
                "{} needs `{}`, which does not work: {}",
                language.name,
                language.tool,
                why.trim()
            )
        };
        let output = Command::new(&shim)
            .args(&language.locate)
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .output();
        let output = output.map_err(|error| broken(&error.to_string()))?;
        let printed = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
        let tool = if printed.is_dir() {
            printed
                .join("bin")
                .join(shim.file_name().unwrap_or_default())
        } else {
            printed
        };
        if !output.status.success() {
            return Err(broken(&String::from_utf8_lossy(&output.stderr)));
        }
        let tool = if tool.is_file() { tool } else { shim };
        _ = std::fs::remove_file(&remembered);
        _ = std::fs::create_dir_all(&self.cache)
            .and_then(|()| std::os::unix::fs::symlink(&tool, remembered));
        Ok(tool)
    }
}

/// The folders of a program's installation. The narrower ones serve when the sandbox withholds the
/// whole, as it does the user's home.
fn installation(program: &Path) -> Vec<PathBuf> {
    let Some(folder) = program.parent() else {
        return Vec::new();
    };
    let mut paths = vec![program.to_owned(), folder.to_owned()];
    if let Some(prefix) = folder
        .parent()
        .filter(|prefix| folder.ends_with("bin") && prefix.parent().is_some())
    {
        paths.extend([prefix.to_owned(), prefix.join("lib")]);
    }
    paths
}

/// Expands a glob in the last part of a path.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(name)) = (pattern.parent(), pattern.file_name()) else {
        return Vec::new();
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let matching = entries.filter(|entry| {
        fast_glob::glob_match(
            name.as_encoded_bytes(),
            entry.file_name().as_encoded_bytes(),
        )
    });
    matching.map(|entry| entry.path()).collect()
}
