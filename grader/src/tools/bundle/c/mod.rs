//! Puts a C or C++ source's own headers in the places of their `#include` lines.
//!
//! The judge's compiler and macros are not ours, so conditions stay as they are written, and a
//! header is left out only where it is sure to have been read already.

mod conditions;
mod definitions;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::bundled::{Bundled, Form, LARGEST, too_large};
use crate::base::terms::BUNDLE_MARK;
use crate::base::text::{RealPath, typed};
use crate::build::scan::c::{Directive, HAS_INCLUDE, Line, first_word, header_name, lines};
use crate::build::{self, HeaderSearch};
use crate::store::Key;
use conditions::{Group, Part};
pub use definitions::Definitions;
use definitions::is_local_macro;

/// GCC nests includes no deeper than this.
const DEEPEST: usize = 200;
/// Headers that include each other twice over can take any time, and yet write nothing.
const MOST_INCLUDES: usize = 20_000;
const MOST_LINES: usize = 2_000_000;

struct ParsedFile {
    parts: Vec<Part>,
    /// What tells the file from other files, if it has `#pragma once`.
    once: Option<String>,
}

struct Inliner<'a> {
    search: &'a HeaderSearch,
    form: Form,
    text: Vec<u8>,
    /// The files that have been read, by their real paths.
    files: HashMap<PathBuf, Rc<ParsedFile>>,
    /// The files that are being inlined, from the source inwards, by their real paths.
    open_files: Vec<PathBuf>,
    /// The branches around this point that a judge may or may not take, each by a number of its own.
    open_branches: Vec<usize>,
    lines: usize,
    includes: usize,
    /// For each guard, the innermost branch that was open when it was last defined.
    guards: HashMap<String, usize>,
    /// The number of the macro that stands in for each `#pragma once`.
    numbers: HashMap<String, usize>,
    /// The other macros, with their value if they have had only one.
    macros: HashMap<String, Option<String>>,
    left_out: BTreeSet<PathBuf>,
}

pub fn bundle(
    source: &Path,
    search: &HeaderSearch,
    definitions: Definitions,
    form: Form,
) -> Result<Bundled> {
    let mut inliner = Inliner {
        search,
        form,
        text: BUNDLE_MARK.into(),
        files: HashMap::new(),
        open_files: Vec::new(),
        open_branches: vec![0],
        lines: 0,
        includes: 0,
        guards: HashMap::new(),
        numbers: HashMap::new(),
        macros: HashMap::new(),
        left_out: BTreeSet::new(),
    };
    let forced = (search.forced.iter()).map(|name| format!("#include \"{name}\"\n"));
    let opening = definitions.lines + &String::from_iter(forced);
    for line in lines(opening.as_bytes()) {
        inliner.line(&line, source)?;
    }
    inliner.file(source)?;
    let mut switches = definitions.switches;
    switches.retain(|name| memchr::memmem::find(&inliner.text, name.as_bytes()).is_some());
    Ok(Bundled {
        switches,
        text: inliner.text,
        files: inliner.files.into_keys().collect(),
        left_out: inliner.left_out,
        ..Bundled::default()
    })
}

/// People ask whether such a header exists in order to learn that they are not on the judge.
fn is_for_debugging(header: &str) -> bool {
    let header = header.to_lowercase();
    ["debug", "dbg"].iter().any(|word| header.contains(word))
}

fn is_pragma_once(directive: &Directive) -> bool {
    directive.name == "pragma" && directive.operand == "once"
}

impl ParsedFile {
    fn read(path: &Path) -> Result<Self> {
        let content = build::source_content(path, true)?;
        ensure!(content.len() <= LARGEST, too_large());
        let parts = conditions::group(lines(&content))
            .with_context(|| format!("cannot bundle {}", typed(path)))?;
        // To GCC, two files are one if they have the same content and the same time.
        let saved = path.metadata()?.modified()?;
        let saved = saved.duration_since(std::time::UNIX_EPOCH);
        let name = || Key::of((&content, saved.map_or(0, |time| time.as_secs())));
        Ok(Self {
            once: Self::has_pragma_once(&parts).then(|| name().to_string()),
            parts,
        })
    }

