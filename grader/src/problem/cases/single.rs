//! One input that was named on the command line, and its answer.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Answers, CaseFile, Half, is_compiled_program, list, role_of, too_many};
use crate::model::plan::Case;
use crate::model::plan::Diagnostics;
use crate::problem::listing::entries;
use crate::problem::markers::MarkedFolder;

pub fn single(
    input: &Path,
    answers: Answers,
    named: &[String],
    diagnostics: &mut Diagnostics,
) -> Result<Case> {
    crate::base::text::ensure_regular(input)?;
    let shown = list(&[input]);
    let mut folder = input.parent().unwrap_or(input);
    let is_for_halves = |folder: &Path| {
        role_of(&folder.file_name().unwrap_or_default().to_string_lossy()).is_some()
    };
    if is_for_halves(folder) {
        folder = folder.parent().unwrap_or(folder);
    }
    let name = match CaseFile::below(folder, input.to_owned()) {
        Some(file) if file.half == Half::Answer => {
            bail!("{shown} is an answer; give --cases its input")
        }
        Some(file) => file.name,
        None => input.file_stem().unwrap_or_default().display().to_string(),
    };

    let mut near = Vec::new();
    for (_, path) in entries(folder)? {
        match is_for_halves(&path) && path.is_dir() {
            true => near.extend(entries(&path)?.into_iter().map(|(_, path)| path)),
            false => near.push(path),
        }
    }
    let halves = near
        .into_iter()
        .filter_map(|path| CaseFile::below(folder, path));
    let matching = halves.filter(|file| file.name == name && file.half == Half::Answer);
    let matching = matching
        .map(|file| file.path)
        .filter(|path| path.is_file() && !is_compiled_program(path));
    let mut found: Vec<PathBuf> = matching.collect();
    found.sort();
    ensure!(found.len() < 2, too_many(&name, Half::Answer, &found));
    let marked = MarkedFolder::of(input);
    ensure!(
        !found.is_empty()
            || !answers.within(marked.as_ref()).are_needed()
            || answers == Answers::Required && named.contains(&name),
        "{shown} is not a zip, or an input with an answer beside it; {}",
        (answers.advice(marked.as_ref()).as_deref())
            .unwrap_or("add a .out file, or pass --checker or --interactor")
    );
    diagnostics.extend(marked.as_ref().map(MarkedFolder::notice));
    Ok(Case {
        name,
        input: input.to_owned(),
        answer: found.pop(),
        options: None,
    })
}
