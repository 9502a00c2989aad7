//! Finds tasks, cases and solutions on disk.

mod answers;
mod beside;
pub mod cargo;
pub mod cases;
pub mod companion;
mod filter;
mod grouping;
pub mod header;
mod kattis;
mod library_checker;
mod links;
mod outsiders;
mod own_tests;
mod packages;
mod polygon;
mod project;
mod rules;
mod select;
mod solutions;
mod unread;
mod yaml;

pub use beside::is_letter;
pub use packages::{Format, Place};
pub use project::{Kind, Project};
pub use select::{Selection, add_solution, plan};

use crate::text::typed;
