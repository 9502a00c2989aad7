//! Times, sizes and percentages as people type them, and back again.

use std::time::Duration;

use crate::base::terms::{KIB, MIB};

const LONGEST_TIME: f64 = 86_400.0;
const LARGEST_SIZE: u64 = MIB * MIB;
/// Judges state even large limits in megabytes.
const SHOWN_IN_GB: u64 = 16 * KIB * MIB;

/// Seconds, unless a unit follows.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let bad =
        || format!("`{text}` is not a time from 1 ms to a day, such as \"1s\", \"500ms\" or 0.5");
    let (number, unit) = split(text).ok_or_else(bad)?;
    let seconds = match unit.as_str() {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => number,
        "ms" | "msec" | "millisecond" | "milliseconds" => number / 1000.0,
        "m" | "min" | "mins" | "minute" | "minutes" => number * 60.0,
        _ => return Err(bad()),
    };
    (0.001..=LONGEST_TIME)
        .contains(&seconds)
        .then(|| Duration::from_secs_f64(seconds))
        .ok_or_else(bad)
}

/// Megabytes, unless a unit follows. As on judges, every unit is a power of two.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let bad =
        || format!("`{text}` is not a size from 1 B to 1024 GB, such as \"16MB\", \"512KB\" or 16");
    let (number, unit) = split(text).ok_or_else(bad)?;
    let unit = match unit.as_str() {
        "b" | "bytes" => 1,
        "k" | "kb" | "kib" | "kilobytes" => KIB,
        "" | "m" | "mb" | "mib" | "megabytes" => MIB,
        "g" | "gb" | "gib" | "gigabytes" => KIB * MIB,
        _ => return Err(bad()),
    };
    let bytes = (number * unit as f64) as u64;
    (1..=LARGEST_SIZE)
        .contains(&bytes)
        .then_some(bytes)
        .ok_or_else(bad)
}

/// The percent sign is required, since a bare 0.5 could be half, or half a percent.
pub fn parse_percentage(text: &str) -> Result<f64, String> {
    let share = split(text)
        .filter(|(_, unit)| unit == "%")
        .map(|(number, _)| number / 100.0);
    share.ok_or_else(|| format!("`{text}` is not a percentage, such as \"2%\""))
}

pub fn parse_factor(text: &str) -> Result<f64, String> {
    let factor = split(text)
        .filter(|(number, unit)| (0.01..=1000.0).contains(number) && matches!(&**unit, "" | "x"));
    factor
        .map(|(number, _)| number)
        .ok_or_else(|| format!("`{text}` is not a factor from 0.01 to 1000, such as 1.5"))
}

fn split(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len()),
    );
    Some((number.parse().ok()?, unit.trim().to_lowercase()))
}

/// "1 s", "0.25 s".
pub fn show_time(time: Duration) -> String {
    format!("{} s", (time.as_secs_f64() * 1000.0).round() / 1000.0)
}

/// "16 MB", "1.5 MB", "100 KB".
pub fn show_size(bytes: u64) -> String {
    match bytes {
        ..KIB => format!("{bytes} B"),
        KIB..MIB => format!("{} KB", bytes / KIB),
        MIB..SHOWN_IN_GB => format!("{} MB", (bytes as f64 / MIB as f64 * 10.0).round() / 10.0),
        _ => format!("{} GB", bytes / (KIB * MIB)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_agree() {
        for text in ["0.5", ".5s", "500ms", " 500 MS", "0.5 seconds"] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(500)), "{text}");
        }
        for text in ["16", "16MB", "16 MiB", "16384KB", "16m", "16\u{a0}mb"] {
            assert_eq!(parse_size(text), Ok(16 * MIB), "{text}");
        }
        assert_eq!(parse_percentage("2 %"), Ok(0.02));
    }

    #[test]
    fn nonsense_and_ambiguity_are_refused() {
        for text in [
            "",
            "0",
            "-1",
            "nan",
            "inf",
            "1,5s",
            "1e99",
            "99999999999999999999",
            "fast",
        ] {
            assert!(
                parse_time(text).is_err() && parse_size(text).is_err(),
                "{text}"
            );
        }
        assert!(parse_time("16MB").is_err() && parse_size("1s").is_err());
        assert!(parse_percentage("0.5").is_err());
    }
}
