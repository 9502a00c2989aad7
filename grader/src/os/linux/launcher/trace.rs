//! Follows a failed program through a second run, to learn what only its system calls can tell.

use std::os::unix::fs::FileExt;

use libc::*;

use crate::os::linux::probe;
use crate::os::linux::seccomp::Cookie;
use crate::os::linux::seccomp_notify::committed_by_mmap;
use crate::os::unix::launcher::wire::Reply;

/// `struct ptrace_syscall_info`, which the libc crate has only for glibc.
#[repr(C)]
#[derive(Default)]
struct CallInfo {
    stage: u8,
    arch: u32,
    instruction_pointer: u64,
    stack_pointer: u64,
    /// The call's number on entry, and its result on exit.
    value: i64,
    args: [u64; 6],
}

const GET_SYSCALL_INFO: usize = 0x420e;
const LONGEST_PATH: usize = 256;
const ENTRY: u8 = 1;
const CALL_STOP: c_int = SIGTRAP | 0x80;
/// Past this many stops the program runs at full speed, and only its signals are seen.
const MOST_STOPS: usize = 4000;

/// The runtimes of Rust and Go look here as they start, and do without.
const PROBED: [&str; 4] = [
    "/proc/self/maps",
    "/proc/self/cgroup",
    "/proc/self/mountinfo",
    "/sys/",
];

pub struct Tracer {
    pid: i32,
    cookie: Cookie,
    stops: usize,
    call: Option<TracedCall>,
}

/// A call in progress whose failure is worth telling.
enum TracedCall {
    /// Holds the address of the path that the call names.
    OnPath(u64),
    /// Holds the number of bytes that the call asks for.
    Map(u64),
}

impl Tracer {
    pub fn new(pid: i32, cookie: Cookie) -> Self {
        Self {
            pid,
            cookie,
            stops: 0,
            call: None,
        }
    }

    /// Looks at the program if it has stopped, and lets it go on.
    pub fn step(&mut self) -> Option<Reply> {
        use rustix::process::{Pid, WaitId, WaitIdOptions as Options};
        let id = WaitId::Pid(Pid::from_raw(self.pid)?);
        let signal = rustix::process::waitid(id, Options::STOPPED | Options::NOHANG)
            .ok()??
            .trapping_signal()?;
        self.stops += 1;
        let (finding, forwarded) = match signal {
            SIGTRAP if self.stops == 1 => {
                self.ptrace(
                    PTRACE_SETOPTIONS as usize,
                    0,
                    PTRACE_O_TRACESYSGOOD as usize,
                );
                (None, 0)
            }
            CALL_STOP => (self.at_call(), 0),
            SIGSEGV => (probe::stack_depth(self.pid).map(Reply::Faulted), signal),
            _ => (None, signal),
        };
        let resume = if self.stops < MOST_STOPS {
            PTRACE_SYSCALL
        } else {
            PTRACE_CONT
        };
        self.ptrace(resume as usize, 0, forwarded as usize);
        finding
    }

    #[allow(non_upper_case_globals)]
    fn at_call(&mut self) -> Option<Reply> {
        let mut info = CallInfo::default();
        self.ptrace(
            GET_SYSCALL_INFO,
            size_of::<CallInfo>(),
            &raw mut info as usize,
        );
        if info.stage == ENTRY {
            let [first, second, ..] = info.args;
            self.call = match info.value {
                SYS_openat | SYS_mkdirat | SYS_unlinkat | SYS_renameat2 => {
                    Some(TracedCall::OnPath(second))
                }
                #[cfg(target_arch = "x86_64")]
                SYS_open | SYS_creat | SYS_mkdir | SYS_unlink | SYS_rename => {
                    Some(TracedCall::OnPath(first))
                }
                SYS_execve => Some(TracedCall::OnPath(first)),
                SYS_mmap => Some(TracedCall::Map(committed_by_mmap(info.args))),
                _ => None,
            };
            return None;
        }
        match (self.call.take()?, -info.value as c_int) {
            (TracedCall::OnPath(address), EACCES | EXDEV) => self
                .read_path(address)
                .filter(|path| !PROBED.iter().any(|probed| path.starts_with(probed)))
                .map(Reply::Denied),
            (TracedCall::OnPath(address), ENOENT) => self.read_path(address).map(Reply::Missing),
            (TracedCall::Map(bytes), ENOMEM) => Some(Reply::NotMapped(bytes)),
            _ => None,
        }
    }

    fn read_path(&self, address: u64) -> Option<String> {
        let mut bytes = [0; LONGEST_PATH];
        std::fs::File::open(format!("/proc/{}/mem", self.pid))
            .ok()?
            .read_at(&mut bytes, address)
            .ok()?;
        Some(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next()?).into_owned())
    }

    fn ptrace(&self, request: usize, address: usize, data: usize) {
        // SAFETY: only GET_SYSCALL_INFO writes here: at most `address` bytes, to the live `CallInfo`
        // at `data`.
        unsafe { syscall(SYS_ptrace, request, self.pid, address, data, self.cookie.0) };
    }
}
