//! The formats of published problems that have a reader, and the files that mark each.

use std::path::Path;

use crate::base::text;
use crate::problem::xml::Element;

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Format {
    #[display("a Kattis package")]
    Kattis,
    #[display("a Polygon package")]
    Polygon,
    #[display("a Library Checker problem")]
    LibraryChecker,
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
        Self::ALL.into_iter().find(|format| format.is_at(folder))
    }

    /// The package that a folder is, or lies in.
    pub fn package_around(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|above| Self::of(above).is_some())
    }

    /// Nothing else has a file of that name, so the folder is a package whatever else it holds.
    pub fn has_manifest_of_its_own(self) -> bool {
        self == Self::Kattis
    }

    fn is_at(self, folder: &Path) -> bool {
        match self {
            Self::Kattis => folder.join(self.manifest()).is_file(),
            Self::Polygon => is_polygon(folder),
            Self::LibraryChecker => is_library_checker(folder),
        }
    }
}

/// Other judges have a problem.xml too. One that is damaged still counts beside Polygon's folders,
/// so that it gets its error.
fn is_polygon(root: &Path) -> bool {
    let manifest = root.join(Format::Polygon.manifest());
    let is_polygons = |text: &str| text.contains("short-name=") || text.contains("<time-limit>");
    let has_folder = || {
        ["files", "solutions"]
            .iter()
            .any(|folder| root.join(folder).is_dir())
    };
    let is_sound = || Element::read(&manifest).is_ok_and(|xml| xml.find("problem").is_some());
    manifest.is_file() && {
        let text = text::read_lossy(&manifest).unwrap_or_default();
        is_polygons(&text) || has_folder() && !is_sound()
    }
}

/// Other programs have an info.toml too.
fn is_library_checker(root: &Path) -> bool {
    let manifest = root.join(Format::LibraryChecker.manifest());
    manifest.is_file()
        && (["gen", "sol"]
            .iter()
            .all(|folder| root.join(folder).is_dir())
            || text::read_lossy(&manifest).is_ok_and(|text| text.contains("timelimit")))
}
