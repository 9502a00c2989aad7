//! Guesses which parts of an input are lists, and which numbers count them.

use std::ops::Range;

use super::input::{Input, TokenPosition};

/// A count is looked for in this many lines above its list, and in the first line.
const HEADING_LINES: usize = 3;
/// A longer line is data, not a heading.
const WIDEST_HEADING: usize = 8;
/// The same bound in bytes, so that one long word is not read again for every line below it.
const LONGEST_HEADING: usize = 256;
const MOST_COUNTS: usize = 4;

#[derive(Clone, Debug)]
pub struct List {
    pub length: usize,
    pub(super) items: Items,
    /// The number to lower by as many items as are dropped.
    pub(super) count: Option<TokenPosition>,
}

#[derive(Clone, Debug)]
pub(super) enum Items {
    /// Lines, from this one on.
    Lines(usize),
    /// Groups of lines, such as tests: the line where each starts, then where the last ends.
    Records(Vec<usize>),
    /// Lines that begin with two vertices, which are renumbered to leave no gaps.
    Edges {
        first: usize,
        vertices: TokenPosition,
    },
    /// The rows and matching columns of a matrix that starts at this line.
    Square(usize),
    /// Columns of tokens, from `first` on: an array, parallel arrays or a matrix.
    Tokens { lines: Range<usize>, first: usize },
    /// Columns of characters in one token of each line: a string or a grid.
    Characters { lines: Range<usize>, token: usize },
}

impl List {
    /// Splits the list into about `parts` parts, last first, so that dropping one does not move the
    /// rest.
    pub fn parts(&self, parts: usize) -> Vec<Range<usize>> {
        let step = self.length.div_ceil(parts).max(1);
        let starts = (0..self.length).step_by(step).rev();
        starts
            .map(|start| start..self.length.min(start + step))
            .collect()
    }
}

/// One list for each number that may count the items, and one for the chance that none does.
fn guesses(items: Items, length: usize, counts: Vec<TokenPosition>) -> impl Iterator<Item = List> {
    let counts = counts.into_iter().map(Some).chain([None]);
    counts.map(move |count| List {
        length,
        items: items.clone(),
        count,
    })
}

impl Input {
    /// The likeliest lists come first.
    pub fn lists(&self) -> Vec<List> {
        let mut lists = Vec::from_iter(self.tests());
        for block in self.blocks() {
            lists.extend(self.edges(&block));
            lists.extend(self.rows_and_columns(block));
        }
        // Lines of mixed widths, such as queries, that run to the end.
        for first in 1..self.lines.len().min(HEADING_LINES + 1) {
            let rows = self.lines.len() - first;
            lists.extend(guesses(Items::Lines(first), rows, self.counts(first, rows)));
        }
        lists.extend((0..self.lines.len()).flat_map(|line| self.within_line(line)));
        lists.sort_by_key(|list| list.count.is_none());
        lists
    }

    /// Runs of equally wide lines. The first few of a run may be headings or lists of their own,
    /// so each of them is also given alone, and as the start of the run.
    fn blocks(&self) -> Vec<Range<usize>> {
        let widths = Vec::from_iter((0..self.lines.len()).map(|line| self.width(line)));
        let (mut blocks, mut end) = (Vec::new(), 0);
        for run in widths.chunk_by(PartialEq::eq) {
            let start = end;
            end += run.len();
            let firsts = (start..end).take(HEADING_LINES);
            blocks.extend(firsts.flat_map(|first| [first..end, first..first + 1]));
        }
        blocks.dedup();
        blocks
    }

    fn rows_and_columns(&self, lines: Range<usize>) -> Vec<List> {
        let (top, rows, width) = (lines.start, lines.len(), self.width(lines.start));
        let mut lists = Vec::new();
        let mut add =
            |items, length| lists.extend(guesses(items, length, self.counts(top, length)));
        add(Items::Lines(top), rows);
        if rows == width && rows > 1 {
            add(Items::Square(top), rows);
        }
        let length = self.lines[top].trim_ascii().len();
        let is_row = |line: &String| line.is_ascii() && line.trim_ascii().len() == length;
        // A lone number is cheaper to lower than to cut, unless it looks like a string of digits.
        let is_number = rows == 1
            && self
                .number(TokenPosition {
                    line: top,
                    token: 0,
                })
                .is_some()
            && self.lines[top].contains(|digit| ('2'..='9').contains(&digit))
            && self.counts(top, length).is_empty();
        if width > 1 {
            add(Items::Tokens { lines, first: 0 }, width);
        } else if length > 1 && !is_number && self.lines[lines.clone()].iter().all(is_row) {
            add(Items::Characters { lines, token: 0 }, length);
        }
        lists
    }

