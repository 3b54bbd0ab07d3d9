//! One match on the server's clock: its countdown, the lag allowance, its timers and its built-in bots.

use tileduel_shared::bots::Bot;
use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::versus::{Input, Match, Setup, rules};
use tileduel_shared::{Move, Side, Sides, Update};

use crate::events::{History, Occupant, Refusal};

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
    /// The match time at which the clock last stood still.
    stood_at: u32,
    /// The server's time from which the clock runs.
    runs_from: Option<u64>,
    /// How far each side's timeline may trail the clock.
    allowance: Sides<u32>,
    /// Each built-in bot and the match time of its next move, unless it is away thinking.
    bots: Sides<Option<(Box<Bot>, u32)>>,
}

impl TimedMatch {
    /// Its clock stands still until [`TimedMatch::start`].
    pub fn new(setup: Setup, history: Option<&History>) -> TimedMatch {
        let game = match history {
            Some(history) => Match::replay(setup, &history.log, history.progress.reached, &mut Vec::new()),
            None => Match::new(setup),
        };
        let stood_at = latest_clock(&game);
        TimedMatch { game, stood_at, runs_from: None, allowance: Sides::default(), bots: Sides::default() }
    }

    pub fn game(&self) -> &Match {
        &self.game
    }

    /// Begins the countdown.
    pub fn start(&mut self, occupants: Sides<Occupant>, now: u64) {
        self.runs_from = Some(now + u64::from(rules::COUNTDOWN));
        let setup = self.game.setup();
        for side in Side::BOTH {
            match occupants[side] {
                Occupant::Remote(_) => self.allowance[side] = rules::LAG_ALLOWANCE,
                // A pause does not make a bot begin its think again.
                Occupant::BuiltIn(_) if self.bots[side].is_some() => {}
                Occupant::BuiltIn(level) => {
                    // A seed of its own, so that the bot's dice tell it nothing about the coming tiles.
                    let seed = setup.seed.rotate_left(23) ^ (0xb07 + side as u64);
                    let mut bot = Box::new(Bot::new(setup.game, setup.mode, level, seed));
                    let first_move = self.stood_at + bot.pause_ms();
                    self.bots[side] = Some((bot, first_move));
                }
            }
        }
    }

    /// Runs the clock again with no countdown.
    pub fn run_on(&mut self, now: u64) {
        self.runs_from = Some(now);
    }

    /// Stops the clock where it stood at the server's time `at`.
    pub fn pause(&mut self, at: u64) {
        self.stood_at = self.time(at);
        self.runs_from = None;
    }

    /// Takes an input while the clock stands still.
    pub fn apply_paused(&mut self, side: Side, input: Input, updates: &mut Vec<Update>) {
        self.game.apply(side, self.stood_at, input, updates);
    }

    pub fn stop(&mut self) {
        self.stood_at = latest_clock(&self.game);
        self.runs_from = None;
    }

    /// Match time.
    pub fn time(&self, now: u64) -> u32 {
        let run = self.runs_from.map_or(0, |from| now.saturating_sub(from));
        self.stood_at.saturating_add(u32::try_from(run).unwrap_or(u32::MAX))
    }

    pub fn countdown_ms(&self, now: u64) -> u32 {
        self.runs_from.map_or(0, |from| from.saturating_sub(now) as u32)
    }

    fn is_running(&self, now: u64) -> bool {
        self.runs_from.is_some_and(|from| from <= now)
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
        if let Err(cause) = self.game.setup().game.check(played) {
            return Err(Refusal::new(ErrorCode::BadMove, cause.to_string()));
        }
        let lane = &self.game.lanes()[side];
        let next = lane.seq() + 1;
        if seq > next || seq == 0 {
            return Err(Refusal::new(ErrorCode::SeqGap, format!("the next seq is {next}, not {seq}")));
        }
        if seq < next {
            return Ok(Played::Repeated(Update { seq, ..lane.view() }));
        }
        if !self.is_running(now) {
            return Ok(Played::Skipped(self.game.skip_move(side)));
        }
        let time = self.time(now);
        self.allowance[side] = if claimed_at.is_some() { rules::LAG_ALLOWANCE } else { 0 };
        let at = claimed_at.unwrap_or(time).clamp(time.saturating_sub(rules::LAG_ALLOWANCE), time);
        self.game.apply(side, at, Input::Move(played), updates);
        Ok(Played::Applied)
    }

    /// Takes an input at the present time, unless the match has not started or has stopped.
    pub fn apply_now(&mut self, side: Side, input: Input, now: u64, updates: &mut Vec<Update>) {
        if self.runs_from.is_some() {
            self.game.apply(side, self.time(now), input, updates);
        }
    }

    /// The server's time at which a timer or a bot is next due.
    pub fn deadline(&self) -> Option<u64> {
        let from = self.runs_from?;
        let due = Side::BOTH.into_iter().filter_map(|side| self.due(side)).min()?;
        Some(from + u64::from(due.saturating_sub(self.stood_at)))
    }

    fn due(&self, side: Side) -> Option<u32> {
        let timer = self.game.next_deadline(side)? + self.allowance[side];
        match self.bots[side] {
            Some((_, move_at)) => Some(timer.min(move_at)),
            None => Some(timer),
        }
    }

    /// Fires the timers that no late move can still come before.
    pub fn advance(&mut self, now: u64, updates: &mut Vec<Update>) {
        if self.is_running(now) {
            let time = self.time(now);
            self.game.advance(self.allowance.map(|&allowance| time.saturating_sub(allowance)), updates);
        }
    }

    /// Gives up a side's bot, with what it sees, if it is time for it to think.
    pub fn take_due_bot(&mut self, side: Side, now: u64) -> Option<(Box<Bot>, Update)> {
        let time = self.time(now);
        let lane = &self.game.lanes()[side];
        if !self.is_running(now) || lane.is_done() {
            return None;
        }
        let (bot, _) = self.bots[side].take_if(|(_, move_at)| *move_at <= time)?;
        let view = lane.view();
        if view.locked_ms > 0 {
            self.bots[side] = Some((bot, time + view.locked_ms));
            return None;
        }
        Some((bot, view))
    }

    pub fn return_bot(&mut self, side: Side, mut bot: Box<Bot>, now: u64) {
        let move_at = self.time(now) + bot.pause_ms();
        self.bots[side] = Some((bot, move_at));
    }
}

fn latest_clock(game: &Match) -> u32 {
    game.lanes().iter().map(|lane| lane.clock()).max().unwrap_or(0)
}
