//! Shrinks through the shape, which keeps every input legal.

use anyhow::Result;

use super::Shrinker;
use super::editing::LARGEST_EDITED;
use crate::shape::Shape;

/// Edits are listed this many at a time, since a large input has millions.
const BATCH: usize = 64;

impl Shrinker<'_> {
    /// Goes on until a whole pass gains nothing, since each edit can make way for another.
    pub(super) fn by_shape(&mut self, shape: &Shape) -> Result<()> {
        if self.best.input.len() > LARGEST_EDITED {
            return Ok(());
        }
        // An input that the shape cannot read stays as it is, since an error here would lose the
        // finding.
        let Ok(mut input) = shape.read(self.best.input.content().text_if(true).head(usize::MAX)?)
        else {
            return Ok(());
        };
        let (mut next, mut has_gained) = (0, false);
        while self.has_time() {
            let edits = Vec::from_iter(input.edits().skip(next).take(BATCH));
            if edits.is_empty() && !std::mem::take(&mut has_gained) {
                break;
            }
            let found = self.take_first(edits.len(), |this, worker, index| {
                match input.edited(&edits[index]) {
                    Some(edited) => this.try_text(worker, &edited.text),
                    None => Ok(None),
                }
            })?;
            next = match found.and_then(|index| Some((index, input.edited(&edits[index])?))) {
                Some((index, edited)) => {
                    let is_shorter = edits[index].is_cut();
                    (input, has_gained, self.best.is_edited) = (edited, true, true);
                    // After a cut, the bolder cuts before it are few and may work now.
                    if is_shorter && index + next < BATCH {
                        0
                    } else {
                        next + index
                    }
                }
                None if edits.is_empty() => 0,
                None => next + edits.len(),
            };
        }
        Ok(())
    }
}
