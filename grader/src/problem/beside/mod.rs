//! Finds a source's own tests around it, as editors, downloaders and people leave them.
//!
//! A [`Finder`] goes by names, so it is cheap and cannot fail. [`read`] opens only what belongs to
//! the sources that are to be judged.

mod atcoder_tools;
mod collector;
mod compete;
mod cph;
mod families;
mod finder;
mod names;
mod read;
mod sorter;
mod sources;
mod store;
mod survey;
mod walk;

pub use finder::{Finder, OwnTests, ProblemKey, Share};
pub use names::{SourceKind, is_brute_force_for, is_brute_force_word, is_letter, without_variant};
pub use read::read;
pub use store::TestStore;
pub use walk::{Contents, Reach, contents, is_never_searched, is_test_folder, looks_like_test};
