//! Published problems. Each format has a reader that yields a [`Package`], and nothing later knows
//! which it was.

pub mod companion;
mod kattis;
mod library_checker;
mod polygon;
mod recipe;
mod replaced;
mod sources;
pub mod unread;
pub mod yaml;
mod zipped;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::base::terms::MIB;
use crate::base::text::{RealPath, printable_line};
use crate::model::language::Languages;
use crate::model::plan::{Solution, Source, Task};
use crate::os::Cancel;
use crate::problem::config::Links;
use crate::store::ProblemCache;
pub use recipe::{Input, Test, Tests};
pub use replaced::Replaced;
use zipped::unpacked;

/// Neither Polygon nor Library Checker states a limit on output.
pub const OUTPUT_LIMIT: u64 = 256 * MIB;
pub const MOST_TESTS: usize = 100_000;
/// Of a test or a group, so that every sum is a number.
pub const MOST_POINTS: f64 = 1e12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Format {
    #[display("a Kattis package")]
    Kattis,
    #[display("a Polygon package")]
    Polygon,
    #[display("a Library Checker problem")]
    LibraryChecker,
}

#[derive(Default)]
pub struct Package {
    /// With the package's own solutions.
    pub task: Task,
    /// The graders that every solution is built with.
    pub links: Links,
    /// The compiler's flags that a solution in C or C++ needs if it is built with a grader.
    pub flags_for_graders: Vec<String>,
    /// What it was read from, and what its tests are made from.
    pub files: Vec<PathBuf>,
    /// What was passed over, for the user to hear once.
    pub notices: Vec<String>,
}

/// A package on disk.
pub struct Place {
    pub format: Format,
    /// Absolute. That of a zip is in the cache.
    pub root: PathBuf,
    pub zip: Option<PathBuf>,
}

/// What a reader works with.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub languages: &'a Languages,
    pub cache: &'a ProblemCache,
    pub cancel: &'a Cancel,
    /// Cases are named as they would be in a plain folder of them: `tests/01`, and not `01`.
    pub keeps_folder_in_names: bool,
    pub replaced: Replaced,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Kattis, Self::Polygon, Self::LibraryChecker];

    /// The file that marks a package, and holds its limits.
    pub fn manifest(self) -> &'static str {
        match self {
            Self::Kattis => "problem.yaml",
            Self::Polygon => "problem.xml",
            Self::LibraryChecker => "info.toml",
        }
    }

    /// What this very folder is the root of.
    pub fn of(folder: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|own| own.is_at(folder))
    }

    fn is_at(self, folder: &Path) -> bool {
        match self {
            Self::Kattis => kattis::is_package(folder),
            Self::Polygon => polygon::is_package(folder),
            Self::LibraryChecker => library_checker::is_package(folder),
        }
    }
}

impl Place {
    /// The package that a folder or a zip is, if it is one.
    pub fn of(path: &Path, cache: &ProblemCache, cancel: &Cancel) -> Result<Option<Self>> {
        let Ok(path) = path.real_path() else {
            return Ok(None);
        };
        let (root, zip) = match unpacked(&path, cache, cancel)? {
            Some(root) => (root, Some(path)),
            None => (path, None),
        };
        Ok(Format::of(&root).map(|format| Self { format, root, zip }))
    }

    pub fn read(&self, reading: Reading) -> Result<Package> {
        let read = match self.format {
            Format::Kattis => kattis::read(&self.root, reading.languages, reading.replaced),
            Format::Polygon => polygon::read(&self.root, reading),
            Format::LibraryChecker => library_checker::read(&self.root, reading),
        };
        let mut package = read.map_err(|error| anyhow!(self.reworded(&format!("{error:#}"))))?;
        for notice in &mut package.notices {
            *notice = self.reworded(notice);
        }
        let manifest = self.root.join(self.format.manifest());
        package.files.push(self.zip.clone().unwrap_or(manifest));
        Ok(package)
    }

    /// Has a person's own files built as the package's solutions are.
    pub fn adopt(&self, mut solutions: Vec<&mut Solution>, languages: &Languages) -> Result<()> {
        solutions.retain(|own| matches!(&own.source, Source::File(path) if path.is_file()));
        match self.format {
            Format::Kattis => kattis::adopt(&self.root, solutions, languages),
            Format::Polygon | Format::LibraryChecker => Ok(()),
        }
    }

    /// Whether a Kattis case's name would start with `data/`, were this read as plain cases. A zip's
    /// only folder is left out of names.
    pub fn has_data_in_names(&self) -> Result<bool> {
        if self.format != Format::Kattis {
            return Ok(false);
        }
        let files = self.zip.as_deref().map(zipped::files).transpose()?;
        let is_elsewhere = |file: &PathBuf| file.iter().count() > 1 && !file.starts_with("data");
        Ok(files.is_none_or(|own| own.iter().any(is_elsewhere)))
    }

    fn reworded(&self, text: &str) -> String {
        match &self.zip {
            Some(zip) => crate::problem::cases::as_in_zip(text, &self.root, zip),
            None => text.to_owned(),
        }
    }
}

/// A path that a manifest gives from `root`, and which must stay below it.
pub fn inside(root: &Path, path: &str) -> Result<PathBuf> {
    let place = crate::problem::cases::enclosed(&path.replace('\\', "/"));
    let shown = printable_line(path);
    ensure!(!path.is_empty(), "a path is empty");
    let place = place.ok_or_else(|| anyhow!("the path {shown} leads outside the package"))?;
    Ok(root.join(place).components().collect())
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
