//! Keeps the whole output and standard error of failed cases, and every output of an optimisation
//! task, within bounds. Drops those that are outdated.

use std::path::{Path, PathBuf};

use super::assignment::Assignment;
use crate::base::streams::Captured;
use crate::base::terms::MIB;
use crate::store::{OUTPUTS_KEPT, OutputFolder, Workspace};

/// A solution's first output may be larger, since it is the one that people open.
const MOST_FOR_A_SOLUTION: u64 = 64 * MIB;

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    fn file_name(self, case: &str) -> String {
        match self {
            Self::Output => format!("{case}.out"),
            Self::Error => format!("{case}.err"),
        }
    }
}

/// The outputs of one solution.
#[derive(Default)]
pub struct KeptOutputs {
    for_solution: u64,
    first_case: Option<String>,
    folder: OutputFolder,
}

impl KeptOutputs {
    pub fn new(workspace: &Workspace, assignment: &Assignment) -> Self {
        Self {
            folder: OutputFolder::new(workspace, &assignment.full_name()),
            ..Self::default()
        }
    }

    pub fn drop_older(&self, case: &str) {
        for stream in [Stream::Output, Stream::Error] {
            self.folder.remove_older(&stream.file_name(case));
        }
    }

    /// Returns where the output is kept, if there was room. `for_all` counts the bytes that all
    /// solutions have kept.
    pub fn keep(
        &mut self,
        for_all: &mut u64,
        workspace: &Workspace,
        source: &Path,
        case: &str,
        stream: Stream,
        mut output: Captured,
    ) -> Option<PathBuf> {
        let (for_solution, total) = (self.for_solution + output.len(), *for_all + output.len());
        let is_first = self.first_case.as_ref().is_none_or(|first| first == case);
        if total > OUTPUTS_KEPT || !is_first && for_solution > MOST_FOR_A_SOLUTION {
            return None;
        }
        let path = self
            .folder
            .place(workspace, source, &stream.file_name(case))
            .ok()?;
        output.keep(&path).ok()?;
        (self.for_solution, *for_all) = (for_solution, total);
        self.first_case.get_or_insert_with(|| case.to_owned());
        Some(path)
    }
}
