//! What people and CI services read.

mod editors;
mod files;
mod program_messages;
mod screen;
mod snapshots;
mod standings;
mod terminal;
