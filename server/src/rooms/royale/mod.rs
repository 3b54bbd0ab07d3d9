//! A Royale's room: up to 16 seats and one match, which no one player can hold up or abort.

mod audience;
mod timed_royale;

use std::collections::BTreeSet;

use tileduel_shared::protocol::{self, ErrorCode, ServerMessage};
use tileduel_shared::versus::royale::{Report, RoyaleOutcome};
use tileduel_shared::versus::{Input, Reason};
use tileduel_shared::{MatchId, Move, Sides};

use super::room::{Context, REPLAY_REQUESTS, RETURN_WITHIN_MS, Room, SAVE_CHECK_MS, SAVE_WITHIN_MS, no_replay};
use crate::events::{
    BotJob, Counted, Effect, Ending, GatewayToRoom, History, Job, JournalEntry, LobbyToRoom, MatchEnd, MatchResult,
    Opening, Outbox, PeerId, Refusal, RoomId, RoomReport, RoomToGateway, RoomToLobby, Saved, SeatState, Standing,
    StorageHealth,
};
use audience::Audience;
use timed_royale::TimedRoyale;

/// Once one player is back after a restart or a stall, the others are waited for this long. Then they count as down.
const OTHERS_WITHIN_MS: u64 = 15_000;

enum Phase {
    /// After a restart or a stall.
    Waiting {
        until: u64,
        missing: BTreeSet<usize>,
        is_anyone_back: bool,
    },
    /// A player's server is out of reach.
    Held {
        until: u64,
    },
    /// By the one player who is no built-in bot.
    Paused {
        until: u64,
    },
    Playing,
    /// The result is held back until it is safe in the database, or until `until`.
    Saving {
        outcome: RoyaleOutcome,
        until: u64,
    },
    Over {
        outcome: RoyaleOutcome,
        unsaved: bool,
    },
}

pub(super) struct RoyaleRoom {
    id: RoomId,
    timed: TimedRoyale,
    audience: Audience,
    /// Each player who has gone for good.
    left: Vec<bool>,
    /// For how long its player has paused it.
    paused_ms: u64,
    /// It ends as soon as only built-in bots are in it.
    is_called_off: bool,
    /// Those who wait for the replay.
    replay_requests: Vec<PeerId>,
    phase: Phase,
}

impl Room for RoyaleRoom {
    fn match_id(&self) -> MatchId {
        self.timed.opening.info.id
    }

    fn is_live(&self) -> bool {
        !matches!(self.phase, Phase::Saving { .. } | Phase::Over { .. })
    }

    fn start(&mut self, context: &mut Context) {
        match std::mem::replace(&mut self.phase, Phase::Playing) {
            Phase::Waiting { missing, is_anyone_back: true, .. } => {
                for side in missing {
                    self.timed.apply(side, Input::Away, context.out.now);
                }
            }
            Phase::Paused { until } => self.paused_ms = context.paused_in_all(until),
            _ => {}
        }
        self.timed.start(context.out.now);
        self.introduce_to_all(context.out);
        self.publish(context);
    }

    fn resume(&mut self, context: &mut Context) {
        // A seat may have yielded to a newer match.
        for side in self.timed.sides().filter(|&side| self.left[side]) {
            self.timed.apply(side, Input::Leave, context.out.now);
        }
        self.publish(context);
    }

    fn resume_at_end(&mut self, ending: Ending, context: &mut Context) {
        let Ending::Royale { places, reason } = ending else { return self.end_by_fault(context) };
        self.fix_result(RoyaleOutcome { places, reason }, context.out);
        self.announce(false, context.out);
    }

    fn on_stall(&mut self, since: u64, context: &mut Context) {
        match &mut self.phase {
            Phase::Waiting { until, .. }
            | Phase::Held { until }
            | Phase::Paused { until }
            | Phase::Saving { until, .. } => *until += context.out.now - since,
            Phase::Over { .. } => {}
            Phase::Playing => {
                self.timed.clock.pause(since);
                self.call_the_roll(context);
            }
        }
    }

    fn players_in(&self) -> Vec<Option<PeerId>> {
        let sides = self.timed.people().filter(|&side| self.is_live() && self.timed.is_in(side));
        sides.map(|side| self.audience.peer(side)).collect()
    }

    fn hold(&mut self, context: &mut Context) {
        let was_playing = matches!(self.phase, Phase::Playing);
        if self.is_live() && !matches!(self.phase, Phase::Paused { .. }) {
            self.timed.clock.pause(context.out.now);
            self.phase = Phase::Held { until: context.out.now + RETURN_WITHIN_MS };
        }
        if was_playing {
            self.introduce_to_all(context.out);
        }
    }

