//! From files and flags to a plan.

mod answers;
mod beside;
mod config;
pub mod formats;
mod gate;
pub mod layouts;
mod nothing_dropped;
mod one_off;
mod planning;
mod presets;
mod settings;
mod subtasks;
mod unanswered;
