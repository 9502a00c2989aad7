//! Which files a program may open.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    make_bitflags, path_beneath_rules,
};

/// The first version that keeps signals inside the sandbox. Older kernels apply what they know.
const NEWEST_USED: ABI = ABI::V6;

/// Built once, then applied to any number of runs.
pub struct FileRules(OwnedFd);

impl FileRules {
    /// A rule on a folder covers everything below the folder. Paths that do not exist are passed
    /// over.
    pub fn new(readable: &[PathBuf], writable: &[PathBuf], lists_all: bool) -> Result<Self> {
        let read = AccessFs::from_read(NEWEST_USED);
        let write = make_bitflags!(AccessFs::{
            ReadFile | ReadDir | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer
                | IoctlDev
        });
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST_USED))?
            .handle_access(AccessNet::from_all(NEWEST_USED))?
            .scope(Scope::from_all(NEWEST_USED))?
            .create()?
            .add_rules(path_beneath_rules(readable, read))?
            .add_rules(path_beneath_rules(
                lists_all.then_some("/"),
                AccessFs::ReadDir,
            ))?
            .add_rules(path_beneath_rules(writable, write))?;
        Option::from(ruleset)
            .map(Self)
            .context("the kernel has no Landlock")
    }
}

impl AsFd for FileRules {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// The kernel's Landlock version, or a negative number when it has none.
fn abi() -> i64 {
    const CREATE_RULESET_VERSION: usize = 1;
    // SAFETY: with this flag and a null pointer, the call reads no memory and returns a number.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            CREATE_RULESET_VERSION,
        )
    }
}

/// Rules hold on to inodes, and on some folders that a virtual machine shares with its host, an
/// allowed path is denied all the same. A rule binds only the thread that applies it.
pub fn works_in(folder: &Path) -> Result<bool> {
    let attempt = || {
        let rules = FileRules::new(&[folder.to_owned()], &[], false).ok()?;
        rustix::thread::set_no_new_privs(true).ok()?;
        // SAFETY: the call takes no pointers.
        let applied =
            unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.0.as_raw_fd(), 0) };
        folder.read_dir().ok().filter(|_| applied == 0)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || attempt().is_some());
        Ok(thread
            .context("cannot start a thread")?
            .join()
            .unwrap_or(false))
    })
}

pub fn is_in_kernel() -> bool {
    abi() > 0
}

pub fn confines_signals() -> bool {
    abi() >= NEWEST_USED as i64
}
