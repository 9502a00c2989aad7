//! Limits as settings give them, and as they apply to a run.

use std::time::Duration;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;

/// What one layer of settings says. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct LimitSettings {
    pub time: Option<Duration>,
    pub wall: Option<Duration>,
    pub memory: Option<u64>,
    pub stack: Option<u64>,
    pub output: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub time: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub stack: u64,
    pub output: u64,
}

impl LimitSettings {
    /// These settings, with `weaker` filling the gaps.
    pub fn or(self, weaker: Self) -> Self {
        Self {
            time: self.time.or(weaker.time),
            wall: self.wall.or(weaker.wall),
            memory: self.memory.or(weaker.memory),
            stack: self.stack.or(weaker.stack),
            output: self.output.or(weaker.output),
        }
    }

    /// Fills the gaps with USACO's training limits, and multiplies the times by `time_factor`.
    pub fn resolve(self, time_factor: f64) -> Limits {
        let second = Duration::from_secs(1);
        let time = self.time.unwrap_or(second).mul_f64(time_factor);
        let memory = self.memory.unwrap_or(16 * MIB);
        Limits {
            time,
            wall: self
                .wall
                .map_or(2 * time + second, |wall| wall.mul_f64(time_factor)),
            memory,
            stack: self.stack.unwrap_or(memory),
            output: self.output.unwrap_or(64 * MIB),
        }
    }
}
