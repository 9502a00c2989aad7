//! Looks at a running program. Windows does not say how long a program has waited for a core, or
//! whether it is blocked, so both are told from how its CPU time moves.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job_object::JobObject;
use super::machine::idle_time;
use crate::os::run::{self, Usage};

/// CPU time moves in steps of about 16 ms, so a shorter standstill shows nothing.
const ASLEEP_AFTER: Duration = Duration::from_millis(200);
/// On however busy a machine, a program that can run gets a core sooner than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub struct WindowsProbe {
    job: Arc<JobObject>,
    /// The program's present CPU time, and when that was first seen.
    progress: Cell<Reading>,
    /// As of the last call of `newly_waited`.
    settled: Reading,
    idle: Duration,
}

#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    cpu: Duration,
}

/// What happened between two looks.
struct Interval {
    length: Duration,
    cpu: Duration,
    /// The idle time of all the cores together.
    idle: Duration,
    /// How long the program's CPU time had stood still by the end.
    standstill: Duration,
}

impl Interval {
    /// With a core to spare the program would have run if it could, and after a long standstill it
    /// is asleep.
    fn waited(&self) -> Duration {
        match self.idle < self.length / 2 && self.standstill < LONGEST_WAIT {
            true => self.length.saturating_sub(self.cpu),
            false => Duration::ZERO,
        }
    }
}

impl WindowsProbe {
    pub fn new(job: Arc<JobObject>) -> Self {
        let (at, cpu) = (Instant::now(), Duration::ZERO);
        Self {
            job,
            progress: Cell::new(Reading { at, cpu }),
            settled: Reading { at, cpu },
            idle: idle_time(),
        }
    }
}

impl run::Probe for WindowsProbe {
    fn usage(&self) -> Usage {
        let usage = self.job.usage();
        if usage.cpu > self.progress.get().cpu {
            let (at, cpu) = (Instant::now(), usage.cpu);
            self.progress.set(Reading { at, cpu });
        }
        usage
    }

    fn newly_waited(&mut self) -> Duration {
        let (at, progress, idle) = (Instant::now(), self.progress.get(), idle_time());
        let last = std::mem::replace(&mut self.settled, Reading { at, ..progress });
        let interval = Interval {
            length: at - last.at,
            cpu: progress.cpu - last.cpu,
            idle: idle.saturating_sub(std::mem::replace(&mut self.idle, idle)),
            standstill: at - progress.at,
        };
        interval.waited()
    }

    fn stack_size(&self) -> u64 {
        self.job.stack_depth()
    }

    fn is_asleep(&self) -> bool {
        self.progress.get().at.elapsed() > ASLEEP_AFTER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_that_competes_for_a_core_is_excused() {
        let waited = |milliseconds: [u64; 3]| {
            let [cpu, idle, standstill] = milliseconds.map(Duration::from_millis);
            let length = Duration::from_millis(100);
            let interval = Interval {
                length,
                cpu,
                idle,
                standstill,
            };
            interval.waited().as_millis()
        };
        assert_eq!(waited([20, 0, 0]), 80, "it shares a core");
        assert_eq!(waited([0, 0, 300]), 100, "it waits for its turn");
        assert_eq!(waited([110, 0, 0]), 0, "it has a core of its own");
        assert_eq!(waited([0, 100, 300]), 0, "it sleeps while a core is idle");
        assert_eq!(waited([0, 0, 2500]), 0, "it sleeps on a busy machine");
    }
}
