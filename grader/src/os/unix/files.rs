//! The files of a scratch folder, whatever a program has done to them.

use std::fs;
use std::io;
use std::os::unix::fs::{DirEntryExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::{Command, Stdio};

/// Returns the new link's [`identity`].
pub fn link(target: &Path, place: &Path) -> io::Result<u64> {
    std::os::unix::fs::symlink(target, place)?;
    Ok(fs::symlink_metadata(place)?.ino())
}

/// Tells an entry from another that has taken its name.
pub fn identity(entry: &fs::DirEntry) -> u64 {
    entry.ino()
}

pub fn make_readable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o644))
}

/// Removes a file or a tree, even one whose folders were made unreadable or absurdly deep.
pub fn remove(path: &Path) -> io::Result<()> {
    if fs::remove_file(path)
        .or_else(|_| fs::remove_dir_all(path))
        .is_ok()
    {
        return Ok(());
    }
    for (tool, args) in [("chmod", ["-R", "u+rwx"]), ("rm", ["-rf", "--"])] {
        Command::new(tool)
            .args(args)
            .arg(path)
            .stderr(Stdio::null())
            .status()?;
    }
    match fs::symlink_metadata(path) {
        Ok(_) => Err(io::Error::other(format!(
            "cannot remove {}",
            path.display()
        ))),
        Err(_) => Ok(()),
    }
}
