//! The text around a difference, and how to show a piece of it.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::scan::is_continuation;
use super::stream::{HISTORY, Stream};
use crate::base::streams::Content;
use crate::base::text;

pub const CUT: &str = "…";

pub struct Excerpt {
    pub text: Vec<u8>,
    /// Where in `text` the character that differs starts.
    pub focus: usize,
    pub line: u64,
    pub column: u64,
    /// `text` starts where the whole text does.
    pub has_start: bool,
    pub has_end: bool,
}

impl Excerpt {
    /// Leaves the stream at `offset`.
    pub fn take<'a>(stream: &mut Stream<'a>, source: Content<'a>, offset: u64) -> io::Result<Self> {
        let before = offset.min(HISTORY as u64 / 4) as usize;
        stream.seek(source, offset - before as u64)?;
        let start = stream.place();
        let ahead = stream.ahead(HISTORY)?;
        let text = ahead[..ahead.len().min(HISTORY)].to_vec();
        // The text is shorter than `before` only if the file has just been cut short.
        let before = before.min(text.len());
        stream.advance(before);

        let is_inside_character = |from: &usize| {
            text[*from] >= 0xc0
                && (from + 1..=before).all(|at| text.get(at).is_some_and(|&b| is_continuation(b)))
        };
        let focus = (before.saturating_sub(3)..before).find(is_inside_character);
        let focus = focus.unwrap_or(before);
        let place = start.after(&text[..focus]);
        Ok(Self {
            focus,
            line: place.newlines + 1,
            column: place.characters + 1,
            has_start: start.bytes == 0,
            has_end: text.len() < HISTORY,
            text,
        })
    }

    pub fn before(&self) -> &[u8] {
        &self.text[..self.focus]
    }

    pub fn after(&self) -> &[u8] {
        &self.text[self.focus..]
    }
}

/// Escapes `bytes` and cuts them to about `width` columns around `focus`. Also says if it cut.
pub fn show(bytes: &[u8], focus: usize, width: usize, mark_spaces: bool) -> (String, bool) {
    // A character takes at most four bytes, so what lies further off cannot be in view.
    let reach = 4 * (width + 1);
    let before = cells(&bytes[focus.saturating_sub(reach)..focus], mark_spaces);
    let after = cells(&bytes[focus..bytes.len().min(focus + reach)], mark_spaces);
    let columns = |cells: &[String]| cells.iter().map(|cell| columns(cell)).sum::<usize>();

    // Both sides of a difference start at the same character, so that their rows line up.
    let lead = match columns(&before) {
        all if all <= width * 3 / 4 || all + columns(&after) <= width => before.len(),
        _ => fitting(before.iter().rev(), width / 2),
    };
    let (hidden, before) = before.split_at(before.len() - lead);
    let opening = if hidden.is_empty() { "" } else { CUT };
    let shown = fitting(after.iter(), width - columns(before) - opening.width());
    let closing = if shown == after.len() { "" } else { CUT };
    let text = [opening, &before.concat(), &after[..shown].concat(), closing].concat();
    (text, !hidden.is_empty() || shown < after.len())
}

fn columns(cell: &str) -> usize {
    cell.width().max(1)
}

fn fitting<'a>(cells: impl Iterator<Item = &'a String>, width: usize) -> usize {
    let mut used = 0;
    let fits = |cell: &&String| {
        used += columns(cell);
        used <= width
    };
    cells.take_while(fits).count()
}

/// How each character or stray byte is shown, so that no cut falls inside an escape.
fn cells(bytes: &[u8], mark_spaces: bool) -> Vec<String> {
    let mut cells = Vec::new();
    for chunk in bytes.utf8_chunks() {
        cells.extend(chunk.valid().chars().map(|character| match character {
            ' ' if mark_spaces => "·".to_owned(),
            '\t' if mark_spaces => "→".to_owned(),
            '\n' if mark_spaces => "↵".to_owned(),
            // These characters look like a space, or like nothing.
            '\u{a0}'
            | '\u{ad}'
            | '\u{2000}'..='\u{200f}'
            | '\u{202f}'
            | '\u{2060}'
            | '\u{3000}' => character.escape_unicode().to_string(),
            _ => text::printable_line(character.to_string()),
        }));
        cells.extend(chunk.invalid().chunks(1).map(text::printable));
    }
    cells
}
