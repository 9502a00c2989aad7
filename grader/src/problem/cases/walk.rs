//! Lists the files below a folder that are halves of cases.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::names::{self, Meaning};
use super::{CaseFile, Half, Scope, list, polygon_tests};
use crate::base::text::slashed;
use crate::model::plan::Diagnostics;
use crate::problem::cases::links::LinkCounter;
use crate::problem::markers::MarkedFolder;

/// Every input and answer below `dir`, unpaired and in no order. Files that only look like
/// cases get a notice.
pub fn files(dir: &Path, diagnostics: &mut Diagnostics) -> Result<Vec<CaseFile>> {
    files_in(dir, &Scope::ALL, None, diagnostics)
}

pub(super) fn files_in(
    dir: &Path,
    scope: &Scope,
    marked: Option<&MarkedFolder>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<CaseFile>> {
    let metadata = fs::metadata(dir).with_context(|| format!("cannot read {}", list(&[dir])))?;
    ensure!(metadata.is_dir(), "{} is not a folder", list(&[dir]));
    let relative = |path: &Path| names::meaning(path.strip_prefix(dir).unwrap_or(path));
    let is_litter =
        |path: &Path| names::is_litter(&path.file_name().unwrap_or_default().to_string_lossy());
    let is_left_out = |entry: &DirEntry| {
        let is_for_programs = marked.is_some_and(|marked| marked.is_for_programs(entry.path()));
        entry.depth() == 1 && is_for_programs || scope.left_out.contains(entry.path())
    };
    let is_asked_for = |path: &Path| {
        let name = path.strip_prefix(dir).unwrap_or(path).with_extension("");
        (scope.is_asked_for)(&slashed(name), path)
    };

    let walk = WalkDir::new(polygon_tests(dir).unwrap_or_else(|| dir.to_owned()))
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || !(is_litter(entry.path()) || is_left_out(entry))
        });
    let mut misnamed = Vec::new();
    let (mut files, mut doubtful, mut numbered) =
        (Vec::new(), Vec::new(), HashMap::<_, Vec<_>>::new());
    let mut links = LinkCounter::default();
    for entry in walk {
        let entry = match entry {
            Ok(entry) if entry.file_type().is_dir() => {
                links.enter(entry.path())?;
                continue;
            }
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(dir);
                if path != dir && path.extension().is_some() && !is_asked_for(path) {
                    misnamed.extend(relative(path).may_be_a_case().then(|| path.to_owned()));
                    continue;
                }
                let shown = list(&[path]);
                let Some(cause) = error.io_error() else {
                    bail!("{shown} is a symbolic link that makes a loop; remove it");
                };
                ensure!(path.is_symlink(), "cannot read {shown}: {cause}");
                // Without an extension, the link may have led to a whole group.
                let matters = path.extension().is_none() || relative(path).may_be_a_case();
                if matters && !is_litter(path) {
                    bail!("{shown} is a broken symbolic link: {cause}");
                }
                continue;
            }
        };
        if entry.depth() > 1 && MarkedFolder::is_marked_by(&entry.file_name().to_string_lossy()) {
            let notice =
                (entry.path().parent().and_then(MarkedFolder::at)).map(|marked| marked.notice());
            diagnostics.extend(notice);
        }
        match relative(entry.path()) {
            Meaning::Other => {}
            Meaning::Numbered(stem) => numbered.entry(stem).or_default().push(entry.into_path()),
            Meaning::Doubtful(name, half) => {
                let path = entry.into_path();
                doubtful.push(CaseFile { name, half, path });
            }
            Meaning::Misnamed if !is_asked_for(entry.path()) => misnamed.push(entry.into_path()),
            Meaning::Misnamed => bail!(
                "{} looks like a case, but is not named as one; \
                 make it a plain NAME.in or NAME.out, or move it away",
                list(&[entry.path()])
            ),
            Meaning::Case(name, half) => {
                let is_file = entry.file_type().is_file();
                let path = entry.into_path();
                ensure!(is_file, "{} is not a regular file", list(&[path]));
                files.push(CaseFile { name, half, path });
            }
        }
    }
    let halves =
        HashSet::<_>::from_iter(doubtful.iter().map(|file| (file.name.clone(), file.half)));
    let is_paired = |file: &CaseFile| {
        [Half::Input, Half::Answer]
            .iter()
            .all(|&half| halves.contains(&(file.name.clone(), half)))
    };
    let (paired, lone): (Vec<_>, Vec<_>) = doubtful.into_iter().partition(is_paired);
    files.extend(paired);
    let unread = numbered
        .into_values()
        .filter(|namesakes| namesakes.len() > 1)
        .flatten();
    let mut unread = Vec::from_iter(unread.chain(lone.into_iter().map(|file| file.path)));
    unread.append(&mut misnamed);
    unread.sort();
    diagnostics.pass_over(unread, |files| {
        format!("not read as cases: {files}; name a pair NAME.in and NAME.out")
    });
    Ok(files)
}
