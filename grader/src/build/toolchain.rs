//! Finds each language's real compiler or interpreter, and what it needs to read.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::jvm;
use super::python::{self, Site};
use crate::base::terms::{Limits, MIB};
use crate::base::text::{RealPath, as_typed, printable_line};
use crate::model::language::{Language, PackageSettings};
use crate::os::{self, Abilities, stamp};
use crate::store::{self, Key};

/// What version managers consult to choose a tool.
const CHOOSING_VARIABLES: [&str; 11] = [
    "PATH",
    "JAVA_HOME",
    "JENV_VERSION",
    "ASDF_JAVA_VERSION",
    "ASDF_PYTHON_VERSION",
    "ASDF_NODEJS_VERSION",
    "RUSTUP_TOOLCHAIN",
    "RUSTUP_HOME",
    "PYENV_VERSION",
    "PYENV_ROOT",
    "VIRTUAL_ENV",
];
const CHOOSING_FILES: [&str; 10] = [
    ".java-version",
    ".jenv/version",
    ".config/mise/config.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
    ".python-version",
    ".tool-versions",
    "mise.toml",
    ".rustup/settings.toml",
    ".pyenv/version",
];
/// What a compiler of native code may start from PATH. They may be of another installation.
const LINKERS: [&str; 3] = ["cc", "as", "ld"];

pub struct Toolchain {
    /// What `{tool}` stands for.
    pub tool: PathBuf,
    pub compiler: Option<PathBuf>,
    /// Absent when the built program runs by itself.
    pub runtime: Option<PathBuf>,
    /// The tool, the compiler and the runtime, where the language has them.
    pub programs: Vec<PathBuf>,
    /// The folders that those programs are installed in.
    pub readable: Vec<PathBuf>,
    /// What the language's `read` adds. It is in `readable` too.
    pub granted: Vec<PathBuf>,
    /// Present when the runtime is a Python interpreter.
    pub site: Option<Site>,
    /// Present if a package's judge.toml has chosen the commands or the flags, and there is a
    /// sandbox to keep them in. Nothing outside the sandbox may then run them.
    pub chosen_by: Option<Arc<PackageSettings>>,
}

pub struct Toolchains {
    root: PathBuf,
    /// Where shims are asked for their tools. A file in a package could name any program to them.
    asked_in: PathBuf,
    cache: PathBuf,
    has_sandbox: bool,
    found: Mutex<HashMap<String, Result<Arc<Toolchain>, String>>>,
}

impl Toolchains {
    pub fn new(root: &Path, workspace: &Path, packages: &[PathBuf], machine: &Abilities) -> Self {
        let is_outside =
            |folder: &&Path| !packages.iter().any(|package| folder.starts_with(package));
        Self {
            root: root.to_owned(),
            asked_in: root.ancestors().find(is_outside).unwrap_or(root).to_owned(),
            cache: workspace.join("tools"),
            has_sandbox: machine.confines,
            found: Mutex::default(),
        }
    }

    /// The error says what is missing.
    pub fn find(&self, language: &Language) -> Result<Arc<Toolchain>, String> {
        os::lock(&self.found)
            .entry(language.name.clone())
            .or_insert_with(|| self.search(language).map(Arc::new))
            .clone()
    }

