//! A folder of answers as a solution: which of its files is for which case.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use crate::base::text::{a_few, typed};
use crate::model::language::Languages;
use crate::model::plan::{Case, Diagnostics, Solution, Source};
use crate::problem::cases::{Half, is_litter, role_of};

/// Gives each folder of answers its files. `cases` are all of the task's, if it is output-only.
pub fn assign(
    task: &str,
    solutions: &mut [Solution],
    cases: Option<&[Case]>,
    languages: &Languages,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    for solution in solutions {
        let Source::Answers(answers) = &mut solution.source else {
            continue;
        };
        let shown = typed(&answers.folder);
        let Some(cases) = cases else {
            bail!("{shown} is a folder, and {task} is not an output-only task");
        };
        let mut strays = Vec::new();
        answers.files = matched(&answers.folder, cases, languages, &mut strays)?;
        diagnostics.pass_over(strays, |files| {
            format!("no case of {task} is named like {files}")
        });
        if let (None, Some(case)) = (answers.files.first_key_value(), cases.first()) {
            let advice = format!(
                "{shown} has no answer to a case of {task}, such as {}.out",
                case.name
            );
            ensure!(solution.filter.is_none(), advice);
            diagnostics.note(advice);
        }
    }
    Ok(())
}

/// A search for the task's cases must not take the files in these folders for its answers.
pub fn folders(solutions: &[Solution]) -> impl Iterator<Item = PathBuf> {
    let sources = solutions.iter().map(|solution| &solution.source);
    (sources.filter(|source| matches!(source, Source::Answers(_))))
        .map(|source| source.path().to_owned())
}

fn matched(
    folder: &Path,
    cases: &[Case],
    languages: &Languages,
    strays: &mut Vec<PathBuf>,
) -> Result<BTreeMap<String, PathBuf>> {
    let index = CaseIndex::of(cases);
    let mut files = BTreeMap::new();
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in walk.filter_entry(|entry| {
        entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())
    }) {
        let path = entry?.into_path();
        if !path.is_file() || languages.of_file(&path).is_some() {
            continue;
        }
        let place = path
            .strip_prefix(folder)?
            .to_string_lossy()
            .replace('\\', "/");
        let case = match index.find(&place) {
            Some([case]) if *case.input != path => case,
            None if !is_input(&place) => {
                strays.push(path);
                continue;
            }
            Some(several @ [_, _, ..]) => {
                let names = a_few(several.iter().map(|case| case.name.clone()));
                bail!(
                    "{} could answer {names}; give it the whole name of its case",
                    typed(&path)
                );
            }
            _ => continue,
        };
        ensure!(
            case.answer.as_ref() != Some(&path),
            "{} is the answer that case {} is held to; keep your own in another folder",
            typed(&path),
            case.name
        );
        if let Some(other) = files.insert(case.name.clone(), path.clone()) {
            bail!(
                "{} and {} both answer case {}",
                typed(&other),
                typed(&path),
                case.name
            );
        }
    }
    Ok(files)
}

struct CaseIndex<'a> {
    by_name: HashMap<&'a str, Vec<&'a Case>>,
    /// By the gist of each name, with all, some or none of its folders.
    by_gist: HashMap<String, Vec<&'a Case>>,
}

impl<'a> CaseIndex<'a> {
    fn of(cases: &'a [Case]) -> Self {
        let mut by_gist = HashMap::<_, Vec<_>>::new();
        for case in cases {
            let starts = case.name.match_indices('/').map(|(at, _)| at + 1);
            let mut gists = Vec::from_iter(
                [0].into_iter()
                    .chain(starts)
                    .map(|at| gist(&case.name[at..])),
            );
            gists.dedup();
            gists
                .into_iter()
                .for_each(|gist| by_gist.entry(gist).or_default().push(case));
        }
        let by_name = cases.iter().map(|case| (&*case.name, vec![case])).collect();
        Self { by_name, by_gist }
    }

    /// The cases that a file at this place may answer.
    fn find(&self, place: &str) -> Option<&[&'a Case]> {
        if is_input(place) {
            return None;
        }
        let stem = place.strip_suffix(".a").unwrap_or(place);
        let bare = place
            .rsplit_once('.')
            .filter(|(_, end)| says_only_what_file_is(end));
        (self.by_name.get(bare.map_or(stem, |(bare, _)| bare)))
            .or_else(|| self.by_gist.get(&gist(stem)))
            .map(Vec::as_slice)
    }
}

fn is_input(place: &str) -> bool {
    let name = place.rsplit('/').next().unwrap_or(place);
    let halves = Vec::from_iter(name.split(|c: char| !c.is_alphabetic()).filter_map(role_of));
    name.to_lowercase().ends_with(".in")
        || halves.contains(&Half::Input) && !halves.contains(&Half::Answer)
}

fn says_only_what_file_is(word: &str) -> bool {
    role_of(word).is_some() || ["txt", "sol"].contains(&word)
}

/// The words and numbers that tell a case from the others, so `output_07.txt` is as `7`.
fn gist(name: &str) -> String {
    let letters = Vec::from_iter(name.to_lowercase().chars());
    let kind = |c: &char| (c.is_alphabetic(), c.is_ascii_digit());
    let parts = letters.chunk_by(|a, b| kind(a) == kind(b));
    let parts = parts
        .filter(|part| part[0].is_alphanumeric())
        .map(String::from_iter);
    String::from_iter(
        parts
            .filter(|part| !says_only_what_file_is(part))
            .map(|part| format!("{} ", part.trim_start_matches('0'))),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_finds_its_case_under_the_names_that_judges_ask_for() {
        let names = [
            "0",
            "7",
            "sample/1",
            "secret/1",
            "secret/big-02",
            "x01",
            "x1",
        ];
        let cases = names.map(|name| Case {
            name: name.into(),
            ..Case::default()
        });
        let index = CaseIndex::of(&cases);
        for (place, meant) in [
            ("output_000.txt", &["0"][..]),
            ("output/output7.txt", &["7"]),
            ("07.a", &["7"]),
            ("secret/1.ans", &["secret/1"]),
            ("Big_2.out", &["secret/big-02"]),
            ("x01.out", &["x01"]),
            ("1.out", &["sample/1", "secret/1"]),
            ("7.in", &[]),
            ("input7.txt", &[]),
            ("70.out", &[]),
            ("notes.txt", &[]),
        ] {
            let found = index.find(place).unwrap_or_default();
            assert!(found.iter().map(|case| &case.name).eq(meant), "{place}");
        }
    }
}
