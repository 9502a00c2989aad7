//! Asks a tool about itself, outside the sandbox.

use std::io::{self, Read};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::base::text::units::show_time;

/// A version manager may install a toolchain before it answers.
const PATIENCE: Duration = Duration::from_secs(120);

/// As [`Command::output`], with no input, and an error if the tool stalls.
pub fn ask(command: &mut Command) -> io::Result<Output> {
    ask_within(PATIENCE, command)
}

fn ask_within(patience: Duration, command: &mut Command) -> io::Result<Output> {
    let deadline = Instant::now() + patience;
    command.stdin(Stdio::null());
    let mut tool = (command.stdout(Stdio::piped()).stderr(Stdio::piped())).spawn()?;
    let streams = [
        read_aside(tool.stdout.take()),
        read_aside(tool.stderr.take()),
    ];
    let left = || deadline.saturating_duration_since(Instant::now());
    let [Ok(stdout), Ok(stderr)] = streams.map(|stream| stream.recv_timeout(left())) else {
        _ = tool.kill().and_then(|()| tool.wait());
        let words = format!("it gave no answer in {}", show_time(patience));
        return Err(io::Error::new(io::ErrorKind::TimedOut, words));
    };
    let status = tool.wait()?;
    Ok(Output {
        status,
        stdout,
        stderr,
    })
}

fn read_aside(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_stalls_is_given_up() {
        let Ok(sleep) = which::which("sleep") else {
            return;
        };
        let answer = ask_within(Duration::from_millis(50), Command::new(sleep).arg("600"));
        assert_eq!(answer.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
