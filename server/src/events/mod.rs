//! All that passes between the server's parts, and between them and the world. It is plain data, and imports no part.

mod admin;
mod effect;
mod envelope;
mod ids;
mod journal;
mod lease;
mod matches;
mod name_change;
mod outbox;
mod party;
mod question;
mod refusal;
mod report;
mod sanction;
mod storage;
mod tournament;
mod visit;
mod vocabulary;

pub use admin::{Command, HostRequest};
pub use effect::{BotJob, CloseCode, Counted, Effect, Recipients, SocketEvent, Stop};
pub use envelope::{
    Addressees, Claim, Envelope, GatewayToLobby, GatewayToRoom, LobbyToGateway, LobbyToRoom, MatchEnd, RoomToGateway,
    RoomToLobby, Route, SeatState, Standing,
};
pub(crate) use ids::IdMap;
pub use ids::{PeerId, RoomId, ServerId};
pub use journal::{Ending, History, Journal, JournalEntry, Progress};
pub(crate) use lease::{BREAK_MS, Contact, Members, RENEW_EVERY_MS};
pub use lease::{LEASE_MS, Lease, LeaseAnswer, LeaseJob, Roster};
pub use matches::{Contestant, MatchInfo, Occupant, Opening, Policy, Seat};
pub use name_change::NameChange;
pub use outbox::Outbox;
pub use party::PartyRecord;
pub(crate) use party::{Entrant, PartyMember, Score};
pub use question::{Errand, Question, Reply, Ticket};
pub use refusal::{Refusal, Refused};
pub use report::{Arrival, Memo, PeerReport, Report, RoomReport};
pub(crate) use report::{Channel, Doing, PartyPlace};
pub use sanction::{LastSeen, Order, Penalty, Sanction, Target};
pub(crate) use storage::SECONDS_A_DAY;
pub use storage::{
    Answer, Job, Keep, Login, MatchResult, NameStanding, NewName, Query, QueryOutcome, Recall, Remembered, Saved,
    StorageHealth,
};
pub use tournament::{EntrantRecord, PodiumPlace, StoredTournament, TournamentRecord, TournamentResult};
pub(crate) use tournament::{Participation, ResultSide};
pub use visit::{Visit, WayIn};
pub use vocabulary::Vocabulary;
