//! Bringing players together: seeks by rating, invites by code, and challenges to bots.

use std::collections::HashMap;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ErrorCode, Seek, ServerMessage};
use tileduel_shared::{Game, InviteCode, Mode, Sides};

use super::{Hub, PeerId, Place, Refusal};
use crate::identity::TokenHash;
use crate::limits::Limit;
use crate::room::{Occupant, Origin, Seat};

pub(super) const NEWCOMER_RATING: i32 = 1500;
/// The gap in rating that is paired at once, and how much it widens with each second of waiting.
const FIRST_GAP: u64 = 200;
const GAP_A_SECOND: u64 = 100;
const ABORTS_IN_A_ROW: u32 = 3;
const ABORT_DELAY_MS: u64 = 60_000;
const ABORTS_REMEMBERED_MS: u64 = 3_600_000;

struct Seeker {
    peer: PeerId,
    wants: (Game, Mode),
    rating: i32,
    since: u64,
}

#[derive(Default)]
pub(super) struct Pairing {
    /// Longest wait first. Near ratings pair at once, so this stays short however many come.
    seekers: Vec<Seeker>,
    invites: HashMap<InviteCode, (PeerId, Game, Mode)>,
    /// Each player's aborts in a row, and the time of the last.
    aborts: HashMap<TokenHash, (u32, u64)>,
}

impl Pairing {
    pub fn is_empty(&self) -> bool {
        self.seekers.is_empty() && self.invites.is_empty()
    }

    pub fn cancel_seek(&mut self, peer: PeerId) {
        self.seekers.retain(|seeker| seeker.peer != peer);
    }

    pub fn cancel_invite(&mut self, code: &InviteCode) {
        self.invites.remove(code);
    }

    pub fn note_abort(&mut self, token: TokenHash, now: u64) {
        let (count, last) = self.aborts.entry(token).or_default();
        (*count, *last) = (*count + 1, now);
    }

    pub fn note_played(&mut self, token: TokenHash) {
        self.aborts.remove(&token);
    }

    fn delay_ms(&self, token: TokenHash, now: u64) -> u64 {
        let punished = self.aborts.get(&token).filter(|(count, _)| *count >= ABORTS_IN_A_ROW);
        punished.map_or(0, |(_, last)| (last + ABORT_DELAY_MS).saturating_sub(now))
    }

    /// Removes and gives the two nearest seekers among those that may be paired by now.
    fn take_pair(&mut self, now: u64) -> Option<[Seeker; 2]> {
        let pairs = (0..self.seekers.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let gap = |&(earlier, later): &(usize, usize)| {
            let (a, b) = (&self.seekers[earlier], &self.seekers[later]);
            let gap = u64::from(a.rating.abs_diff(b.rating));
            (a.wants == b.wants && gap <= FIRST_GAP + GAP_A_SECOND * (now - a.since) / 1000).then_some(gap)
        };
        let (_, (earlier, later)) = pairs.filter_map(|pair| Some((gap(&pair)?, pair))).min()?;
        let later = self.seekers.remove(later);
        Some([self.seekers.remove(earlier), later])
    }
}

impl Hub {
    pub(super) fn seek(&mut self, id: PeerId, game: Game, mode: Mode) -> Result<(), Refusal> {
        self.require_free(id)?;
        let Some(member) = self.member(id) else { return Ok(()) };
        let wait = self.pairing.delay_ms(member.token, self.out.now).div_ceil(1000);
        if wait > 0 {
            let cause = format!("you aborted {ABORTS_IN_A_ROW} matches in a row; seek again in {wait} s");
            return Err(Refusal::new(ErrorCode::TooFast, cause));
        }
        let rating = member.identity.rating(game).unwrap_or(NEWCOMER_RATING);
        self.go_to_lobby(id);
        self.set_place(id, Place::Seeking);
        self.pairing.seekers.push(Seeker { peer: id, wants: (game, mode), rating, since: self.out.now });
        self.pair_seekers();
        if self.peers.get(&id).is_some_and(|peer| peer.place == Place::Seeking) {
            self.out.send(id, ServerMessage::Seeking { game, mode });
        }
        Ok(())
    }

    pub(super) fn pair_waiting(&mut self) {
        let now = self.out.now;
        self.pairing.aborts.retain(|_, (_, last)| now < *last + ABORTS_REMEMBERED_MS);
        self.pair_seekers();
    }

    fn pair_seekers(&mut self) {
        while let Some([first, second]) = self.pairing.take_pair(self.out.now) {
            self.seat_pair([first.peer, second.peer], first.wants, Origin::Paired);
        }
    }

    pub(super) fn seeks(&self) -> impl Iterator<Item = Seek> {
        self.pairing.seekers.iter().filter_map(|&Seeker { peer, wants: (game, mode), .. }| {
            Some(Seek { player: self.member(peer)?.identity.player(Some(game)), game, mode })
        })
    }

    pub(super) fn invite(&mut self, id: PeerId, game: Game, mode: Mode) -> Result<(), Refusal> {
        self.require_free(id)?;
        self.go_to_lobby(id);
        let mut rng = self.chance.rng();
        let mut code = InviteCode::random(&mut rng);
        while self.pairing.invites.contains_key(&code) {
            code = InviteCode::random(&mut rng);
        }
        self.pairing.invites.insert(code.clone(), (id, game, mode));
        self.set_place(id, Place::Inviting(code.clone()));
        self.out.send(id, ServerMessage::Invited { code, game, mode });
        Ok(())
    }

    pub(super) fn join(&mut self, id: PeerId, code: &InviteCode) -> Result<(), Refusal> {
        self.require_free(id)?;
        let invite = self.pairing.invites.get(code).copied();
        self.guess(id, invite.is_some())?;
        let Some((host, game, mode)) = invite else {
            let cause = format!("no invite has the code \"{code}\"; check it with whoever invited you");
            return Err(Refusal::new(ErrorCode::NotFound, cause));
        };
        if host == id {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "that is your own invite; give the code to a friend"));
        }
        self.seat_pair([host, id], (game, mode), Origin::Invite);
        Ok(())
    }

    pub(super) fn challenge(&mut self, id: PeerId, game: Game, mode: Mode, level: Level) -> Result<(), Refusal> {
        self.require_free(id)?;
        let with_bots = self.rooms.values().filter(|room| room.card.origin == Origin::Challenge);
        let running = with_bots.filter(|room| room.seats.iter().all(|seat| seat.peer != Some(id))).count();
        if running >= self.settings.limits.bot_matches.get() as usize {
            self.out.metrics.refuse(Limit::BotMatches);
            return Err(Refusal::new(ErrorCode::Full, "all of this server's bots are busy; try again in a minute"));
        }
        if let Some(seat) = self.take_seat(id) {
            self.open_room(Sides([seat, Seat::built_in(level)]), (game, mode), Origin::Challenge, None);
        }
        Ok(())
    }

    fn seat_pair(&mut self, peers: [PeerId; 2], wanted: (Game, Mode), origin: Origin) {
        if let [Some(first), Some(second)] = peers.map(|id| self.take_seat(id)) {
            self.open_room(Sides([first, second]), wanted, origin, None);
        }
    }

    fn take_seat(&mut self, id: PeerId) -> Option<Seat> {
        self.go_to_lobby(id);
        let member = self.member(id)?;
        Some(Seat::new(member.identity.clone(), Occupant::Remote(member.token), Some(id)))
    }
}
