//! What Node needs around a script.

use std::io;
use std::path::Path;

/// Node obeys the nearest `package.json`, and one above the build could make a script a module.
pub fn isolate(folder: &Path) -> io::Result<()> {
    std::fs::write(folder.join("package.json"), "{}")
}