    fn search(&self, language: &Language) -> Result<Toolchain, String> {
        let on_path = |name: &str| {
            let typed = as_typed(name, Path::new(""));
            os::find_tool(&typed, &self.root).ok_or_else(|| {
                let language = &language.name;
                format!("{language} needs `{name}`, which is not on PATH; install it, or set `tool` under [languages.{language}] in judge.toml")
            })
        };
        let mut words = language.compile.iter().chain(&language.run);
        let uses_tool = words.any(|word| word.contains("{tool}"));
        let chosen_by = language.from_package.clone().filter(|_| self.has_sandbox);
        // Programs are asked outside the sandbox, so a package chooses neither whom nor what.
        let trusted_row = |program: &str| match &chosen_by {
            None => Some(language),
            Some(package) => (package.row_that_starts(program))
                .filter(|_| !uses_tool || package.row_that_starts(&language.tool).is_some()),
        };
        let tool = if uses_tool {
            let found = super::apple::preferred(on_path(&language.tool)?, language);
            match trusted_row(&language.tool) {
                Some(row) => self.look_behind(found, &row.locate, language)?,
                None => found,
            }
        } else {
            PathBuf::new()
        };
        let resolve = |command: &[String]| match command.first().map(String::as_str) {
            None | Some("{binary}") => Ok(None),
            Some("{tool}") => Ok(Some(tool.clone())),
            // `java` must be of the same version as `javac`.
            Some(name) => {
                let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
                let sibling = tool.real_path().map(|real| real.with_file_name(file));
                let sibling = sibling.ok().filter(|path| path.is_file());
                let elsewhere = || match trusted_row(name) {
                    Some(_) => self.look_behind(on_path(name)?, &[], language),
                    None => on_path(name),
                };
                sibling.map_or_else(elsewhere, Ok).map(Some)
            }
        };
        let (compiler, runtime) = (resolve(&language.compile)?, resolve(&language.run)?);
        let programs = (compiler.iter().chain(&runtime)).chain(uses_tool.then_some(&tool));
        let mut programs = Vec::from_iter(programs.cloned());
        programs.dedup();
        let linkers = LINKERS.into_iter().filter(|_| language.is_native());
        let started = linkers.flat_map(on_path).chain(programs.clone());
        let started = started.flat_map(|path| path.real_path().into_iter().chain([path]));
        let mut readable = Vec::from_iter(started.flat_map(|program| {
            match chosen_by.is_some() && !is_installed(&program) {
                true => vec![program],
                false => installation(program),
            }
        }));
        let granted = self.granted(language, chosen_by.as_deref())?;
        readable.extend_from_slice(&granted);
        let interpreter = runtime.as_deref().filter(|path| is_python(path));
        let site = interpreter.map(|path| match trusted_row(&language.run[0]) {
            Some(_) => Site::of(path, &self.cache),
            None => Site::default(),
        });
        readable.extend(interpreter.and_then(python::venv_settings));
        readable.sort();
        readable.dedup();
        Ok(Toolchain {
            tool,
            compiler,
            runtime,
            programs,
            readable,
            granted,
            site,
            chosen_by,
        })
    }

    /// The files and folders that the language's `read` names.
    fn granted(
        &self,
        language: &Language,
        chosen_by: Option<&PackageSettings>,
    ) -> Result<Vec<PathBuf>, String> {
        let mut granted = Vec::new();
        for pattern in &language.read {
            let paths = expand(&as_typed(pattern, &self.root));
            let is_allowed = |package: &PackageSettings| {
                (package.trusted.all().iter()).any(|row| row.read.contains(pattern))
                    || (paths.iter()).all(|path| package.holds(path) || is_of_system(path))
            };
            if !chosen_by.is_none_or(is_allowed) {
                return Err(format!(
                    "a judge.toml inside a package may not let {} read `{}`; if that file is yours, \
                     move its `read` to your own settings",
                    language.name,
                    printable_line(pattern)
                ));
            }
            granted.extend(paths);
        }
        Ok(granted)
    }

