//! Where solutions and helpers come from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Where a program comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One file, whose extension gives its language.
    File(PathBuf),
    /// Files that are laid out in one folder and built together.
    Bundle(Bundle),
    CargoBin(CargoBin),
    /// No program, but its outputs.
    Answers(Answers),
}

impl Source {
    /// The folder's files are found once the cases are known.
    pub fn answers(folder: PathBuf) -> Self {
        let files = BTreeMap::new();
        Self::Answers(Answers { folder, files })
    }

    /// Whether this is the name of its file or folder, with or without the extension.
    pub fn is_named(&self, name: &str) -> bool {
        [self.path().file_name(), self.path().file_stem()].contains(&Some(name.as_ref()))
    }

    pub fn is_alone(&self) -> bool {
        matches!(self, Self::Bundle(bundle) if bundle.is_alone)
    }

    /// The file or folder that a person would open.
    pub fn path(&self) -> &std::path::Path {
        match self {
            Self::File(path) => path,
            Self::Bundle(bundle) => &bundle.origin,
            Self::CargoBin(bin) => &bin.main,
            Self::Answers(answers) => &answers.folder,
        }
    }
}

/// A Kattis program. If it is a helper with a `build` or `run` script, those build and run it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub origin: PathBuf,
    /// Each file's place in the folder, and where to copy it from.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// The grader's name for the language. Without it, extensions decide.
    pub language: Option<String>,
    /// The file or class to start from, when the package names one.
    pub entry: Option<String>,
    /// `{{name}}` in a file is replaced by its value.
    pub constants: Vec<(String, String)>,
    /// `origin` is a person's own file, in which `{{name}}` is only code.
    pub is_guest: bool,
    /// The program is built as a judge would build it, with none of the user's libraries in reach.
    pub is_alone: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CargoBin {
    pub workspace: PathBuf,
    pub manifest: PathBuf,
    pub package: String,
    pub bin: String,
    pub main: PathBuf,
    /// The names of all the bins in its package, its own included.
    pub siblings: Vec<String>,
    /// One of its `required-features` that is off by default.
    pub lacks_feature: Option<String>,
    /// The bin stands for what a judge will build, and gets none of the user's `rustflags`.
    pub is_alone: bool,
}

/// What is handed in for an output-only task.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Answers {
    pub folder: PathBuf,
    /// The outputs, by the name of the case that each is for.
    pub files: BTreeMap<String, PathBuf>,
}
