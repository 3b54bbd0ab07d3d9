//! Moving people between the lobby, a wait, a seat and a match to watch, so that each is in one place only.

use std::collections::BTreeSet;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name, Sides};

use super::aborts::Aborts;
use super::contacts::ContactBook;
use super::dealer::Dealer;
use super::invites::{Invite, Invites};
use super::matchmaking::{Matchmaking, Seeker};
use super::presence::{PersonId, Place};
use super::seating::Seating;
use super::tv::{Tv, public_room_of};
use crate::events::{Channel, Contestant, LobbyToRoom, Outbox, PeerId, Policy, Refusal, RoomId, Vocabulary};
use crate::identity::NEWCOMER_RATING;
use crate::limits::{Limit, Limits};
use crate::secret_rng::SecretRng;

/// TV moves this many viewers at a time, so that a crowd holds nobody up.
const VIEWERS_AT_A_TIME: usize = 250;

pub(super) struct Placement {
    pub seating: Seating,
    pub matchmaking: Matchmaking,
    pub aborts: Aborts,
    pub invites: Invites,
    pub contacts: ContactBook,
    /// Those who have come to the lobby, and have not been sent its lists yet.
    pub newcomers: BTreeSet<PeerId>,
    pub tv: Tv,
    most_bots: usize,
}

impl Placement {
    /// `started_at` is in seconds since 1970.
    pub fn new(limits: &Limits, started_at: u64, rng: &mut SecretRng) -> Placement {
        Placement {
            seating: Seating::new(Dealer::new(rng.fork(), started_at)),
            matchmaking: Matchmaking::default(),
            aborts: Aborts::default(),
            invites: Invites::new(limits, rng.fork()),
            contacts: ContactBook::default(),
            newcomers: BTreeSet::new(),
            tv: Tv::new(rng.fork()),
            most_bots: limits.bot_matches.get() as usize,
        }
    }

    pub fn set_limits(&mut self, limits: &Limits) {
        self.invites.set_limits(limits);
        self.most_bots = limits.bot_matches.get() as usize;
    }

    pub fn is_empty(&self) -> bool {
        let nobody_waits =
            self.matchmaking.seekers().is_empty() && self.invites.is_empty() && self.tv.viewers.is_empty();
        nobody_waits && self.seating.people.is_empty() && self.seating.rooms.is_empty()
    }

    /// Takes someone out of whatever they are doing. A player resigns a match that is still on.
    pub fn go_to_lobby(&mut self, id: PersonId, out: &mut Outbox) {
        self.tv.viewers.remove(&id);
        match self.seating.people.place(id) {
            None | Some(Place::Lobby) => {}
            Some(Place::Seeking) => self.matchmaking.cancel(id),
            Some(Place::Inviting(code)) => self.invites.cancel(code),
            Some(Place::Seated(..) | Place::Watching(_)) => {
                self.seating.leave_room(id, out);
                self.newcomers.extend(self.seating.people.peer(id));
            }
        }
        self.seating.set_place(id, Place::Lobby);
    }

    /// Gives the newcomers who are still here, and in no room.
    pub fn take_newcomers(&mut self) -> Vec<PeerId> {
        let people = &self.seating.people;
        let place = |peer| people.place(people.by_peer(peer)?);
        let newcomers = std::mem::take(&mut self.newcomers).into_iter();
        newcomers.filter(|&peer| place(peer).is_some_and(|place| place.room().is_none())).collect()
    }

    /// Keeps a client out of a match that it could not decode.
    pub fn check_game(&self, id: PersonId, game: Game) -> Result<(), Refusal> {
        let is_known = self.seating.people.known(id).is_some_and(|known| known.has(game));
        if is_known { Ok(()) } else { Err(Refusal::unknown_game()) }
    }

    /// Keeps whoever waits after their aborts out of a match that counts.
    pub fn check_may_play(&self, id: PersonId, now: u64) -> Result<(), Refusal> {
        self.aborts.check_may_play(id, &self.seating.people, now)
    }

    pub fn has_first_version(&self, id: PersonId) -> bool {
        self.seating.people.known(id).is_some_and(Vocabulary::is_first_version)
    }

    // Ways to play.

