//! Exits 0 if stdin is an input for checker, to the byte: a number from 6 to 13 and an LF.
//! Otherwise exits 1 with the reason on stderr.

use std::io;
use std::process::ExitCode;

fn main() -> ExitCode {
    let input = io::read_to_string(io::stdin()).map_err(|error| error.to_string());
    match input.and_then(|input| validate(&input)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("{reason}");
            ExitCode::FAILURE
        }
    }
}

fn validate(input: &str) -> Result<(), String> {
    let lines: Vec<&str> = input.split_terminator('\n').collect();
    let [line] = lines[..] else {
        return Err(format!("expected 1 line, found {}", lines.len()));
    };
    // Compared as text, since parsing would let "+6" and "06" through.
    if !(6..=13).any(|n| n.to_string() == line) {
        return Err(format!(
            "line 1: expected a number from 6 to 13, found {line:?}"
        ));
    }
    if !input.ends_with('\n') {
        return Err("line 1: expected a newline at the end".into());
    }
    Ok(())
}
