//! Random changes that keep most of an input's structure.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cut::{Cut, drafted};
use super::resize;
use crate::shape::draft::Draft;
use crate::shape::expr::Span;
use crate::shape::generate::{Aim, Request, Resort};
use crate::shape::read::{FittedInput, MatchedField};
use crate::shape::style::{CORNERS, Drawing, Random, Style};
use crate::shape::variables::Use;

/// Repair may undo a change, so others are tried.
const TRIES: usize = 6;

struct Mutator<'a, 'i> {
    input: &'i FittedInput<'a>,
    cells: Vec<MatchedField<'a>>,
    cut: Option<Cut>,
    longest: usize,
    random: &'i mut Random,
}

impl FittedInput<'_> {
    /// No list grows past `longest`. `None` if no change was found that the shape allows.
    pub fn mutated(&self, seed: u64, longest: u64) -> Option<Vec<u8>> {
        let mut by_field = BTreeMap::<_, Vec<_>>::new();
        for (index, cell) in self.cells.iter().enumerate() {
            by_field.entry(cell.field.id).or_default().push(index);
        }
        let (fields, mut random) = (Vec::from_iter(by_field.into_values()), Random::new(seed));
        (0..TRIES).find_map(|_| {
            let longest = longest.try_into().unwrap_or(usize::MAX);
            let mut mutator = Mutator {
                input: self,
                cells: self.cells.clone(),
                cut: None,
                longest,
                random: &mut random,
            };
            for _ in 0..=mutator.random.below(3) {
                if let Some(cells) = fields
                    .get(mutator.random.below(fields.len()))
                    .filter(|_| mutator.cut.is_none())
                {
                    mutator.change_field(cells);
                }
            }
            let mut draft = drafted(self, &mutator.cells, mutator.cut.as_ref());
            mutator.change_layout(&mut draft);
            self.shape
                .repaired(draft, seed)
                .filter(|text| !has_same_words(text, &self.text))
        })
    }

    /// Draws one field again as a corner, all through the input, and keeps the rest as far as the
    /// shape allows. No length passes `longest`.
    pub fn redrawn(&self, seed: u64, longest: u64) -> Option<Vec<u8>> {
        let mut draft = drafted(self, &self.cells, None);
        let mut fields = Vec::from_iter(draft.runs.iter_mut().filter(|runs| !runs.is_empty()));
        let place = Random::new(!seed).below(fields.len());
        fields.get_mut(place)?.clear();
        let aim = Aim::Corner {
            longest: longest.into(),
            kinds: CORNERS,
        };
        Request::new(self.shape, aim, seed)
            .try_once(Some(draft), Resort::None)
            .ok()
    }
}

impl Mutator<'_, '_> {
    /// `places` are all the cells of one field.
    fn change_field(&mut self, places: &[usize]) {
        let place = self.random.pick(places);
        let cell = &self.cells[place];
        let has_length = self.input.shape.variables.all[cell.field.id].purpose == Use::Length;
        let has_values = cell.field.each.is_none() && !self.input.is_length(cell);
        if has_length && (!has_values || self.random.one_in(3)) {
            self.change_length(place);
        } else if !has_values {
            let (values, random) = (&mut self.cells[place].values, &mut *self.random);
            rearrange(values, random);
        } else if places.len() > 1 && self.random.one_in(4) {
            self.copy_lines(places);
        } else if cell.field.length.is_some() && self.random.one_in(4) {
            self.copy_list(place);
        } else if cell.field.length.is_some() {
            let mut values = cell.values.clone();
            self.change_values(&mut values, place);
            self.cells[place].values = values;
        } else {
            let mut column =
                Vec::from_iter(places.iter().map(|&place| self.cells[place].values[0]));
            self.change_values(&mut column, place);
            for (&place, value) in places.iter().zip(column) {
                self.cells[place].values = vec![value];
            }
        }
    }

    fn change_length(&mut self, place: usize) {
        let old = self.input.length_in(&self.cells[place]);
        if old > 0 && self.random.one_in(3) {
            self.cut = Some(Cut {
                cell: place,
                positions: stretch(old, self.random),
                renumbers: self.random.coin(),
            });
            return;
        }
        let (all, cell) = (&self.input.shape.variables, &mut self.cells[place]);
        let greatest = usize::try_from(all.greatest[cell.field.id]).unwrap_or(usize::MAX);
        let most = self.longest.min(greatest).max(old);
        let any = self.random.below(most) + 1;
        let new = self
            .random
            .pick(&[old.saturating_add(1), old.saturating_mul(2), any, most]);
        resize(cell, new.min(most));
    }

