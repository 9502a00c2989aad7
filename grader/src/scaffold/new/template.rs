//! Chooses the text that a new solution starts from.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::discover::cases::list;
use crate::text;

pub struct BuiltIn {
    language: &'static str,
    tool: &'static str,
    /// The first is the usual one.
    extensions: &'static [&'static str],
    text: &'static str,
}

const BUILT_IN: [BuiltIn; 5] = [
    BuiltIn {
        language: "rust",
        tool: "cargo",
        extensions: &["rs"],
        text: include_str!("../templates/rust.template"),
    },
    BuiltIn {
        language: "cpp",
        tool: "g++",
        extensions: &["cpp", "cc", "cxx"],
        text: include_str!("../templates/cpp.template"),
    },
    BuiltIn {
        language: "c",
        tool: "gcc",
        extensions: &["c"],
        text: include_str!("../templates/c.template"),
    },
    BuiltIn {
        language: "java",
        tool: "javac",
        extensions: &["java"],
        text: include_str!("../templates/java.template"),
    },
    BuiltIn {
        language: "python",
        tool: "python3",
        extensions: &["py"],
        text: include_str!("../templates/python.template"),
    },
];

pub fn built_in(extension: &str) -> Option<&'static BuiltIn> {
    (BUILT_IN.iter()).find(|template| template.extensions.contains(&extension))
}

/// The user's template for the language, or else the built-in one.
pub fn find(root: &Path, language: &str, extension: &str) -> Result<String> {
    let named = format!("templates/{language}.{extension}");
    if root.join(&named).exists() {
        return text::read(&root.join(named));
    }
    let candidates = files_with_extension(&root.join("templates"), extension);
    match (candidates.as_slice(), built_in(extension)) {
        ([only], _) => text::read(only),
        ([], Some(template)) => Ok(template.text.to_owned()),
        ([], None) => bail!("there is no template for {language}; write one in {named}"),
        (several, _) => bail!(
            "more than one template fits: {}; rename the one to use to {named}",
            list(several)
        ),
    }
}

/// The visible files directly in `dir`, in order; none if it is missing.
pub fn files_with_extension(dir: &Path, extension: &str) -> Vec<PathBuf> {
    let walk = WalkDir::new(dir).min_depth(1).max_depth(1);
    (walk.sort_by_file_name().into_iter().flatten())
        .filter(|entry| !entry.is_hidden())
        .map(|entry| entry.into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// The name and extension of the built-in language with the most files below `dir`.
pub fn most_used_language(dir: &Path) -> Option<(&'static str, &'static str)> {
    let used: Vec<&str> = (WalkDir::new(dir).into_iter())
        .filter_entry(|entry| !entry.is_hidden() && entry.file_name() != "target")
        .flatten()
        .filter_map(|entry| Some(built_in(entry.path().extension()?.to_str()?)?.language))
        .collect();
    let count = |template: &&BuiltIn| used.iter().filter(|&&l| l == template.language).count();
    // Reversed, so that a tie goes to the earlier row.
    let best = BUILT_IN.iter().rev().max_by_key(count)?;
    (!used.is_empty()).then_some((best.language, best.extensions[0]))
}

/// The name and extension of the first built-in language that is installed, or else of Rust.
pub fn installed_language() -> (&'static str, &'static str) {
    let installed = BUILT_IN.iter().find(|own| which::which(own.tool).is_ok());
    let first = installed.unwrap_or(&BUILT_IN[0]);
    (first.language, first.extensions[0])
}
