//! Holds every location to the solution's own files, whoever has named it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::cause::Cause;
use crate::base::text::{self, RealPath};
use crate::build::{Builder, OwnFile};
use crate::model::results::{ExplainedLine, Location};
use crate::os::{End, Frame};

/// This much of a line fits a narrow terminal, beside the gutter.
const LONGEST_CODE: usize = 68;
const LONGEST_NAME: usize = 40;
/// No library recurses this often in the frames that are read.
const LEAST_RECURSION: usize = 20;

struct File {
    built: PathBuf,
    original: PathBuf,
    shown: String,
    is_main: bool,
    lines: OnceCell<Vec<String>>,
}

pub struct Sources {
    files: Vec<File>,
    /// The file that each path in a frame has turned out to mean.
    known: RefCell<HashMap<PathBuf, Option<usize>>>,
}

/// A frame that is in one of the solution's files.
#[derive(Clone, Copy)]
pub struct SourceFrame<'a> {
    file: &'a File,
    pub frame: &'a Frame,
}

impl Sources {
    pub fn new(files: Vec<OwnFile>, main: &Path, builder: &Builder) -> Self {
        let files = files.into_iter().map(|OwnFile { built, original }| File {
            shown: builder.shown(&original),
            is_main: original.starts_with(main),
            built,
            original,
            lines: OnceCell::new(),
        });
        Self {
            files: files.collect(),
            known: RefCell::default(),
        }
    }

    pub fn built_paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.built.as_path())
    }

    /// Whether a frame is in one of the solution's files, though perhaps at no line.
    pub fn holds(&self, frame: &Frame) -> bool {
        self.file(&frame.file).is_some()
    }

    pub fn are_in_one_file(&self, a: &Frame, b: &Frame) -> bool {
        let both = self.file(&a.file).zip(self.file(&b.file));
        both.is_some_and(|(a, b)| a.original == b.original)
    }

    fn file(&self, path: &Path) -> Option<&File> {
        let find = || match path.is_absolute() {
            true => {
                let real = path.real_path().ok()?;
                self.built_paths().position(|built| built == real)
            }
            // Java gives only a file's name, and Cargo a path in the workspace.
            false => {
                (path.file_name()).and(self.built_paths().position(|built| built.ends_with(path)))
            }
        };
        let mut known = self.known.borrow_mut();
        Some(&self.files[(*known.entry(path.to_owned()).or_insert_with(find))?])
    }

    pub fn place<'a>(&'a self, frame: &'a Frame) -> Option<SourceFrame<'a>> {
        let file = self.file(&frame.file)?;
        ((1..=file.lines().len()).contains(&(frame.line as usize)))
            .then_some(SourceFrame { file, frame })
    }

    /// The innermost frame comes first, and frames of libraries are left out.
    pub fn places<'a>(&'a self, frames: &'a [Frame]) -> impl Iterator<Item = SourceFrame<'a>> {
        frames.iter().filter_map(|frame| self.place(frame))
    }

    /// The solution's innermost line, or the call that recurses. If that line is in a header or a
    /// module, the main file's call follows it.
    pub fn blame(&self, frames: &[Frame], cause: &Cause) -> Option<Vec<ExplainedLine>> {
        let is_too_deep = matches!(cause, Cause::Recursion | Cause::End(End::FullStack));
        if is_too_deep && let Some(call) = self.recursion(frames) {
            return Some(call);
        }
        let first = self.places(frames).next()?.explained(cause);
        Some([first].into_iter().chain(self.caller(frames)).collect())
    }

    /// The call in the main file, if the solution's innermost line is in another file.
    pub fn caller(&self, frames: &[Frame]) -> Option<ExplainedLine> {
        let mut places = self.places(frames);
        places.next().filter(|place| !place.file.is_main)?;
        Some(
            places
                .find(|place| place.file.is_main)?
                .explained(&Cause::Caller),
        )
    }

    /// Whether the innermost Rust function calls itself in its source, and yet is on the stack only
    /// once.
    pub fn hides_recursion(&self, frames: &[Frame]) -> bool {
        let mut places = self.places(frames);
        places.next().is_some_and(|inner| {
            let Some(name) = inner.function() else {
                return false;
            };
            let (heading, call) = (format!("fn {name}"), format!("{name}("));
            let mut from_heading = inner
                .file
                .lines()
                .iter()
                .skip_while(|line| !line.contains(&heading));
            let first = from_heading
                .next()
                .and_then(|line| Some(line.split_once(&heading)?.1));
            let rest = from_heading
                .map(String::as_str)
                .take_while(|line| !line.contains("fn "));
            first
                .into_iter()
                .chain(rest)
                .any(|line| line.contains(&call))
                && places.all(|outer| outer.frame.function != inner.frame.function)
        })
    }

    /// The call that fills a stack, if one does.
    pub fn recursion(&self, frames: &[Frame]) -> Option<Vec<ExplainedLine>> {
        // The innermost frame is wherever the stack happened to end.
        let places = Vec::from_iter(self.places(frames).skip(1));
        let count = |place: &SourceFrame| places.iter().filter(|other| other.is_on(place)).count();
        let most = places.iter().map(count).max();
        let most = most.filter(|&most| most >= LEAST_RECURSION)?;
        // Several lines may recur. A wrapper, or the heading that GCC gives for a function that it
        // has split, lies above the call.
        let calls = places.iter().filter(|place| 2 * count(place) >= most);
        let call = calls.max_by_key(|place| (place.file.is_main, place.frame.line))?;
        Some(vec![call.explained(&Cause::Recursion)])
    }
}