    /// `place` is a cell that has the bounds of these values.
    fn change_values(&mut self, values: &mut [i128], place: usize) {
        if values.len() > 1 && self.random.coin() {
            return rearrange(values, self.random);
        } else if values.is_empty() {
            return;
        }
        let (span, first) = (self.cells[place].span, self.random.below(values.len()));
        let style = self
            .random
            .pick(&[Style::Uniform, Style::Few, Style::Powers, Style::Squares]);
        let (old, step) = (values[first], self.random.pick(&[-2, -1, -1, 1, 1, 2]));
        let other = self.similar_cell(place).values.clone();
        let new = match self.random.below(6) {
            0 | 1 => old.saturating_add(step),
            2 => self.random.pick(&[old / 2, old.saturating_mul(2), -old]),
            3 if !other.is_empty() => self.random.pick(&other),
            4 => self.random.corner(span, CORNERS),
            _ => Drawing { style, few: 3 }.value(span, 0, 1, self.random),
        };
        let new = Span {
            low: i64::MIN.into(),
            high: u64::MAX.into(),
        }
        .nearest(new);
        match self.random.below(6) {
            0 => values
                .iter_mut()
                .filter(|value| **value == old)
                .for_each(|value| *value = new),
            1 => values[first..]
                .iter_mut()
                .for_each(|value| *value += new - old),
            _ => values[first] = new,
        }
    }

    /// A cell whose values mean the same, which may be the cell itself.
    fn similar_cell(&mut self, place: usize) -> &MatchedField<'_> {
        let notation = &self.cells[place].field.notation;
        let is_similar = |other: &usize| {
            let field = self.cells[*other].field;
            field.notation == *notation && field.each.is_none()
        };
        let mut others = (0..8).map(|_| self.random.below(self.cells.len()));
        &self.cells[others.find(is_similar).unwrap_or(place)]
    }

    fn copy_list(&mut self, place: usize) {
        let other = self.similar_cell(place);
        if other.field.length.is_some() {
            self.cells[place].values = other.values.clone();
        }
    }

    /// Copies the cells from one of a field's places on to those from another, as far as they match.
    fn copy_lines(&mut self, places: &[usize]) {
        let (from, to) = (self.random.pick(places), self.random.pick(places));
        let reach = if self.random.coin() {
            from.abs_diff(to)
        } else {
            2 + self.random.below(4)
        };
        for (from, to) in (from..self.cells.len())
            .zip(to..self.cells.len())
            .take(reach)
        {
            let field = self.cells[from].field;
            if field.id != self.cells[to].field.id || field.each.is_some() {
                break;
            }
            self.cells[to].values = self.cells[from].values.clone();
        }
    }

    /// Moves the end of an edge, or changes the form of a line.
    fn change_layout(&mut self, draft: &mut Draft) {
        for (runs, variable) in draft.runs.iter_mut().zip(&self.input.shape.variables.all) {
            let index = self.random.below(runs.len());
            let Some(run) = runs.get_mut(index).filter(|_| self.random.one_in(3)) else {
                continue;
            };
            if !run.edges.is_empty() {
                let edge = self.random.below(run.edges.len());
                run.edges[edge][self.random.below(2)] = self.random.below(run.values[0] as usize);
            } else if variable.purpose == Use::Form {
                let line = self.random.below(run.values.len());
                run.values[line] += 1 + self.random.below(3) as i128;
            }
        }
    }
}

fn rearrange(values: &mut [i128], random: &mut Random) {
    if values.is_empty() {
        return;
    }
    let (part, other) = (stretch(values.len(), random), random.below(values.len()));
    let first = values[part.start];
    match random.below(7) {
        0 => values.swap(part.start, other),
        1 => values[other] = first,
        2 => values[part].fill(first),
        3 => values[part].reverse(),
        4 => values[part].sort_unstable(),
        5 => values.copy_within(part.clone(), other.min(values.len() - part.len())),
        _ => (part.end..values.len()).for_each(|index| values[index] = values[index - part.len()]),
    }
}

/// Some positions in a row, at least one, out of `count`.
fn stretch(count: usize, random: &mut Random) -> Range<usize> {
    let start = random.below(count);
    let most = if random.coin() {
        count - start
    } else {
        (count - start).min(3)
    };
    start..start + 1 + random.below(most)
}

fn has_same_words(left: &[u8], right: &[u8]) -> bool {
    let [left, right] = [left, right].map(|text| {
        text.split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty())
    });
    left.eq(right)
}
