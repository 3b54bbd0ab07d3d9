//! A visit to one server, across however many links it takes. It does no I/O and reads no clock.
//!
//! Its owner hands it the time, what the link reports and what the player asks for. After each such call the owner
//! takes all of its events, and then all of its commands, which is what bounds those two queues.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use tileduel_shared::protocol::{
    ClientMessage, Contacts, ErrorCode, Lobby, Party, ServerMessage, Tournament, Welcome, parse_command,
};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, MatchId, Mode, Move, Name, Secret, Sides, Text, link};

use super::chat::ChatLog;
use super::connection::Connection;
use super::event::Heard;
use super::lobby::LobbyCopy;
use super::login::Login;
use super::tracker::{ActivityTracker, FollowUp};
use super::{
    Activity, ChatLine, Credentials, Duel, LinkCommand, LinkEvent, MatchView, NewerLists, Query, Request, Royale,
    SessionEvent, Social, Target, Timeline, TokenAnswer, TournamentCopy, Waiting, party_news,
};
use crate::{Address, Error};

#[derive(Debug)]
pub struct Session {
    connection: Connection,
    login: Login,
    /// As the server has it, once welcomed.
    name: Option<Name>,
    /// The server said that it is restarting, and is not back yet.
    restarting: bool,
    /// The root of its web site, if the server has said.
    site: Option<Text>,
    tracker: ActivityTracker,
    lobby: LobbyCopy,
    social: Social,
    tournament: TournamentCopy,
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

