//! A duel's room: two seats, and one match after another from its countdown to its announced result.

mod audience;
mod current_match;
mod pause;
mod seats;
mod timed_match;

use tileduel_shared::protocol::{self, End, ErrorCode, RatingChange, ServerMessage};
use tileduel_shared::versus::{Input, Outcome, Reason};
use tileduel_shared::{MatchId, Move, Name, Side, Sides, Text};

use super::room::{Context, Room, SAVE_CHECK_MS, SAVE_WITHIN_MS, no_replay};
use crate::events::{
    BotJob, Contestant, Counted, Effect, Ending, GatewayToRoom, History, Job, JournalEntry, LobbyToRoom, MatchEnd,
    Opening, Outbox, PeerId, Policy, Refusal, RoomId, RoomReport, RoomToGateway, RoomToLobby, Saved, Seat, SeatState,
    Standing, StorageHealth,
};
use crate::prefetch::Footprint;
use crate::rating::is_walkover;
use audience::Audience;
use current_match::CurrentMatch;
use pause::{Cause, Pause};
use seats::{RematchOffer, Seats};
use timed_match::Played;

enum Phase {
    Paused(Pause),
    Playing,
    /// The result is held back until it is safe in the database, or until `until`.
    Saving {
        outcome: Outcome,
        until: u64,
    },
    Over(End),
}

pub(super) struct DuelRoom {
    id: RoomId,
    policy: Policy,
    seats: Seats,
    audience: Audience,
    current: CurrentMatch,
    phase: Phase,
}

impl Room for DuelRoom {
    fn match_id(&self) -> MatchId {
        self.current.info.id
    }

    fn is_live(&self) -> bool {
        matches!(self.phase, Phase::Paused(_) | Phase::Playing)
    }

    fn start(&mut self, context: &mut Context) {
        self.phase = Phase::Playing;
        self.current.timed.start(self.current.contestants.map(|contestant| contestant.occupant), context.out.now);
        self.report_seats(context.out);
        self.drop_rematch_offers();
        self.introduce_to_all(context.out);
    }

    fn resume(&mut self, context: &mut Context) {
        match self.current.timed.game().outcome() {
            Some(outcome) => self.decide(outcome, context),
            None => self.start_if_ready(context),
        }
    }

    fn resume_at_end(&mut self, ending: Ending, context: &mut Context) {
        let Ending::Duel(outcome, ratings) = ending else { return self.end_by_fault(context) };
        self.drop_rematch_offers();
        self.fix_result(outcome, context.out);
        self.announce(ratings, false, context.out);
    }

    fn on_stall(&mut self, since: u64, context: &mut Context) {
        match &mut self.phase {
            Phase::Paused(Pause { until, .. }) | Phase::Saving { until, .. } => *until += context.out.now - since,
            Phase::Over(_) => {}
            Phase::Playing => {
                self.current.timed.clock.pause(since);
                self.call_the_roll(context);
            }
        }
    }

    fn players_in(&self) -> Vec<Option<PeerId>> {
        let is_open = self.is_live() && !self.current.is_given_up;
        let is_person = |side: Side| !self.current.contestants[side].is_built_in() && !self.seats.left[side];
        let sides =
            Side::BOTH.into_iter().filter(|&side| is_open && is_person(side) && !self.current.lanes()[side].is_done());
        sides.map(|side| self.audience.players[side]).collect()
    }

    fn trace(&self, peer: PeerId, footprint: &mut Footprint) -> Option<PeerId> {
        if let Some(end_of_log) = self.current.timed.game().log().bytes().last() {
            footprint.add(end_of_log);
        }
        self.audience.players[self.audience.side_of(peer)?.other()]
    }

    fn hold(&mut self, context: &mut Context) {
        let was_playing = matches!(self.phase, Phase::Playing);
        if self.is_live() && self.players_pause_ends().is_none() {
            self.current.timed.clock.pause(context.out.now);
            self.phase = Phase::Paused(Pause::for_outage(context.out.now));
        }
        if was_playing {
            self.introduce_to_all(context.out);
        }
    }

    fn release(&mut self, context: &mut Context) {
        if matches!(self.phase, Phase::Paused(Pause { cause: Cause::Outage, .. })) {
            self.call_the_roll(context);
        }
    }

