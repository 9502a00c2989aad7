//! The languages that sources are written in, and how each is built and run.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::plan::Source;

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

/// Later rows win an extension.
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
