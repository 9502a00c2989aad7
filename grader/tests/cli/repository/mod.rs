//! The repository's own tasks, manual and layout.

mod imports;
mod shipped;
mod structure;
mod walkthrough;
