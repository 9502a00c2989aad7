//! What the rest of the grader needs from the system, other than running programs.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

pub use super::files::remove;
pub use super::kernel::{
    HAS_APPLE_TOOLS, cpu_model, hears_refused_calls, indivisible_mount, static_data_size,
};
pub use super::machine::{describe_crash, os_release, prepare_process};

/// The kernel counts CPU time exactly.
pub const CPU_TIME_STEP: Duration = Duration::ZERO;
/// What the dynamic loader and the C library need.
pub const RUNTIME_PATHS: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/share/locale",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/sys/devices/system/cpu",
    "/nix/store",
    "/dev/urandom",
    "/dev/random",
];

/// What compilers need beyond [`RUNTIME_PATHS`].
pub const BUILD_PATHS: [&str; 5] = [
    "/usr",
    "/bin",
    "/sbin",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
];
/// Where runtimes, sanitizers and Valgrind find the bounds of their stacks.
pub const OWN_MEMORY_MAP: &str = "/proc/self";
/// Paths at and below these lead to descriptors that are already open. The first is standard output.
pub const OPEN_STREAMS: [&str; 5] = [
    "/dev/stdout",
    "/dev/stderr",
    "/dev/stdin",
    "/dev/fd",
    "/proc/self/fd",
];

pub const END_OF_INPUT_KEY: &str = "Ctrl-D";
/// What a compiler is told to call its product.
pub const PROGRAM_NAME: &str = "program.bin";

/// A folder, open so that it can be locked.
pub type FolderLock = fs::File;

/// Calls `main`, unless this process was started as a launcher.
pub fn start(main: fn() -> ExitCode) -> ExitCode {
    super::kernel::serve_if_launcher();
    super::portable::serve_if_launcher();
    main()
}

/// The grader's arguments, whose wildcards the shell has expanded.
pub fn arguments() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// All that a program sees of the environment, if it is not trusted with the user's.
pub fn basic_environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    vec![
        ("HOME", folder.into()),
        ("TMPDIR", folder.into()),
        ("LANG", "C.UTF-8".into()),
    ]
}

/// What a compiler and its products need, to find the libraries that came with it.
pub fn library_search(_compiler: &Path) -> Option<(&'static str, OsString)> {
    None
}

/// Searches PATH. A relative path starts at `root`.
pub fn find_tool(name: &Path, root: &Path) -> Option<PathBuf> {
    which::which_in(name, std::env::var_os("PATH"), root).ok()
}

/// An argument as a program in C or C++ can take it. Here any bytes will do.
pub fn ascii_argument(argument: &OsStr) -> OsString {
    argument.to_owned()
}

/// Undoes [`ascii_argument`], for a path that a program in C or C++ has written.
pub fn long_path(path: PathBuf) -> PathBuf {
    path
}

/// Why no file can have this name, which has no slash in it.
pub fn name_defect(_name: &str) -> Option<&'static str> {
    None
}

/// Gives a program that has just been linked room for deep recursion. On Unix, a limit does that
/// instead.
pub fn reserve_stack(_program: &Path) -> io::Result<()> {
    Ok(())
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    match path.metadata()?.mode() & 0o100 {
        0 => fs::set_permissions(path, Permissions::from_mode(0o755)),
        _ => Ok(()),
    }
}

/// Lets a new process outlive its terminal, hold nobody's pipe open, and yield to all other work.
pub fn move_to_background() {
    _ = rustix::process::setsid();
    _ = rustix::process::nice(19);
    // SAFETY: the process has only just started, so nothing in it owns a descriptor past the third.
    _ = unsafe { super::processes::close_inherited() };
}

/// What is left of standard input, if that is a regular file of at most `most` bytes.
pub fn file_on_stdin(most: u64) -> io::Result<Option<Vec<u8>>> {
    let mut file = fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (about, mut content) = (file.metadata()?, Vec::new());
    let is_held = about.is_file() && about.len() <= most;
    (is_held.then(|| io::Read::read_to_end(&mut file, &mut content).map(|_| content))).transpose()
}

/// Times a few milliseconds of this thread's work.
pub fn work_clock() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().unwrap_or_default()
}

/// Waits until the listener or one of its connections has something to read.
pub fn wait_for_sockets<'a>(
    listener: &'a std::net::TcpListener,
    streams: impl Iterator<Item = &'a std::net::TcpStream>,
    timeout: Duration,
) -> io::Result<()> {
    let sockets = streams.map(AsFd::as_fd).chain([listener.as_fd()]);
    let watch = |socket: BorrowedFd<'a>| super::Watched::reading((), socket);
    super::wait(sockets.map(watch), timeout).map(drop)
}

/// Whether the path is the system's own, and so no part of a user's library.
pub fn is_system_path(path: &Path) -> bool {
    let folders = [
        "/dev",
        "/etc",
        "/lib",
        "/proc",
        "/sys",
        "/usr/include",
        "/usr/lib",
    ];
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Lets the children of this process, and theirs, have its standard input and output by these
/// numbers.
pub fn pass_streams_down() -> io::Result<[usize; 2]> {
    use std::os::fd::IntoRawFd;
    // Unlike the standard library's copies, these stay open across `exec`.
    let copies = [
        rustix::io::dup(io::stdin())?,
        rustix::io::dup(io::stdout())?,
    ];
    Ok(copies.map(|copy| copy.into_raw_fd() as usize))
}

/// A copy of a stream that an ancestor has passed down with [`pass_streams_down`].
pub fn inherited_stream(number: usize) -> io::Result<fs::File> {
    let number = i32::try_from(number).map_err(io::Error::other)?;
    // SAFETY: the number is not -1, and is only duplicated, which fails if it is not open.
    let stream = unsafe { BorrowedFd::borrow_raw(number) };
    Ok(stream.try_clone_to_owned()?.into())
}
