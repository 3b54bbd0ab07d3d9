//! What must hold of every message that the server sends, given what that link has said and been sent before.

use std::collections::{BTreeMap, BTreeSet};

use tileduel_server::internals::SocketEvent;
use tileduel_shared::protocol::{
    Audience, ClientMessage, Encoding, ErrorCode, LiveMatch, OfferEnding, Party, ServerMessage, Start, encode,
};
use tileduel_shared::versus::rules::COUNTDOWN;
use tileduel_shared::{MatchId, Name, Text};

use crate::blocks::Blocks;
use crate::faults::Faults;
use crate::parties::Parties;
use crate::tally::{Count, Tally};
use crate::tournaments::Clocks;

/// A binary frame starts with the number of its kind, and version 1 has this many.
const KINDS_IN_VERSION_1: u8 = 19;

#[derive(Default)]
pub struct LinkRecord {
    version: u32,
    /// Once it is welcomed.
    name: Option<Name>,
    pub in_view: Option<MatchId>,
    /// It has a seat, and has not been told the result.
    pub playing: bool,
    pub party: Option<Party>,
    has_had_party: bool,
    chat: BTreeSet<String>,
    pub lists_asked: u32,
    /// It has been told that a move came out of turn, as one does whose match has gone back to before it.
    pub had_gap: bool,
}

#[derive(Default)]
pub struct Traffic {
    links: BTreeMap<usize, LinkRecord>,
    /// When the server first told anyone of each match.
    pub begun: BTreeMap<MatchId, u64>,
    /// How long it had run by then, with its countdown. Its players may have been slow to arrive.
    age_when_begun: BTreeMap<MatchId, u32>,
    by_invite: BTreeSet<MatchId>,
    pub listed: BTreeSet<MatchId>,
    /// The versions that each match's players spoke.
    versions: BTreeMap<MatchId, BTreeSet<u32>>,
    tally: Tally,
    parties: Parties,
    clocks: Clocks,
    tournament_matches: BTreeSet<MatchId>,
    pub blocks: Blocks,
    pub faults: Faults,
    /// The matches whose results were told while the database lacked them, by an `end` or by a replay.
    pub told_unsaved: BTreeSet<MatchId>,
}

impl Traffic {
    pub fn note_up(&mut self, link: usize, event: &SocketEvent) {
        let record = self.links.entry(link).or_default();
        match event {
            SocketEvent::Message(ClientMessage::Hello(hello)) => record.version = hello.protocol,
            SocketEvent::Message(ClientMessage::List) => record.lists_asked += 1,
            SocketEvent::Message(ClientMessage::Block { name }) => {
                self.blocks.involved.extend(record.name.iter().chain([name]).cloned());
            }
            _ => {}
        }
    }

    pub fn link(&self, link: usize) -> Option<&LinkRecord> {
        self.links.get(&link)
    }

    /// A match that another server has taken over may lack moves, while its players' links last.
    pub fn may_resync(&self, link: usize) -> bool {
        self.faults.is_cluster && !self.faults.kills.is_empty() && self.link(link).is_some_and(|record| record.had_gap)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        tally.add(&self.tally);
        tally.note(Count::ByInvite, self.by_invite.len() as u64);
        tally.note(Count::AcrossVersions, self.versions.values().filter(|versions| versions.len() > 1).count() as u64);
        tally.note(Count::Stalls, self.faults.stalls.len() as u64);
        tally.note(Count::PartyMatches, self.parties.matches.len() as u64);
        tally.note(Count::PartiesRestored, self.parties.restored.len() as u64);
        tally.note(Count::TournamentMatches, self.tournament_matches.len() as u64);
        tally.note(Count::Blocks, self.blocks.count());
        tally
    }

    pub fn check_down(&mut self, link: usize, message: &ServerMessage, now: u64) -> Result<(), String> {
        self.check(link, message, now).map_err(|fault| format!("link {link} was sent {fault}: {message:?}"))?;
        match self.by_invite.union(&self.parties.private_matches).find(|id| self.listed.contains(id)) {
            Some(id) => Err(format!("{id} is private, and was listed")),
            None => Ok(()),
        }
    }

