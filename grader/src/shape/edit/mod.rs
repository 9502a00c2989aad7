//! Changes an input. Each change only drafts values, and the generator makes them fit.

mod cut;
mod mutate;
mod shrink;

use std::ops::RangeInclusive;

use super::read::{FittedInput, MatchedField};
use super::syntax::Length;
use super::variables::Use;
use cut::drafted;

/// A whole number of an input that is in no list.
#[derive(Clone, Debug)]
pub struct Number {
    pub value: i128,
    /// Its bounds, given the values before it.
    pub range: RangeInclusive<i128>,
    pub is_length: bool,
    cell: usize,
}

impl<'a> FittedInput<'a> {
    pub fn numbers(&self) -> Vec<Number> {
        let is_number = |(_, cell): &(usize, &MatchedField)| {
            cell.field.length.is_none() && !cell.field.notation.is_text()
        };
        let number = |(index, cell): (usize, &MatchedField)| Number {
            value: cell.values[0],
            range: cell.span.low..=cell.span.high,
            is_length: self.is_length(cell),
            cell: index,
        };
        self.cells
            .iter()
            .enumerate()
            .filter(is_number)
            .map(number)
            .collect()
    }

    /// Sets one of this input's [`Self::numbers`] to the nearest legal value.
    pub fn with_number(&self, number: &Number, value: i128) -> Option<Vec<u8>> {
        let mut cells = self.cells.clone();
        let cell = cells.get_mut(number.cell)?;
        cell.values = vec![cell.span.nearest(value)];
        self.shape.repaired(drafted(self, &cells, None), 0)
    }

    /// Repeats what the input holds until it has this size, or the nearest that the shape allows.
    pub fn grown(&self, size: u64) -> Option<Vec<u8>> {
        let (shape, mut cells) = (self.shape, self.cells.clone());
        let (all, size_variable) = (&shape.variables.all, shape.size.as_ref()?);
        let size = size.min(*size_variable.range.end());
        for cell in &mut cells {
            let id = cell.field.id;
            let counts_tests = shape.tests.as_ref().is_some_and(|tests| tests.count == id);
            let is_beside =
                all[id].purpose == Use::Length && all[id].depth <= all[size_variable.id].depth;
            if shape.is_size(id) {
                resize(cell, size as usize)?;
            } else if is_beside && !counts_tests {
                let length = usize::try_from(shape.in_proportion(id, size)?).ok()?;
                resize(cell, length.max(self.length_in(cell)))?;
            }
        }
        shape.repaired(drafted(self, &cells, None), 0)
    }

    fn length_in(&self, cell: &MatchedField<'a>) -> usize {
        match cell.field.length {
            Some(Length::Free(_)) => cell.values.len(),
            None if self.is_length(cell) => usize::try_from(cell.values[0]).unwrap_or_default(),
            _ => 0,
        }
    }

    fn is_length(&self, cell: &MatchedField<'a>) -> bool {
        cell.field.length.is_none()
            && self.shape.variables.all[cell.field.id].purpose == Use::Length
    }
}

/// Sets a number, or the length of a list, whose values are repeated as far as needed.
fn resize(cell: &mut MatchedField, length: usize) -> Option<()> {
    cell.values = match cell.field.length {
        None => vec![length as i128],
        Some(_) if length > super::LARGEST_INPUT => return None,
        Some(_) if cell.values.is_empty() && cell.field.each.is_none() => {
            vec![cell.span.low; length]
        }
        Some(_) => cell.values.iter().copied().cycle().take(length).collect(),
    };
    Some(())
}
