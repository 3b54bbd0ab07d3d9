//! The lobby's list of rooms, with its indexes: by match, by appeal, and the count of the bots at play.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};

use tileduel_shared::protocol::{LiveMatch, LiveRoyale};
use tileduel_shared::{Game, MatchId, Sides};

use super::presence::PersonId;
use crate::events::{IdMap, NameChange, Opening, PeerId, RoomId, ServerId, Standing, Vocabulary};
use crate::identity::NEWCOMER_RATING;
use crate::limits::Bucket;

/// Any real match is better than an exhibition. Then more people, and then higher ratings, make a better match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appeal {
    is_real: bool,
    people: usize,
    /// Twice their mean.
    ratings: i32,
}

/// The best room sorts first.
type Rank = (Reverse<Appeal>, RoomId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MatchState {
    Live,
    /// It has a result, which has not been announced yet.
    Decided,
    Ended {
        at: u64,
    },
}

pub(super) struct RoomEntry {
    /// Of the room's current match. It is indexed, so it changes only through [`Directory::begin_match`].
    opening: Opening,
    state: MatchState,
    /// The room has said that it is open, so peers may be routed to it.
    pub is_open: bool,
    pub opened_at: u64,
    /// It has taken the place of a room whose server has gone.
    pub is_taken_over: bool,
    /// The database has its match's result.
    pub is_stored: bool,
    /// The latest who have asked for the replay, which the room may keep them waiting for.
    pub replay_askers: Vec<PeerId>,
    /// Of a duel that was aborted: the sides that gave up without a move.
    pub never_moved: Sides<bool>,
    /// One for each contestant.
    pub seats: Vec<Option<PersonId>>,
    pub spectators: BTreeSet<PersonId>,
    /// As the room last reported them.
    scores: Sides<u32>,
    clock_ms: u32,
    pub is_paused: bool,
    /// The rate that its spectators' chat shares.
    pub spectator_chat: Bucket,
}

impl RoomEntry {
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    pub fn state(&self) -> MatchState {
        self.state
    }

    pub fn game(&self) -> Game {
        self.opening.info.setup.game
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, MatchState::Ended { .. })
    }

    fn built_in_bots(&self) -> usize {
        self.opening.contestants.iter().filter(|contestant| contestant.is_built_in()).count()
    }

    /// The built-in bots that play against people in it.
    pub fn opposing_bots(&self) -> usize {
        if self.is_exhibition() { 0 } else { self.built_in_bots() }
    }

    /// A bot has nothing to do while a result is showing.
    pub fn busy_bots(&self) -> usize {
        if self.state == MatchState::Live { self.opposing_bots() } else { 0 }
    }

    pub fn is_exhibition(&self) -> bool {
        self.built_in_bots() == self.opening.contestants.len()
    }

    fn is_worth_showing(&self, known: &Vocabulary) -> bool {
        known.can_show(&self.opening) && !self.is_paused
    }

    /// Its players, and then its spectators.
    pub fn people(&self) -> Vec<PersonId> {
        self.seats.iter().flatten().chain(&self.spectators).copied().collect()
    }

    /// Whether nobody has a use for the room any more. A match that is journaled is played to its end.
    pub fn is_deserted(&self) -> bool {
        let is_empty = self.seats.iter().all(Option::is_none) && self.spectators.is_empty();
        is_empty && (self.has_ended() || !self.opening.policy.journaled)
    }

    pub fn duel_listing(&self) -> Option<LiveMatch> {
        let setup = self.opening.info.setup;
        (!self.opening.is_royale()).then(|| LiveMatch {
            id: self.opening.info.id,
            game: setup.game,
            mode: setup.mode,
            players: self.opening.pair().map(|contestant| contestant.identity.player(Some(setup.game))),
            scores: self.scores,
            clock_ms: self.clock_ms,
            spectators: self.spectators.len() as u32,
        })
    }

    pub fn royale_listing(&self) -> Option<LiveRoyale> {
        let Opening { info, contestants, .. } = &self.opening;
        self.opening.is_royale().then(|| LiveRoyale {
            id: info.id,
            game: info.setup.game,
            mode: info.setup.mode,
            first: contestants[0].identity.name.clone(),
            players: contestants.len() as u8,
        })
    }

    fn rank(&self, id: RoomId) -> Rank {
        let identities = || self.opening.contestants.iter().map(|contestant| &contestant.identity);
        let ratings = identities().map(|identity| identity.rating(self.game()).unwrap_or(NEWCOMER_RATING));
        let appeal = Appeal {
            is_real: !self.is_exhibition(),
            people: identities().filter(|identity| !identity.bot).count(),
            ratings: ratings.sum::<i32>() * 2 / self.opening.contestants.len() as i32,
        };
        (Reverse(appeal), id)
    }
}

