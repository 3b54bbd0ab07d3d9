//! The commands and events between the gateway, the lobby and the rooms: one enum for each direction.
//!
//! An envelope may take any time to arrive. Only those from one sender to one receiver keep their order.

use std::mem::{Discriminant, discriminant};

use serde::{Deserialize, Serialize};
use tileduel_shared::protocol::{ClientMessage, End, RoyaleEnd, ServerMessage};
use tileduel_shared::{MatchId, Move, Name, Side, Sides, Text};

use super::{
    Arrival, Errand, History, Memo, NameChange, Opening, PeerId, Policy, Question, Reply, Report, RoomId, Saved, Seat,
    ServerId, Ticket,
};
use crate::identity::{Identity, TokenHash};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Envelope {
    GatewayToLobby(PeerId, GatewayToLobby),
    LobbyToGateway(LobbyToGateway),
    GatewayToRoom(RoomId, GatewayToRoom),
    RoomToGateway(RoomId, RoomToGateway),
    LobbyToRoom(RoomId, LobbyToRoom),
    RoomToLobby(RoomId, RoomToLobby),
    /// From all of a process's rooms together to the lobby, twice a second.
    Standings(Vec<Standing>),
    /// From a server to a new lobby.
    Report(ServerId, Report),
    /// For the lobby.
    Question(Ticket, Box<Question>),
    Errand(ServerId, Ticket, Errand),
    Reply(Ticket, Box<Reply>),
}

impl Envelope {
    /// The same for envelopes that have the same sender and the same receiver.
    pub fn channel(&self) -> (Discriminant<Envelope>, Option<RoomId>) {
        let room = match self {
            Envelope::GatewayToRoom(room, _) | Envelope::RoomToGateway(room, _) => Some(*room),
            Envelope::LobbyToRoom(room, _) | Envelope::RoomToLobby(room, _) => Some(*room),
            _ => None,
        };
        (discriminant(self), room)
    }

