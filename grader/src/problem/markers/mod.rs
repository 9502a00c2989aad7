//! Tells from the files that mark it whose problem a folder is, without reading the problem.

mod cms;
pub mod dmoj;
mod format;
mod marked;
mod person;
mod root;

pub use format::Format;
pub use marked::MarkedFolder;
pub use person::{files_folder, person_in, persons_folder};
pub use root::{JUDGE_TOML, RootKind};
