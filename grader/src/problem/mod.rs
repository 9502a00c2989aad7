//! From files and flags to a plan.
//!
//! Readers state facts: `config` those of judge.toml, `cases` those of a folder or a zip, `beside`
//! those around a source, `formats` those of a package, and `shape_file` those of a statement.
//! `rules` alone ranks them, `task` builds
//! a task once, and `select` decides which tasks there are and accounts for what is left out.

mod beside;
pub mod cases;
pub mod config;
mod facts;
pub mod formats;
mod listing;
mod markers;
mod project;
mod rules;
mod select;
pub mod shape_file;
pub mod solutions;
mod task;
mod xml;
mod yaml;

pub use beside::is_letter;
pub use facts::Lack;
pub use formats::Package;
pub use markers::RootKind;
pub use project::Project;
#[cfg(test)]
pub use select::tests::Fixture;
pub use select::{Purpose, Selection, StatementText, bare_task, plan, small_inputs};
