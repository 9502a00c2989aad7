//! Waiting on pipes and processes, and reading and writing pipes.
//!
//! Windows cannot wait for a pipe to become readable. It can wait for a read to end, so [`wait`] starts
//! a read of no bytes, which ends when there are some and takes none of them.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
pub use std::os::windows::io::BorrowedHandle as Handle;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_IO_PENDING, HANDLE, WAIT_FAILED, WAIT_OBJECT_0};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FILE_TYPE_PIPE, GetFileType,
    PIPE_ACCESS_INBOUND, ReadFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, CreatePipe, PIPE_NOWAIT, PIPE_REJECT_REMOTE_CLIENTS, PeekNamedPipe,
    SetNamedPipeHandleState,
};
use windows_sys::Win32::System::Threading::{
    CreateEventW, WaitForMultipleObjects, WaitForSingleObject,
};

use super::calls::{checked, owned, wide};

pub const NO_INPUT: &str = "NUL";

/// A pipe takes memory only for what is in it.
const CAPACITY: u32 = 1 << 20;
/// A write that must not block is refused whole unless all of it fits.
const LARGEST_WRITE: usize = 16 << 10;
/// Nothing tells when a full pipe has room again, so it is tried this often.
const RETRY_WRITING: Duration = Duration::from_millis(1);

/// A handle to wait on, and the tag by which [`wait`] reports it.
pub struct Watched<'a, T> {
    tag: T,
    handle: Handle<'a>,
    awaited: Awaited,
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Bytes,
    Room,
    /// The end of a process, or an event.
    Signal,
}

impl<'a, T> Watched<'a, T> {
    /// A pipe must be one from [`output_pipe`].
    pub fn reading(tag: T, handle: Handle<'a>) -> Self {
        // SAFETY: the call takes no pointer.
        let awaited = match unsafe { GetFileType(handle.as_raw_handle()) } {
            FILE_TYPE_PIPE => Awaited::Bytes,
            _ => Awaited::Signal,
        };
        Self {
            tag,
            handle,
            awaited,
        }
    }

    pub fn writing(tag: T, handle: Handle<'a>) -> Self {
        let awaited = Awaited::Room;
        Self {
            tag,
            handle,
            awaited,
        }
    }

    pub fn map<U>(self, retag: impl FnOnce(T) -> U) -> Watched<'a, U> {
        Watched {
            tag: retag(self.tag),
            handle: self.handle,
            awaited: self.awaited,
        }
    }

    fn is_ready(&self) -> bool {
        match self.awaited {
            Awaited::Bytes => !matches!(available(self.handle), Ok(0)),
            Awaited::Room => false,
            // SAFETY: the handle is open.
            Awaited::Signal => unsafe {
                WaitForSingleObject(self.handle.as_raw_handle(), 0) == WAIT_OBJECT_0
            },
        }
    }
}

/// Waits for any of the handles, and returns the tags of those that are ready.
pub fn wait<'a, T>(
    watched: impl Iterator<Item = Watched<'a, T>>,
    mut timeout: Duration,
) -> io::Result<Vec<T>> {
    let watched = Vec::from_iter(watched);
    if !watched.iter().any(Watched::is_ready) {
        let (mut reads, mut signals) = (Vec::new(), Vec::new());
        for one in &watched {
            match one.awaited {
                Awaited::Bytes => reads.push(EmptyRead::start(one.handle)?),
                Awaited::Room => timeout = timeout.min(RETRY_WRITING),
                Awaited::Signal => signals.push(one.handle.as_raw_handle()),
            }
        }
        signals.extend(reads.iter().map(|read| read.event.as_raw_handle()));
        if reads.iter().all(|read| read.is_pending) {
            wait_for_any(&signals, timeout)?;
        }
    }
    let ready = (watched.into_iter()).filter(|one| one.awaited == Awaited::Room || one.is_ready());
    Ok(ready.map(|one| one.tag).collect())
}

fn wait_for_any(signals: &[HANDLE], timeout: Duration) -> io::Result<()> {
    if signals.is_empty() {
        std::thread::sleep(timeout);
        return Ok(());
    }
    let (count, timeout) = (
        signals.len() as u32,
        timeout.as_micros().div_ceil(1000) as u32,
    );
    // SAFETY: the count is the list's length.
    let outcome = unsafe { WaitForMultipleObjects(count, signals.as_ptr(), 0, timeout) };
    checked((outcome != WAIT_FAILED).into())
}

struct EmptyRead<'a> {
    pipe: Handle<'a>,
    event: OwnedHandle,
    /// The system writes here when the read ends, so it must not move.
    record: *mut OVERLAPPED,
    is_pending: bool,
}

