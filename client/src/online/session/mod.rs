//! A visit to one server, across however many links it takes. It does no I/O and reads no clock.
//!
//! Its owner hands it the time, what the link reports and what the player asks for. After each such call the owner
//! takes all of its events, and then all of its commands, which is what bounds those two queues.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use tileduel_shared::protocol::{ClientMessage, ErrorCode, Lobby, ServerMessage, Start, Welcome};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, MatchId, Move, Name, Secret, Sides, Text};

use super::chat::ChatLog;
use super::connection::Connection;
use super::lobby::LobbyCopy;
use super::login::Login;
use super::tracker::{ActivityTracker, FollowUp};
use super::{
    Activity, ChatLine, Credentials, Duel, LinkCommand, LinkEvent, Query, Request, SessionEvent, Target, TokenAnswer,
    Waiting,
};
use crate::Error;

/// The protocol version that brought pauses and the daily table.
const PAUSE_AND_DAILY_FROM: u32 = 2;

#[derive(Debug)]
pub struct Session {
    connection: Connection,
    login: Login,
    /// As the server has it, once welcomed.
    name: Option<Name>,
    /// The server said that it is restarting, and is not back yet.
    restarting: bool,
    tracker: ActivityTracker,
    lobby: LobbyCopy,
    chat: ChatLog,
    events: VecDeque<SessionEvent>,
}

/// What its owner can read.
impl Session {
    pub fn target(&self) -> &Target {
        &self.connection.target
    }

    pub fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    pub fn is_up(&self) -> bool {
        self.connection.is_up()
    }

    pub fn is_restarting(&self) -> bool {
        self.restarting
    }

    /// The protocol version in use.
    pub fn protocol(&self) -> u32 {
        self.connection.protocol()
    }

    /// The games that this server can be asked for.
    pub fn games(&self) -> Vec<Game> {
        Game::ALL.iter().copied().filter(|game| game.first_protocol() <= self.protocol()).collect()
    }

    pub fn has_daily_table(&self) -> bool {
        self.protocol() >= PAUSE_AND_DAILY_FROM
    }

    pub fn can_pause(&self) -> bool {
        let allows = |duel: &Duel| duel.is_at_stake() && duel.opponent_level().is_some() && !duel.is_pause_refused;
        self.protocol() >= PAUSE_AND_DAILY_FROM && self.duel().is_some_and(allows)
    }

    pub fn ping(&self) -> Option<u64> {
        self.connection.clock.ping().filter(|_| self.is_up())
    }

    /// Whether the player is in a match, and the server's answers are overdue.
    pub fn is_stalling(&self, now: u64) -> bool {
        self.stalls_at().is_some_and(|at| at <= now)
    }

    fn stalls_at(&self) -> Option<u64> {
        self.connection.stalls_at().filter(|_| self.is_up() && self.is_at_stake())
    }

    pub fn activity(&self) -> &Activity {
        self.tracker.activity()
    }

    pub fn duel(&self) -> Option<&Duel> {
        self.activity().duel()
    }

    /// Whether a [`Request`] is still to be granted or refused.
    pub fn awaits_answer(&self) -> bool {
        self.tracker.awaits_answer()
    }

    pub fn lobby(&self) -> &Lobby {
        &self.lobby.lobby
    }

    /// The oldest first.
    pub fn chat_lines(&self) -> &VecDeque<ChatLine> {
        self.chat.lines()
    }

    fn is_at_stake(&self) -> bool {
        self.duel().is_some_and(Duel::is_at_stake)
    }
}

/// What the player can do. Each method that gives a `bool` says whether anything was sent.
impl Session {
    /// Asks to play or to watch, now or as soon as the link is up. Until it is granted, the activity stays as it is.
    pub fn request(&mut self, request: Request) {
        let unknown_game = request.game().filter(|game| self.is_up() && !self.games().contains(game));
        if let Some(game) = unknown_game {
            let cause = Error::new(format!("this server has no {game}; ask the host to update tileduel"));
            self.on_refusal(&request, cause);
            return;
        }
        self.connection.send(request.message());
        self.tracker.note_request(request);
    }

