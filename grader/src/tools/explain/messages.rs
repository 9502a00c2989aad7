//! Reads the cause of an abort from the last words of sanitizers, libraries and Rust's runtime.
//!
//! A solution can print the same words. So a location in a message is only a claim, which
//! [`super::sources`] checks.

use super::cause::Cause;
use crate::os::{End, Frame};

const UNDEFINED: &str = ": runtime error: ";

/// A cause, and where the message itself puts it.
pub struct Message {
    pub cause: Cause,
    pub frame: Option<Frame>,
}

/// The texts that stand for each `{}` of a pattern, which may start anywhere in the text. A `{}` at
/// the pattern's end runs to the end of the text.
pub fn fields<'a, const N: usize>(text: &'a str, pattern: &str) -> Option<[&'a str; N]> {
    let mut parts = pattern.split("{}");
    let mut rest = text.split_once(parts.next()?)?.1;
    let mut found = [""; N];
    for (field, end) in found.iter_mut().zip(parts) {
        (*field, rest) = match end {
            "" => (rest, ""),
            end => rest.split_once(end)?,
        };
    }
    Some(found)
}

/// An unsigned index that has gone below zero is shown as the negative number that it was meant as.
pub fn index(index: &str, container: &str, length: &str) -> Option<Cause> {
    let index: i128 = index.parse().ok()?;
    Some(Cause::Index {
        index: u64::try_from(index).map_or(index, |unsigned| (unsigned as i64).into()),
        container: container.to_owned(),
        length: length.parse().ok()?,
    })
}

/// The last message that tells of an abort.
pub fn last(stderr: &str) -> Option<Message> {
    from_each_line(stderr).rev().find_map(|text| {
        let unplaced = |cause| Message { cause, frame: None };
        undefined(text).or_else(|| panic(text)).or_else(|| {
            let readers = [address, container, assertion, exception];
            readers.iter().find_map(|read| read(text)).map(unplaced)
        })
    })
}

/// The undefined behaviour that checks reported in a run, the earliest first.
pub fn all_undefined(stderr: &str) -> impl Iterator<Item = Message> {
    from_each_line(stderr).filter_map(undefined)
}

