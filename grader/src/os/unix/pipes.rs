//! Waiting on pipes and terminals, and reading them.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
pub use std::os::fd::BorrowedFd as Handle;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};

pub const NO_INPUT: &str = "/dev/null";

/// A descriptor to wait on, and the tag by which [`wait`] reports it.
pub struct Watched<'a, T> {
    tag: T,
    descriptor: Handle<'a>,
    flags: PollFlags,
}

impl<'a, T> Watched<'a, T> {
    pub fn reading(tag: T, descriptor: Handle<'a>) -> Self {
        let flags = PollFlags::IN;
        Self {
            tag,
            descriptor,
            flags,
        }
    }

    pub fn writing(tag: T, descriptor: Handle<'a>) -> Self {
        let flags = PollFlags::OUT;
        Self {
            flags,
            ..Self::reading(tag, descriptor)
        }
    }

    pub fn map<U>(self, retag: impl FnOnce(T) -> U) -> Watched<'a, U> {
        Watched {
            tag: retag(self.tag),
            descriptor: self.descriptor,
            flags: self.flags,
        }
    }
}

/// Waits for any of the descriptors, and returns the tags of those that are ready.
pub fn wait<'a, T>(
    watched: impl Iterator<Item = Watched<'a, T>>,
    timeout: Duration,
) -> io::Result<Vec<T>> {
    let (tags, mut polled): (Vec<_>, Vec<_>) = watched
        .map(|one| (one.tag, PollFd::from_borrowed_fd(one.descriptor, one.flags)))
        .unzip();
    match rustix::event::poll(&mut polled, Timespec::try_from(timeout).ok().as_ref()) {
        Ok(_) | Err(rustix::io::Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let ready = (tags.into_iter().zip(&polled)).filter(|(_, polled)| !polled.revents().is_empty());
    Ok(ready.map(|(tag, _)| tag).collect())
}

pub fn handle(stream: &impl AsFd) -> Handle<'_> {
    stream.as_fd()
}

/// Whether a read would return at once.
pub fn is_readable(stream: &PipeReader) -> io::Result<bool> {
    let mut polled = [PollFd::new(stream, PollFlags::IN)];
    let at_once = Timespec::default();
    Ok(rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&at_once)))? > 0)
}

pub fn unread(pipe: &PipeReader) -> Option<u64> {
    rustix::io::ioctl_fionread(pipe).ok()
}

/// A pipe that the grader reads.
pub fn output_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    io::pipe()
}

/// A pipe that a program reads.
pub fn input_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    io::pipe()
}

/// Writes what there is room for, to a pipe that [`never_block`] has been called on.
pub fn write_some(mut pipe: &PipeWriter, bytes: &[u8]) -> io::Result<usize> {
    match pipe.write(bytes) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(0),
        written => written,
    }
}

pub fn never_block(pipe: &PipeWriter) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(pipe, true)?)
}

pub fn read_stream(mut stream: &PipeReader, buffer: &mut [u8]) -> io::Result<usize> {
    match stream.read(buffer) {
        // That is how a pseudo-terminal ends.
        Err(error) if error.raw_os_error() == Some(libc::EIO) => Ok(0),
        length => length,
    }
}
