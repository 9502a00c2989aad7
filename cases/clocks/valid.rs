//! Exits 0 if stdin is an input for clocks, to the byte: three lines of three hours, with single
//! spaces and LF endings. Otherwise exits 1 with the reason on stderr.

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
    if lines.len() != 3 {
        return Err(format!("expected 3 lines, found {}", lines.len()));
    }
    for (number, line) in (1..).zip(lines) {
        let hours: Vec<&str> = line.split(' ').collect();
        if hours.len() != 3 {
            return Err(format!(
                "line {number}: expected 3 hours with single spaces between them"
            ));
        }
        for hour in hours {
            if !matches!(hour, "3" | "6" | "9" | "12") {
                return Err(format!(
                    "line {number}: expected 3, 6, 9 or 12, found {hour:?}"
                ));
            }
        }
    }
    if !input.ends_with('\n') {
        return Err("line 3: expected a newline at the end".into());
    }
    Ok(())
}
