//! Chooses lengths by the size, and keeps single values within their rules and sums.

use super::{Aim, Obstacle, Resort, Writer, Written, impossible};
use crate::shape::choices::narrowed;
use crate::shape::expr::{Id, Span};
use crate::shape::syntax::{Field, Sum};
use crate::shape::{InputRecipe, Lengths, Style};

impl Writer<'_, '_> {
    /// Only a recipe sets a size that is no length.
    pub(super) fn is_sized(&self, id: Id) -> bool {
        self.shape.is_size(id) && matches!(self.request.aim, Aim::Recipe(_))
    }

    pub(super) fn length(&mut self, field: &Field, wished: Option<i128>) -> Written<i128> {
        let (id, mut span) = (field.id, self.span(field)?);
        for &(_, ceiling) in self
            .request
            .ceilings
            .iter()
            .filter(|(count, _)| *count == id)
        {
            span.high = span.nearest(ceiling);
        }
        let wanted = match (wished, self.resort) {
            (Some(wished), _) => wished,
            (_, Resort::Lean) if !self.is_sized(id) => span.low,
            (_, Resort::Longer(extra)) => span.nearest(self.aimed_length(id, span)) + extra,
            _ if self.redraws > 0 => {
                let high = span.nearest(self.aimed_length(id, span) + self.redraws as i128);
                self.request.random.within(Span { high, ..span })
            }
            _ => self.aimed_length(id, span),
        };
        self.settle(field, span, wanted)
    }

    fn aimed_length(&mut self, id: Id, span: Span) -> i128 {
        let counts_tests = self
            .shape
            .tests
            .as_ref()
            .is_some_and(|tests| tests.count == id);
        let (is_counted, is_size) = (self.is_counted(), self.shape.is_size(id));
        let up_to = |longest| Span {
            high: span.nearest(longest),
            ..span
        };
        let random = &mut self.request.random;
        match self.request.aim {
            Aim::Recipe(recipe) => self.length_by_recipe(id, span, recipe),
            Aim::Corner { .. } if counts_tests && random.coin() => 1,
            Aim::Corner { longest, .. } if is_size && !counts_tests && random.coin() => longest,
            Aim::Corner { longest, kinds } => random.corner(up_to(longest), kinds),
            _ if counts_tests => 1,
            Aim::Small { longest, .. } => {
                let span = up_to(longest.max(span.low + 1));
                random.within(span).max(random.within(span))
            }
            Aim::Counted { lengths, .. } if is_counted => {
                let options = up_to(span.low.max(1) + lengths - 1).count();
                span.low + self.request.odometer.choose(options)
            }
            Aim::Counted { .. } => span.low,
        }
    }

    fn length_by_recipe(&mut self, id: Id, span: Span, recipe: InputRecipe) -> i128 {
        let (variables, size) = (&self.shape.variables, i128::from(recipe.size));
        let in_proportion = self
            .shape
            .in_proportion(id, recipe.size)
            .unwrap_or(span.high);
        let counts_tests = variables.all[id].counts_tests && !self.shape.is_size(id);
        let has_many_tests = recipe.style == Some(Style::ManyTests);
        let (is_size, style) = (self.shape.is_size(id), recipe.style);
        // Extra edges would be shortcuts, and take away what makes a path hard.
        let tree = (variables.all[id].edges_of_tree.as_ref())
            .filter(|_| style.is_some_and(|style| style.is_of_graphs() && style != Style::Dense));
        match recipe.lengths {
            Lengths::Random if is_size && self.blocks.is_empty() => size,
            // Even the smallest inputs need a few tests, queries or edges.
            Lengths::Random => {
                let reach = match is_size {
                    true => size,
                    false if counts_tests => 4,
                    false if self.shape.grows() => {
                        in_proportion.clamp(size.min(8) + 2, 4 * size + 4)
                    }
                    false => 10,
                };
                let high = span.nearest(reach.max(span.low + i128::from(!is_size)));
                let drawn = self.request.random.within(Span { high, ..span });
                if self.request.random.below(4) == 0 {
                    high
                } else {
                    drawn
                }
            }
            _ if has_many_tests && counts_tests => in_proportion,
            _ if has_many_tests => span.low,
            _ if counts_tests => 1,
            _ if is_size => size,
            Lengths::Least => span.low,
            Lengths::Most => span.high,
            Lengths::InProportion => {
                tree.map_or(in_proportion, |edges| edges.value(&self.choices.values))
            }
        }
    }

    /// The values that the field's rules allow, within its share of each sum.
    pub(super) fn span(&mut self, field: &Field) -> Written<Span> {
        let id = field.id;
        let mut span = self.choices.span(id).ok_or_else(|| impossible(field))?;
        if self.choices.is_past() {
            return Ok(span);
        }
        for sum in &self.shape.variables.all[id].sums {
            let (left, repeats) = (self.left_of(sum), self.repeats_left(sum.depth));
            // A draft may be uneven, so long as the later repeats keep room for their least.
            let share = match self.draft {
                Some(_) => left.saturating_sub(
                    sum.term
                        .value(&self.shape.variables.least)
                        .saturating_mul(repeats - 1),
                ),
                None => left / repeats,
            };
            let values = &mut self.choices.values;
            for later in sum.term.variables().into_iter().filter(|&other| other > id) {
                values[later] = self.shape.variables.least[later];
            }
            let fits = |value| {
                values[id] = value;
                sum.term.value(values) <= share
            };
            span = narrowed(span, fits).unwrap_or(Span {
                high: span.low,
                ..span
            });
        }
        Ok(span)
    }

    pub(super) fn settle(&mut self, field: &Field, span: Span, wanted: i128) -> Written<i128> {
        let value =
            (self.choices.settle(field.id, span, wanted)).ok_or_else(|| self.broken_rule(field))?;
        for sum in &self.shape.variables.all[field.id].ends_terms {
            let term = sum.term.value(&self.choices.values);
            if term > self.left_of(sum) && !self.choices.is_past() {
                return Err(Obstacle::Impossible(sum.place.clone()));
            }
            self.choices.values[sum.total] = self.choices.values[sum.total].saturating_add(term);
        }
        Ok(value)
    }

    /// Blames the last rule on the field's values, or else the field.
    pub(super) fn broken_rule(&self, field: &Field) -> Obstacle {
        match self.shape.variables.all[field.element].conditions.last() {
            Some(condition) => Obstacle::Impossible(condition.place.clone()),
            None => impossible(field),
        }
    }

    fn left_of(&self, sum: &Sum) -> i128 {
        sum.bound
            .value(&self.choices.values)
            .saturating_sub(self.choices.values[sum.total])
    }
}
