//! Fits sentences and tables to a terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{DIM, WARNING, verdict_style};
use crate::base::text::printable_line;
use crate::model::results::CaseResult;
use crate::report::figures::NEAR;
use crate::report::figures::tables::{Cell, Table};

/// Breaks at spaces. A word longer than `room`, such as a path, stays whole so that it can be copied.
pub fn wrap(line: &str, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in line.split(' ') {
        let fits = |last: &&mut String| last.width() + 1 + word.width() <= room;
        match lines.last_mut().filter(fits) {
            Some(last) => last.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Columns that do not fit in `room` go in a further block, beside the first column again.
pub fn table(table: &Table, room: usize) -> String {
    let rows = [&table.header].into_iter().chain(&table.rows);
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().map(cell))));
    let width = |column: usize| rows.iter().map(|row| row[column].0.width()).max();
    let widths = Vec::from_iter((0..table.header.len()).filter_map(width));
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for column in 1..widths.len() {
        let fits = |block: &&mut Vec<usize>| {
            block.iter().map(|&taken| widths[taken] + 2).sum::<usize>() + widths[column] <= room
        };
        match blocks.last_mut().filter(fits) {
            Some(block) => block.push(column),
            None => blocks.push(vec![0, column]),
        }
    }
    let is_numeric = Vec::from_iter((0..widths.len()).map(|column| table.is_numeric(column)));
    let block = |columns: &Vec<usize>| {
        let line = |(place, row): (usize, &Vec<(String, Style)>)| {
            let padded = |&column: &usize| {
                let (text, style) = (&row[column].0, if place == 0 { DIM } else { row[column].1 });
                let padding = " ".repeat(widths[column] - text.width());
                let painted = if text.is_empty() {
                    String::new()
                } else {
                    format!("{style}{text}{style:#}")
                };
                if is_numeric[column] {
                    padding + &painted
                } else {
                    painted + &padding
                }
            };
            let cells = Vec::from_iter(columns.iter().map(padded));
            cells.join("  ").trim_end().to_owned() + "\n"
        };
        rows.iter().enumerate().map(line).collect::<String>()
    };
    blocks.iter().map(block).collect::<Vec<_>>().join("\n")
}

fn cell(cell: &Cell) -> (String, Style) {
    match cell {
        Cell::Empty => (String::new(), Style::new()),
        Cell::Name(text) | Cell::Text(text) | Cell::Figure(text) => {
            (printable_line(text), Style::new())
        }
        Cell::Share(text, share) => (
            format!("{text} {:>3.0}%", share * 100.0),
            if *share > NEAR { WARNING } else { Style::new() },
        ),
        Cell::Verdict(verdict) | Cell::Run(CaseResult { verdict, .. }, _) => (
            verdict.to_string(),
            verdict_style(*verdict, !verdict.is_failure()),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_table_goes_on_below() {
        let row = |cells: [&str; 3]| {
            cells
                .map(|text| Cell::Text(text.to_owned()))
                .into_iter()
                .collect()
        };
        let wide = Table {
            header: row(["Name", "One", "Two"]),
            rows: vec![row(["a", "12345", "x"])],
            footnote: None,
        };
        let shown = anstream::adapter::strip_str(&table(&wide, 12)).to_string();
        assert_eq!(shown, "Name  One\na     12345\n\nName  Two\na     x\n");
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
    }
}
