//! The tournaments that are in memory: opening and finding them, their limits, and writing them to the database.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tileduel_shared::protocol::{ErrorCode, ListedTournament, Phase, TournamentPlan};
use tileduel_shared::{InviteCode, Name, TournamentId};

use super::arena::Arena;
use super::table::Index;
use super::view;
use crate::events::{Job, Keep, Outbox, PodiumPlace, Refusal, StoredTournament, TournamentRecord};
use crate::identity::TokenHash;
use crate::limits::Limit;
use crate::lobby::parties::Parties;
use crate::lobby::placement::Placement;

/// That are not over. Players cannot take the host's share.
const MOST_OF_PLAYERS: usize = 100;
const MOST_OF_HOST: usize = 100;
const MOST_OF_ONE_PLAYER: usize = 2;
/// That are over. Any other is read from the database when someone asks for it.
const MOST_PAST: usize = 20;
/// How long after its planned end a finished tournament stays in the lobby.
const LISTED_AFTER_END_S: u64 = 1_800;
/// A crash gives back up to this much more time than it took.
const SAVE_CLOCK_EVERY_MS: u64 = 1_000;

pub(super) struct Register {
    pub arenas: BTreeMap<TournamentId, Arena>,
    /// The first to have come here first.
    past: VecDeque<TournamentId>,
    unsaved: BTreeSet<TournamentId>,
    unsaved_entrants: BTreeSet<(TournamentId, Index)>,
    save_clocks_at: u64,
    has_storage: bool,
}

impl Register {
    pub fn new(has_storage: bool) -> Register {
        let (arenas, past, unsaved, unsaved_entrants) = Default::default();
        Register { arenas, past, unsaved, unsaved_entrants, save_clocks_at: 0, has_storage }
    }

    pub fn current(&self) -> impl Iterator<Item = &Arena> {
        self.arenas.values().filter(|arena| !arena.record.phase.is_over())
    }

    pub fn by_code(&self, code: &InviteCode) -> Option<&Arena> {
        self.current().find(|arena| arena.record.code == *code)
    }

    /// Those that are on, then those to come, then those that have just finished.
    pub fn listed(&self, unix_time: u64) -> Vec<ListedTournament> {
        let is_listed = |arena: &&Arena| {
            let TournamentRecord { plan, starts_at, phase, .. } = &arena.record;
            let is_recent = unix_time < starts_at + u64::from(plan.minutes) * 60 + LISTED_AFTER_END_S;
            let has_podium = *phase == Phase::Finished && arena.table.podium().next().is_some();
            !plan.private && (!phase.is_over() || (has_podium && is_recent))
        };
        let mut listed = Vec::from_iter(self.arenas.values().filter(is_listed).map(view::listing));
        listed.sort_by_key(|listed| (listed.phase.is_over(), listed.starts_at));
        listed
    }

    /// `opener` is `None` for the server's host.
    pub fn open(
        &mut self,
        plan: TournamentPlan,
        opener: Option<(TokenHash, Name)>,
        placement: &mut Placement,
        parties: &Parties,
        out: &mut Outbox,
    ) -> Result<TournamentId, Refusal> {
        plan.check().map_err(|cause| Refusal::new(ErrorCode::Malformed, cause.to_string()))?;
        if let Some(cause) = self.why_no_more(opener.as_ref().map(|&(token, _)| token)) {
            out.count_refusal(Limit::Tournaments);
            return Err(Refusal::new(ErrorCode::Full, cause));
        }
        let record = TournamentRecord {
            id: placement.seating.dealer.tournament_id(),
            code: placement.invites.new_code(|code| parties.has_code(code)),
            starts_at: placement.seating.dealer.unix_time(out.now) + u64::from(plan.starts_in_s),
            plan: TournamentPlan { starts_in_s: 0, ..plan },
            opener,
            phase: Phase::Upcoming,
            played_ms: 0,
        };
        let id = record.id;
        self.add(StoredTournament { record, entrants: Vec::new(), results: Vec::new() }, placement, out.now);
        self.note_unsaved(id);
        self.save(out);
        Ok(id)
    }

