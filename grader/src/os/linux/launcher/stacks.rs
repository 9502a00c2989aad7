//! Follows every thread of a program, to read its stack as it ends and, if asked, as it runs.
//!
//! A traced thread stops whenever a signal is about to reach it. So a crash is seen before any
//! handler has run, and a sample is a signal that is sent for that purpose and then withheld.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use libc::*;

use super::unwind::{self, Registers, Unwinder};
use crate::os::linux::seccomp::Cookie;
use crate::os::unix::launcher::wire::Reply;
use crate::os::{End, Moment, Wait};

const SAMPLE_EVERY: Duration = Duration::from_millis(4);
/// This signal does nothing by default, and no solution has a use for it.
const SAMPLE_SIGNAL: c_int = SIGURG;
/// The kernel lets nothing be mapped below this address, so a fault there is a null pointer with an
/// offset.
const LOWEST_ADDRESS: u64 = 64 << 10;
/// A function may use this much below its stack pointer, or push it there.
const BELOW_STACK: u64 = 512;

pub struct StackReader {
    pid: i32,
    cookie: Cookie,
    unwinder: Unwinder,
    has_started: bool,
    has_ended: bool,
    next_sample: Option<Instant>,
    /// What each thread was doing when it was asked for a sample.
    asked: HashMap<i32, Moment>,
}

impl StackReader {
    pub fn new(pid: i32, cookie: Cookie, takes_samples: bool) -> Self {
        Self {
            pid,
            cookie,
            unwinder: Unwinder::default(),
            has_started: false,
            has_ended: false,
            next_sample: takes_samples.then(|| Instant::now() + SAMPLE_EVERY),
            asked: HashMap::new(),
        }
    }

    /// How long the caller may wait before the next [`Self::step`], if no thread stops.
    pub fn patience(&self) -> Option<Duration> {
        Some(self.next_sample?.saturating_duration_since(Instant::now()))
    }

    /// Looks at the threads that have stopped, and lets them go on.
    pub fn step(&mut self) -> Vec<Reply> {
        let mut replies = Vec::new();
        while let Some((thread, status)) = self.next_event(WNOHANG) {
            if WIFSTOPPED(status) {
                replies.extend(self.at_stop(thread, status));
            }
        }
        if self.patience() == Some(Duration::ZERO) {
            self.ask_for_samples();
            self.next_sample = Some(Instant::now() + SAMPLE_EVERY);
        }
        replies
    }

    /// Reaps any thread but the first, whose exit is the launcher's to collect and gives `None`.
    fn next_event(&self, patience: c_int) -> Option<(i32, c_int)> {
        let options = WEXITED | WSTOPPED | WNOWAIT | __WALL | patience;
        // SAFETY: the structure is plain integers, and `waitid` fills in the fields that are read.
        let (thread, is_stopped) = unsafe {
            let mut info: siginfo_t = std::mem::zeroed();
            waitid(P_ALL, 0, &mut info, options);
            (info.si_pid(), info.si_code == CLD_TRAPPED)
        };
        let mut status = 0;
        // SAFETY: the pointer is to a local of the right type.
        let mut take = || unsafe { waitpid(thread, &mut status, __WALL | WUNTRACED | WNOHANG) };
        (thread != 0 && (thread != self.pid || is_stopped) && take() >= 0)
            .then_some((thread, status))
    }

    fn at_stop(&mut self, thread: i32, status: c_int) -> Option<Reply> {
        let (signal, event) = (WSTOPSIG(status), status >> 16);
        let is_first = !std::mem::replace(&mut self.has_started, true);
        if is_first {
            let options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
            self.ptrace(PTRACE_SETOPTIONS as usize, thread, 0, options as usize);
        }
        // A new thread starts with SIGSTOP, and after Ctrl-Z the program is due to go on.
        let is_ours = is_first || event != 0 || [SIGSTOP, SAMPLE_SIGNAL].contains(&signal);
        let registers = self.registers(thread);
        let moment = match signal {
            _ if self.has_ended => None,
            _ if event == PTRACE_EVENT_EXIT => failing_exit(thread).map(Moment::Ending),
            SAMPLE_SIGNAL => self.asked.remove(&thread),
            _ if is_ours => None,
            _ => self.crash(thread, signal, registers).map(Moment::Ending),
        };
        self.has_ended |= matches!(moment, Some(Moment::Ending(_)));
        let reply =
            moment.map(|moment| Reply::Stack(moment, self.unwinder.stack(thread, registers)));
        let passed_on = if is_ours { 0 } else { signal };
        self.ptrace(PTRACE_CONT as usize, thread, 0, passed_on as usize);
        reply
    }

