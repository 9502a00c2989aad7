//! Reading and writing whole files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// A case file as programs see it: as plain UTF-8 with LF if it `is_text`, otherwise untouched.
pub fn open_case(path: &Path, is_text: bool) -> io::Result<Box<dyn Read>> {
    Ok(if is_text {
        Box::new(crate::plain::open(path)?)
    } else {
        Box::new(File::open(path)?)
    })
}

/// A reader sees the old content or the new, never a part. A link stays a link, and a mode stays.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, content);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    file.write_all(content)?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(file.persist(&path).map(drop)?)
}
