//! Finds a task's cases, in whichever layout they were downloaded.

mod archive;
pub mod links;
mod names;
mod single;
#[cfg(test)]
pub mod tests;
mod walk;

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::listing::{entries, name_of};
use super::markers::MarkedFolder;
use crate::base::text::{a_few, printable_line};
use crate::model::plan::Case;
use crate::model::plan::Diagnostics;
pub use archive::{as_in_zip, enclosed, extract, files_of_zip, is_zip, unpack};
pub use names::{Half, Meaning, is_litter, meaning, role_of};
pub use single::single;
pub use walk::files;

const LAYOUTS: &str = "1.in with 1.out or 1.ans, I.1 with O.1, 01 with 01.a, \
                       in/ with out/, and input/ with output/";
const ADD_AN_ANSWER: &str = "add a .out file, give the task a checker or an interactor (--checker, --interactor), or name the case with --case to see its output";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answers {
    Required,
    /// A package's checker reads the answers.
    ForChecker,
    /// A checker or an interactor can decide alone.
    Optional,
    /// The caller decides what becomes of a case without an answer.
    Unneeded,
}

impl Answers {
    pub fn given(has_helper: bool) -> Self {
        match has_helper {
            true => Self::Optional,
            false => Self::Required,
        }
    }

    pub fn are_needed(self) -> bool {
        matches!(self, Self::Required | Self::ForChecker)
    }

    /// How to come by an answer that is missing, where the usual advice does not hold.
    fn advice(self, marked: Option<&MarkedFolder>) -> Option<String> {
        let for_checker = || "add a .out file, since the package's checker reads one".to_owned();
        (marked.and_then(MarkedFolder::advice_on_answers))
            .or((self == Self::ForChecker).then(for_checker))
    }

    fn within(self, marked: Option<&MarkedFolder>) -> Self {
        match marked.is_some_and(MarkedFolder::needs_answers) {
            true => Self::Required,
            false => self,
        }
    }
}

/// One half of a case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CaseFile {
    pub name: String,
    pub half: Half,
    pub path: PathBuf,
}

impl CaseFile {
    /// What the file at `path` is to the folder of cases `dir`, if its name says.
    pub fn below(dir: &Path, path: PathBuf) -> Option<Self> {
        match names::meaning(path.strip_prefix(dir).ok()?) {
            Meaning::Case(name, half) | Meaning::Doubtful(name, half) => {
                Some(Self { name, half, path })
            }
            _ => None,
        }
    }
}

/// Which of a folder's files concern a run.
pub struct Scope<'a> {
    /// Entries that are another problem's.
    pub left_out: &'a BTreeSet<PathBuf>,
    /// Takes a case's name and one of its files. Only a fault in such a case stops the run.
    pub is_asked_for: &'a dyn Fn(&str, &Path) -> bool,
    /// The patterns of `--case`. A case that a pattern names in full needs no answer.
    pub named: &'a [String],
}

impl Scope<'_> {
    pub const ALL: Scope<'static> = Scope {
        left_out: &BTreeSet::new(),
        is_asked_for: &|_, _| true,
        named: &[],
    };

    /// A file that is no part of a whole case is only mentioned.
    pub const LENIENT: Scope<'static> = Scope {
        is_asked_for: &|_, _| false,
        ..Self::ALL
    };
}

/// Whether the file is named as an input is, or the folder has such a file near its top.
pub fn holds_any(path: &Path) -> bool {
    const MOST_ENTRIES: usize = 5000;
    let top = if path.is_dir() {
        path
    } else {
        path.parent().unwrap_or(path)
    };
    let walk = WalkDir::new(path)
        .max_depth(4)
        .follow_links(true)
        .into_iter();
    let entries = walk.filter_entry(|entry| {
        entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())
    });
    let files = entries
        .take(MOST_ENTRIES)
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    (files.filter_map(|entry| CaseFile::below(top, entry.into_path())))
        .any(|file| file.half == Half::Input)
}

