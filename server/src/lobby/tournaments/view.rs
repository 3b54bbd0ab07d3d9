//! A tournament as its messages show it.

use tileduel_shared::Text;
use tileduel_shared::protocol::{
    Entrant, EntrantState, ListedTournament, Phase, STANDINGS_A_PAGE, Tournament, TournamentMatch, TournamentPlan,
};

use super::arena::Arena;
use super::table::Index;
use crate::events::Participation;
use crate::lobby::presence::{Person, Presence};

/// With these cut, and the standings paged, a message does not grow with the entrants.
const LIVE_MATCHES: usize = 10;

/// What is the same for every reader, worked out once.
pub(super) struct View<'a> {
    arena: &'a Arena,
    /// `None` where nobody is online.
    people: Option<&'a Presence>,
    live: Vec<TournamentMatch>,
    live_count: u32,
    now: u64,
}

impl<'a> View<'a> {
    pub fn of(arena: &'a mut Arena, people: &'a Presence, now: u64) -> View<'a> {
        arena.table.rank();
        View::as_ranked(arena, Some(people), now)
    }

    /// With the places of the last ranking.
    pub fn as_ranked(arena: &'a Arena, people: Option<&'a Presence>, now: u64) -> View<'a> {
        let rows = arena.table.rows();
        // Someone may have been removed for their name, so their last match is shown no more.
        let is_shown = |players: &[Index; 2]| {
            players.iter().all(|&index| rows[index].record.participation != Participation::Removed)
        };
        let mut live = Vec::from_iter(arena.live().iter().filter(|(_, players)| is_shown(players)));
        let live_count = live.len() as u32;
        live.sort_by_cached_key(|(_, players)| {
            let [first, second] = players.map(|index| rows[index].place);
            (first + second, first.min(second))
        });
        let live = live.into_iter().take(LIVE_MATCHES).map(|(&id, players)| TournamentMatch {
            id,
            names: players.map(|index| rows[index].record.name.clone()),
            places: players.map(|index| rows[index].place),
        });
        View { live: live.collect(), live_count, arena, people, now }
    }

    /// A page past the last is the last.
    pub fn message(
        &self,
        reader: Option<&Person>,
        page: u32,
        address: Option<Text>,
        ssh_port: Option<u16>,
    ) -> Box<Tournament> {
        let Arena { record, table, .. } = self.arena;
        let TournamentPlan { game, mode, minutes, private, rated, guests, bots, .. } = record.plan;
        let standings = table.standings();
        let page = (page as usize).min(standings.len().saturating_sub(1) / STANDINGS_A_PAGE);
        let shown = standings.iter().skip(page * STANDINGS_A_PAGE).take(STANDINGS_A_PAGE);
        let own = reader.and_then(|reader| table.find_in_standings(reader.token));
        let podium = table.podium().filter(|_| record.phase == Phase::Finished);
        Box::new(Tournament {
            id: record.id,
            code: record.code.clone(),
            name: record.plan.name.clone(),
            game,
            mode,
            minutes,
            private,
            rated,
            guests,
            bots,
            opener: record.opener.as_ref().map(|(_, name)| name.clone()),
            address,
            ssh_port,
            phase: record.phase,
            starts_at: record.starts_at,
            starts_in_ms: self.arena.starts_in_ms(self.now) as u32,
            ends_in_ms: self.arena.ends_in_ms(self.now) as u32,
            entrants: standings.len() as u32,
            page: page as u32,
            standings: shown.map(|&index| self.entrant(index)).collect(),
            you: own.map(|index| self.entrant(index)),
            live: self.live.clone(),
            live_count: self.live_count,
            podium: podium.map(|index| self.entrant(index)).collect(),
        })
    }

    fn entrant(&self, index: Index) -> Entrant {
        let row = &self.arena.table.rows()[index];
        let is_online = self.people.is_some_and(|people| people.online_by_token(row.record.token).is_some());
        let state = match row.record.participation {
            Participation::Active if is_online => EntrantState::Active,
            Participation::Active => EntrantState::Away,
            Participation::Paused => EntrantState::Paused,
            Participation::Left | Participation::Removed => EntrantState::Left,
        };
        Entrant {
            place: row.place,
            name: row.record.name.clone(),
            bot: row.record.bot,
            points: row.points,
            results: row.sheet.clone(),
            opposition: row.opposition,
            state,
            playing: self.arena.match_of(index),
        }
    }
}

pub(super) fn listing(arena: &Arena) -> ListedTournament {
    let record = &arena.record;
    ListedTournament {
        id: record.id,
        name: record.plan.name.clone(),
        game: record.plan.game,
        mode: record.plan.mode,
        phase: record.phase,
        starts_at: record.starts_at,
        entrants: arena.table.standings().len() as u32,
    }
}
