//! A built program, and the command templates that build and run it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::base::terms::{KIB, Limits, MIB, Role};
use crate::base::text::without_folder;
use crate::model::language::Language;
use crate::os::{Access, Job, Provided};
use crate::store::Key;

pub struct Program {
    pub language: Arc<Language>,
    /// Covers all that went into the program. Absent if some of that changed during the build.
    pub key: Option<Key>,
    pub env: Vec<(&'static str, OsString)>,
    /// What the program must be able to read: itself, then its runtime.
    pub readable: Vec<PathBuf>,
    /// Confines the program when it is run as a helper. The user's own helpers have none.
    pub(super) helper_access: Option<Arc<Access>>,
    /// The size of an executable's global variables.
    pub static_data: u64,
    pub data_files: Vec<DataFile>,
    /// The files that the compiler says it read, in the compiler's order.
    pub dependencies: Vec<PathBuf>,
    /// Other files that may have gone into the program.
    pub unlisted_files: Vec<PathBuf>,
    /// What its compiler said.
    pub warnings: String,
    pub(super) run: CommandTemplate,
    pub(super) constant_paths: OnceLock<Vec<String>>,
}

/// A file that a program expects at `place` in its working folder.
#[derive(Clone)]
pub struct DataFile {
    pub place: PathBuf,
    pub path: PathBuf,
}

impl DataFile {
    pub fn provided(&self) -> Provided<'_> {
        Provided {
            place: self.place.clone(),
            content: Some(crate::base::streams::Content::file(&self.path)),
        }
    }
}

impl Program {
    /// A program that is run as it is.
    pub(super) fn executable(path: PathBuf, language: &Arc<Language>) -> Self {
        Self {
            language: Arc::clone(language),
            key: None,
            env: fixed_environment(),
            readable: vec![path.clone()],
            helper_access: None,
            static_data: crate::os::static_data_size(&path).unwrap_or(0),
            data_files: Vec::new(),
            dependencies: Vec::new(),
            unlisted_files: Vec::new(),
            warnings: String::new(),
            constant_paths: OnceLock::new(),
            run: CommandTemplate {
                executable: path,
                template: Vec::new(),
                values: Vec::new(),
            },
        }
    }

    /// A script runs from a copy, whose long path would crowd its traceback.
    pub fn without_build_folder(&self, text: &str) -> String {
        (self.readable.first())
            .map_or_else(|| text.to_owned(), |folder| without_folder(text, folder))
    }

    /// Tells a program with no `key` from another, if it is all in its executable.
    pub fn executables_key(&self) -> Option<Key> {
        let key = || Key::of_files(&[&self.run.executable], false).ok();
        self.language.is_native().then(key)?
    }

    /// The C strings in its executable that could be relative paths.
    pub fn constant_paths(&self) -> &[String] {
        let read = || std::fs::read(&self.run.executable).unwrap_or_default();
        self.constant_paths.get_or_init(|| paths_in(&read()))
    }

    /// `limits` are the task's, without the language's allowance.
    pub fn args(&self, limits: &Limits) -> Vec<OsString> {
        // The JVM refuses to start outside these bounds.
        let memory = limits.memory.div_ceil(MIB).max(4);
        let stack = (limits.stack / KIB).clamp(256, MIB);
        let mut run = self.run.clone();
        for (name, number) in [("memory_mb", memory), ("stack_kb", stack)] {
            run.values.push((name, vec![number.to_string().into()]));
        }
        run.args()
    }

    /// Runs the program as a checker, a generator or the like, with `more` after its own arguments.
    pub fn helper_job(
        &self,
        limits: Limits,
        more: impl IntoIterator<Item: Into<OsString>>,
    ) -> Job<'_> {
        let mut args = self.args(&limits);
        args.extend(more.into_iter().map(Into::into));
        Job {
            env: &self.env,
            access: self.helper_access.as_ref(),
            ..Job::new(Role::Helper, args, limits)
        }
    }
}

fn paths_in(executable: &[u8]) -> Vec<String> {
    let is_in_path = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-/".contains(byte);
    (executable.split(|&byte| byte == 0))
        .filter_map(|string| string.rsplit(|byte| !(b' '..=b'~').contains(byte)).next())
        .filter(|text| text.iter().all(is_in_path) && !text.starts_with(b"/"))
        .map(|text| String::from_utf8_lossy(text).into_owned())
        .filter(|text| Path::new(text).extension().is_some())
        .collect()
}

/// Keeps runs alike: a backtrace would cost a panic megabytes, Python's hashing is random, and
/// many regions write a decimal comma.
fn fixed_environment() -> Vec<(&'static str, OsString)> {
    vec![
        ("LC_ALL", "C.UTF-8".into()),
        ("RUST_BACKTRACE", "0".into()),
        ("PYTHONHASHSEED", "0".into()),
        ("ASAN_OPTIONS", "detect_leaks=0".into()),
    ]
}

#[derive(Clone)]
pub(super) struct CommandTemplate {
    pub executable: PathBuf,
    /// The arguments after the executable.
    pub template: Vec<String>,
    pub values: Vec<(&'static str, Vec<OsString>)>,
}

impl CommandTemplate {
    /// A placeholder that stands alone gives one argument for each of its values. Values are never
    /// scanned again, so a file's name cannot act as a placeholder.
    pub fn args(&self) -> Vec<OsString> {
        let values = |name: &str| Some(&self.values.iter().find(|(known, _)| *known == name)?.1);
        let mut args = vec![self.executable.clone().into()];
        for word in &self.template {
            let alone = word
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'));
            if let Some(values) = alone.and_then(values) {
                args.extend_from_slice(values);
                continue;
            }
            let mut pieces = word.split('{');
            let mut arg = OsString::from(pieces.next().unwrap_or_default());
            for piece in pieces {
                let placeholder = piece.split_once('}');
                match placeholder.and_then(|(name, rest)| Some((values(name)?, rest))) {
                    Some((values, rest)) => arg.extend([values.join(" ".as_ref()), rest.into()]),
                    None => arg.extend(["{", piece].map(OsString::from)),
                }
            }
            args.push(arg);
        }
        args
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_expand_once() {
        let command = CommandTemplate {
            executable: "cc".into(),
            template: ["{flags}", "-o{dir}/x", "{source}", "{other}"]
                .map(String::from)
                .to_vec(),
            values: vec![
                ("flags", vec!["-a".into(), "-b".into()]),
                ("dir", vec!["out".into()]),
                ("source", vec!["a {dir}.c".into()]),
            ],
        };
        assert_eq!(
            command.args(),
            ["cc", "-a", "-b", "-oout/x", "a {dir}.c", "{other}"]
        );
    }
}
