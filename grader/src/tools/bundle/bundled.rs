//! What the bundler of each language makes.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// The most bytes in a bundle, and the most that are read for one crate.
pub const LARGEST: usize = 16 << 20;

/// How much of the libraries a bundle keeps. The source itself always stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Whole,
    /// Without comments and indentation.
    Short,
    /// Without the modules that nothing names, too.
    Pruned,
    /// With each of those modules under a `cfg`, which `keeps_unused` makes true. The two texts
    /// have every token at the same line and column.
    Marked { keeps_unused: bool },
}

#[derive(Default)]
pub struct Bundled {
    pub text: Vec<u8>,
    /// The real paths of all the files that went into the bundle.
    pub files: BTreeSet<PathBuf>,
    /// The user's headers that are included only in branches that no judge takes.
    pub left_out: BTreeSet<PathBuf>,
    /// The macros that the code mentions, and that only the user's settings define.
    pub switches: Vec<String>,
    pub cargo: Option<CargoNeeds>,
}

/// What the judge's Cargo package must have.
pub struct CargoNeeds {
    pub edition: String,
    /// The registry crates, each with its version.
    pub crates: BTreeSet<String>,
    pub dependencies: toml::Table,
}

pub fn too_large() -> String {
    format!("the bundle would be over the limit of {} MB", LARGEST >> 20)
}
