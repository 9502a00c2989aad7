//! Reads the samples by a layout, to check the layout and to see what each field holds.

use super::{Item, Layout};

/// What the samples have for one field.
#[derive(Clone, Default)]
pub struct Observed<'a> {
    /// The values at each place where the field stands.
    pub lists: Vec<Vec<&'a str>>,
    /// Whether an array had no spaces, if a sample showed either way.
    pub is_glued: Option<bool>,
    /// The earlier fields whose value was always the length of this word.
    pub lengths: Option<Vec<usize>>,
}

impl<'a> Observed<'a> {
    pub fn values(&self) -> impl Iterator<Item = &'a str> {
        self.lists.iter().flatten().copied()
    }

    pub fn has_text(&self) -> bool {
        let is_integer = |value: &str| {
            let digits = value.strip_prefix('-').unwrap_or(value);
            !digits.is_empty()
                && digits.bytes().all(|byte| byte.is_ascii_digit())
                && (digits == "0" || !digits.starts_with('0'))
        };
        !self.values().all(is_integer)
    }
}

struct Reader<'a, 'b> {
    layout: &'b Layout,
    lines: std::collections::VecDeque<Vec<&'a str>>,
    values: Vec<Option<i128>>,
    observed: &'b mut [Observed<'a>],
    /// An empty array uses up no line, so without this limit a huge count in a sample would keep the reader going.
    rows_left: usize,
}

pub fn observe<'a>(layout: &Layout, inputs: &[&'a str]) -> Option<Vec<Observed<'a>>> {
    let mut observed = vec![Observed::default(); layout.fields.len()];
    for input in inputs {
        unread(layout, input, &mut observed)?
            .is_empty()
            .then_some(())?;
    }
    Some(observed)
}

/// The lines that are left after those of the layout.
pub fn unread<'a>(
    layout: &Layout,
    input: &'a str,
    observed: &mut [Observed<'a>],
) -> Option<Vec<Vec<&'a str>>> {
    let lines = input
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()))
        .filter(|words| !words.is_empty());
    let values = vec![None; layout.fields.len()];
    let mut reader = Reader {
        layout,
        lines: lines.collect(),
        values,
        observed,
        rows_left: 2 * input.len() + 100,
    };
    reader.rows(0..layout.rows.len(), 0)?;
    Some(reader.lines.into())
}

impl<'a> Reader<'a, '_> {
    fn rows(&mut self, rows: std::ops::Range<usize>, depth: usize) -> Option<()> {
        let (layout, mut row) = (self.layout, rows.start);
        while row < rows.end {
            self.rows_left = self.rows_left.checked_sub(1)?;
            let Some(block) = layout.rows[row].scope.get(depth) else {
                self.row(&layout.rows[row].forms)?;
                row += 1;
                continue;
            };
            let end = (row..rows.end)
                .find(|&other| layout.rows[other].scope.get(depth) != Some(block))
                .unwrap_or(rows.end);
            for _ in 0..layout.blocks[*block].count.value(&self.values)? {
                self.rows(row..end, depth + 1)?;
            }
            row = end;
        }
        Some(())
    }

    fn row(&mut self, forms: &[Vec<Item>]) -> Option<()> {
        let is_blank = |item: &Item| match item {
            Item::Literal(text) => text.is_empty(),
            Item::Field(field) => self.layout.fields[*field]
                .count
                .as_ref()
                .is_some_and(|count| count.value(&self.values) == Some(0)),
        };
        if forms[0].iter().all(is_blank) {
            return Some(());
        }
        let line = self.lines.pop_front()?;
        let form = forms
            .iter()
            .find(|form| !matches!(form.first(), Some(Item::Literal(text)) if text != line[0]))?;
        let mut words = &line[..];
        for item in form {
            let Item::Field(field) = *item else {
                words = words.get(1..)?;
                continue;
            };
            let mut count = 1;
            if let Some(length) = &self.layout.fields[field].count {
                count = usize::try_from(length.value(&self.values)?).ok()?;
                let is_glued = words.len() == 1 && words[0].len() == count;
                if count > 1 && *self.observed[field].is_glued.get_or_insert(is_glued) != is_glued {
                    return None;
                }
                count = if is_glued { 1 } else { count };
            }
            let (taken, rest) = words.split_at_checked(count)?;
            let is_length = |other: &usize| {
                taken
                    .first()
                    .is_some_and(|word| self.values[*other] == Some(word.len() as i128))
            };
            self.observed[field]
                .lengths
                .get_or_insert_with(|| (0..field).collect())
                .retain(is_length);
            self.values[field] = taken.first().and_then(|word| word.parse().ok());
            self.observed[field].lists.push(taken.to_vec());
            words = rest;
        }
        words.is_empty().then_some(())
    }
}
