//! What the JVM needs to know: what to call a source file, and which class to start.

use std::path::{Path, PathBuf};

use memchr::memmem;
use walkdir::WalkDir;

use crate::base::text::slashed;

/// javac wants a source to be named after its public top-level type.
pub fn file_name(name: &Path, content: &[u8]) -> Option<PathBuf> {
    name.extension()
        .filter(|extension| extension.eq_ignore_ascii_case("java"))?;
    let class = public_class(&String::from_utf8_lossy(content));
    Some(
        class
            .map_or(name.to_owned(), PathBuf::from)
            .with_extension("java"),
    )
}

/// For `--debug`, the JVM takes on its command line what a compiler takes as flags.
pub fn add_debug_options(command: &mut Vec<String>) {
    if command.first().is_some_and(|word| word.ends_with("java")) {
        command.splice(1..1, ["-ea", "-DLOCAL=true"].map(String::from));
    }
}

fn public_class(source: &str) -> Option<String> {
    let top_level = top_level_code(source);
    let mut words = top_level
        .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
        .filter(|word| !word.is_empty());
    words.find(|&word| word == "public")?;
    words.find(|word| ["class", "interface", "enum", "record"].contains(word))?;
    words.next().map(str::to_owned)
}

/// The source without comments, literals and whatever is in braces.
fn top_level_code(mut source: &str) -> String {
    const SKIPPED: [(&str, &str); 5] = [
        ("//", "\n"),
        ("/*", "*/"),
        ("\"\"\"", "\"\"\""),
        ("\"", "\""),
        ("'", "'"),
    ];
    let (mut code, mut depth) = (String::new(), 0);
    while let Some(next) = source.chars().next() {
        if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| source.starts_with(open)) {
            source = &source[open.len()..];
            while !source.is_empty() && !source.starts_with(close) {
                let mut rest = source.chars();
                if rest.next() == Some('\\') && !open.starts_with('/') {
                    rest.next();
                }
                source = rest.as_str();
            }
            source = source.strip_prefix(close).unwrap_or(source);
            code.push(' ');
            continue;
        }
        depth += i32::from(next == '{') - i32::from(next == '}');
        code.push(if depth == 0 { next } else { ' ' });
        source = &source[next.len_utf8()..];
    }
    code
}

/// A compiled class with a `main` method, which is `preferred` if that class qualifies.
pub fn main_class(classes: &Path, preferred: &str) -> Option<String> {
    let files = WalkDir::new(classes).into_iter().flatten();
    let candidates = files.filter_map(|file| {
        file.path()
            .extension()
            .filter(|extension| *extension == "class")?;
        // Entries of the constant pool: a tag of 1, a length, then the text.
        let class = std::fs::read(file.path()).ok()?;
        memmem::find(&class, b"\x01\x00\x04main")?;
        let takes_args = memmem::find(&class, b"([Ljava/lang/String;)V").is_some();
        let place = file.path().strip_prefix(classes).ok()?.with_extension("");
        let name = slashed(place).replace('/', ".");
        let is_preferred = name == preferred || name.rsplit('.').next() == Some(preferred);
        Some(((!takes_args, !is_preferred, name != "Main"), name))
    });
    candidates.min().map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::public_class;

    #[test]
    fn only_a_real_top_level_class_counts() {
        let source = "// public class A\n/* public class B */ class C { char c = '}'; String s = \"\\\"}\"; \
            public static class D {} }\npublic final class Right<T> {}";
        assert_eq!(public_class(source).as_deref(), Some("Right"));
        assert_eq!(
            public_class("class ride { public static class Inner {} }"),
            None
        );
    }
}
