//! A problem as Competitive Companion describes it, whether it is posted or an editor has kept it.

use std::time::Duration;

use serde::Deserialize;

use crate::base::terms::{LimitSettings, MIB};
use crate::problem::config::Preset;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompanionProblem {
    pub name: String,
    #[serde(default)]
    pub url: String,
    pub interactive: Option<bool>,
    /// Milliseconds. Null where the extension could not read the page's figure.
    time_limit: Option<f64>,
    /// Megabytes.
    memory_limit: Option<f64>,
    pub tests: Vec<Sample>,
    #[serde(default)]
    pub input: Stream,
    #[serde(default)]
    pub output: Stream,
    pub batch: Option<Batch>,
}

#[derive(Deserialize)]
pub struct Sample {
    pub input: String,
    pub output: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stream {
    pub file_name: Option<String>,
}

/// A contest's problems share one batch, and arrive in their order.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

impl CompanionProblem {
    pub fn limits(&self) -> LimitSettings {
        let whole =
            |limit: Option<f64>| limit.filter(|n| (1.0..=1e6).contains(n)).map(|n| n as u64);
        let milliseconds = match (whole(self.time_limit), Preset::of_url(&self.url)) {
            // The extension gives every USACO contest problem the limit for Python and Java, and
            // the grader doubles the task's limit for those languages.
            (Some(4000), Some(Preset::Usaco)) => Some(2000),
            (stated, _) => stated,
        };
        LimitSettings {
            time: milliseconds.map(Duration::from_millis),
            memory: whole(self.memory_limit).map(|megabytes| megabytes * MIB),
            ..LimitSettings::default()
        }
    }
}
