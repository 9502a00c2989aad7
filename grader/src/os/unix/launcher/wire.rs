//! Messages between the grader and a launcher. Each is a length, a head in postcard's encoding, then
//! any strings for `execve`. Descriptors travel beside the length.
//!
//! A richer format would make the launcher larger. The length is there because macOS has no local
//! socket that keeps long messages apart.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rustix::io::{Errno, FdFlags, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::os::run::{Ending, Launch};
use crate::os::unix::kernel;
use crate::os::unix::limits::Rlimits;
use crate::os::{Moment, Tracing};

const MOST_DESCRIPTORS: usize = 6;
const ANCILLARY_SPACE: usize = rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS));

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Linux's launcher starts with this. It carries its pid, with the seccomp listener beside it.
    Ready(i32),
    /// Linux's launcher sends this only after a moment, so that a short run costs one message.
    Running {
        program: i32,
        sentinel: Option<i32>,
    },
    Ended(Ending),
    /// The program could not be started, for this errno.
    Failed(i32),
    /// From a traced run: a path that the program was not allowed to use.
    Denied(String),
    /// From a traced run: a path that the program tried to open, and that does not exist.
    Missing(String),
    /// From a traced run: the program asked for this much memory, and got none.
    NotMapped(u64),
    /// From a traced run: the program faulted with its stack this deep.
    Faulted(u64),
    /// From a traced run: the addresses in the executable that a thread's stack holds.
    Stack(Moment, Vec<u32>),
}

#[derive(Serialize, Deserialize)]
enum Request {
    Launch(Terms),
    Kill,
}

#[derive(Serialize, Deserialize)]
pub struct Terms {
    pub arg_count: usize,
    pub rlimits: Rlimits,
    pub wall_limit: Duration,
    pub core: Option<usize>,
    pub takes_terminal: bool,
    pub tracing: Option<Tracing>,
    pub reads_own_map: bool,
    has_named_input: bool,
    has_channel: bool,
}

/// A [`Launch`] as it arrives.
pub struct LaunchOrder<'a> {
    pub terms: Terms,
    /// The directory, the arguments, then the environment, each ended by a NUL.
    pub strings: &'a [u8],
    pub stdio: [Option<OwnedFd>; 3],
    pub named_input: Option<OwnedFd>,
    #[cfg_attr(
        not(target_os = "linux"),
        allow(dead_code, reason = "only Linux has a sandbox")
    )]
    pub file_rules: Option<OwnedFd>,
    #[cfg_attr(
        not(target_os = "linux"),
        allow(dead_code, reason = "only Linux has warm runs")
    )]
    pub channel: Option<OwnedFd>,
}

struct Received<'a, T> {
    head: T,
    strings: &'a [u8],
    descriptors: [Option<OwnedFd>; MOST_DESCRIPTORS],
}

pub fn send_launch(
    socket: BorrowedFd,
    launch: &Launch,
    rlimits: Rlimits,
    file_rules: Option<BorrowedFd>,
) -> io::Result<()> {
    let job = launch.job;
    let directory = job.directory.unwrap_or(launch.folder);
    let mut strings = Vec::with_capacity(1024);
    let words = (job.args.iter().chain(launch.env)).map(|word| word.as_os_str());
    for word in [directory.as_os_str()].into_iter().chain(words) {
        if word.as_bytes().contains(&0) {
            return Err(Errno::INVAL.into());
        }
        strings.extend_from_slice(word.as_bytes());
        strings.push(0);
    }
    let mut descriptors = launch.stdio.to_vec();
    descriptors.extend(launch.named_input);
    descriptors.extend(launch.channel);
    descriptors.extend(file_rules);
    let request = Request::Launch(Terms {
        arg_count: job.args.len(),
        rlimits,
        wall_limit: job.limits.wall,
        core: launch.core,
        takes_terminal: launch.takes_terminal,
        tracing: job.tracing,
        reads_own_map: job.access.is_some_and(|access| access.reads_own_map),
        has_named_input: launch.named_input.is_some(),
        has_channel: launch.channel.is_some(),
    });
    send(socket, &request, &strings, &descriptors)
}

pub fn send_kill(socket: BorrowedFd) -> io::Result<()> {
    send(socket, &Request::Kill, &[], &[])
}

