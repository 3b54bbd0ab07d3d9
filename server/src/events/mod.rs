//! All that passes between the server's parts, and between them and the world. It is plain data, and imports no part.

mod admin;
mod effect;
mod envelope;
mod ids;
mod journal;
mod matches;
mod outbox;
mod party;
mod refusal;
mod storage;
mod tournament;
mod vocabulary;

pub use admin::Command;
pub use effect::{BotJob, CloseCode, Counted, Effect, Recipients, SocketEvent, Stop};
pub use envelope::{
    Addressees, Claim, Envelope, GatewayToLobby, GatewayToRoom, LobbyToGateway, LobbyToRoom, MatchEnd, RoomToGateway,
    RoomToLobby, Route, SeatState, Standing,
};
pub(crate) use ids::IdMap;
pub use ids::{PeerId, RoomId};
pub use journal::{History, Journal, JournalEntry, Progress};
pub use matches::{Contestant, MatchInfo, Occupant, Opening, Policy, Seat};
pub(crate) use outbox::Outbox;
pub use party::PartyRecord;
pub(crate) use party::{Entrant, PartyMember, Score};
pub use refusal::Refusal;
pub(crate) use storage::{AdminJob, AdminReport, Ban, SECONDS_A_DAY};
pub use storage::{
    Answer, Job, Keep, Login, MatchResult, NameStanding, Query, QueryOutcome, Remembered, Saved, StorageHealth,
};
pub use tournament::{EntrantRecord, PodiumPlace, StoredTournament, TournamentRecord, TournamentResult};
pub(crate) use tournament::{Participation, ResultSide};
pub use vocabulary::Vocabulary;