    fn release(&mut self, context: &mut Context) {
        if matches!(self.phase, Phase::Held { .. }) {
            self.call_the_roll(context);
        }
    }

    fn report(&self, out: &mut Outbox) -> RoomReport {
        let mut report =
            RoomReport { room: self.id, opening: self.timed.opening.clone(), left: self.left.clone(), end: None };
        match &self.phase {
            Phase::Saving { .. } => out.room_to_lobby(self.id, RoomToLobby::Decided { aborted_by: None }),
            Phase::Over { outcome, unsaved } => report.end = Some(MatchEnd::Royale(self.timed.end(outcome, *unsaved))),
            _ => {}
        }
        report
    }

    fn on_gateway(&mut self, command: GatewayToRoom, context: &mut Context) {
        let (peer, about, outcome) = match command {
            GatewayToRoom::Connect { peer, seat, knows_result, .. } => {
                return self.connect(peer, seat.index(), knows_result, context);
            }
            GatewayToRoom::Disconnect(peer) => return self.disconnect(peer, context),
            GatewayToRoom::Away(peer) => return self.on_link_changed(peer, false, context),
            GatewayToRoom::Back(peer) => return self.on_link_changed(peer, true, context),
            GatewayToRoom::IntroducePlayer(peer) => return self.introduce(peer, context.out),
            GatewayToRoom::IntroduceSpectator(peer) => return self.introduce_to_spectator(peer, context.out),
            GatewayToRoom::Spectators(_, count) => return self.audience.spectators.set(count),
            GatewayToRoom::Resume(_) => return self.end_pause(context),
            GatewayToRoom::Pause(peer) => (peer, "pause", self.pause(context)),
            GatewayToRoom::Play { peer, seq, played, at } => (peer, "play", self.play(peer, seq, played, at, context)),
            GatewayToRoom::Resign(peer) => (peer, "resign", self.resign(peer, context)),
            GatewayToRoom::Abort(peer) => (peer, "abort", refuse("one player cannot abort a Royale, only resign")),
            GatewayToRoom::OfferRematch(peer) => (peer, "rematch", refuse("a Royale has no rematch")),
        };
        if let Err(refusal) = outcome {
            context.out.room_to_gateway(self.id, RoomToGateway::Reply(peer, refusal.about(about)));
        }
    }

    fn on_lobby(&mut self, command: LobbyToRoom, context: &mut Context) {
        match command {
            LobbyToRoom::ReleaseSeat(seat) => {
                self.audience.set_peer(seat.index(), None);
                self.left[seat.index()] = true;
                self.give_up(seat.index(), context);
            }
            LobbyToRoom::Chat { from, text, is_player: true, spared, .. } => {
                let message = ServerMessage::Chat { from, text, audience: protocol::Audience::Match };
                self.audience.tell_all(message, spared, context.out);
            }
            LobbyToRoom::Chat { from, text, spared, .. } => {
                let message = ServerMessage::Chat { from, text, audience: protocol::Audience::Spectators };
                self.audience.tell_spectators(message, spared, context.out);
            }
            // A player who has left, and lost their link, learns the result from the replay. They may ask before there is one.
            LobbyToRoom::SendReplay(peer, _) if self.may_hold_replay_request() => self.replay_requests.push(peer),
            LobbyToRoom::SendReplay(peer, _) => self.send_replay(peer, context.out),
            LobbyToRoom::Rename(change) => {
                change.apply_to_contestants(&mut self.timed.opening.contestants);
                if self.is_live() {
                    self.introduce_to_all(context.out);
                }
            }
            LobbyToRoom::CallOff => {
                self.is_called_off = true;
                self.publish(context);
            }
            _ => {}
        }
    }

    fn on_bot(&mut self, job: BotJob, context: &mut Context) {
        self.timed.on_bot(job, context.out.now);
        self.publish(context);
    }

    fn on_saved(&mut self, saved: Saved, context: &mut Context) {
        if let Phase::Over { unsaved, .. } = &mut self.phase {
            *unsaved = false;
            self.audience.tell_all(ServerMessage::Saved { id: saved.id, ratings: None }, Vec::new(), context.out);
        }
        self.announce(false, context.out);
        context.out.room_to_lobby(self.id, RoomToLobby::Saved(saved, [None; 2]));
    }

