//! Files, whatever a program has done to them.

use std::fs::{self, File};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::time::Duration;

use walkdir::WalkDir;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES,
    FileBasicInfo, GetFileInformationByHandle, GetFileInformationByHandleEx,
};

use super::calls::checked;
use super::machine::from_ticks;
use crate::os::Stamp;

/// Only an administrator may make a symbolic link, and a hard link stays with the file that it was
/// made for.
pub const LINKS_LAST: bool = false;
/// File times start in 1601.
const BEFORE_1970: Duration = Duration::from_secs(11_644_473_600);

/// Opens a file or a folder for nothing but its attributes.
pub fn open_attributes(path: &Path, access: u32) -> io::Result<File> {
    let mut options = File::options();
    (options
        .access_mode(access)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS))
    .open(path)
}

pub fn identify(path: &Path) -> Option<Stamp> {
    let file = open_attributes(path, FILE_READ_ATTRIBUTES).ok()?;
    let (mut about, mut times) = (
        BY_HANDLE_FILE_INFORMATION::default(),
        FILE_BASIC_INFO::default(),
    );
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: the file is open, and each structure is the one that its call fills in.
    unsafe {
        checked(GetFileInformationByHandle(handle, &mut about)).ok()?;
        let times = (&raw mut times).cast();
        checked(GetFileInformationByHandleEx(
            handle,
            FileBasicInfo,
            times,
            size,
        ))
        .ok()?;
    }
    let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    // FAT keeps no time of change.
    let changed = match times.ChangeTime {
        0 => times.LastWriteTime,
        time => time,
    };
    Some(Stamp {
        device: about.dwVolumeSerialNumber.into(),
        number: joined(about.nFileIndexHigh, about.nFileIndexLow),
        length: joined(about.nFileSizeHigh, about.nFileSizeLow),
        changed: from_ticks(changed.try_into().ok()?).saturating_sub(BEFORE_1970),
    })
}

/// Returns the new link's identity, which is its length. FAT has no links, and gets a copy.
pub fn link(target: &Path, place: &Path) -> io::Result<u64> {
    fs::hard_link(target, place).or_else(|_| fs::copy(target, place).map(drop))?;
    Ok(place.metadata()?.len())
}

/// Tells a link from a file of the program's own that has taken its name.
pub fn is_link(entry: &fs::DirEntry, identity: u64) -> bool {
    // A folder's listing may hold an outdated length.
    (entry.path().metadata()).is_ok_and(|file| file.is_file() && file.len() == identity)
}

/// A read-only file can be read, but cannot be removed afterwards.
pub fn make_readable(path: &Path) -> io::Result<()> {
    let mut permissions = path.symlink_metadata()?.permissions();
    if !permissions.readonly() {
        return Ok(());
    }
    #[allow(
        clippy::permissions_set_readonly_false,
        reason = "here it clears one attribute"
    )]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// Removes a file or a tree, even one that is read-only.
pub fn remove(path: &Path) -> io::Result<()> {
    patiently(
        || match fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                (WalkDir::new(path).into_iter().flatten())
                    .for_each(|entry| _ = make_readable(entry.path()));
                Err(error)
            }
            _ => Ok(()),
        },
    )
}

/// Tries again for a moment, since a virus scanner holds each new file open.
pub fn patiently<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    for pause in [1, 10, 50, 200] {
        match attempt() {
            Err(_) => std::thread::sleep(Duration::from_millis(pause)),
            done => return done,
        }
    }
    attempt()
}
