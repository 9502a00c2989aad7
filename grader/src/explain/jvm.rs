//! Java and Kotlin, whose runtime prints the stack of an uncaught exception.

use anyhow::Result;

use super::cause::Cause;
use super::messages::{fields, index};
use super::rerun::{Instruments, Rerun, Subject};
use super::{Found, Nothing, Question};
use crate::engine::Engine;
use crate::os::{End, Frame, Status};

/// A stack then fits in the end of standard error that is kept, with its first line.
const SHORT_STACKS: &str = "-XX:MaxJavaStackTraceDepth=64";

pub fn explain(engine: &mut Engine, subject: &Subject) -> Result<Found> {
    let rerun = subject.rerun(engine, subject.judged_build, |_| Instruments {
        env: vec![("JAVA_TOOL_OPTIONS", SHORT_STACKS.into())],
        ..Instruments::default()
    })?;
    Ok(rerun.and_then(|rerun| read(&rerun, subject.question)))
}

fn read(rerun: &Rerun, question: Question) -> Found {
    let Some((_, report)) = rerun.stderr.rsplit_once("Exception in thread \"") else {
        return Err(match rerun.run.status {
            _ if question == Question::Memory => Nothing::NoRecursion,
            Status::Exited(code @ 1..) => Nothing::Exited(code as u8),
            _ => Nothing::DidNotRepeat,
        });
    };
    let report = report.split_once("\" ").unwrap_or_default().1;
    // An exception that wraps another says less than that one does.
    let found = report.rsplit("\nCaused by: ").find_map(|exception| {
        let frames = Vec::from_iter(exception.lines().filter_map(frame));
        match cause(exception.lines().next()?) {
            Cause::Recursion => (rerun.sources.recursion(&frames))
                .or_else(|| rerun.sources.blame(&frames, &Cause::Recursion)),
            cause => rerun.sources.blame(&frames, &cause),
        }
    });
    found.ok_or(Nothing::NoOwnLine)
}

/// A frame of the runtime's own starts with its module, as in `java.base/`.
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
