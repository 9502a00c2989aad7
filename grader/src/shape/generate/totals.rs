//! Brings a total within its rules, by changing the values that it is taken over. Those are
//! already written, so they are changed in the record, from which the input is written again.

use super::{Obstacle, Writer, Written};
use crate::shape::conditions::Condition;
use crate::shape::draft::Run;
use crate::shape::expr::{Span, TotalKind};
use crate::shape::syntax::Total;

struct Slot {
    value: i128,
    span: Span,
}

impl Writer<'_, '_> {
    /// The total is over its field's runs from `first_run` on.
    pub(super) fn total(&mut self, total: &Total, first_run: usize) -> Written {
        let impossible = || Obstacle::Impossible(total.place.clone());
        let runs = self
            .record
            .iter()
            .flat_map(|record| &record.runs[total.field.id][first_run..]);
        let mut slots = Vec::from_iter(runs.flat_map(|run| slots(run, total.field.is_distinct)));
        let actual = total.of(
            slots.iter().map(|slot| slot.value),
            &mut self.choices.values,
        );
        let possible = match total.kind {
            TotalKind::Count => Span {
                low: 0,
                high: slots.len() as i128,
            },
            kind => Span {
                low: kind.of(slots.iter().map(|slot| slot.span.low)),
                high: kind.of(slots.iter().map(|slot| slot.span.high)),
            },
        };
        let span = self
            .choices
            .span_within(total.id, possible)
            .ok_or_else(impossible)?;
        let target = self
            .choices
            .settle(total.id, span, actual)
            .ok_or_else(impossible)?;
        if target == actual {
            return Ok(());
        }
        let mut order = Vec::from_iter(slots.iter_mut());
        self.request.random.shuffle(&mut order);
        if total.field.is_ordered() {
            // The values that are nearest to where they are going move first, so none passes another.
            order.sort_by_key(|slot| slot.value * (actual - target).signum());
        }
        match total.kind {
            TotalKind::Sum => move_sum(&mut order, target - actual),
            TotalKind::Min => move_extreme(&mut order, target, i128::max),
            TotalKind::Max => move_extreme(&mut order, target, i128::min),
            TotalKind::Count => self.move_count(total, &mut order, target - actual),
        }
        let runs = self
            .record
            .iter_mut()
            .flat_map(|record| &mut record.runs[total.field.id][first_run..]);
        for (value, slot) in runs.flat_map(|run| &mut run.values).zip(slots) {
            *value = slot.value;
        }
        self.mended.push(total.place.clone());
        Ok(())
    }

    /// At first only the changes that leave the field's other counts as they are get made.
    fn move_count(&mut self, total: &Total, slots: &mut [&mut Slot], change: i128) {
        let id = total.field.element;
        let test = if change > 0 {
            total.term.clone()
        } else {
            total.term.clone().negated()
        };
        let goal = [Condition::new(test, &total.place)];
        let terms = self.shape.variables.all[id].terms.iter();
        let others =
            Vec::from_iter(terms.filter(|&term| *term != total.term && term.parts().len() > 1));
        let (mut left, latest) = (change.abs(), self.choices.values[id]);
        for others in [&others[..], &[]] {
            if others.is_empty() && self.request.is_halfway {
                left -= left / 2;
            }
            for slot in slots.iter_mut() {
                self.choices.values[id] = slot.value;
                if left == 0 || goal[0].holds(&mut self.choices.values) {
                    continue;
                }
                let before =
                    Vec::from_iter(others.iter().map(|term| term.value(&self.choices.values)));
                self.choices.allow_another_value();
                let start = self.request.random.within(slot.span);
                let found = self.choices.meeting(&goal, id, slot.span, start, |values| {
                    others
                        .iter()
                        .map(|term| term.value(values))
                        .eq(before.iter().copied())
                });
                if let Some(value) = found {
                    (slot.value, left) = (value, left - 1);
                }
            }
        }
        self.choices.values[id] = latest;
    }
}

/// A distinct value must leave room for those below it and above it.
fn slots(run: &Run, is_distinct: bool) -> Vec<Slot> {
    let pairs = run.values.iter().zip(&run.spans);
    // A matrix's diagonal may lie outside the bounds, and then stays as it is.
    let slot = |(&value, &span): (&i128, &Span)| Slot {
        value,
        span: if span.contains(value) {
            span
        } else {
            Span::only(value)
        },
    };
    let mut slots = Vec::from_iter(pairs.map(slot));
    if is_distinct {
        let mut ranked = Vec::from_iter(slots.iter_mut());
        ranked.sort_unstable_by_key(|slot| slot.value);
        let last = ranked.len() as i128 - 1;
        for (rank, slot) in (0..).zip(ranked) {
            slot.span.low = slot.value.min(slot.span.low + rank);
            slot.span.high = slot.value.max(slot.span.high - (last - rank));
        }
    }
    slots
}

/// Each value moves by the same share of its room, so the list keeps its look.
fn move_sum(slots: &mut [&mut Slot], change: i128) {
    let room = |slot: &Slot| match change > 0 {
        true => slot.span.high - slot.value,
        false => slot.value - slot.span.low,
    };
    let (mut left, all_room) = (
        change.abs(),
        slots.iter().map(|slot| room(slot)).sum::<i128>(),
    );
    // Low bits are dropped where the products would overflow, and each share is still too small.
    let dropped = (all_room.ilog2() + 1).saturating_sub(60);
    let (moved, whole) = (
        left >> dropped,
        (all_room >> dropped) + i128::from(dropped > 0),
    );
    for slot in slots.iter_mut() {
        let step = room(slot) * moved / whole;
        slot.value += step * change.signum();
        left -= step;
    }
    while left > 0 {
        let movable = slots.iter().filter(|slot| room(slot) > 0).count() as i128;
        let share = (left / movable).max(1);
        for slot in slots.iter_mut() {
            let step = share.min(room(slot)).min(left);
            slot.value += step * change.signum();
            left -= step;
        }
    }
}

/// `limit` keeps a value from passing the target.
fn move_extreme(slots: &mut [&mut Slot], target: i128, limit: fn(i128, i128) -> i128) {
    for slot in slots.iter_mut() {
        slot.value = limit(slot.value, target);
    }
    if slots.iter().all(|slot| slot.value != target)
        && let Some(slot) = slots.iter_mut().find(|slot| slot.span.contains(target))
    {
        slot.value = target;
    }
}
