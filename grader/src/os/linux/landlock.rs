//! Which files a program may open.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    make_bitflags, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};

/// The first version that keeps signals inside the sandbox. Older kernels apply what they know.
const NEWEST_USED: ABI = ABI::V6;
/// The kernel's numbers for 9p, FUSE with virtiofs, and VirtualBox's shared folders.
const SHARED_FILE_SYSTEMS: [u32; 3] = [0x0102_1997, 0x6573_5546, 0x786f_4256];

/// Built once, then applied to any number of runs.
pub struct FileRules {
    ruleset: OwnedFd,
    /// A rule belongs to an inode. WSL's /mnt/c and its kin make a new inode at each look-up, unless
    /// something has the path open: github.com/landlock-lsm/linux/issues/45.
    held_open: Vec<OwnedFd>,
}

impl FileRules {
    /// A rule on a folder covers everything below the folder. Paths that do not exist are passed
    /// over.
    pub fn new(readable: &[PathBuf], writable: &[PathBuf], lists_all: bool) -> Result<Self> {
        let read = AccessFs::from_read(NEWEST_USED);
        let write = make_bitflags!(AccessFs::{
            ReadFile | ReadDir | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer
                | IoctlDev
        });
        let shared = readable
            .iter()
            .chain(writable)
            .filter(|path| is_shared(path));
        let hold = |path| rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        let held_open = Vec::from_iter(shared.flat_map(hold));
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
        let ruleset = Option::from(ruleset).context("the kernel has no Landlock")?;
        Ok(Self { ruleset, held_open })
    }

    /// Such rules must not outlast their run, since the host may want to replace those files.
    pub fn hold_files_open(&self) -> bool {
        !self.held_open.is_empty()
    }
}

impl AsFd for FileRules {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.ruleset.as_fd()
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
pub fn works_in(path: &Path) -> Result<bool> {
    let attempt = || {
        let rules = FileRules::new(&[path.to_owned()], &[], false).ok()?;
        rustix::thread::set_no_new_privs(true).ok()?;
        // SAFETY: the call takes no pointers.
        let applied = unsafe {
            libc::syscall(
                libc::SYS_landlock_restrict_self,
                rules.ruleset.as_raw_fd(),
                0,
            )
        };
        File::open(path).ok().filter(|_| applied == 0)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || attempt().is_some());
        Ok(thread
            .context("cannot start a thread")?
            .join()
            .unwrap_or(false))
    })
}

/// A file system that does not say what it is may be shared.
fn is_shared(path: &Path) -> bool {
    match rustix::fs::statfs(path) {
        Ok(system) => SHARED_FILE_SYSTEMS.contains(&(system.f_type as u32)),
        Err(_) => path.exists(),
    }
}

/// The top of the file system that holds `path`, if no narrower rule can allow `path`. That is so
/// where each look-up gives a new inode even while the path is held open.
pub fn indivisible_mount(path: &Path) -> Option<PathBuf> {
    if !is_shared(path) || File::open(path).is_err() || works_in(path).ok()? {
        return None;
    }
    let device = |path: &Path| path.metadata().ok().map(|about| about.dev());
    let on_device = path
        .ancestors()
        .take_while(|&above| device(above) == device(path));
    let mount = on_device.last()?;
    works_in(mount).ok()?.then(|| mount.to_owned())
}

/// Adds the caller's own folder in /proc to rules that serve one run. This function allocates
/// nothing, so the child of a `vfork` can call it.
pub fn allow_own_process(rules: BorrowedFd) {
    const PATH_BENEATH: usize = 1;
    const READ_FILE_AND_DIR: u64 = 0b1100;
    #[repr(C, packed)]
    struct Rule {
        rights: u64,
        folder: RawFd,
    }
    // The descriptor stays open in the program, or the kernel could give the folder a new inode.
    let Ok(folder) = rustix::fs::open(c"/proc/self", OFlags::PATH, Mode::empty()) else {
        return;
    };
    let rule = Rule {
        rights: READ_FILE_AND_DIR,
        folder: folder.into_raw_fd(),
    };
    let (call, rules) = (libc::SYS_landlock_add_rule, rules.as_raw_fd());
    // SAFETY: `rule` has the layout of `landlock_path_beneath_attr`, and the kernel only reads it.
    unsafe { libc::syscall(call, rules, PATH_BENEATH, &raw const rule, 0) };
}

pub fn is_in_kernel() -> bool {
    abi() > 0
}

pub fn confines_signals() -> bool {
    abi() >= NEWEST_USED as i64
}
