//! Text as people save it on the way in, and as it is safe to show on the way out.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Reads a settings or source file: UTF-8, or whatever its byte order mark says.
pub fn read(path: &Path) -> Result<String> {
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| {
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.utf8_passthru(true).strip_bom(true);
            decoder.build(file).read_to_string(&mut text)
        })
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text)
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

/// The end of an error about a name that is not among `known`.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |known: &str| strsim::jaro_winkler(&name.to_lowercase(), &known.to_lowercase());
    let nearest = known
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.map_or_else(String::new, |nearest| {
        format!("; did you mean `{nearest}`?")
    })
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
}
