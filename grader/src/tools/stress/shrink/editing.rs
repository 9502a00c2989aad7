//! Shrinks by dropping items and lowering numbers, as far as the validator allows.

use anyhow::Result;

use super::Shrinker;
use crate::base::streams::Captured;
use crate::os::Worker;
use crate::tools::stress::Failure;
use crate::tools::stress::edits::{Input, List, TokenPosition, lower_values};

pub const LARGEST_EDITED: u64 = 16 << 20;

impl Shrinker<'_> {
    pub(super) fn editable(&self) -> Result<Option<Input>> {
        if !self.setup.inputs.has_validator() || self.best.input.len() > LARGEST_EDITED {
            return Ok(None);
        }
        let text = String::from_utf8(self.best.input.content().head(usize::MAX)?);
        Ok(text.ok().map(|text| Input::parse(&text)))
    }

    /// Goes on until no edit helps, since dropping items and lowering numbers can each make way for
    /// the other.
    pub(super) fn by_editing(&mut self) -> Result<()> {
        let Some(input) = &mut self.editable()? else {
            return Ok(());
        };
        loop {
            let before = input.clone();
            self.drop_items(input)?;
            for places in input.number_groups() {
                if self.has_time() {
                    self.lower(input, &places)?;
                }
            }
            if *input == before {
                return Ok(());
            }
        }
    }

    /// Drops halves of every list, and turns to finer parts only when that gains nothing.
    fn drop_items(&mut self, input: &mut Input) -> Result<()> {
        let (mut lists, mut parts) = (input.lists(), 2);
        while self.has_time() && lists.iter().any(|list| list.length >= parts / 2) {
            let mut has_gained = false;
            let mut index = 0;
            while index < lists.len() && self.has_time() {
                if self.drop_parts(input, &lists[index], parts)? {
                    (lists, has_gained) = (input.lists(), true);
                    // Coarse cuts are cheap, so the remaining lists get their coarse cuts first.
                    if parts == 2 {
                        break;
                    }
                }
                index += 1;
            }
            parts = if has_gained {
                (parts / 2).max(2)
            } else {
                parts * 2
            };
        }
        Ok(())
    }

    /// Returns whether any part could be dropped.
    fn drop_parts(&mut self, input: &mut Input, list: &List, parts: usize) -> Result<bool> {
        let parts = list.parts(parts);
        let mut untried = &parts[..];
        while let Some(index) = self.apply_first(input, untried, |input, part| {
            input.without(list, part.clone())
        })? {
            untried = &untried[index + 1..];
        }
        Ok(untried.len() < parts.len())
    }

    /// Closes in on the least value that still fails.
    fn lower(&mut self, input: &mut Input, places: &[TokenPosition]) -> Result<()> {
        let mut values = input.number(places[0]).map_or_else(Vec::new, lower_values);
        let mut too_low = -1;
        while let Some(index) = self.apply_first(input, &values, |input, &value| {
            input.with_number(places, value)
        })? {
            too_low = values[..index].last().map_or(too_low, |value| value.abs());
            values = lower_values(values[index]);
            values.retain(|value| value.abs() > too_low);
        }
        Ok(())
    }

    /// Applies the first edit that leaves the input valid and failing, and returns its index.
    fn apply_first<E: Sync>(
        &mut self,
        input: &mut Input,
        edits: &[E],
        apply: impl Fn(&Input, &E) -> Input + Sync,
    ) -> Result<Option<usize>> {
        let found = self.take_first(edits.len(), |this, worker, index| {
            this.try_text(worker, apply(input, &edits[index]).text().as_bytes())
        })?;
        if let Some(index) = found {
            *input = apply(input, &edits[index]);
            self.best.is_edited = true;
        }
        Ok(found)
    }

    pub(super) fn try_text(&self, worker: &mut dyn Worker, text: &[u8]) -> Result<Option<Failure>> {
        self.unless_useless(self.setup.inputs.captured(text)?, |edited| {
            self.try_edited(worker, edited)
        })
    }

    fn try_edited(&self, worker: &mut dyn Worker, input: Captured) -> Result<Option<Failure>> {
        let Self { setup, best, .. } = self;
        match setup.inputs.objection(worker, &input) {
            Ok(Some(_)) => Ok(None),
            // Validators often miss a rule, so the reference and the checker may rule an input out
            // too.
            Ok(None) => (self.repeated_on(worker, input, &best.origin))
                .or_else(|_| setup.engine.pool.cancel.check().map(|()| None)),
            Err(error) => {
                setup.engine.pool.cancel.check()?;
                let path = setup.keep_input(&input)?;
                Err(error.context(format!("on the edited input in {path}")))
            }
        }
    }
}
