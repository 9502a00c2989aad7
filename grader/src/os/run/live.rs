//! A run on the grader's own standard streams.
//!
//! The program gets pipes or a terminal of its own, and threads pass the bytes on. So its limits
//! hold however slow the reader is, and it can change nothing about the grader's own streams.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};

use super::process::{Channel, Process};
use super::runner::{Runner, Streams};
use crate::base::streams::{self, Log};
use crate::os::screen::Screen;
use crate::os::system::{self, Terminal, handle, wait};
use crate::os::{Cancel, Execution, Job, Live};

/// Excuses the whole run so far, since a monitor excuses no more time than has passed.
const ALL_ITS_TIME: Duration = Duration::from_secs(u32::MAX as u64);

/// Output waits in memory for a slow reader, and the job's output limit bounds it.
struct Outlet {
    chunks: Sender<Vec<u8>>,
    writer: JoinHandle<io::Result<()>>,
}

pub fn run(runner: &mut Runner, job: &Job, live: Live) -> Result<Execution> {
    let is_typed = live != Live::Output && io::stdin().is_terminal();
    let is_seen = io::stdout().is_terminal();
    // On one screen, the two streams must keep their order.
    let is_joined = is_seen && io::stderr().is_terminal();
    let takes_keys = live == Live::Terminal && is_typed && is_seen;
    let mut terminal = match live != Live::Output && (is_typed || is_seen) {
        true => Terminal::open(takes_keys).context("cannot open a pseudo-terminal")?,
        false => None,
    };

    let has_backlog = Arc::new(AtomicBool::new(false));
    let (stdin, feeder) = match (&terminal, live) {
        (_, Live::Output) => (None, None),
        (Some(terminal), _) if is_typed => {
            let feeder = spawn(terminal.typist()?)?;
            (Some(terminal.input()?), Some(feeder))
        }
        _ => {
            let (reader, writer) = system::input_pipe()?;
            let flag = Arc::clone(&has_backlog);
            let feeder = spawn(move || _ = pass_input(writer, live == Live::Text, &flag))?;
            (Some(reader.into()), Some(feeder))
        }
    };
    let output = match terminal.as_ref().filter(|_| is_seen) {
        Some(terminal) => terminal.output()?,
        None => system::output_pipe()?,
    };
    let streams = Streams {
        stdin: stdin.as_ref().map(handle),
        joins_stderr: is_joined,
        terminal: terminal.as_ref().map(Terminal::path),
        takes_terminal: takes_keys,
        ..Streams::default()
    };
    let cancel = runner.cancel.clone();
    let mut process = Process::start(runner, job, streams, output)?;
    // The program's output ends only when the grader has let go of the program's end.
    drop(stdin);
    terminal.iter_mut().for_each(Terminal::let_go);

    let stdout = Outlet::new(io::stdout(), is_seen && !takes_keys)?;
    let (stderr, mut joined) = (
        Outlet::new(io::stderr(), io::stderr().is_terminal())?,
        Log::default(),
    );
    let mut is_in_line = false;
    while process.status().is_none() || !process.stdout.is_drained || !process.stderr.is_drained {
        let mut ready = match process.status() {
            None => wait(process.watched(true), process.patience())?,
            Some(_) => vec![Channel::Stdout, Channel::Stderr],
        };
        if ready.contains(&Channel::Stdout) {
            let chunk = process.read_stdout()?;
            joined.push(chunk);
            stdout.send(chunk);
        }
        if ready.contains(&Channel::Stderr) {
            let chunk = process.read_stderr()?;
            is_in_line = chunk.last().map_or(is_in_line, |&last| last != b'\n');
            stderr.send(chunk);
            ready.retain(|channel| *channel != Channel::Stderr);
        }
        // While more input may come and none is held up, the program may be waiting for a person.
        if let Some(monitor) = &mut process.monitor
            && feeder.as_ref().is_some_and(|feeder| !feeder.is_finished())
            && !has_backlog.load(Relaxed)
        {
            monitor.excuse(ALL_ITS_TIME);
        }
        terminal.iter().for_each(Terminal::follow_size);
        process.attend(&ready)?;
    }
    // The grader writes to standard error next, and must start on a new line.
    stderr.send(if is_in_line { b"\n" } else { b"" });
    let mut run = process.finish()?;
    if is_joined {
        run.stderr = joined;
    }
    stdout.finish(&cancel).and(stderr.finish(&cancel))?;
    Ok(run)
}

/// The thread may be blocked for good, and then ends with the grader.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>> {
    thread::Builder::new()
        .spawn(work)
        .context("cannot start a thread")
}

fn pass_input(mut pipe: io::PipeWriter, is_text: bool, has_backlog: &AtomicBool) -> io::Result<()> {
    let mut input: Box<dyn Read> = match is_text {
        true => Box::new(streams::plain_text(io::stdin().lock())?),
        false => Box::new(io::stdin().lock()),
    };
    let mut buffer = vec![0; 64 << 10];
    while let length @ 1.. = input.read(&mut buffer)? {
        has_backlog.store(true, Relaxed);
        pipe.write_all(&buffer[..length])?;
        has_backlog.store(false, Relaxed);
    }
    Ok(())
}

impl Outlet {
    fn new(mut stream: impl Write + Send + 'static, is_screen: bool) -> Result<Self> {
        let (chunks, arrivals) = mpsc::channel::<Vec<u8>>();
        let writer = spawn(move || {
            let mut screen = is_screen.then(Screen::default);
            let mut write = |bytes: &[u8]| stream.write_all(bytes).and_then(|()| stream.flush());
            for chunk in arrivals {
                match &mut screen {
                    Some(screen) => write(screen.pass(&chunk).as_bytes())?,
                    None => write(&chunk)?,
                }
            }
            write(screen.map(Screen::finish).unwrap_or_default().as_bytes())
        })?;
        Ok(Self { chunks, writer })
    }

    fn send(&self, chunk: &[u8]) {
        _ = self.chunks.send(chunk.to_vec());
    }

    fn finish(self, cancel: &Cancel) -> Result<()> {
        drop(self.chunks);
        while !self.writer.is_finished() {
            cancel.pause(Duration::from_millis(1))?;
        }
        match self.writer.join() {
            // After `| head`, the run still has its figures.
            Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(error).context("cannot pass on the program's output")
            }
            _ => Ok(()),
        }
    }
}
