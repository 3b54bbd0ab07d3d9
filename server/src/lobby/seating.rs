//! Who is in which room. Only this type opens and closes rooms, or moves a person into one or out of it.
//!
//! So a seat that the lobby has promised is always there, however late a room's events arrive.

use tileduel_shared::versus::rules::COUNTDOWN;
use tileduel_shared::{Game, Mode, Sides};

use super::dealer::Dealer;
use super::directory::{Directory, MatchState};
use super::presence::{PersonId, Place, Presence};
use crate::events::{
    Contestant, Counted, History, LobbyToGateway, LobbyToRoom, MatchEnd, MatchInfo, Members, NameChange, Occupant,
    Opening, Outbox, Policy, RoomId, Route, ServerId,
};
use crate::identity::Identity;

pub(super) struct Seating {
    pub people: Presence,
    pub rooms: Directory,
    pub dealer: Dealer,
}

impl Seating {
    pub fn new(dealer: Dealer) -> Seating {
        Seating { people: Presence::default(), rooms: Directory::default(), dealer }
    }

    pub fn contestant(&self, id: PersonId) -> Option<Contestant> {
        let person = self.people.get(id)?;
        Some(Contestant { identity: person.identity.clone(), occupant: Occupant::Remote(person.token) })
    }

    /// Opens a room for a new match. Its players must be in the lobby.
    pub fn open_room(
        &mut self,
        (game, mode): (Game, Mode),
        policy: Policy,
        contestants: Vec<Contestant>,
        tally: Sides<u32>,
        out: &mut Outbox,
    ) -> RoomId {
        let info = MatchInfo { tally, ..self.dealer.deal(game, mode, policy, &contestants, out.now) };
        let opening = Opening { policy, info, contestants };
        note_start(&opening, out);
        self.open(opening, None, out)
    }

    /// Opens a room for a match from the journal, and keeps its seats for its players. Call it for the newest first.
    pub fn reopen_room(&mut self, opening: Opening, mut history: History, out: &mut Outbox) {
        for (contestant, has_left) in opening.contestants.iter().zip(&mut history.progress.left) {
            let Some(token) = contestant.token() else { continue };
            // A match whose result the database never took comes back too, and must yield to a newer one.
            *has_left |= self.people.by_token(token).is_some();
            if !*has_left {
                self.people.add(contestant.identity.clone(), token);
            }
        }
        self.open(opening, Some(history), out);
    }

    fn open(&mut self, opening: Opening, history: Option<History>, out: &mut Outbox) -> RoomId {
        let players = opening.contestants.iter().filter_map(|player| self.people.by_token(player.token()?));
        let room = self.rooms.new_id(self.choose_server(players, &out.members));
        self.rooms.add(room, opening.clone(), out.now);
        for (seat, contestant) in opening.seats() {
            let has_left = history.as_ref().is_some_and(|history| history.progress.left[seat.index()]);
            if !has_left
                && let Some(id) = contestant.token().and_then(|token| self.people.by_token(token))
                && let Some(entry) = self.rooms.get_mut(room)
            {
                entry.seats[seat.index()] = Some(id);
                self.set_place(id, Place::Seated(room, seat));
            }
        }
        out.lobby_to_room(room, LobbyToRoom::Open(Box::new(opening), history));
        room
    }

    /// Of these people's servers, or else of all, the one with the fewest rooms that can be reached.
    fn choose_server(&self, people: impl Iterator<Item = PersonId>, members: &Members) -> ServerId {
        let least_busy = |servers: &[ServerId]| {
            let reachable = servers.iter().copied().filter(|&server| members.can_reach(server));
            reachable.min_by_key(|&server| self.rooms.count_on(server))
        };
        let theirs = Vec::from_iter(people.filter_map(|id| Some(self.people.peer(id)?.server())));
        least_busy(&theirs).or_else(|| least_busy(&members.all)).unwrap_or(members.own)
    }

