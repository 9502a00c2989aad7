//! From runs to verdicts.

mod cached;
mod checkers;
mod interactive;
mod outputs;
mod shards;
mod verdicts;
