//! The ways in which an input might be made smaller, boldest first.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cut::{Cut, drafted};
use crate::shape::expr::Id;
use crate::shape::read::{FittedInput, MatchedField};

#[derive(Clone)]
pub enum Edit {
    Cut(Cut),
    /// Replaces each value by its rank, which keeps every order and equality.
    Rank(Option<Id>),
    Halve(Option<Id>),
    /// Gives some of a field's values, counted through the whole input, the simplest value.
    Flatten(Id, Range<usize>),
    /// Changes a value wherever it stands, which keeps equal values equal.
    Replace {
        from: i128,
        to: i128,
    },
    Set {
        cell: usize,
        index: usize,
        to: i128,
    },
}

/// Every edit that is kept lowers the input's weight, so shrinking ends.
#[derive(PartialEq, PartialOrd)]
struct Weight {
    words: usize,
    magnitude: u128,
}

impl Edit {
    pub fn is_cut(&self) -> bool {
        matches!(self, Self::Cut(_))
    }
}

impl<'a> FittedInput<'a> {
    pub fn edits(&self) -> impl Iterator<Item = Edit> + '_ {
        let cuts = (self.cells.iter().enumerate()).flat_map(|(cell_index, cell)| {
            let cut = move |positions: Range<usize>| {
                [true, false].map(|renumbers| {
                    Edit::Cut(Cut {
                        cell: cell_index,
                        positions: positions.clone(),
                        renumbers,
                    })
                })
            };
            pieces(self.length_in(cell)).flat_map(cut)
        });
        let fields = BTreeSet::from_iter(self.plain_cells().map(|(_, cell)| cell.field.id));
        let scopes = [None]
            .into_iter()
            .chain(fields.clone().into_iter().map(Some));
        let flattenings = fields.into_iter().flat_map(|id| {
            let cells = self.plain_cells().filter(|(_, cell)| cell.field.id == id);
            pieces(cells.map(|(_, cell)| cell.values.len()).sum())
                .map(move |piece| Edit::Flatten(id, piece))
        });
        let replacements = self.each_value().flat_map(|(cell, _, index)| {
            let from = cell.values[index];
            lowerings(from, cell.simplest()).map(move |to| Edit::Replace { from, to })
        });
        let settings = self.each_value().flat_map(|(cell, cell_index, index)| {
            lowerings(cell.values[index], cell.simplest()).map(move |to| Edit::Set {
                cell: cell_index,
                index,
                to,
            })
        });
        let scalings = scopes.flat_map(|scope| [Edit::Rank(scope), Edit::Halve(scope)]);
        cuts.chain(scalings)
            .chain(flattenings)
            .chain(replacements)
            .chain(settings)
    }

    /// `None` if the result cannot be made to fit the shape, or is no smaller.
    pub fn edited(&self, edit: &Edit) -> Option<FittedInput<'a>> {
        let mut cells = self.cells.clone();
        let chosen = |scope: Option<Id>| {
            (self.plain_cells()).filter(move |(_, cell)| scope.is_none_or(|id| cell.field.id == id))
        };
        let mut change = |scope, new: &mut dyn FnMut(&MatchedField, i128) -> i128| {
            for (cell_index, cell) in chosen(scope) {
                cells[cell_index].values =
                    cell.values.iter().map(|&value| new(cell, value)).collect();
            }
        };
        let mut cut = None;
        match *edit {
            Edit::Cut(ref wanted) => cut = Some(wanted),
            Edit::Rank(scope) => {
                let values = chosen(scope).flat_map(|(_, cell)| cell.values.iter().copied());
                let sorted = Vec::from_iter(BTreeSet::from_iter(values));
                let rank = |value: i128| sorted.partition_point(|&other| other < value) as i128;
                change(scope, &mut |cell, value| {
                    cell.simplest() + rank(value) - rank(cell.simplest())
                });
            }
            Edit::Halve(scope) => change(scope, &mut |cell, value| {
                cell.simplest() + (value - cell.simplest()) / 2
            }),
            Edit::Flatten(id, ref piece) => {
                let mut positions = 0..;
                change(Some(id), &mut |cell, value| match positions
                    .next()
                    .is_some_and(|at| piece.contains(&at))
                {
                    true => cell.simplest(),
                    false => value,
                });
            }
            Edit::Replace { from, to } => {
                change(None, &mut |_, value| if value == from { to } else { value })
            }
            Edit::Set { cell, index, to } => cells[cell].values[index] = to,
        }
        let edited = self
            .shape
            .read(self.shape.repaired(drafted(self, &cells, cut), 0)?)
            .ok()?;
        (edited.weight() < self.weight()).then_some(edited)
    }

    fn weight(&self) -> Weight {
        let values = || self.cells.iter().flat_map(|cell| &cell.values);
        Weight {
            words: values().count()
                + self
                    .text
                    .split(u8::is_ascii_whitespace)
                    .filter(|word| !word.is_empty())
                    .count(),
            magnitude: values().map(|value| value.unsigned_abs()).sum(),
        }
    }

    /// The cells that hold values, rather than the length of something else.
    fn plain_cells(&self) -> impl Iterator<Item = (usize, &MatchedField<'a>)> {
        (self.cells.iter().enumerate())
            .filter(|(_, cell)| !self.is_length(cell) && cell.field.each.is_none())
    }

    fn each_value(&self) -> impl Iterator<Item = (&MatchedField<'a>, usize, usize)> {
        self.plain_cells().flat_map(|(cell_index, cell)| {
            (0..cell.values.len()).map(move |index| (cell, cell_index, index))
        })
    }
}

/// The whole, all but one at either end, then halves, quarters and so on, each from the end.
fn pieces(length: usize) -> impl Iterator<Item = Range<usize>> {
    let halve = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
    let sizes = std::iter::successors(halve(&length), halve);
    let even = sizes.flat_map(move |size| {
        (0..length.div_ceil(size))
            .rev()
            .map(move |index| index * size..length.min((index + 1) * size))
    });
    let bold = [0..length, 1..length, 0..length.saturating_sub(1)];
    bold.into_iter()
        .filter(|piece| !piece.is_empty())
        .chain(even)
}

/// The simplest values, and then ever smaller steps towards them.
fn lowerings(value: i128, simplest: i128) -> impl Iterator<Item = i128> {
    let distance = value - simplest;
    let near = (0..3)
        .filter(move |&step| step < distance.abs())
        .map(move |step| simplest + step * distance.signum());
    let steps = std::iter::successors(Some(distance / 2), |step| Some(step / 2));
    near.chain(
        steps
            .take_while(|&step| step != 0)
            .map(move |step| value - step),
    )
}
