//! Which of the files that a solution names its build may read: code, wherever it lies and whatever
//! it is called, but no case and no private file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::recipe::Recipe;
use super::scan::c::without_comments;
use super::{Builder, flags};
use crate::base::streams::Content;
use crate::base::text::RealPath;
use crate::model::language::{Language, is_header};
use crate::model::plan::Plan;

const LONGEST_TEXT: usize = 16 << 20;
/// The first bytes of a precompiled header.
const GCC_MAGIC: &[u8] = b"gpch";
pub const CLANG_MAGIC: &[u8] = b"CPCH";
const OTHER_SOURCES: [&str; 4] = ["c", "cc", "cpp", "cxx"];
const DIRECTIVES: [&str; 5] = ["#include", "#define", "#pragma", "#ifndef", "#ifdef"];
/// These mark the cases that the plan does not know: another problem's, or those left out.
const WORDS_OF_CASES: [&str; 12] = [
    "in", "input", "out", "output", "a", "ans", "answer", "expected", "exp", "ok", "res", "sol",
];

/// The inputs and answers of a plan.
pub struct CaseFiles {
    named: Vec<PathBuf>,
    /// The real paths are found late, since few builds need them and there may be very many.
    real: OnceLock<HashSet<PathBuf>>,
}

impl CaseFiles {
    pub fn of(plan: &Plan) -> Self {
        let cases = (plan.tasks.iter().chain(&plan.calibrations)).flat_map(|task| &task.cases);
        let files = cases.flat_map(|case| [&case.input].into_iter().chain(&case.answer));
        Self {
            named: files.cloned().collect(),
            real: OnceLock::new(),
        }
    }

    fn real(&self) -> &HashSet<PathBuf> {
        (self.real).get_or_init(|| {
            self.named
                .iter()
                .flat_map(|file| file.real_path())
                .collect()
        })
    }
}

impl Builder<'_> {
    /// Whether all that is below a folder may be read, when the user has named it as a library.
    pub(super) fn may_open_whole(&self, folder: &Path, source: &Path) -> bool {
        let Ok(folder) = folder.real_path() else {
            return false;
        };
        // Outside a project's layout, cases lie around the sources.
        let is_workplace =
            source.starts_with(&folder) && !folder.starts_with(self.root.join("solutions"));
        !is_workplace
            && !self.sandbox.hides_part_of(&folder)
            && !(self.cases.real().iter()).any(|case| case.starts_with(&folder))
    }
}

pub struct Admission<'a> {
    pub language: &'a Language,
    cases: &'a CaseFiles,
    /// The source's folder, and those that are searched.
    homes: Vec<PathBuf>,
}

impl<'a> Admission<'a> {
    pub fn new(builder: &'a Builder, recipe: &'a Recipe) -> Self {
        let mut homes = flags::searched_folders(&recipe.flags);
        homes.extend(recipe.source.path().parent().map(Path::to_owned));
        Self {
            language: &recipe.language,
            cases: &builder.cases,
            homes: homes.iter().flat_map(|home| home.real_path()).collect(),
        }
    }

    /// A link is judged by its target.
    pub fn admits(&self, file: &Path) -> bool {
        let Some(real) = file.real_path().ok().filter(|real| real.is_file()) else {
            return false;
        };
        let extension = real.extension().unwrap_or_default();
        if is_header(&real)
            || self.language.takes_for_code(&real)
            || OTHER_SOURCES.iter().any(|known| extension == *known)
        {
            return true;
        }
        if self.is_hidden(&real) || self.cases.real().contains(&real) {
            return false;
        }
        text_of(&real).is_some_and(|text| {
            let code = without_comments(&text);
            has_directive(&code)
                || !is_named_like_a_case(&real) && (is_declarations(&code) || is_table(&code))
        })
    }

    pub fn admits_precompiled(&self, file: &Path) -> bool {
        let start = || Content::file(file).head(4).unwrap_or_default();
        file.is_file() && [GCC_MAGIC, CLANG_MAGIC].contains(&&*start())
    }

    /// Whether the way to the file from each home leads through a name that starts with a dot.
    fn is_hidden(&self, file: &Path) -> bool {
        self.homes.iter().all(|home| {
            let shared = file.iter().zip(home).take_while(|(a, b)| a == b).count();
            (file.iter().skip(shared)).any(|name| name.as_encoded_bytes().starts_with(b"."))
        })
    }
}

/// `None` for a file that is not text.
pub fn text_of(file: &Path) -> Option<String> {
    let head = |length| Content::file(file).head(length).ok();
    head(4096).filter(|start| !start.contains(&0))?;
    let text = String::from_utf8_lossy(&head(LONGEST_TEXT)?).into_owned();
    Some(text.trim_start_matches('\u{feff}').to_owned())
}

fn has_directive(code: &str) -> bool {
    (code.lines()).any(|line| {
        DIRECTIVES
            .iter()
            .any(|directive| line.trim_start().starts_with(directive))
    })
}

fn is_declarations(code: &str) -> bool {
    let is_macro_call = || {
        let name = code.split_once('(').unwrap_or_default().0;
        code.ends_with(')') && !name.is_empty() && !name.contains(char::is_whitespace)
    };
    code.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '#')
        && (code.ends_with([';', '}']) || is_macro_call())
}

/// Whether the code is only numbers, as they stand in an initializer.
fn is_table(code: &str) -> bool {
    let items = code.split([',', '{', '}', '[', ']', ';']).map(str::trim);
    let is_number = |item: &str| {
        (item.trim_start_matches(['-', '+'])).starts_with(|c: char| c.is_ascii_digit())
            && !item.contains(char::is_whitespace)
    };
    code.contains(',') && items.filter(|item| !item.is_empty()).all(is_number)
}

fn is_named_like_a_case(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    name.starts_with(|c: char| c.is_ascii_digit())
        || words.any(|word| {
            WORDS_OF_CASES
                .iter()
                .any(|known| word.eq_ignore_ascii_case(known))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_data_and_prose() {
        let is_code = |text: &str| {
            let code = without_comments(text);
            has_directive(&code) || is_declarations(&code) || is_table(&code)
        };
        for code in [
            "// All of it.\n#include \"a.hpp\"",
            "/* A */ inline int f() { return 1; } // B",
            "X(one)\nX(two)",
            "{2, 3},\n{-5, 0x7f},",
        ] {
            assert!(is_code(code), "{code}");
        }
        for other in [
            "",
            "3",
            "1 2\n3 4",
            "Dear diary, (it is late)",
            "{\"token\": \"x\"}",
            "# include this\nexport KEY=x",
        ] {
            assert!(!is_code(other), "{other}");
        }
    }
}
