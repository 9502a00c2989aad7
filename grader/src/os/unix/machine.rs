//! Facts about this machine.

use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::kernel::total_memory;
use crate::os::{Crash, Status};

pub fn os_release() -> String {
    let system = rustix::system::uname();
    let [name, release] = [system.sysname(), system.release()].map(CStr::to_string_lossy);
    format!("{name} {release}")
}

/// Threads get stacks of the same size too, and the kernel refuses one that exceeds the machine.
pub fn largest_stack() -> u64 {
    static LARGEST: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let allowed = rustix::process::getrlimit(rustix::process::Resource::Stack).maximum;
        allowed.unwrap_or(u64::MAX).min(total_memory() / 2)
    });
    *LARGEST
}

pub fn status(wait_status: i32) -> Status {
    match libc::WTERMSIG(wait_status) {
        _ if libc::WIFEXITED(wait_status) => Status::Exited(libc::WEXITSTATUS(wait_status)),
        libc::SIGSEGV => Status::Crashed(Crash::BadAddress),
        libc::SIGABRT => Status::Crashed(Crash::Abort),
        signal => Status::Crashed(Crash::Other(signal)),
    }
}

pub fn describe_crash(crash: Crash) -> String {
    let signal = match crash {
        Crash::BadAddress | Crash::FullStack => libc::SIGSEGV,
        Crash::Abort => libc::SIGABRT,
        Crash::Other(signal) => signal,
    };
    let (name, meaning) = match signal {
        libc::SIGSEGV => ("SIGSEGV", "segmentation fault"),
        libc::SIGABRT => ("SIGABRT", "aborted"),
        libc::SIGFPE => ("SIGFPE", "arithmetic error, such as division by zero"),
        libc::SIGBUS => ("SIGBUS", "bad memory access"),
        libc::SIGILL => ("SIGILL", "illegal instruction"),
        libc::SIGTRAP => ("SIGTRAP", "trap, such as division by zero on Arm"),
        libc::SIGKILL => ("SIGKILL", "killed"),
        libc::SIGTERM => ("SIGTERM", "terminated"),
        libc::SIGINT => ("SIGINT", "interrupted"),
        libc::SIGALRM => ("SIGALRM", "alarm clock"),
        libc::SIGPIPE => ("SIGPIPE", "broken pipe"),
        libc::SIGXCPU => ("SIGXCPU", "CPU time limit"),
        libc::SIGXFSZ => ("SIGXFSZ", "file size limit"),
        libc::SIGSYS => ("SIGSYS", "the sandbox refused a 32-bit system call"),
        _ => return format!("signal {signal}"),
    };
    format!("{name} ({meaning})")
}

static RESUMPTIONS: AtomicUsize = AtomicUsize::new(0);

/// How often the grader has been told to go on after being suspended.
pub fn resumptions() -> usize {
    RESUMPTIONS.load(Relaxed)
}

/// Takes all that the user is allowed, so that only the task's limits hold a solution back.
pub fn prepare_process() {
    use rustix::process::{Resource::*, Rlimit, getrlimit, setrlimit};
    for resource in [Nofile, Nproc, Fsize, As, Data] {
        let maximum = getrlimit(resource).maximum;
        let current = maximum;
        if setrlimit(resource, Rlimit { current, maximum }).is_err() && resource == Nofile {
            // An older macOS shows no limit, and yet grants only its OPEN_MAX.
            let current = Some(10_240);
            _ = setrlimit(resource, Rlimit { current, maximum });
        }
    }
    // SAFETY: no handler is replaced, and the new one only adds to an atomic counter.
    unsafe {
        // A write past `ulimit -f` is then an error that can be reported.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        _ = signal_hook::low_level::register(libc::SIGCONT, || {
            _ = RESUMPTIONS.fetch_add(1, Relaxed)
        });
    }
}
