//! Makes anyone's bytes safe to show.

use std::fmt::Write;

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
