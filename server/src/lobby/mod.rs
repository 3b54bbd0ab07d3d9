//! The lobby: who is online and where, and every way into a room. It never sees a move.
//!
//! Each feature is a small type with its own state. This file hands them the requests and the rooms' events.

mod chat;
mod daily;
mod dealer;
mod directory;
mod feed;
mod identities;
mod invites;
mod matchmaking;
mod missed_results;
mod moderation;
mod presence;
mod records;
mod sanctions;
mod seating;
#[cfg(test)]
mod tests;
mod tv;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, ServerMessage};
use tileduel_shared::{Game, InviteCode, Mode, Name, Sides, Text};

use crate::events::{
    AdminReport, Claim, Command, Contestant, GatewayToLobby, LobbyToGateway, LobbyToRoom, Outbox, PeerId, Policy,
    Query, QueryOutcome, Refusal, Remembered, RoomId, RoomToLobby, Standing,
};
use crate::identity::{Identity, NEWCOMER_RATING, TokenHash};
use crate::limits::{Limit, Limits};
use crate::secret_rng::SecretRng;
use chat::Chat;
use dealer::Dealer;
use directory::MatchState;
use feed::Feed;
use identities::{Identified, Identities};
use invites::{Invite, Invites};
use matchmaking::{Matchmaking, Seeker};
use missed_results::MissedResults;
use presence::{Link, PersonId, Place};
use sanctions::Sanctions;
use seating::Seating;
use tv::Tv;

/// How often seekers are paired again, TV moves on, and changes go out.
const TICK_MS: u64 = 500;
/// TV moves this many viewers at a time, and the next after a pause, so that a crowd holds nobody up.
const VIEWERS_AT_A_TIME: usize = 250;
const VIEWERS_PAUSE_MS: u64 = 10;

pub(crate) struct Lobby {
    seating: Seating,
    identities: Identities,
    matchmaking: Matchmaking,
    invites: Invites,
    tv: Tv,
    chat: Chat,
    sanctions: Sanctions,
    feed: Feed,
    missed_results: MissedResults,
    has_storage: bool,
    most_bot_matches: usize,
    tick_at: u64,
}

impl Lobby {
    /// `started_at` is in seconds since 1970.
    pub fn new(limits: &Limits, has_storage: bool, started_at: u64, mut rng: SecretRng) -> Lobby {
        Lobby {
            seating: Seating::new(Dealer::new(rng.fork(), started_at)),
            identities: Identities::new(has_storage, &mut rng),
            matchmaking: Matchmaking::default(),
            invites: Invites::new(limits, rng.fork()),
            tv: Tv::new(rng.fork()),
            chat: Chat::new(limits),
            sanctions: Sanctions::default(),
            feed: Feed::default(),
            missed_results: MissedResults::default(),
            has_storage,
            most_bot_matches: limits.bot_matches.get() as usize,
            tick_at: TICK_MS,
        }
    }

    pub fn restore(&mut self, remembered: Remembered, out: &mut Outbox) {
        for ban in remembered.bans {
            self.sanctions.ban(ban);
        }
        for (opening, history) in remembered.journal.into_matches() {
            self.seating.reopen_room(opening, history, out);
        }
    }

    pub fn online_count(&self) -> usize {
        self.seating.people.online_count()
    }

    pub fn is_empty(&self) -> bool {
        let nobody_waits =
            self.matchmaking.seekers().is_empty() && self.invites.is_empty() && self.tv.viewers.is_empty();
        nobody_waits && self.seating.people.is_empty() && self.seating.rooms.is_empty()
    }

    pub fn on_gateway(&mut self, peer: PeerId, event: GatewayToLobby, out: &mut Outbox) {
        match (event, self.seating.people.by_peer(peer)) {
            (GatewayToLobby::Enter { token, claim, network, games }, _) => {
                self.enter(token, claim, Link::new(peer, network, games), out);
            }
            (GatewayToLobby::Request { message, finished_in }, Some(id)) => {
                let name = message.name();
                if let Err(refusal) = self.request(id, message, finished_in, out) {
                    out.lobby_to_peer(peer, refusal.about(name));
                }
            }
            (GatewayToLobby::Rename(identity), Some(id)) => self.rename(id, identity, out),
            (GatewayToLobby::SawResult, Some(id)) => {
                if let Some(person) = self.seating.people.get(id) {
                    self.missed_results.remove(person.token);
                }
            }
            (GatewayToLobby::Disconnected, Some(id)) => self.disconnect(id, out),
            // The peer was never admitted, or has been dismissed.
            (_, None) => {}
        }
    }

