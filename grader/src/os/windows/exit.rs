//! What an exit code means. A process that an exception ends has that exception's code as its own.

use std::path::Path;

use windows_sys::Win32::Foundation::*;

use crate::base::terms::Role;
use crate::os::{Crash, Execution, Job, Status};

/// What GCC says of a path that has lost letters on its way in.
const UNREADABLE_PATH_SIGNS: [&str; 2] = [": Invalid argument", "cannot open output file"];

const MEMORY_SIGNS: [&str; 4] = [
    "malloc was refused",
    "bad_alloc",
    "memory allocation of",
    "MemoryError",
];
const OUT_OF_MEMORY: &str = "the machine is out of memory";

/// The codes that the two C++ runtimes raise for `throw`.
const THROWN_BY_GCC: NTSTATUS = 0x2047_4343;
const THROWN_BY_MSVC: NTSTATUS = 0xE06D_7363_u32 as NTSTATUS;

fn meaning(code: NTSTATUS) -> Option<&'static str> {
    Some(match code {
        STATUS_ACCESS_VIOLATION => "access violation",
        STATUS_STACK_OVERFLOW => "stack overflow",
        STATUS_INTEGER_DIVIDE_BY_ZERO | STATUS_FLOAT_DIVIDE_BY_ZERO => "division by zero",
        STATUS_INTEGER_OVERFLOW => "overflow in a division",
        STATUS_ILLEGAL_INSTRUCTION | STATUS_PRIVILEGED_INSTRUCTION => "illegal instruction",
        STATUS_HEAP_CORRUPTION => "heap corruption",
        STATUS_DATATYPE_MISALIGNMENT => "bad memory access",
        // Despite its name, this is how the C runtime's `abort` and Rust's end a program.
        STATUS_STACK_BUFFER_OVERRUN => "aborted",
        STATUS_BREAKPOINT => "trap",
        STATUS_NO_MEMORY => "out of memory",
        THROWN_BY_GCC | THROWN_BY_MSVC => "uncaught C++ exception",
        _ => return None,
    })
}

pub fn status(code: i32) -> Status {
    // These are the system's own errors. A program that returns -1 is outside them.
    let is_error = code as u32 >> 16 == 0xC000;
    match code {
        STATUS_STACK_BUFFER_OVERRUN => Status::Crashed(Crash::Abort),
        STATUS_STACK_OVERFLOW => Status::Crashed(Crash::FullStack),
        // A full stack has a code of its own, so no fault is a `Crash::BadAddress` to look into.
        _ if is_error || meaning(code).is_some() => Status::Crashed(Crash::Other(code)),
        _ => Status::Exited(code),
    }
}

pub fn describe_crash(crash: Crash) -> String {
    let code = match crash {
        Crash::BadAddress => STATUS_ACCESS_VIOLATION,
        Crash::FullStack => STATUS_STACK_OVERFLOW,
        Crash::Abort => STATUS_STACK_BUFFER_OVERRUN,
        Crash::Other(code) => code,
    };
    let meaning = meaning(code).map(|words| format!(" ({words})"));
    format!("exception {code:#010X}{}", meaning.unwrap_or_default())
}

/// Why the machine kept a program from running, if it did.
pub fn shortage_of_run(job: &Job, run: &Execution, _: &Path, _: bool) -> Option<String> {
    let foreign = job.args.iter().find(|argument| !argument.is_ascii());
    if let Some(argument) = foreign.filter(|_| job.role == Role::Helper && !run.succeeded())
        && UNREADABLE_PATH_SIGNS
            .iter()
            .any(|sign| run.stderr.contains(sign))
    {
        return Some(format!(
            "it cannot open {}; use a path of ASCII letters",
            argument.display()
        ));
    }
    if was_short_of_memory(job, run, super::machine::spare_memory) {
        return Some(OUT_OF_MEMORY.to_owned());
    }
    let Status::Crashed(Crash::Other(code)) = run.status else {
        return None;
    };
    let cause = match code {
        STATUS_DLL_NOT_FOUND => "a DLL that it needs is not on PATH",
        STATUS_ENTRYPOINT_NOT_FOUND | STATUS_ORDINAL_NOT_FOUND | STATUS_INVALID_IMAGE_FORMAT => {
            "a DLL that it needs was found in a version for another compiler"
        }
        STATUS_DLL_INIT_FAILED => "a DLL that it needs could not start",
        STATUS_COMMITMENT_LIMIT => OUT_OF_MEMORY,
        STATUS_IN_PAGE_ERROR => "its file could not be read",
        STATUS_CONTROL_C_EXIT => "it was interrupted from the console",
        _ => return None,
    };
    Some(cause.to_owned())
}

/// A program's words count only where the machine bears them out, since it can print anything.
fn was_short_of_memory(job: &Job, run: &Execution, spare_memory: impl Fn() -> u64) -> bool {
    let has_given_up = run.stopped.is_none() && run.status != Status::Exited(0);
    has_given_up
        && run.peak_memory <= job.limits.memory
        && MEMORY_SIGNS.iter().any(|sign| run.stderr.contains(sign))
        && spare_memory() < job.limits.memory
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::terms::{LimitSettings, MIB};
    use crate::os::fake::printing;

    #[test]
    fn a_refused_allocation_is_the_machines_fault_only_when_it_has_too_little_left() {
        let job = Job::new(
            Role::Solution,
            Vec::new(),
            LimitSettings::default().resolve(1.0),
        );
        let is_excused = |status, words: &str, spare| {
            let mut run = printing("");
            run.status = Status::Exited(status);
            run.stderr.push(words.as_bytes());
            was_short_of_memory(&job, &run, || spare)
        };
        assert!(is_excused(3, "std::bad_alloc", MIB));
        assert!(!is_excused(3, "std::bad_alloc", job.limits.memory));
        assert!(!is_excused(3, "assertion failed", MIB));
        assert!(!is_excused(0, "std::bad_alloc", MIB));
    }

    #[test]
    fn an_exception_is_a_crash_and_a_negative_return_is_not() {
        let words = |code: u32| match status(code as i32) {
            Status::Crashed(crash) => describe_crash(crash),
            Status::Exited(code) => format!("exit {code}"),
        };
        assert_eq!(
            words(0xC000_0005),
            "exception 0xC0000005 (access violation)"
        );
        assert_eq!(words(0xC000_0409), "exception 0xC0000409 (aborted)");
        assert_eq!(words(0xC000_0008), "exception 0xC0000008");
        assert_eq!(words(u32::MAX), "exit -1");
        assert_eq!(words(3), "exit 3");
    }
}
