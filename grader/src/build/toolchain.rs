//! Finds each language's real compiler or interpreter, and what it needs to read.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::jvm;
use super::python::{self, Site};
use crate::base::terms::{Limits, MIB};
use crate::base::text::{RealPath, as_typed};
use crate::model::language::Language;
use crate::os::{self, stamp};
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
}

pub struct Toolchains {
    root: PathBuf,
    /// Where shims are asked for their tools. A file in a package could name any program to them.
    asked_in: PathBuf,
    cache: PathBuf,
    found: Mutex<HashMap<String, Result<Arc<Toolchain>, String>>>,
}

impl Toolchains {
    pub fn new(root: &Path, workspace: &Path, packages: &[PathBuf]) -> Self {
        let is_outside =
            |folder: &&Path| !packages.iter().any(|package| folder.starts_with(package));
        Self {
            root: root.to_owned(),
            asked_in: root.ancestors().find(is_outside).unwrap_or(root).to_owned(),
            cache: workspace.join("tools"),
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
        let tool = if uses_tool {
            let found = super::apple::preferred(on_path(&language.tool)?, language);
            self.look_behind(found, &language.locate, language)?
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
                let elsewhere = || self.look_behind(on_path(name)?, &[], language);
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
        let mut readable = Vec::from_iter(started.flat_map(installation));
        let patterns = language
            .read
            .iter()
            .map(|pattern| as_typed(pattern, &self.root));
        let granted = Vec::from_iter(patterns.flat_map(|pattern| expand(&pattern)));
        readable.extend_from_slice(&granted);
        let interpreter = runtime.as_deref().filter(|path| is_python(path));
        let site = interpreter.map(|path| Site::of(path, &self.cache));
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
        })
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
        let output = Command::new(&shim)
            .args(&question)
            .envs([python::SPEAKS_UTF8])
            .current_dir(&self.asked_in)
            .stdin(Stdio::null())
            .output();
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
