//! Tournaments in the arena format: entrants come and go, and are paired again as soon as they are free.
//!
//! Each is an [`Arena`]. This file passes them what people, rooms and the clock do, and passes on what follows.

mod arena;
mod audience;
mod entry;
mod pairing;
mod register;
mod requests;
mod table;
mod timetable;
pub(crate) mod trial;
mod view;

use tileduel_shared::protocol::{ListedTournament, Phase, ServerMessage, Tournament, Verdict};
use tileduel_shared::versus::{Outcome, Reason};
use tileduel_shared::{Game, InviteCode, Mode, Side, Sides, TournamentId};

pub(super) use requests::{Requests, is_request};

use super::parties::Parties;
use super::placement::Placement;
use super::presence::{PersonId, Presence};
use super::seating::Seating;
use crate::events::{
    EntrantRecord, NameChange, Opening, Outbox, Participation, Policy, StoredTournament, TournamentResult,
};
use crate::identity::TokenHash;
use crate::limits::{AddressBuckets, Rate};
use crate::settings::Settings;
use arena::Arena;
use audience::Audience;
use register::Register;
use table::Index;
use timetable::Timetable;
use view::View;

/// For each address. Loopback is exempt.
const NEW_TOURNAMENTS: Rate = Rate { burst: 20, per: 20, period_ms: 3_600_000 };

/// Two entrants who are to be seated now.
pub(super) struct DueMatch {
    pub players: [PersonId; 2],
    pub game: Game,
    pub mode: Mode,
    pub policy: Policy,
}

pub(super) struct Tournaments {
    register: Register,
    audience: Audience,
    timetable: Timetable,
    players_may_open: bool,
    opened: AddressBuckets,
}

impl Tournaments {
    pub fn new(settings: &Settings, has_storage: bool) -> Tournaments {
        Tournaments {
            register: Register::new(has_storage),
            audience: Audience::new(settings),
            timetable: Timetable::new(&settings.tournaments),
            players_may_open: !settings.only_host_opens_tournaments,
            opened: AddressBuckets::new(NEW_TOURNAMENTS),
        }
    }

    pub fn reload(&mut self, settings: &Settings) {
        self.audience.set_addresses(settings);
        self.timetable = Timetable::new(&settings.tournaments);
        self.players_may_open = !settings.only_host_opens_tournaments;
    }

    /// Call it once the live matches are back.
    pub fn restore(&mut self, stored: Vec<StoredTournament>, placement: &mut Placement, out: &mut Outbox) {
        for tournament in stored {
            self.register.add(tournament, placement, out.now);
        }
        for entry in placement.seating.rooms.live() {
            self.on_match_begun(entry.opening(), &placement.seating.people, out);
        }
    }

    pub fn has_audience(&self) -> bool {
        !self.audience.is_empty()
    }

    pub fn listed(&self, unix_time: u64) -> Vec<ListedTournament> {
        self.register.listed(unix_time)
    }

    /// As anyone may see it, with the places of the last half second.
    pub fn snapshot(&self, id: TournamentId, page: u32, people: &Presence, now: u64) -> Option<Box<Tournament>> {
        Some(View::as_ranked(self.register.arenas.get(&id)?, Some(people), now).message(None, page, None, None))
    }

    /// Whether what someone typed as a code is a tournament's code, or the id of one that is here.
    pub fn is_named_by(&self, code: &InviteCode) -> bool {
        let is_id = code.to_string().parse().is_ok_and(|id| self.register.arenas.contains_key(&id));
        is_id || self.register.by_code(code).is_some()
    }

    // People.

    /// Someone has connected, or been renamed.
    pub fn on_arrival(&mut self, id: PersonId, placement: &Placement, out: &mut Outbox) {
        let Some(person) = placement.seating.people.get(id).filter(|_| !placement.has_first_version(id)) else {
            return;
        };
        for (tournament, index) in self.entries_of(person.token) {
            self.change_entrant(tournament, index, |record| entry::refresh(record, person));
        }
        self.show_own(id, &placement.seating.people, out);
    }

    pub fn shown_to(&self, id: PersonId) -> Option<TournamentId> {
        self.audience.shown_to(id)
    }

    /// The last lobby has shown someone a tournament. Says whether that is here.
    pub fn go_on_showing(&mut self, id: PersonId, tournament: TournamentId) -> bool {
        let is_here = self.register.arenas.contains_key(&tournament);
        if is_here {
            self.audience.add(id, tournament);
        }
        is_here
    }

    pub fn on_drop(&mut self, id: PersonId, token: TokenHash) {
        self.audience.remove(id);
        for (tournament, _) in self.entries_of(token) {
            self.audience.note_change(tournament);
        }
    }

    /// An erased entrant has left, and their opponents keep their points. Storage changes its own rows.
    pub fn rename(&mut self, change: &NameChange) {
        for arena in self.register.arenas.values_mut() {
            if let Some((token, name)) = &mut arena.record.opener
                && change.apply(name)
            {
                *token = change.stand_in(*token);
            }
            arena.table.rename(change);
            self.audience.note_change(arena.record.id);
        }
    }

