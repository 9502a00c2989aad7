//! Finds a task's cases, in whichever layout they were downloaded.

mod archive;
mod names;
mod single;
#[cfg(test)]
pub mod tests;

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::links::LinkCounter;
use crate::config::Config;
use crate::plan::Case;
use crate::text::{a_few, printable_line, typed};
pub use archive::{is_zip, unpack};
use names::Meaning;
pub use names::{Half, is_litter, role_of};
pub use single::single;

const LAYOUTS: &str = "1.in with 1.out or 1.ans, I.1 with O.1, 01 with 01.a, \
                       in/ with out/, and input/ with output/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answers {
    Required,
    /// A checker or an interactor can decide alone.
    Optional,
}

impl Answers {
    pub fn of(task: &str, config: &Config) -> Self {
        Self::given(config.has_helper(task))
    }

    pub fn given(has_helper: bool) -> Self {
        match has_helper {
            true => Self::Optional,
            false => Self::Required,
        }
    }
}

/// One half of a case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CaseFile {
    pub name: String,
    pub role: Half,
    pub path: PathBuf,
}

impl CaseFile {
    /// What the file at `path` is to the folder of cases `dir`, if its name says.
    pub fn below(dir: &Path, path: PathBuf) -> Option<Self> {
        match names::meaning(path.strip_prefix(dir).ok()?) {
            Meaning::Case(name, role) | Meaning::Doubtful(name, role) => {
                Some(Self { name, role, path })
            }
            _ => None,
        }
    }
}

/// Which of a folder's files concern a run.
pub struct Scope<'a> {
    /// Entries that are another problem's.
    pub left_out: &'a [PathBuf],
    /// Takes a case's name and one of its files. Only a fault in such a case stops the run.
    pub is_asked_for: &'a dyn Fn(&str, &Path) -> bool,
    /// A case that one of these names in full need have no answer.
    pub named: &'a [String],
}

impl Scope<'_> {
    pub const ALL: Scope<'static> = Scope {
        left_out: &[],
        is_asked_for: &|_, _| true,
        named: &[],
    };
}

pub fn may_be_a_case(path: &Path) -> bool {
    names::meaning(path).may_be_a_case()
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
    let entries =
        walk.filter_entry(|own| own.depth() == 0 || !is_litter(&own.file_name().to_string_lossy()));
    let files = entries
        .take(MOST_ENTRIES)
        .flatten()
        .filter(|own| own.file_type().is_file());
    (files.filter_map(|own| CaseFile::below(top, own.into_path())))
        .any(|own| own.role == Half::Input)
}

/// The cases below `dir`, in natural order. There is at least one.
pub fn find(dir: &Path, answers: Answers, notices: &mut Vec<String>) -> Result<Vec<Case>> {
    let cases = find_in(dir, answers, &Scope::ALL, notices)?;
    ensure_some(&cases, dir).map(|()| cases)
}

pub fn ensure_some(cases: &[Case], dir: &Path) -> Result<()> {
    let shown = list(&[dir]);
    ensure!(
        !cases.is_empty(),
        "no cases in {shown}; known layouts are {LAYOUTS}"
    );
    Ok(())
}

