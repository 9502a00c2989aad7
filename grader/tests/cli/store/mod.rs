//! What the grader keeps on the disk.

pub mod ownership;
mod stored;
mod tidiness;
