//! Spectators: the list of live matches, watching one, and TV.

use std::cmp::Reverse;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ErrorCode, Lobby};
use tileduel_shared::{Game, MatchId, Mode, Name, Sides};

use super::pairing::NEWCOMER_RATING;
use super::{Hub, PeerId, Place, Refusal, RoomId};
use crate::identity::Looks;
use crate::room::{Origin, Room, Seat};

/// Each list in the lobby is cut to this, so that its size does not grow with the players.
const LISTED: usize = 50;
/// With more peers than this, one list serves everyone for a second.
const CACHE_FROM_PEERS: usize = 200;
const CACHE_MS: u64 = 1_000;
/// How long TV shows a result.
const LINGER_MS: u64 = 5_000;

/// Any real match is better than a staged one. Then more people, and then higher ratings, make a better match.
fn appeal(room: &Room) -> (bool, usize, i32) {
    let game = room.game.setup().game;
    let people = room.seats.iter().filter(|seat| !seat.identity.bot).count();
    let ratings = room.seats.iter().map(|seat| seat.identity.rating(game).unwrap_or(NEWCOMER_RATING)).sum();
    (room.card.origin != Origin::Staged, people, ratings)
}

impl Hub {
    /// The live matches that are not private, best first.
    fn public_rooms(&self) -> Vec<RoomId> {
        let public = self.rooms.iter().filter(|(_, room)| room.is_live() && room.card.origin != Origin::Invite);
        let mut ranked: Vec<_> = public.map(|(&id, room)| (Reverse(appeal(room)), id)).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, id)| id).collect()
    }

    pub(crate) fn lobby(&mut self) -> Lobby {
        let now = self.out.now;
        if let Some((_, lobby)) = self.lobby_cache.as_ref().filter(|(made, _)| now < made + CACHE_MS) {
            return lobby.clone();
        }
        let rooms = self.public_rooms();
        let members = self.peers.values().filter_map(|peer| peer.member.as_ref());
        let mut online: Vec<_> = members.take(LISTED).map(|member| member.identity.player(None)).collect();
        online.sort_by(|a, b| a.name.cmp(&b.name));
        let lobby = Lobby {
            live: rooms.iter().filter_map(|id| Some(self.rooms.get(id)?.listing(now))).take(LISTED).collect(),
            waiting: self.seeks().take(LISTED).collect(),
            online,
            live_count: rooms.len() as u32,
            online_count: self.online.len() as u32,
        };
        self.lobby_cache = (self.peers.len() > CACHE_FROM_PEERS).then(|| (now, lobby.clone()));
        lobby
    }

    pub(super) fn watch_match(&mut self, id: PeerId, wanted: MatchId) -> Result<(), Refusal> {
        let missing = format!("no live match has the id {wanted}; the lobby lists those that are on");
        self.watch(id, self.room_of_match.get(&wanted).copied(), &missing)
    }

    pub(super) fn watch_player(&mut self, id: PeerId, name: &Name) -> Result<(), Refusal> {
        let place = self.find_by_name(&Looks::of(name)).and_then(|player| self.peers.get(&player));
        let is_public = |room: &RoomId| self.rooms.get(room).is_some_and(|room| room.card.origin != Origin::Invite);
        let room = place.and_then(|peer| if let Place::Seated(room, _) = peer.place { Some(room) } else { None });
        let missing = format!("{name} is not playing a public match; the lobby lists those that are on");
        self.watch(id, room.filter(is_public), &missing)
    }

    fn watch(&mut self, id: PeerId, room: Option<RoomId>, missing: &str) -> Result<(), Refusal> {
        self.require_free(id)?;
        let watched = room.is_some_and(|room| self.admit(id, room));
        watched.then_some(()).ok_or_else(|| Refusal::new(ErrorCode::NotFound, missing))
    }

    /// Moves a peer into a room's gallery, unless the room closes as the peer leaves its own place.
    fn admit(&mut self, id: PeerId, room: RoomId) -> bool {
        if self.peers.get(&id).is_some_and(|peer| peer.place != Place::Watching(room)) {
            self.go_to_lobby(id);
            if self.with_room(room, |room, _| room.gallery.add(id)).is_none() {
                return false;
            }
            self.set_place(id, Place::Watching(room));
        }
        self.with_room(room, |room, out| room.introduce(id, None, out)).is_some()
    }

    pub(super) fn watch_tv(&mut self, id: PeerId, step: i8) -> Result<(), Refusal> {
        self.require_free(id)?;
        let rooms = self.public_rooms();
        let watching = |room: &RoomId| self.peers.get(&id).is_some_and(|peer| peer.place == Place::Watching(*room));
        let current = rooms.iter().position(watching).filter(|_| step != 0);
        let next = current.map_or(0, |at| (at as isize + isize::from(step)).rem_euclid(rooms.len() as isize) as usize);
        self.tune(id, rooms.get(next).copied());
        Ok(())
    }

    /// Shows a viewer a room, or else a match that is staged for them. Gives the room.
    fn tune(&mut self, id: PeerId, room: Option<RoomId>) -> RoomId {
        let room = room.filter(|&room| self.admit(id, room)).unwrap_or_else(|| self.stage(id));
        self.tv_viewers.insert(id);
        room
    }

    fn stage(&mut self, viewer: PeerId) -> RoomId {
        self.go_to_lobby(viewer);
        let mut rng = self.chance.rng();
        let game = rng.pick(Game::ALL).unwrap_or(Game::Classic);
        let lower = 2 + rng.below(2) as usize;
        let seats = Sides::from_fn(|side| Seat::built_in(Level::ALL[lower + side as usize]));
        let room = self.open_room(seats, (game, Mode::Battle), Origin::Staged, Some(viewer));
        self.set_place(viewer, Place::Watching(room));
        room
    }

    /// Moves on the viewers whose match has ended, and those of a staged match once there is a real one.
    pub(super) fn change_channels(&mut self) {
        if self.tv_viewers.is_empty() {
            return;
        }
        let is_real = |room: &Room| room.is_live() && matches!(room.card.origin, Origin::Paired | Origin::Challenge);
        let has_real = self.rooms.values().any(|room| is_real(room));
        let is_stale = |room: &Room| {
            let lingered = room.over_since().is_some_and(|at| self.out.now >= at + LINGER_MS);
            lingered || (has_real && room.card.origin == Origin::Staged)
        };
        let moves_on = |id: &PeerId| match self.peers.get(id).map(|peer| &peer.place) {
            Some(Place::Watching(room)) => self.rooms.get(room).is_none_or(|room| is_stale(room)),
            _ => true,
        };
        let viewers: Vec<PeerId> = self.tv_viewers.iter().copied().filter(moves_on).collect();
        let mut best = if viewers.is_empty() { None } else { self.public_rooms().first().copied() };
        for viewer in viewers {
            best = Some(self.tune(viewer, best));
        }
    }
}
