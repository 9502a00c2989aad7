//! A pseudo-terminal for a program, so that it buffers as it would for a person, and yet never
//! holds the person's own terminal.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Termios,
};

const END_OF_FILE: u8 = 4;

pub struct Terminal {
    ours: File,
    /// The program's end of the terminal, until the program has been started.
    theirs: Option<OwnedFd>,
    path: PathBuf,
    raw_keys: Option<RawKeys>,
}

/// While this lives, the person's terminal passes on every key as it is.
struct RawKeys(Termios);

impl Terminal {
    /// `None` is for a system that has no pseudo-terminals.
    pub fn open(takes_keys: bool) -> io::Result<Option<Self>> {
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        // On macOS, `openpt` takes no flag for close-on-exec.
        rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let path = PathBuf::from(OsString::from_vec(
            pty::ptsname(&ours, Vec::new())?.into_bytes(),
        ));
        let theirs = rustix::fs::open(
            &path,
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        let ours = ours.into();
        copy_size(&ours);
        let raw_keys = match takes_keys {
            true => Some(take_keys(&theirs)?),
            false => pass_lines(&theirs).map(|()| None)?,
        };
        Ok(Some(Self {
            ours,
            theirs: Some(theirs),
            path,
            raw_keys,
        }))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn input(&self) -> io::Result<OwnedFd> {
        let theirs = self.theirs.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        theirs.try_clone()
    }

    pub fn output(&self) -> io::Result<(PipeReader, PipeWriter)> {
        let ours = OwnedFd::from(self.ours.try_clone()?);
        Ok((ours.into(), self.input()?.into()))
    }

    /// The work of a thread that passes on what a person types.
    pub fn typist(&self) -> io::Result<impl FnOnce() + use<>> {
        let (ours, is_by_lines) = (self.ours.try_clone()?, self.raw_keys.is_none());
        Ok(move || _ = pass_typing(ours, is_by_lines))
    }

    /// Closes the grader's copy of the program's end.
    pub fn let_go(&mut self) {
        self.theirs = None;
    }

    /// Only a program that takes the keys may draw, and so needs to know the size.
    pub fn follow_size(&self) {
        self.raw_keys.iter().for_each(|_| copy_size(&self.ours));
    }
}

/// The person's terminal goes on editing and echoing lines, and sending Ctrl-C and Ctrl-Z to the
/// grader, so the program's terminal only has to recognise the end of a file.
fn pass_lines(terminal: &OwnedFd) -> io::Result<()> {
    let mut modes = termios::tcgetattr(terminal)?;
    modes.input_modes = InputModes::empty();
    modes.output_modes = OutputModes::empty();
    modes.local_modes = LocalModes::ICANON;
    modes.special_codes[SpecialCodeIndex::VEOF] = END_OF_FILE;
    Ok(termios::tcsetattr(terminal, OptionalActions::Now, &modes)?)
}

/// The program's terminal takes over all that the person's terminal did.
fn take_keys(terminal: &OwnedFd) -> io::Result<RawKeys> {
    let usual = termios::tcgetattr(io::stdin())?;
    termios::tcsetattr(terminal, OptionalActions::Now, &usual)?;
    let mut raw = usual.clone();
    raw.make_raw();
    termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
    Ok(RawKeys(usual))
}

impl Drop for RawKeys {
    fn drop(&mut self) {
        _ = termios::tcsetattr(io::stdin(), OptionalActions::Drain, &self.0);
    }
}

/// The kernel tells the program only of a size that has changed.
fn copy_size(terminal: &File) {
    if let Ok(size) = termios::tcgetwinsize(io::stdout()) {
        _ = termios::tcsetwinsize(terminal, size);
    }
}

/// Returns when either terminal is gone.
fn pass_typing(mut terminal: File, is_by_lines: bool) -> io::Result<()> {
    let (stdin, mut buffer) = (io::stdin(), [0; 8192]);
    loop {
        // To read in the background would stop the grader, even if the program wants no input.
        let mut watched = [PollFd::new(&stdin, PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut watched, None))?;
        let length = stdin.lock().read(&mut buffer)?;
        terminal.write_all(&buffer[..length])?;
        // Only Ctrl-D ends a read before the end of its line.
        if is_by_lines && !buffer[..length].ends_with(b"\n") {
            terminal.write_all(&[END_OF_FILE])?;
        }
        if watched[0]
            .revents()
            .intersects(PollFlags::HUP | PollFlags::ERR)
        {
            return Ok(());
        }
    }
}