    /// Edges under a heading of `n m`, or a tree's under `n`.
    fn edges(&self, lines: &Range<usize>) -> Option<List> {
        let (first, length) = (lines.start, lines.len());
        let line = first.checked_sub(1)?;
        let (vertices, edges) = (
            TokenPosition { line, token: 0 },
            TokenPosition { line, token: 1 },
        );
        let last_vertex = self.number(vertices)?;
        let is_vertex = |line, token| {
            (self.number(TokenPosition { line, token }))
                .is_some_and(|v| (0..=last_vertex).contains(&v))
        };
        let count = if self.size(edges) == Some(length) {
            edges
        } else {
            (self.size(vertices) == Some(length + 1)).then_some(vertices)?
        };
        let is_edge = |line| is_vertex(line, 0) && is_vertex(line, 1);
        lines.clone().all(is_edge).then_some(List {
            length,
            items: Items::Edges { first, vertices },
            count: Some(count),
        })
    }

    /// Several tests in one input, counted by its first number. Either they are equally tall, or
    /// each one's height follows from a number in its own first line.
    fn tests(&self) -> Option<List> {
        let count = TokenPosition { line: 0, token: 0 };
        let length = (self.size(count)).filter(|&tests| tests > 1 && tests < self.lines.len())?;
        let split = |height: &dyn Fn(usize) -> Option<usize>| {
            let next = |&start: &usize| start.checked_add(height(start).filter(|&h| h > 0)?);
            let starts = Vec::from_iter(std::iter::successors(Some(1), next).take(length + 1));
            (starts.get(length) == Some(&self.lines.len())).then_some(starts)
        };
        let by_heading = (0..2).find_map(|token| {
            (0..=HEADING_LINES).find_map(|extra| {
                split(&|line| self.size(TokenPosition { line, token })?.checked_add(extra))
            })
        });
        let starts = by_heading.or_else(|| split(&|_| Some((self.lines.len() - 1) / length)))?;
        Some(List {
            length,
            items: Items::Records(starts),
            count: Some(count),
        })
    }

    /// An array after its count, and words.
    fn within_line(&self, line: usize) -> Vec<List> {
        let (lines, start) = (line..line + 1, TokenPosition { line, token: 0 });
        let mut lists = Vec::new();
        if let Some(length) = self
            .size(start)
            .filter(|&n| n > 0 && n == self.width(line) - 1)
        {
            let (lines, first) = (lines.clone(), 1);
            lists.extend(guesses(Items::Tokens { lines, first }, length, vec![start]));
        }
        for (token, word) in self.tokens(line).enumerate() {
            if word.len() > 1 && word.is_ascii() && word.parse::<i128>().is_err() {
                let count = (token == 1 && self.size(start) == Some(word.len())).then_some(start);
                let lines = lines.clone();
                let items = Items::Characters { lines, token };
                lists.extend(guesses(items, word.len(), Vec::from_iter(count)));
            }
        }
        lists
    }

    /// The numbers above line `top` that may count `length` items, nearest first. Some counts are
    /// one more, as for a tree's parents or the gaps in a row.
    fn counts(&self, top: usize, length: usize) -> Vec<TokenPosition> {
        let nearest = top.saturating_sub(HEADING_LINES);
        let lines = (nearest..top).rev().chain((nearest > 0).then_some(0));
        lines
            .filter(|&line| self.lines[line].len() <= LONGEST_HEADING)
            .filter(|&line| self.tokens(line).nth(WIDEST_HEADING).is_none())
            .flat_map(|line| (0..self.width(line)).map(move |token| TokenPosition { line, token }))
            .filter(|&place| {
                self.size(place)
                    .is_some_and(|n| n == length || n == length + 1)
            })
            .take(MOST_COUNTS)
            .collect()
    }

    fn size(&self, place: TokenPosition) -> Option<usize> {
        self.number(place)?.try_into().ok()
    }
}