    pub fn seek(&mut self, id: PersonId, game: Game, mode: Mode, out: &mut Outbox) -> Result<(), Refusal> {
        self.check_game(id, game)?;
        let Some(person) = self.seating.people.get(id) else { return Ok(()) };
        self.check_may_play(id, out.now)?;
        let rating = person.identity.rating(game).unwrap_or(NEWCOMER_RATING);
        self.go_to_lobby(id, out);
        self.seating.set_place(id, Place::Seeking);
        self.matchmaking.add(Seeker { person: id, game, mode, rating, since: out.now });
        self.pair_seekers(out);
        if self.seating.people.place(id) == Some(&Place::Seeking) {
            self.seating.people.tell(id, ServerMessage::Seeking { game, mode }, out);
        }
        Ok(())
    }

    pub fn pair_seekers(&mut self, out: &mut Outbox) {
        while let Some([first, second]) =
            self.matchmaking.take_pair(out.now, |a, b| self.contacts.are_apart(a, b, &self.seating.people))
        {
            self.seat_pair([first.person, second.person], first.game, first.mode, Policy::PAIRED, out);
        }
    }

    pub fn invite(&mut self, code: InviteCode, invite: Invite, out: &mut Outbox) -> Result<(), Refusal> {
        let Invite { host, game, mode } = invite;
        self.check_game(host, game)?;
        self.go_to_lobby(host, out);
        self.invites.open(code.clone(), invite);
        self.seating.set_place(host, Place::Inviting(code.clone()));
        self.seating.people.tell(host, ServerMessage::Invited { code, game, mode }, out);
        Ok(())
    }

