//! Problems whose cases are judged without their rules. Each is named, with what is being ignored.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Format, cms, dmoj};
use crate::base::text::{RealPath, printable_line, shell_word, typed};
use crate::model::plan::{Case, Diagnostics};
use crate::problem::yaml::Node;

/// The folders in which the formats keep their cases.
const CASE_FOLDERS: [&str; 6] = ["tests", "data", "in", "input", "att", "gen"];

/// A folder that a manifest marks as the root of another judge's problem.
pub struct MarkedFolder {
    pub root: PathBuf,
    owner: Owner,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Package(Format),
    Cms,
    Dmoj,
}

impl MarkedFolder {
    /// The problem whose root this is.
    pub fn at(folder: &Path) -> Option<Self> {
        let owner = (Format::of(folder).map(Owner::Package))
            .or_else(|| cms::is_at(folder).then_some(Owner::Cms))
            .or_else(|| dmoj::is_at(folder).then_some(Owner::Dmoj))?;
        let root = folder.to_owned();
        Some(Self { root, owner })
    }

    /// The problem that a case or a folder of them is, or lies in.
    pub fn of(cases: &Path) -> Option<Self> {
        let is_for_cases = |folder: &&Path| CASE_FOLDERS.iter().any(|name| folder.ends_with(name));
        let above = cases.ancestors().take(4).filter(is_for_cases);
        let near = [cases]
            .into_iter()
            .chain(cases.parent().filter(|_| cases.is_file()));
        near.chain(above.filter_map(Path::parent))
            .find_map(Self::at)
    }

    /// The nearest problem, at or above `folder`, whose format has no reader.
    pub fn unread_above(folder: &Path) -> Option<Self> {
        let mut marked_folders = folder.ancestors().take(3).filter_map(Self::at);
        marked_folders.find(|marked| !matches!(marked.owner, Owner::Package(_)))
    }

    /// Whether a file of this name may mark a problem.
    pub fn is_marked_by(name: &str) -> bool {
        let mut manifests = Format::ALL.map(Format::manifest).into_iter();
        manifests.any(|manifest| manifest == name)
            || cms::MANIFESTS.contains(&name)
            || name == dmoj::MANIFEST
    }

    /// Whether a folder holds the problem's programs, whose neighbours only look like cases.
    pub fn is_for_programs(&self, folder: &Path) -> bool {
        let names: &[&str] = match self.owner {
            Owner::Package(Format::LibraryChecker) => &["gen", "sol"],
            Owner::Cms => &["gen", "sol", "check", "cor", "bin"],
            _ => &[],
        };
        names.iter().any(|name| folder == self.root.join(name))
    }

    /// Whether the format's tools would pass over this half of a case, if it had no other.
    pub fn is_aside(&self, file: &Path) -> bool {
        self.owner == Owner::Cms && !file.starts_with(self.root.join("input"))
    }

    /// Whether this is the folder of a CMS task that holds blank templates for the contestants.
    pub fn is_for_attachments(folder: &Path) -> bool {
        folder.ends_with("att") && folder.parent().is_some_and(cms::is_at)
    }

    /// Leaves out the samples that are links to other cases, and those that need another grader than
    /// the tests do.
    pub fn sift_samples(&self, cases: &mut Vec<Case>, diagnostics: &mut Diagnostics) {
        let is_sample = |case: &Case| self.is_aside(&case.input);
        if !cases.iter().any(is_sample) {
            return;
        }
        if !cases.iter().all(is_sample) && cms::has_secret_grader(&self.root) {
            let samples = cases.extract_if(.., |case| is_sample(case));
            diagnostics.pass_over(Vec::from_iter(samples.map(|case| case.input)), |files| {
                format!("passed over {files}: the samples are for the grader in att/, and the tests for that in sol/")
            });
        }
        let real = |case: &Case| case.input.real_path().unwrap_or(case.input.clone());
        let mut seen =
            HashSet::<_>::from_iter(cases.iter().filter(|case| !is_sample(case)).map(real));
        cases.retain(|case| !is_sample(case) || seen.insert(real(case)));
    }

    /// Whether the problem's checker reads an answer, whatever the settings lead one to expect.
    pub fn needs_answers(&self) -> bool {
        matches!(
            self.owner,
            Owner::Package(Format::Polygon | Format::LibraryChecker)
        )
    }

    /// How to come by the answers that are missing.
    pub fn advice_on_answers(&self) -> Option<String> {
        match self.owner {
            _ if self.needs_answers() => Some(format!(
                "its main solution makes them if the whole package is given: --cases {}",
                self.shown()
            )),
            Owner::Cms => Some("run task-maker or cmsMake to make them".to_owned()),
            _ => None,
        }
    }

    pub fn notice(&self) -> String {
        let root = self.shown();
        let (name, manifest, ignored) = match self.owner {
            Owner::Package(format) => {
                return format!(
                    "{root} is {format}, and here its limits, its checker and any tests that must be generated are ignored; \
                     `--cases {root}`, or a task's `package` in judge.toml, applies them"
                );
            }
            Owner::Cms => (
                "CMS or task-maker",
                cms::manifest(&self.root),
                cms::ignored as Lister,
            ),
            Owner::Dmoj => (
                "DMOJ",
                self.root.join(dmoj::MANIFEST),
                dmoj::ignored as Lister,
            ),
        };
        let ignored = Node::read(&manifest, &[]).and_then(|yaml| ignored(&self.root, &yaml));
        let ignored = ignored.map_or_else(
            |error| format!("all of it, as it cannot be read ({error:#}); --time, --memory and --checker give its rules"),
            |all| all.join("; "),
        );
        printable_line(format!(
            "{} describes a task for {name}, which is read only for its cases. Ignored: {ignored}",
            typed(&manifest)
        ))
    }

    fn shown(&self) -> String {
        printable_line(shell_word(&typed(&self.root)))
    }
}

/// Says what a manifest holds, each with the flag or the key that supplies it.
type Lister = fn(&Path, &Node) -> anyhow::Result<Vec<String>>;
