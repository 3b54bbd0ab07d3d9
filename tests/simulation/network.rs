//! The links between the visitors and the servers. A link's number is also that of its peer.

use std::net::Ipv4Addr;

use tileduel_client::Error;
use tileduel_client::internals::LinkEvent;
use tileduel_server::internals::{SocketEvent, WayIn};

use crate::agenda::{Agenda, Step};

pub struct Link {
    pub visitor: usize,
    pub machine: usize,
    /// The running server has accepted it, and has not closed it.
    pub accepted: bool,
    /// When the last thing sent up, and down, arrives. Nothing overtakes it.
    pub clear_at: [u64; 2],
    /// It carries nothing, and tells neither end.
    pub cut: bool,
}

pub struct Network {
    pub links: Vec<Link>,
    /// The least time one way, and how much more it may take.
    least_ms: u64,
    jitter_ms: u32,
}

impl Network {
    pub fn new(least_ms: u64, jitter_ms: u32) -> Network {
        Network { links: Vec::new(), least_ms, jitter_ms }
    }

    pub fn open(&mut self, visitor: usize, machine: usize, agenda: &mut Agenda) -> usize {
        let link = self.links.len();
        self.links.push(Link { visitor, machine, accepted: false, clear_at: [0; 2], cut: false });
        self.send_up(link, SocketEvent::Opened(Ipv4Addr::LOCALHOST.into(), WayIn::WebSocket), agenda);
        link
    }

    pub fn send_up(&mut self, link: usize, event: SocketEvent, agenda: &mut Agenda) {
        self.transmit(link, 0, Step::ToServer { machine: self.links[link].machine, link, event }, agenda);
    }

    pub fn send_down(&mut self, link: usize, event: Option<LinkEvent>, agenda: &mut Agenda) {
        self.transmit(link, 1, Step::ToClient(link, event), agenda);
    }

    /// The server closes its end.
    pub fn hang_up(&mut self, link: usize, agenda: &mut Agenda) {
        self.links[link].accepted = false;
        self.send_down(link, Some(LinkEvent::Closed(Error::new("closed"))), agenda);
    }

    fn transmit(&mut self, link: usize, direction: usize, step: Step, agenda: &mut Agenda) {
        let link = &mut self.links[link];
        let arrival = agenda.within(self.jitter_ms) + self.least_ms;
        link.clear_at[direction] = arrival.max(link.clear_at[direction]);
        if !link.cut {
            agenda.plan(link.clear_at[direction], step);
        }
    }
}
