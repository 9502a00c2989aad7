//! What to add to a compiler's words, where the cause of a CE lies outside the source.

use std::path::{Path, PathBuf};

use super::link;
use super::target::Target;
use crate::base::text::{shell_word, typed};
use crate::model::language::Language;

/// How many folders above a source are searched for a library.
const MOST_LEVELS: usize = 6;
/// Mono's numbers for the errors that newer syntax causes.
const UNKNOWN_SYNTAX: [&str; 3] = ["error CS1525", "error CS1519", "error CS1644"];

/// A missing header may be a grader's, so the advice to link one comes first.
pub fn added_to(complaint: String, target: &Target, language: &Language) -> String {
    let advice = link::advice(&complaint, target, language)
        .or_else(|| on_toolchain(&complaint, target.source.path(), language));
    match advice {
        Some(advice) => format!("{complaint}\n{advice}"),
        None => complaint,
    }
}

fn on_toolchain(complaint: &str, source: &Path, language: &Language) -> Option<String> {
    let is_of_syntax = UNKNOWN_SYNTAX.iter().any(|sign| complaint.contains(sign));
    if is_of_syntax && language.is_built_in("csharp") && language.tool == "mcs" {
        return Some(
            "Mono's compiler lacks local functions, and all that C# has gained since version 7"
                .to_owned(),
        );
    }
    let header = complaint.lines().find_map(missing_header)?;
    let folder = typed(&library_near(source, header)?);
    Some(format!(
        "{header} is in {folder}; `CPATH={}`, or `-I` in the `flags` of [languages.{}], \
         makes the compiler look there",
        shell_word(&folder),
        language.name
    ))
}

/// Reads GCC's and Clang's wording.
fn missing_header(line: &str) -> Option<&str> {
    let (_, error) = line.split_once("fatal error: ")?;
    (error.strip_suffix(": No such file or directory"))
        .or_else(|| error.strip_prefix('\'')?.strip_suffix("' file not found"))
}

/// The nearest folder that has the header, among those above the source and those that they hold.
fn library_near(source: &Path, header: &str) -> Option<PathBuf> {
    let with_children = |above: &Path| {
        let entries = above.read_dir().into_iter().flatten().flatten();
        let mut folders = Vec::from_iter(entries.map(|entry| entry.path()));
        folders.push(above.to_owned());
        folders.sort();
        folders
    };
    let above = source.ancestors().skip(1).take(MOST_LEVELS);
    (above.flat_map(with_children)).find(|folder| folder.join(header).is_file())
}