impl File {
    fn lines(&self) -> &[String] {
        self.lines.get_or_init(|| {
            let text = text::read_lossy(&self.original).unwrap_or_default();
            text.lines().map(String::from).collect()
        })
    }
}

impl SourceFrame<'_> {
    pub fn is_on(&self, other: &SourceFrame) -> bool {
        self.frame.line == other.frame.line && self.file.original == other.file.original
    }

    pub fn code(&self) -> &str {
        &self.file.lines()[self.frame.line as usize - 1]
    }

    pub fn explained(&self, cause: &Cause) -> ExplainedLine {
        let code = self.code();
        let indent = code.len() - code.trim_start().len();
        let column = self.frame.column.map(|column| column as usize);
        let column = column
            .filter(|column| cause.has_column() && (indent + 1..=code.len()).contains(column));
        ExplainedLine {
            location: Location {
                file: self.file.shown.clone(),
                line: self.frame.line,
                column: column.unwrap_or(indent + 1) as u32,
                function: self.function(),
            },
            cause: text::printable_line(cause.to_string()),
            code: text::printable_line(around(
                code.trim(),
                column.map_or(0, |column| column - indent),
            )),
        }
    }

    /// Each compiler has its own names for the functions that have none in the source.
    fn function(&self) -> Option<String> {
        let name = self.frame.function.as_deref()?;
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let name = match name {
            _ if starts(&["<lambda>", "lambda$", "{closure"]) => "a lambda",
            _ if starts(&["operator()"]) && self.is_in_lambda() => "a lambda",
            _ if starts(&["operator()"]) => "operator()",
            _ if starts(&["operator"]) => name,
            _ if starts(&["<", "__static_init", "__cxx_global", "_GLOBAL_"]) => return None,
            _ => name.split('<').next()?,
        };
        Some(text::clipped(name.replace('\n', " "), LONGEST_NAME))
    }

    /// C++ names a lambda `operator()`, so this goes by whether a lambda or a real `operator()`
    /// began last above the line.
    fn is_in_lambda(&self) -> bool {
        let above = self.file.lines()[..self.frame.line as usize].iter().rev();
        let mut above = above.map(|line| line.replace(' ', ""));
        let opens_lambda = |line: &str| line.contains("](") || line.contains("]{");
        let opening = above.find(|line| line.contains("operator()") || opens_lambda(line));
        opening.is_none_or(|line| opens_lambda(&line))
    }
}

/// As much of a line as fits, with the byte at `offset` in it.
fn around(code: &str, offset: usize) -> String {
    let characters = Vec::from_iter(code.replace('\t', " ").chars());
    let place = code
        .char_indices()
        .filter(|character| character.0 < offset)
        .count();
    let start =
        (place.saturating_sub(LONGEST_CODE / 2)).min(characters.len().saturating_sub(LONGEST_CODE));
    let mut kept = Vec::from_iter(characters[start..].iter().copied().take(LONGEST_CODE));
    if start > 0 {
        kept[..3].fill('.');
    }
    if start + LONGEST_CODE < characters.len() {
        kept[LONGEST_CODE - 3..].fill('.');
    }
    String::from_iter(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_around_its_column() {
        let line = format!("{}a[n]=1;{}", "é;".repeat(100), "y;".repeat(100));
        let cut = around(&line, 301);
        assert!(cut.starts_with("...") && cut.contains(";a[n]=1;") && cut.ends_with("..."));
        assert_eq!(cut.chars().count(), LONGEST_CODE);
        assert_eq!(around("a[n]=1;", 2), "a[n]=1;");
    }
}
