//! Runs the `grader` binary as a user would, on projects made in temporary folders.
//! They use Linux's own calls and tools. `tests/anywhere` runs on every system.
#![cfg(target_os = "linux")]

mod support;

mod build;
mod engine;
mod os;
mod problem;
mod report;
mod repository;
mod store;
mod tools;