    /// Goes back to the lobby, and withdraws every request. That resigns a match which is at stake.
    pub fn leave(&mut self) {
        self.connection.send(ClientMessage::Leave);
        if self.duel().is_some() {
            self.report_left();
        }
        self.tracker.leave();
    }

    /// Makes a move, which shows at once.
    pub fn play(&mut self, played: Move, now: u64) -> bool {
        self.may_move(now) && self.change_live_duel(now, |duel| duel.play(played, now))
    }

    /// The same, but a swap that is made while the board is locked is played when the lock ends.
    pub fn play_or_hold(&mut self, played: Move, now: u64) -> bool {
        self.may_move(now) && self.change_live_duel(now, |duel| duel.play_or_hold(played, now))
    }

    /// Says whether the match should stand still, where it can. The owner says so again after each event.
    pub fn want_pause(&mut self, is_wanted: bool) {
        if self.can_pause()
            && self.is_up()
            && let Some(message) = self.tracker.duel_mut().and_then(|duel| duel.ask_about_pause(is_wanted))
        {
            self.connection.send(message);
        }
    }

    pub fn resign(&mut self) -> bool {
        self.connection.send(ClientMessage::Resign)
    }

    pub fn offer_rematch(&mut self) -> bool {
        self.connection.send(ClientMessage::Rematch)
    }

    pub fn chat(&mut self, text: Text) -> bool {
        self.connection.send(ClientMessage::Chat { text })
    }

    pub fn query(&mut self, query: Query) -> bool {
        self.connection.send(query.message())
    }

    /// The lobby is asked for only while it is in view, as it is to begin with.
    pub fn set_lobby_in_view(&mut self, in_view: bool) {
        self.lobby.in_view = in_view;
    }
}

/// How its owner runs it.
impl Session {
    pub fn new(target: Target, credentials: Credentials) -> Session {
        Session {
            login: Login::new(credentials, &target),
            connection: Connection::new(target),
            name: None,
            restarting: false,
            tracker: ActivityTracker::default(),
            lobby: LobbyCopy::new(),
            chat: ChatLog::default(),
            events: VecDeque::new(),
        }
    }

    /// Makes a new session act as a client of an older version.
    pub fn with_newest_protocol(mut self, version: u32) -> Session {
        self.connection.cap_protocol(version);
        self
    }

    pub fn next_event(&mut self) -> Option<SessionEvent> {
        self.events.pop_front()
    }

    pub fn take_commands(&mut self) -> Vec<LinkCommand> {
        self.connection.take_commands()
    }

    /// Answers [`SessionEvent::NeedsToken`].
    pub fn give_token(&mut self, answer: TokenAnswer) {
        if !self.login.awaits_token() {
            return;
        }
        if let Err(cause) = self.login.take_token(answer) {
            self.fail(cause);
        } else if self.connection.is_greeting() {
            self.say_hello();
        }
    }

    /// Answers [`SessionEvent::NeedsPassword`].
    pub fn give_password(&mut self, password: Secret) {
        self.login.set_password(password);
        self.connection.connect();
    }

    pub fn on_link(&mut self, event: LinkEvent, now: u64) {
        if self.connection.is_closed() {
            return;
        }
        match event {
            LinkEvent::Opened => {
                self.connection.await_welcome(now);
                self.say_hello();
            }
            LinkEvent::Message(message) => {
                if self.duel().is_none_or(|duel| !duel.is_at_stake() || duel.is_answered_by(&message)) {
                    self.connection.note_sign_of_life();
                }
                self.on_message(*message, now);
            }
            LinkEvent::Unreadable(_) if self.connection.skips_unreadable_frames() => {
                self.connection.note_sign_of_life();
            }
            LinkEvent::Unreadable(cause) | LinkEvent::Closed(cause) => self.lose_link(cause, now),
        }
        self.tick(now);
    }

