//! All that passes between the server's parts, and between them and the world. It is plain data, and imports no part.

mod admin;
mod effect;
mod envelope;
mod ids;
mod journal;
mod matches;
mod name_change;
mod outbox;
mod party;
mod refusal;
mod sanction;
mod storage;
mod tournament;
mod visit;
mod vocabulary;

pub use admin::Command;
pub(crate) use admin::HostRequest;
pub use effect::{BotJob, CloseCode, Counted, Effect, Recipients, SocketEvent, Stop};
pub use envelope::{
    Addressees, Claim, Envelope, GatewayToLobby, GatewayToRoom, LobbyToGateway, LobbyToRoom, MatchEnd, RoomToGateway,
    RoomToLobby, Route, SeatState, Standing,
};
pub(crate) use ids::IdMap;
pub use ids::{PeerId, RoomId};
pub use journal::{History, Journal, JournalEntry, Progress};
pub use matches::{Contestant, MatchInfo, Occupant, Opening, Policy, Seat};
pub use name_change::NameChange;
pub(crate) use outbox::Outbox;
pub use party::PartyRecord;
pub(crate) use party::{Entrant, PartyMember, Score};
pub use refusal::{Refusal, Refused};
pub use sanction::{LastSeen, Order, Penalty, Sanction, Target};
pub(crate) use storage::SECONDS_A_DAY;
pub use storage::{
    Answer, Job, Keep, Login, MatchResult, NameStanding, NewName, Query, QueryOutcome, Remembered, Saved, StorageHealth,
};
pub use tournament::{EntrantRecord, PodiumPlace, StoredTournament, TournamentRecord, TournamentResult};
pub(crate) use tournament::{Participation, ResultSide};
pub use visit::{Visit, WayIn};
pub use vocabulary::Vocabulary;
