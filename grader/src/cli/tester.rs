//! Makes an ordinary interactor of a heuristic contest's `tester`.
//!
//! A tester wants to start the solution itself, as `tester COMMAND < INPUT > OUTPUT`, which would
//! leave the solution unconfined and unmeasured. So the grader's own executable plays two parts.
//!
//! ```text
//! solution ── adapter ── tester ── stand-in
//!     └───────────────────────────────┘
//! ```
//!
//! The adapter is the interactor. It starts the tester, and ends with a status that says whether
//! the tester accepted. The stand-in is the tester's `COMMAND`. It inherits the adapter's streams,
//! and passes the bytes on between those and its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::process::{self, Command};

use anyhow::{Context, Result, bail};

use crate::engine::TESTER_ADAPTER;
use crate::engine::judge::{HelperKind, ahc};
use crate::os;

/// Holds the numbers of the inherited streams.
const STAND_IN: &str = "GRADER_STAND_IN";
/// The stand-in inherits the tester's standard error and may outlive it, so a pipe might not end.
const MESSAGES: &str = "tester.err";

/// Returns only if this process is neither an adapter nor a stand-in.
pub fn serve_if_asked() {
    let mut args = std::env::args_os().skip(1);
    let served = match (args.next(), std::env::var(STAND_IN)) {
        (Some(role), _) if role == TESTER_ADAPTER => adapt(&Vec::from_iter(args)),
        (None, Ok(streams)) => stand_in(&streams),
        _ => return,
    };
    match served {
        Ok(code) => process::exit(code),
        Err(error) => {
            eprintln!("{error:#}");
            // Any exit code would blame the solution.
            process::abort()
        }
    }
}

fn adapt(args: &[OsString]) -> Result<i32> {
    let [input, output, tester, args @ ..] = args else {
        bail!("there is no tester");
    };
    let [from_solution, to_solution] = os::pass_streams_down()?;
    let grader = std::env::current_exe()?;
    let run = |leading: Option<&OsString>| {
        let status = (Command::new(tester).args(args).args(leading).arg(&grader))
            .env(STAND_IN, format!("{from_solution} {to_solution}"))
            .stdin(File::open(input)?)
            .stdout(File::create(output)?)
            .stderr(File::create(MESSAGES)?)
            .status()?;
        let said = String::from_utf8_lossy(&fs::read(MESSAGES)?).into_owned();
        anyhow::Ok((status, said))
    };
    let (mut status, mut said) = run(None)?;
    // The testers of the first contests are called as `tester INPUT COMMAND`.
    if ahc::usage(&said).is_some_and(|usage| usage.contains("<input>")) {
        (status, said) = run(Some(input))?;
    }
    eprint!("{said}");
    let code = (status.code()).with_context(|| format!("the tester ended with {status}"))?;
    Ok(
        match ahc::ruling(HelperKind::Interactor, code, &said, |_| false) {
            Ok(Some(_)) => 0,
            _ => 1,
        },
    )
}

/// Ends when the solution's output does, which is when a tester expects its child to end.
fn stand_in(streams: &str) -> Result<i32> {
    let (input, output) = streams.split_once(' ').context("there are no streams")?;
    let from_solution = os::inherited_stream(input.parse()?)?;
    let to_solution = os::inherited_stream(output.parse()?)?;
    std::thread::spawn(move || pass_on(io::stdin(), to_solution));
    // A tester that has heard enough closes its end.
    _ = pass_on(from_solution, io::stdout());
    Ok(0)
}

/// `io::copy` would leave the end of an unfinished line in the buffer of standard output.
fn pass_on(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            length => to.write_all(&buffer[..length])?,
        }
        to.flush()?;
    }
}
