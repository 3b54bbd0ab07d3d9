//! Who has come to a room from which server. The gateways of a cluster do not agree on any order among themselves.

use crate::events::{Members, PeerId, Seat, ServerId};

#[derive(Default)]
pub(super) struct Attendance {
    /// The latest peer in each seat that has had one, and its admission.
    players: Vec<(Seat, PeerId, u64)>,
    spectators: Vec<(ServerId, u32)>,
}

impl Attendance {
    /// Says whether the seat is this peer's, and not that of a later connection of the same player's.
    pub fn seat(&mut self, seat: Seat, peer: PeerId, admission: u64) -> bool {
        if self.players.iter().any(|&(taken, _, later)| taken == seat && later > admission) {
            return false;
        }
        self.players.retain(|&(taken, ..)| taken != seat);
        self.players.reserve_exact(1);
        self.players.push((seat, peer, admission));
        true
    }

    /// Gives the count on all servers together.
    pub fn count_spectators(&mut self, server: ServerId, count: u32) -> u32 {
        self.spectators.retain(|&(known, _)| known != server);
        if count > 0 {
            self.spectators.push((server, count));
        }
        self.spectators.iter().map(|&(_, count)| count).sum()
    }

    pub fn watching(&self) -> impl Iterator<Item = ServerId> {
        self.spectators.iter().map(|&(server, _)| server)
    }

    /// The players whose servers have gone. Each is given once.
    pub fn take_lost_players(&mut self, members: &Members) -> Vec<PeerId> {
        self.players.extract_if(.., |(_, peer, _)| !members.has(peer.server())).map(|(_, peer, _)| peer).collect()
    }
}
