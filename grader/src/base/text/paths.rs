//! Paths as a person would give them to a command, on any system.

use std::ffi::OsString;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

pub trait RealPath {
    /// As `canonicalize`, but avoids Windows's `\\?\` form where possible, since compilers do not
    /// take that form.
    fn real_path(self) -> io::Result<PathBuf>;
}

impl<P: AsRef<Path> + ?Sized> RealPath for &P {
    fn real_path(self) -> io::Result<PathBuf> {
        let path = dunce::canonicalize(self)?;
        let shared = path
            .to_str()
            .and_then(|text| text.strip_prefix(r"\\?\UNC\"));
        Ok(shared
            .map(|rest| format!(r"\\{rest}").into())
            .unwrap_or(path))
    }
}

/// With `/` between its parts, so that a name or a saved result is the same on every system.
pub fn slashed(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Shortens each path in `text` that is below `folder`.
pub fn without_folder(text: &str, folder: &Path) -> String {
    let native = format!("{}{MAIN_SEPARATOR}", folder.display());
    text.replace(&native, "").replace(&slashed(&native), "")
}

/// Splits a line as a shell would. Where a backslash is part of a path, it escapes nothing.
pub fn shell_words(line: &str) -> Option<Vec<String>> {
    shlex::split(&slashed(line))
}

/// The path as a person would type it: from the current folder, if it is below that folder.
pub fn typed(path: &Path) -> String {
    typed_in(&std::env::current_dir().unwrap_or_default(), path)
}

/// Quotes the word, unless a shell would take it as one word already.
pub fn shell_word(word: &str) -> String {
    let is_plain = |letter: char| !matches!(letter, '\'' | '\\') && !letter.is_control();
    match shlex::try_quote(word).unwrap_or(word.into()) {
        // The crate would break the quotes before each `^`, which no shell reads inside them.
        quoted if quoted != word && word.chars().all(is_plain) => format!("'{word}'"),
        quoted => quoted.into_owned(),
    }
}

pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(words.into_iter().map(|word| shell_word(word.as_ref()))).join(" ")
}

pub fn typed_in(here: &Path, path: &Path) -> String {
    match slashed(path.strip_prefix(here).unwrap_or(path)) {
        below if below.is_empty() => ".".to_owned(),
        below => below,
    }
}

/// Expands a leading `~` and the variables that are set, and starts what is relative at `base`.
pub fn as_typed(path: &str, base: &Path) -> PathBuf {
    let mut pieces = path.split('$');
    let start = pieces.next().unwrap_or_default();
    let below_home = start.strip_prefix('~');
    let below_home = below_home.filter(|rest| rest.is_empty() || rest.starts_with(is_separator));
    let mut expanded = match below_home.zip(std::env::home_dir()) {
        Some((rest, home)) => OsString::from_iter([home.as_os_str(), rest.as_ref()]),
        None => start.into(),
    };
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let braced = piece
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'));
        let (name, rest) = braced.unwrap_or(piece.split_at(end.unwrap_or(piece.len())));
        match std::env::var_os(name) {
            Some(value) => expanded.extend([value, rest.into()]),
            None => expanded.extend(["$", piece].map(OsString::from)),
        }
    }
    base.join(expanded)
}
