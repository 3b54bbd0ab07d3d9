//! What a new lobby is rebuilt from, besides the database: what each server knows of its own peers and rooms.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::Contacts;
use tileduel_shared::{Game, InviteCode, MatchId, Mode, TournamentId};

use super::{MatchEnd, Members, Opening, PeerId, RoomId, Route, Vocabulary, WayIn};
use crate::identity::{Identity, NameKey, TokenHash};

/// A server sends a new lobby one of these for each peer and each room, before anything else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    Peer(Box<PeerReport>),
    Room(Box<RoomReport>),
    /// With the highest number of any room that it has ever had.
    Done {
        last_room: u64,
    },
}

/// How a peer is connected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub address: IpAddr,
    pub way: WayIn,
    pub known: Vocabulary,
    /// By the clock of the server that reads this, so it may be before that one's start.
    pub connected_at: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeerReport {
    pub(crate) peer: PeerId,
    pub(crate) arrival: Arrival,
    pub(crate) admission: u64,
    pub(crate) route: Route,
    pub(crate) memo: Memo,
}

/// What the lobby alone knows of someone. Their gateway keeps the latest for the next lobby.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memo {
    pub(crate) token: TokenHash,
    pub(crate) identity: Identity,
    pub(crate) doing: Doing,
    pub(crate) channel: Option<Channel>,
    pub(crate) party: Option<PartyPlace>,
    /// The one that they are shown.
    pub(crate) tournament: Option<TournamentId>,
    /// A guest's, which the database does not have.
    pub(crate) contacts: Option<Box<Contacts>>,
}

impl Memo {
    /// The match that they are in, if its room's server has gone.
    pub(crate) fn lost_match(&self, members: &Members) -> Option<&Opening> {
        match &self.doing {
            Doing::InRoom { room, opening, .. } if !members.has(room.server()) => Some(opening),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Doing {
    Nothing,
    Seeking(Game, Mode),
    Inviting(InviteCode, Game, Mode),
    /// With the room's match, as the room may be lost before the journal has heard of it.
    InRoom {
        room: RoomId,
        opening: Box<Opening>,
        is_seated: bool,
    },
}

/// What a viewer is shown after the match that they watch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Channel {
    Best,
    /// Each public match of this player's.
    Player(NameKey),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PartyPlace {
    pub code: InviteCode,
    pub ready: bool,
    pub live: Option<MatchId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomReport {
    pub(crate) room: RoomId,
    pub(crate) opening: Opening,
    /// Each player who has gone for good.
    pub(crate) left: Vec<bool>,
    /// Once it has been announced.
    pub(crate) end: Option<MatchEnd>,
}
