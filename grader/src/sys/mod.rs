//! All that is `unsafe` or Linux's own.
//!
//! The process model: each worker thread of the grader owns a [`Launcher`], a small process that
//! starts programs for it. A program's peak memory includes that of the process it was started
//! from, so the large, threaded grader never starts one itself. The launcher only starts, kills
//! and reaps. The worker drains the program's output and watches it through a [`Probe`].
//!
//! Without the sandbox, a run rests on POSIX: process groups, `setrlimit`, pipes and `poll`.
//! A port would replace the `/proc` reads of `probe`, the sealed files of `files`, and the
//! launcher's `clone`, `signalfd` and subreaper.
#![allow(unsafe_code)]

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!(
    "grader needs Linux on x86-64 or AArch64; elsewhere, use WSL 2, a container or a VM"
);

mod files;
mod gatekeeper;
mod landlock;
mod launcher;
mod machine;
mod probe;
mod seccomp;

pub use files::{NAMED_INPUT, file_in_memory, grow_pipe, sealed_copy, static_data_size};
pub use gatekeeper::Refusal;
pub use landlock::FileRules;
pub use launcher::{Ending, Event, Launch, Launcher, Rlimits, Status, serve_if_launcher};
pub use machine::{
    allow_many_open_files, cpu_model, describe_signal, largest_stack, os_release, total_memory,
};
pub use probe::{Probe, ThreadClock};

/// Where sanitizers and Valgrind read their own memory map.
pub const PROCESSES: &str = "/proc";

/// The sandbox's layers, as far as they are available or in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layers {
    pub landlock: bool,
    pub seccomp: bool,
}

impl Layers {
    /// `folder` is where programs will be built and run.
    pub fn available(folder: &std::path::Path) -> Self {
        Self {
            landlock: landlock::works_in(folder),
            seccomp: seccomp::is_available(),
        }
    }

    pub fn names(self) -> Vec<String> {
        let layers = [
            ("landlock", self.landlock),
            ("seccomp", self.seccomp),
            ("rlimits", true),
        ];
        layers
            .into_iter()
            .filter(|layer| layer.1)
            .map(|layer| layer.0.to_owned())
            .collect()
    }

    /// For each absent layer, what is left open and how to get it.
    pub fn lacks(self) -> Vec<&'static str> {
        let landlock = "Landlock is missing, so solutions can read and write any file that you \
            can; it needs Linux 5.13 or later with `landlock` in the `lsm=` boot option, and a project \
            on a local disk, not in a folder shared with a virtual machine";
        let seccomp = "seccomp is missing, so solutions can start processes and use the network; \
            it needs a kernel with CONFIG_SECCOMP_FILTER, and a container that allows seccomp(2)";
        let layers = [(landlock, self.landlock), (seccomp, self.seccomp)];
        layers
            .into_iter()
            .filter(|layer| !layer.1)
            .map(|layer| layer.0)
            .collect()
    }
}
