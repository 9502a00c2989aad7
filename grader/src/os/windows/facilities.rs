//! What the rest of the grader needs from the system, other than running programs.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::net::{TcpListener, TcpStream};
use std::os::windows::io::{AsHandle, AsRawHandle, AsRawSocket};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Networking::WinSock::{POLLRDNORM, SOCKET_ERROR, WSAPOLLFD, WSAPoll};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, GetFileType};
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleCtrlHandler, SetConsoleMode,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, IDLE_PRIORITY_CLASS, SetPriorityClass,
};

use super::calls::checked;
pub use super::exit::describe_crash;
pub use super::files::remove;
pub use super::folder_lock::FolderLock;
pub use super::machine::{cpu_model, os_release, work_clock};
pub use super::names::name_defect;
pub use super::short_paths::{ascii_argument, long_path};
pub use super::stack_size::reserve_stack;
pub use super::tools::{basic_environment, find_tool, is_system_path, library_search};
use crate::base::text::RealPath;

pub const HAS_APPLE_TOOLS: bool = false;
/// Windows charges a whole tick of its clock to whichever thread is running at the tick.
pub const CPU_TIME_STEP: std::time::Duration = std::time::Duration::from_micros(15_625);
pub const END_OF_INPUT_KEY: &str = "Ctrl-Z and Enter";
pub const PROGRAM_NAME: &str = "program.exe";
/// These three constants say what a sandbox would allow, and Windows has no sandbox.
pub const RUNTIME_PATHS: &[&str] = &[];
pub const BUILD_PATHS: [&str; 0] = [];
pub const OWN_MEMORY_MAP: &str = "";
/// A script that uses this name for standard output works on Windows too.
pub const OPEN_STREAMS: [&str; 1] = ["/dev/stdout"];

/// Calls `main` on a stack as large as other systems give it, which the limits on nesting assume.
pub fn start(main: fn() -> ExitCode) -> ExitCode {
    match std::thread::Builder::new().stack_size(8 << 20).spawn(main) {
        Ok(thread) => (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}

/// The shells here leave wildcards for a program to expand.
pub fn arguments() -> Vec<OsString> {
    wild::args_os().collect()
}

pub fn prepare_process() {
    // The current folder may have been entered by a short name, or in other letter case.
    _ = Path::new(".")
        .real_path()
        .and_then(std::env::set_current_dir);
    let streams = [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ];
    // SAFETY: neither call takes a pointer, and a handle that is not valid only makes one fail.
    unsafe {
        // Programs inherit this mode, and so show no dialog for a crash or for a missing DLL.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
        // Otherwise each program would hold the grader's streams open, beside the streams that it
        // is given.
        for stream in streams {
            SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0);
        }
    }
    streams[1..].iter().copied().for_each(obey_escapes);
}

/// Unless it is asked, the console that `cmd` opens shows a colour's code as text.
fn obey_escapes(stream: HANDLE) {
    let mut mode = 0;
    // SAFETY: the pointer is to a local, and a handle that is no console's only makes the call fail.
    unsafe {
        if GetConsoleMode(stream, &mut mode) != 0 {
            SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        }
    }
}

/// Lets a new process outlive a Ctrl-C, and yield to all other work.
pub fn move_to_background() {
    // SAFETY: neither call is given a pointer.
    unsafe {
        SetConsoleCtrlHandler(None, 1);
        SetPriorityClass(GetCurrentProcess(), IDLE_PRIORITY_CLASS);
    }
}

/// Any file may be run.
pub fn make_executable(path: &Path) -> io::Result<()> {
    path.metadata().map(drop)
}

pub fn hears_refused_calls() -> bool {
    false
}

/// Only Linux has a sandbox, for which a file system could be unfit.
pub fn indivisible_mount(_: &Path) -> Option<std::path::PathBuf> {
    None
}

pub fn static_data_size(_: &Path) -> Option<u64> {
    None
}

/// What is left of standard input, if that is a regular file of at most `most` bytes.
pub fn file_on_stdin(most: u64) -> io::Result<Option<Vec<u8>>> {
    // SAFETY: the call takes no pointer.
    if unsafe { GetFileType(io::stdin().as_raw_handle()) } != FILE_TYPE_DISK {
        return Ok(None);
    }
    let mut file = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let (is_held, mut content) = (file.metadata()?.len() <= most, Vec::new());
    (is_held.then(|| file.read_to_end(&mut content).map(|_| content))).transpose()
}

/// Waits until the listener or one of its connections has something to read.
pub fn wait_for_sockets<'a>(
    listener: &'a TcpListener,
    streams: impl Iterator<Item = &'a TcpStream>,
    timeout: Duration,
) -> io::Result<()> {
    let sockets = streams.map(AsRawSocket::as_raw_socket);
    let mut polled =
        Vec::from_iter(
            sockets
                .chain([listener.as_raw_socket()])
                .map(|socket| WSAPOLLFD {
                    fd: socket as usize,
                    events: POLLRDNORM,
                    revents: 0,
                }),
        );
    let (count, timeout) = (polled.len() as u32, timeout.as_millis() as i32);
    // SAFETY: the count is the list's length.
    checked((unsafe { WSAPoll(polled.as_mut_ptr(), count, timeout) } != SOCKET_ERROR).into())
}

/// Lets the children of this process, and theirs, have its standard input and output by these
/// numbers.
pub fn pass_streams_down() -> io::Result<[usize; 2]> {
    let streams = [io::stdin().as_raw_handle(), io::stdout().as_raw_handle()];
    for stream in streams {
        // SAFETY: the call takes no pointer, and a handle that is not valid only makes it fail.
        if unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(streams.map(|stream| stream as usize))
}

/// A copy of a stream that an ancestor has passed down with [`pass_streams_down`].
pub fn inherited_stream(number: usize) -> io::Result<File> {
    // SAFETY: the handle is only duplicated, which fails if it is not open.
    let stream = unsafe { std::os::windows::io::BorrowedHandle::borrow_raw(number as HANDLE) };
    Ok(stream.try_clone_to_owned()?.into())
}
