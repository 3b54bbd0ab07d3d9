//! Whoever makes one side's moves: a player, whose moves may come late, or a built-in bot.

use tileduel_shared::bots::Bot;
use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::versus::rules::LAG_ALLOWANCE;
use tileduel_shared::versus::{Lane, Setup};
use tileduel_shared::{Game, Move, Update};

use crate::events::{Occupant, Refusal};

#[derive(Default)]
pub(super) struct Mover {
    /// How far the side's timeline may trail the clock.
    allowance: u32,
    /// A built-in bot and the match time of its next move, unless it is away thinking.
    bot: Option<(Box<Bot>, u32)>,
}

impl Mover {
    /// The match starts, or goes on.
    pub fn start(&mut self, occupant: Occupant, setup: Setup, side: usize) {
        match occupant {
            Occupant::Remote(_) => self.allowance = LAG_ALLOWANCE,
            // A pause does not make a bot begin its think again.
            Occupant::BuiltIn(_) if self.bot.is_some() => {}
            Occupant::BuiltIn(level) => {
                // A seed of its own, so that the bot's dice tell it nothing about the coming tiles.
                let seed = setup.seed.rotate_left(23) ^ (0xb07 + side as u64);
                // Nor does a restart: its think counts from the start, as the limit on a first move does.
                self.return_bot(Box::new(Bot::new(setup.game, setup.mode, level, seed)), 0);
            }
        }
    }

    /// The time at which a player's move counts, when it arrives at `time`.
    pub fn time_of_move(&mut self, claimed_at: Option<u32>, time: u32) -> u32 {
        self.allowance = if claimed_at.is_some() { LAG_ALLOWANCE } else { 0 };
        claimed_at.unwrap_or(time).clamp(time.saturating_sub(LAG_ALLOWANCE), time)
    }

    /// The time before which no late move can still come.
    pub fn settled_by(&self, time: u32) -> u32 {
        time.saturating_sub(self.allowance)
    }

    /// The match time at which the side's next timer or its bot is due.
    pub fn due(&self, timer: u32) -> u32 {
        let timer = timer + self.allowance;
        self.bot.as_ref().map_or(timer, |&(_, move_at)| timer.min(move_at))
    }

    /// Gives up the bot, with what it sees, if it is time for it to think.
    pub fn take_due_bot(&mut self, lane: &Lane, time: u32) -> Option<(Box<Bot>, Update)> {
        let (bot, _) = self.bot.take_if(|(_, move_at)| *move_at <= time && !lane.is_done())?;
        let view = lane.view();
        if view.locked_ms > 0 {
            self.bot = Some((bot, time + view.locked_ms));
            return None;
        }
        Some((bot, view))
    }

    pub fn return_bot(&mut self, mut bot: Box<Bot>, time: u32) {
        let move_at = time + bot.pause_ms();
        self.bot = Some((bot, move_at));
    }
}

/// Refuses a move that is out of turn or of another game. Gives the answer to one that has been answered before.
pub(super) fn check_move(game: Game, lane: &Lane, seq: u32, played: Move) -> Result<Option<Update>, Refusal> {
    if let Err(cause) = game.check(played) {
        return Err(Refusal::new(ErrorCode::BadMove, cause.to_string()));
    }
    let next = lane.seq() + 1;
    if seq > next || seq == 0 {
        return Err(Refusal::new(ErrorCode::SeqGap, format!("the next seq is {next}, not {seq}")));
    }
    Ok((seq < next).then(|| Update { seq, ..lane.view() }))
}
