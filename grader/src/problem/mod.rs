//! Finds tasks, cases and solutions on disk.

mod answers;
mod beside;
pub mod cargo;
pub mod cases;
pub mod config;
mod filter;
pub mod formats;
mod grouping;
pub mod header;
mod outsiders;
mod own_tests;
mod project;
mod rules;
mod select;
mod solutions;

pub use beside::is_letter;
pub use formats::{Format, Place};
pub use project::{Kind, Project};
pub use select::{Selection, add_solution, plan};

use crate::base::text::typed;
