//! Python, which runs the solution as it was judged, after a module of ours that watches it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::cause::Cause;
use super::messages::{fields, index};
use super::profile;
use super::question::{Found, Nothing, Question};
use super::rerun::{Inquiry, Instruments, Rerun};
use super::sources::Sources;
use crate::engine::Engine;
use crate::os::{End, Frame, Moment, Stack, Status, Wait};

const WATCHER: &str = include_str!("sitecustomize.py");
const REPORT: &str = ".grader-report";
const SEARCH_PATH: &str = "PYTHONPATH";

/// A line of JSON in the report.
#[derive(Deserialize)]
struct Failure {
    kind: String,
    message: String,
    index: Option<BadIndex>,
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct BadIndex {
    at: String,
    container: String,
    length: String,
}

pub fn explain(engine: &Engine, inquiry: &Inquiry) -> Result<Found> {
    let folder = engine.builder.workspace.new_folder()?;
    std::fs::write(folder.join("sitecustomize.py"), WATCHER)?;
    let clock = match inquiry.question {
        Question::Time | Question::Memory => Some("cpu"),
        Question::Idleness => Some("wall"),
        _ => None,
    };
    let rerun = inquiry.rerun(engine, inquiry.judged_build, |program| {
        let listed = program.env.iter().filter(|(name, _)| *name == SEARCH_PATH);
        let listed = listed.flat_map(|(_, list)| std::env::split_paths(list));
        let list = std::env::join_paths([folder.clone()].into_iter().chain(listed));
        let mut env = vec![("GRADER_REPORT", REPORT.into())];
        env.extend(list.map(|list| (SEARCH_PATH, list)));
        env.extend(clock.map(|clock| ("GRADER_CLOCK", clock.into())));
        Instruments {
            env,
            readable: vec![folder],
            report: Some(REPORT),
            ..Instruments::default()
        }
    })?;
    Ok(rerun.and_then(|rerun| read(&rerun, inquiry)))
}

fn read(rerun: &Rerun, inquiry: &Inquiry) -> Found {
    let (sources, question) = (&rerun.sources, inquiry.question);
    let mut stacks = dumped_stacks(&rerun.report, sources);
    if question == Question::Idleness {
        stacks.retain_mut(|stack| mark_wait(stack, sources));
    }
    if let Question::Time | Question::Idleness = question {
        return profile::busiest_lines(&stacks, sources, question);
    }
    let mut lines = rerun.report.lines().filter(|line| line.starts_with('{'));
    if let Some(mut failure) = lines.find_map(|line| serde_json::from_str::<Failure>(line).ok()) {
        name_comprehensions(&mut failure.frames);
        return (sources.blame(&failure.frames, &failure.cause())).ok_or(Nothing::NoOwnLine);
    }
    // The interpreter itself has crashed, or the memory has run out.
    let frames = stacks.pop().map(|stack| stack.frames).unwrap_or_default();
    if let Some(call) = sources.recursion(&frames) {
        return Ok(call);
    }
    match rerun.run.status {
        _ if question == Question::Memory => Err(Nothing::NoRecursion),
        Status::Exited(0) => Err(Nothing::DidNotRepeat),
        Status::Exited(code) if !rerun.stderr.contains("  File ") => {
            Err(Nothing::Exited(code as u8))
        }
        _ => (sources.blame(&frames, &Cause::Interpreter)).ok_or(Nothing::NoOwnLine),
    }
}

impl Failure {
    fn cause(&self) -> Cause {
        let bounds = self.index.as_ref();
        let bounds = bounds.and_then(|bounds| index(&bounds.at, &bounds.container, &bounds.length));
        let (kind, message) = (self.kind.clone(), self.message.clone());
        bounds.unwrap_or_else(|| match (&*kind, message.parse()) {
            ("RecursionError", _) => Cause::Recursion,
            ("ZeroDivisionError", _) => Cause::End(End::Division),
            ("AssertionError", _) => Cause::Assertion(message),
            ("SystemExit", Ok(code)) => Cause::End(End::Exit(code)),
            _ => Cause::Exception { kind, message },
        })
    }
}

/// Reads what `faulthandler` wrote, with only the frames that are the solution's.
fn dumped_stacks(report: &str, sources: &Sources) -> Vec<Stack> {
    let paths = sources.built_paths().map(|path| (as_dumped(path), path));
    let paths: HashMap<_, _> = paths.collect();
    let frame = |line| {
        let [file, line, function] = fields(line, "  File \"{}\", line {} in {}")?;
        Some(Frame {
            file: PathBuf::from(paths.get(file)?),
            line: line.parse().ok()?,
            column: None,
            function: Some(function.to_owned()),
        })
    };
    let dumps = report.split("(most recent call first").skip(1);
    let stacks = dumps.map(|dump| {
        let mut frames = Vec::from_iter(dump.lines().filter_map(frame));
        name_comprehensions(&mut frames);
        Stack {
            moment: Moment::Running,
            frames,
        }
    });
    stacks.collect()
}

/// A comprehension has a frame of its own, and is known by the function around it.
fn name_comprehensions(frames: &mut [Frame]) {
    for outer in (1..frames.len()).rev() {
        let name = frames[outer - 1].function.as_deref().unwrap_or_default();
        if name == "<genexpr>" || name.ends_with("comp>") {
            frames[outer - 1].function = frames[outer].function.clone();
        }
    }
}

/// `faulthandler` writes only ASCII.
fn as_dumped(path: &Path) -> String {
    let escaped = |character: char| match character as u32 {
        0x20..0x7f => character.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    path.to_string_lossy().chars().map(escaped).collect()
}

/// A dump does not show the call that waits, so this goes by the line's source. Returns false for a
/// thread that only waits for another thread.
fn mark_wait(stack: &mut Stack, sources: &Sources) -> bool {
    let Some(place) = sources.places(&stack.frames).next() else {
        return false;
    };
    let has = |words: &[&str]| words.iter().any(|word| place.code().contains(word));
    stack.moment = match () {
        () if has(&["sleep"]) => Moment::Waiting(Wait::Sleep),
        () if has(&["input", "read", "stdin"]) && !has(&["hread"]) => Moment::Waiting(Wait::Input),
        () => Moment::Running,
    };
    !has(&[".join()"])
}
