//! What the writer would like a value to be, before the shape has its say.

use super::{Aim, Resort, Writer};
use crate::shape::draft::Run;
use crate::shape::expr::{Id, Span};
use crate::shape::style::{
    Drawing, OF_CORNERS, OF_VALUES, OF_VARIED_VALUES, OF_VARIED_WORDS, OF_WORDS, Style,
};
use crate::shape::syntax::{Edge, Field, Notation};

/// How far from zero the values of an input for a brute force go, unless its lists are longer.
const NARROW: i128 = 10;
/// A word over fewer letters is a row of a grid or the like, and no name.
const LETTERS_OF_NAMES: usize = 10;

impl Writer<'_, '_> {
    /// Once a line has repeated an earlier one, the draft is no guide to it.
    fn drafted_run(&self, id: Id, serial: usize) -> Option<(&Run, usize)> {
        let draft = self.draft.as_ref().filter(|_| self.redraws == 0)?;
        draft.following(self.record.as_ref()?, id, serial)
    }

    pub(super) fn drafted(&self, id: Id) -> Option<i128> {
        let (run, used) = self.drafted_run(id, self.innermost().serial)?;
        Some(run.values[used.checked_rem(run.values.len())?])
    }

    pub(super) fn is_counted(&self) -> bool {
        matches!(self.request.aim, Aim::Counted { .. }) && self.redraws == 0 && self.draft.is_none()
    }

    pub(super) fn form(&mut self, choice: Id, forms: usize) -> usize {
        let form = match self.drafted(choice) {
            Some(form) => form as usize % forms,
            None if self.is_counted() => {
                self.request.odometer.choose(forms as i128) as usize % forms
            }
            None => self.request.random.below(forms),
        };
        let serial = self.innermost().serial;
        if let Some(record) = &mut self.record {
            record.run(choice, serial).values.push(form as i128);
        }
        form
    }

    /// A graph that has grown is made of copies of the drafted one.
    pub(super) fn wished_edges(
        &mut self,
        id: Id,
        serial: usize,
        vertices: usize,
        count: usize,
    ) -> Option<Vec<Edge>> {
        if self.is_counted() {
            let mut end = || self.request.odometer.choose(vertices as i128) as usize;
            return Some((0..count).map(|_| [end(), end()]).collect());
        }
        let (run, _) = self.drafted_run(id, serial)?;
        let offsets = (0..vertices)
            .step_by((*run.values.first()? as usize).max(1))
            .take(count);
        let copies = offsets.flat_map(|offset| {
            run.edges
                .iter()
                .map(move |edge| edge.map(|end| end + offset))
        });
        Some(copies.take(count).collect())
    }

    pub(super) fn repeats_words(&self, field: &Field) -> bool {
        matches!(field.notation, Notation::Letters(_))
            && self.asked_style() == Some(Style::Repeating)
    }

    /// The drafted values, or an earlier word.
    pub(super) fn wished_list(&mut self, field: &Field, serial: usize) -> Option<Vec<i128>> {
        if let Some((run, _)) = self.drafted_run(field.id, serial) {
            let copy = (self.draft.as_ref().zip(self.record.as_ref()))
                .map_or(0, |(draft, record)| draft.copy_at(record, field.id));
            return Some(renamed(field, run.values.clone(), copy));
        } else if !self.repeats_words(field)
            || self.words.is_empty()
            || self.request.random.one_in(8)
        {
            return None;
        }
        let (notation, word) = &self.words[self.request.random.below(self.words.len())];
        (**notation == field.notation).then(|| word.clone())
    }

    /// A wished list that is too short is repeated.
    pub(super) fn wanted_list(
        &mut self,
        field: &Field,
        drawing: Drawing,
        count: usize,
        wished: Option<Vec<i128>>,
    ) -> Vec<i128> {
        if let Some(wished) = wished.filter(|wished| !wished.is_empty()) {
            return wished.into_iter().cycle().take(count).collect();
        }
        let span = self.window(field, field.bounds.span(&self.choices.values), count);
        if field.varies() || self.is_counted() {
            let at = |index| {
                let values = &mut self.choices.values;
                if field.length.is_some() {
                    values[field.position] = index as i128 + 1;
                }
                let span = field.bounds.span(values);
                self.drawn(field, drawing, span, index, count)
            };
            return (0..count).map(at).collect();
        }
        let random = &mut self.request.random;
        let mut values = match field.is_distinct {
            _ if span.count() == 0 => vec![0; count],
            true if span.count() >= count as i128 => drawing.distinct(span, count, random),
            _ => drawing.list(span, count, random),
        };
        if field.special.is_some() {
            (values.iter_mut())
                .for_each(|value| *value = self.special(field, drawing).unwrap_or(*value));
        } else if let (Notation::Long(_), Some(first)) = (&field.notation, values.first_mut())
            && drawing.style == Style::Uniform
            && random.coin()
        {
            *first = span.low;
        }
        values
    }

