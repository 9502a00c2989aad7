//! Published problems. Each format has a reader that yields a [`Problem`], and nothing later knows
//! which format it was.

pub mod companion;
pub mod dmoj;
mod kattis;
mod library_checker;
mod links;
mod polygon;
mod reading;
mod recipe;
mod zipped;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::cases::as_in_zip;
use super::facts::Problem;
use super::markers::Format;
use crate::base::text::{RealPath, typed};
use crate::model::plan::Diagnostics;
use crate::os::Cancel;
use crate::store::ProblemCache;
pub use reading::Reading;

/// A package on disk.
#[derive(Clone)]
pub struct Package {
    pub format: Format,
    /// An absolute path. A zip's root is its unpacked copy in the cache.
    pub root: PathBuf,
    pub zip: Option<PathBuf>,
}

impl Package {
    /// The package that a folder or a zip is, if it is one.
    pub fn at(path: &Path, cache: &ProblemCache, cancel: &Cancel) -> Result<Option<Self>> {
        let Ok(path) = path.real_path() else {
            return Ok(None);
        };
        let (root, zip) = match zipped::unpacked(&path, cache, cancel)? {
            Some(root) => (root, Some(path)),
            None => (path, None),
        };
        Ok(Format::of(&root).map(|format| Self { format, root, zip }))
    }

    /// The folder or the zip that the user has.
    pub fn path(&self) -> &Path {
        self.zip.as_ref().unwrap_or(&self.root)
    }

    pub fn read(&self, reading: Reading, diagnostics: &mut Diagnostics) -> Result<Problem> {
        let (root, mut said) = (&self.root, Diagnostics::default());
        let languages = reading.languages;
        let read = match self.format {
            Format::Kattis => kattis::read(root, languages, &mut said).and_then(|problem| {
                let has_prefix = reading.keeps_folder_in_names && self.is_more_than_data()?;
                Ok(Problem {
                    case_prefix: if has_prefix { "data/" } else { "" },
                    ..problem
                })
            }),
            Format::Polygon => {
                let reading = Reading {
                    keeps_folder_in_names: reading.keeps_folder_in_names && self.zip.is_none(),
                    ..reading
                };
                polygon::read(root, reading, &mut said)
            }
            Format::LibraryChecker => library_checker::read(root, reading, &mut said),
        };
        let mut problem = read.map_err(|error| anyhow!(self.as_typed(&format!("{error:#}"))))?;
        links::check(root, &problem, languages)?;
        diagnostics.append(said.reworded(|note| self.as_typed(note)));

        let manifest = root.join(self.format.manifest());
        for layer in &mut problem.stated {
            layer.place = self.as_typed(&typed(&manifest));
        }
        problem.places.push(root.clone());
        problem.package = Some(root.clone());
        match &self.zip {
            Some(zip) => {
                problem.files.retain(|file| !file.starts_with(root));
                problem.files.push(zip.clone());
            }
            None => {
                let cases = problem.cases.iter();
                let halves = cases.flat_map(|case| [&case.input].into_iter().chain(&case.answer));
                (problem.files).extend(halves.filter(|file| file.starts_with(root)).cloned());
                problem.files.push(manifest);
            }
        }
        Ok(problem)
    }

    /// The text, with the paths of an unpacked copy turned into those inside the zip.
    pub fn as_typed(&self, text: &str) -> String {
        match &self.zip {
            Some(zip) => as_in_zip(text, &self.root, zip),
            None => text.to_owned(),
        }
    }

    /// A zip's only folder is left out of the names of plain cases.
    fn is_more_than_data(&self) -> Result<bool> {
        let files = self.zip.as_deref().map(zipped::files).transpose()?;
        let is_elsewhere = |file: &PathBuf| file.iter().count() > 1 && !file.starts_with("data");
        Ok(files.is_none_or(|files| files.iter().any(is_elsewhere)))
    }
}