/// The cases below `dir`, in natural order. There is at least one.
pub fn find(dir: &Path, answers: Answers, diagnostics: &mut Diagnostics) -> Result<Vec<Case>> {
    let cases = find_in(dir, answers, &Scope::ALL, diagnostics)?;
    ensure_some(&cases, dir).map(|()| cases)
}

pub fn ensure_some(cases: &[Case], dir: &Path) -> Result<()> {
    let shown = list(&[dir]);
    ensure!(
        !cases.is_empty(),
        "no cases in {shown}; {}",
        MarkedFolder::of(dir).map_or(format!("known layouts are {LAYOUTS}"), |marked| marked
            .notice())
    );
    Ok(())
}

/// As [`find`], but there may be none.
pub fn find_in(
    dir: &Path,
    answers: Answers,
    scope: &Scope,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Case>> {
    let marked = MarkedFolder::of(dir);
    diagnostics.extend(marked.as_ref().map(MarkedFolder::notice));
    pair(dir, answers, scope, marked.as_ref(), diagnostics)
}

/// The cases in the folders of `dir` that are named as `in/` and `out/` are.
pub fn find_in_halves(
    dir: &Path,
    answers: Answers,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Case>> {
    let others = (entries(dir)?.into_iter()).filter(|(name, _)| role_of(name).is_none());
    let scope = Scope {
        left_out: &BTreeSet::from_iter(others.map(|(_, path)| path)),
        ..Scope::ALL
    };
    pair(dir, answers, &scope, None, diagnostics)
}

fn pair(
    dir: &Path,
    answers: Answers,
    scope: &Scope,
    marked: Option<&MarkedFolder>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Case>> {
    // With no helper to judge it, a named case without an answer only has its output shown.
    let may_be_shown = answers == Answers::Required;
    let answers = answers.within(marked);
    let mut by_name: HashMap<String, [Vec<PathBuf>; 2]> = HashMap::new();
    for file in walk::files_in(dir, scope, marked, diagnostics)? {
        by_name.entry(file.name).or_default()[file.half as usize].push(file.path);
    }
    let mut by_name = Vec::from_iter(by_name);
    by_name.sort_unstable_by(|(a, _), (b, _)| natural_order(a, b));

    let mut cases = Vec::with_capacity(by_name.len());
    let (mut lone_answers, mut strays) = (Vec::new(), Vec::new());
    for (name, [mut inputs, mut outputs]) in by_name {
        // Only a doubtful file is opened, so that a large set costs no system call per file.
        if outputs.len() > inputs.len() || name.rsplit('/').next() == Some("a") {
            outputs.retain(|path| !is_compiled_program(path));
        }
        let is_aside = |path: &PathBuf| marked.is_some_and(|marked| marked.is_aside(path));
        if outputs.len() > 1 && !outputs.iter().any(|path| (scope.is_asked_for)(&name, path)) {
            prefer_ans(&name, &mut outputs);
        }
        let needs_answer = answers.are_needed() || inputs.iter().any(is_aside);
        let is_lone = inputs.is_empty() || outputs.is_empty() && needs_answer;
        if is_lone || inputs.len() > 1 || outputs.len() > 1 {
            let mut paths = inputs.iter().chain(&outputs);
            if !paths.any(|path| (scope.is_asked_for)(&name, path) && !is_aside(path)) {
                strays.extend(inputs.into_iter().chain(outputs));
                continue;
            }
        }
        for (half, paths) in [(Half::Input, &mut inputs), (Half::Answer, &mut outputs)] {
            paths.sort();
            ensure!(paths.len() < 2, too_many(&name, half, paths));
        }
        match inputs.pop() {
            Some(input) => cases.push(Case {
                name,
                input,
                answer: outputs.pop(),
                options: None,
            }),
            None => lone_answers.append(&mut outputs),
        }
    }

    marked.inspect(|marked| marked.sift_samples(&mut cases, diagnostics));
    diagnostics.pass_over(strays, |files| {
        format!("passed over {files}: a case is one input with one answer")
    });
    let lone_inputs = cases.iter().filter(|case| case.answer.is_none());
    let lone_inputs = lone_inputs.filter(|case| !may_be_shown || !scope.named.contains(&case.name));
    let mut lone_inputs = Vec::from_iter(lone_inputs.map(|case| &case.input));
    let advice = answers.advice(marked);
    if !answers.are_needed() {
        // Where no case has an answer, the checker is taken to need none.
        let is_odd = lone_inputs.len() < cases.len() || advice.is_some();
        if answers == Answers::Optional && !lone_inputs.is_empty() && is_odd {
            diagnostics.note(format!(
                "no answer for {}, so the checker or the interactor is given an empty one",
                list(&lone_inputs)
            ));
        }
        lone_inputs.clear();
    }
    match (list(&lone_inputs).as_str(), list(&lone_answers).as_str()) {
        ("", "") => Ok(cases),
        (inputs, "") => bail!(
            "no answer for {inputs}; {}",
            advice.as_deref().unwrap_or(ADD_AN_ANSWER)
        ),
        ("", answers) => bail!("no input for {answers}; add a .in file, or remove the answer"),
        (inputs, answers) => {
            bail!("no answer for {inputs}, and no input for {answers}; give each pair one name")
        }
    }
}

/// Beside `1.ans`, `1.out` is what a run by hand printed.
pub fn prefer_ans(case: &str, answers: &mut Vec<PathBuf>) {
    let in_name = name_of(Path::new(case)).matches("ans").count();
    let is_ans = |path: &PathBuf| name_of(path).matches("ans").count() > in_name;
    if answers.iter().any(is_ans) {
        answers.retain(is_ans);
    }
}

pub fn too_many(case: &str, half: Half, paths: &[PathBuf]) -> String {
    let half = match half {
        Half::Input => "input",
        Half::Answer => "answer",
    };
    let (case, paths) = (printable_line(case), list(paths));
    format!("case {case} has more than one {half}: {paths}; keep one")
}

/// The folder inside a download that merely wraps its cases, or else `dir` itself.
pub fn without_wrapper(dir: &Path) -> Result<PathBuf> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot read {}", list(&[dir])))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if names::is_litter(&name) {
            continue;
        }
        if names::role_of(&name).is_none() && entry.path().is_dir() {
            folders.push(entry.path());
        } else if names::meaning(Path::new(&name)).may_be_a_case() {
            return Ok(dir.to_owned());
        }
    }
    let inner = match folders.as_slice() {
        [wrapper] => wrapper,
        _ => dir,
    };
    Ok(polygon_tests(inner).unwrap_or_else(|| inner.to_owned()))
}

