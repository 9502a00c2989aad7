//! Answers the system calls that the seccomp filter does not list, and names what it refused.
//!
//! A call is let through only on its registers, which the caller cannot change while it waits.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

use libc::*;
use syscalls::Sysno;

use super::seccomp_package::{MODE_CHANGES, PackageRun};
use crate::os::Refusal;

enum Decision {
    Allow,
    /// The call returns this errno, or 0, without being made.
    Return(c_int),
    Refuse(Refusal),
}

/// What is worth remembering of a call.
pub enum Answered {
    Refused(Refusal),
    /// The program has sent a signal that would otherwise look like a kill from outside.
    SentKill,
}

/// Answers one waiting call. `may_fork` is a process that has leave for one fork, which uses it up.
pub fn answer(
    listener: BorrowedFd,
    may_fork: &mut Option<pid_t>,
    package: Option<&PackageRun>,
) -> Option<Answered> {
    // SAFETY: the structure is plain integers, and the kernel requires it to be zeroed.
    let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
    let listener = listener.as_raw_fd();
    // SAFETY: the request's number encodes the size of `call`, which the kernel fills.
    if unsafe { ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
        return None;
    }
    let is_caller = |pid: &mut pid_t| *pid as u32 == call.pid;
    let (errno, refusal) = match decide(call.pid, call.data.nr.into(), call.data.args, package) {
        Decision::Allow => (None, None),
        Decision::Refuse(Refusal::Process) if may_fork.take_if(is_caller).is_some() => (None, None),
        Decision::Return(errno) => (Some(errno), None),
        Decision::Refuse(refusal @ Refusal::Allocation(_)) => (Some(ENOMEM), Some(refusal)),
        Decision::Refuse(refusal @ Refusal::Call(_)) => (Some(ENOSYS), Some(refusal)),
        Decision::Refuse(refusal) => (Some(EPERM), Some(refusal)),
    };
    let flags = match errno {
        None => SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Some(_) => 0,
    };
    let response = seccomp_notif_resp {
        id: call.id,
        val: 0,
        error: -errno.unwrap_or(0),
        flags,
    };
    // SAFETY: the kernel only reads `response`. It fails harmlessly if the caller has died.
    unsafe { ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
    let sent_kill = is_kill(call.data.nr.into(), call.data.args).then_some(Answered::SentKill);
    refusal.map(Answered::Refused).or(sent_kill)
}

/// The filter lets no call that sends a signal pass unseen.
#[allow(non_upper_case_globals)]
fn is_kill(call: c_long, args: [u64; 6]) -> bool {
    let signal = match call {
        SYS_kill | SYS_tkill | SYS_rt_sigqueueinfo => args[1],
        SYS_tgkill | SYS_rt_tgsigqueueinfo => args[2],
        _ => return false,
    };
    matches!(signal as c_int, SIGKILL | SIGTERM)
}

/// How many bytes a call asks for. Addresses that it only reserves are no memory.
pub fn committed_by_mmap([_, length, protection, flags, ..]: [u64; 6]) -> u64 {
    let commits = protection as c_int & PROT_WRITE != 0 && flags as c_int & MAP_NORESERVE == 0;
    if commits { length } else { 0 }
}

#[allow(non_upper_case_globals)]
fn decide(caller: u32, call: c_long, args: [u64; 6], package: Option<&PackageRun>) -> Decision {
    if let Some(package) = package.filter(|_| MODE_CHANGES.contains(&call)) {
        let changed = package.change_mode(caller, call, args);
        return match changed.map_err(|error| error.raw_os_error()) {
            Ok(()) => Decision::Return(0),
            Err(Some(EPERM) | None) => Decision::Refuse(Refusal::FileChange),
            Err(Some(errno)) => Decision::Return(errno),
        };
    }
    let target = args[0] as pid_t;
    // A target of 0 is the caller's process group, which holds only the run's own processes.
    let aims_at_itself =
        || target == 0 || Path::new(&format!("/proc/{caller}/task/{target}")).exists();
    Decision::Refuse(match call {
        // The C library falls back on an older call.
        SYS_clone3 | SYS_openat2 => return Decision::Return(ENOSYS),
        // Mono gives each of its threads the ordinary policy, and aborts if it cannot.
        SYS_sched_setscheduler if args[1] as c_int == SCHED_OTHER && aims_at_itself() => {
            return Decision::Allow;
        }
        SYS_kill
        | SYS_tkill
        | SYS_tgkill
        | SYS_rt_sigqueueinfo
        | SYS_rt_tgsigqueueinfo
        | SYS_prlimit64
        | SYS_sched_setaffinity => {
            if aims_at_itself() || package.is_some_and(|package| package.has_process(target)) {
                return Decision::Allow;
            }
            Refusal::OtherProcess
        }
        SYS_mmap if args[3] as c_int & (MAP_SHARED | MAP_HUGETLB) != 0 => Refusal::SharedMemory,
        SYS_mmap => {
            if committed_by_mmap(args) <= super::machine::total_memory() {
                return Decision::Allow;
            }
            Refusal::Allocation(args[1])
        }
        SYS_clone => Refusal::Process,
        SYS_socket | SYS_socketpair if target == AF_UNIX => Refusal::LocalSocket,
        SYS_socket => Refusal::Network,
        SYS_ptrace | SYS_process_vm_readv | SYS_process_vm_writev | SYS_pidfd_open => {
            Refusal::OtherProcess
        }
        SYS_memfd_create | SYS_shmget | SYS_shmat | SYS_msgget | SYS_mq_open => {
            Refusal::SharedMemory
        }
        SYS_openat | SYS_truncate | SYS_fchmod | SYS_fchmodat | SYS_fchown | SYS_fchownat
        | SYS_utimensat | SYS_setxattr | SYS_linkat | SYS_symlinkat => Refusal::FileChange,
        #[cfg(target_arch = "x86_64")]
        SYS_fork | SYS_vfork => Refusal::Process,
        #[cfg(target_arch = "x86_64")]
        SYS_open | SYS_chmod | SYS_chown | SYS_link | SYS_symlink => Refusal::FileChange,
        _ => Refusal::Call(
            Sysno::new(call as usize).map_or(call.to_string(), |name| name.to_string()),
        ),
    })
}