    fn entries_of(&self, token: TokenHash) -> Vec<(TournamentId, Index)> {
        self.register.current().filter_map(|arena| Some((arena.record.id, arena.table.find(token)?))).collect()
    }

    /// Shows someone the tournament that they play in now, or else the first that they have entered or opened.
    fn show_own(&mut self, id: PersonId, people: &Presence, out: &mut Outbox) {
        let Some(token) = people.get(id).map(|person| person.token) else { return };
        let claim = |arena: &Arena| {
            let index = arena.table.find(token);
            let participation = index.map(|index| arena.table.rows()[index].record.participation);
            let urgency = match participation {
                _ if index.and_then(|index| arena.match_of(index)).is_some() => 0,
                Some(Participation::Active) => 1,
                Some(Participation::Paused) => 2,
                _ if arena.record.opener_token() == Some(token) => 2,
                _ => return None,
            };
            Some((urgency, arena.record.starts_at, arena.record.id))
        };
        if let Some((.., tournament)) = self.register.current().filter_map(claim).min() {
            self.show(id, tournament, people, out);
        }
    }

    fn show(&mut self, id: PersonId, tournament: TournamentId, people: &Presence, out: &mut Outbox) {
        if let Some(arena) = self.register.arenas.get_mut(&tournament) {
            self.audience.add(id, tournament);
            self.audience.send(&[id], arena, people, out);
        }
    }

    fn change_entrant(&mut self, tournament: TournamentId, index: Index, change: impl FnOnce(&mut EntrantRecord)) {
        let Some(arena) = self.register.arenas.get_mut(&tournament) else { return };
        let record = arena.table.record_mut(index);
        let before = record.clone();
        change(record);
        if *record != before {
            self.register.note_unsaved_entrant(tournament, index);
        }
        self.audience.note_change(tournament);
    }

    // Matches.

    /// The next pair whose warning is over, and who are both still there to play.
    pub fn take_due_match(&mut self, seating: &Seating, out: &mut Outbox) -> Option<DueMatch> {
        for arena in self.register.arenas.values_mut() {
            while let Some(players) = arena.take_due(out.now) {
                let plan = &arena.record.plan;
                let records = players.map(|index| &arena.table.rows()[index].record);
                let ready = records.map(|record| {
                    free_person(record, plan.game, seating).filter(|_| record.participation == Participation::Active)
                });
                if let [Some(first), Some(second)] = ready {
                    let policy = Policy::in_tournament(arena.record.id, plan.rated, !plan.private);
                    return Some(DueMatch { players: [first, second], game: plan.game, mode: plan.mode, policy });
                }
                for id in ready.into_iter().flatten() {
                    seating.people.notify(id, "Your opponent has dropped out, so you wait for another.", out);
                }
            }
        }
        None
    }

    /// Its players hear of it ahead of their `start`, so they know what the match is for.
    pub fn on_match_begun(&mut self, opening: &Opening, people: &Presence, out: &mut Outbox) {
        let Some(arena) = opening.policy.tournament.and_then(|id| self.register.arenas.get_mut(&id)) else { return };
        let tokens = opening.pair().0.map(|contestant| contestant.token());
        let [Some(first), Some(second)] = tokens.map(|token| arena.table.find(token?)) else { return };
        arena.begin_match(opening.info.id, [first, second]);
        let connected = Vec::from_iter(tokens.into_iter().filter_map(|token| people.online_by_token(token?)));
        for &id in &connected {
            self.audience.add(id, arena.record.id);
        }
        self.audience.send(&connected, arena, people, out);
        self.audience.note_change(arena.record.id);
    }

    /// A room that has failed has no `outcome`. `never_moved` marks who has caused an abort.
    pub fn on_match_ended(
        &mut self,
        opening: &Opening,
        outcome: Option<Outcome>,
        never_moved: Sides<bool>,
        people: &Presence,
        out: &mut Outbox,
    ) {
        let Some(arena) = opening.policy.tournament.and_then(|id| self.register.arenas.get_mut(&id)) else { return };
        let tournament = arena.record.id;
        let result = outcome.and_then(|outcome| TournamentResult::of(opening, outcome, never_moved));
        arena.end_match(opening.info.id, result.as_ref(), out.now);
        self.audience.note_change(tournament);
        let was_absent = outcome.is_some_and(|outcome| {
            matches!(outcome.reason, Reason::Aborted | Reason::Forfeited | Reason::Disconnected)
        });
        for side in Side::BOTH {
            let Some(token) = opening.pair()[side].token() else { continue };
            if let Some(id) = people.by_token(token) {
                self.audience.note_concerned(id, tournament);
            }
            if was_absent && result.as_ref().is_some_and(|result| result.players[side].verdict != Verdict::Won) {
                self.pause_absent(tournament, token, people, out);
            }
        }
        self.register.save(out);
    }

