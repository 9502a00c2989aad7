//! Messages between the grader and a portable launcher. macOS has no local socket that keeps long
//! messages apart, so each starts with its length. Descriptors travel beside that.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{Errno, FdFlags, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::os::run::Ending;
use crate::os::unix::limits::Rlimits;

const ANCILLARY_SPACE: usize = rustix::cmsg_space!(ScmRights(4));

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Beside it are the three standard streams, and any named input.
    Launch(Order),
    /// It may arrive after its run has ended.
    Kill,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub args: Vec<OsString>,
    /// Each is `NAME=value`.
    pub env: Vec<OsString>,
    pub directory: OsString,
    pub rlimits: Rlimits,
    pub wall_limit: Duration,
    pub core: Option<usize>,
    pub takes_terminal: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Running {
        program: i32,
        sentinel: i32,
    },
    Ended(Ending),
    /// The program could not be started, for this errno.
    Failed(i32),
}

pub fn send(
    socket: &UnixStream,
    message: &impl Serialize,
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let body = postcard::to_extend(message, Vec::new()).map_err(|_| Errno::INVAL)?;
    let whole = [&body.len().to_ne_bytes()[..], &body].concat();
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        ancillary.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let mut rest = &whole[..];
    while !rest.is_empty() {
        let part = [IoSlice::new(rest)];
        let send = || rustix::net::sendmsg(socket, &part, &mut ancillary, SendFlags::empty());
        rest = &rest[retry_on_intr(send)?..];
        ancillary.clear();
    }
    Ok(())
}

/// The end of file is an error, since it means that the other side has gone.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let mut length = [0; size_of::<usize>()];
    let mut parts = [IoSliceMut::new(&mut length)];
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut parts, &mut ancillary, RecvFlags::empty())
    })?;
    if received.flags.contains(ReturnFlags::CTRUNC) {
        return Err(Errno::MFILE.into());
    }
    let mut descriptors = Vec::new();
    if let Some(RecvAncillaryMessage::ScmRights(rights)) = ancillary.drain().next() {
        descriptors.extend(rights);
    }
    for descriptor in &descriptors {
        rustix::io::fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut length[received.bytes..])?;
    let mut body = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut body)?;
    let message = postcard::from_bytes(&body).map_err(|_| Errno::INVAL)?;
    Ok((message, descriptors))
}
