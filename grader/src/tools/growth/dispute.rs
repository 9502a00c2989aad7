//! Tells when a variant differs from the reference only because the reference has outgrown its arrays.

use anyhow::Result;

use super::measure::Measured;
use crate::base::streams::Captured;
use crate::tools::inputs::{Inputs, Lapse};

/// An input on which a variant is wrong by the reference's answer.
pub struct Dispute {
    pub size: u64,
    input: Captured,
}

impl Dispute {
    /// Keeps the largest dispute, since a variant that is really wrong may have made a smaller one.
    pub fn note(largest: &mut Option<Self>, size: u64, runs: &[Measured], input: Captured) {
        let is_larger = largest.as_ref().is_none_or(|dispute| dispute.size < size);
        if is_larger && runs.iter().any(|run| run.defies_reference) {
            *largest = Some(Self { size, input });
        }
    }

    /// A brute force that is past the size of its arrays often gives a wrong answer, and no crash.
    pub fn is_overrun_of_reference(&self, inputs: &Inputs) -> Result<bool> {
        let finding = inputs.finding_in_reference((&self.input).into())?;
        let overruns = finding.is_some_and(|finding| finding.kind == Lapse::Overrun);
        Ok(overruns && !inputs.reference_always_overruns()?)
    }
}
