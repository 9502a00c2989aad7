//! The cases of a DMOJ problem, which may have any names, and usually lie in a zip.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::reading::inside;
use crate::base::text::{printable_line, typed};
use crate::model::plan::{Case, Diagnostics};
use crate::os::Cancel;
use crate::problem::cases::{self, Answers, CaseFile};
use crate::problem::markers::MarkedFolder;
use crate::problem::markers::dmoj::{MANIFEST, is_at};
use crate::problem::yaml::Node;

/// The cases that an init.yml in `root` lists, or else those in its zip. `None` leaves them to be
/// found in `root` as in any folder.
pub fn cases(
    root: &Path,
    answers: Answers,
    scratch: &Path,
    cancel: &Cancel,
    diagnostics: &mut Diagnostics,
) -> Result<Option<Vec<Case>>> {
    if !is_at(root) {
        return Ok(None);
    }
    let problem = Node::read(&root.join(MANIFEST), &[])?;
    let archive = problem.get("archive").text()?;
    let archive = archive.map(|name| inside(root, &name)).transpose()?;
    let mut folder = root.to_owned();
    // The zip may have been unpacked in its place.
    if let Some(zip) = archive.filter(|zip| zip.exists()) {
        folder = tempfile::tempdir_in(scratch)?.keep();
        cases::extract(&zip, &folder, cancel)?;
    }
    let mut files = Vec::new();
    list(&problem, &CaseFiles::default(), "test_cases", &mut files)?;
    if files.is_empty() {
        if folder == root {
            return Ok(None);
        }
        diagnostics.extend(MarkedFolder::at(root).map(|marked| marked.notice()));
        return cases::find(&folder, answers, diagnostics).map(Some);
    }
    diagnostics.extend(MarkedFolder::at(root).map(|marked| marked.notice()));

    let (mut cases, mut seen, mut names) = (Vec::new(), HashSet::new(), HashSet::new());
    let find = |name: &String| -> Result<PathBuf> {
        let (path, shown) = (inside(&folder, name)?, printable_line(name));
        ensure!(path.is_file(), "there is no file {shown}");
        Ok(path)
    };
    // A batch may repeat the cases of an earlier one.
    for CaseFiles { input, answer } in files.into_iter().filter(|pair| seen.insert(pair.clone())) {
        let (listed, manifest) = (input.unwrap_or_default(), || typed(&root.join(MANIFEST)));
        ensure!(
            answer.is_some() || !answers.are_needed(),
            "{} gives {} no answer; pass --checker or --interactor",
            manifest(),
            printable_line(&listed)
        );
        let input = find(&listed).with_context(manifest)?;
        let usual = CaseFile::below(&folder, input.clone()).map(|file| file.name);
        let numbered = format!("{listed}-{}", cases.len() + 1);
        let mut choices = usual.into_iter().chain([listed, numbered]);
        cases.push(Case {
            name: choices
                .find(|name| names.insert(name.clone()))
                .unwrap_or_default(),
            input,
            answer: answer
                .as_ref()
                .map(find)
                .transpose()
                .with_context(manifest)?,
            options: None,
        });
    }
    Ok(Some(cases))
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct CaseFiles {
    input: Option<String>,
    answer: Option<String>,
}

/// A case inherits from its batch, and a batch from the problem.
fn list(node: &Node, inherited: &CaseFiles, key: &str, found: &mut Vec<CaseFiles>) -> Result<()> {
    let files = CaseFiles {
        input: node.get("in").text()?.or(inherited.input.clone()),
        answer: node.get("out").text()?.or(inherited.answer.clone()),
    };
    match node.get(key) {
        // A map lists no cases, only patterns for the files' names.
        children if children.is_map() => {}
        children if children.is_set() => {
            for child in children.items()? {
                list(&child, &files, "batched", found)?;
            }
        }
        _ => found.extend(files.input.is_some().then_some(files)),
    }
    Ok(())
}
