//! The notation of the tables of phrases: regular expressions that ignore case, with a few names.
//!
//! Whatever its markup, a statement is brought to one form, with each formula between `⟦` and `⟧`
//! and each literal between `‹` and `›`.

use regex_lite::Regex;

pub const MARKS: [char; 4] = ['⟦', '⟧', '‹', '›'];

/// A name may use the names after it.
const NAMES: [(&str, &str); 10] = [
    // What stands before the verb of a main clause that tells the reader what to do.
    (
        "<order>",
        r"(?:^|[,;:(—] |\b(?:and|then|otherwise|note that|help \S+ to|task is to) )(?:(?:you|your program|it) (?:also )?(?:can|may|should|(?:are|is) allowed to) )?(?:just |also )?",
    ),
    ("<any>", "(?:any|every|each|all)"),
    (
        "<none>",
        "(?:(?:there (?:are|is|will be) |ha(?:s|ve) |contains? )?(?:no|neither|without)|(?:does|do|will) not (?:contain|have)(?: any)?)",
    ),
    ("<atmost>", "(?:at most|not? more than)"),
    (
        "<count>",
        "(?:<f>|one|two|three|four|five|six|seven|eight|nine|ten)",
    ),
    ("<ith>", r"(?:<f> ?-? ?th|[ij]-?th)"),
    (
        "<tests>",
        "(?:(?:input )?test ?-?cases?|tests?|cases?|sets? of (?:input|test) data|scenarios?)",
    ),
    ("<f>", "⟦[^⟧]*⟧"),
    ("<c>", "‹[^›]*›"),
    ("<w>", "[a-z][a-z'-]*"),
];

pub fn compile(source: &str) -> Regex {
    let source = NAMES
        .iter()
        .fold(source.to_owned(), |source, (name, meaning)| {
            source.replace(name, meaning)
        });
    Regex::new(&format!("(?i){source}")).expect("the tables hold valid patterns")
}

/// A pattern that is compiled once. With several, it matches what any of them does.
macro_rules! pattern {
    ($($source:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            $crate::statement::pattern::compile(&[$($source),+].join("|"))
        });
        &*PATTERN
    }};
}

/// Patterns with what each means, compiled once.
macro_rules! table {
    ($meaning:ty: $($source:expr => $value:expr),+ $(,)?) => {{
        static TABLE: std::sync::LazyLock<Vec<(regex_lite::Regex, $meaning)>> = std::sync::LazyLock::new(|| {
            vec![$(($crate::statement::pattern::compile($source), $value)),+]
        });
        TABLE.iter()
    }};
}

pub(super) use {pattern, table};

/// Applies a table of patterns and their replacements, in order.
pub fn rewrite<'a>(text: &str, table: impl Iterator<Item = &'a (Regex, &'static str)>) -> String {
    table.fold(text.to_owned(), |text, (pattern, replacement)| {
        pattern.replace_all(&text, *replacement).into_owned()
    })
}
