//! Measures what docs/performance.md states: `cargo bench`, or `cargo bench -- SECTION...`.

mod cached;
mod edit;
mod fixture;
mod growth;
mod interactive;
mod peers;
mod race;
mod score;
mod shapes;
mod speed;
mod trust;
mod warm;

use anyhow::{Result, ensure};

type Section = fn() -> Result<()>;

const SPEED: [(&str, Section); 10] = [
    ("launch", speed::many_small_cases),
    ("output", speed::large_outputs),
    ("startup", speed::one_tiny_case),
    ("scale", speed::very_many_cases),
    ("stress", speed::stress_iterations),
    ("shapes", shapes::writing_and_iterating),
    ("watch", speed::watch_latency),
    ("interactive", interactive::many_exchanges),
    ("cached", cached::fresh_clone),
    ("edit", edit::edit_to_verdict),
];

/// These take long, so they run only when named, or as `trust`.
const TRUST: [(&str, Section); 6] = [
    ("limits", trust::figures_and_limits),
    ("load", trust::verdicts_under_load),
    ("compare", trust::comparison_error_rates),
    ("baseline", trust::baselines),
    ("score", score::luck_and_many_cases),
    ("growth", growth::known_growth),
];

fn main() -> Result<()> {
    let named: Vec<_> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    let is_named = |name: &str| named.iter().any(|arg| arg == name);
    let names: Vec<_> = SPEED
        .iter()
        .chain(&TRUST)
        .map(|section| section.0)
        .chain(["trust"])
        .collect();
    ensure!(
        named.iter().all(|name| names.contains(&name.as_str())),
        "the sections are {}",
        names.join(", ")
    );
    let speed = SPEED
        .iter()
        .filter(|(name, _)| named.is_empty() || is_named(name));
    let trust = TRUST
        .iter()
        .filter(|(name, _)| is_named("trust") || is_named(name));
    speed.chain(trust).try_for_each(|(_, section)| section())
}
