//! Shows what compilers and programs said, in the rows that there are for it.

use anstream::adapter::strip_str;
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{BAD, Console, DIM, GOOD, paint};
use crate::base::text::{LocatedLine, count, printable_line, typed_in};
use crate::model::results::Details;
use crate::os::lock;
use crate::report::figures::text_block::{KeptFile, TextBlock, kept_files};
use crate::report::figures::wording::clip;

const INDENT: usize = 6;
const CUT: &str = "[...]";
/// A shortened block keeps its first line, the mark of a cut, and its last line.
const FEWEST_LINES: usize = 3;
const MOST_WARNINGS: usize = 3;

impl Console {
    /// If `rows` is given, the details are shortened just enough to fit in that many rows.
    pub(super) fn details(&self, details: &Details, rows: Option<usize>) -> String {
        let (mut blocks, mut files) = (
            TextBlock::of_details(details),
            Vec::from_iter(kept_files(details)),
        );
        let whole = Vec::from_iter(blocks.iter().map(|block| block.text.clone()));
        let (Some(rows), Some(columns)) = (rows, self.width()) else {
            return self.blocks_and_files(&blocks, files.iter());
        };
        for block in blocks.iter_mut().filter(|block| !block.is_diff) {
            let lines = block
                .text
                .lines()
                .map(|line| clip(line, columns - INDENT - 4));
            block.text = Vec::from_iter(lines).join("\n");
        }
        loop {
            let is_cut = !blocks.iter().map(|block| &block.text).eq(&whole);
            let has_more = |file: &&KeptFile| {
                let size = lock(&self.root)
                    .join(file.path)
                    .metadata()
                    .map(|file| file.len());
                is_cut || size.is_ok_and(|size| size > file.bytes_shown as u64)
            };
            let shown = self.blocks_and_files(&blocks, files.iter().filter(has_more));
            if self.rows(&shown) <= rows || !shorten(&mut blocks, &mut files) {
                return shown;
            }
        }
    }

