//! The limits that a program really gets.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::attempt::milliseconds;
use crate::base::terms::{KIB, LimitSettings, Limits, MIB};
use crate::build::BuildKind;
use crate::model::language::Language;
use crate::model::plan::{Solution, Task};
use crate::model::results::EffectiveLimits;

/// What sanitizers cost, in time and in memory.
const SANITIZED_TIME_FACTOR: f64 = 5.0;
const UNOPTIMISED_TIME_FACTOR: f64 = 10.0;
const SANITIZED_MEMORY_FACTOR: u64 = 4;
const SANITIZED_EXTRA_MEMORY: u64 = 512 * MIB;

pub struct SolutionLimits {
    /// The limits without the language's memory allowance. A runtime's heap is held to these.
    pub without_allowance: Limits,
    pub enforced: Limits,
    time_factor: f64,
}

impl Engine<'_> {
    /// The limits under which the solution is judged, as its result states them.
    pub(super) fn effective_limits(&self, task: &Task, solution: &Solution) -> EffectiveLimits {
        let language = self.builder.language(&solution.source).map(Arc::as_ref);
        let (build, time_scale) = (self.options.build, self.options.time_scale);
        SolutionLimits::new(task, language, task.limits, build, time_scale).saved()
    }
}

impl SolutionLimits {
    pub fn new(
        task: &Task,
        language: Option<&Language>,
        mut settings: LimitSettings,
        build: BuildKind,
        mut time_scale: f64,
    ) -> Self {
        if task.is_timed_here {
            // A derived limit fits this machine already, but a stated wall limit does not.
            settings.wall = settings.wall.map(|wall| wall.mul_f64(time_scale));
            time_scale = 1.0;
        }
        if let Some(&stack) = language.and_then(|language| task.stacks.get(&language.name)) {
            let memory = settings.resolve(1.0).memory;
            settings.stack.get_or_insert(stack.min(memory));
        }
        let time_factor = (language.filter(|_| !task.ignores_time_factors))
            .map_or(1.0, |language| language.time_factor);
        let mut limits = settings.resolve(time_scale * time_factor);
        if build.has_checks() && language.is_some_and(Language::is_native) {
            let slowness = match build.is_optimised() {
                true => SANITIZED_TIME_FACTOR,
                false => UNOPTIMISED_TIME_FACTOR,
            };
            limits = settings.resolve(time_scale * time_factor * slowness);
            for size in [&mut limits.memory, &mut limits.stack] {
                *size = *size * SANITIZED_MEMORY_FACTOR + SANITIZED_EXTRA_MEMORY;
            }
        }
        // Judges let the JVM's heap grow to the limit, and its allowance only holds the JVM itself.
        let allowance = language
            .filter(|language| !task.ignores_memory_allowances || language.is_jvm())
            .map_or(0, |language| language.memory_allowance);
        let mut enforced = limits;
        enforced.memory += allowance;
        if limits.stack >= limits.memory {
            enforced.stack += allowance;
        }
        Self {
            without_allowance: limits,
            enforced,
            time_factor,
        }
    }

    fn saved(&self) -> EffectiveLimits {
        let limits = self.enforced;
        EffectiveLimits {
            time_ms: milliseconds(limits.time),
            wall_ms: milliseconds(limits.wall),
            memory_kb: limits.memory / KIB,
            stack_kb: limits.stack / KIB,
            output_kb: limits.output / KIB,
            time_factor: self.time_factor,
            memory_allowance_kb: (limits.memory - self.without_allowance.memory) / KIB,
        }
    }
}

/// The limits of a trusted program, where `settings` leave them open.
pub fn helper_limits(settings: LimitSettings, time_scale: f64) -> Limits {
    let time = settings.time.unwrap_or(Duration::from_secs(10));
    let defaults = LimitSettings {
        time: Some(time),
        wall: Some(time + Duration::from_secs(1)),
        memory: Some(2048 * MIB),
        stack: Some(256 * MIB),
        output: Some(1024 * MIB),
    };
    settings.or(defaults).resolve(time_scale)
}
