//! Unpacks a zip of cases, which may come from anyone.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use zip::{CompressionMethod, ZipArchive};

use super::{list, without_wrapper};
use crate::base::streams::Content;
use crate::base::text::{printable_line, shell_word, typed};
use crate::os::{self, Cancel};

const MAX_ENTRIES: usize = 250_000;
const MAX_GIB: u64 = 4;
const MAX_DEPTH: usize = 16;
const REMEDY: &str = "unpack it yourself and pass the folder";

type Archive = ZipArchive<BufReader<File>>;

/// Goes by the file's extension, or else by its first bytes.
pub fn is_zip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
        || Content::file(path)
            .head(4)
            .is_ok_and(|start| start == b"PK\x03\x04")
}

/// Extracts `zip` into the empty folder `into`, and returns the folder that holds the cases.
pub fn unpack(zip: &Path, into: &Path, cancel: &Cancel) -> Result<PathBuf> {
    extract(zip, into, cancel)?;
    without_wrapper(into)
}

/// Rewords a message about the files that were unpacked `into` a folder, which the user knows by
/// their place in the `zip`. No flag takes a path in a zip, so advice says to unpack it first.
pub fn as_in_zip(text: &str, into: &Path, zip: &Path) -> String {
    let (zip, mut text) = (printable_line(typed(zip)), text.to_owned());
    for top in [list(&[into]), printable_line(typed(into))] {
        let follows_a_flag = |text: &str, at: usize| {
            let before = text[..at].trim_end_matches(['\'', '"']).strip_suffix(' ');
            let word = before.and_then(|text| text.rsplit([' ', '(', '`']).next());
            word.is_some_and(|word| word.starts_with("--"))
        };
        let inside = format!("{top}/");
        if (text.match_indices(&inside)).any(|(at, _)| follows_a_flag(&text, at)) {
            let (advice, zip) = (text.replace(&inside, ""), shell_word(&zip));
            text = format!("{advice}. These paths are in {zip}, so unpack it here first");
        }
        let flag = |value: &str| format!("--cases {}", shell_word(value));
        text = text.replace(&flag(&top), &flag(&zip)).replace(&top, &zip);
    }
    text
}

pub fn extract(zip: &Path, into: &Path, cancel: &Cancel) -> Result<()> {
    with_archive(zip, |mut archive| {
        for (index, path) in vet(&archive)? {
            extract_file(&mut archive, index, &into.join(&path), cancel)
                .with_context(|| list(&[path]))?;
        }
        Ok(())
    })
}

/// Each file's place in the zip.
pub fn files_of_zip(zip: &Path) -> Result<Vec<PathBuf>> {
    let files = with_archive(zip, |archive| vet(&archive))?;
    Ok(files.into_iter().map(|(_, path)| path).collect())
}

fn with_archive<T>(zip: &Path, work: impl FnOnce(Archive) -> Result<T>) -> Result<T> {
    let open = || {
        ensure!(zip.metadata()?.is_file(), "it is not a regular file");
        ZipArchive::new(BufReader::new(File::open(zip)?))
            .context("it is not a zip archive, or its download was cut short")
    };
    (open().and_then(work)).with_context(|| format!("cannot unpack {}", list(&[zip])))
}

/// Checks the whole table of contents before a byte is written. Returns where each file goes.
fn vet(archive: &Archive) -> Result<Vec<(usize, PathBuf)>> {
    ensure!(
        archive.len() <= MAX_ENTRIES,
        "it has more than the limit of {MAX_ENTRIES} entries; {REMEDY}"
    );
    ensure!(
        !archive.has_duplicate_names(),
        "it holds two files of the same name; {REMEDY}"
    );
    let mut files = Vec::new();
    let mut bytes = 0u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        let name = entry.name()?.replace('\\', "/");
        let shown = printable_line(&name);
        let Some(path) = enclosed(&name) else {
            bail!("the path {shown} leads outside the archive");
        };
        let is_litter = name.split('/').any(super::is_litter);
        match name.split('/').find_map(os::name_defect) {
            Some(_) if is_litter => continue,
            Some(defect) => bail!("{shown} cannot be unpacked: {defect}"),
            None => {}
        }
        ensure!(!entry.is_symlink(), "{shown} is a symbolic link; {REMEDY}");
        if name.ends_with('/') {
            continue;
        }
        ensure!(
            path.iter().count() <= MAX_DEPTH,
            "{shown} is past the limit of {MAX_DEPTH} levels deep"
        );
        ensure!(!entry.encrypted(), "{shown} needs a password; {REMEDY}");
        ensure!(
            [CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression()),
            "{shown} is compressed by a method other than deflate; {REMEDY}"
        );
        bytes = bytes.saturating_add(entry.size());
        ensure!(
            bytes <= MAX_GIB << 30,
            "it unpacks to more than the limit of {MAX_GIB} GiB; {REMEDY}"
        );
        files.push((index, path));
    }
    Ok(files)
}

/// `name` as a relative path, unless it is absolute, on a Windows drive, or climbs.
pub fn enclosed(name: &str) -> Option<PathBuf> {
    let is_absolute = matches!(name.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);
    // On Windows, `C:name` starts from the current folder of that drive.
    let is_absolute = is_absolute || Path::new("folder").join(name) == Path::new(name);
    let escapes = is_absolute || name.split('/').any(|part| part == "..");
    (!escapes).then(|| name.trim_start_matches("./").into())
}

fn extract_file(archive: &mut Archive, index: usize, to: &Path, cancel: &Cancel) -> Result<()> {
    let entry = archive.by_index(index)?;
    let declared = entry.size();
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    // Holding each file to its declared size makes the limit true of what is really inflated.
    let written = cancel.copy(entry.take(declared + 1), File::create_new(to)?)?;
    ensure!(
        written == declared,
        "its size is not the {declared} bytes that the archive declares"
    );
    Ok(())
}
