//! The languages that sources are written in, and how each is built and run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::plan::Source;
use crate::base::text::RealPath;

const HEADERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"];

/// The languages whose tools' flags and messages are known, whatever their rows are called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// C and C++, by GCC or Clang.
    C,
    Rust,
    Python,
    Jvm,
}

/// docs/languages.md describes each field from `extensions` on, under the same name.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Language {
    pub name: String,
    /// The row is built in, though judge.toml may have changed some of its keys.
    pub built_in: bool,
    /// Present if a judge.toml inside a package has changed the row.
    #[serde(skip)]
    pub from_package: Option<Arc<PackageSettings>>,
    pub extensions: Vec<String>,
    pub tool: String,
    pub locate: Vec<String>,
    pub compile: Vec<String>,
    pub compile_time: Duration,
    pub run: Vec<String>,
    pub flags: Vec<String>,
    pub sanitize_flags: Vec<String>,
    pub debug_flags: Vec<String>,
    pub read: Vec<String>,
    pub time_factor: f64,
    pub memory_allowance: u64,
    pub out_of_memory: Vec<String>,
    pub stack_overflow: Vec<String>,
    pub crash: Vec<String>,
    pub echo: String,
}

/// A judge.toml inside a package may have come with the download, and nothing shows whether it did.
/// So whatever it names runs only in the sandbox, and reads no more than the package's programs may.
#[derive(Debug)]
pub struct PackageSettings {
    /// The real path of the package.
    pub folder: PathBuf,
    /// The table without that file.
    pub trusted: Languages,
}

/// Later rows win an extension.
#[derive(Debug)]
pub struct Languages(Vec<Arc<Language>>);

impl Language {
    /// Whether the language builds an executable that needs no runtime.
    pub fn is_native(&self) -> bool {
        self.run.first().is_some_and(|word| word == "{binary}")
    }

    pub fn family(&self) -> Option<Family> {
        let has = |wanted: &[&str]| {
            self.extensions
                .iter()
                .any(|known| wanted.contains(&&**known))
        };
        match self.is_native() {
            true if has(&["c", "cpp", "cc", "cxx"]) => Some(Family::C),
            true if has(&["rs"]) => Some(Family::Rust),
            false if has(&["py", "pypy"]) => Some(Family::Python),
            _ => self.is_jvm().then_some(Family::Jvm),
        }
    }

    pub fn claims(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        (self.extensions.iter()).any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// Whether a build may read the file for its extension. A package cannot declare the user's
    /// other files to be code.
    pub fn takes_for_code(&self, path: &Path) -> bool {
        let is_known = |package: &Arc<PackageSettings>| {
            package.trusted.of_file(path).is_some() || package.holds(path)
        };
        self.claims(path) && self.from_package.as_ref().is_none_or(is_known)
    }

    pub fn is_cpp(&self) -> bool {
        self.claims(Path::new("any.cpp"))
    }

    pub fn is_jvm(&self) -> bool {
        self.needs_main_class() || self.is_built_in("kotlin")
    }

    pub fn needs_main_class(&self) -> bool {
        self.run.iter().any(|word| word.contains("{class}"))
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        self.built_in && self.name == name
    }
}

impl PackageSettings {
    pub fn holds(&self, path: &Path) -> bool {
        (path.real_path()).is_ok_and(|real| real.starts_with(&self.folder))
    }

    /// The trusted row that starts this program too, in any version. Only such a program may be
    /// asked anything outside the sandbox.
    pub fn row_that_starts(&self, program: &str) -> Option<&Language> {
        let is_of_version = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
        let is_it = |known: &String| {
            known.trim_end_matches(is_of_version) == program.trim_end_matches(is_of_version)
        };
        let starts_it = |row: &&Arc<Language>| {
            let commands = row.compile.first().into_iter().chain(row.run.first());
            commands.chain([&row.tool]).any(is_it)
        };
        let row = self.trusted.0.iter().find(starts_it)?;
        program.contains(char::is_alphabetic).then_some(row)
    }
}

impl FromIterator<Language> for Languages {
    fn from_iter<I: IntoIterator<Item = Language>>(rows: I) -> Self {
        Self(rows.into_iter().map(Arc::new).collect())
    }
}

impl Languages {
    pub fn all(&self) -> &[Arc<Language>] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Language>> {
        self.0.iter().find(|language| language.name == name)
    }

    /// `.C` is C++ and `.c` is C, so letter case is ignored only when nothing matches exactly.
    pub fn with_extension(&self, extension: &str) -> Option<&Arc<Language>> {
        let has = |language: &Language, wanted: &str| {
            language.extensions.iter().any(|known| known == wanted)
        };
        let find = |wanted: &str| self.0.iter().rfind(|language| has(language, wanted));
        find(extension).or_else(|| find(&extension.to_lowercase()))
    }

    pub fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.with_extension(path.extension()?.to_str()?)
    }

    /// The row that builds the source, and takes its flags. Cargo's bins and folders of answers
    /// have none.
    pub fn of_source(&self, source: &Source) -> Option<&Arc<Language>> {
        match source {
            Source::File(path) => self.of_file(path),
            Source::CargoBin(_) | Source::Answers(_) => None,
            Source::Bundle(bundle) => match &bundle.language {
                Some(name) => self.named(name),
                // C++ with a C file in it is C++.
                None => (bundle.files.iter())
                    .filter_map(|(place, _)| self.of_file(place))
                    .min_by_key(|language| language.name == "c"),
            },
        }
    }
}

pub fn is_header(path: &Path) -> bool {
    (path.extension()).is_some_and(|extension| HEADERS.iter().any(|known| extension == *known))
}
