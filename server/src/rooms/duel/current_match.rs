//! A room's match with its players, in each form that others take it in: a `start`, an `end`, a replay, a result
//! and a journal entry.

use tileduel_shared::protocol::{End, Seat, Start};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Lane, Outcome};
use tileduel_shared::{Side, Sides};

use super::timed_match::TimedMatch;
use crate::events::{
    Contestant, History, JournalEntry, MatchInfo, MatchResult, NameChange, Opening, Policy, Progress, RoomId, Standing,
    TournamentResult,
};
use crate::rooms::journaling::Journaled;

pub(super) struct CurrentMatch {
    pub info: MatchInfo,
    pub contestants: Sides<Contestant>,
    pub timed: TimedMatch,
    /// For how long its player has paused it.
    pub paused_ms: u64,
    /// Someone has resigned, so the result needs no more moves.
    pub is_given_up: bool,
    journaled: Journaled,
}

impl CurrentMatch {
    pub fn new(opening: &Opening, history: Option<&History>) -> CurrentMatch {
        CurrentMatch {
            info: opening.info,
            contestants: opening.pair().map(|&contestant| contestant.clone()),
            timed: TimedMatch::new(opening.info.setup, history),
            paused_ms: 0,
            is_given_up: false,
            journaled: Journaled::default(),
        }
    }

    pub fn rename(&mut self, change: &NameChange) {
        change.apply_to_contestants(&mut self.contestants.0);
    }

    pub fn opening(&self, policy: Policy) -> Opening {
        Opening { policy, info: self.info, contestants: self.contestants.0.to_vec() }
    }

    pub fn lanes(&self) -> &Sides<Lane> {
        self.timed.game().lanes()
    }

    pub fn scores(&self) -> Sides<u32> {
        self.lanes().map(Lane::score)
    }

    /// Which sides have stopped without a move.
    pub fn never_moved(&self) -> Sides<bool> {
        self.lanes().map(|lane| lane.is_done() && !lane.has_moved())
    }

    pub fn standing(&self, is_paused: bool, now: u64) -> Standing {
        Standing { id: self.info.id, scores: self.scores(), clock_ms: self.timed.clock.time(now), is_paused }
    }

    /// The match as it stands, for one of its players or else for a spectator.
    pub fn start(&self, you: Option<Side>, paused_ms: Option<u32>, spectators: u32, now: u64) -> Start {
        let setup = self.info.setup;
        let seat = |side: Side| {
            let player = self.contestants[side].identity.player(Some(setup.game));
            Seat::new(player, self.lanes()[side].view())
        };
        Start {
            id: self.info.id,
            game: setup.game,
            mode: setup.mode,
            you,
            starts_in_ms: self.timed.clock.countdown_ms(now),
            sides: Sides::from_fn(seat),
            clock_ms: self.timed.clock.time(now),
            server_ms: now,
            paused_ms,
            rated: self.info.rated,
            tally: self.info.tally,
            spectators,
            seed: you.map(|_| setup.seed),
            snapshot: you.map(|side| self.lanes()[side].clone()),
        }
    }

    pub fn versus_replay(&self, outcome: Outcome) -> VersusReplay {
        let names = self.contestants.map(|contestant| contestant.identity.name.clone());
        VersusReplay::new(self.info.id, self.info.played_at, names, self.timed.game(), outcome)
    }

    pub fn replay(&self, outcome: Outcome) -> Replay {
        Replay::Versus(self.versus_replay(outcome))
    }

    /// As it is announced when nothing is stored.
    pub fn end(&self, Outcome { winner, reason }: Outcome) -> End {
        let tally = Sides::from_fn(|side| self.info.tally[side] + u32::from(winner == Some(side)));
        End { id: self.info.id, winner, reason, scores: self.scores(), tally, ratings: None, unsaved: false }
    }

    pub fn result(&self, room: RoomId, policy: Policy, outcome: Outcome) -> MatchResult {
        MatchResult {
            room,
            id: self.info.id,
            replay: self.replay(outcome),
            accounts: self.contestants.map(|contestant| contestant.identity.account),
            rated: self.info.rated && !outcome.reason.is_abort(),
            private: !policy.listed,
            tournament: TournamentResult::of(&self.opening(policy), outcome, self.never_moved()),
        }
    }

    pub fn log_result(&self, outcome: Outcome) {
        let names = Sides::from_fn(|side| &*self.contestants[side].identity.name);
        let (result, [first, second]) = (outcome.describe(names), names.0);
        let (game, mode) = (self.info.setup.game.key(), self.info.setup.mode.key());
        tracing::info!(id = %self.info.id, game, mode, first, second, result, "match ended");
    }

    pub fn journal_entry(&mut self, whole: bool, policy: Policy, left: Sides<bool>) -> JournalEntry {
        let progress = Progress { reached: self.lanes().iter().map(Lane::clock).collect(), left: left.0[..].into() };
        let opening = || Opening { policy, info: self.info, contestants: self.contestants.0.to_vec() };
        self.journaled.entry(self.info.id, whole, opening, self.timed.game().log().bytes(), progress)
    }
}