    pub fn tick(&mut self, now: u64) {
        if self.connection.has_timed_out(now) {
            self.lose_link(Error::new("the server does not answer; check the address"), now);
        }
        self.connection.tick(now, self.is_at_stake());
        let may_move = self.may_move(now);
        self.change_live_duel(now, |duel| duel.tick(now, may_move));
        if self.list_at().is_some_and(|at| at <= now) {
            self.connection.send(ClientMessage::List);
            self.lobby.note_asked(self.protocol(), now);
        }
    }

    /// When [`Session::tick`] next has work.
    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let link = self.connection.wake_at(self.is_at_stake());
        let duel = self.duel().filter(|_| self.is_up()).and_then(|duel| duel.wake_at(now));
        let list = self.list_at().map(|at| at.max(now));
        [link, duel, list, self.stalls_at().filter(|&at| at > now)].into_iter().flatten().min()
    }

    fn list_at(&self) -> Option<u64> {
        self.lobby.ask_at().filter(|_| self.is_up() && self.duel().is_none())
    }

    fn say_hello(&mut self) {
        if let Some(question) = self.login.look_up_token() {
            self.events.push_back(question);
        }
        if let Some(hello) = self.login.hello(self.connection.offered_protocol()) {
            self.connection.send_hello(hello);
        }
    }

    /// A server that has welcomed us once is tried again and again. Any other is given up at once.
    fn lose_link(&mut self, cause: Error, now: u64) {
        if self.name.is_some() {
            self.connection.retry_later(now);
        } else {
            self.fail(cause);
        }
    }

    fn fail(&mut self, cause: Error) {
        self.connection.close();
        self.events.push_back(SessionEvent::Failed(cause));
    }

    /// Moves that pile up in a stalled link arrive together, and are refused. An SSH guest's pile up before they get here.
    fn may_move(&self, now: u64) -> bool {
        !self.is_stalling(now) || *self.target() == Target::InProcess
    }

    /// Runs a step of the match in view, and sends the move that comes of it. A match stands still without a link.
    fn change_live_duel(&mut self, now: u64, step: impl FnOnce(&mut Duel) -> Option<ClientMessage>) -> bool {
        let duel = self.tracker.duel_mut().filter(|_| self.connection.is_up());
        let message = duel.and_then(step);
        self.show_changes();
        let Some(message) = message else { return false };
        self.connection.note_asked(now);
        self.connection.send(message)
    }

    fn show_changes(&mut self) {
        if let Some(duel) = self.tracker.duel_mut() {
            self.events.extend(duel.take_changes().map(SessionEvent::Shown));
        }
    }

    fn report_left(&mut self) {
        self.lobby.mark_stale();
        self.events.push_back(SessionEvent::Left);
    }
}

/// What it makes of each message from the server.
impl Session {
    fn on_message(&mut self, message: ServerMessage, now: u64) {
        match message {
            ServerMessage::Welcome(welcome) => self.on_welcome(welcome, now),
            ServerMessage::Error { code, message, about } => self.on_error(code, message, about.as_deref(), now),
            ServerMessage::Restarting => self.restarting = true,
            ServerMessage::Renamed { name } => self.name = Some(name),
            ServerMessage::Pong { sent, server_ms } => self.on_pong(sent, server_ms, now),
            ServerMessage::Matches(lobby) => self.lobby.lobby = lobby,
            ServerMessage::LobbyChanged(changes) => self.lobby.lobby.apply(changes),
            ServerMessage::Seeking { game, mode } => self.on_waiting(Waiting { game, mode, invite: None, since: now }),
            ServerMessage::Invited { code, game, mode } => {
                self.on_waiting(Waiting { game, mode, invite: Some(code), since: now });
            }
            ServerMessage::Start(start) => self.on_start(*start, now),
            ServerMessage::Chat { from, text, audience } => {
                self.chat.push(ChatLine { from: Some(from), text, audience });
            }
            ServerMessage::Notice { text } => {
                self.chat.announce(text.clone());
                self.events.push_back(SessionEvent::Notice(text));
            }
            ServerMessage::Leaderboard(table) => self.events.push_back(SessionEvent::Leaderboard(table)),
            ServerMessage::Profile(profile) => self.events.push_back(SessionEvent::Profile(profile)),
            ServerMessage::Replay { id, file } => self.on_replay(id, &file),
            ServerMessage::Daily(table) => self.events.push_back(SessionEvent::Daily(table)),
            ServerMessage::DailyReplay { name, file } => self.events.push_back(match Replay::from_bytes(&file) {
                Ok(replay) => SessionEvent::DailyReplay(name, Box::new(replay)),
                Err(cause) => SessionEvent::Notice(Text::new(format!("Cannot open that replay: {cause}"))),
            }),
            other => self.on_duel_message(other),
        }
    }

