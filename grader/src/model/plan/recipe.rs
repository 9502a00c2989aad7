//! How to make the tests that a package describes and does not hold.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Source, Task};

#[derive(Debug)]
pub struct TestRecipe {
    /// Where the files go. The task's cases already name them there.
    pub folder: PathBuf,
    pub inputs: Vec<InputStep>,
    /// The package's own rules and main solution, with the cases whose answers it must give.
    pub jury: Task,
    /// Files that a generator finds in its working folder.
    pub resources: Vec<PathBuf>,
    /// The SHA-256, in hexadecimal, that the package states for a file.
    pub hashes: BTreeMap<PathBuf, String>,
    /// For each file to be made, what stands for its content, so that no key needs the file.
    pub identities: BTreeMap<PathBuf, String>,
}

/// One run of a generator.
#[derive(Debug)]
pub struct InputStep {
    pub call: Call,
    pub outputs: Vec<(Outlet, PathBuf)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub source: Source,
    /// The flags for the compiler, which follow those of the language.
    pub flags: Vec<String>,
    pub args: Vec<String>,
    /// The call whose output this one reads, as in `first | second`.
    pub fed_by: Option<Box<Call>>,
}

impl Call {
    /// This call, and then those before it in its pipeline.
    pub fn pipeline(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |call| call.fed_by.as_deref())
    }
}

/// Where a generator puts an input.
#[derive(Clone, Debug, serde::Serialize)]
pub enum Outlet {
    Stdout,
    /// The first of these names that it leaves in its working folder.
    File(Vec<String>),
}