    /// For a server whose clock is `lead` ahead of the sender's.
    pub(crate) fn with_clock_moved(mut self, lead: i64) -> Envelope {
        let arrival = match &mut self {
            Envelope::GatewayToLobby(_, GatewayToLobby::Enter { arrival, .. }) => arrival,
            Envelope::Report(_, Report::Peer(report)) => &mut report.arrival,
            Envelope::RoomToGateway(_, event) => {
                if let Some(time) = event.server_ms() {
                    *time = time.saturating_add_signed(lead);
                }
                return self;
            }
            _ => return self,
        };
        arrival.connected_at = arrival.connected_at.saturating_add(lead);
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GatewayToLobby {
    /// A peer has said a good `hello`. Answered by `Admit`, `Unknown`, `NameTaken` or `Dismiss`.
    Enter {
        token: TokenHash,
        claim: Claim,
        arrival: Arrival,
    },
    /// A message that is neither for the gateway nor for a room.
    Request {
        message: ClientMessage,
        /// The room in which the peer has a seat with nothing at stake. It may hear that before the lobby does.
        finished_in: Option<RoomId>,
    },
    /// The database has answered at last for someone who was admitted as a guest in the meantime.
    Rename(Identity),
    /// The result of the peer's match has reached it.
    SawResult,
    Disconnected,
}

/// Who a peer is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    /// Whoever is online, or has a seat, under this token.
    Returning { bot: bool },
    /// The same, or else a new guest.
    Guest { bot: bool },
    /// As the database has it.
    Stored(Identity),
    /// On a server that stores nothing: a name, if nobody is using it.
    Unstored(Identity),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LobbyToGateway {
    Admit {
        peer: PeerId,
        name: Name,
        has_account: bool,
        in_match: bool,
        route: Route,
        /// Higher than that of anyone who was admitted before, by any lobby.
        admission: u64,
    },
    /// Nobody here has the token of a `Claim::Returning`.
    Unknown(PeerId),
    NameTaken(PeerId),
    /// The peer has moved. A room is named only once it has opened.
    Route(PeerId, Route),
    Send(Addressees, ServerMessage),
    /// Send this peer the lobby's lists. They come along only if they are newer than those that this gateway has.
    ShowLists(PeerId, Option<Vec<ServerMessage>>),
    /// Answer with `SawResult` once the result that was just sent has reached this peer.
    ConfirmResult(PeerId),
    /// Close the connection with this last word.
    Dismiss(PeerId, ServerMessage),
    /// In a cluster: keep this for the next lobby, which need not be sent the oldest `settled` requests again.
    Keep {
        peer: PeerId,
        memo: Box<Memo>,
        settled: u32,
    },
}

/// Where a peer's moves go, and which room it hears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Route {
    Lobby,
    Seat(RoomId, Seat),
    Spectator(RoomId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Addressees {
    One(PeerId),
    Many(Vec<PeerId>),
    /// Everyone who is in no room.
    Lobby,
    LobbyExcept(Vec<PeerId>),
    Everyone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GatewayToRoom {
    /// From here on, this peer plays in that seat, unless one with a later `admission` has been there first.
    Connect {
        peer: PeerId,
        seat: Seat,
        admission: u64,
        /// The room has taken the place of a lost one, in which the peer has been told the result.
        knows_result: bool,
    },
    /// A player's connection has closed. Their seat waits for them.
    Disconnect(PeerId),
    /// A player's link has fallen silent.
    Away(PeerId),
    Back(PeerId),
    Play {
        peer: PeerId,
        seq: u32,
        played: Move,
        at: Option<u32>,
    },
    Resign(PeerId),
    Abort(PeerId),
    OfferRematch(PeerId),
    Pause(PeerId),
    Resume(PeerId),
    /// Send a player the match as it stands.
    IntroducePlayer(PeerId),
    /// The same for a spectator. They may have had a seat here, of whose release the lobby has yet to tell the room.
    IntroduceSpectator(PeerId),
    /// How many are watching on this server now.
    Spectators(ServerId, u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RoomToGateway {
    /// For these players and, with `spectators`, for all who watch. Whoever has left the room is spared it.
    Show {
        players: [Option<PeerId>; 2],
        spectators: bool,
        message: ServerMessage,
    },
    /// The same for any number of players, none of whom waits for it. Those who are `spared` do not get it.
    ShowMany {
        players: Vec<PeerId>,
        spectators: bool,
        spared: Vec<PeerId>,
        message: ServerMessage,
    },
    /// For one spectator, who can follow the room from here on.
    Introduction(PeerId, ServerMessage),
    /// An answer, wherever the peer is by now.
    Reply(PeerId, ServerMessage),
    SeatChanged(PeerId, SeatState),
    /// Answer with `Back` once this player's link has shown that it still works.
    RollCall(PeerId),
}

impl RoomToGateway {
    /// The time by the room's clock, in a message that has one.
    fn server_ms(&mut self) -> Option<&mut u64> {
        let (RoomToGateway::Show { message, .. }
        | RoomToGateway::ShowMany { message, .. }
        | RoomToGateway::Introduction(_, message)) = self
        else {
            return None;
        };
        match message {
            ServerMessage::Start(start) => Some(&mut start.server_ms),
            ServerMessage::Royale(start) => Some(&mut start.server_ms),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SeatState {
    /// Leaving would give up the match.
    Playing,
    /// The player has made their last move, and waits for the result.
    Finished,
    /// The player has been sent the result.
    Told,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LobbyToRoom {
    /// With a history, the match stands still until its players are back.
    Open(Box<Opening>, Option<History>),
    /// Answers `RematchAgreed`.
    Rematch(Box<Opening>),
    /// The other answer to it: both offers are dropped.
    NoRematch,
    /// A player has gone for good, and resigns a match that is at stake.
    ReleaseSeat(Seat),
    Chat {
        from: Name,
        text: Text,
        is_player: bool,
        /// Those who must not hear it.
        spared: Vec<PeerId>,
        /// The same of a duel's players, who get a spectator's line at the end, on whatever link they have by then.
        spared_sides: Sides<bool>,
    },
    SendReplay(PeerId, MatchId),
    Rename(Box<NameChange>),
    /// Nobody wants to see the rest. A Royale ends as soon as only built-in bots are still in it.
    CallOff,
    /// Nobody has a use for the room any more.
    Close,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RoomToLobby {
    Opened,
    /// The result is fixed. In an abort, `aborted_by` marks each side that gave up without a move.
    Decided {
        aborted_by: Option<Sides<bool>>,
    },
    /// The result has been announced.
    Ended(MatchEnd),
    RematchAgreed {
        tally: Sides<u32>,
    },
    /// The database has a result, and the room has told these peers.
    Saved(Saved, [Option<PeerId>; 2]),
    /// The room has failed beyond repair, and is gone.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MatchEnd {
    Duel(End),
    Royale(Box<RoyaleEnd>),
}

impl MatchEnd {
    /// Each side's place, from 1. `None` if the match counts for nobody.
    pub(crate) fn places(&self) -> Option<Vec<u8>> {
        match self {
            MatchEnd::Duel(end) => {
                let place = |side: Side| if end.winner == Some(side.other()) { 2 } else { 1 };
                (!end.reason.is_abort()).then(|| Side::BOTH.map(place).into())
            }
            MatchEnd::Royale(end) => (!end.reason.is_abort()).then(|| end.places.clone()),
        }
    }

    pub(crate) fn is_stored_under(&self, policy: Policy) -> bool {
        policy.journaled && !self.is_unsaved()
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        match self {
            MatchEnd::Duel(end) => end.unsaved,
            MatchEnd::Royale(end) => end.unsaved,
        }
    }

    pub(crate) fn message(&self) -> ServerMessage {
        match self.clone() {
            MatchEnd::Duel(end) => ServerMessage::End(end),
            MatchEnd::Royale(end) => ServerMessage::RoyaleEnd(end),
        }
    }
}

/// How a live match stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub id: MatchId,
    /// Of a duel.
    pub scores: Sides<u32>,
    pub clock_ms: u32,
    /// By its player, so there may be nothing to see for a long time.
    pub is_paused: bool,
}
