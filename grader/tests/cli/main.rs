//! Runs the `grader` binary as a user would, on projects made in temporary folders.

mod support;

mod shipped;
