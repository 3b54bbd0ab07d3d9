//! Without Linux's epoll, tokio watches each socket and wakes the event loop for it.

use std::io;
use std::task::Context;

use tokio::net::TcpStream;

use crate::events::PeerId;

pub(super) struct Poller;

pub(super) type PolledSocket = TcpStream;

impl Poller {
    pub fn new() -> io::Result<Poller> {
        Ok(Poller)
    }

    pub fn watch(&self, socket: TcpStream, _: PeerId) -> io::Result<PolledSocket> {
        Ok(socket)
    }

    pub fn poll(&self, _: &mut Context, _: impl FnMut(PeerId, bool)) {}
}

pub(super) fn expect_more(_: &mut PolledSocket, _has_hung_up: bool) {}

pub(super) fn into_tokio(socket: PolledSocket) -> io::Result<TcpStream> {
    Ok(socket)
}
