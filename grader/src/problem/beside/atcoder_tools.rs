//! atcoder-tools keeps a problem's rules in a `metadata.json` beside its samples.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::collector::{Collector, FOREIGN_CHECKER};
use crate::base::terms::LimitSettings;
use crate::base::text::{self, typed};
use crate::problem::config::{Comparing, Preset, Settings, Tolerance};

pub const METADATA: &str = "metadata.json";
/// Other tools have a file of that name too.
const TELLTALE_KEY: &str = "sample_in_pattern";

#[derive(Deserialize)]
struct TaskMetadata {
    judge: Option<Judge>,
    timeout_ms: Option<u32>,
}

#[derive(Deserialize)]
#[serde(tag = "judge_type", rename_all = "lowercase")]
enum Judge {
    Normal,
    Decimal {
        diff: f64,
        error_type: ErrorType,
    },
    Interactive,
    #[serde(other)]
    Other,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ErrorType {
    Absolute,
    Relative,
    AbsoluteOrRelative,
}

pub fn read(path: &Path, collector: &mut Collector) -> Result<()> {
    let json = text::read_lossy(path)?;
    if !json.contains(TELLTALE_KEY) {
        return Ok(());
    }
    let metadata: TaskMetadata = serde_json::from_str(&json)
        .with_context(|| format!("{} is not as atcoder-tools saves it", typed(path)))?;
    let milliseconds = metadata.timeout_ms.filter(|&limit| limit > 0);
    let mut settings = Settings {
        extra_time: Some(false),
        ..Settings::of_limits(LimitSettings {
            time: milliseconds.map(|limit| Duration::from_millis(limit.into())),
            ..LimitSettings::default()
        })
    };
    match metadata.judge {
        None | Some(Judge::Normal) => {}
        Some(Judge::Decimal { diff, error_type }) => {
            let unless = |other| if error_type == other { 0.0 } else { diff };
            settings.comparing = Comparing {
                tolerance: Some(Tolerance {
                    absolute: unless(ErrorType::Relative),
                    relative: unless(ErrorType::Absolute),
                }),
                ..Comparing::default()
            }
        }
        Some(Judge::Interactive) => settings.interactive = Some(true),
        Some(Judge::Other) => settings.checkers = Some(Err(FOREIGN_CHECKER.to_owned())),
    }
    collector.state(settings, path);
    collector.problem.judge = Some(Preset::Atcoder);
    Ok(())
}
