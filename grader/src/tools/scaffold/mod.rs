//! Adds files to a user's project, and never overwrites one unasked.

mod import;
mod init;
mod listen;
mod new;
#[cfg(test)]
mod tests;
mod toml_file;
mod writer;

use anyhow::{Result, ensure};

use crate::base::text::printable_line;
pub use import::import;
pub use init::init;
pub use listen::{DEFAULT_PORT, Event, Inbox, Listener};
pub use new::{Template, new_solution};
pub use writer::Step;

/// A name becomes a file's name and part of a filter, so it must be plain in both.
fn check_name(kind: &str, name: &str) -> Result<()> {
    const MAX_BYTES: usize = 100;
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '+');
    ensure!(
        name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && name.chars().all(is_plain)
            && name.len() <= MAX_BYTES,
        "`{}` cannot name a {kind}; start with a letter or a digit, \
         and use up to {MAX_BYTES} of those and - _ . +",
        printable_line(name)
    );
    if let Some(defect) = crate::os::name_defect(name) {
        anyhow::bail!("`{name}` cannot name a {kind}: {defect}");
    }
    Ok(())
}
