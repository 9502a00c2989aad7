//! Finds tasks, cases and solutions on disk.