    /// Opens a room in the place of one whose server has gone, for the same people.
    pub fn take_over(&mut self, lost: RoomId, history: History, out: &mut Outbox) {
        let Some(mut entry) = self.rooms.remove(lost) else { return };
        let server = self.choose_server(entry.seats.iter().flatten().copied(), &out.members);
        let room = self.rooms.new_id(server);
        for id in entry.people() {
            match self.people.place(id) {
                Some(&Place::Seated(_, seat)) => self.set_place(id, Place::Seated(room, seat)),
                _ => self.set_place(id, Place::Watching(room)),
            }
        }
        let (left, is_live) = (history.progress.left.clone(), history.ending.is_none());
        out.lobby_to_room(room, LobbyToRoom::Open(Box::new(entry.opening().clone()), Some(history)));
        let (askers, id) = (entry.replay_askers.clone(), entry.opening().info.id);
        entry.is_taken_over = true;
        self.rooms.insert(room, entry);
        if is_live {
            self.rooms.set_state(room, MatchState::Live);
        }
        self.release_empty_seats(room, &left, out);
        for peer in askers {
            out.lobby_to_room(room, LobbyToRoom::SendReplay(peer, id));
        }
    }

    /// Tells a room of the players who have gone, beyond those that it knows to have `left`.
    pub fn release_empty_seats(&self, room: RoomId, left: &[bool], out: &mut Outbox) {
        let Some(entry) = self.rooms.get(room) else { return };
        for (seat, contestant) in entry.opening().seats() {
            if !contestant.is_built_in() && entry.seats[seat.index()].is_none() && !left[seat.index()] {
                out.lobby_to_room(room, LobbyToRoom::ReleaseSeat(seat));
            }
        }
    }

    /// Makes someone who is in the lobby, or watches that room already, its spectator. Says whether it is there.
    pub fn add_spectator(&mut self, id: PersonId, room: RoomId, out: &mut Outbox) -> bool {
        let Some(entry) = self.rooms.get_mut(room) else { return false };
        entry.spectators.insert(id);
        self.set_place(id, Place::Watching(room));
        self.send_route(id, out);
        true
    }

    /// Takes someone out of their room. A player resigns a match that is still on.
    pub fn leave_room(&mut self, id: PersonId, out: &mut Outbox) {
        let Some(place) = self.people.place(id).cloned() else { return };
        let Some(room) = place.room() else { return };
        if let Some(peer) = self.people.peer(id) {
            self.set_place(id, Place::Lobby);
            out.lobby_to_gateway(LobbyToGateway::Route(peer, Route::Lobby));
        } else {
            self.people.remove(id);
        }
        let Some(entry) = self.rooms.get_mut(room) else { return };
        if let Place::Seated(_, seat) = place {
            entry.seats[seat.index()] = None;
            out.lobby_to_room(room, LobbyToRoom::ReleaseSeat(seat));
        } else {
            entry.spectators.remove(&id);
        }
        self.close_if_deserted(room, out);
    }

    /// In every room, and for the player if they are here, whom it gives.
    pub fn rename(&mut self, change: &NameChange, out: &mut Outbox) -> Option<PersonId> {
        for room in self.rooms.rename(change) {
            out.lobby_to_room(room, LobbyToRoom::Rename(Box::new(change.clone())));
        }
        let person = self.people.get(self.people.by_account(change.account)?)?;
        let account = person.identity.account.filter(|_| !change.is_erasure());
        Some(self.people.add(Identity { name: change.new.clone(), account, ..person.identity.clone() }, person.token))
    }

    pub fn set_place(&mut self, id: PersonId, place: Place) {
        if let Some(person) = self.people.get_mut(id) {
            person.place = place;
        }
    }

    /// Where the gateway should send someone's moves. Nobody is sent to a room before it has opened.
    pub fn route(&self, id: PersonId) -> Route {
        let is_open = |room| self.rooms.get(room).is_some_and(|entry| entry.is_open);
        match self.people.place(id) {
            Some(&Place::Seated(room, seat)) if is_open(room) => Route::Seat(room, seat),
            Some(&Place::Watching(room)) if is_open(room) => Route::Spectator(room),
            _ => Route::Lobby,
        }
    }

    fn send_route(&self, id: PersonId, out: &mut Outbox) {
        if let Some(peer) = self.people.peer(id) {
            out.lobby_to_gateway(LobbyToGateway::Route(peer, self.route(id)));
        }
    }

