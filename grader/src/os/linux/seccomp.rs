//! Which system calls a solution, or a package's program, may make.
//!
//! The filter is installed once, in the launcher, and every run inherits it. A call that is not
//! listed goes to the [`super::seccomp_notify`], which decides and remembers.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, Lt, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCondition as Condition, SeccompFilter, SeccompRule,
};

use super::seccomp_package as package;

/// Whose calls a filter is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    Solution,
    Package,
}

/// A random number in an unused argument lets the launcher's own calls through. A solution cannot
/// learn it: `execve` clears the registers, and the launcher's memory is out of reach.
#[derive(Clone, Copy)]
pub struct Cookie(pub u64);

/// Calls that touch only the caller's own state, or files that Landlock rules on.
#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_eventfd2, SYS_ftruncate,
    SYS_fsync, SYS_fdatasync, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs,
    SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir,
    SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_umask, SYS_copy_file_range, SYS_splice,
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_msync, SYS_mincore, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_getpriority, SYS_getcpu, SYS_get_mempolicy,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
    SYS_times, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime,
    SYS_timerfd_gettime, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_getrandom, SYS_uname,
    SYS_sysinfo, SYS_capget, SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
    // A socket can come only from `socketpair`, so these calls reach no other program.
    SYS_recvmsg, SYS_sendmsg, SYS_recvfrom, SYS_sendto, SYS_shutdown, SYS_getsockname, SYS_getpeername,
    SYS_getsockopt,
    // The launcher needs these calls.
    SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const HARMLESS_HERE: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_creat, SYS_mkdir, SYS_rmdir,
    SYS_unlink, SYS_rename, SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create,
    SYS_epoll_wait, SYS_alarm, SYS_pause, SYS_time, SYS_getpgrp, SYS_getrlimit, SYS_setrlimit,
    SYS_arch_prctl, SYS_sendfile, SYS_fadvise64,
];
#[cfg(not(target_arch = "x86_64"))]
const HARMLESS_HERE: &[c_long] = &[38 /* renameat, which the libc crate leaves out */];

/// With no listener these pass, and the filter of [`super::own_signals`] rules on them.
const AIMED_CALLS: [c_long; 4] = [SYS_kill, SYS_tgkill, SYS_tkill, SYS_sched_setscheduler];

/// Mappings this large go to the listener, which notes those that the machine cannot hold.
const LARGE_MAPPING: u64 = 1 << 30;

pub fn is_available() -> bool {
    let action = SECCOMP_RET_ERRNO;
    // SAFETY: the call only reads the one integer that it is pointed to.
    unsafe { syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) == 0 }
}

/// Whether a launcher can get the listener. The trial binds only the thread that makes it.
pub fn has_listener() -> bool {
    let allow = seccompiler::sock_filter {
        code: (BPF_RET | BPF_K) as u16,
        jt: 0,
        jf: 0,
        k: SECCOMP_RET_ALLOW,
    };
    let attempt =
        move || rustix::thread::set_no_new_privs(true).is_ok() && listen(&vec![allow]).is_ok();
    let thread = std::thread::Builder::new().spawn(attempt);
    thread.is_ok_and(|thread| thread.join().unwrap_or(false))
}

pub struct CallFilter {
    program: BpfProgram,
    policy: Policy,
    cookie: Cookie,
}

impl CallFilter {
    pub fn compile(policy: Policy, cookie: Cookie) -> Result<Self> {
        Ok(Self {
            program: compile(policy, cookie, true)?,
            policy,
            cookie,
        })
    }

    /// Returns the descriptor on which unlisted calls arrive.
    ///
    /// A process has at most one such listener, and WSL 2 or a container runtime may have taken it.
    /// Unlisted calls then fail with ENOSYS, and each run needs [`super::own_signals`] as well.
    pub fn install(&self) -> Result<Option<OwnedFd>> {
        if self.policy == Policy::Package {
            answer_always(package::IGNORED, 0)?;
            answer_always(package::UNSUPPORTED, EOPNOTSUPP)?;
        }
        if let Ok(listener) = listen(&self.program) {
            return Ok(Some(listener));
        }
        if self.policy == Policy::Package {
            answer_always(package::MODE_CHANGES, 0)?;
        }
        load(&compile(self.policy, self.cookie, false)?, 0)?;
        Ok(None)
    }
}

/// Installs a filter under which the calls only return `errno`, though a later filter allows them.
fn answer_always(calls: &[c_long], errno: c_int) -> Result<()> {
    let calls = calls.iter().map(|&call| (call, Vec::new())).collect();
    let (answer, arch) = (SeccompAction::Errno(errno as u32), ARCH.try_into()?);
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, answer, arch)?;
    load(&filter.try_into()?, 0)?;
    Ok(())
}

fn listen(program: &BpfProgram) -> io::Result<OwnedFd> {
    let listener = load(program, SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
    // SAFETY: with that flag, the call returned a new descriptor that nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(listener) })
}

fn load(program: &BpfProgram, flags: c_ulong) -> io::Result<c_int> {
    let program = sock_fprog {
        len: program.len() as u16,
        filter: program.as_ptr().cast_mut().cast(),
    };
    // Before Linux 5.16 a filter turned on a speculation guard that slows the program being timed.
    let flags = flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let program = &raw const program;
    // SAFETY: seccompiler's instructions have the kernel's layout, and the kernel only copies them.
    match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result as c_int),
    }
}

