//! As much HTTP as one small POST per connection needs.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};

/// Browsers send along every cookie that other servers on localhost have set.
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 100;
const MAX_BODY_MIB: u64 = 16;
const MAX_DISCARDED_BYTES: usize = 1 << 20;
const EXTENSION_SCHEMES: [&str; 3] = [
    "chrome-extension://",
    "moz-extension://",
    "safari-web-extension://",
];

pub struct Rejection {
    status: u16,
    pub reason: String,
}

impl Rejection {
    pub fn new(status: u16, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { status, reason }
    }
}

pub enum ConnectionState {
    Waiting,
    /// The body of a whole, acceptable request, or why the request is rejected. The client awaits a reply.
    Request(Result<Vec<u8>, Rejection>),
    Closed,
}

pub struct Connection {
    pub stream: TcpStream,
    received: Vec<u8>,
    /// The bytes read and dropped since the reply was sent. Closing on unread data could cost the
    /// client that reply.
    discarded: Option<usize>,
}

impl Connection {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self {
            stream,
            received: Vec::new(),
            discarded: None,
        })
    }

    /// Takes in what has arrived, without waiting for more.
    pub fn advance(&mut self) -> ConnectionState {
        let mut chunk = [0; 64 << 10];
        let length = match self.stream.read(&mut chunk) {
            Ok(length @ 1..) => length,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return ConnectionState::Waiting,
            _ if self.received.is_empty() => return ConnectionState::Closed,
            _ => {
                return ConnectionState::Request(Err(Rejection::new(
                    400,
                    "the request was cut short",
                )));
            }
        };
        if let Some(discarded) = &mut self.discarded {
            *discarded += length;
            return if *discarded > MAX_DISCARDED_BYTES {
                ConnectionState::Closed
            } else {
                ConnectionState::Waiting
            };
        }
        self.received.extend_from_slice(&chunk[..length]);
        (body_of(&self.received).transpose())
            .map_or(ConnectionState::Waiting, ConnectionState::Request)
    }

    pub fn reply(&mut self, rejection: Option<&Rejection>) {
        let status = rejection.map_or(200, |rejection| rejection.status);
        let reply = format!("HTTP/1.1 {status} \r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        // The extension ignores replies, and may have hung up already.
        _ = self.stream.write_all(reply.as_bytes());
        _ = self.stream.shutdown(Shutdown::Write);
        self.received = Vec::new();
        self.discarded = Some(0);
    }
}

/// The body, once all of it is in `received`. The head alone decides a rejection.
fn body_of(received: &[u8]) -> Result<Option<Vec<u8>>, Rejection> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    match request.parse(received) {
        Ok(httparse::Status::Complete(start)) => {
            let length = vet(&request)?;
            Ok(received[start..].get(..length).map(<[u8]>::to_vec))
        }
        Ok(httparse::Status::Partial) if received.len() <= MAX_HEAD_BYTES => Ok(None),
        Ok(httparse::Status::Partial) => {
            Err(Rejection::new(431, "the request's headers are too long"))
        }
        Err(error) => Err(Rejection::new(
            400,
            format!("the request is not HTTP: {error}"),
        )),
    }
}

/// Checks who sent the request, and returns the length of its body.
fn vet(request: &httparse::Request) -> Result<usize, Rejection> {
    let values = |name: &'static str| {
        (request.headers.iter())
            .filter(move |header| header.name.eq_ignore_ascii_case(name))
            .map(|header| String::from_utf8_lossy(header.value))
    };
    // Any page can post to localhost, but its browser then names it in Origin.
    let is_extension = |origin: &str| EXTENSION_SCHEMES.iter().any(|s| origin.starts_with(s));
    if let Some(origin) = values("origin").find(|origin| !is_extension(origin)) {
        return Err(Rejection::new(
            403,
            format!("the request came from a web page, {origin:.80}"),
        ));
    }
    // A site can also point its own name at this machine.
    if let Some(host) = values("host").find(|host| !is_loopback(host)) {
        return Err(Rejection::new(
            403,
            format!("the request was for {host:.80}, not localhost"),
        ));
    }
    if request.method != Some("POST") {
        return Err(Rejection::new(405, "the request is not a POST"));
    }
    match values("content-length")
        .next()
        .map(|length| length.parse::<u64>())
    {
        Some(Ok(length)) if length <= MAX_BODY_MIB << 20 => Ok(length as usize),
        Some(Ok(_)) => Err(Rejection::new(
            413,
            format!("the request is over the limit of {MAX_BODY_MIB} MiB"),
        )),
        _ => Err(Rejection::new(
            411,
            "the request has no valid Content-Length",
        )),
    }
}

fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    (["localhost", "127.0.0.1", "[::1]"].iter()).any(|known| name.eq_ignore_ascii_case(known))
}
