//! Windows cannot lock a folder, and a file inside one would litter a user's project. So each folder
//! stands for one byte of a single empty file, and that byte is locked.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_WRITE_ATTRIBUTES, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
    UnlockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;
use xxhash_rust::xxh3::xxh3_64;

use super::calls::checked;
use super::files::open_attributes;
use crate::base::text::RealPath;

/// Its methods are those of a [`File`], which is what other systems lock.
pub struct FolderLock {
    folder: PathBuf,
    locks: File,
}

impl FolderLock {
    pub fn open(folder: impl AsRef<Path>) -> io::Result<Self> {
        // Unlike TEMP, this is the same in each of a user's shells.
        let place = std::env::var_os("LOCALAPPDATA").map_or_else(std::env::temp_dir, PathBuf::from);
        let mut options = File::options();
        let options = options.read(true).write(true).create(true).truncate(false);
        let open = || options.open(place.join("grader.locks"));
        Ok(Self {
            folder: folder.as_ref().real_path()?,
            locks: open().or_else(|_| fs::create_dir_all(&place).and_then(|()| open()))?,
        })
    }

    pub fn lock(&self) -> io::Result<()> {
        self.take(LOCKFILE_EXCLUSIVE_LOCK)
    }

    pub fn try_lock(&self) -> Result<(), TryLockError> {
        self.try_to_take(LOCKFILE_EXCLUSIVE_LOCK)
    }

    pub fn try_lock_shared(&self) -> Result<(), TryLockError> {
        self.try_to_take(0)
    }

    pub fn set_modified(&self, time: SystemTime) -> io::Result<()> {
        open_attributes(&self.folder, FILE_WRITE_ATTRIBUTES)?.set_modified(time)
    }

    fn try_to_take(&self, flags: u32) -> Result<(), TryLockError> {
        (self.take(flags | LOCKFILE_FAIL_IMMEDIATELY)).map_err(|error| {
            match error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) {
                true => TryLockError::WouldBlock,
                false => TryLockError::Error(error),
            }
        })
    }

    fn take(&self, flags: u32) -> io::Result<()> {
        // SAFETY: the file is open for synchronous use, so the call is over when it returns.
        checked(unsafe { LockFileEx(self.locks.as_raw_handle(), flags, 0, 1, 0, &mut self.byte()) })
    }

    fn byte(&self) -> OVERLAPPED {
        let offset = xxh3_64(self.folder.as_os_str().as_encoded_bytes()) >> 2;
        let mut place = OVERLAPPED::default();
        place.Anonymous.Anonymous.Offset = offset as u32;
        place.Anonymous.Anonymous.OffsetHigh = (offset >> 32) as u32;
        place
    }
}

impl Drop for FolderLock {
    /// Closing the file frees the byte too, but only when the system gets round to it.
    fn drop(&mut self) {
        // SAFETY: the call is over when it returns, and only fails if the byte was not locked.
        unsafe { UnlockFileEx(self.locks.as_raw_handle(), 0, 1, 0, &mut self.byte()) };
    }
}