    fn report(&self, out: &mut Outbox) -> RoomReport {
        let mut report = RoomReport {
            room: self.id,
            opening: self.current.opening(self.policy),
            left: self.seats.left.0.into(),
            end: None,
        };
        match &self.phase {
            Phase::Paused(_) | Phase::Playing => {}
            Phase::Saving { outcome, .. } => self.report_result(*outcome, out),
            Phase::Over(end) => {
                // A tournament has only the stored results, until it is told of the others.
                if end.unsaved {
                    self.report_result(end.outcome(), out);
                    out.room_to_lobby(self.id, RoomToLobby::Ended(MatchEnd::Duel(end.clone())));
                } else {
                    report.end = Some(MatchEnd::Duel(end.clone()));
                }
                if self.policy.may_rematch && self.seats.have_agreed() {
                    out.room_to_lobby(self.id, RoomToLobby::RematchAgreed { tally: end.tally });
                }
            }
        }
        report
    }

    fn on_gateway(&mut self, command: GatewayToRoom, context: &mut Context) {
        let (peer, about, outcome) = match command {
            GatewayToRoom::Connect { peer, seat, knows_result, .. } => {
                return self.connect(peer, Side::BOTH[seat.index()], knows_result, context);
            }
            GatewayToRoom::Disconnect(peer) => return self.disconnect(peer, context),
            GatewayToRoom::Away(peer) => return self.on_link_changed(peer, false, context),
            GatewayToRoom::Back(peer) => return self.on_link_changed(peer, true, context),
            GatewayToRoom::IntroducePlayer(peer) => return self.introduce(peer, context.out),
            GatewayToRoom::IntroduceSpectator(peer) => return self.introduce_to_spectator(peer, context.out),
            GatewayToRoom::Spectators(_, count) => return self.audience.spectators.set(count),
            GatewayToRoom::Play { peer, seq, played, at } => (peer, "play", self.play(peer, seq, played, at, context)),
            GatewayToRoom::Pause(peer) | GatewayToRoom::Resume(peer) if self.audience.side_of(peer).is_none() => return,
            GatewayToRoom::Pause(peer) => (peer, "pause", self.pause_for_player(context)),
            GatewayToRoom::Resume(_) => return self.end_players_pause(context),
            GatewayToRoom::Resign(peer) => (peer, "resign", self.resign(peer, context)),
            GatewayToRoom::Abort(peer) => (peer, "abort", self.abort(peer, context)),
            GatewayToRoom::OfferRematch(peer) => (peer, "rematch", self.offer_rematch(peer, context.out)),
        };
        if let Err(refusal) = outcome {
            context.out.room_to_gateway(self.id, RoomToGateway::Reply(peer, refusal.about(about)));
        }
    }

    fn on_lobby(&mut self, command: LobbyToRoom, context: &mut Context) {
        match command {
            LobbyToRoom::Rematch(opening) => self.rematch(*opening, context),
            LobbyToRoom::NoRematch => self.drop_rematch_offers(),
            LobbyToRoom::ReleaseSeat(seat) => self.release_seat(Side::BOTH[seat.index()], context),
            LobbyToRoom::Chat { from, text, is_player, spared, spared_sides } => {
                self.chat(from, text, is_player, spared, spared_sides, context)
            }
            LobbyToRoom::SendReplay(peer, wanted) => self.ask_for_replay(peer, wanted, context.out),
            LobbyToRoom::Rename(change) => {
                self.current.rename(&change);
                if self.is_live() {
                    self.introduce_to_all(context.out);
                }
            }
            LobbyToRoom::Open(..) | LobbyToRoom::CallOff | LobbyToRoom::Close => {}
        }
    }

    fn on_bot(&mut self, job: BotJob, context: &mut Context) {
        if job.id != self.current.info.id {
            return;
        }
        self.current.timed.return_bot(job.view.side, job.bot, context.out.now);
        if let Some(played) = job.choice {
            self.apply_now(job.view.side, Input::Move(played), context);
        }
    }