/// A Polygon package also holds tests of its checker and its validator, which are not cases.
fn polygon_tests(dir: &Path) -> Option<PathBuf> {
    let tests = dir.join("tests");
    (dir.join("problem.xml").is_file() && dir.join("files").is_dir() && tests.is_dir())
        .then_some(tests)
}

/// Compilers call their output `a.out`.
pub fn is_compiled_program(path: &Path) -> bool {
    const ELF: &[u8] = b"\x7fELF";
    const MACH_O: &[u8] = b"\xcf\xfa\xed\xfe";
    const WINDOWS: &[u8] = b"MZ\x90\0";
    let mut magic = [0; 4];
    let mut read = || File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    path.is_file() && read().is_ok() && matches!(&magic[..], ELF | MACH_O | WINDOWS)
}

/// Compares folder by folder, so that a group's cases stay together.
fn natural_order(a: &str, b: &str) -> Ordering {
    (a.split('/').zip(b.split('/')))
        .find(|(a, b)| a != b)
        .map_or(a.len().cmp(&b.len()), |(a, b)| {
            alphanumeric_sort::compare_str(a, b)
        })
}

/// The first few paths, for a one-line message.
pub fn list(paths: &[impl AsRef<Path>]) -> String {
    let shown = |path: &Path| printable_line(path.as_os_str().as_encoded_bytes());
    a_few(paths.iter().map(|path| shown(path.as_ref())))
}