impl<'a> EmptyRead<'a> {
    fn start(pipe: Handle<'a>) -> io::Result<Self> {
        let event = new_event(false)?;
        let record = Box::into_raw(Box::new(OVERLAPPED {
            hEvent: event.as_raw_handle(),
            ..OVERLAPPED::default()
        }));
        // SAFETY: no byte is asked for, and `drop` keeps the record until the read has ended.
        let outcome = checked(unsafe {
            ReadFile(pipe.as_raw_handle(), record.cast(), 0, null_mut(), record)
        });
        let is_pending =
            outcome.is_err_and(|error| error.raw_os_error() == Some(ERROR_IO_PENDING as i32));
        Ok(Self {
            pipe,
            event,
            record,
            is_pending,
        })
    }
}

impl Drop for EmptyRead<'_> {
    fn drop(&mut self) {
        let pipe = self.pipe.as_raw_handle();
        // SAFETY: the record came from a box, and is freed only once the system has done with it.
        unsafe {
            if self.is_pending {
                CancelIoEx(pipe, self.record);
                GetOverlappedResult(pipe, self.record, &mut 0, 1);
            }
            drop(Box::from_raw(self.record));
        }
    }
}

/// Makes an event that stays set once it has been set.
pub(super) fn new_event(is_set: bool) -> io::Result<OwnedHandle> {
    // SAFETY: both pointers may be null, and the handle is new.
    unsafe { owned(CreateEventW(null(), 1, is_set.into(), null())) }
}

/// The bytes that are ready to read. This fails once the pipe is empty and has no writer.
fn available(pipe: Handle) -> io::Result<u32> {
    let (pipe, mut count) = (pipe.as_raw_handle(), 0);
    // SAFETY: the pointer is to a local, and the others may be null.
    checked(unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut count, null_mut()) })?;
    Ok(count)
}

pub fn handle(stream: &impl AsHandle) -> Handle<'_> {
    stream.as_handle()
}

/// A pipe that the grader reads. Only a named pipe can be read without blocking.
pub fn output_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let name = format!(
        r"\\.\pipe\grader-{}-{:x}",
        std::process::id(),
        fastrand::u128(..)
    );
    let access = PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
    let (wide_name, mode) = (wide(&name), PIPE_REJECT_REMOTE_CLIENTS);
    // SAFETY: the name ends in a zero, and the handle is new.
    let reader = unsafe {
        owned(CreateNamedPipeW(
            wide_name.as_ptr(),
            access,
            mode,
            1,
            CAPACITY,
            CAPACITY,
            0,
            null(),
        ))?
    };
    let writer = File::options().write(true).open(name)?;
    Ok((reader.into(), OwnedHandle::from(writer).into()))
}

/// A pipe that a program reads.
pub fn input_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: the pointers are to locals, and both handles are new.
    unsafe {
        checked(CreatePipe(&mut reader, &mut writer, null(), CAPACITY))?;
        Ok((owned(reader)?.into(), owned(writer)?.into()))
    }
}

/// Each pipe is made large enough from the start.
pub fn grow_pipe(_: &PipeReader) {}

/// Whether a read would return at once.
pub fn is_readable(stream: &PipeReader) -> io::Result<bool> {
    Ok(Watched::reading((), handle(stream)).is_ready())
}

/// Asking Windows would block for as long as a program that shares the pipe is blocked in a read.
pub fn unread(_: &PipeReader) -> Option<u64> {
    None
}

pub fn never_block(pipe: &PipeWriter) -> io::Result<()> {
    // SAFETY: the mode is only read, and the other pointers may be null.
    checked(unsafe { SetNamedPipeHandleState(pipe.as_raw_handle(), &PIPE_NOWAIT, null(), null()) })
}

/// Writes what there is room for, to a pipe that [`never_block`] has been called on.
pub fn write_some(mut pipe: &PipeWriter, bytes: &[u8]) -> io::Result<usize> {
    let mut total = 0;
    for piece in bytes.chunks(LARGEST_WRITE) {
        let written = pipe.write(piece)?;
        total += written;
        if written < piece.len() {
            break;
        }
    }
    Ok(total)
}

/// Reads only when there are bytes, since a program's empty write would look like the end.
pub fn read_stream(mut stream: &PipeReader, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match available(handle(stream)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(0),
            Err(error) => return Err(error),
            Ok(0) => {
                _ = wait(
                    [Watched::reading((), handle(stream))].into_iter(),
                    Duration::from_secs(1),
                )?
            }
            Ok(_) => match stream.read(buffer)? {
                0 => {}
                length => return Ok(length),
            },
        }
    }
}
