//! Reads which other files a source names, without building it. It takes every branch of a
//! condition, and misses what only a macro names.

pub mod python;

use std::path::{Path, PathBuf};

pub struct Header<'a> {
    pub name: &'a str,
    /// It is looked for beside the file that names it, too.
    pub is_quoted: bool,
}

/// The headers that C or C++ includes, or asks for with `__has_include`.
pub fn headers(text: &str) -> impl Iterator<Item = Header<'_>> {
    let directives = text
        .lines()
        .filter(|line| line.trim_start().starts_with('#'));
    let operands = directives.flat_map(|line| line.split("include").skip(1));
    // A name such as "include/a.h" has just been cut in two, so each is read from the whole text.
    operands.filter_map(move |operand| {
        let start = operand.as_ptr().addr() - text.as_ptr().addr();
        let rest = text[start..].trim_start_matches("_next");
        let rest = rest.trim_start_matches([' ', '\t', '(']);
        let name = rest
            .strip_prefix(['"', '<'])?
            .split(['"', '>', '\n'])
            .next()?;
        let is_quoted = rest.starts_with('"');
        Some(Header { name, is_quoted })
    })
}

/// Where the files that Rust's `mod`, `#[path]` and `include!` name could be.
pub fn rust_modules(file: &Path, text: &str) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for rest in text.split("mod ").skip(1) {
        let name = rest.split_once(';').unwrap_or_default().0.trim();
        if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            names.extend([format!("{name}.rs"), format!("{name}/mod.rs")]);
        }
    }
    for opening in ["#[path", "include!", "include_str!", "include_bytes!"] {
        let literals = text.split(opening).skip(1);
        names.extend(literals.filter_map(|rest| Some(rest.split('"').nth(1)?.to_owned())));
    }
    let places = |name: &String| {
        [
            file.with_file_name(name),
            file.with_extension("").join(name),
        ]
    };
    names.iter().flat_map(places).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn headers_are_found_in_every_spelling() {
        let text = "#include<a>\n  # include \"include/b.h\" // c\n#include_next <d>\n\
            #if __has_include(<e>) && __has_include ( \"f\" )\n#include G\nint include(\"h\");";
        let names = Vec::from_iter(super::headers(text).map(|header| header.name));
        assert_eq!(names, ["a", "include/b.h", "d", "e", "f"]);
    }
}