    fn on_duel_message(&mut self, message: ServerMessage) {
        let awaited = self.tracker.awaited_result();
        let Some(duel) = self.tracker.duel_mut() else { return };
        match message {
            ServerMessage::Update(update) => {
                let agrees = duel.update(update);
                if !agrees {
                    self.connection.send(ClientMessage::Resync);
                }
            }
            ServerMessage::End(end) if Some(end.id) == awaited => duel.keep_late_end(end),
            ServerMessage::End(end) if end.id == duel.start.id => {
                duel.finish(end);
                self.report_end();
            }
            ServerMessage::Saved { id, ratings } if id == duel.start.id => duel.note_saved(ratings),
            ServerMessage::Left { side } if duel.start.you == Some(side) => {
                self.tracker.on_unseated();
                self.report_left();
            }
            ServerMessage::Left { side } => duel.left[side] = true,
            ServerMessage::Rematch { side } => duel.rematch[side] = true,
            ServerMessage::Spectators { count } => duel.start.spectators = count,
            _ => {}
        }
    }

    fn report_end(&mut self) {
        self.show_changes();
        self.events.push_back(SessionEvent::Ended);
    }

    fn on_welcome(&mut self, welcome: Welcome, now: u64) {
        self.login.welcomed(welcome.token);
        self.connection.welcomed(welcome.protocol, now);
        self.restarting = false;
        self.lobby.mark_stale();
        if let Some(duel) = self.tracker.duel_mut() {
            // The last link may have lost moves, so nothing can be built on them.
            duel.stop_predicting();
        }
        if self.name.is_none() {
            self.events.push_back(SessionEvent::Welcomed);
            for line in [welcome.motd, self.login.explain_name(&welcome.name, self.target())].into_iter().flatten() {
                self.chat.announce(line);
            }
        }
        self.name = Some(welcome.name);
        let follow_up = self.tracker.on_new_link(welcome.in_match);
        self.follow_up(follow_up);
    }

    fn follow_up(&mut self, follow_up: Option<FollowUp>) {
        match follow_up {
            Some(FollowUp::Request(request)) => self.request(request),
            Some(FollowUp::FetchResult(id)) => {
                self.query(Query::Replay { id });
            }
            None => {}
        }
    }

    fn on_error(&mut self, code: ErrorCode, message: Text, about: Option<&str>, now: u64) {
        let cause = Error::new(&*message);
        match code {
            ErrorCode::Version if self.connection.can_step_down() => self.connection.step_down(),
            ErrorCode::Version | ErrorCode::Replaced | ErrorCode::Kicked | ErrorCode::Banned => self.fail(cause),
            ErrorCode::Password => {
                self.connection.close();
                self.events.push_back(SessionEvent::NeedsPassword(message));
            }
            ErrorCode::NameTaken => self.on_name_taken(&message, now),
            ErrorCode::Timeout => self.lose_link(cause, now),
            _ if !self.is_up() => self.lose_link(cause, now),
            ErrorCode::SeqGap if self.duel().is_some_and(Duel::has_unanswered_moves) => {
                self.connection.send(ClientMessage::Resync);
            }
            // A move of the last match has crossed the start of this one.
            ErrorCode::SeqGap => {}
            _ if about == Some("pause") => {
                if let Some(duel) = self.tracker.duel_mut() {
                    duel.is_pause_refused = true;
                }
                self.events.push_back(SessionEvent::Notice(message));
            }
            _ if matches!(about, Some("daily" | "enter_daily" | "daily_replay")) => {
                self.events.push_back(SessionEvent::DailyRefused(message));
            }
            _ if about == Some("replay") && self.tracker.awaited_result().is_some() => self.finish_unseen(None),
            _ => match about.and_then(|about| self.tracker.take_refused(about)) {
                Some(request) => self.on_refusal(&request, cause),
                None => self.events.push_back(SessionEvent::Notice(message)),
            },
        }
    }