    fn why_no_more(&self, opener: Option<TokenHash>) -> Option<String> {
        let openers = Vec::from_iter(self.current().map(|arena| arena.record.opener_token()));
        let own = openers.iter().filter(|&&other| other == opener).count();
        match opener {
            None if own >= MOST_OF_HOST => Some(format!("the host has {MOST_OF_HOST} tournaments; call one off first")),
            None => None,
            Some(_) if own >= MOST_OF_ONE_PLAYER => {
                Some(format!("you have {MOST_OF_ONE_PLAYER} tournaments open; call one off, or wait until one is over"))
            }
            Some(_) if openers.iter().flatten().count() >= MOST_OF_PLAYERS => {
                Some(format!("players have {MOST_OF_PLAYERS} tournaments open here; enter one of those, or try later"))
            }
            Some(_) => None,
        }
    }

    /// One that is here already stays as it is.
    pub fn add(&mut self, stored: StoredTournament, placement: &mut Placement, now: u64) {
        let TournamentRecord { id, phase, .. } = stored.record;
        if self.arenas.contains_key(&id) {
            return;
        }
        if phase.is_over() {
            self.past.push_back(id);
        } else {
            placement.invites.reserved.insert(stored.record.code.clone());
        }
        self.arenas.insert(id, Arena::new(stored, placement.seating.dealer.unix_time(now), now));
    }

    pub fn note_over(&mut self, id: TournamentId, placement: &mut Placement) {
        if let Some(arena) = self.arenas.get(&id) {
            placement.invites.reserved.remove(&arena.record.code);
            self.past.push_back(id);
        }
    }

    /// Drops one past tournament if there are too many, and gives its id. One that nobody looks at goes first.
    pub fn drop_surplus(&mut self, is_watched: impl Fn(TournamentId) -> bool) -> Option<TournamentId> {
        if self.past.len() <= MOST_PAST {
            return None;
        }
        let id = self.past.remove(self.past.iter().position(|&id| !is_watched(id)).unwrap_or(0))?;
        self.arenas.remove(&id);
        Some(id)
    }

    // The database.

    pub fn note_unsaved(&mut self, id: TournamentId) {
        self.unsaved.insert(id);
    }

    pub fn note_unsaved_entrant(&mut self, id: TournamentId, index: Index) {
        self.unsaved_entrants.insert((id, index));
    }

    pub fn save(&mut self, out: &mut Outbox) {
        if out.now >= self.save_clocks_at {
            self.save_clocks_at = out.now + SAVE_CLOCK_EVERY_MS;
            let on = Vec::from_iter(
                self.current().filter(|arena| arena.record.phase != Phase::Upcoming).map(|arena| arena.record.id),
            );
            self.unsaved.extend(on);
        }
        let (tournaments, entrants) = (std::mem::take(&mut self.unsaved), std::mem::take(&mut self.unsaved_entrants));
        if !self.has_storage {
            return;
        }
        for id in tournaments {
            if let Some(arena) = self.arenas.get_mut(&id) {
                out.store(Job::Keep(Keep::Tournament(Box::new(arena.record.clone()), podium_of(arena))));
            }
        }
        for (id, index) in entrants {
            if let Some(row) = self.arenas.get(&id).and_then(|arena| arena.table.rows().get(index)) {
                out.store(Job::Keep(Keep::Entrant(id, Box::new(row.record.clone()))));
            }
        }
    }
}

fn podium_of(arena: &mut Arena) -> Vec<PodiumPlace> {
    if arena.record.phase != Phase::Finished {
        return Vec::new();
    }
    arena.table.rank();
    let entrants = arena.table.standings().len() as u32;
    let rows = arena.table.podium().map(|index| &arena.table.rows()[index]);
    rows.filter_map(|row| Some(PodiumPlace { account: row.record.account?, place: row.place, entrants })).collect()
}
