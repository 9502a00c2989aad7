//! Takes a statement from the user, and shows the shape that a command will work with.

use std::io::{IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Shell;
use crate::base::text::{self, shell_word, typed};
use crate::model::plan::{Authority, ReadStatement, RuleKey, Task};
use crate::os::END_OF_INPUT_KEY;
use crate::problem::{StatementText, shape_file, small_inputs};
use crate::statement::{LARGEST_STATEMENT, ensure_size};

/// How often a wait for pasted text looks for Ctrl-C.
const GLANCE: Duration = Duration::from_millis(10);

/// `-` is standard input.
pub fn read(path: &Path, shell: &Shell) -> Result<StatementText> {
    if path == Path::new("-") {
        if std::io::stdin().is_terminal() {
            shell.console.prompt(&format!(
                "Paste the statement, then press Enter and {END_OF_INPUT_KEY}."
            ));
        }
        return pasted(shell);
    }
    let file = path.to_owned();
    let text = match path.is_file() {
        true => text::read_lossy_up_to(path, LARGEST_STATEMENT as u64),
        false => awaited(shell, move || {
            text::read_stream(&file, LARGEST_STATEMENT as u64)
        }),
    };
    Ok(StatementText {
        place: typed(path),
        text: text.context("--statement")?,
    })
}

/// Asks for a statement, if the task has no way to make inputs and somebody is there to answer.
pub fn ask_for(task: &Task, shell: &Shell) -> Result<Option<StatementText>> {
    let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    if can_make_inputs(task)
        || task.statement.is_some()
        || task.interactor().is_some()
        || !is_attended
    {
        return Ok(None);
    }
    shell.console.prompt(&format!(
        "{} has no shape yet. Copy the problem's whole page and paste it here, then press Enter and {END_OF_INPUT_KEY}.",
        task.name
    ));
    Ok(Some(pasted(shell)?).filter(|given| !given.text.trim().is_empty()))
}

fn pasted(shell: &Shell) -> Result<StatementText> {
    let text = awaited(shell, || {
        let mut bytes = Vec::new();
        std::io::stdin()
            .take(LARGEST_STATEMENT as u64 + 1)
            .read_to_end(&mut bytes)?;
        // UTF-16 shrinks as it is decoded, so a text that was cut short would pass for a whole one.
        ensure_size(bytes.len())?;
        text::decode_lossy(&bytes)
    })?;
    let place = "the statement".to_owned();
    Ok(StatementText { place, text })
}

/// A read from a terminal or a pipe goes on after a signal, so it is left to a thread.
fn awaited(
    shell: &Shell,
    read: impl FnOnce() -> Result<String> + Send + 'static,
) -> Result<String> {
    let reader = std::thread::spawn(read);
    while !reader.is_finished() {
        shell.cancel.pause(GLANCE)?;
    }
    reader.join().expect("reading does not panic")
}

/// Shows a shape that the user did not write for this run, so that no guess is made in silence.
pub fn show_shape(task: &Task, shell: &Shell) {
    let (console, rule) = (&shell.console, task.applied.get(RuleKey::Input));
    let authority = task.applied.authority(RuleKey::Input);
    if let Some(read) = &task.statement {
        let is_wanted = authority == Authority::Statement || !can_make_inputs(task);
        let shape = read
            .shape
            .as_deref()
            .filter(|_| is_wanted)
            .unwrap_or_default();
        let (lines, doubts) = shape_file::without_doubts(shape);
        let rules = Vec::from_iter(task.applied.0.iter().filter_map(|rule| {
            let is_news = rule.authority == Authority::Statement
                && !matches!(rule.key, RuleKey::Input | RuleKey::Compare);
            is_news.then(|| format!("{} = {}", rule.key, rule.value))
        }));
        let samples = (!read.samples.is_empty()).then(|| text::count(read.samples.len(), "sample"));
        let shape = (!lines.is_empty()).then(|| {
            if read.is_draft {
                "this draft:"
            } else {
                "this shape:"
            }
            .to_owned()
        });
        let gains = Vec::from_iter(rules.into_iter().chain(samples).chain(shape));
        let gains = if gains.is_empty() {
            "nothing that the task lacks".to_owned()
        } else {
            gains.join(", ")
        };
        console.shape(&format!("The statement gives {gains}"), &lines, &doubts);
    }
    if let Some((shape, rule)) = task
        .shape
        .as_ref()
        .zip(rule)
        .filter(|_| authority == Authority::ShapeFile)
    {
        console.shape(
            &format!("The shape in {}:", rule.place),
            shape.text(),
            &shape.doubts,
        );
    }
}

/// `is_kept` says that what the statement gave has just been written to the task's shape file.
pub fn ensure_inputs_can_be_made(task: &Task, is_kept: bool) -> Result<()> {
    if can_make_inputs(task) {
        return Ok(());
    }
    match (
        &task.statement,
        task.shape_file.as_ref().filter(|_| is_kept),
    ) {
        (Some(ReadStatement { is_draft: true, .. }), Some(file)) => bail!(
            "the statement gave only a draft; mend it in {}, with a bound for each `?`, and run this again",
            typed(file)
        ),
        (Some(ReadStatement { is_draft: true, .. }), None) => {
            bail!(
                "the statement gave only a draft; mend it, with a bound for each `?`, and pass it as --input"
            )
        }
        _ => {}
    }
    let inputs = if task.interactor().is_none() {
        small_inputs(&task.cases)
    } else {
        Vec::new()
    };
    let shape = match shape_file::draft(&inputs) {
        Some(draft) => format!(
            "--input {}, which is a draft from the cases, with a bound for each `?`",
            shell_word(&draft)
        ),
        None => "--input 'n: 1..1e5; a[n]: 1..1e9', or whichever shape the input has".to_owned(),
    };
    let (cause, statement) = match task.statement {
        Some(_) => (
            ", since the statement shows no layout of the input that is understood",
            "",
        ),
        None => (
            "",
            "--statement FILE, with the problem's page; - reads it from standard input\n",
        ),
    };
    let name = if task.name.is_empty() {
        "the task"
    } else {
        &task.name
    };
    bail!(
        "{name} needs a generator or a shape{cause}. Pass one of these, or set `input` or `generator` in judge.toml:\n\
         {statement}{shape}\n\
         --gen FILE, a program that is run as `gen SEED SIZE`"
    )
}

fn can_make_inputs(task: &Task) -> bool {
    task.shape.is_some() || task.generator.is_some()
}
