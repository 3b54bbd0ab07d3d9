//! The time from a server's becoming the oldest of its cluster to its having the lobby.
//!
//! It waits for every server's report, and only then asks the database. So a match that no server reports is either
//! stored, or lost with a server that has gone.

use std::collections::BTreeMap;

use crate::events::{Envelope, Job, Outbox, PeerReport, Recall, Remembered, Report, RoomReport, ServerId};

/// Beyond this the server gives up its lease, so that another can try.
const MOST_WAITING: usize = 1_000_000;
const ASK_AGAIN_MS: u64 = 500;

/// All that the servers have reported.
#[derive(Default)]
pub(crate) struct Reports {
    pub peers: Vec<PeerReport>,
    pub rooms: Vec<RoomReport>,
    /// Of each server whose report is whole.
    pub last_rooms: BTreeMap<ServerId, u64>,
}

#[derive(Default)]
pub(crate) struct Succession {
    reports: Reports,
    /// What has come for the lobby meanwhile.
    waiting: Vec<Envelope>,
    /// The servers that there were when the database was asked, until it answers.
    asked_with: Option<Vec<ServerId>>,
    ask_at: u64,
}

impl Succession {
    pub fn is_overflowing(&self) -> bool {
        self.waiting.len() > MOST_WAITING
    }

    pub fn hear(&mut self, envelope: Envelope, out: &mut Outbox) {
        match envelope {
            Envelope::Report(_, Report::Peer(peer)) => self.reports.peers.push(*peer),
            Envelope::Report(_, Report::Room(room)) => self.reports.rooms.push(*room),
            Envelope::Report(server, Report::Done { last_room }) => {
                self.reports.last_rooms.insert(server, last_room);
                self.advance(out);
            }
            Envelope::Standings(_) => {}
            envelope => self.waiting.push(envelope),
        }
    }

    /// Asks the database, if that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        let members = &out.members;
        let has_all = members.all.iter().all(|server| self.reports.last_rooms.contains_key(server));
        if !has_all || self.asked_with.is_some() || out.now < self.ask_at {
            return;
        }
        self.reports.peers.retain(|report| members.has(report.peer.server()));
        self.reports.rooms.retain(|report| members.has(report.room.server()));
        let lost = self.reports.peers.iter().filter_map(|report| report.memo.lost_match(members));
        let mut matches = Vec::from_iter(lost.map(|opening| opening.info.id));
        matches.sort();
        matches.dedup();
        self.asked_with = Some(members.all.clone());
        out.store(Job::Recall(Recall { server: members.own, matches, is_for_new_lobby: true }));
    }

    /// Gives all that the lobby is built from, and what it must then be told, unless the database is to be asked again.
    pub fn on_recalled(
        &mut self,
        remembered: Option<Remembered>,
        out: &mut Outbox,
    ) -> Option<(Remembered, Reports, Vec<Envelope>)> {
        let asked_with = self.asked_with.take()?;
        let Some(remembered) = remembered else {
            self.ask_at = out.now + ASK_AGAIN_MS;
            return None;
        };
        if !asked_with.iter().all(|&server| out.members.has(server)) {
            self.advance(out);
            return None;
        }
        self.waiting.retain(|envelope| match envelope {
            Envelope::GatewayToLobby(peer, _) => out.members.has(peer.server()),
            _ => true,
        });
        Some((remembered, std::mem::take(&mut self.reports), std::mem::take(&mut self.waiting)))
    }
}
