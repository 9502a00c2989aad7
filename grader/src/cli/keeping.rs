//! Keeps a shape, and what came with it in a statement, for the task's later runs.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::inputs::InputFlags;
use super::{Shell, statement};
use crate::base::text::{self, count, typed};
use crate::model::plan::{Authority, Case, RuleKey, Task};
use crate::problem::{shape_file, small_inputs};

/// Shows the task's shape, and refuses a task that has no way to make inputs. What a statement gave
/// is kept at once, so that no later error or Ctrl-C makes the user paste it again. Returns whether
/// it was kept.
pub fn settle_shape(task: &Task, shell: &Shell) -> Result<bool> {
    statement::show_shape(task, shell);
    let is_typed = task.applied.authority(RuleKey::Input) == Authority::Flag;
    let is_kept = match &task.statement {
        Some(read) if !is_typed && fits_cases(task) => {
            keep(task, read.shape.as_deref().unwrap_or_default(), shell)
        }
        _ => false,
    };
    statement::ensure_inputs_can_be_made(task, is_kept).map(|()| is_kept)
}

/// Keeps the shape of `--input`, once it has worked. A shape that leans on another flag is not the whole truth.
pub fn keep_typed_shape(task: &Task, flags: &InputFlags, shell: &Shell) {
    let is_whole = !flags.narrow && flags.validator.is_none() && flags.generator.is_none();
    if let Some(shape) = flags.input.as_ref().filter(|_| is_whole) {
        keep(task, &format!("{}\n", shape.trim()), shell);
    }
}

/// A statement whose shape does not fit the task's cases may be another problem's.
fn fits_cases(task: &Task) -> bool {
    let fits = |input: String| {
        task.shape
            .as_ref()
            .is_none_or(|shape| shape.read(input.into_bytes()).is_ok())
    };
    small_inputs(&task.cases).into_iter().all(fits)
}

/// Returns whether the task's file now has this shape. A failure to keep it does not stop the run.
fn keep(task: &Task, shape: &str, shell: &Shell) -> bool {
    let (Some(file), console) = (&task.shape_file, &shell.console) else {
        return false;
    };
    let read = task.statement.clone().unwrap_or_default();
    let (text, shown) = (read.rules + shape, typed(file));
    let mut kept = Vec::new();
    // An empty file would only stand in the way of a later shape.
    let created = (!text.is_empty()).then(|| create(file, text.as_bytes()));
    let is_there = match created {
        None => false,
        Some(Ok(())) => {
            let what = if task.statement.is_some() {
                "what the statement gave"
            } else {
                "the shape"
            };
            kept.push(format!("{what} in {shown}"));
            true
        }
        Some(Err(error)) if error.kind() == io::ErrorKind::AlreadyExists => {
            let bare = |text: &str| Some(shape_file::shape(text).ok()??.text().to_owned());
            let is_same = text::read(file).is_ok_and(|old| {
                old == text || task.statement.is_none() && bare(&old) == bare(&text)
            });
            if !is_same {
                console.aside(&format!(
                    "{shown} is left as it is, and later runs go by it; edit or delete it to change that."
                ));
            }
            is_same
        }
        Some(Err(error)) => {
            console.notice(&format!("cannot keep the shape in {shown}: {error}"));
            false
        }
    };
    let folder = &task.new_cases.folder;
    let saved = read
        .samples
        .iter()
        .filter(|sample| save(sample, folder).is_ok())
        .count();
    kept.extend((saved > 0).then(|| format!("{} beside it", count(saved, "sample"))));
    if !kept.is_empty() {
        console.aside(&format!("Kept {}.", kept.join(", and ")));
        if is_there && !task.doubts().is_empty() {
            console.aside("When you have settled a doubt, delete its line there.");
        }
    }
    is_there
}

/// A sample with no answer is not saved, since no later run could judge it.
fn save(sample: &Case, folder: &Path) -> io::Result<()> {
    let answer = sample.answer.as_ref().ok_or(io::ErrorKind::NotFound)?;
    let [input_path, answer_path, other_answer] =
        ["in", "out", "ans"].map(|ending| folder.join(format!("{}.{ending}", sample.name)));
    if input_path.symlink_metadata().is_ok() || other_answer.exists() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    // The answer goes first, since a watching grader would stop at an input that has none.
    create(&answer_path, &fs::read(answer)?)?;
    create(&input_path, &fs::read(&sample.input)?)
}

/// Never replaces a file, and follows no link.
fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::File::create_new(path)?.write_all(content)
}
