//! The limits that the kernel itself holds a program to.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::machine;
use crate::base::terms::Limits;

const LIMITED: [Resource; 4] = [
    Resource::Cpu,
    Resource::Stack,
    Resource::Fsize,
    Resource::Nofile,
];

/// `u64::MAX` asks for as much as the user is allowed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rlimits {
    cpu_seconds: u64,
    stack: u64,
    /// How far the program may raise its own stack limit.
    stack_ceiling: u64,
    file_size: u64,
    pub open_files: u64,
}

impl Rlimits {
    pub fn new(limits: &Limits) -> Self {
        Self {
            // A backstop for a grader that SIGSTOP has frozen. The kernel counts ticks for this
            // limit, which on a busy machine run well ahead of the time that is measured.
            cpu_seconds: 2 * limits.time.as_secs() + 2,
            stack: limits.stack.min(machine::largest_stack()),
            // Contest code often raises its own limit, and its stack counts as memory anyway.
            stack_ceiling: if limits.stack < limits.memory {
                limits.stack
            } else {
                u64::MAX
            },
            // One byte more, so that a file's size shows that it went past the limit.
            file_size: limits.output.saturating_add(1),
            open_files: 4096,
        }
    }

    /// The launcher's own hard limits on [`LIMITED`], which no child may exceed.
    pub fn ceilings() -> [u64; 4] {
        LIMITED.map(|resource| getrlimit(resource).maximum.unwrap_or(u64::MAX))
    }

    /// This function allocates nothing, so the child of a `vfork` can call it.
    pub fn apply(self, ceilings: &[u64; 4]) -> rustix::io::Result<()> {
        let wanted = [
            [self.cpu_seconds, self.cpu_seconds],
            [self.stack, self.stack_ceiling],
            [self.file_size, self.file_size],
            [self.open_files, self.open_files],
        ];
        for (index, soft_and_hard) in wanted.into_iter().enumerate() {
            let [current, maximum] = soft_and_hard.map(|limit| Some(limit.min(ceilings[index])));
            setrlimit(LIMITED[index], Rlimit { current, maximum })?;
        }
        Ok(())
    }
}
