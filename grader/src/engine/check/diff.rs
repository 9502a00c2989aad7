//! A few rows that show the first change in its surroundings.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

use super::excerpt::{CUT, Excerpt, show};
use super::modes::first_difference;
use super::scan::common_prefix;
use super::stream::{Stream, TextPosition};
use crate::base::text::{count, thousands};
use crate::model::plan::Comparison;
use crate::model::results::{DiffLine, Side};

const COLUMNS: usize = 65;
/// Unchanged rows before the change, and after it.
const CONTEXT: usize = 2;
/// Changed rows from each side.
const CHANGED: usize = 3;
/// How many lines are searched for the place where the sides agree again.
const SEARCHED: usize = 8;

/// Takes each side's excerpt, and the place where that side ends.
pub fn rows(
    (got, got_end): (&Excerpt, TextPosition),
    (wanted, wanted_end): (&Excerpt, TextPosition),
    comparison: Comparison,
) -> Vec<DiffLine> {
    let (actual, expected) = (Lines::of(got), Lines::of(wanted));
    let (mut removed, mut added, mut unchanged) = first_change(&expected, &actual, comparison);
    if removed.max(added) > CHANGED {
        (removed, added, unchanged) = (removed.min(CHANGED), added.min(CHANGED), 0);
    }
    let unchanged = unchanged.min(CONTEXT);

    let mut table = Table {
        rows: Vec::new(),
        cut: false,
        newlines_matter: match comparison {
            Comparison::Exact => true,
            Comparison::Usaco | Comparison::Lines => false,
            Comparison::Tokens(rules) => rules.exact_whitespace,
        },
    };
    let first = got.line - actual.earlier.len() as u64;
    if first > 1 {
        table.gap(format!("{} above", count((first - 1) as usize, "line")));
    }
    for (line, number) in actual.earlier.iter().zip(first..) {
        table.line(Side::Both, number, line, 0);
    }
    for (side, this, other, changed) in [
        (Side::Expected, &expected, &actual, removed),
        (Side::Actual, &actual, &expected, added),
    ] {
        for (index, line) in this.later.iter().enumerate().take(changed) {
            let focus = match other.later.get(index) {
                _ if index == 0 => this.focus,
                Some(other) => common_prefix(line, other),
                None => 0,
            };
            table.line(side, this.number + index as u64, line, focus);
        }
    }
    for index in added..added + unchanged {
        table.line(Side::Both, got.line + index as u64, actual.later[index], 0);
    }

    if table.cut {
        let output = count(got_end.bytes as usize, "byte");
        let answer = thousands(wanted_end.bytes);
        table.gap(format!("cut at {CUT} (output: {output}, answer: {answer})"));
    }
    let left = |end: TextPosition, side: &Lines, shown: usize| {
        end.lines().saturating_sub(side.number - 1 + shown as u64)
    };
    let output = left(got_end, &actual, added + unchanged);
    let answer = left(wanted_end, &expected, removed + unchanged);
    if output + answer > 0 {
        let (output, answer) = (count(output as usize, "more line"), thousands(answer));
        table.gap(format!("{output} in the output, {answer} in the answer"));
    }
    table.rows
}

/// An excerpt as lines, each with its newline. Only the line that differs may be incomplete.
struct Lines<'a> {
    earlier: Vec<&'a [u8]>,
    /// Starts with the line that differs, unless the text has ended.
    later: Vec<&'a [u8]>,
    /// That line's number, and where in it the difference is.
    number: u64,
    focus: usize,
}

impl<'a> Lines<'a> {
    fn of(excerpt: &'a Excerpt) -> Self {
        let split = |text: &'a [u8]| text.split_inclusive(|&byte| byte == b'\n');
        let start = memchr::memrchr(b'\n', excerpt.before()).map_or(0, |newline| newline + 1);
        let (earlier, later) = excerpt.text.split_at(start);
        let mut earlier: Vec<_> = split(earlier)
            .skip(usize::from(!excerpt.has_start))
            .collect();
        let mut later: Vec<_> = split(later).take(SEARCHED).collect();
        if matches!(later[..], [_, .., last] if !excerpt.has_end && !last.ends_with(b"\n")) {
            later.pop();
        }
        Self {
            earlier: earlier.split_off(earlier.len().saturating_sub(CONTEXT)),
            later,
            number: excerpt.line,
            focus: excerpt.focus - start,
        }
    }
}

/// How many lines the first change removes and adds, and how many then agree.
fn first_change(expected: &Lines, actual: &Lines, comparison: Comparison) -> (usize, usize, usize) {
    let (expected, actual) = (&expected.later, &actual.later);
    let agree = |got: &[u8], wanted: &[u8]| {
        let (mut got, mut wanted) = (Stream::new(Box::new(got)), Stream::new(Box::new(wanted)));
        matches!(
            first_difference(&mut got, &mut wanted, comparison),
            Ok(None)
        )
    };
    // Lines get one key when the mode takes them as equal, so what it forgives is not shown.
    let old: Vec<_> = (expected.iter())
        .map(|line| expected.iter().position(|other| other == line))
        .collect();
    let key = |(index, line): (usize, &&[u8])| {
        let mut candidates = (index..expected.len()).chain(0..index.min(expected.len()));
        old[candidates.find(|&other| agree(line, expected[other]))?]
    };
    let mut new: Vec<_> = actual.iter().enumerate().map(key).collect();
    if !new.is_empty() && new.first() == old.first() {
        new[0] = None;
    }
    // When each side's next lines agree, one wrong line is a better story than lines that moved.
    if old.len() > 1 && old.get(1..) == new.get(1..) {
        return (1, 1, old.len() - 1);
    }
    // The algorithm is named directly, since choosing it by a value would compile every algorithm
    // of the crate.
    let mut changes = Compact::new(Replace::new(Capture::new()), &old, &new);
    let Ok(()) =
        myers::diff_deadline_raw(&mut changes, &old, 0..old.len(), &new, 0..new.len(), None);
    let changes = changes.into_inner().into_inner().into_ops();
    let agreement = changes.into_iter().find_map(|change| match change {
        DiffOp::Equal {
            old_index,
            new_index,
            len,
        } => Some((old_index, new_index, len)),
        _ => None,
    });
    agreement.unwrap_or((old.len(), new.len(), 0))
}

struct Table {
    rows: Vec<DiffLine>,
    /// Some line was too long to show whole.
    cut: bool,
    newlines_matter: bool,
}

impl Table {
    fn line(&mut self, side: Side, number: u64, mut line: &[u8], focus: usize) {
        let differs = side != Side::Both;
        if !(differs && (self.newlines_matter || line == b"\n")) {
            line = line.strip_suffix(b"\n").unwrap_or(line);
        }
        if !differs {
            line = line.strip_suffix(b"\r").unwrap_or(line);
        }
        let (text, cut) = show(line, focus.min(line.len()), COLUMNS, differs);
        self.cut |= cut;
        let line = Some(number);
        self.rows.push(DiffLine { side, line, text });
    }

    fn gap(&mut self, text: String) {
        let (side, line) = (Side::Gap, None);
        self.rows.push(DiffLine { side, line, text });
    }
}