    fn has_pragma_once(parts: &[Part]) -> bool {
        parts.iter().any(|part| match part {
            Part::Line(line) => line
                .directive()
                .is_some_and(|directive| is_pragma_once(&directive)),
            Part::Group(group) => {
                (group.branches.iter()).any(|branch| Self::has_pragma_once(&branch.parts))
            }
        })
    }
}

impl Inliner<'_> {
    /// `path` is the path by which the file was found. The file's own includes start from there.
    fn file(&mut self, path: &Path) -> Result<()> {
        self.includes += 1;
        ensure!(
            self.includes < MOST_INCLUDES,
            "the source is over the limit of {MOST_INCLUDES} includes"
        );
        let real = (path.real_path()).with_context(|| format!("cannot find {}", typed(path)))?;
        if !self.files.contains_key(&real) {
            self.files
                .insert(real.clone(), Rc::new(ParsedFile::read(path)?));
        }
        let file = Rc::clone(&self.files[&real]);
        if (file.once.as_ref()).is_some_and(|guard| self.is_surely_defined(guard)) {
            return Ok(());
        }
        ensure!(
            self.open_files.len() < DEEPEST,
            "{} is included over {DEEPEST} deep",
            typed(path)
        );
        // A guard ends a cycle in its second turn. A longer cycle may be in a branch that is not taken.
        if self.open_files.iter().filter(|open| **open == real).count() > 2 {
            self.write("#error a header includes itself, and has no guard\n");
            return Ok(());
        }
        self.open_files.push(real);
        if let Some(identity) = &file.once {
            let next = self.numbers.len();
            let number = *self.numbers.entry(identity.clone()).or_insert(next);
            self.define_guard(identity);
            self.write(&format!(
                "#ifndef BUNDLED_{number}\n#define BUNDLED_{number}\n"
            ));
        }
        self.parts(&file.parts, path, None)?;
        if file.once.is_some() {
            self.write("#endif\n");
        }
        self.open_files.pop();
        Ok(())
    }

    /// `guard` is the macro that guards these parts.
    fn parts(&mut self, parts: &[Part], path: &Path, guard: Option<&str>) -> Result<()> {
        for part in parts {
            self.lines += 1;
            let is_small = self.lines < MOST_LINES && self.text.len() <= LARGEST;
            ensure!(is_small, too_large());
            let defines_guard = |directive: Directive| {
                directive.name == "define" && Some(first_word(&directive.operand).0) == guard
            };
            match part {
                Part::Line(line) if line.directive().is_some_and(defines_guard) => {
                    self.define_guard(guard.unwrap_or_default());
                    self.copy(line);
                }
                Part::Line(line) => self.line(line, path)?,
                Part::Group(group) => self.group(group, path)?,
            }
        }
        Ok(())
    }

    fn line(&mut self, line: &Line, path: &Path) -> Result<()> {
        let Some(directive) = line.directive() else {
            self.copy(line);
            return Ok(());
        };
        let (name, value) = first_word(&directive.operand);
        match directive.name.as_str() {
            _ if is_pragma_once(&directive) => return Ok(()),
            "define" => {
                let known = self.macros.entry(name.to_owned());
                let known = known.or_insert_with(|| Some(value.to_owned()));
                known.take_if(|known| known != value);
            }
            "undef" => _ = self.guards.remove(name),
            "include" | "include_next" => {
                let by_macro = self.macros.get(name).cloned().flatten();
                let operand = by_macro.as_ref().unwrap_or(&directive.operand);
                match self.find(operand, path, directive.name == "include_next") {
                    Some(header) if header.real_path().ok() == self.open_files.first().cloned() => {
                        self.write("#include __FILE__\n");
                        return Ok(());
                    }
                    Some(header) => return self.file(&header),
                    None => {}
                }
            }
            _ => {}
        }
        self.copy(line);
        Ok(())
    }

    fn group(&mut self, group: &Group, path: &Path) -> Result<()> {
        // A guarded group is either read here or was read before, so afterwards all of it has been read.
        let guard = group
            .guard()
            .filter(|guard| !self.macros.contains_key(guard));
        if let Some(guard) = &guard {
            if !self.is_surely_defined(guard) {
                self.copy(&group.branches[0].opening);
                self.parts(&group.branches[0].parts, path, Some(guard))?;
                self.copy(&group.end);
            }
            return Ok(());
        }
        // Whether an earlier branch was taken.
        let mut is_over = Some(false);
        for branch in &group.branches {
            let written = conditions::condition(&branch.opening);
            let condition = self.with_own_headers_present(&written, path);
            match branch.opening.directive().filter(|_| condition != written) {
                Some(Directive { name, .. }) => self.write(&format!("#{name} {condition}\n")),
                None => self.copy(&branch.opening),
            }
            let holds = conditions::truth(&condition, &|name| self.is_absent(name));
            match (is_over, holds) {
                (Some(true), _) | (_, Some(false)) => self.pass_over(&branch.parts, path),
                (Some(false), Some(true)) => self.parts(&branch.parts, path, None)?,
                _ => {
                    self.lines += 1;
                    self.open_branches.push(self.lines);
                    self.parts(&branch.parts, path, None)?;
                    self.open_branches.pop();
                }
            }
            if is_over != Some(true) && holds != Some(false) {
                is_over = holds;
            }
        }
        self.copy(&group.end);
        Ok(())
    }

    /// Copies a branch that no judge takes, and so brings in none of its headers.
    fn pass_over(&mut self, parts: &[Part], path: &Path) {
        for part in parts {
            match part {
                Part::Line(line) => {
                    let include = line
                        .directive()
                        .filter(|directive| directive.name == "include");
                    let header =
                        include.and_then(|directive| self.find(&directive.operand, path, false));
                    self.left_out
                        .extend(header.and_then(|header| header.real_path().ok()));
                    self.copy(line);
                }
                Part::Group(group) => {
                    for branch in &group.branches {
                        self.copy(&branch.opening);
                        self.pass_over(&branch.parts, path);
                    }
                    self.copy(&group.end);
                }
            }
        }
    }

    /// The judge has none of the user's headers, but the bundle holds their content, so they count
    /// as present.
    fn with_own_headers_present(&self, condition: &str, path: &Path) -> String {
        let mut pieces = condition.split(HAS_INCLUDE);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let call = piece.trim_start().strip_prefix('(');
            let is_own = |(operand, _): &(&str, &str)| {
                !is_for_debugging(operand) && self.find(operand.trim(), path, false).is_some()
            };
            match call
                .and_then(|arguments| arguments.split_once(')'))
                .filter(is_own)
            {
                Some((_, rest)) => text.extend(["1", rest]),
                None => text.extend([HAS_INCLUDE, piece]),
            }
        }
        text
    }

    fn is_absent(&self, term: &str) -> bool {
        let is_defined = self.macros.contains_key(term) || self.guards.contains_key(term);
        match term.strip_prefix(HAS_INCLUDE) {
            Some(call) => is_for_debugging(call) && call.contains('"') && call.ends_with(')'),
            None => is_local_macro(term) && !is_defined,
        }
    }

    fn find(&self, operand: &str, includer: &Path, is_next: bool) -> Option<PathBuf> {
        let name = header_name(operand)?;
        match is_next {
            true => self.search.find_next(name, includer),
            false => (self.search).find(name, Some(includer).filter(|_| operand.starts_with('"'))),
        }
    }

    fn define_guard(&mut self, name: &str) {
        let innermost = self.open_branches[self.open_branches.len() - 1];
        self.guards.insert(name.to_owned(), innermost);
    }

    fn is_surely_defined(&self, guard: &str) -> bool {
        (self.guards.get(guard)).is_some_and(|branch| self.open_branches.contains(branch))
    }

    fn copy(&mut self, line: &Line) {
        if self.form == Form::Whole || self.open_files.len() < 2 {
            self.text.extend(&line.text);
        } else if !line.code.is_empty() {
            self.text.extend(line.code.iter().chain(b"\n"));
        }
    }

    fn write(&mut self, text: &str) {
        self.text.extend(text.as_bytes());
    }
}
