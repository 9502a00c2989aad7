//! What a package's program may do that a solution may not: start processes, signal those, and
//! set the modes of its own files.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{Mode, OFlags};

use super::probe::children;
use crate::base::text::RealPath;

#[rustfmt::skip]
pub const ALLOWED: &[c_long] = &[
    SYS_execveat, SYS_setsid, SYS_mmap, SYS_memfd_create, SYS_flock, SYS_fallocate, SYS_getxattr,
    SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    #[cfg(target_arch = "x86_64")] SYS_fork,
    #[cfg(target_arch = "x86_64")] SYS_vfork,
];

/// Landlock does not rule on a file's times or owner. These calls succeed and do nothing, so that
/// `touch`, `cp -p` and `tar` carry on.
#[rustfmt::skip]
pub const IGNORED: &[c_long] = &[
    SYS_utimensat, SYS_fchown, SYS_fchownat,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
];

/// Tools do without extended attributes when the file system seems to lack them.
pub const UNSUPPORTED: &[c_long] = &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr];

/// Landlock does not rule on a file's mode either, but a linker must set that of its product.
#[rustfmt::skip]
pub const MODE_CHANGES: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
];

/// A run of a package's program.
pub struct PackageRun {
    pub launcher: pid_t,
    /// The folders that the program may write in.
    pub folders: Vec<PathBuf>,
}

impl PackageRun {
    /// Whether a process, or the leader of a group, is one of the run's.
    pub fn has_process(&self, target: pid_t) -> bool {
        let mut unvisited = children(self.launcher);
        while let Some(process) = unvisited.pop() {
            if process == target || -process == target {
                return true;
            }
            unvisited.extend(children(process));
        }
        false
    }

    /// Makes one of [`MODE_CHANGES`] on the caller's behalf. The file is opened before its place is
    /// checked, so the caller cannot put another in that place meanwhile.
    #[allow(non_upper_case_globals)]
    pub fn change_mode(&self, caller: u32, call: c_long, args: [u64; 6]) -> io::Result<()> {
        let opened = |descriptor: u64| match descriptor as c_int {
            AT_FDCWD => PathBuf::from(format!("/proc/{caller}/cwd")),
            descriptor => format!("/proc/{caller}/fd/{descriptor}").into(),
        };
        let named =
            |folder, address| path_at(caller, address).map(|path| opened(folder).join(path));
        let (path, mode) = match call {
            SYS_fchmod => (opened(args[0]), args[1]),
            SYS_fchmodat => (named(args[0], args[1])?, args[2]),
            _ => (named(AT_FDCWD as u64, args[0])?, args[1]),
        };
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let held = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let place = held.read_link()?;
        let mut folders = self.folders.iter().flat_map(|folder| folder.real_path());
        if !folders.any(|folder| place.starts_with(&folder) && place != folder) {
            return Err(io::Error::from_raw_os_error(EPERM));
        }
        fs::set_permissions(held, Permissions::from_mode(mode as u32 & 0o777))
    }
}

fn path_at(process: u32, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; PATH_MAX as usize];
    File::open(format!("/proc/{process}/mem"))?.read_at(&mut bytes, address)?;
    let path = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    Ok(Path::new(OsStr::from_bytes(path)).to_owned())
}
