//! Reads an input by its shape, and says where it does not fit.
//!
//! Lines count, since many solutions read by them. Extra spaces do not, nor does a blank line
//! unless it may stand for an empty word or list.

mod graph;

use std::collections::HashSet;
use std::iter::{Enumerate, Peekable};
use std::str::Lines;

use super::Shape;
use super::expr::{Id, Span};
use super::graphs::Edge;
use super::syntax::{Field, Item, Length, Line, Notation, TextRange};
use crate::base::text;

const SHOWN_BYTES: usize = 40;

/// An input that fits its shape.
pub struct FittedInput<'a> {
    pub(super) shape: &'a Shape,
    pub(super) entries: Vec<MatchedLine>,
    pub(super) cells: Vec<MatchedField<'a>>,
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
    Sum,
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

/// The values that one field matched, at one place in the input.
#[derive(Clone)]
pub struct MatchedField<'a> {
    pub field: &'a Field,
    pub values: Vec<i128>,
    /// The allowed value that is nearest to zero.
    pub simplest: i128,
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
    values: Vec<i128>,
    cells: Vec<MatchedField<'a>>,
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
        columns: vec![ColumnSoFar::default(); shape.variables.all.len()],
    };
    let entries = reader.lines(&shape.lines)?;
    if let Some(extra) = reader.peek() {
        return Err(reader.misfit(format!(
            "the shape has ended, but {} follows",
            quoted(extra)
        )));
    }
    let cells = reader.cells;
    Ok(FittedInput {
        shape,
        entries,
        cells,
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
        let entry = |line: &'a Line| match line {
            Line::Items(forms) => self.row(forms).map(MatchedLine::Row),
            Line::Repeat(repeat) => {
                let count = self.count(repeat.count.value(&self.values), &repeat.place)?;
                self.block(repeat.position, count, |reader| reader.lines(&repeat.body))
                    .map(MatchedLine::Repeats)
            }
            Line::Graph(graph) => self.graph(graph),
            Line::Sum(_) => Ok(MatchedLine::Sum),
        };
        lines.iter().map(entry).collect()
    }

    fn block<T>(
        &mut self,
        position: Id,
        count: usize,
        mut body: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        // The block's own variables come after its position.
        self.columns[position..].fill_with(ColumnSoFar::default);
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
        let (values, mut misfits) = (self.values.clone(), Vec::new());
        for (form, items) in forms.iter().enumerate() {
            match self.items(items) {
                Ok(()) => return Ok(Row { form, first_cell }),
                Err(misfit) => misfits.push(misfit),
            }
            self.cells.truncate(first_cell);
            self.values.clone_from(&values);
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

    fn field(&mut self, field: &'a Field) -> Read<()> {
        let given = match &field.length {
            None => Some(1),
            Some(Length::Given(count)) => {
                Some(self.count(count.value(&self.values), &field.place)?)
            }
            Some(Length::Free(bounds)) => {
                (bounds.span(&self.values).contains(0) && self.is_at_end_of_line()).then_some(0)
            }
        };
        let mut values = Vec::new();
        match &field.notation {
            _ if given == Some(0) => {}
            Notation::Letters(letters) => {
                let word = self.word(field)?;
                for letter in word.chars() {
                    let index = letters.iter().position(|&known| known == letter);
                    values.push(
                        index
                            .ok_or_else(|| self.breaks(quoted(&letter.to_string()), &field.place))?
                            as i128,
                    );
                }
            }
            notation => {
                while given.map_or_else(|| self.peek().is_some(), |given| values.len() < given) {
                    let word = self.word(field)?;
                    values.push(
                        notation
                            .read(word)
                            .ok_or_else(|| self.breaks(quoted(word), &field.place))?,
                    );
                }
            }
        }
        let lengths = match (&field.length, given) {
            (Some(Length::Free(bounds)), _) => bounds.span(&self.values),
            (_, given) => Span::only(given.unwrap_or_default() as i128),
        };
        if !lengths.contains(values.len() as i128) {
            return Err(self.breaks(format!("a length of {}", values.len()), &field.place));
        }
        self.values[field.id] = if field.length.is_some() {
            values.len() as i128
        } else {
            values[0]
        };
        let simplest = self.check_values(field, &values)?;
        for sum in &self.shape.variables.all[field.id].ends_terms {
            let total = self.values[sum.total].saturating_add(sum.term.value(&self.values));
            self.values[sum.total] = total;
            if total > sum.bound.value(&self.values) {
                return Err(self.breaks(format!("a total of {total}"), &sum.place));
            }
        }
        self.cells.push(MatchedField {
            field,
            values,
            simplest,
        });
        Ok(())
    }

    /// Returns the simplest value that the field's bounds allow.
    fn check_values(&mut self, field: &Field, values: &[i128]) -> Read<i128> {
        let mut order = match field.length {
            None => std::mem::take(&mut self.columns[field.id]),
            Some(_) => ColumnSoFar::default(),
        };
        let mut simplest = 0;
        for (index, &value) in values.iter().enumerate() {
            if field.length.is_some() {
                self.values[field.position] = index as i128 + 1;
            }
            let span = field.bounds.span(&self.values);
            simplest = span.nearest(0);
            let shown = |value| field.notation.shown(value);
            let fault = if !span.contains(value) {
                format!(
                    "{}, outside {}..{},",
                    shown(value),
                    shown(span.low),
                    shown(span.high)
                )
            } else if field
                .excluded
                .as_ref()
                .is_some_and(|excluded| excluded.value(&self.values) == value)
            {
                shown(value)
            } else if field.is_distinct && !order.seen.insert(value) {
                format!("a second {}", shown(value))
            } else if let Some(last) = order
                .last
                .replace(value)
                .filter(|&last| field.is_sorted && last > value)
            {
                format!("{} after {}", shown(value), shown(last))
            } else {
                continue;
            };
            return Err(self.breaks(fault, &field.place));
        }
        if field.length.is_none() {
            self.columns[field.id] = order;
        }
        Ok(simplest)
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

impl Notation {
    fn read(&self, word: &str) -> Option<i128> {
        let value: i128 = match self {
            Self::Words(words) => words.iter().position(|known| known == word)? as i128,
            &Self::Number {
                places: places @ 1..,
            } => {
                let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
                let (fraction, places) = (fraction.trim_end_matches('0'), places as usize);
                (fraction.len() <= places)
                    .then(|| format!("{whole}{fraction:0<places$}"))?
                    .parse()
                    .ok()?
            }
            _ => word.parse().ok()?,
        };
        (value.unsigned_abs() <= u64::MAX.into()).then_some(value)
    }
}

fn quoted(word: &str) -> String {
    format!("`{}`", text::clipped(word.as_bytes(), SHOWN_BYTES))
}
