//! Keeps the whole output and standard error of failed cases, within bounds, and drops those that are outdated.

use std::path::{Path, PathBuf};

use super::Assignment;
use crate::base::streams::Captured;
use crate::base::terms::MIB;
use crate::store::{OUTPUTS_KEPT, Workspace};

/// A solution's first output may be larger, since it is the one that people open.
const MOST_FOR_A_SOLUTION: u64 = 64 * MIB;

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

#[derive(Default)]
pub struct KeptOutputs {
    total: u64,
    /// The rest is about the solution that is being judged.
    own: u64,
    first: Option<String>,
    folder: PathBuf,
    has_older: bool,
}

impl KeptOutputs {
    pub fn begin(&mut self, workspace: &Workspace, assignment: &Assignment) {
        self.folder = (workspace.folder().join("outputs")).join(assignment.full_name());
        (self.own, self.first, self.has_older) = (0, None, self.folder.is_dir());
    }

    pub fn drop_older(&self, case: &str) {
        if self.has_older {
            for stream in [Stream::Output, Stream::Error] {
                _ = std::fs::remove_file(self.path(case, stream));
            }
        }
    }

    /// Returns where it is, if there was room.
    pub fn keep(
        &mut self,
        workspace: &Workspace,
        source: &Path,
        case: &str,
        stream: Stream,
        mut output: Captured,
    ) -> Option<PathBuf> {
        let (own, total) = (self.own + output.len(), self.total + output.len());
        if total > OUTPUTS_KEPT
            || self.first.as_ref().is_some_and(|first| first != case) && own > MOST_FOR_A_SOLUTION
        {
            return None;
        } else if self.own == 0 {
            workspace.keep_for(source, &self.folder).ok()?;
        }
        let path = self.path(case, stream);
        output.keep(&path).ok()?;
        (self.own, self.total) = (own, total);
        self.first.get_or_insert_with(|| case.to_owned());
        Some(path)
    }

    fn path(&self, case: &str, stream: Stream) -> PathBuf {
        self.folder.join(match stream {
            Stream::Output => format!("{case}.out"),
            Stream::Error => format!("{case}.err"),
        })
    }
}
