//! Reads a result that `--json` saved.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;

use super::schema::{Report, SCHEMA};
use crate::base::terms::MIB;
use crate::base::text;
use crate::os::OPEN_STREAMS;

/// That is several million runs.
const LARGEST_RESULT: u64 = 2048 * MIB;

/// Read first, since the rest of a newer result may not parse.
#[derive(Deserialize)]
struct Header {
    schema: u32,
}

pub fn load(path: &Path) -> Result<Report> {
    // The shell may pipe a result in, as `<(gunzip -c result.json.gz)` does.
    if !OPEN_STREAMS.iter().any(|stream| path.starts_with(stream)) {
        text::ensure_regular(path)?;
    }
    let json = text::read_stream(path, LARGEST_RESULT)?;
    let file = path.display();
    let explain = |error: serde_json::Error| {
        if error.is_eof() {
            anyhow!("{file} is empty or truncated; save it again with --json")
        } else {
            anyhow!("{file} is not a result saved by --json: {error}")
        }
    };
    let Header { schema } = serde_json::from_str(&json).map_err(explain)?;
    if schema > SCHEMA {
        bail!("{file} has schema {schema}, and this grader reads up to {SCHEMA}; upgrade grader");
    }
    serde_json::from_str(&json).map_err(explain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::results::sample;

    fn load_bytes(bytes: impl AsRef<[u8]>) -> Result<Report> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("old.json");
        std::fs::write(&path, bytes)?;
        load(&path)
    }

    #[test]
    fn reads_a_result_however_it_was_saved() {
        let report = sample::realistic();
        let json = serde_json::to_string_pretty(&report).unwrap();
        let windows = format!("\u{feff}{}", json.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let extended = json.replace("\"verdict\"", "\"later\": [1], \"verdict\"");
        for bytes in [json.into(), windows.into(), utf16, extended.into()] {
            assert_eq!(load_bytes(bytes).unwrap(), report);
        }
    }

    #[test]
    fn names_the_file_and_what_is_wrong_with_it() {
        let json = serde_json::to_string(&sample::realistic()).unwrap();
        for (content, cause) in [
            ("", "is empty or truncated"),
            (&json[..100], "is empty or truncated"),
            ("<testsuites/>", "is not a result"),
            (r#"{"name": "a package"}"#, "is not a result"),
            (r#"{"schema": 1}"#, "is not a result"),
            (r#"{"schema": 2, "solutions": 5}"#, "has schema 2"),
        ] {
            let error = load_bytes(content).unwrap_err().to_string();
            assert!(error.contains(&format!("old.json {cause}")), "{error}");
        }
        let missing = load(Path::new("no/such.json")).unwrap_err();
        assert_eq!(missing.to_string(), "cannot read no/such.json");
    }
}
