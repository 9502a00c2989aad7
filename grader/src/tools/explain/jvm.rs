//! Java and Kotlin, whose runtime prints the stack of an uncaught exception.

use anyhow::Result;

use super::cause::Cause;
use super::messages::{fields, index};
use super::question::{Found, Nothing, Question};
use super::rerun::{Inquiry, Instruments, Rerun};
use crate::engine::Engine;
use crate::os::{End, Frame, Status};

/// With this option a stack fits, with its first line, in the end of standard error that is kept.
const SHORT_STACKS: &str = "-XX:MaxJavaStackTraceDepth=64";

pub fn explain(engine: &Engine, inquiry: &Inquiry) -> Result<Found> {
    let rerun = inquiry.rerun(engine, inquiry.judged_build, |_| Instruments {
        env: vec![("JAVA_TOOL_OPTIONS", SHORT_STACKS.into())],
        ..Instruments::default()
    })?;
    Ok(rerun.and_then(|rerun| read(&rerun, inquiry.question)))
}

fn read(rerun: &Rerun, question: Question) -> Found {
    let lines = Vec::from_iter(rerun.stderr.lines());
    let is_frame = |line: &str| line.starts_with("\tat ");
    // A template may catch an exception and print it. The last stack is that of the exception that
    // the others wrap.
    let stacks = lines.chunk_by(|above, line| is_frame(line) || !is_frame(above));
    let mut stacks = (stacks
        .rev()
        .filter(|stack| stack.iter().any(|line| is_frame(line))))
    .peekable();
    if stacks.peek().is_none() {
        return Err(match rerun.run.status {
            _ if question == Question::Memory => Nothing::NoRecursion,
            Status::Exited(code @ 1..) => Nothing::Exited(code as u8),
            _ => Nothing::DidNotRepeat,
        });
    }
    let found = stacks.find_map(|lines| {
        let frames = Vec::from_iter(lines.iter().filter_map(|line| frame(line)));
        let mut above = lines.iter().rev().filter(|line| !is_frame(line));
        let last = above.clone().next();
        let is_headline = |line: &&&str| line.contains("Exception") || line.contains("Error");
        let cause = cause(above.find(is_headline).or(last)?);
        rerun.sources.blame(&frames, &cause)
    });
    found.ok_or(Nothing::NoOwnLine)
}

/// A frame of the runtime's library starts with its module, as in `java.base/`.
fn frame(line: &str) -> Option<Frame> {
    let [method, file, line] = fields(line, "\tat {}({}:{})")?;
    let (class, name) = method.rsplit_once('.').filter(|_| !method.contains('/'))?;
    let name = match name {
        "<init>" => class.rsplit(['.', '$']).next()?,
        name => name,
    };
    Some(Frame {
        file: file.into(),
        line: line.parse().ok()?,
        column: None,
        function: Some(name.to_owned()),
    })
}

fn cause(headline: &str) -> Cause {
    let in_thread = fields(headline, "Exception in thread \"{}\" {}").map(|[_, rest]| rest);
    let headline = in_thread.unwrap_or(headline.trim_start_matches("Caused by: "));
    let (kind, message) = headline.split_once(": ").unwrap_or((headline, ""));
    let kind = kind.rsplit('.').next().unwrap_or(kind);
    let container = match kind {
        "ArrayIndexOutOfBoundsException" => "array",
        "StringIndexOutOfBoundsException" => "string",
        _ => "list",
    };
    let bounds = fields(message, "Index {} out of bounds for length {}");
    let bounds = bounds.and_then(|[at, length]| index(at, container, length));
    bounds.unwrap_or_else(|| match (kind, message) {
        ("StackOverflowError", _) => Cause::Recursion,
        ("ArithmeticException", "/ by zero") => Cause::End(End::Division),
        ("AssertionError", _) => Cause::Assertion(message.to_owned()),
        _ => Cause::Exception {
            kind: kind.to_owned(),
            message: message.to_owned(),
        },
    })
}
