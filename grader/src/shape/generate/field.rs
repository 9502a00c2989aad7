//! Writes one field: a single value, a list, or a list of words.

use foldhash::HashSet;

use super::{Writer, Written, impossible, value_width};
use crate::shape::expr::{Expr, Span};
use crate::shape::style::{Drawing, Style};
use crate::shape::syntax::{Field, Length, Notation, separate};
use crate::shape::variables::Use;

/// How many other values are tried in the place of a distinct value that breaks a rule.
const SWAPS: usize = 24;
/// How far from a value another counts as near.
const NEAR: i128 = 40;
/// A list that cannot be made to meet its rules is drawn again in these styles.
const RESORTS: [Style; 5] = [
    Style::Uniform,
    Style::Ascending,
    Style::Descending,
    Style::Lowest,
    Style::Highest,
];

/// How a single value is drawn, through the repeats of its block.
#[derive(Clone)]
pub struct Column {
    serial: usize,
    drawing: Drawing,
    /// Distinct or sorted values are drawn all at once.
    drawn: Drawn,
}

#[derive(Clone, Default)]
struct Drawn {
    values: Vec<i128>,
    /// The same values, once one of them has had to be replaced.
    taken: HashSet<i128>,
}

impl<'a> Writer<'a, '_> {
    pub(super) fn field(&mut self, field: &'a Field) -> Written {
        let Some(length) = &field.length else {
            let value = self.single(field)?;
            self.note_single(field, value);
            field.write([value], &mut self.text);
            return Ok(());
        };
        let serial = self.new_serial();
        let wished = self.wished_list(field, serial);
        let count = match length {
            Length::Given(count) => count.value(&self.choices.values),
            Length::Free(_) => {
                self.length(field, wished.as_ref().map(|values| values.len() as i128))?
            }
        };
        let span = field.bounds.span(&self.choices.values);
        let count = self.room_for(count, value_width(field, span), &field.place)?;
        if let Some(each) = &field.each {
            if let Some(record) = &mut self.record {
                record.run(field.id, serial).values = vec![0; count];
            }
            let (counter, mut seen) = (length.count(field.id), HashSet::default());
            return self.block(field.position, count, |writer, _| match field.is_distinct {
                true => writer.unseen(&mut seen, &counter, &field.place, |writer| {
                    writer.field(each)
                }),
                false => writer.field(each),
            });
        }
        let drawing = self.drawing(field);
        if wished.is_none() && self.is_plain(field) && self.write_plain(field, drawing, count) {
            return Ok(());
        }
        let values = self.list(field, drawing, count, wished)?;
        field.write(values.iter().copied(), &mut self.text);
        self.note_list(field, serial, values);
        Ok(())
    }

    /// Nothing bears on the list's values but one range, and nothing looks at them later.
    fn is_plain(&self, field: &Field) -> bool {
        let variable = &self.shape.variables.all[field.element];
        variable.conditions.is_empty()
            && !(variable.is_indexed || field.is_ordered() || field.is_balanced || field.varies())
            && !matches!(field.notation, Notation::Long(_))
            && field.matrix.is_none()
            && self.record.is_none()
            && !self.is_counted()
    }

    /// Most of a large input is written here, straight into the text. Returns false if it cannot be.
    fn write_plain(&mut self, field: &Field, drawing: Drawing, count: usize) -> bool {
        let span = self.window(field, field.bounds.span(&self.choices.values), count);
        let random = &mut self.request.random;
        match &field.notation {
            _ if matches!(drawing.style, Style::Runs | Style::Repeating) || span.count() == 0 => {
                return false;
            }
            Notation::Letters(letters) if count > 0 && letters.iter().all(char::is_ascii) => {
                let allowed = field.bounds.span(&self.choices.values).count() as usize;
                let letters = letters.iter().take(allowed);
                let letters = Vec::from_iter(letters.map(|&letter| letter as u8));
                separate(&mut self.text);
                drawing.write_word(&letters, count, random, &mut self.text);
            }
            _ if drawing.looks_back() => return false,
            _ => field.write(
                (0..count).map(|index| drawing.value(span, index, count, random)),
                &mut self.text,
            ),
        }
        true
    }

    fn list(
        &mut self,
        field: &Field,
        drawing: Drawing,
        count: usize,
        wished: Option<Vec<i128>>,
    ) -> Written<Vec<i128>> {
        let wanted = self.wanted_list(field, drawing, count, wished);
        let mut fitted = self.fitted(field, wanted);
        if !self.shape.variables.all[field.element]
            .conditions
            .is_empty()
            && !self.is_counted()
        {
            // A short list is cheap to draw again, and the likeliest to be unlucky.
            let again = std::iter::repeat_n(Style::Uniform, 400 / (count + 10));
            for style in again.chain(RESORTS) {
                if fitted.is_none() {
                    self.choices.allow_another_try();
                    let wanted = self.wanted_list(field, Drawing { style, ..drawing }, count, None);
                    fitted = self.fitted(field, wanted);
                }
            }
        }
        self.choices.values[field.position] = 1;
        fitted.ok_or_else(|| self.broken_rule(field))
    }

    /// Moves each value to the nearest that the shape allows after those before it.
    fn fitted(&mut self, field: &Field, mut values: Vec<i128>) -> Option<Vec<i128>> {
        if let Notation::Long(range) = &field.notation {
            return Some(range.fitted(values));
        }
        let (element, count, varies) = (field.element, values.len(), field.varies());
        let mut span = field.bounds.span(&self.choices.values);
        arrange(field, span, &mut values)?;
        if field.is_balanced && !self.choices.is_past() {
            balance(&mut values)?;
        }
        let is_indexed = self.shape.variables.all[element].is_indexed;
        self.choices.values.lists[element].clear();
        let mut drawn = Drawn {
            values,
            taken: HashSet::default(),
        };
        for index in 0..count {
            self.choices.values[field.position] = index as i128 + 1;
            if varies {
                span = field.bounds.span(&self.choices.values);
            }
            let above = |row: usize, column: usize| self.rows.get(row)?.get(column).copied();
            let value = match field.settled_by_matrix(index, &self.choices.values, above) {
                Some(settled) => settled,
                None => self.place(field, span, &mut drawn, index)?,
            };
            (drawn.values[index], self.choices.values[element]) = (value, value);
            self.choices.values.lists[element].extend(is_indexed.then_some(value));
        }
        self.choices.values.open = None;
        Some(drawn.values)
    }

    /// A value for this place that meets the field's rules, and keeps the values distinct or sorted.
    fn place(
        &mut self,
        field: &Field,
        mut span: Span,
        drawn: &mut Drawn,
        index: usize,
    ) -> Option<i128> {
        let (id, Drawn { values, taken }) = (field.element, drawn);
        let conditions = &self.shape.variables.all[id].conditions;
        if conditions.is_empty() {
            return (span.low <= span.high).then(|| span.nearest(values[index]));
        }
        self.choices.allow_another_value();
        let later = values.len() - index - 1;
        if field.is_sorted {
            let gap = i128::from(field.is_distinct);
            span.low = index
                .checked_sub(1)
                .map_or(span.low, |before| values[before] + gap);
            span.high -= gap * later as i128;
        }
        if field.is_sorted || !field.is_distinct {
            return self.choices.allowed(id, span, values[index]);
        }
        let is_crowded = span.count() < 2 * values.len() as i128;
        for swap in 0..=if is_crowded { SWAPS.min(4 * later) } else { 0 } {
            let other = if swap == 0 {
                index
            } else {
                index + 1 + self.request.random.below(later)
            };
            if self
                .choices
                .allowed(id, Span::only(values[other]), values[other])
                .is_some()
            {
                values.swap(index, other);
                return Some(values[index]);
            }
        }
        if taken.is_empty() {
            taken.extend(values.iter().copied());
        }
        taken.remove(&values[index]);
        // All that is near may be taken, so the search leaps ever further before it looks everywhere.
        let value = (0..=SWAPS).find_map(|attempt| {
            let leap = if attempt == 0 {
                0
            } else {
                (values.len() as i128) << (2 + attempt)
            };
            let start = self.request.random.within(span.around(values[index], leap));
            let searched = if attempt < SWAPS {
                span.around(start, NEAR)
            } else {
                span
            };
            (self.choices).meeting(conditions, id, searched, start, |numbers| {
                !taken.contains(&numbers[id])
            })
        })?;
        taken.insert(value);
        Some(value)
    }

    fn single(&mut self, field: &Field) -> Written<i128> {
        let (id, block) = (field.id, self.innermost());
        let variable = &self.shape.variables.all[id];
        if (variable.purpose == Use::Length || self.is_sized(id)) && !field.is_ordered() {
            return self.length(field, self.drafted(id));
        }
        if self.columns[id]
            .as_ref()
            .is_none_or(|column| column.serial != block.serial)
        {
            self.columns[id] = Some(self.column(field)?);
        }
        let Some(column) = &mut self.columns[id] else {
            unreachable!("the column was made above")
        };
        let (drawing, span) = (column.drawing, field.bounds.span(&self.choices.values));
        if field.is_ordered() {
            let mut drawn = std::mem::take(&mut column.drawn);
            let value = self
                .place(field, span, &mut drawn, block.index)
                .ok_or_else(|| self.broken_rule(field))?;
            drawn.values[block.index] = value;
            self.columns[id] = Some(Column {
                serial: block.serial,
                drawing,
                drawn,
            });
            return self.settle(field, Span::only(value), value);
        } else if variable.is_free() && span.low <= span.high {
            self.choices.values[id] = span.nearest(self.wanted_single(field, drawing, span));
            return Ok(self.choices.values[id]);
        }
        let span = self.span(field)?;
        let wanted = self.wanted_single(field, drawing, span);
        self.settle(field, span, wanted)
    }

    fn column(&mut self, field: &Field) -> Written<Column> {
        let (block, span) = (self.innermost(), field.bounds.span(&self.choices.values));
        self.room_for(1, value_width(field, span), &field.place)?;
        let (drawing, mut drawn) = (self.drawing(field), Drawn::default());
        if field.is_ordered() {
            let wished = self.wished_list(field, block.serial);
            drawn.values = self.wanted_list(field, drawing, block.count, wished);
            arrange(field, span, &mut drawn.values).ok_or_else(|| impossible(field))?;
        }
        Ok(Column {
            serial: block.serial,
            drawing,
            drawn,
        })
    }

    fn note_single(&mut self, field: &Field, value: i128) {
        let (variable, serial) = (&self.shape.variables.all[field.id], self.innermost().serial);
        let values = &mut self.choices.values;
        values.open = None;
        values.lists[field.id].extend(variable.is_indexed.then_some(value));
        if let Some(record) = &mut self.record {
            let run = record.run(field.id, serial);
            run.values.push(value);
            run.spans
                .extend((!variable.terms.is_empty()).then(|| field.bounds.span(values)));
        }
    }

    fn note_list(&mut self, field: &'a Field, serial: usize, list: Vec<i128>) {
        let values = &mut self.choices.values;
        if let Some(matrix) = field.matrix.as_ref().filter(|matrix| matrix.is_symmetric) {
            self.rows.truncate(values[matrix.row] as usize - 1);
            self.rows.push(list.clone());
        }
        if let Some(record) = &mut self.record {
            let run = record.run(field.id, serial);
            if !self.shape.variables.all[field.element].terms.is_empty() {
                run.spans.extend((1..=list.len()).map(|position| {
                    values[field.position] = position as i128;
                    field.bounds.span(values)
                }));
                values[field.position] = 1;
            }
            run.values.clone_from(&list);
        }
        if self.repeats_words(field) {
            self.words.push((&field.notation, list));
        }
    }
}