    /// Whether someone has a seat that waits for them if their connection closes.
    pub fn keeps_seat(&self, id: PersonId) -> bool {
        self.live_match(id).is_some()
    }

    /// The match in which someone has a seat, until its result is announced.
    pub fn live_match(&self, id: PersonId) -> Option<&Opening> {
        let &Place::Seated(room, _) = self.people.place(id)? else { return None };
        self.rooms.get(room).filter(|entry| !entry.has_ended()).map(|entry| entry.opening())
    }

    /// Whether someone would give up a match by going elsewhere. Their gateway may know that they have `finished_in` it.
    pub fn has_stake(&self, id: PersonId, finished_in: Option<RoomId>, members: &Members) -> bool {
        let Some(&Place::Seated(room, _)) = self.people.place(id) else { return false };
        let is_taken_over = self.rooms.get(room).is_some_and(|entry| entry.is_taken_over);
        !finished_in.is_some_and(|finished| finished == room || (is_taken_over && !members.has(finished.server())))
    }

    /// Whether someone's match is a tournament's, and in its countdown.
    pub fn has_just_been_paired(&self, id: PersonId, now: u64) -> bool {
        let Some(&Place::Seated(room, _)) = self.people.place(id) else { return false };
        let entry = self.rooms.get(room).filter(|entry| entry.state() == MatchState::Live);
        entry.is_some_and(|entry| {
            entry.opening().policy.tournament.is_some() && now < entry.opened_at + u64::from(COUNTDOWN)
        })
    }

    pub fn on_opened(&mut self, room: RoomId, out: &mut Outbox) {
        let Some(entry) = self.rooms.get_mut(room) else { return };
        entry.is_open = true;
        for id in entry.people() {
            self.people.note_change(id);
            self.send_route(id, out);
        }
    }

    /// A seat waits for its player no longer than the match lasts.
    pub fn on_ended(&mut self, room: RoomId, end: &MatchEnd, out: &mut Outbox) {
        self.rooms.set_state(room, MatchState::Ended { at: out.now });
        if let Some(entry) = self.rooms.get_mut(room) {
            entry.replay_askers = Vec::new();
            entry.is_stored = end.is_stored_under(entry.opening().policy);
        }
        let seats = self.rooms.get(room).map(|entry| entry.seats.clone()).unwrap_or_default();
        for &id in seats.iter().flatten() {
            if self.people.link(id).is_none() {
                self.leave_room(id, out);
            }
        }
        self.close_if_deserted(room, out);
    }

    /// Deals a rematch, unless a player has left since agreeing to it.
    pub fn on_rematch_agreed(&mut self, room: RoomId, tally: Sides<u32>, out: &mut Outbox) {
        let Some(entry) = self.rooms.get(room) else { return };
        let Opening { policy, info: last, mut contestants } = entry.opening().clone();
        for (contestant, seat) in contestants.iter_mut().zip(&entry.seats) {
            if !contestant.is_built_in() {
                let Some(with_new_rating) = seat.and_then(|id| self.contestant(id)) else { return };
                *contestant = with_new_rating;
            }
        }
        let dealt = self.dealer.deal(last.setup.game, last.setup.mode, policy, &contestants, out.now);
        let info = MatchInfo { tally, ..dealt };
        let opening = Opening { policy, info, contestants };
        note_start(&opening, out);
        for id in entry.people() {
            self.people.note_change(id);
        }
        self.rooms.begin_match(room, opening.clone());
        out.lobby_to_room(room, LobbyToRoom::Rematch(Box::new(opening)));
    }

    pub fn close_if_deserted(&mut self, room: RoomId, out: &mut Outbox) {
        if self.rooms.get(room).is_some_and(|entry| entry.is_deserted()) {
            self.rooms.remove(room);
            out.lobby_to_room(room, LobbyToRoom::Close);
        }
    }
}

fn note_start(Opening { info, contestants, .. }: &Opening, out: &mut Outbox) {
    let players = Vec::from_iter(contestants.iter().map(|player| &*player.identity.name)).join(", ");
    let (game, mode) = (info.setup.game.key(), info.setup.mode.key());
    tracing::info!(id = %info.id, game, mode, players, rated = info.rated, "match started");
    out.count(Counted::MatchStarted(info.setup.game));
}