    fn on_saved(&mut self, saved: Saved, context: &mut Context) {
        let ratings = saved.ratings;
        if let Some(changes) = ratings {
            for side in Side::BOTH {
                self.current.contestants[side].identity.set_rating(saved.game, changes[side].after);
            }
        }
        context.out.room_to_lobby(self.id, RoomToLobby::Saved(saved, self.audience.players.0));
        if let Phase::Over(end) = &mut self.phase {
            end.ratings = ratings;
            end.unsaved = false;
            self.audience.tell_all(ServerMessage::Saved { id: self.current.info.id, ratings }, context.out);
        } else {
            self.announce(ratings, false, context.out);
        }
        if ratings.is_some() {
            self.explain_walkover(context.out);
        }
    }

    fn deadline(&self) -> Option<u64> {
        let own = match self.phase {
            Phase::Paused(Pause { until, .. }) | Phase::Saving { until, .. } => Some(until),
            Phase::Playing => self.current.timed.deadline(),
            Phase::Over(_) => None,
        };
        [own, self.audience.deadline()].into_iter().flatten().min()
    }

    fn tick(&mut self, context: &mut Context) {
        let now = context.out.now;
        match self.phase {
            Phase::Paused(Pause { until, cause: Cause::Player, .. }) if until <= now => self.end_players_pause(context),
            Phase::Paused(Pause { until, .. }) if until <= now => self.stop_waiting(context),
            Phase::Saving { until, .. } if until <= now => self.announce_unsaved(context),
            Phase::Playing => {
                self.current.timed.advance(now, context.updates);
                self.publish(context);
                for side in Side::BOTH {
                    if let Some((bot, view)) = self.current.timed.take_due_bot(side, now) {
                        let job = BotJob {
                            room: self.id,
                            id: self.current.info.id,
                            seat: Seat::Duel(side),
                            bot,
                            view,
                            choice: None,
                        };
                        context.out.effects.push(Effect::Think(Box::new(job)));
                    }
                }
            }
            _ => {}
        }
        self.audience.tick(context.out);
    }

    fn end_by_fault(&mut self, context: &mut Context) {
        self.decide(Outcome { winner: None, reason: Reason::Fault }, context);
    }

    fn announce_unsaved(&mut self, context: &mut Context) {
        let Phase::Saving { until, .. } = &mut self.phase else { return };
        *until = context.out.now + SAVE_CHECK_MS;
        if context.promise_result(self.match_id()) {
            self.announce(None, true, context.out);
        }
    }

    fn standing(&self, now: u64) -> Option<Standing> {
        self.is_live().then(|| self.current.standing(self.players_pause_ends().is_some(), now))
    }

    fn journal_entry(&mut self, whole: bool) -> Option<JournalEntry> {
        if !self.is_live() || !self.policy.journaled {
            return None;
        }
        Some(self.current.journal_entry(whole, self.policy, self.seats.left))
    }
}

impl DuelRoom {
    pub fn new(id: RoomId, opening: Opening, history: Option<&History>, now: u64) -> DuelRoom {
        let has_left = |side| history.is_some_and(|history| history.progress.left[side as usize]);
        DuelRoom {
            id,
            policy: opening.policy,
            seats: Seats::new(Sides::from_fn(has_left)),
            audience: Audience::new(id),
            current: CurrentMatch::new(&opening, history),
            phase: Phase::Paused(Pause::after_restart(now)),
        }
    }

    // Starting.

    fn start_if_ready(&mut self, context: &mut Context) {
        if self.may_go_on() {
            self.start(context);
        }
    }

    /// The clock stands still, and goes on once the players have shown that they are there.
    fn call_the_roll(&mut self, context: &mut Context) {
        self.phase = Phase::Paused(Pause::after_stall(&self.current, context.out.now));
        if self.may_go_on() {
            return self.start(context);
        }
        self.introduce_to_all(context.out);
        for &peer in self.audience.players.iter().flatten() {
            context.out.room_to_gateway(self.id, RoomToGateway::RollCall(peer));
        }
    }

    /// Someone has not come back after a restart or a stall.
    fn stop_waiting(&mut self, context: &mut Context) {
        let Phase::Paused(pause) = &self.phase else { return };
        let Some(absent) = pause.would_escape(&self.current, self.seats.left) else {
            return self.decide(Outcome { winner: None, reason: Reason::Interrupted }, context);
        };
        self.start(context);
        self.apply_now(absent, Input::Away, context);
    }

    /// Whether the match is paused, and waits for nobody.
    fn may_go_on(&self) -> bool {
        matches!(&self.phase, Phase::Paused(pause) if pause.is_over(&self.current))
    }

