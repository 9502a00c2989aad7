//! Tells a program that failed from one that this machine did not let run.
//!
//! A program's own words count only where the machine bears them out, since it can print anything.

use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, getrlimit};

use crate::base::terms::{MIB, Role};
use crate::base::text::units::show_size;
use crate::os::{Crash, Execution, Job, Status};

const FILE_SIZE_SIGNS: [&str; 2] = ["File size limit exceeded", "File too large"];
const PROCESS_SIGNS: [&str; 4] = [
    "Resource temporarily unavailable",
    "unable to create native thread",
    "can't start new thread",
    "pthread_create failed",
];
const OPEN_FILE_SIGNS: [&str; 1] = ["Too many open files"];
const MEMORY_SIGNS: [&str; 9] = [
    "bad_alloc",
    "annot allocate",
    "out of memory",
    "MemoryError",
    "memory allocation of",
    "Could not reserve",
    "Could not allocate",
    "memory exhausted",
    "failed to map segment",
];
const DISK_SIGNS: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// A limit above these leaves any honest program all that it needs.
const ENOUGH_PROCESSES: u64 = 2048;
const ENOUGH_OPEN_FILES: u64 = 4096;
/// Runtimes reserve this much address space beyond what they use.
const RESERVED_ADDRESSES: u64 = 4096 * MIB;

/// What an interactive job holds at once, and what the grader needs beside its jobs.
const OPEN_FILES_FOR_A_JOB: u64 = 24;
const OPEN_FILES_BESIDE_JOBS: u64 = 96;
const PROCESSES_FOR_A_JOB: u64 = 16;

/// The most that the user may have. The grader has raised its own limits to these.
fn cap(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(u64::MAX)
}

pub fn most_jobs() -> usize {
    let by_files =
        cap(Resource::Nofile).saturating_sub(OPEN_FILES_BESIDE_JOBS) / OPEN_FILES_FOR_A_JOB;
    let by_processes = cap(Resource::Nproc) / PROCESSES_FOR_A_JOB;
    by_files.min(by_processes).max(1) as usize
}

/// An error of the grader's own, with the limit that caused it.
pub fn describe_error(error: &anyhow::Error) -> String {
    let words = format!("{error:#}");
    match limit_behind(
        &|signs| signs.iter().any(|sign| words.contains(sign)),
        u64::MAX,
    ) {
        Some(limit) => format!("{words}; {limit}"),
        None => words,
    }
}

/// `was_signalled_by_others` says that the program is known not to have signalled itself.
pub fn of_run(
    job: &Job,
    run: &Execution,
    folder: &Path,
    was_signalled_by_others: bool,
) -> Option<String> {
    let is_disk_full = || {
        rustix::fs::statvfs(folder)
            .is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < MIB)
    };
    let full_disk = || format!("the disk that holds {} is full", folder.display());
    let is_within_limits = run.cpu <= job.limits.time && run.peak_memory <= job.limits.memory;
    if run.stopped.is_some() || run.overflow.is_some() || !is_within_limits {
        return None;
    } else if run.status == Status::Exited(0) {
        // Few programs check that their writes succeed.
        return (!run.files.is_empty() && is_disk_full()).then(full_disk);
    }
    let said = |signs: &[&str]| signs.iter().any(|sign| run.stderr.contains(sign));
    let got = |signal| run.status == Status::Crashed(Crash::Other(signal));
    let is_helper = job.role == Role::Helper;
    let addresses = cap(Resource::As).min(cap(Resource::Data));
    let lacks_addresses = addresses < job.limits.memory.saturating_add(RESERVED_ADDRESSES)
        && said(&MEMORY_SIGNS)
        || addresses < job.limits.memory.saturating_add(64 * MIB)
            && run.status == Status::Crashed(Crash::BadAddress);
    let cpu_cap = Duration::from_secs(cap(Resource::Cpu));
    // A compiler's driver reports the fate of the programs that it starts.
    let was_killed = got(libc::SIGKILL) || is_helper && said(&["Killed signal terminated"]);

    let showed = |signs: &[&str]| said(signs) || signs == FILE_SIZE_SIGNS && got(libc::SIGXFSZ);
    if let Some(limit) = limit_behind(&showed, job.limits.output) {
        Some(limit)
    } else if said(&DISK_SIGNS) && (is_helper || is_disk_full()) {
        Some(full_disk())
    } else if is_helper && said(&["fork: Resource temporarily unavailable"]) {
        Some("this machine allows no more processes".to_owned())
    } else if lacks_addresses {
        Some(format!(
            "`ulimit -v` or `ulimit -d` limits address space to {}",
            show_size(addresses)
        ))
    } else if (was_killed || got(libc::SIGXCPU)) && run.cpu * 2 >= cpu_cap {
        // The kernel enforces this limit by clock ticks, which on a busy machine run ahead of the figure.
        Some(format!(
            "`ulimit -t` limits CPU time to {} s",
            cpu_cap.as_secs()
        ))
    } else if was_killed && is_helper
        || was_signalled_by_others && (was_killed || got(libc::SIGTERM))
    {
        Some(
            "it was killed from outside, as happens when the machine runs out of memory".to_owned(),
        )
    } else {
        None
    }
}

fn limit_behind(showed: &dyn Fn(&[&str]) -> bool, largest_file: u64) -> Option<String> {
    let [size, processes, files] = [Resource::Fsize, Resource::Nproc, Resource::Nofile].map(cap);
    if size < largest_file && showed(&FILE_SIZE_SIGNS) {
        Some(format!(
            "`ulimit -f` limits a file's size to {}",
            show_size(size)
        ))
    } else if processes < ENOUGH_PROCESSES && showed(&PROCESS_SIGNS) {
        Some(format!("`ulimit -u` limits processes to {processes}"))
    } else {
        (files < ENOUGH_OPEN_FILES && showed(&OPEN_FILE_SIGNS))
            .then(|| format!("`ulimit -n` limits open files to {files}"))
    }
}
