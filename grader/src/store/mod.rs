//! What the grader keeps between runs, and how it tells that something has changed.

mod key;
mod locked;
mod outputs;
mod owned;
mod problems;
mod records;
mod shared;
mod snapshot;
mod tidy;
mod workspace;
mod written;

pub use key::Key;
pub use locked::LockedFolder;
pub use outputs::{OUTPUTS_KEPT, OutputFolder};
pub use owned::OwnedFolder;
pub use problems::{PROBLEMS_KEPT, ProblemCache};
pub use records::{load, save, write_atomically};
pub use shared::SharedFolder;
pub use snapshot::Snapshot;
pub use workspace::{IMPORT_PREFIX, Workspace};
pub use written::{keep_previous, spare_name};