fn compile(policy: Policy, cookie: Cookie, has_listener: bool) -> Result<BpfProgram> {
    let mut allowed: BTreeMap<_, _> = HARMLESS
        .iter()
        .chain(HARMLESS_HERE)
        .map(|&call| (call, Vec::new()))
        .collect();
    for (call, conditions) in conditional(policy, cookie, has_listener)? {
        allowed
            .entry(call)
            .or_default()
            .push(SeccompRule::new(conditions)?);
    }
    if !has_listener {
        allowed.extend(AIMED_CALLS.map(|call| (call, Vec::new())));
    }
    if policy == Policy::Package {
        let modes = package::MODE_CHANGES.iter().filter(|_| !has_listener);
        let calls = [package::ALLOWED, package::IGNORED, package::UNSUPPORTED].concat();
        allowed.extend(calls.iter().chain(modes).map(|&call| (call, Vec::new())));
    }
    let refuse = SeccompAction::Errno(ENOSYS as u32);
    let arch = ARCH.try_into()?;
    let filter = SeccompFilter::new(allowed, refuse.clone(), SeccompAction::Allow, arch)?;
    let mut program = BpfProgram::try_from(filter)?;
    if has_listener {
        // seccompiler has no name for this action.
        let refusal = ((BPF_RET | BPF_K) as u16, u32::from(refuse));
        for instruction in program
            .iter_mut()
            .filter(|step| (step.code, step.k) == refusal)
        {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    Ok(program)
}

/// Calls that are allowed when all the conditions of any one of their rows hold.
fn conditional(
    policy: Policy,
    cookie: Cookie,
    has_listener: bool,
) -> Result<Vec<(c_long, Vec<Condition>)>> {
    let is = |index, value: c_int| Condition::new(index, Dword, Eq, value as u32 as u64);
    let bits = |index, mask: c_int, value: c_int| {
        Condition::new(index, Dword, MaskedEq(mask as u64), value as u64)
    };
    let has_cookie = |index| Condition::new(index, Qword, Eq, cookie.0);
    let largest = if has_listener {
        LARGE_MAPPING
    } else {
        u64::MAX
    };
    let mapping = Condition::new(1, Qword, Lt, largest)?;
    let mut rows = vec![
        (SYS_clone, vec![bits(0, CLONE_THREAD, CLONE_THREAD)?]),
        (SYS_clone, vec![has_cookie(3)?]),
        (SYS_kill, vec![has_cookie(4)?]),
        (SYS_tgkill, vec![has_cookie(4)?]),
        (SYS_setpgid, vec![has_cookie(4)?]),
        (SYS_ptrace, vec![has_cookie(4)?]),
        (SYS_seccomp, vec![has_cookie(4)?]),
        // Shared anonymous memory, and pages sent to swap, can leave the resident set and live on.
        (
            SYS_mmap,
            vec![bits(3, MAP_SHARED | MAP_HUGETLB, 0)?, mapping],
        ),
        (
            SYS_mmap,
            vec![bits(3, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED)?],
        ),
        (
            SYS_madvise,
            vec![Condition::new(2, Dword, Ne, MADV_PAGEOUT as u64)?],
        ),
        (SYS_prlimit64, vec![is(0, 0)?]),
        (SYS_sched_setaffinity, vec![is(0, 0)?]),
        (SYS_prctl, vec![is(0, PR_SET_PDEATHSIG)?, is(1, SIGKILL)?]),
    ];
    // Before its third version, Landlock lets O_RDONLY | O_TRUNC empty a file that is only readable.
    #[cfg(target_arch = "x86_64")]
    let opens = [(SYS_openat, 2), (SYS_open, 1)];
    #[cfg(not(target_arch = "x86_64"))]
    let opens = [(SYS_openat, 2)];
    for (call, flags) in opens {
        for (mask, value) in [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)] {
            rows.push((call, vec![bits(flags, mask, value)?]));
        }
    }
    // F_SETOWN and its kin would send signals, and F_SETPIPE_SZ would hold memory.
    for command in [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETPIPE_SZ,
    ] {
        rows.push((SYS_fcntl, vec![is(1, command)?]));
    }
    for request in [
        TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,
    ] {
        rows.push((SYS_ioctl, vec![is(1, request as c_int)?]));
    }
    // Node sets its terminal's modes as it exits, and aborts if it cannot. The terminal is the
    // program's own, and not the user's.
    for request in [TCSETS, TCSETSW, TCSETS2, TCSETSW2, TIOCGPGRP, TIOCGPTN] {
        rows.push((SYS_ioctl, vec![is(1, request as c_int)?]));
    }
    for option in [
        PR_SET_NAME,
        PR_GET_NAME,
        PR_SET_VMA,
        PR_GET_DUMPABLE,
        PR_SET_NO_NEW_PRIVS,
    ] {
        rows.push((SYS_prctl, vec![is(0, option)?]));
    }
    // Java's `Files` and Python's `asyncio` start with a pair of sockets. A datagram could be sent
    // to any address.
    const SOCKET_KIND: c_int = 0xf;
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        let is_of_kind = bits(1, SOCKET_KIND, kind)?;
        rows.push((SYS_socketpair, vec![is(0, AF_UNIX)?, is_of_kind]));
    }
    if policy == Policy::Package {
        rows.push((SYS_clone, vec![bits(0, CLONE_NEWUSER, 0)?]));
        rows.push((SYS_setpgid, vec![is(1, 0)?]));
        for command in [F_GETLK, F_SETLK, F_SETLKW] {
            rows.push((SYS_fcntl, vec![is(1, command)?]));
        }
    }
    Ok(rows)
}
