//! Files, whatever a program has done to them.

use std::fs;
use std::io;
use std::os::unix::fs::{DirEntryExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::os::Stamp;

/// A link leads to whatever has its target's name, so it serves one run after another.
pub const LINKS_LAST: bool = true;

pub fn identify(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some(Stamp {
        device: file.dev(),
        number: file.ino(),
        length: file.len(),
        changed: Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32),
    })
}

/// Returns the new link's identity.
pub fn link(target: &Path, place: &Path) -> io::Result<u64> {
    std::os::unix::fs::symlink(target, place)?;
    Ok(fs::symlink_metadata(place)?.ino())
}

/// Tells a link from another entry that has taken its name.
pub fn is_link(entry: &fs::DirEntry, identity: u64) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_symlink()) && entry.ino() == identity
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