    /// It counts even if this lobby never had the match, unless the table has a result of that match already.
    pub fn on_result_stored(&mut self, result: &TournamentResult) {
        if let Some(arena) = self.register.arenas.get_mut(&result.tournament) {
            arena.table.add_result(result);
            self.audience.note_change(result.tournament);
        }
    }

    fn pause_absent(&mut self, tournament: TournamentId, token: TokenHash, people: &Presence, out: &mut Outbox) {
        let Some(arena) = self.register.arenas.get(&tournament).filter(|arena| !arena.record.phase.is_over()) else {
            return;
        };
        let is_active = |&index: &Index| arena.table.rows()[index].record.participation == Participation::Active;
        let Some(index) = arena.table.find(token).filter(is_active) else { return };
        if let Some(id) = people.by_token(token).filter(|_| arena.record.phase == Phase::Running) {
            people.notify(id, "That counts as a loss, and you are paused until you choose to play on.", out);
        }
        self.change_entrant(tournament, index, |record| record.participation = Participation::Paused);
    }

    // Time, and the database.

    /// Runs the clocks, pairs those who wait, and sends what has changed.
    pub fn advance(&mut self, placement: &mut Placement, parties: &Parties, out: &mut Outbox) {
        for plan in self.timetable.take_due(&self.register, placement.seating.dealer.unix_time(out.now)) {
            if let Err(refusal) = self.register.open(plan, None, placement, parties, out) {
                tracing::warn!(cause = %refusal.cause(), "a scheduled tournament was not opened");
            }
        }
        let mut changed = Vec::new();
        for arena in self.register.arenas.values_mut() {
            if arena.run_clock(out.now) {
                changed.push((arena.record.id, arena.record.phase));
                self.audience.note_change(arena.record.id);
            }
            pair_and_warn(arena, &mut self.audience, &placement.seating, out);
            arena.table.rank();
            self.audience.update(arena, &placement.seating.people, out);
        }
        for (tournament, phase) in changed {
            self.register.note_unsaved(tournament);
            if phase.is_over() {
                self.register.note_over(tournament, placement);
            }
        }
        self.register.save(out);
        while let Some(tournament) = self.register.drop_surplus(|id| self.audience.is_watching(id)) {
            self.audience.forget(tournament);
        }
    }

    pub fn on_stall(&mut self, since: u64, now: u64) {
        for arena in self.register.arenas.values_mut().filter(|arena| !arena.record.phase.is_over()) {
            arena.give_back(since, now);
            self.audience.note_change(arena.record.id);
        }
    }

    /// A past tournament has come from the database, for someone who has asked for it.
    pub fn on_read(
        &mut self,
        id: PersonId,
        stored: StoredTournament,
        page: u32,
        placement: &mut Placement,
        out: &mut Outbox,
    ) {
        let tournament = stored.record.id;
        self.register.add(stored, placement, out.now);
        self.audience.turn_to(id, tournament, page);
        self.show(id, tournament, &placement.seating.people, out);
    }

    /// With a token, it is that entrant's row that the database has not taken.
    pub fn note_unsaved(&mut self, tournament: TournamentId, token: Option<TokenHash>) {
        match token.and_then(|token| self.register.arenas.get(&tournament)?.table.find(token)) {
            Some(index) => self.register.note_unsaved_entrant(tournament, index),
            None => self.register.note_unsaved(tournament),
        }
    }

    pub fn save(&mut self, out: &mut Outbox) {
        self.register.save(out);
    }
}

/// One that is over, as anyone may see it. It needs no lobby, so its table can be built on any thread.
pub(crate) fn past_tournament(stored: StoredTournament, page: u32) -> Box<Tournament> {
    View::as_ranked(&Arena::new(stored, 0, 0), None, 0).message(None, page, None, None)
}

/// The entrant, if they are connected with a client that can play this game, and have no seat in a live match.
fn free_person(record: &EntrantRecord, game: Game, seating: &Seating) -> Option<PersonId> {
    let id = seating.people.by_token(record.token)?;
    let known = seating.people.known(id)?;
    (!known.is_first_version() && known.has(game) && !seating.keeps_seat(id)).then_some(id)
}

fn pair_and_warn(arena: &mut Arena, audience: &mut Audience, seating: &Seating, out: &mut Outbox) {
    let (tournament, game) = (arena.record.id, arena.record.plan.game);
    for pair in arena.pair(out.now, |record| free_person(record, game, seating).is_some()) {
        for index in pair.players {
            let Some(id) = seating.people.by_token(arena.table.rows()[index].record.token) else { continue };
            let starts_in_ms = (pair.starts_at - out.now) as u32;
            audience.add(id, tournament);
            seating.people.tell(id, ServerMessage::Paired { id: tournament, starts_in_ms }, out);
        }
    }
}