#[derive(Default)]
pub(super) struct Directory {
    rooms: IdMap<RoomId, Box<RoomEntry>>,
    pub last_number: u64,
    counts: BTreeMap<ServerId, usize>,
    by_match: HashMap<MatchId, RoomId>,
    /// The listed rooms whose match is live.
    ranking: BTreeSet<Rank>,
    busy_bots: usize,
}

impl Directory {
    pub fn new_id(&mut self, server: ServerId) -> RoomId {
        self.last_number += 1;
        RoomId(server.id(self.last_number))
    }

    pub fn add(&mut self, id: RoomId, opening: Opening, now: u64) {
        let entry = RoomEntry {
            seats: vec![None; opening.contestants.len()],
            opening,
            state: MatchState::Live,
            is_open: false,
            opened_at: now,
            is_taken_over: false,
            is_stored: false,
            replay_askers: Vec::new(),
            never_moved: Sides::default(),
            spectators: BTreeSet::new(),
            scores: Sides::default(),
            clock_ms: 0,
            is_paused: false,
            spectator_chat: Bucket::default(),
        };
        self.insert(id, Box::new(entry));
    }

    pub fn insert(&mut self, id: RoomId, entry: Box<RoomEntry>) {
        *self.counts.entry(id.server()).or_default() += 1;
        self.by_match.insert(entry.opening.info.id, id);
        if entry.opening.policy.listed && entry.state == MatchState::Live {
            self.ranking.insert(entry.rank(id));
        }
        self.busy_bots += entry.busy_bots();
        self.rooms.insert(id, entry);
    }

    pub fn remove(&mut self, id: RoomId) -> Option<Box<RoomEntry>> {
        let entry = self.rooms.remove(&id)?;
        self.by_match.remove(&entry.opening.info.id);
        self.ranking.remove(&entry.rank(id));
        self.busy_bots -= entry.busy_bots();
        if let Some(count @ 2..) = self.counts.remove(&id.server()) {
            self.counts.insert(id.server(), count - 1);
        }
        Some(entry)
    }

    /// A room goes on to a rematch.
    pub fn begin_match(&mut self, id: RoomId, opening: Opening) {
        if let Some(mut entry) = self.remove(id) {
            entry.opening = opening;
            entry.state = MatchState::Live;
            entry.scores = Sides::default();
            entry.clock_ms = 0;
            entry.is_paused = false;
            entry.is_stored = false;
            self.insert(id, entry);
        }
    }

    pub fn set_state(&mut self, id: RoomId, state: MatchState) {
        if let Some(mut entry) = self.remove(id) {
            entry.state = state;
            self.insert(id, entry);
        }
    }

    /// Gives the rooms that the player is or was in. No index holds a name.
    pub fn rename(&mut self, change: &NameChange) -> Vec<RoomId> {
        let rooms = self.rooms.iter_mut();
        rooms
            .filter_map(|(&id, entry)| change.apply_to_contestants(&mut entry.opening.contestants).then_some(id))
            .collect()
    }

    pub fn note_standing(&mut self, standing: &Standing) {
        if let Some(entry) = self.by_match(standing.id).and_then(|id| self.get_mut(id)) {
            entry.scores = standing.scores;
            entry.clock_ms = standing.clock_ms;
            entry.is_paused = standing.is_paused;
        }
    }

    pub fn get(&self, id: RoomId) -> Option<&RoomEntry> {
        self.rooms.get(&id).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, id: RoomId) -> Option<&mut RoomEntry> {
        self.rooms.get_mut(&id).map(Box::as_mut)
    }

    pub fn by_match(&self, id: MatchId) -> Option<RoomId> {
        self.by_match.get(&id).copied()
    }

    pub fn count_on(&self, server: ServerId) -> usize {
        self.counts.get(&server).copied().unwrap_or(0)
    }

    /// In no order.
    pub fn ids(&self) -> impl Iterator<Item = RoomId> {
        self.rooms.keys().copied()
    }

    /// Whether a match's room has yet to say that it is open.
    pub fn is_opening(&self, id: MatchId) -> bool {
        self.by_match(id).and_then(|room| self.get(room)).is_some_and(|entry| !entry.is_open)
    }

    /// How many built-in bots play against people.
    pub fn busy_bots(&self) -> usize {
        self.busy_bots
    }

    /// Every live match, listed or not, in no order.
    pub fn live(&self) -> impl Iterator<Item = &RoomEntry> {
        self.rooms.values().map(Box::as_ref).filter(|entry| entry.state == MatchState::Live)
    }

    pub fn listed_count(&self) -> usize {
        self.ranking.len()
    }

    /// The live matches that are listed, best first.
    pub fn listed(&self) -> impl Iterator<Item = (RoomId, &RoomEntry)> {
        self.ranking.iter().filter_map(|&(_, id)| Some((id, self.get(id)?)))
    }