    /// The root of the server's web site as others reach it, which this machine's own address would not be.
    pub fn site(&self) -> Option<String> {
        let told = self.site.as_ref().map(Text::to_string);
        let Target::Remote(address) = self.target() else { return told };
        // A server on loopback knows no better than we do: there may be a proxy or a tunnel in between.
        let told = told.filter(|told| told.parse().is_ok_and(|told: Address| !told.is_this_machine()));
        told.or_else(|| self.has_version_2().then(|| link::site_of(&address.to_string(), None)))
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

    /// Whether the server has pauses, the daily table, parties, Royale and challenges.
    pub fn has_version_2(&self) -> bool {
        self.protocol() >= 2
    }

    pub fn can_pause(&self) -> bool {
        let allows = |view: &MatchView| {
            view.is_at_stake() && view.opponent_level().is_some() && !view.timeline().is_pause_refused
        };
        self.has_version_2() && self.view().is_some_and(allows)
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

    /// The match in view.
    pub fn view(&self) -> Option<&MatchView> {
        self.activity().view()
    }

    pub fn duel(&self) -> Option<&Duel> {
        self.view()?.duel()
    }

    pub fn party(&self) -> Option<&Party> {
        self.tracker.party()
    }

    pub fn social(&self) -> &Social {
        &self.social
    }

    pub fn tournament(&self) -> &TournamentCopy {
        &self.tournament
    }

    pub fn newer_lists(&self) -> &NewerLists {
        &self.lobby.newer
    }

    /// Whether a [`Request`] is still to be granted or refused.
    pub fn awaits_answer(&self) -> bool {
        self.tracker.awaits_answer() || self.tournament.asked.is_some()
    }

    pub fn lobby(&self) -> &Lobby {
        &self.lobby.lobby
    }

    /// The oldest first.
    pub fn chat_lines(&self) -> &VecDeque<ChatLine> {
        self.chat.lines()
    }

    pub fn is_at_stake(&self) -> bool {
        self.view().is_some_and(MatchView::is_at_stake)
    }
}

/// What the player can do. Each method that gives a `bool` says whether anything was sent.
impl Session {
    /// Asks to play or to watch, now or as soon as the link is up. Until it is granted, the activity stays as it is.
    pub fn request(&mut self, request: Request) {
        let protocol = if self.is_up() { self.protocol() } else { u32::MAX };
        match request.clone().for_protocol(protocol) {
            Ok(Request::Tournament(message)) => {
                self.connection.send(message.clone());
                self.tournament.asked = Some(message);
            }
            Ok(request) => {
                self.connection.send(request.message());
                self.tracker.note_request(request);
            }
            Err(cause) => self.on_refusal(&request, Error::new(cause)),
        }
    }

    /// Goes back to the lobby, and withdraws every request. That resigns a match which is at stake.
    pub fn leave(&mut self) {
        self.connection.send(ClientMessage::Leave);
        self.change_activity(ActivityTracker::leave);
    }

    /// Makes a move, which shows at once.
    pub fn play(&mut self, played: Move, now: u64) -> bool {
        self.may_move(now) && self.run_timeline(now, |timeline| timeline.play(played, now))
    }

    /// The same, but a swap that is made while the board is locked is played when the lock ends.
    pub fn play_or_hold(&mut self, played: Move, now: u64) -> bool {
        self.may_move(now) && self.run_timeline(now, |timeline| timeline.play_or_hold(played, now))
    }

    /// Says whether the match should stand still, where it can. The owner says so again after each event.
    pub fn want_pause(&mut self, is_wanted: bool) {
        if self.can_pause()
            && self.is_up()
            && let Some(message) =
                self.tracker.view_mut().and_then(|view| view.timeline_mut().ask_about_pause(is_wanted))
        {
            self.connection.send(message);
        }
    }

    pub fn resign(&mut self) -> bool {
        let is_sent = self.connection.send(ClientMessage::Resign);
        if let Some(view) = self.tracker.view_mut() {
            view.timeline_mut().has_resigned |= is_sent;
        }
        is_sent
    }

    pub fn offer_rematch(&mut self) -> bool {
        self.connection.send(ClientMessage::Rematch)
    }

    /// A line that starts with `/` is a command. If that is a challenge, it is to this game and mode.
    pub fn chat(&mut self, text: Text, game: Game, mode: Mode) {
        match parse_command(&text, game, mode) {
            None => {
                self.connection.send(ClientMessage::Chat { text });
            }
            Some(Ok(message @ (ClientMessage::Follow { .. } | ClientMessage::Accept { .. }))) => {
                self.request(message.into())
            }
            Some(Ok(message)) => self.tell(message),
            Some(Err(mistake)) => self.events.push_back(SessionEvent::Notice(Text::new(mistake.to_string()))),
        }
    }

    /// The server stops sending the tournament, and sends any other that the player has entered or opened.
    pub fn hide_tournament(&mut self) {
        self.tournament.forget();
        self.chat.forget_tournament();
        self.tell(ClientMessage::HideTournament);
    }

    /// Sends a message about the party, a tournament, a challenge or the player's contacts.
    pub fn tell(&mut self, message: ClientMessage) {
        if self.has_version_2() {
            self.connection.send(message);
        } else {
            let text = Text::new("This server is too old for that; ask the host to update tileduel.");
            self.events.push_back(SessionEvent::Notice(text));
        }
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
            site: None,
            tracker: ActivityTracker::default(),
            lobby: LobbyCopy::new(),
            social: Social::default(),
            tournament: TournamentCopy::default(),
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
                if self.view().is_none_or(|view| !view.is_at_stake() || view.is_answered_by(&message)) {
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
        self.run_timeline(now, |timeline| timeline.tick(now, may_move));
        if self.list_at().is_some_and(|at| at <= now) {
            self.connection.send(ClientMessage::List);
            self.lobby.note_asked(self.protocol(), now);
        }
    }

    /// When [`Session::tick`] next has work.
    pub fn wake_at(&self, now: u64) -> Option<u64> {
        let link = self.connection.wake_at(self.is_at_stake());
        let own = self.view().filter(|_| self.is_up()).and_then(|view| view.timeline().wake_at(now));
        let list = self.list_at().map(|at| at.max(now));
        [link, own, list, self.stalls_at().filter(|&at| at > now)].into_iter().flatten().min()
    }

    fn list_at(&self) -> Option<u64> {
        self.lobby.ask_at().filter(|_| self.is_up() && self.view().is_none())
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
    fn run_timeline(&mut self, now: u64, step: impl FnOnce(&mut Timeline) -> Option<ClientMessage>) -> bool {
        let view = self.tracker.view_mut().filter(|_| self.connection.is_up());
        let message = view.and_then(|view| step(view.timeline_mut()));
        self.show_changes();
        let Some(message) = message else { return false };
        self.connection.note_asked(now);
        self.connection.send(message)
    }

    fn show_changes(&mut self) {
        if let Some(view) = self.tracker.view_mut() {
            self.events.extend(view.take_changes());
        }
    }

    /// Makes a change that may take the player out of a match or a party, and tells the owner if it has.
    fn change_activity<T>(&mut self, change: impl FnOnce(&mut ActivityTracker) -> T) -> T {
        let (had_match, had_party) = (self.view().is_some(), self.party().is_some());
        let outcome = change(&mut self.tracker);
        if had_match && self.view().is_none() {
            self.lobby.mark_stale();
            self.events.push_back(SessionEvent::Left);
        }
        if had_party && self.party().is_none() {
            self.lobby.mark_stale();
            self.chat.forget_party();
            self.events.push_back(SessionEvent::PartyLeft);
        }
        outcome
    }
}

/// What it makes of each message from the server.
impl Session {
    fn on_message(&mut self, message: ServerMessage, now: u64) {
        match message {
            ServerMessage::Welcome(welcome) => self.on_welcome(welcome, now),
            ServerMessage::Error { code, message, about } => self.on_error(code, message, about.as_deref(), now),
            ServerMessage::Restarting => self.restarting = true,
            ServerMessage::Site { url } => self.site = url,
            ServerMessage::Renamed { name } => {
                self.events.extend(self.login.token_to_keep(&name));
                self.name = Some(name);
                // Those were a guest's. The name's own follow, if it has any.
                self.social.contacts = Contacts::default();
            }
            ServerMessage::Pong { sent, server_ms } => self.on_pong(sent, server_ms, now),
            ServerMessage::Held { is_held } => {
                if let Some(view) = self.tracker.view_mut() {
                    view.timeline_mut().is_held = is_held;
                }
            }
            ServerMessage::Matches(lobby) => self.lobby.lobby = lobby,
            ServerMessage::LobbyChanged(changes) => self.lobby.apply(changes),
            ServerMessage::Seeking { game, mode } => self.on_waiting(Waiting { game, mode, invite: None, since: now }),
            ServerMessage::Invited { code, game, mode } => {
                self.on_waiting(Waiting { game, mode, invite: Some(code), since: now });
            }
            ServerMessage::Following { name } => {
                if self.change_activity(|tracker| tracker.on_following(name)) {
                    self.events.push_back(SessionEvent::Waiting);
                }
            }
            ServerMessage::Party(party) => self.on_party(*party),
            ServerMessage::PartyLeft { cause } => {
                self.change_activity(ActivityTracker::on_party_left);
                self.events.extend(cause.map(SessionEvent::Notice));
            }
            ServerMessage::Tournament(tournament) => self.on_tournament(tournament, now),
            ServerMessage::Paired { starts_in_ms, .. } => {
                self.tournament.on_paired(starts_in_ms, now);
                self.events.push_back(SessionEvent::Paired);
            }
            ServerMessage::Start(start) => {
                self.on_start(MatchView::Duel(Box::new(Duel::new(*start, self.connection.clock.offset(), now))))
            }
            ServerMessage::Royale(start) => {
                if let Some(royale) = Royale::new(*start, self.connection.clock.offset(), now) {
                    self.on_start(MatchView::Royale(Box::new(royale)));
                }
            }
            ServerMessage::Contacts(_)
            | ServerMessage::Role { .. }
            | ServerMessage::People(_)
            | ServerMessage::Offering(_)
            | ServerMessage::Offered(_)
            | ServerMessage::OfferEnded { .. } => self.events.extend(self.social.hear(message, now)),
            ServerMessage::Chat { from, text, audience } => {
                self.chat.push(ChatLine { from: Some(from), text, audience });
            }
            ServerMessage::Notice { text } => {
                self.chat.announce(text.clone());
                self.events.push_back(SessionEvent::Notice(text));
            }
            ServerMessage::Leaderboard(table) => self.events.push_back(SessionEvent::Leaderboard(table)),
            ServerMessage::Profile(profile) => self.events.push_back(SessionEvent::Profile(profile)),
            ServerMessage::Podiums { name, podiums } => self.events.push_back(SessionEvent::Podiums(name, podiums)),
            ServerMessage::Replay { id, file } => self.on_replay(id, &file),
            ServerMessage::Daily(table) => self.events.push_back(SessionEvent::Daily(table)),
            ServerMessage::DailyReplay { name, file } => self.events.push_back(match Replay::from_bytes(&file) {
                Ok(replay) => SessionEvent::DailyReplay(name, Box::new(replay)),
                Err(cause) => SessionEvent::Notice(Text::new(format!("Cannot open that replay: {cause}"))),
            }),
            other => self.on_match_message(other),
        }
    }

    fn on_match_message(&mut self, message: ServerMessage) {
        let awaits_replay = self.tracker.awaited_result().is_some();
        match self.tracker.view_mut().map(|view| view.hear(message, awaits_replay)) {
            Some(Heard::Disagreement) => {
                self.connection.send(ClientMessage::Resync);
            }
            Some(Heard::End) => self.report_end(),
            Some(Heard::Unseated) => self.change_activity(ActivityTracker::on_unseated),
            Some(Heard::Nothing) | None => {}
        }
    }

    fn report_end(&mut self) {
        self.show_changes();
        self.events.push_back(SessionEvent::Ended);
    }

    fn on_welcome(&mut self, welcome: Welcome, now: u64) {
        self.login.welcomed(welcome.token);
        self.events.extend(self.login.token_to_keep(&welcome.name));
        self.connection.welcomed(welcome.protocol, now);
        self.restarting = false;
        self.lobby.mark_stale();
        self.social = Social::default();
        if let Some(view) = self.tracker.view_mut() {
            // The last link may have lost moves, so nothing can be built on them.
            view.stop_predicting();
        }
        if self.name.is_none() {
            self.events.push_back(SessionEvent::Welcomed);
            for line in [welcome.motd, self.login.explain_name(&welcome.name, self.target())].into_iter().flatten() {
                self.chat.announce(line);
            }
        }
        self.name = Some(welcome.name);
        let follow_up = self.change_activity(|tracker| tracker.on_new_link(welcome.in_match));
        self.follow_up(follow_up);
        if let Some(request) = self.tracker.request_to_rejoin() {
            self.request(request);
        }
        if let Some(message) = self.tournament.asked.take() {
            self.request(Request::Tournament(message));
        } else if let Some(message) = self.tournament.request_to_resume() {
            self.tell(message);
        }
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
            ErrorCode::SeqGap if self.view().is_some_and(|view| view.timeline().has_unanswered_moves()) => {
                self.connection.send(ClientMessage::Resync);
            }
            // A move of the last match has crossed the start of this one.
            ErrorCode::SeqGap => {}
            _ if about == Some("pause") => {
                if let Some(view) = self.tracker.view_mut() {
                    view.timeline_mut().is_pause_refused = true;
                }
                self.events.push_back(SessionEvent::Notice(message));
            }
            _ if matches!(about, Some("daily" | "enter_daily" | "daily_replay")) => {
                self.events.push_back(SessionEvent::DailyRefused(message));
            }
            _ if about == Some("replay") && self.tracker.awaited_result().is_some() => self.finish_unseen(),
            _ if about == Some("replay") => self.events.push_back(SessionEvent::ReplayRefused(message)),
            _ if self.tournament.asked.take_if(|asked| about == Some(asked.name())).is_some() => {
                self.events.push_back(SessionEvent::Refused(cause));
            }
            // A server may have crashed before it had saved the tournament.
            ErrorCode::NotFound if about == Some("show_tournament") => {
                self.tournament.forget();
                self.events.push_back(SessionEvent::Notice(message));
            }
            _ => match about.and_then(|about| self.change_activity(|tracker| tracker.take_refused(about))) {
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
        let is_rejoining = self.tracker.request_to_rejoin().as_ref() == Some(request);
        if is_rejoining {
            self.change_activity(ActivityTracker::on_rejoin_refused);
        }
        let has_moved_on = is_rejoining && matches!(self.activity(), Activity::Playing(_));
        if !has_moved_on && !matches!(request, Request::TopMatch { .. }) && !self.tracker.is_resumed_watch(request) {
            self.events.push_back(SessionEvent::Refused(cause));
        }
        let follow_up = self.tracker.after_refusal();
        self.follow_up(follow_up);
    }

    fn on_pong(&mut self, sent: u64, server_ms: u64, now: u64) {
        self.connection.clock.note(sent, server_ms, now);
        if let (Some(view), Some(offset)) = (self.tracker.view_mut(), self.connection.clock.offset()) {
            view.timeline_mut().offset = offset;
        }
    }

    fn on_waiting(&mut self, waiting: Waiting) {
        let replaces_code = waiting.invite.is_some() && self.activity().invite_code().is_some();
        if !self.change_activity(|tracker| tracker.on_waiting(waiting)) {
            return;
        }
        if replaces_code {
            self.chat.announce(Text::new("The link was lost, and the invite with it. Give your friend the new code."));
        }
        self.events.push_back(SessionEvent::Waiting);
    }

    fn on_party(&mut self, party: Party) {
        let news = self.party().zip(self.name()).map(|(before, own)| party_news::between(before, &party, own));
        if self.change_activity(|tracker| tracker.on_party(party)) {
            self.chat.forget_party();
            self.events.push_back(SessionEvent::PartyJoined);
        } else {
            for line in news.unwrap_or_default() {
                self.chat.announce_in_party(line);
            }
        }
    }

    fn on_tournament(&mut self, tournament: Box<Tournament>, now: u64) {
        if self.tournament.latest().is_some_and(|before| before.id != tournament.id) {
            self.chat.forget_tournament();
        }
        if self.tracker.take_join(&tournament) {
            self.events.push_back(SessionEvent::TournamentShown);
            let follow_up = self.tracker.after_refusal();
            self.follow_up(follow_up);
        }
        self.events.extend(self.tournament.hear(tournament, now));
    }

    fn on_start(&mut self, mut view: MatchView) {
        let is_rematch = view.duel().is_some_and(|duel| duel.start.tally != Sides::default());
        let earlier = self.view().filter(|earlier| earlier.id() == view.id());
        let is_new = earlier.is_none() || self.activity().is_beside_standings();
        view.timeline_mut().corrections = earlier.map_or(0, |earlier| earlier.timeline().corrections);
        if !self.tracker.on_start(view, self.has_version_2()) {
            return;
        }
        if is_new && !is_rematch {
            self.chat.forget_match();
        }
        self.events.push_back(SessionEvent::Started { is_new });
    }

    fn on_replay(&mut self, id: MatchId, file: &[u8]) {
        let replay = Replay::from_bytes(file);
        if let Some(view) = self.tracker.view_mut().filter(|view| view.id() == id) {
            view.set_replay(replay.as_ref().ok().cloned());
        }
        if self.tracker.awaited_result() == Some(id) {
            self.finish_unseen();
        }
        self.events.push_back(match replay {
            Ok(replay) => SessionEvent::Replay { id, replay: Box::new(replay) },
            Err(cause) => SessionEvent::Notice(Text::new(format!("Cannot open that replay: {cause}"))),
        });
    }

    fn finish_unseen(&mut self) {
        let Some(view) = self.tracker.view_mut() else { return };
        view.finish_unseen();
        if view.ending().is_some() {
            self.report_end();
        }
    }
}
