//! Chooses lengths by the size, and keeps single values within their rules and sums.

use super::{Obstacle, Writer, Written, impossible};
use crate::shape::expr::Span;
use crate::shape::syntax::{Field, Sum};
use crate::shape::variables::narrowed;
use crate::shape::{Lengths, Style};

impl Writer<'_> {
    pub(super) fn length(&mut self, field: &Field) -> Written<i128> {
        let (id, span) = (field.id, self.span(field)?);
        let variables = &self.shape.variables;
        let (size, most) = (
            i128::from(self.origin.size),
            self.shape.sizes().map_or(0, |sizes| *sizes.end()),
        );
        let in_proportion = match most {
            0 => span.high,
            most => {
                variables.greatest[id]
                    .saturating_mul(size)
                    .saturating_add(i128::from(most / 2))
                    / i128::from(most)
            }
        };
        let counts_tests = variables.all[id].counts_tests && !self.shape.is_size(id);
        let has_many_tests = self.origin.style == Some(Style::ManyTests);
        let (is_size, style) = (self.shape.is_size(id), self.origin.style);
        // Extra edges would be shortcuts, and take away what makes a path hard.
        let tree = (variables.all[id].edges_of_tree.as_ref())
            .filter(|_| style.is_some_and(|style| style.is_of_graphs() && style != Style::Dense));
        let wanted = match self.origin.lengths {
            _ if self.is_lean && !is_size => span.low,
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
                let drawn = self.random.within(Span { high, ..span });
                if self.random.below(4) == 0 {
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
        };
        self.settle(field, span, wanted)
    }

    /// The values that the field's rules allow, within its share of each sum.
    pub(super) fn span(&mut self, field: &Field) -> Written<Span> {
        let id = field.id;
        let mut span = self.choices.span(id).ok_or_else(|| impossible(field))?;
        if self.choices.is_past() {
            return Ok(span);
        }
        for sum in &self.shape.variables.all[id].sums {
            let share = self.left_of(sum) / self.repeats_left(sum.depth);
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
        let excluded = field
            .excluded
            .as_ref()
            .map(|excluded| excluded.value(&self.choices.values));
        let wanted = match span.nearest(wanted) {
            wanted if Some(wanted) != excluded => wanted,
            wanted if wanted < span.high => wanted + 1,
            wanted => wanted - 1,
        };
        let value = self
            .choices
            .settle(field.id, span, wanted)
            .filter(|&value| Some(value) != excluded)
            .ok_or_else(|| impossible(field))?;
        for sum in &self.shape.variables.all[field.id].ends_terms {
            let term = sum.term.value(&self.choices.values);
            if term > self.left_of(sum) && !self.choices.is_past() {
                return Err(Obstacle::Impossible(sum.place.clone()));
            }
            self.choices.values[sum.total] = self.choices.values[sum.total].saturating_add(term);
        }
        Ok(value)
    }

    fn left_of(&self, sum: &Sum) -> i128 {
        sum.bound
            .value(&self.choices.values)
            .saturating_sub(self.choices.values[sum.total])
    }
}
