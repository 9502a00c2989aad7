//! What the readers of packages share.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::base::terms::MIB;
use crate::base::text::printable_line;
use crate::model::language::Languages;
use crate::os::Cancel;
use crate::problem::cases::enclosed;
use crate::problem::config::Usable;
use crate::store::ProblemCache;

/// Neither Polygon nor Library Checker states a limit on output.
pub const OUTPUT_LIMIT: u64 = 256 * MIB;
pub const MOST_TESTS: usize = 100_000;
/// The most that a test or a group may be worth, which keeps every sum finite.
pub const MOST_POINTS: f64 = 1e12;

/// What a reader works with.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub languages: &'a Languages,
    pub cache: &'a ProblemCache,
    pub cancel: &'a Cancel,
    /// Cases are named as they would be in a plain folder of them: `tests/01`, and not `01`.
    pub keeps_folder_in_names: bool,
}

/// A checker or an interactor as a setting. A missing one is no error yet, since a flag may replace it.
pub fn usable<T>(found: Result<Option<T>>) -> Option<Usable<T>> {
    found.map_err(|error| format!("{error:#}")).transpose()
}

/// A path that a manifest gives from `root`, and which must stay below it.
pub fn inside(root: &Path, path: &str) -> Result<PathBuf> {
    let place = enclosed(&path.replace('\\', "/"));
    let shown = printable_line(path);
    ensure!(!path.is_empty(), "a path is empty");
    let place = place.ok_or_else(|| anyhow!("the path {shown} leads outside the package"))?;
    Ok(root.join(place).components().collect())
}
