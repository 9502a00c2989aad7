//! Watches a running program against its limits.

use std::time::{Duration, Instant};

use super::scratch::Scratch;
use super::{Ending, Probe};
use crate::base::terms::Limits;
use crate::os::{Overflow, Stop, system};

/// Threads and files cost more to look at than CPU time and memory, so they get a slower beat.
pub const SLOW_BEAT: Duration = Duration::from_millis(20);
const FAST_BEAT: Duration = Duration::from_millis(3);
/// Faster than a program can touch new memory, in bytes a second.
const FASTEST_GROWTH: f64 = 10e9;
/// A longer gap between looks means that the grader was frozen, even if no SIGCONT said so.
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub struct Monitor {
    pub probe: Box<dyn Probe>,
    limits: Limits,
    /// How much the program's folder may hold.
    file_budget: u64,
    start: Instant,
    last_look: Instant,
    next_look: Instant,
    next_slow_look: Instant,
    /// Time that does not count toward the wall limit.
    excused: Duration,
    unexcused_gap: Duration,
    resumptions: usize,
    /// How long the launcher had waited for a core when the run began.
    launcher_waited: Duration,
    pub counted_wall: Duration,
    /// The program's CPU time and its waits for a core, which its partner in a dialogue sits through.
    pub busy: Duration,
    pub cpu: Duration,
    /// The most that several processes held together. The kernel reports only the largest one.
    pub joint_peak: u64,
}

impl Monitor {
    pub fn new(probe: Box<dyn Probe>, limits: Limits, file_budget: u64) -> Self {
        let now = Instant::now();
        Self {
            launcher_waited: probe.launcher_waited(),
            unexcused_gap: Duration::ZERO,
            resumptions: system::resumptions(),
            probe,
            limits,
            file_budget,
            start: now,
            last_look: now,
            next_look: now,
            next_slow_look: now + SLOW_BEAT,
            excused: Duration::ZERO,
            counted_wall: Duration::ZERO,
            busy: Duration::ZERO,
            cpu: Duration::ZERO,
            joint_peak: 0,
        }
    }

    pub fn until_next_look(&self) -> Duration {
        self.next_look.saturating_duration_since(Instant::now())
    }

    pub fn excuse(&mut self, time: Duration) {
        self.excused = (self.excused + time).min(self.start.elapsed());
    }

    /// A run may pass its wall limit between the last look and its exit. The launcher's waits for a
    /// core delay the news of that exit, so they do not count either.
    pub fn count_to_exit(&mut self, ending: &Ending) {
        if ending.wall > self.limits.wall {
            let delay = (self.probe.launcher_waited()).saturating_sub(self.launcher_waited);
            let counted = (ending.wall).saturating_sub(self.excused + ending.waited + delay);
            self.counted_wall = self.counted_wall.max(counted);
        }
    }

    /// Takes a look if one is due, and returns the limit that is broken.
    pub fn look(&mut self, scratch: &Scratch) -> Option<Stop> {
        let now = Instant::now();
        if now < self.next_look {
            return None;
        }
        let gap = now - std::mem::replace(&mut self.last_look, now);
        // The news of a resumption may come one look late, since another thread takes the signal.
        let earlier_gap = std::mem::replace(&mut self.unexcused_gap, gap);
        let resumptions = std::mem::replace(&mut self.resumptions, system::resumptions());
        if resumptions != self.resumptions {
            self.unexcused_gap = gap.max(earlier_gap);
        }
        if gap > LONGEST_GAP || resumptions != self.resumptions {
            let pause = std::mem::take(&mut self.unexcused_gap);
            self.excuse(pause);
        }
        let usage = self.probe.usage();
        self.busy += usage.cpu.saturating_sub(self.cpu);
        self.cpu = self.cpu.max(usage.cpu);
        if usage.processes > 1 {
            self.joint_peak = self.joint_peak.max(usage.resident);
        }
        let headroom = self.limits.memory.saturating_sub(usage.resident);
        let safe_for = Duration::from_secs_f64(headroom as f64 / FASTEST_GROWTH);
        let safe_for = safe_for.min(self.limits.time.saturating_sub(usage.cpu) / 4);
        self.next_look = now + (FAST_BEAT + safe_for).min(SLOW_BEAT);

        if usage.resident > self.limits.memory {
            self.joint_peak = self.joint_peak.max(usage.resident);
            Some(Stop::Memory)
        } else if usage.cpu > self.limits.time {
            Some(Stop::Cpu)
        } else if now >= self.next_slow_look {
            self.next_slow_look = now + SLOW_BEAT;
            self.look_closely(scratch)
        } else {
            None
        }
    }

    fn look_closely(&mut self, scratch: &Scratch) -> Option<Stop> {
        let waited = self.probe.newly_waited();
        self.busy += waited;
        self.excuse(waited);
        if self.exceeds(self.file_budget, scratch) {
            return Some(Stop::Output(Overflow::Files));
        }
        self.counted_wall = self.start.elapsed().saturating_sub(self.excused);
        (self.counted_wall > self.limits.wall).then_some(Stop::Wall)
    }

    fn exceeds(&self, budget: u64, scratch: &Scratch) -> bool {
        let held = scratch
            .survey()
            .map_or(0, |survey| survey.bytes)
            .saturating_add(self.probe.unlinked_file_size(scratch.path()));
        // A deleted file that is only mapped shows nowhere else. Rewriting a file counts here too,
        // hence the wide margin.
        held > budget || self.probe.written_to_disk() > budget.saturating_mul(4).max(1 << 30)
    }
}
