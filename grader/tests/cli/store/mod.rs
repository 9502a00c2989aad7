//! What the grader keeps on the disk.

mod stored;
mod tidiness;
