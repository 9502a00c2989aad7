//! Ends work early: on a signal, or when a newer save has outdated it.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};

#[derive(Clone, Default)]
pub struct Cancel {
    interrupted: Arc<AtomicBool>,
    outdated: Arc<AtomicBool>,
}

impl Cancel {
    /// A second Ctrl-C exits at once, and the solutions are still killed.
    pub fn watch_signals(&self) -> Result<()> {
        Ok(super::system::set_on_interrupt(&self.interrupted)?)
    }

    pub fn set_outdated(&self, outdated: bool) {
        self.outdated.store(outdated, Relaxed);
    }

    /// Lets the grader go on after an interrupt that has ended only optional work.
    pub fn forget_interrupt(&self) {
        self.interrupted.store(false, Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub fn is_set(&self) -> bool {
        self.is_interrupted() || self.outdated.load(Relaxed)
    }

    pub fn pause(&self, time: std::time::Duration) -> Result<()> {
        std::thread::sleep(time);
        self.check()
    }

    /// As `io::copy`, in pieces short enough for an interrupt to be prompt.
    pub fn copy(&self, mut from: impl Read, mut to: impl Write) -> Result<u64> {
        let mut total = 0;
        loop {
            self.check()?;
            match io::copy(&mut from.by_ref().take(4 << 20), &mut to)? {
                0 => return Ok(total),
                length => total += length,
            }
        }
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.is_set(), "interrupted");
        Ok(())
    }
}
