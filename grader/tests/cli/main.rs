//! Runs the `grader` binary as a user would, on projects made in temporary folders.

mod support;

mod builds;
mod checkers;
mod comparison;
mod config;
mod gate;
mod interactive;
mod kattis;
mod languages;
mod layouts;
mod memory;
mod one_off;
mod processes;
mod sandbox;
mod shipped;
mod streams;
mod subtasks;
mod terminal;
mod time;
