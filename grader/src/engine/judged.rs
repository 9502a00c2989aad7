//! A judged run, on its way from a worker to the summary.

use super::evidence::Evidence;
use crate::model::results::{CaseResult, Note};

/// Only a solution's first failures get details, so that a long run stays small.
pub const FAILURES_WITH_DETAILS: usize = 50;

#[derive(Default)]
pub struct Judged {
    pub result: CaseResult,
    pub notes: Vec<Note>,
    pub evidence: Option<Box<Evidence>>,
    /// The run is a narrow TLE, which the jobs beside it may have caused.
    pub is_in_doubt: bool,
}

impl From<CaseResult> for Judged {
    fn from(result: CaseResult) -> Self {
        let blank = Self::default();
        Self { result, ..blank }
    }
}
