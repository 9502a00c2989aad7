//! Messages between the grader and a launcher. Each is a head in postcard's encoding, then any
//! strings for `execve`. A richer format would make the launcher larger. Descriptors travel beside it.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::os::run::{Ending, Launch};
use crate::os::unix::limits::Rlimits;
use crate::os::{Moment, Tracing};

const MOST_DESCRIPTORS: usize = 5;
const ANCILLARY_SPACE: usize = rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS));
pub const LONGEST_REQUEST: usize = 192 << 10;
pub const LONGEST_PATH: usize = 256;
/// A path may grow threefold as it is made UTF-8.
const LONGEST_HEAD: usize = 4 * LONGEST_PATH;

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Carries the launcher's pid, with the seccomp listener beside it.
    Ready(i32),
    /// Comes only once the program has run for a moment, so a short run costs one message.
    Running(i32),
    Ended(Ending),
    /// The program could not be started, for this errno.
    Failed(i32),
    /// From a traced run: a path that it was not allowed to use.
    Denied(String),
    /// From a traced run: a path that it tried to open, and that does not exist.
    Missing(String),
    /// From a traced run: it asked for this much memory, and got none.
    NotMapped(u64),
    /// From a traced run: it faulted with its stack this deep.
    Faulted(u64),
    /// From a traced run: the addresses in its executable that a thread's stack holds.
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
    has_named_input: bool,
}

/// A [`Launch`] as it arrives.
pub struct Order<'a> {
    pub terms: Terms,
    /// The directory, the arguments, then the environment, each ended by a NUL.
    pub strings: &'a [u8],
    pub stdio: [Option<OwnedFd>; 3],
    pub named_input: Option<OwnedFd>,
    pub file_rules: Option<OwnedFd>,
}

struct Message<'a, T> {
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
    descriptors.extend(file_rules);
    let request = Request::Launch(Terms {
        arg_count: job.args.len(),
        rlimits,
        wall_limit: job.limits.wall,
        core: launch.core,
        takes_terminal: launch.takes_terminal,
        tracing: job.tracing,
        has_named_input: launch.named_input.is_some(),
    });
    send(socket, &request, &strings, &descriptors)
}

pub fn send_kill(socket: BorrowedFd) -> io::Result<()> {
    send(socket, &Request::Kill, &[], &[])
}

/// `None` is a kill, which may arrive after its run has ended.
pub fn receive_order<'a>(
    socket: BorrowedFd,
    buffer: &'a mut [u8],
) -> io::Result<Option<Order<'a>>> {
    let message = receive(socket, buffer)?;
    let Request::Launch(terms) = message.head else {
        return Ok(None);
    };
    let mut descriptors = message.descriptors.into_iter().flatten();
    Ok(Some(Order {
        strings: message.strings,
        stdio: std::array::from_fn(|_| descriptors.next()),
        named_input: terms.has_named_input.then(|| descriptors.next()).flatten(),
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
    let mut buffer = [0; LONGEST_HEAD];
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
    let mut buffer = [0; LONGEST_HEAD];
    let head = postcard::to_slice(head, &mut buffer).map_err(|_| Errno::TOOBIG)?;
    if head.len() + strings.len() >= LONGEST_REQUEST {
        return Err(Errno::TOOBIG.into());
    }
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        ancillary.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let parts = [head, strings].map(IoSlice::new);
    retry_on_intr(|| rustix::net::sendmsg(socket, &parts, &mut ancillary, SendFlags::NOSIGNAL))?;
    Ok(())
}

/// The end of file is an error, since it means that the other side has gone.
fn receive<'a, T: DeserializeOwned>(
    socket: BorrowedFd,
    buffer: &'a mut [u8],
) -> io::Result<Message<'a, T>> {
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let mut parts = [IoSliceMut::new(buffer)];
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut parts, &mut ancillary, RecvFlags::CMSG_CLOEXEC)
    })?;
    // A run that lost its Landlock rules on the way must not start.
    if received.flags.contains(ReturnFlags::CTRUNC) {
        return Err(Errno::MFILE.into());
    }
    let mut descriptors = [const { None }; MOST_DESCRIPTORS];
    if let Some(RecvAncillaryMessage::ScmRights(mut rights)) = ancillary.drain().next() {
        descriptors.fill_with(|| rights.next());
    }
    let message = postcard::take_from_bytes(&buffer[..received.bytes]);
    let (head, strings) = message.map_err(|_| io::ErrorKind::UnexpectedEof)?;
    Ok(Message {
        head,
        strings,
        descriptors,
    })
}
