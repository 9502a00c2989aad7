//! Builds a solution with a task's grader, as at the IOI.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::recipe::Recipe;
use super::target::Target;
use super::{jvm, sources};
use crate::base::terms::Role;
use crate::base::text::{shell_word, typed};
use crate::model::language::{Language, is_header};
use crate::model::plan::Source;

pub const NO_MAIN_CLASS: &str = "no class has a `main` method";
/// As GNU ld, gold, lld and MinGW say it.
const NO_MAIN: [&str; 5] = [
    NO_MAIN_CLASS,
    "undefined reference to `main'",
    "undefined reference to 'main'",
    "undefined reference to `WinMain",
    "undefined symbol: main\n",
];
/// What a solution lacks may be a function or a header of the grader's.
const LACKS: [&str; 4] = [
    "undefined reference",
    "undefined symbol",
    ".h: No such file",
    "cannot find symbol",
];

impl Recipe<'_> {
    pub(super) fn link(&mut self, files: &[PathBuf]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        if self.language.is_native() {
            self.link_in_place(files);
            return Ok(());
        }
        let mut linked = Vec::new();
        for file in files {
            linked.extend(sources::read(
                &Source::File(file.clone()),
                Some(&self.language),
            )?);
        }
        // The template that comes with a task must never stand in for the solution.
        linked.retain(|file| self.files.iter().all(|source| source.place != file.place));
        let start = match self.toolchain.clone().site.as_ref() {
            Some(site) => self.name_for_importer(&mut linked, site),
            None => (linked.iter())
                .find(|file| jvm::has_main(&file.content))
                .map(|file| file.place.clone()),
        };
        self.start = Some(start.unwrap_or_else(|| self.entry()));
        self.files.append(&mut linked);
        Ok(())
    }

    /// Sources go before the flags, since a library must follow what needs it.
    fn link_in_place(&mut self, files: &[PathBuf]) {
        let folders = BTreeSet::from_iter(files.iter().filter_map(|file| file.parent()));
        let folders = (folders.into_iter()).map(|folder| format!("-iquote{}", folder.display()));
        let sources = files.iter().filter(|file| !is_header(file));
        let sources = sources.flat_map(|file| {
            let path = file.display().to_string();
            match self.language.is_cpp() && path.ends_with(".c") {
                true => vec!["-xc++".to_owned(), path, "-xnone".to_owned()],
                false => vec![path],
            }
        });
        self.flags.splice(0..0, sources.chain(folders));
    }
}

/// The advice to give, if a compiler's words show that the solution was written for a grader.
pub fn advice(complaint: &str, target: &Target, language: &Language) -> Option<String> {
    if target.role != Role::Solution || !target.link.is_empty() {
        return None;
    }
    let says = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
    let grader = match grader_near(target.source.path(), language) {
        Some(grader) if says(&NO_MAIN) || says(&LACKS) => typed(&grader),
        None if says(&NO_MAIN) => "FILE".to_owned(),
        _ => return None,
    };
    let grader = shell_word(&grader);
    Some(format!(
        "if the task comes with a grader, `--link {grader}` builds the solution with it"
    ))
}

/// Looks where CMS, TPS and the IOI's archives keep a task's grader.
pub fn grader_near(source: &Path, language: &Language) -> Option<PathBuf> {
    let places = ["", "grader", "graders"].map(Path::new);
    let folders = (source.ancestors().skip(1).take(3))
        .flat_map(|above| places.map(|place| above.join(place)))
        .flat_map(|folder| [folder.clone(), folder.join(&language.extensions[0])]);
    let mut files = folders.flat_map(|folder| {
        let named = |stem: &str| folder.join(stem).with_extension(&language.extensions[0]);
        ["grader", "Grader", "stub"].map(named)
    });
    files.find(|file| file.is_file() && file != source)
}