    fn request(
        &mut self,
        id: PersonId,
        message: ClientMessage,
        finished_in: Option<RoomId>,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        // What can be done from anywhere.
        let query = match &message {
            ClientMessage::Leave => {
                self.go_to_lobby(id, out);
                return Ok(());
            }
            ClientMessage::List => {
                self.list(id, out);
                return Ok(());
            }
            ClientMessage::Chat { text } => {
                return self.chat.say(id, text.clone(), &mut self.seating, &self.sanctions, out);
            }
            &ClientMessage::Leaderboard { game, bots } => Query::Leaderboard { game, bots },
            ClientMessage::Profile { name } => records::profile_query(name.clone(), id, &self.seating.people),
            &ClientMessage::Replay { id } => Query::Replay(id),
            &ClientMessage::Daily { game, date } => {
                self.check_game(id, game)?;
                daily::table_query(game, date, id, &self.seating, out.now)?
            }
            ClientMessage::EnterDaily { file } => daily::entry_query(file.clone(), id, &self.seating, out.now)?,
            ClientMessage::DailyReplay { game, date, name } => {
                daily::replay_query(*game, *date, name.clone(), id, &self.seating)?
            }
            _ => return self.request_to_move(id, message, finished_in, out),
        };
        records::ask(id, query, self.has_storage, &mut self.seating, out)
    }

