//! The standings as a spreadsheet.

use csv::{QuoteStyle, WriterBuilder};

use super::figures::points;
use super::figures::standings::{MISSING, Mark, NOT_JUDGED, Standings};
use crate::base::text::printable_line;
use crate::model::results::Report;

/// Without this mark, Excel reads the file in the system's old encoding.
const BYTE_ORDER_MARK: char = '\u{feff}';
const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

pub fn render(report: &Report) -> String {
    let Some(standings) = Standings::of(report) else {
        return String::new();
    };
    let mut header = vec!["Person".to_owned(), "Rank".to_owned()];
    header.extend(standings.tasks.iter().map(|task| as_text(task)));
    header.push("Total".to_owned());
    let rows = standings.rows.iter().map(|row| {
        let mut cells = vec![as_text(row.name), row.rank.to_string()];
        cells.extend(row.marks.iter().map(|mark| match mark {
            Mark::Missing => MISSING.to_owned(),
            Mark::NotJudged => NOT_JUDGED.to_owned(),
            Mark::Judged { points: earned, .. } => points(*earned),
        }));
        cells.push(points(row.total));
        cells
    });
    // Quotes keep a name whole where a spreadsheet divides cells at semicolons too.
    let mut writer =
        (WriterBuilder::new().quote_style(QuoteStyle::NonNumeric)).from_writer(Vec::new());
    for record in [header].into_iter().chain(rows) {
        writer
            .write_record(record)
            .expect("each row has a cell for each task");
    }
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    let mark = (!bytes.is_ascii()).then_some(BYTE_ORDER_MARK);
    String::from_iter(mark) + &String::from_utf8_lossy(&bytes)
}

pub fn is_opening(start: &str) -> bool {
    (start.trim_start_matches(BYTE_ORDER_MARK)).starts_with("\"Person\",\"Rank\",")
}

/// Puts an apostrophe before a name that a spreadsheet would take for a formula, a number, a date or
/// a truth value.
fn as_text(name: &str) -> String {
    let (name, small) = (printable_line(name), name.to_lowercase());
    let is_date = MONTHS.iter().any(|month| small.starts_with(month))
        && small.contains(|letter: char| letter.is_ascii_digit());
    match !name.starts_with(char::is_alphabetic) || is_date || ["true", "false"].contains(&&*small)
    {
        true => format!("'{name}"),
        false => name,
    }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn only_a_name_that_would_change_is_marked_as_text() {
        for name in [
            "=cmd", "+1", "-2", "@a", "007", "1e5", " =1", "TRUE", "Mar-1", "(5)", "'a",
        ] {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        for name in ["Ada", "Zoë", "李雷", "Mark", "s007", "O'Neil"] {
            assert_eq!(as_text(name), name);
        }
    }
}
