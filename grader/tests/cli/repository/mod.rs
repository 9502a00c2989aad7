//! The repository's own tasks, manual and layout.

mod shipped;
mod structure;
mod walkthrough;