    /// The same without the best `skipped`, which are not looked up.
    pub fn listed_after(&self, skipped: usize) -> impl Iterator<Item = &RoomEntry> {
        self.ranking.iter().skip(skipped).filter_map(|&(_, id)| self.get(id))
    }

    /// The best listed match that a client can show, and that its player has not paused.
    pub fn best(&self, known: &Vocabulary) -> Option<RoomId> {
        self.listed().find(|(_, entry)| entry.is_worth_showing(known)).map(|(id, _)| id)
    }

    /// The listed match that is `steps` after a listed one, or before it, going round at either end.
    pub fn step_from(&self, from: RoomId, steps: i8, known: &Vocabulary) -> Option<RoomId> {
        let rank = *self.ranking.get(&self.get(from)?.rank(from))?;
        let skipped = usize::from(steps.unsigned_abs()).checked_sub(1)?;
        let is_known = |(_, id): &&Rank| self.get(*id).is_some_and(|entry| entry.is_worth_showing(known));
        let found = if steps > 0 {
            let ahead = self.ranking.range((Excluded(rank), Unbounded)).chain(self.ranking.range(..=rank));
            ahead.filter(is_known).cycle().nth(skipped)
        } else {
            let behind = self.ranking.range(..rank).rev().chain(self.ranking.range(rank..).rev());
            behind.filter(is_known).cycle().nth(skipped)
        };
        found.map(|&(_, id)| id)
    }

    pub fn is_empty(&self) -> bool {
        self.rooms.is_empty() && self.by_match.is_empty() && self.ranking.is_empty() && self.busy_bots == 0
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::bots::Level;

    use super::*;
    use crate::events::{Contestant, Policy};
    use crate::testing::{contestant, opening};

    fn rated(number: u8, game: Game, rating: i32) -> Opening {
        let mut opening = opening(number, game, Policy::PAIRED);
        opening.contestants[0].identity.set_rating(game, rating);
        opening
    }

    fn add(directory: &mut Directory, opening: Opening) -> RoomId {
        let id = directory.new_id(ServerId::ALONE);
        directory.add(id, opening, 0);
        id
    }

    fn with_bots(number: u8, first: Contestant, policy: Policy) -> Opening {
        let contestants = vec![first, Contestant::built_in(Level::ALL[0])];
        Opening { contestants, ..opening(number, Game::Classic, policy) }
    }

    #[test]
    fn people_rank_above_bots_and_then_by_rating_and_a_private_or_decided_match_not_at_all() {
        let mut directory = Directory::default();
        let [exhibition, against_bot, low, high, _private, decided] = [
            with_bots(1, Contestant::built_in(Level::ALL[4]), Policy::EXHIBITION),
            with_bots(2, contestant(9), Policy::AGAINST_BOT),
            rated(3, Game::Classic, 1400),
            rated(4, Game::Classic, 1900),
            opening(5, Game::Classic, Policy::INVITED),
            rated(6, Game::Classic, 2500),
        ]
        .map(|opening| add(&mut directory, opening));
        directory.set_state(decided, MatchState::Decided);
        assert_eq!(Vec::from_iter(directory.listed().map(|(id, _)| id)), [high, low, against_bot, exhibition]);
        assert_eq!(directory.busy_bots(), 1);
    }

    #[test]
    fn stepping_goes_round_both_ways_and_passes_over_games_that_a_client_lacks() {
        let mut directory = Directory::default();
        let openings = [rated(1, Game::Match3, 1900), rated(2, Game::Classic, 1800), rated(3, Game::Classic, 1700)];
        let [best, middle, last] = openings.map(|opening| add(&mut directory, opening));
        let steps = [1, 2, 3, -1, -128]
            .map(|steps| directory.step_from(middle, steps, &Vocabulary::knowing(Game::ALL)).unwrap());
        assert_eq!(steps, [last, best, middle, best, last]);
        assert_eq!(directory.step_from(last, 1, &Vocabulary::knowing(&[Game::Classic])), Some(middle));
        assert_eq!(
            (
                directory.best(&Vocabulary::knowing(&[Game::Classic])),
                directory.best(&Vocabulary::knowing(&[Game::Chain]))
            ),
            (Some(middle), None)
        );
    }

    #[test]
    fn a_room_keeps_its_id_through_a_rematch_and_is_found_by_the_new_match_alone() {
        let mut directory = Directory::default();
        let [first, second] = [1, 2].map(|number| opening(number, Game::Classic, Policy::PAIRED));
        let room = add(&mut directory, first.clone());
        directory.set_state(room, MatchState::Ended { at: 0 });
        directory.begin_match(room, second.clone());
        assert_eq!([first, second].map(|opening| directory.by_match(opening.info.id)), [None, Some(room)]);
        assert_eq!(directory.best(&Vocabulary::knowing(Game::ALL)), Some(room));
        directory.remove(room);
        assert!(directory.is_empty());
    }
}
