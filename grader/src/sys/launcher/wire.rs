//! Messages between the grader and a launcher: a row of numbers, then text, with descriptors beside.
//!
//! Both ends are the same executable, so the layout is private and native-endian.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use super::{Ending, Launch, Rlimits, Status};

type Numbers = [u64; 9];
const MOST_DESCRIPTORS: usize = 5;
const ANCILLARY_SPACE: usize = rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS));
pub const LONGEST_REQUEST: usize = 192 << 10;
pub const LONGEST_PATH: usize = 256;

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// Carries the launcher's pid, with the seccomp listener beside it.
    Ready(i32),
    Running(i32),
    Ended(Ending),
    /// The program could not be started.
    Failed(i32),
    Denied(String),
    Missing(String),
    Faulted(u64),
}

pub enum Request<'a> {
    Launch(Order<'a>),
    Kill,
}

/// A [`Launch`] as it arrives.
pub struct Order<'a> {
    /// The directory, the arguments, then the environment, each ended by a NUL.
    pub strings: &'a [u8],
    pub arg_count: usize,
    pub stdio: [Option<OwnedFd>; 3],
    pub named_input: Option<OwnedFd>,
    pub file_rules: Option<OwnedFd>,
    pub rlimits: Rlimits,
    pub traced: bool,
}

pub fn send_launch(socket: BorrowedFd, launch: &Launch) -> io::Result<()> {
    let mut strings = Vec::with_capacity(1024);
    let words = launch
        .args
        .iter()
        .chain(launch.env)
        .map(|word| word.as_os_str());
    for word in [launch.directory.as_os_str()].into_iter().chain(words) {
        if word.as_bytes().contains(&0) {
            return Err(Errno::INVAL.into());
        }
        strings.extend_from_slice(word.as_bytes());
        strings.push(0);
    }
    if strings.len() > LONGEST_REQUEST {
        return Err(Errno::TOOBIG.into());
    }
    let mut descriptors = launch.stdio.to_vec();
    descriptors.extend(launch.named_input);
    descriptors.extend(launch.file_rules.map(AsFd::as_fd));
    let Rlimits {
        cpu_seconds,
        stack,
        stack_ceiling,
        file_size,
        open_files,
    } = launch.rlimits;
    let (arg_count, named, traced) = (
        launch.args.len() as u64,
        launch.named_input.is_some().into(),
        launch.traced.into(),
    );
    let numbers = [
        1,
        arg_count,
        named,
        traced,
        cpu_seconds,
        stack,
        stack_ceiling,
        file_size,
        open_files,
    ];
    send(socket, numbers, &strings, &descriptors)
}

pub fn send_kill(socket: BorrowedFd) -> io::Result<()> {
    send(socket, [0; 9], &[], &[])
}

/// `None` is the end of file.
pub fn receive_request<'a>(
    socket: BorrowedFd,
    buffer: &'a mut [u8],
) -> io::Result<Option<Request<'a>>> {
    let Some(Message {
        numbers,
        text,
        descriptors,
    }) = receive(socket, buffer)?
    else {
        return Ok(None);
    };
    let [
        1,
        arg_count,
        named,
        traced,
        cpu_seconds,
        stack,
        stack_ceiling,
        file_size,
        open_files,
    ] = numbers
    else {
        return Ok(Some(Request::Kill));
    };
    let [stdin, stdout, stderr, fourth, fifth] = descriptors;
    let (named_input, file_rules) = if named == 1 {
        (fourth, fifth)
    } else {
        (None, fourth)
    };
    Ok(Some(Request::Launch(Order {
        strings: text,
        arg_count: arg_count as usize,
        stdio: [stdin, stdout, stderr],
        named_input,
        file_rules,
        rlimits: Rlimits {
            cpu_seconds,
            stack,
            stack_ceiling,
            file_size,
            open_files,
        },
        traced: traced == 1,
    })))
}