    fn check(&mut self, link: usize, message: &ServerMessage, now: u64) -> Result<(), &'static str> {
        let record = self.links.entry(link).or_default();
        if record.version < 2 && encode(message, Encoding::Binary)[0] >= KINDS_IN_VERSION_1 {
            return Err("what its version does not know");
        }
        if let Some(name) = &record.name {
            self.blocks.check(name, message, &self.faults, now)?;
        }
        match message {
            // A block makes a party's code look wrong.
            ServerMessage::Error { code: ErrorCode::NotFound, message, .. }
                if self.parties.is_lasting_code_in(message, &self.faults)
                    && record.name.as_ref().is_some_and(|name| !self.blocks.involved.contains(name)) =>
            {
                return Err("a refusal of a party's code");
            }
            ServerMessage::Error { code, .. } => record.had_gap |= *code == ErrorCode::SeqGap,
            ServerMessage::Welcome(welcome) if welcome.protocol != record.version => return Err("another version"),
            ServerMessage::Welcome(welcome) => record.name = Some(welcome.name.clone()),
            _ if record.name.is_none() => return Err("this before its welcome"),
            ServerMessage::Renamed { name } => {
                record.name = Some(name.clone());
                self.tally.note(Count::Renamed, true);
            }
            ServerMessage::Party(party) => {
                record.party = Some(Party::clone(party));
                record.has_had_party = true;
                return self.parties.check(party, &self.faults, now);
            }
            ServerMessage::Tournament(tournament) => {
                self.tournament_matches.extend(tournament.standings.iter().filter_map(|row| row.playing));
                return self.clocks.check(tournament, &self.faults, now);
            }
            ServerMessage::PartyLeft { .. } => record.party = None,
            ServerMessage::OfferEnded { from, ending: OfferEnding::Accepted, .. } => {
                self.tally.note(Count::ChallengesAccepted, record.name.as_ref() == Some(from));
            }
            ServerMessage::Chat { from, text, audience } => {
                self.tally.note(Count::ChatLines, true);
                return check_chat(record, from, text, *audience, &self.faults);
            }
            ServerMessage::Matches(lobby) => self.note_listed(&lobby.live),
            ServerMessage::LobbyChanged(changes) => {
                self.tally.note(Count::LobbyChanges, true);
                self.note_listed(changes.live.as_deref().unwrap_or_default());
                self.listed.extend(changes.royales.iter().flatten().map(|royale| royale.id));
                for tournament in changes.tournaments.iter().flatten() {
                    self.clocks.note(tournament.id, now);
                }
            }
            _ => return self.check_match_message(link, message, now),
        }
        Ok(())
    }

    fn check_match_message(&mut self, link: usize, message: &ServerMessage, now: u64) -> Result<(), &'static str> {
        let record = self.links.entry(link).or_default();
        match message {
            ServerMessage::Start(start) => return self.check_duel(link, start, now),
            ServerMessage::Royale(start) => {
                let age = start.clock_ms + COUNTDOWN - start.starts_in_ms;
                return self.check_start(link, start.id, start.you.is_some(), age, now);
            }
            ServerMessage::Update(update) => return self.check_time(link, update.at, now),
            ServerMessage::RoyaleUpdate(update) => return self.check_time(link, update.at, now),
            ServerMessage::End(end) => return self.check_end(link, end.id, end.unsaved),
            ServerMessage::RoyaleEnd(end) => return self.check_end(link, end.id, end.unsaved),
            ServerMessage::Left { .. } | ServerMessage::RoyaleLeft => record.playing = false,
            ServerMessage::Replay { id, .. } if self.faults.outages.iter().any(|outage| outage.contains(&now)) => {
                self.told_unsaved.insert(*id);
            }
            _ => {}
        }
        Ok(())
    }

    fn check_duel(&mut self, link: usize, start: &Start, now: u64) -> Result<(), &'static str> {
        if start.you.is_some() {
            self.versions.entry(start.id).or_default().insert(self.links[&link].version);
        }
        // Outside a party or a tournament, only an invite leaves a match between two players with accounts unrated.
        // Only a player is sure to have been told of either.
        let has_accounts = start.sides.iter().all(|seat| !seat.bot && !seat.name.starts_with("guest-"));
        if !start.rated
            && has_accounts
            && start.you.is_some()
            && !self.parties.matches.contains(&start.id)
            && !self.tournament_matches.contains(&start.id)
        {
            self.by_invite.insert(start.id);
        }
        self.check_start(link, start.id, start.you.is_some(), start.clock_ms + COUNTDOWN - start.starts_in_ms, now)
    }

    fn check_start(&mut self, link: usize, id: MatchId, plays: bool, age: u32, now: u64) -> Result<(), &'static str> {
        let record = self.links.entry(link).or_default();
        record.in_view = Some(id);
        record.playing = plays;
        self.begun.entry(id).or_insert(now);
        self.age_when_begun.entry(id).or_insert(age);
        let is_closed_party = self.parties.private_matches.contains(&id) && !record.has_had_party;
        if !plays && (is_closed_party || self.by_invite.contains(&id)) {
            return Err("a private match to watch");
        }
        Ok(())
    }

    fn check_time(&self, link: usize, at: u32, now: u64) -> Result<(), &'static str> {
        let id = self.links[&link].in_view.ok_or("an update before any start")?;
        let begun = self.begun[&id];
        let age = u64::from(self.age_when_begun[&id]) + self.faults.hindered_ms(begun);
        let run_ms = age + now - begun - self.faults.stalled_ms(begun..now);
        if u64::from(at) > run_ms {
            return Err("a match time that ran on while the server stood still");
        }
        Ok(())
    }

    fn check_end(&mut self, link: usize, id: MatchId, is_unsaved: bool) -> Result<(), &'static str> {
        self.told_unsaved.extend(is_unsaved.then_some(id));
        let record = self.links.entry(link).or_default();
        match record.in_view {
            None => self.tally.note(Count::LateEnds, true),
            Some(in_view) if in_view != id => return Err("the end of another match"),
            Some(_) => record.playing = false,
        }
        Ok(())
    }

    fn note_listed(&mut self, live: &[LiveMatch]) {
        self.listed.extend(live.iter().map(|live| live.id));
    }
}

/// Each line that a visitor says is unlike any other, and starts with the name that they asked for.
fn check_chat(
    record: &mut LinkRecord,
    from: &str,
    text: &Text,
    audience: Audience,
    faults: &Faults,
) -> Result<(), &'static str> {
    if !text.starts_with(from) && !from.starts_with("guest-") {
        return Err("words under another's name");
    }
    if record.playing && !matches!(audience, Audience::Match | Audience::Party | Audience::Tournament) {
        return Err("outside chat in the middle of its match");
    }
    // A spectator's line is kept for the players until the end, and so is heard twice by one who has become a player.
    // A new lobby is sent again what the last has not confirmed.
    if !record.chat.insert(text.to_string()) && audience != Audience::Spectators && faults.lobby_moves == 0 {
        return Err("a line for the second time");
    }
    Ok(())
}
