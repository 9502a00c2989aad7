//! Changes an input. Each change only drafts values, and the generator makes them fit.

mod cut;
mod mutate;
mod shrink;

use std::ops::RangeInclusive;

use super::read::{FittedInput, MatchedField};
use super::syntax::Length;
use super::variables::{Use, Variables};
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

    /// As many whole copies of the input as fit in this size and within the shape's bounds, so
    /// that a structure in the input holds all through. `None` if not even two fit.
    pub fn grown(&self, size: u64) -> Option<Vec<u8>> {
        let (shape, mut cells) = (self.shape, self.cells.clone());
        let Variables { all, greatest, .. } = &shape.variables;
        let size_id = shape.size.as_ref()?.id;
        let depth = all[size_id].depth;
        let is_multiplied = |cell: &MatchedField<'a>| {
            let id = cell.field.id;
            let counts_tests = shape.tests.as_ref().is_some_and(|tests| tests.count == id);
            // A length with a far lower bound than the size would keep all the others short.
            let is_beside =
                all[id].depth <= depth && !counts_tests && greatest[id] >= greatest[size_id] / 10;
            (shape.is_size(id) || is_beside) && self.length_in(cell) > 0
        };
        let room = |cell: &MatchedField<'a>| {
            greatest[cell.field.id].min(size.into()) as usize / self.length_in(cell)
        };
        let copies = self
            .cells
            .iter()
            .filter(|cell| is_multiplied(cell))
            .map(room)
            .min();
        let copies = copies.filter(|&copies| copies > 1)?;
        for cell in cells.iter_mut().filter(|cell| is_multiplied(cell)) {
            resize(cell, copies * self.length_in(cell))?;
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