    pub(super) fn wanted_single(&mut self, field: &Field, drawing: Drawing, span: Span) -> i128 {
        let block = self.innermost();
        if let Some(wished) = self.weight.take().or_else(|| self.drafted(field.id)) {
            return wished;
        }
        let is_alone = self.blocks.len() <= usize::from(self.shape.tests.is_some());
        match self.request.aim {
            Aim::Corner { kinds, .. } if is_alone && self.redraws == 0 => {
                self.request.random.corner(span, kinds)
            }
            _ => self.drawn(field, drawing, span, block.index, block.count),
        }
    }

    fn drawn(
        &mut self,
        field: &Field,
        drawing: Drawing,
        span: Span,
        index: usize,
        count: usize,
    ) -> i128 {
        let window = self.window(field, span, count);
        match self.request.aim {
            _ if span.count() == 0 => span.low,
            Aim::Counted { lengths, values } if self.is_counted() => {
                // A position may be anywhere in its list, and a number by itself has room to grow.
                let options = match field.is_distinct || field.bounds.high.constant().is_none() {
                    true => values.max(lengths + 1),
                    false if field.length.is_none() && count == 1 => values + lengths - 1,
                    false => values,
                };
                let options = options.min(span.count());
                let first = span.nearest((1 - options) / 2).min(span.high + 1 - options);
                first + self.request.odometer.choose(options)
            }
            _ if self.redraws > 0 => self.request.random.within(window),
            _ => (self.special(field, drawing))
                .unwrap_or_else(|| drawing.value(window, index, count, &mut self.request.random)),
        }
    }

    /// The `-1` of `-1 or 1..n` would otherwise be as rare as any other value.
    fn special(&mut self, field: &Field, drawing: Drawing) -> Option<i128> {
        let special = field
            .special
            .as_ref()
            .filter(|_| !matches!(drawing.style, Style::Lowest | Style::Highest))?;
        self.request
            .random
            .one_in(4)
            .then(|| special.value(&self.choices.values))
    }

    /// The part of a span that the aim draws from. It widens as a line keeps repeating earlier ones.
    pub(super) fn window(&self, field: &Field, span: Span, count: usize) -> Span {
        let longest = match self.request.aim {
            _ if field.notation.is_text() || span.count() == 0 => return span,
            Aim::Small {
                longest,
                is_wide: false,
            } => longest,
            Aim::Counted { lengths, .. } => lengths,
            _ => return span,
        };
        let reach = NARROW.max(longest).max(count as i128) * 10_i128.pow(field.notation.places());
        span.around(0, reach.saturating_mul(1 << (self.redraws / 2).min(64)))
    }

    pub(super) fn drawing(&mut self, field: &Field) -> Drawing {
        let is_word = matches!(field.notation, Notation::Letters(_)) && field.length.is_some();
        let style = match self.asked_style() {
            Some(Style::Widest) if self.shape.variables.all[field.id].is_lower_end => Style::Lowest,
            Some(Style::Widest) if field.bounds.low.variables().is_empty() => Style::Uniform,
            Some(Style::Widest) => Style::Widest,
            Some(Style::Highest) => Style::Highest,
            // A window as long as its whole list is as easy as one of a single value.
            Some(Style::Full) if self.shape.is_parameter(field.id) => {
                match field.bounds.high.variables().is_empty() {
                    true => Style::Highest,
                    false => Style::Full,
                }
            }
            _ if is_word => self.style(&OF_WORDS, &OF_VARIED_WORDS),
            _ => self.style(&OF_VALUES, &OF_VARIED_VALUES),
        };
        let reach = self.request.random.below(10) + 1;
        Drawing {
            style,
            few: self.request.random.below(reach) as i128 + 1,
        }
    }

    pub(super) fn asked_style(&self) -> Option<Style> {
        match (self.resort, self.request.aim) {
            _ if self.redraws > 0 => Some(Style::Uniform),
            (Resort::Style(style), _) => Some(style),
            (_, Aim::Recipe(recipe)) => recipe.style,
            _ => None,
        }
    }

    /// When no style was asked for, the choice favours the two styles that give the most variety.
    pub(super) fn style(&mut self, usual: &[Style], varied: &[Style]) -> Style {
        let asked = self.asked_style();
        let is_varied = !matches!(self.request.aim, Aim::Recipe(_)) && !varied.is_empty();
        let is_corner = matches!(self.request.aim, Aim::Corner { .. }) && usual == OF_VALUES;
        let random = &mut self.request.random;
        match asked {
            Some(style) if usual.contains(&style) || varied.contains(&style) => style,
            Some(_) => Style::Uniform,
            None if is_corner && random.coin() => random.pick(&OF_CORNERS),
            None if is_varied && random.one_in(4) => random.pick(varied),
            None => match random.below(5) {
                0 => Style::Uniform,
                1 | 2 => [Style::Few, Style::TwoLetters]
                    .into_iter()
                    .find(|style| usual.contains(style))
                    .unwrap_or(Style::Uniform),
                _ => random.pick(usual),
            },
        }
    }
}

/// Each copy of an input gets names of its own. Those that were the same within a copy still are.
fn renamed(field: &Field, mut word: Vec<i128>, mut copy: usize) -> Vec<i128> {
    if let Notation::Letters(letters) = &field.notation
        && letters.len() >= LETTERS_OF_NAMES
    {
        for letter in &mut word {
            *letter = (*letter + copy as i128) % letters.len() as i128;
            copy /= letters.len();
        }
    }
    word
}
