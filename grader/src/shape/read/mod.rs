//! Reads an input by its shape, and says where it does not fit.
//!
//! Lines count, since many solutions read by them. Extra spaces do not, nor does a blank line
//! unless it may stand for an empty word or list.

mod field;
mod graph;

use std::collections::HashSet;
use std::iter::{Enumerate, Peekable};
use std::str::Lines;

use super::Shape;
use super::expr::{Id, Span, Values};
use super::syntax::{Edge, Field, Item, Line, Repeat, TextRange};
use crate::base::text;

const SHOWN_BYTES: usize = 40;

/// An input that fits its shape.
pub struct FittedInput<'a> {
    pub(super) shape: &'a Shape,
    pub(super) entries: Vec<MatchedLine>,
    pub(super) cells: Vec<MatchedField<'a>>,
    /// If the shape has a count of tests, the index of each test's first line.
    pub(super) test_starts: Vec<usize>,
    pub text: Vec<u8>,
}

/// The part of an input that one line of the shape matched.
pub enum MatchedLine {
    Row(Row),
    Repeats(Vec<Vec<MatchedLine>>),
    Edges {
        vertices: usize,
        edges: Vec<EdgeRow>,
    },
    /// The shape's line is a rule, which matches no text.
    Nothing,
}

pub struct Row {
    pub form: usize,
    /// The index of the row's first cell. The cells of its other fields come next.
    pub first_cell: usize,
}

pub struct EdgeRow {
    pub ends: Edge,
    pub first_cell: usize,
}

/// The values that one field matched, at one place in the input. In a list of words, the values
/// count from 0, and the words are the cells that follow.
#[derive(Clone)]
pub struct MatchedField<'a> {
    pub field: &'a Field,
    pub values: Vec<i128>,
    /// The bounds of the last value.
    pub span: Span,
}

impl MatchedField<'_> {
    /// The allowed value that is nearest to zero.
    pub fn simplest(&self) -> i128 {
        self.span.nearest(0)
    }
}

#[derive(Debug, derive_more::Display)]
#[display("line {line}: {words}")]
pub struct Misfit {
    line: usize,
    words: String,
    /// How many values of the line were left unread. It decides between the forms of a line.
    unread: usize,
}

impl std::error::Error for Misfit {}

type Read<T> = Result<T, Misfit>;

struct Reader<'a, 't> {
    shape: &'a Shape,
    lines: Peekable<Enumerate<Lines<'t>>>,
    line: usize,
    /// The current line's words. They are split only when a word is first asked for.
    words: Option<Vec<&'t str>>,
    used: usize,
    values: Values,
    cells: Vec<MatchedField<'a>>,
    test_starts: Vec<usize>,
    /// By variable, what a distinct or sorted column has had in the current run of its block.
    columns: Vec<ColumnSoFar>,
}

#[derive(Clone, Default)]
struct ColumnSoFar {
    seen: HashSet<i128>,
    last: Option<i128>,
}

pub fn read(shape: &Shape, bytes: Vec<u8>) -> Read<FittedInput<'_>> {
    let text = String::from_utf8_lossy(&bytes);
    let mut reader = Reader {
        shape,
        lines: text
            .trim_start_matches('\u{feff}')
            .lines()
            .enumerate()
            .peekable(),
        line: 0,
        words: None,
        used: 0,
        values: shape.variables.least.clone(),
        cells: Vec::new(),
        test_starts: Vec::new(),
        columns: vec![ColumnSoFar::default(); shape.variables.all.len()],
    };
    let entries = reader.lines(&shape.lines)?;
    if let Some(extra) = reader.peek() {
        return Err(reader.misfit(format!(
            "the shape has ended, but {} follows",
            quoted(extra)
        )));
    }
    let Reader {
        cells, test_starts, ..
    } = reader;
    Ok(FittedInput {
        shape,
        entries,
        cells,
        test_starts,
        text: bytes,
    })
}