    /// What takes someone to another place, and so is refused in a match. A refusal leaves them where they are.
    fn request_to_move(
        &mut self,
        id: PersonId,
        message: ClientMessage,
        finished_in: Option<RoomId>,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        if matches!(self.seating.people.place(id), Some(&Place::Seated(room, _)) if finished_in != Some(room)) {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "you are in a match; finish it or resign first"));
        }
        match message {
            ClientMessage::Seek { game, mode } => self.seek(id, game, mode, out),
            ClientMessage::Invite { game, mode } => self.invite(id, game, mode, out),
            ClientMessage::Join { code } => self.join(id, &code, out),
            ClientMessage::Challenge { game, mode, level } => self.challenge(id, game, mode, level, out),
            ClientMessage::Watch { id: wanted } => {
                let missing = format!("no live match has the id {wanted}");
                self.watch(id, self.seating.rooms.by_match(wanted), &missing, out)
            }
            ClientMessage::Follow { name } => {
                let missing = format!("{name} is not playing a public match");
                self.watch(id, self.listed_room_of(&name), &missing, out)
            }
            ClientMessage::Tv { step } => {
                self.show_tv(id, step, out);
                Ok(())
            }
            _ => Err(Refusal::new(ErrorCode::Malformed, "this server does not know that message")),
        }
    }

    // Coming and going.

    fn enter(&mut self, token: TokenHash, claim: Claim, link: Link, out: &mut Outbox) {
        let peer = link.peer;
        let identity = match self.identities.identify(token, claim, &self.seating.people) {
            Identified::As(identity) => identity,
            Identified::Unknown => return out.lobby_to_gateway(LobbyToGateway::Unknown(peer)),
            Identified::NameTaken => return out.lobby_to_gateway(LobbyToGateway::NameTaken(peer)),
        };
        if self.sanctions.is_banned(&identity.name, link.network) {
            return out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, moderation::banned().about("hello")));
        }
        if let Some(id) = self.seating.people.by_token(token) {
            if self.seating.live_game(id).is_some_and(|game| !link.games.contains(&game)) {
                let cause = "you are in a match of a game that is newer than this client; update tileduel";
                let refusal = Refusal::new(ErrorCode::Version, cause).about("hello");
                return out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, refusal));
            }
            self.dismiss(id, Refusal::new(ErrorCode::Replaced, "this name has connected from somewhere else"), out);
        }
        let name = identity.name.clone();
        let has_account = identity.account.is_some();
        let id = self.seating.people.add(identity, token);
        self.seating.people.connect(id, link);
        self.feed.add_newcomer(peer);
        let in_match = self.seating.keeps_seat(id);
        out.lobby_to_gateway(LobbyToGateway::Admit {
            peer,
            name,
            has_account,
            in_match,
            route: self.seating.route(id),
        });
        if !in_match {
            self.missed_results.send(token, peer, out);
        }
    }

    /// Gives a guest the name that an outage kept from them. A match that is on stays the guest's.
    fn rename(&mut self, id: PersonId, identity: Identity, out: &mut Outbox) {
        let Some(person) = self.seating.people.get(id) else { return };
        let name = identity.name.clone();
        if person.link.as_ref().is_some_and(|link| self.sanctions.is_banned(&name, link.network)) {
            return self.dismiss(id, moderation::banned(), out);
        }
        self.seating.people.add(identity, person.token);
        let text = Text::new(format!("The server's database is back, so you play as {name} from now on."));
        self.tell(id, ServerMessage::Renamed { name }, out);
        self.tell(id, ServerMessage::Notice { text }, out);
    }

    /// Closes someone's connection, if they have one. A seat waits for its player, as after any drop.
    fn dismiss(&mut self, id: PersonId, refusal: Refusal, out: &mut Outbox) {
        if let Some(peer) = self.seating.people.peer(id) {
            out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, refusal.into()));
            self.disconnect(id, out);
        }
    }

    fn disconnect(&mut self, id: PersonId, out: &mut Outbox) {
        self.seating.people.disconnect(id);
        if !self.seating.keeps_seat(id) {
            self.go_to_lobby(id, out);
            self.seating.people.remove(id);
        }
    }

    /// Takes someone out of whatever they are doing. A player resigns a match that is still on.
    fn go_to_lobby(&mut self, id: PersonId, out: &mut Outbox) {
        self.tv.viewers.remove(&id);
        match self.seating.people.place(id) {
            None | Some(Place::Lobby) => {}
            Some(Place::Seeking) => self.matchmaking.cancel(id),
            Some(Place::Inviting(code)) => self.invites.cancel(code),
            Some(Place::Seated(..) | Place::Watching(_)) => {
                self.seating.leave_room(id, out);
                if let Some(peer) = self.seating.people.peer(id) {
                    self.feed.add_newcomer(peer);
                }
            }
        }
        self.seating.set_place(id, Place::Lobby);
    }

    fn tell(&self, id: PersonId, message: ServerMessage, out: &mut Outbox) {
        if let Some(peer) = self.seating.people.peer(id) {
            out.lobby_to_peer(peer, message);
        }
    }

    /// Keeps a client out of a match that it could not decode.
    fn check_game(&self, id: PersonId, game: Game) -> Result<(), Refusal> {
        if self.seating.people.games(id).contains(&game) { Ok(()) } else { Err(Refusal::unknown_game()) }
    }

    // Ways to play.

    fn seek(&mut self, id: PersonId, game: Game, mode: Mode, out: &mut Outbox) -> Result<(), Refusal> {
        self.check_game(id, game)?;
        let Some(person) = self.seating.people.get(id) else { return Ok(()) };
        self.matchmaking.check_may_seek(person.token, out.now)?;
        let rating = person.identity.rating(game).unwrap_or(NEWCOMER_RATING);
        self.go_to_lobby(id, out);
        self.seating.set_place(id, Place::Seeking);
        self.matchmaking.add(Seeker { person: id, game, mode, rating, since: out.now });
        self.pair_seekers(out);
        if self.seating.people.place(id) == Some(&Place::Seeking) {
            self.tell(id, ServerMessage::Seeking { game, mode }, out);
        }
        Ok(())
    }

    fn pair_seekers(&mut self, out: &mut Outbox) {
        while let Some([first, second]) = self.matchmaking.take_pair(out.now) {
            self.seat_pair([first.person, second.person], first.game, first.mode, Policy::PAIRED, out);
        }
    }

    fn invite(&mut self, id: PersonId, game: Game, mode: Mode, out: &mut Outbox) -> Result<(), Refusal> {
        self.check_game(id, game)?;
        self.go_to_lobby(id, out);
        let code = self.invites.open(Invite { host: id, game, mode });
        self.seating.set_place(id, Place::Inviting(code.clone()));
        self.tell(id, ServerMessage::Invited { code, game, mode }, out);
        Ok(())
    }

    fn join(&mut self, id: PersonId, code: &InviteCode, out: &mut Outbox) -> Result<(), Refusal> {
        let Some(link) = self.seating.people.link(id) else { return Ok(()) };
        let invite = self.invites.find(code, id, link.network, out)?;
        self.check_game(id, invite.game)?;
        self.seat_pair([invite.host, id], invite.game, invite.mode, Policy::INVITED, out);
        Ok(())
    }

    fn seat_pair(&mut self, pair: [PersonId; 2], game: Game, mode: Mode, policy: Policy, out: &mut Outbox) {
        for id in pair {
            self.go_to_lobby(id, out);
        }
        if let [Some(first), Some(second)] = pair.map(|id| self.seating.contestant(id)) {
            self.seating.open_room(game, mode, policy, Sides([first, second]), out);
        }
    }

    fn challenge(
        &mut self,
        id: PersonId,
        game: Game,
        mode: Mode,
        level: Level,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        self.check_game(id, game)?;
        let rooms = &self.seating.rooms;
        let gives_one_up = match self.seating.people.place(id) {
            Some(&Place::Seated(room, _)) => rooms.get(room).is_some_and(|entry| entry.occupies_bot()),
            _ => false,
        };
        if !gives_one_up {
            self.check_for_free_bot(out)?;
        }
        self.go_to_lobby(id, out);
        if let Some(player) = self.seating.contestant(id) {
            let contestants = Sides([player, Contestant::built_in(level)]);
            self.seating.open_room(game, mode, Policy::AGAINST_BOT, contestants, out);
        }
        Ok(())
    }

    fn check_for_free_bot(&self, out: &mut Outbox) -> Result<(), Refusal> {
        if self.seating.rooms.against_bots() < self.most_bot_matches {
            return Ok(());
        }
        out.count_refusal(Limit::BotMatches);
        Err(Refusal::new(ErrorCode::Full, "all of this server's bots are busy; try again in a minute"))
    }

    fn rematch(&mut self, room: RoomId, tally: Sides<u32>, out: &mut Outbox) {
        let Some(entry) = self.seating.rooms.get(room) else { return };
        if entry.is_against_bot()
            && let Err(refusal) = self.check_for_free_bot(out)
        {
            out.lobby_to_room(room, LobbyToRoom::NoRematch);
            if let Some(&id) = entry.seats.iter().flatten().next() {
                self.tell(id, refusal.about("rematch"), out);
            }
            return;
        }
        self.seating.on_rematch_agreed(room, tally, out);
    }

    // Ways to watch.

    fn listed_room_of(&self, name: &Name) -> Option<RoomId> {
        let player = self.seating.people.online_by_name(name)?;
        let &Place::Seated(room, _) = self.seating.people.place(player)? else { return None };
        self.seating.rooms.get(room)?.opening().policy.listed.then_some(room)
    }

    fn watch(&mut self, id: PersonId, room: Option<RoomId>, missing: &str, out: &mut Outbox) -> Result<(), Refusal> {
        if let Some(room) = room
            && let Some(entry) = self.seating.rooms.get(room)
        {
            self.check_game(id, entry.game())?;
            self.tv.viewers.remove(&id);
            if self.move_to_watch(id, room, out) {
                return Ok(());
            }
        }
        Err(Refusal::new(ErrorCode::NotFound, format!("{missing}; the lobby lists those that are on")))
    }

    /// Says whether the room is still there, since it closes if its last player leaves it to watch it.
    fn move_to_watch(&mut self, id: PersonId, room: RoomId, out: &mut Outbox) -> bool {
        if self.seating.people.place(id) != Some(&Place::Watching(room)) {
            self.go_to_lobby(id, out);
        }
        self.seating.add_spectator(id, room, out)
    }

    fn show_tv(&mut self, id: PersonId, steps: i8, out: &mut Outbox) {
        let chosen = self.tv.choose(id, steps, &self.seating);
        if !chosen.is_some_and(|room| self.move_to_watch(id, room, out)) {
            self.go_to_lobby(id, out);
            let (game, bots) = self.tv.exhibition(self.seating.people.games(id));
            let room = self.seating.open_room(game, Mode::Battle, Policy::EXHIBITION, bots, out);
            self.seating.add_spectator(id, room, out);
        }
        self.tv.viewers.insert(id);
    }

    fn list(&mut self, id: PersonId, out: &mut Outbox) {
        let Some(peer) = self.seating.people.peer(id) else { return };
        self.feed.remove_newcomer(peer);
        out.lobby_to_peer(peer, ServerMessage::Matches(self.lists(out.now)));
    }

    /// The live matches, the seeks and who is online, as the lobby and the web page show them.
    pub fn lists(&mut self, now: u64) -> protocol::Lobby {
        self.feed.refresh(&self.seating, &self.matchmaking, now);
        self.feed.lists().clone()
    }

    // From the rooms, the database, the host and the clock.

    pub fn on_room(&mut self, room: RoomId, event: RoomToLobby, out: &mut Outbox) {
        match event {
            RoomToLobby::Opened => self.seating.on_opened(room, out),
            RoomToLobby::Decided { aborted_by } => {
                self.seating.rooms.set_state(room, MatchState::Decided);
                if let Some(entry) = self.seating.rooms.get(room) {
                    self.matchmaking.note_result(entry.opening(), aborted_by, out.now);
                }
            }
            RoomToLobby::Ended(end) => {
                if let Some(entry) = self.seating.rooms.get(room) {
                    self.missed_results.add(entry, &end, out.now);
                }
                self.seating.on_ended(room, out);
            }
            RoomToLobby::RematchAgreed { tally } => self.rematch(room, tally, out),
            RoomToLobby::Saved(saved, told) => {
                self.missed_results.note_saved(&saved);
                records::note_saved(&saved, told, &mut self.seating, out);
            }
            RoomToLobby::Failed => {
                let Some(entry) = self.seating.rooms.remove(room) else { return };
                for id in entry.people() {
                    self.dismiss(id, Refusal::new(ErrorCode::Unavailable, "the server failed in this match"), out);
                    self.seating.people.remove(id);
                }
            }
        }
    }

    pub fn on_standings(&mut self, standings: &[Standing]) {
        for standing in standings {
            self.seating.rooms.note_standing(standing);
        }
    }

    pub fn on_query(&mut self, peer: PeerId, query: &Query, outcome: QueryOutcome, out: &mut Outbox) {
        records::answer(peer, query, outcome, &mut self.seating.people, out);
    }

    pub fn on_admin(&mut self, command: Command, out: &mut Outbox) -> Result<AdminReport, String> {
        let (report, expulsion) = moderation::run(command, &self.seating, &mut self.sanctions, out)?;
        if let Some((id, refusal)) = expulsion {
            self.go_to_lobby(id, out);
            self.dismiss(id, refusal, out);
        }
        Ok(report)
    }

    pub fn next_deadline(&self) -> u64 {
        self.tick_at
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        if out.now < self.tick_at {
            return;
        }
        self.matchmaking.forget_old_aborts(out.now);
        self.pair_seekers(out);
        let moving = self.tv.moving_on(VIEWERS_AT_A_TIME, &self.seating, out.now);
        self.tick_at = out.now + if moving.len() == VIEWERS_AT_A_TIME { VIEWERS_PAUSE_MS } else { TICK_MS };
        for id in moving {
            self.show_tv(id, 0, out);
        }
        self.feed.refresh(&self.seating, &self.matchmaking, out.now);
        self.feed.keep_newcomers(&self.seating.people);
        self.feed.send(out);
    }
}
