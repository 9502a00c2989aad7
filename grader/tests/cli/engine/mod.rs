//! From runs to verdicts.

mod cached;
mod checkers;
mod interactive;
mod outputs;
mod scores;
mod shards;
mod time_limit;
mod verdicts;