/// As [`find`], but there may be none.
pub fn find_in(
    dir: &Path,
    answers: Answers,
    scope: &Scope,
    notices: &mut Vec<String>,
) -> Result<Vec<Case>> {
    let mut by_name: HashMap<String, [Vec<PathBuf>; 2]> = HashMap::new();
    for file in files_in(dir, scope, notices)? {
        by_name.entry(file.name).or_default()[file.role as usize].push(file.path);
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
        let is_lone = inputs.is_empty() || outputs.is_empty() && answers == Answers::Required;
        if is_lone || inputs.len() > 1 || outputs.len() > 1 {
            let mut paths = inputs.iter().chain(&outputs);
            if !paths.any(|path| (scope.is_asked_for)(&name, path)) {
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

    if !strays.is_empty() {
        let strays = a_few(strays.iter().map(|path| typed(path)));
        notices.push(format!(
            "passed over {strays}: a case is one input with one answer"
        ));
    }
    let lone_inputs: Vec<&PathBuf> = (cases.iter())
        .filter(|case| case.answer.is_none() && answers == Answers::Required)
        .filter(|case| !scope.named.contains(&case.name))
        .map(|case| &case.input)
        .collect();
    match (list(&lone_inputs).as_str(), list(&lone_answers).as_str()) {
        ("", "") => Ok(cases),
        (inputs, "") => bail!(
            "no answer for {inputs}; add a .out file, give the task a checker or an interactor (--checker, --interactor), or name the case with --case to see its output"
        ),
        ("", answers) => bail!("no input for {answers}; add a .in file, or remove the answer"),
        (inputs, answers) => {
            bail!("no answer for {inputs}, and no input for {answers}; give each pair one name")
        }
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

/// Every input and answer below `dir`, unpaired and in no order. Files that only look like
/// cases get a notice.
pub fn files(dir: &Path, notices: &mut Vec<String>) -> Result<Vec<CaseFile>> {
    files_in(dir, &Scope::ALL, notices)
}

fn files_in(dir: &Path, scope: &Scope, notices: &mut Vec<String>) -> Result<Vec<CaseFile>> {
    let metadata = fs::metadata(dir).with_context(|| format!("cannot read {}", list(&[dir])))?;
    ensure!(metadata.is_dir(), "{} is not a folder", list(&[dir]));
    let relative = |path: &Path| names::meaning(path.strip_prefix(dir).unwrap_or(path));
    let is_litter =
        |path: &Path| names::is_litter(&path.file_name().unwrap_or_default().to_string_lossy());
    let is_left_out = |entry: &DirEntry| {
        entry.depth() == 1 && scope.left_out.iter().any(|own| own == entry.path())
    };
    let is_asked_for = |path: &Path| {
        let name = path.strip_prefix(dir).unwrap_or(path).with_extension("");
        (scope.is_asked_for)(&name.to_string_lossy(), path)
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
        match relative(entry.path()) {
            Meaning::Other => {}
            Meaning::Numbered(stem) => numbered.entry(stem).or_default().push(entry.into_path()),
            Meaning::Doubtful(name, role) => {
                let path = entry.into_path();
                doubtful.push(CaseFile { name, role, path });
            }
            Meaning::Misnamed if !is_asked_for(entry.path()) => misnamed.push(entry.into_path()),
            Meaning::Misnamed => bail!(
                "{} looks like a case, but is not named as one; \
                 make it a plain NAME.in or NAME.out, or move it away",
                list(&[entry.path()])
            ),
            Meaning::Case(name, role) => {
                let is_file = entry.file_type().is_file();
                let path = entry.into_path();
                ensure!(is_file, "{} is not a regular file", list(&[path]));
                files.push(CaseFile { name, role, path });
            }
        }
    }
    let halves = HashSet::<_>::from_iter(doubtful.iter().map(|own| (own.name.clone(), own.role)));
    let is_paired = |own: &CaseFile| {
        [Half::Input, Half::Answer]
            .iter()
            .all(|&half| halves.contains(&(own.name.clone(), half)))
    };
    let (paired, lone): (Vec<_>, Vec<_>) = doubtful.into_iter().partition(is_paired);
    files.extend(paired);
    let unread = numbered
        .into_values()
        .filter(|namesakes| namesakes.len() > 1)
        .flatten();
    let mut unread = Vec::from_iter(unread.chain(lone.into_iter().map(|own| own.path)));
    unread.append(&mut misnamed);
    if !unread.is_empty() {
        unread.sort();
        notices.push(format!(
            "not read as cases: {}; name a pair NAME.in and NAME.out",
            list(&unread)
        ));
    }
    Ok(files)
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
    let mut magic = [0; 4];
    let mut read = || File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    path.is_file() && read().is_ok() && matches!(&magic[..], ELF | MACH_O)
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
