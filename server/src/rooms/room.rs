//! What a duel's room and a Royale's have in common, so that one set of timers, journal and guard serves both.

use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{MatchId, Update};

use crate::events::{
    BotJob, Ending, GatewayToRoom, Job, JournalEntry, LobbyToRoom, Outbox, PeerId, Refusal, RoomReport, Saved,
    Standing, StorageHealth,
};
use crate::limits::Limit;
use crate::prefetch::Footprint;

/// How long a result waits for the database before it is announced as not saved yet.
pub(super) const SAVE_WITHIN_MS: u64 = 3_000;
/// One that may not be announced so is looked at again this often.
pub(super) const SAVE_CHECK_MS: u64 = 500;
/// The requests for the replay that may wait for the result.
pub(super) const REPLAY_REQUESTS: usize = 50;
/// How long a match waits for its players after a restart or a stall.
pub(super) const RETURN_WITHIN_MS: u64 = 60_000;

/// All that a room may know of the world, and its only way to act on it.
pub(super) struct Context<'a> {
    pub out: &'a mut Outbox,
    pub storage: StorageHealth,
    /// For how long in all a player may pause one match.
    pub longest_pause_ms: u64,
    /// What a duel has reported, and nobody has been sent yet.
    pub updates: &'a mut Vec<Update>,
}

impl Context<'_> {
    /// Whether a result that the database lacks may be announced now. If another server could take the match over, its
    /// players might hear a second one.
    pub fn promise_result(&mut self, id: MatchId) -> bool {
        let may = self.out.members.is_irreplaceable;
        if may && self.out.members.is_cluster() {
            self.out.store(Job::Announced(id));
        }
        may
    }

    /// When a player's pause runs out, in a match that has been paused for so long before.
    pub fn end_of_pause(&mut self, paused_ms: u64) -> Result<u64, Refusal> {
        if paused_ms >= self.longest_pause_ms {
            self.out.count_refusal(Limit::PauseTime);
            return Err(Refusal::new(ErrorCode::TooFast, "this match has used up its time for pauses"));
        }
        Ok(self.out.now + self.longest_pause_ms - paused_ms)
    }

    /// For how long in all a match has been paused, when a pause that could last `until` ends now.
    pub fn paused_in_all(&self, until: u64) -> u64 {
        self.longest_pause_ms.saturating_sub(until.saturating_sub(self.out.now))
    }
}

pub(super) trait Room: Send + Sync {
    fn match_id(&self) -> MatchId;
    /// Whether the match has no result yet.
    fn is_live(&self) -> bool;
    /// Begins the countdown.
    fn start(&mut self, context: &mut Context);
    /// Takes up a match from the journal, which may have ended without its result being stored.
    fn resume(&mut self, context: &mut Context);
    /// Takes up a match whose result another server has stored, to show it to those who have missed it.
    fn resume_at_end(&mut self, ending: Ending, context: &mut Context);
    /// The connection of each player whose moves the result still depends on. `None` for one who has none.
    fn players_in(&self) -> Vec<Option<PeerId>>;
    /// Notes what a player's move uses outside the room's own record, and gives their opponent. A Royale has none.
    fn trace(&self, _peer: PeerId, _footprint: &mut Footprint) -> Option<PeerId> {
        None
    }
    /// A player may be out of reach through no fault of theirs. The match stands still for as long as this is repeated.
    fn hold(&mut self, context: &mut Context);
    /// Ends that. The match goes on as after a stall.
    fn release(&mut self, context: &mut Context);
    /// Tells a new lobby how the room stands, and again whatever it has asked the last one for.
    fn report(&self, out: &mut Outbox) -> RoomReport;
    /// The server has stood still since `since`, and so has the match.
    fn on_stall(&mut self, since: u64, context: &mut Context);
    fn on_gateway(&mut self, command: GatewayToRoom, context: &mut Context);
    /// Any command but to open or to close.
    fn on_lobby(&mut self, command: LobbyToRoom, context: &mut Context);
    fn on_bot(&mut self, job: BotJob, context: &mut Context);
    fn on_saved(&mut self, saved: Saved, context: &mut Context);
    /// When [`Room::tick`] next has work.
    fn deadline(&self) -> Option<u64>;
    fn tick(&mut self, context: &mut Context);
    fn end_by_fault(&mut self, context: &mut Context);
    /// Waits no longer for the database, if a result is waiting.
    fn announce_unsaved(&mut self, context: &mut Context);
    fn standing(&self, now: u64) -> Option<Standing>;
    /// What has happened since the journal last heard of this match or, with `whole`, since it began.
    fn journal_entry(&mut self, whole: bool) -> Option<JournalEntry>;
}

pub(super) fn no_replay(id: MatchId) -> Refusal {
    Refusal::new(ErrorCode::NotFound, format!("no finished match has the id {id}"))
}
