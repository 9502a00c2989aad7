//! Finds tasks, cases and solutions on disk.

pub mod cases;

pub mod kattis;
