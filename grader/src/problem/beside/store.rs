//! The kinds of files and folders that hold a source's tests.

use std::path::{Path, PathBuf};

use crate::problem::cases::{CaseFile, Half};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TestStore {
    File(CaseFile),
    Folder(PathBuf),
    Zip(PathBuf),
    /// A `.prob` file of the editor extension CPH.
    Cph(PathBuf),
    /// A `.yml` file of cargo-compete.
    Compete(PathBuf),
    /// The single file of competitest.nvim, which is mentioned and not read.
    Competitest(PathBuf),
    /// The `metadata.json` of atcoder-tools, which holds only the rules of the cases beside it.
    AtcoderTools(PathBuf),
}

impl TestStore {
    pub fn path(&self) -> &Path {
        match self {
            Self::File(file) => &file.path,
            Self::Folder(path)
            | Self::Zip(path)
            | Self::Cph(path)
            | Self::Compete(path)
            | Self::Competitest(path)
            | Self::AtcoderTools(path) => path,
        }
    }

    pub fn is_answer(&self) -> bool {
        matches!(self, Self::File(file) if file.half == Half::Answer)
    }

    pub fn holds_inputs(&self) -> bool {
        !self.is_answer() && !matches!(self, Self::AtcoderTools(_))
    }
}
