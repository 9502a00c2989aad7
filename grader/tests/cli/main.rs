//! Runs the `grader` binary as a user would, on projects made in temporary folders.

mod support;

mod checkers;
mod interactive;
mod kattis;
mod layouts;
mod memory;
mod processes;
mod sandbox;
mod shipped;
mod streams;
mod subtasks;
mod time;