/// The text from the start of each line to the very end.
fn from_each_line(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let later = text.match_indices('\n').map(|(end, _)| &text[end + 1..]);
    [text].into_iter().chain(later)
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Reads `file:line:column`.
fn frame(text: &str) -> Option<Frame> {
    let (rest, column) = text.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some(Frame {
        file: file.into(),
        line: line.parse().ok()?,
        column: column.parse().ok(),
        function: None,
    })
}

/// From UndefinedBehaviorSanitizer.
fn undefined(text: &str) -> Option<Message> {
    let (place, words) = first_line(text).split_once(UNDEFINED)?;
    let bounds = fields(words, "index {} out of bounds for type '{}[{}]");
    let overflow = fields(
        words,
        "integer overflow: {} cannot be represented in type '{}'",
    );
    let cause = if let Some(cause) = bounds.and_then(|[at, _, length]| index(at, "array", length)) {
        cause
    } else if let Some([sum, kind]) = overflow {
        Cause::Undefined(format!("{sum} overflows {kind}"))
    } else if words.contains("null pointer") {
        Cause::End(End::NullPointer)
    } else if words.contains("with insufficient space") {
        Cause::End(End::BadAddress)
    } else if words.contains("end of a value-returning function") {
        Cause::Undefined("it ends without returning a value".to_owned())
    } else {
        Cause::Undefined(words.to_owned())
    };
    let frame = frame(place);
    Some(Message { cause, frame })
}

/// From AddressSanitizer.
fn address(text: &str) -> Option<Cause> {
    let [words] = fields(first_line(text), "ERROR: AddressSanitizer: {}")?;
    let kind = words.split([' ', ':']).next()?;
    let verb = if text.contains("\nWRITE of size") {
        "writes"
    } else {
        "reads"
    };
    let overflowed = text.lines().find(|line| line.contains("<== Memory access"));
    let name = (overflowed.and_then(|line| fields(line, "'{}'")))
        .or_else(|| fields(text, "global variable '{}'"));
    let block = fields(text, " is located {}-byte region")
        .and_then(|[words]| Some(format!("a block of {} bytes", words.rsplit(' ').next()?)));
    let what = name.map(|[name]| format!("`{name}`")).or(block);
    let what = what.unwrap_or_else(|| "an array".to_owned());
    Some(Cause::Undefined(match kind {
        "heap-use-after-free" => format!("it {verb} memory that has been freed"),
        "stack-use-after-scope" | "stack-use-after-return" => {
            format!("it {verb} {what}, which no longer exists")
        }
        _ if kind.contains("-buffer-") => format!("it {verb} outside {what}"),
        _ if words.contains("double-free") => "it frees memory twice".to_owned(),
        _ => words
            .split(" 0x")
            .next()?
            .trim_end_matches(" on address")
            .to_owned(),
    }))
}

/// From the checks of GCC's C++ library.
fn container(text: &str) -> Option<Cause> {
    let line = first_line(text);
    if let Some([function, condition]) = fields(line, ": {}: Assertion '{}' failed.") {
        let container = ["vector", "deque", "string", "array", "queue", "stack"]
            .into_iter()
            .filter_map(|name| Some((function.find(&format!("{name}<"))?, name)))
            .min()
            .map_or("container", |(_, name)| name);
        return Some(Cause::Undefined(match condition {
            _ if condition.contains("empty()") => format!("it takes from an empty {container}"),
            _ if function.contains("operator[]") => format!("an index is outside its {container}"),
            _ => format!("the library requires {condition}"),
        }));
    }
    let (words, objects) = text.strip_prefix("Error: ")?.split_once("\n\n")?;
    let objects = objects.strip_prefix("Objects involved")?;
    let words = Vec::from_iter(words.split_whitespace()).join(" ");
    let words = words.replace("a singular iterator", "an invalidated iterator");
    let kind = fields(objects, "type = {}<").and_then(|[path]| path.rsplit("::").next());
    let kind = kind.unwrap_or("container").trim_start_matches("basic_");
    let bounds = fields(
        &words,
        "out-of-bounds index {}, but container only holds {} ",
    );
    bounds
        .and_then(|[at, length]| index(at, kind, length))
        .or_else(|| Some(Cause::Undefined(words.trim_end_matches('.').to_owned())))
}

/// From the C library's `assert`.
fn assertion(text: &str) -> Option<Cause> {
    let [condition] = fields(first_line(text), ": Assertion `{}' failed.")?;
    Some(Cause::Assertion(condition.to_owned()))
}

fn exception(text: &str) -> Option<Cause> {
    let [kind] = fields(
        first_line(text),
        "terminate called after throwing an instance of '{}'",
    )?;
    let message = text
        .lines()
        .nth(1)
        .and_then(|line| line.strip_prefix("  what():"));
    let message = message.unwrap_or_default().trim();
    let bounds = fields(message, "{}::{}(which is {}) >= {}(which is {})");
    let bounds = bounds.and_then(|[container, _, at, _, length]| {
        index(at, container.trim_start_matches("basic_"), length)
    });
    bounds.or_else(|| {
        let (kind, message) = (kind.to_owned(), message.to_owned());
        Some(Cause::Exception { kind, message })
    })
}

/// From Rust's runtime.
fn panic(text: &str) -> Option<Message> {
    let [_, place] = fields(first_line(text), "thread '{} panicked at {}")?;
    let lines = text
        .lines()
        .skip(1)
        .take_while(|line| !line.starts_with("note: "));
    let lines = lines.take_while(|line| !line.is_empty()).take(3);
    let words = Vec::from_iter(lines.map(str::trim)).join(", ");
    let bounds = fields(&words, "the len is {} but the index is {}");
    let cause = if let Some(cause) = bounds.and_then(|[length, at]| index(at, "slice", length)) {
        cause
    } else if words.ends_with("divide by zero") || words.ends_with("a divisor of zero") {
        Cause::End(End::Division)
    } else if let Some([operation]) = fields(&words, "attempt to {} with overflow") {
        Cause::Undefined(format!("an attempt to {operation} overflows"))
    } else if let Some(condition) = words.strip_prefix("assertion failed: ") {
        Cause::Assertion(condition.to_owned())
    } else {
        Cause::Panic(words)
    };
    let frame = frame(place.trim_end_matches(':'));
    Some(Message { cause, frame })
}
