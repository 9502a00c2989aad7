//! Ends work early: on a signal, or when a newer save has outdated it.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Clone, Default)]
pub struct Cancel {
    interrupted: Arc<AtomicBool>,
    outdated: Arc<AtomicBool>,
}

impl Cancel {
    /// A second signal exits at once; the launchers still kill what they run.
    pub fn watch_signals(&self) -> Result<()> {
        let is_repeat = Arc::new(AtomicBool::new(false));
        flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&is_repeat))?;
        flag::register(SIGINT, is_repeat)?;
        for signal in [SIGINT, SIGTERM] {
            flag::register(signal, Arc::clone(&self.interrupted))?;
        }
        Ok(())
    }

    pub fn set_outdated(&self, outdated: bool) {
        self.outdated.store(outdated, Relaxed);
    }

    /// For an interrupt that has ended only some work that could be done without.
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
