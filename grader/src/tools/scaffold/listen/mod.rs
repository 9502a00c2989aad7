//! Receives problems from the Competitive Companion browser extension.
//!
//! One thread polls every socket and blocks on none, so a stalled client holds up nobody.

mod http;
mod inbox;
#[cfg(test)]
mod tests;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::base::text::printable_line;
use http::{Connection, ConnectionState, Rejection};
pub use inbox::{Event, Inbox};

/// One of the ports that the extension posts to with no set-up.
pub const DEFAULT_PORT: u16 = 27121;
const MAX_CONNECTIONS: usize = 32;
const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub struct Listener {
    socket: TcpListener,
    port: u16,
}

impl Listener {
    /// Listens on the loopback address. Port 0 takes any free one.
    pub fn bind(port: u16) -> Result<Self> {
        let socket = match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => bail!(
                "port {port} is in use; pass --port with another that the extension posts to, \
                 such as 10043 or 1327"
            ),
            socket => socket.with_context(|| format!("cannot listen on port {port}"))?,
        };
        socket.set_nonblocking(true)?;
        let port = socket.local_addr()?.port();
        Ok(Self { socket, port })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Adds each problem that arrives to the inbox, until `stop` says so.
    pub fn serve(
        &self,
        inbox: &mut Inbox,
        stop: &dyn Fn() -> bool,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<()> {
        let mut connections: Vec<Connection> = Vec::new();
        while !stop() {
            let streams = connections.iter().map(|connection| &connection.stream);
            crate::os::wait_for_sockets(&self.socket, streams, STOP_CHECK_INTERVAL)
                .context("cannot wait for a connection")?;
            connections.retain_mut(|connection| {
                let outcome = match connection.advance() {
                    ConnectionState::Closed => return false,
                    ConnectionState::Waiting => return true,
                    ConnectionState::Request(body) => body.and_then(|body| receive(inbox, &body)),
                };
                connection.reply(outcome.as_ref().err());
                on_event(
                    outcome.unwrap_or_else(|rejection| {
                        Event::Refused(printable_line(rejection.reason))
                    }),
                );
                true
            });
            // An error here concerns one client that has already gone.
            if let Ok(connection) = self
                .socket
                .accept()
                .and_then(|(stream, _)| Connection::new(stream))
            {
                if connections.len() == MAX_CONNECTIONS {
                    connections.remove(0);
                }
                connections.push(connection);
            }
        }
        Ok(())
    }
}

fn receive(inbox: &mut Inbox, body: &[u8]) -> Result<Event, Rejection> {
    let problem = inbox::parse(body).map_err(|error| Rejection::new(400, format!("{error:#}")))?;
    (inbox.add(&problem)).map_err(|error| Rejection::new(500, format!("{error:#}")))
}
