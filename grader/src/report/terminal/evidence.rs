//! Shows what compilers and programs said, in the rows that there are for it.

use anstream::adapter::strip_str;
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{BAD, Console, DIM, GOOD, paint};
use crate::os::lock;
use crate::report::figures::text_block::{KeptFile, TextBlock, kept_files};
use crate::results::Details;
use crate::text::{LocatedLine, count, printable_line, typed_in};

const INDENT: usize = 6;
const CUT: &str = "[...]";
/// Its first line, the mark of a cut, and its last line.
const FEWEST_LINES: usize = 3;
const MOST_WARNINGS: usize = 3;

impl Console {
    /// Cuts the middle out of the longest texts until all fit in `rows`. A difference stays whole.
    pub(super) fn details(&self, details: &Details, rows: Option<usize>) -> String {
        let (mut blocks, mut is_cut) = (TextBlock::of_details(details), false);
        loop {
            // Where rows are scarce, a file is named only if it holds more than is shown.
            let has_more = |file: &KeptFile| {
                let size = lock(&self.root)
                    .join(file.path)
                    .metadata()
                    .map(|own| own.len());
                rows.is_none() || is_cut || size.is_ok_and(|size| size > file.bytes_shown as u64)
            };
            let kept = kept_files(details).filter(has_more).map(|file| {
                let line = format!("{} {}", file.caption, self.path(file.path));
                self.paragraph(INDENT, DIM, &printable_line(line))
            });
            let shown = blocks.iter().map(|own| self.text_block(INDENT, own));
            let shown = String::from_iter(shown.chain(kept));
            let length = |own: &TextBlock| own.text.lines().count();
            let longest = (blocks.iter_mut())
                .filter(|own| !own.is_diff && length(own) > FEWEST_LINES)
                .max_by_key(|own| length(own));
            match longest.filter(|_| rows.is_some_and(|rows| self.rows(&shown) > rows)) {
                Some(block) => (block.text, is_cut) = (one_line_shorter(&block.text), true),
                None => return shown,
            }
        }
    }

    /// The first few warnings, without their excerpts of source.
    pub(super) fn brief_warnings(&self, warnings: &str) -> String {
        let is_warning = |own: &LocatedLine| own.words.to_lowercase().contains("warning");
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
        String::from_iter(shown.map(|own| self.located(own)))
            + &rest
                .map(|words| self.paragraph(3, DIM, &words))
                .unwrap_or_default()
    }

    /// The end is what gives way, since later errors often follow from the first.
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

    /// A compiler's locations go without a gutter, so that an editor can follow them. Those that a
    /// solution prints could lead anywhere.
    pub fn compilers_block(&self, indent: usize, block: &TextBlock) -> String {
        self.block(indent, block, true)
    }

    fn block(&self, indent: usize, block: &TextBlock, is_compilers: bool) -> String {
        if block.text.is_empty() {
            return self.paragraph(indent, DIM, &format!("{}: nothing", block.caption));
        }
        let root = lock(&self.root).clone();
        let exists = |own: &LocatedLine| own.column.is_some() && root.join(own.file).is_file();
        let line = |line: &str| {
            let (gutter, style) = match line.chars().next().filter(|_| block.is_diff) {
                Some('-') => (String::new(), GOOD),
                Some('+') => (String::new(), BAD),
                Some(_) => (String::new(), Style::new()),
                None => match LocatedLine::parse(line).filter(|own| is_compilers && exists(own)) {
                    Some(located) => return self.located(&located),
                    None => (paint(DIM, "| "), Style::new()),
                },
            };
            format!("{:indent$}{gutter}{}\n", "", paint(style, line))
        };
        self.paragraph(indent, DIM, &format!("{}:", block.caption))
            + &String::from_iter(block.text.lines().map(line))
    }

    /// It starts its line and is never wrapped, so that an editor can follow it.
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