    pub fn take_up(&mut self, id: PersonId, invite: Invite, out: &mut Outbox) -> Result<(), Refusal> {
        if invite.host == id {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "that is your own invite; give the code to a friend"));
        }
        self.check_game(id, invite.game)?;
        self.seat_pair([invite.host, id], invite.game, invite.mode, Policy::INVITED, out);
        Ok(())
    }

    pub fn seat_pair(&mut self, pair: [PersonId; 2], game: Game, mode: Mode, policy: Policy, out: &mut Outbox) {
        let contestants = self.gather(&pair, out);
        if contestants.len() == 2 {
            self.seating.open_room((game, mode), policy, contestants, Sides::default(), out);
        }
    }

    /// Brings people to the lobby, from where they can be seated.
    pub fn gather(&mut self, people: &[PersonId], out: &mut Outbox) -> Vec<Contestant> {
        for &id in people {
            self.go_to_lobby(id, out);
        }
        people.iter().filter_map(|&id| self.seating.contestant(id)).collect()
    }

    /// `players` counts the person too.
    pub fn challenge_bots(
        &mut self,
        id: PersonId,
        (game, mode): (Game, Mode),
        level: Level,
        players: usize,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        self.check_game(id, game)?;
        if !(2..=MOST_PLAYERS).contains(&players) {
            return Err(Refusal::new(ErrorCode::Malformed, format!("a match has 2 to {MOST_PLAYERS} players")));
        }
        let own_room = match self.seating.people.place(id) {
            Some(&Place::Seated(room, _)) => self.seating.rooms.get(room),
            _ => None,
        };
        // A room's bots play on while anyone else has a seat in it.
        let given_up =
            own_room.filter(|entry| entry.seats.iter().flatten().eq([&id])).map_or(0, |entry| entry.busy_bots());
        self.check_for_free_bots((players - 1).saturating_sub(given_up), out)?;
        let mut contestants = self.gather(&[id], out);
        if !contestants.is_empty() {
            contestants.extend(Contestant::built_ins(level).take(players - 1));
            self.seating.open_room((game, mode), Policy::AGAINST_BOT, contestants, Sides::default(), out);
        }
        Ok(())
    }

    pub fn check_for_free_bots(&self, wanted: usize, out: &mut Outbox) -> Result<(), Refusal> {
        if wanted == 0 || self.seating.rooms.busy_bots() + wanted <= self.most_bots {
            return Ok(());
        }
        out.count_refusal(Limit::BotMatches);
        let cause = match self.most_bots.saturating_sub(self.seating.rooms.busy_bots()) {
            0 => "all of this server's bots are busy; try again in a minute".into(),
            free => format!("this server has only {free} of its bots free; take fewer, or try again in a minute"),
        };
        Err(Refusal::new(ErrorCode::Full, cause))
    }

    pub fn rematch(&mut self, room: RoomId, tally: Sides<u32>, out: &mut Outbox) {
        let Some(entry) = self.seating.rooms.get(room) else { return };
        let players = Vec::from_iter(entry.seats.iter().flatten().copied());
        let may_play =
            |&id: &PersonId| if entry.opening().policy.rated { self.check_may_play(id, out.now) } else { Ok(()) };
        let waiting = players.iter().find_map(|id| Some((*id, may_play(id).err()?)));
        let refused =
            waiting.or_else(|| Some((*players.first()?, self.check_for_free_bots(entry.opposing_bots(), out).err()?)));
        if let Some((id, refusal)) = refused {
            out.lobby_to_room(room, LobbyToRoom::NoRematch);
            for &other in players.iter().filter(|&&other| other != id) {
                self.seating.people.notify(other, "There is no rematch for now: your opponent keeps aborting.", out);
            }
            return self.seating.people.tell(id, refusal.about("rematch"), out);
        }
        self.seating.on_rematch_agreed(room, tally, out);
    }

    // Ways to watch.

    pub fn watch(&mut self, id: PersonId, wanted: MatchId, out: &mut Outbox) -> Result<(), Refusal> {
        if let Some(room) = self.seating.rooms.by_match(wanted)
            && let Some(entry) = self.seating.rooms.get(room)
        {
            self.check_game(id, entry.game())?;
            if entry.opening().is_royale() && self.has_first_version(id) {
                return Err(Refusal::too_old_for("a Royale"));
            }
            self.tv.viewers.remove(&id);
            if self.move_to_watch(id, room, out) {
                return Ok(());
            }
        }
        Err(nothing_to_watch(&format!("no live match has the id {wanted}")))
    }

    /// Version 1 is shown the player's present match and no other.
    pub fn follow(&mut self, id: PersonId, name: &Name, out: &mut Outbox) -> Result<(), Refusal> {
        let people = &self.seating.people;
        let not_playing = || nothing_to_watch(&format!("{name} is not playing a public match"));
        let player = match people.by_name(name).and_then(|player| people.get(player)) {
            Some(player) => player,
            None if self.has_first_version(id) => return Err(not_playing()),
            None => return Err(Refusal::new(ErrorCode::NotFound, format!("{name} is not online"))),
        };
        let (key, name) = (player.key.clone(), player.identity.name.clone());
        let room = public_room_of(&key, &Vocabulary::of(tileduel_shared::protocol::VERSION), &self.seating);
        let match_id = room.and_then(|room| self.seating.rooms.get(room)).map(|entry| entry.opening().info.id);
        match match_id {
            Some(wanted) => self.watch(id, wanted, out)?,
            None if self.has_first_version(id) => return Err(not_playing()),
            None => {
                self.go_to_lobby(id, out);
                self.seating.people.tell(id, ServerMessage::Following { name }, out);
            }
        }
        if !self.has_first_version(id) {
            self.tv.viewers.insert(id, Channel::Player(key));
        }
        Ok(())
    }

    /// Says whether the room is still there, since it closes if its last player leaves it to watch it.
    pub fn move_to_watch(&mut self, id: PersonId, room: RoomId, out: &mut Outbox) -> bool {
        if self.seating.people.place(id) != Some(&Place::Watching(room)) {
            self.go_to_lobby(id, out);
        }
        self.seating.add_spectator(id, room, out)
    }

    pub fn show_tv(&mut self, id: PersonId, steps: i8, out: &mut Outbox) {
        let chosen = self.tv.choose(id, steps, &self.seating);
        if !chosen.is_some_and(|room| self.move_to_watch(id, room, out)) {
            self.go_to_lobby(id, out);
            let (game, bots) = self.tv.exhibition(self.seating.people.known(id).map_or(&[], Vocabulary::games));
            let room = self.seating.open_room((game, Mode::Battle), Policy::EXHIBITION, bots, Sides::default(), out);
            self.seating.add_spectator(id, room, out);
        }
        self.tv.viewers.insert(id, Channel::Best);
    }

    /// Takes viewers on to their next match. Says whether more of them may be due.
    pub fn move_viewers_on(&mut self, out: &mut Outbox) -> bool {
        let moving = self.tv.moving_on(VIEWERS_AT_A_TIME, &self.seating, out.now);
        for (id, channel) in &moving {
            let Channel::Player(key) = channel else {
                self.show_tv(*id, 0, out);
                continue;
            };
            if let Some(room) =
                self.seating.people.known(*id).and_then(|known| public_room_of(key, known, &self.seating))
            {
                self.move_to_watch(*id, room, out);
                self.tv.viewers.insert(*id, channel.clone());
            }
        }
        moving.len() == VIEWERS_AT_A_TIME
    }
}

fn nothing_to_watch(what: &str) -> Refusal {
    Refusal::new(ErrorCode::NotFound, format!("{what}; the lobby lists those that are on"))
}
