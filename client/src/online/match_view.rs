//! The match in view, whichever kind it is.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{Seat, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, MatchId, Mode, Name};

use super::event::Heard;
use super::{Duel, Royale, SessionEvent, Timeline};

#[derive(Debug)]
pub enum MatchView {
    Duel(Box<Duel>),
    Royale(Box<Royale>),
}

impl MatchView {
    pub fn duel(&self) -> Option<&Duel> {
        if let MatchView::Duel(duel) = self { Some(duel) } else { None }
    }

    pub fn royale(&self) -> Option<&Royale> {
        if let MatchView::Royale(royale) = self { Some(royale) } else { None }
    }

    pub fn id(&self) -> MatchId {
        match self {
            MatchView::Duel(duel) => duel.start.id,
            MatchView::Royale(royale) => royale.start.id,
        }
    }

    pub fn game_and_mode(&self) -> (Game, Mode) {
        match self {
            MatchView::Duel(duel) => (duel.start.game, duel.start.mode),
            MatchView::Royale(royale) => (royale.start.game, royale.start.mode),
        }
    }

    pub fn spectators(&self) -> u32 {
        match self {
            MatchView::Duel(duel) => duel.start.spectators,
            MatchView::Royale(royale) => royale.start.spectators,
        }
    }

    pub fn seats(&self) -> &[Seat] {
        match self {
            MatchView::Duel(duel) => &duel.start.sides.0,
            MatchView::Royale(royale) => &royale.start.sides,
        }
    }

    /// Those who play in it, without the built-in bots.
    pub fn people(&self) -> impl Iterator<Item = &Name> {
        self.seats().iter().filter(|seat| Level::of_bot(&seat.name).is_none()).map(|seat| &seat.name)
    }

    pub fn is_own(&self) -> bool {
        match self {
            MatchView::Duel(duel) => duel.start.you.is_some(),
            MatchView::Royale(royale) => royale.start.you.is_some(),
        }
    }

    /// Whether leaving now would give up a match.
    pub fn is_at_stake(&self) -> bool {
        match self {
            MatchView::Duel(duel) => duel.is_at_stake(),
            MatchView::Royale(royale) => royale.is_at_stake(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.timeline().is_over
    }

    /// Whether it ended out of our sight, and the server cannot say how.
    pub fn is_missed(&self) -> bool {
        match self {
            MatchView::Duel(duel) => duel.missed,
            MatchView::Royale(royale) => royale.is_over() && royale.end.is_none(),
        }
    }

    /// `None` unless the player has won it or lost it.
    pub fn has_won(&self) -> Option<bool> {
        match self {
            MatchView::Duel(duel) => Some(duel.end.as_ref()?.winner? == duel.start.you?),
            MatchView::Royale(royale) => {
                let end = royale.end.as_ref().filter(|end| !end.reason.is_abort())?;
                Some(end.places[royale.you()?] == 1)
            }
        }
    }

    /// Once it has a result: whether that counts, and whether it is saved.
    pub fn ending(&self) -> Option<Ending> {
        let (reason, unsaved) = match self {
            MatchView::Duel(duel) => duel.end.as_ref().map(|end| (end.reason, end.unsaved))?,
            MatchView::Royale(royale) => royale.end.as_ref().map(|end| (end.reason, end.unsaved))?,
        };
        Some(Ending { counts: !reason.is_abort(), unsaved })
    }

    /// The level of the built-in bots, if the player is up against nobody else.
    pub fn opponent_level(&self) -> Option<Level> {
        match self {
            MatchView::Duel(duel) => duel.opponent_level(),
            MatchView::Royale(royale) => royale.opponent_level(),
        }
    }

    pub fn replay(&self) -> Option<&Replay> {
        match self {
            MatchView::Duel(duel) => duel.replay.as_ref(),
            MatchView::Royale(royale) => royale.replay.as_ref(),
        }
    }

    pub fn timeline(&self) -> &Timeline {
        match self {
            MatchView::Duel(duel) => &duel.timeline,
            MatchView::Royale(royale) => &royale.timeline,
        }
    }

    pub(super) fn timeline_mut(&mut self) -> &mut Timeline {
        match self {
            MatchView::Duel(duel) => &mut duel.timeline,
            MatchView::Royale(royale) => &mut royale.timeline,
        }
    }

    /// Whether a message shows that our own messages are getting through. Others' moves and timers do not.
    pub(super) fn is_answered_by(&self, message: &ServerMessage) -> bool {
        use ServerMessage::*;
        match (self, message) {
            (MatchView::Duel(duel), Update(update)) => {
                duel.start.you == Some(update.side) && update.seq > duel.confirmed[update.side].seq
            }
            (MatchView::Royale(royale), RoyaleUpdate(update)) => {
                royale.start.you == Some(update.side) && update.seq > royale.confirmed[usize::from(update.side)].seq
            }
            (_, Chat { .. } | Spectators { .. } | Notice { .. } | RoyaleAttack(_) | RoyaleExit { .. }) => false,
            (_, Party(_) | Tournament(_) | Offered(_) | OfferEnded { .. }) => false,
            _ => true,
        }
    }

    pub(super) fn hear(&mut self, message: ServerMessage, awaits_replay: bool) -> Heard {
        match self {
            MatchView::Duel(duel) => duel.hear(message, awaits_replay),
            MatchView::Royale(royale) => royale.hear(message, awaits_replay),
        }
    }

    pub(super) fn take_changes(&mut self) -> Vec<SessionEvent> {
        match self {
            MatchView::Duel(duel) => duel.timeline.changes.drain(..).map(SessionEvent::Shown).collect(),
            MatchView::Royale(royale) => royale.take_reports().into_iter().map(SessionEvent::Reported).collect(),
        }
    }

    pub(super) fn set_replay(&mut self, replay: Option<Replay>) {
        match self {
            MatchView::Duel(duel) => duel.replay = replay,
            MatchView::Royale(royale) => royale.replay = replay,
        }
    }

    /// Ends a match that ended out of sight, with what is to be had of it.
    pub(super) fn finish_unseen(&mut self) {
        match self {
            MatchView::Duel(duel) => duel.finish_unseen(),
            MatchView::Royale(royale) => royale.finish_unseen(),
        }
    }

    pub(super) fn stop_predicting(&mut self) {
        match self {
            MatchView::Duel(duel) => duel.stop_predicting(),
            MatchView::Royale(royale) => royale.stop_predicting(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Ending {
    pub counts: bool,
    pub unsaved: bool,
}