    fn crash(&self, thread: i32, signal: c_int, registers: Registers) -> Option<End> {
        match signal {
            SIGABRT => return Some(End::Abort),
            SIGFPE => return Some(End::Division),
            SIGILL | SIGTRAP => return Some(End::Trap),
            SIGSEGV | SIGBUS => {}
            _ => return None,
        }
        // SAFETY: the structure is plain integers, and for these signals it holds an address.
        let (address, is_known) = unsafe {
            let mut info: siginfo_t = std::mem::zeroed();
            self.ptrace(
                PTRACE_GETSIGINFO as usize,
                thread,
                0,
                &raw mut info as usize,
            );
            (
                info.si_addr() as u64,
                (1..SI_KERNEL).contains(&info.si_code),
            )
        };
        let top = registers.stack;
        let holds_top =
            |mapping: &unwind::Mapping| mapping.is_writable && mapping.addresses.contains(&top);
        let has_left_stack = || !unwind::mappings(thread).iter().any(holds_top);
        Some(match top.checked_sub(address) {
            _ if !is_known => End::BadAddress,
            _ if address < LOWEST_ADDRESS => End::NullPointer,
            Some(..=BELOW_STACK) => End::FullStack,
            _ if has_left_stack() => End::FullStack,
            _ => End::BadAddress,
        })
    }

    /// Asks the threads that run. If none does, asks one thread, preferring one that sleeps, reads
    /// or writes.
    fn ask_for_samples(&mut self) {
        let mut all = Vec::from_iter(self.threads().map(|thread| (thread, doing(thread))));
        let waits = |moment| moment != Moment::Running;
        all.sort_by_key(|&(_, moment)| (waits(moment), moment == Moment::Waiting(Wait::Other)));
        let running = all.iter().filter(|thread| !waits(thread.1)).count();
        for (thread, moment) in all.into_iter().take(running.max(1)) {
            self.asked.insert(thread, moment);
            self.stop(thread);
        }
    }

    /// Stops every thread until the next [`Self::step`]. SIGSTOP reaches only one thread of a
    /// traced program.
    pub fn suspend(&self) {
        self.threads().for_each(|thread| self.stop(thread));
    }

    fn stop(&self, thread: i32) {
        let cookie = self.cookie.0;
        // SAFETY: the call takes no pointers, and the program is not yet reaped.
        unsafe { syscall(SYS_tgkill, self.pid, thread, SAMPLE_SIGNAL, 0, cookie) };
    }

    fn threads(&self) -> impl Iterator<Item = i32> + use<> {
        let entries = std::fs::read_dir(format!("/proc/{}/task", self.pid));
        (entries.into_iter().flatten().flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    fn registers(&self, thread: i32) -> Registers {
        let mut all = [0u64; 34];
        let mut place = iovec {
            iov_base: all.as_mut_ptr().cast(),
            iov_len: size_of_val(&all),
        };
        let (request, kind) = (PTRACE_GETREGSET as usize, NT_PRSTATUS as usize);
        self.ptrace(request, thread, kind, &raw mut place as usize);
        Registers::new(&all)
    }

    fn ptrace(&self, request: usize, thread: i32, address: usize, data: usize) {
        // SAFETY: only GETSIGINFO and GETREGSET write here, each to a live local of its own size.
        unsafe { syscall(SYS_ptrace, request, thread, address, data, self.cookie.0) };
    }
}

impl Drop for StackReader {
    /// A program cannot be reaped until its tracer has seen each of its threads out.
    fn drop(&mut self) {
        // SAFETY: the call takes no pointers, and the program is not yet reaped.
        unsafe { syscall(SYS_kill, self.pid, SIGKILL, 0, 0, self.cookie.0) };
        while let Some((thread, _)) = self.next_event(0) {
            self.ptrace(PTRACE_CONT as usize, thread, 0, 0);
        }
    }
}

/// The number and the first argument of the system call that a thread is stopped or asleep in.
fn call_of(thread: i32) -> Option<(c_long, u64)> {
    let text = std::fs::read_to_string(format!("/proc/{thread}/syscall")).ok()?;
    let mut words = text.split_whitespace();
    let number = words.next()?.parse().ok()?;
    let argument = u64::from_str_radix(words.next()?.trim_start_matches("0x"), 16);
    Some((number, argument.ok()?))
}

#[allow(non_upper_case_globals)]
fn doing(thread: i32) -> Moment {
    Moment::Waiting(match call_of(thread) {
        None | Some((..0, _)) => return Moment::Running,
        // A sleep that a sample has interrupted goes on as `restart_syscall`.
        Some((SYS_nanosleep | SYS_clock_nanosleep | SYS_restart_syscall, _)) => Wait::Sleep,
        Some((SYS_read | SYS_readv, _)) => Wait::Input,
        Some((SYS_write | SYS_writev, _)) => Wait::Output,
        Some(_) => Wait::Other,
    })
}

fn failing_exit(thread: i32) -> Option<End> {
    let (call, code) = call_of(thread)?;
    (call == SYS_exit_group && code as u8 != 0).then_some(End::Exit(code as u8))
}