/// `None` is a kill, which may arrive after its run has ended.
pub fn receive_order<'a>(
    socket: BorrowedFd,
    buffer: &'a mut Vec<u8>,
) -> io::Result<Option<LaunchOrder<'a>>> {
    let message = receive(socket, buffer)?;
    let Request::Launch(terms) = message.head else {
        return Ok(None);
    };
    let mut descriptors = message.descriptors.into_iter().flatten();
    Ok(Some(LaunchOrder {
        strings: message.strings,
        stdio: std::array::from_fn(|_| descriptors.next()),
        named_input: terms.has_named_input.then(|| descriptors.next()).flatten(),
        channel: terms.has_channel.then(|| descriptors.next()).flatten(),
        file_rules: descriptors.next(),
        terms,
    }))
}

pub fn send_reply(
    socket: BorrowedFd,
    reply: &Reply,
    descriptor: Option<BorrowedFd>,
) -> io::Result<()> {
    send(socket, reply, &[], descriptor.as_slice())
}

pub fn receive_reply(socket: BorrowedFd) -> io::Result<(Reply, Option<OwnedFd>)> {
    let mut buffer = Vec::new();
    let message = receive(socket, &mut buffer)?;
    let [descriptor, ..] = message.descriptors;
    Ok((message.head, descriptor))
}

fn send(
    socket: BorrowedFd,
    head: &impl Serialize,
    strings: &[u8],
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let head = postcard::to_extend(head, Vec::new()).map_err(|_| Errno::INVAL)?;
    let length = (head.len() + strings.len()).to_ne_bytes();
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        ancillary.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let mut parts = [&length[..], &head, strings].map(IoSlice::new);
    let mut unsent = &mut parts[..];
    while !unsent.is_empty() {
        let send = || rustix::net::sendmsg(socket, unsent, &mut ancillary, kernel::SEND_FLAGS);
        let sent = retry_on_intr(send)?;
        IoSlice::advance_slices(&mut unsent, sent);
        ancillary.clear();
    }
    Ok(())
}

/// The end of file is an error, since it means that the other side has gone.
fn receive<'a, T: DeserializeOwned>(
    socket: BorrowedFd,
    buffer: &'a mut Vec<u8>,
) -> io::Result<Received<'a, T>> {
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let mut length = [0; size_of::<usize>()];
    let mut parts = [IoSliceMut::new(&mut length)];
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut parts, &mut ancillary, kernel::RECEIVE_FLAGS)
    })?;
    // A run that lost its Landlock rules on the way must not start.
    if received.flags.contains(ReturnFlags::CTRUNC) {
        return Err(Errno::MFILE.into());
    }
    let mut descriptors = [const { None }; MOST_DESCRIPTORS];
    if let Some(RecvAncillaryMessage::ScmRights(mut rights)) = ancillary.drain().next() {
        descriptors.fill_with(|| rights.next());
    }
    // macOS has no flag that does this as the descriptors arrive.
    if kernel::RECEIVE_FLAGS.is_empty() {
        for descriptor in descriptors.iter().flatten() {
            rustix::io::fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
        }
    }
    read_exactly(socket, &mut length[received.bytes..])?;
    buffer.resize(usize::from_ne_bytes(length), 0);
    read_exactly(socket, buffer)?;
    let (head, strings) = postcard::take_from_bytes(buffer).map_err(|_| Errno::INVAL)?;
    Ok(Received {
        head,
        strings,
        descriptors,
    })
}

/// The standard library reads a socket with `recv`, which the seccomp filter refuses.
fn read_exactly(socket: BorrowedFd, mut unfilled: &mut [u8]) -> io::Result<()> {
    while !unfilled.is_empty() {
        match retry_on_intr(|| rustix::io::read(socket, &mut *unfilled))? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => unfilled = &mut unfilled[length..],
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn a_message_longer_than_the_sockets_buffer_arrives_whole_and_apart_from_the_next() {
        let (near, far) = UnixStream::pair().unwrap();
        let strings = Vec::from_iter((0..1_000_000).map(|index| (index % 251) as u8));
        let (expected, mut buffer) = (strings.clone(), Vec::new());
        let sender = std::thread::spawn(move || {
            send(near.as_fd(), &7, &strings, &[io::stderr().as_fd()]).unwrap();
            send(near.as_fd(), &8, &[], &[]).unwrap();
        });
        for (head, strings, descriptors) in [(7, &expected[..], 1), (8, &[], 0)] {
            let message = receive::<i32>(far.as_fd(), &mut buffer).unwrap();
            assert!(message.head == head && message.strings == strings);
            assert_eq!(message.descriptors.iter().flatten().count(), descriptors);
        }
        sender.join().unwrap();
        assert!(receive::<i32>(far.as_fd(), &mut buffer).is_err());
    }
}
