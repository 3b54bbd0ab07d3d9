//! One Royale as a client knows it, as a player or as a spectator.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{Exit, RoyaleEnd, RoyaleStart, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::royale::{FEWEST_PLAYERS, MOST_PLAYERS, Report};
use tileduel_shared::{Side, Update};

use super::duel::first_view;
use super::event::Heard;
use super::timeline::{Timeline, Timing};

#[derive(Debug)]
pub struct Royale {
    /// Its `exits` are kept up to date.
    pub start: RoyaleStart,
    pub timeline: Timeline,
    /// The server's latest word on each side.
    pub confirmed: Vec<Update>,
    pub end: Option<RoyaleEnd>,
    /// A result that came on a new link, and waits for the replay to give the last boards.
    late_end: Option<RoyaleEnd>,
    pub replay: Option<Replay>,
    /// What to show next, besides the player's own board.
    reports: Vec<Report>,
}

impl Royale {
    /// `None` if its lists do not fit together.
    pub(super) fn new(mut start: RoyaleStart, offset: Option<i64>, now: u64) -> Option<Royale> {
        let RoyaleStart { game, mode, you, server_ms, starts_in_ms, clock_ms, paused_ms, .. } = start;
        let sides = start.sides.len();
        let fits = start.exits.0.len() == sides && you.is_none_or(|you| usize::from(you) < sides);
        if !fits || !(FEWEST_PLAYERS..=MOST_PLAYERS).contains(&sides) {
            return None;
        }
        let timing = Timing { server_ms, starts_in_ms, clock_ms, paused_ms, limit: start.exits.time_limit(mode) };
        let own = start.snapshot.take().filter(|lane| you.is_some() && !lane.is_done());
        Some(Royale {
            timeline: Timeline::new(game, timing, own, offset, now),
            confirmed: start.sides.iter().map(|seat| first_view(seat, Side::First, game, mode)).collect(),
            end: None,
            late_end: None,
            replay: None,
            reports: Vec::new(),
            start,
        })
    }

    pub fn you(&self) -> Option<usize> {
        self.start.you.map(usize::from)
    }

    pub fn is_over(&self) -> bool {
        self.timeline.is_over
    }

    /// Whether leaving now would give up a match.
    pub fn is_at_stake(&self) -> bool {
        !self.is_over() && self.you().is_some_and(|you| self.start.exits.of(you).is_none())
    }

    /// Whether it goes on with nobody in it but built-in bots.
    pub fn is_left_to_bots(&self) -> bool {
        let mut seats = self.start.sides.iter().zip(&self.start.exits.0);
        !self.is_over() && seats.all(|(seat, exit)| exit.is_some() || Level::of_bot(&seat.name).is_some())
    }

    /// The level of the built-in bots, if the player is up against nobody else.
    pub fn opponent_level(&self) -> Option<Level> {
        let you = self.you()?;
        let mut levels = (0..self.confirmed.len())
            .filter(|&side| side != you)
            .map(|side| Level::of_bot(&self.start.sides[side].name));
        let first = levels.next()??;
        levels.all(|level| level == Some(first)).then_some(first)
    }

    /// A side as the screen should show it.
    pub fn view(&self, side: usize) -> Update {
        match self.timeline.lane() {
            Some(lane) if self.you() == Some(side) => lane.view(),
            _ => self.confirmed[side].clone(),
        }
    }

    pub(super) fn take_reports(&mut self) -> Vec<Report> {
        let you = self.you().unwrap_or_default();
        let mut reports = std::mem::take(&mut self.reports);
        reports.extend(self.timeline.changes.drain(..).map(|update| Report::Update(you, update)));
        reports
    }

    pub(super) fn hear(&mut self, message: ServerMessage, awaits_replay: bool) -> Heard {
        let sides = self.confirmed.len();
        match message {
            ServerMessage::RoyaleUpdate(update) if usize::from(update.side) < sides => {
                return self.update(update.side.into(), update.into_update());
            }
            ServerMessage::RoyaleAttack(attack) if self.start.you == Some(attack.to) => {
                self.reports.push(Report::Attack(attack));
                self.timeline.learn(|lane| lane.expect_attack(attack.amount, attack.arrives_at));
            }
            ServerMessage::RoyaleExit { side, exit } if usize::from(side) < sides => self.note_exit(side.into(), exit),
            ServerMessage::RoyaleEnd(end) if end.id == self.start.id && awaits_replay => self.late_end = Some(*end),
            ServerMessage::RoyaleEnd(end) if end.id == self.start.id => return self.finish(*end),
            ServerMessage::RoyaleLeft if self.you().is_some() => return Heard::Unseated,
            ServerMessage::Saved { id, .. } if id == self.start.id => {
                if let Some(end) = self.end.as_mut().or(self.late_end.as_mut()) {
                    end.unsaved = false;
                }
            }
            ServerMessage::Spectators { count } => self.start.spectators = count,
            _ => {}
        }
        Heard::Nothing
    }

    fn update(&mut self, side: usize, update: Update) -> Heard {
        self.confirmed[side] = update.clone();
        if self.you() != Some(side) {
            self.reports.push(Report::Update(side, update));
        } else if !self.timeline.confirm(&update) {
            return Heard::Disagreement;
        }
        Heard::Nothing
    }

    fn note_exit(&mut self, side: usize, exit: Exit) {
        self.start.exits.0[side] = Some(exit);
        self.reports.push(Report::Exit(side, exit));
        if self.you() == Some(side) {
            self.stop_predicting();
        }
        self.timeline.set_limit(self.start.exits.time_limit(self.start.mode));
    }

    fn finish(&mut self, end: RoyaleEnd) -> Heard {
        if [end.places.len(), end.scores.len(), end.exits.0.len()] != [self.confirmed.len(); 3] {
            return Heard::Nothing;
        }
        self.stop_predicting();
        self.timeline.is_over = true;
        self.start.exits = end.exits.clone();
        self.end = Some(end);
        Heard::End
    }

    /// Learns the result and the last boards from the replay, if there is one, after missing the end.
    pub(super) fn finish_unseen(&mut self) {
        self.timeline.is_over = true;
        if let Some(end) = self.late_end.take() {
            self.finish(end);
        }
        let Some(Replay::Royale(replay)) = &self.replay else { return };
        let Ok((game, _)) = replay.play() else { return };
        let (places, scores, exits) = (replay.places.clone(), replay.scores.clone(), game.exits().clone());
        let end = RoyaleEnd { id: replay.id, places, reason: replay.reason, scores, exits, unsaved: false };
        let end = self.end.take().unwrap_or(end);
        if self.finish(end) == Heard::End {
            for (side, lane) in game.lanes().iter().enumerate() {
                self.update(side, lane.view());
            }
        }
    }

    pub(super) fn stop_predicting(&mut self) {
        if let Some(you) = self.you() {
            self.timeline.stop_predicting(&self.confirmed[you]);
        }
    }
}
