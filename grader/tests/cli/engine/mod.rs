//! From runs to verdicts.

mod cached;
mod checkers;
mod interactive;
mod outputs;
mod shards;
mod time_limit;
mod verdicts;