    /// Asks a shim where the real tool is. That takes longer than a whole run, so the answer is kept.
    fn look_behind(
        &self,
        shim: PathBuf,
        locate: &[String],
        language: &Language,
    ) -> Result<PathBuf, String> {
        let of_jvm = jvm::home_question(&shim).filter(|_| locate.is_empty());
        let question =
            of_jvm.map_or_else(|| locate.to_vec(), |words| words.map(String::from).to_vec());
        if question.is_empty() {
            return Ok(shim);
        }
        let home = std::env::home_dir();
        let folders = self.asked_in.ancestors().chain(home.as_deref());
        let files = folders.map(|folder| CHOOSING_FILES.map(|file| stamp(&folder.join(file))));
        let defaults = [("RUSTUP_HOME", "settings.toml"), ("PYENV_ROOT", "version")]
            .map(|(variable, file)| stamp(&Path::new(&std::env::var_os(variable)?).join(file)));
        let variables = CHOOSING_VARIABLES.map(std::env::var_os);
        let choice = (Vec::from_iter(files), defaults, variables);
        let key = Key::of((stamp(&shim), &question, choice));
        let record = self.cache.join(Key::of_path(&shim).to_string());
        let stands = |(earlier, tool): &(Key, PathBuf)| *earlier == key && tool.is_file();
        if let Some((_, tool)) = store::load(&record).filter(stands) {
            return Ok(tool);
        }

        let (name, tool) = (
            &language.name,
            shim.file_name().unwrap_or_default().display(),
        );
        let broken = |why: &str| format!("{name} needs `{tool}`, which does not work: {why}");
        let output = super::question::ask(
            Command::new(&shim)
                .args(&question)
                .envs([python::SPEAKS_UTF8])
                .current_dir(&self.asked_in),
        );
        let output = output.map_err(|error| broken(&error.to_string()))?;
        let printed = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
        let tool = if of_jvm.is_some() {
            jvm::tool_in_home(&shim, &String::from_utf8_lossy(&output.stderr)).unwrap_or_default()
        } else if printed.is_dir() {
            printed
                .join("bin")
                .join(shim.file_name().unwrap_or_default())
        } else {
            printed
        };
        if !output.status.success() {
            return Err(broken(&String::from_utf8_lossy(output.stderr.trim_ascii())));
        }
        let tool = if tool.is_file() { tool } else { shim };
        store::save(&record, &(key, &tool));
        Ok(tool)
    }
}

/// A PATH on which the toolchains' real programs come before their shims, and the JVM's home.
pub fn variables(toolchains: &[Arc<Toolchain>]) -> Vec<(&'static str, OsString)> {
    let programs = toolchains.iter().flat_map(|toolchain| &toolchain.programs);
    let usual = Vec::from_iter(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    let folders = programs
        .clone()
        .filter_map(|program| Some(program.parent()?.to_owned()));
    let hidden = folders.filter(|folder| !usual.contains(folder));
    let path = std::env::join_paths(hidden.chain(usual.clone())).ok();
    let mut javas = programs.filter(|program| program.file_stem() == Some("java".as_ref()));
    let home = javas.find_map(|java| Some(java.real_path().ok()?.ancestors().nth(2)?.into()));
    let variables = [("PATH", path), ("JAVA_HOME", home)].into_iter();
    variables
        .filter_map(|(name, value)| Some((name, value?)))
        .collect()
}

pub fn compiler_limits(time: Duration, memory: u64) -> Limits {
    Limits {
        time,
        wall: 2 * time,
        memory,
        stack: 64 * MIB,
        output: 512 * MIB,
    }
}

fn is_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("python") || name.starts_with("pypy")
}

fn is_of_system(path: &Path) -> bool {
    let mut folders = os::BUILD_PATHS
        .iter()
        .chain(os::RUNTIME_PATHS)
        .chain(&["/opt"]);
    (path.real_path()).is_ok_and(|real| folders.any(|folder| real.starts_with(folder)))
}

/// Whether the program lies in a toolchain's `bin/`, and not just among the user's files.
fn is_installed(program: &Path) -> bool {
    let is_bin = |folder: &Path| folder.ends_with("bin") && folder.with_file_name("lib").is_dir();
    program.parent().is_some_and(is_bin) || is_of_system(program)
}

/// The folders of a program's installation. The narrower folders serve when the sandbox withholds the
/// whole, as it does the user's home.
fn installation(program: PathBuf) -> Vec<PathBuf> {
    let Some(folder) = program.parent() else {
        return Vec::new();
    };
    let mut paths = vec![program.to_owned(), folder.to_owned()];
    if let Some(prefix) = folder
        .parent()
        .filter(|prefix| folder.ends_with("bin") && prefix.parent().is_some())
    {
        // Other programs keep their private data in `~/.local/share`.
        paths.extend((!prefix.ends_with(".local")).then(|| prefix.to_owned()));
        paths.push(prefix.join("lib"));
    }
    paths
}

/// Expands a glob in the last part of a path.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(name)) = (pattern.parent(), pattern.file_name()) else {
        return Vec::new();
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let pattern = name.as_encoded_bytes();
    let matches = |name: &OsStr| fast_glob::glob_match(pattern, name.as_encoded_bytes());
    let matching = entries.filter(|entry| matches(&entry.file_name()));
    matching.map(|entry| entry.path()).collect()
}
