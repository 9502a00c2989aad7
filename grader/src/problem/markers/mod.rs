//! Tells from the files that mark it whose problem a folder is, without reading the problem.

mod cms;
pub mod dmoj;
mod format;
mod home;
mod root;

pub use format::Format;
pub use home::Home;
pub use root::{JUDGE_TOML, RootKind};
