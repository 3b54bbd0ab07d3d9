//! One party: who is in it, who plays next, and what its matches add up to.

use std::cmp::Reverse;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{self, ListedParty, Member, PartySettings, Series, TableRow};
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Game, InviteCode, Mode, Sides};

use crate::events::{Contestant, Entrant, PartyMember, PartyRecord, Score};
use crate::identity::TokenHash;

/// Beyond this, whoever stands last makes way for a new name.
const TABLE_ROWS: usize = 100;
const USUAL_WINS: u8 = 2;

pub(super) struct Party(pub PartyRecord);

impl Party {
    pub fn new(code: InviteCode, game: Game, mode: Mode, public: bool) -> Party {
        Party(PartyRecord {
            code,
            settings: PartySettings { game, mode, wins: USUAL_WINS, bots: 0, level: Level::ALL[1], public },
            members: Vec::new(),
            removed: Vec::new(),
            live: None,
            series: None,
            table: Vec::new(),
            empty_since: None,
        })
    }

    pub fn host(&self) -> Option<&PartyMember> {
        self.0.members.first()
    }

    pub fn member_mut(&mut self, token: TokenHash) -> Option<&mut PartyMember> {
        self.0.members.iter_mut().find(|member| member.token == token)
    }

    /// If that was the host, the next is whoever has been there longest and is not away.
    pub fn remove(&mut self, token: TokenHash) {
        let was_host = self.host().is_some_and(|host| host.token == token);
        let members = &mut self.0.members;
        members.retain(|member| member.token != token);
        if was_host && let Some(next) = members.iter().position(|member| member.kept_until.is_none()) {
            members[..=next].rotate_right(1);
        }
    }

    /// Those who have a seat in the next match.
    pub fn players(&self) -> impl Iterator<Item = &PartyMember> {
        self.0.members.iter().filter(|member| !member.watches).take(MOST_PLAYERS)
    }

    pub fn is_ready(&self) -> bool {
        self.players().next().is_some() && self.players().all(|member| member.ready)
    }

    pub fn clear_ready(&mut self) {
        for member in &mut self.0.members {
            member.ready = false;
        }
    }

    pub fn change_settings(&mut self, settings: PartySettings) {
        if settings.wins != self.0.settings.wins {
            self.0.series = None;
        }
        // Nobody is ready for a match that they have not seen.
        if settings != (PartySettings { public: settings.public, ..self.0.settings }) {
            self.clear_ready();
        }
        self.0.settings = settings;
    }

    /// Goes on with the series of these two, or begins one. Gives their wins in it.
    pub fn begin_match(&mut self, contestants: &[Contestant]) -> Sides<u32> {
        self.clear_ready();
        let earlier = self.0.series.take().filter(|series| self.winner(series).is_none());
        let [first, second] = contestants else { return Sides::default() };
        let pair = [first, second].map(entrant);
        let wins_of = |who: &Entrant| earlier.iter().flatten().find(|(known, _)| known.is(who)).map(|&(_, wins)| wins);
        let tally = match pair.each_ref().map(wins_of) {
            [Some(first), Some(second)] => [first, second],
            _ => [0; 2],
        };
        let [first, second] = pair;
        self.0.series = Some([(first, tally[0]), (second, tally[1])]);
        Sides(tally)
    }

    pub fn add_result(&mut self, contestants: &[Contestant], places: &[u8]) {
        for (contestant, &place) in contestants.iter().zip(places) {
            let who = entrant(contestant);
            let beaten = places.iter().filter(|&&other| other > place).count() as u32;
            let won = u32::from(place == 1 && beaten > 0);
            for (_, wins) in self.0.series.iter_mut().flatten().filter(|(known, _)| known.is(&who)) {
                *wins += won;
            }
            let table = &mut self.0.table;
            let row = table.iter().position(|row| row.entrant.is(&who)).map(|at| table.remove(at));
            let (played, wins, points) = row.map_or((0, 0, 0), |row| (row.played, row.wins, row.points));
            table.truncate(TABLE_ROWS - 1);
            table.insert(0, Score { entrant: who, played: played + 1, wins: wins + won, points: points + beaten });
        }
        self.0.table.sort_by_key(|row| (Reverse(row.points), Reverse(row.wins), row.played));
    }

    fn winner<'a>(&self, series: &'a [(Entrant, u32); 2]) -> Option<&'a Entrant> {
        series.iter().find(|&&(_, wins)| wins >= self.0.settings.wins.into()).map(|(who, _)| who)
    }

    /// `None` while it is empty.
    pub fn message(&self) -> Option<protocol::Party> {
        let record = &self.0;
        let member = |member: &PartyMember| Member {
            name: member.name.clone(),
            bot: member.bot,
            plays: self.players().any(|player| player.token == member.token),
            watches: member.watches,
            ready: member.ready,
            away: member.kept_until.is_some(),
        };
        let series = |series: &[(Entrant, u32); 2]| Series {
            names: series.each_ref().map(|(who, _)| who.name.clone()),
            wins: series.each_ref().map(|&(_, wins)| wins),
            winner: self.winner(series).map(|who| who.name.clone()),
        };
        let row = |&Score { ref entrant, played, wins, points }| TableRow {
            name: entrant.name.clone(),
            played,
            wins,
            points,
        };
        Some(protocol::Party {
            code: record.code.clone(),
            host: self.host()?.name.clone(),
            settings: record.settings,
            members: record.members.iter().map(member).collect(),
            live: record.live,
            series: record.series.as_ref().map(series),
            table: record.table.iter().map(row).collect(),
        })
    }

    pub fn listing(&self) -> Option<ListedParty> {
        let PartySettings { game, mode, public, .. } = self.0.settings;
        let host = self.host().filter(|_| public)?.name.clone();
        Some(ListedParty { code: self.0.code.clone(), host, game, mode, members: self.0.members.len() as u32 })
    }
}

fn entrant(contestant: &Contestant) -> Entrant {
    Entrant { token: contestant.token(), name: contestant.identity.name.clone() }
}
