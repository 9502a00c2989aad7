//! A pseudo-terminal for a program, so that it buffers as it would for a person, and yet never
//! holds the person's own terminal.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Termios,
};

const END_OF_FILE: u8 = 4;

pub struct Terminal {
    pub ours: File,
    pub theirs: File,
    pub path: PathBuf,
}

/// While this lives, the person's terminal passes on every key as it is.
pub struct RawKeys(Termios);

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        // macOS takes no such flag as it opens one.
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
        let (ours, theirs) = (ours.into(), theirs.into());
        copy_size(&ours);
        Ok(Self { ours, theirs, path })
    }

    /// The person's terminal goes on editing and echoing lines, and sending Ctrl-C and Ctrl-Z to the
    /// grader, so this one does nothing but know the end of a file.
    pub fn pass_lines(&self) -> io::Result<()> {
        let mut modes = termios::tcgetattr(&self.theirs)?;
        modes.input_modes = InputModes::empty();
        modes.output_modes = OutputModes::empty();
        modes.local_modes = LocalModes::ICANON;
        modes.special_codes[SpecialCodeIndex::VEOF] = END_OF_FILE;
        Ok(termios::tcsetattr(
            &self.theirs,
            OptionalActions::Now,
            &modes,
        )?)
    }

    /// This one takes over all that the person's terminal did.
    pub fn take_keys(&self) -> io::Result<RawKeys> {
        let usual = termios::tcgetattr(io::stdin())?;
        termios::tcsetattr(&self.theirs, OptionalActions::Now, &usual)?;
        let mut raw = usual.clone();
        raw.make_raw();
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        Ok(RawKeys(usual))
    }
}

impl Drop for RawKeys {
    fn drop(&mut self) {
        _ = termios::tcsetattr(io::stdin(), OptionalActions::Drain, &self.0);
    }
}

/// The kernel tells the program only of a size that has changed.
pub fn copy_size(terminal: &File) {
    if let Ok(size) = termios::tcgetwinsize(io::stdout()) {
        _ = termios::tcsetwinsize(terminal, size);
    }
}

/// Passes on what a person types, until either terminal is gone.
pub fn pass_typing(mut terminal: File, is_by_lines: bool) -> io::Result<()> {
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
