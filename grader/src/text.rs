//! Text as people save it on the way in, and as it is safe to show on the way out.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The Jaro-Winkler similarity from which one name is taken for a misspelling of another.
const ALIKE: f64 = 0.75;
const MOST_CHOICES: usize = 7;
const MOST_LISTED: usize = 4;

/// Reads a settings or source file: UTF-8, or whatever its byte order mark says.
pub fn read(path: &Path) -> Result<String> {
    String::from_utf8(decoded(path)?)
        .map_err(|_| anyhow!("{} is not UTF-8; save it as UTF-8", path.display()))
}

/// For text that is never written back, where a comment in an old code page does no harm.
pub fn read_lossy(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&decoded(path)?).into_owned())
}

fn decoded(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.utf8_passthru(true).strip_bom(true);
            decoder.build(file).read_to_end(&mut bytes)
        })
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// Spells out control characters, direction overrides and invalid UTF-8. Keeps newlines and tabs.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' | '\t' => shown.push(character),
                '\r' => shown.push_str("\\r"),
                '\0'..='\x1f' | '\x7f' => _ = write!(shown, "\\x{:02x}", character as u32),
                '\u{80}'..='\u{9f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{feff}'
                | '\u{fffe}'
                | '\u{ffff}' => shown.extend(character.escape_unicode()),
                _ => shown.push(character),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// As [`printable`], for a name that must stay on one line.
pub fn printable_line(bytes: impl AsRef<[u8]>) -> String {
    printable(bytes).replace('\n', "\\n").replace('\t', "\\t")
}

/// As [`printable`], cut to about `most` bytes.
pub fn clipped(bytes: impl AsRef<[u8]>, most: usize) -> String {
    let bytes = bytes.as_ref();
    let starts_character = |&index: &usize| bytes.get(index).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = (most..most + 4).find(starts_character).unwrap_or(most);
    if end < bytes.len() {
        printable(&bytes[..end]) + "[...]"
    } else {
        printable(bytes)
    }
}

/// `1,234,567`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(number as u64))
}

/// `a, b, c and 7 more`. Only the names that are shown are made.
pub fn a_few(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_LISTED);
    let shown = Vec::from_iter(names.take(MOST_LISTED)).join(", ");
    match more {
        0 => shown,
        _ => format!("{shown} and {more} more"),
    }
}

/// The end of an error about a name that is not among `known`: the one meant, or else the nearest few.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    // `linear` is a good try at `clocks/linear`.
    let likeness = |known: &str| {
        let last_part = known.rsplit('/').next().unwrap_or(known);
        let [whole, last] =
            [known, last_part].map(|text| strsim::jaro_winkler(&name, &text.to_lowercase()));
        whole.max(last)
    };
    let mut ranked: Vec<_> = known
        .into_iter()
        .map(|known| (likeness(known), known))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    match ranked[..] {
        [] => String::new(),
        [(likeness, nearest), ..] if likeness >= ALIKE || ranked.len() == 1 => {
            format!("; did you mean `{nearest}`?")
        }
        _ => {
            let choices: Vec<_> = ranked
                .iter()
                .take(MOST_CHOICES)
                .map(|(_, known)| format!("`{known}`"))
                .collect();
            let more = if ranked.len() > MOST_CHOICES {
                ", ..."
            } else {
                ""
            };
            format!("; the choices are {}{more}", choices.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_survives() {
        assert_eq!(printable(b"a\x1b[2J\0\xff\r\n"), "a\\x1b[2J\\x00\\xff\\r\n");
        assert_eq!(printable("é\u{202e}\u{9b}"), "é\\u{202e}\\u{9b}");
        assert_eq!(printable_line("a\nb"), "a\\nb");
    }

    #[test]
    fn numbers_and_lists_read_as_prose() {
        assert_eq!(count(1, "case"), "1 case");
        assert_eq!(count(1_002_030, "case"), "1,002,030 cases");
        let up_to = |end: u8| a_few((1..end).map(|n| n.to_string()));
        assert_eq!(
            [up_to(5), up_to(7)],
            ["1, 2, 3, 4", "1, 2, 3, 4 and 2 more"]
        );
    }

    #[test]
    fn only_a_likely_name_is_suggested() {
        let known = ["sum", "sum/linear"];
        assert_eq!(suggest("Summ", known), "; did you mean `sum`?");
        assert_eq!(suggest("linear", known), "; did you mean `sum/linear`?");
        assert_eq!(
            suggest("xyz", known),
            "; the choices are `sum`, `sum/linear`"
        );
        assert_eq!(suggest("xyz", []), "");
    }
}
