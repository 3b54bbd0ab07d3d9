//! One duel on the server's clock: its moves, its timers and its built-in bots.

use tileduel_shared::bots::Bot;
use tileduel_shared::replay::Log;
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Move, Side, Sides, Update};

use crate::events::{History, Occupant, Refusal};
use crate::rooms::match_clock::MatchClock;
use crate::rooms::mover::{Mover, check_move};

/// What became of a move that was not refused.
pub(super) enum Played {
    /// It went to the match, whose updates answer it.
    Applied,
    /// It came while nobody may move. Both players get this update.
    Skipped(Update),
    /// Its `seq` has been answered before. Only its sender gets this update.
    Repeated(Update),
}

pub(super) struct TimedMatch {
    game: Match,
    pub clock: MatchClock,
    movers: Sides<Mover>,
}

impl TimedMatch {
    /// Its clock stands still until [`TimedMatch::start`].
    pub fn new(setup: Setup, history: Option<&History>) -> TimedMatch {
        let game = match history {
            Some(History { log, progress, .. }) => {
                let log = Log::try_from(log.clone()).expect("the journal gives only whole logs");
                Match::replay(setup, &log, Sides::from_fn(|side| progress.reached[side as usize]), &mut Vec::new())
            }
            None => Match::new(setup),
        };
        TimedMatch { clock: stopped_clock(&game), game, movers: Sides::default() }
    }

    pub fn game(&self) -> &Match {
        &self.game
    }

    /// Begins the countdown.
    pub fn start(&mut self, occupants: Sides<Occupant>, now: u64) {
        self.clock.start(now);
        for side in Side::BOTH {
            self.movers[side].start(occupants[side], self.game.setup(), side as usize);
        }
    }

    pub fn stop(&mut self) {
        self.clock = stopped_clock(&self.game);
    }

    pub fn play(
        &mut self,
        side: Side,
        seq: u32,
        played: Move,
        claimed_at: Option<u32>,
        now: u64,
        updates: &mut Vec<Update>,
    ) -> Result<Played, Refusal> {
        if let Some(answer) = check_move(self.game.setup().game, &self.game.lanes()[side], seq, played)? {
            return Ok(Played::Repeated(answer));
        }
        if !self.clock.is_running(now) {
            return Ok(Played::Skipped(self.game.skip_move(side)));
        }
        let at = self.movers[side].time_of_move(claimed_at, self.clock.time(now));
        self.game.apply(side, at, Input::Move(played), updates);
        Ok(Played::Applied)
    }

    /// Takes an input at the present time, even if the clock stands still.
    pub fn apply(&mut self, side: Side, input: Input, now: u64, updates: &mut Vec<Update>) {
        self.game.apply(side, self.clock.time(now), input, updates);
    }

    /// The server's time at which a timer or a bot is next due.
    pub fn deadline(&self) -> Option<u64> {
        let due = |side| Some(self.movers[side].due(self.game.next_deadline(side)?));
        self.clock.reaches(Side::BOTH.into_iter().filter_map(due).min()?)
    }

    /// Fires the timers that no late move can still come before.
    pub fn advance(&mut self, now: u64, updates: &mut Vec<Update>) {
        if self.clock.is_running(now) {
            let time = self.clock.time(now);
            self.game.advance(self.movers.map(|mover| mover.settled_by(time)), updates);
        }
    }

    pub fn take_due_bot(&mut self, side: Side, now: u64) -> Option<(Box<Bot>, Update)> {
        if !self.clock.is_running(now) {
            return None;
        }
        self.movers[side].take_due_bot(&self.game.lanes()[side], self.clock.time(now))
    }

    pub fn return_bot(&mut self, side: Side, bot: Box<Bot>, now: u64) {
        self.movers[side].return_bot(bot, self.clock.time(now));
    }
}

fn stopped_clock(game: &Match) -> MatchClock {
    MatchClock::standing_at(game.lanes().iter().map(|lane| lane.clock()).max().unwrap_or(0))
}