    fn on_name_taken(&mut self, message: &Text, now: u64) {
        if let Some(event) = self.login.token_to_forget() {
            self.events.push_back(event);
        }
        if self.login.may_change_name() {
            self.login.go_to_next_name();
            self.connection.await_welcome(now);
            self.say_hello();
        } else {
            self.fail(Error::new(format!("{message} with --name, or bring yours with \"tileduel identity\"")));
        }
    }

    fn on_refusal(&mut self, request: &Request, cause: Error) {
        if !self.tracker.is_resumed_watch(request) {
            self.events.push_back(SessionEvent::Refused(cause));
        }
        let follow_up = self.tracker.after_refusal();
        self.follow_up(follow_up);
    }

    fn on_pong(&mut self, sent: u64, server_ms: u64, now: u64) {
        self.connection.clock.note(sent, server_ms, now);
        if let (Some(duel), Some(offset)) = (self.tracker.duel_mut(), self.connection.clock.offset()) {
            duel.offset = offset;
        }
    }

    fn on_waiting(&mut self, waiting: Waiting) {
        let was_in_match = self.duel().is_some();
        let replaces_code = waiting.invite.is_some() && self.activity().invite_code().is_some();
        if !self.tracker.on_waiting(waiting) {
            return;
        }
        if was_in_match {
            self.report_left();
        }
        if replaces_code {
            self.chat.announce(Text::new("The link was lost, and the invite with it. Give your friend the new code."));
        }
        self.events.push_back(SessionEvent::Waiting);
    }

    fn on_start(&mut self, start: Start, now: u64) {
        let is_rematch = start.tally != Sides::default();
        let earlier = self.duel().filter(|earlier| earlier.start.id == start.id);
        let is_new = earlier.is_none();
        let mut duel = Duel::new(start, self.connection.clock.offset(), now);
        duel.corrections = earlier.map_or(0, |earlier| earlier.corrections);
        if !self.tracker.on_start(duel) {
            return;
        }
        if is_new && !is_rematch {
            self.chat.forget_match();
        }
        self.events.push_back(SessionEvent::Started { is_new });
    }

    fn on_replay(&mut self, id: MatchId, file: &[u8]) {
        let replay = Replay::from_bytes(file);
        if let Some(duel) = self.tracker.duel_mut().filter(|duel| duel.start.id == id) {
            duel.replay = replay.as_ref().ok().cloned();
        }
        if self.tracker.awaited_result() == Some(id) {
            self.finish_unseen(replay.as_ref().ok());
        }
        self.events.push_back(match replay {
            Ok(replay) => SessionEvent::Replay { id, replay: Box::new(replay) },
            Err(cause) => SessionEvent::Notice(Text::new(format!("Cannot open that replay: {cause}"))),
        });
    }

    /// Ends the match that ended out of sight, with what is to be had of it.
    fn finish_unseen(&mut self, replay: Option<&Replay>) {
        let Some(duel) = self.tracker.duel_mut() else { return };
        match replay {
            Some(replay) => duel.finish_from(replay),
            None => duel.finish_without_replay(),
        }
        if duel.end.is_some() {
            self.report_end();
        }
    }
}
