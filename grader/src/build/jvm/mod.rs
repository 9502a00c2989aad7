//! What the JVM needs to know: what to call a source file, and which class to start.

mod classes;

use std::path::{Path, PathBuf};

use memchr::memmem;
use walkdir::WalkDir;

use super::sources::SourceFile;
use crate::base::text::{RealPath, slashed};
pub use classes::own_classes;

const TYPE_WORDS: [&str; 4] = ["class", "interface", "enum", "record"];
/// A JDK has the first file at its top, and Kotlin's compiler the second.
const MARKS_OF_HOME: [&str; 2] = ["release", "lib/kotlin-preloader.jar"];

/// The arguments that make one of the JVM's tools list its properties, if `tool` is a shim for one.
pub fn home_question(tool: &Path) -> Option<[&'static str; 2]> {
    let real = tool.real_path().ok()?;
    let home = real.ancestors().nth(2)?;
    if MARKS_OF_HOME.iter().any(|mark| home.join(mark).is_file()) {
        return None;
    }
    match tool.file_stem()?.to_str()? {
        "java" => Some(["-XshowSettings:properties", "-version"]),
        "javac" => Some(["-J-XshowSettings:properties", "-J-version"]),
        "kotlinc" => Some(["-J-XshowSettings:properties", "-version"]),
        _ => None,
    }
}

/// The real tool, from its shim's answer to [`home_question`].
pub fn tool_in_home(shim: &Path, properties: &str) -> Option<PathBuf> {
    let home = |key| (properties.lines()).find_map(|line| line.trim().strip_prefix(key));
    let home = Path::new(home("kotlin.home = ").or_else(|| home("java.home = "))?);
    // Java 8 names the runtime inside its JDK.
    let mut tools = home.ancestors().take(2).map(|home| home.join("bin"));
    tools.find_map(|bin| Some(bin.join(shim.file_name()?)).filter(|tool| tool.is_file()))
}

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

/// Whether a Java source has a `main` method, outside its comments and literals.
pub fn has_main(content: &[u8]) -> bool {
    code_of(&String::from_utf8_lossy(content), true).contains("void main")
}

fn public_class(source: &str) -> Option<String> {
    let top_level = code_of(source, false);
    let mut words = top_level
        .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
        .filter(|word| !word.is_empty());
    words.find(|&word| word == "public")?;
    words.find(|word| TYPE_WORDS.contains(word))?;
    words.next().map(str::to_owned)
}

/// The source without comments and literals. Bodies are whatever is in braces.
fn code_of(mut source: &str, keeps_bodies: bool) -> String {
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
        code.push(if depth == 0 || keeps_bodies {
            next
        } else {
            ' '
        });
        source = &source[next.len_utf8()..];
    }
    code
}

/// A compiled class with a `main` method, which is `preferred` if that class qualifies. It is none
/// of the `library`'s.
pub fn main_class(classes: &Path, preferred: &str, library: &[SourceFile]) -> Option<String> {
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
        let source = place.with_extension("java");
        if library.iter().any(|file| file.place == source) {
            return None;
        }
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