    fn deadline(&self) -> Option<u64> {
        let own = match self.phase {
            Phase::Waiting { until, .. }
            | Phase::Held { until }
            | Phase::Paused { until }
            | Phase::Saving { until, .. } => Some(until),
            Phase::Playing => self.timed.deadline(),
            Phase::Over { .. } => None,
        };
        [own, self.audience.deadline()].into_iter().flatten().min()
    }

    fn tick(&mut self, context: &mut Context) {
        let now = context.out.now;
        match self.phase {
            Phase::Waiting { until, is_anyone_back: false, .. } | Phase::Held { until } if until <= now => {
                self.cut_short(Reason::Interrupted, context)
            }
            Phase::Waiting { until, .. } | Phase::Paused { until } if until <= now => self.start(context),
            Phase::Saving { until, .. } if until <= now => self.announce_unsaved(context),
            Phase::Playing => {
                let jobs = self.timed.advance(self.id, now);
                context.out.effects.extend(jobs.into_iter().map(|job| Effect::Think(Box::new(job))));
                self.publish(context);
            }
            _ => {}
        }
        self.audience.tick(context.out);
    }

    fn end_by_fault(&mut self, context: &mut Context) {
        self.timed.reports.clear();
        self.cut_short(Reason::Fault, context);
    }

    fn announce_unsaved(&mut self, context: &mut Context) {
        let Phase::Saving { until, .. } = &mut self.phase else { return };
        *until = context.out.now + SAVE_CHECK_MS;
        if context.promise_result(self.match_id()) {
            self.announce(true, context.out);
        }
    }

    fn standing(&self, now: u64) -> Option<Standing> {
        let (clock_ms, is_paused) = (self.timed.clock.time(now), matches!(self.phase, Phase::Paused { .. }));
        self.is_live().then(|| Standing { id: self.match_id(), scores: Sides::default(), clock_ms, is_paused })
    }

    fn journal_entry(&mut self, whole: bool) -> Option<JournalEntry> {
        let is_kept = self.is_live() && self.timed.opening.policy.journaled;
        is_kept.then(|| self.timed.journal_entry(whole, &self.left))
    }
}

impl RoyaleRoom {
    pub fn new(id: RoomId, opening: Opening, history: Option<&History>, now: u64) -> RoyaleRoom {
        let sides = opening.contestants.len();
        let timed = TimedRoyale::new(opening, history);
        RoyaleRoom {
            id,
            audience: Audience::new(id, sides),
            left: history.map_or(vec![false; sides], |history| history.progress.left.to_vec()),
            paused_ms: 0,
            is_called_off: false,
            replay_requests: Vec::new(),
            phase: waiting_for(timed.people(), now),
            timed,
        }
    }

    /// The clock stands still, and goes on once the players have shown that they are there.
    fn call_the_roll(&mut self, context: &mut Context) {
        // A player who was down before is not waited for, or it would save them from losing.
        let was_up = |&side: &usize| self.timed.game().lanes()[side].view().status.away_until.is_none();
        self.phase = waiting_for(self.timed.people().filter(was_up), context.out.now);
        self.introduce_to_all(context.out);
        for peer in self.audience.players() {
            context.out.room_to_gateway(self.id, RoomToGateway::RollCall(peer));
        }
        self.publish(context);
    }

    fn connect(&mut self, peer: PeerId, side: usize, knows_result: bool, context: &mut Context) {
        if self.left[side] {
            return;
        }
        // The seat is empty while the timers catch up, so the player hears nothing before `royale`.
        self.audience.set_peer(side, None);
        self.set_link(side, true, context);
        self.audience.set_peer(side, Some(peer));
        if !knows_result || self.is_live() {
            self.introduce(peer, context.out);
        }
        self.report_seats(context.out);
    }

    fn disconnect(&mut self, peer: PeerId, context: &mut Context) {
        if let Some(side) = self.audience.side_of(peer) {
            self.audience.set_peer(side, None);
            // Nobody keeps bots waiting by leaving.
            self.end_pause(context);
            self.set_link(side, false, context);
        }
    }

    fn on_link_changed(&mut self, peer: PeerId, is_up: bool, context: &mut Context) {
        if let Some(side) = self.audience.side_of(peer) {
            self.set_link(side, is_up, context);
        }
    }