impl<'a, 't> Reader<'a, 't> {
    fn lines(&mut self, lines: &'a [Line]) -> Read<Vec<MatchedLine>> {
        for line in lines {
            if let Line::Sum(sum) = line {
                self.values[sum.total] = 0;
            }
        }
        let first_cell = self.cells.len();
        let entry = |line: &'a Line| match line {
            Line::Items { forms, .. } => self.row(forms).map(MatchedLine::Row),
            Line::Repeat(repeat) => self.repeats(repeat).map(MatchedLine::Repeats),
            Line::Graph(graph) => self.graph(graph),
            Line::Total(total) => {
                let cells = self.cells[first_cell..]
                    .iter()
                    .filter(|cell| cell.field.id == total.field.id);
                let value = total.of(
                    cells.flat_map(|cell| cell.values.iter().copied()),
                    &mut self.values,
                );
                self.values[total.id] = value;
                self.check_conditions(total.id, || format!("a total of {value}"))?;
                Ok(MatchedLine::Nothing)
            }
            Line::Sum(_) | Line::Where(..) => Ok(MatchedLine::Nothing),
        };
        lines.iter().map(entry).collect()
    }

    fn repeats(&mut self, repeat: &'a Repeat) -> Read<Vec<Vec<MatchedLine>>> {
        let count = self.count(repeat.count.value(&self.values), &repeat.place)?;
        let are_tests =
            (self.shape.tests.as_ref()).is_some_and(|tests| tests.position == repeat.position);
        let mut seen = HashSet::new();
        self.block(repeat.position, count, |reader| {
            if are_tests {
                reader
                    .test_starts
                    .push(reader.lines.peek().map_or(usize::MAX, |&(index, _)| index));
            }
            let first_cell = reader.cells.len();
            let entries = reader.lines(&repeat.body)?;
            if repeat.is_distinct && !seen.insert(reader.fingerprint(&entries, first_cell)) {
                return Err(reader.breaks("a second such line".into(), &repeat.place));
            }
            Ok(entries)
        })
    }

    /// Two repeats of a block have the same fingerprint only if they say the same.
    fn fingerprint(&self, entries: &[MatchedLine], first_cell: usize) -> Vec<i128> {
        fn add_layout(entries: &[MatchedLine], numbers: &mut Vec<i128>) {
            for entry in entries {
                match entry {
                    MatchedLine::Row(row) => numbers.push(row.form as i128),
                    MatchedLine::Repeats(repeats) => repeats
                        .iter()
                        .for_each(|repeat| add_layout(repeat, numbers)),
                    MatchedLine::Edges { edges, .. } => numbers.extend(
                        edges
                            .iter()
                            .flat_map(|edge| edge.ends)
                            .map(|end| end as i128),
                    ),
                    MatchedLine::Nothing => {}
                }
            }
        }
        let mut numbers = Vec::new();
        add_layout(entries, &mut numbers);
        for cell in &self.cells[first_cell..] {
            numbers.push(cell.values.len() as i128);
            numbers.extend(&cell.values);
        }
        numbers
    }

    fn block<T>(
        &mut self,
        position: Id,
        count: usize,
        mut body: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        // The block's own variables come after its position.
        self.columns[position..].fill_with(ColumnSoFar::default);
        self.values.lists[position..].fill_with(Vec::new);
        let repeat = |index| {
            self.values[position] = index as i128;
            body(self)
        };
        (1..=count).map(repeat).collect()
    }

    fn row(&mut self, forms: &'a [Vec<Item>]) -> Read<Row> {
        let first_cell = self.cells.len();
        if let [only] = forms {
            return self.items(only).map(|()| Row {
                form: 0,
                first_cell,
            });
        }
        let (values, mut misfits) = (self.values.numbers.clone(), Vec::new());
        for (form, items) in forms.iter().enumerate() {
            match self.items(items) {
                Ok(()) => return Ok(Row { form, first_cell }),
                Err(misfit) => misfits.push(misfit),
            }
            self.cells.truncate(first_cell);
            self.values.numbers.clone_from(&values);
            self.used = 0;
        }
        misfits.sort_by_key(|misfit| misfit.unread);
        Err(misfits.swap_remove(0))
    }

    /// Reads to the end of the line.
    fn items(&mut self, items: &'a [Item]) -> Read<()> {
        for item in items {
            match item {
                Item::Field(field) => self.field(field)?,
                Item::Literal(literal) => {
                    for wanted in literal.split_whitespace() {
                        let found = self.peek();
                        if found != Some(wanted) {
                            return Err(self.misfit(format!(
                                "expected `{wanted}`, found {}",
                                self.found(found)
                            )));
                        }
                        self.used += 1;
                    }
                }
            }
        }
        if let Some(extra) = self.words.as_ref().and_then(|words| words.get(self.used)) {
            return Err(self.misfit(format!(
                "expected the end of the line, found {}",
                quoted(extra)
            )));
        }
        if self.words.is_none() {
            self.lines.next_if(|(_, line)| line.trim().is_empty());
        }
        (self.words, self.used) = (None, 0);
        Ok(())
    }

    /// `what` describes the value that the variable has just been given.
    fn check_conditions(&mut self, id: Id, what: impl FnOnce() -> String) -> Read<()> {
        let mut conditions = self.shape.variables.all[id].conditions.iter();
        match conditions.find(|condition| !condition.holds(&mut self.values)) {
            Some(condition) => Err(self.breaks(what(), &condition.place)),
            None => Ok(()),
        }
    }

    fn is_at_end_of_line(&mut self) -> bool {
        match &self.words {
            Some(words) => self.used == words.len(),
            None => (self.lines.peek()).is_none_or(|(_, line)| line.trim().is_empty()),
        }
    }

    fn peek(&mut self) -> Option<&'t str> {
        if self.words.is_none() {
            let (index, line) = self.lines.find(|(_, line)| !line.trim().is_empty())?;
            (self.line, self.words) = (index + 1, Some(line.split_whitespace().collect()));
        }
        self.words.as_ref()?.get(self.used).copied()
    }

    fn word(&mut self, field: &Field) -> Read<&'t str> {
        let word = self.peek();
        let word = word.ok_or_else(|| {
            self.misfit(format!(
                "expected a value for {}, found {}",
                self.rule(&field.place),
                self.found(None)
            ))
        })?;
        self.used += 1;
        Ok(word)
    }

    fn count(&self, count: i128, place: &TextRange) -> Read<usize> {
        (usize::try_from(count)
            .ok()
            .filter(|&count| count <= super::LARGEST_INPUT))
        .ok_or_else(|| self.breaks(format!("a length of {count}"), place))
    }

    fn found(&self, word: Option<&str>) -> String {
        match (word, &self.words) {
            (Some(word), _) => quoted(word),
            (None, Some(_)) => "the end of the line".into(),
            (None, None) => "the end of the file".into(),
        }
    }

    fn rule(&self, place: &TextRange) -> String {
        self.shape.quote(place)
    }

    fn breaks(&self, what: String, place: &TextRange) -> Misfit {
        self.misfit(format!("{what} breaks {}", self.rule(place)))
    }

    fn misfit(&self, words: String) -> Misfit {
        let unread = self
            .words
            .as_ref()
            .map_or(0, |words| words.len() - self.used);
        Misfit {
            line: self.line.max(1),
            words,
            unread,
        }
    }
}

fn quoted(word: &str) -> String {
    format!("`{}`", text::clipped(word.as_bytes(), SHOWN_BYTES))
}