pub fn send_reply(
    socket: BorrowedFd,
    reply: &Reply,
    descriptor: Option<BorrowedFd>,
) -> io::Result<()> {
    let single = |kind, value| [kind, value, 0, 0, 0, 0, 0, 0, 0];
    let (numbers, text) = match reply {
        Reply::Ready(pid) => (single(0, *pid as u64), ""),
        Reply::Running(pid) => (single(1, *pid as u64), ""),
        Reply::Failed(errno) => (single(2, *errno as u64), ""),
        Reply::Faulted(depth) => (single(3, *depth), ""),
        Reply::Denied(path) => (single(4, 0), path.as_str()),
        Reply::Missing(path) => (single(5, 0), path.as_str()),
        Reply::Ended(Ending {
            status,
            cpu,
            wall,
            peak_memory,
        }) => {
            let (kind, code) = match *status {
                Status::Exited(code) => (6, code),
                Status::Signalled(signal) => (7, signal),
            };
            let (cpu, wall) = (cpu.as_nanos() as u64, wall.as_nanos() as u64);
            ([kind, code as u64, cpu, wall, *peak_memory, 0, 0, 0, 0], "")
        }
    };
    send(socket, numbers, text.as_bytes(), descriptor.as_slice())
}

/// `None` is the end of file.
pub fn receive_reply(socket: BorrowedFd) -> io::Result<Option<(Reply, Option<OwnedFd>)>> {
    let mut buffer = [0; LONGEST_PATH];
    Ok(receive(socket, &mut buffer)?.map(
        |Message {
             numbers,
             text,
             descriptors: [descriptor, ..],
         }| {
            let [kind, value, cpu, wall, peak_memory, ..] = numbers;
            let (cpu, wall) = (Duration::from_nanos(cpu), Duration::from_nanos(wall));
            let reply = match kind {
                0 => Reply::Ready(value as i32),
                1 => Reply::Running(value as i32),
                2 => Reply::Failed(value as i32),
                3 => Reply::Faulted(value),
                4 => Reply::Denied(String::from_utf8_lossy(text).into_owned()),
                5 => Reply::Missing(String::from_utf8_lossy(text).into_owned()),
                6 => Reply::Ended(Ending {
                    status: Status::Exited(value as i32),
                    cpu,
                    wall,
                    peak_memory,
                }),
                _ => Reply::Ended(Ending {
                    status: Status::Signalled(value as i32),
                    cpu,
                    wall,
                    peak_memory,
                }),
            };
            (reply, descriptor)
        },
    ))
}

struct Message<'a> {
    numbers: Numbers,
    text: &'a [u8],
    descriptors: [Option<OwnedFd>; MOST_DESCRIPTORS],
}

fn send(
    socket: BorrowedFd,
    numbers: Numbers,
    text: &[u8],
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let numbers = numbers.map(u64::to_ne_bytes);
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        ancillary.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let parts = [IoSlice::new(numbers.as_flattened()), IoSlice::new(text)];
    retry_on_intr(|| rustix::net::sendmsg(socket, &parts, &mut ancillary, SendFlags::NOSIGNAL))?;
    Ok(())
}

fn receive<'a>(socket: BorrowedFd, buffer: &'a mut [u8]) -> io::Result<Option<Message<'a>>> {
    let mut numbers = [[0; 8]; 9];
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let mut parts = [
        IoSliceMut::new(numbers.as_flattened_mut()),
        IoSliceMut::new(buffer),
    ];
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut parts, &mut ancillary, RecvFlags::CMSG_CLOEXEC)
    })?;
    // A run that lost its Landlock rules on the way must not start.
    if received.flags.contains(rustix::net::ReturnFlags::CTRUNC) {
        return Err(Errno::MFILE.into());
    }
    let mut descriptors = [const { None }; MOST_DESCRIPTORS];
    if let Some(RecvAncillaryMessage::ScmRights(rights)) = ancillary.drain().next() {
        for (slot, descriptor) in descriptors.iter_mut().zip(rights) {
            *slot = Some(descriptor);
        }
    }
    Ok(received
        .bytes
        .checked_sub(size_of::<Numbers>())
        .map(|length| Message {
            numbers: numbers.map(u64::from_ne_bytes),
            text: &buffer[..length],
            descriptors,
        }))
}