    fn set_link(&mut self, side: usize, is_up: bool, context: &mut Context) {
        let now = context.out.now;
        match &mut self.phase {
            Phase::Waiting { until, missing, is_anyone_back } if is_up => {
                missing.remove(&side);
                *is_anyone_back = true;
                *until = (*until).min(now + OTHERS_WITHIN_MS);
                self.timed.apply(side, Input::Back, now);
            }
            Phase::Waiting { missing, .. } => {
                missing.insert(side);
            }
            Phase::Held { .. } if !is_up => {}
            Phase::Held { .. } | Phase::Paused { .. } | Phase::Playing => {
                self.timed.apply(side, if is_up { Input::Back } else { Input::Away }, now)
            }
            Phase::Saving { .. } | Phase::Over { .. } => {}
        }
        self.publish(context);
    }

    fn pause(&mut self, context: &mut Context) -> Result<(), Refusal> {
        if self.timed.people().count() > 1 {
            return refuse("only a match against built-in bots can be paused");
        }
        // The request may have crossed the result, or another pause.
        if matches!(self.phase, Phase::Playing) {
            self.phase = Phase::Paused { until: context.end_of_pause(self.paused_ms)? };
            self.timed.clock.pause(context.out.now);
            self.introduce_to_all(context.out);
        }
        Ok(())
    }

    fn end_pause(&mut self, context: &mut Context) {
        if matches!(self.phase, Phase::Paused { .. }) {
            self.start(context);
        }
    }

    fn play(
        &mut self,
        peer: PeerId,
        seq: u32,
        played: Move,
        at: Option<u32>,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        // A move can arrive after its seat was released.
        let Some(side) = self.audience.side_of(peer) else { return Ok(()) };
        if let Some(answer) = self.timed.play(side, seq, played, at, context.out.now)? {
            self.audience.tell_player(side, ServerMessage::RoyaleUpdate(self.timed.update(side, answer)), context.out);
        }
        self.publish(context);
        Ok(())
    }

    fn resign(&mut self, peer: PeerId, context: &mut Context) -> Result<(), Refusal> {
        if !self.is_live() {
            return refuse("the match has ended");
        }
        if let Some(side) = self.audience.side_of(peer) {
            self.give_up(side, context);
        }
        Ok(())
    }

    fn give_up(&mut self, side: usize, context: &mut Context) {
        if self.is_live() {
            self.timed.apply(side, Input::Leave, context.out.now);
            self.publish(context);
            self.end_pause(context);
        }
    }

    /// Sends what the match has just reported, and ends it or goes on with it if that is due.
    fn publish(&mut self, context: &mut Context) {
        let out = &mut *context.out;
        for report in std::mem::take(&mut self.timed.reports) {
            match report {
                Report::Update(side, update) => self.audience.show(self.timed.update(side, update), out),
                Report::Attack(attack) => {
                    self.audience.tell_player(attack.to.into(), ServerMessage::RoyaleAttack(attack), out)
                }
                Report::Exit(side, exit) => {
                    self.audience.report_seat(side, SeatState::Finished, out);
                    self.audience.catch_up_on(side, out);
                    self.audience.tell_all(ServerMessage::RoyaleExit { side: side as u8, exit }, Vec::new(), out);
                }
            }
        }
        if let Some(outcome) = self.timed.game().outcome() {
            self.decide(outcome.clone(), context);
        } else if self.timed.people().all(|side| self.left[side] || (self.is_called_off && !self.timed.is_in(side))) {
            self.cut_short(Reason::Resigned, context);
        } else if matches!(&self.phase, Phase::Waiting { missing, .. } if !missing.iter().any(|&side| self.timed.is_in(side)))
        {
            self.start(context);
        }
    }

    fn cut_short(&mut self, reason: Reason, context: &mut Context) {
        self.decide(self.timed.game().cut_short(reason), context);
    }

    /// Fixes the result. Only the first call counts, so a match has exactly one.
    fn decide(&mut self, outcome: RoyaleOutcome, context: &mut Context) {
        if !self.is_live() {
            return;
        }
        let out = &mut *context.out;
        let Opening { policy, info, .. } = self.timed.opening;
        let replay = self.timed.replay(&outcome);
        let (game, mode) = (info.setup.game.key(), info.setup.mode.key());
        let placed = outcome.places.iter().zip(&self.timed.opening.contestants);
        let places =
            Vec::from_iter(placed.map(|(place, player)| format!("{} {place}", player.identity.name))).join(", ");
        tracing::info!(id = %info.id, game, mode, places, "Royale ended");
        self.fix_result(outcome, out);
        out.count(Counted::MatchEnded(info.setup.game));
        if context.storage == StorageHealth::Absent || !policy.journaled {
            return self.announce(false, out);
        }
        let (accounts, private) = (Sides::default(), !policy.listed);
        out.store(Job::Record(Box::new(MatchResult {
            room: self.id,
            id: info.id,
            replay,
            accounts,
            rated: false,
            private,
            tournament: None,
        })));
        if context.storage == StorageHealth::Failing {
            self.announce_unsaved(context);
        }
    }

