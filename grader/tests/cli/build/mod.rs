//! From sources to programs.

mod builds;
mod debug_build;
mod languages;
mod libraries;
mod linking;
mod people;
mod precompiled;
mod reach;
mod runtimes;
pub mod stale;
mod toolchains;
mod verdicts;
