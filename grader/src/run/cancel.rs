//! Ends work early: on a signal, or when a newer save has outdated it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

#[derive(Clone, Default)]
pub struct Cancel {
    interrupted: Arc<AtomicBool>,
    outdated: Arc<AtomicBool>,
}

/// The error that unwinds cancelled work.
#[derive(Debug)]
struct Cancelled;

impl Cancel {
    /// A second signal exits at once; the launchers still kill what they run.
    pub fn watch_signals(&self) -> Result<()> {
        let exits_on_repeat = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_shutdown(
            SIGINT,
            130,
            Arc::clone(&exits_on_repeat),
        )?;
        signal_hook::flag::register(SIGINT, exits_on_repeat)?;
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&self.interrupted))?;
        }
        Ok(())
    }

    pub fn set_outdated(&self, outdated: bool) {
        self.outdated.store(outdated, Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub fn is_set(&self) -> bool {
        self.is_interrupted() || self.outdated.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() {
            Err(Cancelled.into())
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Cancelled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("interrupted")
    }
}

impl std::error::Error for Cancelled {}