impl Length {
    /// `id` is the variable of the length's field.
    fn count(&self, id: usize) -> Expr {
        match self {
            Self::Given(count) => count.clone(),
            Self::Free(_) => Expr::Variable(id),
        }
    }
}

/// Makes the values distinct or sorted, as the field asks, and keeps how they compare.
fn arrange(field: &Field, span: Span, values: &mut [i128]) -> Option<()> {
    if field.is_sorted {
        values.sort_unstable();
    }
    if !field.is_distinct {
        return Some(());
    }
    (values.len() as i128 <= span.count()).then_some(())?;
    let mut order = Vec::from_iter(values.iter().copied().zip(0..));
    order.sort_unstable();
    let mut free = Span {
        low: span.low,
        high: span.high + 1 - values.len() as i128,
    };
    for (value, index) in order {
        values[index] = free.nearest(value);
        free = Span {
            low: values[index] + 1,
            high: free.high + 1,
        };
    }
    Some(())
}

/// Turns each bracket that could not otherwise be matched. An opening bracket is 0.
fn balance(brackets: &mut [i128]) -> Option<()> {
    let (count, mut depth) = (brackets.len(), 0);
    for (index, bracket) in brackets.iter_mut().enumerate() {
        let closes = depth > 0 && (*bracket > 0 || depth >= count - index);
        *bracket = closes.into();
        depth = if closes { depth - 1 } else { depth + 1 };
    }
    (depth == 0).then_some(())
}
