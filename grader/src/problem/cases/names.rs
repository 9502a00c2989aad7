//! Tells from a path alone which case a file belongs to, and as what.

use std::path::Path;

use crate::base::text::slashed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Input,
    Answer,
}

#[derive(Debug, PartialEq)]
pub enum Meaning {
    Case(String, Half),
    /// Probably meant as a case, but not readable as one: `1.in.gz`, `1.in copy`.
    Misnamed,
    /// A case only if its other half is there too: `A. Sum_input0.txt`, `input1.dat`.
    Doubtful(String, Half),
    /// Numbered as a case is, in no known layout: `1.dat`. It holds the path without its extension.
    Numbered(String),
    Other,
}

impl Meaning {
    pub fn may_be_a_case(&self) -> bool {
        !matches!(self, Self::Other | Self::Numbered(_))
    }
}

const INPUT_WORDS: &[&str] = &["in", "inp", "input", "inputs"];
const ANSWER_WORDS: &[&str] = &["out", "output", "outputs", "ans", "answer", "answers"];
const BACKUP_EXTENSIONS: &[&str] = &["bak", "old", "orig", "save", "swp", "tmp"];
/// A file with one of these extensions is never a case, even inside `in/` or `out/`.
const OTHER_EXTENSIONS: &[&str] = &[
    "c", "cc", "class", "cpp", "db", "desc", "exe", "go", "h", "hpp", "html", "ini", "java", "md",
    "o", "pas", "pdf", "png", "py", "pyc", "rs", "sh", "shape", "tex", "toml", "xml", "yaml",
];

/// Whether a file or folder is something that a system or an editor left behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name == "__MACOSX"
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || name.ends_with(":Zone.Identifier")
        || has_extension(name, BACKUP_EXTENSIONS)
}

/// The role that an extension, a folder's name or part of a file's name stands for.
pub fn role_of(word: &str) -> Option<Half> {
    if is_one_of(word, INPUT_WORDS) {
        Some(Half::Input)
    } else {
        is_one_of(word, ANSWER_WORDS).then_some(Half::Answer)
    }
}

/// What the file at `path`, relative to the task's folder, is.
pub fn meaning(path: &Path) -> Meaning {
    let path = slashed(path);
    let mut parts: Vec<&str> = path.split('/').collect();
    let saved_as = trim(parts.pop().unwrap_or_default());
    // Windows adds `.txt` to what Notepad saves, and then hides it.
    let file = match split_extension(saved_as) {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("txt") => stem,
        _ => saved_as,
    };
    if has_extension(file, OTHER_EXTENSIONS) || file.eq_ignore_ascii_case("readme") {
        return Meaning::Other;
    }

    // A bare `gen_input` is more likely a program than a case.
    let is_data = file != saved_as || file.contains(|c: char| c.is_ascii_digit());
    let by_layout = match parts.iter().rev().find_map(|folder| role_of(folder)) {
        Some(role) => Some(in_role_folder(file, role)),
        None => by_extension(file).or_else(|| by_word(file)),
    };
    let is_doubtful = by_layout.is_none() && file.contains('.');
    let found = by_layout.or_else(|| by_inner_word(file).filter(|_| is_data));
    let mut extensions = file.split('.').skip(1);
    if is_doubtful
        && !ends_in_numbered_word(file)
        && extensions.any(|extension| role_of(leading_word(extension).0).is_some())
    {
        return Meaning::Misnamed;
    }
    let Some((stem, role)) = found else {
        let stem = path
            .rsplit_once('.')
            .filter(|_| file.contains(|c: char| c.is_ascii_digit()));
        return stem.map_or(Meaning::Other, |(stem, _)| {
            Meaning::Numbered(stem.to_owned())
        });
    };
    parts.retain(|folder| role_of(folder).is_none());
    // A bare `input.txt` is named after its folder, if it has one.
    if !stem.is_empty() {
        parts.push(&stem);
    } else if parts.is_empty() {
        parts.push("input");
    }
    match is_doubtful {
        true => Meaning::Doubtful(parts.join("/"), role),
        false => Meaning::Case(parts.join("/"), role),
    }
}

/// `A.out2`, and `task.input0` as task-maker has it before `.txt`.
fn ends_in_numbered_word(file: &str) -> bool {
    let (word, rest) = leading_word(split_extension(file).unwrap_or_default().1);
    role_of(word).is_some() && is_number(rest)
}

/// `in/01.txt`, `output/output00.txt`, and AtCoder's `out/01.in`.
fn in_role_folder(file: &str, folder_role: Half) -> (String, Half) {
    let (stem, role) = match by_extension(file) {
        Some((stem, Half::Answer)) => (stem, Half::Answer),
        Some((stem, Half::Input)) => (stem, folder_role),
        None => (file.to_owned(), folder_role),
    };
    match leading_word(&stem) {
        (word, rest) if role_of(word).is_some() => (rest.to_owned(), role),
        _ => (stem, role),
    }
}

/// `1.in`, Polygon's `01.a`, and `task.in.1`.
fn by_extension(file: &str) -> Option<(String, Half)> {
    let (stem, extension) = split_extension(file)?;
    if let Some(role) = role_of(extension) {
        return Some((stem.to_owned(), role));
    }
    if is_number(stem) && extension.eq_ignore_ascii_case("a") {
        return Some((stem.to_owned(), Half::Answer));
    }
    let (task, word) = split_extension(stem)?;
    let role = role_of(word).filter(|_| extension.starts_with(|c: char| c.is_ascii_digit()))?;
    Some((format!("{task}.{extension}"), role))
}

/// `I.1`, `input00`, `input`, `1_in`, and Polygon's `01`.
fn by_word(file: &str) -> Option<(String, Half)> {
    let (word, rest) = leading_word(file);
    if word.is_empty() {
        let suffix = file.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = &file[..file.len() - suffix.len()];
        let role = match suffix {
            "" => Half::Input,
            _ => role_of(suffix.trim_start_matches(is_separator))?,
        };
        return is_number(number).then(|| (number.to_owned(), role));
    }
    let role = match word {
        "I" | "i" if is_number(rest) => Half::Input,
        "O" | "o" if is_number(rest) => Half::Answer,
        _ if rest.is_empty() || is_number(rest) => role_of(word)?,
        _ => return None,
    };
    Some((rest.to_owned(), role))
}

/// `input_large`, `input2a`, `test2_in` and `sample_input_1`.
fn by_inner_word(file: &str) -> Option<(String, Half)> {
    let mut start = 0;
    let words = file
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
    let (place, role) = words
        .filter_map(|word| {
            let place = start..start + word.len();
            start = place.end;
            Some((place.clone(), role_of(&file[place])?))
        })
        .max_by_key(|(place, _)| place.len())?;
    let name = file[..place.start].to_owned() + file[place.end..].trim_start_matches(is_separator);
    Some((name.trim_end_matches(is_separator).to_owned(), role))
}

/// The letters that `text` starts with, and what follows them less any separator.
fn leading_word(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(char::is_alphabetic);
    let word = &text[..text.len() - rest.len()];
    (word, rest.trim_start_matches(is_separator))
}

fn split_extension(file: &str) -> Option<(&str, &str)> {
    let (stem, extension) = file.rsplit_once('.')?;
    Some((trim(stem), trim(extension)))
}

fn has_extension(file: &str, extensions: &[&str]) -> bool {
    split_extension(file).is_some_and(|(_, extension)| is_one_of(extension, extensions))
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_separator(character: char) -> bool {
    matches!(character, '.' | ',' | '_' | '-' | ' ')
}

/// Drops the stray blanks and dots of `1 .in` and `1..in`.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '.')
}
