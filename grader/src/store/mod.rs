//! What the grader keeps between runs, and how it tells that something has changed.

mod key;
mod locked;
mod problems;
mod records;
mod shared;
mod snapshot;
mod tidy;
mod workspace;

pub use key::Key;
pub use locked::LockedFolder;
pub use problems::{PROBLEMS_KEPT, ProblemCache};
pub use records::{load, save, write_atomically};
pub use shared::SharedFolder;
pub use snapshot::Snapshot;
pub use tidy::OUTPUTS_KEPT;
pub use workspace::{IMPORT_PREFIX, Workspace};
