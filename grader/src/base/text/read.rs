//! Reads text files as people save them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::terms::MIB;

const LARGEST_SOURCE: u64 = 64 * MIB;

/// Reads a settings or source file: UTF-8, or whatever its byte order mark says.
pub fn read(path: &Path) -> Result<String> {
    ensure_regular(path)?;
    read_stream(path, LARGEST_SOURCE)
}

/// For text that is never written back, where a comment in an old code page does no harm.
pub fn read_lossy(path: &Path) -> Result<String> {
    read_lossy_up_to(path, LARGEST_SOURCE)
}

pub fn read_lossy_up_to(path: &Path, most: u64) -> Result<String> {
    ensure_regular(path)?;
    Ok(String::from_utf8_lossy(&decoded(path, most)?).into_owned())
}

/// As [`read`], for a path that may also be a pipe.
pub fn read_stream(path: &Path, most: u64) -> Result<String> {
    String::from_utf8(decoded(path, most)?)
        .map_err(|_| anyhow!("{} is not UTF-8; save it as UTF-8", path.display()))
}

/// As [`read_lossy`], for bytes that came from no file.
pub fn decode_lossy(bytes: &[u8]) -> Result<String> {
    let mut text = Vec::new();
    decoder(bytes).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// To open a pipe may block for good, and a device may never end.
pub fn ensure_regular(path: &Path) -> Result<()> {
    let is_special = path.metadata().is_ok_and(|file| !file.is_file());
    ensure!(!is_special, "{} is not a regular file", path.display());
    Ok(())
}

fn decoder(source: impl Read) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(source)
}

fn decoded(path: &Path, most: u64) -> Result<Vec<u8>> {
    let (shown, mut bytes) = (path.display(), Vec::new());
    let too_large = || anyhow!("{shown} is over the limit of {} MB", most / MIB);
    if path.metadata().is_ok_and(|file| file.len() > most) {
        return Err(too_large());
    }
    std::fs::File::open(path)
        .and_then(|file| decoder(file).take(most + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {shown}"))?;
    (bytes.len() as u64 <= most)
        .then_some(bytes)
        .ok_or_else(too_large)
}