    fn blocks_and_files<'a>(
        &self,
        blocks: &[TextBlock],
        files: impl Iterator<Item = &'a KeptFile<'a>>,
    ) -> String {
        let files = files.map(|file| {
            let line = format!("{} {}", file.caption, self.path(file.path));
            self.paragraph(INDENT, DIM, &printable_line(line))
        });
        (blocks.iter().map(|block| self.text_block(INDENT, block)))
            .chain(files)
            .collect()
    }

    /// The first few warnings, without their excerpts of source.
    pub(super) fn brief_warnings(&self, warnings: &str) -> String {
        let is_warning = |line: &LocatedLine| line.words.to_lowercase().contains("warning");
        let all = Vec::from_iter(
            warnings
                .lines()
                .filter_map(LocatedLine::parse)
                .filter(is_warning),
        );
        let shown = all.iter().take(MOST_WARNINGS);
        let rest = all
            .len()
            .checked_sub(MOST_WARNINGS)
            .filter(|&rest| rest > 0);
        let rest = rest.map(|rest| format!("{}; -v shows all.", count(rest, "more warning")));
        String::from_iter(shown.map(|line| self.located(line)))
            + &rest
                .map(|words| self.paragraph(3, DIM, &words))
                .unwrap_or_default()
    }

    /// Text that is too long loses its end, since later errors often follow from the first.
    pub(super) fn compilers_words(&self, block: &TextBlock, rows: Option<usize>) -> String {
        let whole = self.compilers_block(3, block);
        let Some(rows) = rows.filter(|&rows| self.rows(&whole) > rows) else {
            return whole;
        };
        let mut shown = String::new();
        for (place, line) in whole.split_inclusive('\n').enumerate() {
            if place > FEWEST_LINES && self.rows(&shown) + self.rows(line) >= rows {
                return shown + &self.paragraph(3, DIM, "It said more; -v shows that.");
            }
            shown += line;
        }
        shown
    }

    /// Preformatted text is never wrapped, and a gutter sets it off from the grader's own words.
    pub fn text_block(&self, indent: usize, block: &TextBlock) -> String {
        self.block(indent, block, false)
    }

    /// A compiler's locations go without a gutter, so that an editor can follow them. Locations
    /// that a solution prints keep the gutter, since they could lead anywhere.
    pub fn compilers_block(&self, indent: usize, block: &TextBlock) -> String {
        self.block(indent, block, true)
    }

    fn block(&self, indent: usize, block: &TextBlock, is_compilers: bool) -> String {
        if block.text.is_empty() {
            return self.paragraph(indent, DIM, &format!("{}: nothing", block.caption));
        }
        let root = lock(&self.root).clone();
        let exists = |line: &LocatedLine| line.column.is_some() && root.join(line.file).is_file();
        let line = |line: &str| {
            let (gutter, style) = match line.chars().next().filter(|_| block.is_diff) {
                Some('-') => (String::new(), GOOD),
                Some('+') => (String::new(), BAD),
                Some(_) => (String::new(), Style::new()),
                None => match LocatedLine::parse(line)
                    .filter(|located| is_compilers && exists(located))
                {
                    Some(located) => return self.located(&located),
                    None => (paint(DIM, "| "), Style::new()),
                },
            };
            format!("{:indent$}{gutter}{}\n", "", paint(style, line))
        };
        self.paragraph(indent, DIM, &format!("{}:", block.caption))
            + &String::from_iter(block.text.lines().map(line))
    }

    /// A location starts its line and is never wrapped, so that an editor can follow it.
    pub fn located(&self, line: &LocatedLine) -> String {
        let file = &self.path(line.file);
        printable_line(LocatedLine { file, ..*line }.to_string()) + "\n"
    }

    /// A result's paths start at the root, and the user may stand elsewhere.
    pub fn path(&self, from_root: &str) -> String {
        typed_in(&self.start, &lock(&self.root).join(from_root))
    }

    /// How many rows of the terminal the text takes.
    pub(super) fn rows(&self, painted: &str) -> usize {
        let columns = self.width().unwrap_or(usize::MAX);
        let plain = strip_str(painted).to_string();
        (plain
            .lines()
            .map(|line| line.width().div_ceil(columns).max(1)))
        .sum()
    }
}

/// Gives up the least telling part that is left, if any.
fn shorten(blocks: &mut Vec<TextBlock>, files: &mut Vec<KeptFile>) -> bool {
    let length = |block: &TextBlock| block.text.lines().count();
    let has_context = |block: &&mut TextBlock| {
        block.is_diff && block.text.lines().any(|line| line.starts_with(' '))
    };
    let longest = (blocks.iter_mut())
        .filter(|block| !block.is_diff && length(block) > FEWEST_LINES)
        .max_by_key(|block| length(block));
    if let Some(block) = longest {
        block.text = one_line_shorter(&block.text);
    } else if let Some(diff) = blocks.iter_mut().find(has_context) {
        let changed = diff.text.lines().filter(|line| !line.starts_with(' '));
        diff.text = Vec::from_iter(changed).join("\n");
    } else if files.len() > 1 {
        files.remove(0);
    } else if blocks.len() > 1 {
        let last = blocks.iter().rposition(|block| !block.is_diff);
        blocks.remove(last.unwrap_or(0));
    } else {
        return false;
    }
    true
}

fn one_line_shorter(text: &str) -> String {
    let mut lines = Vec::from_iter(text.lines());
    let middle = lines.len() / 2;
    lines.splice(middle - 1..=middle, [CUT]);
    lines.dedup_by(|a, b| *a == CUT && *b == CUT);
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_gives_way_from_its_middle() {
        let mut text = "1\n2\n3\n4\n5\n6\n7".to_owned();
        for _ in 0..4 {
            text = super::one_line_shorter(&text);
            assert_eq!(text.matches(super::CUT).count(), 1, "{text}");
        }
        assert_eq!(text, "1\n[...]\n7");
    }
}
