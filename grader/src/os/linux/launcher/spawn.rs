//! Starts a program the way `vfork` does: the child borrows the launcher's memory until `execve`.

use std::ffi::{c_char, c_int, c_void};
use std::os::fd::{AsFd, AsRawFd};
use std::ptr::{null, null_mut};

use rustix::io::Errno;

use crate::os::linux::own_signals::OwnSignals;
use crate::os::linux::seccomp::Cookie;
use crate::os::linux::{cores, landlock};
use crate::os::unix::NAMED_INPUT_FD;
use crate::os::unix::launcher::wire::LaunchOrder;
use crate::os::unix::limits::Rlimits;

/// Where a warm server has its socket.
const CHANNEL_FD: c_int = 21;

pub struct Spawner {
    cookie: Cookie,
    /// Present when the launcher's filter has no listener.
    pub own_signals: Option<OwnSignals>,
    ceilings: [u64; 4],
    stack: Vec<u128>,
    pointers: Vec<*const c_char>,
}

struct Child<'a> {
    spawner: &'a Spawner,
    order: &'a LaunchOrder<'a>,
    errno: i32,
}

impl Spawner {
    pub fn new(cookie: Cookie) -> Self {
        Self {
            cookie,
            own_signals: None,
            ceilings: Rlimits::ceilings(),
            stack: Vec::with_capacity(4096),
            pointers: Vec::new(),
        }
    }

    /// Returns the child's pid, or the errno that kept it from starting.
    pub fn spawn(&mut self, order: LaunchOrder) -> Result<i32, i32> {
        self.pointers.clear();
        for (index, string) in order.strings.split_inclusive(|&byte| byte == 0).enumerate() {
            self.pointers.push(string.as_ptr().cast());
            if index == order.terms.arg_count {
                self.pointers.push(null());
            }
        }
        self.pointers.push(null());

        let stack = self.stack.spare_capacity_mut();
        let stack_top = stack.as_mut_ptr_range().end.cast();
        let cookie = self.cookie.0;
        let mut child = Child {
            spawner: self,
            order: &order,
            errno: 0,
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: CLONE_VFORK suspends this, the only thread, until the child has executed or
        // exited, so the child has `child` and its 64 KB stack to itself. The flags leave the last
        // three arguments unused; architectures order the last two differently.
        let pid = unsafe {
            libc::clone(
                child_main,
                stack_top,
                flags,
                (&raw mut child).cast(),
                null_mut::<c_void>(),
                cookie,
                cookie,
            )
        };
        match (pid, child.errno) {
            (..0, _) => Err(last_errno().raw_os_error()),
            (_, 0) => Ok(pid),
            (_, errno) => {
                // SAFETY: a null status pointer is allowed.
                unsafe { libc::waitpid(pid, null_mut(), 0) };
                Err(errno)
            }
        }
    }
}

extern "C" fn child_main(child: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its `Child`, and does not run while this does.
    let child = unsafe { &mut *child.cast::<Child>() };
    let Err(errno) = child.execute();
    child.errno = errno.raw_os_error();
    127
}

impl Child<'_> {
    fn execute(&self) -> Result<std::convert::Infallible, Errno> {
        let Self { spawner, order, .. } = self;
        let check = |result: libc::c_long| (result != -1).then_some(()).ok_or_else(last_errno);
        let cookie = spawner.cookie.0;
        let [directory, args @ ..] = &spawner.pointers[..] else {
            return Err(Errno::INVAL);
        };

        let [stdin, stdout, stderr] = &order.stdio;
        for (source, target) in [
            (stdin, 0),
            (stdout, 1),
            (stderr, 2),
            (&order.named_input, NAMED_INPUT_FD),
            (&order.channel, CHANNEL_FD),
        ] {
            if let Some(source) = source {
                // SAFETY: the child has its own descriptor table, and no source is a target.
                check(unsafe { libc::dup2(source.as_raw_fd(), target) }.into())?;
            }
        }

        order.terms.rlimits.apply(&spawner.ceilings)?;
        order.terms.core.into_iter().for_each(cores::keep_to_core);
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        if order.file_rules.is_some() {
            rustix::thread::set_no_new_privs(true)?;
        }
        if let Some(own_signals) = spawner.own_signals {
            check(own_signals.confine(spawner.cookie))?;
        }
        // SAFETY: every pointer is to a NUL-ended string in the request, in arrays that `spawn`
        // ended with null, or to a zeroed and so empty signal set.
        unsafe {
            check(libc::chdir(*directory).into())?;
            if order.terms.takes_terminal {
                check(libc::setsid().into())?;
                check(libc::ioctl(0, libc::TIOCSCTTY, 0).into())?;
            } else {
                check(libc::syscall(libc::SYS_setpgid, 0, 0, 0, 0, cookie))?;
            }
            check(libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), null_mut()).into())?;
            if let Some(rules) = &order.file_rules {
                if order.terms.reads_own_map {
                    landlock::allow_own_process(rules.as_fd());
                }
                let rules = rules.as_raw_fd();
                check(libc::syscall(libc::SYS_landlock_restrict_self, rules, 0))?;
            }
            if order.terms.tracing.is_some() {
                let request = libc::PTRACE_TRACEME as usize;
                check(libc::syscall(libc::SYS_ptrace, request, 0, 0, 0, cookie))?;
            }
            libc::execve(
                args[0],
                args.as_ptr(),
                args[order.terms.arg_count + 1..].as_ptr(),
            );
        }
        Err(last_errno())
    }
}

fn last_errno() -> Errno {
    Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::INVAL)
}