    fn fix_result(&mut self, outcome: RoyaleOutcome, out: &mut Outbox) {
        self.timed.stop();
        self.phase = Phase::Saving { outcome, until: out.now + SAVE_WITHIN_MS };
        self.report_seats(out);
        out.room_to_lobby(self.id, RoomToLobby::Decided { aborted_by: None });
    }

    fn announce(&mut self, unsaved: bool, out: &mut Outbox) {
        let Phase::Saving { outcome, .. } = &self.phase else { return };
        let end = self.timed.end(outcome, unsaved);
        self.phase = Phase::Over { outcome: outcome.clone(), unsaved };
        self.audience.catch_up(out);
        self.audience.tell_all(ServerMessage::RoyaleEnd(end.clone()), Vec::new(), out);
        self.report_seats(out);
        for peer in std::mem::take(&mut self.replay_requests) {
            self.send_replay(peer, out);
        }
        out.room_to_lobby(self.id, RoomToLobby::Ended(MatchEnd::Royale(end)));
    }

    fn may_hold_replay_request(&self) -> bool {
        let is_ending = matches!(self.phase, Phase::Saving { .. }) || (self.is_live() && self.left.contains(&true));
        is_ending && self.replay_requests.len() < REPLAY_REQUESTS
    }

    fn send_replay(&self, peer: PeerId, out: &mut Outbox) {
        let id = self.match_id();
        let message = match &self.phase {
            Phase::Over { outcome, .. } => ServerMessage::Replay { id, file: self.timed.replay(outcome).to_bytes() },
            _ => no_replay(id).about("replay"),
        };
        out.room_to_gateway(self.id, RoomToGateway::Reply(peer, message));
    }

    fn report_seats(&mut self, out: &mut Outbox) {
        for side in self.timed.sides() {
            let state = match self.phase {
                Phase::Over { .. } => SeatState::Told,
                _ if self.is_live() && self.timed.is_in(side) => SeatState::Playing,
                _ => SeatState::Finished,
            };
            self.audience.report_seat(side, state, out);
        }
    }

    fn introduce(&self, peer: PeerId, out: &mut Outbox) {
        let Some(side) = self.audience.side_of(peer) else { return };
        for message in self.introduction(Some(side), out.now) {
            self.audience.tell_player(side, message, out);
        }
    }

    fn introduce_to_spectator(&self, peer: PeerId, out: &mut Outbox) {
        for message in self.introduction(None, out.now) {
            out.room_to_gateway(self.id, RoomToGateway::Introduction(peer, message));
        }
    }

    fn introduce_to_all(&self, out: &mut Outbox) {
        for peer in self.audience.players() {
            self.introduce(peer, out);
        }
        for message in self.introduction(None, out.now) {
            self.audience.tell_spectators(message, Vec::new(), out);
        }
    }

    /// The match as it stands, and that it is held or how it has ended.
    fn introduction(&self, you: Option<usize>, now: u64) -> Vec<ServerMessage> {
        let mut messages = vec![self.start_message(you, now)];
        match &self.phase {
            Phase::Held { .. } => messages.push(ServerMessage::Held { is_held: true }),
            Phase::Over { outcome, unsaved } => {
                messages.push(ServerMessage::RoyaleEnd(self.timed.end(outcome, *unsaved)))
            }
            _ => {}
        }
        messages
    }

    fn start_message(&self, you: Option<usize>, now: u64) -> ServerMessage {
        let paused_ms = match self.phase {
            Phase::Waiting { until, .. } | Phase::Held { until } | Phase::Paused { until } => {
                Some(u32::try_from(until.saturating_sub(now)).unwrap_or(u32::MAX))
            }
            _ => None,
        };
        ServerMessage::Royale(Box::new(self.timed.start_message(you, paused_ms, self.audience.spectators.get(), now)))
    }
}

fn waiting_for(sides: impl Iterator<Item = usize>, now: u64) -> Phase {
    Phase::Waiting { until: now + RETURN_WITHIN_MS, missing: sides.collect(), is_anyone_back: false }
}

fn refuse(cause: &str) -> Result<(), Refusal> {
    Err(Refusal::new(ErrorCode::OutOfPlace, cause))
}