    fn pause_for_player(&mut self, context: &mut Context) -> Result<(), Refusal> {
        if !self.current.contestants.iter().any(Contestant::is_built_in) {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "only a match against a built-in bot can be paused"));
        }
        // The request may have crossed the result, or another pause.
        if !matches!(self.phase, Phase::Playing) {
            return Ok(());
        }
        let until = context.end_of_pause(self.current.paused_ms)?;
        self.current.timed.clock.pause(context.out.now);
        self.phase = Phase::Paused(Pause::by_player(until));
        self.introduce_to_all(context.out);
        Ok(())
    }

    /// When the player's own pause runs out, if one is on.
    fn players_pause_ends(&self) -> Option<u64> {
        match self.phase {
            Phase::Paused(Pause { until, cause: Cause::Player, .. }) => Some(until),
            _ => None,
        }
    }

    fn end_players_pause(&mut self, context: &mut Context) {
        if let Some(until) = self.players_pause_ends() {
            self.current.paused_ms = context.paused_in_all(until);
            self.start(context);
        }
    }

    fn rematch(&mut self, opening: Opening, context: &mut Context) {
        self.current = CurrentMatch::new(&opening, None);
        self.start(context);
    }

    fn drop_rematch_offers(&mut self) {
        self.seats.begin_match(self.current.contestants.map(Contestant::is_built_in));
    }

    // Playing.

    fn connect(&mut self, peer: PeerId, side: Side, knows_result: bool, context: &mut Context) {
        if self.seats.left[side] {
            return;
        }
        // The seat is empty while the timers catch up, so the player hears nothing before `start`.
        self.audience.players[side] = None;
        self.set_link(side, true, context);
        self.audience.players[side] = Some(peer);
        self.seats.forget_report(side);
        if self.may_go_on() {
            self.start(context);
        } else {
            self.report_seats(context.out);
            // A result that is still to come may be that of a rematch which the player has not seen.
            if !knows_result || !matches!(self.phase, Phase::Over(_)) {
                self.introduce_to_player(side, context.out);
            }
        }
    }

    fn disconnect(&mut self, peer: PeerId, context: &mut Context) {
        if let Some(side) = self.audience.side_of(peer) {
            self.audience.players[side] = None;
            // Nobody keeps a bot waiting by leaving.
            self.end_players_pause(context);
            self.set_link(side, false, context);
        }
    }

    fn on_link_changed(&mut self, peer: PeerId, is_up: bool, context: &mut Context) {
        let Some(side) = self.audience.side_of(peer) else { return };
        self.set_link(side, is_up, context);
        self.start_if_ready(context);
    }

    fn set_link(&mut self, side: Side, is_up: bool, context: &mut Context) {
        match &mut self.phase {
            Phase::Paused(pause) if is_up => {
                pause.welcome_back(side);
                self.current.timed.apply(side, Input::Back, context.out.now, context.updates);
                self.publish(context);
            }
            Phase::Paused(pause) => pause.miss(side, &self.current),
            _ => self.apply_now(side, if is_up { Input::Back } else { Input::Away }, context),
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
        match self.current.timed.play(side, seq, played, at, context.out.now, context.updates)? {
            Played::Applied => self.publish(context),
            Played::Skipped(update) => self.audience.tell_players(ServerMessage::Update(update), context.out),
            Played::Repeated(update) => self.audience.tell_player(side, ServerMessage::Update(update), context.out),
        }
        Ok(())
    }

    fn resign(&mut self, peer: PeerId, context: &mut Context) -> Result<(), Refusal> {
        if !self.is_live() {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "the match has ended"));
        }
        if let Some(side) = self.audience.side_of(peer) {
            self.give_up(side, context);
        }
        Ok(())
    }

    fn abort(&mut self, peer: PeerId, context: &mut Context) -> Result<(), Refusal> {
        let has_moved = self.audience.side_of(peer).is_some_and(|side| self.current.lanes()[side].has_moved());
        if self.is_live() && has_moved {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "you have moved, so you can only resign"));
        }
        self.resign(peer, context)
    }

    fn give_up(&mut self, side: Side, context: &mut Context) {
        // The result waits for the other's timeline to pass this moment, which needs no countdown and no player.
        if matches!(self.phase, Phase::Paused(_)) && !self.current.lanes()[side].is_done() {
            self.phase = Phase::Playing;
            self.current.timed.clock.run_on(context.out.now);
        }
        self.current.is_given_up |= !self.current.lanes()[side].is_done();
        self.apply_now(side, Input::Leave, context);
    }

    fn release_seat(&mut self, side: Side, context: &mut Context) {
        self.audience.players[side] = None;
        self.seats.left[side] = true;
        match self.seat_state(side) {
            SeatState::Playing => self.give_up(side, context),
            SeatState::Finished => {}
            SeatState::Told => self.audience.tell_all(ServerMessage::Left { side }, context.out),
        }
    }

    /// Passes on what a player, or else a spectator, says. The players hear no spectator until the end.
    fn chat(
        &mut self,
        from: Name,
        text: Text,
        is_player: bool,
        spared: Vec<PeerId>,
        spared_sides: Sides<bool>,
        context: &mut Context,
    ) {
        let audience = if is_player { protocol::Audience::Match } else { protocol::Audience::Spectators };
        let message = ServerMessage::Chat { from, text, audience };
        if is_player || matches!(self.phase, Phase::Over(_)) {
            self.audience.chat(message, spared, context.out);
        } else {
            self.audience.hold_chat(message, spared, spared_sides, context.out);
        }
    }

    fn apply_now(&mut self, side: Side, input: Input, context: &mut Context) {
        if self.current.timed.clock.is_started() {
            self.current.timed.apply(side, input, context.out.now, context.updates);
        }
        self.publish(context);
    }

    /// Sends what the match has just reported, and ends it if it has a result.
    fn publish(&mut self, context: &mut Context) {
        self.report_seats(context.out);
        for update in context.updates.drain(..) {
            self.audience.show(update, context.out);
        }
        if let Some(outcome) = self.current.timed.game().outcome() {
            self.decide(outcome, context);
        }
    }

    // Ending.

    /// Fixes the result. Only the first call for a match counts, so a match has exactly one.
    fn decide(&mut self, outcome: Outcome, context: &mut Context) {
        if !self.is_live() {
            return;
        }
        let out = &mut *context.out;
        self.fix_result(outcome, out);
        self.current.log_result(outcome);
        out.count(Counted::MatchEnded(self.current.info.setup.game));
        if context.storage == StorageHealth::Absent || !self.policy.journaled {
            return self.announce(None, false, out);
        }
        out.store(Job::Record(Box::new(self.current.result(self.id, self.policy, outcome))));
        if context.storage == StorageHealth::Failing {
            self.announce_unsaved(context);
        }
    }

    fn fix_result(&mut self, outcome: Outcome, out: &mut Outbox) {
        self.current.timed.stop();
        self.phase = Phase::Saving { outcome, until: out.now + SAVE_WITHIN_MS };
        self.report_seats(out);
        self.report_result(outcome, out);
    }

    fn report_result(&self, outcome: Outcome, out: &mut Outbox) {
        let aborted_by = outcome.reason.is_abort().then(|| self.current.never_moved());
        out.room_to_lobby(self.id, RoomToLobby::Decided { aborted_by });
    }

    fn announce(&mut self, ratings: Option<Sides<RatingChange>>, unsaved: bool, out: &mut Outbox) {
        let Phase::Saving { outcome, .. } = self.phase else { return };
        let end = End { ratings, unsaved, ..self.current.end(outcome) };
        self.audience.catch_up(out);
        self.audience.tell_all(ServerMessage::End(end.clone()), out);
        self.phase = Phase::Over(end.clone());
        self.report_seats(out);
        self.audience.release_chat(out);
        for side in Side::BOTH {
            if self.seats.left[side] {
                self.audience.tell_all(ServerMessage::Left { side }, out);
            }
        }
        for peer in self.audience.take_replay_requests() {
            self.send_replay(peer, self.match_id(), out);
        }
        out.room_to_lobby(self.id, RoomToLobby::Ended(MatchEnd::Duel(end)));
    }

    fn explain_walkover(&self, out: &mut Outbox) {
        let Phase::Over(end) = &self.phase else { return };
        if let Some(winner) =
            end.winner.filter(|&winner| is_walkover(&self.current.versus_replay(end.outcome()), winner))
        {
            let text = Text::new("That win earns no points: your opponent gave up early, or hardly played.");
            self.audience.tell_player(winner, ServerMessage::Notice { text }, out);
        }
    }

    fn offer_rematch(&mut self, peer: PeerId, out: &mut Outbox) -> Result<(), Refusal> {
        let Some(side) = self.audience.side_of(peer) else { return Ok(()) };
        let Phase::Over(end) = &self.phase else {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "a rematch can be offered once the match has ended"));
        };
        if !self.policy.may_rematch {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "this match has no rematch"));
        }
        match self.seats.offer_rematch(side)? {
            RematchOffer::First => self.audience.tell_all(ServerMessage::Rematch { side }, out),
            RematchOffer::Repeated => {}
            RematchOffer::Agreed => out.room_to_lobby(self.id, RoomToLobby::RematchAgreed { tally: end.tally }),
        }
        Ok(())
    }

    // Saying how things stand.

    fn seat_state(&self, side: Side) -> SeatState {
        match self.phase {
            Phase::Over(_) => SeatState::Told,
            _ if !self.is_live() || self.current.lanes()[side].is_done() => SeatState::Finished,
            _ => SeatState::Playing,
        }
    }

    fn report_seats(&mut self, out: &mut Outbox) {
        for side in Side::BOTH {
            let state = self.seat_state(side);
            if let Some(peer) = self.audience.players[side]
                && self.seats.report(side, state)
            {
                out.room_to_gateway(self.id, RoomToGateway::SeatChanged(peer, state));
            }
        }
    }

    fn introduce(&self, peer: PeerId, out: &mut Outbox) {
        if let Some(side) = self.audience.side_of(peer) {
            self.introduce_to_player(side, out);
        }
    }

    fn introduce_to_spectator(&self, peer: PeerId, out: &mut Outbox) {
        for message in self.introduction(None, out.now) {
            out.room_to_gateway(self.id, RoomToGateway::Introduction(peer, message));
        }
    }

    fn introduce_to_all(&self, out: &mut Outbox) {
        for side in Side::BOTH {
            self.introduce_to_player(side, out);
        }
        if self.audience.spectators.get() > 0 {
            for message in self.introduction(None, out.now) {
                self.audience.tell_spectators(message, out);
            }
        }
    }

    fn introduce_to_player(&self, side: Side, out: &mut Outbox) {
        if self.audience.players[side].is_some() {
            for message in self.introduction(Some(side), out.now) {
                self.audience.tell_player(side, message, out);
            }
        }
    }

    /// The match as it stands, and that it is held or how it has ended.
    fn introduction(&self, you: Option<Side>, now: u64) -> Vec<ServerMessage> {
        let mut messages = vec![self.start_message(you, now)];
        match &self.phase {
            Phase::Paused(Pause { cause: Cause::Outage, .. }) => messages.push(ServerMessage::Held { is_held: true }),
            Phase::Over(end) => messages.push(ServerMessage::End(end.clone())),
            _ => {}
        }
        messages
    }

    fn start_message(&self, you: Option<Side>, now: u64) -> ServerMessage {
        let paused_ms = match self.phase {
            Phase::Paused(Pause { until, .. }) => Some(u32::try_from(until.saturating_sub(now)).unwrap_or(u32::MAX)),
            _ => None,
        };
        ServerMessage::Start(Box::new(self.current.start(you, paused_ms, self.audience.spectators.get(), now)))
    }

    /// A player who has left, and lost their link, learns the result from the replay. They may ask before there is one.
    fn ask_for_replay(&mut self, peer: PeerId, id: MatchId, out: &mut Outbox) {
        let is_ending = match self.phase {
            Phase::Paused(_) | Phase::Playing => self.seats.left.0.contains(&true),
            Phase::Saving { .. } => true,
            Phase::Over(_) => false,
        };
        if is_ending && id == self.match_id() && self.audience.hold_replay_request(peer) {
            return;
        }
        self.send_replay(peer, id, out);
    }

    fn send_replay(&self, peer: PeerId, id: MatchId, out: &mut Outbox) {
        let message = match &self.phase {
            Phase::Over(end) if end.id == id => {
                ServerMessage::Replay { id, file: self.current.replay(end.outcome()).to_bytes() }
            }
            _ => no_replay(id).about("replay"),
        };
        out.room_to_gateway(self.id, RoomToGateway::Reply(peer, message));
    }
}
