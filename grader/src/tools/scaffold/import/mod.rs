//! Copies downloaded cases into a task: all of them, or none.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::check_name;
use crate::model::plan::Case;
use crate::model::plan::Diagnostics;
use crate::os::Cancel;
use crate::problem::cases::{self, Answers, Half, list};
use crate::problem::config::Config;
use crate::store::{IMPORT_PREFIX, LockedFolder};

/// Copies the cases of a zip or a folder to `cases/<task>/`, and returns how many it holds.
pub fn import(
    root: &Path,
    source: &Path,
    task: &str,
    overwrite: bool,
    cancel: &Cancel,
    diagnostics: &mut Diagnostics,
) -> Result<usize> {
    check_name("task", task)?;
    let folder = root.join("cases").join(task);
    // The stage is close to the target, so that files move into place by renaming. A task that is a
    // link may be on another disk, so its stage goes inside it.
    let mut near = folder.ancestors().skip(usize::from(!folder.is_symlink()));
    let near = near.find(|dir| dir.is_dir()).unwrap_or(root);
    let stage = LockedFolder::new(near, IMPORT_PREFIX)
        .with_context(|| format!("cannot write in {}", near.display()))?;

    let unpacked = stage.path().join("zip");
    let answers = Answers::given(Config::load(root, None)?.has_helper(task));
    let cases = if source.is_dir() {
        cases::find(&cases::without_wrapper(source)?, answers, diagnostics)?
    } else {
        fs::create_dir(&unpacked)?;
        cases::find(
            &cases::unpack(source, &unpacked, cancel)?,
            answers,
            diagnostics,
        )
        .map_err(|error| anyhow!(cases::as_in_zip(&format!("{error:#}"), &unpacked, source)))?
    };

    *diagnostics =
        std::mem::take(diagnostics).reworded(|note| cases::as_in_zip(note, &unpacked, source));
    let Changes { copies, outdated } = changes(&cases, &folder, cancel)?;
    ensure!(
        overwrite || outdated.is_empty(),
        "this would overwrite {}; pass --force to do so, or choose another --task",
        list(&outdated)
    );
    let mut moves = Vec::new();
    for (index, path) in outdated.into_iter().enumerate() {
        moves.push((path, stage.path().join(format!("old{index}"))));
    }
    for (index, (from, to)) in copies.into_iter().enumerate() {
        let staged = stage.path().join(format!("new{index}"));
        // Not `fs::copy`, which would carry over a read-only or executable mode.
        let copy = || cancel.copy(File::open(from)?, File::create(&staged)?);
        copy().with_context(|| format!("cannot copy {}", list(&[from])))?;
        moves.push((staged, to));
    }
    cancel.check()?;
    move_all(&moves)?;
    Ok(cases.len())
}

#[derive(Default)]
struct Changes<'a> {
    copies: Vec<(&'a Path, PathBuf)>,
    outdated: Vec<PathBuf>,
}

/// Matches by case, not by file name: a new `1.out` beside an old `1.ans` would break the task.
fn changes<'a>(cases: &'a [Case], folder: &Path, cancel: &Cancel) -> Result<Changes<'a>> {
    let mut present: HashMap<_, Vec<PathBuf>> = HashMap::new();
    if folder.exists() {
        for file in cases::files(folder, &mut Diagnostics::default())? {
            (present.entry((file.name, file.half)).or_default()).push(file.path);
        }
    }
    let mut changes = Changes::default();
    for case in cases {
        cancel.check()?;
        let mut take = |role| (present.remove(&(case.name.clone(), role))).unwrap_or_default();
        let target = |extension| folder.join(format!("{}.{extension}", case.name));
        let input_changed = changes.replace(take(Half::Input), &case.input, target("in"))?;
        match &case.answer {
            Some(answer) => _ = changes.replace(take(Half::Answer), answer, target("out"))?,
            // The old answer was for the old input.
            None if input_changed => changes.outdated.extend(take(Half::Answer)),
            None => {}
        }
    }
    Ok(changes)
}

impl<'a> Changes<'a> {
    /// Plans to put `new` at `target` in place of `old`, unless that would change nothing.
    fn replace(&mut self, old: Vec<PathBuf>, new: &'a Path, target: PathBuf) -> Result<bool> {
        if let [old] = old.as_slice()
            && same_bytes(old, new)
                .with_context(|| format!("cannot read {}", list(&[old.as_path(), new])))?
        {
            return Ok(false);
        }
        self.outdated.extend(old);
        self.copies.push((new, target));
        Ok(true)
    }
}

fn same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let mut a = BufReader::new(File::open(a)?);
    let mut b = BufReader::new(File::open(b)?);
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}

/// Renames each pair in turn. If a rename fails, undoes the earlier renames and removes the folders
/// made for them.
fn move_all(moves: &[(PathBuf, PathBuf)]) -> Result<()> {
    let mut made = Vec::new();
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = move_one(from, to, &mut made) {
            for (from, to) in moves[..done].iter().rev() {
                _ = fs::rename(to, from);
            }
            for folder in made.iter().rev() {
                _ = fs::remove_dir(folder);
            }
            let to = list(&[to]);
            return Err(error).context(format!("nothing was imported: cannot write {to}"));
        }
    }
    Ok(())
}

fn move_one<'a>(from: &Path, to: &'a Path, made: &mut Vec<&'a Path>) -> io::Result<()> {
    let missing: Vec<&Path> = (to.ancestors().skip(1))
        .take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists())
        .collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        made.push(folder);
    }
    if to.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    fs::rename(from, to)
}
